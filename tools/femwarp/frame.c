#include "frame.h"

#include "base/rotation.h"
#include "inversion.h"

#include <string.h>

static const double AMOUNT_STEP = 1e-5; /* finite difference for the velocity of a growing warp */

static void add_triples(triples *list, const void *values, size_t count)
{
    FEM_RESERVE(*list, list->count + 3 * count);
    if (count > 0)
        memcpy(list->items + list->count, values, 3 * count * sizeof(float));
    list->count += 3 * count;
}

static float (*last_triples(const triples *list, size_t count))[3]
{
    return (float(*)[3])(list->items + list->count - 3 * count);
}

static void add_drawn(frame_rows *rows, const fem_vec3 *points, const void *normals, size_t count)
{
    FEM_PUSH(rows->drawn_counts, (uint32_t)count);
    add_triples(&rows->drawn_normals, normals, count);
    FEM_RESERVE(rows->drawn_points, rows->drawn_points.count + count);
    for (size_t v = 0; v < count; v++)
        rows->drawn_points.items[rows->drawn_points.count++] = points[v];
}

static void add_state(frame_rows *rows, const fem_body_state *state)
{
    size_t count = state->topology.mesh.node_count;
    FEM_PUSH(rows->row_counts,
             (fem_row_counts){state->present, (uint32_t)state->topology.piece_count,
                              (uint32_t)count, (uint32_t)state->plastic_count});
    FEM_PUSH(rows->reports, state->report);
    FEM_PUSH(rows->extra_kinds, state->extra_kind);
    for (size_t p = 0; p < state->topology.piece_count; p++)
        FEM_PUSH(rows->poses, state->poses[p]);
    add_triples(&rows->displacements, state->displacements, count);
    add_triples(&rows->velocities, state->velocities, count);
    add_triples(&rows->extras, state->extras, state->extra_kind ? count : 0);
    add_triples(&rows->extra_rates, state->extra_rates, state->extra_kind ? count : 0);
}

void frame_add(frame_rows *rows, const fem_body_state *state)
{
    add_state(rows, state);
    add_drawn(rows, state->drawn_points, state->drawn_normals,
              state->drawn_points ? state->warp.vertex_count : 0);
}

typedef struct {
    const warp *warp;
    double growth;
    const fem_pose *pose;
    fem_mat3 jacobian; /* at the last point */
} node_warp;

static void add_to(float sum[3], const fem_pose *pose, fem_vec3 change)
{
    fem_to_floats(sum,
                  fem_add(fem_from_floats(sum), fem_mat_apply_transposed(pose->rotation, change)));
}

/* Warps a node by changing its u and d (see fem_pose), and returns its new position. */
static fem_vec3 warp_node(node_warp *c, fem_vec3 point, fem_vec3 velocity, float u[3], float d[3])
{
    fem_vec3 moved = warp_move(c->warp, point, &c->jacobian), shift = fem_sub(moved, point);
    fem_vec3 gain = fem_sub(fem_mat_apply(c->jacobian, velocity), velocity);
    if (c->growth > 0) {
        warp later = *c->warp;
        later.amount += AMOUNT_STEP;
        gain = fem_add_scaled(gain, c->growth / AMOUNT_STEP,
                              fem_sub(warp_move(&later, point, NULL), moved));
    }
    add_to(u, c->pose, shift);
    add_to(d, c->pose, fem_sub(gain, fem_cross(c->pose->spin, shift)));
    return moved;
}

static void rotate_node(float turn[3], const node_warp *c)
{
    fem_mat3 added =
        fem_mat_rotate(fem_mat_transpose(c->pose->rotation), fem_rotation_nearest(c->jacobian));
    double q[4];
    fem_rotation_to_quaternion(q,
                               fem_mat_mul(added, fem_rotation_from_vector(fem_from_floats(turn))));
    fem_vec3 axis = fem_vec(q[0], q[1], q[2]);
    fem_to_floats(turn, fem_scale(fem_unit(axis), 2 * atan2(fem_length(axis), q[3])));
}

static fem_status warp_nodes(frame_rows *rows, const fem_body_state *state, node_warp *c,
                             warp_counts *counts, fem_error *err)
{
    size_t count = state->topology.mesh.node_count, extra_count = state->extra_kind ? count : 0;
    float(*u)[3] = last_triples(&rows->displacements, count);
    float(*d)[3] = last_triples(&rows->velocities, count);
    float(*extras)[3] = last_triples(&rows->extras, extra_count);
    float(*rates)[3] = last_triples(&rows->extra_rates, extra_count);
    fem_vec3 *moved = FEM_NEW(fem_vec3, count);
    for (size_t n = 0; n < count; n++) {
        c->pose = &state->poses[state->topology.node_pieces[n]];
        moved[n] = warp_node(c, state->positions[n], fem_node_velocity(state, n), u[n], d[n]);
        if (!isfinite(fem_length(fem_from_floats(u[n])) + fem_length(fem_from_floats(d[n]))))
            counts->lost++;
        if (state->extra_kind == FEM_EXTRA_ROTATIONS)
            rotate_node(extras[n], c);
        if (state->extra_kind == FEM_EXTRA_INNER)
            warp_node(c, fem_inner_node_position(state, n), fem_inner_node_velocity(state, n),
                      extras[n], rates[n]);
    }
    fem_status status = warp_check(counts, err);
    if (status == FEM_OK && state->present)
        status = inversion_check_tets(&state->topology.mesh, state->positions, moved, err);
    free(moved);
    return status;
}

fem_status frame_add_warped(frame_rows *rows, const fem_body_state *state,
                            const fem_render_mesh *render_mesh, const warp *w, double growth,
                            warp_counts *counts, fem_error *err)
{
    size_t count = render_mesh->surface.vertex_count;
    add_state(rows, state);
    add_drawn(rows, render_mesh->positions, render_mesh->normals, count);
    warp_points(w, rows->drawn_points.items + rows->drawn_points.count - count,
                last_triples(&rows->drawn_normals, count), count, counts);
    return warp_nodes(rows, state, &(node_warp){w, .growth = growth}, counts, err);
}

void frame_add_guide(frame_rows *rows, const guide *g)
{
    const fem_pose still = {.rotation = fem_mat_identity()};
    add_state(rows, &(fem_body_state){.present = true, .topology.piece_count = 1, .poses = &still});
    add_drawn(rows, g->positions.items, g->normals.items, g->positions.count);
}

fem_status frame_write(frame_rows *rows, fem_frame frame, fem_writer *out, fem_error *err)
{
    frame.body_count = frame.counted_bodies = rows->row_counts.count;
    frame.row_counts = rows->row_counts.items;
    frame.reports = rows->reports.items;
    frame.piece_count = rows->poses.count;
    frame.poses = rows->poses.items;
    frame.node_count = rows->displacements.count / 3;
    frame.displacements = (float(*)[3])rows->displacements.items;
    frame.velocities = (float(*)[3])rows->velocities.items;
    frame.extra_kinds = rows->extras.count > 0 ? rows->extra_kinds.items : NULL;
    frame.extra_count = rows->extras.count / 3;
    frame.extras = (float(*)[3])rows->extras.items;
    frame.extra_rates = (float(*)[3])rows->extra_rates.items;
    frame.drawn_counts = rows->drawn_counts.items;
    frame.drawn_count = rows->drawn_points.count;
    frame.drawn_points = rows->drawn_points.items;
    frame.drawn_normals = (float(*)[3])rows->drawn_normals.items;
    rows->row_counts.count = rows->reports.count = rows->poses.count = rows->displacements.count =
        rows->velocities.count = rows->extra_kinds.count = rows->extras.count =
            rows->extra_rates.count = rows->drawn_counts.count = rows->drawn_points.count =
                rows->drawn_normals.count = 0;
    fem_frame_encode(&rows->writer, &frame);
    FEM_TRY(fem_frame_put(&rows->writer, rows->frame_count++, out, err));
    return fem_writer_flush(out, err);
}

void frame_rows_free(frame_rows *rows)
{
    void *lists[] = {rows->row_counts.items,    rows->reports.items,       rows->poses.items,
                     rows->displacements.items, rows->velocities.items,    rows->extras.items,
                     rows->extra_rates.items,   rows->drawn_normals.items, rows->extra_kinds.items,
                     rows->drawn_counts.items,  rows->drawn_points.items};
    for (size_t i = 0; i < FEM_COUNT(lists); i++)
        free(lists[i]);
    fem_frame_writer_free(&rows->writer);
    *rows = (frame_rows){0};
}
