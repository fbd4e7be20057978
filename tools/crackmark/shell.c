/* Marks the edges of a shell or a cloth. An edge is on a pattern if the segment between the centres
 * of its faces crosses a wall. */
#include "mark.h"

#include "body/shell_adjacency.h"
#include "body/tears.h"
#include "geometry/triangle_bvh.h"
#include "patterns/pattern.h"
#include "report.h"

enum { MAX_CRACKS = 4096, DEFAULT_SPLITS = 5 };

/* Default crack spacing for each style, over the body's diagonal. */
static const double DEFAULT_SPACINGS[] = {[FEM_TEAR_COARSE] = 0.06, [FEM_TEAR_LARGE] = 0.12};

/* Least crack spacing, in mean edge lengths. Less would exclude no node. */
static const double MIN_SPACING = 1.7;

/* Offset over the diagonal, to keep planes off the centres of faces. */
static const fem_vec3 NUDGE = {{4.137e-7, 6.871e-7, 5.973e-7}};

typedef struct {
    const mark_request *request;
    mark_target target;
    fem_tears tears;
    uint32_t *rings;
    fem_pool pool;
} shell_marker;

static fem_vec3 side_middle(const fem_mesh *mesh, uint32_t side)
{
    return fem_scale(
        fem_add(mesh->nodes[fem_corner_node(mesh, side)],
                mesh->nodes[fem_corner_node(mesh, fem_shell_half_edge_next(mesh, side))]),
        0.5);
}

/* An edge on two cracks belongs to the one of lower rank. */
static int rank_of(const fem_tears *tears, uint32_t crack)
{
    return tears->roaming[crack] ? FEM_TRIGGER_TIME + 1
                                 : FEM_TRIGGER_TIME - (int)tears->triggers[crack];
}

static void assign_side(shell_marker *s, uint32_t side, uint32_t crack)
{
    fem_tears *tears = &s->tears;
    uint32_t current = tears->side_cracks[side / 4][side % 4];
    if (current != FEM_NONE &&
        (rank_of(tears, current) != rank_of(tears, crack)
             ? rank_of(tears, current) < rank_of(tears, crack)
             : tears->trigger_values[current] < tears->trigger_values[crack]))
        return;
    uint32_t other = side;
    do
        tears->side_cracks[other / 4][other % 4] = crack;
    while ((other = s->rings[other]) != side);
}

static bool crosses(const shell_marker *s, const fem_triangle_bvh *walls,
                    const crack_surface *surface, uint32_t side)
{
    fem_vec3 from = s->target.centres[side / 4];
    fem_vec3 way = fem_sub(s->target.centres[s->rings[side] / 4], from);
    fem_hit hit = fem_ray_cast(walls, fem_add_scaled(from, s->target.size, NUDGE), fem_unit(way),
                               fem_length(way));
    return hit.triangle != FEM_NONE &&
           (!surface->reaches || surface->reaches(surface->extent, hit.point));
}

/* Marks the edges that the surface crosses, or all if it is NULL. Returns how many. */
static size_t mark_sides(shell_marker *s, const crack_surface *surface, const fem_region *within,
                         uint32_t crack)
{
    const fem_mesh *mesh = &s->target.mesh;
    fem_indices corners = {0};
    for (size_t i = 0; surface && i < 3 * surface->walls.facets.count; i++)
        if (surface->walls.facets.items[i / 3].source != FEM_NONE)
            FEM_PUSH(corners, surface->walls.facets.items[i / 3].corners[i % 3]);
    if (surface && corners.count == 0)
        return 0;
    fem_triangle_bvh walls = {0};
    if (surface)
        walls = fem_triangle_bvh_build(
            (fem_triangles){surface->walls.points.count, surface->walls.points.items,
                            corners.count / 3, (uint32_t(*)[3])corners.items});
    size_t count = 0;
    for (uint32_t side = 0; side < 4 * mesh->face_count; side++)
        if (s->rings[side] != side &&
            fem_region_contains(within, side_middle(mesh, side), s->target.size) &&
            (!surface || crosses(s, &walls, surface, side))) {
            assign_side(s, side, crack);
            count++;
        }
    fem_triangle_bvh_free(&walls);
    free(corners.items);
    return count;
}

static size_t mark_pattern(shell_marker *s, const pattern_spec *spec, uint32_t crack)
{
    pattern_job job =
        pattern_generate(spec, &s->target, &s->request->unbreakable, s->request->seed, crack);
    size_t count = 0;
    for (size_t i = 0; i < job.surfaces.count; i++)
        count += mark_sides(s, &job.surfaces.items[i], &spec->within, crack);
    pattern_job_free(&job);
    return count;
}

static fem_status add_spec(shell_marker *s, const pattern_spec *spec, fem_error *err)
{
    fem_tears *tears = &s->tears;
    uint32_t crack = (uint32_t)tears->crack_count++;
    bool anywhere = spec->kind == &ANYWHERE_PATTERN ||
                    (spec->is_default && spec->trigger.kind == FEM_TRIGGER_STRENGTH);
    if (anywhere &&
        (spec->trigger.kind == FEM_TRIGGER_TIME || spec->modified & ~(unsigned)HAS_WITHIN))
        return fem_fail(
            err, FEM_USAGE,
            "a shell that may tear anywhere has no cells to shape, or to open at a time: "
            "use --voronoi, or --style");
    tears->triggers[crack] = spec->trigger.kind;
    tears->trigger_values[crack] = spec->trigger.value;
    tears->roaming[crack] = anywhere;
    if ((anywhere ? mark_sides(s, NULL, &spec->within, crack) : mark_pattern(s, spec, crack)) > 0)
        return FEM_OK;
    fem_error_set(err, "--%s%s%.200s marks nothing. It must pass between two faces%s",
                  anywhere ? "anywhere" : spec->kind->name, !anywhere && spec->text[0] ? " " : "",
                  anywhere ? "" : spec->text,
                  spec->modified & HAS_WITHIN ? " inside --within" : "");
    return target_fail_missed(&s->target, err);
}

static fem_status clear_region(shell_marker *s, const fem_region *region, fem_error *err)
{
    size_t count = 0, left = 0;
    for (uint32_t side = 0; side < 4 * s->tears.face_count; side++) {
        uint32_t *crack = &s->tears.side_cracks[side / 4][side % 4];
        if (s->rings[side] != side &&
            fem_region_contains(region, side_middle(&s->target.mesh, side), s->target.size)) {
            *crack = FEM_NONE;
            count++;
        }
        left += *crack != FEM_NONE;
    }
    if (count > 0 && left > 0)
        return FEM_OK;
    fem_error_set(err, "--unbreakable %.200s %s", region->text,
                  count ? "leaves nothing that can tear" : "is empty");
    return target_fail_missed(&s->target, err);
}

/* Starts from the body's earlier marks, with room for the request's. */
static fem_status open_tears(shell_marker *s, const fem_body *body, fem_error *err)
{
    fem_tears old = {.most_splits = DEFAULT_SPLITS, .ductility = -1, .remesh = 1}, *own = &s->tears;
    if (fem_body_has(body, &fem_tears_chunk))
        FEM_TRY(fem_body_get(body, &fem_tears_chunk, &old, err));
    size_t room = old.crack_count + s->request->specs.count, faces = s->target.mesh.face_count;
    if (room > MAX_CRACKS)
        return fem_fail(err, FEM_BAD_INPUT, "body '%s' would have over %d cracks", body->name,
                        MAX_CRACKS);
    *own = old;
    own->triggers = FEM_TAKE(&s->pool, uint32_t, room);
    own->trigger_values = FEM_TAKE(&s->pool, double, room);
    own->roaming = FEM_TAKE(&s->pool, uint8_t, room);
    own->side_cracks = fem_pool_alloc(&s->pool, own->face_count = faces, sizeof *own->side_cracks);
    for (size_t c = 0; c < old.crack_count; c++) {
        own->triggers[c] = old.triggers[c];
        own->trigger_values[c] = old.trigger_values[c];
        own->roaming[c] = old.roaming[c];
    }
    for (size_t side = 0; side < 4 * faces; side++)
        own->side_cracks[side / 4][side % 4] =
            old.face_count ? old.side_cracks[side / 4][side % 4] : FEM_NONE;
    return FEM_OK;
}

static double usual_spacing(const mark_target *target, uint32_t style)
{
    const fem_mesh *mesh = &target->mesh;
    double total = 0, count = 0;
    for (uint32_t side = 0; side < 4 * mesh->face_count; side++)
        if (fem_corner_node(mesh, side) != FEM_NONE) {
            total +=
                2 * fem_distance(mesh->nodes[fem_corner_node(mesh, side)], side_middle(mesh, side));
            count++;
        }
    return style == FEM_TEAR_FINE
               ? 0
               : fem_max(DEFAULT_SPACINGS[style] * target->size, MIN_SPACING * total / count);
}

static void set_tear_options(fem_tears *tears, const mark_request *request,
                             const mark_target *target)
{
    const tear_options *tearing = &request->tearing;
    if (tearing->has_style || tearing->has_splits || tearing->spacing > 0) {
        tears->style = tearing->has_style    ? tearing->style
                       : tearing->has_splits ? FEM_TEAR_LARGE
                                             : FEM_TEAR_COARSE;
        tears->spacing =
            tearing->spacing > 0 ? tearing->spacing : usual_spacing(target, tears->style);
    }
    tears->most_splits = tearing->has_splits ? (uint32_t)tearing->splits : tears->most_splits;
    tears->ductility = tearing->has_ductility ? tearing->ductility : tears->ductility;
    tears->remesh &= !tearing->jagged;
    tears->seed += request->seed;
}

static fem_status mark(shell_marker *s, fem_body *body, fem_text *report, fem_error *err)
{
    const mark_request *request = s->request;
    FEM_TRY(target_open(&s->target, body, err));
    FEM_TRY(mark_request_check(request, body, &s->target, err));
    strength_field strength;
    FEM_TRY(strength_update(&strength, body, &s->target, &request->strength, err));
    FEM_TRY(open_tears(s, body, err));
    s->rings = fem_pool_adopt(&s->pool, fem_shell_edge_rings(&s->target.mesh));
    for (size_t w = 0; w < request->specs.count; w++)
        FEM_TRY(add_spec(s, &request->specs.items[w], err));
    for (size_t i = 0; i < request->unbreakable.count; i++)
        FEM_TRY(clear_region(s, &request->unbreakable.items[i], err));
    set_tear_options(&s->tears, request, &s->target);
    strength_of_sides(&s->tears, &s->pool, &strength, &s->target, s->rings);
    report_tears(report, body, &s->tears, s->rings);
    fem_body_put(body, &fem_tears_chunk, &s->tears);
    return FEM_OK;
}

fem_status mark_shell(fem_body *body, const mark_request *request, fem_text *report, fem_error *err)
{
    shell_marker s = {.request = request};
    fem_status status = mark(&s, body, report, err);
    target_free(&s.target);
    fem_pool_free(&s.pool);
    return status;
}
