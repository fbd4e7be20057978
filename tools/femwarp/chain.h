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

typedef FEM_LIST(fem_vec3) point_list;

/* The target is the chain. The first adds the deformer that has the option's name, from VALUE or
 * VALUE@REGION; the second sets the falloff of the last one. */
fem_option_parser chain_option, chain_option_falloff;

/* Parses VALUE or VALUE@REGION, where VALUE may be a path with an @ of its own. free() `*value`. */
fem_status chain_split(char **value, fem_region *region, const char *text, fem_error *err);

/* Call once before any move. `points` are those to be deformed, and are overwritten. If `fixed`, no
 * others will follow, so a region that contains none of them is an error. */
fem_status chain_prepare(chain *c, point_list *points, bool fixed, fem_text *notes, fem_error *err);

/* `jacobian` may be NULL. */
fem_vec3 chain_move(const chain *c, fem_vec3 point, double amount, fem_mat3 *jacobian);

/* A chain at a given amount, in a local frame: its point X is at origin + axes X in the world. */
typedef struct {
    const chain *chain;
    double amount;
    bool placed; /* if not, the local frame is the world's */
    fem_mat3 axes;
    fem_vec3 origin;
} warp;

fem_vec3 warp_move(const warp *w, fem_vec3 point, fem_mat3 *jacobian);

typedef struct {
    size_t moved;
    size_t folded; /* points with normals where det J <= 0 */
    size_t lost;   /* points that are too far away, or not finite */
} warp_counts;

/* Moves points in place, and transforms their normals, which may be NULL. Adds to the counts. */
void warp_points(const warp *w, fem_vec3 *points, float (*normals)[3], size_t count,
                 warp_counts *counts);

/* Fails if any point was lost. */
fem_status warp_check(const warp_counts *counts, fem_error *err);

void chain_free(chain *c);

#endif
