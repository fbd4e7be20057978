/* Cholesky factors of a scalar matrix in envelope storage, for three right-hand sides at once.
 *
 * It is stored in panels of eight rows, column by column, from the first block of 8 x 8 that is not
 * zero to the diagonal. */
#ifndef SIM_LINALG_ENVELOPE_H
#define SIM_LINALG_ENVELOPE_H

#include "base/memory.h"
#include "linalg/lanes_vec3.h"

typedef struct {
    size_t first;  /* column; a multiple of 8 */
    size_t origin; /* its column b is the matrix's (origin + b)th */
} sim_panel;

typedef struct {
    size_t panel_count, value_count;
    sim_panel *panels;
    fem_lanes *factor;     /* with the blocks on the diagonal inverted */
    fem_lanes *transposed; /* the same, with each block transposed */
    sim_lanes_vec3 *lanes; /* by panel: scratch of the solve */
} sim_envelope;

/* Where entry (a, b), which is also (b, a), is among the values. */
static inline size_t sim_envelope_at(const sim_envelope *matrix, size_t a, size_t b)
{
    size_t row = FEM_MAX(a, b), origin = matrix->panels[row / FEM_LANES].origin;
    return FEM_LANES * (origin + FEM_MIN(a, b)) + row % FEM_LANES;
}

/* Overwrites `values`, which are aligned as a pool's. */
typedef void sim_envelope_factor_function(sim_envelope *matrix, double *values);
FEM_DECLARE_VARIANTS(sim_envelope_factor_function, sim_envelope_factor);

/* Solves in place. The vector is padded with zeros to the end of the last panel. */
typedef void sim_envelope_solve_function(sim_envelope *matrix, fem_float4 *vector);
FEM_DECLARE_VARIANTS(sim_envelope_solve_function, sim_envelope_solve);

#endif
