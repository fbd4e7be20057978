/* The tables of integrators and solvers. */
#include "solve/study/baraff_witkin.h"
#include "solve/study/explicit_stage.h"
#include "solve/study/nonlinear_cg.h"
#include "world/api.h"

#define GAMMA 0.29289321881345247560 /* 1 - 1 / sqrt 2 */
#define EXPLICIT(...)                                                                              \
    1, {{1, 1, 1}}, sim_solve_explicit, &(const sim_explicit_method)                               \
    {                                                                                              \
        __VA_ARGS__, .begin_stage = sim_explicit_stage_begin                                       \
    }

const sim_integrator SIM_INTEGRATORS[] = {
    /* Alexander's two-stage method: second order, and it damps only what the step cannot resolve.
     * On a linear problem it equals TR-BDF2, but it needs no force from the last step. */
    {"sdirk2", 2, .stages = {{GAMMA, GAMMA, (1 - GAMMA) / GAMMA}, {GAMMA, 1, 1}}},
    [SIM_BACKWARD_EULER] = {"backward-euler", 1, .stages = {{1, 1, 1}}},
    {"baraff-witkin", 1, {{1, 1, 1}}, .solve = sim_solve_linearised},
    {"euler", EXPLICIT(.lead = 1, .lag = 1)},
    {"symplectic", EXPLICIT(.lead = 0)},
    {"verlet", EXPLICIT(.lead = 0.5)},
    {"adaptive", EXPLICIT(.lead = 1, .lag = 1, .adaptive = true)},
};

const sim_solver SIM_SOLVERS[] = {
    {"lbfgs", .solve = sim_solve_lbfgs},
    {"local", sim_solve_local, .needs_tets = true, .needs_colouring = true},
    {"local-symmetric", sim_solve_local_symmetric, .needs_tets = true, .needs_colouring = true},
    {"newton", sim_solve_newton, .needs_tets = true},
    {"xpbd", sim_solve_xpbd, .needs_tets = true, .starts_slack = true},
};
