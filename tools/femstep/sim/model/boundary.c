#include "model/boundary.h"

#include "body/quadratic.h"
#include "elements/pressure_load.h"
#include "mechanics/tie.h"
#include "model/animation.h"
#include "model/prescribed.h"

#include <string.h>

enum { HAS_TIE = 16 }; /* among the pinned axes of a node: a tie holds one of its tets */

static void distribute_forces(sim_body *body)
{
    const fem_placement *place = &body->placement;
    const double *masses = body->topology.node_masses;
    double *totals = FEM_NEW(double, place->force_count);
    bool *shared = FEM_NEW(bool, place->force_count);
    body->accelerations = FEM_NEW(fem_vec3, body->topology.mesh.node_count);
    for (size_t i = 0; i < place->forced_count; i++) {
        totals[place->forced[i][1]] += masses[place->forced[i][0]];
        shared[place->forced[i][1]] |= place->forced_shares && place->forced_shares[i] != 0;
    }
    for (size_t i = 0; i < place->forced_count; i++) {
        uint32_t node = place->forced[i][0], force = place->forced[i][1];
        double per_mass = place->forced_shares && shared[force]
                              ? place->forced_shares[i] / masses[node]
                              : 1 / totals[force];
        body->accelerations[node] =
            fem_add_scaled(body->accelerations[node], per_mass, place->forces[force]);
    }
    fem_free(shared);
    fem_free(totals);
}

/* Edges start straight. */
static void offset_edges(sim_body *body)
{
    const fem_mesh *mesh = &body->topology.mesh;
    fem_placement *place = &body->placement;
    body->offsets = FEM_NEW(fem_vec3, mesh->node_count);
    for (size_t t = 0; t < mesh->tet_count; t++)
        for (int i = 0; i < 16; i++) {
            int node = FEM_NODE_BETWEEN[i / 4][i % 4];
            body->offsets[node < 4 ? mesh->tets[t][node] : mesh->edges[t][node - 4]] = fem_scale(
                fem_add(place->offsets[mesh->tets[t][i / 4]], place->offsets[mesh->tets[t][i % 4]]),
                0.5);
        }
    place->offsets = body->offsets;
    place->offset_count = mesh->node_count;
}

static bool is_held(const sim_body *body, size_t origin)
{
    return body->pinned_axes[origin] || body->grips.start[origin] < body->grips.start[origin + 1];
}

void sim_boundary_index(sim_body *body)
{
    const fem_placement *place = &body->placement;
    const fem_mesh *mesh = &body->topology.mesh;
    size_t node_count = FEM_MAX(mesh->node_count, 1) + place->tie_count;
    body->pinned_axes = FEM_NEW(uint8_t, node_count);
    for (size_t i = 0; i < place->pin_count; i++)
        body->pinned_axes[place->pins[i][0]] |= (uint8_t)place->pins[i][1];
    uint32_t *nodes = FEM_NEW(uint32_t, place->prescribed_count);
    for (size_t i = 0; i < place->prescribed_count; i++)
        nodes[i] = place->prescribed[i][0];
    body->grips = fem_groups_by_label(nodes, place->prescribed_count, node_count);
    fem_free(nodes);
    if (place->move_keys)
        body->chords = FEM_NEW(sim_path_chord, place->move_count);
    if (place->force_count > 0 && body->topology.node_masses)
        distribute_forces(body);
    for (size_t i = 0; i < place->tie_count; i++)
        for (int c = 0; c < 4 && is_held(body, mesh->node_count + i); c++)
            body->pinned_axes[mesh->tets[place->tie_tets[i]][c]] |= HAS_TIE;
    if (place->offsets && mesh->edges)
        offset_edges(body);
}

static bool is_released(const fem_prescribed_motion *move, double time)
{
    return move->release >= 0 && time >= move->release;
}

size_t sim_boundary_released(const sim_body *body, double time)
{
    size_t count = body->placement.wake > 0 && time >= body->placement.wake;
    for (size_t i = 0; i < body->placement.move_count; i++)
        count += is_released(&body->placement.moves[i], time);
    return count;
}

static bool is_gripped(const sim_body *body, uint32_t origin, double time)
{
    for (size_t i = body->grips.start[origin]; i < body->grips.start[origin + 1]; i++)
        if (!is_released(sim_grip_move(body, i), time))
            return true;
    return false;
}

bool sim_boundary_has_node(const sim_body *body, uint32_t node)
{
    uint32_t origin = body->topology.node_origins[node];
    return is_held(body, origin) ||
           (sim_node_follows(body, origin) && body->animation->frequencies[origin] != 0) ||
           (body->accelerations && fem_length(body->accelerations[origin]) > 0);
}

bool sim_boundary_pending(const sim_piece *piece, double time)
{
    const fem_placement *place = &piece->body->placement;
    for (size_t i = 0; piece->gripped && i < place->move_count; i++)
        if (time < fem_max(place->moves[i].end, place->moves[i].release))
            return true;
    for (size_t i = 0; i < place->pressure_load_count; i++)
        if (time < fem_max(place->pressure_loads[i].end, place->pressure_loads[i].release))
            return true;
    return sim_animation_pending(piece->body, time);
}

static uint32_t hold_origin(const sim_piece *piece, size_t hold)
{
    const sim_flex *flex = piece->flex;
    return hold < flex->pin_count ? sim_node_origin(piece, flex->pins[hold].node)
                                  : flex->ties[hold - flex->pin_count].origin;
}

fem_vec3 sim_hold_rest(const sim_piece *piece, size_t hold)
{
    const sim_flex *flex = piece->flex;
    return hold < flex->pin_count ? sim_flex_rest_point(flex->model, &piece->body->topology.mesh,
                                                        flex->pins[hold].node)
                                  : flex->ties[hold - flex->pin_count].rest;
}

fem_vec3 sim_hold_target(const sim_piece *piece, size_t hold, sim_step_time when)
{
    const sim_body *body = piece->body;
    size_t pins = piece->flex->pin_count;
    uint32_t origin = hold_origin(piece, hold);
    fem_pose pose = sim_prescribed_pose(body, origin, when);
    if (sim_node_follows(body, origin) && !(body->pinned_axes[origin] & FEM_ALL_AXES))
        return sim_prescribed_point(
            body, origin, &pose,
            sim_animation_point(body->animation, origin, when.start + when.share * when.step));
    return sim_prescribed_point(
        body, origin, &pose,
        hold < pins ? fem_initial_position(&body->placement, origin, sim_hold_rest(piece, hold))
                    : piece->flex->ties[hold - pins].start);
}

fem_vec3 sim_hold_velocity(const sim_piece *piece, size_t hold, sim_step_time when)
{
    fem_vec3 from = sim_hold_target(piece, hold, (sim_step_time){when.start, when.step, 0});
    fem_vec3 to = sim_hold_target(piece, hold, (sim_step_time){when.start, when.step, 1});
    return fem_scale(fem_sub(to, from), 1 / when.step);
}

static uint32_t row_origin(const sim_piece *piece, size_t row)
{
    size_t count = piece->flex->model->node_count;
    return sim_node_origin(piece, row < count ? row : row - count);
}

static bool clamp_is_stationary(const sim_piece *piece, const sim_pin *clamp)
{
    return piece->body->pinned_axes[row_origin(piece, clamp->node)] & FEM_FIXED_ROTATION;
}

fem_mat3 sim_clamp_target(const sim_piece *piece, const sim_pin *clamp, sim_step_time when)
{
    fem_mat3 target =
        clamp_is_stationary(piece, clamp)
            ? piece->body->placement.rotation
            : sim_prescribed_pose(piece->body, row_origin(piece, clamp->node), when).rotation;
    return fem_mat_mul(fem_mat_transpose(piece->state.rotation), target);
}

void sim_pins_orient(sim_piece *piece)
{
    sim_flex *flex = piece->flex;
    fem_float4_mat3 by_axes[FEM_ALL_AXES + 1];
    for (uint32_t axes = 0; axes <= FEM_ALL_AXES; axes++)
        by_axes[axes] = fem_float4_mat_from(sim_axes_projection(piece->state.rotation, axes));
    for (size_t p = 0; p < flex->pin_count; p++)
        flex->pins[p].free = by_axes[flex->pins[p].axes ^ FEM_ALL_AXES];
    for (size_t t = 0; t < flex->tie_count; t++)
        flex->ties[t].fixed = by_axes[flex->ties[t].axes];
    flex->work.frame = piece->state.rotation;
}

/* Whether the stationary pins resist every translation and rotation. A rotation that they leave
 * free, once the best translation is added to it, is a null vector of this sum. */
static bool is_fully_pinned(const sim_piece *piece)
{
    const sim_flex *flex = piece->flex;
    const fem_mat3 placed = piece->body->placement.rotation;
    fem_mat3 resistance = {0}, axes;
    for (int i = 0; i < 3; i++) {
        fem_vec3 axis = fem_mat_identity().row[i], sum = {0};
        double count = 0;
        for (size_t p = 0; p < sim_hold_count(flex); p++)
            if (piece->body->pinned_axes[hold_origin(piece, p)] >> i & 1) {
                fem_vec3 rest = fem_from_float4(sim_hold_value(flex, p, flex->model->rest));
                fem_vec3 lever = fem_cross(fem_mat_apply(placed, rest), axis);
                resistance = fem_mat_add_scaled(resistance, 1, fem_mat_outer(lever, lever));
                sum = fem_add(sum, lever);
                count++;
            }
        if (count == 0)
            return false;
        resistance = fem_mat_add_scaled(resistance, -1 / count, fem_mat_outer(sum, sum));
    }
    for (size_t c = 0; c < flex->clamp_count; c++)
        if (clamp_is_stationary(piece, &flex->pins[flex->pin_count + c]))
            return true;
    return fem_mat_eigen(resistance, &axes).z >
           1e-8 * piece->bounding_radius * piece->bounding_radius;
}

static sim_tie tie_at(const sim_piece *piece, uint32_t tet, fem_barycentric point)
{
    const sim_body *body = piece->body;
    const fem_mesh *mesh = &body->topology.mesh;
    sim_tie tie = {.rest = fem_tet_rest_point(mesh, tet, point),
                   .stiffness = (float)fem_tie_stiffness(mesh, &body->asset->materials, tet)};
    tie.at = sim_body_weights(body, tet, tie.rest);
    tie.start = tie.rest;
    for (uint32_t i = 0; i < tie.at.count && body->offsets; i++)
        tie.start = fem_add_scaled(tie.start, tie.at.weights[i],
                                   body->offsets[sim_node_origin(piece, tie.at.nodes[i])]);
    return tie;
}

static void apply_ties(sim_piece *piece, double time)
{
    const sim_body *body = piece->body;
    const fem_placement *place = &body->placement;
    sim_flex *flex = piece->flex;
    FEM_LIST(sim_tie) ties = {0};
    for (uint32_t i = 0; i < place->tie_count; i++) {
        uint32_t origin = place->quadratic_nodes + i, tet = place->tie_tets[i];
        bool gripped = is_gripped(body, origin, time);
        uint32_t axes = gripped ? FEM_ALL_AXES : body->pinned_axes[origin];
        if (!axes ||
            body->topology.node_pieces[body->topology.mesh.tets[tet][0]] != sim_piece_number(piece))
            continue;
        piece->gripped |= gripped;
        fem_barycentric points[FEM_TET_POINTS];
        fem_measure_points(points, &place->tie_measures[i]);
        for (int q = 0; q < FEM_TET_POINTS; q++) {
            FEM_PUSH(ties, tie_at(piece, tet, points[q]));
            ties.items[ties.count - 1].origin = origin;
            ties.items[ties.count - 1].axes = axes;
        }
    }
    for (uint32_t n = 0; body->animation && n < sim_flex_outer_count(flex); n++) {
        uint32_t origin = sim_node_origin(piece, n);
        double rate = 2 * FEM_PI * body->animation->frequencies[origin];
        if (!(rate > 0))
            continue;
        piece->gripped = true;
        FEM_PUSH(ties, (sim_tie){.at = {.count = 1, .nodes = {n}, .weights = {1}},
                                 .rest = sim_flex_rest_point(flex->model, &body->topology.mesh, n),
                                 .stiffness = (float)(flex->model->masses[n] * rate * rate),
                                 .origin = origin,
                                 .axes = FEM_ALL_AXES});
    }
    fem_free(flex->ties);
    flex->ties = ties.items;
    flex->tie_count = ties.count;
    if (flex->work.tie_gradients)
        memset(flex->work.tie_gradients, 0, flex->model->node_count * sizeof(fem_float4));
    else if (ties.count > 0)
        flex->work.tie_gradients = FEM_TAKE(&flex->pool, fem_float4, flex->model->node_count);
}

static void apply_to_flex(sim_piece *piece, double time)
{
    const sim_body *body = piece->body;
    sim_flex *flex = piece->flex;
    FEM_LIST(sim_pin) pins = {0};
    flex->clamp_count = 0;
    piece->gripped = false;
    for (uint32_t n = 0; n < flex->model->row_count; n++) {
        sim_block *block = &flex->work.blocks[n / SIM_BLOCK_NODES];
        uint32_t origin = row_origin(piece, n), pinned = body->pinned_axes[origin];
        bool gripped = is_gripped(body, origin, time), is_rotation = n >= flex->model->node_count;
        if (sim_node_follows(body, origin))
            gripped = n < sim_flex_outer_count(flex) && sim_node_follows_tightly(body, origin);
        if (n >= sim_flex_outer_count(flex)) /* a rotation, or the inner wall */
            pinned = pinned & FEM_FIXED_ROTATION ? FEM_ALL_AXES : 0;
        uint32_t axes = gripped ? FEM_ALL_AXES : pinned & FEM_ALL_AXES;
        flex->clamp_count += is_rotation && axes;
        piece->gripped |= gripped;
        if (n == block->first)
            block->first_pin = (uint32_t)pins.count;
        if (axes) {
            FEM_RESERVE(pins, pins.count + 1);
            pins.items[pins.count++] = (sim_pin){.node = n, .axes = axes};
        }
        block->end_pin = (uint32_t)pins.count;
        if (!is_rotation && body->accelerations && fem_length(body->accelerations[origin]) > 0)
            FEM_PUSH(piece->loads, (sim_load){n, .force = fem_scale(body->accelerations[origin],
                                                                    flex->model->masses[n])});
    }

    fem_free(flex->pins);
    flex->pins = pins.items;
    flex->pin_count = pins.count - flex->clamp_count;
    apply_ties(piece, time);
    sim_pressure_load_add(flex, &body->placement, &body->topology, sim_piece_number(piece),
                          body->node_numbers);
    flex->work.factored_inertia = 0;
    piece->fully_pinned =
        is_fully_pinned(piece) || fem_has_model(&body->asset->materials, "influence");
    if (flex->model->type->is_fabric)
        piece->motion_type = SIM_FIXED_FRAME;
    else if (pins.count + flex->tie_count == 0 && !piece->fully_pinned)
        piece->motion_type = SIM_DYNAMIC;
    else
        piece->motion_type =
            !piece->gripped && piece->fully_pinned ? SIM_FIXED_FRAME : SIM_CONSTRAINED;
    sim_piece_reframe(piece);
    sim_pins_orient(piece);
}

static void apply_to_rigid(sim_piece *piece, double time)
{
    sim_piece_state *state = &piece->state;
    const fem_placement *place = &piece->body->placement;
    for (size_t i = 0; i < place->force_count; i++)
        FEM_PUSH(piece->loads,
                 (sim_load){FEM_NONE, place->forces[i],
                            .arm = fem_sub(place->force_points[i], piece->rest_centre)});
    piece->held_axes = piece->body->pinned_axes[0];
    piece->gripped = is_gripped(piece->body, 0, time);
    bool immobile = piece->held_axes == (FEM_ALL_AXES | FEM_FIXED_ROTATION);
    piece->motion_type =
        piece->body->asset->rigid.fixed || piece->gripped || immobile ? SIM_KINEMATIC : SIM_DYNAMIC;
    for (int i = 0; i < 3; i++)
        if (piece->held_axes >> i & 1)
            state->velocity.at[i] = 0;
    if (piece->held_axes & FEM_FIXED_ROTATION)
        state->spin = fem_vec(0, 0, 0);
    sim_piece_reframe(piece);
}

void sim_boundary_apply(sim_piece *piece, double time)
{
    const sim_body *body = piece->body;
    piece->loads.count = 0;
    if (piece->flex) {
        apply_to_flex(piece, time);
    } else if (body->asset->kind == FEM_RIGID) {
        apply_to_rigid(piece, time);
    } else { /* a rigid fragment has no boundary conditions */
        sim_piece_reframe(piece);
    }
    for (size_t i = 0; i < piece->loads.count; i++)
        piece->loads.items[i].force = fem_scale(piece->loads.items[i].force, body->loading.share);
    piece->placed_load_count = piece->steady_load_count = piece->loads.count;
    if (sim_body_is_frozen(body)) {
        piece->motion_type = SIM_KINEMATIC;
        piece->state.sleep_group = SIM_FROZEN;
    }
}

sim_spatial sim_piece_load(const sim_piece *piece, fem_mat3 rotation)
{
    const sim_flex *flex = piece->flex;
    sim_spatial sum = {0};
    bool balanced = flex && flex->pressure && flex->pressure->is_balanced;
    for (size_t i = 0; i < (balanced ? piece->steady_load_count : piece->loads.count); i++) {
        const sim_load *load = &piece->loads.items[i];
        if (!flex && load->node != FEM_NONE)
            continue;
        fem_vec3 arm =
            flex ? fem_from_float4(flex->model->rest[load->node] + flex->state.z[load->node])
                 : load->arm;
        sum.linear = fem_add(sum.linear, load->force);
        sum.angular = fem_add(sum.angular, load->torque);
        sum.angular = fem_add(sum.angular, fem_cross(fem_mat_apply(rotation, arm), load->force));
    }
    return sum;
}
