/* What a step's contacts leave behind: sensors, impulses, cached forces and the step's outcome. */
#include "constraint/contact_solver.h"

#include "constraint/rows.h"
#include "model/supports.h"

static void add_support(const sim_contact *joint, const sim_side *side, fem_vec3 impulse)
{
    sim_piece *piece = side->piece;
    fem_vec3 rest = side->node_count ? fem_vec(0, 0, 0) : sim_piece_to_local(piece, side->arm);
    for (uint32_t i = 0; i < side->node_count; i++)
        rest = fem_add_scaled(rest, side->nodes[i].weight,
                              fem_from_float4(piece->flex->model->rest[side->nodes[i].node]));
    sim_support_add(piece,
                    &(sim_support){joint->feature, FEM_NONE, fem_add(piece->rest_centre, rest),
                                   joint->point, .impulse = impulse},
                    fem_vec(0, 0, 0));
}

static void update_sensors(const sim_island_solver *solver, size_t c)
{
    const sim_contact_solver *constraints = solver->constraints;
    const sim_contact *contact = &constraints->contacts[c];
    fem_vec3 impulse = fem_from_float4(constraints->rows[c].impulse);
    if (fem_dot(impulse, impulse) != 0)
        impulse = fem_mat_apply_transposed(sim_row_axes(constraints, c, solver->step / 2), impulse);
    for (int s = 0; s < 2; s++) {
        const sim_side *side = &contact->sides[s], *other = &contact->sides[1 - s];
        if (!sim_side_moves(side))
            continue;
        sim_piece_sensors *sensors = &side->piece->state.sensors;
        fem_vec3 own = fem_scale(impulse, s ? -1 : 1);
        if (sim_contact_is_joint(contact)) {
            add_support(contact, side, own);
            continue;
        }
        sensors->penetration = fem_max(sensors->penetration, -constraints->caches[c].gap.x);
        sensors->contact_impulse = fem_add(sensors->contact_impulse, own);
        if (!other->piece)
            sensors->floor_impulse = fem_add(sensors->floor_impulse, own);
        else if (!sim_side_moves(other) && fem_dot(own, own) > 0)
            FEM_PUSH(side->piece->reactions,
                     (sim_reaction){other->piece->body->index, fem_scale(own, -1)});
    }
}

/* Lists the rows of joints that can break, and the contacts that have stopped a fast approach. */
static void list_impulses(const sim_island_solver *solver, const sim_contact_pair *pair)
{
    const sim_contact_solver *constraints = solver->constraints;
    const sim_contact *first = &constraints->contacts[pair->first];
    int owner = sim_contact_owner(first);
    sim_piece *piece = first->sides[owner].piece;
    if (!piece)
        return;
    sim_impulse impact = {FEM_NONE, first->sides[!owner].piece, .time = solver->step};
    double total = 0;
    for (size_t c = pair->first; c < pair->end && piece != impact.other; c++) {
        const sim_contact *contact = &constraints->contacts[c];
        fem_vec3 own = fem_from_float4(constraints->rows[c].impulse);
        double speed = -constraints->caches[c].approach;
        if (contact->breaks)
            FEM_PUSH(piece->impulses,
                     (sim_impulse){contact->joint,
                                   .impulse = fem_mat_apply_transposed(
                                       sim_row_axes(constraints, c, solver->step / 2), own)});
        if (sim_contact_is_joint(contact) || !(own.x > 0 && speed > SIM_IMPACT_SPEED))
            continue;
        /* Where side 0's point has got to when the gap closes. */
        double time = fem_clamp(contact->gap.x / speed, 0, solver->step);
        const sim_piece *mover = contact->sides[0].piece;
        fem_vec3 point =
            mover ? fem_add_scaled(contact->point, time,
                                   sim_frame_velocity(&mover->state, contact->sides[0].arm))
                  : contact->point;
        total += own.x;
        impact.impulse =
            fem_add_scaled(impact.impulse, owner ? -own.x : own.x, contact->axes.row[0]);
        impact.point = fem_add_scaled(impact.point, own.x, point);
        impact.speed += own.x * speed;
        impact.time = fem_min(impact.time, time);
    }
    if (!(total > 0))
        return;
    impact.point = fem_scale(impact.point, 1 / total);
    impact.speed /= total;
    impact.time += solver->time;
    FEM_PUSH(piece->impulses, impact);
}

/* A row moves its points along straight lines. A piece that turns far can satisfy that by its spin,
 * and pass right through something thin, which leaves no overlap to find. This is how far its
 * centre has then crossed the plane of the contact, or 0 [m]. */
static double centre_depth(const sim_island_solver *solver, const sim_contact *contact)
{
    fem_vec3 normal = contact->axes.row[0];
    double closed = -solver->step * contact->kinematic_velocity.x, height = HUGE_VAL;
    for (int s = 0; s < 2; s++) {
        const sim_side *side = &contact->sides[s];
        if (!sim_side_is_dynamic(side))
            continue;
        const sim_solver_body *own = &solver->bodies[side->piece->solver_index];
        double sign = s ? -1 : 1, above = contact->heights[s];
        closed -= sign * fem_dot(normal, own->travel.linear);
        if (above > 0 && solver->step * fem_length(side->piece->state.spin) > SIM_MAX_TURN)
            height = fem_min(height, above);
    }
    return fem_max(closed - height, 0);
}

typedef struct {
    _Alignas(64) sim_outcome outcome;
} domain_outcome;

/* Caches the forces of a pair, and notes how much deeper the step has made it. */
static void finish_pair(sim_island_solver *solver, sim_contact_pair *pair, size_t domain,
                        void *context)
{
    sim_outcome *outcome = &((domain_outcome *)context)[domain].outcome;
    const sim_contact_solver *constraints = solver->constraints;
    list_impulses(solver, pair);
    double deep = sim_contact_deep(&constraints->contacts[pair->first]);
    for (size_t c = pair->first; c < pair->end; c++) {
        const sim_row *row = &constraints->rows[c];
        const sim_contact *contact = &constraints->contacts[c];
        double depth = -constraints->caches[c].gap.x;
        outcome->work += constraints->caches[c].work;
        /* Its spring may have given back what it held. */
        if (row->limit == 0 && row->compliance > 0)
            outcome->work +=
                constraints->warm_forces[c].x / 2 * fem_max(-contact->gap.x - fem_max(depth, 0), 0);
        if (!pair->is_joint && contact->sides[0].piece && contact->sides[1].piece)
            outcome->depth = fem_max(outcome->depth, centre_depth(solver, contact) / deep);
        if (sim_contact_gives_way(constraints, c))
            outcome->crushed = contact;
        else if (row->limit == 0 && contact->stiffness == 0)
            outcome->depth = fem_max(outcome->depth, sim_step_depth(-contact->gap.x, depth) / deep);
        else if (contact->max_force == HUGE_VAL)
            outcome->depth =
                fem_max(outcome->depth,
                        (fem_length(constraints->caches[c].gap) - fem_length(contact->gap)) / deep);
        update_sensors(solver, c);
        if (!sim_row_is_active(row))
            continue;
        fem_mat3 axes = sim_row_axes(constraints, c, solver->step);
        sim_contact_cache_add(
            contact,
            fem_mat_apply_transposed(axes, fem_from_float4(constraints->caches[c].persistent)),
            fem_mat_apply_transposed(axes,
                                     fem_scale(fem_from_float4(row->impulse), 1 / solver->step)),
            pair->impact_speed);
    }
}

void sim_contacts_report(sim_island_solver *solver, sim_outcome *outcome)
{
    const sim_contact_solver *constraints = solver->constraints;
    outcome->work += constraints->work;
    for (size_t m = 0; m < solver->body_count; m++)
        solver->bodies[m].piece->contact_cache.count = 0;
    domain_outcome found[SIM_MAX_DOMAINS] = {0};
    sim_pairs_for_each(solver, finish_pair, found);
    for (size_t d = 0; d < constraints->dissection.count; d++) {
        outcome->work += found[d].outcome.work;
        outcome->depth = fem_max(outcome->depth, found[d].outcome.depth);
        outcome->crushed = found[d].outcome.crushed ? found[d].outcome.crushed : outcome->crushed;
    }
    for (size_t m = 0; m < solver->body_count; m++)
        sim_contact_cache_sort(solver->bodies[m].piece);
}
