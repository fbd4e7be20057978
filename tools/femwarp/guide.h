/* The lattices and wires of a chain as a visible body: rods, with a knob at each control point. */
#ifndef FEMWARP_GUIDE_H
#define FEMWARP_GUIDE_H

#include "body/surface.h"
#include "chain.h"

typedef struct {
    FEM_LIST(fem_vec3) positions;
    FEM_LIST(float) normals;
    fem_indices corners, materials;
} guide;

/* Makes the guide anew. Its counts do not depend on the amount, and are 0 if there is nothing to
 * show. `size` is that of what is deformed [m]. */
void guide_shape(guide *g, const warp *w, double size);

fem_body guide_body(const guide *g);
void guide_free(guide *g);

#endif
