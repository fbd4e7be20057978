/* A pending tear: the sides of a shell's faces that open in one split. */
#ifndef SIM_FRACTURE_TEAR_H
#define SIM_FRACTURE_TEAR_H

#include "fracture/shell_strain.h"
#include "fracture/split.h"

typedef struct {
    sim_body *body;
    const sim_tear_graph *graph;
    size_t open_count;
    uint8_t *open; /* by side; equal for all the sides at one edge */
    uint8_t *cuts; /* by node: how many of its edges are open */

    /* By node, if `has_target`: the nearest point of the ideal path of the crack through it. */
    fem_vec3 *targets;
    bool *has_target;
} sim_tear;

/* Opens the cracks that `strains` drive, which it changes, and then those that are `due`; either
 * may be NULL. Adds the split that gives each fan of faces at a node its own node, and returns
 * whether there is one. */
bool sim_shell_tear(sim_splits *splits, sim_body *body, sim_strain *strains, const bool *due);

void sim_tear_open(sim_tear *tear, uint32_t side);

/* Grows roaming cracks, in the shell's style, and relieves the strains around them. */
void sim_tear_grow(sim_tear *tear, sim_strain *strains);

/* Grows cracks along the sides that a pattern marks. */
void sim_tear_grow_pattern(sim_tear *tear, const sim_strain *strains);

/* Relocates the nodes of the new cracks along the wall, onto a smooth line, and lists them in
 * `slid`. `mesh` has its own copies of the body's nodes, thickness and inner wall. In the pieces'
 * flexes, their displacements and velocities are interpolated at the new positions. */
void sim_tear_remesh(sim_tear *tear, fem_mesh *mesh, fem_indices *slid);

/* The factor on the strain at a tip that has advanced `count` edges in one split: stress intensity
 * grows as the root of crack length (Griffith, 1921). A ductile tip is blunt. */
static inline double sim_tear_intensity(const sim_tear *tear, uint32_t node, size_t count)
{
    const sim_tear_node *own = &tear->graph->nodes[node];
    double tip =
        own->concentration > 0 ? fem_max(own->concentration, 1) : 1 + 0.6 * own->brittleness;
    return tip * sqrt(1 + own->brittleness * (double)count / 2);
}

#endif
