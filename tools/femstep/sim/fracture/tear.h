/* A tear in the making: the sides that open in one split. */
#ifndef SIM_FRACTURE_TEAR_H
#define SIM_FRACTURE_TEAR_H

#include "fracture/shell_strain.h"
#include "fracture/split.h"

typedef struct {
    sim_body *body;
    const sim_tear_graph *weave;
    size_t open_count;
    uint8_t *open; /* by side; all of a ring alike */
    uint8_t *cuts; /* by node: how many of its edges are open */

    /* By node: the nearest point of the true line of the crack that passes it, if `aimed`. */
    fem_vec3 *aims;
    bool *aimed;
} sim_tear;

sim_tear sim_tear_new(sim_body *body);
void sim_tear_free(sim_tear *rent);
void sim_tear_set(sim_tear *rent, uint32_t side, bool open);

/* Opens the cracks that the pulls drive, in the shell's style. It changes the pulls. */
void sim_tear_grow(sim_tear *rent, sim_principal_strain *pulls);

/* The same for the sides of patterns. */
void sim_tear_grow_pattern(sim_tear *rent, const sim_principal_strain *pulls);

/* Slides the nodes of the new cracks along the wall, onto a smooth line. `mesh` has its own copies
 * of the actor's nodes, thickness and inner wall. The pieces' nodes get the motion that the wall
 * has at their new places, and are listed in `slid`. */
void sim_tear_remesh(const sim_tear *rent, fem_mesh *mesh, fem_indices *slid);

/* Adds the split that gives each fan of faces round a node a node of its own. False if the open
 * sides part nothing. */
bool sim_tear_split(const sim_tear *rent, sim_splits *splits);

/* A crack that has run past `count` edges in one split is driven this much harder: its stress
 * intensity grows as the root of its length (Griffith, 1921). A ductile one is blunt. */
static inline double sim_tear_drive(const sim_tear *rent, uint32_t node, size_t count)
{
    const double concentration = 0.6;
    double snap = rent->weave->nodes[node].snap;
    return (1 + concentration * snap) * sqrt(1 + snap * (double)count / 2);
}

#endif
