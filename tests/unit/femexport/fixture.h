/* Recordings whose motion is a formula, and running an export on one. */
#ifndef TESTS_FIXTURE_H
#define TESTS_FIXTURE_H

#include "formats/formats.h"

enum { TEST_FPS = 30 };

/* A bar of 1.2 x 0.3 x 0.3 m along x, which tumbles, and a ball. */
typedef struct {
    size_t frames;
    double bend;        /* the greatest curvature [1/m] */
    double shiver;      /* random displacement of every node at every frame [m] */
    size_t split_frame; /* its halves fly apart from here on; 0 for never */
    size_t ball_frame;  /* the ball is absent before this */
    double distance;    /* of the scene from the origin, along x [m] */
} test_script;

/* A temporary file; fclose() it. */
FILE *test_record(const test_script *script);

/* The same, of what a shell command writes. */
FILE *test_record_command(const char *command);

typedef struct {
    fem_text bytes;
    double error; /* as reported */
} test_export;

/* Exports to a temporary folder, and reads back the file that -o would name. */
test_export test_run_export(FILE *recording, const char *format, job_settings settings);

test_export test_run_request(FILE *recording, const char *format, job_settings settings,
                             selection_request request);

/* Calls `visit` for each body at each frame, with the reference render mesh. */
typedef void test_visitor(void *context, size_t frame, size_t body,
                          const fem_body_state *body_state, const fem_render_mesh *render_mesh);
void test_replay(FILE *recording, test_visitor *visit, void *context);

#endif
