/* Posing a mesh between two recorded frames. */
#ifndef FEMEXPORT_RETIME_H
#define FEMEXPORT_RETIME_H

#include "export_mesh.h"

/* What an export mesh was at one frame. Starts as {0}. */
typedef struct {
    bool present;
    fem_pose pose;
    fem_vec3 *points;
    float (*normals)[3];
    uint32_t *pieces;
    size_t piece_count;
    fem_vec3 *turns; /* by piece: its angular velocity [rad/frame] */
} mesh_snapshot;

mesh_snapshot snapshot_take(const export_mesh *mesh, double fps);
void snapshot_free(mesh_snapshot *snapshot);

/* Poses the mesh at `share` of the way from one frame to the next, above 0 and up to 1. It has the
 * pieces and cracks of the later frame. */
void retime_pose(export_mesh *mesh, const mesh_snapshot *before, const mesh_snapshot *after,
                 double share);

#endif
