/* The contact solver: an island's contacts through the stages of one step.
 *
 * Each stage solves for the whole impulse since the start of the step, under the condition that the
 * gap is not negative where that stage leaves the explicit position. An impact is thus not
 * extrapolated, which would make energy, while a lasting contact keeps the integrator's order.
 *
 * A contact on a flex is an augmented Lagrangian: impulse = multiplier - velocity / compliance,
 * projected on the friction cone. The multiplier starts from the last step's force, and is updated
 * while the constraint is violated by more than its tolerance. */
#ifndef SIM_CONSTRAINT_CONTACT_SOLVER_H
#define SIM_CONSTRAINT_CONTACT_SOLVER_H

#include "constraint/decoupled_rows.h"
#include "constraint/dissection.h"

/* The consecutive contacts, or joints, of two pieces. */
typedef struct {
    uint32_t first, end;
    uint32_t pieces[2];    /* solver indices, or FEM_NONE for what does not move */
    uint32_t active_count; /* when its compliance was set */
    double tolerance;      /* [m] */
    double give;           /* the depth that it may have in this step, at most twice that [m] */
    double force;          /* in the last step [N] */
    double carried;        /* the mass that it carries, or whose weight its forces equal [kg] */

    bool is_joint, on_fabric;
    double crush_factor, crushing_force; /* see constraint/contact_law.c */
    bool followed;                       /* see constraint/impact.h */
    double impact_speed;                 /* of an impact that is being followed, or 0 [m/s] */
} sim_contact_pair;

/* What changes in a contact during a step. Vectors are in the contact's axes. */
typedef struct {
    fem_float4 rigid;      /* the velocity if there were no impulses and no deformation */
    fem_float4 bias;       /* the gap's term, with Baumgarte stabilisation */
    fem_float4 last;       /* the impulse that the last stage found */
    fem_float4 spent;      /* the part of that already in the flexes' explicit velocities */
    fem_float4 persistent; /* the force to start the next step from, found before any rebound [N] */
    fem_vec3 gap;
    float work;               /* see sim_outcome */
    fem_float4_mat3 delassus; /* J M^-1 J^T of the rigid motion [1/kg] */
    bool turning;             /* it has `spins` */
    float inverse_mass[2];    /* of each side as a rigid body, at most [1/kg] */
    float flex_compliance;    /* the part of the row's compliance that comes from the flexes */
    float min_compliance;     /* the least that it may be lowered to */
    float resolved;           /* 1 / (1 + (frequency * stage length)^2), softer side */
    float allowed_speed;      /* the largest violation within the tolerance [m/s] */
    float approach;           /* the normal velocity at the start of the step */
    float gap_acceleration;   /* from the turning of the flexes' frames; at most 0 [m/s^2] */
    uint32_t pair;
    sim_contact_status stiffest_status; /* at any trial of this stage */
    sim_contact_status hessian_status;  /* as the preconditioners know it */
} sim_row_cache;

/* Between a contact's axes and those of each side that has nodes, with its sign. */
typedef struct {
    fem_float4_mat3 to_contact[2], to_piece[2];
} sim_row_turns;

typedef struct sim_rigid_newton sim_rigid_newton;

struct sim_contact_solver {
    size_t count, pair_count;
    size_t coupled_count; /* the rows from here on move no frame, so one sweep solves them */
    sim_decoupled_rows decoupled; /* the last of those rows, in batches */
    const sim_contact *contacts;
    sim_contact_pair *pairs;
    sim_row_cache *caches;
    sim_row *rows;
    sim_row_turns *turns;   /* NULL without flexes */
    fem_float4 (*spins)[3]; /* with which each arm turns, and the axes; in the world [rad/s] */
    sim_dissection dissection;
    sim_row_batches *batches; /* by domain, or NULL */
    fem_vec3 *warm_forces;    /* each contact's force in the last step */
    sim_response *responses;  /* by 1 + solver index; the first is for what does not move, and so is
                                 one more for each domain */
    sim_spatial *twists;      /* likewise: velocity and spin in this stage, without its impulses */
    double heaviest;          /* of the pieces [kg] */
    double motion;            /* the fastest of two pieces past each other [m/s] */
    double approach;          /* the fastest of any contact, along its normal [m/s] */
    double top_speed;         /* of the pieces and of what drives them [m/s] */
    double work;              /* see sim_outcome */
    double max_impulse;       /* what the inertia of rigid pieces could call for [N s] */
    double max_force;         /* and what their loads and stiffness could [N] */
    float tolerance;          /* [m/s] */
    double recovery_force;    /* the most against which an overlap is pushed out in full [N] */
    bool turning;             /* some row turns */
    bool balanced;            /* the responses are exactly those of the impulses */
    bool driven;              /* prescribed motion acts on it, which no force can stop */
    bool stalls; /* the sweeps have stalled in this step, so Newton's method goes first */
    sim_rigid_newton *newton; /* NULL until it is needed */
    fem_pool pool;
};

void sim_contacts_begin(sim_island_solver *solver, const sim_contact *contacts, size_t count);

/* Prepares the stage's rows, and solves them for the initial guess of z. */
void sim_contacts_begin_stage(sim_island_solver *solver);

/* Solves them, if there are any, for the flexes' current z, and sets their contact forces. */
void sim_contacts_solve(sim_island_solver *solver);

/* Its two halves. The first reads z on all the threads, and the second needs one, unless the island
 * is dissected. */
void sim_contacts_read(sim_island_solver *solver);
void sim_contacts_resolve(sim_island_solver *solver);

/* The augmented Lagrangian's outer iteration. If a contact is violated by more than its tolerance,
 * stiffens it for its present load, updates the multipliers, solves again and returns true.
 * `updates` counts the calls in one solve, and limits them. */
bool sim_contacts_update_multipliers(sim_island_solver *solver, size_t *updates);

/* Gives each solver body its impulse, and advances the gaps. */
void sim_contacts_end_stage(sim_island_solver *solver);

/* Applies restitution, updates the caches and the sensors, sets the outcome's depth, and frees the
 * contact solver. */
void sim_contacts_finish(sim_island_solver *solver, sim_outcome *outcome);

/* The part of that which passes the results on to the pieces and the outcome. */
void sim_contacts_report(sim_island_solver *solver, sim_outcome *outcome);

/* Whether contact `c` bears the most that it can, and is deep all the same. */
bool sim_contact_gives_way(const sim_contact_solver *constraints, size_t c);

/* Sets each flex's Hessian blocks from its pins and its active contacts. */
void sim_contact_hessian_assemble(sim_island_solver *solver);

/* Whether the active set has changed enough to assemble those again, `age` evaluations later.
 * `overshot` says that the last step was too long. */
bool sim_contact_hessian_outdated(const sim_island_solver *solver, size_t age, bool overshot);

/* Holds each bound on friction as it is now, until the stage ends. Coulomb's law is no gradient of
 * an energy, and may have several solutions for one z. With given bounds it is convex. Decoupled
 * rows are left as they are, and so are all rows if any are batched. Returns whether any are held.
 */
bool sim_contacts_lag_friction(sim_island_solver *solver);

#endif
