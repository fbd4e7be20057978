/* Binary glTF with one animation. A body is a node that moves, with morph targets if it deforms;
 * or a skinned mesh beside a node that holds its bones. An absent body has a scale of 0. */
#include "formats/formats.h"
#include "formats/gltf.h"
#include "names.h"

#include <float.h>
#include <string.h>

/* Bounds on a player's single-precision error: relative to the distance from the origin, to the
 * body's size, and to the sum of its targets' offsets. */
static const double ROUNDING_AFAR = 3 * FLT_EPSILON, ROUNDING_WITHIN = 12 * FLT_EPSILON;
static const double ROUNDING_OF_TARGETS = 2 * FLT_EPSILON;

enum { KEY_BATCH_BYTES = 1 << 24 };

typedef struct {
    job *job;
    gltf g;
    name_table names;
    cJSON *clip;          /* NULL until something moves */
    size_t times;         /* its accessor */
    size_t channel_count; /* and samplers */
} glb_writer;

static void start_clip(glb_writer *w)
{
    size_t number, count = w->job->cache.frame_count;
    float *times = FEM_NEW(float, count);
    for (size_t f = 0; f < count; f++)
        times[f] = (float)((double)f / w->job->selection.fps);
    w->times = gltf_accessor(&w->g, times, count, (gltf_layout){GLTF_FLOAT, 1, .bounded = true});
    w->clip = gltf_add(&w->g, "animations", "simulation", &number);
    free(times);
}

static void add_channel(glb_writer *w, size_t node, const char *path, size_t values)
{
    if (!w->clip)
        start_clip(w);
    cJSON *sampler = gltf_append(w->clip, "samplers"), *channel = gltf_append(w->clip, "channels");
    gltf_set(sampler, "input", w->times);
    gltf_set(sampler, "output", values);
    cJSON_AddStringToObject(sampler, "interpolation", strcmp(path, "scale") ? "LINEAR" : "STEP");
    gltf_set(channel, "sampler", w->channel_count++);
    cJSON *target = cJSON_AddObjectToObject(channel, "target");
    gltf_set(target, "node", node);
    cJSON_AddStringToObject(target, "path", path);
}

/* Gives the node its first value, and a channel if that changes. The frames' values lie `stride`
 * bytes apart. */
static void animate(glb_writer *w, cJSON *item, size_t node, const char *path, const void *values,
                    size_t width, size_t stride)
{
    const char *bytes = values;
    size_t size = width * sizeof(float), count = w->job->cache.frame_count, same = 1;
    gltf_set_floats(item, path, values, (int)width);
    while (same < count && memcmp(bytes, bytes + same * stride, size) == 0)
        same++;
    if (same == count)
        return;
    for (size_t f = 0; f < count; f++)
        sink_write(&w->g.buffer, bytes + f * stride, size);
    gltf_layout layout = {GLTF_FLOAT, .width = width};
    add_channel(w, node, path, gltf_accessor_written(&w->g, count, layout));
}

/* Animates the nodes first, first + 1, ... The keys are stored by frame and written by node, so
 * they are transposed a batch of nodes at a time. */
static void add_transforms(glb_writer *w, animation *a, cJSON *item, size_t first)
{
    size_t count = FEM_MAX(a->bone_count, 1), frames = w->job->cache.frame_count;
    size_t batch = FEM_MIN(count, 1 + KEY_BATCH_BYTES / (frames * sizeof(transform_key)));
    transform_key *keys = FEM_NEW(transform_key, frames * batch);
    for (size_t i = 0; i < count; i++, item = item->next) {
        for (size_t f = 0; i % batch == 0 && f < frames; f++)
            spool_read(&a->keys, keys + f * batch, FEM_MIN(batch, count - i) * sizeof *keys,
                       (f * count + i) * sizeof *keys);
        const transform_key *key = &keys[i % batch];
        animate(w, item, first + i, "translation", key->translation, 3, batch * sizeof *key);
        animate(w, item, first + i, "rotation", key->rotation, 4, batch * sizeof *key);
    }
    free(keys);
}

static void add_weights(glb_writer *w, animation *a, cJSON *mesh, size_t node)
{
    cJSON *names = cJSON_AddArrayToObject(cJSON_AddObjectToObject(mesh, "extras"), "targetNames");
    for (size_t k = 0; k < a->target_count; k++) {
        char name[32];
        snprintf(name, sizeof name, "shape%03zu", k);
        cJSON_AddItemToArray(names, cJSON_CreateString(name));
    }
    for (size_t f = 0; f < w->job->cache.frame_count; f++) {
        float weights[MAX_TARGETS];
        spool_read(&a->weights, weights, sizeof weights, f * sizeof weights);
        for (size_t k = 0; k < a->target_count; k++)
            weights[k] = (weights[k] - a->least[k]) / a->spans[k];
        if (f == 0)
            gltf_set_floats(mesh, "weights", weights, (int)a->target_count);
        sink_write(&w->g.buffer, weights, a->target_count * sizeof *weights);
    }
    gltf_layout layout = {GLTF_FLOAT, .width = 1};
    add_channel(w, node, "weights",
                gltf_accessor_written(&w->g, w->job->cache.frame_count * a->target_count, layout));
}

/* The node's own scale stays 1, since importers take a bind pose from it. */
static void add_presence(glb_writer *w, const cache_track *track, size_t node)
{
    for (size_t f = 0; f < track->frame_count; f++) {
        cached_frame cached;
        cache_read_pose(track, f, &cached);
        const float scale[3] = {cached.present, cached.present, cached.present};
        sink_write(&w->g.buffer, scale, sizeof scale);
    }
    gltf_layout layout = {GLTF_FLOAT, .width = 3};
    add_channel(w, node, "scale", gltf_accessor_written(&w->g, track->frame_count, layout));
}

static cJSON *add_node(glb_writer *w, const char *body, const char *part, size_t *number)
{
    char *name = fem_format("%s_%s", body, part);
    cJSON *item = gltf_add(&w->g, "nodes", name_claim(&w->names, name), number);
    free(name);
    return item;
}

/* Returns the node that holds the bones. */
static size_t add_skin(glb_writer *w, animation *a, const char *name, cJSON *mesh_node)
{
    size_t root, number;
    cJSON *holder = add_node(w, name, "bones", &root);
    cJSON *children = cJSON_AddArrayToObject(holder, "children");
    cJSON *skin = gltf_add(&w->g, "skins", name, &number);
    cJSON *joints = cJSON_AddArrayToObject(skin, "joints");
    gltf_set(mesh_node, "skin", number);
    gltf_push(w->g.scene_nodes, root);
    for (size_t b = 0; b < a->bone_count; b++) {
        char part[32];
        snprintf(part, sizeof part, "bone%03zu", b);
        add_node(w, name, part, &number);
        gltf_push(children, number);
        gltf_push(joints, number);
        float unbind[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
        fem_to_floats(unbind + 12, fem_scale(a->pivots[b], -1));
        sink_write(&w->g.buffer, unbind, sizeof unbind);
    }
    gltf_layout layout = {GLTF_FLOAT, .width = 16};
    gltf_set(skin, "inverseBindMatrices", gltf_accessor_written(&w->g, a->bone_count, layout));
    add_transforms(w, a, holder->next, root + 1);
    return root;
}

static void report(job *j, const cache_track *track, const animation *a, const char *name)
{
    double size = fem_length(fem_aabb_size(fem_aabb_of(a->points, track->mesh->point_count)));
    double rounding = track->rounding + ROUNDING_AFAR * track->max_distance +
                      ROUNDING_WITHIN * size + ROUNDING_OF_TARGETS * a->offset_bound;
    j->error = fem_max(j->error, a->error + rounding);
    size_t count = a->bone_count + a->target_count;
    if (count == 0)
        return;
    fem_text_add(&j->notes, "%s: %zu %s%s, ", name, count, a->bone_count ? "bone" : "morph target",
                 count == 1 ? "" : "s");
    if (a->error <= a->tolerance)
        fem_text_add(&j->notes, "within the tolerance of %.3g m\n", a->tolerance);
    else
        fem_text_add(&j->notes, "which miss the tolerance of %.3g m: try %s, or a .pc2 cache\n",
                     a->tolerance, a->bone_count ? "more --bones" : "fewer --frames");
}

static void add_body(glb_writer *w, size_t index, animation *a)
{
    const cache_track *track = &w->job->cache.tracks[index];
    const char *name = name_claim(&w->names, track->mesh->state->body->name);
    gltf_mesh source = {track->mesh, a, w->job->table.indices[index],
                        .trim = w->job->settings.trim};
    size_t mesh_number, node;
    cJSON *mesh = gltf_add_mesh(&w->g, &source, name, &mesh_number);
    cJSON *item = gltf_add(&w->g, "nodes", name, &node);
    gltf_set(item, "mesh", mesh_number);
    gltf_push(w->g.scene_nodes, node);
    if (a->target_count > 0)
        add_weights(w, a, mesh, node);
    if (a->bone_count > 0)
        node = add_skin(w, a, name, item);
    else
        add_transforms(w, a, item, node);
    if (track->ever_absent)
        add_presence(w, track, node);
    report(w->job, track, a, name);
}

static fem_status fit_and_add(glb_writer *w, size_t index, fem_error *err)
{
    animation a = {0};
    fem_status status = animation_fit(&a, &w->job->cache.tracks[index], &w->job->settings, err);
    if (status == FEM_OK) {
        add_body(w, index, &a);
        status = spool_check(a.keys.failure ? &a.keys : &a.weights, err);
    }
    animation_free(&a);
    return status;
}

static fem_status write_document(glb_writer *w, fem_error *err)
{
    job *j = w->job;
    sink out;
    FEM_TRY(outputs_open(&j->files, NULL, FEM_OUTPUT_BINARY, &out, err));
    FEM_TRY(gltf_start(&w->g, &j->table, err));
    FEM_TRY(cache_record(&j->cache, &j->selection, err));
    for (size_t i = 0; i < j->selection.meshes.count; i++)
        if (j->cache.tracks[i].ever_present)
            FEM_TRY(fit_and_add(w, i, err));
    FEM_TRY(spool_check(&j->cache.spool, err));
    FEM_TRY(gltf_write(&w->g, &out, err));
    return outputs_finish(&j->files, &out, err);
}

fem_status glb_write(job *j, fem_error *err)
{
    glb_writer w = {.job = j, .names.style = NAME_TEXT};
    fem_status status = write_document(&w, err);
    gltf_free(&w.g);
    name_table_free(&w.names);
    return status;
}
