/* Springs on a shell: cloth, or a wall of one or two layers. */
#ifndef FEMASSEMBLE_CLOTH_H
#define FEMASSEMBLE_CLOTH_H

#include "prepare.h"

/* Whether springs are asked for, or a fabric and no model. */
bool wants_cloth(const settings *wanted);

/* Sets all of a shell's matter but its damping, in memory from the pool, and the damping ratio
 * that goes with it. */
fem_status cloth_apply(fem_materials *materials, double *damping, const settings *wanted,
                       const fem_mesh *mesh, fem_pool *pool, fem_error *err);

/* Sets the frequency, the damping and the drag of a fabric. */
void damp_fabric(fem_materials *materials, double ratio, const fem_mesh *mesh,
                 const settings *wanted);

#endif
