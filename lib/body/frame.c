#include "body/frame.h"

static const fem_field FRAME_FIELDS[] = {
    FEM_VALUE(fem_frame, "time", time, FEM_F64),
    FEM_ARRAY(fem_frame, "tallies", row_counts, FEM_U32, body_count),
    FEM_ARRAY(fem_frame, "reports", reports, FEM_F64, body_count),
    FEM_ARRAY(fem_frame, "poses", poses, FEM_F64, piece_count),
    FEM_ARRAY(fem_frame, "displacements", displacements, FEM_F32, node_count),
    FEM_ARRAY(fem_frame, "velocities", velocities, FEM_F32, node_count),
    FEM_OPTIONAL(fem_frame, "extra_kinds", extra_kinds, FEM_U32, body_count),
    FEM_ARRAY(fem_frame, "extras", extras, FEM_F32, extra_count),
    FEM_ARRAY(fem_frame, "extra_rates", extra_rates, FEM_F32, extra_count),
    FEM_ARRAY(fem_frame, "plastic_tets", plastic_tets, FEM_U32, plastic_count),
    FEM_ARRAY(fem_frame, "plastics", plastics, FEM_F32, plastic_count),
    FEM_ARRAY(fem_frame, "relaxed", relaxed, FEM_F32, relaxed_count),
    FEM_ARRAY(fem_frame, "contact_points", contact_points, FEM_F64, contact_count),
    FEM_ARRAY(fem_frame, "contact_forces", contact_forces, FEM_F32, contact_count),
    FEM_ARRAY(fem_frame, "event_parties", event_parties, FEM_U32, event_count),
    FEM_ARRAY(fem_frame, "event_measures", event_measures, FEM_F64, event_count),
    FEM_ARRAY(fem_frame, "support_counts", support_counts, FEM_U32, supported_bodies),
    FEM_ARRAY(fem_frame, "support_nodes", support_nodes, FEM_U32, support_count),
    FEM_ARRAY(fem_frame, "supports", supports, FEM_F32, support_count),
    FEM_ARRAY(fem_frame, "drawn_counts", drawn_counts, FEM_U32, counted_bodies),
    FEM_ARRAY(fem_frame, "drawn_points", drawn_points, FEM_F64, drawn_count),
    FEM_ARRAY(fem_frame, "drawn_normals", drawn_normals, FEM_F32, drawn_count),
};

static const fem_field SPLIT_FIELDS[] = {
    FEM_VALUE(fem_split, "body", body, FEM_U32),
    FEM_ARRAY(fem_split, "parents", parents, FEM_U32, added_count),
    FEM_ARRAY(fem_split, "rewired", rewired, FEM_U32, rewired_count),
    FEM_ARRAY(fem_split, "rewired_edges", rewired_edges, FEM_U32, rewired_edge_count),
    FEM_ARRAY(fem_split, "opened", opened, FEM_U32, opened_count),
    FEM_ARRAY(fem_split, "slid", slid, FEM_U32, slid_count),
    FEM_ARRAY(fem_split, "slides", slides, FEM_F64, slid_count),
    FEM_ARRAY(fem_split, "node_pieces", node_pieces, FEM_U32, node_count),
};

const fem_layout fem_frame_layout = FEM_LAYOUT("FRAM", 1, fem_frame, FRAME_FIELDS);
const fem_layout fem_split_layout = FEM_LAYOUT("SPLT", 1, fem_split, SPLIT_FIELDS);
