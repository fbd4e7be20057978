#include "elements/pressure_cells.h"

#include "mechanics/pressure.h"

/* Indices of tets: the middle one, then its neighbours or FEM_NONE. */
typedef struct {
    uint32_t tets[5];
} star;

typedef struct {
    sim_patch_builder *builder;
    const fem_mesh *mesh;
    const fem_materials *materials;
    FEM_LIST(star) stars;
    uint32_t *first_stars; /* of each cell, and the end of the last */
} layout;

/* The corner of `a` that `b` lacks, or 4 if they have no face in common. */
static int odd_corner(const uint32_t a[4], const uint32_t b[4])
{
    int odd = 4;
    for (int i = 0; i < 4; i++) {
        if (a[i] == b[0] || a[i] == b[1] || a[i] == b[2] || a[i] == b[3])
            continue;
        if (odd < 4)
            return 4;
        odd = i;
    }
    return odd;
}

static size_t grow_star(star *grown, const sim_flex_model *model, const uint32_t *tets,
                        size_t count, uint32_t middle)
{
    size_t arms = 0;
    *grown = (star){{middle, FEM_NONE, FEM_NONE, FEM_NONE, FEM_NONE}};
    for (size_t i = 0; i < count; i++) {
        int odd = odd_corner(model->corners[middle], model->corners[tets[i]]);
        if (odd < 4) {
            grown->tets[1 + odd] = tets[i];
            arms++;
        }
    }
    return arms;
}

/* Covers a cell's tets greedily: removes the largest star from the list until it is empty. */
static void split_into_stars(layout *work, uint32_t *tets, size_t count)
{
    while (count > 0) {
        star best, trial;
        size_t maximum = grow_star(&best, work->builder->model, tets, count, tets[0]), kept = 0;
        for (size_t i = 1; i < count && maximum < 4; i++) {
            size_t arms = grow_star(&trial, work->builder->model, tets, count, tets[i]);
            if (arms > maximum) {
                maximum = arms;
                best = trial;
            }
        }
        FEM_PUSH(work->stars, best);
        for (size_t i = 0; i < count; i++) {
            bool taken = false;
            for (int k = 0; k < 5; k++)
                taken |= best.tets[k] == tets[i];
            if (!taken)
                tets[kept++] = tets[i];
        }
        count = kept;
    }
}

static void fill_lane(const layout *work, sim_star_batch *batch, size_t lane, const star *shape)
{
    const sim_flex_model *model = work->builder->model;
    const fem_mesh *mesh = work->mesh;
    fem_vec3 origin = mesh->nodes[mesh->tets[model->elements[shape->tets[0]]][0]];
    for (int i = 0; i < 8; i++) {
        uint32_t tet = shape->tets[i < 4 ? 0 : i - 3];
        if (tet == FEM_NONE)
            continue;
        int corner = i < 4 ? i : odd_corner(model->corners[tet], model->corners[shape->tets[0]]);
        fem_vec3 rest = mesh->nodes[mesh->tets[model->elements[tet]][corner]];
        batch->nodes[i][lane] = sim_patch_builder_slot(work->builder, model->corners[tet][corner]);
        if (i > 0)
            sim_lanes_vec_set(&batch->rest[i - 1], lane, fem_sub(rest, origin));
        if (i >= 3)
            batch->weights[i - 3][lane] =
                (float)(fem_mesh_fill(mesh, model->elements[tet]) / (i == 3 ? 6 : -6));
    }
}

/* Returns the modulus, and adds kappa G G^T / V to the diagonal. `place` is the cell's index among
 * the lanes of `cell_stresses`. `sums` is zero before and after. */
static float add_cell(const layout *work, uint32_t cell, size_t place, fem_vec3 *sums)
{
    sim_flex_model *model = work->builder->model;
    const fem_mesh *mesh = work->mesh;
    uint32_t tets[FEM_MAX_CELL_TETS] = {0};
    size_t count = 0;
    for (size_t i = 5 * (size_t)work->first_stars[cell]; i / 5 < work->first_stars[cell + 1]; i++)
        if (work->stars.items[i / 5].tets[i % 5] != FEM_NONE)
            tets[count++] = work->stars.items[i / 5].tets[i % 5];
    double total = 0;
    for (size_t t = 0; t < count; t++) {
        uint32_t tet = model->elements[tets[t]];
        fem_vec3 g[4];
        double volume =
            fem_tet_gradients(g, mesh->nodes, mesh->tets[tet]) * fem_mesh_fill(mesh, tet);
        total += volume;
        model->cell_members[tets[t]] = (sim_cell_member){(uint32_t)place + 1, (float)volume};
        for (int i = 0; i < 4; i++) {
            fem_vec3 *sum = &sums[model->corners[tets[t]][i]];
            *sum = fem_add_scaled(*sum, volume, g[i]);
        }
    }
    float modulus =
        (float)(fem_pressure_modulus(work->materials, model->elements[tets[0]]) / total);

    for (size_t i = 0; i < 4 * count; i++) {
        uint32_t node = model->corners[tets[i / 4]][i % 4];
        fem_float4 g = fem_float4_from(sums[node]);
        for (int axis = 0; axis < 3; axis++)
            model->diagonal[node].column[axis] += modulus * g[axis] * g;
        sums[node] = fem_vec(0, 0, 0);
    }
    return modulus;
}

/* If a cell is one of the force kernel's cubes, assigns it to that kernel and returns true. */
static bool assign_to_cube(const layout *work, uint32_t cell, fem_vec3 *sums)
{
    sim_flex_model *model = work->builder->model;
    const uint32_t *tets = work->stars.items[work->first_stars[cell]].tets;
    size_t batch = tets[0] / FEM_LANES / SIM_CUBE_TETS, lane = tets[0] % FEM_LANES;
    if (work->first_stars[cell + 1] - work->first_stars[cell] != 1 ||
        batch >= model->cube_batch_count)
        return false;
    for (int t = 1; t < SIM_CUBE_TETS; t++)
        if (tets[t] / FEM_LANES / SIM_CUBE_TETS != batch || tets[t] % FEM_LANES != lane)
            return false;
    sim_cube_cells *cells = &model->cube_cells[batch];
    cells->modulus[lane] = add_cell(work, cell, batch * FEM_LANES + lane, sums);
    for (int t = 0; t < SIM_CUBE_TETS; t++)
        cells->volumes[tets[t] / FEM_LANES % SIM_CUBE_TETS][lane] =
            model->cell_members[tets[t]].volume;
    return true;
}

/* Cells with the same number of stars go into the same batches. */
static void lay_out(const layout *work, size_t cell_count, size_t node_count)
{
    uint32_t *runs = FEM_NEW(uint32_t, cell_count);
    fem_vec3 *sums = FEM_NEW(fem_vec3, node_count);
    for (size_t c = 0; c < cell_count; c++)
        runs[c] = assign_to_cube(work, (uint32_t)c, sums)
                      ? 0
                      : work->first_stars[c + 1] - work->first_stars[c];
    fem_groups by_run = fem_groups_by_label(runs, cell_count, FEM_MAX_CELL_TETS + 1);
    size_t room = 0;
    for (size_t run = 1; run <= FEM_MAX_CELL_TETS; run++)
        room += run * (sim_ceil_div(by_run.start[run + 1] - by_run.start[run], FEM_LANES));
    sim_star_batch *batch = FEM_TAKE(work->builder->pool, sim_star_batch, room);

    for (size_t run = 1; run <= FEM_MAX_CELL_TETS; run++)
        for (size_t i = by_run.start[run]; i < by_run.start[run + 1];
             i += FEM_LANES, batch += run) {
            batch->run = run;
            batch->tensions = work->builder->model->cell_batch_count++;
            sim_patch_builder_add(work->builder, NULL, batch, run);
            for (size_t lane = 0; lane < FEM_MIN(by_run.start[run + 1] - i, FEM_LANES); lane++) {
                uint32_t cell = by_run.members[i + lane];
                for (size_t s = 0; s < run; s++)
                    fill_lane(work, batch + s, lane,
                              &work->stars.items[work->first_stars[cell] + s]);
                batch->modulus[lane] =
                    add_cell(work, cell, batch->tensions * FEM_LANES + lane, sums);
            }
        }
    fem_free(sums);
    fem_groups_free(&by_run);
    fem_free(runs);
}

void sim_cells_add(sim_patch_builder *builder, const fem_mesh *mesh, const fem_materials *materials)
{
    sim_flex_model *model = builder->model;
    size_t count = 0;
    fem_groups cells =
        fem_pressure_groups(&count, mesh, materials, model->elements, model->tet_count);
    layout work = {builder, mesh, materials, .first_stars = FEM_NEW(uint32_t, count + 1)};
    for (size_t c = 0; c < count; c++) {
        split_into_stars(&work, cells.members + cells.start[c],
                         cells.start[c + 1] - cells.start[c]);
        work.first_stars[c + 1] = (uint32_t)work.stars.count;
    }
    model->cell_members = FEM_TAKE(builder->pool, sim_cell_member, model->tet_count + FEM_LANES);
    model->cube_cells = FEM_TAKE(builder->pool, sim_cube_cells, model->cube_batch_count);
    model->cell_batch_count = model->cube_batch_count;
    if (work.stars.items)
        lay_out(&work, count, model->node_count);
    fem_free(work.first_stars);
    fem_free(work.stars.items);
    fem_groups_free(&cells);
}
