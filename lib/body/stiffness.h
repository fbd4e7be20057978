/* The assembled matrices of a solid at rest: the STIF chunk. */
#ifndef FEM_BODY_STIFFNESS_H
#define FEM_BODY_STIFFNESS_H

#include "base/vec.h"
#include "body/body.h"

/* K is symmetric, and only its blocks on and above the diagonal are stored. Those of node n are
 * numbers row_starts[n] up to row_starts[n + 1], by rising column, so the diagonal block (which is
 * stored whole) comes first. Entry (i, j) of a block is K[3 n + i][3 column + j]. */
typedef struct {
    size_t node_count;
    double *masses; /* the diagonal of the lumped mass matrix, the same for each axis [kg] */

    size_t start_count; /* node_count + 1 */
    uint32_t *row_starts;

    size_t block_count;
    uint32_t *columns;
    fem_mat3 *blocks; /* [N/m] */

    size_t packed_size;
    uint8_t *packed; /* in a chunk, in place of the three arrays above (formats/matter.md) */
} fem_stiffness;

extern const fem_chunk_type fem_stiffness_chunk;

/* Packs and stores it, to 12 digits. Returns false, and stores nothing, if a number is not finite
 * or a mass is not above 0. */
bool fem_stiffness_put(fem_body *body, const fem_stiffness *stiffness);

/* As fem_body_get, and unpacked into `pool`. */
fem_status fem_stiffness_get(const fem_body *body, fem_stiffness *stiffness, fem_pool *pool,
                             fem_error *err);

#endif
