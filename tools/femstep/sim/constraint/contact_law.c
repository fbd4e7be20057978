/* The law of a row: its compliance, its bias, its largest impulse and its warm start.
 *
 * A contact on a flex is a spring in series with the material. Removing the depth to which a load
 * presses it would do work on that load, and drive a rolling body like a motor. So that depth is
 * kept, and the spring is made stiff enough for it not to matter. */
#include "constraint/penalty.h"
#include "constraint/rows.h"

/* A point of a plate moves a region whose size balances bending against inertia, as on an elastic
 * foundation. On a fine mesh that is far softer than the node's diagonal block. */
static double node_stiffness(const sim_piece *piece, uint32_t node)
{
    const sim_flex *flex = piece->flex;
    double own = sim_node_stiffness(flex->model, node);
    if (!sim_flex_is_plate(flex))
        return own;
    double foundation =
        (flex->work.inertia + piece->frequency * piece->frequency) * flex->model->masses[node];
    return fem_min(own, sqrt(own * foundation / 2));
}

/* The velocity of a side's nodes under a unit impulse, with their neighbours fixed [1/kg]. */
static double node_compliance(const sim_island_solver *solver, const sim_side *side)
{
    const sim_flex *flex = side->piece->flex;
    double sum = 0;
    for (size_t i = 0; i < side->node_count; i++) {
        double stiffness = node_stiffness(side->piece, side->nodes[i].node) +
                           sim_inertia_term(flex, side->nodes[i].node);
        sum += side->nodes[i].weight * side->nodes[i].weight / stiffness;
    }
    return sum * flex->work.rate / solver->stage.length;
}

/* The impulse that would stop a side's piece, and press its nodes through their elements [N s]. */
static double impulse_limit(const sim_island_solver *solver, const sim_side *side)
{
    const sim_flex_model *model = side->piece->flex->model;
    double sum = side->piece->mass * solver->constraints->top_speed;
    for (size_t i = 0; i < side->node_count; i++)
        sum += sim_stiffness_trace(model, side->nodes[i].node) / 3 * side->piece->edge_length *
               solver->stage.at;
    return sum;
}

/* The depth that a pair may have under its load [m]. A rolling pair never loads one point for long,
 * so it has its whole tolerance. */
static double give_of(const sim_island_solver *solver, const sim_contact_pair *pair)
{
    const sim_side *sides = solver->constraints->contacts[pair->first].sides;
    if (sides[0].node_count + sides[1].node_count == 0)
        return pair->tolerance;
    double energy = 0;
    fem_vec3 spin = {0};
    for (int s = 0; s < 2; s++) {
        if (sides[s].node_count > 0)
            energy += sides[s].piece->state.strain_energy;
        if (sides[s].piece && pair->impact_speed == 0)
            spin = fem_add_scaled(spin, s ? -1 : 1, sides[s].piece->state.spin);
    }
    double rolling = fem_clamp(
        fem_length(spin) * pair->tolerance / (SIM_DEPTH_SHARE * SIM_ROLLING_SPEED) - 1, 0, 1);
    double least =
        solver->constraints->driven || solver->settings->is_static ? SIM_SLOP_SHARE : SIM_MIN_GIVE;
    double elastic = pair->force > 0 ? 2 * energy / pair->force : 0;
    return fem_clamp((solver->constraints->driven ? SIM_DRIVEN_GIVE : SIM_CONTACT_GIVE) * elastic +
                         SIM_MOTION_GIVE * solver->constraints->motion * solver->step +
                         rolling * pair->tolerance,
                     least * pair->tolerance,
                     (pair->on_fabric ? 1 : SIM_DEEP / 2.0) * pair->tolerance);
}

/* A brittle fragment's surface shears off, so friction on it cannot grow past what crushes it. A
 * heap under a press then flows, where it would otherwise jam. */
static void limit_friction(sim_contact_solver *constraints, const sim_contact_pair *pair)
{
    double share = 1;
    for (int s = 0; s < 2; s++) {
        const sim_piece *piece = constraints->contacts[pair->first].sides[s].piece;
        if (piece && piece->crushing_force > 0 && pair->force > piece->crushing_force)
            share = fem_min(share, piece->crushing_force / pair->force);
    }
    for (size_t c = pair->first; c < pair->end && share < 1; c++)
        constraints->rows[c].friction = (float)(share * constraints->contacts[c].friction);
}

/* That of the stronger side, which is 0 unless it is a brittle fragment [N]. */
static double crushing_force(const sim_contact *contact)
{
    double force = 0;
    for (const sim_side *side = contact->sides; side < contact->sides + 2; side++)
        force = fem_max(force, side->piece ? side->piece->crushing_force : 0);
    return force;
}

/* Of two contacts that pinch something, the one with the firmer ground holds: the floor before a
 * fixed obstacle, and that before a moving one. */
static double crush_factor(const sim_contact_solver *constraints, const sim_contact *contact)
{
    bool on_flex = contact->sides[0].node_count + contact->sides[1].node_count > 0;
    const sim_side *other = &contact->sides[!sim_contact_owner(contact)];
    if (!other->piece)
        return HUGE_VAL;
    double factor = SIM_CRUSH_FACTOR * (constraints->driven ? 1 : SIM_WEDGE_FACTOR);
    if (sim_side_moves(other))
        return factor;
    if (!sim_side_is_driven(other))
        return factor * SIM_CRUSH_FACTOR;
    return on_flex ? factor : SIM_PRESS_FACTOR;
}

void sim_pair_set_load(sim_island_solver *solver, sim_contact_pair *pair, size_t domain,
                       void *context)
{
    (void)domain, (void)context;
    sim_contact_solver *constraints = solver->constraints;
    const sim_contact *first = &constraints->contacts[pair->first];
    bool is_joint = pair->is_joint;
    pair->on_fabric = sim_contact_is_on_fabric(first);
    pair->crush_factor = crush_factor(constraints, first);
    pair->crushing_force = crushing_force(first);
    pair->force = 0;
    for (size_t c = pair->first; c < pair->end; c++)
        pair->force +=
            is_joint ? fem_length(constraints->warm_forces[c]) : constraints->warm_forces[c].x;
    pair->carried = fem_max(constraints->heaviest, pair->force / SIM_USUAL_ACCELERATION);
    pair->give = give_of(solver, pair);
    if (!is_joint)
        limit_friction(constraints, pair);
}

/* The share of an overlap that is pushed out in a step. */
static double recovery_share(const sim_island_solver *solver)
{
    return fem_min(SIM_RECOVERY, solver->step / SIM_RECOVERY_TIME);
}

/* A contact that is pushed out may fall short by half of that [m]. */
static double shortfall(const sim_island_solver *solver, size_t c)
{
    const sim_contact *contact = &solver->constraints->contacts[c];
    double kept = solver->constraints->pairs[solver->constraints->caches[c].pair].give;
    double pushed = fem_clamp(recovery_share(solver) * (-contact->gap.x - kept), 0,
                              SIM_RECOVERY_SPEED * solver->step / 2);
    return sim_contact_is_joint(contact) ? 0 : pushed / 2;
}

/* The compliance at which an impulse presses a contact's spring as far as it may go [1/kg]. */
static double max_compliance(const sim_island_solver *solver, size_t c, fem_float4 impulse)
{
    const sim_contact_solver *constraints = solver->constraints;
    double force = fem_length(fem_from_float4(impulse)) / solver->stage.at;
    double tolerance = constraints->pairs[constraints->caches[c].pair].tolerance;
    double room = fem_clamp(SIM_MOTION_GIVE * constraints->approach * solver->settings->step_length,
                            SIM_SPRING_ROOM * tolerance, SIM_BLOW_ROOM * tolerance);
    if (constraints->pairs[constraints->caches[c].pair].on_fabric)
        room = SIM_FABRIC_ROOM * tolerance *
               (constraints->contacts[c].sides[1].piece ? 1 : SIM_FLOOR_SHARE);
    else if (constraints->driven) /* its depth is then missing from the bodies' own deformation */
        room = fem_min(room, constraints->pairs[constraints->caches[c].pair].give);
    return (room + shortfall(solver, c)) / (force * solver->step * solver->stage.length);
}

void sim_row_stiffen(sim_island_solver *solver, size_t c)
{
    sim_row_cache *cache = &solver->constraints->caches[c];
    double compliance =
        fem_max(max_compliance(solver, c, solver->constraints->rows[c].impulse),
                fem_max(cache->min_compliance, cache->flex_compliance / SIM_STIFFENING));
    if (!(compliance < cache->flex_compliance / 2))
        return;
    cache->flex_compliance = (float)compliance;
    const sim_side *sides = solver->constraints->contacts[c].sides;
    for (const sim_side *side = sides; side < sides + 2; side++)
        if (side->node_count > 0 && compliance < node_compliance(solver, side))
            side->piece->flex->work.factored_inertia = 0;
}

void sim_row_set_masses(sim_row *row, const sim_row_cache *cache)
{
    const fem_float4 *w = cache->delassus.column;
    float along = w[0][0] + row->compliance;
    double skew = (w[1][1] - w[2][2]) / 2;
    float across = (w[1][1] + w[2][2]) / 2 + (float)sqrt(skew * skew + (double)w[1][2] * w[1][2]) +
                   row->compliance;
    if (row->limit > 0)
        along = across = w[0][0] + w[1][1] + w[2][2] + row->compliance;
    /* A pin may hold a rigid body along the normal; nothing can then be done for this contact. */
    float minimum = 1e-6F * (along + across);
    row->normal_column = w[0];
    row->normal_column[0] = along;
    row->normal_mass = along > minimum ? 1 / along : 0;
    row->tangent_mass = across > minimum ? 1 / across : 0;
}

static void regularise_pair(sim_contact_solver *constraints, const sim_contact_pair *pair)
{
    double mass = 0;
    for (int s = 0; s < 2; s++)
        if (sim_side_moves(&constraints->contacts[pair->first].sides[s]))
            mass = fem_max(mass, constraints->contacts[pair->first].sides[s].piece->mass);

    float share = (float)(SIM_REGULARISATION * pair->active_count * mass / pair->carried);
    for (size_t c = pair->first; c < pair->end; c++) {
        sim_row_cache *cache = &constraints->caches[c];
        sim_row *row = &constraints->rows[c];
        bool spring = constraints->contacts[c].stiffness > 0;

        row->compliance = cache->flex_compliance;

        if (row->compliance > 0 && row->bodies[0] != row->bodies[1] && !spring)
            row->compliance +=
                share * (row->bodies[0] && row->bodies[1]
                             ? FEM_MIN(cache->inverse_mass[0], cache->inverse_mass[1])
                             : cache->inverse_mass[0] + cache->inverse_mass[1]);
        sim_row_set_masses(row, cache);
    }
}

bool sim_rows_regularise(sim_island_solver *solver, bool all)
{
    sim_contact_solver *constraints = solver->constraints;
    bool changed = false;
    for (size_t p = 0; p < constraints->pair_count; p++) {
        sim_contact_pair *pair = &constraints->pairs[p];
        if (!all && (constraints->caches[pair->first].flex_compliance == 0 ||
                     !sim_row_is_coupled(&constraints->rows[pair->first])))
            continue;
        uint32_t active = 0, known = pair->active_count;
        for (size_t c = pair->first; c < pair->end; c++)
            active += sim_row_is_active(&constraints->rows[c]);
        active = FEM_MAX(active, 1);
        if (!all && active <= 2 * known && known <= 2 * active)
            continue;
        pair->active_count = active;
        regularise_pair(constraints, pair);
        changed = true;
    }
    return changed;
}

/* The bias velocity of a gap, in a stage that advances positions by `time`. Of an overlap, the
 * depth `kept` is left alone. The rest is pushed out only in the first stage; the last one takes
 * that speed back, so that pushing out adds no kinetic energy. */
static fem_float4 gap_bias(const sim_island_solver *solver, size_t c, double time, double kept)
{
    const sim_contact_solver *constraints = solver->constraints;
    const sim_contact *contact = &constraints->contacts[c];
    fem_vec3 gap = constraints->caches[c].gap;
    double rate = solver->first ? recovery_share(solver) / time : 0;
    if (sim_contact_is_joint(contact))
        return fem_float4_from(fem_scale(gap, contact->one_sided && gap.x > 0 ? 1 / time : rate));
    /* To push against a wedge would do any amount of work. */
    double force = constraints->pairs[constraints->caches[c].pair].force;
    if (force > constraints->recovery_force && !constraints->driven)
        rate *= pow(constraints->recovery_force / force, 2);
    double speed =
        gap.x >= 0 ? gap.x / time : -fem_clamp(rate * (-gap.x - kept), 0, SIM_RECOVERY_SPEED);
    return (fem_float4){(float)speed, 0, 0, 0};
}

/* The warm start. A later stage extrapolates the first one's force, except for any impact in it. */
static fem_float4 expected_impulse(const sim_island_solver *solver, const sim_row_cache *cache,
                                   fem_vec3 warm_force)
{
    if (solver->first)
        return fem_float4_from(fem_scale(warm_force, solver->stage.at));
    double before = solver->stage.at - solver->elapsed;
    double now = fem_length(fem_from_float4(cache->last)),
           earlier = fem_length(warm_force) * before;
    double persistent = now > earlier ? (earlier + cache->resolved * (now - earlier)) / now : 1;
    return cache->last * (float)(1 + persistent * solver->elapsed / before);
}

/* Sets the compliance of a row's spring, from that of the nodes under it. It is as soft as the
 * hardest blow in the island allows, and as stiff as its own load needs. */
static void set_spring(sim_island_solver *solver, size_t c, double of_nodes)
{
    const sim_contact_solver *constraints = solver->constraints;
    const sim_contact *contact = &constraints->contacts[c];
    sim_row_cache *cache = &constraints->caches[c];
    const sim_contact_pair *pair = &constraints->pairs[cache->pair];
    double usual = of_nodes / SIM_PENALTY_FACTOR, softest = usual;
    if (pair->impact_speed == 0 && !constraints->driven) {
        /* A new contact may have to carry about the island's weight. */
        double force = fem_max(pair->force, constraints->recovery_force / (3 * SIM_RECOVERY_FORCE));
        double blow = constraints->heaviest * constraints->approach + force * solver->step;
        softest = fem_clamp(pair->give / (blow * solver->stage.length), usual,
                            SIM_STIFFNESS_RANGE * of_nodes);
    }
    bool fixed = !sim_side_moves(&contact->sides[!sim_contact_owner(contact)]);
    bool sinks = pair->on_fabric || -contact->gap.x > SIM_DEEP / 2.0 * pair->tolerance;
    double stiffest = usual / (fixed   ? pow(SIM_STIFFNESS_RANGE, 2)
                               : sinks ? SIM_STIFFNESS_RANGE
                                       : SIM_SOLID_RANGE);
    /* An explicit method iterates on the contacts alone, which converges only if they are soft. */
    if (solver->settings->integrator->explicit_method)
        stiffest = softest;
    cache->min_compliance = (float)stiffest;
    cache->flex_compliance = (float)fem_clamp(
        max_compliance(solver, c, constraints->rows[c].impulse), stiffest, softest);
}

/* The overlap that is not pushed out [m]. A solve without momentum need not keep what a load has
 * pressed in, and an explicit one cannot bound it. */
static double kept_depth(const sim_island_solver *solver, const sim_contact_pair *pair,
                         bool on_flex)
{
    if (!on_flex)
        return SIM_RIGID_SLOP_SHARE * pair->tolerance;
    bool keeps = !solver->settings->integrator->explicit_method && !solver->settings->is_static;
    return SIM_SLOP_SHARE * pair->tolerance + keeps * pair->give;
}

void sim_row_prepare(sim_island_solver *solver, size_t c)
{
    sim_contact_solver *constraints = solver->constraints;
    const sim_contact *contact = &constraints->contacts[c];
    sim_row_cache *cache = &constraints->caches[c];
    const sim_contact_pair *pair = &constraints->pairs[cache->pair];
    sim_row *row = &constraints->rows[c];
    sim_row_set_velocity(solver, c);
    cache->stiffest_status = SIM_SEPARATED;
    double compliance = 0, phase = HUGE_VAL, bearing = HUGE_VAL;
    for (const sim_side *side = contact->sides; side < contact->sides + 2; side++)
        if (side->node_count > 0) {
            compliance += node_compliance(solver, side);
            phase = fem_min(phase, side->piece->frequency * solver->stage.length);
            bearing = fem_min(bearing, impulse_limit(solver, side));
        }
    cache->resolved = pair->followed ? 1 : (float)(1 / (1 + phase * phase));

    row->multiplier = expected_impulse(solver, cache, constraints->warm_forces[c]);
    /* A multiplier that is carried on acts as a spring. Fabric has none across its thickness, so it
     * carries only what would stop the island in a step, and bear its weight. */
    double most =
        constraints->recovery_force + constraints->heaviest * constraints->approach / solver->step;
    if (solver->first && pair->on_fabric && !sim_contact_is_joint(contact) &&
        !constraints->driven && pair->force > most)
        row->multiplier *= (float)(most / pair->force);
    row->impulse = row->multiplier;
    if (compliance > 0)
        set_spring(solver, c, compliance);
    /* It grows through the step, so that a contact that gives way still presses at the end. */
    if (compliance == 0)
        bearing = constraints->max_impulse +
                  (constraints->max_force + pair->crushing_force) * solver->stage.at;
    row->max_normal = (float)(pair->crush_factor * bearing);
    row->limit =
        contact->one_sided ? 0 : (float)fem_min(contact->max_force * solver->stage.at, 1e30);

    double time = solver->stage.length * solver->stage.extension;
    cache->bias = gap_bias(solver, c, time, kept_depth(solver, pair, compliance > 0));
    /* It may end a little deeper than is kept, and one that is there already may still settle. */
    double room = fem_max(1.4 * pair->give + fem_min(cache->gap.x, 0), 0.2 * pair->give);
    cache->allowed_speed = (float)((room + shortfall(solver, c)) / time);
    if (contact->stiffness > 0)
        sim_penalty_prepare(solver, c);
    if (solver->flexible.count == 0 && (solver->first || cache->turning))
        sim_row_set_masses(row, cache);
    sim_row_read_flexes(solver, c);
}
