/* A contact or a joint between two pieces, as it stays through one step. */
#ifndef FEMSTEP_CONTACT_CONTACT_H
#define FEMSTEP_CONTACT_CONTACT_H

#include "world/piece.h"

enum { FEM_SIDE_NODES = 12 }; /* three vertices, each in a tet */

typedef struct {
    fem_piece *piece; /* NULL for the floor, or a point of the world */
    fem_vec3 arm;     /* from the piece's centre, in world axes [m] */
    uint32_t node_count;
    uint32_t nodes[FEM_SIDE_NODES];
    float weights[FEM_SIDE_NODES];
} fem_side;

/* Side 0 gets the impulse and side 1 its opposite. Vectors are in the contact's own axes. */
typedef struct {
    fem_side sides[2];
    fem_mat3 axes;  /* rows: the normal, and two tangents */
    fem_vec3 gap;   /* of side 0 from side 1 [m] */
    fem_vec3 drift; /* the velocity that is prescribed, of driven sides [m/s] */
    fem_vec3 point; /* in the world */
    double friction, restitution;
    double strength;  /* above 0 for a joint: the largest force it can give [N] */
    double stiffness; /* above 0 for a spring of the penalty floor [N/m] */
    bool glued;       /* it is a joint, or a touch between two bodies that have one */
    uint64_t feature;
} fem_contact;

typedef FEM_LIST(fem_contact) fem_contacts;

/* Joints are numbered down from the highest feature. */
#define FEM_FIRST_JOINT_FEATURE (UINT64_MAX - UINT32_MAX)

/* Adds `share` of a point that follows four nodes. */
void fem_side_add(fem_side *side, const uint32_t nodes[4], const float weights[4], float share);

static inline bool fem_side_moves(const fem_side *side)
{
    return side->piece && side->piece->freedom != FEM_DRIVEN;
}

/* The velocity of side 0's point from side 1's between steps, in the contact's axes. */
fem_vec3 fem_contact_velocity(const fem_contact *contact);

/* The side whose piece remembers the contact, and the key under which it does. */
static inline int fem_contact_keeper(const fem_contact *contact)
{
    return fem_side_moves(&contact->sides[0]) ? 0 : 1;
}

/* Whether two contacts are of the same kind, between the same pieces in the same order. */
static inline bool fem_same_pair(const fem_contact *a, const fem_contact *b)
{
    return a->sides[0].piece == b->sides[0].piece && a->sides[1].piece == b->sides[1].piece &&
           (a->strength > 0) == (b->strength > 0);
}

/* Adds the forces on side 0 in the last step, for all the contacts of one pair. That of a contact
 * which is gone passes to the nearest, as when a ball rolls on to the next triangle. */
void fem_contacts_recall(fem_vec3 *forces, const fem_contact *contacts, size_t count);

/* Adds a memory; sort the piece's memories after the last. */
void fem_contact_remember(const fem_contact *contact, fem_vec3 force, fem_vec3 mean_force);
void fem_memories_sort(fem_piece *piece);

#endif
