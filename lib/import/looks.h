/* The render materials of a model, and their textures. */
#ifndef FEM_IMPORT_LOOKS_H
#define FEM_IMPORT_LOOKS_H

#include "import/model.h"

struct aiScene;

/* Gives the surface one plain look, named "default". */
void fem_looks_plain(fem_model *model);

/* Imports the materials that the surface's triangles name, and renumbers them. Textures are sought
 * in `folder`, which is empty or ends with a slash. `defined` is false where the file only names
 * its materials. */
void fem_looks_import(fem_model *model, const struct aiScene *scene, const char *folder,
                      bool defined);

/* The regular file that a model means by `name`, or NULL; free() it. */
char *fem_find_side_file(const char *folder, const char *name);

#endif
