/* The bodies and frames of a recording that are being exported. */
#ifndef FEMEXPORT_SELECTION_H
#define FEMEXPORT_SELECTION_H

#include "crack_history.h"
#include "retime.h"

#define FINAL_FRAME SIZE_MAX

typedef struct {
    size_t first, last; /* both included; either may be FINAL_FRAME */
    size_t every;
    double fps, speed; /* of a retimed take; 0 to keep the recording's */
    inner_faces faces;
    FEM_LIST(const char *) bodies; /* by name; none means all */
    fem_vec3 origin;               /* the world position of the export's origin */
    bool salvage;                  /* a truncated recording ends without an error */
} selection_request;

typedef struct {
    selection_request request;
    fem_reader *reader;
    fem_scene scene;
    fem_playback playback;
    FEM_LIST(export_mesh) meshes; /* whole, with every inner face */
    bool single;                  /* there will be just one frame */
    double fps;                   /* of the chosen frames */
    size_t count;                 /* frames given so far */
    size_t frame; /* the current one's number in the recording, or in the retimed take */
    double step;  /* recorded frames for each frame of a retimed take; else 0 */
    mesh_snapshot *before, *after; /* of each mesh, round the current frame of a retimed take */
    bool drawn, ended;
    fem_error truncation; /* what ended a salvaged recording, or "" */
} frame_selection;

/* Reads the scene. The meshes have surfaces only if `drawn`. Close it even after a failure. */
fem_status selection_open(frame_selection *selection, fem_reader *reader,
                          const selection_request *request, bool drawn, fem_error *err);

/* Moves to the next chosen frame or sets `*done`. There is always a first: a stream with no frames
 * has its rest shape. */
fem_status selection_next(frame_selection *selection, bool *done, fem_error *err);

/* Reads whatever is left, so that a failure upstream is not taken for success. */
fem_status selection_drain(frame_selection *selection, fem_error *err);
void selection_close(frame_selection *selection);

#endif
