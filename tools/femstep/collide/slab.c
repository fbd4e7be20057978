/* A direction that nearly parts two meshes' convex hulls, by Minkowski portal refinement (Snethen,
 * XenoCollide, 2008). It only spares work: any direction gives a true bound, so the search may stop
 * at any point and has no degenerate case to fear. */
#include "collide/approach.h"

enum { MOST_PROBES = 20 };

/* A small mesh's points, by fours and by axis. The last is repeated to fill its four. */
typedef fem_floats4 packed_points[FEM_SMALL_MESH / 4][3];

typedef struct {
    const fem_approach *approach;
    fem_floats4 (*own)[3], (*other)[3];
    int probes;
    fem_vec3 best;  /* unit, from `own` towards `other` */
    double overlap; /* along it */
    double enough;  /* an overlap so negative that no motion in the slice makes up for it */
} search;

static void pack(fem_floats4 (*packed)[3], const fem_collider *c)
{
    for (size_t first = 0; first < c->vertex_count; first += 4) {
        const fem_vec3 *p[4];
        for (size_t k = 0; k < 4; k++)
            p[k] = &c->points[FEM_MIN(first + k, c->vertex_count - 1)];
        for (int i = 0; i < 3; i++)
            packed[first / 4][i] = (fem_floats4){(float)p[0]->at[i], (float)p[1]->at[i],
                                                 (float)p[2]->at[i], (float)p[3]->at[i]};
    }
}

static fem_vec3 furthest(const fem_collider *c, fem_floats4 (*packed)[3], fem_vec3 direction)
{
    float x = (float)direction.x, y = (float)direction.y, z = (float)direction.z;
    fem_floats4 most = {-HUGE_VALF, -HUGE_VALF, -HUGE_VALF, -HUGE_VALF};
    fem_flags4 best = {0}, vertices = {0, 1, 2, 3};
    for (size_t i = 0; 4 * i < c->vertex_count; i++, vertices += 4) {
        fem_floats4 height = packed[i][0] * x + packed[i][1] * y + packed[i][2] * z;
        fem_flags4 higher = height > most;
        best = (higher & vertices) | (~higher & best);
        most = (fem_floats4)((higher & (fem_flags4)height) | (~higher & (fem_flags4)most));
    }
    int lane = 0;
    for (int k = 1; k < 4; k++)
        lane = most[k] > most[lane] ? k : lane;
    return c->points[FEM_MIN((size_t)best[lane], c->vertex_count - 1)];
}

/* The point of `own` - `other` furthest along a direction. False when the search should end. */
static bool probe(search *s, fem_vec3 *direction, fem_vec3 *point)
{
    const fem_approach *a = s->approach;
    *direction = fem_unit(*direction);
    if (!(fem_dot(*direction, *direction) > 0.5))
        return false;
    fem_vec3 own = furthest(a->own, s->own, fem_approach_into_own(a, *direction, 0));
    *point = fem_sub(fem_placing_apply(&a->placings[0], own),
                     furthest(a->other, s->other, fem_scale(*direction, -1)));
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

/* How far each vertex gets along a plane's normal at either end of the slice; returns the most. */
static float measure(const fem_collider *c, const fem_vec3 directions[2], const double offsets[2],
                     float *heights)
{
    double most = -HUGE_VAL;
    for (uint32_t v = 0; v < c->vertex_count; v++) {
        double height = fem_max(fem_dot(c->points[v], directions[0]) + offsets[0],
                                fem_dot(fem_collider_point(c, v, 1), directions[1]) + offsets[1]);
        heights[v] = (float)height;
        most = fem_max(most, height);
    }
    return (float)most;
}

bool fem_find_slab(const fem_approach *a, fem_slab *slab)
{
    fem_vec3 middle = fem_placing_apply(&a->placings[0], a->own->middle);
    double motion = fem_distance(fem_placing_apply(&a->placings[1], a->own->middle), middle);
    fem_mat3 turn = fem_mat_add_scaled(a->placings[1].rotation, -1, a->placings[0].rotation);
    motion += sqrt(fem_mat_dot(turn, turn) / 2) * fem_length(fem_box_size(a->own->box));
    motion += a->own->longest_move + a->other->longest_move;
    packed_points own, other;
    pack(own, a->own);
    pack(other, a->other);
    search s = {a, own, other, .overlap = HUGE_VAL, .enough = -a->pair->reach - motion};
    fem_vec3 inner = fem_sub(middle, a->other->middle);
    if (fem_length(inner) < a->pair->slop)
        inner = fem_vec(0, -a->pair->slop, 0); /* any way out will do */
    refine(&s, inner);
    if (s.overlap <= s.enough)
        return false;

    fem_workspace *work = a->pair->work;
    const fem_collider *colliders[2] = {a->own, a->other};
    fem_vec3 directions[2][2];
    double offsets[2][2] = {{0}};
    for (int end = 0; end < 2; end++) {
        directions[0][end] = fem_mat_apply_transposed(a->placings[end].rotation, s.best);
        offsets[0][end] = fem_dot(a->placings[end].origin, s.best);
        directions[1][end] = fem_scale(s.best, -1);
    }
    float most[2];
    for (int side = 0; side < 2; side++) {
        FEM_RESERVE(work->heights[side], colliders[side]->vertex_count);
        most[side] =
            measure(colliders[side], directions[side], offsets[side], work->heights[side].items);
    }
    if (most[0] + most[1] < -a->pair->reach)
        return false;
    for (int side = 0; side < 2; side++)
        for (size_t v = 0; v < colliders[side]->vertex_count; v++)
            work->heights[side].items[v] += most[!side];
    *slab = (fem_slab){
        {directions[0][0], directions[1][0]}, s.overlap, most[0] + most[1], s.probes < MOST_PROBES};
    return true;
}
