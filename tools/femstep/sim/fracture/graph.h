/* The fracture graph of a solid, which is precomputed and does not change as the body breaks.
 *
 * A cell is a connected region of the crack pattern. A crack face is a marked or unmarked face of
 * the mesh between two cells, and an interface is all those between two cells. A mark is an index
 * into the asset's marked faces, which alone can open. */
#ifndef SIM_FRACTURE_GRAPH_H
#define SIM_FRACTURE_GRAPH_H

#include "base/sets.h"
#include "model/body.h"

/* What breaks beyond this strain is not brittle: it has no linear response, and cannot be crushed.
 */
#define SIM_BRITTLE_STRAIN 0.05

/* By Griffith's criterion, plain compression breaks a brittle material at this many strengths. */
#define SIM_CRUSHING_RATIO 8

typedef struct {
    fem_vec3 centre; /* of its material, at rest */
    double volume;   /* of that [m^3] */
    double radius;   /* to the centre of its farthest tet [m] */
    uint32_t tet;    /* one of its own */
} sim_cell;

typedef struct {
    fem_vec3 centre;
    fem_vec3 normal;      /* of the pattern's surface */
    double area;          /* of material, projected on that surface [m^2] */
    double strength;      /* across it [Pa]; infinite unless tension can open it */
    double bulk_strength; /* in any direction, if its pattern has many cells; else infinite [Pa] */
    double tear;          /* the plastic strain that opens it, or infinite */
    double toughness;     /* [Pa m^1/2] */
    uint32_t tet_face;    /* 4 * tet + corner */
    uint32_t mark;        /* or FEM_NONE */
    uint32_t interface;
    bool elastic; /* it has a strength, and reaches it before yielding */
    bool brittle; /* and at a small strain */
} sim_crack_face;

typedef struct {
    uint32_t cells[2];
    uint32_t first_face, end_face;
} sim_interface;

/* From a quadratic tet's quadrature points to the extreme of its material at one corner. */
typedef struct {
    fem_float4 shares; /* of the points */
    fem_float4 place;  /* at rest [m] */
    float weight;      /* among the tets at that node [m^3] */
} sim_extrapolation;

/* A marked face between two corners of one node, given by their indices in its group. */
typedef struct {
    uint32_t corners[2];
    uint32_t mark;
} sim_wedge_link;

typedef struct sim_fracture_graph {
    uint32_t *neighbours; /* by tet face of the unbroken mesh, or FEM_NONE */
    uint32_t *marks;      /* by tet face, or FEM_NONE */

    /* Corners (4 * tet + corner) by their node in the unbroken mesh. Those of a node that are
     * joined through faces make a fan, identified by its lowest corner. A pinch is a non-manifold
     * node, which has several fans. */
    fem_groups corners;
    uint32_t *fans;
    fem_indices pinches;

    /* A wedge is the corners of a node that unmarked faces join, so no crack can separate them. */
    uint32_t *wedges; /* by entry of `corners`: the index in the group of its wedge's first */
    FEM_LIST(sim_wedge_link) wedge_links; /* between wedges, by node */
    uint32_t *link_starts;

    float *tet_volumes;                /* of material [m^3] */
    fem_float4 *tet_centres;           /* of that */
    sim_extrapolation *extrapolations; /* by corner; NULL for linear tets */
    uint32_t *tet_cells;
    size_t cell_count;
    sim_cell *cells;
    uint32_t *cell_components; /* by cell: its face-connected component when unbroken */
    FEM_LIST(sim_crack_face) faces;
    FEM_LIST(sim_interface) interfaces;
    /* By tet: the nearest face with a bulk strength, which opens in its stead; or FEM_NONE. */
    uint32_t *nearest_faces;

    double spacing;            /* the side of a cube of five typical tets [m] */
    double node_volume;        /* of material in the tets around a typical node [m^3] */
    double min_strain_measure; /* a smaller strain_measure cannot open a face [J] */
    double min_strength;       /* of the brittle faces, or infinite [Pa] */
    bool tears;
    fem_pool pool;
} sim_fracture_graph;

/* The body must be unbroken. */
sim_fracture_graph *sim_fracture_graph_new(const sim_model *model);
void sim_fracture_graph_free(sim_fracture_graph *graph);

/* Two parts of sim_fracture_graph_new. */
void sim_graph_find_cells(sim_fracture_graph *graph, const sim_model *model);
void sim_graph_find_interfaces(sim_fracture_graph *graph, const sim_model *model);

/* Labels the cells by connected component, given which marks are `open`; fem_free() it. */
uint32_t *sim_fracture_graph_components(const sim_fracture_graph *graph, const uint8_t *open);

/* Joins, in `sets`, the corners of a node whose tets share a closed face. Set i stands for corner i
 * of the node's group. */
void sim_fracture_graph_join_corners(const sim_fracture_graph *graph, uint32_t node,
                                     const uint8_t *open, uint32_t *sets);

/* The number of the piece that a tet is in. */
static inline uint32_t sim_tet_piece(const sim_body *body, uint32_t tet)
{
    return body->topology.node_pieces[body->topology.mesh.tets[tet][0]];
}

/* Whether a stress or a plastic strain can open it. */
static inline bool sim_crack_face_breaks(const sim_crack_face *face)
{
    return isfinite(face->strength) || isfinite(face->tear);
}

static inline bool sim_crack_face_closed(const sim_crack_face *face, const uint8_t *open)
{
    return face->mark == FEM_NONE || !open[face->mark];
}

#endif
