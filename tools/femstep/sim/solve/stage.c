#include "solve/stage.h"

#include "constraint/contact_solver.h"
#include "elements/node_rotation.h"
#include "elements/pressure_load.h"
#include "model/animation.h"
#include "solve/cloth_frame.h"
#include "solve/frame_predictor.h"

/* A piece with frequency * stage length above this [rad] is quasi-static: it follows its loads, and
 * has no motion of its own to extrapolate, unless a press drives it. */
static const double QUASI_STATIC_PHASE = 1.5;

/* The share of the earlier motion that the guess extrapolates, where damping or contact dissipates
 * energy anyway. Below 1, a solve's error acts as slight damping, and is not amplified by the next
 * guess. */
static const double TREND_SHARE = 0.85, OWN_SHARE = 0.6;

/* The folds of fabric among contacts are solved less exactly, and need more of that damping. */
static const double FABRIC_TREND_SHARE = 0.6;

/* The damping ratio of the springs by which nodes follow a clip. */
static const double FOLLOW_DAMPING = 0.15;

/* The rounding of a float, relative to its size, with room for a few operations. */
static const double ROUNDING = 2e-7;

fem_mat3 sim_stage_rotation(const sim_island_solver *solver, const sim_solver_body *solver_body)
{
    const sim_piece_state *state = &solver_body->piece->state;
    return sim_rotate_for(state->rotation, state->spin, solver->stage.at);
}

/* Sums of m r r^T, and of the momentum about the origin. */
typedef struct {
    fem_float4_mat3 second_moment;
    fem_float4 linear, angular;
} moments;

FEM_INLINE void add_moments(moments *sums, float mass, fem_float4 arm, fem_float4 velocity)
{
    fem_float4 weighted = mass * arm;
    FEM_UNROLL
    for (int i = 0; i < 3; i++)
        sums->second_moment.column[i] += arm[i] * weighted;
    sums->linear += mass * velocity;
    sums->angular += fem_float4_cross(weighted, velocity);
}

static void store_moments(sim_block *block, const moments *sums)
{
    block->second_moment = fem_mat_from_float4(&sums->second_moment);
    block->sum = (sim_spatial){fem_from_float4(sums->linear), fem_from_float4(sums->angular)};
}

static fem_mat3 total_inertia(const sim_flex *flex)
{
    fem_mat3 second_moment = {0};
    for (size_t b = 0; b < flex->model->block_count; b++)
        second_moment = fem_mat_add_scaled(second_moment, 1, flex->work.blocks[b].second_moment);
    return sim_inertia_of(second_moment);
}

static double trend_share(const sim_island_solver *solver, const sim_flex *flex)
{
    return solver->constraints && flex->model->type->is_fabric ? FABRIC_TREND_SHARE : TREND_SHARE;
}

/* The guess, and for a dynamic flex the rigid motion in it. It extrapolates most of the last step's
 * mean rate, and a later stage also some of what the first one found beyond that. Extrapolating
 * velocities and accelerations would be more exact, but multiplies the last solve's error
 * tenfold. */
static void guess_block(void *context, size_t task)
{
    sim_island_solver *solver = context;
    sim_solver_body *solver_body = solver->blocks.items[task].body;
    sim_flex *flex = solver_body->flex;
    sim_flex_work *work = &flex->work;
    sim_flex_state *state = &flex->state;
    sim_block *block = &work->blocks[solver->blocks.items[task].index];
    bool dynamic = solver_body->piece->motion_type == SIM_DYNAMIC;
    float length = (float)solver_body->stage.length, ahead = (float)(1 / work->rate);
    bool lossless = solver_body->damping == 0 && !solver->constraints;
    float by_own = solver->first ? 0 : lossless ? 1 : (float)OWN_SHARE;
    double elapsed = solver_body->elapsed, before = solver_body->stage.at - elapsed;
    if (!solver->first && solver_body->first_order)
        by_own *= (float)(elapsed / before);
    float by_trend =
        (float)((lossless ? 1 : trend_share(solver, flex)) * (elapsed - by_own * before));
    moments sums = {0};
    for (size_t n = block->first; n < block->row_end; n++) {
        dynamic &= n < block->end;
        if (dynamic && solver->first)
            state->d[n] = fem_float4_apply(&solver_body->coriolis, state->d[n]);
        if (solver->first)
            work->origin[n] = state->z[n];
        if (!solver_body->stiff)
            state->z[n] += by_trend * state->trend[n] + by_own * (state->z[n] - work->origin[n]);
        if (solver_body->piece->motion_type == SIM_FIXED_FRAME)
            continue;
        fem_float4 moved = state->z[n] - state->u[n];
        work->arms[n] =
            flex->model->rest[n] + fem_float4_add_scaled(state->u[n], length / ahead, moved);
        if (dynamic)
            add_moments(&sums, flex->model->masses[n], work->arms[n], moved);
    }
    store_moments(block, &sums);
}

/* The rounding energy of a plate. Its stiffness is very anisotropic, and only z is rounded, not the
 * forces. A tight bound matters, as the bending energy of a thin plate is hardly larger. */
static double plate_noise(const sim_flex *flex, const sim_block *block)
{
    const float share = 0.15F;
    fem_float4 sum = {0};
    for (size_t n = block->first; n < block->row_end; n++) {
        float stiffness = sim_stiffness_trace(flex->model, n) / 3;
        sum += flex->state.z[n] * flex->state.z[n] *
               (share * stiffness + (float)flex->work.inertia * flex->model->masses[n]);
    }
    return fem_float4_sum(sum);
}

static void target_block(void *context, size_t task)
{
    sim_island_solver *solver = context;
    sim_solver_body *solver_body = solver->blocks.items[task].body;
    sim_flex *flex = solver_body->flex;
    sim_flex_state *state = &flex->state;
    sim_flex_work *work = &flex->work;
    sim_block *block = &work->blocks[solver->blocks.items[task].index];
    float coast = (float)(1 / (solver_body->stage.length * work->inertia));
    fem_float4 linear = fem_float4_from(solver_body->rigid.linear),
               angular = fem_float4_from(solver_body->rigid.angular), noise = {0};
    /* An explicit stage measures from u: see solve/study/explicit_stage.h. */
    float absolute = solver->settings->integrator->explicit_method ? 0 : 1;
    for (size_t n = block->first; n < block->end; n++) {
        fem_float4 base = absolute * state->u[n],
                   target = fem_float4_add_scaled(solver_body->target_offset, coast, state->d[n]);
        if (solver_body->piece->motion_type != SIM_FIXED_FRAME) {
            fem_float4 arm = work->arms[n];
            base += solver_body->base_offset + fem_float4_apply(&solver_body->base_slope, arm);
            target += fem_float4_apply(&solver_body->target_slope, arm);
            state->z[n] -= linear + fem_float4_cross(angular, arm);
        }
        work->base[n] = base;
        work->target[n] = base + target;
        noise +=
            state->z[n] * state->z[n] *
            (flex->model->diagonal[n].column[0][0] + (float)work->inertia * flex->model->masses[n]);
    }
    fem_float4 undamped =
        fem_float4_from(fem_scale(solver_body->rigid_velocity.angular, solver_body->damping));
    for (size_t n = block->end; n < block->row_end; n++) {
        work->base[n] = absolute * state->u[n] - sim_rotation_rate(work->arms[n], undamped);
        work->target[n] = fem_float4_add_scaled(work->base[n], coast, state->d[n]);
        state->z[n] -= sim_rotation_rate(work->arms[n], angular);
    }
    block->noise = ROUNDING * ROUNDING *
                   (sim_flex_is_plate(flex) ? plate_noise(flex, block) : fem_float4_sum(noise));
}

/* The fastest turn of a plate's node, or the fastest strain of a solid's edge, now or when it is
 * struck at `approach` [1/s]. Plastic flow takes up any strain of its own. */
static double fastest_rate(const sim_piece *piece, double beta, double approach)
{
    const sim_flex_model *model = piece->flex->model;
    const fem_float4 *d = piece->flex->state.d;
    double square = 0;
    for (size_t n = model->node_count; n < model->row_count; n++)
        square = fem_max(square, fem_float4_sum(d[n] * d[n]));
    if (model->tet_count > 0 && !model->plastic && piece->edge_length > 0)
        square = pow(approach / piece->edge_length, 2);
    if (model->tet_count == 0 || model->plastic || piece->contact_cache.count == 0 ||
        beta * sim_piece_nodal_speed(piece) < piece->edge_length / 2)
        return sqrt(square);
    for (size_t t = 0; t < model->tet_count; t++)
        for (int i = 1; i < 4; i++) {
            uint32_t a = model->corners[t][0], b = model->corners[t][i];
            fem_float4 edge = model->rest[a] - model->rest[b], rate = d[a] - d[b];
            square = fem_max(square, fem_float4_sum(rate * rate) / fem_float4_sum(edge * edge));
        }
    return sqrt(square);
}

/* Damping takes the elastic force at u + beta d, which is that of a dashpot only while beta d is a
 * small rotation or strain. So beta is lowered where those are very fast, and z follows. */
static double choose_damping(const sim_island_solver *solver, const sim_piece *piece)
{
    sim_flex *flex = piece->flex;
    double beta = piece->body->asset->materials.stiffness_damping;
    double approach = solver->constraints ? solver->constraints->approach : 0;
    double rate = beta > 0 && flex->model->law->objective ? fastest_rate(piece, beta, approach) : 0;
    if (!(beta * rate > SIM_MAX_LOOK_AHEAD))
        return beta;
    beta = SIM_MAX_LOOK_AHEAD / rate;
    for (size_t n = 0; n < flex->model->row_count; n++)
        flex->state.z[n] = fem_float4_add_scaled(flex->state.u[n], (float)beta, flex->state.d[n]);
    return beta;
}

static void choose_rates(const sim_island_solver *solver, sim_solver_body *solver_body)
{
    sim_piece *piece = solver_body->piece;
    const fem_materials *materials = &piece->body->asset->materials;
    double length = solver_body->stage.length, alpha = materials->mass_damping;
    bool quasi_static = piece->frequency * length > QUASI_STATIC_PHASE;
    bool is_static = solver->settings->is_static;
    solver_body->stiff = quasi_static && piece->motion_type == SIM_DYNAMIC &&
                         !(solver->constraints && solver->constraints->driven);
    solver_body->quasi_static =
        is_static || (quasi_static && piece->motion_type != SIM_FIXED_FRAME);
    solver_body->frame_follows =
        piece->motion_type == SIM_CONSTRAINED && piece->body->model->law->objective;
    if (solver->first)
        solver_body->damping = is_static ? 0 : choose_damping(solver, piece);
    solver_body->rigid = (sim_spatial){0};
    solver_body->swings =
        piece->motion_type == SIM_CONSTRAINED && !sim_frame_predict(solver, solver_body);
    if (solver_body->swings)
        alpha = 0; /* it would brake the swing of the whole piece */
    if (is_static)
        alpha = 0;
    solver_body->drag = alpha;
    piece->flex->work.elapsed = is_static ? 0 : solver_body->stage.at;
    piece->flex->work.damping = solver_body->damping;
    piece->flex->work.is_static = is_static;
    piece->flex->work.rate = 1 / (length + solver_body->damping);
    piece->flex->work.inertia = (1 / length + alpha) * piece->flex->work.rate;
    /* The Coriolis term: in a rotating frame, a velocity rotates backwards at twice the spin. */
    if (piece->motion_type == SIM_DYNAMIC && solver->first) {
        fem_vec3 spin = sim_piece_to_local(piece, piece->state.spin);
        solver_body->coriolis =
            fem_float4_mat_from(fem_rotation_from_vector(fem_scale(spin, -2 * solver->step)));
    }
}

static fem_vec3 pin_centre(const sim_flex *flex)
{
    fem_vec3 sum = {0};
    for (size_t p = 0; p < sim_hold_count(flex); p++)
        sum = fem_add_scaled(sum, 1 / (double)sim_hold_count(flex),
                             fem_from_float4(sim_hold_value(flex, p, flex->model->rest) +
                                             sim_hold_value(flex, p, flex->state.u)));
    return sum;
}

/* A first stage moves a node by twice what its acceleration would. A stiff piece that swings on its
 * pins cannot leave its circle, so it would find half the centripetal force instead, and lose a
 * fifth of its energy in a swing. This takes the excess out of that stage's position. */
static fem_mat3 swing_curve(const sim_island_solver *solver, const sim_solver_body *solver_body)
{
    fem_mat3 turning =
        fem_mat_skew(fem_scale(solver_body->rigid_velocity.angular, solver->stage.length));
    return fem_mat_scale(fem_mat_mul(turning, turning), -0.5);
}

/* A dynamic piece's frame falls freely, so its nodes feel the centrifugal force and no gravity. */
static void choose_fields(const sim_island_solver *solver, sim_solver_body *solver_body)
{
    sim_piece *piece = solver_body->piece;
    sim_flex *flex = piece->flex;
    fem_vec3 offset = {0};
    fem_mat3 slope = {0}, undamped = fem_mat_skew(solver_body->rigid_velocity.angular);
    if (piece->motion_type == SIM_DYNAMIC) {
        flex->work.inverse_inertia = fem_mat_inverse(total_inertia(flex));
        solver_body->rigid = sim_piece_rigid_part(piece, sim_flex_block_sum(flex));
        fem_vec3 momentum = fem_mat_apply_transposed(sim_stage_rotation(solver, solver_body),
                                                     sim_solver_body_velocity(solver_body).angular);
        fem_mat3 turning = fem_mat_skew(fem_mat_apply(flex->work.inverse_inertia, momentum));
        slope = fem_mat_scale(fem_mat_mul(turning, turning), -1);
    } else {
        offset = sim_piece_to_local(piece, solver->settings->gravity);
        offset = fem_add_scaled(offset, solver_body->drag, solver_body->rigid_velocity.linear);
        slope = fem_mat_scale(undamped, solver_body->drag);
    }
    solver_body->target_offset = fem_float4_from(fem_scale(offset, 1 / flex->work.inertia));
    solver_body->target_slope = fem_float4_mat_from(fem_mat_scale(slope, 1 / flex->work.inertia));
    fem_mat3 curve =
        solver->first && !solver->last ? swing_curve(solver, solver_body) : fem_mat_diagonal(0);
    solver_body->base_slope =
        fem_float4_mat_from(fem_mat_add_scaled(curve, -solver_body->damping, undamped));
    solver_body->base_offset =
        fem_float4_from(fem_mat_apply(curve, fem_scale(pin_centre(flex), -1)));
}

static void add_loads(const sim_island_solver *solver, sim_solver_body *solver_body)
{
    sim_piece *piece = solver_body->piece;
    sim_flex *flex = piece->flex;
    sim_flex_work *work = &flex->work;
    if (piece->loads.count == 0)
        return;
    fem_mat3 rotation = sim_stage_rotation(solver, solver_body);
    for (size_t i = 0; i < piece->loads.count; i++) {
        const sim_load *load = &piece->loads.items[i];
        fem_vec3 force = fem_mat_apply_transposed(rotation, load->force);
        fem_vec3 move = fem_scale(force, 1 / (work->inertia * flex->model->masses[load->node]));
        if (i < piece->steady_load_count || !sim_pressure_is_implicit(flex))
            work->target[load->node] += fem_float4_from(move);
        /* A uniform load on a dynamic piece is projected out, except for its rounding error. */
        if (piece->motion_type == SIM_DYNAMIC)
            work->blocks->noise += ROUNDING * ROUNDING * fem_dot(force, move);
    }
}

/* The z at which a tie's spring has no force, where `at` is the u of its target. The damper of a
 * node that follows a clip loosely is explicit, and so is kept weak enough for the step. */
static fem_float4 tie_target(const sim_island_solver *solver, const sim_solver_body *solver_body,
                             size_t hold, fem_float4 at)
{
    const sim_piece *piece = solver_body->piece;
    const sim_flex *flex = piece->flex;
    const sim_tie *tie = &flex->ties[hold - flex->pin_count];
    fem_float4 velocity = fem_float4_from(sim_piece_to_local(
        piece, sim_hold_velocity(piece, hold, sim_stage_time(solver, solver_body))));
    fem_float4 turning = fem_float4_cross(fem_float4_from(solver_body->rigid_velocity.angular),
                                          sim_hold_value(flex, hold, flex->work.arms));
    at += (float)solver_body->damping * (velocity - turning);
    if (!sim_node_follows(piece->body, tie->origin))
        return at;
    double rate = 2 * FEM_PI * piece->body->animation->frequencies[tie->origin];
    float lag = (float)(fem_min(2 * FOLLOW_DAMPING * rate, 0.5 / solver->step) / (rate * rate));
    return at + lag * (velocity - flex->state.d[tie->at.nodes[0]]);
}

/* Sets z on the fixed axes of pins and clamps, so that u ends the stage at their targets. */
static void enforce_pins(const sim_island_solver *solver, sim_solver_body *solver_body)
{
    const sim_piece *piece = solver_body->piece;
    sim_flex *flex = solver_body->flex;
    fem_float4 *z = flex->state.z, spin = fem_float4_from(solver_body->rigid_velocity.angular);
    float beta = (float)solver_body->damping,
          ahead = (float)(solver_body->damping / solver_body->stage.length);
    sim_step_time now = sim_stage_time(solver, solver_body);
    for (size_t c = 0; c < flex->clamp_count; c++) {
        const sim_pin *clamp = &flex->pins[flex->pin_count + c];
        fem_float4 before = flex->state.u[clamp->node];
        fem_float4 u = sim_rotation_vector(sim_clamp_target(piece, clamp, now), before);
        z[clamp->node] =
            u + ahead * (u - before) - beta * sim_rotation_rate(flex->work.arms[clamp->node], spin);
    }
    for (size_t p = 0; p < sim_hold_count(flex); p++) {
        fem_vec3 target = fem_sub(sim_hold_target(piece, p, now), piece->state.centre);
        fem_float4 u =
            fem_float4_from(fem_sub(sim_piece_to_local(piece, target),
                                    fem_sub(sim_hold_rest(piece, p), piece->rest_centre)));
        if (p < flex->pin_count) {
            const sim_pin *pin = &flex->pins[p];
            fem_float4 fixed = u + ahead * (u - flex->state.u[pin->node]) -
                               beta * fem_float4_cross(spin, flex->work.arms[pin->node]);
            z[pin->node] = fixed + fem_float4_apply(&pin->free, z[pin->node] - fixed);
            continue;
        }
        sim_tie *tie = &flex->ties[p - flex->pin_count];
        tie->target = tie_target(solver, solver_body, p, u);
        for (uint32_t i = 0; i < tie->at.count; i++) {
            fem_float4 term = tie->at.weights[i] * z[tie->at.nodes[i]];
            flex->work.blocks->noise +=
                ROUNDING * ROUNDING * tie->stiffness * fem_float4_sum(term * term);
        }
    }
}

void sim_stage_begin(sim_island_solver *solver)
{
    for (size_t s = 0; s < solver->flexible.count; s++)
        choose_rates(solver, solver->flexible.items[s]);
    fem_parallel_for(solver->threads, solver->blocks.count, guess_block, solver);
    for (size_t s = 0; s < solver->flexible.count; s++)
        choose_fields(solver, solver->flexible.items[s]);
    fem_parallel_for(solver->threads, solver->blocks.count, target_block, solver);
    for (size_t s = 0; s < solver->flexible.count; s++) {
        sim_solver_body *solver_body = solver->flexible.items[s];
        add_loads(solver, solver_body);
        sim_cloth_predict(solver, solver_body->piece);
        enforce_pins(solver, solver_body);
    }
}

static bool is_flowing(sim_task patch)
{
    return patch.body->flex->work.patches[patch.index].flowing;
}

static void commit_task(void *context, size_t index)
{
    sim_task patch = ((sim_island_solver *)context)->patches.items[index];
    sim_flex *flex = patch.body->flex;
    if (is_flowing(patch))
        flex->model->type->commit(flex, patch.index, flex->state.z);
}

void sim_plastic_commit(sim_island_solver *solver)
{
    if (!solver->last)
        return;
    bool any = false;
    for (size_t i = 0; i < solver->patches.count && !any; i++)
        any = is_flowing(solver->patches.items[i]);
    if (any)
        fem_parallel_for(solver->threads, solver->patches.count, commit_task, solver);
    for (size_t s = 0; s < solver->flexible.count; s++)
        sim_solver_flex(solver, s)->work.elapsed = sim_solver_flex(solver, s)->work.damping = 0;
    sim_solver_charge(solver, SIM_TIME_FORCES);
}

static void end_block(void *context, size_t task)
{
    sim_island_solver *solver = context;
    sim_solver_body *solver_body = solver->blocks.items[task].body;
    sim_flex *flex = solver_body->flex;
    sim_flex_state *state = &flex->state;
    sim_flex_work *work = &flex->work;
    sim_block *block = &work->blocks[solver->blocks.items[task].index];
    float length = (float)solver_body->stage.length,
          further = (float)solver_body->stage.extension - 1;
    float rate = (float)work->rate, damping = (float)solver_body->damping;
    float per_step = (float)(1 / solver->step);
    bool sums_moments = solver->last && solver_body->piece->motion_type == SIM_DYNAMIC;
    moments sums = {0};
    for (size_t n = block->first; n < block->row_end; n++) {
        fem_float4 velocity = rate * (state->z[n] - work->base[n]), gained = velocity - state->d[n];
        /* From z and not from the explicit part, which can be far larger than either. */
        fem_float4 u = state->z[n] - (damping * velocity + (work->base[n] - state->u[n]));
        if (solver->last)
            state->trend[n] = per_step * (state->z[n] - work->origin[n]);
        state->u[n] = fem_float4_add_scaled(u, further * length, velocity);
        state->d[n] = fem_float4_add_scaled(velocity, further, gained);
        if (sums_moments && n < block->end)
            add_moments(&sums, flex->model->masses[n], flex->model->rest[n] + u, velocity);
    }
    store_moments(block, &sums);
}

void sim_stage_end(sim_island_solver *solver)
{
    fem_parallel_for(solver->threads, solver->blocks.count, end_block, solver);
    for (size_t s = 0; s < solver->flexible.count && solver->last; s++) {
        sim_piece *piece = solver->flexible.items[s]->piece;
        if (piece->motion_type == SIM_DYNAMIC)
            piece->state.inertia = total_inertia(piece->flex);
    }
}
