#include "events.h"

#include "base/map.h"
#include "base/random.h"
#include "base/sets.h"
#include "body/shell.h"
#include "body/shell_adjacency.h"
#include "geometry/triangles.h"

#include <string.h>

enum { BREAK = FEM_JOINT_BREAK + 1 };

typedef struct {
    fem_event event;
    size_t frame;      /* of its last part */
    double last_speed; /* of that part */
} held_event;

/* A crack that has opened since the last frame. */
typedef struct {
    uint32_t body, elements[2];
    fem_vec3 rest, area; /* its middle, and its normal times its area */
} crack_face;

typedef struct {
    FILE *file;
    fem_playback *playback;
    const char *name;
    /* An impact may go on in the next frame, so it waits here, and all that is later with it. */
    FEM_LIST(held_event) held;
    FEM_LIST(crack_face) faces;
} event_log;

static const char *name_of(const event_log *log, uint32_t body)
{
    return log->playback->states[body].body->name;
}

static void print_name(FILE *file, const char *name)
{
    fputc('\t', file);
    for (; *name; name++)
        fputc((unsigned char)*name <= ' ' ? '_' : *name, file);
}

static void print_event(const event_log *log, const fem_event *event)
{
    static const char *const kinds[] = {
        [FEM_IMPACT] = "impact", [FEM_JOINT_BREAK] = "joint", [BREAK] = "break"};
    const fem_event_parties *who = &event->who;
    const fem_event_measures *what = &event->what;
    int own = log->name && strcmp(name_of(log, who->bodies[0]), log->name) != 0;
    if (own && (who->bodies[1] == FEM_NONE || strcmp(name_of(log, who->bodies[1]), log->name) != 0))
        return;
    fem_vec3 normal = fem_add(fem_scale(what->direction, own ? -1 : 1), fem_vec(0, 0, 0));
    fprintf(log->file, "%.9g\t%s\t%.9g\t%.9g\t%.9g\t%.6g\t%.6g\t%.4f\t%.4f\t%.4f", what->time,
            kinds[who->kind], what->point.x + 0.0, what->point.y + 0.0, what->point.z + 0.0,
            what->size, what->speed, normal.x, normal.y, normal.z);
    for (int s = 0; s < 2; s++) {
        uint32_t body = who->bodies[s ^ own];
        print_name(log->file, body != FEM_NONE          ? name_of(log, body)
                              : who->kind == FEM_IMPACT ? "floor"
                                                        : "world");
        fprintf(log->file, "\t%ld\t%u", body == FEM_NONE ? -1L : (long)body, who->pieces[s ^ own]);
    }
    fputc('\n', log->file);
}

static uint64_t pair_key(const fem_event_parties *who)
{
    uint64_t a = fem_pair_key(who->bodies[0], who->pieces[0]),
             b = fem_pair_key(who->bodies[1], who->pieces[1]);
    return fem_mix(FEM_MIN(a, b)) ^ FEM_MAX(a, b);
}

/* The same two pieces are still in their impact if they met faster in the frame before. */
static fem_status add_frame_events(event_log *log, fem_error *err)
{
    const fem_frame *frame = &log->playback->frame;
    size_t now = log->playback->frame_count;
    fem_map open = {0};
    for (uint32_t i = 0; i < log->held.count; i++)
        if (log->held.items[i].event.who.kind == FEM_IMPACT && log->held.items[i].frame + 1 == now)
            *fem_map_at(&open, pair_key(&log->held.items[i].event.who)) = i;
    bool valid = true;
    for (size_t e = 0; e < frame->event_count && valid; e++) {
        fem_event event = {frame->event_parties[e], frame->event_measures[e]};
        valid = event.who.bodies[0] < frame->body_count &&
                (event.who.bodies[1] < frame->body_count || event.who.bodies[1] == FEM_NONE);
        uint32_t index =
            event.who.kind == FEM_IMPACT ? fem_map_get(&open, pair_key(&event.who)) : FEM_NONE;
        held_event *earlier = index == FEM_NONE ? NULL : &log->held.items[index];
        if (earlier && event.what.speed < earlier->last_speed) {
            if (earlier->event.who.bodies[0] != event.who.bodies[0] ||
                earlier->event.who.pieces[0] != event.who.pieces[0])
                event.what.direction = fem_scale(event.what.direction, -1);
            fem_impact_merge(&earlier->event.what, &event.what);
            earlier->frame = now;
            earlier->last_speed = event.what.speed;
        } else if (valid && event.who.kind <= FEM_JOINT_BREAK) {
            FEM_PUSH(log->held, (held_event){event, now, event.what.speed});
        }
    }
    fem_map_free(&open);
    return valid ? FEM_OK
                 : fem_fail(err, FEM_BAD_INPUT, "an event at %g s is of no body", frame->time);
}

static void add_opened_faces(event_log *log, const fem_split *split)
{
    const fem_body_state *state = &log->playback->states[split->body];
    const fem_mesh *mesh = &state->topology.mesh;
    const fem_collision_mesh *walls = &state->asset.cracks.collision_mesh;
    const fem_triangles cut = FEM_TRIANGLES_OF(*walls);
    bool *opened = FEM_NEW(bool, state->asset.cracks.face_count);
    for (size_t i = 0; i < split->opened_count; i++)
        opened[split->opened[i]] = true;
    for (size_t t = 0; t < cut.triangle_count && walls->triangle_crack_faces && mesh->tet_count > 0;
         t++) {
        uint32_t face = walls->triangle_crack_faces[t];
        if (face == FEM_NONE || !opened[face])
            continue;
        const uint32_t *sides = state->asset.cracks.faces[face],
                       *cells = state->asset.cracks.tet_cells;
        if (cells[walls->vertex_tets[cut.triangles[t][0]]] != cells[sides[0] / 4])
            continue; /* its twin counts */
        FEM_PUSH(log->faces, (crack_face){split->body,
                                          {sides[0] / 4, sides[1] / 4},
                                          fem_triangle_centre(&cut, t),
                                          fem_triangle_area(&cut, t)});
    }
    free(opened);
}

/* `rings` are those of the shell before the split. */
static void add_torn_sides(event_log *log, uint32_t body, const uint32_t *rings)
{
    const fem_mesh *mesh = &log->playback->states[body].topology.mesh;
    uint32_t *now = fem_shell_edge_rings(mesh);
    for (uint32_t side = 0; side < 4 * mesh->face_count; side++) {
        if (now[side] == rings[side] || rings[side] < side)
            continue;
        uint32_t from = fem_corner_node(mesh, side),
                 to = fem_corner_node(mesh, fem_shell_half_edge_next(mesh, side));
        fem_vec3 normal = fem_unit(fem_face_area(mesh->nodes, mesh->faces[side / 4]));
        FEM_PUSH(
            log->faces,
            (crack_face){body,
                         {side / 4, rings[side] / 4},
                         fem_scale(fem_add(mesh->nodes[from], mesh->nodes[to]), 0.5),
                         fem_scale(fem_cross(fem_sub(mesh->nodes[to], mesh->nodes[from]), normal),
                                   mesh->thickness[from])});
    }
    free(now);
}

static fem_status apply_split(event_log *log, fem_chunk *chunk, fem_error *err)
{
    fem_split split;
    FEM_TRY(fem_record_decode(&split, &fem_split_layout, chunk, err));
    const fem_mesh *mesh = split.body < log->playback->body_count
                               ? &log->playback->states[split.body].topology.mesh
                               : NULL;
    uint32_t *rings = mesh && mesh->face_count > 0 ? fem_shell_edge_rings(mesh) : NULL;
    fem_status status = fem_playback_apply(log->playback, chunk, err);
    /* A recording that was resumed starts with the splits of before. */
    if (status == FEM_OK && log->playback->frame_count > 0 && rings)
        add_torn_sides(log, split.body, rings);
    else if (status == FEM_OK && log->playback->frame_count > 0)
        add_opened_faces(log, &split);
    free(rings);
    return status;
}

/* One for each two pieces that have come apart in this frame, or for a piece that has cracked. */
static void add_breaks(event_log *log)
{
    fem_map known = {0};
    size_t first = log->held.count;
    for (const crack_face *face = log->faces.items; face < log->faces.items + log->faces.count;
         face++) {
        const fem_body_state *state = &log->playback->states[face->body];
        uint32_t pieces[2];
        fem_vec3 point = {0};
        for (int s = 0; s < 2; s++) {
            pieces[s] =
                state->topology
                    .node_pieces[fem_mesh_element(&state->topology.mesh, face->elements[s])[0]];
            point = fem_add_scaled(point, 0.5,
                                   fem_material_point(state, face->elements[s], face->rest));
        }
        int low = pieces[1] < pieces[0];
        fem_event_parties who = {
            BREAK, {face->body, face->body}, {pieces[low], pieces[!low]}, FEM_NONE};
        uint32_t *index = fem_map_at(&known, pair_key(&who));
        if (*index == FEM_NONE) {
            *index = (uint32_t)log->held.count;
            FEM_PUSH(log->held, (held_event){.event = {who, {.time = log->playback->frame.time}}});
        }
        fem_event_measures *what = &log->held.items[*index].event.what;
        what->size += fem_length(face->area);
        what->point = fem_add_scaled(what->point, fem_length(face->area), point);
        what->direction =
            fem_add_scaled(what->direction, low ? 1 : -1,
                           fem_mat_apply(state->poses[pieces[0]].rotation, face->area));
    }
    for (size_t i = first; i < log->held.count; i++) {
        fem_event_measures *what = &log->held.items[i].event.what;
        what->point = fem_scale(what->point, what->size > 0 ? 1 / what->size : 0);
        what->direction = fem_unit(what->direction);
    }
    log->faces.count = 0;
    fem_map_free(&known);
}

static int by_time(const void *left, const void *right)
{
    double a = ((const held_event *)left)->event.what.time,
           b = ((const held_event *)right)->event.what.time;
    return (a > b) - (a < b);
}

static void release(event_log *log, bool all)
{
    size_t count = 0;
    if (log->held.count == 0)
        return;
    fem_sort(log->held.items, log->held.count, sizeof(held_event), by_time);
    while (count < log->held.count && (all || log->held.items[count].event.who.kind != FEM_IMPACT ||
                                       log->held.items[count].frame < log->playback->frame_count))
        print_event(log, &log->held.items[count++].event);
    log->held.count -= count;
    memmove(log->held.items, log->held.items + count, log->held.count * sizeof(held_event));
}

static fem_status read_chunk(event_log *log, fem_tool *tool, bool *done)
{
    fem_playback *playback = log->playback;
    size_t frames = playback->frame_count;
    FEM_TRY(fem_reader_next(&tool->in, &playback->incoming, done, &tool->err));
    if (*done)
        return FEM_OK;
    if (fem_chunk_is(&playback->incoming, fem_split_layout.tag))
        return apply_split(log, &playback->incoming, &tool->err);
    FEM_TRY(fem_playback_apply(playback, &playback->incoming, &tool->err));
    if (playback->frame_count == frames || frames == 0)
        return FEM_OK;
    FEM_TRY(add_frame_events(log, &tool->err));
    add_breaks(log);
    release(log, false);
    return fem_writer_flush(&tool->out, &tool->err);
}

fem_status print_events(fem_tool *tool, fem_playback *playback, const char *name)
{
    if (name)
        FEM_TRY(fem_scene_check_name(playback->scene, name, &tool->err));
    event_log log = {tool->output.file, playback, .name = name};
    fputs("# time\tkind\tx\ty\tz\tsize\tspeed\tnx\tny\tnz\tname\tbody\tpiece"
          "\tother_name\tother_body\tother_piece\n",
          log.file);
    fem_status status = FEM_OK;
    for (bool done = false; !done && status == FEM_OK;)
        status = read_chunk(&log, tool, &done);
    release(&log, true);
    free(log.held.items);
    free(log.faces.items);
    return status;
}
