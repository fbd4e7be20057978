#include "model/loads.h"

/* Nodes that lie this nearly on a line take no torque about it. */
static const double LEAST_MOMENT = 1e-9;

void sim_load_add(sim_piece *piece, sim_load load)
{
    piece->loads.count = piece->steady_load_count;
    FEM_PUSH(piece->loads, load);
    piece->steady_load_count++;
}

void sim_load_add_at(sim_piece *piece, const sim_node_weights *at, fem_vec3 arm, fem_vec3 force)
{
    if (!piece->flex)
        sim_load_add(piece, (sim_load){FEM_NONE, force, .arm = arm});
    for (uint32_t i = 0; i < at->count && piece->flex; i++)
        sim_load_add(piece, (sim_load){at->nodes[i], .force = fem_scale(force, at->weights[i])});
}

static double acting_share(const fem_timed_load *load, double time, double step)
{
    if (step == HUGE_VAL)
        return load->end < 0;
    double end = load->end < 0 ? time + step : fem_min(load->end, time + step);
    return fem_clamp((end - fem_max(load->start, time)) / step, 0, 1);
}

/* Each node's share of a load, as they are now; fem_free() it. */
static double *node_shares(const sim_body *body, uint32_t load)
{
    const fem_placement *place = &body->placement;
    const fem_topology *now = &body->topology;
    double *per_mass = FEM_NEW(double, body->model->unbroken.mesh.node_count), total = 0;
    for (size_t i = 0; i < place->loaded_count; i++)
        if (place->loaded[i][1] == load) {
            double mass = body->model->unbroken.node_masses[place->loaded[i][0]];
            double share = place->loaded_shares[i] != 0 ? place->loaded_shares[i] : mass;
            per_mass[place->loaded[i][0]] = share / mass;
            total += share;
        }
    double *shares = FEM_NEW(double, now->mesh.node_count);
    for (size_t n = 0; n < now->mesh.node_count && total != 0; n++)
        shares[n] = per_mass[now->node_origins[n]] * now->node_masses[n] / total;
    fem_free(per_mass);
    return shares;
}

/* From the centre of its piece, in that piece's axes. */
static fem_vec3 node_arm(const sim_piece *piece, uint32_t node)
{
    const sim_flex *flex = sim_piece_flex(piece);
    fem_vec3 arm = fem_sub(piece->body->topology.mesh.nodes[node], piece->rest_centre);
    return flex ? fem_add(arm, fem_from_float4(flex->state.u[piece->body->node_numbers[node]]))
                : arm;
}

/* The loaded nodes of one piece, weighted by the sizes of their shares. */
typedef struct {
    double weight;
    fem_vec3 centre;
    fem_mat3 second_moment;
    fem_vec3 swirl; /* a node's force is its weight times this x its place from the centre */
} patch;

static void find_swirl(patch *own, const sim_piece *piece, fem_vec3 torque, double step)
{
    own->centre = fem_scale(own->centre, 1 / own->weight);
    fem_mat3 axes, spread = fem_mat_add_scaled(own->second_moment, -own->weight,
                                               fem_mat_outer(own->centre, own->centre));
    fem_vec3 moments = fem_mat_eigen(sim_inertia_of(spread), &axes);
    torque = fem_mat_apply_transposed(
        sim_rotate_for(piece->state.rotation, piece->state.spin, step / 2), torque);
    for (int i = 0; i < 3; i++)
        if (moments.at[i] > LEAST_MOMENT * own->weight * pow(piece->gyration_radius, 2))
            own->swirl = fem_add_scaled(own->swirl, fem_dot(axes.row[i], torque) / moments.at[i],
                                        axes.row[i]);
}

/* A torque is the forces that would turn its nodes as one, as they lie halfway through the step. */
static void load_nodes(sim_body *body, uint32_t load, fem_vec3 force, fem_vec3 torque, double step)
{
    const fem_topology *now = &body->topology;
    double *shares = node_shares(body, load), total = 0;
    patch *patches = FEM_NEW(patch, body->pieces.count);
    for (uint32_t n = 0; n < now->mesh.node_count && fem_length(torque) > 0; n++) {
        patch *own = &patches[now->node_pieces[n]];
        fem_vec3 arm = node_arm(body->pieces.items[now->node_pieces[n]], n);
        total += fabs(shares[n]);
        own->weight += fabs(shares[n]);
        own->centre = fem_add_scaled(own->centre, fabs(shares[n]), arm);
        own->second_moment =
            fem_mat_add_scaled(own->second_moment, fabs(shares[n]), fem_mat_outer(arm, arm));
    }
    for (size_t p = 0; p < body->pieces.count; p++)
        if (patches[p].weight > 0)
            find_swirl(&patches[p], body->pieces.items[p],
                       fem_scale(torque, patches[p].weight / total), step);
    for (uint32_t n = 0; n < now->mesh.node_count; n++) {
        sim_piece *piece = body->pieces.items[now->node_pieces[n]];
        const patch *own = &patches[now->node_pieces[n]];
        if (shares[n] == 0)
            continue;
        fem_vec3 arm = node_arm(piece, n);
        fem_vec3 turning =
            fem_mat_apply(sim_rotate_for(piece->state.rotation, piece->state.spin, step / 2),
                          fem_cross(own->swirl, fem_sub(arm, own->centre)));
        sim_load_add(
            piece, (sim_load){piece->flex ? body->node_numbers[n] : FEM_NONE,
                              fem_add_scaled(fem_scale(force, shares[n]), fabs(shares[n]), turning),
                              .arm = arm});
    }
    fem_free(patches);
    fem_free(shares);
}

void sim_loads_apply(sim_body *body, double time, double step)
{
    for (size_t f = 0; f < body->forces.count; f++) {
        const sim_applied_force *applied = &body->forces.items[f];
        sim_node_weights at;
        fem_vec3 arm = sim_anchor_arm(&applied->at, &at);
        sim_load_add_at(sim_anchor_piece(&applied->at), &at, arm, applied->force);
    }
    for (uint32_t i = 0; i < body->placement.load_count && body->pieces.count > 0; i++) {
        const fem_timed_load *load = &body->placement.loads[i];
        double share = acting_share(load, time, step) * body->loading.share;
        fem_vec3 force = fem_scale(load->force, share), torque = fem_scale(load->torque, share);
        sim_piece *piece = body->pieces.items[0];
        if (share > 0 && body->topology.mesh.node_count > 0)
            load_nodes(body, i, force, torque, step == HUGE_VAL ? 0 : step);
        else if (share > 0)
            sim_load_add(piece, (sim_load){FEM_NONE, force,
                                           fem_sub(load->point, piece->rest_centre), torque});
    }
}

void sim_loads_count(sim_piece *piece, double step)
{
    fem_vec3 *impulse = &piece->state.sensors.air_impulse;
    for (size_t i = piece->placed_load_count; i < piece->steady_load_count; i++)
        *impulse = fem_add_scaled(*impulse, step, piece->loads.items[i].force);
}

void sim_loads_remove(sim_body *body)
{
    for (size_t p = 0; p < body->pieces.count; p++) {
        sim_piece *piece = body->pieces.items[p];
        if (piece->steady_load_count > piece->placed_load_count)
            piece->loads.count = piece->steady_load_count = piece->placed_load_count;
    }
}

bool sim_loads_change(const sim_body *body, double time, double step)
{
    for (size_t i = 0; i < body->placement.load_count; i++) {
        const fem_timed_load *load = &body->placement.loads[i];
        if (fabs(load->start - time) < step || (load->end >= 0 && fabs(load->end - time) < step))
            return true;
    }
    return false;
}

double sim_loads_acceleration(const sim_body *body, double time, double step)
{
    double force = 0;
    for (size_t i = 0; i < body->placement.load_count; i++)
        force += acting_share(&body->placement.loads[i], time, step) *
                 fem_length(body->placement.loads[i].force);
    return force > 0 ? force / body->model->mass : 0;
}
