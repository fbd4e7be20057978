/* The fracture graph of a solid, which is precomputed and does not change as the body breaks.
 *
 * A rigid cell is a region of the crack pattern, or a compact part of a large one. A crack face is
 * a face of the mesh between two cells. An interface is all the marked, or all the unmarked, crack
 * faces between two cells. A mark is an index into the asset's marked faces, which alone can
 * open. */
#ifndef SIM_FRACTURE_GRAPH_H
#define SIM_FRACTURE_GRAPH_H

#include "base/sets.h"
#include "model/body.h"

typedef struct {
    fem_vec3 centre;     /* of mass, at rest */
    double mass, moment; /* [kg], and the mean over all axes [kg m^2] */
    double volume;       /* of material [m^3] */
    double young;        /* [Pa] */
    uint32_t tet;        /* one of its own */
} sim_rigid_cell;

typedef struct {
    fem_vec3 centre;
    fem_vec3 normal;   /* of the pattern's surface, from its interface's first cell to the second */
    double area;       /* of material, projected on that surface [m^2] */
    double strength;   /* [Pa]; infinite unless tension can open it */
    double tear;       /* the plastic strain that opens it, or infinite */
    uint32_t tet_face; /* 4 * tet + corner */
    uint32_t mark;     /* or FEM_NONE */
    uint32_t interface;
    uint32_t nodes[3]; /* of the unbroken mesh */
    bool cellular;     /* its crack is a pattern of many cells, not one surface */
} sim_crack_face;

typedef struct {
    uint32_t cells[2];
    uint32_t first_face, end_face;
    bool brittle; /* every face has a strength, and would reach it before yielding */
} sim_interface;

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

    float *tet_volumes; /* of material [m^3] */
    uint32_t *tet_cells;
    size_t cell_count;
    sim_rigid_cell *cells;
    uint32_t *cell_components; /* by cell: its face-connected component when unbroken */
    FEM_LIST(sim_crack_face) faces;
    FEM_LIST(sim_interface) interfaces;
    fem_groups node_faces; /* 3 * face + corner, by node of the unbroken mesh */

    double cell_size;          /* the side of a cube as large as the mean cell [m] */
    double node_volume;        /* of material in the tets around a typical node [m^3] */
    double min_energy;         /* an impact with less cannot break anything off; or infinite [J] */
    double min_strain_measure; /* nor can a smaller strain_measure open a face [J] */
    double min_moment;         /* nor can a smaller bending moment [N m] */
    double min_strength;       /* of the brittle interfaces, or infinite [Pa] */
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

static inline bool sim_crack_face_closed(const sim_crack_face *face, const uint8_t *open)
{
    return face->mark == FEM_NONE || !open[face->mark];
}

#endif
