#include "cut/crossing.h"

static const double RANGE = 0x1p39;
static const double BOX_SLACK = 16; /* whole numbers: far above the rounding of a slab test */

__extension__ typedef __int128 wide;

typedef struct {
    wide at[3];
} wide_vec;

fem_vec3 fem_target_round(const fem_target *target, fem_vec3 point)
{
    fem_vec3 scaled = fem_scale(fem_sub(point, target->origin), target->scale);
    return fem_vec(rint(scaled.x), rint(scaled.y), rint(scaled.z));
}

fem_box fem_target_box(const fem_target *target, size_t facet)
{
    fem_box box = fem_box_empty();
    for (int i = 0; i < 3; i++)
        box = fem_box_include(box, target->points[target->complex->facets.items[facet].corners[i]]);
    return box;
}

fem_target fem_target_build(const fem_complex *complex, fem_box box, int shift)
{
    double size = fem_length(fem_box_size(box));
    fem_target target = {.complex = complex,
                         .origin = box.low,
                         .scale = size > 0 ? RANGE / size : 1,
                         .shift = shift,
                         .points = FEM_NEW(fem_vec3, complex->points.count)};
    for (size_t p = 0; p < complex->points.count; p++)
        target.points[p] = fem_target_round(&target, complex->points.items[p]);
    fem_box *boxes = FEM_NEW(fem_box, complex->facets.count);
    for (size_t f = 0; f < complex->facets.count; f++)
        boxes[f] = fem_target_box(&target, f);
    target.tree = fem_tree_build(boxes, complex->facets.count);
    free(boxes);
    return target;
}

void fem_target_free(fem_target *target)
{
    free(target->points);
    fem_tree_free(&target->tree);
    *target = (fem_target){0};
}

static wide_vec exact_cross(fem_vec3 a, fem_vec3 b)
{
    wide_vec product;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        product.at[i] =
            (wide)(int64_t)a.at[j] * (int64_t)b.at[k] - (wide)(int64_t)a.at[k] * (int64_t)b.at[j];
    }
    return product;
}

static wide exact_dot(const wide_vec *a, fem_vec3 b)
{
    return a->at[0] * (int64_t)b.x + a->at[1] * (int64_t)b.y + a->at[2] * (int64_t)b.z;
}

/* The sign of value + shift * slope . (e, e^2, e^3). */
static int shifted_sign(wide value, const wide_vec *slope, int shift)
{
    for (int i = 0; i < 3 && value == 0; i++)
        value = shift * slope->at[i];
    return (value > 0) - (value < 0);
}

int fem_target_cross(const fem_target *target, size_t facet, fem_vec3 from, fem_vec3 to,
                     double *along)
{
    const uint32_t *corners = target->complex->facets.items[facet].corners;
    fem_vec3 at[3] = {target->points[corners[0]], target->points[corners[1]],
                      target->points[corners[2]]};
    wide_vec normal = exact_cross(fem_sub(at[1], at[0]), fem_sub(at[2], at[0]));
    wide first = exact_dot(&normal, fem_sub(from, at[0]));
    wide last = exact_dot(&normal, fem_sub(to, at[0]));
    int way = shifted_sign(last, &normal, target->shift);
    if (way == shifted_sign(first, &normal, target->shift))
        return 0;
    for (int i = 0; i < 3; i++) {
        wide_vec across = exact_cross(fem_sub(to, from), fem_sub(at[(i + 1) % 3], at[i]));
        if (shifted_sign(exact_dot(&across, fem_sub(from, at[i])), &across, target->shift) != way)
            return 0;
    }
    *along = (double)first / (double)(first - last);
    return way;
}

void fem_wraps_add(fem_wraps *wraps, uint32_t label, int32_t count)
{
    uint32_t i = 0;
    while (i < wraps->size && wraps->labels[i] != label)
        i++;
    if (label == FEM_NONE || i == FEM_MOST_WRAPS)
        return;
    if (i == wraps->size) {
        wraps->labels[wraps->size++] = label;
        wraps->counts[i] = 0;
    }
    wraps->counts[i] += count;
    if (wraps->counts[i] == 0) {
        wraps->labels[i] = wraps->labels[--wraps->size];
        wraps->counts[i] = wraps->counts[wraps->size];
    }
}

uint32_t fem_wraps_label(const fem_wraps *wraps)
{
    uint32_t best = 0;
    for (uint32_t i = 1; i < wraps->size; i++)
        if (wraps->counts[i] > wraps->counts[best])
            best = i;
    return wraps->size > 0 ? wraps->labels[best] : FEM_NONE;
}

static bool passes_box(fem_box box, fem_vec3 from, fem_vec3 step)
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
} passage;

static int by_along(const void *a, const void *b)
{
    double first = ((const passage *)a)->along, second = ((const passage *)b)->along;
    return (first > second) - (first < second);
}

/* Taking the walls in order keeps the number of labels in hand small. */
void fem_target_travel(const fem_target *target, fem_wraps *wraps, fem_vec3 from, fem_vec3 to)
{
    FEM_LIST(passage) passages = {0};
    uint32_t stack[FEM_TREE_DEPTH] = {0};
    for (size_t depth = target->tree.node_count > 0; depth > 0;) {
        const fem_tree_node *node = &target->tree.nodes[stack[--depth]];
        if (!passes_box(node->box, from, fem_sub(to, from)))
            continue;
        if (node->count == 0) {
            stack[depth++] = node->first;
            stack[depth++] = node->first + 1;
        }
        for (uint32_t i = 0; i < node->count; i++) {
            uint32_t facet = target->tree.items[node->first + i];
            const fem_facet *met = &target->complex->facets.items[facet];
            double along = 0;
            int way = fem_target_cross(target, facet, from, to, &along);
            if (way != 0)
                FEM_PUSH(passages, (passage){along, fem_facet_region(met, way < 0),
                                             fem_facet_region(met, way > 0)});
        }
    }
    if (passages.count > 1)
        qsort(passages.items, passages.count, sizeof(passage), by_along);
    for (size_t i = 0; i < passages.count; i++) {
        fem_wraps_add(wraps, passages.items[i].left, -1);
        fem_wraps_add(wraps, passages.items[i].entered, 1);
    }
    free(passages.items);
}

void fem_pattern_locate(const fem_pattern *pattern, const fem_vec3 *points, size_t count,
                        uint32_t *labels)
{
    const fem_complex *walls = &pattern->walls;
    fem_box box = fem_box_join(fem_box_of(walls->points.items, walls->points.count),
                               fem_box_include(fem_box_of(points, count), pattern->anchor));
    fem_target target = fem_target_build(walls, box, 1);
    fem_wraps wraps = {0};
    fem_wraps_add(&wraps, pattern->anchor_label, 1);
    fem_vec3 from = fem_target_round(&target, pattern->anchor);
    for (size_t i = 0; i < count; i++) {
        fem_vec3 to = fem_target_round(&target, points[i]);
        fem_target_travel(&target, &wraps, from, to);
        labels[i] = fem_wraps_label(&wraps);
        from = to;
    }
    fem_target_free(&target);
}
