#include "skin/cut/weld.h"

#include "base/map.h"
#include "base/random.h"
#include "base/sets.h"

#include <string.h>

/* The same facet with its corners in rising order, and its sides exchanged if that turns it over.
 */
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

/* A lid does not cancel the facet that it lies on, which is to be seen. */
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
    free(gone);
}

bool fem_complex_weld(fem_complex *complex, double minute)
{
    uint32_t *sets = fem_sets_new(complex->points.count);
    bool changed = false;
    for (size_t i = 0; i < 3 * complex->facets.count; i++) {
        const uint32_t *at = complex->facets.items[i / 3].corners;
        uint32_t a = at[i % 3], b = at[(i + 1) % 3];
        if (fem_distance(complex->points.items[a], complex->points.items[b]) <= minute) {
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
    free(sets);
    return changed;
}
