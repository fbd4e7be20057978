/* The deformer interface: a map of space, scaled by an amount from 0 to 1. */
#ifndef FEMWARP_DEFORMERS_DEFORMER_H
#define FEMWARP_DEFORMERS_DEFORMER_H

#include "base/text.h"
#include "body/region.h"

/* A deformer's controls, as points and line segments. */
typedef struct {
    FEM_LIST(fem_vec3) points;
    fem_indices links;   /* two points each */
    fem_indices handles; /* the points that the user places */
} control_net;

typedef struct deformer deformer;

typedef struct {
    /* The image of a point under `amount` of the effect. `jacobian` may be NULL. */
    fem_vec3 (*move)(const void *self, fem_vec3 point, double amount, fem_mat3 *jacobian);
    /* Optional, and called before any move: `bounds` are those of what is to be deformed. */
    void (*prepare)(deformer *d, fem_aabb bounds, fem_text *notes);
    /* Optional. Its counts do not depend on the amount. */
    void (*control_net)(const void *self, double amount, control_net *out);
    void (*release)(void *self);
    const char *name;
} deformer_kind;

struct deformer {
    const deformer_kind *kind;
    void *self;
    fem_region region;
    double falloff; /* how far outside the region the effect ends [m]; negative until it is set */
};

/* The falloff weight at a point, from 0 to 1, and its gradient [1/m]. */
double deformer_weight(const deformer *d, fem_vec3 point, fem_vec3 *gradient);

/* The Jacobian of a kind's move by central differences, `step` metres to each side. */
fem_mat3 deformer_differences(const deformer_kind *kind, const void *self, fem_vec3 point,
                              double amount, double step);

/* Twist, bend and taper (Barr, Global and Local Deformations of Solid Primitives, 1984). Each reads
 * AXIS,RATE[,FROM,TO]; a bend may have a second axis after the first. */
fem_status twist_parse(deformer *d, const char *text, fem_error *err);
fem_status bend_parse(deformer *d, const char *text, fem_error *err);
fem_status taper_parse(deformer *d, const char *text, fem_error *err);

/* Wires (Singh and Fiume, Wires: A Geometric Deformation Technique, 1998). */
extern const deformer_kind WIRES;

/* Adds the wires of a file to `d`, which is new or has some already. */
fem_status wires_parse(deformer *d, const char *path, fem_error *err);

#endif
