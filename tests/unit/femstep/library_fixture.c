#include "library_fixture.h"

#include <stdio.h>
#include <xxhash.h>

#define PIPELINE(text) "PATH=${FEM_BIN:-build/bin}:$PATH; { " text "; } 2>/dev/null"
#define BAR "meshgen box --size 0.2,0.1,0.1 | mesh2tet --res 4 | femassemble "

static const char *const PIPELINES[TEST_ASSET_COUNT] = {
    PIPELINE("mesh2rigid --sphere 0.05 --mass 2"),
    PIPELINE("mesh2rigid --box 0.3,0.05,0.3 --fixed"),
    PIPELINE(BAR "--material jelly --order 1 | skinbind"),
    PIPELINE(BAR "--material concrete --order 1 | crackmark --voronoi 4 --strength 1e5 | skinbind"),
    PIPELINE(
        "mesh2rigid --sphere 0.04 --name bob | femplace --rope 0,0,0,0.1,0.3,0;"
        "mesh2rigid --box 0.05,0.05,0.05 | femplace --translate 0,-0.1,0 --ball 0,-0.06,0@bob"),
    PIPELINE("meshgen sheet --res 4 --size 0.3 | mesh2shell | femassemble --material cotton"),
    PIPELINE("meshgen sheet --res 4 --size 0.3 | mesh2shell --thickness 0.005 |"
             "femassemble --material glass | crackmark --voronoi 4")};

const fem_text *test_asset_bytes(test_asset which)
{
    static fem_text streams[TEST_ASSET_COUNT];
    fem_text *stream = &streams[which];
    if (stream->count > 0)
        return stream;
    FILE *output = popen(PIPELINES[which], "r"); // NOLINT(cert-env33-c): the text is our own
    EXPECT(output);
    for (int byte; (byte = getc(output)) != EOF;)
        FEM_PUSH(*stream, (char)byte);
    FAIL_UNLESS(pclose(output) == 0, "%s", PIPELINES[which]);
    return stream;
}

fempipe_asset *test_asset_load(test_asset which, const fempipe_host *host)
{
    const fem_text *stream = test_asset_bytes(which);
    fempipe_asset *asset;
    EXPECT_DONE(fempipe_asset_load_memory(stream->items, stream->count, host, &asset));
    return asset;
}

typedef struct {
    _Alignas(max_align_t) long size;
} header;

static void *allocate(void *user, size_t size)
{
    test_memory *memory = user;
    if (--memory->countdown == 0 || memory->refuses)
        return NULL;
    header *block = malloc(sizeof *block + size);
    EXPECT(block);
    block->size = (long)size;
    memory->blocks++;
    memory->bytes += block->size;
    return memset(block + 1, 0xa5, size);
}

static void release(void *user, void *bytes)
{
    test_memory *memory = user;
    header *block = (header *)bytes - 1;
    memory->blocks--;
    memory->bytes -= block->size;
    free(block);
}

fempipe_host test_host(test_memory *memory, size_t thread_count)
{
    return (fempipe_host){allocate, release, NULL, thread_count, memory};
}

fempipe_world *test_library_world(fempipe_host host)
{
    fempipe_world_def def = fempipe_default_world_def();
    fempipe_world *world;
    def.has_floor = true;
    def.host = host;
    EXPECT_DONE(fempipe_world_create(&def, &world));
    return world;
}

fempipe_body_id test_place(fempipe_world *world, fempipe_asset *asset, fem_vec3 at,
                           fem_vec3 velocity)
{
    fempipe_placement_def def = fempipe_default_placement_def();
    fempipe_body_id bodies[3];
    memcpy(def.position, at.at, sizeof def.position);
    memcpy(def.velocity, velocity.at, sizeof def.velocity);
    EXPECT_DONE(fempipe_world_add(world, asset, &def, bodies));
    return bodies[0];
}

fempipe_status test_body_hash(fempipe_world *world, fempipe_body_id body, uint64_t *hash)
{
    fempipe_body_view view;
    fempipe_skin skin;
    fempipe_status status = fempipe_body_get_view(world, body, &view);
    if (status != FEMPIPE_OK || (status = fempipe_body_get_skin(world, body, &skin)) != FEMPIPE_OK)
        return status;
    *hash = XXH3_64bits(view.pieces, view.piece_count * sizeof *view.pieces) ^
            XXH3_64bits(view.positions, view.node_count * sizeof *view.positions) ^
            XXH3_64bits(skin.positions, view.present * skin.vertex_count * sizeof *skin.positions) ^
            XXH3_64bits_withSeed(skin.triangles, skin.triangle_count * sizeof *skin.triangles, 1);
    return FEMPIPE_OK;
}
