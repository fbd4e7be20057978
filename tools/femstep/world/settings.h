/* What the user chose, and what the run cost. */
#ifndef FEMSTEP_WORLD_SETTINGS_H
#define FEMSTEP_WORLD_SETTINGS_H

#include "body/scene.h"

typedef struct fem_integrator fem_integrator;
typedef struct fem_solver fem_solver;

#define FEM_DEFAULT_TOLERANCE 0.025
#define FEM_STATIC_TOLERANCE 1e-5

/* What the fragments of a broken body may become. */
typedef enum {
    FEM_FRAGMENTS_RIGID,
    FEM_FRAGMENTS_BOX, /* rigid, and colliding as boxes */
    FEM_FRAGMENTS_DEFORMABLE,
    FEM_FRAGMENTS_COUNT
} fem_fragment_mode;

typedef struct {
    uint32_t blows;    /* without it there is no air at all */
    fem_vec3 velocity; /* [m/s] */
    double gusts;      /* the root mean square of their speed, over the wind's */
} fem_wind;

/* See contact/penalty.h. */
typedef struct {
    uint32_t on;
    double threshold, length; /* [m] */
    double spring;            /* [N/m]; 0 to follow the forces */
} fem_penalty;

typedef struct {
    fem_run run;
    fem_wind wind;
    double floor_friction;
    fem_penalty penalty;
    double tolerance;  /* of a solve: its error in energy norm, relative to the motion */
    size_t substeps;   /* steps in a frame, before any that are subdivided */
    bool forced_step;  /* an explicit method takes exactly that many */
    size_t iterations; /* of each solve, whatever its error; 0 to go by the tolerance */
    bool no_sleep;
    fem_fragment_mode fragments;
    const fem_integrator *integrator;
    const fem_solver *solver;
} fem_settings;

/* Steps of the world in a frame. An explicit method takes its own within those. */
static inline size_t fem_world_steps(const fem_settings *settings)
{
    return settings->forced_step ? 1 : settings->substeps;
}

typedef enum {
    FEM_TIME_SETUP,
    FEM_TIME_DETECTION,
    FEM_TIME_PREDICTION,
    FEM_TIME_CONTACT,
    FEM_TIME_FORCES,
    FEM_TIME_FACTORING,
    FEM_TIME_SEARCH,
    FEM_TIME_FRACTURE,
    FEM_TIME_OUTPUT,
    FEM_TIME_COUNT
} fem_activity;

typedef struct {
    double seconds[FEM_TIME_COUNT]; /* added up over islands that ran side by side */
    size_t steps, stages, evaluations, factorings, contacts, sweeps;
    size_t subdivided;     /* steps taken again in halves, because they did not converge */
    size_t unconverged;    /* steps kept although even the shortest did not */
    size_t retaken;        /* steps taken again for contacts that the first look missed */
    size_t frozen, thawed; /* fragments that turned rigid after their birth, and deformable */
    double worst_residual;
    double operations; /* see solvers/operations.h */
} fem_costs;

/* Adds the time since `*since` to an activity, and starts the next. */
void fem_costs_charge(fem_costs *costs, fem_activity activity, double *since);
void fem_costs_add(fem_costs *total, const fem_costs *part);

#endif
