/* Marking bodies, breaking them by hand, and inspecting what is drawn. */
#ifndef TESTS_FIXTURE_H
#define TESTS_FIXTURE_H

#include "common/testing.h"
#include "geometry/triangles.h"
#include "skin/binding.h"
#include "skin/render_mesh.h"

/* One body, played back. Starts as {0}. */
typedef struct {
    fem_pool pool;
    fem_scene scene;
    fem_body *body;
    fem_playback playback;
    fem_body_state *state;
    fem_render_mesh render_mesh;
} fixture;

/* A block of cubes whose surface is a box of 12 triangles. Its UVs are fixture_uv. */
void fixture_block(fixture *b, uint32_t nx, uint32_t ny, uint32_t nz, double cell);
void fixture_uv(float uv[2], fem_vec3 point, fem_vec3 normal);

/* Replaces the surface. */
void fixture_set_surface(fixture *b, const fem_triangles *mesh);

/* Runs crackmark's options, given with single spaces between. */
void fixture_mark(fixture *b, const char *format, ...) FEM_PRINTF(2, 3);
void fixture_bind(fixture *b, fem_skin_method method);

/* Starts the playback and the render mesh. */
void fixture_play(fixture *b);

/* Opens the marked faces that `opens` accepts by their centres, and splits the nodes to suit. */
void fixture_open(fixture *b, bool (*opens)(fem_vec3 centre));

/* Shows a frame. `centre` is that of a tet at the node, which tells the sides of a crack apart. */
typedef fem_vec3 fixture_motion(fem_vec3 rest, fem_vec3 centre, uint32_t piece);
void fixture_move(fixture *b, fixture_motion *motion);
void fixture_free(fixture *b);

/* Welds equal positions within each group, and counts the edges whose sides do not pair up, and
 * those with more than two. `skipped` may be NULL. */
typedef struct {
    size_t open, crowded;
} fixture_edges;
fixture_edges fixture_check_edges(const fem_triangles *mesh, const uint32_t *vertex_groups,
                                  const uint8_t *skipped);

/* The volume that the triangles of one group enclose. */
double fixture_volume(const fem_triangles *mesh, const uint32_t *vertex_groups, uint32_t group);

#endif
