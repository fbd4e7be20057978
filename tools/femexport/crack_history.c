#include "crack_history.h"

#include "base/random.h"

#include <string.h>

bool mesh_can_break(const export_mesh *mesh)
{
    const fem_body *body = mesh->state->body;
    return fem_body_has(body, &fem_cracks_chunk) || fem_body_has(body, &fem_tears_chunk);
}

static uint64_t hash_point(uint64_t hash, fem_vec3 point)
{
    for (int i = 0; i < 3; i++) {
        double value = point.at[i] + 0.0; /* turns -0 into 0 */
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        hash = fem_mix(hash + 1) ^ bits;
    }
    return fem_mix(hash);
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
    if (!mesh_can_break(mesh))
        return;
    history->paths = FEM_NEW(uint64_t, mesh->point_count);
    for (size_t p = 0; p < mesh->point_count; p++)
        history->paths[p] = hash_point(0, mesh->rest[p]);
}

static void add_change(crack_history *history, const export_mesh *mesh)
{
    size_t count = mesh->point_count;
    if (history->changes.count == 0) {
        history->first_pieces = fem_copy(history->pieces, count, sizeof *history->pieces);
        if (history->paths)
            history->first_paths = fem_copy(history->paths, count, sizeof *history->paths);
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
    for (size_t p = 0; history->paths && p < mesh->point_count; p++)
        history->paths[p] = hash_point(history->paths[p] ^ mesh->pieces[p], mesh->points[p]);
    history->frame_count++;
}

void history_free(crack_history *history)
{
    for (size_t i = 0; i < history->changes.count; i++)
        free(history->changes.items[i].parents.items);
    free(history->changes.items);
    free(history->openings);
    free(history->pieces);
    free(history->paths);
    free(history->rest);
    free(history->last_moves);
    free(history->moves.items);
    free(history->first_pieces);
    free(history->first_paths);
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
    for (uint32_t i = history->last_moves[point]; i != FEM_NONE && moves[i].frame > frame;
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
    submesh_request request = {.weld_keys = faces == FACES_EXPOSED ? history->paths : NULL};
    uint32_t last = faces == FACES_ALL ? FEM_NONE : FEM_NONE - 1;
    return extract(history, mesh, last, history->pieces, request);
}

submesh history_first_surface(const crack_history *history, const export_mesh *mesh)
{
    return extract(history, mesh, 0, history->first_pieces,
                   (submesh_request){.weld_keys = history->first_paths});
}

submesh exposed_surface(const export_mesh *mesh)
{
    crack_history history = {0};
    history_add(&history, mesh);
    submesh part = history_surface(&history, mesh, FACES_EXPOSED);
    history_free(&history);
    return part;
}
