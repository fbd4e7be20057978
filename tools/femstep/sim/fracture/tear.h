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

sim_tear sim_tear_new(sim_body *body);
void sim_tear_free(sim_tear *tear);
void sim_tear_set(sim_tear *tear, uint32_t side, bool open);

/* Grows roaming cracks, in the shell's style, and relieves the strains around them. */
void sim_tear_grow(sim_tear *tear, sim_principal_strain *strains);

/* Grows cracks along the sides that a pattern marks. */
void sim_tear_grow_pattern(sim_tear *tear, const sim_principal_strain *strains);

/* Relocates the nodes of the new cracks along the wall, onto a smooth line, and lists them in
 * `slid`. `mesh` has its own copies of the body's nodes, thickness and inner wall. In the pieces'
 * flexes, their displacements and velocities are interpolated at the new positions. */
void sim_tear_remesh(const sim_tear *tear, fem_mesh *mesh, fem_indices *slid);

/* Adds the split that gives each fan of faces at a node its own node. False if no node divides. */
bool sim_tear_split(const sim_tear *tear, sim_splits *splits);

/* The factor on the strain at a tip that has advanced `count` edges in one split: stress intensity
 * grows as the root of crack length (Griffith, 1921). A ductile tip is blunt. */
static inline double sim_tear_intensity(const sim_tear *tear, uint32_t node, size_t count)
{
    const double concentration = 0.6;
    double brittleness = tear->graph->nodes[node].brittleness;
    return (1 + concentration * brittleness) * sqrt(1 + brittleness * (double)count / 2);
}

#endif
