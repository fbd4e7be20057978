/* The model "springs" on a shell, as a mass-spring network: cloth, or a wall of one or two layers.
 *
 * Every stiffness comes from the material and the local thickness, so a finer mesh behaves the
 * same, and a thin place fails first. */
#ifndef FEM_MECHANICS_SPRING_NETWORK_H
#define FEM_MECHANICS_SPRING_NETWORK_H

#include "mechanics/springs.h"

/* A face narrower than this share of its length is a sliver. Its springs are those of a face that
 * wide: its own would be too stiff for single precision. */
#define FEM_SLIVER 0.02

/* A bending spring: along three nodes of a straight row, or over the two triangles at an edge. It
 * joins nodes that are two edges apart, but acts on how far they are from lying flat, for their
 * distance does not change to first order in a bend. With d_i = x[nodes[i + 1]] - x[nodes[0]],
 *
 *   r = sum of flat[i] d_i - d_0 x sum of curl[i] d_i,   energy = stiffness r . r / 2
 *
 * where |r| is 2 sin(half the angle turned from rest), and `curl` is 0 if it is flat at rest. */
typedef struct {
    uint32_t nodes[4]; /* a row repeats its middle node, the first, as the last */
    uint32_t element;
    float stiffness; /* [J] */
    double flat[3];  /* [1/m] */
    double curl[3];  /* [1/m^2] */
} fem_hinge;

/* Between a triangle of the outer wall and its copy on the inner. It resists changes in the area
 * of each, and in the volume: the area halfway between them, times their mean distance along it. */
typedef struct {
    uint32_t nodes[6];
    uint32_t element;
    float area_stiffness;   /* [N/m^3] */
    float volume_stiffness; /* [N/m^5] */
} fem_prism;

typedef FEM_LIST(fem_hinge) fem_hinges;

/* In two layers, the copy of node n on the inner wall is n plus the number of outer nodes. */
typedef struct {
    size_t node_count;
    fem_vec3 *rest;
    fem_springs springs; /* several elements may each have one between the same nodes */
    fem_hinges hinges;
    FEM_LIST(fem_prism) prisms;
} fem_spring_network;

/* The faces to build a network from: some whole pieces of a shell. */
typedef struct {
    const fem_mesh *mesh;
    const fem_materials *materials;
    const uint32_t *faces; /* or NULL for all */
    size_t face_count;
    const uint32_t *numbers; /* the network's for each of the mesh's nodes, or NULL for the same */
    size_t node_count;
} fem_spring_source;

static inline bool fem_has_two_layers(const fem_mesh *mesh, const fem_materials *materials)
{
    return materials->layers == 2 && mesh->inner && fem_has_model(materials, "springs");
}

/* The rest position of a node's copy on the inner layer, at least half the thickness away. */
fem_vec3 fem_inner_layer_position(const fem_mesh *mesh, size_t node);

fem_spring_network fem_spring_network_new(const fem_spring_source *source);
void fem_spring_network_free(fem_spring_network *network);

/* For fem_spring_network_new, once `rest` is set. */
void fem_spring_network_add_hinges(fem_spring_network *network, const fem_spring_source *source);

static inline uint32_t fem_spring_source_face(uint32_t nodes[4], const fem_spring_source *source,
                                              size_t place)
{
    uint32_t face = source->faces ? source->faces[place] : (uint32_t)place;
    for (int i = 0; i < 4; i++) {
        uint32_t node = source->mesh->faces[face][i];
        nodes[i] = node != FEM_NONE && source->numbers ? source->numbers[node] : node;
    }
    return face;
}

/* Below, `u` are the nodes' displacements from `rest`, or NULL. */

/* Returns r, and sets its derivative by each node unless `jacobians` is NULL. */
fem_vec3 fem_hinge_at(fem_mat3 jacobians[4], const fem_hinge *hinge, const fem_vec3 *rest,
                      const fem_vec3 *u);

/* The outer area, the inner area and the volume, and the gradient of each by node. */
typedef struct {
    double sizes[3];
    fem_vec3 gradients[3][6];
} fem_prism_state;

fem_prism_state fem_prism_at(const fem_prism *prism, const fem_vec3 *rest, const fem_vec3 *u);

/* Adds the energy of each spring, hinge and prism to that of its element [J]. */
void fem_spring_network_energies(double *energies, const fem_spring_network *network,
                                 const fem_vec3 *u);

/* Calls `add` with the 3 x 3 blocks of the stiffness matrix, once for each pair of nodes of each
 * spring, hinge and prism. It is positive semidefinite: the only geometric stiffness kept is that
 * of a spring's tension. */
typedef void fem_block_function(void *context, uint32_t row, uint32_t column, fem_mat3 block);
void fem_spring_network_stiffness(const fem_spring_network *network, const fem_vec3 *u,
                                  fem_block_function *add, void *context);

#endif
