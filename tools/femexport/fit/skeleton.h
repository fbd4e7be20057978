/* Bones and weights while they are being fitted, and the two steps that improve them in turn: the
 * motions for given weights, and the weights for given motions (Le and Deng, 2012).
 *
 * The steps see only some of the places, the *probes*, at some of the frames, the *samples*. A
 * bone belongs to one piece of the broken body and moves nothing else. */
#ifndef FEMEXPORT_SKELETON_H
#define FEMEXPORT_SKELETON_H

#include "fit/animation.h"

#include "base/sets.h"

typedef struct {
    size_t frame;
    fem_vec3 middle;
    float (*points)[3];  /* of all places, less `middle` */
    float (*normals)[3]; /* of all places */
    motion *motions;     /* [bone_capacity] */
} sample;

typedef struct {
    animation *a; /* holds the bones' count, pivots and influences */
    const subject *subject;
    size_t piece_count, bone_capacity;
    uint32_t *place_pieces, *bone_pieces; /* numbered without gaps */
    fem_indices probes;
    FEM_LIST(sample) samples;

    /* Set by skeleton_index. */
    fem_groups piece_bones;
    fem_groups bone_slots; /* MOST_INFLUENCES * probe + slot, wherever a bone has weight */
} skeleton;

/* Where the probes should be at one frame. */
typedef struct {
    fem_vec3 *points, *normals;
} probe_goals;

/* Call it after changing probes, bones or weights. It also moves each pivot amid its probes. */
void skeleton_index(skeleton *k);

fem_vec3 skeleton_skin(const skeleton *k, const motion *motions, size_t place);

/* For each bone, the motion that would suit its probes best if it moved them alone. */
void skeleton_guess_motions(const skeleton *k, motion *motions, const probe_goals *goals);

/* Improves the motions of all bones together. */
void skeleton_fit_motions(const skeleton *k, motion *motions, const probe_goals *goals,
                          size_t most_steps);

/* One step of that at every sample. */
void skeleton_fit_samples(skeleton *k);

void skeleton_weigh_probes(skeleton *k);

/* Weighs the other places, each starting from the bones of a probe near it. */
void skeleton_weigh_rest(skeleton *k, const bool *is_probe);

probe_goals probe_goals_new(const skeleton *k);
void probe_goals_free(probe_goals *goals);

#endif
