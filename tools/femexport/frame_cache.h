/* The selected frames in a scratch file, for formats that read them twice or out of order. */
#ifndef FEMEXPORT_FRAME_CACHE_H
#define FEMEXPORT_FRAME_CACHE_H

#include "selection.h"
#include "sink.h"

#include "base/sets.h"

/* Between two frames, a face shows from this share of the way to the one at which it is exposed,
 * since its pieces are parting by then. */
#define OPENING_SHARE (1.0 / 16)

/* The frames of a body's mesh, or of a part of it. */
typedef struct {
    const export_mesh *mesh; /* the part, with its pieces and rest shape at the last frame */
    uint32_t *openings;      /* [triangle] the first frame at which it shows */
    size_t frame_count;
    bool ever_present, ever_absent;
    double rounding;     /* largest error of storing a point as floats, and of welding it [m] */
    double max_distance; /* largest distance of a point from the origin [m] */
    const crack_history *history;
    /* The first frame with more cracks than frame 0, or 0 if there is none or all faces show. */
    size_t break_frame;

    const export_mesh *stored; /* the body's whole mesh, which the file holds */
    submesh *part;             /* with its sources in `stored` */
    sink *spool;
    uint64_t offset, stride; /* frame f starts at offset + f stride */
} cache_track;

typedef struct {
    sink spool;
    size_t frame_count, track_count;
    cache_track *tracks; /* one for each mesh, with the faces that ever show */
    crack_history *histories;
} frame_cache;

/* One mesh at one frame. */
typedef struct {
    bool present;
    fem_mat3 rotation;    /* with `translation`, the pose of a rigid mesh */
    fem_vec3 translation; /* of any other, the centre of its bounds */
    fem_vec3 *points;     /* [point_count] */
    float (*normals)[3];  /* [vertex_count] */
} cached_frame;

/* Reads the rest of the selection. Do not move the cache; close it even after a failure. */
fem_status cache_record(frame_cache *cache, frame_selection *selection, fem_error *err);
void cache_close(frame_cache *cache);

/* Each of these is a new track, to be released with track_free. */
cache_track track_extract(const cache_track *track, const submesh_request *request);
cache_track track_before_break(const cache_track *track);
/* The same faces, where those that appear at different frames share no points. */
cache_track track_apart_by_opening(const cache_track *track);
void track_free(cache_track *track);

/* As history_rest_at and history_next_move, for a point of the track's mesh. */
fem_vec3 track_rest_at(const cache_track *track, size_t point, size_t frame);
uint32_t track_next_move(const cache_track *track, size_t point, size_t frame);

/* The triangles that appear at each frame, counting none as earlier than `earliest`. */
fem_groups track_triangles_by_opening(const cache_track *track, size_t earliest);

/* Group `number` as a list that borrows its items. */
fem_indices group_members(const fem_groups *groups, size_t number);

/* Allocates a frame, and reads into it. */
cached_frame cache_load(const cache_track *track, size_t frame);
void cached_frame_free(cached_frame *cached);

/* A failure shows in spool_check. */
void cache_read(const cache_track *track, size_t frame, cached_frame *cached);

/* Reads no points and no normals. */
void cache_read_pose(const cache_track *track, size_t frame, cached_frame *cached);

#endif
