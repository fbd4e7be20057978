/* Impacts that are over within a step. The step spreads their impulse over its whole length and
 * misses their stress, so that is found beforehand from the piece's linear response. */
#ifndef SIM_FRACTURE_IMPACT_H
#define SIM_FRACTURE_IMPACT_H

#include "constraint/contact.h"
#include "fracture/response.h"

/* A contact that will close in the coming step. */
typedef struct {
    const sim_contact *contact;
    double speed;  /* of approach [m/s] */
    double mass;   /* effective, along the normal [kg] */
    double energy; /* mass speed^2 / 2 [J] */
} sim_impact;

/* Has no energy if the contact is not expected to close. */
sim_impact sim_impact_of(const sim_contact *contact, double step);

/* Whether the piece vibrates too fast for steps of this length to resolve an impact's stress. */
bool sim_impact_is_unresolved(const sim_piece *piece, double step);

/* The sides of contacts that a piece has, each as 2 * contact + side. */
typedef struct {
    const sim_contact *contacts;
    fem_indices sides;
} sim_piece_contacts;

/* The hardest blow on a piece in the coming step. */
typedef struct {
    const sim_contact *contact; /* the first to close */
    int side;                   /* the piece's */
    sim_point_loads loads;      /* those that close with it, which share a unit force */
    double speed;               /* [m/s] */
    double striker;             /* the other side's inverse mass [1/kg] */
    double hertz;               /* the force over the indentation to the power 3/2 */
    double crushing;            /* the energy that a crushed corner takes, over F^(3/2) */
    double energy;              /* [J] */
    double force, rate;         /* its peak [N], and pi over its duration [1/s] */
} sim_blow;

/* Also gives the response its supports. The force and the rate are those for a rigid piece, and the
 * energy is 0 if there is no blow. fem_free() the loads. */
sim_blow sim_blow_find(sim_response *response, sim_piece_contacts own, double strength,
                       double step);

/* What is left for cracks [J]. */
static inline double sim_blow_elastic_energy(const sim_blow *blow)
{
    return fem_max(blow->energy - blow->crushing * pow(blow->force, 1.5), 0);
}

/* Solves the response, which has been built, for a unit force at the blow's true rate. */
void sim_blow_solve(sim_blow *blow, sim_response *response);

/* As sim_piece_extents, but no thicker than a shell's wall or than a solid's volume allows [m]. */
fem_vec3 sim_piece_section(const sim_piece *piece);

/* Of the material at a piece's first node. */
const fem_material *sim_piece_material(const sim_piece *piece);

#endif
