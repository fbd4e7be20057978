/* The inner wall of a thick shell (Steinemann, Generation and Fracturing of Thick Shells, 2005). */
#ifndef MESH2SHELL_EXTRUDE_H
#define MESH2SHELL_EXTRUDE_H

#include "body/mesh.h"
#include "tool/options.h"

typedef struct extrusion_method extrusion_method;

typedef struct {
    const extrusion_method *method; /* NULL for a thin shell */
    size_t step_count;
} extrusion;

fem_option_parser extrusion_option; /* const extrusion_method * */

/* Sets `inner` and `thickness`, in the pool, and notes the thickness that was reached. */
fem_status extrude(fem_mesh *mesh, const extrusion *how, double thickness, fem_pool *pool,
                   fem_text *notes, fem_error *err);

#endif
