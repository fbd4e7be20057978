/* A rigid motion through keys. Between them it is a cubic that never overshoots a key, as in
 * Fritsch and Carlson (1980). */
#ifndef FEM_BODY_PATH_H
#define FEM_BODY_PATH_H

#include "base/vec.h"

/* Rotations are axis times angle [rad]. */
typedef struct {
    double time;    /* rising [s] */
    fem_vec3 shift; /* [m] */
    fem_vec3 rotation;
    fem_vec3 turned; /* the sum of the rotations from each key to the next, so far */
} fem_path_key;

typedef struct {
    fem_vec3 shift;
    fem_mat3 rotation;
} fem_path_pose;

/* Before the first key and after the last, it stands still. */
fem_path_pose fem_path_at(const fem_path_key *keys, size_t count, double time);

/* About the greatest speed of a point this far from its pivot [m/s]. */
double fem_path_speed(const fem_path_key *keys, size_t count, double radius);

/* The shortest rotation that takes one to the other. */
fem_vec3 fem_rotation_between(fem_mat3 from, fem_mat3 to);

#endif
