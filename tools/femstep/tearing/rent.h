/* A tear in the making: the sides that open in one split. */
#ifndef FEMSTEP_TEARING_RENT_H
#define FEMSTEP_TEARING_RENT_H

#include "tearing/pull.h"

typedef struct {
    fem_member *member;
    const fem_weave *weave;
    size_t open_count;
    uint8_t *open; /* by side; all of a ring alike */
    uint8_t *cuts; /* by node: how many of its edges are open */

    /* By node: the nearest point of the true line of the crack that passes it, if `aimed`. */
    fem_vec3 *aims;
    bool *aimed;
} fem_rent;

fem_rent fem_rent_new(fem_member *member);
void fem_rent_free(fem_rent *rent);
void fem_rent_set(fem_rent *rent, uint32_t side, bool open);

/* Opens the cracks that the pulls drive, in the shell's style. It changes the pulls. */
void fem_rent_run(fem_rent *rent, fem_pull *pulls);

/* The same for the sides of patterns. */
void fem_rent_spread(fem_rent *rent, const fem_pull *pulls);

/* Slides the nodes of the new cracks along the wall, onto a smooth line. `mesh` has its own copies
 * of the actor's nodes, thickness and inner wall. The pieces' nodes get the motion that the wall
 * has at their new places, and are listed in `slid`. */
void fem_rent_remesh(const fem_rent *rent, fem_mesh *mesh, fem_indices *slid);

/* Encodes the SPLT chunk that gives each fan of faces round a node a node of its own. False if the
 * open sides part nothing. */
bool fem_rent_encode(const fem_rent *rent, fem_chunk *chunk);

/* A crack that has run past `count` edges in one split is driven this much harder: its stress
 * intensity grows as the root of its length (Griffith, 1921). A ductile one is blunt. */
static inline double fem_rent_drive(const fem_rent *rent, uint32_t node, size_t count)
{
    const double concentration = 0.6;
    double snap = rent->weave->nodes[node].snap;
    return (1 + concentration * snap) * sqrt(1 + snap * (double)count / 2);
}

#endif
