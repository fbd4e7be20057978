#include "player.h"

#include "base/rotation.h"
#include "common/testing.h"

typedef struct {
    fem_mat3 linear;
    fem_vec3 shift;
} affine;

static cJSON *get(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static const cJSON *row(const test_player *p, const char *list, const cJSON *index)
{
    EXPECT(cJSON_IsNumber(index));
    const cJSON *item = cJSON_GetArrayItem(get(p->json, list), index->valueint);
    EXPECT(item);
    return item;
}

static const void *data(const test_player *p, const cJSON *accessor)
{
    const cJSON *view = row(p, "bufferViews", get(row(p, "accessors", accessor), "bufferView"));
    return p->buffer + get(view, "byteOffset")->valueint;
}

test_player test_player_open(const fem_text *glb)
{
    const uint32_t *words = (const uint32_t *)glb->items;
    EXPECT(memcmp(words, "glTF", 4) == 0 && words[1] == 2 && words[2] == glb->count);
    test_player p = {cJSON_ParseWithLength(glb->items + 20, words[3]), glb->items + 28 + words[3]};
    EXPECT(p.json);
    return p;
}

/* Leaves `values` as they are where the file says nothing. */
static void look_up(const test_player *p, const cJSON *node, const char *path, size_t key,
                    double *values, size_t width)
{
    const cJSON *item, *clip = cJSON_GetArrayItem(get(p->json, "animations"), 0);
    for (size_t i = 0; i < width && get(node, path); i++)
        values[i] = cJSON_GetArrayItem(get(node, path), (int)i)->valuedouble;
    cJSON_ArrayForEach(item, get(clip, "channels"))
    {
        const cJSON *target = get(item, "target");
        if (row(p, "nodes", get(target, "node")) != node ||
            strcmp(get(target, "path")->valuestring, path) != 0)
            continue;
        const cJSON *sampler =
            cJSON_GetArrayItem(get(clip, "samplers"), get(item, "sampler")->valueint);
        const float *floats = data(p, get(sampler, "output"));
        for (size_t i = 0; i < width; i++)
            values[i] = floats[key * width + i];
    }
}

static affine compose(affine a, affine b)
{
    return (affine){fem_mat_mul(a.linear, b.linear),
                    fem_add(a.shift, fem_mat_apply(a.linear, b.shift))};
}

static affine point(const test_player *p, const cJSON *node, size_t key)
{
    double q[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
    affine own = {0};
    look_up(p, node, "translation", key, own.shift.at, 3);
    look_up(p, node, "rotation", key, q, 4);
    look_up(p, node, "scale", key, scale, 3);
    own.linear = fem_mat_scale(fem_rotation_from_quaternion(q), scale[0]);
    const cJSON *parent, *child;
    cJSON_ArrayForEach(parent, get(p->json, "nodes"))
    {
        cJSON_ArrayForEach(child, get(parent, "children"))
        {
            if (row(p, "nodes", child) == node)
                return compose(point(p, parent, key), own);
        }
    }
    return own;
}

static void accumulate(const test_player *p, const cJSON *attributes, double weight,
                       test_pose *pose)
{
    const float *positions = data(p, get(attributes, "POSITION"));
    const float *normals = data(p, get(attributes, "NORMAL"));
    for (size_t v = 0; v < pose->vertex_count; v++) {
        pose->positions[v] =
            fem_add_scaled(pose->positions[v], weight, fem_from_floats(positions + 3 * v));
        pose->normals[v] =
            fem_add_scaled(pose->normals[v], weight, fem_from_floats(normals + 3 * v));
    }
}

static void apply_affine(test_pose *pose, size_t v, affine a)
{
    pose->positions[v] = fem_add(a.shift, fem_mat_apply(a.linear, pose->positions[v]));
    pose->normals[v] = fem_unit(fem_mat_apply(a.linear, pose->normals[v]));
}

static void apply_skin(const test_player *p, const cJSON *skin, const cJSON *attributes, size_t key,
                       test_pose *pose)
{
    pose->bone_count = (size_t)cJSON_GetArraySize(get(skin, "joints"));
    affine *bones = FEM_NEW(affine, pose->bone_count);
    const float *m = data(p, get(skin, "inverseBindMatrices"));
    for (size_t b = 0; b < pose->bone_count; b++, m += 16) {
        fem_mat3 columns =
            fem_mat_rows(fem_from_floats(m), fem_from_floats(m + 4), fem_from_floats(m + 8));
        const cJSON *joint = row(p, "nodes", cJSON_GetArrayItem(get(skin, "joints"), (int)b));
        bones[b] = compose(point(p, joint, key),
                           (affine){fem_mat_transpose(columns), fem_from_floats(m + 12)});
    }
    EXPECT(!get(attributes, "JOINTS_1"));
    const uint16_t *joints = data(p, get(attributes, "JOINTS_0"));
    const float *weights = data(p, get(attributes, "WEIGHTS_0"));
    for (size_t v = 0; v < pose->vertex_count; v++) {
        affine sum = {0};
        float total = 0;
        for (size_t i = 4 * v; i < 4 * v + 4; i++) {
            EXPECT(weights[i] >= 0 && joints[i] < pose->bone_count);
            sum.linear = fem_mat_add_scaled(sum.linear, weights[i], bones[joints[i]].linear);
            sum.shift = fem_add_scaled(sum.shift, weights[i], bones[joints[i]].shift);
            total += weights[i];
        }
        EXPECT(total == 1);
        apply_affine(pose, v, sum);
    }
    free(bones);
}

test_pose test_player_pose(const test_player *p, const char *name, size_t key)
{
    const cJSON *node = get(p->json, "nodes")->child;
    while (node && strcmp(get(node, "name")->valuestring, name) != 0)
        node = node->next;
    EXPECT(node);
    const cJSON *primitive = get(row(p, "meshes", get(node, "mesh")), "primitives")->child;
    const cJSON *attributes = get(primitive, "attributes"), *targets = get(primitive, "targets");
    size_t count = (size_t)get(row(p, "accessors", get(attributes, "POSITION")), "count")->valueint;
    test_pose pose = {count, 0, (size_t)cJSON_GetArraySize(targets), FEM_NEW(fem_vec3, count),
                      FEM_NEW(fem_vec3, count)};
    double *weights = FEM_NEW(double, pose.target_count);
    look_up(p, node, "weights", key, weights, pose.target_count);
    accumulate(p, attributes, 1, &pose);
    for (size_t k = 0; k < pose.target_count; k++) {
        EXPECT(weights[k] >= 0 && weights[k] <= 1); /* importers clamp them */
        accumulate(p, cJSON_GetArrayItem(targets, (int)k), weights[k], &pose);
    }
    free(weights);
    if (get(node, "skin")) {
        apply_skin(p, row(p, "skins", get(node, "skin")), attributes, key, &pose);
        return pose;
    }
    affine whole = point(p, node, key);
    for (size_t v = 0; v < count; v++)
        apply_affine(&pose, v, whole);
    return pose;
}
