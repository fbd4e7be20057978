/* The animations of a glTF file. */
#include "import/gltf/parts.h"

#include <string.h>

typedef struct {
    fem_gltf_array times, values;
    fem_interpolation interpolation;
    size_t stride; /* the elements of one key, or of one of its slopes */
} sampler_data;

static void add_keys(fem_rig_builder *rig, const sampler_data *s, size_t element)
{
    size_t parts = s->interpolation == FEM_CUBIC_KEYS ? 3 : 1, width = s->values.width;
    for (size_t k = 0; k < s->times.count; k++) {
        fem_keyframe key = {.time = fem_narrow(s->times.values[k])};
        float *rows[3] = {parts == 3 ? key.slopes[0] : key.value, key.value, key.slopes[1]};
        for (size_t i = 0; i < parts * width; i++)
            rows[i / width][i % width] = fem_narrow(
                s->values
                    .values[((k * parts + i / width) * s->stride + element) * width + i % width]);
        FEM_PUSH(rig->keys, key);
    }
}

static fem_status read_sampler(sampler_data *s, fem_gltf *g, const cJSON *sampler,
                               fem_property property, fem_error *err)
{
    const char *kind = fem_json_string(sampler, "interpolation");
    s->interpolation = !kind                              ? FEM_LINEAR_KEYS
                       : strcmp(kind, "STEP") == 0        ? FEM_STEP_KEYS
                       : strcmp(kind, "CUBICSPLINE") == 0 ? FEM_CUBIC_KEYS
                                                          : FEM_LINEAR_KEYS;
    FEM_TRY(fem_gltf_accessor(&s->times, g, fem_json_get(sampler, "input"), 1, 1, err));
    size_t width = property == FEM_ROTATION ? 4 : property == FEM_MORPH_WEIGHT ? 1 : 3;
    size_t count = s->times.count * s->stride * (s->interpolation == FEM_CUBIC_KEYS ? 3 : 1);
    FEM_TRY(fem_gltf_accessor(&s->values, g, fem_json_get(sampler, "output"), width, count, err));
    if (!s->times.values || !s->values.values)
        return fem_fail(err, FEM_BAD_INPUT, "a channel has no keys");
    return FEM_OK;
}

static fem_status add_channel(fem_gltf *g, const cJSON *animation, const cJSON *channel,
                              fem_error *err)
{
    static const char *const paths[] = {"translation", "rotation", "scale", "weights"};
    const cJSON *target = fem_json_get(channel, "target");
    const char *path = fem_json_string(target, "path");
    fem_property property = 0;
    while (path && property < FEM_COUNT(paths) && strcmp(path, paths[property]) != 0)
        property++;
    if (!path || property == FEM_COUNT(paths) || !fem_json_get(target, "node"))
        return FEM_OK; /* it animates something else, such as a colour */
    uint32_t index;
    size_t number;
    FEM_TRY(fem_gltf_index(&index, g, FEM_GLTF_NODES, fem_json_get(target, "node"), err));
    FEM_TRY(fem_gltf_count(&number, channel, "sampler", err));
    const cJSON *sampler =
        cJSON_GetArrayItem(fem_json_get(animation, "samplers"), (int)FEM_MIN(number, INT32_MAX));
    const fem_gltf_node *node = &g->nodes[index];
    bool morphs = property == FEM_MORPH_WEIGHT;
    sampler_data s = {.stride = morphs ? node->morph_count : node->rig_node != 0};
    fem_status status = s.stride > 0 ? read_sampler(&s, g, sampler, property, err) : FEM_OK;
    for (uint32_t i = 0; i < s.stride && status == FEM_OK; i++) {
        add_keys(&g->in->rig, &s, i);
        fem_rig_end_channel(&g->in->rig, morphs ? node->first_morph + i : node->rig_node, property,
                            s.interpolation);
    }
    free(s.times.values);
    free(s.values.values);
    return status;
}

fem_status fem_gltf_add_clips(fem_gltf *g, fem_error *err)
{
    const cJSON *animation, *channel;
    cJSON_ArrayForEach(animation, fem_json_get(g->json, "animations"))
    {
        fem_rig_add_clip(&g->in->rig, fem_json_string(animation, "name"));
        cJSON_ArrayForEach(channel, fem_json_get(animation, "channels"))
        {
            FEM_TRY(add_channel(g, animation, channel, err));
        }
    }
    return FEM_OK;
}
