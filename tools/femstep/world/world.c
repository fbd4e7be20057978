#include "world/world.h"

#include "elasticity/kind.h"
#include "fracture/fabric.h"
#include "fracture/fracture.h"
#include "solvers/advice.h"
#include "solvers/island.h"
#include "tearing/weave.h"
#include "world/cutouts.h"
#include "world/holds.h"
#include "world/tangle.h"

/* Times closer than this share of a frame are the same: they come from decimal text. */
static const double SAME_TIME = 1e-6;

static fem_status check_member(fem_member *member, fem_error *err)
{
    const fem_body *body = member->actor->body;
    if (body->kind != FEM_SOLID && body->kind != FEM_SHELL)
        return FEM_OK;
    fem_materials materials;
    FEM_TRY(fem_body_get(body, &fem_materials_chunk, &materials, err));
    if (body->kind == FEM_SOLID)
        FEM_TRY(fem_body_get(body, &fem_coarse_grid_chunk, &member->lattice, err));
    if (fem_law_find(&member->law, materials.model, err) != FEM_OK ||
        (body->kind == FEM_SHELL &&
         fem_element_kind_find(&member->kind, &materials, err) != FEM_OK))
        return fem_fail_within(err, FEM_BAD_INPUT, "body '%s'", body->name);
    if (fem_has_model(&materials, "influence") && fem_body_has(body, &fem_cracks_chunk))
        return fem_fail(err, FEM_BAD_INPUT,
                        "body '%s' is tethered by the model 'influence', and cannot break: leave "
                        "crackmark out, or choose another model",
                        body->name);
    return FEM_OK;
}

/* Gives the piece the placement's pose, and its rigid motion about the body's centre of mass. */
static void place_piece(fem_piece *piece, fem_vec3 body_centre)
{
    const fem_placement *place = &piece->member->actor->placement;
    fem_motion *motion = &piece->motion;
    fem_vec3 arm = fem_mat_apply(place->rotation, fem_sub(piece->rest_centre, body_centre));
    motion->rotation = place->rotation;
    motion->centre =
        fem_add(place->translation, fem_mat_apply(place->rotation, piece->rest_centre));
    motion->velocity = fem_add(place->velocity, fem_cross(place->spin, arm));
    motion->spin = place->spin;
    fem_tangle_start(piece);
    fem_holds_attach(piece, piece->member->grip_time);
    for (size_t p = 0; piece->solid && p < piece->solid->pin_count; p++) {
        const fem_pin *pin = &piece->solid->pins[p];
        piece->solid->d[pin->node] = fem_float4_apply(&pin->free, piece->solid->d[pin->node]);
    }
}

typedef struct {
    fem_member *member;
    fem_sorting sorting;
} building;

static void make_piece(void *context, size_t number)
{
    const building *work = context;
    work->member->pieces.items[number] =
        fem_piece_new(work->member, &work->sorting, (uint32_t)number);
}

static void build_member(void *context, size_t index)
{
    fem_world *world = context;
    fem_member *member = &world->members[index];
    const fem_body_state *actor = member->actor;
    member->present = actor->placement.start * world->settings.run.fps <= SAME_TIME ||
                      world->settings.run.is_static;
    if (actor->body->kind == FEM_SURFACE)
        return;
    fem_holds_index(member);
    member->node_numbers = FEM_NEW(uint32_t, actor->mesh.node_count);
    FEM_RESERVE(member->pieces, actor->piece_count);
    member->pieces.count = member->first_count = actor->piece_count;
    member->fragments = world->settings.fragments;
    building work = {member, fem_sorting_new(member)};
    fem_parallel_for(world->team, actor->piece_count, make_piece, &work);
    fem_sorting_free(&work.sorting);
    fem_fracture_prepare(member);

    fem_vec3 sum = {0}, origin = member->pieces.items[0]->rest_centre;
    double mass = 0, heaviest = 0;
    for (size_t p = 0; p < member->pieces.count; p++) {
        const fem_piece *piece = member->pieces.items[p];
        sum = fem_add_scaled(sum, piece->mass, fem_sub(piece->rest_centre, origin));
        mass += piece->mass;
        if (piece->mass >= heaviest) {
            heaviest = piece->mass;
            member->radius = piece->radius;
        }
    }
    member->mass = mass;
    origin = fem_add(origin, fem_tangle_shift(actor));
    for (size_t p = 0; p < member->pieces.count; p++)
        place_piece(member->pieces.items[p], fem_add_scaled(origin, mass > 0 ? 1 / mass : 0, sum));
}

fem_status fem_world_start(fem_world *world, const fem_scene *scene, fem_error *err)
{
    double clock = fem_clock();
    FEM_TRY(fem_playback_start(&world->playback, scene, err));
    world->member_count = world->playback.body_count;
    world->members = FEM_NEW(fem_member, world->member_count);
    for (uint32_t m = 0; m < world->member_count; m++) {
        world->members[m] = (fem_member){
            .actor = &world->playback.states[m], .index = m, .grip_time = -1, .team = world->team};
        FEM_TRY(check_member(&world->members[m], err));
    }
    fem_parallel_for(world->team, world->member_count, build_member, world);
    FEM_TRY(fem_advice_check(world, err));
    FEM_TRY(fem_joints_glue(&world->joints, world->members, world->member_count, err));
    world->collision = fem_collision_new();
    fem_fracture_note(world);
    fem_costs_charge(&world->costs, FEM_TIME_SETUP, &clock);
    return FEM_OK;
}

void fem_world_free(fem_world *world)
{
    for (size_t m = 0; m < world->member_count; m++) {
        fem_member *member = &world->members[m];
        for (size_t p = 0; p < member->pieces.count; p++)
            fem_piece_free(member->pieces.items[p]);
        free(member->pieces.items);
        free(member->node_numbers);
        free(member->pinned_axes);
        free(member->pulls);
        fem_groups_free(&member->grips);
        fem_fabric_free(member->fabric);
        fem_spares_free(member->spares);
        fem_weave_free(member->weave);
    }
    free(world->members);
    free(world->joints.items);
    free(world->notes.items);
    for (size_t i = 0; i < world->splits.count; i++)
        fem_chunk_free(&world->splits.items[i]);
    free(world->splits.items);
    if (world->collision)
        fem_collision_free(world->collision);
    fem_playback_free(&world->playback);
}

fem_pieces fem_world_pieces(const fem_world *world)
{
    fem_pieces pieces = {0};
    for (size_t m = 0; m < world->member_count; m++)
        for (size_t p = 0; p < world->members[m].pieces.count && world->members[m].present; p++)
            FEM_PUSH(pieces, world->members[m].pieces.items[p]);
    return pieces;
}

static void reset_tallies(fem_piece *piece)
{
    piece->motion.tallies = (fem_tallies){0};
    piece->reactions.count = 0;
}

void fem_world_wake(fem_world *world, fem_piece *piece)
{
    uint64_t group = piece->motion.sleep_group;
    piece->motion.still_time = 0;
    for (size_t m = 0; m < world->member_count && group; m++)
        for (size_t p = 0; p < world->members[m].pieces.count; p++) {
            fem_piece *other = world->members[m].pieces.items[p];
            if (other->motion.sleep_group != group)
                continue;
            other->motion.sleep_group = 0;
            other->motion.still_time = 0;
            reset_tallies(other);
        }
}

static fem_vec3 member_momentum(const fem_member *member)
{
    fem_vec3 sum = {0};
    for (size_t p = 0; p < member->pieces.count; p++)
        sum = fem_add(sum, fem_piece_momentum(member->pieces.items[p]));
    return sum;
}

/* A sleeping piece keeps the tallies of its last frame awake: it still carries those loads. */
void fem_world_open_frame(fem_world *world)
{
    for (size_t m = 0; m < world->member_count; m++) {
        fem_member *member = &world->members[m];
        member->momentum = member_momentum(member);
        for (size_t p = 0; p < member->pieces.count; p++) {
            fem_piece *piece = member->pieces.items[p];
            piece->motion.tallies.iterations = 0;
            if (!piece->motion.sleep_group)
                reset_tallies(piece);
        }
    }
}

static void report_piece(fem_world *world, const fem_piece *piece, double length)
{
    const fem_tallies *tallies = &piece->motion.tallies;
    fem_report *report = &piece->member->report;
    report->contact_force =
        fem_add_scaled(report->contact_force, 1 / length, tallies->contact_impulse);
    report->floor_force = fem_add_scaled(report->floor_force, 1 / length, tallies->floor_impulse);
    report->penetration = fem_max(report->penetration, tallies->penetration);
    report->iterations = fem_max(report->iterations, tallies->iterations);
    report->residual = fem_max(report->residual, tallies->residual);
    for (size_t r = 0; r < piece->reactions.count; r++) {
        fem_vec3 *force = &world->members[piece->reactions.items[r].member].report.contact_force;
        *force = fem_add_scaled(*force, 1 / length, piece->reactions.items[r].impulse);
    }
}

/* What holds a body gives it the momentum that nothing else accounts for. */
static fem_vec3 holding_force(const fem_world *world, const fem_member *member, double length)
{
    const fem_body_state *actor = member->actor;
    fem_vec3 force = fem_scale(member->report.contact_force, -1);
    if (actor->rigid.fixed)
        return force;
    if (!world->settings.run.is_static) {
        fem_vec3 now = member_momentum(member);
        force = fem_add_scaled(force, 1 / length, fem_sub(now, member->momentum));
        force = fem_add_scaled(force, actor->materials.drag / 2, fem_add(now, member->momentum));
    }
    bool held = fem_joints_hold(&world->joints, member);
    for (size_t p = 0; p < member->pieces.count; p++) {
        const fem_piece *piece = member->pieces.items[p];
        held |= piece->freedom != FEM_FLOATING || piece->held_axes;
        force = fem_add_scaled(force, -1 / length, piece->motion.tallies.air_impulse);
        force = fem_add_scaled(force, -piece->mass, world->settings.run.gravity);
    }
    for (size_t f = 0; f < actor->placement.force_count; f++)
        force = fem_sub(force, actor->placement.forces[f]);
    return held ? force : fem_vec(0, 0, 0);
}

void fem_world_close_frame(fem_world *world, double length)
{
    for (size_t m = 0; m < world->member_count; m++)
        world->members[m].report = (fem_report){0};
    fem_pieces pieces = fem_world_pieces(world);
    for (size_t p = 0; p < pieces.count; p++)
        report_piece(world, pieces.items[p], length);
    free(pieces.items);
    for (size_t m = 0; m < world->member_count; m++)
        if (world->members[m].present)
            world->members[m].report.pin_force = holding_force(world, &world->members[m], length);
}

/* A body appears, as it was placed, at the first frame that is not before its start time. */
static void admit_members(fem_world *world)
{
    for (size_t m = 0; m < world->member_count; m++) {
        fem_member *member = &world->members[m];
        member->present |= member->actor->placement.start * world->settings.run.fps <=
                           (double)world->frame + SAME_TIME;
    }
}

/* An explicit method lets a limp piece whip about, and contacts that are found once a frame would
 * be out of date long before its end. */
static size_t steps_in_frame(const fem_world *world)
{
    const double least_rate = 240; /* [1/s] */
    const fem_settings *settings = &world->settings;
    size_t steps = fem_world_steps(settings);
    for (size_t m = 0; m < world->member_count; m++)
        if (settings->integrator->marching && !settings->forced_step && world->members[m].kind &&
            world->members[m].kind->limp)
            return FEM_MAX(steps, (size_t)ceil(least_rate / settings->run.fps));
    return steps;
}

fem_status fem_world_advance(fem_world *world, fem_error *err)
{
    size_t steps = steps_in_frame(world);
    double length = 1 / world->settings.run.fps, step = length / (double)steps;
    fem_world_open_frame(world);
    for (size_t s = 0; s < steps; s++) {
        world->time = (double)world->frame * length + (double)s * step;
        FEM_TRY(fem_world_step(world, step, err));
    }
    world->time = (double)++world->frame / world->settings.run.fps;
    fem_world_close_frame(world, length);
    admit_members(world);
    return FEM_OK;
}
