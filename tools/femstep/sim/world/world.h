/* The inside of a world, for the files of this folder and for checkpoints. */
#ifndef SIM_WORLD_WORLD_H
#define SIM_WORLD_WORLD_H

#include "base/context.h"
#include "constraint/joints.h"
#include "fracture/split.h"
#include "world/api.h"
#include "world/blast.h"
#include "world/energy.h"

struct sim_world {
    sim_settings settings;
    fem_threads threads;
    fem_arena arena;
    sim_bodies bodies; /* by id; one that has been destroyed is a disabled surface */
    sim_joints joints;
    double time;           /* [s] */
    double sensor_length;  /* over which the sensors were summed [s] */
    double load_shares[2]; /* at the start and the end of a static solve */
    sim_energy_budget energy;
    sim_stats stats;
    sim_splits splits; /* of the last step, as are the next two */
    FEM_LIST(fem_event) events;
    sim_warnings warnings;
    sim_blasts blasts;

    sim_collision *collision;
};

#define SIM_NO_WARNINGS                                                                            \
    ((sim_warnings){FEM_NONE, 0, FEM_NONE, {FEM_NONE, FEM_NONE}, .crossed = FEM_NONE})

static inline sim_anchor sim_world_anchor(const sim_world *world, sim_point at)
{
    return (sim_anchor){at.body == FEM_NONE ? NULL : world->bodies.items[at.body], at.element,
                        at.point};
}

/* One substep of the whole world from its present time, within a transaction. Only with `may_sleep`
 * do islands fall asleep, so that the sensors which they keep are those of a whole step. */
sim_result sim_world_substep(sim_world *world, const sim_settings *settings, double length,
                             bool may_sleep);

/* Runs `advance` as a transaction: if it fails, the world is rolled back. */
sim_result sim_world_transact(sim_world *world, double length,
                              sim_result (*advance)(sim_world *world, sim_settings *settings));

/* Applies a split from a file, as one of a step of that length. */
fem_status sim_world_replay_split(sim_world *world, const fem_split *split, double length,
                                  fem_error *err);

/* Around the substeps of one step, of that length. */
void sim_sensors_reset(sim_world *world);
void sim_sensors_collect(sim_world *world, const sim_settings *settings, double length);

#endif
