/* The contacts of a heap, for sweeps eight pairs at a time. No piece is twice in a batch, so its
 * lanes are independent. Each lane has the same number of consecutive rows of one pair. */
#ifndef SIM_CONSTRAINT_ROW_BATCHES_H
#define SIM_CONSTRAINT_ROW_BATCHES_H

#include "constraint/contact_solver.h"
#include "linalg/lanes_vec3.h"

/* The fields of eight rows. `free` includes the term of the multiplier. */
typedef struct {
    sim_lanes_vec3 axes[3], arms[2];
    sim_lanes_vec3 normal_column, free, impulse, change, direction;
    fem_lanes compliance, friction, normal_mass, tangent_mass, max_normal;
} sim_row_lanes;

typedef struct {
    sim_lanes_vec3 inverse_masses[2];
    fem_lanes inverse_inertias[2][6]; /* by rows of the lower triangle */
    uint32_t bodies[2][FEM_LANES];
    uint32_t rows[FEM_LANES]; /* the first of each lane */
    uint32_t width, depth;    /* lanes in use, and rows in each */
    sim_row_lanes *lanes;
} sim_row_batch;

struct sim_row_batches {
    size_t count;
    sim_row_batch *items;
    fem_indices others; /* joints, and rows that do not have two different sides */
};

/* Groups the coupled rows. Returns NULL if too few lanes would be in use. */
sim_row_batches *sim_row_batches_plan(const sim_island_solver *solver);

/* The first copies the rows' geometry, and the second all the rest. The last returns the impulses.
 */
typedef void sim_batches_function(const sim_row_batches *batches, sim_row *rows);
FEM_DECLARE_VARIANTS(sim_batches_function, sim_row_batches_place);
FEM_DECLARE_VARIANTS(sim_batches_function, sim_row_batches_load);
FEM_DECLARE_VARIANTS(sim_batches_function, sim_row_batches_store);

/* One sweep. Returns the sum of |change|^2 / mass, and raises `largest` to any squared change of
 * velocity. Unless `share` is negative, each row is first extrapolated by that of its direction. */
typedef float sim_batch_sweep_function(const sim_row_batches *batches, sim_response *responses,
                                       float share, float *largest);
FEM_DECLARE_VARIANTS(sim_batch_sweep_function, sim_row_batches_sweep);

#endif
