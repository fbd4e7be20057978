/* Ear clipping, best-shaped ear first. Each hole is first joined to its outline by a bridge. */
#include "skin/cut/triangulate.h"

/* A point this near a diagonal, relative to its length, blocks it. Points along a cut edge are in
 * line only to within rounding. */
static const double COLLINEAR = 2e-8;
static const double BLOCKED = -2; /* added to the quality of an ear, which lies in [-1, 1] */

typedef struct {
    double x, y;
    uint32_t point, before, after;
    double quality; /* of the ear here: above 0 if it is a proper one */
} corner;

typedef struct {
    uint32_t first, size; /* `first` is the rightmost corner */
    double area;
    uint32_t outline; /* the ring that this is a hole in, or FEM_NONE */
} ring;

typedef struct {
    corner *corners;
    uint32_t corner_count;
    ring *rings;
    size_t ring_count;
} polygon;

/* Twice the signed area of a, b, c. */
static double orientation(const corner *a, const corner *b, const corner *c)
{
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static double square_distance(const corner *a, const corner *b)
{
    return (a->x - b->x) * (a->x - b->x) + (a->y - b->y) * (a->y - b->y);
}

static void project_loops(polygon *shape, const fem_complex *complex, const fem_loops *loops,
                          fem_vec3 normal)
{
    fem_vec3 right = fem_perpendicular(fem_unit(normal)), up = fem_cross(fem_unit(normal), right);
    fem_vec3 origin = complex->points.items[loops->points.items[0]];
    for (size_t r = 0; r < loops->count; r++) {
        uint32_t first = loops->starts.items[r], size = loops->starts.items[r + 1] - first;
        ring *loop = &shape->rings[r];
        *loop = (ring){first, size, 0, FEM_NONE};
        for (uint32_t i = 0; i < size; i++) {
            uint32_t point = loops->points.items[first + i];
            fem_vec3 arm = fem_sub(complex->points.items[point], origin);
            corner *here = &shape->corners[first + i];
            *here = (corner){fem_dot(arm, right),           fem_dot(arm, up),       point,
                             first + (i + size - 1) % size, first + (i + 1) % size, 0};
            if (i >= 2)
                loop->area += orientation(&shape->corners[first], here - 1, here) / 2;
            if (here->x > shape->corners[loop->first].x)
                loop->first = first + i;
        }
    }
}

static bool ring_contains(const polygon *shape, const ring *loop, const corner *point)
{
    bool inside = false;
    const corner *a = &shape->corners[loop->first];
    for (uint32_t i = 0; i < loop->size; i++, a = &shape->corners[a->after]) {
        const corner *b = &shape->corners[a->after];
        if ((a->y > point->y) != (b->y > point->y) &&
            (orientation(a, b, point) > 0) == (b->y > a->y))
            inside = !inside;
    }
    return inside;
}

static void find_outline(polygon *shape, ring *hole)
{
    for (uint32_t r = 0; r < shape->ring_count; r++) {
        const ring *loop = &shape->rings[r];
        bool tighter = hole->outline == FEM_NONE || loop->area < shape->rings[hole->outline].area;
        if (loop->area > -hole->area && tighter &&
            ring_contains(shape, loop, &shape->corners[hole->first]))
            hole->outline = r;
    }
}

/* Whether `to` lies within the polygon's angle at `from`. */
static bool in_cone(const polygon *shape, const corner *from, const corner *to)
{
    const corner *before = &shape->corners[from->before], *after = &shape->corners[from->after];
    bool left_of_last = orientation(before, from, to) > 0,
         left_of_next = orientation(from, after, to) > 0;
    return orientation(before, from, after) > 0 ? left_of_last && left_of_next
                                                : left_of_last || left_of_next;
}

static bool can_bridge(const polygon *shape, const corner *from, const corner *to)
{
    if (!in_cone(shape, from, to) || !in_cone(shape, to, from))
        return false;
    for (uint32_t i = 0; i < shape->corner_count; i++) {
        const corner *a = &shape->corners[i], *b = &shape->corners[a->after];
        bool shares_end = a->point == from->point || a->point == to->point ||
                          b->point == from->point || b->point == to->point;
        if (!shares_end && orientation(from, to, a) * orientation(from, to, b) <= 0 &&
            orientation(a, b, from) * orientation(a, b, to) < 0)
            return false;
    }
    return true;
}

static void bridge(polygon *shape, ring *hole)
{
    corner *corners = shape->corners;
    ring *outline = &shape->rings[hole->outline];
    uint32_t inner = hole->first, outer = outline->first;
    double least = HUGE_VAL;
    for (uint32_t i = 0, at = outline->first; i < outline->size; i++, at = corners[at].after) {
        double square = square_distance(&corners[inner], &corners[at]);
        if (square < least && can_bridge(shape, &corners[inner], &corners[at])) {
            least = square;
            outer = at;
        }
    }
    uint32_t inner_again = shape->corner_count++, outer_again = shape->corner_count++;
    corners[inner_again] = corners[inner];
    corners[outer_again] = corners[outer];
    corners[corners[inner].before].after = inner_again;
    corners[corners[outer].after].before = outer_again;
    corners[inner_again].after = outer_again;
    corners[outer_again].before = inner_again;
    corners[outer].after = inner;
    corners[inner].before = outer;
    outline->size += hole->size + 2;
    hole->size = 0;
}

/* The rightmost hole left always sees a corner of its outline. */
static void bridge_holes(polygon *shape)
{
    for (size_t r = 0; r < shape->ring_count; r++)
        if (shape->rings[r].area < 0)
            find_outline(shape, &shape->rings[r]);
    for (;;) {
        ring *next = NULL;
        for (size_t r = 0; r < shape->ring_count; r++) {
            ring *hole = &shape->rings[r];
            if (hole->outline != FEM_NONE && hole->size > 0 &&
                (!next || shape->corners[hole->first].x > shape->corners[next->first].x))
                next = hole;
        }
        if (!next)
            return;
        bridge(shape, next);
    }
}

/* `sense` is -1 for a ring that runs clockwise though it is no hole. */
static void score_ear(corner *corners, uint32_t at, double sense)
{
    corner *b = &corners[at];
    const corner *a = &corners[b->before], *c = &corners[b->after];
    double squares = square_distance(a, b) + square_distance(b, c) + square_distance(c, a);
    double slack = COLLINEAR * square_distance(c, a);
    b->quality = squares > 0 ? 2 * sqrt(3) * sense * orientation(a, b, c) / squares : 0;
    for (const corner *p = &corners[c->after]; p != a && b->quality > 0; p = &corners[p->after])
        if (p->point != a->point && p->point != b->point && p->point != c->point &&
            sense * orientation(a, b, p) >= 0 && sense * orientation(b, c, p) >= 0 &&
            sense * orientation(c, a, p) >= -slack)
            b->quality += BLOCKED;
}

static void clip_ears(fem_complex *complex, corner *corners, const ring *loop, fem_facet model)
{
    double sense = loop->area < 0 ? -1 : 1;
    uint32_t at = loop->first;
    for (uint32_t i = 0; i < loop->size; i++, at = corners[at].after)
        score_ear(corners, at, sense);
    for (uint32_t left = loop->size; left >= 3; left--) {
        uint32_t best = at;
        for (uint32_t i = 0; i < left; i++, at = corners[at].after)
            if (corners[at].quality > corners[best].quality)
                best = at;
        uint32_t before = corners[best].before, after = corners[best].after;
        uint32_t a = corners[before].point, b = corners[best].point, c = corners[after].point;
        if (a != b && b != c && c != a)
            FEM_PUSH(complex->facets, fem_facet_on(model, a, b, c));
        corners[before].after = after;
        corners[after].before = before;
        score_ear(corners, before, sense);
        score_ear(corners, after, sense);
        at = after;
    }
}

void fem_loops_triangulate(fem_complex *complex, const fem_loops *loops, fem_vec3 normal,
                           fem_facet model)
{
    if (loops->count == 0)
        return;
    polygon shape = {FEM_NEW(corner, loops->points.count + 2 * loops->count),
                     (uint32_t)loops->points.count, FEM_NEW(ring, loops->count), loops->count};
    project_loops(&shape, complex, loops, normal);
    bridge_holes(&shape);
    for (size_t r = 0; r < shape.ring_count; r++)
        clip_ears(complex, shape.corners, &shape.rings[r], model);
    fem_free(shape.corners);
    fem_free(shape.rings);
}
