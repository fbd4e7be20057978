/* A look at where some pieces touch: their shapes for the collision code, and its touches as
 * contacts on their nodes. */
#ifndef SIM_CONSTRAINT_CONTACT_GENERATION_H
#define SIM_CONSTRAINT_CONTACT_GENERATION_H

#include "constraint/joints.h"
#include "model/stats.h"

/* Tells a piece from any that has replaced it. All 0 for the floor. */
typedef struct {
    uint64_t id, collider_version;
    bool flexible, awake;
} sim_shape_version;

typedef struct {
    /* Set by the caller. */
    const sim_settings *settings;
    const sim_joints *joints;
    sim_collision *collision;
    const fem_threads *threads;
    sim_stats *stats;
    double step;
    double elapsed; /* since the motion of driven pieces was set [s] */

    size_t shape_count;
    sim_shape *shapes;
    sim_piece **pieces; /* of each shape; NULL for the floor */
    sim_shape_version *stamps;
    sim_contact_points points;
    fem_pool pool;
} sim_contact_generator;

/* Takes the pieces' shapes as they are now, and finds their touches. */
void sim_generator_detect(sim_contact_generator *generator, sim_piece *const *pieces, size_t count);

/* The same again, when pieces have broken, thawed or woken but none has moved. Only the pairs that
 * have changed are tested. */
void sim_generator_update(sim_contact_generator *generator, sim_piece *const *pieces, size_t count);

/* After the step: looks again along the paths that the pieces really took. If one ran into
 * something that it was not expected to come near, adds those touches and returns true. */
bool sim_generator_find_missed(sim_contact_generator *generator);

/* The touches, and the joints of the pieces that are awake. The pieces must be as they were when
 * the survey was taken. */
void sim_generator_contacts(const sim_contact_generator *generator, sim_contacts *contacts);
void sim_generator_free(sim_contact_generator *generator);

#endif
