#include "formats/gltf_clip.h"

#include <stdarg.h>
#include <string.h>

gltf_node clip_add_node(gltf_clip *clip, const gltf_node *parent, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *wanted = fem_alloc(size, 1);
    va_start(args, format);
    vsnprintf(wanted, size, format, args);
    va_end(args);
    gltf_node node = {.name = name_claim(&clip->names, wanted)};
    free(wanted);
    node.json = gltf_add(clip->g, "nodes", node.name, &node.number);
    cJSON *list =
        parent ? cJSON_GetObjectItemCaseSensitive(parent->json, "children") : clip->g->scene_nodes;
    gltf_push(list || !parent ? list : cJSON_AddArrayToObject(parent->json, "children"),
              node.number);
    return node;
}

/* `frames` is NULL for every frame in turn. */
static void add_channel(gltf_clip *clip, const gltf_node *node, const char *path, size_t values,
                        const double *frames, size_t count)
{
    size_t number;
    if (!clip->json)
        clip->json = gltf_add(clip->g, "animations", "simulation", &number);
    float *times = FEM_NEW(float, count);
    for (size_t i = 0; i < count; i++) {
        times[i] = (float)((frames ? frames[i] : (double)i) / clip->fps);
        if (i > 0 && times[i] <= times[i - 1]) /* rounding, in a very long take */
            times[i] = nextafterf(times[i - 1], INFINITY);
    }
    cJSON *sampler = gltf_append(clip->json, "samplers");
    gltf_set(sampler, "input",
             gltf_accessor(clip->g, times, count, (gltf_layout){GLTF_FLOAT, 1, .bounded = true}));
    free(times);
    gltf_set(sampler, "output", values);
    cJSON_AddStringToObject(sampler, "interpolation", frames ? "STEP" : "LINEAR");
    cJSON *channel = gltf_append(clip->json, "channels");
    gltf_set(channel, "sampler", clip->channel_count++);
    cJSON *target = cJSON_AddObjectToObject(channel, "target");
    gltf_set(target, "node", node->number);
    cJSON_AddStringToObject(target, "path", path);
}

void clip_add_linear(gltf_clip *clip, const gltf_node *node, const char *path, size_t values,
                     size_t frame_count)
{
    add_channel(clip, node, path, values, NULL, frame_count);
}

void clip_add_steps(gltf_clip *clip, const gltf_node *node, const char *path, size_t values,
                    const double *frames, size_t count)
{
    add_channel(clip, node, path, values, frames, count);
}

static size_t add_values(gltf_clip *clip, const float *values, size_t width, size_t count)
{
    return gltf_accessor(clip->g, values, count, (gltf_layout){GLTF_FLOAT, .width = width});
}

void clip_animate(gltf_clip *clip, const gltf_node *node, const char *path, const float *values,
                  size_t width, size_t frame_count)
{
    gltf_set_floats(node->json, path, values, (int)width);
    size_t same = width;
    while (same < width * frame_count && values[same] == values[same - width])
        same++;
    if (same < width * frame_count)
        clip_add_linear(clip, node, path, add_values(clip, values, width, frame_count),
                        frame_count);
}

void clip_animate_keys(gltf_clip *clip, const gltf_node *node, const transform_key *keys,
                       size_t frame_count)
{
    float *values = FEM_NEW(float, 4 * frame_count);
    for (size_t f = 0; f < frame_count; f++)
        fem_to_floats(values + 3 * f, keys[f].translation);
    clip_animate(clip, node, "translation", values, 3, frame_count);
    for (size_t i = 0; i < 4 * frame_count; i++)
        values[i] = (float)keys[i / 4].rotation[i % 4];
    clip_animate(clip, node, "rotation", values, 4, frame_count);
    free(values);
}

void clip_switch_scale(gltf_clip *clip, const gltf_node *node, size_t frame, float before,
                       float after)
{
    const float scales[6] = {before, before, before, after, after, after};
    const double frames[2] = {0, (double)frame - 1 + OPENING_SHARE};
    gltf_set_floats(node->json, "scale", scales, 3);
    clip_add_steps(clip, node, "scale", add_values(clip, scales, 3, 2), frames, 2);
}

/* The node's own scale stays 1, since importers take a bind pose from it. */
void clip_add_presence(gltf_clip *clip, const gltf_node *node, const cache_track *track,
                       float hidden)
{
    if (!track->ever_absent)
        return;
    float *scales = FEM_NEW(float, 3 * track->frame_count);
    double *frames = FEM_NEW(double, track->frame_count);
    for (size_t f = 0; f < track->frame_count; f++) {
        cached_frame cached;
        cache_read_pose(track, f, &cached);
        scales[3 * f] = scales[3 * f + 1] = scales[3 * f + 2] = cached.present ? 1 : hidden;
        frames[f] = (double)f;
    }
    clip_add_steps(clip, node, "scale", add_values(clip, scales, 3, track->frame_count), frames,
                   track->frame_count);
    free(frames);
    free(scales);
}
