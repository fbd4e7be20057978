/* What pulls a shell apart: a strain at each node, from its deformation or from a blow. */
#ifndef FEMSTEP_TEARING_PULL_H
#define FEMSTEP_TEARING_PULL_H

#include "fracture/impact.h"
#include "tearing/weave.h"

typedef struct {
    fem_vec3 way; /* of the major strain: unit, and in the wall */
    double major, minor;
    double
        relief; /* how far a crack here unloads the wall; less under a blow that overloads it [m] */
    double
        sudden; /* for a blow: the major strain before any crack, which drives them all; else 0 */
} fem_pull;

/* The strain along a unit direction in the wall. */
static inline double fem_pull_along(const fem_pull *pull, fem_vec3 direction)
{
    double cosine = fem_dot(pull->way, direction);
    return pull->minor + (pull->major - pull->minor) * cosine * cosine;
}

/* Sets the principal strains, given the strains along `first`, along normal x first, and half the
 * shear between those. */
void fem_pull_set(fem_pull *pull, fem_vec3 normal, fem_vec3 first, double along, double across,
                  double shear);

static inline bool fem_piece_deforms(const fem_piece *piece)
{
    return piece->solid && !piece->motion.sleep_group;
}

/* Sets the pulls, by node, of the member's pieces that deform: the strain on the side of the wall
 * that is stretched more. */
void fem_pulls_of_strain(fem_pull *pulls, const fem_member *member);

/* Whether the wall answers a blow too fast for a step to show it. */
bool fem_blow_is_hidden(const fem_piece *piece, double step);

/* Sets the pulls of a piece's nodes as they will peak under a blow on it, which is shared with
 * those of the `contacts` that land at the same moment. Returns false if that cannot start a crack.
 */
bool fem_pulls_of_blow(fem_pull *pulls, const fem_piece *piece, fem_blow blow,
                       const fem_contacts *contacts, double step);

#endif
