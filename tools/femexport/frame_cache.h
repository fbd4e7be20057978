/* The selected frames in a scratch file, for formats that read them twice or out of order. */
#ifndef FEMEXPORT_FRAME_CACHE_H
#define FEMEXPORT_FRAME_CACHE_H

#include "selection.h"
#include "sink.h"

/* The frames of one mesh. */
typedef struct {
    const export_mesh *mesh;
    sink *spool;
    uint64_t offset, stride; /* frame f starts at offset + f stride */
    size_t frame_count;
    bool ever_present, ever_absent;
    double rounding;     /* largest error of storing a point as floats [m] */
    double max_distance; /* largest distance of a point from the origin [m] */
} cache_track;

typedef struct {
    sink spool;
    size_t frame_count;
    cache_track *tracks; /* one for each mesh */
} frame_cache;

/* One mesh at one frame. */
typedef struct {
    bool present;
    fem_mat3 rotation;    /* with `translation`, the pose of a rigid mesh */
    fem_vec3 translation; /* of any other, the centre of its bounds */
    fem_vec3 *points;     /* [point_count] */
    float (*normals)[3];  /* [vertex_count] */
    void *stored;
} cached_frame;

/* Reads the rest of the selection. Do not move the cache; close it even after a failure. */
fem_status cache_record(frame_cache *cache, frame_selection *selection, fem_error *err);
void cache_close(frame_cache *cache);

/* Allocates a frame, and reads into it. */
cached_frame cache_load(const cache_track *track, size_t frame);
void cached_frame_free(cached_frame *cached);

/* A failure shows in spool_check. */
void cache_read(const cache_track *track, size_t frame, cached_frame *cached);

/* Reads no points and no normals. */
void cache_read_pose(const cache_track *track, size_t frame, cached_frame *cached);

/* For formats that cannot hide a body: collapses an absent one to a point. */
void collapse_if_absent(cached_frame *cached, const export_mesh *mesh);

#endif
