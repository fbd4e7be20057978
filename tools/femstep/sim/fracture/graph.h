/* What fracture knows of a body in advance. None of it changes as the body breaks.
 *
 * A grain is a cell of the crack pattern, or a compact part of a large one. A pane is a face of the
 * mesh between two grains, and a wall is all the marked, or all the unmarked, panes between two. */
#ifndef SIM_FRACTURE_GRAPH_H
#define SIM_FRACTURE_GRAPH_H

#include "base/sets.h"
#include "model/model.h"

typedef struct {
    fem_vec3 centre;     /* of mass, at rest */
    double mass, moment; /* [kg], and the mean over all axes [kg m^2] */
    double volume;       /* of material [m^3] */
    double young;        /* [Pa] */
    uint32_t tet;        /* one of its own */
} sim_rigid_cell;

typedef struct {
    fem_vec3 centre;
    fem_vec3 normal; /* of the pattern's surface, from its wall's first grain to the second */
    double area;     /* its share of the material on that surface [m^2] */
    double strength; /* [Pa]; infinite unless tension can open it */
    double tear;     /* the plastic strain that opens it, or infinite */
    uint32_t face;   /* 4 * tet + corner */
    uint32_t mark;   /* its place among the marked faces, or FEM_NONE */
    uint32_t wall;
    uint32_t nodes[3]; /* of the unbroken mesh */
    bool cellular;     /* its crack is a pattern of many cells, not one surface */
} sim_crack_face;

typedef struct {
    uint32_t grains[2];
    uint32_t first_pane, end_pane;
    bool brittle; /* every pane has a strength, and would reach it before yielding */
} sim_interface;

/* A marked face between two corners of one node, which are named by their places in its group. */
typedef struct {
    uint32_t corners[2];
    uint32_t mark;
} sim_wedge_link;

typedef struct sim_fracture_graph {
    uint32_t *neighbours; /* for each face of the unbroken mesh, or FEM_NONE */
    uint32_t *marks;      /* for each face, or FEM_NONE */

    /* Corners (4 * tet + corner) by their node in the unbroken mesh. Those of a node that are
     * joined through faces make a fan, named by its lowest corner. A pinch has several fans. */
    fem_groups corners;
    uint32_t *fans;
    fem_indices pinches;

    /* A wedge is the corners of a node that unmarked faces join, and that no crack can part. */
    uint32_t
        *wedges; /* for each member of `corners`: the place of its wedge's first in the group */
    FEM_LIST(sim_wedge_link) seams; /* between wedges, by node */
    uint32_t *seam_starts;

    float *tet_volumes; /* of material [m^3] */
    uint32_t *tet_grains;
    size_t grain_count;
    sim_rigid_cell *grains;
    uint32_t *grain_parts; /* equal for grains that the unbroken mesh joins through faces */
    FEM_LIST(sim_crack_face) panes;
    FEM_LIST(sim_interface) walls;
    fem_groups node_panes; /* 3 * pane + corner, by node of the unbroken mesh */

    double grain_size;     /* the side of a cube as large as the mean grain [m] */
    double node_volume;    /* of material in the tets round a typical node [m^3] */
    double least_energy;   /* an impact with less cannot break anything off; or infinite [J] */
    double least_measure;  /* nor can a stress of smaller strain_measure open a face [J] */
    double least_moment;   /* nor can a smaller bending moment [N m] */
    double least_strength; /* of the brittle walls, or infinite [Pa] */
    bool tears;
    fem_pool pool;
} sim_fracture_graph;

/* The actor must be unbroken. */
sim_fracture_graph *sim_fracture_graph_new(const sim_model *model);
void sim_fracture_graph_free(sim_fracture_graph *graph);

/* Two parts of sim_fracture_graph_new. */
void sim_graph_find_cells(sim_fracture_graph *graph, const sim_model *model);
void sim_graph_find_interfaces(sim_fracture_graph *graph, const sim_model *model);

/* Equal for grains that closed faces join, if `open` says which marked faces are not; fem_free()
 * it. */
uint32_t *sim_fracture_graph_parts(const sim_fracture_graph *graph, const uint8_t *open);

/* Joins, in `sets`, the corners of a node whose tets share a closed face. Set i stands for corner i
 * of the node's group. */
void sim_fracture_graph_join_corners(const sim_fracture_graph *graph, uint32_t node,
                                     const uint8_t *open, uint32_t *sets);

static inline bool sim_crack_face_closed(const sim_crack_face *pane, const uint8_t *open)
{
    return pane->mark == FEM_NONE || !open[pane->mark];
}

#endif
