/* The options that belong to one model or another. */
#ifndef FEMASSEMBLE_MODEL_H
#define FEMASSEMBLE_MODEL_H

#include "recipe.h"

typedef enum { PRESSURE_BY_PRESET, PRESSURE_AVERAGED, PRESSURE_PLAIN } pressure_choice;

typedef struct {
    pressure_choice pressure;
    double drag, ratio;
    bool has_ratio;
    size_t neighbours, layers; /* 0 if they were not given */
    double shear, bending, stretch_limit;
    bool has_drag, has_shear, has_limit;
} model_options;

/* Completes a matter that has its model and materials. An option that makes no sense with that
 * model, or on this mesh, is a usage error. */
fem_status model_apply(fem_materials *materials, const model_options *given, const recipe *list,
                       const fem_mesh *mesh, fem_pool *pool, fem_error *err);

#endif
