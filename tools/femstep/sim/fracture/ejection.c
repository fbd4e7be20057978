#include "fracture/ejection.h"

/* The most that is handed back, as a share of the loss. The rest has gone into cracks and heat. */
static const double RETURNED = 0.1;

typedef struct {
    sim_piece *piece; /* NULL if it is not a free fragment of the burst */
    fem_vec3 velocity;
} kick;

void sim_ejection_involve(sim_ejection *burst, const sim_body *body)
{
    for (size_t i = 0; i < burst->parties.count; i++)
        if (burst->parties.items[i] == body)
            return;
    FEM_PUSH(burst->parties, body);
}

/* Of the rigid motion of the parties' free pieces, and of their height. */
static double energy_of(const sim_ejection *burst, fem_vec3 gravity)
{
    double energy = 0;
    for (size_t i = 0; i < burst->parties.count; i++)
        for (size_t p = 0; p < burst->parties.items[i]->pieces.count; p++) {
            const sim_piece *piece = burst->parties.items[i]->pieces.items[p];
            const sim_piece_state *state = &piece->state;
            if (piece->motion_type == SIM_DYNAMIC)
                energy += piece->mass * (fem_dot(state->velocity, state->velocity) / 2 -
                                         fem_dot(gravity, state->centre)) +
                          fem_dot(state->spin, state->angular_momentum) / 2;
        }
    return energy;
}

void sim_ejection_begin(sim_ejection *burst, fem_vec3 gravity)
{
    burst->energy = energy_of(burst, gravity);
}

/* One for each piece of the member: the mean over its parts. */
static kick *gather_kicks(const sim_ejection *burst)
{
    const sim_body *body = burst->body;
    kick *kicks = FEM_NEW(kick, body->pieces.count);
    for (size_t i = 0; i < burst->sprays.count; i++) {
        const sim_ejected_mass *spray = &burst->sprays.items[i];
        uint32_t number =
            body->topology.node_pieces[fem_mesh_element(&body->topology.mesh, spray->element)[0]];
        sim_piece *piece = body->pieces.items[number];
        if (piece->motion_type == SIM_DYNAMIC)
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
            centre = fem_add_scaled(centre, share, fem_sub(kicks[p].piece->state.centre, centre));
            velocity = fem_add_scaled(velocity, share, fem_sub(kicks[p].velocity, velocity));
        }
    for (size_t p = 0; p < count; p++)
        if (kicks[p].piece) {
            const sim_piece *piece = kicks[p].piece;
            fem_vec3 arm = fem_sub(piece->state.centre, centre);
            momentum = fem_add_scaled(momentum, piece->mass, fem_cross(arm, kicks[p].velocity));
            moment =
                fem_mat_add_scaled(moment, piece->mass, sim_inertia_of(fem_mat_outer(arm, arm)));
            moment = fem_mat_add_scaled(
                moment, 1, fem_mat_rotate(piece->state.rotation, piece->state.inertia));
        }
    fem_vec3 spin = mass > 0 ? fem_mat_apply(fem_mat_inverse(moment), momentum) : momentum;
    for (size_t p = 0; p < count; p++)
        if (kicks[p].piece)
            kicks[p].velocity =
                fem_sub(fem_sub(kicks[p].velocity, velocity),
                        fem_cross(spin, fem_sub(kicks[p].piece->state.centre, centre)));
    return spin;
}

static fem_vec3 turning_momentum(const sim_piece *piece, fem_vec3 spin)
{
    return fem_mat_apply(fem_mat_rotate(piece->state.rotation, piece->state.inertia), spin);
}

/* The largest share s of the kicks, up to 1, whose energy a s^2 + b s is within the budget. */
static double affordable(const kick *kicks, size_t count, fem_vec3 spin, double budget)
{
    double a = 0, b = 0;
    for (size_t p = 0; p < count; p++) {
        const sim_piece *piece = kicks[p].piece;
        if (!piece)
            continue;
        fem_vec3 push = fem_scale(kicks[p].velocity, piece->mass),
                 twist = turning_momentum(piece, spin);
        a += (fem_dot(push, kicks[p].velocity) + fem_dot(twist, spin)) / 2;
        b += fem_dot(push, piece->state.velocity) + fem_dot(twist, piece->state.spin);
    }
    if (!(budget > 0 && a > 0))
        return 0;
    return fem_min((sqrt(b * b + 4 * a * budget) - b) / (2 * a), 1);
}

void sim_ejection_apply(const sim_ejection *burst, fem_vec3 gravity)
{
    size_t count = burst->body->pieces.count;
    kick *kicks = gather_kicks(burst);
    fem_vec3 spin = fem_scale(balance(kicks, count), -1);
    double share =
        affordable(kicks, count, spin, RETURNED * (burst->energy - energy_of(burst, gravity)));
    spin = fem_scale(spin, share);
    for (size_t p = 0; p < count; p++) {
        if (!kicks[p].piece)
            continue;
        sim_piece_state *state = &kicks[p].piece->state;
        state->velocity = fem_add_scaled(state->velocity, share, kicks[p].velocity);
        state->spin = fem_add(state->spin, spin);
        state->angular_momentum =
            fem_add(state->angular_momentum, turning_momentum(kicks[p].piece, spin));
    }
    fem_free(kicks);
}

void sim_ejection_free(sim_ejection *burst)
{
    fem_free(burst->sprays.items);
    fem_free(burst->parties.items);
}
