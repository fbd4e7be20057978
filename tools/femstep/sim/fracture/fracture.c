#include "fracture/fracture.h"

#include "base/map.h"
#include "fracture/crack_growth.h"
#include "fracture/impact.h"
#include "fracture/quasi_static.h"

#include "fracture/tear_graph.h"

#include "fracture/triggers.h"

/* A piece that the step cannot follow is left with a stress that means nothing, unless at least
 * this share of its contact forces lasted to the end of the step. */
static const double STEADY = 0.5;

/* The elements of a thin solid show at least this share of its true stress in bending. */
static const double LOCKED = 0.25;

/* A piece passes a blow on to another across a gap of up to this share of its size. */
static const double TOUCHING = 0.01;

/* What one step finds out about one piece. */
typedef struct {
    sim_piece *piece;
    bool breakable; /* it is awake, and has a marked face that is closed */
    sim_impact blow, relayed;
    double lasting, mean; /* sums of the sizes of its contact forces [N] */
    FEM_LIST(sim_point_load) pressures;
    fem_indices faces;
    sim_ejection burst;
} suspect;

typedef struct {
    const sim_fracture_query *query;
    FEM_LIST(suspect) suspects;
    fem_map places; /* by id */
} inquiry;

bool sim_fracture_lacks_strength(const sim_body *body)
{
    const fem_cracks *cracks = &body->asset->cracks;
    const fem_tears *tears = &body->asset->tears;
    for (size_t c = 0; body->tear_graph && c < tears->crack_count; c++)
        if (tears->triggers[c] == FEM_TRIGGER_STRENGTH && isinf(body->tear_graph->least_limit))
            return true;
    for (size_t p = 0; body->model->graph && p < body->model->graph->panes.count; p++) {
        const sim_crack_face *pane = &body->model->graph->panes.items[p];
        if (pane->mark != FEM_NONE && isinf(pane->strength) && isinf(pane->tear) &&
            cracks->triggers[cracks->face_cracks[pane->mark]] == FEM_TRIGGER_STRENGTH)
            return true;
    }
    return false;
}

static bool can_break(const sim_body *body)
{
    return body->model->graph && body->state.enabled;
}

void sim_fracture_timed(const sim_fracture_query *query)
{
    for (size_t b = 0; b < query->bodies->count; b++) {
        const sim_body *body = query->bodies->items[b];
        fem_indices faces = {0};
        if (can_break(body))
            sim_triggers_timed(&faces, body, query->time + query->step / 2);
        sim_split_open_faces(query->splits, body, faces);
    }
    sim_tear_timed(query);
}

static bool find_breakable(suspect *suspects, const sim_body *body)
{
    const sim_fracture_graph *graph = body->model->graph;
    bool any = false;
    for (size_t w = 0; w < graph->walls.count; w++) {
        const sim_interface *wall = &graph->walls.items[w];
        uint32_t node = body->topology.mesh.tets[graph->grains[wall->grains[0]].tet][0];
        suspect *own = &suspects[body->topology.node_pieces[node]];
        if (own->piece->state.sleep_group || graph->panes.items[wall->first_pane].mark == FEM_NONE)
            continue;
        for (uint32_t p = wall->first_pane; p < wall->end_pane && !own->breakable; p++)
            own->breakable =
                sim_crack_face_closed(&graph->panes.items[p], body->topology.faces_open);
        any |= own->breakable;
    }
    return any;
}

/* Returns whether any piece is breakable. */
static bool open_inquiry(inquiry *work)
{
    bool any = false;
    for (size_t m = 0; m < work->query->bodies->count; m++) {
        const sim_body *body = work->query->bodies->items[m];
        size_t first = work->suspects.count;
        for (size_t p = 0; p < body->pieces.count && body->state.enabled; p++)
            FEM_PUSH(work->suspects, (suspect){.piece = body->pieces.items[p]});
        if (can_break(body) && work->suspects.count > first)
            any |= find_breakable(work->suspects.items + first, body);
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

static void close_inquiry(inquiry *work)
{
    for (size_t first = 0, end = 0; first < work->suspects.count; first = end) {
        sim_body *body = work->suspects.items[first].piece->body;
        fem_indices faces = {0};
        for (end = first; end < first + body->pieces.count; end++) {
            fem_indices *own = &work->suspects.items[end].faces;
            for (size_t i = 0; i < own->count; i++)
                FEM_PUSH(faces, own->items[i]);
            fem_free(own->items);
            fem_free(work->suspects.items[end].pressures.items);
        }
        sim_split_open_faces(work->query->splits, body, faces);
    }
    fem_free(work->suspects.items);
    fem_map_free(&work->places);
}

static void keep_harder(sim_impact *kept, sim_impact impact)
{
    if (impact.energy > kept->energy)
        *kept = impact;
}

static void find_blows(const inquiry *work)
{
    const sim_contacts *contacts = work->query->contacts;
    for (size_t c = 0; c < contacts->count; c++) {
        sim_impact impact = sim_impact_of(&contacts->items[c], work->query->step);
        for (int s = 0; s < 2 && impact.energy > 0; s++)
            if (sim_side_moves(&contacts->items[c].sides[s]))
                keep_harder(&suspect_of(work, contacts->items[c].sides[s].piece->id)->blow, impact);
    }
    for (size_t i = 0; i < 2 * contacts->count; i++) {
        const sim_contact *contact = &contacts->items[i / 2];
        const sim_piece *own = contact->sides[i % 2].piece,
                        *other = contact->sides[1 - i % 2].piece;
        if (own && own->body->model->graph && other && other->motion_type == SIM_DYNAMIC &&
            contact->gap.x < TOUCHING * other->bounding_radius)
            keep_harder(&suspect_of(work, own->id)->relayed, suspect_of(work, other->id)->blow);
    }
}

static void try_impact(void *context, size_t index)
{
    const inquiry *work = context;
    suspect *own = &work->suspects.items[index];
    sim_impact impact = own->blow;
    keep_harder(&impact, own->relayed);
    if (own->breakable && impact.energy > own->piece->body->model->graph->least_energy &&
        sim_impact_is_hidden(own->piece, work->query->step))
        sim_impact_try(&own->faces, &own->burst, own->piece, work->query->contacts, impact,
                       work->query->step);
}

void sim_fracture_by_impact(const sim_fracture_query *query)
{
    inquiry work = {.query = query};
    if (query->contacts->count > 0 && open_inquiry(&work)) {
        find_blows(&work);
        fem_parallel_for(query->threads, work.suspects.count, try_impact, &work);
    }
    for (size_t s = 0; s < work.suspects.count; s++)
        if (work.suspects.items[s].burst.body)
            FEM_PUSH(*query->ejections, work.suspects.items[s].burst);
    close_inquiry(&work);
    sim_tear_by_impact(query);
}

/* A contact's point is where it was at the start of the step. */
static void feel(suspect *own, const sim_cached_contact *cached, double sign, double step)
{
    const sim_piece_state *state = &own->piece->state;
    fem_vec3 arm = fem_add_scaled(fem_sub(cached->point, state->centre), step, state->velocity);
    own->lasting += fem_length(cached->force);
    own->mean += fem_length(cached->mean_force);
    if (!own->piece->flex || sim_quasi_static_suits(own->piece, step))
        FEM_PUSH(own->pressures, (sim_point_load){arm, fem_scale(cached->force, sign)});
}

static void sum_contact_forces(const inquiry *work)
{
    for (size_t s = 0; s < work->suspects.count; s++) {
        const sim_piece *piece = work->suspects.items[s].piece;
        for (size_t i = 0; i < 2 * piece->contact_cache.count; i++) {
            const sim_cached_contact *cached = &piece->contact_cache.items[i / 2];
            suspect *side = i % 2 ? suspect_of(work, cached->other) : &work->suspects.items[s];
            if (side && side->breakable)
                feel(side, cached, i % 2 ? -1 : 1, work->query->step);
        }
    }
}

static void press(const inquiry *work, suspect *own)
{
    sim_quasi_static_try(&own->faces, own->piece, own->pressures.items, own->pressures.count,
                         work->query->gravity);
}

static void try_load(const inquiry *work, suspect *own)
{
    const sim_piece *piece = own->piece;
    const sim_fracture_graph *graph = piece->body->model->graph;
    if (!own->breakable || (own->lasting < STEADY * own->mean &&
                            sim_impact_is_hidden(piece, work->query->step) && !graph->tears))
        return;
    if (!piece->flex && own->lasting * piece->bounding_radius / 2 > graph->least_moment)
        press(work, own);
    if (!piece->flex || !sim_traction_matters(piece))
        return;
    double peak = 0;
    sim_traction *tensions = sim_traction_find(&peak, piece, work->query->threads);
    if (peak > LOCKED * graph->least_strength && sim_quasi_static_suits(piece, work->query->step))
        press(work, own);
    if (own->faces.count == 0)
        sim_crack_grow(&own->faces, piece, tensions, work->query->step);
    fem_free(tensions);
}

void sim_fracture_by_stress(const sim_fracture_query *query)
{
    inquiry work = {.query = query};
    if (open_inquiry(&work))
        sum_contact_forces(&work);
    for (size_t s = 0; s < work.suspects.count; s++)
        try_load(&work, &work.suspects.items[s]);
    close_inquiry(&work);
}

void sim_fracture_by_deformation(const sim_fracture_query *query)
{
    for (size_t b = 0; b < query->bodies->count; b++) {
        const sim_body *body = query->bodies->items[b];
        fem_indices faces = {0};
        if (can_break(body))
            sim_triggers_displaced(&faces, body);
        sim_split_open_faces(query->splits, body, faces);
    }
    sim_tear_by_deformation(query);
}
