#include "fit/animation.h"

/* The default tolerance, as a share of the diagonal of a body's bounds: about a pixel when the body
 * fills a screen. */
static const double DEFAULT_TOLERANCE = 1e-3;

/* Returns the middle of the shape. */
static fem_vec3 set_mesh(animation *a, const subject *s, const fem_vec3 *points,
                         float (*normals)[3])
{
    fem_vec3 middle = fem_aabb_centre(fem_aabb_of(points, s->place_count));
    a->points = FEM_NEW(fem_vec3, s->place_count);
    a->normals = fem_copy(normals, s->surface.vertex_count, sizeof *normals);
    for (size_t p = 0; p < s->place_count; p++) {
        float rounded[3];
        fem_to_floats(rounded, fem_sub(points[p], middle));
        a->points[p] = fem_from_floats(rounded);
    }
    return middle;
}

/* For a rigid subject, whose mesh is its rest shape, or for a single frame, which is the mesh. */
static fem_status follow_node(animation *a, const reel_track *track, fem_error *err)
{
    const subject *s = track->subject;
    FEM_TRY(spool_open(&a->keys, err));
    snapshot shot = snapshot_new(track);
    reel_read(track, 0, &shot);
    fem_vec3 middle = s->rigid ? set_mesh(a, s, s->rest, s->surface.normals)
                               : set_mesh(a, s, shot.points, shot.normals);
    motion_key key = {0};
    for (size_t f = 0; f < track->frame_count; f++) {
        reel_read(track, f, &shot);
        motion pose = {shot.rotation, s->rigid ? shot.translation : fem_vec(0, 0, 0)};
        key = motion_to_key(&pose, middle, &key);
        sink_write(&a->keys, &key, sizeof key);
        motion played = motion_from_key(&key, fem_vec(0, 0, 0));
        for (size_t p = 0; p < s->place_count && shot.present; p++)
            a->error = fem_max(a->error,
                               fem_distance(motion_apply(&played, a->points[p]), shot.points[p]));
    }
    snapshot_free(&shot);
    return FEM_OK;
}

static animation at_rest(const reel_track *track, double tolerance)
{
    animation a = {.tolerance = tolerance};
    set_mesh(&a, track->subject, track->subject->rest, track->subject->surface.normals);
    return a;
}

static fem_status fit(animation *a, const reel_track *track, const job_settings *settings,
                      fem_error *err)
{
    const subject *s = track->subject;
    double size = fem_length(fem_aabb_size(fem_aabb_of(s->rest, s->place_count)));
    double tolerance = settings->tolerance > 0 ? settings->tolerance : DEFAULT_TOLERANCE * size;
    *a = (animation){.tolerance = tolerance};
    if (s->rigid || track->frame_count == 1)
        return follow_node(a, track, err);
    *a = at_rest(track, tolerance);
    if (settings->mode != MODE_MORPH) {
        FEM_TRY(bones_fit(a, track, settings->most_bones, settings->mode == MODE_AUTO, err));
        if (settings->mode == MODE_BONES || a->error <= tolerance)
            return FEM_OK;
        animation_free(a);
        *a = at_rest(track, tolerance);
    }
    FEM_TRY(morph_fit(a, track, err));
    if (settings->mode == MODE_MORPH || a->error <= tolerance)
        return FEM_OK;

    /* Both miss, so it takes the nearer. */
    animation bones = at_rest(track, tolerance);
    fem_status status = bones_fit(&bones, track, settings->most_bones, false, err);
    if (status == FEM_OK && bones.error < a->error) {
        animation morph = *a;
        *a = bones;
        bones = morph;
    }
    animation_free(&bones);
    return status;
}

fem_status animation_fit(animation *a, const reel_track *track, const job_settings *settings,
                         fem_error *err)
{
    FEM_TRY(fit(a, track, settings, err));
    return spool_check(track->spool, err);
}

void animation_free(animation *a)
{
    free(a->points);
    free(a->normals);
    free(a->pivots);
    free(a->influences);
    for (size_t k = 0; k < a->target_count; k++)
        free(a->targets[k]);
    spool_close(&a->keys);
    spool_close(&a->weights);
    *a = (animation){0};
}
