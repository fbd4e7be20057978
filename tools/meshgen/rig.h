/* Skeletons and clips for the sample shapes. */
#ifndef MESHGEN_RIG_H
#define MESHGEN_RIG_H

#include "shape.h"

/* A capsule, which turns about its head [m]. */
typedef struct {
    const char *name;
    int parent; /* an earlier bone, or -1 */
    fem_vec3 head, tail;
    double radius;
} bone;

/* Relative to rest, in the parent's axes. */
typedef struct {
    fem_vec3 shift, turn; /* [m], and axis times angle [rad] */
    fem_vec3 growth;      /* the scale, less 1 */
} bone_pose;

/* A cycle. `pose` starts from all 0, and returns the weight of the morph target. */
typedef struct {
    const char *name;
    double duration; /* [s] */
    double (*pose)(bone_pose *bones, double phase);
} clip;

typedef struct {
    const bone *bones;
    size_t bone_count;
    const clip *clips;
    size_t clip_count;
    fem_vec3 (*morph)(fem_vec3 point); /* how far its one morph target moves a point; or NULL */
} rig;

extern const rig BUNNY_RIG, FIGURE_RIG;

/* From the capsule's surface; negative inside [m]. */
double bone_distance(const bone *own, fem_vec3 point);

/* Skins the shape to the bones nearest to each vertex, and scales it all along each axis. */
void write_gltf(FILE *file, const faces *shape, const char *name, const rig *skeleton,
                fem_vec3 scale);

#endif
