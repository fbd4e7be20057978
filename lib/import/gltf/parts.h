/* The stages of reading a glTF scene. */
#ifndef FEM_IMPORT_GLTF_PARTS_H
#define FEM_IMPORT_GLTF_PARTS_H

#include "import/gltf/document.h"

typedef FEM_LIST(fem_affine) fem_affines;

/* How a node shows its mesh. */
typedef struct {
    const cJSON *weights;  /* of the morph targets; may be NULL */
    fem_affines instances; /* from the mesh to the scene, once for each copy */
    fem_affines joints;    /* the same for each joint; a skinned vertex follows only these */
    const fem_gltf_node *node;
    /* In the rig: the node of the first instance; and the bones, which are the instances' and then
     * the joints'. */
    uint32_t first_node, first_bone;
} fem_gltf_placement;

fem_status fem_gltf_add_primitive(fem_gltf *g, const cJSON *primitive,
                                  const fem_gltf_placement *placement, fem_error *err);

/* Adds the meshes of the default scene, as it stands with no animation playing. */
fem_status fem_gltf_add_scene(fem_gltf *g, fem_error *err);

/* Adds its animations, after the scene. */
fem_status fem_gltf_add_clips(fem_gltf *g, fem_error *err);

/* Adds every material, in order. */
void fem_gltf_add_materials(fem_gltf *g);

#endif
