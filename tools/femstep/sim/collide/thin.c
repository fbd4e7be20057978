/* A thin shape against itself, another thin one, or a solid. */
#include "collide/thin.h"

/* Two points of one body keep at most this share of their distance at rest, since a wall may be
 * thicker than its triangles are wide. They are left alone while they keep the second share. */
static const double KEPT_DISTANCE = 0.6, UNFOLDED = 0.8;

/* Points nearer than this share of the spacing at rest are the two lips of a crack. */
static const double SAME_POINT = 0.05;

/* Where two sheets deform, their vertices carry the load. Edges may then come nearer by this share
 * of the thickness, or of the spacing if that is less, so that layers lying flat need no contacts
 * between edges; and vertices look no further than a share of the spacing. The thickness is a
 * cushion too, so a share of it counts for up to half of that margin. */
static const double SLACK_SHARE = 0.3, SLACK_SPACING = 0.03, MARGIN_SPACING = 0.15;
static const double CUSHION = 0.5;

/* However long the step, nothing looks further than this many spacings. */
static const double FARTHEST = 2;

typedef struct {
    const sim_pair *pair;
    int solid;    /* the side of the search that is not thin, or -1 */
    double slack; /* [m] */
    double slop;
} terms;

bool sim_ccd_foresee(sim_impact_point *meeting, const sim_corners *corners, double thickness,
                     double margin, double slop)
{
    sim_impact_point later = *meeting;
    bool hits = sim_ccd_advance(&later, corners, fem_max(thickness - slop, thickness / 2));
    if (hits)
        *meeting = later;
    else if (meeting->distance > thickness + margin)
        sim_ccd_at(meeting, corners, 1);
    if (!hits && meeting->distance > thickness + margin)
        return false;
    meeting->gap = sim_ccd_along(meeting, corners->starts) - thickness;
    /* The plane of a near miss must not stop what the feature itself would let pass. */
    double closing = -sim_ccd_along(meeting, corners->moves);
    if (!hits && closing > meeting->gap + slop)
        meeting->gap = closing;
    return meeting->distance > 0;
}

static bool is_vertex(const sim_feature_pair *couple, int side)
{
    return couple->kind == (side ? SIM_FACE_VERTEX : SIM_VERTEX_FACE);
}

fem_vec3 sim_feature_pair_outward(const sim_feature_pair *couple, int side,
                                  const sim_collider *solid)
{
    uint32_t name = couple->names[side];
    if (is_vertex(couple, side))
        return sim_collider_vertex_normal(solid, name);
    if (couple->kind != SIM_EDGE_EDGE)
        return solid->facets[name].normal;
    uint32_t twin = solid->twins[name] == FEM_NONE ? name : solid->twins[name];
    return fem_add(solid->facets[name / 3].normal, solid->facets[twin / 3].normal);
}

static void change_sides(sim_impact_point *meeting, double thickness)
{
    meeting->normal = fem_scale(meeting->normal, -1);
    meeting->gap = -meeting->distance - thickness;
}

/* From the frame of one side of the search to that of the other. */
static fem_vec3 carry(const sim_ccd_search *search, int from, fem_vec3 point)
{
    const sim_shape *a = search->shapes[from], *b = search->shapes[!from];
    fem_vec3 arm = fem_add(fem_sub(a->origin, b->origin), fem_mat_apply(a->rotation, point));
    return fem_mat_apply_transposed(b->rotation, arm);
}

/* A solid tells the sides apart. What is behind its feature is either sunk into it, or beyond it
 * and the business of another feature. */
static bool face_solid(const sim_ccd_search *search, int side, sim_impact_point *m,
                       double thickness)
{
    const sim_collider *solid = search->colliders[side];
    fem_vec3 outward = sim_feature_pair_outward(&m->couple, side, solid);
    if (side == 0)
        outward = fem_mat_apply_transposed(search->shapes[1]->rotation,
                                           fem_mat_apply(search->shapes[0]->rotation, outward));
    if (fem_dot(m->normal, outward) * (side ? 1 : -1) >= 0)
        return true;
    if (m->time > 0 || !m->inner)
        return false;
    fem_vec3 point =
        sim_blend(search->colliders[!side]->points, m->couple.corners[!side], m->weights[!side]);
    fem_indices scratch = {0};
    bool sunk = sim_collider_holds(solid, carry(search, !side, point), &scratch);
    fem_free(scratch.items);
    change_sides(m, thickness);
    return sunk;
}

static void examine(const sim_ccd_search *search, const sim_feature_pair *couple,
                    sim_impact_points *found)
{
    const terms *t = search->context;
    bool edges = couple->kind == SIM_EDGE_EDGE;
    if (edges && t->solid >= 0 &&
        sim_collider_bend(search->colliders[t->solid], couple->names[t->solid]) < SIM_BEND_FLAT)
        return;
    sim_corners corners = sim_corners_of(couple, search->paths);
    sim_impact_point m = {.couple = *couple};
    sim_ccd_at(&m, &corners, 0);
    double rest = sim_ccd_rest_distance(&m, search->colliders);
    if (rest < SAME_POINT * search->colliders[1]->spacing)
        return;
    double thickness = sim_ccd_thickness(&m, &corners), margin = search->vertex_margin;
    if (edges && t->slack > 0) {
        margin = fem_min(t->slack, SLACK_SHARE * thickness) / 2;
        thickness -= 2 * margin;
    }
    thickness = fem_min(thickness, KEPT_DISTANCE * rest);
    margin = fem_min(margin, UNFOLDED * rest - thickness);
    /* The end of an edge is a vertex, which has couples of its own. */
    if (sim_ccd_foresee(&m, &corners, thickness, margin, t->slop) && (m.inner || !edges) &&
        (t->solid < 0 || face_solid(search, t->solid, &m, thickness)))
        FEM_PUSH(*found, m);
}

/* Sheets that cross, as they may from the start, must not be held so. */
static bool untangle(const sim_ccd_search *search, sim_impact_point *m)
{
    sim_tangle tangle = sim_feature_pair_tangle(&m->couple, search->colliders, search->paths);
    if (tangle != SIM_POKED || m->time > 0 || !m->inner)
        return tangle == SIM_CLEAR;
    change_sides(m, fem_max(m->distance - m->gap, 0));
    return true;
}

FEM_INLINE sim_site site_of(const sim_ccd_search *search, const sim_impact_point *m, int side)
{
    const uint32_t *corners = m->couple.corners[side];
    fem_vec3 point = sim_blend(search->colliders[side]->points, corners, m->weights[side]);
    return (sim_site){point, point, {corners[0], corners[1], corners[2]}, m->weights[side]};
}

static void propose(const sim_pair *pair, const sim_ccd_search *search, int guest,
                    const sim_impact_point *m)
{
    const sim_feature_pair *couple = &m->couple;
    sim_site sites[2] = {site_of(search, m, 0), site_of(search, m, 1)};
    int first = couple->kind == SIM_FACE_VERTEX;
    int kind = couple->kind == SIM_EDGE_EDGE ? SIM_FEATURE_EDGES : SIM_FEATURE_VERTEX + first;
    fem_vec3 normal = fem_mat_apply(search->shapes[1]->rotation, m->normal);
    sim_candidate *candidate =
        sim_pair_propose(pair, guest, &sites[0], &sites[1], normal, 0,
                         sim_feature(kind, couple->names[first], couple->names[!first]));
    candidate->time = m->time;
    candidate->touch.gap = m->gap;
}

/* Adds the vertices that are deeper in the solid than the search looks. */
static void add_buried(const sim_ccd_search *search, const terms *t, sim_impact_points *found)
{
    const sim_collider *solid = search->colliders[t->solid], *thin = search->colliders[!t->solid];
    fem_indices *scratch = &t->pair->work->found;
    for (uint32_t v = 0; v < thin->vertex_count; v++) {
        fem_vec3 point = carry(search, !t->solid, thin->points[v]);
        if (!sim_collider_holds(solid, point, scratch))
            continue;
        double depth = 0;
        uint32_t face = sim_collider_closest(solid, point, t->pair->reach, &depth, scratch);
        sim_impact_point m = {.couple.kind = t->solid ? SIM_VERTEX_FACE : SIM_FACE_VERTEX};
        m.couple.names[t->solid] = face;
        m.couple.names[!t->solid] = v;
        for (int k = 0; k < 3; k++) {
            m.couple.corners[t->solid][k] = solid->triangles[face][k];
            m.couple.corners[!t->solid][k] = v;
        }
        sim_corners corners = sim_corners_of(&m.couple, search->paths);
        sim_ccd_at(&m, &corners, 0);
        change_sides(&m, thin->radii[v]);
        if (m.distance > 0)
            FEM_PUSH(*found, m);
    }
}

static bool any_sunk(const sim_impact_points *found, double depth)
{
    for (size_t i = 0; i < found->count; i++)
        if (found->items[i].gap < -found->items[i].distance && found->items[i].distance > depth)
            return true;
    return false;
}

/* The finer of the sides that deform. */
static int lead_side(const sim_ccd_search *search)
{
    if (!search->shapes[0]->vertices != !search->shapes[1]->vertices)
        return !search->shapes[0]->vertices;
    return search->colliders[1]->spacing < search->colliders[0]->spacing;
}

void sim_collide_thin(const sim_pair *pair)
{
    int guest = sim_ccd_search_prefers(pair->shapes[0], pair->shapes[1]);
    sim_ccd_search search =
        sim_ccd_search_start(pair->shapes[guest], pair->shapes[!guest], pair->step);
    const sim_collider *a = search.colliders[0], *b = search.colliders[1];
    double thickness = a->most_radius + b->most_radius, spacing = fem_min(a->spacing, b->spacing);
    terms t = {.pair = pair,
               .solid = !a->radii ? 0 : (!b->radii ? 1 : -1),
               .slop = fem_min(pair->slop, thickness / 8)};
    search.vertex_margin = search.edge_margin =
        (float)fem_min(pair->reach, FARTHEST * fem_max(a->spacing, b->spacing));
    if (t.solid < 0 && a->moves && b->moves) {
        t.slack = fem_min(SLACK_SHARE * thickness, SLACK_SPACING * spacing);
        double margin = MARGIN_SPACING * spacing;
        margin -= fem_min(CUSHION * (a->least_radius + b->least_radius), margin / 2);
        search.vertex_margin = (float)fem_min(pair->reach, margin);
        search.share = (float)(1 - t.slack / thickness / 2);
        search.edge_margin = 0;
    }
    search.examine = examine;
    search.context = &t;

    sim_impact_points found = {0};
    sim_ccd_search_run(&search, &found, pair->threads);
    if (t.solid >= 0 && any_sunk(&found, pair->reach / 4))
        add_buried(&search, &t, &found);
    fem_indices needed = sim_impact_points_reduce(&found, &search, lead_side(&search), t.slack,
                                                  t.solid < 0 ? untangle : NULL, pair->threads);
    for (size_t i = 0; i < needed.count; i++)
        propose(pair, &search, guest, &found.items[needed.items[i]]);
    fem_free(needed.items);
    fem_free(found.items);
    sim_ccd_search_free(&search);
}
