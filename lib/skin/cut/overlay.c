/* The solid and the walls are two operands, treated alike: the facets of each are split by the
 * other, and the parts are labelled by the other's regions. */
#include "skin/cut/overlay.h"

#include "base/sets.h"
#include "skin/cut/predicates.h"
#include "skin/cut/triangulate.h"

/* Where an edge, taken from its lower point to its higher, passes through a facet of the other. */
typedef struct {
    double along;
    uint32_t facet, point, left, entered, next;
} crossing;

/* The intersection of two facets. Seen from the front of its own facet, sides[0] is on its left. */
typedef struct {
    fem_directed_edge edge;
    uint32_t sides[2], next;
} segment;

typedef struct operand {
    const fem_complex *complex;
    fem_exact_complex exact;
    const struct operand *other;
    uint32_t first_point; /* in the result */

    fem_map edges; /* to the first of a chain of crossings, in order along the edge */
    FEM_LIST(crossing) crossings;
    uint32_t *facet_segments; /* the first of a chain */
    FEM_LIST(segment) segments;

    uint32_t *point_zones; /* points joined by uncrossed edges */
    fem_winding *zone_windings;
} operand;

typedef struct {
    uint32_t label;
    fem_directed_edge edge;
} border;

typedef struct {
    operand solid, walls;
    fem_labels *labels;
    fem_complex result;

    /* Scratch for one facet. */
    FEM_LIST(border) borders;
    fem_indices passed;
    fem_directed_edges edges;
    fem_loops loops;
} overlay;

uint32_t fem_labels_part(fem_labels *labels, uint32_t parent, uint32_t side)
{
    if (parent == FEM_NONE)
        return FEM_NONE;
    uint32_t *label = fem_map_at(&labels->by_pair, fem_pair_key(parent, side));
    if (*label == FEM_NONE) {
        FEM_PUSH(labels->parents, parent);
        FEM_PUSH(labels->sides, side);
        *label = (uint32_t)labels->parents.count;
    }
    return *label;
}

void fem_labels_free(fem_labels *labels)
{
    fem_map_free(&labels->by_pair);
    fem_free(labels->parents.items);
    fem_free(labels->sides.items);
    *labels = (fem_labels){0};
}

static void start_operand(operand *own, const fem_complex *complex, fem_aabb box, int shift,
                          fem_complex *result)
{
    own->complex = complex;
    own->exact = fem_exact_complex_build(complex, box, shift);
    own->first_point = (uint32_t)result->points.count;
    own->facet_segments = FEM_NEW(uint32_t, complex->facets.count);
    for (size_t f = 0; f < complex->facets.count; f++)
        own->facet_segments[f] = FEM_NONE;
    for (size_t p = 0; p < complex->points.count; p++)
        fem_complex_add_point(result, complex->points.items[p]);
}

static void free_operand(operand *own)
{
    fem_exact_complex_free(&own->exact);
    fem_map_free(&own->edges);
    fem_free(own->crossings.items);
    fem_free(own->facet_segments);
    fem_free(own->segments.items);
    fem_free(own->point_zones);
    fem_free(own->zone_windings);
}

/* Returns the point of the crossing, which all facets on the edge share. */
static uint32_t add_crossing(operand *own, fem_complex *result, uint32_t low, uint32_t high,
                             crossing found)
{
    FEM_RESERVE(own->crossings, own->crossings.count + 1);
    uint32_t *link = fem_map_at(&own->edges, fem_pair_key(low, high));
    for (; *link != FEM_NONE && own->crossings.items[*link].along <= found.along;
         link = &own->crossings.items[*link].next)
        if (own->crossings.items[*link].facet == found.facet)
            return own->crossings.items[*link].point;
    const fem_vec3 *points = own->complex->points.items;
    found.point = fem_complex_add_point(
        result, fem_add_scaled(points[low], found.along, fem_sub(points[high], points[low])));
    found.next = *link;
    *link = (uint32_t)own->crossings.count;
    FEM_PUSH(own->crossings, found);
    return found.point;
}

/* Sets `*out` where an edge of `facet` comes out in front of `obstacle`, `*in` where one goes
 * in. */
static void intersect_edges(operand *own, fem_complex *result, uint32_t facet, uint32_t obstacle,
                            uint32_t *out, uint32_t *in)
{
    const uint32_t *corners = own->complex->facets.items[facet].corners;
    const fem_facet *met = &own->other->complex->facets.items[obstacle];
    for (int i = 0; i < 3; i++) {
        uint32_t from = corners[i], to = corners[(i + 1) % 3];
        uint32_t low = FEM_MIN(from, to), high = FEM_MAX(from, to);
        double along = 0;
        int way = fem_exact_intersect(&own->other->exact, obstacle, own->exact.points[low],
                                      own->exact.points[high], &along);
        if (way == 0)
            continue;
        crossing found = {
            along, obstacle, 0, fem_facet_region(met, way < 0), fem_facet_region(met, way > 0), 0};
        *((way > 0) == (from == low) ? out : in) = add_crossing(own, result, low, high, found);
    }
}

static void add_segment(operand *own, uint32_t facet, uint32_t obstacle, uint32_t from, uint32_t to)
{
    const fem_facet *met = &own->other->complex->facets.items[obstacle];
    FEM_PUSH(own->segments, (segment){{from, to},
                                      {fem_facet_region(met, 0), fem_facet_region(met, 1)},
                                      own->facet_segments[facet]});
    own->facet_segments[facet] = (uint32_t)own->segments.count - 1;
}

static void find_segments(overlay *work)
{
    fem_indices near = {0};
    for (uint32_t wall = 0; wall < work->walls.complex->facets.count; wall++) {
        fem_aabb box = fem_exact_aabb(&work->walls.exact, wall);
        fem_bvh_overlaps(&work->solid.exact.tree, box, &near);
        for (size_t i = 0; i < near.count; i++) {
            uint32_t facet = near.items[i], start = FEM_NONE, end = FEM_NONE;
            if (!fem_aabb_overlap(box, fem_exact_aabb(&work->solid.exact, facet)))
                continue;
            intersect_edges(&work->solid, &work->result, facet, wall, &start, &end);
            intersect_edges(&work->walls, &work->result, wall, facet, &end, &start);
            if (start == FEM_NONE || end == FEM_NONE)
                continue;
            add_segment(&work->solid, facet, wall, start, end);
            add_segment(&work->walls, wall, facet, end, start);
        }
    }
    fem_free(near.items);
}

/* Finds the other operand's winding numbers at each point, from a point whose label is known. */
static void find_windings(operand *own, fem_vec3 known, uint32_t known_label)
{
    const fem_complex *complex = own->complex;
    own->point_zones = fem_sets_new(complex->points.count);
    for (size_t f = 0; f < complex->facets.count; f++)
        for (int i = 0; i < 3; i++) {
            uint32_t a = complex->facets.items[f].corners[i];
            uint32_t b = complex->facets.items[f].corners[(i + 1) % 3];
            if (own->facet_segments[f] == FEM_NONE ||
                fem_map_get(&own->edges, fem_edge_key(a, b)) == FEM_NONE)
                fem_sets_join(own->point_zones, a, b);
        }
    size_t zone_count = fem_sets_number(own->point_zones, complex->points.count);
    bool *done = FEM_NEW(bool, zone_count);
    own->zone_windings = FEM_NEW(fem_winding, zone_count);
    for (size_t i = 0; i < 3 * complex->facets.count; i++) {
        uint32_t point = complex->facets.items[i / 3].corners[i % 3];
        uint32_t zone = own->point_zones[point];
        if (done[zone])
            continue;
        done[zone] = true;
        fem_winding_add(&own->zone_windings[zone], known_label, 1);
        fem_winding_advance(&own->other->exact, &own->zone_windings[zone],
                            fem_exact_round(&own->exact, known), own->exact.points[point]);
    }
    fem_free(done);
}

static void add_borders(overlay *work, const fem_winding *winding, uint32_t from, uint32_t to)
{
    for (uint32_t i = 0; i < winding->size; i++) {
        fem_directed_edge edge =
            winding->counts[i] > 0 ? (fem_directed_edge){from, to} : (fem_directed_edge){to, from};
        for (int32_t times = abs(winding->counts[i]); times > 0; times--)
            FEM_PUSH(work->borders, (border){winding->labels[i], edge});
    }
}

static void border_edge(overlay *work, const operand *own, uint32_t from, uint32_t to)
{
    work->passed.count = 0;
    for (uint32_t c = fem_map_get(&own->edges, fem_edge_key(from, to)); c != FEM_NONE;
         c = own->crossings.items[c].next)
        FEM_PUSH(work->passed, c);
    fem_winding winding = own->zone_windings[own->point_zones[from]];
    uint32_t at = own->first_point + from;
    int32_t sense = from < to ? 1 : -1;
    for (size_t i = 0; i < work->passed.count; i++) {
        const crossing *next =
            &own->crossings.items[work->passed.items[from < to ? i : work->passed.count - 1 - i]];
        add_borders(work, &winding, at, next->point);
        fem_winding_add(&winding, next->left, -sense);
        fem_winding_add(&winding, next->entered, sense);
        at = next->point;
    }
    add_borders(work, &winding, at, own->first_point + to);
}

/* The facet as it is in the result, where it lies in the other operand's region `label`. */
static fem_facet relabel(overlay *work, const operand *own, fem_facet facet, uint32_t label)
{
    for (int i = 0; i < 2; i++)
        facet.sides[i] = own == &work->solid ? fem_labels_part(work->labels, facet.sides[i], label)
                                             : fem_labels_part(work->labels, label, facet.sides[i]);
    return facet;
}

static void triangulate_borders(overlay *work, const operand *own, const fem_facet *facet)
{
    while (work->borders.count > 0) {
        uint32_t label = work->borders.items[0].label;
        size_t kept = 0;
        for (size_t i = 0; i < work->borders.count; i++)
            if (work->borders.items[i].label == label)
                FEM_PUSH(work->edges, work->borders.items[i].edge);
            else
                work->borders.items[kept++] = work->borders.items[i];
        work->borders.count = kept;
        fem_loops_trace(&work->loops, &work->edges);
        fem_loops_triangulate(&work->result, &work->loops, fem_facet_area(own->complex, facet),
                              relabel(work, own, *facet, label));
    }
}

static void split_facet(overlay *work, const operand *own, size_t index)
{
    const fem_facet *facet = &own->complex->facets.items[index];
    for (int i = 0; i < 3; i++)
        border_edge(work, own, facet->corners[i], facet->corners[(i + 1) % 3]);
    for (uint32_t s = own->facet_segments[index]; s != FEM_NONE; s = own->segments.items[s].next) {
        const segment *cut = &own->segments.items[s];
        if (cut->sides[0] != FEM_NONE)
            FEM_PUSH(work->borders, (border){cut->sides[0], cut->edge});
        if (cut->sides[1] != FEM_NONE)
            FEM_PUSH(work->borders, (border){cut->sides[1], {cut->edge.to, cut->edge.from}});
    }
    triangulate_borders(work, own, facet);
}

static void copy_facet(overlay *work, const operand *own, const fem_facet *facet)
{
    const fem_winding *winding = &own->zone_windings[own->point_zones[facet->corners[0]]];
    for (uint32_t i = 0; i < winding->size; i++) {
        bool forward = winding->counts[i] > 0;
        fem_facet copy = fem_facet_on(relabel(work, own, *facet, winding->labels[i]),
                                      own->first_point + facet->corners[0],
                                      own->first_point + facet->corners[forward ? 1 : 2],
                                      own->first_point + facet->corners[forward ? 2 : 1]);
        for (int32_t times = abs(winding->counts[i]); times > 0; times--)
            FEM_PUSH(work->result.facets, copy);
    }
}

static void add_operand(overlay *work, const operand *own)
{
    for (size_t f = 0; f < own->complex->facets.count; f++)
        if (own->facet_segments[f] == FEM_NONE)
            copy_facet(work, own, &own->complex->facets.items[f]);
        else
            split_facet(work, own, f);
}

void fem_overlay(fem_complex *solid, const fem_pattern *pattern, fem_labels *labels)
{
    const fem_complex *walls = &pattern->walls;
    fem_aabb box = fem_aabb_union(fem_aabb_of(solid->points.items, solid->points.count),
                                  fem_aabb_of(walls->points.items, walls->points.count));
    box = fem_aabb_include(box, pattern->anchor);
    fem_vec3 outside = fem_aabb_centre(box);
    outside.x += fem_aabb_diagonal(box);
    box = fem_aabb_include(box, outside);

    overlay work = {.labels = labels};
    work.solid.other = &work.walls;
    work.walls.other = &work.solid;
    start_operand(&work.solid, solid, box, 1, &work.result);
    start_operand(&work.walls, walls, box, -1, &work.result);
    find_segments(&work);
    find_windings(&work.solid, pattern->anchor, pattern->anchor_label);
    find_windings(&work.walls, outside, FEM_NONE);
    add_operand(&work, &work.solid);
    add_operand(&work, &work.walls);

    free_operand(&work.solid);
    free_operand(&work.walls);
    fem_free(work.borders.items);
    fem_free(work.passed.items);
    fem_free(work.edges.items);
    fem_loops_free(&work.loops);
    fem_complex_free(solid);
    *solid = work.result;
}
