#include "fracture/ejection.h"

/* The largest fraction of the lost energy that is returned. The rest goes into cracks and heat. */
static const double RETURNED = 0.1;

typedef struct {
    sim_piece *piece; /* NULL if it is not a free fragment of the ejection */
    fem_vec3 velocity;
} velocity_change;

void sim_ejection_add_body(sim_ejection *ejection, const sim_body *body)
{
    for (size_t i = 0; i < ejection->bodies.count; i++)
        if (ejection->bodies.items[i] == body)
            return;
    FEM_PUSH(ejection->bodies, body);
}

/* The kinetic energy of the free pieces' rigid motion, plus their potential energy [J]. */
static double energy_of(const sim_ejection *ejection, fem_vec3 gravity)
{
    double energy = 0;
    for (size_t i = 0; i < ejection->bodies.count; i++)
        for (size_t p = 0; p < ejection->bodies.items[i]->pieces.count; p++) {
            const sim_piece *piece = ejection->bodies.items[i]->pieces.items[p];
            const sim_piece_state *state = &piece->state;
            if (piece->motion_type == SIM_DYNAMIC)
                energy += piece->mass * (fem_dot(state->velocity, state->velocity) / 2 -
                                         fem_dot(gravity, state->centre)) +
                          fem_dot(state->spin, state->angular_momentum) / 2;
        }
    return energy;
}

void sim_ejection_begin(sim_ejection *ejection, fem_vec3 gravity)
{
    ejection->energy = energy_of(ejection, gravity);
}

/* One for each piece of the body: the mass-weighted mean of its ejected masses. */
static velocity_change *gather_changes(const sim_ejection *ejection)
{
    const sim_body *body = ejection->body;
    velocity_change *changes = FEM_NEW(velocity_change, body->pieces.count);
    for (size_t i = 0; i < ejection->masses.count; i++) {
        const sim_ejected_mass *ejected = &ejection->masses.items[i];
        uint32_t number =
            body->topology.node_pieces[fem_mesh_element(&body->topology.mesh, ejected->element)[0]];
        sim_piece *piece = body->pieces.items[number];
        if (piece->motion_type == SIM_DYNAMIC)
            changes[number] = (velocity_change){piece, fem_add_scaled(changes[number].velocity,
                                                                      ejected->mass / piece->mass,
                                                                      ejected->velocity)};
    }
    return changes;
}

/* Subtracts the fragments' common rigid motion, and returns its spin [rad/s]. */
static fem_vec3 remove_rigid_motion(velocity_change *changes, size_t count)
{
    fem_vec3 centre = {0}, velocity = {0}, momentum = {0};
    fem_mat3 moment = {0};
    double mass = 0;
    for (size_t p = 0; p < count; p++)
        if (changes[p].piece) {
            mass += changes[p].piece->mass;
            double share = changes[p].piece->mass / mass;
            centre = fem_add_scaled(centre, share, fem_sub(changes[p].piece->state.centre, centre));
            velocity = fem_add_scaled(velocity, share, fem_sub(changes[p].velocity, velocity));
        }
    for (size_t p = 0; p < count; p++)
        if (changes[p].piece) {
            const sim_piece *piece = changes[p].piece;
            fem_vec3 arm = fem_sub(piece->state.centre, centre);
            momentum = fem_add_scaled(momentum, piece->mass, fem_cross(arm, changes[p].velocity));
            moment =
                fem_mat_add_scaled(moment, piece->mass, sim_inertia_of(fem_mat_outer(arm, arm)));
            moment = fem_mat_add_scaled(
                moment, 1, fem_mat_rotate(piece->state.rotation, piece->state.inertia));
        }
    fem_vec3 spin = mass > 0 ? fem_mat_apply(fem_mat_inverse(moment), momentum) : momentum;
    for (size_t p = 0; p < count; p++)
        if (changes[p].piece)
            changes[p].velocity =
                fem_sub(fem_sub(changes[p].velocity, velocity),
                        fem_cross(spin, fem_sub(changes[p].piece->state.centre, centre)));
    return spin;
}

static fem_vec3 angular_momentum_of(const sim_piece *piece, fem_vec3 spin)
{
    return fem_mat_apply(fem_mat_rotate(piece->state.rotation, piece->state.inertia), spin);
}

/* The largest scale s <= 1 of the changes whose energy a s^2 + b s is within the budget. */
static double share_within_budget(const velocity_change *changes, size_t count, fem_vec3 spin,
                                  double budget)
{
    double a = 0, b = 0;
    for (size_t p = 0; p < count; p++) {
        const sim_piece *piece = changes[p].piece;
        if (!piece)
            continue;
        fem_vec3 impulse = fem_scale(changes[p].velocity, piece->mass),
                 moment = angular_momentum_of(piece, spin);
        a += (fem_dot(impulse, changes[p].velocity) + fem_dot(moment, spin)) / 2;
        b += fem_dot(impulse, piece->state.velocity) + fem_dot(moment, piece->state.spin);
    }
    if (!(budget > 0 && a > 0))
        return 0;
    return fem_min((sqrt(b * b + 4 * a * budget) - b) / (2 * a), 1);
}

void sim_ejection_apply(const sim_ejection *ejection, fem_vec3 gravity)
{
    size_t count = ejection->body->pieces.count;
    velocity_change *changes = gather_changes(ejection);
    fem_vec3 spin = fem_scale(remove_rigid_motion(changes, count), -1);
    double share = share_within_budget(
        changes, count, spin, RETURNED * (ejection->energy - energy_of(ejection, gravity)));
    spin = fem_scale(spin, share);
    for (size_t p = 0; p < count; p++) {
        if (!changes[p].piece)
            continue;
        sim_piece_state *state = &changes[p].piece->state;
        state->velocity = fem_add_scaled(state->velocity, share, changes[p].velocity);
        state->spin = fem_add(state->spin, spin);
        state->angular_momentum =
            fem_add(state->angular_momentum, angular_momentum_of(changes[p].piece, spin));
    }
    fem_free(changes);
}

void sim_ejection_free(sim_ejection *ejection)
{
    fem_free(ejection->masses.items);
    fem_free(ejection->bodies.items);
}
