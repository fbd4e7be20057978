/* A shell's contacts with itself and with kinematic bodies move no frame, so each has a closed-form
 * impulse for a given z. There are thousands, and every iteration needs them, so they are packed
 * eight to a SIMD batch. */
#ifndef SIM_CONSTRAINT_DECOUPLED_ROWS_H
#define SIM_CONSTRAINT_DECOUPLED_ROWS_H

#include "constraint/island.h"
#include "constraint/pgs.h"

enum { SIM_DECOUPLED_NODES = 4 };

/* Consecutive rows of one pair. Vectors are in the contacts' axes, and unused lanes are 0. */
typedef struct {
    fem_lanes_mat3 axes;       /* from the flex's axes */
    fem_lanes free_impulse[3]; /* the unprojected impulse, if the flex does not deform */
    fem_lanes spent[3], impulse[3];
    fem_lanes mass, friction, max_normal;
    fem_lanes friction_scale; /* the tangential impulse, over that which would stick */
    fem_float4 weights[FEM_LANES];
    uint32_t nodes[FEM_LANES][SIM_DECOUPLED_NODES];
    sim_solver_body *solver_body;
    uint32_t first, count;
    uint32_t width;             /* the most nodes of a row */
    uint32_t active, sticking;  /* a bit for each row */
    uint32_t hessian_status[2]; /* those two, as the preconditioners know them */
    bool is_self;               /* both sides are the same flex */
} sim_decoupled_batch;

typedef struct {
    size_t first; /* the contact solver's rows from here on are in the batches */
    size_t count;
    sim_decoupled_batch *batches;
} sim_decoupled_rows;

/* Chooses the rows, once their Jacobians are set. */
void sim_decoupled_start(sim_island_solver *solver);

/* Copies the stage's rows and their current multipliers into the batches. */
void sim_decoupled_load(sim_island_solver *solver);

/* Copies the last impulses back to the rows. */
void sim_decoupled_store(sim_island_solver *solver);

/* Finds the impulses for the flexes' z, and adds to their contact forces. */
typedef void sim_decoupled_function(sim_decoupled_rows *decoupled, float per_time);
FEM_DECLARE_VARIANTS(sim_decoupled_function, sim_decoupled_solve);

#endif
