/* Walls between the parts of the model. Space is labelled with the part that holds it or is
 * nearest, and the borders are found by dual contouring (Ju and others, 2002), which keeps flat
 * joints flat and their corners sharp. */
#include "base/map.h"
#include "base/sets.h"
#include "geometry/triangle_bvh.h"
#include "geometry/weld.h"
#include "patterns/label_grid.h"

enum { MAX_BOXES = 200000, BISECTIONS = 24 };
static const double BOXES_PER_SPACING = 1.5;
/* The pull of a point to the mean of its crossings, beside that of each plane. */
static const double CENTRING = 1e-4;

typedef struct {
    fem_triangle_bvh bvh;
    bool closed;
    double depth; /* counts as its squared distance from a point inside: the smaller part wins */
} part;

typedef struct {
    fem_triangles mesh; /* welded within each part, and sorted by part */
    FEM_LIST(part) parts;
    fem_bvh bvh;
    fem_vec3 low; /* of the grid */
    double step;
} part_set;

/* A part is a connected piece of a named one. Labels each triangle; free() them. */
static uint32_t *label_triangles(fem_triangles *mesh, size_t *count, const fem_surface *surface)
{
    size_t corners = 3 * surface->triangle_count, place_count;
    uint32_t *places = fem_weld(surface->positions, surface->vertex_count, 0, &place_count);
    *mesh = (fem_triangles){0, FEM_NEW(fem_vec3, corners), surface->triangle_count,
                            fem_alloc(surface->triangle_count, sizeof *mesh->triangles)};
    fem_map vertices = {0};
    uint32_t *sets = fem_sets_new(corners), *labels = FEM_NEW(uint32_t, surface->triangle_count);
    for (size_t c = 0; c < corners; c++) {
        uint32_t own = surface->triangles[c / 3][c % 3];
        uint32_t named = surface->triangle_parts ? surface->triangle_parts[c / 3] : 0;
        uint32_t *vertex = fem_map_at(&vertices, fem_pair_key(named, places[own]));
        if (*vertex == FEM_NONE) {
            *vertex = (uint32_t)mesh->vertex_count;
            mesh->positions[mesh->vertex_count++] = surface->positions[own];
        }
        mesh->triangles[c / 3][c % 3] = *vertex;
        fem_sets_join(sets, *vertex, mesh->triangles[c / 3][0]);
    }
    *count = fem_sets_number(sets, mesh->vertex_count);
    for (size_t t = 0; t < surface->triangle_count; t++)
        labels[t] = sets[mesh->triangles[t][0]];
    fem_map_free(&vertices);
    free(sets);
    free(places);
    return labels;
}

static part_set find_parts(const mark_target *target)
{
    part_set set = {0};
    size_t count;
    uint32_t *labels = label_triangles(&set.mesh, &count, &target->surface);
    fem_groups groups = fem_groups_by_label(labels, set.mesh.triangle_count, count);
    uint32_t(*unsorted)[3] =
        fem_copy(set.mesh.triangles, set.mesh.triangle_count, sizeof *unsorted);
    for (size_t c = 0; c < 3 * set.mesh.triangle_count; c++)
        set.mesh.triangles[c / 3][c % 3] = unsorted[groups.members[c / 3]][c % 3];
    fem_aabb *boxes = FEM_NEW(fem_aabb, count);
    for (size_t p = 0; p < count; p++) {
        fem_triangles own = {set.mesh.vertex_count, set.mesh.positions,
                             groups.start[p + 1] - groups.start[p],
                             set.mesh.triangles + groups.start[p]};
        boxes[p] = fem_aabb_empty();
        for (size_t t = 0; t < own.triangle_count; t++)
            boxes[p] = fem_aabb_union(boxes[p], fem_triangle_aabb(&own, t));
        FEM_PUSH(set.parts, (part){fem_triangle_bvh_build(own), target->mesh.tet_count > 0,
                                   pow(1e-12 * fem_aabb_diagonal(boxes[p]), 2)});
    }
    set.bvh = fem_bvh_build(boxes, count);
    fem_groups_free(&groups);
    free(boxes);
    free(unsorted);
    free(labels);
    return set;
}

static void free_parts(part_set *set)
{
    for (size_t p = 0; p < set->parts.count; p++)
        fem_triangle_bvh_free(&set->parts.items[p].bvh);
    free(set->parts.items);
    fem_bvh_free(&set->bvh);
    fem_triangles_free(&set->mesh);
}

static double to_part(const void *context, uint32_t index, fem_vec3 point)
{
    const part *own = &((const part_set *)context)->parts.items[index];
    if (own->closed && fem_is_inside(&own->bvh, point))
        return own->depth;
    return pow(fem_closest_point(&own->bvh, point, HUGE_VAL).distance, 2) + 2 * own->depth;
}

static uint32_t label_at(const part_set *set, fem_vec3 point)
{
    return fem_bvh_nearest(&set->bvh, point, HUGE_VAL, to_part, set);
}

/* The outer boxes have the samples of their neighbours, so that walls run straight out. */
static fem_vec3 sample_of(const label_grid *grid, const size_t at[3])
{
    const part_set *set = grid->context;
    fem_vec3 point;
    for (int i = 0; i < 3; i++)
        point.at[i] = set->low.at[i] +
                      set->step * (fem_clamp((double)at[i], 1, (double)grid->counts[i] - 2) + 0.5);
    return point;
}

typedef struct {
    fem_mat3 normals; /* the sum of n n^T */
    fem_vec3 offsets; /* of n (n . x) */
    fem_vec3 sum;
    double count;
} plane_sums;

/* Adds the plane in which the label changes between two samples, relative to `origin`. */
static void add_crossing(plane_sums *sums, const part_set *set, fem_vec3 ends[2],
                         const uint32_t labels[2], fem_vec3 origin)
{
    for (int i = 0; i < BISECTIONS; i++) {
        fem_vec3 middle = fem_scale(fem_add(ends[0], ends[1]), 0.5);
        ends[label_at(set, middle) != labels[0]] = middle;
    }
    fem_hit hits[2];
    for (int i = 0; i < 2; i++)
        hits[i] = fem_closest_point(&set->parts.items[labels[i]].bvh, ends[0], HUGE_VAL);
    int near = hits[1].distance < hits[0].distance;
    fem_vec3 normal = fem_sub(hits[1].point, hits[0].point);
    if (hits[near].distance < 1e-4 * set->step || fem_length(normal) < 1e-4 * set->step)
        normal =
            hits[near].distance < 1e-4 * set->step
                ? fem_triangle_area(&set->parts.items[labels[near]].bvh.mesh, hits[near].triangle)
                : fem_sub(ends[1], ends[0]);
    normal = fem_unit(normal);
    fem_vec3 point = fem_sub(ends[0], origin);
    sums->normals = fem_mat_add_scaled(sums->normals, 1, fem_mat_outer(normal, normal));
    sums->offsets = fem_add_scaled(sums->offsets, fem_dot(normal, point), normal);
    sums->sum = fem_add(sums->sum, point);
    sums->count++;
}

static fem_vec3 place_point(const label_grid *grid, const size_t at[3], fem_vec3 point)
{
    const part_set *set = grid->context;
    plane_sums sums = {0};
    for (size_t edge = 0; edge < 12; edge++) {
        size_t axis = edge % 3;
        fem_vec3 ends[2];
        uint32_t labels[2];
        for (size_t end = 0; end < 2; end++) {
            size_t steps[3], box[3];
            steps[axis] = end;
            steps[(axis + 1) % 3] = edge / 3 % 2;
            steps[(axis + 2) % 3] = edge / 6;
            for (int i = 0; i < 3; i++)
                box[i] = FEM_MIN(FEM_MAX(at[i] + steps[i], 1), grid->counts[i]) - 1;
            ends[end] = sample_of(grid, box);
            labels[end] = grid->labels[label_grid_index(grid, box)];
        }
        if (labels[0] != labels[1])
            add_crossing(&sums, set, ends, labels, point);
    }
    fem_vec3 mean = fem_scale(sums.sum, 1 / fem_max(sums.count, 1));
    fem_mat3 inverse =
        fem_mat_inverse(fem_mat_add_scaled(sums.normals, CENTRING, fem_mat_identity()));
    fem_vec3 shift = fem_mat_apply(inverse, fem_add_scaled(sums.offsets, CENTRING, mean));
    for (int i = 0; i < 3; i++)
        if (at[i] > 1 && at[i] + 1 < grid->counts[i])
            point.at[i] += fem_clamp(shift.at[i], -0.499 * set->step, 0.499 * set->step);
    return point;
}

static fem_status check(const pattern_spec *spec, const mark_target *target, fem_error *err)
{
    (void)spec;
    fem_triangles mesh = {0};
    size_t count = 0;
    if (target->surface.triangle_count > 0)
        free(label_triangles(&mesh, &count, &target->surface));
    fem_triangles_free(&mesh);
    if (count < 2 || count > MAX_SITES)
        return fem_fail(err, FEM_BAD_INPUT,
                        "--parts: the model of body '%s' has %zu nodes or loose parts, expected 2 "
                        "to %d",
                        target->name, count, MAX_SITES);
    return FEM_OK;
}

static void generate(pattern_job *job)
{
    const mark_target *target = job->target;
    part_set set = find_parts(target);
    fem_vec3 size = fem_aabb_size(target->box);
    size_t counts[3];
    set.step = target->spacing / BOXES_PER_SPACING;
    for (;;) {
        for (int i = 0; i < 3; i++)
            counts[i] = (size_t)(size.at[i] / set.step) + 4;
        if ((double)counts[0] * (double)counts[1] * (double)counts[2] <= MAX_BOXES)
            break;
        set.step *= 1.1;
    }
    for (int i = 0; i < 3; i++) /* a little off the middle, where a joint is likely to be */
        set.low.at[i] =
            fem_aabb_centre(target->box).at[i] - set.step * ((double)counts[i] / 2 + 0.0173);
    label_grid grid =
        label_grid_new(target, set.low, fem_vec(set.step, set.step, set.step), counts);
    grid.place = place_point;
    grid.context = &set;
    for (size_t i = 0; i < label_grid_size(&grid); i++) {
        size_t at[3];
        label_grid_locate(at, &grid, i);
        grid.labels[i] = label_at(&set, sample_of(&grid, at));
    }
    label_grid_add_walls(&add_crack_surface(job)->walls, &grid);
    label_grid_free(&grid);
    free_parts(&set);
}

const pattern_kind PARTS_PATTERN = {"parts", 0, 0, NULL, generate, check};
