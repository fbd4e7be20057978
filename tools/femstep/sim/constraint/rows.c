/* The kinematics of a row.
 *
 * A step is a kick and a drift for each stage. The impulse that a stage adds acts at the pose where
 * its drift begins, which keeps angular momentum exactly (as in SHAKE), and its velocity condition
 * holds at the time of the stage. So the arms of a joint turn with their pieces through the step,
 * and a contact turns with the rotation that its two pieces share. */
#include "constraint/rows.h"

enum { ROWS_PER_TASK = 128 };

typedef struct {
    sim_island_solver *solver;
    size_t first, end;
    sim_row_function *work;
} row_loop;

static void row_task(void *context, size_t task)
{
    const row_loop *loop = context;
    size_t first = loop->first + task * ROWS_PER_TASK;
    for (size_t c = first; c < FEM_MIN(first + ROWS_PER_TASK, loop->end); c++)
        loop->work(loop->solver, c);
}

void sim_rows_for_range(sim_island_solver *solver, size_t first, size_t end, sim_row_function *work)
{
    size_t tasks = sim_ceil_div(end - first, ROWS_PER_TASK);
    fem_parallel_for(solver->threads, tasks, row_task, &(row_loop){solver, first, end, work});
}

void sim_rows_for_each(sim_island_solver *solver, sim_row_function *work)
{
    sim_rows_for_range(solver, 0, solver->constraints->count, work);
}

typedef struct {
    sim_island_solver *solver;
    sim_pair_function *work;
    void *context;
} pair_loop;

static void domain_task(void *context, size_t domain)
{
    const pair_loop *loop = context;
    const sim_contact_solver *constraints = loop->solver->constraints;
    const fem_groups *pairs = &constraints->dissection.pairs;
    for (size_t i = pairs->start[domain]; i < pairs->start[domain + 1]; i++)
        loop->work(loop->solver, &constraints->pairs[pairs->members[i]], domain, loop->context);
}

void sim_pairs_for_each(sim_island_solver *solver, sim_pair_function *work, void *context)
{
    sim_dissection_run(&solver->constraints->dissection, domain_task,
                       &(pair_loop){solver, work, context});
}

/* That of a side's frame: at the start of the step, or over the last stage's drift. */
static fem_vec3 spin_of(const sim_island_solver *solver, const sim_side *side)
{
    if (!side->piece)
        return fem_vec(0, 0, 0);
    if (!sim_side_is_dynamic(side) || solver->drifted == 0)
        return side->piece->state.spin;
    const sim_solver_body *solver_body = &solver->bodies[side->piece->solver_index];
    return fem_mat_apply(solver_body->inverse_inertia, solver_body->momentum);
}

/* The rotation with which both sides move as one body: no more than either's spin, nor than that
 * with which they go round each other. A flex whose frame stands still has only its point. */
static fem_vec3 shared_spin(const sim_island_solver *solver, const sim_contact *contact)
{
    const sim_side *sides = contact->sides;
    if (!sides[0].piece || !sides[1].piece || sides[0].piece == sides[1].piece)
        return fem_vec(0, 0, 0);
    bool framed[2];
    fem_vec3 spins[2];
    for (int s = 0; s < 2; s++) {
        framed[s] = sim_side_is_dynamic(&sides[s]) || !sim_side_moves(&sides[s]);
        spins[s] = spin_of(solver, &sides[s]);
    }
    int slower =
        !framed[0] || (framed[1] && fem_dot(spins[1], spins[1]) < fem_dot(spins[0], spins[0]));
    fem_vec3 spin = spins[slower], apart = {0}, velocity = {0};
    double square = fem_dot(spin, spin);
    if (!(square * solver->step * solver->step > SIM_DEPTH_SHARE * SIM_DEPTH_SHARE))
        return fem_vec(0, 0, 0);
    for (int s = 0; s < 2; s++) {
        apart = fem_add_scaled(apart, framed[s] * (s ? 1 : -1), sides[s].arm);
        velocity = fem_add_scaled(velocity, s ? -1 : 1,
                                  framed[s] ? sides[s].piece->state.velocity
                                            : sim_side_velocity(&sides[s]));
    }
    fem_vec3 orbit = fem_cross(spin, apart);
    double share = framed[!slower] ? fem_dot(spin, spins[!slower]) / square : 1;
    if (fem_dot(orbit, orbit) > 0)
        share = fem_min(share, fem_dot(orbit, velocity) / fem_dot(orbit, orbit));
    return fem_scale(spin, fem_clamp(share, 0, 1));
}

/* That of a rope's line: at the start of the step, or over the last stage's drift. */
static fem_vec3 rope_spin(const sim_island_solver *solver, const sim_contact *contact)
{
    fem_vec3 change = {0};
    for (int s = 0; s < 2 && solver->drifted > 0; s++) {
        const sim_side *side = &contact->sides[s];
        if (!sim_side_is_dynamic(side))
            continue;
        fem_vec3 mean =
            fem_add_scaled(fem_cross(spin_of(solver, side), side->arm), 1 / solver->drifted,
                           solver->bodies[side->piece->solver_index].travel.linear);
        change = fem_add_scaled(change, s ? -1 : 1,
                                fem_sub(mean, sim_frame_velocity(&side->piece->state, side->arm)));
    }
    return fem_add_scaled(contact->spin, 1 / contact->span,
                          fem_cross(change, contact->axes.row[0]));
}

static void set_spins(const sim_island_solver *solver, size_t c)
{
    const sim_contact *contact = &solver->constraints->contacts[c];
    fem_vec3 shared = contact->span > 0   ? rope_spin(solver, contact)
                      : contact->has_spin ? contact->spin
                                          : shared_spin(solver, contact);
    fem_float4 *spins = solver->constraints->spins[c];
    bool turning = solver->constraints->caches[c].turning =
        sim_contact_is_joint(contact) || fem_dot(shared, shared) > 0;
    for (int s = 0; s < 2 && turning; s++) {
        const sim_side *side = &contact->sides[s];
        spins[2] = fem_float4_from(shared);
        spins[s] = sim_side_moves(side) && !sim_side_is_dynamic(side) ? fem_float4_all(0)
                   : sim_contact_is_joint(contact) ? fem_float4_from(spin_of(solver, side))
                                                   : spins[2];
    }
}

/* Of a side's arm, or with `part` 2 of the axes, at a time within the step. */
static fem_mat3 turn_at(const fem_float4 spins[3], int part, double time)
{
    return time == 0 ? fem_mat_identity()
                     : fem_rotation_from_vector(fem_scale(fem_from_float4(spins[part]), time));
}

/* All three of those. The arms of a contact mostly turn with its axes. */
static void turns_at(fem_mat3 turns[3], const fem_float4 spins[3], double time)
{
    turns[2] = turn_at(spins, 2, time);
    for (int s = 0; s < 2; s++) {
        fem_float4 apart = spins[s] - spins[2];
        turns[s] = fem_float4_sum(apart * apart) == 0 ? turns[2] : turn_at(spins, s, time);
    }
}

fem_mat3 sim_row_axes(const sim_contact_solver *constraints, size_t c, double time)
{
    const fem_mat3 *axes = &constraints->contacts[c].axes;
    return constraints->caches[c].turning
               ? fem_mat_mul(*axes, turn_at(constraints->spins[c], 2, -time))
               : *axes;
}

static void set_delassus(sim_row_cache *cache, const sim_row *row, const sim_response *responses)
{
    cache->delassus = (fem_float4_mat3){0};
    fem_float4 columns[2][6];
    for (int s = 0; s < 2; s++) {
        if (!row->bodies[s])
            continue;
        const sim_response *own = &responses[row->bodies[s]];
        const fem_float4 *jacobian = columns[s];
        sim_row_jacobian(columns[s], row, s);
        fem_float4 changes[6];
        FEM_UNROLL
        for (int i = 0; i < 3; i++) {
            changes[i] = own->inverse_mass[i] * jacobian[i];
            changes[3 + i] = fem_float4_apply((const fem_float4_mat3 *)&jacobian[3],
                                              own->inverse_inertia.column[i]);
        }
        FEM_UNROLL
        for (int a = 0; a < 3; a++) {
            fem_float4 column = {0};
            FEM_UNROLL
            for (int i = 0; i < 6; i++)
                column += jacobian[i] * changes[i][a];
            cache->inverse_mass[s] = FEM_MAX(cache->inverse_mass[s], column[a]);
            cache->delassus.column[a] += column;
        }
        /* A piece that touches itself also moves through the other side. */
        for (int e = 0; e < 18 && s == 1 && row->bodies[0] == row->bodies[1]; e++)
            cache->delassus.column[e % 3] += columns[0][e / 3] * changes[e / 3][e % 3] +
                                             changes[e / 3] * columns[0][e / 3][e % 3];
    }
}

/* Turns the arms to where the stage starts. Those of two dynamic pieces have then drifted apart a
 * little, and are made to meet again, so that their impulses are no couple. */
static void join_arms(const sim_island_solver *solver, const sim_contact *contact,
                      const fem_mat3 turns[3], fem_vec3 arms[2])
{
    fem_vec3 apart = {0};
    for (int s = 0; s < 2; s++) {
        const sim_side *side = &contact->sides[s];
        arms[s] = fem_mat_apply(turns[s], side->arm);
        if (sim_side_is_dynamic(side))
            apart =
                fem_add_scaled(apart, s ? -1 : 1,
                               fem_add(fem_sub(arms[s], side->arm),
                                       solver->bodies[side->piece->solver_index].travel.linear));
    }
    for (int s = 0; s < 2 && sim_side_is_dynamic(&contact->sides[0]) &&
                    sim_side_is_dynamic(&contact->sides[1]) && contact->span == 0;
         s++)
        arms[s] = fem_add_scaled(arms[s], s ? 0.5 : -0.5, apart);
}

void sim_row_set_jacobian(sim_island_solver *solver, size_t c)
{
    const sim_contact *contact = &solver->constraints->contacts[c];
    sim_row_cache *cache = &solver->constraints->caches[c];
    sim_row *row = &solver->constraints->rows[c];
    if (solver->drifted > 0 && !cache->turning)
        return;
    set_spins(solver, c);
    fem_mat3 axes = contact->axes;
    /* A shell's self-contact puts no net force on its frame. */
    bool is_self = contact->sides[0].piece == contact->sides[1].piece &&
                   sim_body_is_shell(contact->sides[0].piece->body);
    fem_vec3 arms[2] = {contact->sides[0].arm, contact->sides[1].arm};
    if (cache->turning && solver->drifted > 0) {
        fem_mat3 turns[3];
        turns_at(turns, solver->constraints->spins[c], solver->drifted);
        axes = fem_mat_mul(axes, fem_mat_transpose(turns[2]));
        join_arms(solver, contact, turns, arms);
    }
    row->axes = fem_float4_mat_from(axes);
    for (int s = 0; s < 2 && !is_self; s++)
        if (sim_side_is_dynamic(&contact->sides[s])) {
            row->bodies[s] = contact->sides[s].piece->solver_index + 1;
            row->arms[s] = fem_float4_from(arms[s]);
        }
    set_delassus(cache, row, solver->constraints->responses);
}

/* Of a side's point in a row that turns, in the world, less the part in the contact's kinematic
 * velocity. Its arm has made the `turn` at the time of the stage, and `drifted` at its start. */
static fem_vec3 turning_velocity(const sim_island_solver *solver, const sim_side *side,
                                 fem_mat3 turn, fem_mat3 drifted)
{
    fem_vec3 arm = fem_mat_apply(turn, side->arm);
    if (!sim_side_is_dynamic(side))
        return fem_cross(side->piece->state.spin, fem_sub(arm, side->arm));
    const sim_solver_body *solver_body = &solver->bodies[side->piece->solver_index];
    const sim_spatial *frame = &solver->constraints->twists[side->piece->solver_index + 1];
    /* What the impulses change is taken at their own arm; the rest is the last stage's motion. */
    fem_vec3 momentum = fem_mat_apply_transposed(turn, solver_body->momentum);
    fem_vec3 turned = fem_mat_apply(turn, fem_mat_apply(solver_body->inverse_inertia, momentum));
    fem_vec3 change =
        fem_sub(frame->angular, fem_mat_apply(solver_body->inverse_inertia, solver_body->momentum));
    fem_vec3 acting = fem_mat_apply(drifted, side->arm);
    return fem_add(frame->linear, fem_add(fem_cross(turned, arm), fem_cross(change, acting)));
}

/* The centripetal and Coriolis acceleration of a flex's point, which a row that does not turn would
 * miss. A spinning body's corner that is held back by the ground would then sink into it. It is
 * explicit, so it counts only where it closes the gap. */
static fem_vec3 frame_acceleration(const sim_side *side)
{
    if (side->node_count == 0 || !sim_side_is_dynamic(side))
        return fem_vec(0, 0, 0);
    const sim_piece_state *state = &side->piece->state;
    fem_vec3 own = fem_sub(sim_side_velocity(side), sim_frame_velocity(state, side->arm));
    return fem_cross(state->spin, fem_add_scaled(fem_cross(state->spin, side->arm), 2, own));
}

void sim_row_set_velocity(sim_island_solver *solver, size_t c)
{
    const sim_contact *contact = &solver->constraints->contacts[c];
    sim_row_cache *cache = &solver->constraints->caches[c];
    const sim_row *row = &solver->constraints->rows[c];
    /* A single stage drifts along the chord. */
    double time = solver->first && solver->last ? solver->step / 2 : solver->stage.at;
    fem_mat3 turned, drifted[3], turns[3];
    const fem_mat3 *axes = &contact->axes;
    fem_vec3 acceleration = contact->acceleration;
    const fem_float4 *spins = solver->constraints->spins[c];
    fem_vec3 velocity = {0}, prescribed = contact->kinematic_velocity;
    if (cache->turning) {
        turns_at(drifted, spins, solver->drifted);
        turns_at(turns, spins, time);
        turned = fem_mat_mul(contact->axes, fem_mat_transpose(drifted[2]));
        axes = &turned;
        acceleration.x -= contact->span * fem_float4_sum(spins[2] * spins[2]);
        prescribed = fem_mat_apply(turned, fem_mat_apply_transposed(contact->axes, prescribed));
    }
    for (int s = 0; s < 2; s++) {
        const sim_side *side = &contact->sides[s];
        const sim_spatial *frame = &solver->constraints->twists[row->bodies[s]];
        if (!cache->turning)
            velocity = fem_add_scaled(velocity, s ? -1 : 1,
                                      fem_add(frame->linear, fem_cross(frame->angular, side->arm)));
        else if (row->bodies[s] || (side->piece && !sim_side_is_dynamic(side)))
            velocity = fem_add_scaled(velocity, s ? -1 : 1,
                                      turning_velocity(solver, side, turns[s], drifted[s]));
        if (side->node_count == 0 || !side->piece)
            continue;
        fem_mat3 rotation = side->piece->state.rotation;
        if (cache->turning)
            rotation = fem_mat_mul(drifted[s], rotation);
        fem_mat3 turn = fem_mat_scale(fem_mat_mul(*axes, rotation), s ? -1 : 1);
        solver->constraints->turns[c].to_contact[s] = fem_float4_mat_from(turn);
        solver->constraints->turns[c].to_piece[s] = fem_float4_mat_from(fem_mat_transpose(turn));
    }
    cache->rigid = fem_float4_from(fem_add_scaled(
        fem_add(fem_mat_apply(*axes, velocity), prescribed), time - solver->drifted, acceleration));
    if (solver->first && !cache->turning && solver->flexible.count > 0)
        cache->gap_acceleration = (float)fem_min(
            fem_dot(contact->axes.row[0], fem_sub(frame_acceleration(&contact->sides[0]),
                                                  frame_acceleration(&contact->sides[1]))),
            0);
    cache->rigid[0] += (float)time * cache->gap_acceleration;
}

/* The velocity of the flexes' own deformation at a contact. */
static fem_float4 deformation(const sim_contact *contact, const sim_row_turns *turns)
{
    fem_float4 velocity = {0};
    for (int s = 0; s < 2; s++) {
        const sim_side *side = &contact->sides[s];
        if (side->node_count == 0)
            continue;
        const sim_flex *flex = side->piece->flex;
        fem_float4 moved = {0};
        for (size_t i = 0; i < side->node_count; i++)
            moved += side->nodes[i].weight *
                     (flex->state.z[side->nodes[i].node] - flex->work.base[side->nodes[i].node]);
        velocity += fem_float4_apply(&turns->to_contact[s], (float)flex->work.rate * moved);
    }
    return velocity;
}

void sim_row_read_flexes(sim_island_solver *solver, size_t c)
{
    sim_contact_solver *constraints = solver->constraints;
    const sim_row_cache *cache = &constraints->caches[c];
    constraints->rows[c].free = cache->rigid + cache->bias;
    if (constraints->turns)
        constraints->rows[c].free += deformation(&constraints->contacts[c], &constraints->turns[c]);
}
