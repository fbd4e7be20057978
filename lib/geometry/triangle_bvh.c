#include "geometry/triangle_bvh.h"

/* A node counts as a dipole from this many of its radii away. */
static const double FAR_RADII = 2.5;
/* In barycentric coordinates: a ray through an edge must not slip between its two triangles. */
static const double EDGE_SLACK = 1e-10;

static void sum_dipole(fem_triangle_bvh *bvh, size_t n, double *weights)
{
    const fem_bvh_node *node = &bvh->tree.nodes[n];
    fem_dipole *dipole = &bvh->dipoles[n];
    fem_vec3 middle = fem_aabb_centre(node->box), moment = {0};
    for (uint32_t i = 0; i < (node->count ? node->count : 2); i++) {
        fem_dipole part = {0};
        double weight;
        if (node->count) {
            uint32_t t = bvh->tree.items[node->first + i];
            part.area = fem_triangle_area(&bvh->mesh, t);
            part.centre = fem_triangle_centre(&bvh->mesh, t);
            weight = fem_length(part.area);
        } else {
            part = bvh->dipoles[node->first + i];
            weight = weights[node->first + i];
        }
        dipole->area = fem_add(dipole->area, part.area);
        moment = fem_add_scaled(moment, weight, fem_sub(part.centre, middle));
        weights[n] += weight;
    }
    dipole->centre = fem_add_scaled(middle, weights[n] > 0 ? 1 / weights[n] : 0, moment);
    dipole->radius = fem_distance(dipole->centre, middle) + fem_aabb_diagonal(node->box) / 2;
}

fem_bvh fem_triangles_tree(const fem_triangles *mesh)
{
    fem_aabb *boxes = FEM_NEW(fem_aabb, mesh->triangle_count);
    for (size_t t = 0; t < mesh->triangle_count; t++)
        boxes[t] = fem_triangle_aabb(mesh, t);
    fem_bvh tree = fem_bvh_build(boxes, mesh->triangle_count);
    fem_free(boxes);
    return tree;
}

fem_triangle_bvh fem_triangle_bvh_build(fem_triangles mesh)
{
    fem_triangle_bvh bvh = {.mesh = mesh, .tree = fem_triangles_tree(&mesh)};
    bvh.dipoles = FEM_NEW(fem_dipole, bvh.tree.node_count);
    double *weights = FEM_NEW(double, bvh.tree.node_count);
    for (size_t n = bvh.tree.node_count; n-- > 0;)
        sum_dipole(&bvh, n, weights);
    fem_free(weights);
    return bvh;
}

void fem_triangle_bvh_free(fem_triangle_bvh *bvh)
{
    fem_bvh_free(&bvh->tree);
    fem_free(bvh->dipoles);
    *bvh = (fem_triangle_bvh){0};
}

static double gap_squared(const void *mesh, uint32_t t, fem_vec3 point)
{
    fem_vec3 gap = fem_sub(fem_triangles_closest(mesh, t, point), point);
    return fem_dot(gap, gap);
}

fem_hit fem_closest_point(const fem_triangle_bvh *bvh, fem_vec3 point, double max_distance)
{
    uint32_t t = fem_bvh_nearest(&bvh->tree, point, max_distance, gap_squared, &bvh->mesh);
    if (t == FEM_NONE)
        return (fem_hit){FEM_NONE, point, max_distance};
    fem_vec3 closest = fem_triangles_closest(&bvh->mesh, t, point);
    return (fem_hit){t, closest, fem_distance(closest, point)};
}

static bool ray_meets_box(const fem_aabb *box, fem_vec3 origin, fem_vec3 direction,
                          double max_distance)
{
    double enter = 0;
    for (int i = 0; i < 3; i++) {
        double low = box->low.at[i] - origin.at[i], high = box->high.at[i] - origin.at[i];
        if (direction.at[i] == 0) {
            if (low > 0 || high < 0)
                return false;
            continue;
        }
        low /= direction.at[i];
        high /= direction.at[i];
        enter = fem_max(enter, fem_min(low, high));
        max_distance = fem_min(max_distance, fem_max(low, high));
    }
    return enter <= max_distance * (1 + EDGE_SLACK);
}

/* The distance along the ray, or HUGE_VAL (Moller and Trumbore, 1997). */
static double ray_to_triangle(const fem_triangles *mesh, uint32_t t, fem_vec3 origin,
                              fem_vec3 direction, double slack)
{
    fem_vec3 a = fem_triangle_corner(mesh, t, 0), arm = fem_sub(origin, a);
    fem_vec3 ab = fem_sub(fem_triangle_corner(mesh, t, 1), a);
    fem_vec3 ac = fem_sub(fem_triangle_corner(mesh, t, 2), a);
    fem_vec3 p = fem_cross(direction, ac), q = fem_cross(arm, ab);
    double det = fem_dot(ab, p);
    if (det == 0)
        return HUGE_VAL;
    double u = fem_dot(arm, p) / det, v = fem_dot(direction, q) / det, along = fem_dot(ac, q) / det;
    bool hits = u >= -slack && v >= -slack && u + v <= 1 + slack && along >= 0;
    return hits ? along : HUGE_VAL;
}

/* With `nearest`, shortens `hit` to the first hit. Else returns the signed count of all hits. */
static int trace(const fem_triangle_bvh *bvh, fem_vec3 origin, fem_vec3 direction, fem_hit *hit,
                 bool nearest)
{
    int crossings = 0;
    uint32_t stack[FEM_BVH_DEPTH];
    stack[0] = 0;
    for (size_t top = bvh->tree.node_count > 0; top > 0;) {
        const fem_bvh_node *node = &bvh->tree.nodes[stack[--top]];
        if (!ray_meets_box(&node->box, origin, direction, hit->distance))
            continue;
        for (uint32_t i = 0; i < node->count; i++) {
            uint32_t t = bvh->tree.items[node->first + i];
            double along = ray_to_triangle(&bvh->mesh, t, origin, direction, nearest * EDGE_SLACK);
            if (along < hit->distance && nearest)
                *hit = (fem_hit){t, fem_add_scaled(origin, along, direction), along};
            else if (along < hit->distance)
                crossings += fem_dot(fem_triangle_area(&bvh->mesh, t), direction) > 0 ? 1 : -1;
        }
        if (node->count == 0) {
            stack[top++] = node->first + 1;
            stack[top++] = node->first;
        }
    }
    return crossings;
}

fem_hit fem_ray_cast(const fem_triangle_bvh *bvh, fem_vec3 origin, fem_vec3 direction,
                     double max_distance)
{
    fem_hit hit = {FEM_NONE, origin, max_distance};
    trace(bvh, origin, direction, &hit, true);
    return hit;
}

int fem_winding_number_exact(const fem_triangle_bvh *bvh, fem_vec3 point)
{
    const fem_vec3 direction = {{0.0731415927, 0.9912345678, 0.1098612289}}; /* along no edge */
    return trace(bvh, point, direction, &(fem_hit){.distance = HUGE_VAL}, false);
}

/* Van Oosterom and Strackee, The Solid Angle of a Plane Triangle, 1983. */
static double solid_angle(const fem_triangles *mesh, uint32_t t, fem_vec3 point)
{
    fem_vec3 a = fem_sub(fem_triangle_corner(mesh, t, 0), point);
    fem_vec3 b = fem_sub(fem_triangle_corner(mesh, t, 1), point);
    fem_vec3 c = fem_sub(fem_triangle_corner(mesh, t, 2), point);
    double la = fem_length(a), lb = fem_length(b), lc = fem_length(c);
    return 2 * atan2(fem_dot(a, fem_cross(b, c)),
                     la * lb * lc + fem_dot(a, b) * lc + fem_dot(b, c) * la + fem_dot(c, a) * lb);
}

double fem_winding_number(const fem_triangle_bvh *bvh, fem_vec3 point)
{
    double angle = 0;
    uint32_t stack[FEM_BVH_DEPTH];
    stack[0] = 0;
    for (size_t top = bvh->tree.node_count > 0; top > 0;) {
        const fem_bvh_node *node = &bvh->tree.nodes[stack[--top]];
        const fem_dipole *dipole = &bvh->dipoles[stack[top]];
        fem_vec3 arm = fem_sub(dipole->centre, point);
        double distance = fem_length(arm);
        if (distance > FAR_RADII * dipole->radius) {
            angle += fem_dot(dipole->area, arm) / (distance * distance * distance);
        } else if (node->count == 0) {
            stack[top++] = node->first + 1;
            stack[top++] = node->first;
        } else {
            for (uint32_t i = 0; i < node->count; i++)
                angle += solid_angle(&bvh->mesh, bvh->tree.items[node->first + i], point);
        }
    }
    return angle / (4 * FEM_PI);
}
