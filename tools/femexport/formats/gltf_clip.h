/* The one animation of a glTF document, and the nodes that it moves. */
#ifndef FEMEXPORT_GLTF_CLIP_H
#define FEMEXPORT_GLTF_CLIP_H

#include "formats/gltf.h"
#include "names.h"

typedef struct {
    gltf *g;
    double fps;
    name_table names; /* of the nodes; free it */
    cJSON *json;      /* NULL until something moves */
    size_t channel_count;
} gltf_clip;

typedef struct {
    cJSON *json;
    size_t number;
    const char *name;
} gltf_node;

/* A node of the scene if `parent` is NULL. Its name is made unique. */
gltf_node clip_add_node(gltf_clip *clip, const gltf_node *parent, const char *format, ...)
    FEM_PRINTF(3, 4);

/* Each gives the node its value at frame 0, and a channel if that changes. */
void clip_animate(gltf_clip *clip, const gltf_node *node, const char *path, const float *values,
                  size_t width, size_t frame_count);
void clip_animate_keys(gltf_clip *clip, const gltf_node *node, const transform_key *keys,
                       size_t frame_count);

/* Adds a channel whose values are in an accessor: one at each frame, blended linearly; or one at
 * each of `frames`, held until the next. */
void clip_add_linear(gltf_clip *clip, const gltf_node *node, const char *path, size_t values,
                     size_t frame_count);
void clip_add_steps(gltf_clip *clip, const gltf_node *node, const char *path, size_t values,
                    const double *frames, size_t count);

/* Changes the node's scale from `before` to `after` as the cracks of that frame open. */
void clip_switch_scale(gltf_clip *clip, const gltf_node *node, size_t frame, float before,
                       float after);

/* Scales the node to `hidden` at the frames where the body is absent. */
void clip_add_presence(gltf_clip *clip, const gltf_node *node, const cache_track *track,
                       float hidden);

/* Each adds a body's nodes and meshes, for one kind of animation. */
typedef struct {
    const cache_track *track;
    animation *animation;
    const uint32_t *materials; /* table index of each of the mesh's materials */
} glb_body;

/* They return the name that the body got. */
const char *glb_add_pieces(gltf_clip *clip, const glb_body *body);
const char *glb_add_skinned(gltf_clip *clip, const glb_body *body);
const char *glb_add_morphing(gltf_clip *clip, const glb_body *body);

#endif
