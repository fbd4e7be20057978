#include "fit/animation.h"

/* The default tolerance, as a share of the diagonal of a body's bounds: about a pixel when the body
 * fills a screen. */
static const double DEFAULT_TOLERANCE = 1e-3;

/* Returns the centre of the bounds. */
static fem_vec3 set_mesh(animation *a, const export_mesh *mesh, const fem_vec3 *points,
                         float (*normals)[3])
{
    fem_vec3 middle = fem_aabb_centre(fem_aabb_of(points, mesh->point_count));
    a->points = FEM_NEW(fem_vec3, mesh->point_count);
    a->normals = fem_copy(normals, mesh->surface.vertex_count, sizeof *normals);
    for (size_t p = 0; p < mesh->point_count; p++) {
        float rounded[3];
        fem_to_floats(rounded, fem_sub(points[p], middle));
        a->points[p] = fem_from_floats(rounded);
    }
    return middle;
}

/* For a rigid body, or for a single frame: only the node moves. */
static fem_status follow_node(animation *a, const cache_track *track, fem_error *err)
{
    const export_mesh *mesh = track->mesh;
    FEM_TRY(spool_open(&a->keys, err));
    cached_frame cached = cache_load(track, 0);
    fem_vec3 middle = mesh->rigid ? set_mesh(a, mesh, mesh->rest, mesh->surface.normals)
                                  : set_mesh(a, mesh, cached.points, cached.normals);
    transform_key key = {0};
    for (size_t f = 0; f < track->frame_count; f++) {
        cache_read(track, f, &cached);
        transform pose = {cached.rotation, mesh->rigid ? cached.translation : fem_vec(0, 0, 0)};
        key = transform_to_key(&pose, middle, &key);
        sink_write(&a->keys, &key, sizeof key);
        transform played = transform_from_key(&key, fem_vec(0, 0, 0));
        for (size_t p = 0; p < mesh->point_count && cached.present; p++)
            a->error = fem_max(
                a->error, fem_distance(transform_apply(&played, a->points[p]), cached.points[p]));
    }
    cached_frame_free(&cached);
    return FEM_OK;
}

static animation at_rest(const cache_track *track, double tolerance)
{
    animation a = {.tolerance = tolerance};
    set_mesh(&a, track->mesh, track->mesh->rest, track->mesh->surface.normals);
    return a;
}

static fem_status fit(animation *a, const cache_track *track, const job_settings *settings,
                      fem_error *err)
{
    const export_mesh *mesh = track->mesh;
    double size = fem_length(fem_aabb_size(fem_aabb_of(mesh->rest, mesh->point_count)));
    double tolerance = settings->tolerance > 0 ? settings->tolerance : DEFAULT_TOLERANCE * size;
    *a = (animation){.tolerance = tolerance};
    if (mesh->rigid || track->frame_count == 1)
        return follow_node(a, track, err);
    *a = at_rest(track, tolerance);
    if (settings->mode != MODE_MORPH) {
        FEM_TRY(bones_fit(a, track, settings->max_bones, settings->mode == MODE_AUTO, err));
        if (settings->mode == MODE_BONES || a->error <= tolerance)
            return FEM_OK;
        animation_free(a);
        *a = at_rest(track, tolerance);
    }
    FEM_TRY(morph_fit(a, track, err));
    if (settings->mode == MODE_MORPH || a->error <= tolerance)
        return FEM_OK;

    /* Both miss the tolerance: keep the one with the smaller error. */
    animation bones = at_rest(track, tolerance);
    fem_status status = bones_fit(&bones, track, settings->max_bones, false, err);
    if (status == FEM_OK && bones.error < a->error) {
        animation morph = *a;
        *a = bones;
        bones = morph;
    }
    animation_free(&bones);
    return status;
}

fem_status animation_fit(animation *a, const cache_track *track, const job_settings *settings,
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
