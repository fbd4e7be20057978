/* The render materials of a model, and their textures. */
#ifndef FEM_IMPORT_MATERIALS_H
#define FEM_IMPORT_MATERIALS_H

#include "import/reader.h"

/* Gives the surface one default material, named "default". */
void fem_model_default_material(fem_model *model);

/* Imports the materials that the model's triangles name, and renumbers them. */
void fem_import_materials(const fem_import *in);

/* The roughness that is as sharp as a Phong exponent. */
float fem_roughness_of_exponent(float exponent);

/* Exporters of the older formats disagree on which end is clear, so 0 is opaque too. */
static inline float fem_alpha_of_opacity(float opacity)
{
    return opacity > 0 ? opacity : 1;
}

/* Appends 8-bit pixels as a PNG file. */
bool fem_add_png(fem_text *bytes, const void *pixels, int width, int height, int channels);

#endif
