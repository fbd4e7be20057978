/* The impact trigger for shells. */

#include "fracture/tear.h"
#include "fracture/triggers.h"

/* Fragments are ejected sideways at up to this fraction of the impact speed, if energy allows. */
static const double EJECTION_SPEED = 0.5;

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
    const fem_mesh *mesh = &body->topology.mesh;
    const sim_side *sides = impact.contact->sides;
    int side = sides[0].piece != piece;
    fem_vec3 normal = impact.contact->axes.row[0];
    sim_ejection_add_body(ejection, body);
    if (sides[!side].piece)
        sim_ejection_add_body(ejection, sides[!side].piece->body);
    for (uint32_t f = 0, number = sim_piece_number(piece); f < mesh->face_count; f++) {
        if (body->topology.node_pieces[mesh->faces[f][0]] != number)
            continue;
        fem_vec3 rest = fem_sub(mesh->nodes[mesh->faces[f][0]], piece->rest_centre);
        fem_vec3 arm = fem_sub(fem_mat_apply(piece->state.rotation, rest), sides[side].arm);
        fem_vec3 aside = fem_add_scaled(arm, -fem_dot(arm, normal), normal);
        double mass =
            fem_element_material(&body->asset->materials, f)->density * fem_face_volume(mesh, f);
        double rate = EJECTION_SPEED * impact.speed / (fem_length(arm) + body->tear_graph->spacing);
        FEM_PUSH(ejection->masses, (sim_ejected_mass){f, mass, fem_scale(aside, rate)});
    }
}

void sim_shell_tear_by_impact(sim_fracture_query *query, sim_body *body)
{
    if (!body->tear_graph->bends || !isfinite(body->tear_graph->min_limit))
        return;
    const sim_contacts *contacts = query->contacts;
    double step = query->step;
    sim_impact *impacts = find_impacts(body, contacts, step);
    sim_strain *strains = NULL;
    sim_ejection ejection = {.body = body};
    for (size_t p = 0; p < body->pieces.count; p++) {
        if (!(impacts[p].energy > 0))
            continue;
        strains = strains ? strains : FEM_NEW(sim_strain, body->topology.mesh.node_count);
        if (sim_shell_impact_strains(strains, body->pieces.items[p], impacts[p], contacts, step))
            add_ejected_masses(&ejection, body->pieces.items[p], impacts[p]);
    }
    if (ejection.masses.count > 0 && sim_shell_tear(query->splits, body, strains, NULL))
        FEM_PUSH(*query->ejections, ejection);
    else
        sim_ejection_free(&ejection);
    fem_free(strains);
    fem_free(impacts);
}
