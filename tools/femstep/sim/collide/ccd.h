/* Continuous collision detection (CCD) of a vertex and a face, or two edges, whose corners move
 * linearly: when and where they first come within a given distance. */
#ifndef SIM_COLLIDE_CCD_H
#define SIM_COLLIDE_CCD_H

#include "collide/cluster_bvh.h"

/* The feature of side 0, and then that of side 1. */
typedef enum { SIM_VERTEX_FACE, SIM_FACE_VERTEX, SIM_EDGE_EDGE } sim_feature_pair_kind;

typedef struct {
    sim_feature_pair_kind kind;
    uint32_t ids[2];        /* a vertex, a triangle or a half-edge of each side */
    uint32_t corners[2][3]; /* a feature's last corner is repeated */
} sim_feature_pair;

/* The closest points of a feature pair at one time. */
typedef struct {
    sim_feature_pair features;
    fem_vec3 weights[2]; /* barycentric, of each side's point */
    fem_vec3 normal;     /* unit, towards side 0; zero if the points coincide */
    double time;         /* as a fraction of the step */
    double distance;
    bool inner; /* neither point is on the border of its face or at the end of its edge */
    double gap; /* set by the caller [m] */
} sim_proximity;

typedef FEM_LIST(sim_proximity) sim_proximities;

/* The corners of a feature pair, by side. */
typedef struct {
    fem_vec3 starts[2][3], moves[2][3];
    fem_vec3 radii[2];
} sim_corners;

/* Gathers the corners of the proximity's features, and finds their closest points at time 0. */
sim_corners sim_ccd_start(sim_proximity *p, const sim_path *const paths[2]);

/* Finds the closest points of the proximity's features at `time`. */
void sim_ccd_at(sim_proximity *p, const sim_corners *corners, double time);

/* Advances until they are about `distance` apart. False if that is not within the step. */
bool sim_ccd_advance(sim_proximity *p, const sim_corners *corners, double distance);

/* normal . (side 0's point - side 1's), given the corners' `starts` or `moves`. */
double sim_ccd_along(const sim_proximity *p, const fem_vec3 values[2][3]);

static inline double sim_ccd_thickness(const sim_proximity *p, const sim_corners *corners)
{
    return fem_dot(p->weights[0], corners->radii[0]) + fem_dot(p->weights[1], corners->radii[1]);
}

/* Points nearer at rest than this fraction of the edge length are the two flanks of a crack. */
#define SIM_SAME_POINT 0.05

/* The distance of the two points in the unbroken body; infinite if they are of different bodies. */
double sim_ccd_rest_distance(const sim_proximity *p, const sim_collider *const colliders[2]);

typedef enum {
    SIM_CLEAR,          /* the surfaces around the features do not intersect */
    SIM_TANGLED,        /* they do */
    SIM_PASSED_THROUGH, /* they do, and would not if the features swapped sides */
} sim_tangle;

/* At the start of the step. */
sim_tangle sim_feature_pair_tangle(const sim_feature_pair *features,
                                   const sim_collider *const colliders[2],
                                   const sim_path *const paths[2]);

#endif
