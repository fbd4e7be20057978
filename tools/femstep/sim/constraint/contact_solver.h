/* The contact solver: an island's contacts through the stages of one step.
 *
 * Each stage solves for the whole impulse since the start of the step, under the condition that the
 * gap is not negative where that stage leaves the explicit position. An impact is thus not
 * extrapolated, which would make energy, while a lasting contact keeps the integrator's order.
 *
 * A contact on a flex is an augmented Lagrangian: impulse = multiplier - velocity / compliance,
 * projected on the friction cone. The multiplier starts from the last step's force, and is updated
 * while the constraint violation is visible. */
#ifndef SIM_CONSTRAINT_CONTACT_SOLVER_H
#define SIM_CONSTRAINT_CONTACT_SOLVER_H

#include "constraint/decoupled_rows.h"

/* A persistent force f is taken as the weight of a mass f / this [m/s^2]. */
#define SIM_USUAL_ACCELERATION 20.0

/* What changes in a contact during a step. Vectors are in the contact's axes. */
typedef struct {
    fem_float4_mat3 to_contact[2],
        to_piece[2];  /* between those axes and each side's, with its sign */
    fem_float4 rigid; /* the velocity if there were no impulses and no deformation */
    fem_float4 bias;  /* the gap's term, with Baumgarte stabilisation */
    fem_float4 last;  /* the impulse that the last stage found */
    fem_float4 spent; /* the part of that already in the flexes' explicit velocities */
    fem_vec3 gap;
    fem_float4_mat3 delassus; /* J M^-1 J^T of the rigid motion [1/kg] */
    float inverse_mass[2];    /* of each side as a rigid body, at most [1/kg] */
    float flex_compliance;    /* the part of the row's compliance that comes from the flexes */
    float resolved;           /* 1 / (1 + (frequency * stage length)^2), softer side */
    float allowed_speed;      /* the largest violation that is not visible [m/s] */
    float load;               /* the typical normal force in its pair [N] */
    float mass_ratio;         /* the mass that its pair carries, over its heavier piece's */
    uint32_t active_count;    /* of its pair, when its compliance was set */
    float approach;           /* the normal velocity at the start of the step */
    sim_contact_status hessian_status; /* as the preconditioners know it */
} sim_row_cache;

struct sim_contact_solver {
    size_t count;
    size_t coupled_count; /* the rows from here on move no frame, so one sweep solves them */
    sim_decoupled_rows decoupled; /* the last of those rows, in batches */
    const sim_contact *contacts;
    sim_row_cache *caches;
    sim_row *rows;
    fem_vec3 *warm_forces;   /* each contact's force in the last step */
    sim_response *responses; /* by 1 + solver index; the first is for what does not move */
    double heaviest;         /* of the pieces [kg] */
    bool direct;             /* the pieces are few enough for a direct solve */
    float tolerance;         /* [m/s] */
    fem_pool pool;
};

void sim_contacts_begin(sim_island_solver *solver, const sim_contact *contacts, size_t count);

/* Prepares the stage's rows, and solves them for the initial guess of z. */
void sim_contacts_begin_stage(sim_island_solver *solver);

/* Solves them, if there are any, for the flexes' current z, and sets their contact forces. */
void sim_contacts_solve(sim_island_solver *solver);

/* The augmented Lagrangian's outer iteration. If a contact is visibly violated, updates the
 * multipliers, solves again and returns true. `updates` counts the calls in one solve, and limits
 * them. */
bool sim_contacts_update_multipliers(sim_island_solver *solver, size_t *updates);

/* Sums the impulses on each solver body, and advances the gaps. */
void sim_contacts_end_stage(sim_island_solver *solver);

/* Applies restitution, updates the caches and the sensors, and frees the contact solver. */
void sim_contacts_finish(sim_island_solver *solver);

/* Sets each flex's Hessian blocks from its pins and its active contacts. */
void sim_contact_hessian_assemble(sim_island_solver *solver);

/* Whether the active set has changed enough to assemble those again, `age` evaluations later.
 * `overshot` says that the last step was too long. */
bool sim_contact_hessian_outdated(const sim_island_solver *solver, size_t age, bool overshot);

#endif
