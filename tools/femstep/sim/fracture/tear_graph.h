/* What tearing knows of a shell as it is connected now. It is made anew after each split.
 *
 * Everything is in the body's rest coordinates, and strength is a strain: so the same rules serve
 * finite elements and springs. */
#ifndef SIM_FRACTURE_TEAR_GRAPH_H
#define SIM_FRACTURE_TEAR_GRAPH_H

#include "base/sets.h"
#include "body/shell.h"
#include "body/shell_adjacency.h"
#include "model/body.h"

typedef enum {
    SIM_TEAR_NODE_INNER,
    SIM_TEAR_NODE_RIM,
    SIM_TEAR_NODE_NOTCH, /* on the model's own rim, where that turns sharply inward */
    SIM_TEAR_NODE_TIP,   /* the end of a crack */
} sim_tear_node_role;

typedef struct {
    fem_vec3 normal;
    fem_vec3 behind; /* for a tip or a notch: the unit direction that it came from */
    double area;     /* of its faces [m^2] */
    double limit;    /* the least strain at which a roaming crack passes here, or infinite */
    double snap;     /* the share of that which is elastic: 1 if brittle */
    sim_tear_node_role role;
    bool torn; /* a side at it has parted */
} sim_tear_node;

typedef struct sim_tear_graph {
    const sim_body *body;
    uint32_t *whole_rings; /* of the unbroken mesh */
    double spacing;        /* the mean length of a side [m] */
    bool bends;            /* bending strains its wall: it is no cloth */

    uint64_t split_count;
    uint32_t *rings;
    fem_groups corners; /* by node */
    sim_tear_node *nodes;
    double *limits;     /* by side: the strain across it that opens it, or infinite */
    double least_limit; /* of those */
    double *folds;      /* by side: the angle between its two faces at rest [rad] */
} sim_tear_graph;

sim_tear_graph *sim_tear_graph_new(const sim_body *body);
void sim_tear_graph_free(sim_tear_graph *weave);

/* Brings it up to date with the actor's connectivity. */
void sim_tear_topology_follow(sim_tear_graph *weave);

static inline uint32_t sim_tear_topology_crack(const sim_tear_graph *weave, uint32_t side)
{
    return weave->rings[side] == side ? FEM_NONE
                                      : weave->body->asset->tears.side_cracks[side / 4][side % 4];
}

/* Whether it had a neighbour, and has none now. */
static inline bool sim_tear_topology_is_torn(const sim_tear_graph *weave, uint32_t side)
{
    return weave->rings[side] == side && weave->whole_rings[side] != side;
}

/* A side as seen from one of its nodes. */
typedef struct {
    uint32_t side, end;
} sim_spoke;

/* Two for each face at the node, so an edge between two faces comes twice. */
static inline size_t sim_spoke_count(const sim_tear_graph *weave, uint32_t node)
{
    return 2 * (size_t)(weave->corners.start[node + 1] - weave->corners.start[node]);
}

static inline sim_spoke sim_spoke_at(const sim_tear_graph *weave, uint32_t node, size_t index)
{
    const fem_mesh *mesh = &weave->body->topology.mesh;
    uint32_t corner = weave->corners.members[weave->corners.start[node] + index / 2];
    uint32_t other =
        (index % 2 ? fem_shell_half_edge_previous : fem_shell_half_edge_next)(mesh, corner);
    return (sim_spoke){index % 2 ? other : corner, fem_corner_node(mesh, other)};
}

/* The strain that a plain spring would need for the tension that the wall has at `strain`: more, in
 * a fabric that is near its limit of stretch. */
double sim_tear_topology_effort(const sim_tear_graph *weave, double strain);

/* The signed angle from the normal of a side's face to that of the next in its ring, if the nodes
 * are at `positions` and the faces have the unit `normals`. */
double sim_tear_topology_fold(const sim_tear_graph *weave, uint32_t side, const fem_vec3 *positions,
                              const fem_vec3 *normals);

#endif
