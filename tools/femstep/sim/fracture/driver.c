/* The driver of fracture by stress, for solids and shells. A piece's stress is that of its own flex
 * after a step. For a blow that is over within the step, or for a rigid fragment, it is that of its
 * linear response instead. Either goes to the same criterion. */
#include "base/map.h"
#include "fracture/criterion.h"
#include "fracture/fracture.h"
#include "fracture/impact.h"
#include "fracture/tear.h"

/* The steps follow a blow whose rate times their length is below this. */
static const double FOLLOWED = 1;

/* After an unresolved impact the stress is meaningless, unless the contact forces at the end of the
 * step are at least this fraction of their mean. */
static const double STEADY = 0.5;

/* A steady load is taken to rise at this share of the lowest frequency. */
static const double STEADY_RATE = 0.15;

/* Bounds that spare most responses. A blow needs this share of the energy that brings the material
 * under it to its strength. A fragment needs this share of the force that breaks a box like it. */
static const double MIN_ENERGY = 0.5, MIN_FORCE = 0.25;

/* A rigid fragment is tested again at this share of the load that would break it, but by the time
 * that has risen by this factor, as it may lie otherwise. */
static const double SAFE_SHARE = 0.7, SAFE_RISE = 3;

/* An unbroken body is also tested, for its report, by a blow with this share of that energy and
 * with twice that of any before. */
static const double REPORTED = 0.1;

/* The stress under a contact is ignored down to at most this share of the piece's thickness. */
static const double BRUISED = 0.3;

/* Fragments are ejected sideways at up to this fraction of the blow's speed, if energy allows. */
static const double EJECTION_SPEED = 0.5;

typedef struct {
    sim_piece *piece;
    bool breakable; /* it is awake, and has a crack that stress can open */
    const sim_partition *partition;
    sim_response response;

    sim_piece_contacts contacts;
    sim_blow blow;
    double final, mean; /* sums of contact force magnitudes: at the step's end, and over it [N] */
    sim_point_loads loads;

    bool responds; /* it needs its response */
    double peak;   /* its greatest overload */
    fem_indices marks;
    sim_strain *strains; /* its body's, if that is a shell */
} candidate;

typedef struct {
    sim_fracture_query *query;
    FEM_LIST(candidate) candidates;
    fem_map indices; /* of the breakable ones, by id */
} driver;

static void find_breakable(candidate *candidates, const sim_body *body)
{
    const sim_fracture_graph *graph = body->model->graph;
    for (size_t p = 0; p < body->pieces.count && !graph; p++)
        candidates[p].breakable = isfinite(body->tear_graph->min_limit);
    for (size_t w = 0; graph && w < graph->interfaces.count; w++) {
        const sim_interface *interface = &graph->interfaces.items[w];
        candidate *own = &candidates[sim_tet_piece(body, graph->cells[interface->cells[0]].tet)];
        for (uint32_t p = interface->first_face; p < interface->end_face && !own->breakable; p++)
            own->breakable =
                sim_crack_face_closed(&graph->faces.items[p], body->topology.faces_open) &&
                sim_crack_face_breaks(&graph->faces.items[p]);
    }
}

/* Lists all the pieces of each body that can break. */
static driver begin(sim_fracture_query *query)
{
    driver d = {.query = query};
    for (size_t b = 0; b < query->bodies->count; b++) {
        sim_body *body = query->bodies->items[b];
        size_t first = d.candidates.count;
        if (!sim_fracture_prepare(body))
            continue;
        for (size_t p = 0; p < body->pieces.count; p++)
            FEM_PUSH(d.candidates, (candidate){.piece = body->pieces.items[p]});
        find_breakable(d.candidates.items + first, body);
    }
    for (uint32_t i = 0; i < d.candidates.count; i++) {
        candidate *own = &d.candidates.items[i];
        own->breakable &= !own->piece->state.sleep_group;
        if (own->breakable)
            *fem_map_at(&d.indices, own->piece->id) = i;
    }
    return d;
}

static candidate *candidate_of(driver *d, uint64_t id)
{
    uint32_t index = fem_map_get(&d->indices, id);
    return index == FEM_NONE ? NULL : &d->candidates.items[index];
}

/* Infinite for what no linear response can break [Pa]. */
static double strength_of(const sim_piece *piece)
{
    const sim_tear_graph *shell = piece->body->tear_graph;
    if (!shell)
        return piece->body->model->graph->min_strength;
    return shell->bends && shell->min_limit < SIM_BRITTLE_STRAIN
               ? shell->min_limit * sim_piece_material(piece)->young
               : HUGE_VAL;
}

/* The force that snaps a box with the piece's extents [N]. */
static double snapping_force(const sim_piece *piece)
{
    fem_vec3 box = sim_piece_section(piece);
    return strength_of(piece) * box.y * box.z * box.z / box.x;
}

static double bruising_energy(const sim_response *response)
{
    fem_vec3 box = sim_piece_section(response->piece);
    double radius = response->radius, strength = strength_of(response->piece);
    return radius * fem_min(radius, box.y) * fem_min(radius, box.z) * strength * strength /
           (2 * sim_piece_material(response->piece)->young);
}

static void judge_solid(candidate *own, const sim_flex *flex, double scale,
                        const sim_fracture_query *query)
{
    const fem_threads *threads = query->threads;
    bool is_impact = own->blow.energy > 0;
    sim_stress_field field =
        sim_stress_field_new(flex, own->piece->body->model->graph, scale, threads);
    sim_overload overload = {own->piece, is_impact, .energy = sim_blow_elastic_energy(&own->blow)};
    if (!own->responds) {
        overload.is_sudden =
            isfinite(strength_of(own->piece)) && !sim_impact_is_unresolved(own->piece, query->step);
        overload.contacts = own->loads;
        overload.radius = sim_response_begin(own->piece, threads).radius;
        overload.depth = BRUISED * sim_piece_section(own->piece).z;
    }
    if (own->blow.striker > 0)
        overload.punching = own->blow.striker / (own->blow.striker + own->response.inverse_mass);
    sim_overload_find(&overload, &field, is_impact ? 0.05 : 0.3);
    own->peak = overload.peak;
    if (overload.peak > 1)
        sim_overload_cut(&own->marks, &overload);
    sim_overload_free(&overload);
    fem_pool_free(&field.pool);
}

static void respond(void *context, size_t index)
{
    driver *d = context;
    candidate *own = &d->candidates.items[index];
    sim_response *response = &own->response;
    if (!own->responds)
        return;
    sim_response_build(response, own->partition);
    double force = 1;
    if (own->blow.energy > 0) {
        sim_blow_solve(&own->blow, response);
        force = own->blow.rate * d->query->step < FOLLOWED ? 0 : own->blow.force;
    } else {
        for (size_t i = 0; i < own->loads.count; i++)
            sim_response_load(response, &own->loads.items[i], 1);
        if (own->piece->fully_pinned)
            sim_response_weigh(response, sim_piece_to_local(own->piece, d->query->gravity));
        sim_response_solve(response, STEADY_RATE * own->piece->frequency);
    }
    if (own->strains && force > 0)
        own->peak = sim_shell_response_strains(own->strains, response, force,
                                               sim_blow_elastic_energy(&own->blow));
    else if (force > 0)
        judge_solid(own, response->flex, force / response->scale, d->query);
}

/* Away from the point of the blow, and across its normal. */
static void add_ejected_masses(sim_ejection *ejection, const candidate *own)
{
    const sim_piece *piece = own->piece;
    const sim_body *body = piece->body;
    const sim_flex_model *model = own->response.flex->model;
    const fem_mesh *mesh = &body->topology.mesh;
    const sim_side *sides = own->blow.contact->sides;
    const sim_piece *other = sides[!own->blow.side].piece;
    fem_vec3 normal = own->blow.contact->axes.row[0];
    sim_ejection_add_body(ejection, body);
    if (other)
        sim_ejection_add_body(ejection, other->body);
    for (size_t i = 0; i < model->tet_count + model->face_count; i++) {
        uint32_t e = model->elements[i];
        fem_vec3 rest = fem_sub(mesh->nodes[fem_mesh_element(mesh, e)[0]], piece->rest_centre);
        fem_vec3 arm =
            fem_sub(fem_mat_apply(piece->state.rotation, rest), sides[own->blow.side].arm);
        fem_vec3 aside = fem_add_scaled(arm, -fem_dot(arm, normal), normal);
        double volume =
            body->tear_graph ? fem_face_volume(mesh, e) : body->model->graph->tet_volumes[e];
        double rate = EJECTION_SPEED * own->blow.speed / (fem_length(arm) + own->response.radius);
        FEM_PUSH(ejection->masses,
                 (sim_ejected_mass){
                     e, volume * fem_element_material(&body->asset->materials, e)->density,
                     fem_scale(aside, rate)});
    }
}

/* Opens what the pieces of one body have found, and frees them. */
static void finish_body(sim_fracture_query *query, candidate *pieces, sim_strain *strains)
{
    sim_body *body = pieces->piece->body;
    sim_ejection ejection = {.body = body};
    size_t before = query->splits->list.count;
    double peak = strains ? sim_shell_overload(body->tear_graph, strains) : 0;
    fem_indices marks = {0};
    for (candidate *own = pieces; own < pieces + body->pieces.count; own++) {
        for (size_t i = 0; i < own->marks.count; i++)
            FEM_PUSH(marks, own->marks.items[i]);
        peak = fem_max(peak, own->peak);
        /* A soft striker stores the energy that the step seems to lose. */
        const sim_piece *other =
            own->blow.contact ? own->blow.contact->sides[!own->blow.side].piece : NULL;
        if (own->responds && own->blow.contact && own->peak > 1 &&
            (!other || sim_impact_is_unresolved(other, query->step)))
            add_ejected_masses(&ejection, own);
        if (own->responds && !own->blow.contact)
            own->piece->state.safe_load =
                own->mean * fem_clamp(SAFE_SHARE / own->peak, 1, SAFE_RISE);
        sim_response_free(&own->response);
        fem_free(own->marks.items);
        fem_free(own->loads.items);
        fem_free(own->blow.loads.items);
        fem_free(own->contacts.sides.items);
    }
    body->state.peak_overload = fem_max(body->state.peak_overload, peak);
    sim_split_open_faces(query->splits, body, marks);
    if (strains)
        sim_shell_tear(query->splits, body, strains, NULL);
    if (ejection.masses.count > 0 && query->splits->list.count > before)
        FEM_PUSH(*query->ejections, ejection);
    else
        sim_ejection_free(&ejection);
    fem_free(strains);
}

/* Finds the responses that are due, a body at a time. Shells also have their own strains, `after` a
 * step. */
static void finish(driver *d, bool after)
{
    for (size_t first = 0, count = 0; d->candidates.items && first < d->candidates.count;
         first += count) {
        candidate *pieces = d->candidates.items + first;
        const sim_body *body = pieces->piece->body;
        bool responds = false, rigid = false, deforms = false;
        count = body->pieces.count;
        for (size_t p = 0; p < count; p++) {
            responds |= pieces[p].responds;
            rigid |= pieces[p].responds && !sim_piece_flex(pieces[p].piece);
            deforms |= after && pieces[p].breakable && pieces[p].piece->flex;
        }
        sim_partition partition =
            rigid ? sim_partition_new(body->model, &body->topology) : (sim_partition){0};
        sim_strain *strains = NULL;
        if (body->tear_graph && (deforms || responds))
            strains = deforms ? sim_shell_strains(body)
                              : FEM_NEW(sim_strain, body->topology.mesh.node_count);
        for (size_t p = 0; p < count; p++) {
            pieces[p].partition = &partition;
            pieces[p].strains = strains;
        }
        if (responds)
            fem_parallel_for(d->query->threads, count, respond,
                             &(driver){d->query, .candidates = {pieces, count, 0}});
        sim_partition_free(&partition);
        finish_body(d->query, pieces, strains);
    }
    fem_free(d->candidates.items);
    fem_map_free(&d->indices);
}

static bool may_break_by(const sim_blow *blow, const sim_response *response, double step)
{
    sim_body *body = response->piece->body;
    if (!(blow->energy > 0) || blow->rate * step < FOLLOWED)
        return false;
    double needed = MIN_ENERGY * bruising_energy(response);
    if (sim_body_is_broken(body))
        return blow->energy > needed && blow->force > MIN_FORCE * snapping_force(response->piece);
    bool hardest = blow->energy > fem_max(REPORTED * needed, 2 * body->state.hardest_blow);
    if (hardest)
        body->state.hardest_blow = blow->energy;
    return hardest || blow->energy > needed;
}

void sim_fracture_by_impact(sim_fracture_query *query)
{
    driver d = begin(query);
    const sim_contacts *contacts = query->contacts;
    for (uint32_t i = 0; i < 2 * contacts->count && d.candidates.count > 0; i++) {
        const sim_piece *piece = contacts->items[i / 2].sides[i % 2].piece;
        candidate *own = piece ? candidate_of(&d, piece->id) : NULL;
        if (own)
            FEM_PUSH(own->contacts.sides, i);
    }
    for (candidate *own = d.candidates.items; own < d.candidates.items + d.candidates.count;
         own++) {
        if (own->contacts.sides.count == 0 || isinf(strength_of(own->piece)))
            continue;
        own->contacts.contacts = contacts->items;
        own->response = sim_response_begin(own->piece, query->threads);
        own->blow =
            sim_blow_find(&own->response, own->contacts, strength_of(own->piece), query->step);
        own->responds = may_break_by(&own->blow, &own->response, query->step);
    }
    finish(&d, false);
}

/* A contact's point is where it was at the start of the step. A flex's stress is that of the step's
 * end, while a rigid piece has borne the mean force at least. */
static void add_force(candidate *own, const sim_cached_contact *cached, double sign, double step)
{
    const sim_piece *piece = own->piece;
    fem_vec3 arm =
        fem_add_scaled(fem_sub(cached->point, piece->state.centre), step, piece->state.velocity);
    own->final += fem_length(cached->force);
    own->mean += fem_length(cached->mean_force);
    fem_vec3 force = piece->flex ? cached->force : cached->mean_force;
    if (fem_length(force) > 0)
        FEM_PUSH(own->loads, (sim_point_load){sim_piece_to_local(piece, arm),
                                              sim_piece_to_local(piece, fem_scale(force, sign))});
}

static void sum_contact_forces(driver *d)
{
    for (size_t b = 0; b < d->query->bodies->count && d->candidates.count > 0; b++) {
        const sim_body *body = d->query->bodies->items[b];
        for (size_t p = 0; p < body->pieces.count && body->state.enabled; p++) {
            const sim_piece *piece = body->pieces.items[p];
            for (size_t i = 0; i < 2 * piece->contact_cache.count; i++) {
                const sim_cached_contact *cached = &piece->contact_cache.items[i / 2];
                candidate *side = candidate_of(d, i % 2 ? cached->other : piece->id);
                if (side && cached->other != piece->id)
                    add_force(side, cached, i % 2 ? -1 : 1, d->query->step);
            }
        }
    }
}

/* A cheap test, of a solid with a flex. */
static bool is_stressed(const candidate *own, double step)
{
    const sim_flex *flex = own->piece->flex;
    const sim_fracture_graph *graph = own->piece->body->model->graph;
    for (size_t b = 0; graph->tears && flex->state.yielded && b < sim_point_batches(flex->model);
         b++)
        if (flex->state.yielded[b])
            return true;
    return sim_flex_strain(flex) > graph->min_strain_measure &&
           !(own->final < STEADY * own->mean && sim_impact_is_unresolved(own->piece, step));
}

/* A rigid fragment is tested whenever its load reaches a new height. */
static void weigh_loads(candidate *own, const sim_fracture_query *query)
{
    sim_piece *piece = own->piece;
    double sum = own->mean + piece->fully_pinned * piece->mass * fem_length(query->gravity);
    for (size_t i = 0; i < piece->loads.count; i++) {
        const sim_load *load = &piece->loads.items[i];
        FEM_PUSH(own->loads, (sim_point_load){load->arm, sim_piece_to_local(piece, load->force)});
        sum += fem_length(load->force);
    }
    own->responds = sum > fem_max(2 * MIN_FORCE * snapping_force(piece), piece->state.safe_load);
    if (!own->responds)
        return;
    own->response = sim_response_begin(piece, query->threads);
    own->mean = sum;
}

void sim_fracture_by_stress(sim_fracture_query *query)
{
    driver d = begin(query);
    sum_contact_forces(&d);
    for (candidate *own = d.candidates.items; own < d.candidates.items + d.candidates.count;
         own++) {
        const sim_piece *piece = own->piece;
        if (own->breakable && piece->flex && piece->body->model->graph &&
            is_stressed(own, query->step))
            judge_solid(own, piece->flex, 1, query);
        if (own->breakable && !piece->flex)
            weigh_loads(own, query);
    }
    finish(&d, true);
}
