/* The collision mesh of an obstacle that plays a clip. Its parts are not merged as a rigid body's
 * are, since two legs that touch at rest must still come apart. */

#include "base/sets.h"
#include "body/rig.h"
#include "import/repair/patches.h"
#include "import/repair/remesh.h"
#include "rigid.h"

#include <string.h>

/* A mesh with more triangles than this is simplified. Its edges stay under LONGEST_EDGE of its
 * diagonal, so that a straight limb keeps vertices at which to bend. */
enum { FEW_TRIANGLES = 3000 };
static const double LONGEST_EDGE = 0.025;

typedef struct {
    FEM_LIST(fem_vec3) positions;
    fem_indices corners, sources;
} hull_builder;

/* A mesh that owns its arrays, of some triangles of another. */
static fem_triangles submesh(const fem_triangles *mesh, fem_indices triangles)
{
    fem_triangles view = {mesh->vertex_count, mesh->positions, triangles.count,
                          fem_alloc(triangles.count, sizeof *view.triangles)};
    for (size_t t = 0; t < triangles.count; t++)
        memcpy(view.triangles[t], mesh->triangles[triangles.items[t]], sizeof *view.triangles);
    fem_triangles part = fem_triangles_extract(&view);
    free(view.triangles);
    return part;
}

/* Adds a connected part, facing outward. With a `size` above 0 it is simplified. */
static void add_part(hull_builder *hull, const fem_triangles *rest, fem_indices triangles,
                     double size)
{
    fem_triangles exact = submesh(rest, triangles), part = fem_triangles_copy(&exact);
    bool inward = fem_triangles_closed(&exact) && fem_triangles_volume(&exact) < 0;
    if (size > 0)
        fem_simplify(&part, (fem_simplify_options){.tolerance = COLLISION_ERROR * size / 3,
                                                   .longest = LONGEST_EDGE * size});
    fem_triangle_bvh bvh = fem_triangle_bvh_build(exact);
    uint32_t first = (uint32_t)hull->positions.count;
    for (size_t v = 0; v < part.vertex_count; v++) {
        FEM_PUSH(hull->positions, part.positions[v]);
        FEM_PUSH(hull->sources,
                 triangles.items[fem_closest_point(&bvh, part.positions[v], HUGE_VAL).triangle]);
    }
    for (size_t c = 0; c < 3 * part.triangle_count; c++)
        FEM_PUSH(hull->corners, first + part.triangles[c / 3][inward ? 2 - c % 3 : c % 3]);
    fem_triangle_bvh_free(&bvh);
    fem_triangles_free(&exact);
    fem_triangles_free(&part);
}

static hull_builder build_hull(const fem_triangles *rest)
{
    uint32_t *sets = fem_sets_new(rest->vertex_count);
    uint32_t *labels = FEM_NEW(uint32_t, rest->triangle_count);
    for (size_t c = 0; c < 3 * rest->triangle_count; c++)
        fem_sets_join(sets, rest->triangles[c / 3][0], rest->triangles[c / 3][c % 3]);
    size_t count = fem_sets_number(sets, rest->vertex_count);
    for (size_t t = 0; t < rest->triangle_count; t++)
        labels[t] =
            fem_length(fem_triangle_area(rest, t)) > 0 ? sets[rest->triangles[t][0]] : FEM_NONE;
    fem_groups parts = fem_groups_by_label(labels, rest->triangle_count, count);
    double size = fem_aabb_diagonal(fem_aabb_of(rest->positions, rest->vertex_count));
    hull_builder hull = {0};
    for (const uint32_t *start = parts.start; start < parts.start + count; start++)
        if (start[1] > start[0])
            add_part(&hull, rest, (fem_indices){parts.members + start[0], start[1] - start[0], 0},
                     rest->triangle_count > FEW_TRIANGLES ? size : 0);
    fem_groups_free(&parts);
    free(labels);
    free(sets);
    return hull;
}

fem_status rigid_make_animated(rigid_parts *parts, fem_error *err)
{
    fem_animation *animation = &parts->model->animation;
    const fem_surface *surface = &parts->model->surface;
    fem_rig rig;
    fem_rig_start(&rig, animation, animation->played);
    hull_builder hull = build_hull(&rig.rest);
    fem_rig_free(&rig);
    if (hull.corners.count == 0)
        return fem_fail(err, FEM_BAD_INPUT, "the surface has no area: export it again");
    parts->collision_mesh =
        (fem_triangles){hull.positions.count, hull.positions.items, hull.corners.count / 3,
                        (uint32_t(*)[3])hull.corners.items};
    animation->hull_count = hull.sources.count;
    animation->hull_triangles = fem_pool_adopt(&parts->model->pool, hull.sources.items);
    animation->drawn_count = surface->vertex_count;
    animation->drawn_vertices = FEM_TAKE(&parts->model->pool, uint32_t, surface->vertex_count);
    for (size_t c = 0; c < 3 * surface->triangle_count; c++)
        animation->drawn_vertices[surface->triangles[c / 3][c % 3]] =
            animation->triangles[c / 3][c % 3];
    return FEM_OK;
}
