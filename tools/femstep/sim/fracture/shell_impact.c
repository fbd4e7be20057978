/* An impact on a stiff wall is over within a step, so its strain is estimated from its energy W.
 * That is first held by a dimple of radius L = 2.5 sqrt(R t), as in a shallow shell of radius R and
 * thickness t (Reissner, 1946), and then spreads. At a distance r,
 *
 *   strain = sqrt(2 W / (E t A)),    A = pi (L + r)^2, but no more than the piece's area
 *
 * That is the hoop strain, which opens radial cracks. The smaller radial strain opens ring
 * cracks. */
#include "fracture/shell_strain.h"

static const double DIMPLE = 2.5;

/* The fraction of an impact's energy that strains the wall; the rest crushes the two surfaces. */
static const double STRAIN_SHARE = 0.25;

/* The thickness is at least this fraction of the mean, since the wall supports its thin spots. */
static const double THINNEST = 0.25;

static const double RADIAL_SHARE = 0.85;

/* In the time of the impact, a crack unloads the wall for this fraction of the dimple. */
static const double RELIEF = 0.6;

/* A dimple's frequency is about c / (6 R) [rad/s], for the wave speed c. It is unresolved if
 * frequency * step exceeds UNRESOLVED. */
static const double UNRESOLVED = 3, DIMPLE_FREQUENCY = 1.0 / 6;

/* Contacts are simultaneous if their gaps differ by less than this fraction of the thickness. They
 * make separate dimples if they are this many dimple radii apart. */
static const double TOGETHER = 0.2, APART = 3;
enum { MAX_SITES = 8 };

typedef struct {
    size_t count;
    fem_vec3 points[MAX_SITES]; /* at rest */
} sites;

static const fem_material *material_at(const sim_tear_graph *graph, uint32_t node)
{
    return fem_element_material(&graph->body->asset->materials,
                                graph->corners.members[graph->corners.start[node]] / 4);
}

bool sim_shell_impact_is_unresolved(const sim_piece *piece, double step)
{
    const sim_tear_graph *graph = piece->body->tear_graph;
    const fem_material *material = material_at(graph, (uint32_t)piece->id);
    return graph->bends && DIMPLE_FREQUENCY * sqrt(material->young / material->density) /
                                   piece->gyration_radius * step >
                               UNRESOLVED;
}

static fem_vec3 rest_point(const sim_piece *piece, const sim_contact *contact)
{
    const sim_side *side = &contact->sides[contact->sides[0].piece != piece];
    fem_vec3 arm = fem_mat_apply_transposed(piece->state.rotation, side->arm);
    for (size_t i = 0; i < side->node_count; i++)
        arm = fem_add_scaled(arm, -side->weights[i],
                             fem_from_float4(piece->flex->state.u[side->nodes[i]]));
    return fem_add(piece->rest_centre, arm);
}

static double to_nearest(const sites *found, fem_vec3 point, fem_vec3 *arm)
{
    double min = HUGE_VAL;
    for (size_t s = 0; s < found->count; s++)
        if (fem_distance(point, found->points[s]) < min) {
            *arm = fem_sub(point, found->points[s]);
            min = fem_length(*arm);
        }
    return min;
}

static sites find_sites(const sim_piece *piece, sim_impact impact, const sim_contacts *contacts,
                        double thickness, double step)
{
    sites found = {1, {rest_point(piece, impact.contact)}};
    double apart = APART * DIMPLE * sqrt(piece->gyration_radius * thickness);
    for (size_t c = 0; c < contacts->count && found.count < MAX_SITES; c++) {
        const sim_contact *contact = &contacts->items[c];
        fem_vec3 arm;
        if (sim_same_pair(contact, impact.contact) &&
            fabs(contact->gap.x - impact.contact->gap.x) < TOGETHER * thickness &&
            sim_impact_of(contact, step).energy > 0 &&
            to_nearest(&found, rest_point(piece, contact), &arm) > apart)
            found.points[found.count++] = rest_point(piece, contact);
    }
    return found;
}

/* A soft striker takes most of the energy itself, as the weaker of two springs in series. */
static double share_taken(const sim_piece *piece, const sim_contact *contact, double stiffness)
{
    const sim_piece *other = contact->sides[contact->sides[0].piece == piece].piece;
    if (!other || !other->flex || other->body == piece->body)
        return 1;
    double other_stiffness = other->mass * other->frequency * other->frequency;
    return other_stiffness / (other_stiffness + stiffness);
}

bool sim_shell_impact_strains(sim_strain *strains, const sim_piece *piece, sim_impact impact,
                              const sim_contacts *contacts, double step)
{
    const sim_tear_graph *graph = piece->body->tear_graph;
    const sim_body *body = graph->body;
    const fem_mesh *mesh = &body->topology.mesh;
    uint32_t number = sim_piece_number(piece), first = (uint32_t)piece->id;
    double thickness = 0, thinnest = HUGE_VAL, young = material_at(graph, first)->young;
    for (size_t v = 0; v < piece->binding_count; v++) {
        thickness += 2 * piece->bindings[v].radius / (double)piece->binding_count;
        thinnest = fem_min(thinnest, 2 * piece->bindings[v].radius);
    }
    thinnest = fem_max(thinnest, THINNEST * thickness);
    double area = piece->mass / (material_at(graph, first)->density * thickness);
    double dimple = DIMPLE * sqrt(piece->gyration_radius * thickness);
    double energy =
        STRAIN_SHARE * impact.energy *
        share_taken(piece, impact.contact, young * thickness * thickness / piece->gyration_radius);
    if (2 * energy / (young * thinnest * fem_min(FEM_PI * dimple * dimple, area)) <
        graph->min_limit * graph->min_limit)
        return false;
    sites found = find_sites(piece, impact, contacts, thickness, step);
    bool any = false;
    for (uint32_t n = 0; n < mesh->node_count; n++) {
        if (body->topology.node_pieces[n] != number)
            continue;
        const sim_tear_node *node = &graph->nodes[n];
        fem_vec3 arm = {0};
        double reach = dimple + to_nearest(&found, mesh->nodes[n], &arm);
        double loaded_area = fem_min((double)found.count * FEM_PI * reach * reach, area);
        double strain = sqrt(
            2 * energy /
            (material_at(graph, n)->young * fem_max(mesh->thickness[n], thinnest) * loaded_area));
        fem_vec3 hoop = fem_unit(fem_cross(node->normal, arm));
        strains[n] = (sim_strain){fem_length(hoop) > 0 ? hoop : fem_perpendicular(node->normal),
                                  strain, RADIAL_SHARE * strain, RELIEF * dimple, strain};
        for (size_t i = 0; i < sim_spoke_count(graph, n) && !any; i++)
            any = strain > graph->limits[sim_spoke_at(graph, n, i).side];
    }
    return any;
}
