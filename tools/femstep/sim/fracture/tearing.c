/* The triggers of fracture for shells and cloth. */

#include "fracture/fracture.h"
#include "fracture/tear.h"
#include "fracture/triggers.h"

/* Shards leave a blow sideways at up to this share of its speed, if its lost energy allows. */
static const double SPRAY = 0.5;

static bool can_tear(sim_body *body)
{
    if (!body->tear_graph || !body->state.enabled)
        return false;
    sim_tear_topology_follow(body->tear_graph);
    return true;
}

/* Frees the rent. Returns whether it made a split. */
static bool finish(sim_tear *rent, sim_splits *splits)
{
    bool parted = rent->open_count > 0 && sim_tear_split(rent, splits);
    sim_tear_free(rent);
    return parted;
}

static void open_cracks(sim_tear *rent, const bool *due)
{
    for (uint32_t side = 0; side < 4 * rent->weave->body->topology.mesh.face_count; side++) {
        uint32_t crack = sim_tear_topology_crack(rent->weave, side);
        if (crack != FEM_NONE && due[crack])
            sim_tear_set(rent, side, true);
    }
}

void sim_tear_timed(const sim_fracture_query *query)
{
    for (size_t m = 0; m < query->bodies->count; m++) {
        sim_body *body = query->bodies->items[m];
        const fem_tears *tears = &body->asset->tears;
        if (!can_tear(body))
            continue;
        bool *due = FEM_NEW(bool, tears->crack_count), any = false;
        for (size_t c = 0; c < tears->crack_count; c++)
            any |= due[c] = tears->triggers[c] == FEM_TRIGGER_TIME &&
                            tears->trigger_values[c] <= query->time + query->step / 2;
        if (any) {
            sim_tear rent = sim_tear_new(body);
            open_cracks(&rent, due);
            finish(&rent, query->splits);
        }
        fem_free(due);
    }
}

static void open_displaced(sim_tear *rent)
{
    const sim_body *body = rent->weave->body;
    const fem_tears *tears = &body->asset->tears;
    bool *due = FEM_NEW(bool, tears->crack_count);
    double *displacements = NULL;
    for (uint32_t side = 0; side < 4 * body->topology.mesh.face_count; side++) {
        uint32_t crack = sim_tear_topology_crack(rent->weave, side);
        if (crack == FEM_NONE || tears->triggers[crack] != FEM_TRIGGER_THRESHOLD ||
            tears->roaming[crack])
            continue;
        displacements = displacements ? displacements : sim_triggers_displacements(rent->body);
        due[crack] |= displacements[fem_corner_node(&body->topology.mesh, side)] >
                      tears->trigger_values[crack];
    }
    if (displacements)
        open_cracks(rent, due);
    fem_free(displacements);
    fem_free(due);
}

static void open_pulled(sim_tear *rent, sim_principal_strain *pulls)
{
    const fem_tears *tears = &rent->weave->body->asset->tears;
    bool kinds[2] = {false, false};
    for (size_t c = 0; c < tears->crack_count; c++)
        kinds[tears->roaming[c] != 0] |= tears->triggers[c] != FEM_TRIGGER_TIME;
    if (kinds[0])
        sim_tear_grow_pattern(rent, pulls);
    if (kinds[1])
        sim_tear_grow(rent, pulls);
}

void sim_tear_by_deformation(const sim_fracture_query *query)
{
    for (size_t m = 0; m < query->bodies->count; m++) {
        sim_body *body = query->bodies->items[m];
        bool deforms = false;
        for (size_t p = 0; p < body->pieces.count; p++)
            deforms |= sim_piece_deforms(body->pieces.items[p]);
        if (!deforms || !can_tear(body))
            continue;
        sim_tear rent = sim_tear_new(body);
        sim_principal_strain *pulls = FEM_NEW(sim_principal_strain, body->topology.mesh.node_count);
        if (isfinite(body->tear_graph->least_limit)) {
            sim_shell_strains(pulls, body);
            open_pulled(&rent, pulls);
        }
        open_displaced(&rent);
        finish(&rent, query->splits);
        fem_free(pulls);
    }
}

/* For each of the member's pieces, the hardest of the blows that land first; fem_free() it. */
static sim_impact *find_blows(const sim_body *body, const sim_contacts *contacts, double step)
{
    sim_impact *blows = FEM_NEW(sim_impact, body->pieces.count);
    for (size_t i = 0; i < 2 * contacts->count; i++) {
        const sim_contact *contact = &contacts->items[i / 2];
        const sim_piece *piece = contact->sides[i % 2].piece;
        if (!piece || piece->body != body || !sim_shell_impact_is_hidden(piece, step))
            continue;
        sim_impact impact = sim_impact_of(contact, step), *kept = &blows[sim_piece_number(piece)];
        if (impact.energy > 0 && kept->energy > 0 && sim_same_pair(contact, kept->contact)
                ? contact->gap.x * kept->speed < kept->contact->gap.x * impact.speed &&
                      impact.speed > kept->speed / 2
                : impact.energy > kept->energy)
            *kept = impact;
    }
    return blows;
}

/* Away from the blow, and square to it. */
static void add_sprays(sim_ejection *burst, const sim_piece *piece, sim_impact impact)
{
    const sim_body *body = piece->body;
    const sim_contact *contact = impact.contact;
    int side = contact->sides[0].piece != piece;
    fem_vec3 normal = contact->axes.row[0];
    sim_ejection_involve(burst, piece->body);
    if (contact->sides[!side].piece)
        sim_ejection_involve(burst, contact->sides[!side].piece->body);
    for (uint32_t f = 0, number = sim_piece_number(piece); f < body->topology.mesh.face_count;
         f++) {
        uint32_t node = body->topology.mesh.faces[f][0];
        if (body->topology.node_pieces[node] != number)
            continue;
        fem_vec3 arm =
            fem_sub(fem_mat_apply(piece->state.rotation,
                                  fem_sub(body->topology.mesh.nodes[node], piece->rest_centre)),
                    contact->sides[side].arm);
        fem_vec3 aside = fem_add_scaled(arm, -fem_dot(arm, normal), normal);
        double mass = fem_element_material(&body->asset->materials, f)->density *
                      fem_face_volume(&body->topology.mesh, f);
        double rate = SPRAY * impact.speed / (fem_length(arm) + piece->body->tear_graph->spacing);
        FEM_PUSH(burst->sprays, (sim_ejected_mass){f, mass, fem_scale(aside, rate)});
    }
}

static void strike(sim_body *body, const sim_contacts *contacts, double step, sim_splits *splits,
                   sim_ejections *bursts)
{
    sim_impact *blows = find_blows(body, contacts, step);
    sim_principal_strain *pulls = NULL;
    sim_ejection burst = {.body = body};
    for (size_t p = 0; p < body->pieces.count; p++) {
        if (!(blows[p].energy > 0))
            continue;
        pulls = pulls ? pulls : FEM_NEW(sim_principal_strain, body->topology.mesh.node_count);
        if (sim_shell_impact_strains(pulls, body->pieces.items[p], blows[p], contacts, step))
            add_sprays(&burst, body->pieces.items[p], blows[p]);
    }
    bool parted = false;
    if (burst.sprays.count > 0) {
        sim_tear rent = sim_tear_new(body);
        open_pulled(&rent, pulls);
        parted = finish(&rent, splits);
    }
    if (parted)
        FEM_PUSH(*bursts, burst);
    else
        sim_ejection_free(&burst);
    fem_free(pulls);
    fem_free(blows);
}

void sim_tear_by_impact(const sim_fracture_query *query)
{
    for (size_t m = 0; m < query->bodies->count; m++) {
        sim_body *body = query->bodies->items[m];
        if (can_tear(body) && body->tear_graph->bends && isfinite(body->tear_graph->least_limit))
            strike(body, query->contacts, query->step, query->splits, query->ejections);
    }
}
