/* How each of femassemble's presets looks. */
#ifndef FEM_BODY_PRESET_MATERIALS_H
#define FEM_BODY_PRESET_MATERIALS_H

#include "body/pbr_material.h"

/* Sets the material, unless no preset has that name. */
bool fem_preset_material(fem_pbr_material *material, const char *name);

#endif
