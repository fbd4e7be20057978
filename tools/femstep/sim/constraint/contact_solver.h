/* An island's contacts through the stages of one step.
 *
 * Each stage solves for the whole impulse since the start of the step, under the condition that
 * the gap is not negative where that stage leaves the explicit position. An impact is thus not
 * extrapolated, which would make energy, while a lasting contact keeps the integrator's order.
 *
 * A contact on a solid is an augmented Lagrangian: it yields a little around an anchor impulse,
 * which is the last step's and is moved while the yielding is more than can be seen. */
#ifndef SIM_CONSTRAINT_CONTACT_SOLVER_H
#define SIM_CONSTRAINT_CONTACT_SOLVER_H

#include "constraint/decoupled_rows.h"

/* A lasting force counts as the mass that it would give this acceleration [m/s^2]. */
#define SIM_USUAL_ACCELERATION 20.0

/* What changes in a contact during a step. Vectors are in the contact's axes. */
typedef struct {
    fem_float4_mat3 to_contact[2],
        to_piece[2];  /* between those axes and each side's, with its sign */
    fem_float4 rigid; /* the velocity if there were no impulses and no deformation */
    fem_float4 bias;  /* what the gap adds to that */
    fem_float4 last;  /* the impulse that the last stage found */
    fem_float4 spent; /* the part of it that the solids' explicit velocities already hold */
    fem_vec3 gap;
    fem_float4_mat3 delassus; /* the velocity from a unit impulse, through rigid motion */
    float inverse_mass[2];    /* of each side as a rigid body, at most [1/kg] */
    float flex_compliance;    /* the part of the row's compliance that comes from the solids */
    float resolved;        /* 1 if the step follows the softer side's vibration, 0 if it cannot */
    float allowed_speed;   /* the speed of yielding that would show [m/s] */
    float load;            /* the lasting force on a contact of its pair [N] */
    float mass_ratio;      /* the mass that its pair carries, in units of the heavier of the two */
    uint32_t active_count; /* how many contacts of its pair were taken to push */
    float approach;        /* the normal velocity at the start of the step */
    sim_contact_status hessian_status; /* as the preconditioners know it */
} sim_row_cache;

struct sim_contact_solver {
    size_t count;
    size_t coupled_count; /* the rows from here on move no frame, so one sweep solves them */
    sim_decoupled_rows decoupled; /* the last of those */
    const sim_contact *contacts;
    sim_row_cache *caches;
    sim_row *rows;
    fem_vec3 *warm_forces;   /* each contact's force in the last step */
    sim_response *responses; /* 1 + each mover's slot; the first is for what does not move */
    double heaviest;         /* of the pieces [kg] */
    bool direct;             /* the pieces are few enough for a direct solve */
    float tolerance;         /* [m/s] */
    fem_pool pool;
};

void sim_contacts_begin(sim_island_solver *solver, const sim_contact *contacts, size_t count);

/* Poses the stage's contacts, and solves them for the guess. */
void sim_contacts_begin_stage(sim_island_solver *solver);

/* Solves them for the solids' current z, and sets the solids' pushes. */
void sim_contacts_solve(sim_island_solver *solver);

/* If a contact has yielded visibly, moves the anchors, responds and returns true. */
bool sim_contacts_update_multipliers(sim_island_solver *solver);

/* Hands the impulses to the movers. */
void sim_contacts_end_stage(sim_island_solver *solver);

/* Applies restitution, books the impulses, and releases the coupling. */
void sim_contacts_finish(sim_island_solver *solver);

/* Sets each solid mover's ties from its pins and from the contacts that now push. */
void sim_contact_hessian_assemble(sim_island_solver *solver);

/* Whether the contacts have changed enough to collect them again, `age` evaluations later.
 * `overshot` says that the last step was too long. */
bool sim_contact_hessian_outdated(const sim_island_solver *solver, size_t age, bool overshot);

#endif
