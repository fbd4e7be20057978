#include "import/rig_builder.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

static fem_name name_of(const char *text)
{
    fem_name name = {0};
    fem_name_copy(name.text, text ? text : "");
    return name;
}

uint32_t fem_rig_add_node(fem_rig_builder *rig, const char *name, uint32_t parent,
                          fem_affine matrix, const fem_trs *parts)
{
    FEM_PUSH(rig->node_names, name_of(name));
    FEM_PUSH(rig->node_parents, parent);
    FEM_PUSH(rig->node_matrices, matrix);
    FEM_PUSH(rig->node_parts, parts ? *parts : (fem_trs){.rotation[3] = 1, fem_vec(1, 1, 1)});
    return (uint32_t)rig->node_names.count - 1;
}

uint32_t fem_rig_add_bone(fem_rig_builder *rig, uint32_t node, fem_affine bind, fem_affine rest)
{
    FEM_PUSH(rig->bone_nodes, node);
    FEM_PUSH(rig->bone_binds, bind);
    FEM_PUSH(rig->bone_rests, rest);
    return (uint32_t)rig->bone_nodes.count - 1;
}

uint32_t fem_rig_add_clip(fem_rig_builder *rig, const char *name)
{
    fem_name own = name_of(name);
    if (!own.text[0])
        snprintf(own.text, sizeof own.text, "%zu", rig->clip_names.count);
    FEM_PUSH(rig->clip_names, own);
    return (uint32_t)rig->clip_names.count - 1;
}

void fem_rig_add_influence(fem_rig_builder *rig, uint32_t bone, double weight)
{
    if (!(weight > 1e-30 && weight < 1e30))
        return;
    FEM_PUSH(rig->influence_bones, bone);
    FEM_PUSH(rig->influence_weights, (float)weight);
}

void fem_rig_add_offset(fem_rig_builder *rig, uint32_t morph, fem_vec3 offset)
{
    if (!(fem_length(offset) > 0 && fem_length(offset) < 1e30))
        return;
    fem_morph_offset narrow;
    fem_to_floats(narrow.at, offset);
    FEM_PUSH(rig->offset_morphs, morph);
    FEM_PUSH(rig->offsets, narrow);
}

static uint64_t hash_vertex(const fem_rig_builder *rig, fem_vec3 point, fem_vertex_ends first,
                            fem_vertex_ends end)
{
    point = fem_add(point, fem_vec(0, 0, 0)); /* so that -0 is 0 */
    uint64_t hash = XXH64(&point, sizeof point, 0);
    for (size_t i = first.influence; i < end.influence; i++) /* in any order */
        hash +=
            XXH64(&rig->influence_weights.items[i], sizeof(float), rig->influence_bones.items[i]);
    for (size_t i = first.offset; i < end.offset; i++)
        hash = XXH64(&rig->offsets.items[i], sizeof(fem_morph_offset), hash);
    return hash;
}

uint32_t fem_rig_end_vertex(fem_rig_builder *rig, fem_vec3 point, uint32_t bone)
{
    size_t count = rig->points.count;
    fem_vertex_ends first = count > 0 ? rig->vertex_ends.items[count - 1] : (fem_vertex_ends){0};
    if (rig->influence_bones.count == first.influence)
        fem_rig_add_influence(rig, bone, 1);
    fem_vertex_ends end = {(uint32_t)rig->influence_bones.count, (uint32_t)rig->offsets.count};
    double total = 0;
    for (size_t i = first.influence; i < end.influence; i++)
        total += rig->influence_weights.items[i];
    for (size_t i = first.influence; i < end.influence; i++)
        rig->influence_weights.items[i] = (float)(rig->influence_weights.items[i] / total);
    uint32_t *known = fem_map_at(&rig->vertices_by_hash, hash_vertex(rig, point, first, end));
    if (*known != FEM_NONE) {
        rig->influence_bones.count = rig->influence_weights.count = first.influence;
        rig->offset_morphs.count = rig->offsets.count = first.offset;
        return *known;
    }
    FEM_PUSH(rig->points, point);
    FEM_PUSH(rig->vertex_ends, end);
    return *known = (uint32_t)count;
}

void fem_rig_end_channel(fem_rig_builder *rig, uint32_t target, fem_property property,
                         fem_interpolation interpolation)
{
    const fem_channel *last =
        rig->channels.count > 0 ? &rig->channels.items[rig->channels.count - 1] : NULL;
    uint32_t first = last ? last->first_key + last->key_count : 0;
    if (rig->keys.count > first)
        FEM_PUSH(rig->channels,
                 (fem_channel){(uint32_t)rig->clip_names.count - 1, target, property, interpolation,
                               first, (uint32_t)rig->keys.count - first});
}

#define ADOPT(list) (rig->list.items ? fem_pool_adopt(pool, rig->list.items) : NULL)

fem_animation fem_rig_finish(fem_rig_builder *rig, fem_pool *pool)
{
    fem_animation made = {.node_count = rig->node_names.count,
                          .node_names = ADOPT(node_names),
                          .node_parents = ADOPT(node_parents),
                          .node_matrices = ADOPT(node_matrices),
                          .node_parts = ADOPT(node_parts),
                          .bone_count = rig->bone_nodes.count,
                          .bone_nodes = ADOPT(bone_nodes),
                          .bone_binds = ADOPT(bone_binds),
                          .bone_rests = ADOPT(bone_rests),
                          .vertex_count = rig->points.count,
                          .points = ADOPT(points),
                          .vertex_ends = ADOPT(vertex_ends),
                          .influence_count = rig->influence_bones.count,
                          .influence_bones = ADOPT(influence_bones),
                          .influence_weights = ADOPT(influence_weights),
                          .offset_count = rig->offsets.count,
                          .offset_morphs = ADOPT(offset_morphs),
                          .offsets = ADOPT(offsets),
                          .morph_count = rig->morph_weights.count,
                          .morph_weights = ADOPT(morph_weights),
                          .clip_count = rig->clip_names.count,
                          .clip_names = ADOPT(clip_names),
                          .channel_count = rig->channels.count,
                          .channels = ADOPT(channels),
                          .key_count = rig->keys.count,
                          .keys = ADOPT(keys)};
    fem_map_free(&rig->vertices_by_hash);
    *rig = (fem_rig_builder){0};
    return made;
}
