#include "solve/frame_predictor.h"

#include "elements/node_rotation.h"

/* In the fit, the pins together weigh this many times the piece, and so do the clamps. */
static const double PIN_WEIGHT = 1e9, CLAMP_WEIGHT = 1e5;

/* In radii of gyration: among contacts, which may stop it, and with none. */
static const double MAX_FALL = 0.5, MAX_FREE_FALL = 30;

/* Newton's method starts from no rotation. A round turns by at most the first of these, and ends
 * the fit if it turns by less than the second [rad]. */
static const double MAX_ROUND_TURN = 0.5, FITTED_TURN = 1e-6;
enum { MAX_FIT_ROUNDS = 30 };

/* Sums over the nodes at arms r that are predicted to move by w. */
typedef struct {
    fem_vec3 arm, move;            /* of m r and m w */
    fem_mat3 second_moment, cross; /* of m r r^T and m w r^T */
} predicted;

/* The normal equations for a translation t and a rotation a: [tt ta; ta^T aa] [t; a] = [force;
 * torque]. */
typedef struct {
    fem_mat3 tt, ta, aa;
    fem_vec3 force, torque;
} normal_equations;

static fem_vec3 last_arm(const sim_flex *flex, size_t n)
{
    return fem_add(fem_from_float4(flex->model->rest[n]), fem_from_float4(flex->state.z[n]));
}

static fem_vec3 held_arm(const sim_flex *flex, size_t hold)
{
    return fem_add(fem_from_float4(sim_hold_value(flex, hold, flex->model->rest)),
                   fem_from_float4(sim_hold_value(flex, hold, flex->state.z)));
}

/* The square of the time for which the loads are taken to act. In the long steps of a static solve
 * they would outweigh the pins. */
static double acting_square(const sim_island_solver *solver, const sim_piece *piece)
{
    double acceleration = fem_length(solver->settings->gravity);
    for (size_t i = 0; i < piece->loads.count; i++)
        acceleration += fem_length(piece->loads.items[i].force) / piece->mass;
    return fem_min(solver->stage.length * solver->stage.length,
                   (solver->constraints ? MAX_FALL : MAX_FREE_FALL) * piece->gyration_radius /
                       (acceleration + 1e-300));
}

static predicted predict(const sim_island_solver *solver, const sim_solver_body *solver_body)
{
    const sim_piece *piece = solver_body->piece;
    const sim_flex *flex = piece->flex;
    const sim_flex_model *model = flex->model;
    double length = solver->stage.length, square = acting_square(solver, piece);
    fem_vec3 gravity = sim_piece_to_local(piece, solver->settings->gravity);
    fem_float4 fall = fem_float4_from(fem_scale(gravity, square));
    /* A later stage goes on from the last one at its velocity, and then at its own. The change of z
     * would not do: damping puts the frame's last spin into that, which would feed on itself. */
    float by_own = (float)(solver->first ? solver->elapsed : length);
    float by_last = (float)((solver->elapsed - length) * flex->work.rate);
    predicted sums = {0};
    for (size_t b = 0; b < model->block_count; b++) {
        fem_float4 arms = {0}, moves = {0};
        fem_float4_mat3 second_moment = {0}, cross = {0};
        for (size_t n = flex->work.blocks[b].first; n < flex->work.blocks[b].end; n++) {
            fem_float4 arm = model->rest[n] + flex->state.z[n], weighted = model->masses[n] * arm;
            fem_float4 move = by_own * flex->state.d[n] + fall;
            if (!solver->first)
                move += by_last * (flex->state.z[n] - flex->work.base[n]);
            arms += weighted;
            moves += model->masses[n] * move;
            for (int i = 0; i < 3; i++) {
                second_moment.column[i] += weighted[i] * arm;
                cross.column[i] += weighted[i] * move;
            }
        }
        sums.arm = fem_add(sums.arm, fem_from_float4(arms));
        sums.move = fem_add(sums.move, fem_from_float4(moves));
        sums.second_moment =
            fem_mat_add_scaled(sums.second_moment, 1, fem_mat_from_float4(&second_moment));
        sums.cross = fem_mat_add_scaled(sums.cross, 1, fem_mat_from_float4(&cross));
    }
    for (size_t i = 0; i < piece->loads.count && solver->settings->is_static; i++) {
        const sim_load *load = &piece->loads.items[i];
        fem_vec3 move = fem_scale(sim_piece_to_local(piece, load->force), square);
        sums.move = fem_add(sums.move, move);
        sums.cross =
            fem_mat_add_scaled(sums.cross, 1, fem_mat_outer(move, last_arm(flex, load->node)));
    }
    return sums;
}

/* The stiffness against turning that forces give, as gravity does to a pendulum. `moment` sums each
 * force times the transpose of its arm. What would make the piece topple is left out. */
static fem_mat3 geometric_stiffness(fem_mat3 moment)
{
    fem_mat3 axes, stiffness = {0};
    fem_mat3 symmetric =
        fem_mat_scale(fem_mat_add_scaled(moment, 1, fem_mat_transpose(moment)), 0.5);
    fem_vec3 values = fem_mat_eigen(sim_inertia_of(symmetric), &axes);
    for (int i = 0; i < 3; i++)
        stiffness = fem_mat_add_scaled(stiffness, fem_max(values.at[i], 0),
                                       fem_mat_outer(axes.row[i], axes.row[i]));
    return stiffness;
}

/* The pins react at `pivot`. That is NULL for a linear fit. */
static normal_equations mass_equations(const predicted *sums, double mass, fem_mat3 turn,
                                       fem_vec3 shift, const fem_vec3 *pivot)
{
    fem_vec3 arm = fem_mat_apply(turn, sums->arm);
    fem_mat3 reached = fem_mat_mul(fem_mat_add_scaled(sums->second_moment, 1, sums->cross),
                                   fem_mat_transpose(turn));
    const fem_vec3 *r = reached.row; /* the sum of m (r + w) (turn r)^T */
    fem_mat3 turned = fem_mat_rotate(turn, sums->second_moment);
    normal_equations equations = {
        .tt = fem_mat_diagonal(mass),
        .ta = fem_mat_scale(fem_mat_skew(arm), -1),
        .aa = sim_inertia_of(turned),
        .force = fem_add_scaled(fem_sub(fem_add(sums->arm, sums->move), arm), -mass, shift),
        .torque = fem_sub(fem_vec(r[2].y - r[1].z, r[0].z - r[2].x, r[1].x - r[0].y),
                          fem_cross(arm, shift))};
    if (!pivot)
        return equations;
    fem_mat3 moment = fem_mat_add_scaled(reached, -1, turned);
    moment = fem_mat_add_scaled(moment, -1, fem_mat_outer(shift, arm));
    moment =
        fem_mat_add_scaled(moment, -1, fem_mat_outer(equations.force, fem_mat_apply(turn, *pivot)));
    equations.aa = fem_mat_add_scaled(equations.aa, 1, geometric_stiffness(moment));
    return equations;
}

static void add_pin(normal_equations *sums, const sim_piece *piece, uint32_t axes, fem_vec3 arm,
                    fem_vec3 error)
{
    double weight = PIN_WEIGHT * piece->mass / (double)sim_hold_count(piece->flex);
    for (int i = 0; i < 3; i++) {
        if (!(axes >> i & 1))
            continue;
        fem_vec3 axis = piece->state.rotation.row[i], lever = fem_cross(arm, axis);
        sums->tt = fem_mat_add_scaled(sums->tt, weight, fem_mat_outer(axis, axis));
        sums->ta = fem_mat_add_scaled(sums->ta, weight, fem_mat_outer(axis, lever));
        sums->aa = fem_mat_add_scaled(sums->aa, weight, fem_mat_outer(lever, lever));
        sums->force = fem_add_scaled(sums->force, weight * fem_dot(axis, error), axis);
        sums->torque = fem_add_scaled(sums->torque, weight * fem_dot(axis, error), lever);
    }
}

/* The mean rotation of the clamps between two moments, in the piece's axes. */
static fem_vec3 clamp_rotation(const sim_piece *piece, sim_step_time before, sim_step_time now)
{
    const sim_flex *flex = piece->flex;
    fem_vec3 mean = {0};
    for (size_t c = 0; c < flex->clamp_count; c++) {
        const sim_pin *clamp = &flex->pins[flex->pin_count + c];
        fem_mat3 change = fem_mat_mul(sim_clamp_target(piece, clamp, now),
                                      fem_mat_transpose(sim_clamp_target(piece, clamp, before)));
        mean = fem_add_scaled(mean, 1 / (double)flex->clamp_count,
                              fem_from_float4(sim_rotation_vector(change, fem_float4_all(0))));
    }
    return mean;
}

/* Through the eigenvectors, since pins make these matrices very ill conditioned. */
static fem_mat3 invert(fem_mat3 symmetric, double *minimum)
{
    fem_mat3 axes, inverse = {0};
    fem_vec3 values = fem_mat_eigen(symmetric, &axes);
    for (int i = 0; i < 3; i++)
        if (values.at[i] > 0)
            inverse = fem_mat_add_scaled(inverse, 1 / values.at[i],
                                         fem_mat_outer(axes.row[i], axes.row[i]));
    *minimum = values.z;
    return inverse;
}

static sim_spatial solve(const normal_equations *sums, const sim_piece *piece, bool *decided)
{
    double mass = 0, moment = 0;
    fem_mat3 compliance = invert(sums->tt, &mass), lever = fem_mat_mul(compliance, sums->ta);
    fem_mat3 turning = invert(
        fem_mat_add_scaled(sums->aa, -1, fem_mat_mul(fem_mat_transpose(sums->ta), lever)), &moment);
    fem_vec3 turn =
        fem_mat_apply(turning, fem_sub(sums->torque, fem_mat_apply_transposed(lever, sums->force)));
    *decided = mass > 100 * piece->mass &&
               moment > 100 * piece->mass * piece->bounding_radius * piece->bounding_radius;
    return (sim_spatial){
        fem_sub(fem_mat_apply(compliance, sums->force), fem_mat_apply(lever, turn)), turn};
}

/* Leaves z alone: the guess is the last deformation, carried along. */
static void move_frame(sim_piece *piece, fem_mat3 turn, fem_vec3 shift)
{
    sim_flex *flex = piece->flex;
    fem_mat3 back = fem_mat_transpose(turn);
    fem_float4_mat3 turned = fem_float4_mat_from(back),
                    change = fem_float4_mat_from(fem_mat_add_scaled(back, -1, fem_mat_identity()));
    fem_float4 offset = fem_float4_from(shift);
    for (size_t n = 0; n < flex->model->node_count; n++) {
        flex->state.u[n] = fem_float4_apply(&turned, flex->state.u[n] - offset) +
                           fem_float4_apply(&change, flex->model->rest[n]);
        flex->state.d[n] = fem_float4_apply(&turned, flex->state.d[n]);
    }
    sim_rotations_reframe(flex, turn);
    piece->state.centre = fem_add(piece->state.centre, fem_mat_apply(piece->state.rotation, shift));
    piece->state.rotation = fem_mat_mul(piece->state.rotation, turn);
    sim_pins_orient(piece);
}

bool sim_frame_predict(const sim_island_solver *solver, sim_solver_body *solver_body)
{
    sim_piece *piece = solver_body->piece;
    const sim_flex *flex = piece->flex;
    predicted sums = predict(solver, solver_body);
    sim_step_time now = sim_stage_time(solver, solver_body), before = now;
    before.share -= solver->elapsed / solver->step;
    fem_vec3 *targets = FEM_NEW(fem_vec3, sim_hold_count(flex)), pivot = {0};
    for (size_t p = 0; p < sim_hold_count(flex); p++) {
        fem_vec3 move = fem_sub(sim_hold_target(piece, p, now), sim_hold_target(piece, p, before));
        targets[p] = fem_add(held_arm(flex, p), sim_piece_to_local(piece, move));
        pivot = fem_add_scaled(pivot, 1 / (double)sim_hold_count(flex), held_arm(flex, p));
    }

    fem_mat3 turn = fem_mat_identity();
    sim_spatial total = {0};
    fem_vec3 clamped = clamp_rotation(piece, before, now);
    double clamping = flex->clamp_count ? CLAMP_WEIGHT * piece->mass * piece->bounding_radius *
                                              piece->bounding_radius
                                        : 0;
    bool decided = false, fitted = false, follows = solver_body->frame_follows;
    for (int round = 0; round < MAX_FIT_ROUNDS && !fitted; round++) {
        normal_equations equations =
            mass_equations(&sums, piece->mass, turn, total.linear, follows ? &pivot : NULL);
        for (size_t p = 0; p < sim_hold_count(flex); p++) {
            fem_vec3 arm = fem_mat_apply(turn, held_arm(flex, p));
            add_pin(&equations, piece, sim_hold_axes(flex, p), arm,
                    fem_sub(fem_sub(targets[p], arm), total.linear));
        }
        equations.aa = fem_mat_add_scaled(equations.aa, clamping, fem_mat_identity());
        equations.torque =
            fem_add_scaled(equations.torque, clamping, fem_sub(clamped, total.angular));
        sim_spatial change = solve(&equations, piece, &decided);
        double angle = fem_length(change.angular);
        fitted = !follows || angle < FITTED_TURN;
        if (follows && angle > MAX_ROUND_TURN)
            change = (sim_spatial){fem_scale(change.linear, MAX_ROUND_TURN / angle),
                                   fem_scale(change.angular, MAX_ROUND_TURN / angle)};
        turn = fem_mat_mul(fem_rotation_from_vector(change.angular), turn);
        total = (sim_spatial){fem_add(total.linear, change.linear),
                              fem_add(total.angular, change.angular)};
    }
    fem_free(targets);
    solver_body->rigid_velocity = (sim_spatial){fem_scale(total.linear, 1 / solver->elapsed),
                                                fem_scale(total.angular, 1 / solver->elapsed)};
    if (follows) {
        move_frame(piece, turn, total.linear);
        solver_body->rigid_velocity.linear =
            fem_mat_apply_transposed(turn, solver_body->rigid_velocity.linear);
    }
    return decided;
}
