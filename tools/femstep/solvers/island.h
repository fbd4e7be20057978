/* An island: pieces that touch, solved together and apart from all others. */
#ifndef FEMSTEP_SOLVERS_ISLAND_H
#define FEMSTEP_SOLVERS_ISLAND_H

#include "contact/contact.h"
#include "world/holds.h"
#include "world/settings.h"

/* One implicit stage of a step. It solves for the velocity at `at`, over `length`:
 *
 *   d = d^ + length * acceleration(u, d),   u = u^ + length * d
 *
 * and then carries the explicit parts u^ and d^ on by `extension` times that change. Times are
 * shares of the step in the integrator's table, and seconds in an island. */
typedef struct {
    double length, at, extension;
} fem_stage;

/* What the stages of one step know of a piece. */
typedef struct {
    fem_piece *piece;
    fem_screw start;         /* velocity and angular momentum at the start of the step */
    fem_screw applied;       /* what gravity and forces have added to those */
    fem_screw impulse;       /* from contacts, since the start of the step */
    fem_screw travel;        /* the time integrals of velocity and angular momentum */
    fem_mat3 inverse_moment; /* in world axes, at the start of the step */
    fem_mat3 mean_inverse;   /* in its own axes, over the step */
    bool steered;            /* its frame follows it from stage to stage */
    bool stiff;              /* it floats, and settles within a stage */
    double damping;          /* beta [s] */
    double drag;             /* alpha [1/s] */
    fem_screw spared;        /* the rigid velocity that damping leaves alone, in its own axes */
    fem_ties ties;
    bool settled;  /* its strain follows its loads, with no motion of its own to speak of */
    bool pushed;   /* by a contact with something else, in this stage */
    bool factored; /* at the last update of its preconditioner */

    /* The affine fields of the current pass: see solvers/stage.c. */
    fem_float4_mat3 target_slope, base_slope, coriolis;
    fem_float4 target_offset, base_offset;
    fem_screw rigid;
} fem_mover;

typedef struct {
    uint32_t mover, index; /* a block or a patch of that mover's solid */
} fem_task;

typedef struct fem_coupling fem_coupling;
typedef struct fem_linearised fem_linearised;

typedef struct {
    const fem_settings *settings;
    fem_team *team;
    fem_costs *costs;
    double clock; /* when the activity now being timed began */

    size_t mover_count;
    fem_mover *movers;
    FEM_LIST(fem_task) blocks, patches;
    fem_indices solids;         /* the movers that have one */
    fem_coupling *coupling;     /* NULL when there are no contacts */
    fem_linearised *linearised; /* by solid, during a linearised solve */

    double time, step; /* [s] */
    fem_stage stage;
    double elapsed; /* since the last stage, or the start of the step [s] */
    bool first, last;
} fem_island;

typedef struct {
    bool converged;
    size_t iterations;
    double residual; /* on the scale of the tolerance; not finite after a blow-up */
} fem_outcome;

/* An explicit method: see solvers/march.h. */
typedef struct {
    double lead, lag;
    bool adaptive;
} fem_marching;

struct fem_integrator {
    const char *name;
    size_t stage_count;
    fem_stage stages[2];
    fem_outcome (*solve)(fem_island *island); /* in place of the solver's, or NULL */
    const fem_marching *marching;             /* NULL for an implicit method */
};

struct fem_solver {
    const char *name;
    /* Minimises the stage's energy over every solid's z, and leaves the contacts solved too. */
    fem_outcome (*solve)(fem_island *island);
    bool needs_tets; /* it works on the law of each tet */
    bool needs_groups;
    bool starts_slack; /* under --iterations it builds each step's stress up from nothing */
};

/* A NULL name gives the default. */
fem_status fem_integrator_find(const fem_integrator **integrator, const char *name, fem_error *err);
fem_status fem_solver_find(const fem_solver **solver, const char *name, fem_error *err);

/* The one whose stages an island takes. A method of two stages extrapolates the first, and with it
 * each buckle of a limp piece, which then gains energy. So an island with one takes backward Euler
 * steps, unless it is undamped and touches nothing. */
const fem_integrator *fem_integrator_for(const fem_island *island);

/* Takes one step. If it does not converge, the pieces are left at the best that was found. */
fem_outcome fem_island_step(fem_piece *const *pieces, size_t piece_count,
                            const fem_contact *contacts, size_t contact_count,
                            const fem_settings *settings, double time, double step, fem_team *team,
                            fem_costs *costs);

fem_outcome fem_solve_lbfgs(fem_island *island);

/* Its parts that other solvers share. The first sets each solid's gradient at z, keeping the
 * elastic forces unless z has `moved`. The second measures that gradient, as an outcome's residual;
 * it needs `anew` at first, and `negligible` says that only rounding is left. */
void fem_stage_gradient(fem_island *island, bool moved);
double fem_stage_residual(fem_island *island, bool anew, bool *negligible);

static inline void fem_island_charge(fem_island *island, fem_activity activity)
{
    fem_costs_charge(island->costs, activity, &island->clock);
}

static inline fem_moment fem_island_moment(const fem_island *island)
{
    return (fem_moment){island->time, island->step, island->stage.at / island->step};
}

/* The velocity and angular momentum that a floating mover has reached. */
static inline fem_screw fem_mover_now(const fem_mover *mover)
{
    fem_vec3 pushed =
        fem_piece_yield(mover->piece, fem_add(mover->applied.linear, mover->impulse.linear));
    return (fem_screw){
        fem_add(mover->start.linear, pushed),
        fem_add(mover->start.angular, fem_add(mover->applied.angular, mover->impulse.angular))};
}

#endif
