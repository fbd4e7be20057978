/* The render materials of a model, and their textures. */
#ifndef FEM_IMPORT_MATERIALS_H
#define FEM_IMPORT_MATERIALS_H

#include "import/reader.h"

/* Gives the surface one default material, named "default". */
void fem_model_default_material(fem_model *model);

/* The default material under a copy of that name, for a reader to fill in. */
fem_import_material fem_import_material_make(fem_import *in, const char *name);

/* Gives the material a texture, in place of any in that slot. `name` is a side file, unless the
 * texture has bytes. Both must last as long as the import. */
void fem_import_set_texture(fem_import_material *material, uint32_t slot, const char *name,
                            fem_texture texture);

/* Imports the materials that the model's triangles name, and renumbers them. */
void fem_import_materials(fem_import *in);

/* Scales the lengths in the materials with the model. */
void fem_model_scale_materials(fem_model *model, double scale);

#endif
