/* The triggers of fracture for shells and cloth. */

#include "fracture/fracture.h"
#include "fracture/tear.h"
#include "fracture/triggers.h"

/* Fragments are ejected sideways at up to this fraction of the impact speed, if energy allows. */
static const double EJECTION_SPEED = 0.5;

static bool can_tear(sim_body *body)
{
    if (!body->tear_graph || !body->state.enabled)
        return false;
    sim_tear_graph_update(body->tear_graph);
    return true;
}

/* Frees the tear. Returns whether it made a split. */
static bool finish(sim_tear *tear, sim_splits *splits)
{
    bool parted = tear->open_count > 0 && sim_tear_split(tear, splits);
    sim_tear_free(tear);
    return parted;
}

static void open_cracks(sim_tear *tear, const bool *due)
{
    for (uint32_t side = 0; side < 4 * tear->graph->body->topology.mesh.face_count; side++) {
        uint32_t crack = sim_side_crack(tear->graph, side);
        if (crack != FEM_NONE && due[crack])
            sim_tear_set(tear, side, true);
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
            sim_tear tear = sim_tear_new(body);
            open_cracks(&tear, due);
            finish(&tear, query->splits);
        }
        fem_free(due);
    }
}

static void open_displaced(sim_tear *tear)
{
    const sim_body *body = tear->graph->body;
    const fem_tears *tears = &body->asset->tears;
    bool *due = FEM_NEW(bool, tears->crack_count);
    double *displacements = NULL;
    for (uint32_t side = 0; side < 4 * body->topology.mesh.face_count; side++) {
        uint32_t crack = sim_side_crack(tear->graph, side);
        if (crack == FEM_NONE || tears->triggers[crack] != FEM_TRIGGER_THRESHOLD ||
            tears->roaming[crack])
            continue;
        displacements = displacements ? displacements : sim_triggers_displacements(tear->body);
        due[crack] |= displacements[fem_corner_node(&body->topology.mesh, side)] >
                      tears->trigger_values[crack];
    }
    if (displacements)
        open_cracks(tear, due);
    fem_free(displacements);
    fem_free(due);
}

static void open_strained(sim_tear *tear, sim_principal_strain *strains)
{
    const fem_tears *tears = &tear->graph->body->asset->tears;
    bool kinds[2] = {false, false};
    for (size_t c = 0; c < tears->crack_count; c++)
        kinds[tears->roaming[c] != 0] |= tears->triggers[c] != FEM_TRIGGER_TIME;
    if (kinds[0])
        sim_tear_grow_pattern(tear, strains);
    if (kinds[1])
        sim_tear_grow(tear, strains);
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
        sim_tear tear = sim_tear_new(body);
        sim_principal_strain *strains =
            FEM_NEW(sim_principal_strain, body->topology.mesh.node_count);
        if (isfinite(body->tear_graph->min_limit)) {
            sim_shell_strains(strains, body);
            open_strained(&tear, strains);
        }
        open_displaced(&tear);
        finish(&tear, query->splits);
        fem_free(strains);
    }
}

/* For each of the body's pieces, the strongest of the earliest impacts; fem_free() it. */
static sim_impact *find_impacts(const sim_body *body, const sim_contacts *contacts, double step)
{
    sim_impact *impacts = FEM_NEW(sim_impact, body->pieces.count);
    for (size_t i = 0; i < 2 * contacts->count; i++) {
        const sim_contact *contact = &contacts->items[i / 2];
        const sim_piece *piece = contact->sides[i % 2].piece;
        if (!piece || piece->body != body || !sim_shell_impact_is_unresolved(piece, step))
            continue;
        sim_impact impact = sim_impact_of(contact, step), *kept = &impacts[sim_piece_number(piece)];
        if (impact.energy > 0 && kept->energy > 0 && sim_same_pair(contact, kept->contact)
                ? contact->gap.x * kept->speed < kept->contact->gap.x * impact.speed &&
                      impact.speed > kept->speed / 2
                : impact.energy > kept->energy)
            *kept = impact;
    }
    return impacts;
}

/* Away from the point of impact, and perpendicular to its normal. */
static void add_ejected_masses(sim_ejection *ejection, const sim_piece *piece, sim_impact impact)
{
    const sim_body *body = piece->body;
    const sim_contact *contact = impact.contact;
    int side = contact->sides[0].piece != piece;
    fem_vec3 normal = contact->axes.row[0];
    sim_ejection_add_body(ejection, piece->body);
    if (contact->sides[!side].piece)
        sim_ejection_add_body(ejection, contact->sides[!side].piece->body);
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
        double rate =
            EJECTION_SPEED * impact.speed / (fem_length(arm) + piece->body->tear_graph->spacing);
        FEM_PUSH(ejection->masses, (sim_ejected_mass){f, mass, fem_scale(aside, rate)});
    }
}

static void tear_by_impact(sim_body *body, const sim_contacts *contacts, double step,
                           sim_splits *splits, sim_ejections *ejections)
{
    sim_impact *impacts = find_impacts(body, contacts, step);
    sim_principal_strain *strains = NULL;
    sim_ejection ejection = {.body = body};
    for (size_t p = 0; p < body->pieces.count; p++) {
        if (!(impacts[p].energy > 0))
            continue;
        strains = strains ? strains : FEM_NEW(sim_principal_strain, body->topology.mesh.node_count);
        if (sim_shell_impact_strains(strains, body->pieces.items[p], impacts[p], contacts, step))
            add_ejected_masses(&ejection, body->pieces.items[p], impacts[p]);
    }
    bool parted = false;
    if (ejection.masses.count > 0) {
        sim_tear tear = sim_tear_new(body);
        open_strained(&tear, strains);
        parted = finish(&tear, splits);
    }
    if (parted)
        FEM_PUSH(*ejections, ejection);
    else
        sim_ejection_free(&ejection);
    fem_free(strains);
    fem_free(impacts);
}

void sim_tear_by_impact(const sim_fracture_query *query)
{
    for (size_t m = 0; m < query->bodies->count; m++) {
        sim_body *body = query->bodies->items[m];
        if (can_tear(body) && body->tear_graph->bends && isfinite(body->tear_graph->min_limit))
            tear_by_impact(body, query->contacts, query->step, query->splits, query->ejections);
    }
}
