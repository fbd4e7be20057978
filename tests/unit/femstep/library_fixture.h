/* Assets from the programs, and a host that counts its memory and can refuse it. */
#ifndef TESTS_FEMSTEP_LIBRARY_FIXTURE_H
#define TESTS_FEMSTEP_LIBRARY_FIXTURE_H

#include "base/text.h"
#include "common/testing.h"
#include "library/fempipe_sim.h"

#include <stdatomic.h>

#define EXPECT_DONE(call) FAIL_UNLESS((call) == FEMPIPE_OK, "%s", fempipe_last_error())

typedef enum {
    TEST_BALL,
    TEST_PADDLE,
    TEST_JELLY,
    TEST_BRITTLE,
    TEST_PENDULUM,
    TEST_CLOTH,
    TEST_PANE,
    TEST_ASSET_COUNT
} test_asset;

/* Its stream, which is made once. */
const fem_text *test_asset_bytes(test_asset which);
fempipe_asset *test_asset_load(test_asset which, const fempipe_host *host);

typedef struct {
    atomic_long blocks, bytes; /* in use */
    atomic_long countdown;     /* the allocation that brings it to 0 fails */
    atomic_bool refuses;       /* all of them */
} test_memory;

fempipe_host test_host(test_memory *memory, size_t thread_count);

/* With a floor at 0. */
fempipe_world *test_library_world(fempipe_host host);
fempipe_body_id test_place(fempipe_world *world, fempipe_asset *asset, fem_vec3 at,
                           fem_vec3 velocity);

/* Of its pieces, its nodes and its skin. */
fempipe_status test_body_hash(fempipe_world *world, fempipe_body_id body, uint64_t *hash);

#endif
