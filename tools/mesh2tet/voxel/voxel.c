#include "base/sets.h"
#include "collision_mesh.h"
#include "geometry/bvh.h"
#include "geometry/mass.h"
#include "method.h"
#include "voxel/adapt.h"

/* The default mesh. A slender model needs no more cells along it than this, and so gets fewer tets.
 * A cell spans no more than WIDEST walls. If the walls are thin, it resolves all but FEATURE_SHARE
 * of the concave surface, and bisection does the rest. */
static const double SLENDER_RES = 32, WIDEST = 12, FEATURE_SHARE = 0.15;
/* The size of a cube's middle tet in cells, with room for the rounding of the grid. */
static const double MIDDLE_TET = 1.25;
static const double FINEST = 1e5;
enum { MAX_TRIALS = 12, MOST_DEFAULT_TETS = 12000, MOST_BISECTED_TETS = 30000 };

typedef struct {
    const fem_repaired_surface *solid;
    fem_aabb bounds;
    double volume, area;
    unsigned shifted; /* a bit for each axis on which the grid starts half a cell early */
} model;

static grid grid_for(const model *m, double res)
{
    grid g = {.origin = m->bounds.low, .cell = fem_aabb_longest_side(m->bounds) / res};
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

static double default_res(const model *m, const feature_list *features, size_t tets)
{
    double side = fem_aabb_longest_side(m->bounds),
           res = fem_min(res_for_expected(m, (double)tets), SLENDER_RES);
    if (features->thickness < side / res / 2) {
        double cell = fem_min(WIDEST * features->thickness,
                              cell_for_share(features, FEATURE_SHARE) / MIDDLE_TET);
        res = fem_max(res, fem_min(side / cell, res_for_expected(m, MOST_DEFAULT_TETS)));
    }
    return rint(res);
}

typedef struct {
    const cube_list *cubes;
    fem_groups tets; /* by cube */
    uint32_t part;   /* or FEM_NONE for any */
} material_search;

static fem_vec3 cell_corner(const cube *c)
{
    return fem_vec(c->cell[0], c->cell[1], c->cell[2]);
}

static double material_gap(const void *context, uint32_t item, fem_vec3 point)
{
    const material_search *s = context;
    const cube *c = &s->cubes->items[item];
    bool has_tets = s->tets.start[item] < s->tets.start[item + 1];
    return has_tets && (s->part == FEM_NONE || c->part == s->part) ? cube_gap(c, point) : HUGE_VAL;
}

static uint32_t tet_in_cube(const fem_mesh *mesh, const fem_groups *tets, uint32_t index,
                            fem_vec3 point)
{
    uint32_t best = tets->start[index];
    double deepest = -HUGE_VAL, w[4];
    for (uint32_t t = best; t < tets->start[index + 1]; t++) {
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
                           const fem_mesh *mesh, const cube_list *cubes, const uint32_t *tet_cubes,
                           fem_pool *pool)
{
    fem_aabb *boxes = FEM_NEW(fem_aabb, cubes->count);
    for (size_t i = 0; i < cubes->count; i++)
        boxes[i] = (fem_aabb){cell_corner(&cubes->items[i]),
                              fem_add(cell_corner(&cubes->items[i]), fem_vec(1, 1, 1))};
    fem_bvh bvh = fem_bvh_build(boxes, cubes->count);
    free(boxes);
    material_search search = {
        cubes, .tets = fem_groups_by_label(tet_cubes, mesh->tet_count, cubes->count)};
    collision_mesh->vertex_tets = FEM_TAKE(pool, uint32_t, collision_mesh->vertex_count);
    for (size_t v = 0; v < collision_mesh->vertex_count; v++) {
        fem_vec3 point = fem_scale(fem_sub(collision_mesh->positions[v], mesh->grid_origin),
                                   1 / mesh->cell_size);
        search.part = parts[v];
        uint32_t found = fem_bvh_nearest(&bvh, point, HUGE_VAL, material_gap, &search);
        search.part = FEM_NONE;
        if (found == FEM_NONE) /* a part too small to have a cube */
            found = fem_bvh_nearest(&bvh, point, HUGE_VAL, material_gap, &search);
        collision_mesh->vertex_tets[v] =
            tet_in_cube(mesh, &search.tets, found, collision_mesh->positions[v]);
    }
    fem_groups_free(&search.tets);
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

/* As in tet_weights: the raster's own for whole cubes, and otherwise scaled to its volume. */
static double *find_weights(const fem_mesh *mesh, const cube_list *cubes,
                            const tet_material *materials)
{
    double *weights = FEM_NEW(double, 4 * mesh->tet_count), raster = 0, total = 0;
    for (size_t c = 0; c < cubes->count; c++)
        for (size_t i = 0; i < 4 * (size_t)CUBE_TETS; i++) {
            raster += cubes->items[c].weights.at[i / 4][i % 4];
            if (!materials)
                weights[4 * CUBE_TETS * c + i] = cubes->items[c].weights.at[i / 4][i % 4];
        }
    for (size_t t = 0; materials && t < mesh->tet_count; t++) {
        double volume = fem_measure_total(&materials[t].measure) *
                        fem_tet_volume(mesh->nodes, mesh->tets[t]) / pow(mesh->cell_size, 3);
        fem_barycentric mean = fem_measure_mean(&materials[t].measure);
        for (size_t c = 0; c < 4 && volume > 0; c++)
            total += weights[4 * t + c] = volume * mean.at[c];
    }
    for (size_t i = 0; materials && i < 4 * mesh->tet_count; i++)
        weights[i] *= raster / total;
    return weights;
}

/* `features` is NULL for a size that the user chose, whose cubes stay whole. */
static void fill_cubes(fem_mesh *mesh, fem_collision_mesh *collision_mesh, const cube_list *cubes,
                       const feature_list *features, const mesh_job *job)
{
    const fem_repaired_surface *solid = job->solid;
    size_t whole = mesh->tet_count;
    uint32_t *tet_cubes = FEM_TAKE(job->pool, uint32_t, whole);
    for (uint32_t t = 0; t < whole; t++)
        tet_cubes[t] = t / CUBE_TETS;
    tet_material *materials = find_materials(mesh, tet_cubes, cubes, solid);
    if (features)
        drop_empty_tets(mesh, tet_cubes, materials, &solid->sheets);
    bool adapted = mesh->tet_count != whole;
    if (features && (features->machined || features->thickness < mesh->cell_size / 2) &&
        refine_at_features(mesh, &tet_cubes, features, MOST_BISECTED_TETS, job->pool)) {
        free(materials);
        materials = find_materials(mesh, tet_cubes, cubes, solid);
        drop_empty_tets(mesh, tet_cubes, materials, &solid->sheets);
        adapted = true;
    }
    if (mesh->tet_count > 0) {
        double *weights = find_weights(mesh, cubes, adapted ? materials : NULL);
        fem_vec3 centre = fem_triangles_moments(&solid->surfaces).centre;
        weigh_tets(mesh, weights, fem_repaired_self_intersects(solid) ? NULL : &centre, job->pool);
        free(weights);
        store_materials(mesh, materials, job->pool);
        /* Quadratic tets have nodes half a cell apart. */
        uint32_t *parts = collision_mesh_of_solid(collision_mesh, solid,
                                                  mesh->cell_size / (features ? 2 : 1), job->pool);
        embed_in_cubes(collision_mesh, parts, mesh, cubes, tet_cubes, job->pool);
        free(parts);
    }
    free(materials);
    if (adapted)
        mesh->cell_size = 0;
}

fem_status mesh_by_voxels(fem_mesh *mesh, fem_collision_mesh *collision_mesh, const mesh_job *job,
                          fem_error *err)
{
    model m = measure_model(job->solid);
    if (job->res && expected_tets(&m, (double)job->res) > FEM_MAX_TETS)
        return fem_fail(err, FEM_USAGE,
                        "--res %zu would make about %.2g tets, over the limit of %d: "
                        "this model takes up to --res %.0f",
                        job->res, expected_tets(&m, (double)job->res), FEM_MAX_TETS,
                        floor(res_for_expected(&m, FEM_MAX_TETS)));
    bool forced = job->res || job->tets_given;
    feature_list features = forced ? (feature_list){0} : find_features(&job->solid->surfaces);
    double res = job->res ? (double)job->res
                 : forced ? search_grid(&m, job)
                          : default_res(&m, &features, job->tets);
    grid g = grid_for(&m, res);
    cube_list cubes = rasterise(job->solid, &g);
    connect_cubes(mesh, &cubes, &g, job->pool);
    if (cubes.count > 0)
        fill_cubes(mesh, collision_mesh, &cubes, forced ? NULL : &features, job);
    free(features.edges.items);
    free(cubes.items);
    if (mesh->tet_count == 0)
        return fem_fail(err, FEM_BAD_INPUT,
                        "the model is under %g of a cell thick: thicken it, or raise --res",
                        OVERHANG);
    return FEM_OK;
}
