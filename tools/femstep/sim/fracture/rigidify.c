#include "fracture/rigidify.h"

#include "model/boundary.h"

void sim_piece_freeze_flex(sim_piece *piece)
{
    sim_flex *flex = piece->flex;
    sim_piece_reframe(piece);
    for (size_t n = 0; n < flex->model->row_count; n++)
        flex->state.d[n] = flex->state.trend[n] = fem_float4_all(0);
    piece->frozen_flex = flex;
    piece->flex = NULL;
    if (piece->fully_pinned)
        piece->motion_type = SIM_KINEMATIC;
}

void sim_piece_freeze(sim_piece *piece, const sim_partition *partition)
{
    sim_piece_freeze_flex(piece);
    sim_piece_update_collider(piece, partition, sim_piece_number(piece));
}

void sim_piece_thaw(sim_piece *piece, const sim_partition *partition)
{
    piece->flex = piece->frozen_flex;
    piece->frozen_flex = NULL;
    if (!piece->flex)
        sim_piece_add_flex(piece, partition, sim_piece_number(piece));
    sim_piece_update_collider(piece, partition, sim_piece_number(piece));
    sim_boundary_apply(piece, piece->body->state.grip_time);
}
