#include "solvers/island.h"

#include "base/rotation.h"
#include "contact/coupling.h"
#include "elasticity/turns.h"
#include "rigid/tumble.h"
#include "solvers/flow.h"
#include "solvers/kick.h"
#include "solvers/nodal.h"
#include "solvers/stage.h"
#include "world/air.h"
#include "world/holds.h"

static void enlist(fem_island *island, fem_piece *const *pieces)
{
    island->movers = FEM_NEW(fem_mover, island->mover_count);
    for (uint32_t m = 0; m < island->mover_count; m++) {
        fem_piece *piece = pieces[m];
        piece->slot = m;
        island->movers[m] = (fem_mover){.piece = piece,
                                        .start = {piece->motion.velocity, piece->motion.momentum},
                                        .inverse_moment = fem_piece_inverse_moment(piece)};
        if (!piece->solid)
            continue;
        FEM_PUSH(island->solids, m);
        fem_turns_wrap(piece->solid);
        for (uint32_t b = 0; b < piece->solid->block_count; b++)
            FEM_PUSH(island->blocks, (fem_task){m, b});
        for (uint32_t p = 0; p < piece->solid->elements.patch_count; p++)
            FEM_PUSH(island->patches, (fem_task){m, p});
    }
}

/* Adds `time` of gravity and applied forces, as they are at this stage. */
static void apply_loads(const fem_island *island, fem_mover *mover, double time)
{
    const fem_piece *piece = mover->piece;
    fem_screw load = {0};
    if (piece->member->actor->placement.force_count > 0 || piece->member->kind)
        load = fem_holds_load(piece, fem_stage_rotation(island, mover));
    load.linear = fem_add_scaled(load.linear, piece->mass, island->settings->run.gravity);
    mover->applied.linear = fem_add_scaled(mover->applied.linear, time, load.linear);
    if (!(piece->held_axes & FEM_FIXED_ROTATION))
        mover->applied.angular = fem_add_scaled(mover->applied.angular, time, load.angular);
}

static fem_outcome run_stage(fem_island *island)
{
    const fem_stage *stage = &island->stage;
    for (size_t s = 0; s < island->solids.count; s++) {
        const fem_mover *mover = &island->movers[island->solids.items[s]];
        if (mover->piece->solid->kind)
            fem_air_load(island, mover->piece, fem_stage_rotation(island, mover));
    }
    for (size_t m = 0; m < island->mover_count; m++)
        if (island->movers[m].piece->freedom == FEM_FLOATING)
            apply_loads(island, &island->movers[m], stage->length);
    fem_stage_begin(island);
    fem_flow_begin(island);
    fem_island_charge(island, FEM_TIME_PREDICTION);
    const fem_integrator *integrator = island->settings->integrator;
    if (integrator->marching)
        fem_kick_begin(island);
    if (island->coupling)
        fem_coupling_begin_stage(island);

    fem_outcome outcome = {.converged = true};
    if (island->solids.count > 0)
        outcome = (integrator->solve ? integrator->solve : island->settings->solver->solve)(island);
    if (!integrator->marching)
        fem_flow_end(island);
    if (island->coupling)
        fem_coupling_end_stage(island);

    double weight = stage->extension * stage->length;
    for (size_t m = 0; m < island->mover_count; m++) {
        fem_mover *mover = &island->movers[m];
        if (mover->piece->freedom != FEM_FLOATING)
            continue;
        fem_screw now = fem_mover_now(mover);
        mover->travel.linear = fem_add_scaled(mover->travel.linear, weight, now.linear);
        mover->travel.angular = fem_add_scaled(mover->travel.angular, weight, now.angular);
        const fem_solid *solid = mover->piece->solid;
        mover->mean_inverse = fem_mat_add_scaled(
            mover->mean_inverse, weight / island->step,
            solid ? solid->inverse_moment : fem_mat_inverse(mover->piece->motion.moment));
        apply_loads(island, mover, weight - stage->length);
    }
    fem_stage_end(island);
    fem_island_charge(island, FEM_TIME_PREDICTION);
    island->costs->stages++;
    return outcome;
}

static void move_frame(const fem_island *island, const fem_mover *mover)
{
    fem_piece *piece = mover->piece;
    fem_motion *motion = &piece->motion;
    fem_screw now = fem_mover_now(mover);
    motion->centre = fem_add(motion->centre, mover->travel.linear);
    motion->velocity = now.linear;
    if (piece->held_axes & FEM_FIXED_ROTATION)
        return;
    motion->rotation =
        fem_tumble(motion->rotation, fem_scale(mover->travel.angular, 1 / island->step),
                   mover->mean_inverse, island->step);
    motion->momentum = now.angular;
    /* What the nodes carry relative to the frame is not the frame's to carry. */
    fem_vec3 carried = fem_mat_apply_transposed(motion->rotation, now.angular);
    if (piece->solid)
        carried = fem_sub(carried, fem_solid_screw(piece->solid).angular);
    motion->spin =
        fem_mat_apply(motion->rotation, fem_mat_apply(fem_mat_inverse(motion->moment), carried));
}

static void finish(fem_island *island, fem_outcome *outcome)
{
    if (island->coupling)
        fem_coupling_finish(island);
    for (size_t m = 0; m < island->mover_count; m++) {
        fem_mover *mover = &island->movers[m];
        fem_motion *motion = &mover->piece->motion;
        if (!island->coupling)
            mover->piece->memories.count = 0;
        if (mover->piece->freedom == FEM_FLOATING)
            move_frame(island, mover);
        if (!isfinite(fem_length(motion->centre) + fem_length(motion->velocity) +
                      fem_length(motion->spin)))
            *outcome = (fem_outcome){.residual = NAN};
        motion->tallies.iterations += (double)outcome->iterations;
        motion->tallies.residual = fem_max(motion->tallies.residual, outcome->residual);
        free(mover->ties.items);
    }
    free(island->movers);
    free(island->blocks.items);
    free(island->patches.items);
    free(island->solids.items);
    fem_island_charge(island, FEM_TIME_PREDICTION);
}

/* A solve that was stopped early is kept, unless it has flung nodes past the size of their piece.
 */
static void judge_unfinished(const fem_island *island, fem_outcome *outcome)
{
    for (size_t s = 0; s < island->solids.count; s++) {
        const fem_piece *piece = island->movers[island->solids.items[s]].piece;
        if (!(fem_nodal_largest(piece->solid, piece->solid->d) * island->step < 2 * piece->reach))
            outcome->residual = HUGE_VAL;
    }
    outcome->converged = isfinite(outcome->residual);
}

fem_outcome fem_island_step(fem_piece *const *pieces, size_t piece_count,
                            const fem_contact *contacts, size_t contact_count,
                            const fem_settings *settings, double time, double step, fem_team *team,
                            fem_costs *costs)
{
    fem_island island = {.settings = settings,
                         .team = team,
                         .costs = costs,
                         .clock = fem_clock(),
                         .mover_count = piece_count,
                         .time = time,
                         .step = step};
    enlist(&island, pieces);
    if (contact_count > 0)
        fem_coupling_start(&island, contacts, contact_count);

    fem_outcome outcome = {.converged = true};
    const fem_integrator *integrator = fem_integrator_for(&island);
    for (size_t s = 0; s < integrator->stage_count && isfinite(outcome.residual); s++) {
        const fem_stage *stage = &integrator->stages[s];
        island.elapsed = stage->at * step - island.stage.at;
        island.stage = (fem_stage){stage->length * step, stage->at * step, stage->extension};
        island.first = s == 0;
        island.last = s + 1 == integrator->stage_count;
        fem_outcome found = run_stage(&island);
        if (settings->iterations > 0)
            judge_unfinished(&island, &found);
        outcome.converged &= found.converged;
        outcome.iterations += found.iterations;
        outcome.residual = fem_max(outcome.residual, found.residual); /* keeps a NaN in `found` */
    }
    finish(&island, &outcome);
    costs->steps++;
    costs->contacts += contact_count;
    return outcome;
}
