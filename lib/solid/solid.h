/* From a model as people save it to the boundary of the solid that they meant. */
#ifndef FEM_SOLID_SOLID_H
#define FEM_SOLID_SOLID_H

#include "base/text.h"
#include "geometry/triangles.h"

typedef struct {
    /* Closed shells that face outward, and round a cavity inward. The solid is wherever they wind
     * once or more. Shells that touch make up a part, with their cavities, and
     * triangles are in order of part. */
    fem_triangles shells;
    uint32_t *triangle_parts;
    size_t part_count;
    bool *tangled; /* for each part: its shells cross or touch, so they are not its boundary */

    bool has_holes;      /* the model was not closed */
    bool was_turned;     /* some of its triangles faced the wrong way */
    fem_triangles loose; /* fins and sheets outside the solid, which enclose nothing */
} fem_solid;

/* Welds, drops repeats, orients, closes holes and finds cavities, with a line in `notes` for each
 * thing done. Fails if nothing is enclosed. Free the solid even then. */
fem_status fem_solid_repair(fem_solid *solid, const fem_triangles *model, fem_text *notes,
                            fem_error *err);
void fem_solid_free(fem_solid *solid);

bool fem_solid_is_tangled(const fem_solid *solid);

/* What the volume cannot exceed [m^3]: that of the shells, which count an overlap twice, or that of
 * their bounds. */
double fem_solid_most_volume(const fem_solid *solid);

/* For each triangle of the model, whether it faces into the solid; free() it. */
bool *fem_solid_find_inward(const fem_solid *solid, const fem_triangles *model);

/* A view of one part. `first` is its first triangle, and is moved on to the next part's. */
fem_triangles fem_solid_next_part(const fem_solid *solid, size_t *first);

/* The closed, manifold boundary: the shells, but each tangled part surfaced anew. */
fem_triangles fem_solid_boundary(const fem_solid *solid);

#endif
