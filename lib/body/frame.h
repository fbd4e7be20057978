/* The chunks of a recording: frames (FRAM), and the splits (SPLT) that come between them. */
#ifndef FEM_BODY_FRAME_H
#define FEM_BODY_FRAME_H

#include "body/event.h"
#include "stream/record.h"

/* The floating frame of one connected piece. A node of rest position X, displacement u and relative
 * velocity d is at, and moves with,
 *
 *   x = translation + rotation (X + u)
 *   v = velocity + spin x (x - translation) + rotation d */
typedef struct {
    fem_mat3 rotation;
    fem_vec3 translation, velocity, spin;
} fem_pose;

/* How many rows of a frame's arrays belong to one body. */
typedef struct {
    uint32_t present; /* 0 until the body's start time */
    uint32_t piece_count, node_count, plastic_count;
} fem_row_counts;

/* The extra degrees of freedom of a body's nodes, in the frame of their piece. */
typedef enum {
    FEM_EXTRA_NONE = 0,
    FEM_EXTRA_ROTATIONS = 1, /* their rotation from rest, as axis times angle [rad] */
    FEM_EXTRA_INNER = 2,     /* the displacement of their copy on the inner wall [m] */
} fem_extra_dofs;

/* Solver statistics for one body, over the time since the last frame. */
typedef struct {
    fem_vec3 contact_force; /* mean force on the body from all that touches it [N] */
    fem_vec3 floor_force;   /* the floor's part of that [N] */
    fem_vec3 pin_force;     /* mean force on the body from its pins, moves and glue [N] */
    double penetration;     /* deepest [m] */
    double iterations;
    double residual; /* the largest that a solve ended with, on the scale of --tolerance */
} fem_report;

/* What one held node, tie or joint has exerted on a body, as a mean since the last frame. */
typedef struct {
    float rest[3];   /* where it is in the rest shape [m] */
    float force[3];  /* in world axes [N] */
    float moment[3]; /* about the placement's translation [N m] */
} fem_support_force;

/* The permanent deformation of one tet: F = Fe Fp. */
typedef struct {
    float offset[9]; /* Fp^-1 - I, by rows */
    float strain;    /* accumulated von Mises plastic strain */
} fem_plastic;

/* Each array holds the rows of all bodies, in the order of the scene. */
typedef struct {
    double time; /* [s] */

    size_t body_count;
    fem_row_counts *row_counts;
    fem_report *reports;

    size_t piece_count;
    fem_pose *poses;

    size_t node_count;
    float (*displacements)[3]; /* u [m] */
    float (*velocities)[3];    /* d [m/s] */

    uint32_t *extra_kinds; /* of each body, or NULL if none has extras */
    size_t extra_count;    /* the nodes of the bodies that have */
    float (*extras)[3], (*extra_rates)[3];

    size_t plastic_count;   /* only tets that have yielded */
    uint32_t *plastic_tets; /* of a quadratic body, 4 * tet + quadrature point */
    fem_plastic *plastics;

    size_t relaxed_count; /* the quadrature points of the bodies that have a Prony series, or 0 */
    float (*relaxed)[6];  /* T of mechanics/prony.h [Pa] */

    size_t contact_count; /* for display: only active contacts */
    fem_vec3 *contact_points;
    float (*contact_forces)[3]; /* [N] */

    size_t event_count; /* since the last frame */
    fem_event_parties *event_parties;
    fem_event_measures *event_measures;

    size_t supported_bodies;  /* body_count, or 0 if no body has supports */
    uint32_t *support_counts; /* how many of the following are each body's */
    size_t support_count;
    uint32_t *support_nodes; /* FEM_NONE for one that lies between the nodes */
    fem_support_force *supports;

    size_t counted_bodies;  /* body_count, or 0 if no body is warped */
    uint32_t *drawn_counts; /* how many of the following are each body's */
    size_t drawn_count;     /* vertices of the render meshes of warped bodies */
    fem_vec3 *drawn_points; /* in the world [m] */
    float (*drawn_normals)[3];
} fem_frame;

/* The new rest shape of a shell at a node. */
typedef struct {
    fem_vec3 position, inner; /* the latter only for a thick shell */
    double thickness;
} fem_node_relocation;

/* A change in one body's connectivity, which holds from the next frame on. Tets keep their
 * numbers for ever. Before its first split, a body's pieces are those of fem_mesh_pieces. */
typedef struct {
    uint32_t body;

    size_t added_count;
    uint32_t *parents; /* each new node, numbered after the last, is a copy of this one */

    size_t rewired_count;
    uint32_t (*rewired)[2]; /* 4 * element + corner, and the node that is now there */

    size_t rewired_edge_count;
    uint32_t (*rewired_edges)[2]; /* likewise 6 * tet + edge, of quadratic tets */

    size_t opened_count;
    uint32_t *opened; /* marked faces that have opened */

    size_t slid_count;
    uint32_t *slid; /* nodes of a shell that move onto a crack's line, before any is copied */
    fem_node_relocation *slides;

    size_t node_count;
    uint32_t *node_pieces; /* the piece of every node afterwards */
} fem_split;

extern const fem_layout fem_frame_layout, fem_split_layout;

#endif
