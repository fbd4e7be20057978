/* The ANIM chunk: a model's nodes, its skinned and morphing mesh, and its clips, in the terms of
 * glTF. body/rig.h plays it. */
#ifndef FEM_BODY_ANIMATION_H
#define FEM_BODY_ANIMATION_H

#include "base/affine.h"
#include "base/text.h"
#include "body/surface.h"

typedef struct {
    fem_vec3 translation;
    double rotation[4]; /* x, y, z, w */
    fem_vec3 scale;
} fem_trs;

typedef enum { FEM_TRANSLATION, FEM_ROTATION, FEM_SCALE, FEM_MORPH_WEIGHT } fem_property;
typedef enum { FEM_LINEAR_KEYS, FEM_STEP_KEYS, FEM_CUBIC_KEYS } fem_interpolation;

typedef struct {
    uint32_t clip;
    uint32_t target; /* a node, or a morph target */
    uint32_t property, interpolation;
    uint32_t first_key, key_count;
} fem_channel;

typedef struct {
    float time; /* [s] */
    float value[4];
    float slopes[2][4]; /* before and after a cubic key [1/s] */
} fem_keyframe;

/* The row after a vertex's last influence, and after its last offset. */
typedef struct {
    uint32_t influence, offset;
} fem_vertex_ends;

typedef struct {
    size_t node_count; /* parents come first */
    char (*node_names)[FEM_NAME_SIZE];
    uint32_t *node_parents;    /* or FEM_NONE */
    fem_affine *node_matrices; /* to its parent's coordinates */
    fem_trs *node_parts;       /* the same, for a clip that replaces some of them */

    size_t bone_count;
    uint32_t *bone_nodes;
    fem_affine *bone_binds; /* from the mesh's coordinates to the node's */
    fem_affine *bone_rests; /* from the mesh's coordinates to the body's at rest */

    size_t vertex_count;
    fem_vec3 *points; /* in the mesh's coordinates */
    fem_vertex_ends *vertex_ends;
    size_t influence_count;
    uint32_t *influence_bones;
    float *influence_weights; /* those of a vertex add up to 1 */
    size_t offset_count;
    uint32_t *offset_morphs;
    float (*offsets)[3];
    size_t morph_count;
    double *morph_weights; /* at rest */
    size_t triangle_count;
    uint32_t (*triangles)[3];

    size_t clip_count;
    char (*clip_names)[FEM_NAME_SIZE];
    size_t channel_count;
    fem_channel *channels;
    size_t key_count;
    fem_keyframe *keys;

    /* Of an obstacle that plays a clip. */
    uint32_t played;
    size_t drawn_count, hull_count;
    uint32_t *drawn_vertices; /* for each vertex of its surface; NULL if it plays none */
    uint32_t *hull_triangles; /* that each vertex of its collision mesh rides on */
} fem_animation;

extern const fem_chunk_type fem_animation_chunk;

fem_status fem_animation_check(const fem_animation *animation, fem_error *err);

/* The body's animation, or {0} if it has none. */
fem_status fem_animation_get(const fem_body *body, fem_animation *animation, fem_error *err);

fem_affine fem_trs_matrix(const fem_trs *parts);

static inline fem_vertex_ends fem_vertex_starts(const fem_animation *animation, size_t vertex)
{
    return vertex > 0 ? animation->vertex_ends[vertex - 1] : (fem_vertex_ends){0};
}

/* Adds the names to a message, with commas between, or as many as suit one line. */
void fem_names_list(fem_text *text, char (*names)[FEM_NAME_SIZE], size_t count);

/* A failure lists the names there are. `noun` is what the user calls one, such as "bone". A clip
 * may be named by its number too, and "Armature|Run" by "Run". */
fem_status fem_name_missing(const char *noun, const char *name, char (*names)[FEM_NAME_SIZE],
                            size_t count, fem_error *err);
fem_status fem_animation_find_clip(uint32_t *clip, const fem_animation *animation, const char *name,
                                   fem_error *err);
fem_status fem_animation_find_node(uint32_t *node, const fem_animation *animation, const char *noun,
                                   const char *name, fem_error *err);

#endif
