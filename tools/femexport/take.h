/* The part of a recording that is being exported: some of its bodies, at some of its frames. */
#ifndef FEMEXPORT_TAKE_H
#define FEMEXPORT_TAKE_H

#include "subject.h"

#define LAST_FRAME SIZE_MAX

typedef struct {
    size_t first, last; /* both included; either may be LAST_FRAME */
    size_t every;
    FEM_LIST(const char *) bodies; /* by name; none means all */
    fem_vec3 origin;               /* the point of the world that the export calls 0,0,0 */
    bool salvage;                  /* a recording that breaks off just ends there */
} take_request;

typedef struct {
    take_request request;
    fem_reader *reader;
    fem_scene scene;
    fem_playback playback;
    FEM_LIST(subject) subjects;
    bool single;  /* there will be just one frame */
    double fps;   /* of the chosen frames */
    size_t count; /* frames given so far */
    size_t frame; /* the current one's number in the recording */
    bool drawn, ended;
    fem_error damage; /* what ended a salvaged recording, or "" */
} take;

/* Reads the scene. The subjects have surfaces only if `drawn`. Close it even after a failure. */
fem_status take_open(take *t, fem_reader *reader, const take_request *request, bool drawn,
                     fem_error *err);

/* Moves to the next chosen frame or sets `*done`. There is always a first: a stream with no frames
 * has its rest shape. */
fem_status take_next(take *t, bool *done, fem_error *err);

/* Reads whatever is left, so that a failure upstream is not taken for success. */
fem_status take_drain(take *t, fem_error *err);
void take_close(take *t);

#endif
