/* The collision surface: the HULL chunk. It lies on the visible surface, with about as much detail
 * as the elements can bend. */
#ifndef FEM_BODY_COLLISION_MESH_H
#define FEM_BODY_COLLISION_MESH_H

#include "base/vec.h"
#include "body/body.h"

typedef struct {
    size_t vertex_count; /* welded */
    fem_vec3 *positions; /* in the body's rest coordinates [m] */
    /* NULL for a rigid body. A vertex follows this tet by its barycentric coordinates. */
    uint32_t *vertex_tets;

    size_t triangle_count;
    uint32_t (*triangles)[3]; /* counter-clockwise from outside */
    /* NULL except in a cut one. The marked face (an index into the cracks' faces) whose opening
     * exposes this triangle, or FEM_NONE for the outer surface. */
    uint32_t *triangle_crack_faces;
} fem_collision_mesh;

#define FEM_COLLISION_MESH_FIELDS(record, h)                                                       \
    FEM_ARRAY(record, "hull_positions", h.positions, FEM_F64, h.vertex_count),                     \
        FEM_OPTIONAL(record, "hull_tets", h.vertex_tets, FEM_U32, h.vertex_count),                 \
        FEM_ARRAY(record, "hull_triangles", h.triangles, FEM_U32, h.triangle_count),               \
        FEM_OPTIONAL(record, "hull_gates", h.triangle_crack_faces, FEM_U32, h.triangle_count)

extern const fem_chunk_type fem_collision_mesh_chunk;

fem_status fem_collision_mesh_check(const fem_collision_mesh *collision_mesh, const fem_body *body,
                                    size_t crack_face_count, fem_error *err);

#endif
