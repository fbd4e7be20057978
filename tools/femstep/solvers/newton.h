/* Newton's method on all the nodes of a solid at once: the true Hessian of its tets, assembled and
 * factored anew for each move. Contacts add their stiffness to its diagonal blocks. */
#ifndef FEMSTEP_SOLVERS_NEWTON_H
#define FEMSTEP_SOLVERS_NEWTON_H

#include "mechanics/sparse/cholesky.h"
#include "solvers/tets.h"

/* Adds each tet's Hessian at z, and `shift` times its shear modulus against any gradient. */
typedef void fem_hessian_function(const fem_cholesky *matrix, const fem_tet *tets,
                                  const fem_solid *solid, float shift);
FEM_DECLARE_VARIANTS(fem_hessian_function, fem_hessian_add);

#endif
