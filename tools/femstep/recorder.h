/* Writing the world as frames. */
#ifndef FEMSTEP_RECORDER_H
#define FEMSTEP_RECORDER_H

#include "body/frame_writer.h"
#include "drawn.h"

/* Buffers that are kept between frames. Starts as {0}. */
typedef struct {
    FEM_LIST(fem_row_counts) row_counts;
    FEM_LIST(fem_report) reports;
    FEM_LIST(fem_pose) poses;
    FEM_LIST(float) displacements, velocities, contact_forces;
    fem_indices extra_kinds;
    FEM_LIST(float) extras, extra_rates, relaxed;
    FEM_LIST(fem_vec3) contact_points;
    fem_indices plastic_tets;
    FEM_LIST(fem_plastic) plastics;
    fem_indices support_counts, support_nodes;
    FEM_LIST(fem_support_force) supports;
    FEM_LIST(fem_event_parties) event_parties;
    FEM_LIST(fem_event_measures) event_measures;
    fem_drawn drawn;
    fem_frame frame; /* the captured one, in those */
    size_t number;
    fem_frame_writer frames;
    bool writes_whole; /* no frame is a patch */

    bool keeps_splits; /* once they are written, for checkpoints */
    fem_chunks splits;
    size_t written_count; /* of those */
} fem_recorder;

/* Copies the current frame, and the splits that have led to it. */
fem_status fem_recorder_capture(fem_recorder *recorder, const fem_simulation *simulation,
                                fem_error *err);

/* Writes and flushes those. It does not touch the simulation, which may go on meanwhile. */
fem_status fem_recorder_write(fem_recorder *recorder, fem_writer *writer, fem_error *err);
void fem_recorder_free(fem_recorder *recorder);

#endif
