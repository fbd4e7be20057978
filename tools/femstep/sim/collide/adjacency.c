#include "collide/adjacency.h"

#include "base/random.h"
#include "base/sets.h"

/* Vertices closer than this fraction of the surface's size are welded, which allows for positions
 * that were computed separately for each patch. */
static const double WELD_DISTANCE = 1e-9;

/* Two triangles folded closer than this [rad] are the sides of a crack, not of a sharp edge. */
static const double CLOSED_ANGLE = 1e-5;

/* A surface whose holes come to less than this fraction of its area still encloses a solid. */
static const double HOLE_SHARE = 1e-5;

static uint64_t cell_key(fem_vec3 point, fem_vec3 low, double cell)
{
    uint64_t key = 0;
    /* The offset keeps round coordinates away from the loops of the grid cells. */
    for (int axis = 0; axis < 3; axis++)
        key = fem_mix(key + (uint64_t)llrint((point.at[axis] - low.at[axis]) / cell + 0.137)) + 1;
    return key;
}

/* For each vertex in use, the first one found at the same position. */
static uint32_t *merge_vertices(const fem_vec3 *points, size_t vertex_count,
                                const uint32_t *corners, size_t corner_count)
{
    fem_aabb box = fem_aabb_empty();
    for (size_t i = 0; i < corner_count; i++)
        box = fem_aabb_include(box, points[corners[i]]);
    double cell = fem_max(WELD_DISTANCE * fem_length(fem_aabb_size(box)), 1e-300);

    size_t size = 16;
    while (size < 2 * FEM_MIN(vertex_count, corner_count))
        size *= 2;
    struct slot {
        uint64_t key;
        uint32_t vertex; /* plus one; 0 in an empty slot */
    } *table = FEM_NEW(struct slot, size);
    uint32_t *merged = FEM_NEW(uint32_t, vertex_count);
    bool *seen = FEM_NEW(bool, vertex_count);
    for (size_t i = 0; i < corner_count; i++) {
        uint32_t vertex = corners[i];
        if (seen[vertex])
            continue;
        uint64_t key = cell_key(points[vertex], box.low, cell);
        size_t at = key & (size - 1);
        while (table[at].vertex && table[at].key != key)
            at = (at + 1) & (size - 1);
        if (!table[at].vertex)
            table[at] = (struct slot){key, vertex + 1};
        merged[vertex] = table[at].vertex - 1;
        seen[vertex] = true;
    }
    fem_free(seen);
    fem_free(table);
    return merged;
}

typedef struct {
    const fem_vec3 *points;
    const uint32_t *corners, *starts; /* by half-edge: its first vertex, as given and as welded */
    const uint32_t *twins;
    fem_groups leaving; /* half-edges by welded vertex */
} welding;

/* The angle through the solid from the triangle of `from` to that of `to`, in (0, 2 pi]. */
static double inner_angle(const welding *s, uint32_t from, uint32_t to)
{
    uint32_t next = sim_half_edge_next(from);
    fem_vec3 start = s->points[s->corners[from]];
    fem_vec3 along = fem_unit(fem_sub(s->points[s->corners[next]], start));
    fem_vec3 own = fem_sub(s->points[s->corners[sim_half_edge_next(next)]], start);
    fem_vec3 other =
        fem_sub(s->points[s->corners[sim_half_edge_next(sim_half_edge_next(to))]], start);
    fem_vec3 normal = fem_cross(along, own), inward = fem_cross(normal, along);
    double angle = atan2(-fem_dot(other, normal), fem_dot(other, inward));
    return angle < CLOSED_ANGLE ? angle + 2 * FEM_PI : angle;
}

static uint32_t find_twin(const welding *s, uint32_t half_edge)
{
    uint32_t from = s->starts[half_edge], to = s->starts[sim_half_edge_next(half_edge)];
    uint32_t best = FEM_NONE;
    for (uint32_t i = s->leaving.start[to]; i < s->leaving.start[to + 1]; i++) {
        uint32_t back = s->leaving.members[i];
        if (s->starts[sim_half_edge_next(back)] != from || s->twins[back] != FEM_NONE)
            continue;
        if (best == FEM_NONE || inner_angle(s, half_edge, back) < inner_angle(s, half_edge, best))
            best = back;
    }
    return best;
}

/* A hole is measured by its boundary's vector area, so a slit at a T-junction counts as none. */
static bool is_open(const welding *s, size_t half_edge_count, size_t vertex_count)
{
    uint32_t *loops = NULL;
    for (uint32_t h = 0; h < half_edge_count; h++)
        if (s->twins[h] == FEM_NONE) {
            loops = loops ? loops : fem_sets_new(vertex_count);
            fem_sets_join(loops, s->starts[h], s->starts[sim_half_edge_next(h)]);
        }
    if (!loops)
        return false;
    fem_vec3 *spans = FEM_NEW(fem_vec3, vertex_count);
    double area = 0, holes = 0;
    for (uint32_t h = 0; h < half_edge_count; h++) {
        uint32_t loop = s->twins[h] == FEM_NONE ? fem_sets_find(loops, s->starts[h]) : FEM_NONE;
        fem_vec3 a = s->points[s->starts[h]], b = s->points[s->starts[sim_half_edge_next(h)]];
        if (loop != FEM_NONE)
            spans[loop] =
                fem_add(spans[loop], fem_cross(fem_sub(a, s->points[loop]), fem_sub(b, a)));
        if (h % 3 == 0)
            area += fem_length(fem_cross(fem_sub(b, a), fem_sub(s->points[s->starts[h + 2]], a)));
    }
    for (size_t v = 0; v < vertex_count; v++)
        holes += fem_length(spans[v]);
    fem_free(spans);
    fem_free(loops);
    return holes > HOLE_SHARE * area;
}

/* The half-edge on the back of a triangle that runs against one on its front. */
static uint32_t back_half_edge(uint32_t half_edge, uint32_t half_edge_count)
{
    return half_edge_count + half_edge - half_edge % 3 + 2 - half_edge % 3;
}

/* Adds a back to each triangle, which makes a sheet a closed surface of zero thickness. */
static void add_backs(sim_adjacency *s)
{
    uint32_t count = (uint32_t)(3 * s->triangle_count);
    s->corners = fem_resize(s->corners, 2 * (size_t)count, sizeof *s->corners);
    s->twins = fem_resize(s->twins, 2 * (size_t)count, sizeof *s->twins);
    for (uint32_t h = 0; h < count; h++) {
        uint32_t back = back_half_edge(h, count);
        s->corners[back] = s->corners[sim_half_edge_next(h)];
        s->twins[back] = s->twins[h] == FEM_NONE ? h : back_half_edge(s->twins[h], count);
        if (s->twins[h] == FEM_NONE)
            s->twins[h] = back;
    }
    s->triangle_count *= 2;
    s->sheet = true;
}

sim_adjacency sim_adjacency_build(const fem_vec3 *points, size_t vertex_count,
                                  const uint32_t (*triangles)[3], size_t triangle_count,
                                  bool is_solid)
{
    uint32_t *merged =
        merge_vertices(points, vertex_count, (const uint32_t *)triangles, 3 * triangle_count);
    uint32_t *starts = FEM_NEW(uint32_t, 3 * triangle_count), count = 0;
    sim_adjacency result = {.corners = FEM_NEW(uint32_t, 3 * triangle_count),
                            .twins = FEM_NEW(uint32_t, 3 * triangle_count)};
    for (size_t t = 0; t < triangle_count; t++) {
        const uint32_t *v = triangles[t];
        if (merged[v[0]] == merged[v[1]] || merged[v[1]] == merged[v[2]] ||
            merged[v[2]] == merged[v[0]])
            continue;
        for (int k = 0; k < 3; k++, count++) {
            result.corners[count] = v[k];
            result.twins[count] = FEM_NONE;
            starts[count] = merged[v[k]];
        }
    }
    result.triangle_count = count / 3;

    welding s = {points, result.corners, starts, result.twins,
                 fem_groups_by_label(starts, count, vertex_count)};
    for (uint32_t h = 0; h < count; h++) {
        uint32_t twin = result.twins[h] == FEM_NONE ? find_twin(&s, h) : FEM_NONE;
        if (twin != FEM_NONE) {
            result.twins[h] = twin;
            result.twins[twin] = h;
        }
    }
    if (!is_solid && is_open(&s, count, vertex_count))
        add_backs(&result);
    fem_groups_free(&s.leaving);
    fem_free(starts);
    fem_free(merged);
    return result;
}
