/* A vertex and a face, or two edges, whose corners move in straight lines: when and where they
 * first come within a distance. */
#ifndef SIM_COLLIDE_CCD_H
#define SIM_COLLIDE_CCD_H

#include "collide/cluster_bvh.h"

/* What side 0 is, and then side 1. */
typedef enum { SIM_VERTEX_FACE, SIM_FACE_VERTEX, SIM_EDGE_EDGE } sim_feature_pair_kind;

typedef struct {
    sim_feature_pair_kind kind;
    uint32_t names[2];      /* a vertex, a triangle or a half-edge of each side */
    uint32_t corners[2][3]; /* a feature's last corner is repeated */
} sim_feature_pair;

/* A couple at one time. */
typedef struct {
    sim_feature_pair couple;
    fem_vec3 weights[2]; /* of the corners, for each side's point that is nearest the other */
    fem_vec3 normal;     /* unit, towards side 0; zero if there is no telling */
    double time;         /* as a share of the step */
    double distance;
    bool inner; /* neither point is on the border of its face or at the end of its edge */
    double gap; /* for the caller */
} sim_impact_point;

typedef FEM_LIST(sim_impact_point) sim_impact_points;

/* The corners of a couple, by side. */
typedef struct {
    fem_vec3 starts[2][3], moves[2][3];
    fem_vec3 radii[2];
} sim_corners;

sim_corners sim_corners_of(const sim_feature_pair *couple, const sim_path *const paths[2]);

/* Sets the meeting of `meeting->couple` for a time. */
void sim_ccd_at(sim_impact_point *meeting, const sim_corners *corners, double time);

/* Goes on from a meeting to the first that is about `distance` apart, if the step has one. */
bool sim_ccd_advance(sim_impact_point *meeting, const sim_corners *corners, double distance);

/* Side 0's point less side 1's, along the normal, given `starts` or `moves`. */
double sim_ccd_along(const sim_impact_point *meeting, const fem_vec3 values[2][3]);

static inline double sim_ccd_thickness(const sim_impact_point *meeting, const sim_corners *corners)
{
    return fem_dot(meeting->weights[0], corners->radii[0]) +
           fem_dot(meeting->weights[1], corners->radii[1]);
}

/* How far apart the two points were in the unbroken body; infinite if they are not of one. */
double sim_ccd_rest_distance(const sim_impact_point *meeting,
                             const sim_collider *const colliders[2]);

typedef enum {
    SIM_CLEAR,   /* the surfaces round the couple do not cross */
    SIM_TANGLED, /* they do */
    SIM_POKED,   /* they do, and would not if the couple changed sides */
} sim_tangle;

/* At the start of the step. */
sim_tangle sim_feature_pair_tangle(const sim_feature_pair *couple,
                                   const sim_collider *const colliders[2],
                                   const sim_path *const paths[2]);

#endif
