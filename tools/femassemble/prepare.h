/* Giving one body its material, and all that follows from it. */
#ifndef FEMASSEMBLE_PREPARE_H
#define FEMASSEMBLE_PREPARE_H

#include "model.h"

typedef struct {
    const char *model;
    model_options options;
    recipe materials;
    double damping;     /* ratio of critical */
    double rayleigh[2]; /* of mass [1/s] and of stiffness [s] */
    bool has_model, has_damping, has_rayleigh;
} settings;

/* Puts the MATL, STIF, LATT and GRUP parts in a solid body, in place of any it has. */
fem_status prepare_solid(fem_body *body, const settings *wanted, fem_error *err);

/* Likewise for a shell, which has only a MATL part. */
fem_status prepare_shell(fem_body *body, const settings *wanted, fem_error *err);

#endif
