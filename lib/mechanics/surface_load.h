/* Pressure on the surface of a solid, which follows that surface as it deforms.
 *
 * With the weights N_a of a tet's nodes and the outward normal n, a pressure p gives node a the
 * force -p A_a, where A_a is the integral of N_a n over the loaded surface as it now lies. In
 * barycentric coordinates that integrand has degree 4, so 35 moments of the surface give it
 * exactly, however many triangles the tet holds. A cavity therefore feels no net force or torque.
 * Its volume is -(1/3) sum of x_a . A_a. */
#ifndef FEM_MECHANICS_SURFACE_LOAD_H
#define FEM_MECHANICS_SURFACE_LOAD_H

#include "base/lanes.h"
#include "body/placement.h"
#include "body/topology.h"

enum { FEM_QUARTIC_TERMS = 35 };

/* What one load has of one tet. */
typedef struct {
    uint32_t tet, load, nodes[FEM_TET_NODES];
    double moments[FEM_QUARTIC_TERMS][3]; /* of the normal, in barycentric space */
    fem_vec3 areas[FEM_TET_NODES];        /* A_a, at the last evaluation [m^2] */
} fem_surface_patch;

typedef struct {
    double rest_volume, volume; /* of a cavity [m^3] */
    double pressure;            /* [Pa] */
    bool vented;                /* it is a cavity that a crack has reached */
} fem_load_state;

typedef struct {
    int node_count;                              /* of a tet */
    uint8_t terms[FEM_TET_NODES][FEM_TET_NODES]; /* the moment of two nodes' weights */
    size_t patch_count, load_count;
    fem_surface_patch *patches;
    const fem_pressure_load *loads;
    fem_load_state *states;
} fem_loaded_surface;

/* Of one piece, or of all with FEM_NONE, and measured at rest. `numbers` maps the mesh's nodes to
 * the caller's, or is NULL to keep them. It borrows from the placement and the pool. */
fem_loaded_surface fem_loaded_surface_new(const fem_placement *place, const fem_topology *topology,
                                          uint32_t piece, const uint32_t *numbers, fem_pool *pool);

/* A_a of one patch, from the positions of its tet's nodes. */
typedef void fem_patch_areas_function(fem_vec3 *areas, const fem_loaded_surface *surface,
                                      const fem_surface_patch *patch, const fem_vec3 *positions);
FEM_DECLARE_VARIANTS(fem_patch_areas_function, fem_patch_areas);

/* Sets the areas and the volumes for these positions of all nodes. */
void fem_loaded_surface_measure(fem_loaded_surface *surface, const fem_vec3 *positions);

/* For linear elasticity: sets the volumes to first order, from the areas at rest. */
void fem_loaded_surface_linearise(fem_loaded_surface *surface, const fem_vec3 *displacements);

/* Sets the pressures for those volumes. One that does not vary in time acts by `share`. */
void fem_loaded_surface_press(fem_loaded_surface *surface, double time, double share);

/* Adds their forces, by node [N]. */
void fem_loaded_surface_add_forces(fem_vec3 *forces, const fem_loaded_surface *surface);

#endif
