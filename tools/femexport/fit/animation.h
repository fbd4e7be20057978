/* The motion of one subject in terms that a game engine can play: a moving node, a moving node
 * with morph targets, or bones. */
#ifndef FEMEXPORT_ANIMATION_H
#define FEMEXPORT_ANIMATION_H

#include "fit/motion.h"
#include "job.h"
#include "reel.h"

enum { MOST_INFLUENCES = 4, MOST_TARGETS = 256 };

/* The weights fall, are never negative, and add up to 1. An unused slot is bone 0 at weight 0. */
typedef struct {
    uint32_t bones[MOST_INFLUENCES];
    float weights[MOST_INFLUENCES];
} influence;

typedef struct {
    /* The mesh, about its middle. */
    fem_vec3 *points;    /* of the subject's places */
    float (*normals)[3]; /* of its vertices */

    size_t bone_count;
    fem_vec3 *pivots;      /* of the bones, in the mesh */
    influence *influences; /* of the places */

    size_t target_count;
    float *targets[MOST_TARGETS]; /* three numbers for each place, then for each vertex's normal */
    /* A stored weight w is played as (w - least) / span, which lies between 0 and 1. */
    float least[MOST_TARGETS], spans[MOST_TARGETS];
    double swing; /* the sum of the targets' largest offsets [m], for bounding the rounding */

    sink keys;    /* at each frame, a motion_key for each bone or, with no bones, for the node */
    sink weights; /* at each frame, MOST_TARGETS floats; only if there are targets */

    double tolerance, error; /* [m] */
} animation;

/* Free it even after a failure. */
fem_status animation_fit(animation *a, const reel_track *track, const job_settings *settings,
                         fem_error *err);
void animation_free(animation *a);

/* The fitters, for an animation that has its mesh and tolerance. If `may_give_up`, bones stop as
 * soon as they are likely to miss, and leave an infinite error. */
fem_status bones_fit(animation *a, const reel_track *track, size_t most_bones, bool may_give_up,
                     fem_error *err);
fem_status morph_fit(animation *a, const reel_track *track, fem_error *err);

#endif
