/* Quadratic tets in the Bernstein-Bezier basis (Bargteil and Cohen, 2014), beside linear ones.
 *
 * Each edge gets a node, which is a control point: it lies on the material only while its edge is
 * straight. The weights of the nodes are never negative, so lumped masses are positive. */
#ifndef FEM_BODY_QUADRATIC_H
#define FEM_BODY_QUADRATIC_H

#include "body/frame.h"
#include "body/moments.h"

/* The mesh with a node on each edge, numbered after the corners as the tets first meet them. It
 * borrows from `corners` and from the pool. */
fem_mesh fem_mesh_elevate(const fem_mesh *corners, fem_pool *pool);

/* Lists the corners of a tet or a face, and then the nodes of its edges. Returns how many. */
int fem_element_nodes(uint32_t nodes[FEM_TET_NODES], const fem_mesh *mesh, size_t element);

/* The weights of a tet's nodes at a point. Outside the tet the field goes on linearly. */
void fem_tet_weights(double weights[FEM_TET_NODES], const fem_mesh *mesh, fem_barycentric point);

/* The coordinates of a rest point in a tet, which may be curved; and the other way. */
fem_barycentric fem_tet_locate(const fem_mesh *mesh, size_t tet, fem_vec3 point);
fem_vec3 fem_tet_rest_point(const fem_mesh *mesh, size_t tet, fem_barycentric point);

/* The nodes that a rest point follows in a tet or a face, and their weights. Returns how many. */
int fem_element_weights(uint32_t nodes[FEM_TET_NODES], double weights[FEM_TET_NODES],
                        const fem_mesh *mesh, size_t element, fem_vec3 point);

/* From positions or velocities of the nodes to those of the material at each corner and at the
 * middle of each edge, which is what other programs mean by a node; fem_free() it. */
fem_vec3 *fem_mesh_node_values(const fem_mesh *mesh, const fem_vec3 *vectors);

/* A quadrature point. A linear tet has one, and a quadratic tet has four. */
typedef struct {
    fem_barycentric at;
    double volume;                     /* of the material that it stands for [m^3] */
    fem_vec3 slopes[4];                /* the gradients of the barycentric coordinates [1/m] */
    fem_vec3 gradients[FEM_TET_NODES]; /* of the nodes' weights [1/m] */
} fem_tet_point;

static inline size_t fem_points_per_element(const fem_mesh *mesh)
{
    return mesh->edges ? FEM_TET_POINTS : 1;
}

/* Sets the slopes and gradients at `point->at`, and `volume` to that of a whole tet like it. */
void fem_tet_point_evaluate(fem_tet_point *point, const fem_mesh *mesh, size_t tet);

/* Sets the gradients from the slopes. */
void fem_tet_point_set_gradients(fem_tet_point *point, bool quadratic);

/* Returns how many there are. */
int fem_tet_quadrature(fem_tet_point points[FEM_TET_POINTS], const fem_mesh *mesh, size_t tet);

/* Whether a tet's bows leave it no volume at a quadrature point. It need not be elevated. */
bool fem_tet_is_folded(const fem_mesh *mesh, size_t tet);

/* The volume of material that a quadratic tet lumps at each of its nodes [m^3]. */
fem_measure fem_tet_node_volumes(const fem_mesh *mesh, size_t tet);

/* Completes a split of the corners of a quadratic mesh: tets keep sharing an edge's node as long as
 * they share both its ends. The new arrays come from the pool. */
void fem_split_add_edges(fem_split *split, const fem_mesh *mesh, fem_pool *pool);

#endif
