#include "frame_cache.h"

#include <string.h>

/* A stored frame is this pose and, if the mesh deforms, its points as floats relative to the
 * translation, then its normals as 16-bit fractions. */
typedef struct {
    fem_mat3 rotation;
    fem_vec3 translation;
    uint64_t present;
} stored_pose;

typedef float stored_point[3];
typedef int16_t stored_normal[3];

static size_t shape_size(const export_mesh *mesh)
{
    return mesh->rigid ? 0
                       : mesh->point_count * sizeof(stored_point) +
                             mesh->surface.vertex_count * sizeof(stored_normal);
}

static void store_shape(cache_track *track, fem_vec3 middle, void *buffer)
{
    const export_mesh *mesh = track->stored;
    stored_point *points = buffer;
    for (size_t p = 0; p < mesh->point_count; p++) {
        fem_vec3 offset = fem_sub(mesh->points[p], middle);
        fem_to_floats(points[p], offset);
        track->rounding =
            fem_max(track->rounding, fem_distance(fem_from_floats(points[p]), offset));
    }
    stored_normal *normals = (stored_normal *)(points + mesh->point_count);
    for (size_t v = 0; v < mesh->surface.vertex_count; v++)
        for (int i = 0; i < 3; i++)
            normals[v][i] = (int16_t)lrint(fem_clamp(mesh->normals[v][i], -1, 1) * INT16_MAX);
    sink_write(track->spool, buffer, shape_size(mesh));
}

static void store(cache_track *track, void *buffer)
{
    const export_mesh *mesh = track->stored;
    stored_pose pose = {fem_mat_identity(),
                        fem_aabb_centre(fem_aabb_of(mesh->points, mesh->point_count)),
                        mesh->present};
    if (mesh->rigid) {
        pose.rotation = mesh->pose.rotation;
        pose.translation = mesh->pose.translation;
    }
    sink_write(track->spool, &pose, sizeof pose);
    if (!mesh->rigid)
        store_shape(track, pose.translation, buffer);
    for (size_t p = 0; p < mesh->point_count; p++)
        track->max_distance = fem_max(track->max_distance, fem_length(mesh->points[p]));
    track->ever_present |= mesh->present;
    track->ever_absent |= !mesh->present;
    track->frame_count++;
}

/* Takes over `part`, whose sources are in the stored mesh. Its openings are all 0. */
static cache_track with_part(const cache_track *track, submesh part)
{
    cache_track made = *track;
    made.part = fem_copy(&part, 1, sizeof part);
    made.mesh = &made.part->mesh;
    made.openings = FEM_NEW(uint32_t, part.mesh.surface.triangle_count);
    return made;
}

static void keep_shown_faces(cache_track *track, inner_faces faces)
{
    const crack_history *history = track->history;
    *track = with_part(track, history_surface(history, track->stored, faces));
    if (faces != FACES_EXPOSED)
        return;
    track->rounding += history->weld_gap;
    for (size_t t = 0; t < track->mesh->surface.triangle_count; t++)
        track->openings[t] = history->openings[track->part->source_triangles[t]];
    if (history->changes.count > 0)
        track->break_frame = history->changes.items[0].frame;
}

fem_status cache_record(frame_cache *cache, frame_selection *selection, fem_error *err)
{
    size_t count = selection->meshes.count, largest = 0;
    *cache = (frame_cache){.track_count = count,
                           .tracks = FEM_NEW(cache_track, count),
                           .histories = FEM_NEW(crack_history, count)};
    FEM_TRY(spool_open(&cache->spool, err));
    uint64_t stride = 0;
    for (size_t i = 0; i < count; i++) {
        const export_mesh *mesh = &selection->meshes.items[i];
        cache->tracks[i] = (cache_track){.history = &cache->histories[i],
                                         .stored = mesh,
                                         .spool = &cache->spool,
                                         .offset = stride};
        stride += sizeof(stored_pose) + shape_size(mesh);
        largest = FEM_MAX(largest, shape_size(mesh));
    }
    void *buffer = fem_alloc(largest, 1);
    fem_status status = FEM_OK;
    for (bool done = false; status == FEM_OK;) {
        status = selection_next(selection, &done, err);
        if (status != FEM_OK || done)
            break;
        for (size_t i = 0; i < count; i++) {
            cache->tracks[i].stride = stride;
            store(&cache->tracks[i], buffer);
            history_add(&cache->histories[i], cache->tracks[i].stored);
        }
        cache->frame_count++;
        status = spool_check(&cache->spool, err);
    }
    free(buffer);
    for (size_t i = 0; i < count && status == FEM_OK; i++)
        keep_shown_faces(&cache->tracks[i], selection->request.faces);
    return status;
}

void cache_close(frame_cache *cache)
{
    spool_close(&cache->spool);
    for (size_t i = 0; i < cache->track_count; i++) {
        track_free(&cache->tracks[i]);
        history_free(&cache->histories[i]);
    }
    free(cache->tracks);
    free(cache->histories);
}

static void look_up(uint32_t *indices, size_t count, const uint32_t *table)
{
    for (size_t i = 0; i < count; i++)
        indices[i] = table[indices[i]];
}

cache_track track_extract(const cache_track *track, const submesh_request *request)
{
    cache_track made = with_part(track, submesh_extract(track->mesh, request));
    const fem_surface *surface = &made.mesh->surface;
    for (size_t t = 0; t < surface->triangle_count; t++)
        made.openings[t] = track->openings[made.part->source_triangles[t]];
    look_up(made.part->source_triangles, surface->triangle_count, track->part->source_triangles);
    look_up(made.part->source_vertices, surface->vertex_count, track->part->source_vertices);
    look_up(made.part->source_points, made.mesh->point_count, track->part->source_points);
    return made;
}

cache_track track_before_break(const cache_track *track)
{
    cache_track made = with_part(track, history_first_surface(track->history, track->stored));
    made.frame_count = track->break_frame;
    made.break_frame = 0;
    return made;
}

cache_track track_apart_by_opening(const cache_track *track)
{
    fem_indices all = {track->mesh->triangle_order, .count = track->mesh->surface.triangle_count};
    return track_extract(track, &(submesh_request){all, .groups = track->openings});
}

void track_free(cache_track *track)
{
    if (track->part)
        submesh_free(track->part);
    free(track->part);
    free(track->openings);
    *track = (cache_track){0};
}

fem_vec3 track_rest_at(const cache_track *track, size_t point, size_t frame)
{
    return history_rest_at(track->history, track->part->source_points[point], frame);
}

uint32_t track_next_move(const cache_track *track, size_t point, size_t frame)
{
    return history_next_move(track->history, track->part->source_points[point], frame);
}

fem_groups track_triangles_by_opening(const cache_track *track, size_t earliest)
{
    size_t count = track->mesh->surface.triangle_count;
    uint32_t *labels = FEM_NEW(uint32_t, count);
    for (size_t t = 0; t < count; t++)
        labels[t] = FEM_MAX(track->openings[t], (uint32_t)earliest);
    fem_groups groups = fem_groups_by_label(labels, count, track->frame_count);
    free(labels);
    return groups;
}

fem_indices group_members(const fem_groups *groups, size_t number)
{
    return (fem_indices){groups->members + groups->start[number],
                         .count = groups->start[number + 1] - groups->start[number]};
}

cached_frame cache_load(const cache_track *track, size_t frame)
{
    const export_mesh *mesh = track->mesh;
    cached_frame cached = {.points = FEM_NEW(fem_vec3, mesh->point_count),
                           .normals = fem_alloc(mesh->surface.vertex_count, sizeof(float[3]))};
    cache_read(track, frame, &cached);
    return cached;
}

void cached_frame_free(cached_frame *cached)
{
    free(cached->points);
    free(cached->normals);
}

void cache_read_pose(const cache_track *track, size_t frame, cached_frame *cached)
{
    stored_pose pose;
    spool_read(track->spool, &pose, sizeof pose, track->offset + frame * track->stride);
    cached->present = pose.present != 0;
    cached->rotation = pose.rotation;
    cached->translation = pose.translation;
}

static void pose_rest_shape(const export_mesh *mesh, cached_frame *cached)
{
    for (size_t p = 0; p < mesh->point_count; p++)
        cached->points[p] =
            fem_add(cached->translation, fem_mat_apply(cached->rotation, mesh->rest[p]));
    for (size_t v = 0; v < mesh->surface.vertex_count; v++)
        fem_to_floats(cached->normals[v],
                      fem_mat_apply(cached->rotation, fem_from_floats(mesh->surface.normals[v])));
}

/* Reads scattered rows of a table in the file, a block at a time: they come mostly in order. */
typedef struct {
    sink *spool;
    uint64_t offset;
    size_t row_size, row_count;
    size_t first, end; /* the rows in the block */
    char block[1 << 13];
} row_reader;

static void read_row(row_reader *r, size_t row, void *out)
{
    if (row < r->first || row >= r->end) {
        size_t capacity = sizeof r->block / r->row_size;
        r->first = row - row % capacity;
        r->end = FEM_MIN(r->first + capacity, r->row_count);
        spool_read(r->spool, r->block, (r->end - r->first) * r->row_size,
                   r->offset + r->first * r->row_size);
    }
    memcpy(out, r->block + (row - r->first) * r->row_size, r->row_size);
}

void cache_read(const cache_track *track, size_t frame, cached_frame *cached)
{
    const export_mesh *mesh = track->mesh, *stored = track->stored;
    cache_read_pose(track, frame, cached);
    if (mesh->rigid) {
        pose_rest_shape(mesh, cached);
        return;
    }
    uint64_t offset = track->offset + frame * track->stride + sizeof(stored_pose);
    row_reader r = {track->spool, offset, sizeof(stored_point), .row_count = stored->point_count};
    for (size_t p = 0; p < mesh->point_count; p++) {
        stored_point point;
        read_row(&r, track->part->source_points[p], point);
        cached->points[p] = fem_add(cached->translation, fem_from_floats(point));
    }
    r = (row_reader){track->spool, offset + stored->point_count * sizeof(stored_point),
                     sizeof(stored_normal), .row_count = stored->surface.vertex_count};
    for (size_t v = 0; v < mesh->surface.vertex_count; v++) {
        stored_normal normal;
        read_row(&r, track->part->source_vertices[v], normal);
        for (int i = 0; i < 3; i++)
            cached->normals[v][i] = (float)normal[i] * (1.0F / INT16_MAX);
    }
}
