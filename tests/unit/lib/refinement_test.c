/* Refining a skin: how far, and what is kept. */
#include "base/map.h"
#include "body/materials.h"
#include "body/vertex_attributes.h"
#include "common/block.h"
#include "common/recording.h"
#include "common/testing.h"
#include "geometry/weld.h"
#include "skin/refinement.h"
#include "skin/render_mesh.h"

#include <string.h>

static const fem_material JELLY = {.young = 5e4, .density = 1000};
static const fem_material WOOD = {.young = 1e10, .density = 550};
static const fem_material STEEL = {.young = 2e11, .density = 7850, .yield = 2.5e8};

typedef struct {
    fem_pool pool;
    fem_body body;
    fem_surface box;
} fixture;

/* Linear in the position, and different on each face. */
static fem_attributes attributes_at(fem_vec3 p, uint32_t face)
{
    float x = (float)p.x, y = (float)p.y, z = (float)p.z, sign = face < 3 ? -1 : 1;
    fem_attributes a = {.uv = {x + z, y + (float)face}, .colour = {x, y, z, 1}};
    a.uv_sets[1][0] = y - z;
    a.normal[face % 3] = a.tangent[3] = sign;
    a.tangent[(face + 1) % 3] = 1;
    return a;
}

/* A block of cubes, and a box of six quads with hard edges, each a part and a material. */
static fixture block(uint32_t nx, uint32_t ny, uint32_t nz, double cell, fem_material material)
{
    fixture f = {0};
    fem_mesh mesh = test_block_mesh(nx, ny, nz, cell, &f.pool);
    f.body = test_solid_body("block", &mesh);
    test_set_material(&f.body, "linear", material);
    fem_vec3 size = fem_scale(fem_vec(nx, ny, nz), cell);
    float present[1][4];
    fem_surface *box = &f.box;
    *box = (fem_surface){.tangents = present,
                         .colours = present,
                         .uv_sets[1] = (fem_uv *)present,
                         .triangle_parts = &nx,
                         .part_count = 6,
                         .part_names = fem_pool_alloc(&f.pool, 6, FEM_NAME_SIZE)};
    fem_surface_reserve(box, &f.pool, 24, 12, true);
    box->starts_quad = FEM_TAKE(&f.pool, uint8_t, 12);
    fem_pbr_material materials[6];
    for (uint32_t face = 0; face < 6; face++) {
        materials[face] = fem_pbr_material_make("face", FEM_DEFAULT_MATERIAL);
        uint32_t u = (face + (face < 3 ? 2 : 1)) % 3, v = 3 - u - face % 3;
        for (uint32_t i = 0; i < 4; i++) {
            fem_vec3 p = {0};
            p.at[face % 3] = face < 3 ? 0 : size.at[face % 3];
            p.at[u] = i == 1 || i == 2 ? size.at[u] : 0;
            p.at[v] = i >= 2 ? size.at[v] : 0;
            fem_attributes attributes = attributes_at(p, face);
            box->positions[box->vertex_count] = p;
            fem_attributes_store(box, box->vertex_count++, &attributes);
        }
        for (uint32_t i = 0; i < 2; i++) {
            size_t t = box->triangle_count++;
            memcpy(box->triangles[t], (uint32_t[]){4 * face, 4 * face + 1 + i, 4 * face + 2 + i},
                   sizeof *box->triangles);
            box->triangle_materials[t] = box->triangle_parts[t] = face;
            box->starts_quad[t] = i == 0;
        }
    }
    fem_surface_set_materials(box, &f.pool, materials, 6);
    fem_body_put(&f.body, &fem_surface_chunk, box);
    return f;
}

static void release(fixture *f)
{
    fem_body_free(&f->body);
    fem_pool_free(&f->pool);
}

static fem_surface refine(fixture *f, double longest_edge)
{
    fem_error err;
    fem_surface made = f->box;
    EXPECT_OK(fem_skin_refine(&made, &f->pool, &f->body,
                              &(fem_skin_options){.longest_edge = longest_edge}, &err));
    EXPECT_OK(fem_surface_check(&made, &err));
    return made;
}

/* Each edge has one that runs the other way between the same places. Returns the longest. */
static double expect_closed(const fem_surface *surface)
{
    size_t place_count = 0;
    uint32_t *places = fem_weld(surface->positions, surface->vertex_count, 0, &place_count);
    fem_map edges = {0};
    double longest = 0;
    for (int checking = 0; checking < 2; checking++)
        for (size_t i = 0; i < 3 * surface->triangle_count; i++) {
            uint32_t a = surface->triangles[i / 3][i % 3],
                     b = surface->triangles[i / 3][(i + 1) % 3];
            longest = fem_max(longest, fem_distance(surface->positions[a], surface->positions[b]));
            if (checking)
                EXPECT(fem_map_get(&edges, fem_pair_key(places[b], places[a])) == 1);
            else
                *fem_map_at(&edges, fem_pair_key(places[a], places[b])) = 1;
        }
    EXPECT(edges.count == 3 * surface->triangle_count);
    fem_map_free(&edges);
    free(places);
    return longest;
}

static void test_a_soft_box_is_refined_to_its_elements_and_keeps_every_attribute(void **state)
{
    (void)state;
    fixture f = block(9, 4, 7, 0.1, JELLY);
    memset(f.box.starts_quad, 0, 6); /* three faces are triangles */
    fem_surface made = refine(&f, 0);
    EXPECT(expect_closed(&made) < 2 * 0.1 * 1.001);
    for (size_t v = 0; v < f.box.vertex_count; v++)
        EXPECT_NEAR_VEC(made.positions[v], f.box.positions[v], 0);
    double area = 0;
    for (size_t t = 0; t < made.triangle_count; t++) {
        uint32_t face = made.triangle_materials[t];
        EXPECT(made.triangle_parts[t] == face);
        double own = fem_triangle_area(&FEM_TRIANGLES_OF(made), t).at[face % 3];
        EXPECT(face < 3 ? own < 0 : own > 0);
        area += fabs(own);
        for (int c = 0; c < 3; c++) {
            uint32_t v = made.triangles[t][c];
            fem_attributes got = fem_attributes_of_vertex(&made, v);
            fem_attributes wanted = attributes_at(made.positions[v], face);
            EXPECT(fem_attributes_distance(&got, &wanted) < 1e-6);
        }
    }
    EXPECT_NEAR(area, 2 * (0.36 + 0.28 + 0.63), 1e-12);
    release(&f);
}

static size_t default_count(uint32_t nx, uint32_t ny, uint32_t nz, fem_material material)
{
    fixture f = block(nx, ny, nz, 0.02, material);
    fem_surface made = refine(&f, 0);
    expect_closed(&made);
    release(&f);
    return made.triangle_count;
}

static void test_a_stiff_body_is_refined_only_as_far_as_it_bends_or_yields(void **state)
{
    (void)state;
    EXPECT(default_count(8, 8, 8, WOOD) == 12);
    EXPECT(default_count(8, 8, 8, STEEL) == default_count(8, 8, 8, JELLY));
    size_t plank = default_count(60, 1, 6, WOOD);
    EXPECT(plank > 12 && plank < default_count(60, 1, 6, JELLY) / 10);
}

static void test_slivers_become_strips_and_quads_stay_quads(void **state)
{
    (void)state;
    fixture f = block(256, 1, 1, 0.01, JELLY);
    fem_surface made = refine(&f, 0.02);
    expect_closed(&made);
    EXPECT(made.triangle_count == 4 * 2 * 128 + 4);
    for (size_t t = 0; t < made.triangle_count; t++)
        EXPECT(made.starts_quad[t] == (t % 2 == 0));
    f.box.starts_quad = NULL;
    made = refine(&f, 0.02);
    EXPECT(expect_closed(&made) < 0.02 * sqrt(2));
    EXPECT(made.triangle_count <= 4 * 6 * 128);
    EXPECT(refine(&f, HUGE_VAL).triangle_count == 12);
    release(&f);
}

static void test_the_boundary_of_the_tets_is_left_alone(void **state)
{
    (void)state;
    fixture f = block(1, 1, 1, 1, JELLY);
    fem_error err;
    fem_mesh mesh;
    EXPECT_OK(fem_body_get(&f.body, &fem_mesh_chunk, &mesh, &err));
    mesh.cell_size = 0;
    fem_body plain = test_solid_body("plain", &mesh);
    fem_body_free(&f.body);
    f.body = plain;
    EXPECT(refine(&f, 0).triangle_count == 12);
    release(&f);
}

static size_t drawn_vertices(const fem_body *body)
{
    fem_error err;
    fem_scene scene = {.bodies = {(fem_body *)body, 1, 1}, .recorded = true};
    fem_playback playback;
    fem_render_mesh mesh;
    EXPECT_OK(fem_playback_start(&playback, &scene, &err));
    EXPECT_OK(fem_render_mesh_start(&mesh, playback.states, &err));
    size_t count = mesh.surface.vertex_count;
    fem_render_mesh_free(&mesh);
    fem_playback_free(&playback);
    return count;
}

static void test_a_warped_body_keeps_the_vertices_that_its_frames_store(void **state)
{
    (void)state;
    fixture f = block(4, 4, 4, 0.1, JELLY);
    size_t counts[] = {24, drawn_vertices(&f.body)};
    EXPECT(counts[1] > 100);
    for (size_t i = 0; i < FEM_COUNT(counts); i++) {
        fem_body_put(&f.body, &fem_warp_chunk, &(fem_warp){counts[i]});
        EXPECT(drawn_vertices(&f.body) == counts[i]);
    }
    release(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_soft_box_is_refined_to_its_elements_and_keeps_every_attribute),
        cmocka_unit_test(test_a_stiff_body_is_refined_only_as_far_as_it_bends_or_yields),
        cmocka_unit_test(test_slivers_become_strips_and_quads_stay_quads),
        cmocka_unit_test(test_the_boundary_of_the_tets_is_left_alone),
        cmocka_unit_test(test_a_warped_body_keeps_the_vertices_that_its_frames_store),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
