/* Binary glTF with one animation. Each body is fitted, and then added as rigid pieces, a skinned
 * mesh or a morphing one. */
#include "formats/formats.h"
#include "formats/gltf_clip.h"

#include <float.h>

/* Bounds on a player's single-precision error: relative to the distance from the origin, to the
 * body's size, and to the sum of its targets' offsets. */
static const double ROUNDING_AFAR = 3 * FLT_EPSILON, ROUNDING_WITHIN = 12 * FLT_EPSILON;
static const double ROUNDING_OF_TARGETS = 2 * FLT_EPSILON;

static void report(job *j, const cache_track *track, const animation *a, const char *name)
{
    double size = fem_aabb_diagonal(fem_aabb_of(a->points, track->mesh->point_count));
    double rounding = track->rounding + ROUNDING_AFAR * track->max_distance +
                      ROUNDING_WITHIN * size + ROUNDING_OF_TARGETS * a->offset_bound;
    j->error = fem_max(j->error, a->error + rounding);
    animation_note(a, name, &j->notes);
}

static fem_status add_body(job *j, gltf_clip *clip, size_t index, fem_error *err)
{
    animation a = {0};
    glb_body body = {&j->cache.tracks[index], &a, j->table.indices[index]};
    fem_status status = animation_fit(&a, body.track, &j->settings, err);
    if (status == FEM_OK) {
        const char *name = a.piece_count  ? glb_add_pieces(clip, &body)
                           : a.bone_count ? glb_add_skinned(clip, &body)
                                          : glb_add_morphing(clip, &body);
        report(j, body.track, &a, name);
        status = spool_check(a.keys.failure ? &a.keys : &a.weights, err);
    }
    if (status == FEM_OK && a.unbroken)
        status = spool_check(&a.unbroken->keys, err);
    animation_free(&a);
    return status;
}

static fem_status write_document(job *j, gltf_clip *clip, fem_error *err)
{
    sink out;
    FEM_TRY(outputs_open(&j->files, NULL, FEM_OUTPUT_BINARY, &out, err));
    FEM_TRY(gltf_start(clip->g, &j->table, err));
    FEM_TRY(cache_record(&j->cache, &j->selection, err));
    for (size_t i = 0; i < j->selection.meshes.count; i++)
        if (j->cache.tracks[i].ever_present)
            FEM_TRY(add_body(j, clip, i, err));
    FEM_TRY(spool_check(&j->cache.spool, err));
    FEM_TRY(gltf_write(clip->g, &out, err));
    return outputs_finish(&j->files, &out, err);
}

fem_status glb_write(job *j, fem_error *err)
{
    gltf g = {0};
    gltf_clip clip = {&g, j->selection.fps, .names.style = NAME_TEXT};
    fem_status status = write_document(j, &clip, err);
    gltf_free(&g);
    name_table_free(&clip.names);
    return status;
}
