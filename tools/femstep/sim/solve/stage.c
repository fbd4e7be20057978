#include "solve/stage.h"

#include "base/rotation.h"
#include "elements/flex.h"
#include "elements/node_rotation.h"
#include "solve/cloth_frame.h"
#include "solve/frame_predictor.h"

/* A piece whose slowest vibration turns through more than this in a stage [rad] has no motion of
 * its own to extrapolate: it only follows its loads. */
static const double SETTLES = 1.5;

/* How much of the earlier motion a guess repeats, where damping or contact takes energy anyway.
 * Falling short makes a solve's error a slight damping, where it would otherwise feed the next
 * guess. */
static const double TREND_SHARE = 0.85, OWN_SHARE = 0.6;

/* The folds of a limp piece among contacts are found less exactly, and need more of that. */
static const double LIMP_TREND_SHARE = 0.6;

/* The rounding of a float, relative to its size, with room for a few operations. */
static const double ROUNDING = 2e-7;

fem_mat3 sim_stage_rotation(const sim_island_solver *solver, const sim_solver_body *solver_body)
{
    const sim_piece_state *state = &solver_body->piece->state;
    return fem_mat_mul(fem_rotation_from_vector(fem_scale(state->spin, solver->stage.at)),
                       state->rotation);
}

static sim_block *block_of(const sim_island_solver *solver, size_t task,
                           sim_solver_body **solver_body)
{
    *solver_body = &solver->bodies[solver->blocks.items[task].body];
    return &(*solver_body)->piece->flex->work.blocks[solver->blocks.items[task].index];
}

/* Sums of m r r^T, and of the momentum about the origin. */
typedef struct {
    fem_float4_mat3 spread;
    fem_float4 linear, angular;
} moments;

FEM_INLINE void add_moments(moments *sums, float mass, fem_float4 arm, fem_float4 velocity)
{
    fem_float4 weighted = mass * arm;
    FEM_UNROLL
    for (int i = 0; i < 3; i++)
        sums->spread.column[i] += arm[i] * weighted;
    sums->linear += mass * velocity;
    sums->angular += fem_float4_cross(weighted, velocity);
}

static void store_moments(sim_block *block, const moments *sums)
{
    block->moment = fem_mat_from_float4(&sums->spread);
    block->sum = (sim_spatial){fem_from_float4(sums->linear), fem_from_float4(sums->angular)};
}

static fem_mat3 total_moment(const sim_flex *flex)
{
    fem_mat3 spread = {0};
    for (size_t b = 0; b < flex->model->block_count; b++)
        spread = fem_mat_add_scaled(spread, 1, flex->work.blocks[b].moment);
    return sim_inertia_of(spread);
}

static double trend_share(const sim_island_solver *solver, const sim_flex *flex)
{
    return solver->constraints && flex->model->type->is_fabric ? LIMP_TREND_SHARE : TREND_SHARE;
}

/* The guess, and for a floating solid the rigid motion in it. It goes on at most of the last step's
 * mean rate, and a later stage repeats some of what the first one found beyond that. Extrapolating
 * velocities and accelerations would be more exact, but multiplies the last solve's error tenfold.
 */
static void guess_block(void *context, size_t task)
{
    const sim_island_solver *solver = context;
    sim_solver_body *solver_body = NULL;
    sim_block *block = block_of(solver, task, &solver_body);
    const sim_flex *flex = solver_body->piece->flex;
    bool floating = solver_body->piece->motion_type == SIM_DYNAMIC;
    float length = (float)solver->stage.length, ahead = (float)(1 / flex->work.rate);
    bool lossless = solver_body->damping == 0 && !solver->constraints;
    float by_own = solver->first ? 0 : lossless ? 1 : (float)OWN_SHARE;
    float by_trend = (float)((lossless ? 1 : trend_share(solver, flex)) *
                             (solver->elapsed - by_own * (solver->stage.at - solver->elapsed)));
    moments sums = {0};
    for (size_t n = block->first; n < block->row_end; n++) {
        floating &= n < block->end;
        if (floating && solver->first)
            flex->state.d[n] = fem_float4_apply(&solver_body->coriolis, flex->state.d[n]);
        if (solver->first)
            flex->work.origin[n] = flex->state.z[n];
        if (!solver_body->stiff)
            flex->state.z[n] += by_trend * flex->state.trend[n] +
                                by_own * (flex->state.z[n] - flex->work.origin[n]);
        if (solver_body->piece->motion_type == SIM_FIXED_FRAME)
            continue;
        fem_float4 moved = flex->state.z[n] - flex->state.u[n];
        flex->work.arms[n] =
            flex->model->rest[n] + fem_float4_add_scaled(flex->state.u[n], length / ahead, moved);
        if (floating)
            add_moments(&sums, flex->model->masses[n], flex->work.arms[n], moved);
    }
    store_moments(block, &sums);
}

/* A plate's stiffness depends much on the direction, and only z itself is rounded, not its forces.
 * A closer bound matters, as the bending of a thin one has hardly more energy. */
static double plate_noise(const sim_flex *flex, const sim_block *block)
{
    const float share = 0.15F;
    fem_float4 sum = {0};
    for (size_t n = block->first; n < block->row_end; n++) {
        const fem_float4 *diagonal = flex->model->diagonal[n].column;
        float stiffness = (diagonal[0][0] + diagonal[1][1] + diagonal[2][2]) / 3;
        sum += flex->state.z[n] * flex->state.z[n] *
               (share * stiffness + (float)flex->work.inertia * flex->model->masses[n]);
    }
    return fem_float4_sum(sum);
}

static void aim_block(void *context, size_t task)
{
    const sim_island_solver *solver = context;
    sim_solver_body *solver_body = NULL;
    sim_block *block = block_of(solver, task, &solver_body);
    const sim_flex *flex = solver_body->piece->flex;
    float coast = (float)(1 / (solver->stage.length * flex->work.inertia));
    fem_float4 linear = fem_float4_from(solver_body->rigid.linear),
               angular = fem_float4_from(solver_body->rigid.angular), noise = {0};
    float absolute = solver->settings->integrator->explicit_method
                         ? 0
                         : 1; /* see solve/study/explicit_stage.h */
    for (size_t n = block->first; n < block->end; n++) {
        fem_float4 base = absolute * flex->state.u[n],
                   target =
                       fem_float4_add_scaled(solver_body->target_offset, coast, flex->state.d[n]);
        if (solver_body->piece->motion_type != SIM_FIXED_FRAME) {
            fem_float4 arm = flex->work.arms[n];
            base += solver_body->base_offset + fem_float4_apply(&solver_body->base_slope, arm);
            target += fem_float4_apply(&solver_body->target_slope, arm);
            flex->state.z[n] -= linear + fem_float4_cross(angular, arm);
        }
        flex->work.base[n] = base;
        flex->work.target[n] = base + target;
        noise += flex->state.z[n] * flex->state.z[n] *
                 (flex->model->diagonal[n].column[0][0] +
                  (float)flex->work.inertia * flex->model->masses[n]);
    }
    fem_float4 spared =
        fem_float4_from(fem_scale(solver_body->rigid_velocity.angular, solver_body->damping));
    for (size_t n = block->end; n < block->row_end; n++) {
        flex->work.base[n] =
            absolute * flex->state.u[n] - sim_turn_rate(flex->work.arms[n], spared);
        flex->work.target[n] = fem_float4_add_scaled(flex->work.base[n], coast, flex->state.d[n]);
        flex->state.z[n] -= sim_turn_rate(flex->work.arms[n], angular);
    }
    block->noise = ROUNDING * ROUNDING *
                   (sim_flex_is_plate(flex) ? plate_noise(flex, block) : fem_float4_sum(noise));
}

static void choose_rates(const sim_island_solver *solver, sim_solver_body *solver_body)
{
    const sim_piece *piece = solver_body->piece;
    const fem_materials *materials = &piece->body->asset->materials;
    double length = solver->stage.length, alpha = materials->mass_damping;
    bool settles = piece->frequency * length > SETTLES;
    bool is_static = solver->settings->is_static;
    solver_body->stiff = settles && piece->motion_type == SIM_DYNAMIC;
    solver_body->quasi_static = is_static || (settles && piece->motion_type != SIM_FIXED_FRAME);
    solver_body->frame_follows =
        piece->motion_type == SIM_CONSTRAINED && piece->body->model->law->objective;
    solver_body->damping = is_static ? 0 : materials->stiffness_damping;
    solver_body->rigid = (sim_spatial){0};
    if (piece->motion_type == SIM_CONSTRAINED && !sim_frame_predict(solver, solver_body))
        alpha = 0; /* it would brake the swing of the whole piece */
    if (is_static)
        alpha = 0;
    solver_body->drag = alpha;
    piece->flex->work.rate = 1 / (length + solver_body->damping);
    piece->flex->work.inertia = (1 / length + alpha) * piece->flex->work.rate;
    /* Seen from a turning frame, a velocity turns backwards at twice the frame's rate. */
    if (piece->motion_type == SIM_DYNAMIC && solver->first) {
        fem_vec3 spin = fem_mat_apply_transposed(piece->state.rotation, piece->state.spin);
        solver_body->coriolis =
            fem_float4_mat_from(fem_rotation_from_vector(fem_scale(spin, -2 * solver->step)));
    }
}

static fem_vec3 pin_centre(const sim_flex *flex)
{
    fem_vec3 sum = {0};
    for (size_t p = 0; p < flex->pin_count; p++)
        sum = fem_add_scaled(sum, 1 / (double)flex->pin_count,
                             fem_from_float4(flex->model->rest[flex->pins[p].node] +
                                             flex->state.u[flex->pins[p].node]));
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

/* In a floating frame gravity is not felt, and the centrifugal force is. */
static void choose_fields(const sim_island_solver *solver, sim_solver_body *solver_body)
{
    const sim_piece *piece = solver_body->piece;
    sim_flex *flex = piece->flex;
    fem_vec3 offset = {0};
    fem_mat3 slope = {0}, spared = fem_mat_skew(solver_body->rigid_velocity.angular);
    if (piece->motion_type == SIM_DYNAMIC) {
        flex->work.inverse_inertia = fem_mat_inverse(total_moment(flex));
        sim_spatial moved = sim_flex_block_sum(flex);
        solver_body->rigid =
            (sim_spatial){fem_scale(moved.linear, 1 / piece->mass),
                          fem_mat_apply(flex->work.inverse_inertia, moved.angular)};
        fem_vec3 momentum = fem_mat_apply_transposed(sim_stage_rotation(solver, solver_body),
                                                     sim_solver_body_velocity(solver_body).angular);
        fem_mat3 turning = fem_mat_skew(fem_mat_apply(flex->work.inverse_inertia, momentum));
        slope = fem_mat_scale(fem_mat_mul(turning, turning), -1);
    } else {
        offset = fem_mat_apply_transposed(piece->state.rotation, solver->settings->gravity);
        offset = fem_add_scaled(offset, solver_body->drag, solver_body->rigid_velocity.linear);
        slope = fem_mat_scale(spared, solver_body->drag);
    }
    solver_body->target_offset = fem_float4_from(fem_scale(offset, 1 / flex->work.inertia));
    solver_body->target_slope = fem_float4_mat_from(fem_mat_scale(slope, 1 / flex->work.inertia));
    fem_mat3 curve =
        solver->first && !solver->last ? swing_curve(solver, solver_body) : fem_mat_diagonal(0);
    solver_body->base_slope =
        fem_float4_mat_from(fem_mat_add_scaled(curve, -solver_body->damping, spared));
    solver_body->base_offset =
        fem_float4_from(fem_mat_apply(curve, fem_scale(pin_centre(flex), -1)));
}

static void add_loads(const sim_island_solver *solver, const sim_solver_body *solver_body)
{
    sim_piece *piece = solver_body->piece;
    sim_flex *flex = piece->flex;
    if (piece->loads.count == 0)
        return;
    fem_mat3 rotation = sim_stage_rotation(solver, solver_body);
    for (size_t i = 0; i < piece->loads.count; i++) {
        const sim_load *load = &piece->loads.items[i];
        fem_vec3 force = fem_mat_apply_transposed(rotation, load->force);
        fem_vec3 move =
            fem_scale(force, 1 / (flex->work.inertia * flex->model->masses[load->node]));
        flex->work.target[load->node] += fem_float4_from(move);
        /* An even load on a floating piece is all taken out again, but for its rounding. */
        if (solver_body->piece->motion_type == SIM_DYNAMIC)
            flex->work.blocks->noise += ROUNDING * ROUNDING * fem_dot(force, move);
    }
}

static void meet_pins(const sim_island_solver *solver, const sim_solver_body *solver_body)
{
    const sim_piece *piece = solver_body->piece;
    const sim_body *body = piece->body;
    sim_flex *flex = piece->flex;
    for (size_t p = 0; p < flex->pin_count; p++) {
        const sim_pin *pin = &flex->pins[p];
        size_t n = pin->node;
        fem_vec3 arm = fem_mat_apply_transposed(
            piece->state.rotation,
            fem_sub(sim_pin_target(piece, pin, sim_stage_time(solver)), piece->state.centre));
        fem_vec3 rest =
            fem_sub(sim_flex_rest_point(flex->model, &body->topology.mesh, n), piece->rest_centre);
        fem_float4 u = fem_float4_from(fem_sub(arm, rest));
        fem_float4 z =
            u + (float)(solver_body->damping / solver->stage.length) * (u - flex->state.u[n]) -
            (float)solver_body->damping *
                fem_float4_cross(fem_float4_from(solver_body->rigid_velocity.angular),
                                 flex->work.arms[n]);
        flex->state.z[n] = z + fem_float4_apply(&pin->free, flex->state.z[n] - z);
    }
}

static void meet_clamps(const sim_island_solver *solver, const sim_solver_body *solver_body)
{
    const sim_piece *piece = solver_body->piece;
    sim_flex *flex = piece->flex;
    for (size_t p = flex->pin_count; p < flex->pin_count + flex->clamp_count; p++) {
        size_t n = flex->pins[p].node;
        fem_float4 u = sim_turn_of(sim_clamp_target(piece, &flex->pins[p], sim_stage_time(solver)),
                                   flex->state.u[n]);
        flex->state.z[n] =
            u + (float)(solver_body->damping / solver->stage.length) * (u - flex->state.u[n]) -
            (float)solver_body->damping *
                sim_turn_rate(flex->work.arms[n],
                              fem_float4_from(solver_body->rigid_velocity.angular));
    }
}

void sim_stage_begin(sim_island_solver *solver)
{
    for (size_t s = 0; s < solver->flexes.count; s++)
        choose_rates(solver, &solver->bodies[solver->flexes.items[s]]);
    fem_parallel_for(solver->threads, solver->blocks.count, guess_block, solver);
    for (size_t s = 0; s < solver->flexes.count; s++)
        choose_fields(solver, &solver->bodies[solver->flexes.items[s]]);
    fem_parallel_for(solver->threads, solver->blocks.count, aim_block, solver);
    for (size_t s = 0; s < solver->flexes.count; s++) {
        add_loads(solver, &solver->bodies[solver->flexes.items[s]]);
        sim_cloth_predict(solver, solver->bodies[solver->flexes.items[s]].piece);
        meet_pins(solver, &solver->bodies[solver->flexes.items[s]]);
        meet_clamps(solver, &solver->bodies[solver->flexes.items[s]]);
    }
}

static void end_block(void *context, size_t task)
{
    const sim_island_solver *solver = context;
    sim_solver_body *solver_body = NULL;
    sim_block *block = block_of(solver, task, &solver_body);
    const sim_flex *flex = solver_body->piece->flex;
    float length = (float)solver->stage.length, further = (float)solver->stage.extension - 1;
    float rate = (float)flex->work.rate, damping = (float)solver_body->damping;
    float per_step = (float)(1 / solver->step);
    bool weighs = solver->last && solver_body->piece->motion_type == SIM_DYNAMIC;
    moments sums = {0};
    for (size_t n = block->first; n < block->row_end; n++) {
        fem_float4 velocity = rate * (flex->state.z[n] - flex->work.base[n]),
                   gained = velocity - flex->state.d[n];
        /* From z and not from the explicit part, which can be far larger than either. */
        fem_float4 u =
            flex->state.z[n] - (damping * velocity + (flex->work.base[n] - flex->state.u[n]));
        if (solver->last)
            flex->state.trend[n] = per_step * (flex->state.z[n] - flex->work.origin[n]);
        flex->state.u[n] = fem_float4_add_scaled(u, further * length, velocity);
        flex->state.d[n] = fem_float4_add_scaled(velocity, further, gained);
        if (weighs && n < block->end)
            add_moments(&sums, flex->model->masses[n], flex->model->rest[n] + u, velocity);
    }
    store_moments(block, &sums);
}

void sim_stage_end(sim_island_solver *solver)
{
    fem_parallel_for(solver->threads, solver->blocks.count, end_block, solver);
    for (size_t s = 0; s < solver->flexes.count && solver->last; s++) {
        sim_piece *piece = solver->bodies[solver->flexes.items[s]].piece;
        if (piece->motion_type == SIM_DYNAMIC)
            piece->state.inertia = total_moment(piece->flex);
    }
}
