#include "skin/cut/complex.h"

#include "base/map.h"

void fem_complex_free(fem_complex *complex)
{
    fem_free(complex->points.items);
    fem_free(complex->facets.items);
    *complex = (fem_complex){0};
}

uint32_t fem_complex_add_point(fem_complex *complex, fem_vec3 point)
{
    FEM_PUSH(complex->points, point);
    return (uint32_t)complex->points.count - 1;
}

void fem_complex_drop_unused(fem_complex *complex)
{
    uint32_t *numbers = FEM_NEW(uint32_t, complex->points.count), kept = 0;
    for (size_t i = 0; i < 3 * complex->facets.count; i++)
        numbers[complex->facets.items[i / 3].corners[i % 3]] = 1;
    for (size_t p = 0; p < complex->points.count; p++)
        if (numbers[p]) {
            complex->points.items[kept] = complex->points.items[p];
            numbers[p] = kept++;
        }
    complex->points.count = kept;
    for (size_t i = 0; i < 3 * complex->facets.count; i++) {
        uint32_t *corner = &complex->facets.items[i / 3].corners[i % 3];
        *corner = numbers[*corner];
    }
    fem_free(numbers);
}

static int longest_side(const fem_complex *complex, const fem_facet *facet, double *length)
{
    int longest = 0;
    *length = 0;
    for (int i = 0; i < 3; i++) {
        double side = fem_distance(fem_facet_corner(complex, facet, i),
                                   fem_facet_corner(complex, facet, (i + 1) % 3));
        if (side > *length) {
            *length = side;
            longest = i;
        }
    }
    return longest;
}

/* Longest-edge bisection. It depends on the edge alone, so the result is conforming. */
void fem_complex_refine(fem_complex *complex, double longest, fem_aabb within)
{
    fem_facet *coarse = complex->facets.items;
    size_t coarse_count = complex->facets.count;
    FEM_LIST(fem_facet) waiting = {0};
    fem_map middles = {0};
    complex->facets.items = NULL;
    complex->facets.count = complex->facets.capacity = 0;
    for (size_t next = 0; next < coarse_count || waiting.count > 0;) {
        fem_facet facet = waiting.count > 0 ? waiting.items[--waiting.count] : coarse[next++];
        if (!fem_aabb_overlap(fem_facet_box(complex, &facet), within))
            continue;
        double length = 0;
        int side = longest_side(complex, &facet, &length);
        if (length <= longest) {
            FEM_PUSH(complex->facets, facet);
            continue;
        }
        uint32_t a = facet.corners[side], b = facet.corners[(side + 1) % 3];
        uint32_t c = facet.corners[(side + 2) % 3];
        uint32_t *middle = fem_map_at(&middles, fem_edge_key(a, b));
        if (*middle == FEM_NONE)
            *middle = fem_complex_add_point(
                complex,
                fem_scale(fem_add(complex->points.items[a], complex->points.items[b]), 0.5));
        FEM_PUSH(waiting, fem_facet_on(facet, *middle, b, c));
        FEM_PUSH(waiting, fem_facet_on(facet, a, *middle, c));
    }
    fem_map_free(&middles);
    fem_free(waiting.items);
    fem_free(coarse);
}
