/* Divides a flex model's elements and terms into patches, and assigns their slots. */
#ifndef SIM_ELEMENTS_PATCH_BUILDER_H
#define SIM_ELEMENTS_PATCH_BUILDER_H

#include "elements/flex.h"

typedef struct {
    sim_flex_model *model;
    fem_pool *pool;
    FEM_LIST(sim_patch) patches;
    fem_indices slots;
    uint32_t *latest; /* 1 + the last slot that each node was given */
} sim_patch_builder;

/* Continues after the patches that the model already has. */
sim_patch_builder sim_patch_builder_begin(sim_flex_model *model);

void sim_patch_builder_open(sim_patch_builder *work, sim_patch patch);

/* Appends `count` batches that are stored from `batches` on, right after any earlier ones of the
 * same function. They stay in one patch. */
void sim_patch_builder_add(sim_patch_builder *work, sim_term_function *evaluate,
                           const void *batches, size_t count);

/* The sim_term_node entry of a node in the latest patch, which gets a slot for it if it has
 * none. */
uint16_t sim_patch_builder_slot(sim_patch_builder *work, uint32_t node);

void sim_patch_builder_end(sim_patch_builder *work);

#endif
