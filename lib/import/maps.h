/* Turning the textures and terms of other material models into those of glTF. */
#ifndef FEM_IMPORT_MAPS_H
#define FEM_IMPORT_MAPS_H

#include "import/reader.h"

/* `maps` has the loaded texture of each slot from FEM_TEXTURE_SLOTS on. New images and extensions
 * go in the import's pool. */
void fem_convert_maps(fem_pbr_material *material, fem_import *in, const fem_import_material *source,
                      const fem_texture maps[FEM_IMPORT_SLOTS]);

/* The roughness that is as sharp as a Phong exponent. */
float fem_roughness_of_exponent(float exponent);

/* For uv' = translation + R(angle) scale uv, where v = 0 is the bottom and R turns anticlockwise.
 */
fem_uv_transform fem_uv_transform_from_bottom(const float translation[2], float angle,
                                              const float scale[2]);

/* Exporters of the older formats disagree on which end is clear, so 0 is opaque too. */
static inline float fem_alpha_of_opacity(float opacity)
{
    return opacity > 0 ? opacity : 1;
}

#endif
