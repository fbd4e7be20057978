/* The options that belong to one model or another. */
#ifndef FEMASSEMBLE_MODEL_H
#define FEMASSEMBLE_MODEL_H

#include "body/materials.h"
#include "material_spec.h"

typedef enum { PRESSURE_BY_POISSON, PRESSURE_AVERAGED, PRESSURE_PLAIN } pressure_choice;

typedef struct {
    pressure_choice pressure;
    double drag, ratio;
    bool has_ratio;
    size_t neighbours, layers; /* 0 if they were not given */
    double shear, bending, stretch_limit;
    bool has_drag, has_shear, has_limit;
} model_options;

/* Applies the options to materials whose model is set. An option that does not suit the model or
 * the mesh is a usage error. */
fem_status model_apply(fem_materials *materials, const model_options *given,
                       const material_spec *list, const fem_mesh *mesh, fem_pool *pool,
                       fem_error *err);

/* Sets `pressure_cells`, in memory from the pool, unless no material is near enough to
 * incompressible to lock. A cell is a tet and its face neighbours of the same material. The largest
 * tets seed cells first, so that five-tet cubes become cells. The cells serve quadratic tets too,
 * which only ask whether they are in one. */
void share_pressure(fem_materials *materials, const fem_mesh *mesh, fem_pool *pool);

#endif
