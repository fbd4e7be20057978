/* One export: what a format is given, and what it reports. */
#ifndef FEMEXPORT_JOB_H
#define FEMEXPORT_JOB_H

#include "frame_cache.h"
#include "material_table.h"

#include "base/text.h"

typedef enum { MODE_AUTO, MODE_PIECES, MODE_BONES, MODE_MORPH } animation_mode;

typedef struct {
    animation_mode mode;
    double tolerance; /* [m]; 0 for a share of each body's size */
    size_t max_bones; /* in a body, unless it has more pieces than that */
    bool quads;
} job_settings;

typedef struct {
    job_settings settings;
    frame_selection selection;
    material_table table; /* of the selection, if it is drawn */
    frame_cache cache;    /* empty until a format records it */
    submesh *exposed;     /* of each mesh, while a frame_writer runs; see job_mesh */
    output_set files;
    double error;   /* largest distance of an exported point from the recorded one [m] */
    fem_text notes; /* lines for stderr */
} job;

/* Opens the selection. Close the job even after a failure. */
fem_status job_open(job *j, fem_reader *reader, const selection_request *request, bool drawn,
                    fem_error *err);
void job_close(job *j);

/* Each adds its rounding to the job's error. Text has 12 digits. */
void job_round_point(job *j, float rounded[3], fem_vec3 point, double earlier_error);
void job_print_point(job *j, sink *out, fem_vec3 point);

/* Writes the selection's current frame. */
typedef fem_status frame_writer(job *j, sink *out, void *context, fem_error *err);

/* For a frame_writer: a mesh of the selection, with the faces that show at this frame. */
const export_mesh *job_mesh(const job *j, size_t index);

/* Writes each frame to STEM_0000.EXTENSION and so on, or with `to_path` the only frame to the
 * output itself. */
fem_status job_write_frames(job *j, const char *extension, bool to_path, fem_output_kind kind,
                            frame_writer *write, void *context, fem_error *err);

/* What follows the stem in the name of the current frame's file; free() it. */
char *job_frame_suffix(const job *j, const char *extension);

#endif
