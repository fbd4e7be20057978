#include "frame_cache.h"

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
    const export_mesh *mesh = track->mesh;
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
    const export_mesh *mesh = track->mesh;
    stored_pose pose = {fem_mat_identity(),
                        fem_aabb_centre(fem_aabb_of(mesh->points, mesh->point_count)),
                        mesh->state->present};
    if (mesh->rigid) {
        pose.rotation = mesh->state->poses->rotation;
        pose.translation = fem_sub(mesh->state->poses->translation, mesh->origin);
    }
    sink_write(track->spool, &pose, sizeof pose);
    if (!mesh->rigid)
        store_shape(track, pose.translation, buffer);
    for (size_t p = 0; p < mesh->point_count; p++)
        track->max_distance = fem_max(track->max_distance, fem_length(mesh->points[p]));
    track->ever_present |= mesh->state->present;
    track->ever_absent |= !mesh->state->present;
    track->frame_count++;
}

fem_status cache_record(frame_cache *cache, frame_selection *selection, fem_error *err)
{
    *cache = (frame_cache){.tracks = FEM_NEW(cache_track, selection->meshes.count)};
    FEM_TRY(spool_open(&cache->spool, err));
    uint64_t stride = 0;
    size_t largest = 0;
    for (size_t i = 0; i < selection->meshes.count; i++) {
        const export_mesh *mesh = &selection->meshes.items[i];
        cache->tracks[i] = (cache_track){.mesh = mesh, .spool = &cache->spool, .offset = stride};
        stride += sizeof(stored_pose) + shape_size(mesh);
        largest = FEM_MAX(largest, shape_size(mesh));
    }
    void *buffer = fem_alloc(largest, 1);
    fem_status status = FEM_OK;
    for (bool done = false; status == FEM_OK;) {
        status = selection_next(selection, &done, err);
        if (status != FEM_OK || done)
            break;
        for (size_t i = 0; i < selection->meshes.count; i++) {
            cache->tracks[i].stride = stride;
            store(&cache->tracks[i], buffer);
        }
        cache->frame_count++;
        status = spool_check(&cache->spool, err);
    }
    free(buffer);
    return status;
}

void cache_close(frame_cache *cache)
{
    spool_close(&cache->spool);
    free(cache->tracks);
}

cached_frame cache_load(const cache_track *track, size_t frame)
{
    const export_mesh *mesh = track->mesh;
    cached_frame cached = {.points = FEM_NEW(fem_vec3, mesh->point_count),
                           .normals = fem_alloc(mesh->surface.vertex_count, sizeof(float[3])),
                           .stored = fem_alloc(shape_size(mesh), 1)};
    cache_read(track, frame, &cached);
    return cached;
}

void cached_frame_free(cached_frame *cached)
{
    free(cached->points);
    free(cached->normals);
    free(cached->stored);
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

void cache_read(const cache_track *track, size_t frame, cached_frame *cached)
{
    const export_mesh *mesh = track->mesh;
    cache_read_pose(track, frame, cached);
    if (mesh->rigid) {
        pose_rest_shape(mesh, cached);
        return;
    }
    spool_read(track->spool, cached->stored, shape_size(mesh),
               track->offset + frame * track->stride + sizeof(stored_pose));
    stored_point *points = cached->stored;
    for (size_t p = 0; p < mesh->point_count; p++)
        cached->points[p] = fem_add(cached->translation, fem_from_floats(points[p]));
    stored_normal *normals = (stored_normal *)(points + mesh->point_count);
    for (size_t v = 0; v < mesh->surface.vertex_count; v++)
        for (int i = 0; i < 3; i++)
            cached->normals[v][i] = (float)normals[v][i] * (1.0F / INT16_MAX);
}

void collapse_if_absent(cached_frame *cached, const export_mesh *mesh)
{
    if (cached->present)
        return;
    fem_vec3 middle = fem_aabb_centre(fem_aabb_of(cached->points, mesh->point_count));
    for (size_t p = 0; p < mesh->point_count; p++)
        cached->points[p] = middle;
}
