/* Contact generation: gives the pieces' shapes to the collision code, and turns its contact points
 * into contacts on their nodes. */
#ifndef SIM_CONSTRAINT_CONTACT_GENERATION_H
#define SIM_CONSTRAINT_CONTACT_GENERATION_H

#include "constraint/joints.h"
#include "model/stats.h"

/* Distinguishes a piece from any that has replaced it. All 0 for the floor. */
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
    bool keeps_manifolds; /* only the search of the whole world may */
    double elapsed;       /* since the motion of kinematic pieces was set [s] */

    size_t shape_count;
    sim_shape *shapes;
    sim_piece **pieces;  /* of each shape; NULL for the floor */
    fem_vec3 **vertices; /* of each flex's shape, and then their velocities */
    sim_shape_version *versions;
    sim_contact_points points;
    fem_pool pool;
} sim_contact_generator;

/* Takes the pieces' shapes as they are now, and finds their contact points. */
void sim_generator_detect(sim_contact_generator *generator, sim_piece *const *pieces, size_t count);

/* The same again, when pieces have broken, thawed or woken but none has moved. Only the pairs that
 * have changed are tested. */
void sim_generator_update(sim_contact_generator *generator, sim_piece *const *pieces, size_t count);

/* After the solve: detects collisions along the paths that the pieces really took. If one hit
 * something that had no contact, adds those contact points. */
void sim_generator_find_missed(sim_contact_generator *generator);

/* Finds where the pieces overlap as they lie now, and frees the generator. `groups` has each one's
 * skip_group, and the floor's is 1. */
sim_contacts sim_generator_overlaps(sim_contact_generator *generator, const sim_pieces *pieces,
                                    const uint32_t *groups);

/* Makes contacts of the points, and of the joints of awake pieces. The pieces must be as they were
 * at the detection. */
void sim_generator_contacts(sim_contact_generator *generator, sim_contacts *contacts);
void sim_generator_free(sim_contact_generator *generator);

#endif
