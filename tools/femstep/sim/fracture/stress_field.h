/* The stress of a solid piece, recovered at its corner nodes. At a node on or beyond the surface it
 * is that of the surface, where bending makes it greatest. */
#ifndef SIM_FRACTURE_STRESS_FIELD_H
#define SIM_FRACTURE_STRESS_FIELD_H

#include "fracture/graph.h"

/* A stress is the Biot stress R^T P, in the lanes xx, yy, zz, xy, yz, zx [Pa]. Then come a lane
 * that holds 1, so that sums carry their weight, and the plastic strain. */
enum { SIM_STRESS_WEIGHT = 6, SIM_STRESS_PLASTIC = 7 };

typedef struct {
    const sim_flex_model *model;
    const fem_float4 *z; /* the displacements are `scale` times these */
    double scale;
    fem_lanes *points;   /* by quadrature point, as in elements/plasticity.h */
    fem_lanes *stresses; /* by node; 0 on an edge */
    fem_float4 *places;  /* by node: where in the rest shape that stress is */
    fem_pool pool;
} sim_stress_field;

/* At the flex's z. All stresses are multiplied by `scale`. */
sim_stress_field sim_stress_field_new(const sim_flex *flex, const sim_fracture_graph *graph,
                                      double scale, const fem_threads *threads);

static inline fem_mat3 sim_stress_matrix(fem_lanes s)
{
    return fem_mat_rows(fem_vec(s[0], s[3], s[5]), fem_vec(s[3], s[1], s[4]),
                        fem_vec(s[5], s[4], s[2]));
}

/* The squared Frobenius norm. */
static inline float sim_stress_square(fem_lanes s)
{
    s *= s;
    return s[0] + s[1] + s[2] + 2 * (s[3] + s[4] + s[5]);
}

/* Sets the points of one patch. */
typedef void sim_biot_kernel(fem_lanes *points, const sim_flex *flex,
                             const sim_fracture_graph *graph, float scale, size_t patch);
FEM_DECLARE_VARIANTS(sim_biot_kernel, sim_patch_biot);

#endif
