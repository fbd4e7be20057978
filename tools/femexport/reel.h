/* The frames of a take on disk, for formats that read them more than once or in another order. */
#ifndef FEMEXPORT_REEL_H
#define FEMEXPORT_REEL_H

#include "sink.h"
#include "take.h"

/* One subject through time. */
typedef struct {
    const subject *subject;
    sink *spool;
    uint64_t offset, stride; /* frame f starts at offset + f stride */
    size_t frame_count;
    bool ever_present, ever_absent;
    double rounding; /* the most that storing has moved a point [m] */
    double reach;    /* the farthest that a point gets from the origin [m] */
} reel_track;

typedef struct {
    sink spool;
    size_t frame_count;
    reel_track *tracks; /* one for each subject */
} reel;

/* One subject at one frame. */
typedef struct {
    bool present;
    fem_mat3 rotation;    /* with `translation`, the pose of a subject that moves as a whole */
    fem_vec3 translation; /* of any other, the middle of its bounds */
    fem_vec3 *points;     /* of its places */
    float (*normals)[3];  /* of its vertices */
    void *stored;
} snapshot;

/* Reads the rest of the take. The reel must not be moved, and be closed even after a failure. */
fem_status reel_record(reel *r, take *t, fem_error *err);
void reel_close(reel *r);

snapshot snapshot_new(const reel_track *track);
void snapshot_free(snapshot *shot);

/* A failure shows in spool_check. */
void reel_read(const reel_track *track, size_t frame, snapshot *shot);

/* Reads no points and no normals. */
void reel_read_pose(const reel_track *track, size_t frame, snapshot *shot);

/* For formats that cannot hide a body: draws an absent one together into a point. */
void snapshot_collapse_if_absent(snapshot *shot, const subject *s);

#endif
