/* The stiffness and mass matrices of linear tetrahedra. */
#ifndef FEMASSEMBLE_ASSEMBLE_H
#define FEMASSEMBLE_ASSEMBLE_H

#include "body/materials.h"
#include "body/stiffness.h"

/* A tet of volume V, whose barycentric coordinates have the gradients g, adds
 *
 *   K_ab = fill V (lambda g_a g_b^T + mu g_b g_a^T + mu (g_a . g_b) I)
 *
 * between its corners a and b. Every law has this stiffness at rest; springs, tethers and
 * shared pressure have their own. The memory is the pool's. */
fem_stiffness assemble(const fem_materials *materials, const fem_mesh *mesh, fem_pool *pool);

#endif
