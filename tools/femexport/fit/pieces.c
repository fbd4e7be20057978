/* Rigid pieces. At each frame, whatever is still connected gets the one rigid transform that fits
 * it best, so pieces that have not parted yet stay closed up. The body's node takes that transform
 * until the first piece leaves, and then keeps still: under a turning parent, a distant piece would
 * swing between keys. */
#include "fit/animation.h"

#include "base/map.h"

#include <string.h>

typedef struct {
    animation *a;
    const cache_track *track;
    bool single_precision;
    cached_frame cached;
    uint32_t *leaders;     /* [piece] the first piece that is connected to it at this frame */
    transform_sums *sums;  /* [piece] */
    transform *transforms; /* [piece] from the mesh to the world */
    transform_key *keys;   /* the body's, then one for each piece */
} piece_fitter;

/* Pieces that a triangle spans are one: that happens where a skin was bound before its body tore.
 */
static void number_pieces(animation *a, const export_mesh *mesh, bool as_one)
{
    size_t count = 0;
    for (size_t p = 0; p < mesh->point_count; p++)
        count = FEM_MAX(count, (size_t)mesh->pieces[p] + 1);
    uint32_t *sets = fem_sets_new(count), *numbers = FEM_NEW(uint32_t, count);
    for (size_t t = 0; t < mesh->surface.triangle_count; t++)
        for (int c = 0; c < 3; c++)
            fem_sets_join(
                sets, mesh->pieces[mesh->vertex_points[mesh->surface.triangles[t][c]]],
                mesh->pieces[as_one ? 0 : mesh->vertex_points[*mesh->surface.triangles[t]]]);
    for (size_t p = 0; p < mesh->point_count; p++)
        numbers[fem_sets_find(sets, mesh->pieces[p])] = 1;
    a->piece_numbers = FEM_NEW(uint32_t, count);
    for (uint32_t piece = 0; piece < count; piece++)
        if (numbers[piece]) {
            a->piece_numbers[a->piece_count] = piece;
            numbers[piece] = (uint32_t)a->piece_count++;
        }
    a->point_pieces = FEM_NEW(uint32_t, mesh->point_count);
    for (size_t p = 0; p < mesh->point_count; p++)
        a->point_pieces[p] = numbers[fem_sets_find(sets, mesh->pieces[p])];
    free(numbers);
    free(sets);
}

/* The centre of a piece's surface is near its centre of mass, whose path is the straightest. */
static void place_pivots(animation *a, const export_mesh *mesh)
{
    double *areas = FEM_NEW(double, a->piece_count);
    a->pivots = FEM_NEW(fem_vec3, a->piece_count);
    for (size_t t = 0; t < mesh->surface.triangle_count && a->piece_count > 1; t++) {
        fem_vec3 p[3];
        for (int c = 0; c < 3; c++)
            p[c] = a->points[mesh->vertex_points[mesh->surface.triangles[t][c]]];
        uint32_t piece = a->point_pieces[mesh->vertex_points[mesh->surface.triangles[t][0]]];
        double area = fem_length(fem_cross(fem_sub(p[1], p[0]), fem_sub(p[2], p[0])));
        areas[piece] += area;
        a->pivots[piece] =
            fem_add_scaled(a->pivots[piece], area / 3, fem_add(p[0], fem_add(p[1], p[2])));
    }
    for (size_t i = 0; i < a->piece_count; i++)
        a->pivots[i] = round_to_floats(fem_scale(a->pivots[i], areas[i] > 0 ? 1 / areas[i] : 0));
    free(areas);
}

/* Returns whether they are all connected. */
static bool find_leaders(piece_fitter *f, size_t frame)
{
    fem_map firsts = {0};
    for (uint32_t i = 0; i < f->a->piece_count; i++) {
        uint32_t *first =
            fem_map_at(&firsts, history_ancestor(f->track->history, f->a->piece_numbers[i], frame));
        f->leaders[i] = *first = FEM_MIN(*first, i);
    }
    bool together = firsts.count == 1;
    fem_map_free(&firsts);
    return together;
}

fem_vec3 pieces_point_at(const animation *a, const cache_track *track, size_t point, size_t frame)
{
    return fem_add(a->points[point],
                   fem_sub(track_rest_at(track, point, frame), track->mesh->rest[point]));
}

static void fit_transforms(piece_fitter *f, size_t frame)
{
    const animation *a = f->a;
    if (f->track->mesh->rigid) {
        transform pose = {f->cached.rotation, f->cached.translation};
        f->transforms[0] = (transform){pose.rotation, transform_apply(&pose, a->centre)};
        return;
    }
    for (size_t i = 0; i < a->piece_count; i++)
        f->sums[i] = (transform_sums){0};
    for (size_t p = 0; p < f->track->mesh->point_count; p++)
        transform_add_point(&f->sums[f->leaders[a->point_pieces[p]]], 1,
                            pieces_point_at(a, f->track, p, frame), f->cached.points[p]);
    for (size_t i = 0; i < a->piece_count; i++)
        f->transforms[i] = f->leaders[i] == i ? transform_solve(&f->sums[i], &f->transforms[i])
                                              : f->transforms[f->leaders[i]];
}

/* Returns what a player makes of the key. */
static transform set_key(const piece_fitter *f, transform_key *key, const transform *m,
                         fem_vec3 pivot)
{
    *key = transform_to_key(m, pivot, key);
    if (f->single_precision)
        *key = transform_key_round(key);
    return transform_from_key(key, pivot);
}

static void set_keys(piece_fitter *f, size_t frame, bool together)
{
    const fem_vec3 origin = {{0, 0, 0}};
    const transform still = {.rotation = fem_mat_identity()};
    if (together || frame == 0)
        set_key(f, f->keys, &f->transforms[0], origin);
    transform body = transform_from_key(f->keys, origin);
    for (size_t i = 0; i < f->a->piece_count; i++) {
        transform local = together ? still : transform_relative(&body, &f->transforms[i]);
        local = set_key(f, &f->keys[1 + i], &local, f->a->pivots[i]);
        f->transforms[i] = transform_compose(&body, &local);
    }
}

static void fit_frame(piece_fitter *f, size_t frame)
{
    animation *a = f->a;
    cache_read(f->track, frame, &f->cached);
    bool together = find_leaders(f, frame);
    if (frame == 0 && together && a->piece_count > 1)
        a->pieces_start = (uint32_t)f->track->break_frame;
    fit_transforms(f, frame);
    set_keys(f, frame, together);
    sink_write(&a->keys, f->keys, (1 + a->piece_count) * sizeof *f->keys);
    for (size_t p = 0; p < f->track->mesh->point_count && f->cached.present; p++) {
        fem_vec3 played = transform_apply(&f->transforms[a->point_pieces[p]],
                                          pieces_point_at(a, f->track, p, frame));
        a->error = fem_max(a->error, fem_distance(played, f->cached.points[p]));
    }
}

fem_status pieces_fit(animation *a, const cache_track *track, const piece_options *options,
                      fem_error *err)
{
    FEM_TRY(spool_open(&a->keys, err));
    number_pieces(a, track->mesh, options->as_one);
    place_pivots(a, track->mesh);
    size_t count = a->piece_count;
    piece_fitter f = {.a = a,
                      .track = track,
                      .single_precision = options->single_precision,
                      .cached = cache_load(track, 0),
                      .leaders = FEM_NEW(uint32_t, count),
                      .sums = FEM_NEW(transform_sums, count),
                      .transforms = FEM_NEW(transform, count),
                      .keys = FEM_NEW(transform_key, 1 + count)};
    for (size_t i = 0; i < count; i++)
        f.transforms[i].rotation = fem_mat_identity();
    for (size_t frame = 0; frame < track->frame_count && a->error <= options->limit; frame++)
        fit_frame(&f, frame);
    cached_frame_free(&f.cached);
    free(f.leaders);
    free(f.sums);
    free(f.transforms);
    free(f.keys);
    return spool_check(&a->keys, err);
}

fem_groups pieces_triangles(const animation *a, const export_mesh *mesh)
{
    uint32_t *labels = FEM_NEW(uint32_t, mesh->surface.triangle_count);
    for (size_t t = 0; t < mesh->surface.triangle_count; t++)
        labels[t] = a->point_pieces[mesh->vertex_points[mesh->surface.triangles[t][0]]];
    fem_groups groups = fem_groups_by_label(labels, mesh->surface.triangle_count, a->piece_count);
    free(labels);
    return groups;
}

uint32_t pieces_opening(const animation *a, const cache_track *track, size_t triangle)
{
    return FEM_MAX(track->openings[triangle], a->pieces_start);
}

cache_track pieces_stand_in(const animation *a, const cache_track *track)
{
    cache_track unbroken = track_before_break(track);
    export_mesh *mesh = &unbroken.part->mesh;
    for (size_t p = 0; p < mesh->point_count; p++)
        mesh->points[p] = fem_sub(mesh->rest[p], a->centre);
    mesh->normals = mesh->surface.normals;
    return unbroken;
}

double *pieces_radii(const animation *a, const cache_track *track)
{
    double *radii = FEM_NEW(double, a->piece_count);
    for (size_t p = 0; p < track->mesh->point_count; p++)
        for (uint32_t f = 0, piece = a->point_pieces[p]; f != FEM_NONE;
             f = track_next_move(track, p, f))
            radii[piece] = fem_max(radii[piece],
                                   fem_distance(pieces_point_at(a, track, p, f), a->pivots[piece]));
    return radii;
}

void pieces_shape(submesh *part, const animation *a, const cache_track *track, size_t frame)
{
    for (size_t p = 0; p < part->mesh.point_count; p++) {
        uint32_t point = part->source_points[p];
        part->mesh.points[p] =
            fem_sub(pieces_point_at(a, track, point, frame), a->pivots[a->point_pieces[point]]);
    }
}

submesh pieces_extract(const animation *a, const cache_track *track, const submesh_request *request)
{
    submesh part = submesh_extract(track->mesh, request);
    pieces_shape(&part, a, track, track->frame_count);
    for (size_t v = 0; v < part.mesh.surface.vertex_count; v++)
        memcpy(part.mesh.normals[v], a->normals[part.source_vertices[v]], sizeof(float[3]));
    return part;
}
