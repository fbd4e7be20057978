/* A sphere against a thin shape: the centre is a vertex with a large radius. A sheet may wrap round
 * it within the step, so every vertex in reach has a contact, and so has every triangle that is
 * wide enough for the sphere to bulge through it. */
#include "base/map.h"
#include "collide/thin/thin.h"

/* A triangle needs no contact of its own while it sags into the sphere by less than this share of
 * the wall's radius. */
static const double HIDDEN_SAG = 0.6;

/* Names the edge or face on which the meeting lies. */
static uint64_t feature_of(const fem_collider *c, const fem_meeting *m)
{
    uint32_t triangle = m->couple.names[1];
    for (uint32_t k = 0; k < 3; k++)
        if (m->weights[1].at[(k + 2) % 3] == 0) {
            uint32_t h = 3 * triangle + k;
            return fem_feature(FEM_FEATURE_EDGES, FEM_MIN(h, c->twins[h]), 0);
        }
    return fem_feature(FEM_FEATURE_POINT, triangle, 0);
}

/* A chord of length L sags by L^2 / 8R, and the middle of a triangle by at most a third more. */
static bool sags(const fem_collider *c, uint32_t triangle, double radius)
{
    const uint32_t *v = c->triangles[triangle];
    for (int k = 0; k < 3; k++) {
        fem_vec3 edge = fem_sub(c->points[v[(k + 1) % 3]], c->points[v[k]]);
        if (fem_dot(edge, edge) / (6 * radius) > HIDDEN_SAG * c->radii[v[k]])
            return true;
    }
    return false;
}

/* Without a triangle, `v` is one vertex three times. */
static void collide_feature(const fem_pair *pair, const fem_path *const paths[2], uint32_t triangle,
                            const uint32_t v[3], fem_map *known)
{
    const fem_collider *c = pair->shapes[1]->collider;
    fem_meeting m = {.couple = {FEM_VERTEX_FACE, {0, triangle}, {{0}, {v[0], v[1], v[2]}}}};
    fem_corners corners = fem_corners_of(&m.couple, paths);
    fem_meeting_at(&m, &corners, 0);
    double thickness = fem_meeting_thickness(&m, &corners);
    if (!fem_meeting_foresee(&m, &corners, thickness, pair->reach, pair->slop))
        return;
    uint64_t feature = fem_feature(FEM_FEATURE_VERTEX + 1, v[0], 0);
    if (triangle != FEM_NONE) {
        const fem_vec3 *weights = &m.weights[1];
        if (weights->x == 1 || weights->y == 1 || weights->z == 1)
            return;
        feature = feature_of(c, &m);
    }
    if (triangle != FEM_NONE && !m.inner) {
        uint32_t *met = fem_map_at(known, feature);
        if (*met != FEM_NONE)
            return;
        *met = triangle;
    }
    fem_site centre = fem_site_at(fem_vec(0, 0, 0));
    fem_site site = triangle == FEM_NONE ? fem_site_on_vertex(c, v[0])
                                         : fem_site_on_face(c, triangle, m.weights[1]);
    fem_candidate *candidate = fem_pair_propose(
        pair, 0, &centre, &site, fem_mat_apply(pair->shapes[1]->rotation, m.normal), 0, feature);
    candidate->time = m.time;
    candidate->touch.gap = m.gap;
}

/* Whether a swatch's box stays off the ball's way, by the plane square to the line between them. */
static bool stays_clear(const fem_moving_box *box, const fem_path *centre, double reach)
{
    fem_vec3 normal = {0};
    for (int time = 0; time < 2; time++) {
        fem_vec3 low = fem_from_float4(box->low.at[time] - centre->at[time]);
        fem_vec3 high = fem_from_float4(box->high.at[time] - centre->at[time]);
        if (time == 0)
            normal = fem_unit(fem_highest(low, fem_lowest(high, fem_vec(0, 0, 0))));
        double distance = 0;
        for (int i = 0; i < 3; i++)
            distance += normal.at[i] * (normal.at[i] > 0 ? low : high).at[i];
        if (distance <= reach)
            return false;
    }
    return true;
}

void fem_collide_sphere_thin(const fem_pair *pair)
{
    fem_collider *c = pair->shapes[1]->collider;
    const fem_quilt *quilt = fem_quilt_of(c);
    float radius = (float)pair->shapes[0]->half_size.x, reach = radius + (float)pair->reach;
    fem_transfer transfer = fem_transfer_of(pair->shapes[0], pair->shapes[1], pair->step);
    fem_path centre = fem_transfer_path(&transfer, fem_vec(0, 0, 0), fem_vec(0, 0, 0), radius);
    const fem_path *paths[2] = {&centre, quilt->paths};
    fem_indices *found = &pair->work->found;
    FEM_DISPATCH(fem_quilt_find)(quilt, &(fem_moving_box){centre, centre}, reach, 0, found);
    fem_map known = {0};
    for (size_t i = 0; i < found->count; i++) {
        const fem_swatch *swatch = &quilt->swatches[found->items[i]];
        if (stays_clear(&quilt->poses[found->items[i]].box, &centre, reach))
            continue;
        for (size_t lane = 0; lane < swatch->counts[FEM_BLOCK_VERTICES]; lane++) {
            uint32_t v = swatch->names[FEM_BLOCK_VERTICES][lane];
            collide_feature(pair, paths, FEM_NONE, (uint32_t[]){v, v, v}, &known);
        }
        for (size_t lane = 0; lane < swatch->counts[FEM_BLOCK_FACES]; lane++) {
            uint32_t t = swatch->names[FEM_BLOCK_FACES][lane];
            if (sags(c, t, radius))
                collide_feature(pair, paths, t, c->triangles[t], &known);
        }
    }
    fem_map_free(&known);
}
