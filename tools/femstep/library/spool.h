/* A recording in progress. A stream lists all its bodies before its first frame, and a world gains
 * them at any time. So frames wait in a temporary file, by slot, until the stream is written. */
#ifndef FEMSTEP_LIBRARY_SPOOL_H
#define FEMSTEP_LIBRARY_SPOOL_H

#include "library/handle.h"

typedef struct {
    uint64_t mark; /* no other frame of this world has it */
    off_t end;     /* in the file */
} fem_spooled_frame;

typedef struct {
    sim_body_id id;
    fem_body_slot slot; /* it holds the asset */
} fem_spooled_body;

typedef struct fem_spool {
    FILE *file;
    FEM_LIST(fem_spooled_frame) frames;
    FEM_LIST(fem_spooled_body) bodies;
    /* For each slot its body, or FEM_NONE. In the file, and in no stream, a chunk of these comes
     * before each frame's splits. */
    fem_indices slots;
} fem_spool;

/* Within fem_api_guard. After a failure the recording is as it was. */
fempipe_status fem_spool_add_frame(fempipe_world *world);

/* Each does nothing with a NULL spool. */
void fem_spool_mark(const fem_spool *spool, fempipe_state *state);
fempipe_status fem_spool_rewind(fem_spool *spool, const fempipe_state *state);

/* Writes the stream, but for its end mark. It frees nothing: clear its heap afterwards. */
fem_status fem_spool_write(const fem_spool *spool, fem_run run, const char *history,
                           fem_writer *writer, fem_error *err);

#endif
