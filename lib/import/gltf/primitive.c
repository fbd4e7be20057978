/* One primitive of a mesh: morphed, then skinned or placed, then split into triangles. */
#include "import/gltf/parts.h"

#include <stdio.h>

enum { TRIANGLES = 4, TRIANGLE_STRIP = 5, TRIANGLE_FAN = 6 };

typedef struct {
    fem_gltf_array positions, normals, uvs, indices;
    fem_affine *skinned; /* for each vertex, the blend of its joints; NULL with no skin */
    fem_affine uv_mapping;
    uint32_t material;
    double mode;
} primitive_data;

static const cJSON *numbered(const cJSON *attributes, const char *stem, int set)
{
    char key[32];
    snprintf(key, sizeof key, "%s_%d", stem, set);
    return fem_json_get(attributes, key);
}

static fem_status add_offsets(fem_gltf_array *array, fem_gltf *g, const cJSON *reference,
                              double weight, fem_error *err)
{
    if (!reference || !array->values)
        return FEM_OK;
    fem_gltf_array offsets;
    fem_status status = fem_gltf_accessor(&offsets, g, reference, array->width, array->count, err);
    for (size_t i = 0; status == FEM_OK && i < array->count * array->width; i++)
        array->values[i] += weight * offsets.values[i];
    free(offsets.values);
    return status;
}

static fem_status morph(primitive_data *p, fem_gltf *g, const cJSON *targets, const cJSON *weights,
                        int uv_set, fem_error *err)
{
    const cJSON *target = targets ? targets->child : NULL;
    const cJSON *weight = weights ? weights->child : NULL;
    for (; target && weight; target = target->next, weight = weight->next) {
        double w = cJSON_GetNumberValue(weight);
        if (w == 0)
            continue;
        FEM_TRY(add_offsets(&p->positions, g, fem_json_get(target, "POSITION"), w, err));
        FEM_TRY(add_offsets(&p->normals, g, fem_json_get(target, "NORMAL"), w, err));
        FEM_TRY(add_offsets(&p->uvs, g, numbered(target, "TEXCOORD", uv_set), w, err));
    }
    return FEM_OK;
}

static void blend(fem_affine *sum, double weight, fem_affine a)
{
    sum->linear = fem_mat_add_scaled(sum->linear, weight, a.linear);
    sum->translation = fem_add_scaled(sum->translation, weight, a.translation);
}

/* Adds one set of four joints to each vertex. */
static fem_status add_joints(primitive_data *p, double *totals, fem_gltf *g,
                             const cJSON *attributes, int set, const fem_affines *skin,
                             fem_error *err)
{
    size_t count = p->positions.count;
    fem_gltf_array joints, weights = {0};
    fem_status status =
        fem_gltf_accessor(&joints, g, numbered(attributes, "JOINTS", set), 4, count, err);
    if (status == FEM_OK)
        status =
            fem_gltf_accessor(&weights, g, numbered(attributes, "WEIGHTS", set), 4, count, err);
    for (size_t i = 0; status == FEM_OK && weights.values && i < 4 * count; i++) {
        double joint = joints.values[i], weight = weights.values[i];
        if (weight == 0)
            continue;
        if (joint >= 0 && joint < (double)skin->count)
            blend(&p->skinned[i / 4], weight, skin->items[(size_t)joint]);
        else
            status =
                fem_fail(err, FEM_BAD_INPUT, "a vertex uses joint %g of %zu", joint, skin->count);
        totals[i / 4] += weight;
    }
    free(joints.values);
    free(weights.values);
    return status;
}

static fem_status skin_vertices(primitive_data *p, fem_gltf *g, const cJSON *attributes,
                                const fem_affines *skin, fem_error *err)
{
    p->skinned = FEM_NEW(fem_affine, p->positions.count);
    double *totals = FEM_NEW(double, p->positions.count);
    fem_status status = FEM_OK;
    for (int set = 0; status == FEM_OK && numbered(attributes, "JOINTS", set); set++)
        status = add_joints(p, totals, g, attributes, set, skin, err);
    for (size_t v = 0; v < p->positions.count; v++) {
        fem_affine sum = totals[v] > 0 ? p->skinned[v] : skin->items[0];
        p->skinned[v] = (fem_affine){0};
        blend(&p->skinned[v], totals[v] > 0 ? 1 / totals[v] : 1, sum);
    }
    free(totals);
    return status;
}

static fem_status read_primitive(primitive_data *p, fem_gltf *g, const cJSON *primitive,
                                 const fem_gltf_placement *placement, fem_error *err)
{
    const cJSON *attributes = fem_json_get(primitive, "attributes"), *material = NULL;
    if (fem_json_get(primitive, "material")) {
        FEM_TRY(fem_gltf_index(&p->material, g, FEM_GLTF_MATERIALS,
                               fem_json_get(primitive, "material"), err));
        material = g->tables[FEM_GLTF_MATERIALS].items[p->material];
    }
    int uv_set;
    p->uv_mapping = fem_gltf_uv_mapping(&uv_set, material);
    FEM_TRY(fem_gltf_accessor(&p->positions, g, fem_json_get(attributes, "POSITION"), 3, 0, err));
    size_t count = p->positions.count;
    FEM_TRY(fem_gltf_accessor(&p->normals, g, fem_json_get(attributes, "NORMAL"), 3, count, err));
    FEM_TRY(fem_gltf_accessor(&p->uvs, g, numbered(attributes, "TEXCOORD", uv_set), 2, count, err));
    FEM_TRY(fem_gltf_accessor(&p->indices, g, fem_json_get(primitive, "indices"), 1, 0, err));
    FEM_TRY(morph(p, g, fem_json_get(primitive, "targets"), placement->weights, uv_set, err));
    if (placement->joints.count > 0 && numbered(attributes, "JOINTS", 0))
        FEM_TRY(skin_vertices(p, g, attributes, &placement->joints, err));
    return FEM_OK;
}

/* False if a corner is not one of the vertices. */
static bool find_corners(size_t vertices[3], const primitive_data *p, size_t t)
{
    for (size_t c = 0; c < 3; c++) {
        size_t at = p->mode == TRIANGLES        ? 3 * t + c
                    : p->mode == TRIANGLE_STRIP ? t + (t % 2 ? (3 - c) % 3 : c)
                    : c == 0                    ? 0
                                                : t + c;
        double vertex = p->indices.values ? p->indices.values[at] : (double)at;
        if (!(vertex >= 0 && vertex < (double)p->positions.count))
            return false;
        vertices[c] = (size_t)vertex;
    }
    return true;
}

static void push_triangle(fem_import *in, const primitive_data *p, const size_t vertices[3],
                          fem_affine instance)
{
    bool mirrored = fem_mat_det((p->skinned ? p->skinned[vertices[0]] : instance).linear) < 0;
    for (int c = 0; c < 3; c++) {
        size_t v = vertices[mirrored ? (3 - c) % 3 : c];
        fem_affine world = p->skinned ? p->skinned[v] : instance;
        fem_vec3 uv = p->uvs.values ? fem_affine_point(p->uv_mapping, fem_gltf_vector(&p->uvs, v))
                                    : (fem_vec3){0};
        FEM_PUSH(in->polygon,
                 fem_corner_make(fem_affine_point(world, fem_gltf_vector(&p->positions, v)),
                                 fem_affine_normal(world, fem_gltf_vector(&p->normals, v)), uv));
    }
    in->soup.has_uvs |= p->uvs.values != NULL;
}

static fem_status add_triangles(fem_import *in, const primitive_data *p,
                                const fem_affines *instances, fem_error *err)
{
    size_t corners = p->indices.values ? p->indices.count : p->positions.count, dropped = 0;
    size_t count = p->mode == TRIANGLES ? corners / 3 : FEM_MAX(corners, 2U) - 2;
    size_t copies = p->skinned ? 1 : instances->count;
    FEM_TRY(fem_import_check_room(in, count * copies, err));
    for (size_t i = 0; i < count * copies; i++) {
        size_t vertices[3];
        if (find_corners(vertices, p, i % count))
            push_triangle(in, p, vertices, instances->items[i / count]);
        else
            dropped++;
        FEM_TRY(fem_import_end_polygon(in, p->material, err));
    }
    if (dropped > 0)
        fem_text_add(&in->model->notes, "dropped %zu triangles that use a missing vertex\n",
                     dropped);
    return FEM_OK;
}

fem_status fem_gltf_add_primitive(fem_gltf *g, const cJSON *primitive,
                                  const fem_gltf_placement *placement, fem_error *err)
{
    primitive_data p = {.material = FEM_NONE,
                        .mode = fem_json_number(primitive, "mode", TRIANGLES)};
    if (p.mode != TRIANGLES && p.mode != TRIANGLE_STRIP && p.mode != TRIANGLE_FAN)
        return FEM_OK; /* points or lines */
    fem_status status = read_primitive(&p, g, primitive, placement, err);
    if (status == FEM_OK && p.positions.count > 0 && placement->instances.count > 0)
        status = add_triangles(g->in, &p, &placement->instances, err);
    free(p.positions.values);
    free(p.normals.values);
    free(p.uvs.values);
    free(p.indices.values);
    free(p.skinned);
    return status;
}
