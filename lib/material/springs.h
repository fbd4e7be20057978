/* The model "springs": a body's elements turned into springs between its nodes.
 *
 * They follow from the mesh as it is connected now, so none spans an open crack. */
#ifndef FEM_MATERIAL_SPRINGS_H
#define FEM_MATERIAL_SPRINGS_H

#include "body/matter.h"

typedef enum {
    FEM_SPRING_STRUCTURAL, /* two nodes */
    FEM_SPRING_SHEAR,      /* two nodes; it goes slack when it is shorter than at rest */
    FEM_SPRING_BENDING,    /* three or four nodes */
} fem_spring_role;

/* Its span is the sum of weights[i] (x[nodes[i + 1]] - x[nodes[0]]), and its energy is
 * stiffness (|span| - |span at rest|)^2 / 2. */
typedef struct {
    uint32_t nodes[4]; /* one that it does not use repeats the first */
    float weights[3];
    float stiffness;  /* [N/m] */
    uint32_t element; /* that it stands for */
    fem_spring_role role;
} fem_spring;

typedef FEM_LIST(fem_spring) fem_springs;

/* Whatever their stiffness, evenly spread springs make a solid with this Poisson's ratio. */
#define FEM_SPRINGS_POISSON 0.25

/* The springs of some whole pieces, whose elements are listed, or of all if that is NULL. Several
 * elements may each have a spring between the same nodes. free(items). */
fem_springs fem_springs_of_tets(const fem_mesh *mesh, const fem_matter *matter,
                                const uint32_t *tets, size_t count);

/* Adds a spring between two nodes. */
void fem_springs_join(fem_springs *springs, uint32_t a, uint32_t b, double stiffness,
                      uint32_t element, fem_spring_role role);

/* Makes one of springs that differ only in stiffness and element, and sorts them by role and then
 * by their first two nodes. */
void fem_springs_merge(fem_springs *springs);

fem_vec3 fem_spring_span(const fem_spring *spring, const fem_vec3 *positions);

/* By how much these displacements from the rest positions lengthen it [m]. */
double fem_spring_extension(const fem_spring *spring, const fem_vec3 *rest,
                            const fem_vec3 *displacements);

#endif
