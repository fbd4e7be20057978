/* Where and when a shell or a cloth may tear: the TEAR chunk (formats/cracks.md).
 *
 * A shell tears along edges. Side 4 f + i is the half-edge from corner i of face f to the next. */
#ifndef FEM_BODY_TEARS_H
#define FEM_BODY_TEARS_H

#include "body/cracks.h"
#include "body/mesh.h"

typedef enum {
    FEM_TEAR_FINE = 0,   /* any node may split */
    FEM_TEAR_COARSE = 1, /* no crack starts within `spacing` of another */
    FEM_TEAR_LARGE = 2,  /* `most_splits` in all; each crack runs on to a boundary or a crack */
} fem_tear_style;

typedef struct {
    size_t crack_count;
    uint32_t *triggers; /* fem_trigger */
    double *trigger_values;
    uint8_t *roaming; /* 1 for a crack with no pattern: the load picks its path */

    size_t face_count;
    uint32_t (*side_cracks)[4]; /* the crack of each side, or FEM_NONE if it cannot tear */
    float (*side_strengths)[4]; /* or NULL: a factor on each one's strength, above 0 */

    uint32_t style;
    uint32_t most_splits;
    uint64_t seed;
    double spacing;   /* [m] */
    double ductility; /* strain that a side takes past its strength; negative for the material's */
    uint32_t remesh;  /* 1 if the nodes of a crack slide onto its line */
} fem_tears;

extern const fem_chunk_type fem_tears_chunk;

static inline double fem_side_strength(const fem_tears *tears, size_t side)
{
    return tears->side_strengths ? tears->side_strengths[side / 4][side % 4] : 1;
}

#endif
