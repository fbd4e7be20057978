/* One export: what a format is given, and what it reports. */
#ifndef FEMEXPORT_JOB_H
#define FEMEXPORT_JOB_H

#include "bundle.h"
#include "take.h"

#include "base/text.h"

typedef enum { MODE_AUTO, MODE_BONES, MODE_MORPH } animation_mode;

typedef struct {
    animation_mode mode;
    double tolerance;  /* [m]; 0 for a share of each body's size */
    size_t most_bones; /* in a body, unless it has more pieces than that */
    bool trim, quads;
} job_settings;

typedef struct {
    job_settings settings;
    take take;
    bundle files;
    double error;   /* the farthest that an exported point is from the recorded one [m] */
    fem_text notes; /* lines for stderr */
} job;

/* Each notes the error that its rounding makes. Text has 12 digits. */
void job_round_point(job *j, float rounded[3], fem_vec3 point, double earlier_error);
void job_print_point(job *j, sink *out, fem_vec3 point);

/* Writes the current frame of the take. */
typedef fem_status frame_writer(job *j, sink *out, void *context, fem_error *err);

/* Writes each frame to STEM_0000.EXTENSION and so on, or with `to_path` the only frame to the
 * output itself. */
fem_status job_write_frames(job *j, const char *extension, bool to_path, fem_output_kind kind,
                            frame_writer *write, void *context, fem_error *err);

/* What follows the stem in the name of the current frame's file; free() it. */
char *job_frame_suffix(const job *j, const char *extension);

#endif
