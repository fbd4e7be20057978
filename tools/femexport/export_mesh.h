/* One body as it is exported. Its render mesh repeats a vertex at every seam of the UVs or normals.
 * The repeats are welded into one point, for formats that index points and corners apart. The cells
 * of a crack pattern share no point, so each is a closed surface. */
#ifndef FEMEXPORT_EXPORT_MESH_H
#define FEMEXPORT_EXPORT_MESH_H

#include "skin/render_mesh.h"

typedef struct {
    /* Set by the caller. */
    const fem_body_state *state;
    size_t number;   /* in the scene */
    fem_vec3 origin; /* subtracted from every position */

    /* The same for the whole recording. */
    fem_surface surface;
    bool rigid; /* it moves by a single pose */
    size_t point_count;
    uint32_t *vertex_points;
    uint32_t *point_vertices; /* one vertex of each point */
    uint32_t *triangle_order; /* by cell, then by material */

    /* At the current frame. */
    bool present;
    uint64_t split_count;
    fem_pose pose;       /* of a rigid mesh, in the export's coordinates */
    fem_vec3 *points;    /* [point_count] */
    fem_vec3 *rest;      /* [point_count]; it changes only where a shell is remeshed */
    uint32_t *pieces;    /* [point_count] */
    float (*normals)[3]; /* [vertex_count] */
    double seam_gap;     /* largest distance so far of a vertex from its point [m] */

    fem_render_mesh render_mesh;
    fem_pool pool;
} export_mesh;

typedef struct {
    size_t corner_count;
    uint32_t vertices[4];
    uint32_t slot; /* index into the surface's materials */
} export_face;

/* Free it even after a failure. */
fem_status export_mesh_start(export_mesh *mesh, fem_error *err);
fem_status export_mesh_update(export_mesh *mesh, fem_error *err);
void export_mesh_free(export_mesh *mesh);

/* The face that starts at number `*at` of the triangle order; moves `*at` past it. */
export_face next_export_face(const export_mesh *mesh, size_t *at, bool quads);

#endif
