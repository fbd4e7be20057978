#include "model/piece.h"

#include "elements/node_rotation.h"
#include "model/animation.h"

sim_piece *sim_piece_new(sim_body *body, const sim_partition *partition, uint32_t number)
{
    const sim_model *model = body->model;
    fem_indices nodes = sim_group(&partition->nodes, number);
    sim_mass_properties own = body->topology.split_count == 0
                                  ? model->properties[number]
                                  : sim_mass_of_nodes(model, &body->topology, nodes);
    sim_piece *piece = FEM_NEW(sim_piece, 1);
    *piece = (sim_piece){body,
                         (uint64_t)(body->index + 1) << 32,
                         .mass = own.mass,
                         .gyration_radius = own.gyration_radius,
                         .bounding_radius = own.bounding_radius,
                         .frequency = HUGE_VAL,
                         .tolerance =
                             SIM_DEPTH_SHARE * fem_max(own.bounding_radius, model->gyration_radius),
                         .rest_centre = own.rest_centre,
                         .state = {fem_mat_identity(), own.rest_centre, .inertia = own.inertia}};
    if (nodes.count == 0)
        return piece;
    const uint32_t *corner = nodes.items;
    while (body->topology.node_origins[*corner] >= body->asset->mesh.node_count)
        corner++;
    piece->id += *corner;
    /* The lowest frequency of a solid goes as 1 / size. A shell's is of bending, and goes as its
     * square. */
    piece->frequency =
        body->asset->materials.frequency * model->gyration_radius / own.gyration_radius;
    if (sim_body_is_shell(body))
        piece->frequency *= model->gyration_radius / own.gyration_radius;
    return piece;
}

void sim_piece_add_flex(sim_piece *piece, const sim_partition *partition, uint32_t number)
{
    sim_body *body = piece->body;
    sim_flex_model *own = NULL;
    if (body->topology.split_count > 0) {
        sim_flex_source source =
            sim_flex_source_of(body->model, &body->topology, partition, number);
        source.rest_centre = piece->rest_centre;
        source.numbers = body->node_numbers;
        source.threads = body->threads;
        own = sim_flex_model_new(&source);
    }
    piece->flex = sim_flex_new(own ? own : body->model->flexes[number]);
    piece->flex->own_model = own;
    body->model->add_preconditioner(piece->flex);
}

void sim_piece_free(sim_piece *piece)
{
    if (!piece)
        return;
    sim_flex_free(sim_piece_flex(piece));
    if (piece->collider)
        sim_collider_free(piece->collider);
    fem_free(piece->bindings);
    fem_free(piece->crack_walls.items);
    fem_free(piece->contact_cache.items);
    sim_kept_manifolds_free(&piece->manifolds);
    fem_free(piece->reactions.items);
    fem_free(piece->impulses.items);
    fem_free(piece->supports.items);
    fem_free(piece->loads.items);
    for (int level = 0; level < SIM_SNAPSHOT_LEVELS; level++) {
        fem_free(piece->snapshots[level].contacts.items);
        fem_free(piece->snapshots[level].nodes.items);
    }
    fem_free(piece);
}

static fem_vec3 node_arm(const sim_flex *flex, size_t n)
{
    return fem_add(fem_from_float4(flex->model->rest[n]), fem_from_float4(flex->state.u[n]));
}

/* The rotation of the rest shape that fits the nodes best. Sets their centre of mass. */
static fem_mat3 best_fit(const sim_piece *piece, fem_vec3 *centre)
{
    const sim_flex *flex = piece->flex;
    const sim_flex_model *model = flex->model;
    fem_mat3 fit = {0};
    *centre = fem_vec(0, 0, 0);
    for (size_t n = 0; n < model->node_count; n++) {
        *centre = fem_add_scaled(*centre, model->masses[n] / piece->mass,
                                 fem_from_float4(flex->state.u[n]));
        fit = fem_mat_add_scaled(fit, model->masses[n],
                                 fem_mat_outer(node_arm(flex, n), fem_from_float4(model->rest[n])));
    }
    return piece->body->model->law->objective ? fem_rotation_nearest(fit) : fem_mat_identity();
}

/* Moves the frame to that fit. */
static void fit_frame(sim_piece *piece)
{
    sim_flex *flex = piece->flex;
    const sim_flex_model *model = flex->model;
    sim_piece_state *state = &piece->state;
    fem_vec3 shift;
    fem_mat3 turn = best_fit(piece, &shift);
    for (size_t n = 0; n < model->node_count; n++) {
        fem_vec3 arm = fem_mat_apply_transposed(turn, fem_sub(node_arm(flex, n), shift));
        flex->state.u[n] = fem_float4_from(fem_sub(arm, fem_from_float4(model->rest[n])));
        flex->state.d[n] =
            fem_float4_from(fem_mat_apply_transposed(turn, fem_from_float4(flex->state.d[n])));
    }
    sim_rotations_reframe(flex, turn);
    shift = fem_mat_apply(state->rotation, shift);
    state->centre = fem_add(state->centre, shift);
    state->velocity = sim_frame_velocity(state, shift);
    state->rotation = fem_mat_mul(state->rotation, turn);
}

/* Moves a rigid velocity, in the piece's axes, from the nodes to the frame. */
static void transfer_velocity(sim_piece *piece, sim_spatial velocity)
{
    sim_flex *flex = piece->flex;
    sim_piece_state *state = &piece->state;
    for (size_t n = 0; n < flex->model->node_count; n++) {
        fem_vec3 rigid = fem_add(velocity.linear, fem_cross(velocity.angular, node_arm(flex, n)));
        flex->state.d[n] = fem_float4_from(fem_sub(fem_from_float4(flex->state.d[n]), rigid));
    }
    sim_rotations_remove_spin(flex, velocity.angular);
    state->velocity = fem_add(state->velocity, fem_mat_apply(state->rotation, velocity.linear));
    state->spin = fem_add(state->spin, fem_mat_apply(state->rotation, velocity.angular));
}

static void reframe_flex(sim_piece *piece)
{
    sim_flex *flex = piece->flex;
    sim_piece_state *state = &piece->state;
    if (piece->motion_type == SIM_DYNAMIC) {
        fit_frame(piece);
        fem_mat3 second_moment = {0};
        sim_spatial momentum = {0};
        for (size_t n = 0; n < flex->model->node_count; n++) {
            fem_vec3 arm = node_arm(flex, n),
                     linear = fem_scale(fem_from_float4(flex->state.d[n]), flex->model->masses[n]);
            second_moment =
                fem_mat_add_scaled(second_moment, flex->model->masses[n], fem_mat_outer(arm, arm));
            momentum.linear = fem_add(momentum.linear, linear);
            momentum.angular = fem_add(momentum.angular, fem_cross(arm, linear));
        }
        state->inertia = sim_inertia_of(second_moment);
        transfer_velocity(
            piece, (sim_spatial){fem_scale(momentum.linear, 1 / piece->mass),
                                 fem_mat_apply(fem_mat_inverse(state->inertia), momentum.angular)});
    } else {
        fem_mat3 back = fem_mat_scale(fem_mat_transpose(state->rotation), -1);
        transfer_velocity(piece, (sim_spatial){fem_mat_apply(back, state->velocity),
                                               fem_mat_apply(back, state->spin)});
        state->velocity = state->spin = fem_vec(0, 0, 0);
    }
    for (size_t n = 0; n < flex->model->row_count; n++) {
        flex->state.z[n] = flex->state.u[n];
        flex->state.trend[n] =
            piece->motion_type == SIM_CONSTRAINED ? fem_float4_all(0) : flex->state.d[n];
    }
}

void sim_piece_reframe(sim_piece *piece)
{
    sim_piece_state *state = &piece->state;
    piece->nodes_saved = false;
    if (piece->flex)
        reframe_flex(piece);
    state->angular_momentum =
        fem_mat_apply(fem_mat_rotate(state->rotation, state->inertia), state->spin);
}

fem_pose sim_piece_pose(const sim_piece *piece)
{
    const sim_piece_state *state = &piece->state;
    fem_vec3 arm = fem_mat_apply(state->rotation, fem_scale(piece->rest_centre, -1));
    return (fem_pose){state->rotation, fem_add(state->centre, arm), sim_frame_velocity(state, arm),
                      state->spin};
}

fem_vec3 sim_piece_momentum(const sim_piece *piece)
{
    const sim_flex *flex = piece->flex;
    if (!flex || piece->motion_type == SIM_DYNAMIC)
        return fem_scale(piece->state.velocity, piece->mass);
    fem_vec3 sum = {0};
    for (size_t b = 0; b < flex->model->block_count; b++) {
        fem_float4 part = {0};
        for (size_t n = flex->work.blocks[b].first; n < flex->work.blocks[b].end; n++)
            part += flex->model->masses[n] * flex->state.d[n];
        sum = fem_add(sum, fem_from_float4(part));
    }
    return fem_mat_apply(piece->state.rotation, sum);
}

void sim_piece_scale_motion(sim_piece *piece, double factor)
{
    sim_piece_state *state = &piece->state;
    state->velocity = fem_scale(state->velocity, factor);
    state->spin = fem_scale(state->spin, factor);
    state->angular_momentum = fem_scale(state->angular_momentum, factor);
    piece->nodes_saved = false;
}

double sim_piece_nodal_speed(const sim_piece *piece)
{
    float square = 0;
    for (size_t n = 0; piece->flex && n < piece->flex->model->node_count; n++) {
        float own = fem_float4_sum(piece->flex->state.d[n] * piece->flex->state.d[n]);
        square = FEM_MAX(square, own);
    }
    return sqrtf(square);
}

double sim_piece_top_speed(const sim_piece *piece)
{
    bool plays = sim_body_is_animated_obstacle(piece->body);
    return (plays ? piece->body->animation->speed : sim_piece_nodal_speed(piece)) +
           fem_length(piece->state.velocity) +
           piece->bounding_radius * fem_length(piece->state.spin);
}

double sim_piece_total_load(const sim_piece *piece, fem_vec3 gravity)
{
    double load = piece->mass * fem_length(gravity);
    for (size_t i = 0; i < piece->loads.count; i++)
        load += fem_length(piece->loads.items[i].force) +
                fem_length(piece->loads.items[i].torque) / piece->gyration_radius;
    return load;
}

double sim_piece_wave_speed(const sim_piece *piece)
{
    const fem_materials *materials = &piece->body->asset->materials;
    double minimum = HUGE_VAL;
    for (size_t i = 0; i < materials->count; i++)
        minimum = fem_min(minimum, materials->table[i].young / materials->table[i].density);
    return sqrt(minimum);
}

/* A bar in bending yields at BENDING_SHARE of the energy V yield^2 / (2 E) at which it does in
 * tension. A bulky solid is dented by the work of pressing a hollow of HOLLOW_SHARE of one tet's
 * volume against a pressure of 3 yield. */
static const double BENDING_SHARE = 1.0 / 9, HOLLOW_SHARE = 0.2;

double sim_denting_energy(const sim_piece *piece)
{
    const fem_materials *materials = &piece->body->asset->materials;
    double minimum = HUGE_VAL;
    for (size_t i = 0; i < materials->count; i++) {
        const fem_material *material = &materials->table[i];
        double volume = piece->mass / material->density, yield = material->yield;
        double bending = BENDING_SHARE * volume * yield * yield / (2 * material->young);
        double hollow =
            HOLLOW_SHARE * volume / (double)sim_flex_point_count(sim_piece_flex(piece)) * 3 * yield;
        if (yield > 0)
            minimum = fem_min(minimum, fem_min(bending, hollow));
    }
    return minimum;
}

bool sim_piece_realign(sim_piece *piece, double step)
{
    const double max_turn = 0.05; /* [rad] */
    fem_vec3 centre;
    if (piece->motion_type != SIM_CONSTRAINED || piece->frequency * step < SIM_STIFF_PHASE ||
        fem_mat_trace(best_fit(piece, &centre)) > 3 - max_turn * max_turn)
        return false;
    fit_frame(piece);
    sim_piece_reframe(piece);
    piece->flex->work.factored_inertia = 0;
    return true;
}

double sim_piece_spread(const sim_piece *piece, fem_vec3 direction)
{
    fem_vec3 own = sim_piece_to_local(piece, direction);
    const fem_mat3 inertia = piece->state.inertia;
    return sqrt(fem_max(fem_mat_trace(inertia) / 2 - fem_dot(own, fem_mat_apply(inertia, own)), 0) /
                piece->mass);
}
