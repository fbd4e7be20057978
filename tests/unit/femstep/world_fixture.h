/* Worlds for tests, built through the simulator's interface from bodies made by hand. */
#ifndef TESTS_FEMSTEP_WORLD_FIXTURE_H
#define TESTS_FEMSTEP_WORLD_FIXTURE_H

#include "body/scene.h"
#include "common/random.h"
#include "world/world.h"

#define TEST_STEP (1.0 / 60)

/* Owns models, and the bodies that they are views of. Starts as {0}, or with a host. */
typedef struct {
    sim_host host;
    fem_scene scene;
    FEM_LIST(sim_model *) models;
    fem_pool pool;
    bool bare_end; /* leaves the far half of a bar that can part with no collision triangles */
} test_models;

/* A bar of 0.2 x 0.1 x 0.1 m from the origin. Given a trigger's value above 0, it can part at its
 * middle. */
const sim_model *test_bar(test_models *models, fem_material material, fem_trigger trigger,
                          double value);
/* A ball of radius 0.05 m about the origin. */
const sim_model *test_ball(test_models *models, double mass, bool fixed);
void test_models_free(test_models *models);

sim_world *test_world(const sim_host *host, double gravity, bool has_floor);
sim_body_id test_add(sim_world *world, const sim_model *model, fem_vec3 at, fem_vec3 velocity);
void test_run(sim_world *world, int steps);
/* A new world with that one body, whose only piece is returned. */
sim_piece *test_lone_piece(sim_world **world, test_models *models, fem_body body);

/* Of all that the interface shows of the first `count` bodies. */
uint64_t test_world_hash(const sim_world *world, size_t count);

#endif
