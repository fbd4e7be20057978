/* Linear buckling: (K + factor G) x = 0, where G is the geometric stiffness under the placed loads.
 */
#ifndef FEMMODES_BUCKLING_H
#define FEMMODES_BUCKLING_H

#include "structure.h"

/* Solves for the stress under the forces, pressures, grips and weight. Sets `softening` to -G, in
 * memory from the structure's pool. */
fem_status buckling_matrix(fem_cholesky *softening, structure *s, fem_vec3 gravity, fem_error *err);

#endif
