#include "fit/animation.h"

/* The default tolerance, as a share of the diagonal of a body's bounds: about a pixel when the body
 * fills a screen. */
static const double DEFAULT_TOLERANCE = 1e-3;

/* A single frame that is a rigid motion to this share of its coordinates is one but for rounding.
 */
static const double UNDEFORMED = 3e-7;

static double size_of(const cache_track *track)
{
    return fem_aabb_diagonal(fem_aabb_of(track->mesh->rest, track->mesh->point_count));
}

static void set_mesh(animation *a, const export_mesh *mesh, const fem_vec3 *points,
                     float (*normals)[3])
{
    a->centre = fem_aabb_centre(fem_aabb_of(points, mesh->point_count));
    a->points = FEM_NEW(fem_vec3, mesh->point_count);
    a->normals = fem_copy(normals, mesh->surface.vertex_count, sizeof *normals);
    for (size_t p = 0; p < mesh->point_count; p++)
        a->points[p] = round_to_floats(fem_sub(points[p], a->centre));
}

/* Discards any earlier fit. */
static void start_at_rest(animation *a, const cache_track *track, const job_settings *settings)
{
    animation_free(a);
    a->tolerance =
        settings->tolerance > 0 ? settings->tolerance : DEFAULT_TOLERANCE * size_of(track);
    set_mesh(a, track->mesh, track->mesh->rest, track->mesh->surface.normals);
}

static void take_first_frame(animation *a, const cache_track *track)
{
    double tolerance = a->tolerance;
    animation_free(a);
    a->tolerance = tolerance;
    cached_frame cached = cache_load(track, 0);
    set_mesh(a, track->mesh, cached.points, cached.normals);
    cached_frame_free(&cached);
}

/* The mesh takes the frame's shape, unless that is its rest shape, which its copies can share. */
static fem_status fit_single_frame(animation *a, const cache_track *track, piece_options options,
                                   fem_error *err)
{
    FEM_TRY(pieces_fit(a, track, &options, err));
    double reach = size_of(track) + (options.single_precision ? track->max_distance : 0);
    if (track->mesh->rigid || a->error <= UNDEFORMED * reach)
        return FEM_OK;
    take_first_frame(a, track);
    return pieces_fit(a, track, &options, err);
}

fem_status animation_fit_pieces(animation *a, const cache_track *track,
                                const job_settings *settings, bool single_precision, fem_error *err)
{
    bool wanted = settings->mode == MODE_AUTO || settings->mode == MODE_PIECES;
    piece_options options = {single_precision, .as_one = !wanted, .limit = HUGE_VAL};
    start_at_rest(a, track, settings);
    if (track->frame_count == 1)
        return fit_single_frame(a, track, options, err);
    if (!wanted && !track->mesh->rigid)
        return FEM_OK;
    if (settings->mode == MODE_AUTO && !track->mesh->rigid)
        options.limit = a->tolerance;
    FEM_TRY(pieces_fit(a, track, &options, err));
    if (a->error > options.limit)
        start_at_rest(a, track, settings);
    return FEM_OK;
}

/* A body that plays a clip starts in the clip's pose, and is never seen at rest. */
static void start_in_bind_pose(animation *a, const cache_track *track, const job_settings *settings)
{
    const fem_body_state *state = track->mesh->state;
    start_at_rest(a, track, settings);
    if (state->placement.follow_count > 0 || state->asset.animation.drawn_vertices)
        take_first_frame(a, track);
}

/* Bones belong to pieces, and would open every seam by up to twice the tolerance. So until it first
 * cracks, a body is another mesh with bones of its own. */
static fem_status fit_bones(animation *a, const cache_track *track, const job_settings *settings,
                            bool may_give_up, fem_error *err)
{
    start_in_bind_pose(a, track, settings);
    FEM_TRY(bones_fit(a, track, settings->max_bones, may_give_up, err));
    if (track->break_frame == 0 || (may_give_up && a->error > a->tolerance))
        return FEM_OK;
    a->unbroken = FEM_NEW(animation, 1);
    a->unbroken_track = track_before_break(track);
    start_in_bind_pose(a->unbroken, &a->unbroken_track, settings);
    a->unbroken->tolerance = a->tolerance;
    FEM_TRY(bones_fit(a->unbroken, &a->unbroken_track, settings->max_bones, may_give_up, err));
    a->error = fem_max(a->error, a->unbroken->error);
    return FEM_OK;
}

/* From the shape at the first frame, so that seams which are shut have the same offsets. */
static fem_status fit_targets(animation *a, const cache_track *track, const job_settings *settings,
                              fem_error *err)
{
    start_at_rest(a, track, settings);
    for (size_t p = 0; p < track->mesh->point_count; p++)
        a->points[p] = round_to_floats(fem_sub(track_rest_at(track, p, 0), a->centre));
    return morph_fit(a, track, err);
}

static fem_status fit(animation *a, const cache_track *track, const job_settings *settings,
                      fem_error *err)
{
    FEM_TRY(animation_fit_pieces(a, track, settings, true, err));
    if (a->piece_count > 0)
        return FEM_OK;
    if (settings->mode != MODE_MORPH) {
        FEM_TRY(fit_bones(a, track, settings, settings->mode == MODE_AUTO, err));
        if (settings->mode == MODE_BONES || a->error <= a->tolerance)
            return FEM_OK;
    }
    FEM_TRY(fit_targets(a, track, settings, err));
    if (settings->mode == MODE_MORPH || a->error <= a->tolerance)
        return FEM_OK;

    /* Both miss the tolerance: keep the one with the smaller error. */
    animation bones = {0};
    fem_status status = fit_bones(&bones, track, settings, false, err);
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

void animation_note(const animation *a, const char *name, fem_text *notes)
{
    size_t count = a->piece_count + a->bone_count + a->target_count;
    bool within = a->error <= a->tolerance;
    if (within && a->bone_count + a->target_count == 0 && count <= 1)
        return;
    const char *kind = a->piece_count ? "rigid piece" : a->bone_count ? "bone" : "morph target";
    const char *remedy = a->piece_count  ? "another --mode"
                         : a->bone_count ? "more --bones"
                                         : "fewer --frames";
    fem_text_add(notes, "%s: %zu %s%s, ", name, count, kind, count == 1 ? "" : "s");
    if (within)
        fem_text_add(notes, "within the tolerance of %.3g m\n", a->tolerance);
    else
        fem_text_add(notes, "which miss the tolerance of %.3g m: try %s, or a .pc2 cache\n",
                     a->tolerance, remedy);
}

static void free_fit(animation *a)
{
    free(a->points);
    free(a->normals);
    free(a->pivots);
    free(a->piece_numbers);
    free(a->point_pieces);
    free(a->influences);
    free(a->reaches);
    for (size_t k = 0; k < a->target_count; k++)
        free(a->targets[k]);
    spool_close(&a->keys);
    spool_close(&a->weights);
}

void animation_free(animation *a)
{
    if (a->unbroken)
        free_fit(a->unbroken);
    free(a->unbroken);
    track_free(&a->unbroken_track);
    free_fit(a);
    *a = (animation){0};
}
