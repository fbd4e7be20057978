/* A vertex and a face, or two edges, whose corners move in straight lines: when and where they
 * first come within a distance. */
#ifndef FEMSTEP_COLLIDE_THIN_MEETING_H
#define FEMSTEP_COLLIDE_THIN_MEETING_H

#include "collide/thin/quilt.h"

/* What side 0 is, and then side 1. */
typedef enum { FEM_VERTEX_FACE, FEM_FACE_VERTEX, FEM_EDGE_EDGE } fem_couple_kind;

typedef struct {
    fem_couple_kind kind;
    uint32_t names[2];      /* a vertex, a triangle or a half-edge of each side */
    uint32_t corners[2][3]; /* a feature's last corner is repeated */
} fem_couple;

/* A couple at one time. */
typedef struct {
    fem_couple couple;
    fem_vec3 weights[2]; /* of the corners, for each side's point that is nearest the other */
    fem_vec3 normal;     /* unit, towards side 0; zero if there is no telling */
    double time;         /* as a share of the step */
    double distance;
    bool inner; /* neither point is on the border of its face or at the end of its edge */
    double gap; /* for the caller */
} fem_meeting;

typedef FEM_LIST(fem_meeting) fem_meetings;

/* The corners of a couple, by side. */
typedef struct {
    fem_vec3 starts[2][3], moves[2][3];
    fem_vec3 radii[2];
} fem_corners;

fem_corners fem_corners_of(const fem_couple *couple, const fem_path *const paths[2]);

/* Sets the meeting of `meeting->couple` for a time. */
void fem_meeting_at(fem_meeting *meeting, const fem_corners *corners, double time);

/* Goes on from a meeting to the first that is about `distance` apart, if the step has one. */
bool fem_meeting_advance(fem_meeting *meeting, const fem_corners *corners, double distance);

/* Side 0's point less side 1's, along the normal, given `starts` or `moves`. */
double fem_meeting_along(const fem_meeting *meeting, const fem_vec3 values[2][3]);

static inline double fem_meeting_thickness(const fem_meeting *meeting, const fem_corners *corners)
{
    return fem_dot(meeting->weights[0], corners->radii[0]) +
           fem_dot(meeting->weights[1], corners->radii[1]);
}

/* How far apart the two points were in the unbroken body; infinite if they are not of one. */
double fem_meeting_rest_distance(const fem_meeting *meeting,
                                 const fem_collider *const colliders[2]);

typedef enum {
    FEM_CLEAR,   /* the surfaces round the couple do not cross */
    FEM_TANGLED, /* they do */
    FEM_POKED,   /* they do, and would not if the couple changed sides */
} fem_tangle;

/* At the start of the step. */
fem_tangle fem_couple_tangle(const fem_couple *couple, const fem_collider *const colliders[2],
                             const fem_path *const paths[2]);

#endif
