#include "base/rotation.h"
#include "body/shell.h"
#include "common/recording.h"
#include "common/sheet.h"
#include "common/testing.h"
#include "geometry/weld.h"
#include "skin/binding.h"
#include "skin/render_mesh.h"

enum { CELLS = 6 };
static const double THICKNESS = 0.05;
static fem_error err;

typedef struct {
    fem_scene scene;
    fem_playback playback;
    fem_render_mesh render_mesh;
    fem_pool pool;
} fixture;

static void open_fixture(fixture *s, bool thick, bool tears)
{
    *s = (fixture){0};
    fem_mesh mesh = test_sheet_mesh(CELLS, THICKNESS, &s->pool);
    mesh.inner = thick ? FEM_TAKE(&s->pool, fem_vec3, mesh.node_count) : NULL;
    for (size_t n = 0; thick && n < mesh.node_count; n++)
        mesh.inner[n] = fem_sub(mesh.nodes[n], fem_vec(0, THICKNESS, 0));
    FEM_PUSH(s->scene.bodies, test_shell_body(&mesh));
    fem_tears anywhere = {1,
                          &(uint32_t){0},
                          &(double){0},
                          &(uint8_t){1},
                          mesh.face_count,
                          .side_cracks = fem_pool_alloc(&s->pool, mesh.face_count, 16)};
    if (tears)
        fem_body_put(s->scene.bodies.items, &fem_tears_chunk, &anywhere);
    EXPECT_OK(fem_playback_start(&s->playback, &s->scene, &err));
    EXPECT_OK(fem_render_mesh_start(&s->render_mesh, s->playback.states, &err));
}

static void close_fixture(fixture *s)
{
    fem_render_mesh_free(&s->render_mesh);
    fem_playback_free(&s->playback);
    fem_scene_free(&s->scene);
    fem_pool_free(&s->pool);
}

static void show(fixture *s, const fem_frame *frame)
{
    EXPECT_OK(test_apply(&s->playback, &fem_frame_layout, frame, &err));
    fem_render_mesh_pose(&s->render_mesh, s->playback.states);
}

/* Of the triangles that show, which must be closed. */
static double shown_volume(const fem_render_mesh *render_mesh)
{
    fem_triangles shown = fem_triangles_copy(&FEM_TRIANGLES_OF(render_mesh->surface));
    memcpy(shown.positions, render_mesh->positions, shown.vertex_count * sizeof(fem_vec3));
    shown.triangle_count = 0;
    for (size_t t = 0; t < render_mesh->surface.triangle_count; t++)
        if (!render_mesh->triangle_hidden[t])
            memcpy(shown.triangles[shown.triangle_count++], render_mesh->surface.triangles[t], 12);
    fem_triangles welded = fem_triangles_weld(&shown, 1e-9);
    EXPECT(fem_triangles_closed(&welded));
    double volume = fem_triangles_volume(&welded);
    fem_triangles_free(&welded);
    fem_triangles_free(&shown);
    return volume;
}

static void test_a_skin_rotates_with_its_nodes(void **state)
{
    (void)state;
    for (int thick = 0; thick < 2; thick++) {
        fixture s;
        open_fixture(&s, thick, false);
        const fem_mesh *mesh = &s.playback.states->topology.mesh;
        EXPECT(thick || s.render_mesh.surface.vertex_count == mesh->node_count);
        fem_mat3 turn = fem_rotation_from_vector(fem_vec(2, -1, 0.5));
        fem_frame frame = test_still_frame(&s.playback, &s.pool);
        for (size_t n = 0; n < mesh->node_count; n++)
            fem_to_floats(frame.displacements[n],
                          fem_sub(fem_mat_apply(turn, mesh->nodes[n]), mesh->nodes[n]));
        show(&s, &frame);
        const fem_surface *rest = &s.render_mesh.surface;
        for (size_t v = 0; v < rest->vertex_count; v++) {
            EXPECT_NEAR_VEC(s.render_mesh.positions[v], fem_mat_apply(turn, rest->positions[v]),
                            1e-6);
            EXPECT_NEAR_VEC(fem_from_floats(s.render_mesh.normals[v]),
                            fem_mat_apply(turn, fem_from_floats(rest->normals[v])), 1e-5);
        }
        close_fixture(&s);
    }
}

static void test_an_inner_wall_follows_its_own_nodes(void **state)
{
    (void)state;
    fixture s;
    open_fixture(&s, true, false);
    EXPECT_NEAR(shown_volume(&s.render_mesh), THICKNESS, 1e-9);
    fem_frame frame = test_still_frame(&s.playback, &s.pool);
    frame.extra_kinds = &(uint32_t){FEM_EXTRA_INNER};
    frame.extra_count = frame.node_count;
    frame.extras = frame.extra_rates = fem_pool_alloc(&s.pool, frame.node_count, sizeof(float[3]));
    for (size_t n = 0; n < frame.node_count; n++)
        frame.extras[n][1] = -0.25F;
    show(&s, &frame);
    EXPECT_NEAR(shown_volume(&s.render_mesh), THICKNESS + 0.25, 1e-9);
    close_fixture(&s);
}

/* Parts the faces past the middle, and moves them away. */
static void tear_in_two(fixture *s)
{
    const fem_mesh *mesh = &s->playback.states->topology.mesh;
    size_t count = mesh->node_count;
    fem_split split = {.added_count = CELLS + 1,
                       .parents = FEM_TAKE(&s->pool, uint32_t, CELLS + 1),
                       .rewired = fem_pool_alloc(&s->pool, CELLS, 2 * sizeof(uint32_t[2])),
                       .node_count = count + CELLS + 1,
                       .node_pieces = FEM_TAKE(&s->pool, uint32_t, count + CELLS + 1)};
    for (uint32_t n = 0; n < split.node_count; n++)
        split.node_pieces[n] = n >= count || n % (CELLS + 1) > CELLS / 2;
    for (uint32_t k = 0; k <= CELLS; k++)
        split.parents[k] = CELLS / 2 + k * (CELLS + 1);
    for (uint32_t i = 0; i < 2 * CELLS; i++, split.rewired_count++) {
        split.rewired[i][0] = 4 * (CELLS / 2 + CELLS * (i / 2)) + i % 2;
        split.rewired[i][1] = (uint32_t)count + i / 2 + i % 2;
    }
    EXPECT_OK(test_apply(&s->playback, &fem_split_layout, &split, &err));
    fem_frame frame = test_still_frame(&s->playback, &s->pool);
    frame.poses[1].translation = fem_vec(1, 2, 3);
    show(s, &frame);
}

static size_t broken_edges_shown(const fem_render_mesh *render_mesh)
{
    size_t count = 0;
    for (size_t t = 0; t < render_mesh->surface.triangle_count; t++)
        count += render_mesh->triangle_inner[t] && !render_mesh->triangle_hidden[t];
    return count / 2;
}

static void test_broken_edges_close_the_pieces_whenever_the_skin_is_bound(void **state)
{
    (void)state;
    for (int thick = 0; thick < 2; thick++) {
        fixture s;
        open_fixture(&s, thick, true);
        EXPECT(broken_edges_shown(&s.render_mesh) == 0);
        EXPECT_NEAR(shown_volume(&s.render_mesh), THICKNESS, 1e-9);
        tear_in_two(&s);
        for (int late = 0; late < 2; late++) {
            EXPECT(broken_edges_shown(&s.render_mesh) == 2 * (size_t)CELLS);
            EXPECT_NEAR(shown_volume(&s.render_mesh), THICKNESS, 1e-9);
            fem_surface model;
            fem_skin skin;
            fem_body *body = s.scene.bodies.items;
            EXPECT_OK(fem_body_get(body, &fem_surface_chunk, &model, &err));
            EXPECT_OK(fem_skin_bind(&skin, &s.pool, body, &model,
                                    &(fem_skin_options){.torn = &s.playback.states->topology.mesh},
                                    &err));
            EXPECT(skin.surface.triangle_count == (size_t)CELLS * (4 * CELLS + 12));
            fem_render_mesh_free(&s.render_mesh);
            fem_body_put(body, &fem_skin_chunk, &skin);
            EXPECT_OK(fem_render_mesh_start(&s.render_mesh, s.playback.states, &err));
        }
        close_fixture(&s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_skin_rotates_with_its_nodes),
        cmocka_unit_test(test_an_inner_wall_follows_its_own_nodes),
        cmocka_unit_test(test_broken_edges_close_the_pieces_whenever_the_skin_is_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
