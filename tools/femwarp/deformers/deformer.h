/* What every deformer is: a map of space that can be applied in part. */
#ifndef FEMWARP_DEFORMERS_DEFORMER_H
#define FEMWARP_DEFORMERS_DEFORMER_H

#include "base/text.h"
#include "body/region.h"

/* What the user moves, as lines between points. */
typedef struct {
    FEM_LIST(fem_vec3) points;
    fem_indices links;   /* two points each */
    fem_indices handles; /* the points that the user places */
} sketch;

typedef struct deformer deformer;

typedef struct {
    /* Where a point goes under `amount` of the effect, from 0 to 1. `jacobian` may be NULL. */
    fem_vec3 (*move)(const void *self, fem_vec3 point, double amount, fem_mat3 *jacobian);
    /* Optional, and called before any move: `bounds` are those of what is to be deformed. */
    void (*prepare)(deformer *d, fem_aabb bounds, fem_text *notes);
    /* Optional. Its counts do not depend on the amount. */
    void (*sketch)(const void *self, double amount, sketch *out);
    void (*release)(void *self);
    const char *name;
} deformer_kind;

struct deformer {
    const deformer_kind *kind;
    void *self;
    fem_region region;
    double falloff; /* how far outside the region the effect ends [m]; negative until it is set */
};

/* The share of the effect that a point gets, and the gradient of that [1/m]. */
double deformer_weight(const deformer *d, fem_vec3 point, fem_vec3 *gradient);

/* The Jacobian of a kind's move by central differences, `step` metres to each side. */
fem_mat3 deformer_differences(const deformer_kind *kind, const void *self, fem_vec3 point,
                              double amount, double step);

/* Rises from 0 at 0 to 1 at 1, with no slope or curvature at either end. */
static inline double ease(double t, double *slope)
{
    t = fem_clamp(t, 0, 1);
    *slope = 30 * t * t * (1 - t) * (1 - t);
    return t * t * t * (10 + t * (6 * t - 15));
}

/* 0, 1 or 2 if the text starts with x, y or z and then a comma or its end; or else -1. */
static inline int axis_at(const char *text)
{
    int axis = (text[0] | 0x20) - 'x';
    return axis >= 0 && axis < 3 && (text[1] == ',' || text[1] == '\0') ? axis : -1;
}

#endif
