#include "skin/cut/predicates.h"

static const double RANGE = 0x1p39;
static const double BOX_SLACK = 16; /* whole numbers: far above the rounding of a slab test */

__extension__ typedef __int128 int128;

typedef struct {
    int128 at[3];
} int128_vec3;

fem_vec3 fem_exact_round(const fem_exact_complex *exact, fem_vec3 point)
{
    fem_vec3 scaled = fem_scale(fem_sub(point, exact->origin), exact->scale);
    return fem_vec(rint(scaled.x), rint(scaled.y), rint(scaled.z));
}

fem_aabb fem_exact_aabb(const fem_exact_complex *exact, size_t facet)
{
    fem_aabb box = fem_aabb_empty();
    for (int i = 0; i < 3; i++)
        box = fem_aabb_include(box, exact->points[exact->complex->facets.items[facet].corners[i]]);
    return box;
}

fem_exact_complex fem_exact_complex_build(const fem_complex *complex, fem_aabb box, int shift)
{
    double size = fem_aabb_diagonal(box);
    fem_exact_complex exact = {.complex = complex,
                               .origin = box.low,
                               .scale = size > 0 ? RANGE / size : 1,
                               .shift = shift,
                               .points = FEM_NEW(fem_vec3, complex->points.count)};
    for (size_t p = 0; p < complex->points.count; p++)
        exact.points[p] = fem_exact_round(&exact, complex->points.items[p]);
    fem_aabb *boxes = FEM_NEW(fem_aabb, complex->facets.count);
    for (size_t f = 0; f < complex->facets.count; f++)
        boxes[f] = fem_exact_aabb(&exact, f);
    exact.tree = fem_bvh_build(boxes, complex->facets.count);
    fem_free(boxes);
    return exact;
}

void fem_exact_complex_free(fem_exact_complex *exact)
{
    fem_free(exact->points);
    fem_bvh_free(&exact->tree);
    *exact = (fem_exact_complex){0};
}

static int128_vec3 exact_cross(fem_vec3 a, fem_vec3 b)
{
    int128_vec3 product;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        product.at[i] = (int128)(int64_t)a.at[j] * (int64_t)b.at[k] -
                        (int128)(int64_t)a.at[k] * (int64_t)b.at[j];
    }
    return product;
}

static int128 exact_dot(const int128_vec3 *a, fem_vec3 b)
{
    return a->at[0] * (int64_t)b.x + a->at[1] * (int64_t)b.y + a->at[2] * (int64_t)b.z;
}

/* The sign of value + shift * slope . (e, e^2, e^3). */
static int shifted_sign(int128 value, const int128_vec3 *slope, int shift)
{
    for (int i = 0; i < 3 && value == 0; i++)
        value = shift * slope->at[i];
    return (value > 0) - (value < 0);
}

int fem_exact_intersect(const fem_exact_complex *exact, size_t facet, fem_vec3 from, fem_vec3 to,
                        double *along)
{
    const uint32_t *corners = exact->complex->facets.items[facet].corners;
    fem_vec3 at[3] = {exact->points[corners[0]], exact->points[corners[1]],
                      exact->points[corners[2]]};
    int128_vec3 normal = exact_cross(fem_sub(at[1], at[0]), fem_sub(at[2], at[0]));
    int128 first = exact_dot(&normal, fem_sub(from, at[0]));
    int128 last = exact_dot(&normal, fem_sub(to, at[0]));
    int way = shifted_sign(last, &normal, exact->shift);
    if (way == shifted_sign(first, &normal, exact->shift))
        return 0;
    for (int i = 0; i < 3; i++) {
        int128_vec3 across = exact_cross(fem_sub(to, from), fem_sub(at[(i + 1) % 3], at[i]));
        if (shifted_sign(exact_dot(&across, fem_sub(from, at[i])), &across, exact->shift) != way)
            return 0;
    }
    *along = (double)first / (double)(first - last);
    return way;
}

void fem_winding_add(fem_winding *winding, uint32_t label, int32_t count)
{
    uint32_t i = 0;
    while (i < winding->size && winding->labels[i] != label)
        i++;
    if (label == FEM_NONE || i == FEM_MAX_WINDING_LABELS)
        return;
    if (i == winding->size) {
        winding->labels[winding->size++] = label;
        winding->counts[i] = 0;
    }
    winding->counts[i] += count;
    if (winding->counts[i] == 0) {
        winding->labels[i] = winding->labels[--winding->size];
        winding->counts[i] = winding->counts[winding->size];
    }
}

/* The label with the largest winding number, or FEM_NONE. */
static uint32_t dominant_label(const fem_winding *winding)
{
    uint32_t best = 0;
    for (uint32_t i = 1; i < winding->size; i++)
        if (winding->counts[i] > winding->counts[best])
            best = i;
    return winding->size > 0 ? winding->labels[best] : FEM_NONE;
}

static bool passes_box(fem_aabb box, fem_vec3 from, fem_vec3 step)
{
    double enter = 0, leave = 1;
    for (int i = 0; i < 3; i++) {
        double low = box.low.at[i] - BOX_SLACK - from.at[i];
        double high = box.high.at[i] + BOX_SLACK - from.at[i];
        if (step.at[i] == 0) {
            if (low > 0 || high < 0)
                return false;
            continue;
        }
        enter = fem_max(enter, (step.at[i] > 0 ? low : high) / step.at[i]);
        leave = fem_min(leave, (step.at[i] > 0 ? high : low) / step.at[i]);
    }
    return enter <= leave;
}

typedef struct {
    double along;
    uint32_t left, entered;
} crossing;

static int by_along(const void *a, const void *b)
{
    double first = ((const crossing *)a)->along, second = ((const crossing *)b)->along;
    return (first > second) - (first < second);
}

/* Applying the crossings in order along the segment keeps the number of labels small. */
void fem_winding_advance(const fem_exact_complex *exact, fem_winding *winding, fem_vec3 from,
                         fem_vec3 to)
{
    FEM_LIST(crossing) crossings = {0};
    uint32_t stack[FEM_BVH_DEPTH] = {0};
    for (size_t depth = exact->tree.node_count > 0; depth > 0;) {
        const fem_bvh_node *node = &exact->tree.nodes[stack[--depth]];
        if (!passes_box(node->box, from, fem_sub(to, from)))
            continue;
        if (node->count == 0) {
            stack[depth++] = node->first;
            stack[depth++] = node->first + 1;
        }
        for (uint32_t i = 0; i < node->count; i++) {
            uint32_t facet = exact->tree.items[node->first + i];
            const fem_facet *met = &exact->complex->facets.items[facet];
            double along = 0;
            int way = fem_exact_intersect(exact, facet, from, to, &along);
            if (way != 0)
                FEM_PUSH(crossings, (crossing){along, fem_facet_region(met, way < 0),
                                               fem_facet_region(met, way > 0)});
        }
    }
    if (crossings.count > 1)
        qsort(crossings.items, crossings.count, sizeof(crossing), by_along);
    for (size_t i = 0; i < crossings.count; i++) {
        fem_winding_add(winding, crossings.items[i].left, -1);
        fem_winding_add(winding, crossings.items[i].entered, 1);
    }
    fem_free(crossings.items);
}

void fem_pattern_locate(const fem_pattern *pattern, const fem_vec3 *points, size_t count,
                        uint32_t *labels)
{
    const fem_complex *walls = &pattern->walls;
    fem_aabb box = fem_aabb_union(fem_aabb_of(walls->points.items, walls->points.count),
                                  fem_aabb_include(fem_aabb_of(points, count), pattern->anchor));
    fem_exact_complex exact = fem_exact_complex_build(walls, box, 1);
    fem_winding winding = {0};
    fem_winding_add(&winding, pattern->anchor_label, 1);
    fem_vec3 from = fem_exact_round(&exact, pattern->anchor);
    for (size_t i = 0; i < count; i++) {
        fem_vec3 to = fem_exact_round(&exact, points[i]);
        fem_winding_advance(&exact, &winding, from, to);
        labels[i] = dominant_label(&winding);
        from = to;
    }
    fem_exact_complex_free(&exact);
}
