/* An export mesh as glTF primitives. Each has only the vertices that it uses, in their order,
 * because engines copy a primitive's attributes and morph targets whole. */
#include "formats/gltf.h"

#include "body/vertex_attributes.h"

#include <string.h>

/* Tangents follow the surface, so they are linear in its positions, as morph targets are. */
typedef struct {
    fem_vec3 *base; /* by vertex; not of unit length */
    fem_vec3 *offsets[MAX_TARGETS];
} tangent_frames;

typedef struct {
    gltf *g;
    const gltf_mesh *source;
    fem_indices vertices; /* indices into the export mesh */
    float *rows;          /* room for four numbers a vertex */
    uint32_t slot;        /* its material, among the surface's */
    const tangent_frames *tangents;
    bool has_tangents;
} primitive;

static tangent_frames find_tangents(const gltf_mesh *source)
{
    const export_mesh *mesh = source->mesh;
    const animation *a = source->animation;
    tangent_frames found = {0};
    if (!mesh->surface.tangents)
        return found;
    fem_surface chosen = mesh->surface;
    const fem_surface *surface = &chosen;
    chosen.triangle_count = source->triangles ? source->triangles->count : chosen.triangle_count;
    chosen.triangles = fem_alloc(chosen.triangle_count, sizeof *chosen.triangles);
    for (size_t i = 0; i < chosen.triangle_count; i++)
        memcpy(chosen.triangles[i],
               mesh->surface.triangles[source->triangles ? source->triangles->items[i] : i],
               sizeof chosen.triangles[i]);
    fem_vec3 *field = FEM_NEW(fem_vec3, surface->vertex_count);
    for (size_t v = 0; v < surface->vertex_count; v++)
        field[v] = fem_sub(a->points[mesh->vertex_points[v]], surface->positions[v]);
    found.base = fem_derivatives_along_tangents(surface, field);
    for (size_t v = 0; v < surface->vertex_count; v++)
        found.base[v] = fem_add(found.base[v], fem_from_floats(surface->tangents[v]));
    for (size_t k = 0; k < a->target_count; k++) {
        for (size_t v = 0; v < surface->vertex_count; v++)
            field[v] = fem_from_floats(a->targets[k] + 3 * (size_t)mesh->vertex_points[v]);
        found.offsets[k] = fem_derivatives_along_tangents(surface, field);
    }
    free(field);
    free(chosen.triangles);
    return found;
}

static fem_vec3 normal_of(const primitive *p, size_t i)
{
    fem_vec3 normal =
        fem_unit(fem_from_floats(p->source->animation->normals[p->vertices.items[i]]));
    return fem_length(normal) > 0 ? normal : fem_vec(0, 1, 0);
}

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
    for (size_t i = 0; i < count; i++)
        fem_to_floats(p->rows + 3 * i, normal_of(p, i));
    add_attribute(p, attributes, "NORMAL", 3);
}

static void add_uv_set(primitive *p, cJSON *attributes, size_t number, fem_uv *uvs, bool flip)
{
    for (size_t i = 0; i < p->vertices.count; i++) {
        const float *uv = uvs ? uvs[p->vertices.items[i]] : (const float[2]){0, flip};
        p->rows[2 * i] = uv[0];
        p->rows[2 * i + 1] = flip ? 1 - uv[1] : uv[1];
    }
    char name[32];
    snprintf(name, sizeof name, "TEXCOORD_%zu", number);
    add_attribute(p, attributes, name, 2);
}

static void add_uv_sets(primitive *p, cJSON *attributes)
{
    const fem_surface *surface = &p->source->mesh->surface;
    const fem_pbr_material material = fem_surface_material(surface, p->slot);
    size_t count = surface->uvs || p->source->second_uvs, number = 0;
    for (size_t set = 0; surface->uvs && set < FEM_UV_SETS; set++)
        count = surface->uv_sets[set] ? set + 1 : count;
    for (int slot = 0; slot < FEM_TEXTURE_SLOTS; slot++)
        if (material.textures[slot].bytes)
            count = FEM_MAX(count, material.textures[slot].sampler.uv_set + 1U);
    for (size_t set = 0; set < count; set++) {
        add_uv_set(p, attributes, number++, fem_surface_uv_set(surface, set), true);
        if (set == 0 && p->source->second_uvs)
            add_uv_set(p, attributes, number++, p->source->second_uvs, false);
    }
}

static void add_colours(primitive *p, cJSON *attributes)
{
    const fem_surface *surface = &p->source->mesh->surface;
    bool white = true;
    for (size_t i = 0; surface->colours && i < 4 * p->vertices.count; i++) {
        p->rows[i] = (float)fem_clamp(surface->colours[p->vertices.items[i / 4]][i % 4], 0, 1);
        white &= p->rows[i] == 1;
    }
    if (!white)
        add_attribute(p, attributes, "COLOR_0", 4);
}

/* Where the model had none for these faces, a player makes its own. */
static void add_tangents(primitive *p, cJSON *attributes)
{
    const fem_surface *surface = &p->source->mesh->surface;
    for (size_t i = 0; p->tangents->base && i < p->vertices.count; i++) {
        uint32_t v = p->vertices.items[i];
        fem_to_floats(p->rows + 4 * i, fem_tangent_along(p->tangents->base[v], normal_of(p, i)));
        p->rows[4 * i + 3] = surface->tangents[v][3] < 0 ? -1 : 1;
        p->has_tangents |= surface->tangents[v][3] != 0;
    }
    if (p->has_tangents)
        add_attribute(p, attributes, "TANGENT", 4);
}

static void add_tangent_offsets(primitive *p, cJSON *target, const fem_vec3 *offsets)
{
    static const double SHORTEST = 1e-3; /* of a tangent, as its surface's stretch */
    for (size_t i = 0; i < p->vertices.count; i++) {
        uint32_t v = p->vertices.items[i];
        double length = fem_max(fem_length(p->tangents->base[v]), SHORTEST);
        fem_to_floats(p->rows + 3 * i, fem_scale(offsets[v], 1 / length));
    }
    add_attribute(p, target, "TANGENT", 3);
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

static void add_target(primitive *p, cJSON *target, size_t number)
{
    const float *offsets = p->source->animation->targets[number];
    const export_mesh *mesh = p->source->mesh;
    for (size_t i = 0; i < p->vertices.count; i++)
        memcpy(p->rows + 3 * i, offsets + 3 * (size_t)mesh->vertex_points[p->vertices.items[i]],
               sizeof(float[3]));
    add_attribute(p, target, "POSITION", 3);
    for (size_t i = 0; i < p->vertices.count; i++)
        memcpy(p->rows + 3 * i, offsets + 3 * (mesh->point_count + p->vertices.items[i]),
               sizeof(float[3]));
    add_attribute(p, target, "NORMAL", 3);
    if (p->has_tangents)
        add_tangent_offsets(p, target, p->tangents->offsets[number]);
}

/* Lists the vertices that `corners` name, and renumbers those to match. */
static fem_indices gather_vertices(fem_indices *corners, const gltf_mesh *source)
{
    size_t vertex_count = source->mesh->surface.vertex_count;
    fem_indices vertices = {0};
    uint32_t *numbers = FEM_NEW(uint32_t, vertex_count);
    for (size_t i = 0; i < corners->count; i++)
        numbers[corners->items[i]] = 1;
    for (size_t i = 0; i < source->extremes.count; i++)
        numbers[source->extremes.items[i]] = 1;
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
    uint16_t *narrow = FEM_NEW(uint16_t, corners->count);
    for (size_t i = 0; i < corners->count; i++)
        narrow[i] = (uint16_t)corners->items[i];
    layout.component = GLTF_U16;
    size_t accessor = gltf_accessor(g, narrow, corners->count, layout);
    free(narrow);
    return accessor;
}

static void add_primitive(gltf *g, const gltf_mesh *source, const tangent_frames *tangents,
                          cJSON *parent, uint32_t slot)
{
    const export_mesh *mesh = source->mesh;
    fem_indices corners = {0};
    const fem_indices *chosen = source->triangles;
    for (size_t i = 0; i < (chosen ? chosen->count : mesh->surface.triangle_count); i++) {
        size_t t = chosen ? chosen->items[i] : i;
        for (int c = 0; c < 3 && mesh->surface.triangle_materials[t] == slot; c++)
            FEM_PUSH(corners, mesh->surface.triangles[t][c]);
    }
    if (corners.count == 0)
        return;
    primitive p = {g, source, .vertices = gather_vertices(&corners, source), .slot = slot,
                   .tangents = tangents};
    p.rows = FEM_NEW(float, 4 * p.vertices.count);
    cJSON *item = gltf_append(parent, "primitives");
    cJSON *attributes = cJSON_AddObjectToObject(item, "attributes");
    gltf_set(item, "material", source->materials[slot]);
    gltf_set(item, "indices", add_indices(g, &corners, p.vertices.count));
    add_shape(&p, attributes);
    add_tangents(&p, attributes);
    add_uv_sets(&p, attributes);
    add_colours(&p, attributes);
    if (source->animation->bone_count > 0)
        add_influences(&p, attributes);
    for (size_t k = 0; k < source->animation->target_count; k++)
        add_target(&p, gltf_append(item, "targets"), k);
    if (source->closed_cracks)
        gltf_add_crack_targets(g, item, source->closed_cracks, &p.vertices);
    free(p.rows);
    free(p.vertices.items);
    free(corners.items);
}

cJSON *gltf_add_mesh(gltf *g, const gltf_mesh *source, const char *name, size_t *number)
{
    /* three.js names primitives MESH_1, MESH_2... and would take one for the node of that name. */
    char *own = fem_format("%s_mesh", name);
    cJSON *item = gltf_add(g, "meshes", own, number);
    free(own);
    tangent_frames tangents = find_tangents(source);
    for (uint32_t slot = 0; slot < source->mesh->surface.material_count; slot++)
        add_primitive(g, source, &tangents, item, slot);
    for (size_t k = 0; k < MAX_TARGETS; k++)
        free(tangents.offsets[k]);
    free(tangents.base);
    return item;
}
