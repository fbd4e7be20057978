#include "skin/cut/cleanup.h"

#include "base/map.h"
#include "base/random.h"
#include "base/sets.h"

#include <string.h>

enum { MAX_PASSES = 40 };
static const double FAIR_QUALITY = 0.3; /* a collapse may lower the quality to this */
static const double MIN_COSINE = 0.7;   /* of the angle by which a change may rotate a normal */
static const double DEGENERATE = 1e-5;  /* below this quality a facet has no reliable normal */
static const double WELD_SHARE = 0.1;   /* of weld_length: edges this short are welded regardless */
static const double SMALL_STEP = 2;     /* in tolerances */

typedef struct {
    fem_complex *complex;
    fem_cleanup_limits limits;
    fem_groups around; /* each point's corners, as 3 * facet + corner */
    bool *stale;       /* points whose group is out of date */
    uint8_t *due;      /* for each point, the last pass in which its facets are worth trying */
    uint8_t pass;
    size_t room; /* for facets: they do not move during a pass */
    bool *dead;  /* facets */
} cleanup;

static bool has_corner(const fem_facet *facet, uint32_t point)
{
    return facet->corners[0] == point || facet->corners[1] == point || facet->corners[2] == point;
}

static fem_facet with_corner(fem_facet facet, uint32_t old, uint32_t replacement)
{
    for (int i = 0; i < 3; i++)
        facet.corners[i] = facet.corners[i] == old ? replacement : facet.corners[i];
    return facet;
}

static bool same_wall(const fem_facet *a, const fem_facet *b)
{
    return (a->sides[0] == b->sides[0] && a->sides[1] == b->sides[1]) ||
           (a->sides[0] == b->sides[1] && a->sides[1] == b->sides[0]);
}

static double quality_of(const fem_complex *complex, const fem_facet *facet)
{
    return fem_triangle_quality(fem_facet_corner(complex, facet, 0),
                                fem_facet_corner(complex, facet, 1),
                                fem_facet_corner(complex, facet, 2));
}

static double gap(const cleanup *work, uint32_t a, uint32_t b)
{
    return fem_distance(work->complex->points.items[a], work->complex->points.items[b]);
}

/* The next remaining facet at `point`, or NULL. `*cursor` starts at 0. */
static fem_facet *next_at(const cleanup *work, uint32_t point, uint32_t *cursor)
{
    while (work->around.start[point] + *cursor < work->around.start[point + 1]) {
        uint32_t facet = work->around.members[work->around.start[point] + (*cursor)++] / 3;
        if (!work->dead[facet])
            return &work->complex->facets.items[facet];
    }
    return NULL;
}

/* Whether some facet has the corners a, b and c, and is on the same wall as `like`, if given. */
static bool facet_exists(const cleanup *work, uint32_t a, uint32_t b, uint32_t c,
                         const fem_facet *like)
{
    uint32_t cursor = 0;
    for (const fem_facet *facet; (facet = next_at(work, a, &cursor));)
        if (has_corner(facet, b) && has_corner(facet, c) && (!like || same_wall(facet, like)))
            return true;
    return false;
}

static bool is_open_edge(const cleanup *work, const fem_facet *own, uint32_t a, uint32_t b)
{
    uint32_t cursor = 0;
    for (const fem_facet *facet; (facet = next_at(work, a, &cursor));)
        if (facet != own && has_corner(facet, b))
            return false;
    return true;
}

/* The link condition: each common neighbour of the two points must form a facet with them. A point
 * on an open boundary is never removed. */
static bool link_condition(const cleanup *work, uint32_t from, uint32_t to)
{
    uint32_t cursor = 0;
    for (const fem_facet *facet; (facet = next_at(work, from, &cursor));) {
        int at = (facet->corners[1] == from) + 2 * (facet->corners[2] == from);
        uint32_t others[2] = {facet->corners[(at + 1) % 3], facet->corners[(at + 2) % 3]};
        if (is_open_edge(work, facet, from, others[0]) ||
            is_open_edge(work, facet, from, others[1]))
            return false;
        if (has_corner(facet, to))
            continue;
        if (facet_exists(work, to, others[0], others[1], NULL))
            return false;
        for (int i = 0; i < 2; i++)
            if (facet_exists(work, to, others[i], others[i], NULL) &&
                !facet_exists(work, from, to, others[i], NULL))
                return false;
    }
    return true;
}

/* How far the collapse would move the surface [m], or HUGE_VAL if it is not allowed. A point on a
 * junction of walls may only move along the junction, unless the step is small. */
static double collapse_error(const cleanup *work, uint32_t from, uint32_t to)
{
    const fem_complex *complex = work->complex;
    fem_vec3 step = fem_sub(complex->points.items[to], complex->points.items[from]);
    double error = 0, worst_before = FAIR_QUALITY, worst_after = 1;
    bool small = fem_length(step) <= SMALL_STEP * work->limits.tolerance;
    bool tiny = fem_length(step) <= work->limits.weld_length;
    uint32_t cursor = 0;
    if (from < work->limits.fixed_count)
        return HUGE_VAL;
    for (const fem_facet *facet; (facet = next_at(work, from, &cursor));) {
        double quality = quality_of(complex, facet);
        worst_before = fem_min(worst_before, quality);
        if (has_corner(facet, to))
            continue;
        fem_facet moved = with_corner(*facet, from, to);
        for (int i = 0; i < 3; i++)
            if (gap(work, moved.corners[i], to) > work->limits.longest)
                return HUGE_VAL;
        fem_vec3 normal = fem_unit(fem_facet_area(complex, facet));
        if ((!small && !facet_exists(work, from, to, to, facet)) ||
            (!tiny && quality > DEGENERATE &&
             fem_dot(normal, fem_unit(fem_facet_area(complex, &moved))) < MIN_COSINE))
            return HUGE_VAL;
        error = fem_max(error, fabs(fem_dot(normal, step)));
        worst_after = fem_min(worst_after, quality_of(complex, &moved));
    }
    bool harmless = worst_after >= worst_before || tiny;
    return harmless && error <= work->limits.tolerance && link_condition(work, from, to) ? error
                                                                                         : HUGE_VAL;
}

static bool try_collapse(cleanup *work, uint32_t a, uint32_t b)
{
    if (work->stale[a] || work->stale[b] || gap(work, a, b) >= work->limits.shortest)
        return false;
    uint32_t from = FEM_MAX(a, b), to = FEM_MIN(a, b), cursor = 0;
    double forward = collapse_error(work, from, to), back = collapse_error(work, to, from);
    if (fem_min(forward, back) == HUGE_VAL)
        return false;
    if (back < forward) {
        from = FEM_MIN(a, b);
        to = FEM_MAX(a, b);
    }
    for (fem_facet *facet; (facet = next_at(work, from, &cursor));) {
        work->dead[facet - work->complex->facets.items] = has_corner(facet, to);
        for (int i = 0; i < 3; i++) {
            facet->corners[i] = facet->corners[i] == from ? to : facet->corners[i];
            work->due[facet->corners[i]] = work->pass + 1;
        }
    }
    work->stale[from] = work->stale[to] = true;
    return true;
}

static uint32_t third_corner(const fem_facet *facet, uint32_t a, uint32_t b)
{
    return facet->corners[0] ^ facet->corners[1] ^ facet->corners[2] ^ a ^ b;
}

/* Whether splitting `neighbour` at c, in place of a, b, improves the quality and keeps the
 * surface. */
static bool split_improves(const cleanup *work, const fem_facet *sliver, const fem_facet *neighbour,
                           const uint32_t abc[3])
{
    const fem_complex *complex = work->complex;
    fem_vec3 normal = fem_unit(fem_facet_area(complex, neighbour));
    fem_vec3 arm = fem_sub(complex->points.items[abc[2]], complex->points.items[abc[0]]);
    double worst = fem_min(quality_of(complex, sliver), quality_of(complex, neighbour));
    for (int i = 0; i < 2; i++) {
        fem_facet part = with_corner(*neighbour, abc[i], abc[2]);
        if (quality_of(complex, &part) <= worst ||
            fem_dot(normal, fem_unit(fem_facet_area(complex, &part))) < MIN_COSINE)
            return false;
    }
    return fabs(fem_dot(normal, arm)) <= work->limits.tolerance;
}

/* At a junction, where the edge has several other facets, only a `tiny` sliver may be removed. Of
 * two such slivers the longer goes first, or they would split each other for ever. */
static bool can_dissolve(cleanup *work, const fem_facet *sliver, const uint32_t abc[3], bool tiny)
{
    uint32_t cursor = 0, count = 0;
    for (const fem_facet *neighbour; (neighbour = next_at(work, abc[0], &cursor));) {
        if (neighbour == sliver || !has_corner(neighbour, abc[1]))
            continue;
        uint32_t far = third_corner(neighbour, abc[0], abc[1]);
        double longest = fem_max(gap(work, far, abc[0]), gap(work, far, abc[1]));
        bool goes_first = longest > gap(work, abc[0], abc[1]) &&
                          2 * fem_length(fem_facet_area(work->complex, neighbour)) <=
                              longest * work->limits.weld_length;
        if (work->stale[far])
            work->due[abc[2]] = work->pass + 1;
        if (goes_first || work->stale[far] || facet_exists(work, abc[2], far, far, NULL) ||
            (!tiny && (count > 0 || !same_wall(sliver, neighbour) ||
                       !split_improves(work, sliver, neighbour, abc))))
            return false;
        count++;
    }
    return count > 0 && work->complex->facets.count + count <= work->room;
}

/* Removes a sliver whose corner c lies near its edge a, b, and splits its neighbours at c. */
static bool try_dissolve(cleanup *work, fem_facet *sliver, int side)
{
    uint32_t a = sliver->corners[side], b = sliver->corners[(side + 1) % 3];
    uint32_t c = sliver->corners[(side + 2) % 3], cursor = 0;
    double base = gap(work, a, b),
           height = 2 * fem_length(fem_facet_area(work->complex, sliver)) / base;
    if (work->stale[a] || work->stale[b] || work->stale[c] ||
        !(3 * height < work->limits.shortest) || base < gap(work, b, c) || base < gap(work, c, a) ||
        !can_dissolve(work, sliver, (uint32_t[]){a, b, c}, height <= work->limits.weld_length))
        return false;
    work->dead[sliver - work->complex->facets.items] = true;
    for (fem_facet *neighbour; (neighbour = next_at(work, a, &cursor));) {
        if (!has_corner(neighbour, b))
            continue;
        uint32_t changed[4] = {a, b, c, third_corner(neighbour, a, b)};
        for (int i = 0; i < 4; i++) {
            work->stale[changed[i]] = true;
            work->due[changed[i]] = work->pass + 1;
        }
        work->complex->facets.items[work->complex->facets.count++] = with_corner(*neighbour, a, c);
        *neighbour = with_corner(*neighbour, b, c);
    }
    return true;
}

static bool is_candidate(const cleanup *work, const fem_facet *facet)
{
    const uint32_t *at = facet->corners;
    if (work->due[at[0]] < work->pass && work->due[at[1]] < work->pass &&
        work->due[at[2]] < work->pass)
        return false;
    double longest =
        fem_max(gap(work, at[0], at[1]), fem_max(gap(work, at[1], at[2]), gap(work, at[2], at[0])));
    return 2 * fem_length(fem_facet_area(work->complex, facet)) <= work->limits.shortest * longest;
}

static fem_groups corners_by_point(const fem_complex *complex)
{
    uint32_t *points = FEM_NEW(uint32_t, 3 * complex->facets.count);
    for (size_t i = 0; i < 3 * complex->facets.count; i++)
        points[i] = complex->facets.items[i / 3].corners[i % 3];
    fem_groups groups =
        fem_groups_by_label(points, 3 * complex->facets.count, complex->points.count);
    fem_free(points);
    return groups;
}

static bool cleanup_pass(fem_complex *complex, fem_cleanup_limits limits, uint8_t *due,
                         uint8_t pass)
{
    size_t count = complex->facets.count, room = 2 * count;
    FEM_RESERVE(complex->facets, room);
    cleanup work = {.complex = complex,
                    .limits = limits,
                    .around = corners_by_point(complex),
                    .stale = FEM_NEW(bool, complex->points.count),
                    .due = due,
                    .pass = pass,
                    .room = room,
                    .dead = FEM_NEW(bool, room)};
    bool changed = false;
    for (size_t f = 0; f < count; f++) {
        fem_facet *facet = &complex->facets.items[f];
        bool done = work.dead[f] || !is_candidate(&work, facet);
        for (int i = 0; i < 3 && !done; i++)
            changed |= done = try_collapse(&work, facet->corners[i], facet->corners[(i + 1) % 3]);
        for (int i = 0; i < 3 && !done; i++)
            changed |= done = try_dissolve(&work, facet, i);
    }
    size_t kept = 0;
    for (size_t f = 0; f < complex->facets.count; f++)
        if (!work.dead[f])
            complex->facets.items[kept++] = complex->facets.items[f];
    complex->facets.count = kept;
    fem_groups_free(&work.around);
    fem_free(work.stale);
    fem_free(work.dead);
    return changed;
}

static void run_passes(fem_complex *complex, fem_cleanup_limits limits)
{
    uint8_t *due = FEM_NEW(uint8_t, complex->points.count);
    for (uint8_t pass = 0; pass < MAX_PASSES && cleanup_pass(complex, limits, due, pass);)
        pass++;
    fem_free(due);
}

/* The same facet with its corners sorted, and its sides exchanged if that flips it. */
static fem_facet in_order(fem_facet facet)
{
    for (int step = 0; step < 3; step++) {
        uint32_t *pair = facet.corners + step % 2, first = pair[0], behind = facet.sides[0];
        if (pair[0] < pair[1])
            continue;
        pair[0] = pair[1];
        pair[1] = first;
        facet.sides[0] = facet.sides[1];
        facet.sides[1] = behind;
    }
    return facet;
}

/* A cap does not cancel a facet of the model that it lies on, which must stay visible. */
static bool cancel(fem_facet a, fem_facet b)
{
    a = in_order(a);
    b = in_order(b);
    return memcmp(a.corners, b.corners, sizeof a.corners) == 0 && a.sides[0] == b.sides[1] &&
           a.sides[1] == b.sides[0] && (a.source == FEM_NONE) == (b.source == FEM_NONE);
}

static void drop_vanished(fem_complex *complex)
{
    fem_facet *facets = complex->facets.items;
    bool *gone = FEM_NEW(bool, complex->facets.count);
    fem_map seen = {0};
    for (uint32_t f = 0; f < complex->facets.count; f++) {
        fem_facet sorted = in_order(facets[f]);
        const uint32_t *at = sorted.corners;
        uint32_t *other = fem_map_at(&seen, fem_mix(fem_pair_key(at[0], at[1])) + at[2]);
        gone[f] = at[0] == at[1] || at[1] == at[2];
        if (*other != FEM_NONE && !gone[*other] && cancel(facets[f], facets[*other]))
            gone[f] = gone[*other] = true;
        *other = f;
    }
    size_t kept = 0;
    for (size_t f = 0; f < complex->facets.count; f++)
        if (!gone[f])
            facets[kept++] = facets[f];
    complex->facets.count = kept;
    fem_map_free(&seen);
    fem_free(gone);
}

/* Welds the ends of every edge up to `length` long, which removes tiny clusters that no single
 * collapse can. Drops the facets that then vanish or cancel. Returns whether anything changed. */
static bool weld_clusters(fem_complex *complex, double length)
{
    uint32_t *sets = fem_sets_new(complex->points.count);
    bool changed = false;
    for (size_t i = 0; i < 3 * complex->facets.count; i++) {
        const uint32_t *at = complex->facets.items[i / 3].corners;
        uint32_t a = at[i % 3], b = at[(i + 1) % 3];
        if (fem_distance(complex->points.items[a], complex->points.items[b]) <= length) {
            fem_sets_join(sets, a, b);
            changed = true;
        }
    }
    for (size_t i = 0; changed && i < 3 * complex->facets.count; i++) {
        uint32_t *corner = &complex->facets.items[i / 3].corners[i % 3];
        *corner = fem_sets_find(sets, *corner);
    }
    if (changed)
        drop_vanished(complex);
    fem_free(sets);
    return changed;
}

void fem_complex_clean_up(fem_complex *complex, fem_cleanup_limits limits)
{
    run_passes(complex, limits);
    if (limits.weld_length > 0 && weld_clusters(complex, WELD_SHARE * limits.weld_length))
        run_passes(complex, limits);
}
