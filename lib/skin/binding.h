/* Binding a surface to the elements of a solid or a shell, as its skin. */
#ifndef FEM_SKIN_BINDING_H
#define FEM_SKIN_BINDING_H

#include "body/mesh.h"
#include "skin/skin.h"

/* Whether a shell is drawn with both sides of its wall. */
typedef enum { FEM_WALL_AUTO, FEM_WALL_DRAWN, FEM_WALL_NONE } fem_wall_mode;

/* {0} is the default. */
typedef struct {
    fem_skin_method method;
    double longest_edge; /* [m]; 0 for as short as the body needs, and HUGE_VAL for any */

    /* For a shell. */
    fem_wall_mode wall;
    bool foreign;         /* the surface is not the one that the body was made from */
    const fem_mesh *torn; /* its faces at the end of a recording, or NULL to allow for any tear */

    /* The faces that a crack exposes. */
    const fem_pbr_material *inner_material; /* or NULL for one derived from the model's */
    double inner_tile; /* the side of one repeat of the texture [m]; 0 for the body's longest */
} fem_skin_options;

/* Binds `surface` to the body's elements, after cutting it along the body's cracks if it has any.
 * The skin points into `pool` and `surface`. */
fem_status fem_skin_bind(fem_skin *skin, fem_pool *pool, const fem_body *body,
                         const fem_surface *surface, const fem_skin_options *options,
                         fem_error *err);

#endif
