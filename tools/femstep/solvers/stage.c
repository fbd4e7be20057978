#include "solvers/stage.h"

#include "base/rotation.h"
#include "cloth/drift.h"
#include "elasticity/kind.h"
#include "elasticity/turns.h"
#include "solvers/steer.h"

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

fem_mat3 fem_stage_rotation(const fem_island *island, const fem_mover *mover)
{
    const fem_motion *motion = &mover->piece->motion;
    return fem_mat_mul(fem_rotation_from_vector(fem_scale(motion->spin, island->stage.at)),
                       motion->rotation);
}

static fem_block *block_of(const fem_island *island, size_t task, fem_mover **mover)
{
    *mover = &island->movers[island->blocks.items[task].mover];
    return &(*mover)->piece->solid->blocks[island->blocks.items[task].index];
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

static void store_moments(fem_block *block, const moments *sums)
{
    block->moment = fem_mat_from_float4(&sums->spread);
    block->screw = (fem_screw){fem_from_float4(sums->linear), fem_from_float4(sums->angular)};
}

static fem_mat3 total_moment(const fem_solid *solid)
{
    fem_mat3 spread = {0};
    for (size_t b = 0; b < solid->block_count; b++)
        spread = fem_mat_add_scaled(spread, 1, solid->blocks[b].moment);
    return fem_moment_of(spread);
}

static double trend_share(const fem_island *island, const fem_solid *solid)
{
    return island->coupling && solid->kind && solid->kind->limp ? LIMP_TREND_SHARE : TREND_SHARE;
}

/* The guess, and for a floating solid the rigid motion in it. It goes on at most of the last step's
 * mean rate, and a later stage repeats some of what the first one found beyond that. Extrapolating
 * velocities and accelerations would be more exact, but multiplies the last solve's error tenfold.
 */
static void guess_block(void *context, size_t task)
{
    const fem_island *island = context;
    fem_mover *mover = NULL;
    fem_block *block = block_of(island, task, &mover);
    const fem_solid *solid = mover->piece->solid;
    bool floating = mover->piece->freedom == FEM_FLOATING;
    float length = (float)island->stage.length, ahead = (float)(1 / solid->rate);
    bool lossless = mover->damping == 0 && !island->coupling;
    float by_own = island->first ? 0 : lossless ? 1 : (float)OWN_SHARE;
    float by_trend = (float)((lossless ? 1 : trend_share(island, solid)) *
                             (island->elapsed - by_own * (island->stage.at - island->elapsed)));
    moments sums = {0};
    for (size_t n = block->first; n < block->row_end; n++) {
        floating &= n < block->end;
        if (floating && island->first)
            solid->d[n] = fem_float4_apply(&mover->coriolis, solid->d[n]);
        if (island->first)
            solid->origin[n] = solid->z[n];
        if (!mover->stiff)
            solid->z[n] += by_trend * solid->trend[n] + by_own * (solid->z[n] - solid->origin[n]);
        if (mover->piece->freedom == FEM_ANCHORED)
            continue;
        fem_float4 moved = solid->z[n] - solid->u[n];
        solid->arms[n] = solid->rest[n] + fem_float4_add_scaled(solid->u[n], length / ahead, moved);
        if (floating)
            add_moments(&sums, solid->masses[n], solid->arms[n], moved);
    }
    store_moments(block, &sums);
}

/* A plate's stiffness depends much on the direction, and only z itself is rounded, not its forces.
 * A closer bound matters, as the bending of a thin one has hardly more energy. */
static double plate_noise(const fem_solid *solid, const fem_block *block)
{
    const float share = 0.15F;
    fem_float4 sum = {0};
    for (size_t n = block->first; n < block->row_end; n++) {
        const fem_float4 *diagonal = solid->elements.diagonal[n].column;
        float stiffness = (diagonal[0][0] + diagonal[1][1] + diagonal[2][2]) / 3;
        sum += solid->z[n] * solid->z[n] *
               (share * stiffness + (float)solid->inertia * solid->masses[n]);
    }
    return fem_float4_sum(sum);
}

static void aim_block(void *context, size_t task)
{
    const fem_island *island = context;
    fem_mover *mover = NULL;
    fem_block *block = block_of(island, task, &mover);
    const fem_solid *solid = mover->piece->solid;
    float coast = (float)(1 / (island->stage.length * solid->inertia));
    fem_float4 linear = fem_float4_from(mover->rigid.linear),
               angular = fem_float4_from(mover->rigid.angular), noise = {0};
    float absolute = island->settings->integrator->marching ? 0 : 1; /* see solvers/kick.h */
    for (size_t n = block->first; n < block->end; n++) {
        fem_float4 base = absolute * solid->u[n],
                   target = fem_float4_add_scaled(mover->target_offset, coast, solid->d[n]);
        if (mover->piece->freedom != FEM_ANCHORED) {
            fem_float4 arm = solid->arms[n];
            base += mover->base_offset + fem_float4_apply(&mover->base_slope, arm);
            target += fem_float4_apply(&mover->target_slope, arm);
            solid->z[n] -= linear + fem_float4_cross(angular, arm);
        }
        solid->base[n] = base;
        solid->target[n] = base + target;
        noise +=
            solid->z[n] * solid->z[n] *
            (solid->elements.diagonal[n].column[0][0] + (float)solid->inertia * solid->masses[n]);
    }
    fem_float4 spared = fem_float4_from(fem_scale(mover->spared.angular, mover->damping));
    for (size_t n = block->end; n < block->row_end; n++) {
        solid->base[n] = absolute * solid->u[n] - fem_turn_rate(solid->arms[n], spared);
        solid->target[n] = fem_float4_add_scaled(solid->base[n], coast, solid->d[n]);
        solid->z[n] -= fem_turn_rate(solid->arms[n], angular);
    }
    block->noise = ROUNDING * ROUNDING *
                   (fem_solid_is_plate(solid) ? plate_noise(solid, block) : fem_float4_sum(noise));
}

static void choose_rates(const fem_island *island, fem_mover *mover)
{
    const fem_piece *piece = mover->piece;
    const fem_materials *materials = &piece->member->actor->materials;
    double length = island->stage.length, alpha = materials->mass_damping;
    bool settles = piece->frequency * length > SETTLES;
    bool is_static = island->settings->run.is_static;
    mover->stiff = settles && piece->freedom == FEM_FLOATING;
    mover->settled = is_static || (settles && piece->freedom != FEM_ANCHORED);
    mover->steered = piece->freedom == FEM_HELD && piece->member->law->objective;
    mover->damping = is_static ? 0 : materials->stiffness_damping;
    mover->rigid = (fem_screw){0};
    if (piece->freedom == FEM_HELD && !fem_steer_prepare(island, mover))
        alpha = 0; /* it would brake the swing of the whole piece */
    if (is_static)
        alpha = 0;
    mover->drag = alpha;
    piece->solid->rate = 1 / (length + mover->damping);
    piece->solid->inertia = (1 / length + alpha) * piece->solid->rate;
    /* Seen from a turning frame, a velocity turns backwards at twice the frame's rate. */
    if (piece->freedom == FEM_FLOATING && island->first) {
        fem_vec3 spin = fem_mat_apply_transposed(piece->motion.rotation, piece->motion.spin);
        mover->coriolis =
            fem_float4_mat_from(fem_rotation_from_vector(fem_scale(spin, -2 * island->step)));
    }
}

static fem_vec3 pin_centre(const fem_solid *solid)
{
    fem_vec3 sum = {0};
    for (size_t p = 0; p < solid->pin_count; p++)
        sum = fem_add_scaled(
            sum, 1 / (double)solid->pin_count,
            fem_from_float4(solid->rest[solid->pins[p].node] + solid->u[solid->pins[p].node]));
    return sum;
}

/* A first stage moves a node by twice what its acceleration would. A stiff piece that swings on its
 * pins cannot leave its circle, so it would find half the centripetal force instead, and lose a
 * fifth of its energy in a swing. This takes the excess out of that stage's position. */
static fem_mat3 swing_curve(const fem_island *island, const fem_mover *mover)
{
    fem_mat3 turning = fem_mat_skew(fem_scale(mover->spared.angular, island->stage.length));
    return fem_mat_scale(fem_mat_mul(turning, turning), -0.5);
}

/* In a floating frame gravity is not felt, and the centrifugal force is. */
static void choose_fields(const fem_island *island, fem_mover *mover)
{
    const fem_piece *piece = mover->piece;
    fem_solid *solid = piece->solid;
    fem_vec3 offset = {0};
    fem_mat3 slope = {0}, spared = fem_mat_skew(mover->spared.angular);
    if (piece->freedom == FEM_FLOATING) {
        solid->inverse_moment = fem_mat_inverse(total_moment(solid));
        fem_screw moved = fem_solid_screw(solid);
        mover->rigid = (fem_screw){fem_scale(moved.linear, 1 / piece->mass),
                                   fem_mat_apply(solid->inverse_moment, moved.angular)};
        fem_vec3 momentum = fem_mat_apply_transposed(fem_stage_rotation(island, mover),
                                                     fem_mover_now(mover).angular);
        fem_mat3 turning = fem_mat_skew(fem_mat_apply(solid->inverse_moment, momentum));
        slope = fem_mat_scale(fem_mat_mul(turning, turning), -1);
    } else {
        offset = fem_mat_apply_transposed(piece->motion.rotation, island->settings->run.gravity);
        offset = fem_add_scaled(offset, mover->drag, mover->spared.linear);
        slope = fem_mat_scale(spared, mover->drag);
    }
    mover->target_offset = fem_float4_from(fem_scale(offset, 1 / solid->inertia));
    mover->target_slope = fem_float4_mat_from(fem_mat_scale(slope, 1 / solid->inertia));
    fem_mat3 curve =
        island->first && !island->last ? swing_curve(island, mover) : fem_mat_diagonal(0);
    mover->base_slope = fem_float4_mat_from(fem_mat_add_scaled(curve, -mover->damping, spared));
    mover->base_offset = fem_float4_from(fem_mat_apply(curve, fem_scale(pin_centre(solid), -1)));
}

static void add_loads(const fem_island *island, const fem_mover *mover)
{
    fem_solid *solid = mover->piece->solid;
    if (solid->loads.count == 0)
        return;
    fem_mat3 rotation = fem_stage_rotation(island, mover);
    for (size_t i = 0; i < solid->loads.count; i++) {
        const fem_load *load = &solid->loads.items[i];
        fem_vec3 force = fem_mat_apply_transposed(rotation, load->force);
        fem_vec3 move = fem_scale(force, 1 / (solid->inertia * solid->masses[load->node]));
        solid->target[load->node] += fem_float4_from(move);
        /* An even load on a floating piece is all taken out again, but for its rounding. */
        if (mover->piece->freedom == FEM_FLOATING)
            solid->blocks->noise += ROUNDING * ROUNDING * fem_dot(force, move);
    }
}

static void meet_pins(const fem_island *island, const fem_mover *mover)
{
    const fem_piece *piece = mover->piece;
    const fem_body_state *actor = piece->member->actor;
    fem_solid *solid = piece->solid;
    for (size_t p = 0; p < solid->pin_count; p++) {
        const fem_pin *pin = &solid->pins[p];
        size_t n = pin->node;
        fem_vec3 arm = fem_mat_apply_transposed(
            piece->motion.rotation,
            fem_sub(fem_pin_target(piece, pin, fem_island_moment(island)), piece->motion.centre));
        fem_vec3 rest = fem_sub(fem_solid_rest_point(solid, &actor->mesh, n), piece->rest_centre);
        fem_float4 u = fem_float4_from(fem_sub(arm, rest));
        fem_float4 z = u + (float)(mover->damping / island->stage.length) * (u - solid->u[n]) -
                       (float)mover->damping *
                           fem_float4_cross(fem_float4_from(mover->spared.angular), solid->arms[n]);
        solid->z[n] = z + fem_float4_apply(&pin->free, solid->z[n] - z);
    }
}

static void meet_clamps(const fem_island *island, const fem_mover *mover)
{
    const fem_piece *piece = mover->piece;
    fem_solid *solid = piece->solid;
    for (size_t p = solid->pin_count; p < solid->pin_count + solid->clamp_count; p++) {
        size_t n = solid->pins[p].node;
        fem_float4 u = fem_turn_of(
            fem_clamp_target(piece, &solid->pins[p], fem_island_moment(island)), solid->u[n]);
        solid->z[n] = u + (float)(mover->damping / island->stage.length) * (u - solid->u[n]) -
                      (float)mover->damping *
                          fem_turn_rate(solid->arms[n], fem_float4_from(mover->spared.angular));
    }
}

void fem_stage_begin(fem_island *island)
{
    for (size_t s = 0; s < island->solids.count; s++)
        choose_rates(island, &island->movers[island->solids.items[s]]);
    fem_parallel_for(island->team, island->blocks.count, guess_block, island);
    for (size_t s = 0; s < island->solids.count; s++)
        choose_fields(island, &island->movers[island->solids.items[s]]);
    fem_parallel_for(island->team, island->blocks.count, aim_block, island);
    for (size_t s = 0; s < island->solids.count; s++) {
        add_loads(island, &island->movers[island->solids.items[s]]);
        fem_drift_guess(island, island->movers[island->solids.items[s]].piece);
        meet_pins(island, &island->movers[island->solids.items[s]]);
        meet_clamps(island, &island->movers[island->solids.items[s]]);
    }
}

static void end_block(void *context, size_t task)
{
    const fem_island *island = context;
    fem_mover *mover = NULL;
    fem_block *block = block_of(island, task, &mover);
    const fem_solid *solid = mover->piece->solid;
    float length = (float)island->stage.length, further = (float)island->stage.extension - 1;
    float rate = (float)solid->rate, damping = (float)mover->damping;
    float per_step = (float)(1 / island->step);
    bool weighs = island->last && mover->piece->freedom == FEM_FLOATING;
    moments sums = {0};
    for (size_t n = block->first; n < block->row_end; n++) {
        fem_float4 velocity = rate * (solid->z[n] - solid->base[n]),
                   gained = velocity - solid->d[n];
        /* From z and not from the explicit part, which can be far larger than either. */
        fem_float4 u = solid->z[n] - (damping * velocity + (solid->base[n] - solid->u[n]));
        if (island->last)
            solid->trend[n] = per_step * (solid->z[n] - solid->origin[n]);
        solid->u[n] = fem_float4_add_scaled(u, further * length, velocity);
        solid->d[n] = fem_float4_add_scaled(velocity, further, gained);
        if (weighs && n < block->end)
            add_moments(&sums, solid->masses[n], solid->rest[n] + u, velocity);
    }
    store_moments(block, &sums);
}

void fem_stage_end(fem_island *island)
{
    fem_parallel_for(island->team, island->blocks.count, end_block, island);
    for (size_t s = 0; s < island->solids.count && island->last; s++) {
        fem_piece *piece = island->movers[island->solids.items[s]].piece;
        if (piece->freedom == FEM_FLOATING)
            piece->motion.moment = total_moment(piece->solid);
    }
}
