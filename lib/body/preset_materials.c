#include "body/preset_materials.h"

#include <string.h>

static const struct {
    const char *name;
    fem_render_material base;
    float transmission;
} PRESETS[] = {
    {"jelly", {{0.70F, 0.04F, 0.07F, 1}, 0, 0.15F}, 0},
    {"foam", {{0.85F, 0.68F, 0.20F, 1}, 0, 1}, 0},
    {"flesh", {{0.74F, 0.40F, 0.31F, 1}, 0, 0.5F}, 0},
    {"rubber", {{0.50F, 0.11F, 0.05F, 1}, 0, 0.7F}, 0},
    {"clay", {{0.52F, 0.22F, 0.11F, 1}, 0, 0.85F}, 0},
    {"plastic", {{0.07F, 0.26F, 0.68F, 1}, 0, 0.3F}, 0},
    {"wood", {{0.45F, 0.25F, 0.10F, 1}, 0, 0.6F}, 0},
    {"concrete", {{0.40F, 0.40F, 0.39F, 1}, 0, 0.95F}, 0},
    {"glass", {{0.92F, 0.98F, 0.96F, 1}, 0, 0.02F}, 1},
    {"aluminium", {{0.91F, 0.92F, 0.92F, 1}, 1, 0.4F}, 0},
    {"steel", {{0.56F, 0.57F, 0.58F, 1}, 1, 0.3F}, 0},
    {"silk", {{0.55F, 0.04F, 0.13F, 1}, 0, 0.35F}, 0},
    {"cotton", {{0.85F, 0.83F, 0.77F, 1}, 0, 0.95F}, 0},
    {"wool", {{0.62F, 0.54F, 0.41F, 1}, 0, 1}, 0},
    {"jersey", {{0.08F, 0.34F, 0.27F, 1}, 0, 0.95F}, 0},
    {"denim", {{0.06F, 0.12F, 0.28F, 1}, 0, 0.9F}, 0},
    {"leather", {{0.20F, 0.08F, 0.03F, 1}, 0, 0.5F}, 0},
};

bool fem_preset_material(fem_pbr_material *material, const char *name)
{
    for (size_t i = 0; i < FEM_COUNT(PRESETS); i++)
        if (strcmp(name, PRESETS[i].name) == 0) {
            *material = fem_pbr_material_make(PRESETS[i].name, PRESETS[i].base);
            material->factors.transmission = PRESETS[i].transmission;
            return true;
        }
    return false;
}
