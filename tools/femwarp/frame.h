/* One frame of the output, put together body by body. */
#ifndef FEMWARP_FRAME_H
#define FEMWARP_FRAME_H

#include "body/frame_writer.h"
#include "chain.h"
#include "guide.h"
#include "skin/render_mesh.h"

typedef FEM_LIST(float) triples;

/* Starts as {0}. */
typedef struct {
    FEM_LIST(fem_row_counts) row_counts;
    FEM_LIST(fem_report) reports;
    FEM_LIST(fem_pose) poses;
    triples displacements, velocities, extras, extra_rates, drawn_normals;
    fem_indices extra_kinds, drawn_counts;
    point_list drawn_points;
    fem_frame_writer writer;
    size_t frame_count;
} frame_rows;

/* Adds a body as it is. */
void frame_add(frame_rows *rows, const fem_body_state *state);

/* Adds a body with its nodes and posed render mesh warped. `growth` is d amount / dt [1/s]. */
fem_status frame_add_warped(frame_rows *rows, const fem_body_state *state,
                            const fem_render_mesh *render_mesh, const warp *w, double growth,
                            warp_counts *counts, fem_error *err);

void frame_add_guide(frame_rows *rows, const guide *g);

/* Writes `frame` with these rows in place of its own, and empties them. */
fem_status frame_write(frame_rows *rows, fem_frame frame, fem_writer *out, fem_error *err);
void frame_rows_free(frame_rows *rows);

#endif
