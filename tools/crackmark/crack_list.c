#include "crack_list.h"

#include "base/random.h"
#include "metrics.h"

#include <string.h>

enum { MAX_CRACKS = 128 }; /* each costs one pass over the render mesh */
/* Offset of every pattern, over the diagonal, to keep it off mesh vertices and faces. */
static const double NUDGE = 1e-7;
static const double HEIGHT_PER_WAVELENGTH = 0.35; /* at roughness 1; more would fold the walls */

#define COPY(array, count) fem_copy((array), (count), sizeof *(array))
#define EXTEND(array, count) ((array) = fem_resize((array), (count), sizeof *(array)))

fem_status crack_list_open(crack_list *list, const fem_body *body, const mark_target *target,
                           fem_error *err)
{
    fem_cracks *own = &list->cracks, old;
    own->tet_count = own->guard_count = target->mesh.tet_count;
    if (!fem_body_has(body, &fem_cracks_chunk)) {
        own->guards = FEM_NEW(uint8_t, own->guard_count);
        return FEM_OK;
    }
    FEM_TRY(fem_body_get(body, &fem_cracks_chunk, &old, err));
    if (!old.shapes)
        return fem_fail(
            err, FEM_BAD_INPUT,
            "the cracks of body '%s' have no patterns to add to: mark the unmarked body",
            body->name);
    list->earlier_count = own->crack_count = old.crack_count;
    own->triggers = COPY(old.triggers, old.crack_count);
    own->trigger_values = COPY(old.trigger_values, old.crack_count);
    own->shapes = COPY(old.shapes, old.crack_count);
    own->anchor_sides = COPY(old.anchor_sides, old.crack_count);
    own->seeds = COPY(old.seeds, old.crack_count);
    own->wall_points = COPY(old.wall_points, own->wall_point_count = old.wall_point_count);
    own->walls = COPY(old.walls, own->wall_count = old.wall_count);
    own->wall_sides = COPY(old.wall_sides, old.wall_count);
    own->wall_cracks = COPY(old.wall_cracks, old.wall_count);
    own->guards = COPY(old.guards, own->guard_count = old.guard_count);
    return FEM_OK;
}

void crack_list_free(crack_list *list)
{
    fem_cracks *own = &list->cracks;
    void *blocks[] = {own->triggers,    own->trigger_values, own->shapes,      own->anchor_sides,
                      own->seeds,       own->wall_points,    own->walls,       own->wall_sides,
                      own->wall_cracks, own->guards,         list->specs.items};
    for (size_t i = 0; i < FEM_COUNT(blocks); i++)
        free(blocks[i]);
    *list = (crack_list){0};
}

static void add_walls(fem_cracks *own, const fem_complex *walls)
{
    size_t base = own->wall_point_count, first = own->wall_count;
    EXTEND(own->wall_points, own->wall_point_count += walls->points.count);
    EXTEND(own->walls, own->wall_count += walls->facets.count);
    EXTEND(own->wall_sides, own->wall_count);
    EXTEND(own->wall_cracks, own->wall_count);
    memcpy(own->wall_points + base, walls->points.items, walls->points.count * sizeof(fem_vec3));
    for (size_t f = 0; f < walls->facets.count; f++) {
        for (int i = 0; i < 3; i++)
            own->walls[first + f][i] = (uint32_t)base + walls->facets.items[f].corners[i];
        memcpy(own->wall_sides[first + f], walls->facets.items[f].sides, sizeof *own->wall_sides);
        own->wall_cracks[first + f] = (uint32_t)own->crack_count;
    }
}

static void add_crack(fem_cracks *own, const mark_request *request, const pattern_job *job,
                      const crack_metrics *metrics)
{
    size_t crack = own->crack_count, count = crack + 1;
    double roughness = request->has_roughness ? request->roughness : job->spec->kind->roughness;
    add_walls(own, &metrics->pattern.walls);
    EXTEND(own->triggers, count)[crack] = job->spec->trigger.kind;
    EXTEND(own->trigger_values, count)[crack] = job->spec->trigger.value;
    EXTEND(own->shapes, count)
    [crack] = (fem_crack_shape){metrics->pattern.anchor,
                                HEIGHT_PER_WAVELENGTH * roughness * metrics->wavelength,
                                metrics->wavelength};
    EXTEND(own->anchor_sides, count)[crack] = metrics->pattern.anchor_label;
    EXTEND(own->seeds, count)[crack] = fem_mix(job->seed + crack);
    EXTEND(own->guards, own->guard_count += own->tet_count);
    memcpy(own->guards + count * own->tet_count, metrics->guards, own->tet_count);
    own->crack_count = count;
}

/* The offsets step by the golden ratio, so that no two cracks coincide. */
static void nudge(fem_complex *walls, double size, size_t crack)
{
    double length = NUDGE * size * (1 + fmod(0.618034 * (double)crack, 1));
    fem_vec3 shift = fem_scale(fem_vec(0.4137, 0.6871, 0.5973), length);
    for (size_t p = 0; p < walls->points.count; p++)
        walls->points.items[p] = fem_add(walls->points.items[p], shift);
}

static void add_spec(crack_list *list, const mark_request *request, uint32_t spec,
                     const mark_target *target)
{
    pattern_job job = pattern_generate(&request->specs.items[spec], target, &request->unbreakable,
                                       request->seed, list->cracks.crack_count);
    for (size_t i = 0; i < job.surfaces.count; i++) {
        crack_surface *surface = &job.surfaces.items[i];
        crack_metrics metrics = {0};
        nudge(&surface->walls, target->size, list->cracks.crack_count);
        if (list->cracks.crack_count <= MAX_CRACKS &&
            crack_measure(&metrics, surface, &job.spec->within, target)) {
            add_crack(&list->cracks, request, &job, &metrics);
            FEM_PUSH(list->specs, spec);
        }
        free(metrics.guards);
    }
    pattern_job_free(&job);
}

static fem_status guard_region(uint8_t *guards, const fem_region *region, const mark_target *target,
                               fem_error *err)
{
    size_t count = 0;
    for (size_t face = 0; face < 4 * target->mesh.tet_count; face++)
        if (target->neighbours[face] != FEM_NONE &&
            fem_region_contains(region, target_face_point(target, face), target->size)) {
            guards[face / 4] |= (uint8_t)(1U << face % 4);
            count++;
        }
    if (count > 0)
        return FEM_OK;
    fem_error_set(err, "--unbreakable %.200s is empty", region->text);
    return target_fail_missed(target, err);
}

fem_status crack_list_add(crack_list *list, const mark_request *request, const mark_target *target,
                          fem_error *err)
{
    for (size_t i = 0; i < request->unbreakable.count; i++)
        FEM_TRY(guard_region(list->cracks.guards, &request->unbreakable.items[i], target, err));
    for (uint32_t i = 0; i < request->specs.count; i++)
        add_spec(list, request, i, target);
    if (list->cracks.crack_count > MAX_CRACKS)
        return fem_fail(err, FEM_BAD_INPUT,
                        "body '%s' would have over %d cracks: use fewer patterns, or a cutter of "
                        "fewer separate parts",
                        target->name, MAX_CRACKS);
    return FEM_OK;
}
