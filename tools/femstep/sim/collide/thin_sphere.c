/* A sphere against a thin shape: the centre is a vertex with a large radius. A sheet may wrap
 * around it within the step, so every vertex within the margin has a contact, and so has every
 * triangle that is wide enough for the sphere to bulge through it. */
#include "base/map.h"
#include "collide/thin.h"

/* A triangle needs no contact of its own while it sags into the sphere by less than this fraction
 * of the wall's radius. */
static const double HIDDEN_SAG = 0.6;

/* The id of the edge or face on which the closest point lies. */
static uint64_t feature_of(const sim_collider *c, const sim_proximity *p)
{
    uint32_t triangle = p->features.ids[1];
    for (uint32_t k = 0; k < 3; k++)
        if (p->weights[1].at[(k + 2) % 3] == 0) {
            uint32_t h = 3 * triangle + k;
            return sim_feature(SIM_FEATURE_EDGES, FEM_MIN(h, c->twins[h]), 0);
        }
    return sim_feature(SIM_FEATURE_POINT, triangle, 0);
}

/* A chord of length L sags by L^2 / 8R, and the middle of a triangle by at most a third more. */
static bool sags(const sim_collider *c, uint32_t triangle, double radius)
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
static void collide_feature(sim_pair *pair, const sim_path *const paths[2], uint32_t triangle,
                            const uint32_t v[3], fem_map *known)
{
    const sim_collider *c = pair->shapes[1]->collider;
    sim_proximity p = {.features = {SIM_VERTEX_FACE, {0, triangle}, {{0}, {v[0], v[1], v[2]}}}};
    sim_corners corners = sim_ccd_start(&p, paths);
    double thickness = sim_ccd_thickness(&p, &corners);
    if (!sim_ccd_predict(&p, &corners, thickness, pair->margin, pair->slop))
        return;
    const fem_vec3 *weights = &p.weights[1];
    if (triangle != FEM_NONE && (weights->x == 1 || weights->y == 1 || weights->z == 1))
        return;
    uint64_t feature =
        triangle == FEM_NONE ? sim_feature(SIM_FEATURE_VERTEX + 1, v[0], 0) : feature_of(c, &p);
    if (triangle != FEM_NONE && !p.inner) {
        uint32_t *met = fem_map_at(known, feature);
        if (*met != FEM_NONE)
            return;
        *met = triangle;
    }
    sim_witness centre = sim_witness_at(fem_vec(0, 0, 0));
    sim_witness witness = triangle == FEM_NONE ? sim_witness_on_vertex(c, v[0])
                                               : sim_witness_on_face(c, triangle, p.weights[1]);
    sim_candidate *candidate = sim_pair_add(
        pair, 0, &centre, &witness, fem_mat_apply(pair->shapes[1]->rotation, p.normal), 0, feature);
    candidate->time = p.time;
    candidate->contact.gap = p.gap;
}

/* Whether the initial direction from the sphere to a cluster's AABB is a separating axis. */
static bool stays_clear(const sim_moving_box *box, const sim_path *centre, double margin)
{
    fem_vec3 normal = {0};
    for (int time = 0; time < 2; time++) {
        fem_vec3 low = fem_from_float4(box->low.at[time] - centre->at[time]);
        fem_vec3 high = fem_from_float4(box->high.at[time] - centre->at[time]);
        if (time == 0)
            normal = fem_unit(sim_vec_max(low, sim_vec_min(high, fem_vec(0, 0, 0))));
        double distance = 0;
        for (int i = 0; i < 3; i++)
            distance += normal.at[i] * (normal.at[i] > 0 ? low : high).at[i];
        if (distance <= margin)
            return false;
    }
    return true;
}

void sim_collide_sphere_thin(sim_pair *pair)
{
    sim_collider *c = pair->shapes[1]->collider;
    const sim_cluster_bvh *bvh = sim_cluster_bvh_of(c);
    float radius = (float)pair->shapes[0]->half_size.x, margin = radius + (float)pair->margin;
    sim_relative_motion motion =
        sim_relative_motion_of(pair->shapes[0], pair->shapes[1], pair->step);
    sim_path centre = sim_relative_path(&motion, fem_vec(0, 0, 0), fem_vec(0, 0, 0), radius);
    const sim_path *paths[2] = {&centre, bvh->paths};
    fem_indices *found = &pair->work->found;
    FEM_DISPATCH(sim_cluster_bvh_find)
    (bvh, &(sim_moving_box){centre, centre}, margin, 0, found);
    fem_map known = {0};
    for (size_t i = 0; i < found->count; i++) {
        const sim_cluster *cluster = &bvh->clusters[found->items[i]];
        if (stays_clear(&bvh->bounds[found->items[i]].box, &centre, margin))
            continue;
        for (size_t lane = 0; lane < cluster->counts[SIM_BLOCK_VERTICES]; lane++) {
            uint32_t v = cluster->ids[SIM_BLOCK_VERTICES][lane];
            collide_feature(pair, paths, FEM_NONE, (uint32_t[]){v, v, v}, &known);
        }
        for (size_t lane = 0; lane < cluster->counts[SIM_BLOCK_FACES]; lane++) {
            uint32_t t = cluster->ids[SIM_BLOCK_FACES][lane];
            if (sags(c, t, radius))
                collide_feature(pair, paths, t, c->triangles[t], &known);
        }
    }
    fem_map_free(&known);
}
