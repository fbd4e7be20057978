/* A direction that nearly parts two meshes' convex hulls, by Minkowski portal refinement (Snethen,
 * XenoCollide, 2008). It only spares work: any direction gives a true bound, so the search may stop
 * at any point and has no degenerate case to fear. */
#include "collide/feature_tests.h"

#include <string.h>

enum { MOST_PROBES = 20 };

typedef struct {
    const sim_approach *approach;
    int probes;
    fem_vec3 best;  /* unit, from `own` towards `other` */
    double overlap; /* along it */
    double enough;  /* an overlap so negative that no motion in the slice makes up for it */
} search;

static fem_vec3 furthest(const sim_collider *c, fem_vec3 direction)
{
    sim_floats4(*packed)[3] = c->packed;
    float x = (float)direction.x, y = (float)direction.y, z = (float)direction.z;
    sim_floats4 most = {-HUGE_VALF, -HUGE_VALF, -HUGE_VALF, -HUGE_VALF};
    sim_flags4 best = {0}, vertices = {0, 1, 2, 3};
    for (size_t i = 0; 4 * i < c->vertex_count; i++, vertices += 4) {
        sim_floats4 height = packed[i][0] * x + packed[i][1] * y + packed[i][2] * z;
        sim_flags4 higher = height > most;
        best = (higher & vertices) | (~higher & best);
        most = (sim_floats4)((higher & (sim_flags4)height) | (~higher & (sim_flags4)most));
    }
    int lane = 0;
    for (int k = 1; k < 4; k++)
        lane = most[k] > most[lane] ? k : lane;
    return c->points[FEM_MIN((size_t)best[lane], c->vertex_count - 1)];
}

/* The point of `own` - `other` furthest along a direction. False when the search should end. */
static bool probe(search *s, fem_vec3 *direction, fem_vec3 *point)
{
    const sim_approach *a = s->approach;
    *direction = fem_unit(*direction);
    if (!(fem_dot(*direction, *direction) > 0.5))
        return false;
    fem_vec3 own = furthest(a->own, sim_approach_into_own(a, *direction, 0));
    *point = fem_sub(sim_placing_apply(&a->placings[0], own),
                     furthest(a->other, fem_scale(*direction, -1)));
    if (fem_dot(*point, *direction) < s->overlap) {
        s->overlap = fem_dot(*point, *direction);
        s->best = *direction;
    }
    return ++s->probes < MOST_PROBES && s->overlap > s->enough;
}

/* Finds the face of the difference through which the ray from `inner` to the origin leaves it. */
static void refine(search *s, fem_vec3 inner)
{
    fem_vec3 a, b, c, d, normal = fem_scale(inner, -1);
    if (!probe(s, &normal, &a))
        return;
    normal = fem_cross(a, inner);
    if (!probe(s, &normal, &b))
        return;
    if (fem_dot(fem_cross(fem_sub(a, inner), fem_sub(b, inner)), inner) > 0) {
        fem_vec3 swapped = a;
        a = b;
        b = swapped;
    }
    for (bool round_the_ray = false; !round_the_ray;) {
        normal = fem_cross(fem_sub(a, inner), fem_sub(b, inner));
        if (!probe(s, &normal, &c))
            return;
        if (fem_dot(fem_cross(a, c), inner) < 0)
            b = c;
        else if (fem_dot(fem_cross(c, b), inner) < 0)
            a = c;
        else
            round_the_ray = true;
    }
    for (;;) {
        normal = fem_cross(fem_sub(b, a), fem_sub(c, a));
        if (!probe(s, &normal, &d) || fem_dot(fem_sub(d, a), normal) < s->approach->pair->slop / 2)
            return;
        fem_vec3 divider = fem_cross(d, inner);
        if (fem_dot(a, divider) > 0)
            *(fem_dot(b, divider) > 0 ? &a : &c) = d;
        else
            *(fem_dot(c, divider) > 0 ? &b : &a) = d;
    }
}

static sim_floats4 higher_of(sim_floats4 a, sim_floats4 b)
{
    sim_flags4 first = a > b;
    return (sim_floats4)((first & (sim_flags4)a) | (~first & (sim_flags4)b));
}

/* How far each vertex gets along a plane's normal at either end of the slice; returns the most.
 * `heights` has room for whole fours. */
static float measure(const sim_collider *c, const fem_vec3 directions[2], const double offsets[2],
                     float *heights)
{
    float planes[2][4];
    for (int end = 0; end < 2; end++) {
        fem_to_floats(planes[end], directions[end]);
        planes[end][3] = (float)offsets[end];
    }
    sim_floats4 most = {-HUGE_VALF, -HUGE_VALF, -HUGE_VALF, -HUGE_VALF};
    for (size_t first = 0; first < c->vertex_count; first += 4) {
        const sim_floats4 *p = c->packed[first / 4];
        sim_floats4 start = p[0] * planes[0][0] + p[1] * planes[0][1] + p[2] * planes[0][2];
        sim_floats4 end = p[0] * planes[1][0] + p[1] * planes[1][1] + p[2] * planes[1][2];
        for (size_t k = 0; c->moves && k < 4; k++)
            end[k] +=
                (float)fem_dot(c->moves[FEM_MIN(first + k, c->vertex_count - 1)], directions[1]);
        sim_floats4 height = higher_of(start + planes[0][3], end + planes[1][3]);
        memcpy(heights + first, &height, sizeof height);
        most = higher_of(most, height);
    }
    return FEM_MAX(FEM_MAX(most[0], most[1]), FEM_MAX(most[2], most[3]));
}

/* Lays the meshes along a direction, and returns whether they come within reach. */
static bool lay_along(const sim_approach *a, fem_vec3 direction, sim_slab *slab, float most[2])
{
    sim_pair_workspace *work = a->pair->work;
    const sim_collider *colliders[2] = {a->own, a->other};
    fem_vec3 directions[2][2];
    double offsets[2][2] = {{0}};
    for (int end = 0; end < 2; end++) {
        directions[0][end] = fem_mat_apply_transposed(a->placings[end].rotation, direction);
        offsets[0][end] = fem_dot(a->placings[end].origin, direction);
        directions[1][end] = fem_scale(direction, -1);
    }
    for (int side = 0; side < 2; side++) {
        FEM_RESERVE(work->heights[side], colliders[side]->vertex_count + 3);
        most[side] =
            measure(colliders[side], directions[side], offsets[side], work->heights[side].items);
        slab->towards[side] = directions[side][0];
    }
    slab->most_overlap = most[0] + most[1];
    return slab->most_overlap >= -a->pair->reach;
}

static search search_from_middles(const sim_approach *a)
{
    fem_vec3 middle = sim_placing_apply(&a->placings[0], a->own->middle);
    double motion = fem_distance(sim_placing_apply(&a->placings[1], a->own->middle), middle);
    fem_mat3 turn = fem_mat_add_scaled(a->placings[1].rotation, -1, a->placings[0].rotation);
    motion += sqrt(fem_mat_dot(turn, turn) / 2) * fem_length(fem_aabb_size(a->own->box));
    motion += a->own->longest_move + a->other->longest_move;
    search s = {a, .overlap = HUGE_VAL, .enough = -a->pair->reach - motion};
    fem_vec3 inner = fem_sub(middle, a->other->middle);
    if (fem_length(inner) < a->pair->slop)
        inner = fem_vec(0, -a->pair->slop, 0); /* any way out will do */
    refine(&s, inner);
    return s;
}

bool sim_find_separating_axis(const sim_approach *a, sim_slab *slab)
{
    sim_pair_workspace *work = a->pair->work;
    float most[2];
    /* What parted the meshes in one slice mostly does so in the next. */
    if (fem_dot(work->parting, work->parting) > 0 && !lay_along(a, work->parting, slab, most))
        return false;
    search s = search_from_middles(a);
    work->parting = s.best;
    if (s.overlap <= s.enough || !lay_along(a, s.best, slab, most))
        return false;
    for (int side = 0; side < 2; side++)
        for (size_t v = 0; v < (side ? a->other : a->own)->vertex_count; v++)
            work->heights[side].items[v] += most[!side];
    slab->overlap = s.overlap;
    slab->settled = s.probes < MOST_PROBES;
    return true;
}
