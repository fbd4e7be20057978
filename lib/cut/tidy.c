#include "cut/tidy.h"

#include "base/sets.h"

enum { MOST_PASSES = 24 };
static const double FAIR_SHAPE = 0.3;   /* a collapse may make a facet this poor, but no poorer */
static const double LEAST_COSINE = 0.7; /* of the angle by which a change may turn a facet */
static const double NOISE = 1e-5;       /* a facet of a poorer shape has no normal to speak of */

typedef struct {
    fem_complex *complex;
    fem_tidying limits;
    fem_groups around; /* each point's corners, as 3 * facet + corner */
    bool *stale;       /* points whose group is out of date */
    bool *dead;        /* facets */
} tidying;

static bool has_corner(const fem_facet *facet, uint32_t point)
{
    return facet->corners[0] == point || facet->corners[1] == point || facet->corners[2] == point;
}

static bool same_wall(const fem_facet *a, const fem_facet *b)
{
    return (a->sides[0] == b->sides[0] && a->sides[1] == b->sides[1]) ||
           (a->sides[0] == b->sides[1] && a->sides[1] == b->sides[0]);
}

static double shape_of(const fem_complex *complex, const fem_facet *facet)
{
    return fem_triangle_shape(fem_facet_corner(complex, facet, 0),
                              fem_facet_corner(complex, facet, 1),
                              fem_facet_corner(complex, facet, 2));
}

static double gap(const tidying *work, uint32_t a, uint32_t b)
{
    return fem_distance(work->complex->points.items[a], work->complex->points.items[b]);
}

/* The next living facet at `point`, or NULL. `*cursor` starts at 0. */
static fem_facet *next_at(const tidying *work, uint32_t point, uint32_t *cursor)
{
    while (work->around.start[point] + *cursor < work->around.start[point + 1]) {
        uint32_t facet = work->around.members[work->around.start[point] + (*cursor)++] / 3;
        if (!work->dead[facet])
            return &work->complex->facets.items[facet];
    }
    return NULL;
}

/* Whether some facet has the corners a, b and c, and is on the same wall as `like`, if given. */
static bool facet_exists(const tidying *work, uint32_t a, uint32_t b, uint32_t c,
                         const fem_facet *like)
{
    uint32_t cursor = 0;
    for (const fem_facet *facet; (facet = next_at(work, a, &cursor));)
        if (has_corner(facet, b) && has_corner(facet, c) && (!like || same_wall(facet, like)))
            return true;
    return false;
}

static bool is_open_edge(const tidying *work, const fem_facet *own, uint32_t a, uint32_t b)
{
    uint32_t cursor = 0;
    for (const fem_facet *facet; (facet = next_at(work, a, &cursor));)
        if (facet != own && has_corner(facet, b))
            return false;
    return true;
}

/* Two points may merge only if each neighbour of both makes a facet with them: else separate edges
 * would fuse. A point on an open border stays. */
static bool stays_manifold(const tidying *work, uint32_t from, uint32_t to)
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

/* How far the collapse would move the surface, or HUGE_VAL if it would spoil it. A point on a seam
 * can only slide along the seam. */
static double collapse_error(const tidying *work, uint32_t from, uint32_t to)
{
    const fem_complex *complex = work->complex;
    fem_vec3 step = fem_sub(complex->points.items[to], complex->points.items[from]);
    double error = 0, worst_before = FAIR_SHAPE, worst_after = 1;
    bool minute = fem_length(step) <= work->limits.minute;
    uint32_t cursor = 0;
    if (from < work->limits.fixed_count)
        return HUGE_VAL;
    for (const fem_facet *facet; (facet = next_at(work, from, &cursor));) {
        double shape = shape_of(complex, facet);
        worst_before = fem_min(worst_before, shape);
        if (has_corner(facet, to))
            continue;
        fem_facet moved = *facet;
        for (int i = 0; i < 3; i++)
            if (moved.corners[i] == from)
                moved.corners[i] = to;
            else if (gap(work, moved.corners[i], to) > work->limits.longest)
                return HUGE_VAL;
        fem_vec3 normal = fem_unit(fem_facet_area(complex, facet));
        if (!facet_exists(work, from, to, to, facet) ||
            (!minute && shape > NOISE &&
             fem_dot(normal, fem_unit(fem_facet_area(complex, &moved))) < LEAST_COSINE))
            return HUGE_VAL;
        error = fem_max(error, fabs(fem_dot(normal, step)));
        worst_after = fem_min(worst_after, shape_of(complex, &moved));
    }
    bool harmless = worst_after >= worst_before || minute;
    return harmless && error <= work->limits.tolerance && stays_manifold(work, from, to) ? error
                                                                                         : HUGE_VAL;
}

static bool try_collapse(tidying *work, uint32_t a, uint32_t b)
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
        for (int i = 0; i < 3; i++)
            facet->corners[i] = facet->corners[i] == from ? to : facet->corners[i];
    }
    work->stale[from] = work->stale[to] = true;
    return true;
}

/* The only other facet on the edge a, b, if it continues the same wall. */
static fem_facet *across(const tidying *work, const fem_facet *own, uint32_t a, uint32_t b)
{
    fem_facet *found = NULL;
    uint32_t cursor = 0;
    for (fem_facet *facet; (facet = next_at(work, a, &cursor));)
        if (facet != own && has_corner(facet, b)) {
            if (found || facet->sides[0] != own->sides[0] || facet->sides[1] != own->sides[1])
                return NULL;
            found = facet;
        }
    for (int i = 0; found && i < 3; i++)
        if (found->corners[i] == b && found->corners[(i + 1) % 3] == a)
            return found;
    return NULL;
}

/* Removes a facet whose corner c lies close over its side a, b: the facet beyond is split at c. */
static bool try_flip(tidying *work, fem_facet *facet, int side)
{
    const fem_complex *complex = work->complex;
    uint32_t a = facet->corners[side], b = facet->corners[(side + 1) % 3];
    uint32_t c = facet->corners[(side + 2) % 3];
    double base = gap(work, a, b);
    if (work->stale[a] || work->stale[b] || work->stale[c] ||
        6 * fem_length(fem_facet_area(complex, facet)) >= work->limits.shortest * base ||
        base < gap(work, b, c) || base < gap(work, c, a))
        return false;
    fem_facet *beyond = across(work, facet, a, b);
    uint32_t d = beyond ? beyond->corners[0] ^ beyond->corners[1] ^ beyond->corners[2] ^ a ^ b : c;
    if (!beyond || work->stale[d] || facet_exists(work, c, d, d, NULL))
        return false;
    fem_facet parts[2] = {fem_facet_on(*beyond, c, a, d), fem_facet_on(*beyond, d, b, c)};
    fem_vec3 normal = fem_unit(fem_facet_area(complex, beyond));
    fem_vec3 arm = fem_sub(complex->points.items[c], complex->points.items[a]);
    double worst = fem_min(shape_of(complex, facet), shape_of(complex, beyond));
    for (int i = 0; i < 2; i++)
        if (shape_of(complex, &parts[i]) <= worst ||
            fem_dot(normal, fem_unit(fem_facet_area(complex, &parts[i]))) < LEAST_COSINE)
            return false;
    if (fabs(fem_dot(normal, arm)) > work->limits.tolerance)
        return false;
    *facet = parts[0];
    *beyond = parts[1];
    work->stale[a] = work->stale[b] = work->stale[c] = work->stale[d] = true;
    return true;
}

static bool is_slight(const tidying *work, const fem_facet *facet)
{
    const uint32_t *at = facet->corners;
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
    free(points);
    return groups;
}

static bool tidy_once(fem_complex *complex, fem_tidying limits)
{
    tidying work = {complex, limits, corners_by_point(complex),
                    FEM_NEW(bool, complex->points.count), FEM_NEW(bool, complex->facets.count)};
    bool changed = false;
    for (size_t f = 0; f < complex->facets.count; f++) {
        fem_facet *facet = &complex->facets.items[f];
        bool done = work.dead[f] || !is_slight(&work, facet);
        for (int i = 0; i < 3 && !done; i++)
            changed |= done = try_collapse(&work, facet->corners[i], facet->corners[(i + 1) % 3]);
        for (int i = 0; i < 3 && !done; i++)
            changed |= done = try_flip(&work, facet, i);
    }
    size_t kept = 0;
    for (size_t f = 0; f < complex->facets.count; f++)
        if (!work.dead[f])
            complex->facets.items[kept++] = complex->facets.items[f];
    complex->facets.count = kept;
    fem_groups_free(&work.around);
    free(work.stale);
    free(work.dead);
    return changed;
}

void fem_complex_tidy(fem_complex *complex, fem_tidying limits)
{
    for (int pass = 0; pass < MOST_PASSES && tidy_once(complex, limits);)
        pass++;
}
