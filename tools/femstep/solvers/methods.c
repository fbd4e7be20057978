/* The tables of integrators and solvers. The first row of each is the default. */
#include "elasticity/kind.h"
#include "solvers/descent.h"
#include "solvers/kick.h"
#include "solvers/linearised.h"
#include "tool/options.h"

/* 1 - 1 / sqrt 2 */
#define GAMMA 0.29289321881345247560

enum { BACKWARD_EULER = 1 };

static const fem_integrator INTEGRATORS[] = {
    /* Alexander's two-stage method: second order, and it damps only what the step cannot resolve.
     * On a linear problem it equals TR-BDF2, but it needs no force from the last step. */
    {"sdirk2", 2, .stages = {{GAMMA, GAMMA, (1 - GAMMA) / GAMMA}, {GAMMA, 1, 1}}},
    [BACKWARD_EULER] = {"backward-euler", 1, .stages = {{1, 1, 1}}},
    {"baraff-witkin", 1, {{1, 1, 1}}, .solve = fem_solve_linearised},
    {"euler", 1, {{1, 1, 1}}, fem_solve_kick, &(const fem_marching){.lead = 1, .lag = 1}},
    {"symplectic", 1, {{1, 1, 1}}, fem_solve_kick, &(const fem_marching){0}},
    {"verlet", 1, {{1, 1, 1}}, fem_solve_kick, &(const fem_marching){.lead = 0.5}},
    {"adaptive", 1, {{1, 1, 1}}, fem_solve_kick, &(const fem_marching){1, 1, .adaptive = true}},
};

static const fem_solver SOLVERS[] = {
    {"lbfgs", .solve = fem_solve_lbfgs},
    {"local", fem_solve_local, .needs_tets = true, .needs_groups = true},
    {"local-symmetric", fem_solve_local_symmetric, .needs_tets = true, .needs_groups = true},
    {"newton", fem_solve_newton, .needs_tets = true},
    {"xpbd", fem_solve_xpbd, .needs_tets = true, .starts_slack = true},
};

fem_status fem_integrator_find(const fem_integrator **integrator, const char *name, fem_error *err)
{
    size_t row = 0;
    if (name)
        FEM_TRY(FEM_CHOOSE(&row, name, INTEGRATORS, err));
    *integrator = &INTEGRATORS[row];
    return FEM_OK;
}

const fem_integrator *fem_integrator_for(const fem_island *island)
{
    const fem_integrator *chosen = island->settings->integrator;
    for (size_t s = 0; s < island->solids.count && chosen->stage_count > 1; s++) {
        const fem_member *member = island->movers[island->solids.items[s]].piece->member;
        if (member->kind && member->kind->limp &&
            (island->coupling || member->actor->materials.stiffness_damping > 0))
            return &INTEGRATORS[BACKWARD_EULER];
    }
    return chosen;
}

fem_status fem_solver_find(const fem_solver **solver, const char *name, fem_error *err)
{
    size_t row = 0;
    if (name)
        FEM_TRY(FEM_CHOOSE(&row, name, SOLVERS, err));
    *solver = &SOLVERS[row];
    return FEM_OK;
}
