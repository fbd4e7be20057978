/* Everything in a stream that comes before its frames. */
#ifndef FEM_BODY_SCENE_H
#define FEM_BODY_SCENE_H

#include "base/vec.h"
#include "body/body.h"

/* The settings of a recording: the RUN chunk, after which the frames follow. */
typedef struct {
    double fps;
    fem_vec3 gravity; /* [m/s^2] */
    double floor;     /* height [m] */
    uint32_t has_floor;
    uint32_t is_static;      /* each frame is the equilibrium of a load step */
    uint64_t planned_frames; /* after frame 0; 0 when it is not known */
} fem_run;

typedef struct {
    FEM_LIST(fem_body) bodies;
    fem_chunks
        global_chunks; /* of no body: the history (HIST, a command line each) and unknown chunks */
    bool recorded;     /* `run` is set, and frames follow in the stream */
    fem_run run;
    fem_chunk run_chunk;
} fem_scene;

/* Reads up to the first frame, or to the end if there is none. A scene with no body is an error.
 * Equal parts share their memory, whichever streams they come from. */
fem_status fem_scene_read(fem_scene *scene, fem_reader *reader, fem_error *err);

/* No body may have been written to the stream before. What parts have in common is stored once. */
fem_status fem_scene_write(const fem_scene *scene, fem_writer *writer, fem_error *err);

/* Fails, listing the names there are, unless some body has this one. Several may. */
fem_status fem_scene_check_name(const fem_scene *scene, const char *name, fem_error *err);

void fem_scene_add_history(fem_scene *scene, const char *command);

/* Makes the scene the start of a recording. */
void fem_scene_set_run(fem_scene *scene, const fem_run *run);
void fem_scene_free(fem_scene *scene);

#endif
