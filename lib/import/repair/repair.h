/* From a model as people save it to the boundary of the solid that they meant. */
#ifndef FEM_IMPORT_REPAIR_REPAIR_H
#define FEM_IMPORT_REPAIR_REPAIR_H

#include "base/text.h"
#include "geometry/triangles.h"

typedef struct {
    /* Closed shells that face outward, and round a cavity inward. The solid is wherever they wind
     * once or more. Shells that touch make up a part, with their cavities, and
     * triangles are in order of part. */
    fem_triangles surfaces;
    uint32_t *triangle_parts;
    size_t part_count;
    bool *self_intersecting; /* for each part: its shells cross or touch, so they are not its
                                boundary */

    bool has_holes;       /* the model was not closed */
    bool was_flipped;     /* some of its triangles faced the wrong way */
    fem_triangles sheets; /* fins and sheets outside the solid, which enclose nothing */
} fem_repaired_surface;

/* Welds, drops repeats, orients, closes holes and finds cavities, with a line in `notes` for each
 * thing done. Fails if nothing is enclosed. Free the solid even then. */
fem_status fem_repair_surface(fem_repaired_surface *solid, const fem_triangles *model,
                              fem_text *notes, fem_error *err);
void fem_repaired_surface_free(fem_repaired_surface *solid);

bool fem_repaired_self_intersects(const fem_repaired_surface *solid);

/* What the volume cannot exceed [m^3]: that of the shells, which count an overlap twice, or that of
 * their bounds. */
double fem_repaired_max_volume(const fem_repaired_surface *solid);

/* For each triangle of the model, whether it faces into the solid; fem_free() it. */
bool *fem_repaired_find_inward(const fem_repaired_surface *solid, const fem_triangles *model);

/* A view of one part. `first` is its first triangle, and is moved on to the next part's. */
fem_triangles fem_repaired_next_part(const fem_repaired_surface *solid, size_t *first);

/* The closed, manifold boundary: the shells, but each tangled part surfaced anew. */
fem_triangles fem_repaired_boundary(const fem_repaired_surface *solid);

#endif
