#include "fracture/burst.h"

/* The most that is handed back, as a share of the loss. The rest has gone into cracks and heat. */
static const double RETURNED = 0.1;

typedef struct {
    fem_piece *piece; /* NULL if it is not a free fragment of the burst */
    fem_vec3 velocity;
} kick;

void fem_burst_involve(fem_burst *burst, const fem_member *member)
{
    for (size_t i = 0; i < burst->parties.count; i++)
        if (burst->parties.items[i] == member)
            return;
    FEM_PUSH(burst->parties, member);
}

/* Of the rigid motion of the parties' free pieces, and of their height. */
static double energy_of(const fem_burst *burst, fem_vec3 gravity)
{
    double energy = 0;
    for (size_t i = 0; i < burst->parties.count; i++)
        for (size_t p = 0; p < burst->parties.items[i]->pieces.count; p++) {
            const fem_piece *piece = burst->parties.items[i]->pieces.items[p];
            const fem_motion *motion = &piece->motion;
            if (piece->freedom == FEM_FLOATING)
                energy += piece->mass * (fem_dot(motion->velocity, motion->velocity) / 2 -
                                         fem_dot(gravity, motion->centre)) +
                          fem_dot(motion->spin, motion->momentum) / 2;
        }
    return energy;
}

void fem_burst_arm(fem_burst *burst, fem_vec3 gravity)
{
    burst->energy = energy_of(burst, gravity);
}

/* One for each piece of the member: the mean over its parts. */
static kick *gather_kicks(const fem_burst *burst)
{
    const fem_member *member = burst->member;
    kick *kicks = FEM_NEW(kick, member->pieces.count);
    for (size_t i = 0; i < burst->sprays.count; i++) {
        const fem_spray *spray = &burst->sprays.items[i];
        uint32_t number =
            member->actor->node_pieces[fem_mesh_element(&member->actor->mesh, spray->element)[0]];
        fem_piece *piece = member->pieces.items[number];
        if (piece->freedom == FEM_FLOATING)
            kicks[number] =
                (kick){piece, fem_add_scaled(kicks[number].velocity, spray->mass / piece->mass,
                                             spray->velocity)};
    }
    return kicks;
}

/* Takes out the motion that the fragments would make as one rigid body, and returns its spin. */
static fem_vec3 balance(kick *kicks, size_t count)
{
    fem_vec3 centre = {0}, velocity = {0}, momentum = {0};
    fem_mat3 moment = {0};
    double mass = 0;
    for (size_t p = 0; p < count; p++)
        if (kicks[p].piece) {
            mass += kicks[p].piece->mass;
            double share = kicks[p].piece->mass / mass;
            centre = fem_add_scaled(centre, share, fem_sub(kicks[p].piece->motion.centre, centre));
            velocity = fem_add_scaled(velocity, share, fem_sub(kicks[p].velocity, velocity));
        }
    for (size_t p = 0; p < count; p++)
        if (kicks[p].piece) {
            const fem_piece *piece = kicks[p].piece;
            fem_vec3 arm = fem_sub(piece->motion.centre, centre);
            momentum = fem_add_scaled(momentum, piece->mass, fem_cross(arm, kicks[p].velocity));
            moment =
                fem_mat_add_scaled(moment, piece->mass, fem_moment_of(fem_mat_outer(arm, arm)));
            moment = fem_mat_add_scaled(
                moment, 1, fem_mat_rotate(piece->motion.rotation, piece->motion.moment));
        }
    fem_vec3 spin = mass > 0 ? fem_mat_apply(fem_mat_inverse(moment), momentum) : momentum;
    for (size_t p = 0; p < count; p++)
        if (kicks[p].piece)
            kicks[p].velocity =
                fem_sub(fem_sub(kicks[p].velocity, velocity),
                        fem_cross(spin, fem_sub(kicks[p].piece->motion.centre, centre)));
    return spin;
}

static fem_vec3 turning_momentum(const fem_piece *piece, fem_vec3 spin)
{
    return fem_mat_apply(fem_mat_rotate(piece->motion.rotation, piece->motion.moment), spin);
}

/* The largest share s of the kicks, up to 1, whose energy a s^2 + b s is within the budget. */
static double affordable(const kick *kicks, size_t count, fem_vec3 spin, double budget)
{
    double a = 0, b = 0;
    for (size_t p = 0; p < count; p++) {
        const fem_piece *piece = kicks[p].piece;
        if (!piece)
            continue;
        fem_vec3 push = fem_scale(kicks[p].velocity, piece->mass),
                 twist = turning_momentum(piece, spin);
        a += (fem_dot(push, kicks[p].velocity) + fem_dot(twist, spin)) / 2;
        b += fem_dot(push, piece->motion.velocity) + fem_dot(twist, piece->motion.spin);
    }
    if (!(budget > 0 && a > 0))
        return 0;
    return fem_min((sqrt(b * b + 4 * a * budget) - b) / (2 * a), 1);
}

void fem_burst_release(const fem_burst *burst, fem_vec3 gravity)
{
    size_t count = burst->member->pieces.count;
    kick *kicks = gather_kicks(burst);
    fem_vec3 spin = fem_scale(balance(kicks, count), -1);
    double share =
        affordable(kicks, count, spin, RETURNED * (burst->energy - energy_of(burst, gravity)));
    spin = fem_scale(spin, share);
    for (size_t p = 0; p < count; p++) {
        if (!kicks[p].piece)
            continue;
        fem_motion *motion = &kicks[p].piece->motion;
        motion->velocity = fem_add_scaled(motion->velocity, share, kicks[p].velocity);
        motion->spin = fem_add(motion->spin, spin);
        motion->momentum = fem_add(motion->momentum, turning_momentum(kicks[p].piece, spin));
    }
    free(kicks);
}

void fem_burst_free(fem_burst *burst)
{
    free(burst->sprays.items);
    free(burst->parties.items);
}
