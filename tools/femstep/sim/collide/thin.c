/* A thin shape against itself, another thin one, or a solid. */
#include "collide/thin.h"

/* Between two points of one body the thickness is at most the first fraction of their rest
 * distance, since a wall may be thicker than its triangles are wide. Beyond the second fraction
 * they get no contact. */
static const double KEPT_DISTANCE = 0.6, UNFOLDED = 0.8;

/* Between two deforming sheets, vertex contacts carry the load. Edges get a slack of
 *   min(SLACK_SHARE thickness, SLACK_SPACING edge length),
 * so that flat layers need no edge contacts. The margin of vertices is MARGIN_SPACING edge lengths,
 * less THICKNESS_SHARE of the thickness, up to half of it. */
static const double SLACK_SHARE = 0.3, SLACK_SPACING = 0.03, MARGIN_SPACING = 0.15;
static const double THICKNESS_SHARE = 0.5;

/* The cap on the margin, in edge lengths. */
static const double MAX_MARGIN = 2;

typedef struct {
    int solid;    /* the side of the search that is not thin, or -1 */
    double slack; /* [m] */
    double slop;
} thin_pair;

bool sim_ccd_predict(sim_proximity *p, const sim_corners *corners, double thickness, double margin,
                     double slop)
{
    sim_proximity later = *p;
    bool hits = sim_ccd_advance(&later, corners, fem_max(thickness - slop, thickness / 2));
    if (hits)
        *p = later;
    else if (p->distance > thickness + margin)
        sim_ccd_at(p, corners, 1);
    if (!hits && p->distance > thickness + margin)
        return false;
    p->gap = sim_ccd_along(p, corners->starts) - thickness;
    /* The contact plane of a near miss must not block motion that clears the feature. */
    double closing = -sim_ccd_along(p, corners->moves);
    if (!hits && closing > p->gap + slop)
        p->gap = closing;
    return p->distance > 0;
}

fem_vec3 sim_feature_pair_outward(const sim_feature_pair *features, int side,
                                  const sim_collider *solid)
{
    uint32_t id = features->ids[side];
    if (features->kind == (side ? SIM_FACE_VERTEX : SIM_VERTEX_FACE))
        return sim_collider_vertex_normal(solid, id);
    if (features->kind != SIM_EDGE_EDGE)
        return solid->facets[id].normal;
    return fem_add(solid->facets[id / 3].normal,
                   solid->facets[sim_collider_twin(solid, id) / 3].normal);
}

static void change_sides(sim_proximity *p, double thickness)
{
    p->normal = fem_scale(p->normal, -1);
    p->gap = -p->distance - thickness;
}

/* From the frame of one side of the search to that of the other. */
static fem_vec3 to_other_frame(const sim_ccd_search *search, int from, fem_vec3 point)
{
    const sim_shape *a = search->shapes[from], *b = search->shapes[!from];
    fem_vec3 arm = fem_add(fem_sub(a->origin, b->origin), fem_mat_apply(a->rotation, point));
    return fem_mat_apply_transposed(b->rotation, arm);
}

/* Orients the normal out of the solid. A point behind the solid's feature is either inside it, or
 * beyond it and left to another feature, in which case this returns false. */
static bool orient_by_solid(const sim_ccd_search *search, int side, sim_proximity *p,
                            double thickness)
{
    const sim_collider *solid = search->colliders[side];
    fem_vec3 outward = sim_feature_pair_outward(&p->features, side, solid);
    if (side == 0)
        outward = fem_mat_apply_transposed(search->shapes[1]->rotation,
                                           fem_mat_apply(search->shapes[0]->rotation, outward));
    if (fem_dot(p->normal, outward) * (side ? 1 : -1) >= 0)
        return true;
    if (p->time > 0 || !p->inner)
        return false;
    fem_vec3 point =
        sim_blend(search->colliders[!side]->points, p->features.corners[!side], p->weights[!side]);
    fem_indices scratch = {0};
    bool inside = sim_collider_contains(solid, to_other_frame(search, !side, point), &scratch);
    fem_free(scratch.items);
    change_sides(p, thickness);
    return inside;
}

static void test(const sim_ccd_search *search, const sim_feature_pair *features,
                 sim_proximities *found)
{
    const thin_pair *t = search->context;
    bool edges = features->kind == SIM_EDGE_EDGE;
    if (edges && t->solid >= 0 &&
        sim_dihedral(search->colliders[t->solid], features->ids[t->solid]) < SIM_FLAT_EDGE)
        return;
    sim_proximity p = {.features = *features};
    sim_corners corners = sim_ccd_start(&p, search->paths);
    double rest = sim_ccd_rest_distance(&p, search->colliders);
    if (rest < SIM_SAME_POINT * search->colliders[1]->edge_length)
        return;
    double thickness = sim_ccd_thickness(&p, &corners), margin = search->vertex_margin;
    if (edges && t->slack > 0) {
        margin = fem_min(t->slack, SLACK_SHARE * thickness) / 2;
        thickness -= 2 * margin;
    }
    thickness = fem_min(thickness, KEPT_DISTANCE * rest);
    margin = fem_min(margin, UNFOLDED * rest - thickness);
    /* The end of an edge is a vertex, which has feature pairs of its own. */
    if (sim_ccd_predict(&p, &corners, thickness, margin, t->slop) && (p.inner || !edges) &&
        (t->solid < 0 || orient_by_solid(search, t->solid, &p, thickness)))
        FEM_PUSH(*found, p);
}

/* Intersections, which may exist from the start, must not be locked in by contacts. */
static bool untangle(const sim_ccd_search *search, sim_proximity *p)
{
    sim_tangle tangle = sim_feature_pair_tangle(&p->features, search->colliders, search->paths);
    if (tangle != SIM_PASSED_THROUGH || p->time > 0 || !p->inner)
        return tangle == SIM_CLEAR;
    change_sides(p, fem_max(p->distance - p->gap, 0));
    return true;
}

FEM_INLINE sim_witness witness_of(const sim_ccd_search *search, const sim_proximity *p, int side)
{
    const uint32_t *corners = p->features.corners[side];
    fem_vec3 point = sim_blend(search->colliders[side]->points, corners, p->weights[side]);
    return (sim_witness){point, point, {corners[0], corners[1], corners[2]}, p->weights[side]};
}

static void add_contact(sim_pair *pair, const sim_ccd_search *search, int incident,
                        const sim_proximity *p)
{
    const sim_feature_pair *features = &p->features;
    sim_witness witnesses[2] = {witness_of(search, p, 0), witness_of(search, p, 1)};
    int first = features->kind == SIM_FACE_VERTEX;
    int kind = features->kind == SIM_EDGE_EDGE ? SIM_FEATURE_EDGES : SIM_FEATURE_VERTEX + first;
    fem_vec3 normal = fem_mat_apply(search->shapes[1]->rotation, p->normal);
    sim_candidate *candidate =
        sim_pair_add(pair, incident, &witnesses[0], &witnesses[1], normal, 0,
                     sim_feature(kind, features->ids[first], features->ids[!first]));
    candidate->time = p->time;
    candidate->contact.gap = p->gap;
}

/* Adds the vertices that are inside the solid, at any depth. */
static void add_deep_vertices(sim_pair *pair, const sim_ccd_search *search, int side,
                              sim_proximities *found)
{
    const sim_collider *solid = search->colliders[side], *thin = search->colliders[!side];
    for (uint32_t v = 0; v < thin->vertex_count; v++) {
        fem_vec3 point = to_other_frame(search, !side, thin->points[v]);
        if (!sim_collider_contains(solid, point, &pair->work->found))
            continue;
        double depth = 0;
        uint32_t face =
            sim_collider_closest(solid, point, pair->margin, &depth, &pair->work->found);
        sim_proximity p = {.features.kind = side ? SIM_VERTEX_FACE : SIM_FACE_VERTEX};
        p.features.ids[side] = face;
        p.features.ids[!side] = v;
        for (int k = 0; k < 3; k++) {
            p.features.corners[side][k] = solid->triangles[face][k];
            p.features.corners[!side][k] = v;
        }
        sim_ccd_start(&p, search->paths);
        change_sides(&p, thin->radii[v]);
        if (p.distance > 0)
            FEM_PUSH(*found, p);
    }
}

/* The finer of the sides that deform. */
static int lead_side(const sim_ccd_search *search)
{
    if (!search->shapes[0]->vertices != !search->shapes[1]->vertices)
        return !search->shapes[0]->vertices;
    return search->colliders[1]->edge_length < search->colliders[0]->edge_length;
}

void sim_collide_thin(sim_pair *pair)
{
    int incident = sim_ccd_is_reference(pair->shapes[0], pair->shapes[1]);
    sim_ccd_search search =
        sim_ccd_search_start(pair->shapes[incident], pair->shapes[!incident], pair->step);
    const sim_collider *a = search.colliders[0], *b = search.colliders[1];
    double thickness = a->max_radius + b->max_radius,
           edge_length = fem_min(a->edge_length, b->edge_length);
    thin_pair t = {.solid = !a->radii ? 0 : (!b->radii ? 1 : -1),
                   .slop = fem_min(pair->slop, thickness / 8)};
    search.vertex_margin = search.edge_margin =
        (float)fem_min(pair->margin, MAX_MARGIN * fem_max(a->edge_length, b->edge_length));
    if (t.solid < 0 && a->moves && b->moves) {
        t.slack = fem_min(SLACK_SHARE * thickness, SLACK_SPACING * edge_length);
        double margin = MARGIN_SPACING * edge_length;
        margin -= fem_min(THICKNESS_SHARE * (a->min_radius + b->min_radius), margin / 2);
        search.vertex_margin = (float)fem_min(pair->margin, margin);
        search.share = (float)(1 - t.slack / thickness / 2);
        search.edge_margin = 0;
    }
    search.test = test;
    search.context = &t;

    sim_proximities found = {0};
    sim_ccd_search_run(&search, &found, pair->threads);
    bool deep = false;
    for (size_t i = 0; i < found.count && t.solid >= 0 && !deep; i++)
        deep = found.items[i].gap < -found.items[i].distance &&
               found.items[i].distance > pair->margin / 4;
    if (deep)
        add_deep_vertices(pair, &search, t.solid, &found);
    fem_indices needed = sim_proximities_reduce(&found, &search, lead_side(&search), t.slack,
                                                t.solid < 0 ? untangle : NULL, pair->threads);
    for (size_t i = 0; i < needed.count; i++)
        add_contact(pair, &search, incident, &found.items[needed.items[i]]);
    fem_free(needed.items);
    fem_free(found.items);
    fem_pool_free(&search.pool);
}
