#include "geometry/half_edge.h"
#include "geometry/mass.h"
#include "geometry/weld.h"
#include "import/repair/patches.h"
#include "import/repair/remesh.h"
#include "rigid.h"

static const double ERROR_OF_THICKNESS = 0.1; /* largest error, over the thickness 2 V / A */
enum { MAX_TRIES = 12 };

static void lock_triangle(bool *locked, const fem_triangles *mesh, size_t t)
{
    for (int c = 0; c < 3; c++)
        locked[mesh->triangles[t][c]] = true;
}

static bool is_far(const fem_triangle_bvh *from, fem_vec3 point, double error)
{
    return fem_closest_point(from, point, error).triangle == FEM_NONE;
}

/* Checks the two-sided distance at vertices and centroids. Locks the model's vertices wherever it
 * exceeds `error`, and returns whether it did anywhere. */
static bool lock_outliers(bool *locked, const fem_triangles *collision_mesh,
                          const fem_triangle_bvh *model, double error)
{
    const fem_triangles *exact = &model->mesh;
    fem_triangle_bvh simplified = fem_triangle_bvh_build(*collision_mesh);
    bool exceeded = false;
    for (size_t v = 0; v < exact->vertex_count; v++)
        if (is_far(&simplified, exact->positions[v], error))
            exceeded = locked[v] = true;
    for (size_t t = 0; t < exact->triangle_count; t++)
        if (is_far(&simplified, fem_triangle_centre(exact, t), error)) {
            lock_triangle(locked, exact, t);
            exceeded = true;
        }
    for (size_t i = 0; i < collision_mesh->vertex_count + collision_mesh->triangle_count; i++) {
        fem_vec3 point =
            i < collision_mesh->vertex_count
                ? collision_mesh->positions[i]
                : fem_triangle_centre(collision_mesh, i - collision_mesh->vertex_count);
        fem_hit hit = fem_closest_point(model, point, HUGE_VAL);
        if (hit.distance > error) {
            lock_triangle(locked, exact, hit.triangle);
            exceeded = true;
        }
    }
    fem_triangle_bvh_free(&simplified);
    return exceeded;
}

/* Quadric error bounds only a mean, so the Hausdorff distance is checked and the pass repeated. */
static fem_triangles simplify_within(const fem_triangles *exact, double error)
{
    fem_triangle_bvh model = fem_triangle_bvh_build(*exact);
    fem_triangles collision_mesh = fem_triangles_copy(exact);
    bool *locked = FEM_NEW(bool, exact->vertex_count);
    fem_simplify_options detail = {.tolerance = error / 3, .longest = HUGE_VAL, .locked = locked};
    for (int attempt = 0; attempt < MAX_TRIES; attempt++) {
        fem_simplify(&collision_mesh, detail);
        if (!lock_outliers(locked, &collision_mesh, &model, error))
            break;
        detail.tolerance /= 1.2;
        fem_triangles_free(&collision_mesh);
        collision_mesh = fem_triangles_copy(exact);
    }
    free(locked);
    fem_triangle_bvh_free(&model);
    return collision_mesh;
}

static double allowed_error(const fem_triangles *mesh)
{
    return COLLISION_ERROR * fem_aabb_diagonal(fem_aabb_of(mesh->positions, mesh->vertex_count));
}

static void make_closed(rigid_parts *parts, const fem_repaired_surface *solid)
{
    fem_triangles boundary = fem_repaired_boundary(solid);
    fem_moments moments = fem_triangles_moments(&boundary),
                summed = fem_triangles_moments(&solid->surfaces);
    double thickness = 2 * moments.volume / fem_triangles_area(&boundary);
    /* Both volumes err high: the shells count overlaps twice, and remeshing thickens walls. */
    if (summed.volume > 0 && summed.volume < moments.volume)
        moments = summed;
    double most = fem_repaired_max_volume(solid);
    if (fem_repaired_self_intersects(solid) && most > 0 && most < moments.volume) {
        moments.inertia = fem_mat_scale(moments.inertia, most / moments.volume);
        moments.volume = most;
    }
    parts->rigid = (fem_rigid){.volume = moments.volume,
                               .mass = moments.volume,
                               .centre = moments.centre,
                               .inertia = moments.inertia};
    parts->collision_mesh = simplify_within(
        &boundary, fem_min(allowed_error(&boundary), ERROR_OF_THICKNESS * thickness));
    fem_triangles_free(&boundary);
}

/* Its holes stay open: a funnel or a terrain is not meant to be a solid. */
static fem_status make_open(rigid_parts *parts, const fem_patches *patches, fem_error *err)
{
    if (!(fem_triangles_area(&patches->mesh) > 0))
        return fem_fail(err, FEM_BAD_INPUT, "the surface has no area: export it again");
    fem_triangles joined = fem_triangles_weld(&patches->mesh, 0);
    parts->collision_mesh = simplify_within(&joined, allowed_error(&joined));
    fem_triangles_free(&joined);
    return FEM_OK;
}

fem_status rigid_make_mesh(rigid_parts *parts, bool obstacle, fem_error *err)
{
    fem_text notes = {0};
    fem_patches patches = {0};
    if (obstacle)
        patches = fem_patches_find(&FEM_TRIANGLES_OF(parts->model->surface), &notes);
    fem_status status;
    if (obstacle && fem_triangles_have_border(&patches.mesh)) {
        fem_text_add(&parts->model->notes, "%s", notes.count ? notes.items : "");
        status = make_open(parts, &patches, err);
    } else {
        fem_repaired_surface solid;
        status = fem_model_repair(&solid, parts->model, err);
        if (status == FEM_OK)
            make_closed(parts, &solid);
        else if (obstacle)
            status = make_open(parts, &patches, err);
        fem_repaired_surface_free(&solid);
    }
    fem_patches_free(&patches);
    free(notes.items);
    return status;
}
