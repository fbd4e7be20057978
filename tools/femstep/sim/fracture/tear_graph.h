/* A shell's current adjacency and tearing limits, which are rebuilt after each split.
 *
 * Everything is in the body's rest coordinates, and strengths are strains, so the same rules serve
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
    fem_vec3 behind;    /* for a tip or a notch: the unit direction that it came from */
    double area;        /* of its faces [m^2] */
    double limit;       /* the least strain at which a roaming crack passes here, or infinite */
    double brittleness; /* the fraction of that which is elastic: 1 if brittle */
    /* Of a brittle material with a toughness, or else 0: at a tip, the stress intensity over that
     * toughness, for a strain at the limit. */
    double concentration;
    uint32_t proxy; /* the nearest node on a pattern of many cells, or FEM_NONE if none is near */
    sim_tear_node_role role;
    bool torn; /* a side at it has parted */
} sim_tear_node;

typedef struct sim_tear_graph {
    const sim_body *body;
    const fem_mesh *mesh;     /* the body's */
    uint32_t *unbroken_rings; /* `rings` of the unbroken mesh */
    double spacing;           /* the mean length of a side [m] */
    bool bends;               /* it has bending stiffness, unlike fabric */

    uint64_t split_count;
    uint32_t *rings;
    fem_groups corners; /* by node */
    sim_tear_node *nodes;
    double *limits;    /* by side: the strain across it that opens it, or infinite */
    double min_limit;  /* of those */
    double *dihedrals; /* by side: the angle between its two faces at rest [rad] */
} sim_tear_graph;

sim_tear_graph *sim_tear_graph_new(const sim_body *body);
void sim_tear_graph_free(sim_tear_graph *graph);

/* Rebuilds it if the body has split. */
void sim_tear_graph_update(sim_tear_graph *graph);

/* A side starts at the node of its corner, and ends at this one. */
static inline uint32_t sim_side_end(const fem_mesh *mesh, uint32_t side)
{
    return fem_corner_node(mesh, fem_shell_half_edge_next(mesh, side));
}

/* FEM_NONE if it is on a boundary, or not marked. */
static inline uint32_t sim_side_crack(const sim_tear_graph *graph, uint32_t side)
{
    return graph->rings[side] == side ? FEM_NONE
                                      : graph->body->asset->tears.side_cracks[side / 4][side % 4];
}

/* Whether it had a neighbour, and has none now. */
static inline bool sim_side_is_torn(const sim_tear_graph *graph, uint32_t side)
{
    return graph->rings[side] == side && graph->unbroken_rings[side] != side;
}

/* A side as seen from one of its nodes. */
typedef struct {
    uint32_t side, end;
} sim_spoke;

/* Two for each face at the node, so an edge between two faces comes twice. */
static inline size_t sim_spoke_count(const sim_tear_graph *graph, uint32_t node)
{
    return 2 * (size_t)(graph->corners.start[node + 1] - graph->corners.start[node]);
}

static inline sim_spoke sim_spoke_at(const sim_tear_graph *graph, uint32_t node, size_t index)
{
    uint32_t corner = graph->corners.members[graph->corners.start[node] + index / 2];
    if (index % 2 == 0)
        return (sim_spoke){corner, sim_side_end(graph->mesh, corner)};
    uint32_t previous = fem_shell_half_edge_previous(graph->mesh, corner);
    return (sim_spoke){previous, fem_corner_node(graph->mesh, previous)};
}

/* The strain at which a linear spring has the wall's tension at `strain`. It is greater than
 * `strain` in a fabric near its stretch limit. */
double sim_equivalent_strain(const sim_tear_graph *graph, double strain);

/* The signed angle from the normal of a side's face to that of the next in its ring, if the nodes
 * are at `positions` and the faces have the unit `normals`. */
double sim_side_dihedral(const sim_tear_graph *graph, uint32_t side, const fem_vec3 *positions,
                         const fem_vec3 *normals);

#endif
