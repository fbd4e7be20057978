#include "fracture/fracture.h"

#include "base/map.h"
#include "fracture/cues.h"
#include "fracture/impact.h"
#include "fracture/press.h"
#include "fracture/run.h"
#include "fracture/split.h"
#include "tearing/tearing.h"
#include "tearing/weave.h"
#include "world/cutouts.h"

/* A piece that the step cannot follow is left with a stress that means nothing, unless at least
 * this share of its contact forces lasted to the end of the step. */
static const double STEADY = 0.5;

/* The elements of a thin solid show at least this share of its true stress in bending. */
static const double LOCKED = 0.25;

/* A piece passes a blow on to another across a gap of up to this share of its size. */
static const double TOUCHING = 0.01;

/* What one step finds out about one piece. */
typedef struct {
    fem_piece *piece;
    bool breakable; /* it is awake, and has a marked face that is closed */
    fem_blow blow, relayed;
    double lasting, mean; /* sums of the sizes of its contact forces [N] */
    FEM_LIST(fem_pressure) pressures;
    fem_indices faces;
    fem_burst burst;
} suspect;

typedef struct {
    fem_world *world;
    const fem_contacts *contacts;
    double step;
    FEM_LIST(suspect) suspects;
    fem_map places; /* by id */
} inquiry;

void fem_fracture_prepare(fem_member *member)
{
    if (member->actor->cracks.face_count > 0) {
        member->fabric = fem_fabric_new(member->actor);
        member->spares = fem_spares_new(member);
    }
    if (member->actor->tears.face_count > 0)
        member->weave = fem_weave_new(member->actor);
}

static bool lacks_strength(const fem_member *member)
{
    const fem_cracks *cracks = &member->actor->cracks;
    const fem_tears *tears = &member->actor->tears;
    for (size_t c = 0; member->weave && c < tears->crack_count; c++)
        if (tears->triggers[c] == FEM_TRIGGER_STRENGTH && isinf(member->weave->least_limit))
            return true;
    for (size_t p = 0; member->fabric && p < member->fabric->panes.count; p++) {
        const fem_pane *pane = &member->fabric->panes.items[p];
        if (pane->mark != FEM_NONE && isinf(pane->strength) && isinf(pane->tear) &&
            cracks->triggers[cracks->face_cracks[pane->mark]] == FEM_TRIGGER_STRENGTH)
            return true;
    }
    return false;
}

void fem_fracture_note(fem_world *world)
{
    for (size_t m = 0; m < world->member_count; m++) {
        const fem_member *member = &world->members[m];
        const char *name = member->actor->body->name;
        if ((member->fabric || member->weave) && world->settings.run.is_static)
            fem_text_add(&world->notes, "body '%s' has cracks, but nothing breaks with --static\n",
                         name);
        else if (lacks_strength(member))
            fem_text_add(&world->notes,
                         "body '%s' has cracks that will never open, as its material has no "
                         "strength: give --strength to femassemble or to crackmark\n",
                         name);
    }
}

/* Empties the list. */
static fem_status open_faces(fem_world *world, fem_member *member, fem_indices *faces,
                             fem_error *err)
{
    if (faces->count == 0)
        return FEM_OK;
    FEM_PUSH(world->splits, (fem_chunk){0});
    fem_chunk *chunk = &world->splits.items[world->splits.count - 1];
    fem_split_encode(chunk, member->fabric, member->actor, member->index, faces);
    faces->count = 0;
    return fem_fracture_apply(world, chunk, FEM_SPLIT_MADE, err);
}

static bool can_break(const fem_world *world, const fem_member *member)
{
    return member->fabric && member->present && !world->settings.run.is_static;
}

fem_status fem_fracture_on_cue(fem_world *world, double step, fem_error *err)
{
    fem_indices faces = {0};
    fem_status status = FEM_OK;
    for (size_t m = 0; m < world->member_count && status == FEM_OK; m++)
        if (can_break(world, &world->members[m])) {
            fem_cues_timed(&faces, &world->members[m], world->time + step / 2);
            status = open_faces(world, &world->members[m], &faces, err);
        }
    free(faces.items);
    return status == FEM_OK ? fem_tear_on_cue(world, step, err) : status;
}

static bool find_breakable(suspect *suspects, const fem_member *member)
{
    const fem_body_state *actor = member->actor;
    const fem_fabric *fabric = member->fabric;
    bool any = false;
    for (size_t w = 0; w < fabric->walls.count; w++) {
        const fem_wall *wall = &fabric->walls.items[w];
        uint32_t node = actor->mesh.tets[fabric->grains[wall->grains[0]].tet][0];
        suspect *own = &suspects[actor->node_pieces[node]];
        if (own->piece->motion.sleep_group ||
            fabric->panes.items[wall->first_pane].mark == FEM_NONE)
            continue;
        for (uint32_t p = wall->first_pane; p < wall->end_pane && !own->breakable; p++)
            own->breakable = fem_pane_closed(&fabric->panes.items[p], actor->faces_open);
        any |= own->breakable;
    }
    return any;
}

/* Returns whether any piece is breakable. */
static bool open_inquiry(inquiry *work)
{
    bool any = false;
    for (size_t m = 0; m < work->world->member_count; m++) {
        const fem_member *member = &work->world->members[m];
        size_t first = work->suspects.count;
        for (size_t p = 0; p < member->pieces.count && member->present; p++)
            FEM_PUSH(work->suspects, (suspect){.piece = member->pieces.items[p]});
        if (can_break(work->world, member) && work->suspects.count > first)
            any |= find_breakable(work->suspects.items + first, member);
    }
    for (uint32_t s = 0; s < work->suspects.count && any; s++)
        *fem_map_at(&work->places, work->suspects.items[s].piece->id) = s;
    return any;
}

/* NULL for the floor, or a piece that is no more. */
static suspect *suspect_of(const inquiry *work, uint64_t id)
{
    uint32_t place = fem_map_get(&work->places, id);
    return place == FEM_NONE ? NULL : &work->suspects.items[place];
}

static fem_status close_inquiry(inquiry *work, fem_error *err)
{
    fem_indices faces = {0};
    fem_status status = FEM_OK;
    for (size_t first = 0, end = 0; first < work->suspects.count; first = end) {
        fem_member *member = work->suspects.items[first].piece->member;
        for (end = first; end < first + member->pieces.count; end++) {
            fem_indices *own = &work->suspects.items[end].faces;
            for (size_t i = 0; i < own->count; i++)
                FEM_PUSH(faces, own->items[i]);
            free(own->items);
            free(work->suspects.items[end].pressures.items);
        }
        if (status == FEM_OK)
            status = open_faces(work->world, member, &faces, err);
    }
    free(faces.items);
    free(work->suspects.items);
    fem_map_free(&work->places);
    return status;
}

static void keep_harder(fem_blow *kept, fem_blow blow)
{
    if (blow.energy > kept->energy)
        *kept = blow;
}

static void find_blows(const inquiry *work)
{
    const fem_contacts *contacts = work->contacts;
    for (size_t c = 0; c < contacts->count; c++) {
        fem_blow blow = fem_blow_of(&contacts->items[c], work->step);
        for (int s = 0; s < 2 && blow.energy > 0; s++)
            if (fem_side_moves(&contacts->items[c].sides[s]))
                keep_harder(&suspect_of(work, contacts->items[c].sides[s].piece->id)->blow, blow);
    }
    for (size_t i = 0; i < 2 * contacts->count; i++) {
        const fem_contact *contact = &contacts->items[i / 2];
        const fem_piece *own = contact->sides[i % 2].piece,
                        *other = contact->sides[1 - i % 2].piece;
        if (own && own->member->fabric && other && other->freedom == FEM_FLOATING &&
            contact->gap.x < TOUCHING * other->reach)
            keep_harder(&suspect_of(work, own->id)->relayed, suspect_of(work, other->id)->blow);
    }
}

static void try_impact(void *context, size_t index)
{
    const inquiry *work = context;
    suspect *own = &work->suspects.items[index];
    fem_blow blow = own->blow;
    keep_harder(&blow, own->relayed);
    if (own->breakable && blow.energy > own->piece->member->fabric->least_energy &&
        fem_impact_is_hidden(own->piece, work->step))
        fem_impact_try(&own->faces, &own->burst, own->piece, work->contacts, blow, work->step);
}

fem_status fem_fracture_by_impact(fem_world *world, const fem_contacts *contacts, double step,
                                  fem_bursts *bursts, fem_error *err)
{
    inquiry work = {world, contacts, step, .places = {0}};
    if (contacts->count > 0 && open_inquiry(&work)) {
        find_blows(&work);
        fem_parallel_for(world->team, work.suspects.count, try_impact, &work);
    }
    for (size_t s = 0; s < work.suspects.count; s++)
        if (work.suspects.items[s].burst.member)
            FEM_PUSH(*bursts, work.suspects.items[s].burst);
    fem_chunks tears = {0};
    fem_tear_by_impact(world, contacts, step, &tears, bursts);
    fem_status status = close_inquiry(&work, err);
    FEM_TRY(fem_tear_apply(world, &tears, err));
    FEM_TRY(status);
    for (size_t b = 0; b < bursts->count; b++)
        fem_burst_arm(&bursts->items[b], world->settings.run.gravity);
    return FEM_OK;
}

void fem_fracture_spray(const fem_world *world, fem_bursts *bursts)
{
    for (size_t b = 0; b < bursts->count; b++) {
        fem_burst_release(&bursts->items[b], world->settings.run.gravity);
        fem_burst_free(&bursts->items[b]);
    }
    free(bursts->items);
}

/* A contact's point is where it was at the start of the step. */
static void feel(suspect *own, const fem_memory *memory, double sign, double step)
{
    const fem_motion *motion = &own->piece->motion;
    fem_vec3 arm = fem_add_scaled(fem_sub(memory->point, motion->centre), step, motion->velocity);
    own->lasting += fem_length(memory->force);
    own->mean += fem_length(memory->mean_force);
    if (!own->piece->solid || fem_press_suits(own->piece, step))
        FEM_PUSH(own->pressures, (fem_pressure){arm, fem_scale(memory->force, sign)});
}

static void sum_contact_forces(const inquiry *work)
{
    for (size_t s = 0; s < work->suspects.count; s++) {
        const fem_piece *piece = work->suspects.items[s].piece;
        for (size_t i = 0; i < 2 * piece->memories.count; i++) {
            const fem_memory *memory = &piece->memories.items[i / 2];
            suspect *side = i % 2 ? suspect_of(work, memory->other) : &work->suspects.items[s];
            if (side && side->breakable)
                feel(side, memory, i % 2 ? -1 : 1, work->step);
        }
    }
}

static void press(const inquiry *work, suspect *own)
{
    fem_press_try(&own->faces, own->piece, own->pressures.items, own->pressures.count,
                  work->world->settings.run.gravity);
}

static void try_load(const inquiry *work, suspect *own)
{
    const fem_piece *piece = own->piece;
    const fem_fabric *fabric = piece->member->fabric;
    if (!own->breakable || (own->lasting < STEADY * own->mean &&
                            fem_impact_is_hidden(piece, work->step) && !fabric->tears))
        return;
    if (!piece->solid && own->lasting * piece->reach / 2 > fabric->least_moment)
        press(work, own);
    if (!piece->solid || !fem_tension_matters(piece))
        return;
    double peak = 0;
    fem_tension *tensions = fem_tension_find(&peak, piece, work->world->team);
    if (peak > LOCKED * fabric->least_strength && fem_press_suits(piece, work->step))
        press(work, own);
    if (own->faces.count == 0)
        fem_crack_run(&own->faces, piece, tensions, work->step);
    free(tensions);
}

fem_status fem_fracture_by_load(fem_world *world, double step, fem_error *err)
{
    inquiry work = {world, NULL, step, .places = {0}};
    bool any = open_inquiry(&work);
    if (any)
        sum_contact_forces(&work);
    for (size_t s = 0; s < work.suspects.count; s++)
        try_load(&work, &work.suspects.items[s]);
    fem_status status = close_inquiry(&work, err);
    fem_indices faces = {0};
    for (size_t m = 0; m < world->member_count && any && status == FEM_OK; m++)
        if (can_break(world, &world->members[m])) {
            fem_cues_displaced(&faces, &world->members[m]);
            status = open_faces(world, &world->members[m], &faces, err);
        }
    free(faces.items);
    return status == FEM_OK ? fem_tear_by_load(world, err) : status;
}
