/* The principal strains at a shell's nodes, from its deformation or from an impact. */
#ifndef SIM_FRACTURE_SHELL_STRAIN_H
#define SIM_FRACTURE_SHELL_STRAIN_H

#include "fracture/response.h"
#include "fracture/tear_graph.h"

/* Principal strains. Those of shell FEM are its principal stresses over Young's modulus. */
typedef struct {
    fem_vec3 direction; /* of the major strain: unit, and in the wall */
    double major, minor;
    double relief_radius; /* within which a crack here unloads the wall [m] */
    double impact_strain; /* what drives a tip in an impact, whatever has cracked; else 0 */
} sim_strain;

/* The strain along a unit direction in the wall. */
static inline double sim_strain_along(const sim_strain *e, fem_vec3 direction)
{
    double cosine = fem_dot(e->direction, direction);
    return e->minor + (e->major - e->minor) * cosine * cosine;
}

/* Sets the principal strains, given the strains along `first`, along normal x first, and half the
 * shear between those. */
void sim_strain_set(sim_strain *e, fem_vec3 normal, fem_vec3 first, double along, double across,
                    double shear);

static inline bool sim_piece_deforms(const sim_piece *piece)
{
    return piece->flex && !piece->state.sleep_group;
}

/* By node, on the more stretched surface; 0 in pieces that do not deform. fem_free() it. */
sim_strain *sim_shell_strains(const sim_body *body);

/* Sets them at the nodes of a response's piece, for `force` times its load, in a blow of that
 * energy. Returns the greatest over the shell's least limit. */
double sim_shell_response_strains(sim_strain *strains, const sim_response *response, double force,
                                  double energy);

/* The greatest share of its limit that any side has. */
double sim_shell_overload(const sim_tear_graph *graph, const sim_strain *strains);

#endif
