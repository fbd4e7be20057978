#include "collision_mesh.h"
#include "geometry/bvh.h"
#include "geometry/mass.h"
#include "method.h"
#include "voxel/cubes.h"

/* Largest resolution without --res or --tets. A slender model then gets fewer tets. */
static const double FINEST_DEFAULT = 96;
static const double FINEST = 1e5;
enum { MAX_TRIALS = 12 };

typedef struct {
    const fem_repaired_surface *solid;
    fem_aabb bounds;
    double volume, area;
    unsigned shifted; /* a bit for each axis on which the grid starts half a cell early */
} model;

static grid grid_for(const model *m, double res)
{
    grid g = {.origin = m->bounds.low, .cell = longest_side(m->bounds) / res};
    for (int i = 0; i < 3; i++) {
        double shift = m->shifted >> i & 1 ? 0.5 : 0;
        double cells = fem_aabb_size(m->bounds).at[i] / g.cell + shift;
        g.origin.at[i] -= shift * g.cell;
        g.size[i] = (uint32_t)fem_max(1, ceil(cells - OVERHANG));
    }
    return g;
}

/* Cells inside, plus those that the surface cuts. */
static double expected_tets(const model *m, double res)
{
    grid g = grid_for(m, res);
    double cells = m->volume / pow(g.cell, 3) + 0.7 * m->area / pow(g.cell, 2);
    return CUBE_TETS * fem_min(cells, (double)g.size[0] * g.size[1] * g.size[2]);
}

static double res_for_expected(const model *m, double tets)
{
    double low = 1, high = FINEST;
    while (high > 1.001 * low)
        *(expected_tets(m, sqrt(low * high)) > tets ? &high : &low) = sqrt(low * high);
    return low;
}

static size_t count_tets(const model *m, double res)
{
    grid g = grid_for(m, res);
    cube_list cubes = rasterise(m->solid, &g);
    fem_pool pool = {0};
    fem_mesh mesh;
    connect_cubes(&mesh, &cubes, &g, &pool);
    fem_pool_free(&pool);
    free(cubes.items);
    return mesh.tet_count;
}

/* A whole number of cells is tried first, since a box then fills its grid along one side. */
static double search_res(const model *m, size_t wanted, double *miss)
{
    double low = 1, high = FINEST, res = rint(res_for_expected(m, (double)wanted));
    double best = res, least_miss = HUGE_VAL;
    for (int trial = 0; trial < MAX_TRIALS && least_miss > TETS_SLACK / 2; trial++) {
        size_t count = count_tets(m, res);
        if (tets_miss(count, wanted) < least_miss) {
            least_miss = tets_miss(count, wanted);
            best = res;
        }
        *(count > wanted ? &high : &low) = res;
        res *= fem_clamp(pow((double)wanted / (double)count, 0.4), 0.5, 1.5);
        if (rint(res) > low && rint(res) < high)
            res = rint(res);
        else if (res <= low || res >= high)
            res = (low + high) / 2;
    }
    *miss = least_miss;
    return best;
}

/* The count of a boxy model jumps as the cells shrink, by a layer on every side at once. Shifting
 * the grid adds those layers one at a time. */
static double search_grid(model *m, const mesh_job *job)
{
    static const unsigned SHIFTS[] = {0, 1, 2, 4, 3, 5, 6, 7};
    double best = 1, least_miss = HUGE_VAL;
    model trial = *m;
    for (size_t i = 0; i < FEM_COUNT(SHIFTS) && least_miss > TETS_SLACK; i++) {
        trial.shifted = SHIFTS[i];
        double miss, res = search_res(&trial, job->tets, &miss);
        if (miss < least_miss) {
            least_miss = miss;
            best = res;
            *m = trial;
        }
    }
    if (m->shifted)
        fem_text_add(job->notes, "shifted the grid by half a cell, to come near %zu tets\n",
                     job->tets);
    return best;
}

static double choose_res(model *m, const mesh_job *job)
{
    if (job->res)
        return (double)job->res;
    if (job->tets_given)
        return search_grid(m, job);
    return fem_min(rint(res_for_expected(m, (double)job->tets)), FINEST_DEFAULT);
}

typedef struct {
    const cube_list *cubes;
    uint32_t part; /* or FEM_NONE for any */
} material_search;

static fem_vec3 cell_corner(const cube *c)
{
    return fem_vec(c->cell[0], c->cell[1], c->cell[2]);
}

/* The squared distance, in cells, to the nearest subvoxel of a cube. */
static double material_gap(const void *context, uint32_t item, fem_vec3 point)
{
    const material_search *s = context;
    const cube *c = &s->cubes->items[item];
    if (s->part != FEM_NONE && c->part != s->part)
        return HUGE_VAL;
    double gaps[3][SUBDIVISIONS], least = HUGE_VAL;
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < SUBDIVISIONS; i++) {
            double from = point.at[axis] - c->cell[axis] - (double)i / SUBDIVISIONS;
            double gap = from - fem_clamp(from, 0, 1.0 / SUBDIVISIONS);
            gaps[axis][i] = gap * gap;
        }
    for (int g = 0; g < CELL_SUBVOXELS; g++)
        if (c->subvoxels.layers[g / LAYER_SUBVOXELS] >> g % LAYER_SUBVOXELS & 1)
            least = fem_min(least, gaps[0][g % SUBDIVISIONS] +
                                       gaps[1][g / SUBDIVISIONS % SUBDIVISIONS] +
                                       gaps[2][g / LAYER_SUBVOXELS]);
    return least;
}

static uint32_t tet_in_cube(const fem_mesh *mesh, uint32_t cube_index, fem_vec3 point)
{
    uint32_t best = CUBE_TETS * cube_index;
    double deepest = -HUGE_VAL, w[4];
    for (uint32_t t = CUBE_TETS * cube_index; t < CUBE_TETS * (cube_index + 1); t++) {
        fem_tet_coordinates(w, mesh->nodes, mesh->tets[t], point);
        double depth = fem_min(fem_min(w[0], w[1]), fem_min(w[2], w[3]));
        if (depth > deepest) {
            deepest = depth;
            best = t;
        }
    }
    return best;
}

/* Cubes may overlap, so each vertex is embedded in the one that has its own part's material. */
static void embed_in_cubes(fem_collision_mesh *collision_mesh, const uint32_t *parts,
                           const fem_mesh *mesh, const cube_list *cubes, fem_pool *pool)
{
    fem_aabb *boxes = FEM_NEW(fem_aabb, cubes->count);
    for (size_t i = 0; i < cubes->count; i++)
        boxes[i] = (fem_aabb){cell_corner(&cubes->items[i]),
                              fem_add(cell_corner(&cubes->items[i]), fem_vec(1, 1, 1))};
    fem_bvh bvh = fem_bvh_build(boxes, cubes->count);
    free(boxes);
    collision_mesh->vertex_tets = FEM_TAKE(pool, uint32_t, collision_mesh->vertex_count);
    for (size_t v = 0; v < collision_mesh->vertex_count; v++) {
        fem_vec3 point = fem_scale(fem_sub(collision_mesh->positions[v], mesh->grid_origin),
                                   1 / mesh->cell_size);
        material_search search = {cubes, parts[v]};
        uint32_t found = fem_bvh_nearest(&bvh, point, HUGE_VAL, material_gap, &search);
        search.part = FEM_NONE;
        if (found == FEM_NONE) /* a part too small to have a cube */
            found = fem_bvh_nearest(&bvh, point, HUGE_VAL, material_gap, &search);
        collision_mesh->vertex_tets[v] = tet_in_cube(mesh, found, collision_mesh->positions[v]);
    }
    fem_bvh_free(&bvh);
}

static model measure_model(const fem_repaired_surface *solid)
{
    return (model){
        solid,
        fem_aabb_union(fem_aabb_of(solid->surfaces.positions, solid->surfaces.vertex_count),
                       fem_aabb_of(solid->sheets.positions, solid->sheets.vertex_count)),
        fem_triangles_volume(&solid->surfaces),
        fem_triangles_area(&solid->surfaces) + 2 * fem_triangles_area(&solid->sheets), 0};
}

fem_status mesh_by_voxels(fem_mesh *mesh, fem_collision_mesh *collision_mesh, const mesh_job *job,
                          fem_error *err)
{
    model m = measure_model(job->solid);
    double res = choose_res(&m, job);
    if (job->res && expected_tets(&m, res) > FEM_MAX_TETS)
        return fem_fail(err, FEM_USAGE,
                        "--res %zu would make about %.2g tets, over the limit of %d: "
                        "this model takes up to --res %.0f",
                        job->res, expected_tets(&m, res), FEM_MAX_TETS,
                        floor(res_for_expected(&m, FEM_MAX_TETS)));
    grid g = grid_for(&m, res);
    cube_list cubes = rasterise(job->solid, &g);
    connect_cubes(mesh, &cubes, &g, job->pool);
    if (cubes.count > 0) {
        fem_vec3 centre = fem_triangles_moments(&job->solid->surfaces).centre;
        weigh_tets(mesh, &cubes, fem_repaired_self_intersects(job->solid) ? NULL : &centre,
                   job->pool);
        uint32_t *parts = collision_mesh_of_solid(collision_mesh, job->solid, g.cell, job->pool);
        embed_in_cubes(collision_mesh, parts, mesh, &cubes, job->pool);
        free(parts);
    }
    free(cubes.items);
    if (mesh->tet_count == 0)
        return fem_fail(err, FEM_BAD_INPUT,
                        "the model is under %g of a cell thick: thicken it, or raise --res",
                        OVERHANG);
    return FEM_OK;
}
