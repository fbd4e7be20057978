/* The broad phase: which shapes come near each other within a step. */
#ifndef SIM_COLLIDE_BROAD_PHASE_H
#define SIM_COLLIDE_BROAD_PHASE_H

#include "collide/collide.h"

/* An AABB that moves linearly from `start` to `end`. Two are disjoint if the same bound separates
 * them at both times, so only their relative motion counts. */
typedef struct {
    fem_aabb start, end;
    uint32_t children[2]; /* of a leaf: its shape, and FEM_NONE */
    bool passive;         /* all its shapes are passive */
    uint32_t skip_group;  /* that all its shapes have, if they are rigid; or 0 */
} sim_broad_node;

enum { SIM_BROAD_TASKS = 8 };
typedef FEM_LIST(uint64_t) sim_pair_keys;

/* Starts as {0}. */
typedef struct {
    FEM_LIST(sim_broad_node) nodes;
    sim_pair_keys keys, found[SIM_BROAD_TASKS]; /* scratch */
    sim_pair_keys pairs; /* lower shape << 32 | higher shape, in rising order */
} sim_broad_phase;

/* The colliders must be loaded. A shape that collides with itself is paired with itself. */
void sim_broad_phase_find(sim_broad_phase *broad, const sim_shape *shapes, size_t shape_count,
                          double step, const fem_threads *threads);
void sim_broad_phase_free(sim_broad_phase *broad);

#endif
