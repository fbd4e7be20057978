/* Named materials. */
#ifndef FEMASSEMBLE_PRESETS_H
#define FEMASSEMBLE_PRESETS_H

#include "body/matter.h"

typedef struct {
    const char *name;
    fem_material material;
    double damping; /* ratio of critical, at the slowest free vibration */
} preset;

/* What a body is made of when no preset is named. */
extern const preset SOFT;

/* An unknown name is a usage error that lists the known ones. */
fem_status preset_find(const preset **found, const char *name, fem_error *err);

#endif
