/* The kinds of pattern. A new one is a file here, a row in pattern.c and an option. */
#ifndef CRACKMARK_PATTERNS_PATTERN_H
#define CRACKMARK_PATTERNS_PATTERN_H

#include "request.h"
#include "stock.h"

typedef struct fem_draft fem_draft;

/* One crack, as drawn. Starts as {0}. */
struct fem_draft {
    /* They divide everything within the stock's reach. A wall whose source is FEM_NONE only
     * completes the division, and does not break. */
    fem_complex walls;

    /* Optional: whether the crack reaches this point of its walls. `extent` is one allocation. */
    bool (*reaches)(const void *extent, fem_vec3 point);
    void *extent;
};

typedef FEM_LIST(fem_draft) fem_drafts;

typedef struct {
    const fem_request *request;
    const fem_wish *wish;
    const fem_stock *stock;
    uint64_t seed;
    fem_drafts drafts; /* the result: one, or one for each part of a cutter */
} fem_drafting;

struct fem_pattern_kind {
    const char *name;
    unsigned modifiers;                                  /* those it takes, besides --within */
    double roughness;                                    /* its default */
    fem_status (*parse)(fem_wish *wish, fem_error *err); /* wish->text; may be NULL */
    void (*draw)(fem_drafting *job);
};

/* Reads the model that a cutter names. `assets` may be NULL. */
fem_status fem_cutter_load(fem_wish *wish, const char *assets, fem_error *err);

extern const fem_pattern_kind fem_plane_kind, fem_points_kind, fem_line_kind, fem_voronoi_kind,
    fem_anywhere_kind, fem_radial_kind, fem_cutter_kind;

const fem_pattern_kind *fem_pattern_kind_named(const char *name);

/* What the patterns share. */

/* Adds an empty draft to the job. */
fem_draft *fem_draft_add(fem_drafting *job);

/* Scales to unit length; the zero vector is a usage error. */
fem_status fem_make_direction(fem_vec3 *vector, fem_error *err);

/* Two triangles on the corners, which run counter-clockwise seen from `front`. */
void fem_walls_add_quad(fem_complex *walls, const uint32_t corners[4], uint32_t behind,
                        uint32_t front);

/* A post is a line through `point` along the unit `axis`, long enough to pass the stock. */
uint32_t fem_walls_add_post(fem_complex *walls, const fem_stock *stock, fem_vec3 point,
                            fem_vec3 axis);

/* A wall between two posts. Left and right are as seen from the tip of their axis. */
void fem_walls_add_fence(fem_complex *walls, uint32_t from, uint32_t to, uint32_t left,
                         uint32_t right);

/* The mean of the points; the rows of `axes` are their principal axes, and `deviations` the root
 * mean square along each, largest first. */
fem_vec3 fem_principal_axes(fem_mat3 *axes, fem_vec3 *deviations, const fem_vec3 *points,
                            size_t count);

/* What is left of `vector` at right angles to the unit `axis`. */
static inline fem_vec3 fem_across(fem_vec3 vector, fem_vec3 axis)
{
    return fem_add_scaled(vector, -fem_dot(vector, axis), axis);
}

#endif
