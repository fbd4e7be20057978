/* Point queries against a collider, which use its facets and its refitted BVH. */
#include "collide/collider.h"

/* A ray starts this fraction of the collider's size off its point, so that it does not run exactly
 * through the vertices and edges of a regular mesh. */
static const fem_vec3 RAY_OFFSET = {{1.3247e-8, 0.7549e-8, 0.5698e-8}};

fem_vec3 sim_collider_nearest(const sim_collider *c, uint32_t triangle, fem_vec3 point)
{
    const uint32_t *corners = c->triangles[triangle];
    const sim_facet *facet = &c->facets[triangle];
    fem_vec3 offsets[3], areas;
    for (int k = 0; k < 3; k++) {
        offsets[k] = fem_sub(point, c->points[corners[k]]);
        areas.at[(k + 2) % 3] = fem_dot(offsets[k], facet->edge_normals[k]) * facet->lengths[k];
    }
    if (areas.x > 0 && areas.y > 0 && areas.z > 0)
        return fem_scale(areas, 1 / (areas.x + areas.y + areas.z));

    fem_vec3 weights = fem_vec(1, 0, 0);
    double min = HUGE_VAL;
    for (int k = 0; k < 3; k++) {
        if (areas.at[(k + 2) % 3] > 0)
            continue;
        fem_vec3 edge = fem_sub(offsets[k], offsets[(k + 1) % 3]);
        double along = fem_dot(offsets[k], edge), span = fem_dot(edge, edge);
        double share = along <= 0 ? 0 : along >= span ? 1 : along / span;
        fem_vec3 apart = fem_add_scaled(offsets[k], -share, edge);
        if (fem_dot(apart, apart) < min) {
            min = fem_dot(apart, apart);
            weights = fem_vec(0, 0, 0);
            weights.at[k] = 1 - share;
            weights.at[(k + 1) % 3] = share;
        }
    }
    return weights;
}

fem_vec3 sim_collider_vertex_normal(const sim_collider *c, uint32_t vertex)
{
    fem_vec3 sum = fem_vec(0, 0, 0);
    for (uint32_t i = c->rings.start[vertex]; i < c->rings.start[vertex + 1]; i++) {
        uint32_t h = c->rings.members[i];
        const sim_facet *facet = &c->facets[h / 3];
        /* The weight is the chord of the angle, which approximates the angle. */
        fem_vec3 chord = fem_add(facet->edge_normals[h % 3], facet->edge_normals[(h + 2) % 3]);
        sum = fem_add_scaled(sum, fem_length(chord), facet->normal);
    }
    return fem_unit(sum);
}

/* +1 if the ray from `point` along `axis`, forwards or back by `sign`, leaves the solid through
 * the triangle; -1 if it enters; else 0. */
static int crossing(const sim_collider *c, uint32_t triangle, fem_vec3 point, int axis, double sign)
{
    int i = (axis + 1) % 3, j = (axis + 2) % 3, left = 0;
    const uint32_t *corners = c->triangles[triangle];
    for (int k = 0; k < 3; k++) {
        fem_vec3 a = fem_sub(c->points[corners[k]], point);
        fem_vec3 b = fem_sub(c->points[corners[(k + 1) % 3]], point);
        left += a.at[i] * b.at[j] > a.at[j] * b.at[i];
    }
    if (left % 3 != 0)
        return 0;
    double facing = sign * c->facets[triangle].normal.at[axis];
    if (facing * sim_face_height(c, triangle, point) >= 0)
        return 0;
    return facing > 0 ? 1 : -1;
}

int sim_collider_winding(const sim_collider *c, fem_vec3 point, fem_indices *scratch)
{
    if (c->sheet || !fem_aabb_overlap(c->box, (fem_aabb){point, point}))
        return 0;
    point = fem_add_scaled(point, c->radius, RAY_OFFSET);
    int axis = 0;
    double exit_distance = HUGE_VAL; /* the shortest distance out of the AABB */
    for (int k = 0; k < 6; k++) {
        double length = (k < 3 ? c->box.low : c->box.high).at[k % 3] - point.at[k % 3];
        if (fabs(length) < fabs(exit_distance)) {
            exit_distance = length;
            axis = k % 3;
        }
    }
    sim_sweep ray = {.centre = point};
    ray.travel.at[axis] = exit_distance;
    sim_bvh_find(&c->tree, &ray, scratch);
    int winding = 0;
    for (size_t i = 0; i < scratch->count; i++)
        winding += crossing(c, scratch->items[i], point, axis, exit_distance > 0 ? 1 : -1);
    return winding;
}

uint32_t sim_collider_closest(const sim_collider *c, fem_vec3 point, double guess, double *distance,
                              fem_indices *scratch)
{
    uint32_t best = 0;
    double limit = 2 * (fem_length(point) + c->radius);
    double radius = fem_max(guess, 1e-3 * c->edge_length);
    *distance = HUGE_VAL;
    for (;;) {
        sim_sweep around = {.centre = point, .half_size = sim_vec_all(radius)};
        sim_bvh_find(&c->tree, &around, scratch);
        for (size_t i = 0; i < scratch->count; i++) {
            uint32_t t = scratch->items[i];
            fem_vec3 weights = sim_collider_nearest(c, t, point);
            double apart = fem_distance(point, sim_face_point(c, t, weights));
            if (apart < *distance) {
                *distance = apart;
                best = t;
            }
        }
        if (*distance <= radius || !(radius < limit))
            return best;
        radius = fem_min(2 * radius, *distance);
    }
}
