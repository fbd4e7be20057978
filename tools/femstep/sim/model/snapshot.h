/* Copies of the state of pieces, so that a solve, a substep or a whole step can be undone. */
#ifndef SIM_MODEL_SNAPSHOT_H
#define SIM_MODEL_SNAPSHOT_H

#include "model/piece.h"

void sim_snapshot_take(sim_piece *const *pieces, size_t count, sim_snapshot_level level);
void sim_snapshot_restore(sim_piece *const *pieces, size_t count, sim_snapshot_level level);

/* A step of a body is a transaction, which may include splits. It ends by a commit or a rollback.
 * A rollback restores the state exactly, and drops the factors of the preconditioners. */
void sim_bodies_begin(sim_bodies *bodies);
void sim_body_commit(sim_body *body);
void sim_body_roll_back(sim_body *body);

/* Takes over what a split has replaced, once the body has its successors. Of the pieces, those that
 * have gone must be marked `is_replaced`. */
void sim_body_retire(sim_body *body, sim_body_backup old);

#endif
