/* Where a solid piece is overloaded, and the cracks that follow. */
#ifndef SIM_FRACTURE_CRITERION_H
#define SIM_FRACTURE_CRITERION_H

#include "fracture/response.h"
#include "fracture/stress_field.h"

/* The most overloaded point for which an interface stands. */
typedef struct {
    double overload; /* 1 at the limit */
    fem_vec3 point, normal;
    uint32_t face;
    bool crushed; /* by compression, which a crack does not relieve */
} sim_crack_site;

typedef struct {
    const sim_piece *piece;
    bool is_impact;  /* the stress is the peak of one, so only brittle faces count */
    bool is_sudden;  /* the step is too short for a crack to relieve all of the piece */
    double energy;   /* that cracks can draw on [J] */
    double punching; /* the share of an impact's stopping that falls to the striker */
    /* Contacts that act at points of the mesh. The stress within this radius and depth of one [m]
     * is that of the mesh, and does not count. */
    sim_point_loads contacts;
    double radius, depth;

    double peak;           /* the greatest overload */
    sim_crack_site *sites; /* by interface */
    bool *held;            /* by node of the body: a pin or a grip has it */
    bool *overloaded;      /* by face: one of its own nodes is */
} sim_overload;

static inline bool sim_overload_may_open(const sim_overload *overload, const sim_crack_face *face)
{
    return overload->is_impact ? face->brittle : sim_crack_face_breaks(face);
}

/* Overloads under `least` are not looked for. Unless it is an impact, this sets the energy too. */
void sim_overload_find(sim_overload *overload, const sim_stress_field *field, double least);
void sim_overload_free(sim_overload *overload);

/* Adds the marked faces that open. */
void sim_overload_cut(fem_indices *marks, const sim_overload *overload);

#endif
