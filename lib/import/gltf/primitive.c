/* One primitive of a mesh: morphed, then skinned or placed, then split into triangles. */
#include "import/gltf/parts.h"

#include <stdio.h>
#include <string.h>

enum { TRIANGLES = 4, TRIANGLE_STRIP = 5, TRIANGLE_FAN = 6 };

typedef struct {
    fem_gltf_array positions, normals, tangents, colours, uvs[FEM_UV_SETS], indices;
    int uv_sources[FEM_UV_SETS]; /* the number of each set in the file */
    fem_affine *skinned;         /* for each vertex, the blend of its joints; NULL with no skin */
    uint32_t *rig_vertices;      /* for each vertex of each instance; NULL with no clips */
    uint32_t material;
    double mode;
} primitive_data;

static const cJSON *numbered(const cJSON *attributes, const char *stem, int set)
{
    char key[32];
    snprintf(key, sizeof key, "%s_%d", stem, set);
    return fem_json_get(attributes, key);
}

/* A tangent's offsets leave out its sign. */
static fem_status add_offsets(fem_gltf_array *array, fem_gltf *g, const cJSON *reference,
                              double weight, fem_error *err)
{
    if (!reference || !array->values)
        return FEM_OK;
    fem_gltf_array offsets;
    size_t width = FEM_MIN(array->width, 3U);
    fem_status status = fem_gltf_accessor(&offsets, g, reference, width, array->count, err);
    for (size_t i = 0; status == FEM_OK && i < array->count * width; i++)
        array->values[i / width * array->width + i % width] += weight * offsets.values[i];
    free(offsets.values);
    return status;
}

static fem_status morph(primitive_data *p, fem_gltf *g, const cJSON *targets, const cJSON *weights,
                        fem_error *err)
{
    const cJSON *target = targets ? targets->child : NULL;
    const cJSON *weight = weights ? weights->child : NULL;
    for (; target && weight; target = target->next, weight = weight->next) {
        double w = cJSON_GetNumberValue(weight);
        if (w == 0)
            continue;
        FEM_TRY(add_offsets(&p->positions, g, fem_json_get(target, "POSITION"), w, err));
        FEM_TRY(add_offsets(&p->normals, g, fem_json_get(target, "NORMAL"), w, err));
        FEM_TRY(add_offsets(&p->tangents, g, fem_json_get(target, "TANGENT"), w, err));
        for (int set = 0; set < FEM_UV_SETS; set++)
            FEM_TRY(add_offsets(&p->uvs[set], g, numbered(target, "TEXCOORD", p->uv_sources[set]),
                                w, err));
    }
    return FEM_OK;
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
            p->skinned[i / 4] =
                fem_affine_add_scaled(p->skinned[i / 4], weight, skin->items[(size_t)joint]);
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
        p->skinned[v] =
            fem_affine_add_scaled((fem_affine){0}, totals[v] > 0 ? 1 / totals[v] : 1, sum);
    }
    free(totals);
    return status;
}

typedef FEM_LIST(fem_gltf_array) array_list;

static fem_status read_next(array_list *list, fem_gltf *g, const cJSON *reference, size_t width,
                            size_t count, fem_error *err)
{
    FEM_PUSH(*list, (fem_gltf_array){0});
    return fem_gltf_accessor(&list->items[list->count - 1], g, reference, width, count, err);
}

static void free_arrays(array_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].values);
    free(list->items);
}

/* `sets` are joints and their weights in turn. */
static void add_rig_vertices(primitive_data *p, fem_rig_builder *rig, const array_list *sets,
                             const array_list *targets, const fem_gltf_placement *placement)
{
    size_t count = p->positions.count, copies = sets->count ? 1 : placement->instances.count;
    uint32_t first_joint = placement->first_bone + (uint32_t)placement->instances.count;
    p->rig_vertices = FEM_NEW(uint32_t, count * copies);
    for (size_t i = 0; i < count * copies; i++) {
        size_t v = i % count;
        for (size_t j = 0; j < 2 * sets->count; j++) {
            const fem_gltf_array *set = &sets->items[j / 4 * 2];
            double joint = set[0].values[4 * v + j % 4];
            if (set[1].values && joint >= 0 && joint < (double)placement->joints.count)
                fem_rig_add_influence(rig, first_joint + (uint32_t)joint,
                                      set[1].values[4 * v + j % 4]);
        }
        for (uint32_t m = 0; m < targets->count; m++)
            fem_rig_add_offset(rig, placement->node->first_morph + m,
                               fem_gltf_vector(&targets->items[m], v));
        p->rig_vertices[i] = fem_rig_end_vertex(
            rig, fem_gltf_vector(&p->positions, v),
            sets->count ? first_joint : placement->first_bone + (uint32_t)(i / count));
    }
}

/* Before the positions are morphed. */
static fem_status rig_vertices(primitive_data *p, fem_gltf *g, const cJSON *primitive,
                               const fem_gltf_placement *placement, fem_error *err)
{
    const cJSON *attributes = fem_json_get(primitive, "attributes");
    size_t count = p->positions.count;
    array_list sets = {0}, targets = {0};
    fem_status status = fem_import_check_room(g->in, count * placement->instances.count / 3, err);
    for (int i = 0;
         status == FEM_OK && placement->joints.count > 0 && numbered(attributes, "JOINTS", i / 2);
         i++)
        status = read_next(&sets, g, numbered(attributes, i % 2 ? "WEIGHTS" : "JOINTS", i / 2), 4,
                           count, err);
    const cJSON *target;
    cJSON_ArrayForEach(target, fem_json_get(primitive, "targets"))
    {
        if (status == FEM_OK && targets.count < placement->node->morph_count)
            status = read_next(&targets, g, fem_json_get(target, "POSITION"), 3, count, err);
    }
    if (status == FEM_OK)
        add_rig_vertices(p, &g->in->rig, &sets, &targets, placement);
    free_arrays(&sets);
    free_arrays(&targets);
    return status;
}

/* The shape does not need it, so a fault is only noted. */
static void read_optional(fem_gltf_array *array, fem_gltf *g, const cJSON *reference, size_t width,
                          size_t count)
{
    fem_error err;
    if (fem_gltf_accessor(array, g, reference, width, count, &err) == FEM_OK)
        return;
    fem_text_add(&g->in->model->notes, "the attribute %.32s: %s; going on without it\n",
                 reference->string, err.message);
    free(array->values);
    *array = (fem_gltf_array){0};
}

static size_t colour_width(const fem_gltf *g, const cJSON *reference)
{
    const cJSON *accessor = NULL;
    fem_error ignored;
    if (!reference ||
        fem_gltf_find(&accessor, g, FEM_GLTF_ACCESSORS, reference, &ignored) != FEM_OK)
        return 4;
    const char *type = fem_json_string(accessor, "type");
    return type && strcmp(type, "VEC3") == 0 ? 3 : 4;
}

static void read_extras(primitive_data *p, fem_gltf *g, const cJSON *attributes)
{
    size_t count = p->positions.count;
    const cJSON *colours = numbered(attributes, "COLOR", 0);
    read_optional(&p->colours, g, colours, colour_width(g, colours), count);
    if (p->normals.values)
        read_optional(&p->tangents, g, fem_json_get(attributes, "TANGENT"), 4, count);
    for (int set = 1; set < FEM_UV_SETS; set++)
        read_optional(&p->uvs[set], g, numbered(attributes, "TEXCOORD", p->uv_sources[set]), 2,
                      count);
    g->has_unread_sets |=
        numbered(attributes, "COLOR", 1) || numbered(attributes, "TEXCOORD", FEM_UV_SETS);
}

static fem_status read_primitive(primitive_data *p, fem_gltf *g, const cJSON *primitive,
                                 const fem_gltf_placement *placement, fem_error *err)
{
    const cJSON *attributes = fem_json_get(primitive, "attributes");
    for (int set = 0; set < FEM_UV_SETS; set++)
        p->uv_sources[set] = set;
    if (fem_json_get(primitive, "material")) {
        FEM_TRY(fem_gltf_index(&p->material, g, FEM_GLTF_MATERIALS,
                               fem_json_get(primitive, "material"), err));
        fem_import_material *material = &g->in->materials.items[p->material];
        if (material->last_uv_set != 0)
            p->uv_sources[FEM_UV_SETS - 1] = (int)material->last_uv_set;
        if (placement->instances.count > 0)
            material->node_scale = cbrt(fabs(fem_mat_det(placement->instances.items[0].linear)));
    }
    FEM_TRY(fem_gltf_accessor(&p->positions, g, fem_json_get(attributes, "POSITION"), 3, 0, err));
    size_t count = p->positions.count;
    FEM_TRY(fem_gltf_accessor(&p->normals, g, fem_json_get(attributes, "NORMAL"), 3, count, err));
    FEM_TRY(fem_gltf_accessor(&p->uvs[0], g, numbered(attributes, "TEXCOORD", 0), 2, count, err));
    read_extras(p, g, attributes);
    FEM_TRY(fem_gltf_accessor(&p->indices, g, fem_json_get(primitive, "indices"), 1, 0, err));
    if (g->in->soup.is_rigged)
        FEM_TRY(rig_vertices(p, g, primitive, placement, err));
    FEM_TRY(morph(p, g, fem_json_get(primitive, "targets"), placement->weights, err));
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

/* In our terms, where v runs upward. */
static fem_vec3 uv_of(const primitive_data *p, int set, size_t vertex)
{
    fem_vec3 uv = fem_gltf_vector(&p->uvs[set], vertex);
    return p->uvs[set].values ? fem_vec(uv.x, 1 - uv.y, 0) : uv;
}

static uint32_t extras_of(fem_soup *soup, const primitive_data *p, size_t v, fem_mat3 linear)
{
    fem_attributes extras = FEM_NO_EXTRAS;
    bool any = p->tangents.values || p->colours.values;
    if (p->tangents.values) {
        fem_to_floats(extras.tangent,
                      fem_unit(fem_mat_apply(linear, fem_gltf_vector(&p->tangents, v))));
        extras.tangent[3] =
            (p->tangents.values[4 * v + 3] < 0) == (fem_mat_det(linear) < 0) ? 1 : -1;
        soup->has_tangents = true;
    }
    for (size_t i = 0; p->colours.values && i < p->colours.width; i++) {
        extras.colour[i] = fem_narrow(p->colours.values[v * p->colours.width + i]);
        soup->has_colours = true;
    }
    for (int set = 1; set < FEM_UV_SETS; set++)
        for (int i = 0; i < 2 && p->uvs[set].values; i++) {
            extras.uv_sets[set][i] = fem_narrow(uv_of(p, set, v).at[i]);
            soup->has_uvs = soup->has_uv_set[set] = any = true;
        }
    return any ? fem_soup_extras(soup, extras) : 0;
}

/* As glTF asks of a primitive with no normals. */
static void shade_flat(fem_corner corners[3])
{
    fem_vec3 normal = fem_cross(fem_sub(corners[1].position, corners[0].position),
                                fem_sub(corners[2].position, corners[0].position));
    for (int c = 0; c < 3 && isfinite(fem_length(normal)); c++)
        fem_to_floats(corners[c].normal, fem_unit(normal));
}

static void push_triangle(fem_import *in, const primitive_data *p, const size_t vertices[3],
                          const fem_gltf_placement *placement, size_t copy)
{
    fem_affine instance = placement->instances.items[copy];
    in->soup.node = placement->first_node + (uint32_t)copy;
    bool mirrored = fem_mat_det((p->skinned ? p->skinned[vertices[0]] : instance).linear) < 0;
    for (int c = 0; c < 3; c++) {
        size_t v = vertices[mirrored ? (3 - c) % 3 : c];
        fem_affine world = p->skinned ? p->skinned[v] : instance;
        fem_corner corner = fem_corner_make(
            fem_affine_point(world, fem_gltf_vector(&p->positions, v)),
            fem_affine_normal(world, fem_gltf_vector(&p->normals, v)), uv_of(p, 0, v));
        corner.extras = extras_of(&in->soup, p, v, world.linear);
        corner.rig_vertex = p->rig_vertices ? p->rig_vertices[copy * p->positions.count + v] : 0;
        FEM_PUSH(in->polygon, corner);
    }
    if (!p->normals.values)
        shade_flat(in->polygon.items);
    in->soup.has_uvs |= p->uvs[0].values != NULL;
}

static fem_status add_triangles(fem_import *in, const primitive_data *p,
                                const fem_gltf_placement *placement, fem_error *err)
{
    size_t corners = p->indices.values ? p->indices.count : p->positions.count, dropped = 0;
    size_t count = p->mode == TRIANGLES ? corners / 3 : FEM_MAX(corners, 2U) - 2;
    size_t copies = p->skinned ? 1 : placement->instances.count;
    FEM_TRY(fem_import_check_room(in, count * copies, err));
    for (size_t i = 0; i < count * copies; i++) {
        size_t vertices[3];
        if (find_corners(vertices, p, i % count))
            push_triangle(in, p, vertices, placement, i / count);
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
        status = add_triangles(g->in, &p, placement, err);
    free(p.positions.values);
    free(p.normals.values);
    free(p.tangents.values);
    free(p.colours.values);
    for (int set = 0; set < FEM_UV_SETS; set++)
        free(p.uvs[set].values);
    free(p.indices.values);
    free(p.skinned);
    free(p.rig_vertices);
    return status;
}
