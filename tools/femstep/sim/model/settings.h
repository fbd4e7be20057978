/* What the host chooses for a world. */
#ifndef SIM_MODEL_SETTINGS_H
#define SIM_MODEL_SETTINGS_H

#include "base/vec.h"

#include <stdint.h>

#define SIM_DEFAULT_TOLERANCE 0.025
#define SIM_STATIC_TOLERANCE 1e-5

typedef struct sim_island_solver sim_island_solver;

typedef struct {
    bool converged;
    bool gained;   /* more energy than it was given, so that it does not count as converged */
    bool unstable; /* see constraint/geometric_stiffness.h */
    size_t iterations;
    double residual; /* on the scale of the tolerance; not finite after a blow-up */
    double depth;    /* of the contact that the step has made deepest, over what is allowed */
    double work;     /* at least what prescribed motion and the removal of overlap have done [J] */
    const struct sim_contact *crushed; /* one that gave way, or NULL */
} sim_outcome;

/* One implicit stage of a step. It solves for the velocity at `at`, over `length`:
 *
 *   d = d^ + length * acceleration(u, d),   u = u^ + length * d
 *
 * and then carries the explicit parts u^ and d^ on by `extension` times that change. Times are
 * shares of the step in an integrator's table, and seconds in an island solver. */
typedef struct {
    double length, at, extension;
} sim_stage;

/* See solve/study/explicit.h. */
typedef struct {
    double lead, lag;
    bool adaptive;
    void (*begin_stage)(sim_island_solver *solver);
} sim_explicit_method;

typedef struct {
    const char *name;
    size_t stage_count;
    sim_stage stages[2];
    sim_outcome (*solve)(sim_island_solver *solver); /* in place of the solver's, or NULL */
    const sim_explicit_method *explicit_method;      /* NULL for an implicit method */
} sim_integrator;

typedef struct {
    const char *name;
    /* Minimises the stage's energy over every flex's z, and leaves the contacts solved too. */
    sim_outcome (*solve)(sim_island_solver *solver);
    bool needs_tets; /* it works on the law of each tet */
    bool needs_colouring;
    bool starts_slack; /* with fixed iterations, each step starts from zero stress */
} sim_solver;

/* What the fragments of a broken body may become. */
typedef enum {
    SIM_FRAGMENTS_RIGID,
    SIM_FRAGMENTS_BOX, /* rigid, and colliding as oriented boxes */
    SIM_FRAGMENTS_DEFORMABLE,
    SIM_FRAGMENTS_COUNT
} sim_fragment_mode;

typedef struct {
    uint32_t on;       /* without it there is no air at all */
    fem_vec3 velocity; /* [m/s] */
    double gusts;      /* the root mean square of their speed, over the wind's */
} sim_wind;

/* See constraint/penalty.h. */
typedef struct {
    uint32_t on;
    double threshold, length; /* [m] */
    double spring;            /* [N/m]; 0 to follow the forces */
} sim_penalty;

typedef struct {
    fem_vec3 gravity; /* [m/s^2] */
    sim_wind wind;
    bool has_floor;
    double floor, floor_friction; /* its height [m], and Coulomb's coefficient */
    sim_penalty penalty;
    double tolerance;  /* of a solve: its error in energy norm, relative to the motion */
    size_t substeps;   /* in each step, before any that an island needs for itself */
    bool forced_step;  /* an explicit method takes exactly that many */
    size_t iterations; /* of each solve, whatever its error; 0 to go by the tolerance */
    size_t budget; /* an island's solves in a substep for accuracy and depth; 0 for tuning.h's */
    bool no_sleep;
    sim_fragment_mode fragments;
    const sim_integrator *integrator;
    const sim_solver *solver;

    /* Set by each step in its own copy, and not by the host. */
    double step_length; /* of the host's step [s] */
    bool is_static;
} sim_settings;

/* Substeps of the whole world. An explicit method takes its own within those. */
static inline size_t sim_world_substeps(const sim_settings *settings)
{
    return settings->forced_step ? 1 : settings->substeps;
}

#endif
