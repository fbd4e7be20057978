#include "paths.h"

#include "geometry/half_edge.h"
#include "geometry/triangle_bvh.h"

/* Cosines between a path and the inward normals of the faces round it: one that is good enough, and
 * one below which the search stops. */
static const double GOOD_COSINE = 0.25, HOPELESS_COSINE = 1e-3;
static const double MIN_SLANT = 0.5; /* a sharper crease than a cube's corner is left thinner */
static const double HALFWAY = 0.49;  /* walls that face each other keep a gap */
static const double START = 1e-4;    /* first depth, over the thickness or least triangle height */
static const double STEEPEST = 1;    /* largest slope of depth along the surface */
enum { MAX_TURNS = 10000, MAX_PASSES = 40 };

typedef struct {
    const fem_triangles *outer;
    fem_groups fans;  /* the sides that start at each vertex */
    fem_vec3 *inward; /* of each triangle */
    double *angles;   /* at the start of each side, as a share of all round that vertex */
    double *lengths;  /* of each side */
    bool *on_rim;
} surface_info;

static surface_info analyse_surface(const fem_triangles *outer)
{
    size_t side_count = 3 * outer->triangle_count;
    surface_info s = {outer,
                      fem_half_edges_by_vertex(outer),
                      FEM_NEW(fem_vec3, outer->triangle_count),
                      FEM_NEW(double, side_count),
                      FEM_NEW(double, side_count),
                      FEM_NEW(bool, outer->vertex_count)};
    uint32_t *rings = fem_triangles_edge_rings(outer);
    double *totals = FEM_NEW(double, outer->vertex_count);
    for (uint32_t side = 0; side < side_count; side++) {
        uint32_t v = fem_half_edge_start(outer, side);
        fem_vec3 along =
            fem_sub(outer->positions[fem_half_edge_end(outer, side)], outer->positions[v]);
        fem_vec3 back =
            fem_sub(outer->positions[fem_half_edge_apex(outer, side)], outer->positions[v]);
        fem_vec3 inward = fem_cross(back, along);
        s.inward[side / 3] = fem_unit(inward);
        s.angles[side] = atan2(fem_length(inward), fem_dot(along, back));
        s.lengths[side] = fem_length(along);
        s.on_rim[v] |= rings[side] == side;
        totals[v] += s.angles[side];
    }
    for (uint32_t side = 0; side < side_count; side++)
        s.angles[side] /= totals[fem_half_edge_start(outer, side)];
    free(totals);
    free(rings);
    return s;
}

typedef struct {
    double least, mean; /* cosines */
    fem_vec3 worst;     /* the normal that gives the least */
} alignment;

static alignment align(const surface_info *s, size_t v, fem_vec3 direction)
{
    alignment found = {.least = HUGE_VAL};
    for (uint32_t i = s->fans.start[v]; i < s->fans.start[v + 1]; i++) {
        uint32_t side = s->fans.members[i];
        double cosine = fem_dot(direction, s->inward[side / 3]);
        found.mean += s->angles[side] * cosine;
        if (cosine < found.least) {
            found.least = cosine;
            found.worst = s->inward[side / 3];
        }
    }
    return found;
}

/* The angle-weighted mean normal. If that grazes a face, it moves towards the minimum-norm point of
 * the normals' convex hull, which maximises the least cosine (Gilbert, 1966). */
static fem_vec3 inward_normal(const surface_info *s, size_t v)
{
    fem_vec3 point = {0}, best = s->inward[s->fans.members[s->fans.start[v]] / 3];
    for (uint32_t i = s->fans.start[v]; i < s->fans.start[v + 1]; i++)
        point =
            fem_add_scaled(point, s->angles[s->fans.members[i]], s->inward[s->fans.members[i] / 3]);
    double most = -HUGE_VAL;
    for (int turn = 0; turn < MAX_TURNS; turn++) {
        double bound = fem_length(point); /* no direction has a greater least cosine */
        if (bound < HOPELESS_COSINE || most >= fem_min(GOOD_COSINE, 0.9 * bound))
            break;
        alignment found = align(s, v, fem_unit(point));
        if (turn == 0 || found.least > fem_max(most, 0)) {
            most = found.least;
            best = fem_unit(point);
        }
        fem_vec3 towards = fem_sub(found.worst, point);
        double share = -fem_dot(point, towards) / fem_max(fem_dot(towards, towards), 1e-300);
        point = fem_add_scaled(point, fem_clamp(share, 0, 1), towards);
    }
    return best;
}

/* The offset along a direction that makes a wall of unit thickness. */
static fem_vec3 mitre(fem_vec3 direction, alignment found)
{
    return fem_scale(direction, 1 / fem_max(found.mean, MIN_SLANT));
}

/* Smooths the directions over about their depth, so that neighbouring paths do not cross at a
 * crease. A mesh coarser than the thickness hardly changes. */
static void smooth_directions(path *paths, const surface_info *s, double thickness)
{
    size_t count = s->outer->vertex_count;
    fem_vec3 *own = FEM_NEW(fem_vec3, count);
    double *needed = FEM_NEW(double, count);
    for (size_t v = 0; v < count; v++) {
        alignment found = align(s, v, paths[v].direction);
        own[v] = mitre(paths[v].direction, found);
        needed[v] = fem_clamp(found.least, 0, GOOD_COSINE);
    }
    fem_vec3 *offsets = fem_copy(own, count, sizeof *own);
    double cells = thickness * thickness * (double)count / fem_triangles_area(s->outer);
    int passes = (int)fem_min(2 + 6 * cells, MAX_PASSES);
    for (int pass = 0; pass < passes; pass++)
        for (size_t v = 0; v < count; v++) {
            fem_vec3 sum = own[v];
            for (uint32_t i = s->fans.start[v]; !s->on_rim[v] && i < s->fans.start[v + 1]; i++) {
                uint32_t side = s->fans.members[i];
                double ratio =
                    paths[v].goal * paths[v].goal / (s->lengths[side] * s->lengths[side]);
                sum = fem_add_scaled(sum, 2 * ratio * ratio / (ratio + 1),
                                     offsets[fem_half_edge_end(s->outer, side)]);
            }
            fem_vec3 direction = fem_unit(sum);
            alignment found = align(s, v, direction);
            if (found.least > needed[v]) {
                paths[v].direction = direction;
                offsets[v] = mitre(direction, found);
            }
        }
    free(offsets);
    free(needed);
    free(own);
}

static void measure(path *way, const surface_info *s, const fem_triangle_bvh *bvh, size_t v,
                    double thickness)
{
    double lowest = thickness;
    for (uint32_t i = s->fans.start[v]; i < s->fans.start[v + 1]; i++) {
        uint32_t t = s->fans.members[i] / 3;
        const double *lengths = s->lengths + 3 * (size_t)t;
        lowest = fem_min(lowest, 2 * fem_length(fem_triangle_area(s->outer, t)) /
                                     fem_max(lengths[0], fem_max(lengths[1], lengths[2])));
    }
    way->slant = fem_max(align(s, v, way->direction).mean, MIN_SLANT);
    way->start = START * lowest;
    fem_vec3 origin = fem_add_scaled(s->outer->positions[v], way->start, way->direction);
    fem_hit hit = fem_ray_cast(bvh, origin, way->direction, thickness / way->slant / HALFWAY);
    way->goal = fem_max(HALFWAY * hit.distance, way->start);
}

/* Limits the slope of the goal depths: a ray along a thin limb goes much further than others. */
static void limit_goal_slopes(path *paths, const surface_info *s)
{
    bool lowered = true;
    for (int pass = 0; lowered && pass < MAX_PASSES; pass++) {
        lowered = false;
        for (uint32_t side = 0; side < 3 * s->outer->triangle_count; side++) {
            path *own = &paths[fem_half_edge_start(s->outer, side)];
            const path *next = &paths[fem_half_edge_end(s->outer, side)];
            double most = next->goal + STEEPEST * s->lengths[side];
            lowered |= most < own->goal;
            own->goal = fem_min(own->goal, most);
        }
    }
}

static void set_goals(path *paths, const surface_info *s, const fem_triangle_bvh *bvh,
                      double thickness)
{
    for (size_t v = 0; v < s->outer->vertex_count; v++)
        measure(&paths[v], s, bvh, v, thickness);
    limit_goal_slopes(paths, s);
}

path *paths_plan(const fem_triangles *outer, double thickness)
{
    path *paths = FEM_NEW(path, outer->vertex_count);
    surface_info s = analyse_surface(outer);
    fem_triangle_bvh bvh = fem_triangle_bvh_build(*outer);
    for (size_t v = 0; v < outer->vertex_count; v++)
        paths[v].direction = inward_normal(&s, v);
    set_goals(paths, &s, &bvh, thickness);
    smooth_directions(paths, &s, thickness);
    set_goals(paths, &s, &bvh, thickness);
    fem_triangle_bvh_free(&bvh);
    fem_groups_free(&s.fans);
    free(s.inward);
    free(s.angles);
    free(s.lengths);
    free(s.on_rim);
    return paths;
}
