/* The contacts of a heap, for sweeps eight pairs at a time. No piece is twice in a batch, so its
 * lanes are independent. Each lane has the same number of consecutive rows of one pair. */
#ifndef SIM_CONSTRAINT_ROW_BATCHES_H
#define SIM_CONSTRAINT_ROW_BATCHES_H

#include "constraint/contact_solver.h"
#include "linalg/lanes_vec3.h"

enum { SIM_BATCHED_PIECES = 12 }; /* an island with fewer has no batches */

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

/* Those of one domain. A sweep writes to the response of every lane's sides, so each domain has its
 * own for what does not move. */
struct sim_row_batches {
    size_t count;
    sim_row_batch *items;
    fem_indices others;           /* joints, and rows that do not have two different sides */
    size_t lane_count, row_count; /* of sim_row_lanes, and of the rows in them */
    fem_pool pool;
};

/* Groups the coupled rows of each domain. Leaves `batches` NULL if too few lanes would be in use.
 */
void sim_row_batches_plan(sim_island_solver *solver);
void sim_row_batches_free(sim_contact_solver *constraints);

/* Copies the rows' geometry to the batches of every domain. */
void sim_row_batches_place(sim_contact_solver *constraints);

/* For one domain: the same, and the rest of the rows. The last returns the impulses. */
typedef void sim_batches_function(const sim_row_batches *batches, sim_row *rows);
FEM_DECLARE_VARIANTS(sim_batches_function, sim_row_batches_load_geometry);
FEM_DECLARE_VARIANTS(sim_batches_function, sim_row_batches_load);
FEM_DECLARE_VARIANTS(sim_batches_function, sim_row_batches_store);

/* One sweep. Returns the sum of |change|^2 / mass, and raises `largest` to any squared change of
 * velocity. Unless `share` is negative, each row is first extrapolated by that of its direction. */
typedef float sim_batch_sweep_function(const sim_row_batches *batches, sim_response *responses,
                                       float share, float *largest);
FEM_DECLARE_VARIANTS(sim_batch_sweep_function, sim_row_batches_sweep);

#endif
