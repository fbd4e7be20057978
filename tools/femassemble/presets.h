/* Named materials. */
#ifndef FEMASSEMBLE_PRESETS_H
#define FEMASSEMBLE_PRESETS_H

#include "body/materials.h"

/* See fem_materials. */
typedef struct {
    double shear, bending, stretch_limit;
} fabric_terms;

typedef struct {
    const char *name;
    fem_material material;
    double damping; /* ratio of critical, at the lowest frequency */
    /* NULL unless it is a fabric, whose modulus, density and strength are times its thickness. */
    const fabric_terms *fabric;
    double impact_loss; /* see fem_materials */
    double toughness;   /* likewise */
} preset;

/* What a body is made of when no preset is named. */
extern const preset SOFT, CLOTH;

/* An unknown name is a usage error that lists the known ones. */
fem_status preset_find(const preset **found, const char *name, fem_error *err);

#endif
