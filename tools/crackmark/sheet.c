/* A side is on a pattern if the way between the middles of its faces passes one of its walls. */
#include "sheet.h"

#include "base/random.h"
#include "body/shell_adjacency.h"
#include "body/tears.h"
#include "geometry/triangle_bvh.h"
#include "patterns/pattern.h"
#include "report.h"

enum { MOST_CRACKS = 4096, USUAL_SPLITS = 5 };

/* By style, as a share of the body's diagonal. */
static const double USUAL_SPACINGS[] = {[FEM_TEAR_COARSE] = 0.06, [FEM_TEAR_LARGE] = 0.12};

/* On a coarse mesh they are at least this many mean sides, or they would hold back no node. */
static const double LEAST_SPACING = 1.7;

/* Of the diagonal: users put planes through the middles of faces. */
static const fem_vec3 NUDGE = {{4.137e-7, 6.871e-7, 5.973e-7}};

typedef struct {
    const fem_request *request;
    fem_stock stock;
    fem_tears tears;
    uint32_t *rings;
    fem_pool pool;
} sheet;

static fem_vec3 side_middle(const fem_mesh *mesh, uint32_t side)
{
    return fem_scale(
        fem_add(mesh->nodes[fem_corner_node(mesh, side)],
                mesh->nodes[fem_corner_node(mesh, fem_shell_half_edge_next(mesh, side))]),
        0.5);
}

/* Of two cracks at a side the lower rank has it. */
static int rank_of(const fem_tears *tears, uint32_t crack)
{
    return tears->roaming[crack] ? FEM_TRIGGER_TIME + 1
                                 : FEM_TRIGGER_TIME - (int)tears->triggers[crack];
}

static void claim(sheet *s, uint32_t side, uint32_t crack)
{
    fem_tears *tears = &s->tears;
    uint32_t held = tears->side_cracks[side / 4][side % 4];
    if (held != FEM_NONE && (rank_of(tears, held) != rank_of(tears, crack)
                                 ? rank_of(tears, held) < rank_of(tears, crack)
                                 : tears->trigger_values[held] < tears->trigger_values[crack]))
        return;
    uint32_t other = side;
    do
        tears->side_cracks[other / 4][other % 4] = crack;
    while ((other = s->rings[other]) != side);
}

static bool crosses(const sheet *s, const fem_triangle_bvh *walls, const fem_draft *draft,
                    uint32_t side)
{
    fem_vec3 from = s->stock.centres[side / 4];
    fem_vec3 way = fem_sub(s->stock.centres[s->rings[side] / 4], from);
    fem_hit hit = fem_ray_cast(walls, fem_add_scaled(from, s->stock.size, NUDGE), fem_unit(way),
                               fem_length(way));
    return hit.triangle != FEM_NONE &&
           (!draft->reaches || draft->reaches(draft->extent, hit.point));
}

/* Without a draft, every side. Returns how many it reaches. */
static size_t mark_sides(sheet *s, const fem_draft *draft, const fem_region *within, uint32_t crack)
{
    const fem_mesh *mesh = &s->stock.mesh;
    fem_indices corners = {0};
    for (size_t i = 0; draft && i < 3 * draft->walls.facets.count; i++)
        if (draft->walls.facets.items[i / 3].source != FEM_NONE)
            FEM_PUSH(corners, draft->walls.facets.items[i / 3].corners[i % 3]);
    if (draft && corners.count == 0)
        return 0;
    fem_triangle_bvh walls = {0};
    if (draft)
        walls = fem_triangle_bvh_build((fem_triangles){draft->walls.points.count,
                                                       draft->walls.points.items, corners.count / 3,
                                                       (uint32_t(*)[3])corners.items});
    size_t count = 0;
    for (uint32_t side = 0; side < 4 * mesh->face_count; side++)
        if (s->rings[side] != side &&
            fem_region_contains(within, side_middle(mesh, side), s->stock.size) &&
            (!draft || crosses(s, &walls, draft, side))) {
            claim(s, side, crack);
            count++;
        }
    fem_triangle_bvh_free(&walls);
    free(corners.items);
    return count;
}

static size_t mark_pattern(sheet *s, const fem_wish *wish, uint32_t crack)
{
    fem_drafting job = {
        s->request, wish, &s->stock, fem_mix(fem_mix(s->request->seed + 1) + crack), {0}};
    size_t count = 0;
    wish->kind->draw(&job);
    for (size_t i = 0; i < job.drafts.count; i++) {
        count += mark_sides(s, &job.drafts.items[i], &wish->within, crack);
        free(job.drafts.items[i].extent);
        fem_complex_free(&job.drafts.items[i].walls);
    }
    free(job.drafts.items);
    return count;
}

static fem_status add_wish(sheet *s, const fem_wish *wish, fem_error *err)
{
    fem_tears *tears = &s->tears;
    uint32_t crack = (uint32_t)tears->crack_count++;
    bool roams = wish->kind == &fem_anywhere_kind ||
                 (wish->unasked && wish->cue.kind == FEM_TRIGGER_STRENGTH);
    if (roams && (wish->cue.kind == FEM_TRIGGER_TIME || wish->modified & ~(unsigned)FEM_WITHIN))
        return fem_fail(
            err, FEM_USAGE,
            "a shell that may tear anywhere has no cells to shape, or to open at a time: "
            "use --voronoi, or --style");
    tears->triggers[crack] = wish->cue.kind;
    tears->trigger_values[crack] = wish->cue.value;
    tears->roaming[crack] = roams;
    if ((roams ? mark_sides(s, NULL, &wish->within, crack) : mark_pattern(s, wish, crack)) > 0)
        return FEM_OK;
    fem_error_set(err, "--%s%s%.200s marks nothing. It must pass between two faces%s",
                  roams ? "anywhere" : wish->kind->name, !roams && wish->text[0] ? " " : "",
                  roams ? "" : wish->text, wish->modified & FEM_WITHIN ? " inside --within" : "");
    return fem_stock_missed(&s->stock, err);
}

static fem_status guard(sheet *s, const fem_region *region, fem_error *err)
{
    size_t count = 0, left = 0;
    for (uint32_t side = 0; side < 4 * s->tears.face_count; side++) {
        uint32_t *crack = &s->tears.side_cracks[side / 4][side % 4];
        if (s->rings[side] != side &&
            fem_region_contains(region, side_middle(&s->stock.mesh, side), s->stock.size)) {
            *crack = FEM_NONE;
            count++;
        }
        left += *crack != FEM_NONE;
    }
    if (count > 0 && left > 0)
        return FEM_OK;
    fem_error_set(err, "--unbreakable %.200s %s", region->text,
                  count ? "leaves nothing that can tear" : "is empty");
    return fem_stock_missed(&s->stock, err);
}

/* Starts from the body's earlier marks, with room for the request's. */
static fem_status open_tears(sheet *s, const fem_body *body, fem_error *err)
{
    fem_tears old = {.most_splits = USUAL_SPLITS, .ductility = -1, .remesh = 1}, *own = &s->tears;
    if (fem_body_has(body, &fem_tears_chunk))
        FEM_TRY(fem_body_get(body, &fem_tears_chunk, &old, err));
    size_t room = old.crack_count + s->request->wishes.count, faces = s->stock.mesh.face_count;
    if (room > MOST_CRACKS)
        return fem_fail(err, FEM_BAD_INPUT, "body '%s' would have over %d cracks", body->name,
                        MOST_CRACKS);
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

static double usual_spacing(const fem_stock *stock, uint32_t style)
{
    const fem_mesh *mesh = &stock->mesh;
    double total = 0, count = 0;
    for (uint32_t side = 0; side < 4 * mesh->face_count; side++)
        if (fem_corner_node(mesh, side) != FEM_NONE) {
            total +=
                2 * fem_distance(mesh->nodes[fem_corner_node(mesh, side)], side_middle(mesh, side));
            count++;
        }
    return style == FEM_TEAR_FINE
               ? 0
               : fem_max(USUAL_SPACINGS[style] * stock->size, LEAST_SPACING * total / count);
}

static void set_manner(fem_tears *tears, const fem_request *request, const fem_stock *stock)
{
    const fem_manner *manner = &request->manner;
    if (manner->has_style || manner->has_splits || manner->spacing > 0) {
        tears->style = manner->has_style    ? manner->style
                       : manner->has_splits ? FEM_TEAR_LARGE
                                            : FEM_TEAR_COARSE;
        tears->spacing = manner->spacing > 0 ? manner->spacing : usual_spacing(stock, tears->style);
    }
    tears->most_splits = manner->has_splits ? (uint32_t)manner->splits : tears->most_splits;
    tears->ductility = manner->has_ductility ? manner->ductility : tears->ductility;
    tears->remesh &= !manner->jagged;
    tears->seed += request->seed;
}

static fem_status mark(sheet *s, fem_body *body, fem_text *report, fem_error *err)
{
    const fem_request *request = s->request;
    FEM_TRY(fem_stock_open(&s->stock, body, err));
    FEM_TRY(open_tears(s, body, err));
    s->rings = fem_pool_adopt(&s->pool, fem_shell_edge_rings(&s->stock.mesh));
    for (size_t w = 0; w < request->wishes.count; w++)
        FEM_TRY(add_wish(s, &request->wishes.items[w], err));
    for (size_t i = 0; i < request->unbreakable.count; i++)
        FEM_TRY(guard(s, &request->unbreakable.items[i], err));
    set_manner(&s->tears, request, &s->stock);
    fem_report_tears(report, body, &s->tears, s->rings);
    fem_body_put(body, &fem_tears_chunk, &s->tears);
    return FEM_OK;
}

fem_status fem_mark_sheet(fem_body *body, const fem_request *request, fem_text *report,
                          fem_error *err)
{
    sheet s = {.request = request};
    fem_status status = mark(&s, body, report, err);
    fem_stock_free(&s.stock);
    fem_pool_free(&s.pool);
    return status;
}
