/* The triggers for solids, which test each piece: impacts, and stress. */

#include "base/map.h"
#include "fracture/crack_growth.h"
#include "fracture/impact.h"
#include "fracture/quasi_static.h"
#include "fracture/triggers.h"

/* After an unresolved impact the stress is meaningless, unless the contact forces at the end of the
 * step are at least this fraction of their mean. */
static const double STEADY = 0.5;

/* Despite locking, a thin solid's elements give at least this fraction of its bending stress. */
static const double LOCKED = 0.25;

/* A piece transmits an impact across a gap of up to this fraction of its bounding radius. */
static const double TOUCHING = 0.01;

/* A piece that is tested for fracture in this step. */
typedef struct {
    sim_piece *piece;
    bool breakable; /* it is awake, and has a marked face that is closed */
    sim_impact impact, transmitted;
    double final, mean; /* sums of contact force magnitudes: at the step's end, and over it [N] */
    sim_point_loads loads;
    fem_indices marks;
    sim_ejection ejection;
} candidate;

typedef struct {
    sim_fracture_query *query;
    FEM_LIST(candidate) candidates;
    fem_map indices; /* by id */
} search;

static bool find_breakable(candidate *candidates, const sim_body *body)
{
    const sim_fracture_graph *graph = body->model->graph;
    bool any = false;
    for (size_t w = 0; w < graph->interfaces.count; w++) {
        const sim_interface *interface = &graph->interfaces.items[w];
        const sim_crack_face *faces = graph->faces.items;
        candidate *own = &candidates[sim_tet_piece(body, graph->cells[interface->cells[0]].tet)];
        if (own->piece->state.sleep_group || faces[interface->first_face].mark == FEM_NONE)
            continue;
        for (uint32_t p = interface->first_face; p < interface->end_face && !own->breakable; p++)
            own->breakable = sim_crack_face_closed(&faces[p], body->topology.faces_open);
        any |= own->breakable;
    }
    return any;
}

/* Returns whether any piece is breakable. */
static bool begin_search(search *work)
{
    bool any = false;
    for (size_t m = 0; m < work->query->bodies->count; m++) {
        const sim_body *body = work->query->bodies->items[m];
        size_t first = work->candidates.count;
        for (size_t p = 0; p < body->pieces.count && body->state.enabled; p++)
            FEM_PUSH(work->candidates, (candidate){.piece = body->pieces.items[p]});
        if (sim_solid_can_break(body) && work->candidates.count > first)
            any |= find_breakable(work->candidates.items + first, body);
    }
    for (uint32_t s = 0; s < work->candidates.count && any; s++)
        *fem_map_at(&work->indices, work->candidates.items[s].piece->id) = s;
    return any;
}

/* NULL for the floor, or a piece that has been replaced. */
static candidate *candidate_of(search *work, uint64_t id)
{
    uint32_t index = fem_map_get(&work->indices, id);
    return index == FEM_NONE ? NULL : &work->candidates.items[index];
}

static void end_search(search *work)
{
    for (size_t first = 0, end = 0; first < work->candidates.count; first = end) {
        sim_body *body = work->candidates.items[first].piece->body;
        fem_indices marks = {0};
        for (end = first; end < first + body->pieces.count; end++) {
            fem_indices *own = &work->candidates.items[end].marks;
            for (size_t i = 0; i < own->count; i++)
                FEM_PUSH(marks, own->items[i]);
            fem_free(own->items);
            fem_free(work->candidates.items[end].loads.items);
        }
        sim_split_open_faces(work->query->splits, body, marks);
    }
    fem_free(work->candidates.items);
    fem_map_free(&work->indices);
}

static void keep_stronger(sim_impact *kept, sim_impact impact)
{
    if (impact.energy > kept->energy)
        *kept = impact;
}

static void find_impacts(search *work)
{
    const sim_contacts *contacts = work->query->contacts;
    for (size_t c = 0; c < contacts->count; c++) {
        const sim_side *sides = contacts->items[c].sides;
        sim_impact impact = sim_impact_of(&contacts->items[c], work->query->step);
        for (int s = 0; s < 2 && impact.energy > 0; s++)
            if (sim_side_moves(&sides[s]))
                keep_stronger(&candidate_of(work, sides[s].piece->id)->impact, impact);
    }
    for (size_t i = 0; i < 2 * contacts->count; i++) {
        const sim_contact *contact = &contacts->items[i / 2];
        const sim_piece *own = contact->sides[i % 2].piece, *other = contact->sides[!(i % 2)].piece;
        if (own && own->body->model->graph && other && other->motion_type == SIM_DYNAMIC &&
            contact->gap.x < TOUCHING * other->bounding_radius)
            keep_stronger(&candidate_of(work, own->id)->transmitted,
                          candidate_of(work, other->id)->impact);
    }
}

static void break_by_impact(void *context, size_t index)
{
    search *work = context;
    candidate *own = &work->candidates.items[index];
    sim_impact impact = own->impact;
    keep_stronger(&impact, own->transmitted);
    if (own->breakable && impact.energy > own->piece->body->model->graph->min_energy &&
        sim_impact_is_unresolved(own->piece, work->query->step))
        sim_impact_break(&own->marks, &own->ejection, own->piece, work->query->contacts, impact,
                         work->query->step);
}

void sim_solids_break_by_impact(sim_fracture_query *query)
{
    search work = {.query = query};
    if (query->contacts->count > 0 && begin_search(&work)) {
        find_impacts(&work);
        fem_parallel_for(query->threads, work.candidates.count, break_by_impact, &work);
    }
    for (size_t s = 0; s < work.candidates.count; s++)
        if (work.candidates.items[s].ejection.body)
            FEM_PUSH(*query->ejections, work.candidates.items[s].ejection);
    end_search(&work);
}

/* A contact's point is where it was at the start of the step. */
static void add_force(candidate *own, const sim_cached_contact *cached, double sign, double step)
{
    const sim_piece_state *state = &own->piece->state;
    fem_vec3 arm = fem_add_scaled(fem_sub(cached->point, state->centre), step, state->velocity);
    own->final += fem_length(cached->force);
    own->mean += fem_length(cached->mean_force);
    if (!own->piece->flex || sim_quasi_static_applies(own->piece, step))
        FEM_PUSH(own->loads, (sim_point_load){arm, fem_scale(cached->force, sign)});
}

static void sum_contact_forces(search *work)
{
    for (size_t s = 0; s < work->candidates.count; s++) {
        const sim_piece *piece = work->candidates.items[s].piece;
        for (size_t i = 0; i < 2 * piece->contact_cache.count; i++) {
            const sim_cached_contact *cached = &piece->contact_cache.items[i / 2];
            candidate *side =
                i % 2 ? candidate_of(work, cached->other) : &work->candidates.items[s];
            if (side && side->breakable)
                add_force(side, cached, i % 2 ? -1 : 1, work->query->step);
        }
    }
}

static void break_by_stress(const sim_fracture_query *query, candidate *own)
{
    const sim_piece *piece = own->piece;
    const sim_fracture_graph *graph = piece->body->model->graph;
    if (!own->breakable || (own->final < STEADY * own->mean &&
                            sim_impact_is_unresolved(piece, query->step) && !graph->tears))
        return;
    if (!piece->flex && own->final * piece->bounding_radius / 2 > graph->min_moment)
        sim_quasi_static_break(&own->marks, piece, &own->loads, query->gravity);
    if (!piece->flex || !sim_traction_may_break(piece))
        return;
    double peak = 0;
    sim_traction *tractions = sim_traction_find(&peak, piece, query->threads);
    if (peak > LOCKED * graph->min_strength && sim_quasi_static_applies(piece, query->step))
        sim_quasi_static_break(&own->marks, piece, &own->loads, query->gravity);
    if (own->marks.count == 0)
        sim_crack_grow(&own->marks, piece, tractions, query->step);
    fem_free(tractions);
}

void sim_fracture_by_stress(sim_fracture_query *query)
{
    search work = {.query = query};
    if (begin_search(&work))
        sum_contact_forces(&work);
    for (size_t s = 0; s < work.candidates.count; s++)
        break_by_stress(query, &work.candidates.items[s]);
    end_search(&work);
}
