#include "fracture/ejection.h"

/* The largest fraction of the lost energy that is returned. The rest goes into cracks and heat. */
static const double RETURNED = 0.1;

typedef struct {
    sim_piece *piece;
    fem_vec3 velocity; /* to be added [m/s] */
} boost;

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

/* For each free fragment that has ejected masses, their mass-weighted mean velocity. */
static boost *gather_boosts(sim_ejection *ejection, size_t *count)
{
    sim_body *body = ejection->body;
    boost *boosts = FEM_NEW(boost, body->pieces.count);
    for (size_t i = 0; i < ejection->masses.count; i++) {
        const sim_ejected_mass *m = &ejection->masses.items[i];
        uint32_t p =
            body->topology.node_pieces[fem_mesh_element(&body->topology.mesh, m->element)[0]];
        boost *b = &boosts[p];
        b->piece = body->pieces.items[p];
        b->velocity = fem_add_scaled(b->velocity, m->mass / b->piece->mass, m->velocity);
    }
    for (size_t p = 0; p < body->pieces.count; p++)
        if (boosts[p].piece && boosts[p].piece->motion_type == SIM_DYNAMIC)
            boosts[(*count)++] = boosts[p];
    return boosts;
}

static fem_mat3 world_inertia(const sim_piece *piece)
{
    return fem_mat_rotate(piece->state.rotation, piece->state.inertia);
}

/* Subtracts the fragments' common rigid motion, and returns its spin [rad/s]. */
static fem_vec3 remove_rigid_motion(boost *boosts, size_t count)
{
    fem_vec3 centre = {0}, velocity = {0}, momentum = {0};
    fem_mat3 inertia = {0};
    double mass = 0;
    for (const boost *b = boosts; b < boosts + count; b++) {
        mass += b->piece->mass;
        double share = b->piece->mass / mass;
        centre = fem_add_scaled(centre, share, fem_sub(b->piece->state.centre, centre));
        velocity = fem_add_scaled(velocity, share, fem_sub(b->velocity, velocity));
    }
    for (const boost *b = boosts; b < boosts + count; b++) {
        fem_vec3 arm = fem_sub(b->piece->state.centre, centre);
        momentum = fem_add_scaled(momentum, b->piece->mass, fem_cross(arm, b->velocity));
        inertia =
            fem_mat_add_scaled(inertia, b->piece->mass, sim_inertia_of(fem_mat_outer(arm, arm)));
        inertia = fem_mat_add_scaled(inertia, 1, world_inertia(b->piece));
    }
    fem_vec3 spin = mass > 0 ? fem_mat_apply(fem_mat_inverse(inertia), momentum) : momentum;
    for (boost *b = boosts; b < boosts + count; b++) {
        fem_vec3 arm = fem_sub(b->piece->state.centre, centre);
        b->velocity = fem_sub(fem_sub(b->velocity, velocity), fem_cross(spin, arm));
    }
    return spin;
}

/* The largest scale s <= 1 of the boosts whose energy a s^2 + b s is within the budget. */
static double largest_scale(const boost *boosts, size_t count, fem_vec3 spin, double budget)
{
    double a = 0, b = 0;
    for (size_t p = 0; p < count; p++) {
        const sim_piece *piece = boosts[p].piece;
        fem_vec3 impulse = fem_scale(boosts[p].velocity, piece->mass);
        fem_vec3 moment = fem_mat_apply(world_inertia(piece), spin);
        a += (fem_dot(impulse, boosts[p].velocity) + fem_dot(moment, spin)) / 2;
        b += fem_dot(impulse, piece->state.velocity) + fem_dot(moment, piece->state.spin);
    }
    return budget > 0 && a > 0 ? fem_min((sqrt(b * b + 4 * a * budget) - b) / (2 * a), 1) : 0;
}

void sim_ejection_apply(sim_ejection *ejection, fem_vec3 gravity)
{
    size_t count = 0;
    boost *boosts = gather_boosts(ejection, &count);
    fem_vec3 spin = fem_scale(remove_rigid_motion(boosts, count), -1);
    double budget = RETURNED * (ejection->energy - energy_of(ejection, gravity));
    double scale = largest_scale(boosts, count, spin, budget);
    spin = fem_scale(spin, scale);
    for (boost *b = boosts; b < boosts + count; b++) {
        sim_piece_state *state = &b->piece->state;
        fem_vec3 moment = fem_mat_apply(world_inertia(b->piece), spin);
        state->velocity = fem_add_scaled(state->velocity, scale, b->velocity);
        state->spin = fem_add(state->spin, spin);
        state->angular_momentum = fem_add(state->angular_momentum, moment);
    }
    fem_free(boosts);
}

void sim_ejection_free(sim_ejection *ejection)
{
    fem_free(ejection->masses.items);
    fem_free(ejection->bodies.items);
}
