/* The body to be marked, and its measurements. */
#ifndef CRACKMARK_PATTERNS_TARGET_H
#define CRACKMARK_PATTERNS_TARGET_H

#include "body/collision_mesh.h"
#include "body/mesh.h"
#include "body/surface.h"

#define MAX_GRAIN_RATIO 100.0

typedef struct {
    fem_vec3 direction; /* unit, or 0 with a ratio of 1 */
    double ratio;       /* of the cells' length to their width, and of the two strengths */
} wood_grain;

/* Scales a vector's part along the grain. */
static inline fem_vec3 scale_along(const wood_grain *grain, double factor, fem_vec3 vector)
{
    return fem_add_scaled(vector, (factor - 1) * fem_dot(vector, grain->direction),
                          grain->direction);
}

typedef struct {
    const char *name;
    fem_mesh mesh;
    size_t count; /* of elements */
    fem_collision_mesh collision_mesh;
    fem_surface surface; /* {0} if the body has none */
    wood_grain grain;
    fem_aabb box;         /* bounds of the collision mesh */
    double size;          /* its diagonal [m] */
    double reach;         /* walls extend this far from its centre [m] */
    double spacing;       /* see fem_mesh_spacing [m] */
    fem_vec3 *centres;    /* centroid of each element's material */
    fem_mat3 axes;        /* principal axes of those, as rows */
    uint32_t *neighbours; /* see fem_mesh_neighbours; NULL for a shell */
} mark_target;

/* Start from {0}, and free it even after a failure. */
fem_status target_open(mark_target *target, const fem_body *body, fem_error *err);
void target_free(mark_target *target);

/* A tet of a mesh that was made to be quadratic counts as this many linear ones: it has as many
 * nodes, and as much freedom, as they. */
static inline double target_tet_worth(const mark_target *target)
{
    return target->mesh.order == 2 ? 6 : 1;
}

/* The midpoint of the centroids beside an inner face, clamped to the body's bounds. */
fem_vec3 target_face_point(const mark_target *target, size_t face);

/* Whether the face is inner, and has the lower index of its pair. */
static inline bool target_face_is_first(const mark_target *target, size_t face)
{
    return target->neighbours[face] != FEM_NONE && target->neighbours[face] > face;
}

/* Appends the body's name and bounds to the message of a pattern or region that missed. */
fem_status target_fail_missed(const mark_target *target, fem_error *err);

/* Principal component analysis. Returns the mean; the rows of `axes` are the principal axes, and
 * `deviations` the standard deviation along each, largest first. */
fem_vec3 principal_axes(fem_mat3 *axes, fem_vec3 *deviations, const fem_vec3 *points, size_t count);

#endif
