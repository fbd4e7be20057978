/* Adding patches of terms to a piece's elements. */
#ifndef FEMSTEP_MODELS_PATCHING_H
#define FEMSTEP_MODELS_PATCHING_H

#include "elasticity/elements.h"

typedef struct {
    fem_elements *elements;
    fem_pool *pool;
    size_t node_count;
    FEM_LIST(fem_patch) patches;
    fem_indices slots;
    uint32_t *latest; /* 1 + the last slot that each node was given */
} fem_patching;

/* Starts after the patches that the elements have. */
fem_patching fem_patching_begin(fem_elements *elements, size_t node_count, fem_pool *pool);

/* Appends `count` batches that are stored from `batches` on, right after any earlier ones of the
 * same function. They stay in one patch. */
void fem_patching_add(fem_patching *work, fem_term_function *evaluate, void *batches, size_t count);

/* What a fem_term_node of the batches just added holds for this node. */
uint16_t fem_patching_slot(fem_patching *work, uint32_t node);

void fem_patching_end(fem_patching *work);

#endif
