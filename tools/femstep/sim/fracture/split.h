/* Splits: changes of a body's connectivity, as plain data. */
#ifndef SIM_FRACTURE_SPLIT_H
#define SIM_FRACTURE_SPLIT_H

#include "model/piece.h"

/* Starts as {0}. */
typedef struct {
    FEM_LIST(fem_split) list;
    fem_pool pool; /* owns their arrays */
} sim_splits;

static inline void sim_splits_free(sim_splits *splits)
{
    fem_free(splits->list.items);
    fem_pool_free(&splits->pool);
    *splits = (sim_splits){0};
}

/* Adds the split that opens these marked faces of a solid, if there are any, and takes over the
 * list. Each set of tets that is no longer joined through faces around a node gets a copy of that
 * node. */
void sim_split_open_faces(sim_splits *splits, const sim_body *body, fem_indices marks);

/* Gives the body its new topology and replaces the affected pieces, which invalidates lists of
 * pieces and contacts. No node moves or changes its velocity. Fragments that are stiff for substeps
 * of length `step` are made rigid. A commit or a rollback must follow.
 *
 * False, with nothing changed, if the body has had a foreign split and this one does not fit. */
bool sim_split_apply(sim_bodies *bodies, const fem_split *split, double step);

#endif
