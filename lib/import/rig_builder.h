/* Gathers a file's nodes, bones, morph targets and clips, for the readers. */
#ifndef FEM_IMPORT_RIG_BUILDER_H
#define FEM_IMPORT_RIG_BUILDER_H

#include "base/map.h"
#include "body/animation.h"

typedef struct {
    char text[FEM_NAME_SIZE];
} fem_name;

typedef struct {
    float at[3];
} fem_morph_offset;

/* The arrays of a fem_animation. Starts as {0}. */
typedef struct {
    FEM_LIST(fem_name) node_names, clip_names;
    fem_indices node_parents, bone_nodes, influence_bones, offset_morphs;
    FEM_LIST(fem_affine) node_matrices, bone_binds, bone_rests;
    FEM_LIST(fem_trs) node_parts;
    FEM_LIST(fem_vec3) points;
    FEM_LIST(fem_vertex_ends) vertex_ends;
    FEM_LIST(float) influence_weights;
    FEM_LIST(fem_morph_offset) offsets;
    FEM_LIST(double) morph_weights;
    FEM_LIST(fem_channel) channels;
    FEM_LIST(fem_keyframe) keys;
    fem_map vertices_by_hash;
} fem_rig_builder;

/* Each returns the new index. Node 0 must be the root, which no clip moves. A name may be NULL. */
uint32_t fem_rig_add_node(fem_rig_builder *rig, const char *name, uint32_t parent,
                          fem_affine matrix, const fem_trs *parts);
uint32_t fem_rig_add_bone(fem_rig_builder *rig, uint32_t node, fem_affine bind, fem_affine rest);
uint32_t fem_rig_add_clip(fem_rig_builder *rig, const char *name);

/* A vertex is its influences and offsets, and then its end. One that has no influence follows
 * `bone`. Vertices that lie and move alike are one. */
void fem_rig_add_influence(fem_rig_builder *rig, uint32_t bone, double weight);
void fem_rig_add_offset(fem_rig_builder *rig, uint32_t morph, fem_vec3 offset);
uint32_t fem_rig_end_vertex(fem_rig_builder *rig, fem_vec3 point, uint32_t bone);

/* A channel of the last clip is its keys, and then its end. */
void fem_rig_end_channel(fem_rig_builder *rig, uint32_t target, fem_property property,
                         fem_interpolation interpolation);

/* Hands the arrays over to the pool, and leaves the builder empty. It sets no triangles. */
fem_animation fem_rig_finish(fem_rig_builder *rig, fem_pool *pool);

#endif
