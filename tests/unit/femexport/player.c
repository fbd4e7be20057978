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

static const void *view_of(const test_player *p, const cJSON *user)
{
    return p->buffer + get(row(p, "bufferViews", get(user, "bufferView")), "byteOffset")->valueint;
}

static const void *data(const test_player *p, const cJSON *accessor)
{
    return view_of(p, row(p, "accessors", accessor));
}

static size_t count_of(const test_player *p, const cJSON *accessor)
{
    return (size_t)get(row(p, "accessors", accessor), "count")->valueint;
}

test_player test_player_open(const fem_text *glb)
{
    const uint32_t *words = (const uint32_t *)glb->items;
    EXPECT(memcmp(words, "glTF", 4) == 0 && words[1] == 2 && words[2] == glb->count);
    test_player p = {cJSON_ParseWithLength(glb->items + 20, words[3]), glb->items + 28 + words[3]};
    EXPECT(p.json);
    return p;
}

/* Spherical linear interpolation: the weights of two unit quaternions. */
static void slerp_weights(double weights[2], const float *a, const float *b)
{
    double cosine = 0;
    for (int i = 0; i < 4; i++)
        cosine += (double)a[i] * b[i];
    double angle = acos(fmin(fabs(cosine), 1));
    for (int i = 0; i < 2 && angle > 1e-4; i++)
        weights[i] = sin(weights[i] * angle) / sin(angle);
    weights[1] *= cosine < 0 ? -1 : 1;
}

static void sample(const test_player *p, const cJSON *sampler, bool rotation, double time,
                   double *values, size_t width)
{
    const float *times = data(p, get(sampler, "input")), now = (float)time;
    size_t count = count_of(p, get(sampler, "input")), key = 0;
    while (key + 1 < count && times[key + 1] <= now)
        key++;
    bool held = key + 1 == count || strcmp(get(sampler, "interpolation")->valuestring, "STEP") == 0;
    double share = held ? 0 : (now - times[key]) / (times[key + 1] - times[key]);
    double weights[2] = {1 - share, share};
    const float *a = (const float *)data(p, get(sampler, "output")) + key * width;
    const float *b = held ? a : a + width;
    if (rotation)
        slerp_weights(weights, a, b);
    for (size_t i = 0; i < width; i++)
        values[i] = weights[0] * a[i] + weights[1] * b[i];
}

/* Leaves `values` as they are where the file says nothing. */
static void look_up(const test_player *p, const cJSON *node, const char *path, double time,
                    double *values, size_t width)
{
    const cJSON *item, *clip = cJSON_GetArrayItem(get(p->json, "animations"), 0);
    for (size_t i = 0; i < width && get(node, path); i++)
        values[i] = cJSON_GetArrayItem(get(node, path), (int)i)->valuedouble;
    cJSON_ArrayForEach(item, get(clip, "channels"))
    {
        const cJSON *target = get(item, "target");
        if (strcmp(get(target, "path")->valuestring, path) == 0 &&
            row(p, "nodes", get(target, "node")) == node)
            sample(p, cJSON_GetArrayItem(get(clip, "samplers"), get(item, "sampler")->valueint),
                   strcmp(path, "rotation") == 0, time, values, width);
    }
}

static affine compose(affine a, affine b)
{
    return (affine){fem_mat_mul(a.linear, b.linear),
                    fem_add(a.shift, fem_mat_apply(a.linear, b.shift))};
}

static affine world_transform(const test_player *p, const cJSON *node, double time)
{
    double q[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
    affine own = {0};
    look_up(p, node, "translation", time, own.shift.at, 3);
    look_up(p, node, "rotation", time, q, 4);
    look_up(p, node, "scale", time, scale, 3);
    own.linear = fem_mat_scale(fem_rotation_from_quaternion(q), scale[0]);
    const cJSON *parent, *child;
    cJSON_ArrayForEach(parent, get(p->json, "nodes"))
    {
        cJSON_ArrayForEach(child, get(parent, "children"))
        {
            if (row(p, "nodes", child) == node)
                return compose(world_transform(p, parent, time), own);
        }
    }
    return own;
}

static void accumulate(const test_player *p, const cJSON *number, double weight, fem_vec3 *sums)
{
    if (!number)
        return;
    const cJSON *sparse = get(row(p, "accessors", number), "sparse");
    const float *values = sparse ? view_of(p, get(sparse, "values")) : data(p, number);
    const uint32_t *indices = sparse ? view_of(p, get(sparse, "indices")) : NULL;
    size_t count = sparse ? (size_t)get(sparse, "count")->valueint : count_of(p, number);
    for (size_t i = 0; i < count; i++) {
        fem_vec3 *sum = &sums[indices ? indices[i] : i];
        *sum = fem_add_scaled(*sum, weight, fem_from_floats(values + 3 * i));
    }
}

static void apply_affine(test_pose *pose, size_t v, affine a)
{
    pose->positions[v] = fem_add(a.shift, fem_mat_apply(a.linear, pose->positions[v]));
    pose->normals[v] = fem_unit(fem_mat_apply(a.linear, pose->normals[v]));
}

static void apply_skin(const test_player *p, const cJSON *skin, const cJSON *attributes,
                       double time, test_pose *pose)
{
    pose->bone_count = (size_t)cJSON_GetArraySize(get(skin, "joints"));
    affine *bones = FEM_NEW(affine, pose->bone_count);
    const float *m = data(p, get(skin, "inverseBindMatrices"));
    for (size_t b = 0; b < pose->bone_count; b++, m += 16) {
        fem_mat3 columns =
            fem_mat_rows(fem_from_floats(m), fem_from_floats(m + 4), fem_from_floats(m + 8));
        const cJSON *joint = row(p, "nodes", cJSON_GetArrayItem(get(skin, "joints"), (int)b));
        bones[b] = compose(world_transform(p, joint, time),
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

static double area_of(const test_player *p, const cJSON *indices, const fem_vec3 *positions)
{
    EXPECT(get(row(p, "accessors", indices), "componentType")->valueint == 5123);
    const uint16_t *corners = data(p, indices);
    double area = 0;
    for (size_t i = 0, count = count_of(p, indices); i < count; i += 3) {
        fem_vec3 a = positions[corners[i]], b = positions[corners[i + 1]],
                 c = positions[corners[i + 2]];
        area += fem_length(fem_cross(fem_sub(b, a), fem_sub(c, a))) / 2;
    }
    return area;
}

static test_pose pose_primitive(const test_player *p, const cJSON *node, const cJSON *primitive,
                                double time)
{
    const cJSON *attributes = get(primitive, "attributes"), *targets = get(primitive, "targets");
    size_t count = count_of(p, get(attributes, "POSITION"));
    test_pose pose = {.target_count = (size_t)cJSON_GetArraySize(targets),
                      .vertex_count = count,
                      .positions = FEM_NEW(fem_vec3, count),
                      .normals = FEM_NEW(fem_vec3, count)};
    double *weights = FEM_NEW(double, 1 + pose.target_count);
    weights[0] = 1;
    look_up(p, node, "weights", time, weights + 1, pose.target_count);
    for (size_t k = 0; k <= pose.target_count; k++) {
        EXPECT(weights[k] >= 0 && weights[k] <= 1 + 1e-12); /* importers clamp them */
        const cJSON *shape = k ? cJSON_GetArrayItem(targets, (int)k - 1) : attributes;
        accumulate(p, get(shape, "POSITION"), weights[k], pose.positions);
        accumulate(p, get(shape, "NORMAL"), weights[k], pose.normals);
    }
    free(weights);
    affine whole = world_transform(p, node, time);
    if (get(node, "skin"))
        apply_skin(p, row(p, "skins", get(node, "skin")), attributes, time, &pose);
    double scale = cbrt(fem_mat_det(whole.linear));
    for (size_t v = 0; v < count; v++)
        if (get(node, "skin"))
            pose.reach = fem_max(pose.reach, fem_distance(pose.positions[v], whole.shift) / scale);
        else
            apply_affine(&pose, v, whole);
    pose.area = area_of(p, get(primitive, "indices"), pose.positions);
    return pose;
}

static void append(test_pose *all, test_pose *part)
{
    size_t count = all->vertex_count + part->vertex_count;
    all->positions = fem_resize(all->positions, count, sizeof(fem_vec3));
    all->normals = fem_resize(all->normals, count, sizeof(fem_vec3));
    memcpy(all->positions + all->vertex_count, part->positions,
           part->vertex_count * sizeof(fem_vec3));
    memcpy(all->normals + all->vertex_count, part->normals, part->vertex_count * sizeof(fem_vec3));
    all->vertex_count = count;
    all->bone_count = FEM_MAX(all->bone_count, part->bone_count);
    all->target_count = FEM_MAX(all->target_count, part->target_count);
    all->reach = fem_max(all->reach, part->reach);
}

static void visit(const test_player *p, const cJSON *node, double time, test_pose *all)
{
    const cJSON *item, *mesh = get(node, "mesh") ? row(p, "meshes", get(node, "mesh")) : NULL;
    bool shown = false;
    cJSON_ArrayForEach(item, get(mesh, "primitives"))
    {
        test_pose part = pose_primitive(p, node, item, time);
        all->area += part.area;
        if (part.area > 1e-12) {
            append(all, &part);
            shown = true;
        }
        test_pose_free(&part);
    }
    all->mesh_count += shown;
    cJSON_ArrayForEach(item, get(node, "children")) visit(p, row(p, "nodes", item), time, all);
}

test_pose test_player_pose(const test_player *p, size_t body, double time)
{
    test_pose pose = {0};
    const cJSON *roots = get(get(p->json, "scenes")->child, "nodes");
    visit(p, row(p, "nodes", cJSON_GetArrayItem(roots, (int)body)), time, &pose);
    return pose;
}

void test_pose_free(test_pose *pose)
{
    free(pose->positions);
    free(pose->normals);
}
