/* An island: pieces that touch, solved together and apart from all others. */
#ifndef SIM_CONSTRAINT_ISLAND_H
#define SIM_CONSTRAINT_ISLAND_H

#include "constraint/contact.h"
#include "model/boundary.h"
#include "model/stats.h"

/* What a step could not do. */
typedef struct {
    const sim_body *stalled; /* of an island that sat it out, or NULL */
    const sim_body
        *crushed[2];         /* whose contact gave way, or NULL; the second is NULL for the floor */
    const sim_body *crossed; /* a cloth that passes through itself or another, or NULL */
    fem_vec3 crossing;       /* about where */
    double strained;         /* the energy put in by undoing crossings, over what may be put in */
} sim_trouble;

typedef struct {
    sim_piece **pieces;
    size_t piece_count;
    sim_contact *contacts;
    size_t contact_count;
    sim_stats stats;
    bool failed;  /* even its shortest step gave no usable answer */
    bool strayed; /* a piece has left the path along which its contacts were sought */
    bool stands;  /* it has been stepped, and nothing found since calls for a retake */
    sim_trouble trouble;
} sim_island;

/* The stiffness with which pins and contacts hold one node, in the piece's axes [N/m]. */
typedef struct {
    uint32_t node;
    fem_mat3 fine;   /* in the smoother: against the node moving alone */
    fem_mat3 coarse; /* in the coarse matrix: against smooth motion */
} sim_hessian_block;
typedef FEM_LIST(sim_hessian_block) sim_hessian_blocks;

/* Or NULL. `hessian_index` need not be cleared: an entry counts only if the block that it names is
 * of that node. */
static inline sim_hessian_block *sim_hessian_block_of(const sim_hessian_blocks *hessian,
                                                      const sim_flex *flex, size_t node)
{
    uint32_t index = flex->work.hessian_index[node];
    return index < hessian->count && hessian->items[index].node == node ? &hessian->items[index]
                                                                        : NULL;
}

/* A piece's working data through the stages of one step. */
typedef struct {
    sim_piece *piece;
    sim_flex *flex;             /* the piece's */
    sim_spatial start;          /* velocity and angular momentum at the start of the step */
    sim_spatial applied;        /* what gravity and forces have added to those */
    sim_spatial impulse;        /* from contacts, since the start of the step */
    sim_spatial travel;         /* the time integrals of velocity and angular momentum */
    fem_mat3 inertia;           /* in its own axes, at the start of the step */
    fem_mat3 inverse_inertia;   /* in world axes, likewise */
    fem_vec3 momentum;          /* angular: likewise, and then in the last stage */
    fem_mat3 mean_inverse;      /* in its own axes, over the step */
    sim_stage stage;            /* that of its nodes: see solve/island_solver.c */
    double elapsed;             /* likewise [s] */
    bool first_order;           /* its nodes take backward Euler steps */
    bool frame_follows;         /* its frame follows it from stage to stage */
    bool swings;                /* it has pins or grips, and they leave some rigid motion free */
    bool stiff;                 /* it is dynamic, and reaches equilibrium within a stage */
    double damping;             /* beta [s] */
    double drag;                /* alpha [1/s] */
    sim_spatial rigid_velocity; /* the rigid velocity that damping leaves alone, in its own axes */
    sim_hessian_blocks hessian;
    sim_hessian_blocks stiffening; /* see solve/stiffening.h */
    bool quasi_static;             /* its inertia is negligible beside its stiffness */
    bool pushed;                   /* by a contact with something else, in this stage */
    bool factored;                 /* at the last update of its preconditioner */

    /* The affine terms of the stage: see solve/stage.c. */
    fem_float4_mat3 target_slope, base_slope, coriolis;
    fem_float4 target_offset, base_offset;
    sim_spatial rigid;
} sim_solver_body;

typedef struct {
    sim_solver_body *body;
    uint32_t index; /* a block or a patch of that body's flex */
} sim_task;

typedef struct sim_contact_solver sim_contact_solver;
typedef struct sim_linearised sim_linearised;

struct sim_island_solver {
    const sim_settings *settings;
    const fem_threads *threads;
    sim_stats *stats;
    double clock; /* when the activity now being timed began */

    size_t body_count;
    sim_solver_body *bodies;
    FEM_LIST(sim_task) blocks, patches;
    FEM_LIST(sim_solver_body *) flexible; /* the bodies that have a flex */
    sim_contact_solver *constraints;      /* NULL when there are no contacts */
    /* Or NULL: fills the slots in place of the force kernels, from `linearised`, which is by flex.
     */
    void (*evaluate)(sim_island_solver *solver);
    sim_linearised *linearised;

    double time, step; /* [s] */
    sim_stage stage;
    double elapsed;    /* since the last stage, or the start of the step [s] */
    double drifted;    /* the time for which the earlier stages have moved things [s] */
    size_t iterations; /* of the stage's solve, so far */
    bool cautious;     /* the stage's solve has proved to be a hard one */
    bool first, last;
};

static inline sim_flex *sim_solver_flex(const sim_island_solver *solver, size_t index)
{
    return solver->flexible.items[index]->flex;
}

static inline void sim_solver_charge(sim_island_solver *solver, sim_activity activity)
{
    sim_stats_charge(solver->stats, activity, &solver->clock);
}

static inline sim_step_time sim_stage_time(const sim_island_solver *solver,
                                           const sim_solver_body *solver_body)
{
    return (sim_step_time){solver->time, solver->step, solver_body->stage.at / solver->step};
}

/* The velocity and angular momentum that a dynamic piece has reached. */
static inline sim_spatial sim_solver_body_velocity(const sim_solver_body *solver_body)
{
    fem_vec3 pushed = sim_piece_velocity_change(
        solver_body->piece, fem_add(solver_body->applied.linear, solver_body->impulse.linear));
    return (sim_spatial){
        fem_add(solver_body->start.linear, pushed),
        fem_add(solver_body->start.angular,
                fem_add(solver_body->applied.angular, solver_body->impulse.angular))};
}

#endif
