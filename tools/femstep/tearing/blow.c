/* A blow on a stiff wall is over within a step, so its strain is estimated from its energy W. That
 * is first held by a dimple of radius L = 2.5 sqrt(R t), as in a shallow shell of radius R and
 * thickness t (Reissner, 1946), and thins out as it spreads. At a distance r,
 *
 *   strain = sqrt(2 W / (E t A)),    A = pi (L + r)^2, but no more than the piece's area
 *
 * It is greatest round the point of impact, which opens spokes, and less along them: rings. */
#include "tearing/pull.h"

static const double DIMPLE = 2.5;

/* The share of a blow's energy that strains the wall; the rest crushes the two surfaces. */
static const double SHARE = 0.25;

/* A spot that is thinner than this share of the mean is held by the wall round it. */
static const double THINNEST = 0.25;

static const double RING_SHARE = 0.85;

/* In the time of the blow, a crack unloads the wall for this share of the dimple. */
static const double RELIEF = 0.6;

/* A dimple swings through about c / (6 R) radians a second, where c is the speed of sound. It is
 * hidden past this many in a step. */
static const double HIDDEN = 3, DIMPLE_PACE = 1.0 / 6;

/* Contacts land together if their gaps differ by less than this share of the thickness. They make
 * dimples of their own if they are this many dimples apart. */
static const double TOGETHER = 0.2, APART = 3;
enum { MOST_SITES = 8 };

typedef struct {
    size_t count;
    fem_vec3 points[MOST_SITES]; /* at rest */
} sites;

static const fem_material *material_at(const fem_weave *weave, uint32_t node)
{
    return fem_element_material(&weave->actor->materials,
                                weave->corners.members[weave->corners.start[node]] / 4);
}

bool fem_blow_is_hidden(const fem_piece *piece, double step)
{
    const fem_weave *weave = piece->member->weave;
    const fem_material *material = material_at(weave, (uint32_t)piece->id);
    return weave->bends &&
           DIMPLE_PACE * sqrt(material->young / material->density) / piece->radius * step > HIDDEN;
}

static fem_vec3 rest_point(const fem_piece *piece, const fem_contact *contact)
{
    const fem_side *side = &contact->sides[contact->sides[0].piece != piece];
    fem_vec3 arm = fem_mat_apply_transposed(piece->motion.rotation, side->arm);
    for (size_t i = 0; i < side->node_count; i++)
        arm = fem_add_scaled(arm, -side->weights[i],
                             fem_from_float4(piece->solid->u[side->nodes[i]]));
    return fem_add(piece->rest_centre, arm);
}

static double to_nearest(const sites *found, fem_vec3 point, fem_vec3 *arm)
{
    double least = HUGE_VAL;
    for (size_t s = 0; s < found->count; s++)
        if (fem_distance(point, found->points[s]) < least) {
            *arm = fem_sub(point, found->points[s]);
            least = fem_length(*arm);
        }
    return least;
}

static sites find_sites(const fem_piece *piece, fem_blow blow, const fem_contacts *contacts,
                        double thickness, double step)
{
    sites found = {1, {rest_point(piece, blow.contact)}};
    double apart = APART * DIMPLE * sqrt(piece->radius * thickness);
    for (size_t c = 0; c < contacts->count && found.count < MOST_SITES; c++) {
        const fem_contact *contact = &contacts->items[c];
        fem_vec3 arm;
        if (fem_same_pair(contact, blow.contact) &&
            fabs(contact->gap.x - blow.contact->gap.x) < TOGETHER * thickness &&
            fem_blow_of(contact, step).energy > 0 &&
            to_nearest(&found, rest_point(piece, contact), &arm) > apart)
            found.points[found.count++] = rest_point(piece, contact);
    }
    return found;
}

/* A soft striker takes most of the energy itself, as the weaker of two springs in a row. */
static double share_taken(const fem_piece *piece, const fem_contact *contact, double stiffness)
{
    const fem_piece *other = contact->sides[contact->sides[0].piece == piece].piece;
    if (!other || !other->solid || other->member == piece->member)
        return 1;
    double its = other->mass * other->frequency * other->frequency;
    return its / (its + stiffness);
}

bool fem_pulls_of_blow(fem_pull *pulls, const fem_piece *piece, fem_blow blow,
                       const fem_contacts *contacts, double step)
{
    const fem_weave *weave = piece->member->weave;
    const fem_body_state *actor = weave->actor;
    const fem_mesh *mesh = &actor->mesh;
    uint32_t number = fem_piece_number(piece), first = (uint32_t)piece->id;
    double thickness = 0, thinnest = HUGE_VAL, young = material_at(weave, first)->young;
    for (size_t v = 0; v < piece->binding_count; v++) {
        thickness += 2 * piece->bindings[v].radius / (double)piece->binding_count;
        thinnest = fem_min(thinnest, 2 * piece->bindings[v].radius);
    }
    thinnest = fem_max(thinnest, THINNEST * thickness);
    double area = piece->mass / (material_at(weave, first)->density * thickness);
    double dimple = DIMPLE * sqrt(piece->radius * thickness);
    double energy = SHARE * blow.energy *
                    share_taken(piece, blow.contact, young * thickness * thickness / piece->radius);
    if (2 * energy / (young * thinnest * fem_min(FEM_PI * dimple * dimple, area)) <
        weave->least_limit * weave->least_limit)
        return false;
    sites found = find_sites(piece, blow, contacts, thickness, step);
    bool any = false;
    for (uint32_t n = 0; n < mesh->node_count; n++) {
        if (actor->node_pieces[n] != number)
            continue;
        const fem_stitch_node *node = &weave->nodes[n];
        fem_vec3 arm = {0};
        double reach = dimple + to_nearest(&found, mesh->nodes[n], &arm);
        double held = fem_min((double)found.count * FEM_PI * reach * reach, area);
        double strain =
            sqrt(2 * energy /
                 (material_at(weave, n)->young * fem_max(mesh->thickness[n], thinnest) * held));
        fem_vec3 round = fem_unit(fem_cross(node->normal, arm));
        pulls[n] = (fem_pull){fem_length(round) > 0 ? round : fem_perpendicular(node->normal),
                              strain, RING_SHARE * strain, RELIEF * dimple, strain};
        for (size_t i = 0; i < fem_spoke_count(weave, n) && !any; i++)
            any = strain > weave->limits[fem_spoke_at(weave, n, i).side];
    }
    return any;
}
