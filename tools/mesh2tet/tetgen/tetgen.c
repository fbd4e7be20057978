/* TetGen's tet count follows its input triangles, and it fails on any defect. So it gets a
 * repaired, well-shaped surface as fine as the tets should be, which it must preserve. */
#include "collision_mesh.h"
#include "geometry/half_edge.h"
#include "import/repair/resurface.h"
#include "method.h"
#include "tetgen/child.h"

/* In cells, where five tets fill a cubic cell on average. */
static const double LONGEST_EDGE = 1.9, TRIANGLE_AREA = 0.6, LARGEST_TET = 0.42;
static const double SMALLEST_BUDGET = 100;
static const double VOLUME_SLACK = 1e-4; /* between the tets and the surface round them */
enum { MAX_TRIALS = 8, BASE_SECONDS = 20, TETS_A_SECOND = 4000 };

/* The surface preparations to try, in order, until TetGen accepts one. */
typedef struct {
    double step;      /* remeshing step, over the default; 0 for no remeshing */
    double exactness; /* factor on the budget, against self-intersection */
} fallback;
static const fallback FALLBACKS[] = {{0, 1},      {0, 1.3}, {1, 1},  {0, 3},
                                     {1.37, 1.5}, {2.1, 2}, {3.3, 3}};

typedef struct {
    const mesh_job *job;
    fem_triangles boundary, surface; /* the second is what TetGen was given */
    fem_triangle_bvh exact;          /* of the boundary */
    size_t fallback;
    double volume, area;
    double tet_share; /* factor on LARGEST_TET */
} attempt;

static double expected_tets(const attempt *a, double cell)
{
    return fem_max(5 * a->volume / pow(cell, 3), 1.5 * a->area / (TRIANGLE_AREA * cell * cell));
}

/* Simplifying shrinks a convex surface. Each vertex moves out by the mean distance of its triangles
 * from the exact surface, times one factor that restores the volume. */
static void restore_volume(fem_triangles *surface, const attempt *a, double reach)
{
    fem_vec3 *moves = FEM_NEW(fem_vec3, surface->vertex_count);
    double *areas = FEM_NEW(double, surface->vertex_count), gain = 0;
    for (size_t t = 0; t < surface->triangle_count; t++) {
        fem_vec3 centre = fem_triangle_centre(surface, t), area = fem_triangle_area(surface, t);
        fem_vec3 gap = fem_sub(fem_closest_point(&a->exact, centre, reach).point, centre);
        for (int c = 0; c < 3; c++) {
            uint32_t v = surface->triangles[t][c];
            moves[v] = fem_add_scaled(moves[v], fem_dot(gap, area), fem_unit(area));
            areas[v] += fem_length(area);
        }
    }
    for (size_t v = 0; v < surface->vertex_count; v++)
        moves[v] = fem_scale(moves[v], areas[v] > 0 ? 1 / areas[v] : 0);
    for (uint32_t side = 0; side < 3 * surface->triangle_count; side++)
        gain += fem_dot(moves[fem_half_edge_start(surface, side)],
                        fem_triangle_area(surface, side / 3)) /
                3;
    double lost = a->volume - fem_triangles_volume(surface);
    for (size_t v = 0;
         fabs(lost) > VOLUME_SLACK * a->volume && lost * gain > 0 && v < surface->vertex_count; v++)
        surface->positions[v] =
            fem_add_scaled(surface->positions[v], fem_min(lost / gain, 2), moves[v]);
    free(areas);
    free(moves);
}

static void prepare_surface(attempt *a, double cell)
{
    fallback r = FALLBACKS[a->fallback];
    fem_triangles_free(&a->surface);
    a->surface = r.step > 0 ? fem_resurface(&a->boundary, r.step * fem_resurface_step(&a->boundary))
                            : fem_triangles_copy(&a->boundary);
    if (a->surface.triangle_count == 0)
        return;
    double budget = fem_max(a->area / (TRIANGLE_AREA * cell * cell), SMALLEST_BUDGET);
    fem_simplify_options detail =
        surface_detail(&a->surface, LONGEST_EDGE * cell, 1.5 * budget * r.exactness);
    detail.tolerance /= r.exactness;
    fem_split_edges(&a->surface, detail.longest);
    fem_simplify(&a->surface, detail);
    if (a->fallback == 0) /* it can also close a narrow gap */
        restore_volume(&a->surface, a, cell);
}

/* TetGen fills cavities too. */
static void empty_cavities(fem_elements *raw, const fem_triangles *surface)
{
    fem_triangle_bvh bvh = fem_triangle_bvh_build(*surface);
    size_t kept = 0;
    for (size_t t = 0; t < raw->tet_labels.count; t++) {
        fem_vec3 centre = {0};
        for (size_t c = 4 * t; c < 4 * t + 4; c++)
            centre = fem_add_scaled(centre, 0.25, raw->nodes.items[raw->corners.items[c]]);
        if (fem_winding_number_exact(&bvh, centre) > 0) {
            memmove(raw->corners.items + 4 * kept, raw->corners.items + 4 * t,
                    4 * sizeof(uint64_t));
            raw->tet_labels.items[kept++] = raw->tet_labels.items[t];
        }
    }
    raw->tet_labels.count = kept;
    raw->corners.count = 4 * kept;
    fem_triangle_bvh_free(&bvh);
}

static fem_status fill_surface(fem_mesh *mesh, const attempt *a, double cell, fem_error *err)
{
    double tets = expected_tets(a, cell) + (double)a->surface.triangle_count;
    tetgen_limits limits = {a->tet_share * LARGEST_TET * pow(cell, 3), (size_t)(2 * tets),
                            BASE_SECONDS + (unsigned)(tets / TETS_A_SECOND)};
    fem_elements raw = {0};
    fem_text ignored = {0};
    fem_status status = run_tetgen(&raw, &a->surface, limits, err);
    if (status == FEM_OK) {
        empty_cavities(&raw, &a->surface);
        status = fem_tets_clean_up(mesh, NULL, a->job->pool, &raw, &ignored, err);
    }
    free(ignored.items);
    fem_elements_free(&raw);
    FEM_TRY(status);
    double share = fem_tets_volume(mesh) / fem_triangles_volume(&a->surface);
    if (!(fabs(share - 1) <= VOLUME_SLACK))
        return fem_fail(err, FEM_BAD_INPUT, "TetGen filled %.4g%% of the volume", 100 * share);
    return FEM_OK;
}

static fem_status mesh_at(fem_mesh *mesh, attempt *a, double cell, fem_error *err)
{
    for (;; a->fallback++) {
        prepare_surface(a, cell);
        fem_status status = fill_surface(mesh, a, cell, err);
        if (status != FEM_BAD_INPUT || a->fallback + 1 == FEM_COUNT(FALLBACKS))
            return status;
    }
}

static fem_status search_cell(fem_mesh *best, size_t *triangle_count, attempt *a, fem_error *err)
{
    size_t wanted = a->job->tets;
    double cell = fem_max(cbrt(5 * a->volume / (double)wanted),
                          sqrt(1.5 * a->area / (TRIANGLE_AREA * (double)wanted)));
    double least_miss = HUGE_VAL, enough = a->job->tets_given ? TETS_SLACK / 2 : 0.5;
    double too_fine = 0, too_coarse = HUGE_VAL;
    for (int trial = 0; trial < 2 * MAX_TRIALS && least_miss > enough; trial++) {
        /* A flat surface's triangle count jumps. Keep the coarser one, and refine the interior. */
        if (trial == MAX_TRIALS) {
            if (least_miss <= TETS_SLACK || too_coarse == HUGE_VAL)
                break;
            cell = too_coarse;
            too_fine = 0;
            too_coarse = 1;
            a->tet_share = 0.8;
        }
        fem_mesh mesh;
        fem_status status = mesh_at(&mesh, a, cell, err);
        if (status != FEM_OK)
            return trial > 0 ? FEM_OK : status;
        if (tets_miss(mesh.tet_count, wanted) < least_miss) {
            least_miss = tets_miss(mesh.tet_count, wanted);
            *best = mesh;
            *triangle_count = a->surface.triangle_count;
        }
        double *size = trial < MAX_TRIALS ? &cell : &a->tet_share;
        *(mesh.tet_count > wanted ? &too_fine : &too_coarse) = *size;
        *size *= pow((double)mesh.tet_count / (double)wanted, trial < MAX_TRIALS ? 0.4 : 1.5);
        if (*size <= too_fine || *size >= too_coarse)
            *size = sqrt(too_fine * too_coarse);
    }
    return FEM_OK;
}

static fem_status find_mesh(fem_mesh *mesh, attempt *a, fem_error *err)
{
    const mesh_job *job = a->job;
    size_t triangle_count = 0;
    if (job->res) {
        double cell =
            fem_aabb_longest_side(fem_aabb_of(a->boundary.positions, a->boundary.vertex_count)) /
            (double)job->res;
        if (expected_tets(a, cell) > FEM_MAX_TETS)
            return fem_fail(err, FEM_USAGE,
                            "--res %zu would make about %.2g tets, over the limit of %d", job->res,
                            expected_tets(a, cell), FEM_MAX_TETS);
        FEM_TRY(mesh_at(mesh, a, cell, err));
        triangle_count = a->surface.triangle_count;
    } else {
        FEM_TRY(search_cell(mesh, &triangle_count, a, err));
    }
    double change = fem_tets_volume(mesh) / a->volume - 1;
    if (fabs(change) > 1e-9 || triangle_count < a->boundary.triangle_count)
        fem_text_add(job->notes,
                     "gave TetGen a simplified%s surface of %zu triangles, with %+.2f%% volume\n",
                     FALLBACKS[a->fallback].step > 0 || fem_repaired_self_intersects(job->solid) ||
                             job->solid->has_holes
                         ? ", repaired"
                         : "",
                     triangle_count, 100 * change);
    return FEM_OK;
}

/* A repair thickens thin walls and closes narrow gaps, which must not add to the mass. */
static void keep_mass(fem_mesh *mesh, const mesh_job *job, double boundary_volume)
{
    double fill =
        fem_min(boundary_volume, fem_repaired_max_volume(job->solid)) / fem_tets_volume(mesh);
    if (!(fill > 0 && fill < 0.99))
        return;
    mesh->fill = FEM_TAKE(job->pool, float, mesh->tet_count);
    for (size_t t = 0; t < mesh->tet_count; t++)
        mesh->fill[t] = (float)fill;
    fem_text_add(job->notes, "the repair added volume, so each tet counts for %.3g%%\n",
                 100 * fill);
}

fem_status mesh_by_tetgen(fem_mesh *mesh, fem_collision_mesh *collision_mesh, const mesh_job *job,
                          fem_error *err)
{
    attempt a = {.job = job, .boundary = fem_repaired_boundary(job->solid), .tet_share = 1};
    a.exact = fem_triangle_bvh_build(a.boundary);
    a.volume = fem_triangles_volume(&a.boundary);
    a.area = fem_triangles_area(&a.boundary);
    fem_status status = find_mesh(mesh, &a, err);
    fem_triangle_bvh_free(&a.exact);
    fem_triangles_free(&a.boundary);
    fem_triangles_free(&a.surface);
    if (status == FEM_USAGE)
        return status;
    if (status != FEM_OK) {
        fem_error cause = *err;
        return fem_fail(err, status, "%.900s; --method voxel does without TetGen", cause.message);
    }
    double spacing = mean_cell(mesh) / (job->res || job->tets_given ? 1 : 2); /* of the nodes */
    free(collision_mesh_of_solid(collision_mesh, job->solid, spacing, job->pool));
    collision_mesh_embed(collision_mesh, mesh, job->pool);
    keep_mass(mesh, job, a.volume);
    return FEM_OK;
}
