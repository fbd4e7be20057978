/* The formats that Assimp reads for us. */
#ifndef FEM_IMPORT_ASSIMP_H
#define FEM_IMPORT_ASSIMP_H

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

/* The unit that an AMF or a 3MF file states [m], which Assimp does not report. */
fem_status fem_xml_unit(double *metres, const char *bytes, size_t size, fem_error *err);
fem_status fem_3mf_unit(double *metres, const char *bytes, size_t size, fem_error *err);

#endif
