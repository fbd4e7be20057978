/* A scene in a world of the simulator, advanced frame by frame. */
#ifndef FEMSTEP_SIMULATION_H
#define FEMSTEP_SIMULATION_H

#include "base/text.h"
#include "body/scene.h"
#include "world/api.h"

typedef FEM_LIST(sim_blast) fem_blasts;

typedef struct {
    /* Set by the caller, with all else zero. The scene must outlive it. */
    const fem_scene *scene;
    size_t reserved_count; /* the scene's last bodies are not in the world until someone creates
                              them */
    sim_settings settings;
    fem_run run;
    sim_host host;
    size_t blast_count;
    sim_blast *blasts;

    sim_world *world;   /* in which a body's id is its place in the scene */
    sim_body_def *defs; /* by body */
    size_t body_count;  /* in the world */
    FEM_LIST(sim_model *) models;
    FEM_LIST(sim_joint_id) ropes;
    size_t frame;
    fem_text notes; /* lines for the user, about the scene */
} fem_simulation;

/* The first part of starting, which needs no world: it makes the models and the bodies' defs. */
fem_status fem_simulation_define(fem_simulation *simulation, fem_error *err);
fem_status fem_simulation_start(fem_simulation *simulation, fem_error *err);
void fem_simulation_free(fem_simulation *simulation);

/* To the next frame, or to the equilibrium if the run is static. */
fem_status fem_simulation_advance(fem_simulation *simulation, fem_error *err);

/* A body appears, as it was placed, at the first frame that is not before its start time. */
bool fem_placement_has_started(const fem_placement *place, double fps, size_t frame);

static inline double fem_simulation_time(const fem_simulation *simulation)
{
    return (double)simulation->frame / simulation->run.fps;
}

static inline const char *fem_simulation_name(const fem_simulation *simulation, size_t body)
{
    return simulation->scene->bodies.items[body].name;
}

#endif
