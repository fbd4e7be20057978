/* What pulls a shell apart: a strain at each node, from its deformation or from a blow. */
#ifndef SIM_FRACTURE_SHELL_STRAIN_H
#define SIM_FRACTURE_SHELL_STRAIN_H

#include "fracture/impact.h"
#include "fracture/tear_graph.h"

typedef struct {
    fem_vec3 way; /* of the major strain: unit, and in the wall */
    double major, minor;
    double
        relief; /* how far a crack here unloads the wall; less under a blow that overloads it [m] */
    double
        sudden; /* for a blow: the major strain before any crack, which drives them all; else 0 */
} sim_principal_strain;

/* The strain along a unit direction in the wall. */
static inline double sim_strain_along(const sim_principal_strain *pull, fem_vec3 direction)
{
    double cosine = fem_dot(pull->way, direction);
    return pull->minor + (pull->major - pull->minor) * cosine * cosine;
}

/* Sets the principal strains, given the strains along `first`, along normal x first, and half the
 * shear between those. */
void sim_principal_strain_set(sim_principal_strain *pull, fem_vec3 normal, fem_vec3 first,
                              double along, double across, double shear);

static inline bool sim_piece_deforms(const sim_piece *piece)
{
    return piece->flex && !piece->state.sleep_group;
}

/* Sets the pulls, by node, of the member's pieces that deform: the strain on the side of the wall
 * that is stretched more. */
void sim_shell_strains(sim_principal_strain *pulls, const sim_body *body);

/* Whether the wall answers a blow too fast for a step to show it. */
bool sim_shell_impact_is_hidden(const sim_piece *piece, double step);

/* Sets the pulls of a piece's nodes as they will peak under a blow on it, which is shared with
 * those of the `contacts` that land at the same moment. Returns false if that cannot start a crack.
 */
bool sim_shell_impact_strains(sim_principal_strain *pulls, const sim_piece *piece,
                              sim_impact impact, const sim_contacts *contacts, double step);

#endif
