/* A contact or a joint between two pieces, constant through one step. */
#ifndef SIM_CONSTRAINT_CONTACT_H
#define SIM_CONSTRAINT_CONTACT_H

#include "model/piece.h"

enum { SIM_SIDE_NODES = 3 * FEM_TET_NODES }; /* three vertices, each in a tet */

typedef struct {
    uint32_t node;
    float weight;
} sim_side_node;

typedef struct {
    sim_piece *piece; /* NULL for the floor, or a point of the world */
    fem_vec3 arm;     /* from the piece's centre, in world axes [m] */
    size_t node_count;
    const sim_side_node *nodes;
} sim_side;

/* Side 0 gets the impulse and side 1 its opposite. Vectors are in the contact's own axes. */
typedef struct sim_contact {
    sim_side sides[2];
    fem_mat3 axes;               /* rows: the normal, and two tangents */
    fem_vec3 gap;                /* of side 0 from side 1 [m] */
    fem_vec3 kinematic_velocity; /* the relative velocity of kinematic sides [m/s] */
    fem_vec3 point;              /* in the world */
    float heights[2]; /* of each centre, over the plane through the other side's point [m] */
    double friction, restitution;
    bool has_restitution; /* the user has given it, so it is the whole bounce */
    double max_force;     /* above 0 for a joint: the largest force it can give [N] */
    double stiffness;     /* above 0 for a spring of the penalty floor [N/m] */

    /* Of a joint's row. One that is one-sided only pushes side 0 along its first axis. */
    uint32_t joint;
    bool one_sided, breaks, has_spin;
    double span;           /* between the ends of a rope, or 0 [m] */
    fem_vec3 spin;         /* with which its axes turn, if it has one [rad/s] */
    fem_vec3 acceleration; /* of the gap, from that turning [m/s^2] */

    bool bridged; /* one arm reaches across the gap */
    uint64_t feature;
} sim_contact;

/* A list, with the memory of its sides' nodes. */
typedef struct {
    sim_contact *items;
    size_t count, capacity;
    fem_pool nodes;
} sim_contacts;

void sim_contacts_free(sim_contacts *contacts);

/* Joints are numbered down from the highest feature. */
#define SIM_FIRST_JOINT_FEATURE (UINT64_MAX - UINT32_MAX)

/* Adds `share` of a point to the side's nodes, which are kept in `buffer`. */
void sim_side_add(sim_side *side, sim_side_node buffer[SIM_SIDE_NODES],
                  const sim_node_weights *point, float share);

static inline bool sim_side_moves(const sim_side *side)
{
    return side->piece && side->piece->motion_type != SIM_KINEMATIC;
}

/* Whether its frame answers to forces. */
static inline bool sim_side_is_dynamic(const sim_side *side)
{
    return side->piece && side->piece->motion_type == SIM_DYNAMIC;
}

static inline bool sim_contact_is_joint(const sim_contact *contact)
{
    return contact->max_force > 0;
}

/* Whether prescribed motion moves it, or has done: no force can stop that. */
static inline bool sim_side_is_driven(const sim_side *side)
{
    return side->piece &&
           (side->piece->body->placement.move_count > 0 || side->piece->body->animation ||
            (!sim_side_moves(side) && sim_piece_top_speed(side->piece) > 0));
}

/* Of a side's point between steps, in the world; 0 if that is prescribed. */
fem_vec3 sim_side_velocity(const sim_side *side);

/* The depth that cannot be seen [m]. */
double sim_contact_tolerance(const sim_contact *contact);

/* The depth at which a step is taken again [m]. */
double sim_contact_deep(const sim_contact *contact);

/* The velocity of side 0's point from side 1's between steps, in the contact's axes. */
fem_vec3 sim_contact_velocity(const sim_contact *contact);

/* The same in the world, with a dynamic piece's centre in place of its point. */
fem_vec3 sim_contact_bulk_velocity(const sim_contact *contact);

static inline bool sim_contact_is_on_fabric(const sim_contact *contact)
{
    const sim_piece *a = contact->sides[0].piece, *b = contact->sides[1].piece;
    return (a && sim_body_is_fabric(a->body)) || (b && sim_body_is_fabric(b->body));
}

/* Whether it is between two fragments of one solid. */
static inline bool sim_contact_joins_fragments(const sim_contact *contact)
{
    const sim_piece *a = contact->sides[0].piece, *b = contact->sides[1].piece;
    return a && b && a != b && a->body == b->body && a->crack_walls.count > 0;
}

/* The side whose piece caches the contact. */
static inline int sim_contact_owner(const sim_contact *contact)
{
    return sim_side_moves(&contact->sides[0]) ? 0 : 1;
}

/* Whether two contacts are of the same kind, between the same pieces in the same order. */
static inline bool sim_same_pair(const sim_contact *a, const sim_contact *b)
{
    return a->sides[0].piece == b->sides[0].piece && a->sides[1].piece == b->sides[1].piece &&
           sim_contact_is_joint(a) == sim_contact_is_joint(b);
}

/* Warm start: adds the last step's forces on side 0, for all the contacts of one pair. The force of
 * a contact that is gone passes to the nearest, as when a ball rolls on to the next triangle.
 * Returns how many were passed on, and sets the speed of the pair's impact. */
size_t sim_contacts_warm_start(fem_vec3 *forces, double *impact_speed, const sim_contact *contacts,
                               size_t count);

/* The force on side 0 that is cached for this very feature, in the world; or 0. */
fem_vec3 sim_contact_last_force(const sim_contact *contact);

/* Caches a contact's forces, which are in the world. Sort the piece's cache after the last. */
void sim_contact_cache_add(const sim_contact *contact, fem_vec3 force, fem_vec3 mean_force,
                           double impact_speed);
void sim_contact_cache_sort(sim_piece *piece);

#endif
