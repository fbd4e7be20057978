/* A row's terms in one stage: its velocity, bias, penalty scaling and warm start. */
#include "constraint/penalty.h"
#include "constraint/rows.h"

/* Baumgarte stabilisation. Overlap up to SLOP [m] is left alone, so that resting contacts do not
 * chatter. Of the rest, the share RECOVERY is removed in a step, at up to
 * MAX_RECOVERY_SPEED [m/s]. */
static const double SLOP = 2e-5, RECOVERY = 0.4, MAX_RECOVERY_SPEED = 0.5;
/* A contact on a flex is compliant, so a load f presses it in by f / stiffness. Removing that depth
 * would do work on the load, and drive a rolling or rocking body. So SPRING_ALLOWANCE times that
 * depth is kept, up to KEPT of the visible depth, and the next GENTLE of the visible depth is
 * removed at the rate GENTLE_RECOVERY. Under a load that would press it deeper than is kept, the
 * penalty stiffness is scaled up. */
static const double SPRING_ALLOWANCE = 1.5, KEPT = 0.5, GENTLE = 0.3, GENTLE_RECOVERY = 0.03;
static const double MAX_SCALING = 8, MAX_PLATE_SCALING = 128;
static const double RESTING_SCALING = 16, RESTING_SPEED = 0.3; /* of a plate; [m/s] */
/* A violation beyond this in one stage is visible [m], or beyond this share of a small piece. */
static const double VISIBLE = 5e-4, VISIBLE_SHARE = 1e-2;
/* So is one that takes the total depth past DEEPEST times that, if it exceeds MIN_VIOLATION of
 * it. */
static const double DEEPEST = 1.4, MIN_VIOLATION = 0.3;

/* The velocity of the flexes' own deformation at a contact. */
static fem_float4 deformation(const sim_contact *contact, const sim_row_cache *cache)
{
    fem_float4 velocity = {0};
    for (int s = 0; s < 2; s++) {
        const sim_side *side = &contact->sides[s];
        if (side->node_count == 0)
            continue;
        const sim_flex *flex = side->piece->flex;
        fem_float4 moved = {0};
        for (size_t i = 0; i < side->node_count; i++)
            moved += side->weights[i] *
                     (flex->state.z[side->nodes[i]] - flex->work.base[side->nodes[i]]);
        velocity += fem_float4_apply(&cache->to_contact[s], (float)flex->work.rate * moved);
    }
    return velocity;
}

void sim_row_read_flexes(sim_island_solver *solver, size_t c)
{
    sim_contact_solver *constraints = solver->constraints;
    const sim_row_cache *cache = &constraints->caches[c];
    constraints->rows[c].free =
        cache->rigid + cache->bias + deformation(&constraints->contacts[c], cache);
}

/* The bias velocity of a gap, in a stage that advances positions by `time`. Of an overlap, the
 * depth `kept` is left alone, and the next `gentle_depth` is removed slowly. */
static fem_float4 gap_bias(const sim_island_solver *solver, const sim_contact *contact,
                           fem_vec3 gap, double time, double kept, double gentle_depth)
{
    /* Overlap is pushed out only in the first stage. The last one then takes that speed back, so
     * that pushing out adds no kinetic energy. */
    if (contact->max_force > 0)
        return fem_float4_from(fem_scale(gap, solver->first ? RECOVERY / time : 0));
    double speed = gap.x / time;
    if (gap.x < 0) {
        double depth = fem_max(-gap.x - SLOP - kept, 0), gentle = fem_min(depth, gentle_depth);
        speed = solver->first
                    ? -fem_min((RECOVERY * (depth - gentle) + GENTLE_RECOVERY * gentle) / time,
                               MAX_RECOVERY_SPEED)
                    : 0;
    }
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

static double visible_depth(const sim_contact *contact)
{
    double depth = VISIBLE;
    for (int s = 0; s < 2; s++)
        if (contact->sides[s].piece)
            depth = fem_min(depth, VISIBLE_SHARE * contact->sides[s].piece->bounding_radius);
    return depth;
}

/* The limit on the penalty scaling. A plate's nodes are so light that anything heavy would sink
 * through them. Under its own weight it needs less, and only to come to rest: while it is fast,
 * scaling just doubles the iterations. */
static double max_scaling(const sim_island_solver *solver, const sim_contact *contact)
{
    for (int s = 0; s < 2; s++) {
        const sim_piece *piece = contact->sides[s].piece;
        if (contact->sides[s].node_count == 0 || !sim_flex_is_plate(piece->flex))
            continue;
        if (solver->body_count > 1 || fem_length(contact->kinematic_velocity) > 0)
            return MAX_PLATE_SCALING;
        double speed = fem_length(piece->state.velocity) +
                       piece->gyration_radius * fem_length(piece->state.spin);
        return fem_max(1, RESTING_SCALING / (1 + pow(speed / RESTING_SPEED, 4)));
    }
    return MAX_SCALING;
}

void sim_row_prepare(sim_island_solver *solver, size_t c)
{
    sim_contact_solver *constraints = solver->constraints;
    const sim_contact *contact = &constraints->contacts[c];
    sim_row_cache *cache = &constraints->caches[c];
    sim_row *row = &constraints->rows[c];
    sim_row_set_compliance(solver, c);
    double time = solver->stage.length * solver->stage.extension, visible = visible_depth(contact);
    double max_kept = KEPT * visible, per_force = SPRING_ALLOWANCE * cache->flex_compliance *
                                                  solver->step * solver->stage.length;
    double scaling = fem_clamp(per_force * cache->load / max_kept, 1, max_scaling(solver, contact));
    cache->flex_compliance /= (float)scaling;
    double kept = fem_min(per_force / scaling * constraints->warm_forces[c].x, max_kept);
    cache->bias = gap_bias(solver, contact, cache->gap, time, kept,
                           cache->flex_compliance > 0 ? GENTLE * visible : 0);
    cache->allowed_speed = (float)(fem_clamp(DEEPEST * visible + fem_min(cache->gap.x, 0),
                                             MIN_VIOLATION * visible, visible) /
                                   time);
    row->impulse = row->multiplier = expected_impulse(solver, cache, constraints->warm_forces[c]);
    if (contact->stiffness > 0)
        sim_penalty_prepare(solver, c);
    sim_row_read_flexes(solver, c);
    row->limit = (float)fem_min(contact->max_force * solver->stage.at, 1e30);
}
