/* Splitting the long edges of a skin, so that it can bend and dent as its body does. The shape at
 * rest does not change, and the model's own vertices keep their numbers. */
#ifndef FEM_SKIN_REFINEMENT_H
#define FEM_SKIN_REFINEMENT_H

#include "skin/binding.h"

/* Replaces the surface, if it has any edge longer than `options` allow on this body, by a finer
 * one in `pool`. */
fem_status fem_skin_refine(fem_surface *surface, fem_pool *pool, const fem_body *body,
                           const fem_skin_options *options, fem_error *err);

#endif
