/* How one body breaks over the exported frames: when each inner face is exposed, which points never
 * part, which piece came from which, and how remeshing changes its shape at rest. */
#ifndef FEMEXPORT_CRACK_HISTORY_H
#define FEMEXPORT_CRACK_HISTORY_H

#include "submesh.h"

/* Which inner faces an export holds. */
typedef enum {
    FACES_EXPOSED, /* each from the frame at which its crack opens */
    FACES_ALL,     /* all of them at every frame, so that every cell is closed */
    FACES_TRIMMED, /* at every frame, those that are exposed by the last */
} inner_faces;

typedef struct {
    size_t frame;
    fem_indices parents; /* for each piece from this frame on, its number at the frame before */
} piece_change;

typedef struct {
    uint32_t frame;
    uint32_t previous; /* the same point's move before this one, or FEM_NONE */
    fem_vec3 from;     /* its rest position until that frame */
} rest_move;

/* Starts as {0}. Frames are counted from the first that is exported. */
typedef struct {
    size_t frame_count;
    uint64_t revision;  /* of the render mesh */
    uint32_t *openings; /* [triangle] the first frame at which it shows, or FEM_NONE */
    uint32_t *pieces;   /* [point] at the last frame */
    /* [point] the lowest point that it has never parted from; NULL if the body cannot break. */
    uint32_t *welds;
    double weld_limit, weld_gap; /* the distance allowed between those, and the largest seen [m] */
    FEM_LIST(piece_change) changes;
    fem_vec3 *rest;       /* [point] at the last frame */
    uint32_t *last_moves; /* [point] an index into `moves`, or FEM_NONE */
    FEM_LIST(rest_move) moves;

    /* As they were before the first change. */
    uint32_t *first_pieces;
    uint32_t *first_welds;
} crack_history;

bool mesh_can_break(const export_mesh *mesh);

/* Adds the mesh's current frame. */
void history_add(crack_history *history, const export_mesh *mesh);
void history_free(crack_history *history);

/* The piece that a piece of the last frame was part of at an earlier one. */
uint32_t history_ancestor(const crack_history *history, uint32_t piece, size_t frame);

/* A point's rest position at a frame; and the next frame at which that changes, or FEM_NONE. */
fem_vec3 history_rest_at(const crack_history *history, uint32_t point, size_t frame);
uint32_t history_next_move(const crack_history *history, uint32_t point, size_t frame);

/* All the faces that ever show. Those that are FACES_EXPOSED are welded where no seam opens. */
submesh history_surface(const crack_history *history, const export_mesh *mesh, inner_faces faces);

/* The same for the frames before the first change. */
submesh history_first_surface(const crack_history *history, const export_mesh *mesh);

/* The same for the mesh's current frame alone. Its `seam_gap` includes the welds. */
submesh exposed_surface(const export_mesh *mesh);

#endif
