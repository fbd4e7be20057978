#include "solvers/steer.h"

#include "base/rotation.h"
#include "elasticity/turns.h"

/* In the fit, the pins together weigh this many times the piece, and so do the clamps. */
static const double PIN_WEIGHT = 1e9, CLAMP_WEIGHT = 1e5;
static const double FARTHEST_FALL = 0.5; /* in radii of gyration */
enum { FIT_ROUNDS = 4 };                 /* of Gauss-Newton, from no rotation */

/* Sums over the nodes at arms r that are predicted to move by w. */
typedef struct {
    fem_vec3 arm, move;     /* of m r and m w */
    fem_mat3 spread, cross; /* of m r r^T and m w r^T */
} predicted;

/* The normal equations for a shift t and a turn a: [tt ta; ta^T aa] [t; a] = [pull; twist]. */
typedef struct {
    fem_mat3 tt, ta, aa;
    fem_vec3 pull, twist;
} normal_equations;

static fem_vec3 last_arm(const fem_solid *solid, size_t n)
{
    return fem_add(fem_from_float4(solid->rest[n]), fem_from_float4(solid->z[n]));
}

/* The square of the time for which the loads are taken to act. The fit would not settle if they
 * could carry the piece much of its size, as they can in the long steps of a static solve. */
static double acting_square(const fem_island *island, const fem_piece *piece)
{
    double acceleration = fem_length(island->settings->run.gravity);
    for (size_t i = 0; i < piece->solid->loads.count; i++)
        acceleration += fem_length(piece->solid->loads.items[i].force) / piece->mass;
    return fem_min(island->stage.length * island->stage.length,
                   FARTHEST_FALL * piece->radius / (acceleration + 1e-300));
}

static predicted predict(const fem_island *island, const fem_mover *mover)
{
    const fem_solid *solid = mover->piece->solid;
    double length = island->stage.length, square = acting_square(island, mover->piece);
    fem_vec3 gravity =
        fem_mat_apply_transposed(mover->piece->motion.rotation, island->settings->run.gravity);
    fem_float4 fall = fem_float4_from(fem_scale(gravity, square));
    predicted sums = {0};
    for (size_t b = 0; b < solid->block_count; b++) {
        fem_float4 arms = {0}, moves = {0};
        fem_float4_mat3 spread = {0}, cross = {0};
        for (size_t n = solid->blocks[b].first; n < solid->blocks[b].end; n++) {
            fem_float4 arm = solid->rest[n] + solid->z[n], weighted = solid->masses[n] * arm;
            fem_float4 move =
                solid->u[n] - solid->z[n] + (float)(length + mover->damping) * solid->d[n] + fall;
            arms += weighted;
            moves += solid->masses[n] * move;
            for (int i = 0; i < 3; i++) {
                spread.column[i] += weighted[i] * arm;
                cross.column[i] += weighted[i] * move;
            }
        }
        sums.arm = fem_add(sums.arm, fem_from_float4(arms));
        sums.move = fem_add(sums.move, fem_from_float4(moves));
        sums.spread = fem_mat_add_scaled(sums.spread, 1, fem_mat_from_float4(&spread));
        sums.cross = fem_mat_add_scaled(sums.cross, 1, fem_mat_from_float4(&cross));
    }
    for (size_t i = 0; i < solid->loads.count && island->settings->run.is_static; i++) {
        const fem_load *load = &solid->loads.items[i];
        fem_vec3 move =
            fem_scale(fem_mat_apply_transposed(mover->piece->motion.rotation, load->force), square);
        sums.move = fem_add(sums.move, move);
        sums.cross =
            fem_mat_add_scaled(sums.cross, 1, fem_mat_outer(move, last_arm(solid, load->node)));
    }
    return sums;
}

static normal_equations mass_equations(const predicted *sums, double mass, fem_mat3 turn,
                                       fem_vec3 shift)
{
    fem_vec3 arm = fem_mat_apply(turn, sums->arm);
    fem_mat3 reached =
        fem_mat_mul(fem_mat_add_scaled(sums->spread, 1, sums->cross), fem_mat_transpose(turn));
    const fem_vec3 *r = reached.row; /* the sum of m (r + w) (turn r)^T */
    return (normal_equations){
        .tt = fem_mat_diagonal(mass),
        .ta = fem_mat_scale(fem_mat_skew(arm), -1),
        .aa = fem_moment_of(fem_mat_rotate(turn, sums->spread)),
        .pull = fem_add_scaled(fem_sub(fem_add(sums->arm, sums->move), arm), -mass, shift),
        .twist = fem_sub(fem_vec(r[2].y - r[1].z, r[0].z - r[2].x, r[1].x - r[0].y),
                         fem_cross(arm, shift))};
}

static void add_pin(normal_equations *sums, const fem_piece *piece, uint32_t axes, fem_vec3 arm,
                    fem_vec3 miss)
{
    double weight = PIN_WEIGHT * piece->mass / (double)piece->solid->pin_count;
    for (int i = 0; i < 3; i++) {
        if (!(axes >> i & 1))
            continue;
        fem_vec3 axis = piece->motion.rotation.row[i], lever = fem_cross(arm, axis);
        sums->tt = fem_mat_add_scaled(sums->tt, weight, fem_mat_outer(axis, axis));
        sums->ta = fem_mat_add_scaled(sums->ta, weight, fem_mat_outer(axis, lever));
        sums->aa = fem_mat_add_scaled(sums->aa, weight, fem_mat_outer(lever, lever));
        sums->pull = fem_add_scaled(sums->pull, weight * fem_dot(axis, miss), axis);
        sums->twist = fem_add_scaled(sums->twist, weight * fem_dot(axis, miss), lever);
    }
}

/* The mean rotation of the clamps between two moments, in the piece's axes. */
static fem_vec3 clamps_turn(const fem_piece *piece, fem_moment before, fem_moment now)
{
    const fem_solid *solid = piece->solid;
    fem_vec3 mean = {0};
    for (size_t c = 0; c < solid->clamp_count; c++) {
        const fem_pin *clamp = &solid->pins[solid->pin_count + c];
        fem_mat3 change = fem_mat_mul(fem_clamp_target(piece, clamp, now),
                                      fem_mat_transpose(fem_clamp_target(piece, clamp, before)));
        mean = fem_add_scaled(mean, 1 / (double)solid->clamp_count,
                              fem_from_float4(fem_turn_of(change, fem_float4_all(0))));
    }
    return mean;
}

/* Through the eigenvectors, since pins make these matrices very ill conditioned. */
static fem_mat3 invert(fem_mat3 symmetric, double *least)
{
    fem_mat3 axes, inverse = {0};
    fem_vec3 values = fem_mat_eigen(symmetric, &axes);
    for (int i = 0; i < 3; i++)
        if (values.at[i] > 0)
            inverse = fem_mat_add_scaled(inverse, 1 / values.at[i],
                                         fem_mat_outer(axes.row[i], axes.row[i]));
    *least = values.z;
    return inverse;
}

static fem_screw solve(const normal_equations *sums, const fem_piece *piece, bool *decided)
{
    double mass = 0, moment = 0;
    fem_mat3 yield = invert(sums->tt, &mass), lever = fem_mat_mul(yield, sums->ta);
    fem_mat3 turning = invert(
        fem_mat_add_scaled(sums->aa, -1, fem_mat_mul(fem_mat_transpose(sums->ta), lever)), &moment);
    fem_vec3 turn =
        fem_mat_apply(turning, fem_sub(sums->twist, fem_mat_apply_transposed(lever, sums->pull)));
    *decided = mass > 100 * piece->mass && moment > 100 * piece->mass * piece->reach * piece->reach;
    return (fem_screw){fem_sub(fem_mat_apply(yield, sums->pull), fem_mat_apply(lever, turn)), turn};
}

/* Leaves z alone: the guess is the last deformation, carried along. */
static void carry_frame(fem_piece *piece, fem_mat3 turn, fem_vec3 shift)
{
    fem_solid *solid = piece->solid;
    fem_mat3 back = fem_mat_transpose(turn);
    fem_float4_mat3 turned = fem_float4_mat_from(back),
                    change = fem_float4_mat_from(fem_mat_add_scaled(back, -1, fem_mat_identity()));
    fem_float4 offset = fem_float4_from(shift);
    for (size_t n = 0; n < solid->node_count; n++) {
        solid->u[n] = fem_float4_apply(&turned, solid->u[n] - offset) +
                      fem_float4_apply(&change, solid->rest[n]);
        solid->d[n] = fem_float4_apply(&turned, solid->d[n]);
    }
    fem_turns_reframe(solid, turn);
    piece->motion.centre =
        fem_add(piece->motion.centre, fem_mat_apply(piece->motion.rotation, shift));
    piece->motion.rotation = fem_mat_mul(piece->motion.rotation, turn);
    fem_pins_orient(piece);
}

bool fem_steer_prepare(const fem_island *island, fem_mover *mover)
{
    fem_piece *piece = mover->piece;
    const fem_solid *solid = piece->solid;
    predicted sums = predict(island, mover);
    fem_moment now = fem_island_moment(island), before = now;
    before.share -= island->elapsed / island->step;
    fem_vec3 *targets = FEM_NEW(fem_vec3, solid->pin_count);
    for (size_t p = 0; p < solid->pin_count; p++) {
        fem_vec3 move = fem_sub(fem_pin_target(piece, &solid->pins[p], now),
                                fem_pin_target(piece, &solid->pins[p], before));
        targets[p] = fem_add(last_arm(solid, solid->pins[p].node),
                             fem_mat_apply_transposed(piece->motion.rotation, move));
    }

    fem_mat3 turn = fem_mat_identity();
    fem_screw total = {0};
    fem_vec3 clamped = clamps_turn(piece, before, now);
    double clamping =
        solid->clamp_count ? CLAMP_WEIGHT * piece->mass * piece->reach * piece->reach : 0;
    bool decided = false;
    for (int round = 0; round < (mover->steered ? FIT_ROUNDS : 1); round++) {
        normal_equations equations = mass_equations(&sums, piece->mass, turn, total.linear);
        for (size_t p = 0; p < solid->pin_count; p++) {
            fem_vec3 arm = fem_mat_apply(turn, last_arm(solid, solid->pins[p].node));
            add_pin(&equations, piece, solid->pins[p].axes, arm,
                    fem_sub(fem_sub(targets[p], arm), total.linear));
        }
        equations.aa = fem_mat_add_scaled(equations.aa, clamping, fem_mat_identity());
        equations.twist =
            fem_add_scaled(equations.twist, clamping, fem_sub(clamped, total.angular));
        fem_screw change = solve(&equations, piece, &decided);
        turn = fem_mat_mul(fem_rotation_from_vector(change.angular), turn);
        total = (fem_screw){fem_add(total.linear, change.linear),
                            fem_add(total.angular, change.angular)};
    }
    free(targets);
    mover->spared = (fem_screw){fem_scale(total.linear, 1 / island->elapsed),
                                fem_scale(total.angular, 1 / island->elapsed)};
    if (mover->steered) {
        carry_frame(piece, turn, total.linear);
        mover->spared.linear = fem_mat_apply_transposed(turn, mover->spared.linear);
    }
    return decided;
}
