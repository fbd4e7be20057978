/* Named materials. */
#ifndef FEMASSEMBLE_PRESETS_H
#define FEMASSEMBLE_PRESETS_H

#include "body/materials.h"

/* See fem_materials. */
typedef struct {
    double shear, bending, stretch_limit;
} fabric;

typedef struct {
    const char *name;
    fem_material material;
    double damping; /* ratio of critical, at the slowest free vibration */
    /* Or NULL. A fabric's modulus, density and strength are given times its thickness. */
    const fabric *threads;
} preset;

/* What a body is made of when no preset is named. */
extern const preset SOFT, CLOTH;

/* An unknown name is a usage error that lists the known ones. */
fem_status preset_find(const preset **found, const char *name, fem_error *err);

#endif
