/* An export mesh as glTF primitives. Each has only the vertices that it uses, in their order,
 * because engines copy a primitive's attributes and morph targets whole. */
#include "formats/gltf.h"

#include <string.h>

typedef struct {
    gltf *g;
    const gltf_mesh *source;
    fem_indices vertices; /* indices into the export mesh */
    float *rows;          /* room for four numbers a vertex */
} primitive;

static void add_attribute(primitive *p, cJSON *attributes, const char *name, size_t width)
{
    gltf_layout layout = {GLTF_FLOAT, width, GLTF_VERTICES, strcmp(name, "POSITION") == 0};
    gltf_set(attributes, name, gltf_accessor(p->g, p->rows, p->vertices.count, layout));
}

static void add_shape(primitive *p, cJSON *attributes)
{
    const gltf_mesh *source = p->source;
    const export_mesh *mesh = source->mesh;
    const uint32_t *vertices = p->vertices.items;
    size_t count = p->vertices.count;
    for (size_t i = 0; i < count; i++)
        fem_to_floats(p->rows + 3 * i, source->animation->points[mesh->vertex_points[vertices[i]]]);
    add_attribute(p, attributes, "POSITION", 3);
    for (size_t i = 0; i < count; i++) {
        fem_vec3 normal = fem_unit(fem_from_floats(source->animation->normals[vertices[i]]));
        fem_to_floats(p->rows + 3 * i, fem_length(normal) > 0 ? normal : fem_vec(0, 1, 0));
    }
    add_attribute(p, attributes, "NORMAL", 3);
    if (!mesh->surface.uvs && !source->second_uvs)
        return;
    for (size_t i = 0; i < count; i++) {
        p->rows[2 * i] = mesh->surface.uvs ? mesh->surface.uvs[vertices[i]][0] : 0;
        p->rows[2 * i + 1] = mesh->surface.uvs ? 1 - mesh->surface.uvs[vertices[i]][1] : 0;
    }
    add_attribute(p, attributes, "TEXCOORD_0", 2);
    if (!source->second_uvs)
        return;
    for (size_t i = 0; i < count; i++)
        memcpy(p->rows + 2 * i, source->second_uvs[vertices[i]], sizeof(float[2]));
    add_attribute(p, attributes, "TEXCOORD_1", 2);
}

static void add_influences(primitive *p, cJSON *attributes)
{
    uint16_t *joints = FEM_NEW(uint16_t, MAX_INFLUENCES * p->vertices.count);
    for (size_t i = 0; i < p->vertices.count; i++) {
        uint32_t point = p->source->mesh->vertex_points[p->vertices.items[i]];
        const influence *blend = &p->source->animation->influences[point];
        for (size_t k = 0; k < MAX_INFLUENCES; k++) {
            joints[MAX_INFLUENCES * i + k] = (uint16_t)blend->bones[k];
            p->rows[MAX_INFLUENCES * i + k] = blend->weights[k];
        }
    }
    gltf_layout layout = {GLTF_U16, MAX_INFLUENCES, .use = GLTF_VERTICES};
    gltf_set(attributes, "JOINTS_0", gltf_accessor(p->g, joints, p->vertices.count, layout));
    add_attribute(p, attributes, "WEIGHTS_0", MAX_INFLUENCES);
    free(joints);
}

static void add_target(primitive *p, cJSON *target, const float *offsets)
{
    const export_mesh *mesh = p->source->mesh;
    for (size_t i = 0; i < p->vertices.count; i++)
        memcpy(p->rows + 3 * i, offsets + 3 * (size_t)mesh->vertex_points[p->vertices.items[i]],
               sizeof(float[3]));
    add_attribute(p, target, "POSITION", 3);
    for (size_t i = 0; i < p->vertices.count; i++)
        memcpy(p->rows + 3 * i, offsets + 3 * (mesh->point_count + p->vertices.items[i]),
               sizeof(float[3]));
    add_attribute(p, target, "NORMAL", 3);
}

/* Lists the vertices that `corners` name, and renumbers those to match. */
static fem_indices gather_vertices(fem_indices *corners, size_t vertex_count)
{
    fem_indices vertices = {0};
    uint32_t *numbers = FEM_NEW(uint32_t, vertex_count);
    for (size_t i = 0; i < corners->count; i++)
        numbers[corners->items[i]] = 1;
    for (uint32_t v = 0; v < vertex_count; v++)
        if (numbers[v]) {
            numbers[v] = (uint32_t)vertices.count;
            FEM_PUSH(vertices, v);
        }
    for (size_t i = 0; i < corners->count; i++)
        corners->items[i] = numbers[corners->items[i]];
    free(numbers);
    return vertices;
}

static size_t add_indices(gltf *g, const fem_indices *corners, size_t vertex_count)
{
    gltf_layout layout = {GLTF_U32, 1, .use = GLTF_INDICES};
    if (vertex_count > UINT16_MAX)
        return gltf_accessor(g, corners->items, corners->count, layout);
    for (size_t i = 0; i < corners->count; i++)
        sink_write(&g->buffer, &(uint16_t){(uint16_t)corners->items[i]}, sizeof(uint16_t));
    layout.component = GLTF_U16;
    return gltf_accessor_written(g, corners->count, layout);
}

static void add_primitive(gltf *g, const gltf_mesh *source, cJSON *parent, uint32_t slot)
{
    const export_mesh *mesh = source->mesh;
    fem_indices corners = {0};
    for (size_t t = 0; t < mesh->surface.triangle_count; t++)
        if (mesh->surface.triangle_materials[t] == slot &&
            !(source->trim && mesh->render_mesh.triangle_hidden[t]))
            for (int c = 0; c < 3; c++)
                FEM_PUSH(corners, mesh->surface.triangles[t][c]);
    if (corners.count == 0)
        return;
    primitive p = {g, source, .vertices = gather_vertices(&corners, mesh->surface.vertex_count)};
    p.rows = FEM_NEW(float, 4 * p.vertices.count);
    cJSON *item = gltf_append(parent, "primitives");
    cJSON *attributes = cJSON_AddObjectToObject(item, "attributes");
    gltf_set(item, "material", source->materials[slot]);
    gltf_set(item, "indices", add_indices(g, &corners, p.vertices.count));
    add_shape(&p, attributes);
    if (source->animation->bone_count > 0)
        add_influences(&p, attributes);
    for (size_t k = 0; k < source->animation->target_count; k++)
        add_target(&p, gltf_append(item, "targets"), source->animation->targets[k]);
    free(p.rows);
    free(p.vertices.items);
    free(corners.items);
}

cJSON *gltf_add_mesh(gltf *g, const gltf_mesh *source, const char *name, size_t *number)
{
    cJSON *item = gltf_add(g, "meshes", name, number);
    for (uint32_t slot = 0; slot < source->mesh->surface.material_count; slot++)
        add_primitive(g, source, item, slot);
    return item;
}
