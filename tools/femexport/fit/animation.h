/* The motion of one mesh in a form that game engines play: an animated node, with or without morph
 * targets, or linear blend skinning. */
#ifndef FEMEXPORT_ANIMATION_H
#define FEMEXPORT_ANIMATION_H

#include "fit/transform.h"
#include "frame_cache.h"
#include "job.h"

enum { MAX_INFLUENCES = 4, MAX_TARGETS = 256 };

/* Weights are in descending order, >= 0, and sum to 1. An unused slot is bone 0 at weight 0. */
typedef struct {
    uint32_t bones[MAX_INFLUENCES];
    float weights[MAX_INFLUENCES];
} influence;

typedef struct {
    /* The mesh, relative to the centre of its bounds. */
    fem_vec3 *points;    /* [point_count] */
    float (*normals)[3]; /* [vertex_count] */

    size_t bone_count;
    fem_vec3 *pivots;      /* [bone_count], in mesh coordinates */
    influence *influences; /* [point_count] */

    size_t target_count;
    float *targets[MAX_TARGETS]; /* xyz of each point, then of each normal */
    /* A stored weight w is played as (w - least) / span, which lies between 0 and 1. */
    float least[MAX_TARGETS], spans[MAX_TARGETS];
    double offset_bound; /* sum of the targets' largest offsets [m] */

    sink keys;    /* per frame: a transform_key for each bone, or one for the node */
    sink weights; /* at each frame, MAX_TARGETS floats; only if there are targets */

    double tolerance, error; /* [m] */
} animation;

/* Free it even after a failure. */
fem_status animation_fit(animation *a, const cache_track *track, const job_settings *settings,
                         fem_error *err);
void animation_free(animation *a);

/* Both need the animation's mesh and tolerance. If `may_give_up`, the bone fit stops once it is
 * likely to fail, and leaves an infinite error. */
fem_status bones_fit(animation *a, const cache_track *track, size_t max_bones, bool may_give_up,
                     fem_error *err);
fem_status morph_fit(animation *a, const cache_track *track, fem_error *err);

#endif
