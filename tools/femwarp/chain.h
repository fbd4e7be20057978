/* The deformers of a command, one after another. */
#ifndef FEMWARP_CHAIN_H
#define FEMWARP_CHAIN_H

#include "base/parallel.h"
#include "deformers/deformer.h"
#include "tool/options.h"

typedef struct {
    FEM_LIST(deformer) deformers;
    const fem_threads *team; /* or NULL; not owned */
} chain;

typedef FEM_LIST(fem_vec3) cloud;

/* The target is the chain. The first adds the deformer that has the option's name, from VALUE or
 * VALUE@REGION; the second sets the falloff of the last one. */
fem_option_parser chain_option, chain_option_falloff;

/* Parses VALUE or VALUE@REGION, where VALUE may be a path with an @ of its own. free() `*value`. */
fem_status chain_split(char **value, fem_region *region, const char *text, fem_error *err);

/* Call once before any move. `points` are what will be deformed, and are used up. If `fixed`, they
 * are all there will ever be, so a region that reaches none of them is an error. */
fem_status chain_prepare(chain *c, cloud *points, bool fixed, fem_text *notes, fem_error *err);

/* `jacobian` may be NULL. */
fem_vec3 chain_move(const chain *c, fem_vec3 point, double amount, fem_mat3 *jacobian);

/* A chain at some strength, in axes of its own: its point X is the point origin + axes X. */
typedef struct {
    const chain *chain;
    double amount;
    bool placed; /* if not, the axes are everyone's */
    fem_mat3 axes;
    fem_vec3 origin;
} warp;

fem_vec3 warp_move(const warp *w, fem_vec3 point, fem_mat3 *jacobian);

typedef struct {
    size_t moved;
    size_t folded; /* of those with normals: space is flat or inside out there */
    size_t lost;   /* beyond any size that can be drawn */
} warp_tally;

/* Moves points in place, and turns their normals, which may be NULL. Adds to the tally. */
void warp_points(const warp *w, fem_vec3 *points, float (*normals)[3], size_t count,
                 warp_tally *tally);

/* Fails if any point was lost. */
fem_status warp_check(const warp_tally *tally, fem_error *err);

void chain_free(chain *c);

#endif
