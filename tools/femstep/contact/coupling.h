/* An island's contacts through the stages of one step.
 *
 * Each stage solves for the whole impulse since the start of the step, under the condition that
 * the gap is not negative where that stage leaves the explicit position. An impact is thus not
 * extrapolated, which would make energy, while a lasting contact keeps the integrator's order.
 *
 * A contact on a solid is an augmented Lagrangian: it yields a little around an anchor impulse,
 * which is the last step's and is moved while the yielding is more than can be seen. */
#ifndef FEMSTEP_CONTACT_COUPLING_H
#define FEMSTEP_CONTACT_COUPLING_H

#include "contact/lone.h"

/* A lasting force counts as the mass that it would give this acceleration [m/s^2]. */
#define FEM_USUAL_ACCELERATION 20.0

/* What changes in a contact during a step. Vectors are in the contact's axes. */
typedef struct {
    fem_float4_mat3 to_contact[2],
        to_piece[2];  /* between those axes and each side's, with its sign */
    fem_float4 rigid; /* the velocity if there were no impulses and no deformation */
    fem_float4 bias;  /* what the gap adds to that */
    fem_float4 last;  /* the impulse that the last stage found */
    fem_float4 spent; /* the part of it that the solids' explicit velocities already hold */
    fem_vec3 gap;
    fem_float4_mat3 rigid_mobility; /* the velocity from a unit impulse, through rigid motion */
    float mobility[2];              /* of each side as a rigid body, at most [1/kg] */
    float own_yield; /* the part of the row's compliance that comes from the solids */
    float resolved;  /* 1 if the step follows the softer side's vibration, 0 if it cannot */
    float visible;   /* the speed of yielding that would show [m/s] */
    float load;      /* the lasting force on a contact of its pair [N] */
    float burden;    /* the mass that its pair carries, in units of the heavier of the two */
    uint32_t crowd;  /* how many contacts of its pair were taken to push */
    float approach;  /* the normal velocity at the start of the step */
    fem_grip tied;   /* as the preconditioners know it */
} fem_link;

struct fem_coupling {
    size_t count;
    size_t linked_count; /* the rows from here on move no frame, so one sweep solves them */
    fem_lone_rows lone;  /* the last of those */
    const fem_contact *contacts;
    fem_link *links;
    fem_row *rows;
    fem_vec3 *recalled;      /* each contact's force in the last step */
    fem_response *responses; /* 1 + each mover's slot; the first is for what does not move */
    double heaviest;         /* of the pieces [kg] */
    bool direct;             /* the pieces are few enough for a direct solve */
    float tolerance;         /* [m/s] */
    fem_pool pool;
};

void fem_coupling_start(fem_island *island, const fem_contact *contacts, size_t count);

/* Poses the stage's contacts, and solves them for the guess. */
void fem_coupling_begin_stage(fem_island *island);

/* Solves them for the solids' current z, and sets the solids' pushes. */
void fem_coupling_respond(fem_island *island);

/* If a contact has yielded visibly, moves the anchors, responds and returns true. */
bool fem_coupling_tighten(fem_island *island);

/* Hands the impulses to the movers. */
void fem_coupling_end_stage(fem_island *island);

/* Applies restitution, books the impulses, and releases the coupling. */
void fem_coupling_finish(fem_island *island);

/* Sets each solid mover's ties from its pins and from the contacts that now push. */
void fem_ties_collect(fem_island *island);

/* Whether the contacts have changed enough to collect them again, `age` evaluations later.
 * `overshot` says that the last step was too long. */
bool fem_ties_outdated(const fem_island *island, size_t age, bool overshot);

#endif
