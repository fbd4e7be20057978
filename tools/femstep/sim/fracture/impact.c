#include "fracture/impact.h"

#include "fracture/graph.h"

/* A vibration with frequency * step above this [rad] can peak and decay within the step. */
static const double UNRESOLVED = 3;

/* A piece's radius of curvature is taken as this fraction of its radius of gyration. */
static const double ROUNDNESS = 0.75;

/* A piece rests on what is within this many of its tolerances, and opposes the blow by this cosine.
 */
static const double RESTING = 4, OPPOSING = -0.1;

/* The response is solved again while the rate changes by more than this factor. */
static const double RATE_CHANGE = 1.5;
enum { MAX_SOLVES = 3 };

static double inverse_mass(const sim_side *side, fem_vec3 normal)
{
    if (!side->piece)
        return 0;
    fem_vec3 lever = fem_cross(side->arm, normal);
    return fem_dot(normal, sim_piece_velocity_change(side->piece, normal)) +
           fem_dot(lever, fem_mat_apply(sim_piece_inverse_inertia(side->piece), lever));
}

/* The part of a side's normal velocity that is unresolved vibration, and so closes no gap [m/s]. It
 * is recognised by having reversed within the last step. */
static double vibration_speed(const sim_side *side, fem_vec3 normal, double step)
{
    if (side->node_count == 0 || !sim_impact_is_unresolved(side->piece, step))
        return 0;
    fem_float4 now = {0}, mean = {0};
    for (size_t i = 0; i < side->node_count; i++) {
        now += side->nodes[i].weight * side->piece->flex->state.d[side->nodes[i].node];
        mean += side->nodes[i].weight * side->piece->flex->state.trend[side->nodes[i].node];
    }
    if (fem_float4_sum(now * mean) >= 0)
        return 0;
    return fem_dot(normal, fem_mat_apply(side->piece->state.rotation, fem_from_float4(now)));
}

sim_impact sim_impact_of(const sim_contact *contact, double step)
{
    sim_impact impact = {contact, -sim_contact_velocity(contact).x, 0, 0};
    for (int s = 0; s < 2 && impact.speed > 0; s++)
        impact.speed +=
            (s ? -1 : 1) * vibration_speed(&contact->sides[s], contact->axes.row[0], step);
    if (sim_contact_is_joint(contact) || contact->sides[0].piece == contact->sides[1].piece ||
        !(impact.speed * step > fem_max(contact->gap.x, 0)))
        return impact;
    double sum = 0, min_mass = HUGE_VAL;
    for (int s = 0; s < 2; s++) {
        sum += inverse_mass(&contact->sides[s], contact->axes.row[0]);
        if (sim_side_moves(&contact->sides[s]))
            min_mass = fem_min(min_mass, contact->sides[s].piece->mass);
    }
    impact.mass = sum > 0 ? 1 / sum : min_mass;
    impact.energy = impact.mass * impact.speed * impact.speed / 2;
    return impact;
}

bool sim_impact_is_unresolved(const sim_piece *piece, double step)
{
    return piece->frequency * step > UNRESOLVED;
}

const fem_material *sim_piece_material(const sim_piece *piece)
{
    const sim_body *body = piece->body;
    const sim_flex *flex = sim_piece_flex(piece);
    const sim_fracture_graph *graph = body->model->graph;
    uint32_t element = flex ? flex->model->elements[0] : 0;
    if (!flex && graph) {
        uint32_t origin = body->topology.node_origins[(uint32_t)piece->id];
        element = graph->corners.members[graph->corners.start[origin]] / 4;
    } else if (!flex && sim_body_is_shell(body)) {
        element = body->topology.collision_mesh.vertex_tets[(uint32_t)piece->id];
    }
    return body->asset->materials.table ? fem_element_material(&body->asset->materials, element)
                                        : NULL;
}

fem_vec3 sim_piece_section(const sim_piece *piece)
{
    fem_vec3 extents = sim_piece_extents(piece);
    const sim_body *body = piece->body;
    double volume = piece->mass / sim_piece_material(piece)->density;
    extents.z = sim_body_is_shell(body) ? body->topology.mesh.thickness[(uint32_t)piece->id]
                                        : fem_min(extents.z, volume / (extents.x * extents.y));
    return extents;
}

/* 1 / E*. What has no material is taken to be of the piece's. */
static double contact_compliance(const sim_piece *piece, const sim_piece *other)
{
    const fem_material *own = sim_piece_material(piece),
                       *its = other ? sim_piece_material(other) : NULL;
    return 1 / own->young + 1 / (its ? its : own)->young;
}

static double curvature_of(const sim_piece *piece)
{
    if (!piece)
        return 0;
    const fem_rigid *rigid = &piece->body->asset->rigid;
    return 1 / (rigid->shape == FEM_RIGID_SPHERE ? rigid->half_size.x
                                                 : ROUNDNESS * piece->gyration_radius);
}

/* An estimate from the lowest mode, which at a high rate becomes a plate's impedance [m/N]. */
static double modal_compliance(const sim_piece *piece, double rate)
{
    return piece ? 1 / (piece->mass * piece->frequency * (piece->frequency + rate)) : 0;
}

/* The peak force stores the blow's energy in the two bodies and in Hertz's indentation d:
 *
 *   m v^2 / 2 = c F^2 / 2 + 2 F d / 5,    F = hertz d^(3/2),    rate = F / (m v)
 *
 * A corner also crushes, as a cone of 45 degrees under the pressure p does, which takes F^(3/2) /
 * (3 sqrt(pi p)). The piece's compliance is `factor` times its modal one. */
static void balance(sim_blow *blow, double inverse_mass, double factor)
{
    const sim_piece *piece = blow->contact->sides[blow->side].piece,
                    *other = blow->contact->sides[!blow->side].piece;
    /* A blow that nothing yields to goes on as a press, which the steps follow. */
    double sum = inverse_mass + blow->striker,
           mass = blow->striker > 0 ? 1 / sum : 1 / fem_max(sum, 1 / piece->mass);
    blow->energy = mass * blow->speed * blow->speed / 2;
    blow->force = pow(2.5 * blow->energy, 0.6) * pow(blow->hertz, 0.4);
    for (int i = 0; i < 12; i++) {
        blow->rate = blow->force / (mass * blow->speed);
        double compliance =
            factor * modal_compliance(piece, blow->rate) + modal_compliance(other, blow->rate);
        double stored = blow->force * (compliance * blow->force / 2 +
                                       0.4 * pow(blow->force / blow->hertz, 2.0 / 3) +
                                       blow->crushing * sqrt(blow->force));
        blow->force *= pow(blow->energy / stored, 0.6);
    }
}

/* Where a side's point is at rest, and the direction in which the contact pushes it. */
static sim_point_load load_of(const sim_contact *contact, int s)
{
    const sim_side *side = &contact->sides[s];
    fem_vec3 arm = sim_piece_to_local(side->piece, side->arm);
    for (size_t i = 0; i < side->node_count; i++)
        arm = fem_add_scaled(arm, -side->nodes[i].weight,
                             fem_from_float4(side->piece->flex->state.u[side->nodes[i].node]));
    return (sim_point_load){
        arm, sim_piece_to_local(side->piece, fem_scale(contact->axes.row[0], s ? -1 : 1))};
}

static double closing_time(sim_impact impact)
{
    return impact.energy > 0 ? fem_max(impact.contact->gap.x, 0) / impact.speed : HUGE_VAL;
}

/* The first contact to close, of the pair with the most energy. */
static sim_impact find_first(sim_impact *impacts, sim_piece_contacts own, double step)
{
    sim_impact first = {0};
    for (size_t i = 0; i < own.sides.count; i++) {
        impacts[i] = sim_impact_of(&own.contacts[own.sides.items[i] / 2], step);
        first = impacts[i].energy > first.energy ? impacts[i] : first;
    }
    double slowest = first.speed / 4;
    for (size_t i = 0; i < own.sides.count && first.contact; i++)
        if (sim_same_pair(impacts[i].contact, first.contact) && impacts[i].speed > slowest &&
            closing_time(impacts[i]) < closing_time(first))
            first = impacts[i];
    return first;
}

/* Each is a punch as wide as the response's radius. Those of one pair share the other's mass. */
static void find_supports(sim_response *response, sim_piece_contacts own, const sim_blow *blow)
{
    const sim_piece *piece = response->piece;
    fem_vec3 push = blow->loads.items[0].force;
    sim_bearings *supports = &response->supports;
    const sim_contact *pair = NULL;
    for (size_t i = 0, first = 0; i < own.sides.count; i++) {
        const sim_contact *contact = &own.contacts[own.sides.items[i] / 2];
        int side = (int)(own.sides.items[i] % 2);
        const sim_piece *other = contact->sides[!side].piece;
        sim_point_load at = load_of(contact, side);
        bool is_joint = sim_contact_is_joint(contact);
        if (other == piece || contact->one_sided || sim_same_pair(contact, blow->contact) ||
            !(is_joint ||
              (contact->gap.x < RESTING * piece->tolerance && fem_dot(at.force, push) < OPPOSING)))
            continue;
        first = pair && sim_same_pair(contact, pair) ? first : supports->count;
        pair = contact;
        for (int axis = 0; axis < (is_joint ? 3 : 1); axis++)
            FEM_PUSH(*supports,
                     (sim_bearing){at.arm, sim_piece_to_local(piece, contact->axes.row[axis]),
                                   contact_compliance(piece, other) / (2 * response->radius), 0});
        double count = (double)(supports->count - first) / (is_joint ? 3 : 1);
        for (size_t k = first; k < supports->count && other && other->motion_type == SIM_DYNAMIC;
             k++)
            supports->items[k].inverse_mass = count / other->mass;
    }
}

/* A fragment meets the ground, and its like, by a sharp corner. A whole body strikes one on a face.
 */
static bool strikes_by_corner(const sim_piece *piece, const sim_piece *other)
{
    return sim_body_is_broken(piece->body) &&
           (!other || other->body == piece->body || other->motion_type == SIM_KINEMATIC);
}

sim_blow sim_blow_find(sim_response *response, sim_piece_contacts own, double strength, double step)
{
    const sim_piece *piece = response->piece;
    sim_impact *impacts = FEM_NEW(sim_impact, own.sides.count);
    sim_impact first = find_first(impacts, own, step);
    sim_blow blow = {first.contact, .speed = first.speed};
    if (first.contact) {
        blow.side = first.contact->sides[0].piece != piece;
        const sim_side *other = &first.contact->sides[!blow.side];
        blow.striker = inverse_mass(other, first.contact->axes.row[0]);
        if (blow.striker == 0 && sim_side_moves(other) && !other->piece->fully_pinned)
            blow.striker = 1 / other->piece->mass;
        blow.hertz = 4 / (3 * contact_compliance(piece, other->piece) *
                          sqrt(curvature_of(piece) + curvature_of(other->piece)));
        if (strikes_by_corner(piece, other->piece))
            blow.crushing = 1 / (3 * sqrt(FEM_PI * SIM_CRUSHING_RATIO * strength));
        FEM_PUSH(blow.loads, load_of(first.contact, blow.side));
        balance(&blow, 1 / piece->mass, 0);
        /* Those that close before half the indentation is reached take part. */
        double latest = closing_time(first) + 0.5 / blow.rate;
        for (size_t i = 0; i < own.sides.count; i++)
            if (impacts[i].contact != first.contact && closing_time(impacts[i]) < latest &&
                sim_same_pair(impacts[i].contact, first.contact))
                FEM_PUSH(blow.loads, load_of(impacts[i].contact, blow.side));
        find_supports(response, own, &blow);
        sim_point_load mean = {0};
        for (size_t i = 0; i < blow.loads.count; i++) {
            mean.arm =
                fem_add_scaled(mean.arm, 1 / (double)blow.loads.count, blow.loads.items[i].arm);
            mean.force = fem_add(mean.force, blow.loads.items[i].force);
        }
        mean.force = fem_unit(mean.force);
        for (size_t i = 0; i < blow.loads.count; i++)
            blow.loads.items[i].force = fem_scale(mean.force, 1 / (double)blow.loads.count);
        response->inverse_mass = sim_response_rigid(response, mean, blow.rate);
        balance(&blow, response->inverse_mass, 0);
    }
    fem_free(impacts);
    return blow;
}

void sim_blow_solve(sim_blow *blow, sim_response *response)
{
    double points = sim_response_load(response, blow->loads.items, blow->loads.count);
    blow->hertz *= points;
    blow->crushing /= sqrt(points);
    balance(blow, response->inverse_mass, 1);
    for (int i = 0; i < MAX_SOLVES; i++) {
        double rate = blow->rate;
        sim_response_solve(response, rate);
        balance(blow, response->inverse_mass,
                response->compliance / modal_compliance(response->piece, rate));
        if (fabs(log(blow->rate / rate)) < log(RATE_CHANGE))
            return;
    }
}
