/* Mesh repair: from arbitrary triangles to the boundary of the solid that they describe. */
#ifndef FEM_IMPORT_REPAIR_REPAIR_H
#define FEM_IMPORT_REPAIR_REPAIR_H

#include "base/text.h"
#include "geometry/triangles.h"

typedef struct {
    /* Closed surfaces that face outward, or inward round a cavity. The solid is where their winding
     * number is at least 1. Surfaces that touch, with their cavities, form a part; triangles are
     * sorted by part. */
    fem_triangles surfaces;
    uint32_t *triangle_parts;
    size_t part_count;
    bool *self_intersecting; /* for each part: its surfaces cross or touch */

    bool has_holes;       /* the model was not closed */
    bool was_flipped;     /* some of its triangles faced the wrong way */
    fem_triangles sheets; /* fins and sheets outside the solid, which enclose nothing */
} fem_repaired_surface;

/* Welds, drops repeats, orients, closes holes and finds cavities, with a line in `notes` for each
 * thing done. Fails if nothing is enclosed. Free the solid even then. */
fem_status fem_repair_surface(fem_repaired_surface *repaired, const fem_triangles *model,
                              fem_text *notes, fem_error *err);
void fem_repaired_surface_free(fem_repaired_surface *repaired);

bool fem_repaired_self_intersects(const fem_repaired_surface *repaired);

/* An upper bound on the volume [m^3]: that of the surfaces, which counts overlaps twice, or that of
 * their AABB. */
double fem_repaired_max_volume(const fem_repaired_surface *repaired);

/* For each triangle of the model, whether it faces into the solid; fem_free() it. */
bool *fem_repaired_find_inward(const fem_repaired_surface *repaired, const fem_triangles *model);

/* A view of one part. `first` is its first triangle, and is moved on to the next part's. */
fem_triangles fem_repaired_next_part(const fem_repaired_surface *repaired, size_t *first);

/* The closed, manifold boundary: the surfaces, with each self-intersecting part resurfaced. */
fem_triangles fem_repaired_boundary(const fem_repaired_surface *repaired);

#endif
