/* The forces of springs, shared pressure and tethers, against plain double-precision energies. */
#include "common/block.h"
#include "common/testing.h"
#include "world_fixture.h"

#include "mechanics/influence.h"
#include "mechanics/pressure.h"
#include "mechanics/springs.h"

typedef struct {
    fem_pool pool;
    test_models models;
    sim_world *world;
    const fem_asset *asset;
    sim_flex *flex;
    fem_vec3 *u; /* by the body's node */
} fixture;

/* A jittered block, with cells of seven tets that need several stars each. With `cubic`, the tets
 * stay cubes, and most cells are one of those. */
static void build(fixture *fix, fem_materials materials, bool celled, bool cubic,
                  fem_random *random)
{
    fem_mesh mesh = test_block_mesh(5, 3, 3, 0.1, &fix->pool);
    mesh.cell_size = 0;
    for (size_t n = 0; n < mesh.node_count; n++)
        mesh.nodes[n] = fem_add(mesh.nodes[n], test_random_vector(random, cubic ? 0 : 0.015));
    materials.count = 1;
    materials.table = &(fem_material){.young = 1e6, .poisson = 0.47, .density = 1000};
    materials.celled_count = celled ? mesh.tet_count : 0;
    materials.pressure_cells = celled ? FEM_TAKE(&fix->pool, uint32_t, mesh.tet_count) : NULL;
    for (uint32_t t = 0; t < materials.celled_count; t++)
        materials.pressure_cells[t] = t % 23 ? t / (cubic ? 5 : 7) : FEM_NONE;
    fem_body body = test_solid_body("block", &mesh);
    fem_body_put(&body, &fem_materials_chunk, &materials);
    fem_coarse_grid_put(&body, &mesh);
    sim_piece *piece = test_lone_piece(&fix->world, &fix->models, body);
    fix->asset = piece->body->asset;
    fix->flex = piece->flex;
    fix->u = FEM_TAKE(&fix->pool, fem_vec3, mesh.node_count);
}

static double spring_energy(const fixture *fix)
{
    const fem_mesh *mesh = &fix->asset->mesh;
    fem_springs springs = fem_springs_of_tets(mesh, &fix->asset->materials, NULL, mesh->tet_count);
    double energy = 0;
    for (size_t s = 0; s < springs.count; s++) {
        const uint32_t *ends = springs.items[s].nodes;
        fem_vec3 rest = fem_sub(mesh->nodes[ends[1]], mesh->nodes[ends[0]]);
        double length = fem_length(fem_add(rest, fem_sub(fix->u[ends[1]], fix->u[ends[0]])));
        energy += springs.items[s].stiffness * pow(length - fem_length(rest), 2) / 2;
    }
    free(springs.items);
    return energy;
}

static double cell_energy(const fixture *fix)
{
    const fem_mesh *mesh = &fix->asset->mesh;
    size_t count = 0;
    fem_groups cells =
        fem_pressure_groups(&count, mesh, &fix->asset->materials, NULL, mesh->tet_count);
    double energy = 0;
    for (size_t c = 0; c < count; c++) {
        double before = 0, after = 0;
        for (size_t i = cells.start[c]; i < cells.start[c + 1]; i++) {
            const uint32_t *tet = mesh->tets[cells.members[i]];
            fem_vec3 moved[4];
            for (int k = 0; k < 4; k++)
                moved[k] = fem_add(mesh->nodes[tet[k]], fix->u[tet[k]]);
            before += fem_tet_volume(mesh->nodes, tet);
            after += fem_tet_volume(moved, (uint32_t[4]){0, 1, 2, 3});
        }
        energy += fem_pressure_modulus(&fix->asset->materials, cells.members[cells.start[c]]) *
                  pow(after - before, 2) / (2 * before);
    }
    fem_groups_free(&cells);
    return energy;
}

static double tether_energy(const fixture *fix)
{
    const fem_mesh *mesh = &fix->asset->mesh;
    double energy = 0, reach = fem_influence_length(mesh);
    for (size_t t = 0; t < mesh->tet_count; t++) {
        fem_influence tether = fem_influence_of(mesh, &fix->asset->materials, t, reach);
        for (int i = 0; i < 16; i++)
            energy += ((i / 4 == i % 4) * tether.diagonal - tether.coupling) / 2 *
                      fem_dot(fix->u[mesh->tets[t][i / 4]], fix->u[mesh->tets[t][i % 4]]);
    }
    return energy;
}

static double gradient_of(sim_flex *flex, size_t node, size_t axis, bool with_terms)
{
    const sim_flex_model *model = flex->model;
    double sum = 0;
    for (size_t p = 0; p < model->patch_count; p++) {
        const sim_patch *patch = &model->patches[p];
        FEM_DISPATCH(sim_patch_evaluate)(flex, p, flex->state.z);
        for (size_t i = 0; i < patch->slot_count && (with_terms || !patch->has_term); i++)
            if (model->slot_nodes[patch->first_slot + i] == node)
                sum += flex->work.slot_gradients[patch->first_slot + i][axis];
    }
    return sum;
}

/* All but that of the tets' own law. */
static double term_gradient(sim_flex *flex, size_t node, size_t axis)
{
    sim_flex_model model = *flex->model;
    model.cube_cells = NULL;
    sim_flex plain = *flex;
    plain.model = &model;
    return gradient_of(flex, node, axis, true) - gradient_of(&plain, node, axis, false);
}

static void check_gradient(fem_materials materials, double (*energy)(const fixture *), bool cubic)
{
    fem_random random = {5};
    fixture fix = {0};
    build(&fix, materials, energy == cell_energy, cubic, &random);
    sim_flex *flex = fix.flex;
    for (size_t n = 0; n < flex->model->node_count; n++) {
        flex->state.z[n] = fem_float4_from(test_random_vector(&random, 0.02));
        fix.u[flex->model->nodes[n]] = fem_from_float4(flex->state.z[n]);
    }

    for (size_t trial = 0; trial < 30; trial++) {
        size_t node = (size_t)fem_random_between(&random, 0, (double)flex->model->node_count);
        size_t axis = trial % 3;
        double *moved = &fix.u[flex->model->nodes[node]].at[axis], middle = *moved, step = 1e-6;
        *moved = middle + step;
        double ahead = energy(&fix);
        *moved = middle - step;
        EXPECT_NEAR(term_gradient(flex, node, axis), (ahead - energy(&fix)) / (2 * step), 2e-2);
        *moved = middle;
    }
    sim_world_destroy(fix.world);
    test_models_free(&fix.models);
    fem_pool_free(&fix.pool);
}

static void forces_are_the_gradient_of_the_energy(void **state)
{
    (void)state;
    check_gradient((fem_materials){.model = "springs", .neighbours = 2}, spring_energy, false);
    check_gradient((fem_materials){.model = "stvk"}, cell_energy, false);
    check_gradient((fem_materials){.model = "stvk"}, cell_energy, true);
    check_gradient((fem_materials){.model = "influence", .ratio = 0.6}, tether_energy, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(forces_are_the_gradient_of_the_energy)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
