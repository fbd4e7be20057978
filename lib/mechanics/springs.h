/* The model "springs": a body's elements turned into springs between its nodes.
 *
 * They follow from the mesh as it is connected now, so none spans an open crack. */
#ifndef FEM_MECHANICS_SPRINGS_H
#define FEM_MECHANICS_SPRINGS_H

#include "body/materials.h"

/* Its tension is stiffness times extension, with two exceptions for cloth.
 *
 * Extension counts from `slack` on, and compression only by the factor `compression_ratio`. As the
 * strain goes from FEM_LIMIT_ONSET times `limit` to the limit itself, and s from 0 to 1, it gains
 * the tension FEM_LIMIT_STIFFENING s^2 times that of the plain spring at the limit. Beyond that it
 * is linear. This is Provot's strain limit, as a force, so that contacts and pins feel it. */
typedef struct {
    uint32_t nodes[2]; /* the lower first */
    uint32_t element;  /* that it belongs to */
    float stiffness;   /* [N/m] */
    float limit;       /* 0 for none */
    float slack;       /* [m] */
    float compression_ratio;
} fem_spring;

typedef FEM_LIST(fem_spring) fem_springs;

#define FEM_LIMIT_ONSET 0.6F
#define FEM_LIMIT_STIFFENING 100.0F

/* Whatever their stiffness, evenly spread springs make a solid with this Poisson's ratio. */
#define FEM_SPRINGS_POISSON 0.25

/* The springs of some whole pieces, whose elements are listed, or of all if that is NULL. Several
 * elements may each have a spring between the same nodes. fem_free(items). */
fem_springs fem_springs_of_tets(const fem_mesh *mesh, const fem_materials *materials,
                                const uint32_t *tets, size_t count);

/* Adds a plain spring, and returns it. */
fem_spring *fem_springs_append(fem_springs *springs, uint32_t a, uint32_t b, double stiffness,
                               uint32_t element);

/* Merges springs that differ only in stiffness and element, and sorts them by their nodes. */
void fem_springs_merge(fem_springs *springs);

typedef struct {
    fem_vec3 axis;    /* unit, from its first node to its second */
    double length;    /* [m] */
    double energy;    /* [J] */
    double tension;   /* [N] */
    double stiffness; /* d tension / d length [N/m] */
} fem_spring_state;

/* `u` are the nodes' displacements from `rest`, or NULL. */
fem_spring_state fem_spring_at(const fem_spring *spring, const fem_vec3 *rest, const fem_vec3 *u);

#endif
