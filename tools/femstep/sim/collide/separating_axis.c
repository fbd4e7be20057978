/* An axis that nearly separates two meshes' convex hulls, by Minkowski portal refinement (Snethen,
 * XenoCollide, 2008). It is used only for culling: any axis gives a valid bound, so the search may
 * stop at any point and needs no handling of degenerate cases. */
#include "collide/feature_tests.h"

#include <string.h>

enum { MAX_ITERATIONS = 20 };

typedef struct {
    const sim_mesh_query *query;
    int iterations;
    fem_vec3 best;  /* unit, from `own` towards `other` */
    double overlap; /* along it */
    double cutoff;  /* below this overlap, no motion in the slice can close the gap */
} search;

static sim_floats4 max4(sim_floats4 a, sim_floats4 b)
{
    sim_flags4 first = a > b;
    return (sim_floats4)((first & (sim_flags4)a) | (~first & (sim_flags4)b));
}

static fem_vec3 furthest(const sim_collider *c, fem_vec3 direction)
{
    sim_floats4(*packed)[3] = c->packed;
    float x = (float)direction.x, y = (float)direction.y, z = (float)direction.z;
    sim_floats4 max = {-HUGE_VALF, -HUGE_VALF, -HUGE_VALF, -HUGE_VALF};
    sim_flags4 best = {0}, vertices = {0, 1, 2, 3};
    for (size_t i = 0; 4 * i < c->vertex_count; i++, vertices += 4) {
        sim_floats4 height = packed[i][0] * x + packed[i][1] * y + packed[i][2] * z;
        sim_flags4 higher = height > max;
        best = (higher & vertices) | (~higher & best);
        max = max4(height, max);
    }
    int lane = 0;
    for (int k = 1; k < 4; k++)
        lane = max[k] > max[lane] ? k : lane;
    return c->points[FEM_MIN((size_t)best[lane], c->vertex_count - 1)];
}

/* The support point of the Minkowski difference own - other. False when the search should end. */
static bool support_point(search *s, fem_vec3 *direction, fem_vec3 *point)
{
    const sim_mesh_query *q = s->query;
    *direction = fem_unit(*direction);
    if (!(fem_dot(*direction, *direction) > 0.5))
        return false;
    fem_vec3 own = furthest(q->own, sim_query_to_own(q, *direction, 0));
    *point =
        fem_sub(sim_pose_apply(&q->poses[0], own), furthest(q->other, fem_scale(*direction, -1)));
    if (fem_dot(*point, *direction) < s->overlap) {
        s->overlap = fem_dot(*point, *direction);
        s->best = *direction;
    }
    return ++s->iterations < MAX_ITERATIONS && s->overlap > s->cutoff;
}

/* Finds the portal through which the ray from `inner` to the origin leaves the difference. */
static void refine(search *s, fem_vec3 inner)
{
    fem_vec3 a, b, c, d, normal = fem_scale(inner, -1);
    if (!support_point(s, &normal, &a))
        return;
    normal = fem_cross(a, inner);
    if (!support_point(s, &normal, &b))
        return;
    if (fem_dot(fem_cross(fem_sub(a, inner), fem_sub(b, inner)), inner) > 0) {
        fem_vec3 swapped = a;
        a = b;
        b = swapped;
    }
    for (bool enclosed = false; !enclosed;) {
        normal = fem_cross(fem_sub(a, inner), fem_sub(b, inner));
        if (!support_point(s, &normal, &c))
            return;
        if (fem_dot(fem_cross(a, c), inner) < 0)
            b = c;
        else if (fem_dot(fem_cross(c, b), inner) < 0)
            a = c;
        else
            enclosed = true;
    }
    for (;;) {
        normal = fem_cross(fem_sub(b, a), fem_sub(c, a));
        if (!support_point(s, &normal, &d) ||
            fem_dot(fem_sub(d, a), normal) < s->query->pair->slop / 2)
            return;
        fem_vec3 divider = fem_cross(d, inner);
        if (fem_dot(a, divider) > 0)
            *(fem_dot(b, divider) > 0 ? &a : &c) = d;
        else
            *(fem_dot(c, divider) > 0 ? &b : &a) = d;
    }
}

/* Sets each vertex's greater height over a plane at the two ends of the slice, and returns the
 * maximum. `heights` is padded to a multiple of four. */
static float measure_heights(const sim_collider *c, const fem_vec3 directions[2],
                             const double offsets[2], float *heights)
{
    float planes[2][4];
    for (int end = 0; end < 2; end++) {
        fem_to_floats(planes[end], directions[end]);
        planes[end][3] = (float)offsets[end];
    }
    sim_floats4 max = {-HUGE_VALF, -HUGE_VALF, -HUGE_VALF, -HUGE_VALF};
    for (size_t first = 0; first < c->vertex_count; first += 4) {
        const sim_floats4 *p = c->packed[first / 4];
        sim_floats4 start = p[0] * planes[0][0] + p[1] * planes[0][1] + p[2] * planes[0][2];
        sim_floats4 end = p[0] * planes[1][0] + p[1] * planes[1][1] + p[2] * planes[1][2];
        for (size_t k = 0; c->moves && k < 4; k++)
            end[k] +=
                (float)fem_dot(c->moves[FEM_MIN(first + k, c->vertex_count - 1)], directions[1]);
        sim_floats4 height = max4(start + planes[0][3], end + planes[1][3]);
        memcpy(heights + first, &height, sizeof height);
        max = max4(max, height);
    }
    return FEM_MAX(FEM_MAX(max[0], max[1]), FEM_MAX(max[2], max[3]));
}

/* Projects the meshes on an axis, and returns whether they come within the margin. */
static bool project_on_axis(sim_mesh_query *q, fem_vec3 direction, sim_separation *axis,
                            float max[2])
{
    sim_pair_workspace *work = q->pair->work;
    const sim_collider *colliders[2] = {q->own, q->other};
    fem_vec3 directions[2][2];
    double offsets[2][2] = {{0}};
    for (int end = 0; end < 2; end++) {
        directions[0][end] = fem_mat_apply_transposed(q->poses[end].rotation, direction);
        offsets[0][end] = fem_dot(q->poses[end].origin, direction);
        directions[1][end] = fem_scale(direction, -1);
    }
    for (int side = 0; side < 2; side++) {
        FEM_RESERVE(work->heights[side], colliders[side]->vertex_count + 3);
        max[side] = measure_heights(colliders[side], directions[side], offsets[side],
                                    work->heights[side].items);
        axis->towards[side] = directions[side][0];
    }
    axis->max_overlap = max[0] + max[1];
    return axis->max_overlap >= -q->pair->margin;
}

static search search_from_centroids(const sim_mesh_query *q)
{
    fem_vec3 centroid = sim_pose_apply(&q->poses[0], q->own->centroid);
    double motion = fem_distance(sim_pose_apply(&q->poses[1], q->own->centroid), centroid);
    fem_mat3 turn = fem_mat_add_scaled(q->poses[1].rotation, -1, q->poses[0].rotation);
    motion += sqrt(fem_mat_dot(turn, turn) / 2) * fem_length(fem_aabb_size(q->own->box));
    motion += q->own->max_move + q->other->max_move;
    search s = {q, .overlap = HUGE_VAL, .cutoff = -q->pair->margin - motion};
    fem_vec3 inner = fem_sub(centroid, q->other->centroid);
    if (fem_length(inner) < q->pair->slop)
        inner = fem_vec(0, -q->pair->slop, 0); /* any direction will do */
    refine(&s, inner);
    return s;
}

bool sim_find_separating_axis(sim_mesh_query *q, sim_separation *axis)
{
    sim_pair_workspace *work = q->pair->work;
    float max[2];
    /* The axis of the previous slice usually still separates the meshes, and the line between their
     * centroids often does. */
    if (fem_dot(work->cached_axis, work->cached_axis) == 0)
        work->cached_axis =
            fem_unit(fem_sub(q->other->centroid, sim_pose_apply(&q->poses[0], q->own->centroid)));
    if (!project_on_axis(q, work->cached_axis, axis, max))
        return false;
    search s = search_from_centroids(q);
    work->cached_axis = s.best;
    if (s.overlap <= s.cutoff || !project_on_axis(q, s.best, axis, max))
        return false;
    for (int side = 0; side < 2; side++)
        for (size_t v = 0; v < (side ? q->other : q->own)->vertex_count; v++)
            work->heights[side].items[v] += max[!side];
    axis->overlap = s.overlap;
    axis->converged = s.iterations < MAX_ITERATIONS;
    return true;
}
