#include "crack_history.h"

#include "geometry/weld.h"

#include <string.h>

/* The two sides of a shut seam differ by rounding: relative to the body's size, as a shell's
 * weights are floats, and to the distance from the origin. */
static const double ROUNDING_WITHIN = 1e-7, ROUNDING_AFAR = 1e-14;

bool mesh_can_break(const export_mesh *mesh)
{
    const fem_body *body = mesh->state->body;
    return fem_body_has(body, &fem_cracks_chunk) || fem_body_has(body, &fem_tears_chunk);
}

/* Each set of welded points splits into those that are still together. Its lowest point leads it.
 */
static void split_welds(crack_history *history, const export_mesh *mesh)
{
    const fem_render_mesh *render_mesh = &mesh->render_mesh;
    uint32_t *next_leaders = FEM_NEW(uint32_t, mesh->point_count); /* of what was one set */
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        double limit = history->weld_limit + ROUNDING_AFAR * fem_length(mesh->points[p]);
        uint32_t tet = render_mesh->vertex_tets[mesh->point_vertices[p]],
                 leader = history->welds[p];
        for (; leader != p; leader = next_leaders[leader]) {
            double gap = fem_distance(mesh->points[p], mesh->points[leader]);
            if (gap <= limit && mesh->pieces[p] == mesh->pieces[leader] &&
                (render_mesh->shell_skinning ||
                 tet == render_mesh->vertex_tets[mesh->point_vertices[leader]])) {
                history->weld_gap = fem_max(history->weld_gap, gap);
                break;
            }
            if (next_leaders[leader] == 0)
                next_leaders[leader] = p;
        }
        history->welds[p] = leader;
    }
    free(next_leaders);
}

static void start_welds(crack_history *history, const export_mesh *mesh)
{
    size_t count = 0;
    history->weld_limit =
        ROUNDING_WITHIN * fem_aabb_diagonal(fem_aabb_of(mesh->rest, mesh->point_count));
    history->welds = fem_weld(mesh->rest, mesh->point_count, history->weld_limit, &count);
    uint32_t *leaders = FEM_NEW(uint32_t, count);
    for (size_t p = mesh->point_count; p-- > 0;)
        leaders[history->welds[p]] = (uint32_t)p;
    for (size_t p = 0; p < mesh->point_count; p++)
        history->welds[p] = leaders[history->welds[p]];
    free(leaders);
}

static void start(crack_history *history, const export_mesh *mesh)
{
    history->openings = FEM_NEW(uint32_t, mesh->surface.triangle_count);
    for (size_t t = 0; t < mesh->surface.triangle_count; t++)
        history->openings[t] = mesh->render_mesh.triangle_hidden[t] ? FEM_NONE : 0;
    history->pieces = fem_copy(mesh->pieces, mesh->point_count, sizeof *mesh->pieces);
    history->rest = fem_copy(mesh->rest, mesh->point_count, sizeof *mesh->rest);
    history->last_moves = FEM_NEW(uint32_t, mesh->point_count);
    memset(history->last_moves, 0xff, mesh->point_count * sizeof *history->last_moves);
    if (mesh_can_break(mesh))
        start_welds(history, mesh);
}

static void add_change(crack_history *history, const export_mesh *mesh)
{
    size_t count = mesh->point_count;
    if (history->changes.count == 0) {
        history->first_pieces = fem_copy(history->pieces, count, sizeof *history->pieces);
        if (history->welds)
            history->first_welds = fem_copy(history->welds, count, sizeof *history->welds);
    }
    piece_change change = {.frame = history->frame_count};
    for (size_t p = 0; p < count; p++) {
        while (change.parents.count <= mesh->pieces[p])
            FEM_PUSH(change.parents, 0);
        change.parents.items[mesh->pieces[p]] = history->pieces[p];
        history->pieces[p] = mesh->pieces[p];
        if (fem_distance(history->rest[p], mesh->rest[p]) == 0)
            continue;
        FEM_PUSH(history->moves,
                 (rest_move){(uint32_t)change.frame, history->last_moves[p], history->rest[p]});
        history->last_moves[p] = (uint32_t)history->moves.count - 1;
        history->rest[p] = mesh->rest[p];
    }
    FEM_PUSH(history->changes, change);
    for (size_t t = 0; t < mesh->surface.triangle_count; t++)
        if (history->openings[t] == FEM_NONE && !mesh->render_mesh.triangle_hidden[t])
            history->openings[t] = (uint32_t)history->frame_count;
}

void history_add(crack_history *history, const export_mesh *mesh)
{
    if (history->frame_count == 0)
        start(history, mesh);
    else if (history->revision != mesh->render_mesh.revision)
        add_change(history, mesh);
    history->revision = mesh->render_mesh.revision;
    if (history->welds)
        split_welds(history, mesh);
    history->frame_count++;
}

void history_free(crack_history *history)
{
    for (size_t i = 0; i < history->changes.count; i++)
        free(history->changes.items[i].parents.items);
    free(history->changes.items);
    free(history->openings);
    free(history->pieces);
    free(history->welds);
    free(history->rest);
    free(history->last_moves);
    free(history->moves.items);
    free(history->first_pieces);
    free(history->first_welds);
    *history = (crack_history){0};
}

uint32_t history_ancestor(const crack_history *history, uint32_t piece, size_t frame)
{
    for (size_t i = history->changes.count; i-- > 0 && history->changes.items[i].frame > frame;)
        piece = history->changes.items[i].parents.items[piece];
    return piece;
}

static const rest_move *next_move(const crack_history *history, uint32_t point, size_t frame)
{
    const rest_move *moves = history->moves.items, *next = NULL;
    for (uint32_t i = history->last_moves[point]; moves && i != FEM_NONE && moves[i].frame > frame;
         i = moves[i].previous)
        next = &moves[i];
    return next;
}

fem_vec3 history_rest_at(const crack_history *history, uint32_t point, size_t frame)
{
    const rest_move *move = next_move(history, point, frame);
    return move ? move->from : history->rest[point];
}

uint32_t history_next_move(const crack_history *history, uint32_t point, size_t frame)
{
    const rest_move *move = next_move(history, point, frame);
    return move ? move->frame : FEM_NONE;
}

/* Of the faces that open no later than `frame`, with the rest shape that they have then. */
static submesh extract(const crack_history *history, const export_mesh *mesh, uint32_t frame,
                       const uint32_t *pieces, submesh_request request)
{
    for (size_t i = 0; i < mesh->surface.triangle_count; i++)
        if (history->openings[mesh->triangle_order[i]] <= frame)
            FEM_PUSH(request.triangles, mesh->triangle_order[i]);
    submesh part = submesh_extract(mesh, &request);
    for (size_t p = 0; p < part.mesh.point_count; p++) {
        part.mesh.pieces[p] = pieces[part.source_points[p]];
        part.mesh.rest[p] = history_rest_at(history, part.source_points[p], frame);
    }
    free(request.triangles.items);
    return part;
}

submesh history_surface(const crack_history *history, const export_mesh *mesh, inner_faces faces)
{
    submesh_request request = {.welds = faces == FACES_EXPOSED ? history->welds : NULL};
    uint32_t last = faces == FACES_ALL ? FEM_NONE : FEM_NONE - 1;
    return extract(history, mesh, last, history->pieces, request);
}

submesh history_first_surface(const crack_history *history, const export_mesh *mesh)
{
    return extract(history, mesh, 0, history->first_pieces,
                   (submesh_request){.welds = history->first_welds});
}

submesh exposed_surface(const export_mesh *mesh)
{
    crack_history history = {0};
    history_add(&history, mesh);
    submesh part = history_surface(&history, mesh, FACES_EXPOSED);
    part.mesh.seam_gap = fem_max(mesh->seam_gap, history.weld_gap);
    history_free(&history);
    return part;
}
