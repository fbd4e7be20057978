#include "fracture/state_transfer.h"

#include "base/rotation.h"
#include "elements/viscoelasticity.h"
#include "fracture/fragments.h"
#include "fracture/graph.h"
#include "fracture/rigidify.h"
#include "mechanics/spring_network.h"
#include "model/boundary.h"

#include <string.h>

/* A point load splits a lump at this many times its strength and its squared radius of gyration. */
static const double CRUSHING = 6;

static bool may_be_rigid(const sim_state_transfer *transfer, uint32_t number,
                         const sim_flex *parent)
{
    const sim_body *body = transfer->body;
    fem_indices nodes = sim_group(&transfer->partition.nodes, number);
    fem_indices tets = sim_group(&transfer->partition.elements, number);
    bool only_cracked = tets.count == sim_flex_element_count(parent);
    if (only_cracked || body->fragments == SIM_FRAGMENTS_DEFORMABLE)
        return false;
    for (size_t i = 0; i < nodes.count; i++)
        if (sim_boundary_has_node(body, nodes.items[i]))
            return false;
    for (size_t i = 0; i < tets.count && parent->model->plastic; i++) {
        const fem_material *material = fem_element_material(&body->asset->materials, tets.items[i]);
        if (material->yield > 0 || material->creep > 0)
            return false;
    }
    return true;
}

/* The old frame, moved to the new centre. */
static void inherit_frame(sim_piece *piece, const sim_piece *parent)
{
    const sim_piece_state *from = &parent->state;
    sim_piece_state *state = &piece->state;
    fem_vec3 arm = fem_mat_apply(from->rotation, fem_sub(piece->rest_centre, parent->rest_centre));
    state->rotation = from->rotation;
    state->centre = fem_add(from->centre, arm);
    state->velocity = fem_add(from->velocity, fem_cross(from->spin, arm));
    state->spin = from->spin;
}

static void inherit_flex(const sim_state_transfer *transfer, sim_flex *flex, const sim_flex *parent)
{
    size_t outer = sim_flex_outer_count(flex); /* then rotations, or the inner wall */
    for (size_t n = 0; n < flex->model->row_count; n++) {
        size_t old = n / outer * sim_flex_outer_count(parent) +
                     transfer->node_numbers[flex->model->nodes[n % outer]];
        flex->state.u[n] = parent->state.u[old];
        flex->state.d[n] = parent->state.d[old];
    }
    size_t per_tet = sim_points_per_tet(flex->model);
    for (size_t p = 0; p < sim_flex_point_count(flex) && flex->model->plastic; p++) {
        size_t old = transfer->element_numbers[flex->model->elements[p / per_tet]];
        fem_plastic plastic;
        if (sim_plasticity_get(parent, per_tet * old + p % per_tet, &plastic))
            sim_plasticity_put(flex, p, &plastic);
    }
    sim_history_inherit(flex, parent, transfer->element_numbers);
}

/* Gives a rigid piece the pose that fits its nodes best, and their momentum. */
static void set_rigid(const sim_state_transfer *transfer, sim_piece *piece, fem_indices nodes,
                      const sim_flex *parent)
{
    const sim_body *body = transfer->body;
    sim_piece_state *state = &piece->state;
    fem_vec3 spin = fem_mat_apply_transposed(state->rotation, state->spin);
    fem_vec3 shift = {0}, velocity = {0}, momentum = {0};
    fem_mat3 fit = {0};
    size_t layers = parent->model->inner_count ? 2 : 1;
    for (size_t i = 0; i < layers * nodes.count; i++) {
        uint32_t node = nodes.items[i / layers];
        size_t old = transfer->node_numbers[node] + i % layers * parent->model->inner_count;
        double mass = body->topology.node_masses[node] / (double)layers;
        fem_vec3 rest = fem_sub(i % layers ? fem_inner_layer_position(&body->topology.mesh, node)
                                           : body->topology.mesh.nodes[node],
                                piece->rest_centre);
        fem_vec3 arm = fem_add(rest, fem_from_float4(parent->state.u[old]));
        fem_vec3 own = fem_add(fem_cross(spin, arm), fem_from_float4(parent->state.d[old]));
        shift = fem_add_scaled(shift, mass / piece->mass, arm);
        velocity = fem_add_scaled(velocity, mass / piece->mass, own);
        momentum = fem_add_scaled(momentum, mass, fem_cross(arm, own));
        fit = fem_mat_add_scaled(fit, mass, fem_mat_outer(arm, rest));
    }
    momentum = fem_add_scaled(momentum, -piece->mass, fem_cross(shift, velocity));
    momentum = fem_mat_apply(state->rotation, momentum);
    state->centre = fem_add(state->centre, fem_mat_apply(state->rotation, shift));
    state->velocity = fem_add(state->velocity, fem_mat_apply(state->rotation, velocity));
    state->rotation = fem_mat_mul(state->rotation, fem_rotation_nearest(fit));
    state->spin = fem_mat_apply(sim_piece_inverse_inertia(piece), momentum);
}

sim_piece *sim_fragment_new(sim_state_transfer *transfer, uint32_t number, const sim_piece *parent)
{
    sim_piece *piece = sim_piece_new(transfer->body, &transfer->partition, number);
    inherit_frame(piece, parent);
    const sim_fracture_graph *graph = transfer->body->model->graph;
    if (graph && isfinite(graph->min_strength))
        piece->crushing_force = CRUSHING * graph->min_strength * pow(piece->gyration_radius, 2);
    const sim_flex *shape = sim_piece_flex(parent);
    if (shape && sim_fragment_is_stiff(piece, transfer->step) &&
        may_be_rigid(transfer, number, shape)) {
        set_rigid(transfer, piece, sim_group(&transfer->partition.nodes, number), shape);
    } else if (shape) {
        sim_piece_add_flex(piece, &transfer->partition, number);
        inherit_flex(transfer, piece->flex, shape);
    }
    sim_piece_update_collider(piece, &transfer->partition, number);
    sim_boundary_apply(piece, transfer->body->state.grip_time);
    if (piece->fully_pinned && sim_fragment_stays_put(piece, transfer->step)) {
        /* Its stress would go stale, so it is left with none. */
        memset(piece->flex->state.u, 0, piece->flex->model->row_count * sizeof(fem_float4));
        sim_piece_freeze(piece, &transfer->partition);
    }
    return piece;
}
