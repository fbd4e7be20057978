/* Newton's method on all the nodes of a flex at once: the true Hessian of its tets, assembled and
 * factored anew in each iteration. Contacts add their stiffness to its diagonal blocks. */
#ifndef SIM_SOLVE_STUDY_NEWTON_H
#define SIM_SOLVE_STUDY_NEWTON_H

#include "mechanics/sparse/cholesky.h"
#include "solve/study/tet_list.h"

/* Adds each tet's Hessian at z, and `shift` times its shear modulus against any gradient. */
typedef void sim_hessian_function(const fem_cholesky *matrix, const sim_tet *tets,
                                  const sim_flex *flex, float shift);
FEM_DECLARE_VARIANTS(sim_hessian_function, sim_hessian_add);

#endif
