/* Gives one body its materials, and precomputes what depends on them. */
#ifndef FEMASSEMBLE_PREPARE_H
#define FEMASSEMBLE_PREPARE_H

#include "base/text.h"
#include "model.h"
#include "rubber.h"

typedef struct {
    const char *model;
    size_t order; /* of tets: 1 or 2, or 0 to choose */
    model_options options;
    material_spec materials;
    rubber_options rubber;
    double damping;     /* ratio of critical */
    double rayleigh[2]; /* of mass [1/s] and of stiffness [s] */
    bool has_model, has_damping, has_rayleigh;
} assemble_settings;

/* Replaces the MATL chunk of a solid or a shell, and a solid's STIF, LATT and GRUP. `notes` gets a
 * line if its mesh is too coarse. */
fem_status prepare_body(fem_body *body, const assemble_settings *wanted, fem_text *notes,
                        fem_error *err);

/* Whether the model is springs, or is not given and a fabric is. */
bool wants_cloth(const assemble_settings *wanted);

/* Sets a shell's materials, in memory from the pool, and their damping ratio. */
fem_status cloth_apply(fem_materials *materials, double *damping, const assemble_settings *wanted,
                       const fem_mesh *mesh, fem_pool *pool, fem_error *err);

/* Sets the frequency, the damping and the drag of a fabric. */
void damp_fabric(fem_materials *materials, double ratio, const fem_mesh *mesh,
                 const assemble_settings *wanted);

#endif
