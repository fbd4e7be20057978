#include "reel.h"

/* A stored frame is this, then for a subject that deforms its points as floats, less the
 * translation, and its normals as 16-bit fractions. */
typedef struct {
    fem_mat3 rotation;
    fem_vec3 translation;
    uint64_t present;
} stored_pose;

typedef float stored_point[3];
typedef int16_t stored_normal[3];

static size_t shape_size(const subject *s)
{
    return s->rigid ? 0
                    : s->place_count * sizeof(stored_point) +
                          s->surface.vertex_count * sizeof(stored_normal);
}

static void store_shape(reel_track *track, fem_vec3 middle, void *buffer)
{
    const subject *s = track->subject;
    stored_point *points = buffer;
    for (size_t p = 0; p < s->place_count; p++) {
        fem_vec3 offset = fem_sub(s->points[p], middle);
        fem_to_floats(points[p], offset);
        track->rounding =
            fem_max(track->rounding, fem_distance(fem_from_floats(points[p]), offset));
    }
    stored_normal *normals = (stored_normal *)(points + s->place_count);
    for (size_t v = 0; v < s->surface.vertex_count; v++)
        for (int i = 0; i < 3; i++)
            normals[v][i] = (int16_t)lrint(fem_clamp(s->normals[v][i], -1, 1) * INT16_MAX);
    sink_write(track->spool, buffer, shape_size(s));
}

static void store(reel_track *track, void *buffer)
{
    const subject *s = track->subject;
    stored_pose pose = {fem_mat_identity(), fem_aabb_centre(fem_aabb_of(s->points, s->place_count)),
                        s->state->present};
    if (s->rigid) {
        pose.rotation = s->state->poses->rotation;
        pose.translation = fem_sub(s->state->poses->translation, s->origin);
    }
    sink_write(track->spool, &pose, sizeof pose);
    if (!s->rigid)
        store_shape(track, pose.translation, buffer);
    for (size_t p = 0; p < s->place_count; p++)
        track->reach = fem_max(track->reach, fem_length(s->points[p]));
    track->ever_present |= s->state->present;
    track->ever_absent |= !s->state->present;
    track->frame_count++;
}

fem_status reel_record(reel *r, take *t, fem_error *err)
{
    *r = (reel){.tracks = FEM_NEW(reel_track, t->subjects.count)};
    FEM_TRY(spool_open(&r->spool, err));
    uint64_t stride = 0;
    size_t largest = 0;
    for (size_t i = 0; i < t->subjects.count; i++) {
        const subject *s = &t->subjects.items[i];
        r->tracks[i] = (reel_track){.subject = s, .spool = &r->spool, .offset = stride};
        stride += sizeof(stored_pose) + shape_size(s);
        largest = FEM_MAX(largest, shape_size(s));
    }
    void *buffer = fem_alloc(largest, 1);
    fem_status status = FEM_OK;
    for (bool done = false; status == FEM_OK;) {
        status = take_next(t, &done, err);
        if (status != FEM_OK || done)
            break;
        for (size_t i = 0; i < t->subjects.count; i++) {
            r->tracks[i].stride = stride;
            store(&r->tracks[i], buffer);
        }
        r->frame_count++;
        status = spool_check(&r->spool, err);
    }
    free(buffer);
    return status;
}

void reel_close(reel *r)
{
    spool_close(&r->spool);
    free(r->tracks);
}

snapshot snapshot_new(const reel_track *track)
{
    const subject *s = track->subject;
    return (snapshot){.points = FEM_NEW(fem_vec3, s->place_count),
                      .normals = fem_alloc(s->surface.vertex_count, sizeof(float[3])),
                      .stored = fem_alloc(shape_size(s), 1)};
}

void snapshot_free(snapshot *shot)
{
    free(shot->points);
    free(shot->normals);
    free(shot->stored);
}

void reel_read_pose(const reel_track *track, size_t frame, snapshot *shot)
{
    stored_pose pose;
    spool_read(track->spool, &pose, sizeof pose, track->offset + frame * track->stride);
    shot->present = pose.present != 0;
    shot->rotation = pose.rotation;
    shot->translation = pose.translation;
}

static void pose_rest_shape(const subject *s, snapshot *shot)
{
    for (size_t p = 0; p < s->place_count; p++)
        shot->points[p] = fem_add(shot->translation, fem_mat_apply(shot->rotation, s->rest[p]));
    for (size_t v = 0; v < s->surface.vertex_count; v++)
        fem_to_floats(shot->normals[v],
                      fem_mat_apply(shot->rotation, fem_from_floats(s->surface.normals[v])));
}

void reel_read(const reel_track *track, size_t frame, snapshot *shot)
{
    const subject *s = track->subject;
    reel_read_pose(track, frame, shot);
    if (s->rigid) {
        pose_rest_shape(s, shot);
        return;
    }
    spool_read(track->spool, shot->stored, shape_size(s),
               track->offset + frame * track->stride + sizeof(stored_pose));
    stored_point *points = shot->stored;
    for (size_t p = 0; p < s->place_count; p++)
        shot->points[p] = fem_add(shot->translation, fem_from_floats(points[p]));
    stored_normal *normals = (stored_normal *)(points + s->place_count);
    for (size_t v = 0; v < s->surface.vertex_count; v++)
        for (int i = 0; i < 3; i++)
            shot->normals[v][i] = (float)normals[v][i] * (1.0F / INT16_MAX);
}

void snapshot_collapse_if_absent(snapshot *shot, const subject *s)
{
    if (shot->present)
        return;
    fem_vec3 middle = fem_aabb_centre(fem_aabb_of(shot->points, s->place_count));
    for (size_t p = 0; p < s->place_count; p++)
        shot->points[p] = middle;
}
