/* Bones and weights during the fit, which alternates between the transforms for given weights and
 * the weights for given transforms (Le and Deng, 2012). It uses only some points, the landmarks, at
 * some frames, the samples. Each bone belongs to one piece. */
#ifndef FEMEXPORT_SKELETON_H
#define FEMEXPORT_SKELETON_H

#include "fit/animation.h"

#include "base/sets.h"

typedef struct {
    size_t frame;
    fem_vec3 middle;
    float (*points)[3];    /* all points, relative to `middle` */
    float (*normals)[3];   /* one for each point */
    transform *transforms; /* [bone_capacity] */
} sample;

typedef struct {
    animation *a; /* holds the bones' count, pivots and influences */
    const export_mesh *mesh;
    size_t piece_count, bone_capacity;
    uint32_t *point_pieces, *bone_pieces; /* numbered without gaps */
    fem_indices landmarks;
    FEM_LIST(sample) samples;

    /* Set by skeleton_index. */
    fem_groups piece_bones;
    fem_groups bone_slots; /* MAX_INFLUENCES * landmark + slot, where a bone has weight */
} skeleton;

/* The recorded positions and normals of the landmarks at one frame. */
typedef struct {
    fem_vec3 *points, *normals;
} landmark_goals;

/* Call it after changing landmarks, bones or weights. It also centres each pivot on its
 * landmarks. */
void skeleton_index(skeleton *k);

fem_vec3 skeleton_skin(const skeleton *k, const transform *transforms, size_t point);

/* Fits each bone's transform to its landmarks, ignoring the other bones. */
void skeleton_guess_pose(const skeleton *k, transform *transforms, const landmark_goals *goals);

/* Refines the transforms of all bones together. */
void skeleton_fit_pose(const skeleton *k, transform *transforms, const landmark_goals *goals,
                       size_t max_steps);

/* One step of that at every sample. */
void skeleton_fit_samples(skeleton *k);

void skeleton_weigh_landmarks(skeleton *k);

/* Fits the weights of the other points, each starting from the bones of a nearby landmark. */
void skeleton_weigh_rest(skeleton *k, const bool *is_landmark);

landmark_goals landmark_goals_new(const skeleton *k);
void landmark_goals_free(landmark_goals *goals);

#endif
