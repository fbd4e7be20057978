/* The formats that Assimp reads for us. */
#ifndef FEM_IMPORT_ASSIMP_H
#define FEM_IMPORT_ASSIMP_H

#include "base/sets.h"
#include "import/reader.h"

#include <assimp/scene.h>

/* The transform of the scene's root, such that the model is in metres with Y up if its file states
 * a unit or an up axis. Sets the model's `unit_applied` and `up_applied`. */
fem_status fem_assimp_root(fem_affine *root, fem_import *in, const struct aiScene *scene,
                           const char *bytes, size_t size, fem_error *err);

fem_affine fem_assimp_affine(const struct aiMatrix4x4 *m);
fem_status fem_assimp_meshes(fem_import *in, const struct aiScene *scene, fem_affine root,
                             fem_error *err);
void fem_assimp_materials(fem_import *in, const struct aiScene *scene);

typedef struct {
    const struct aiNode *node;
    fem_affine world;
    uint32_t bone; /* for its vertices that have no other, or FEM_NONE so far */
} fem_assimp_node;

typedef struct {
    const struct aiNode *node;
    const struct aiMesh *mesh;
    uint32_t first_morph;
} fem_assimp_morphs;

/* Parents come first, and node i is the rig's i + 1. */
typedef struct {
    FEM_LIST(fem_assimp_node) nodes;
    FEM_LIST(fem_assimp_morphs) morphing;
} fem_assimp_tree;

void fem_assimp_add_node(fem_import *in, const struct aiNode *node, uint32_t parent,
                         fem_affine matrix);
/* Returns the rig's vertex for each of a mesh of node `place`; free() it. */
uint32_t *fem_assimp_rig_mesh(fem_import *in, fem_assimp_tree *tree, size_t place,
                              const struct aiMesh *mesh);
void fem_assimp_clips(fem_import *in, const fem_assimp_tree *tree, const struct aiScene *scene);

/* The unit that an AMF or a 3MF file states [m], which Assimp does not report. */
fem_status fem_xml_unit(double *metres, const char *bytes, size_t size, fem_error *err);
fem_status fem_3mf_unit(double *metres, const char *bytes, size_t size, fem_error *err);

#endif
