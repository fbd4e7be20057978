#include "body/collision_mesh.h"

typedef struct {
    fem_collision_mesh collision_mesh;
} wrapped;

static const fem_field FIELDS[] = {FEM_COLLISION_MESH_FIELDS(wrapped, collision_mesh)};

fem_status fem_collision_mesh_check(const fem_collision_mesh *collision_mesh, const fem_body *body,
                                    size_t crack_face_count, fem_error *err)
{
    if (collision_mesh->triangle_count == 0 ||
        (body->kind == FEM_SOLID && !collision_mesh->vertex_tets))
        return fem_fail(err, FEM_BAD_INPUT, "the collision surface is empty, or tied to no tets");
    FEM_TRY(fem_check_indices("collision triangles", collision_mesh->triangles,
                              3 * collision_mesh->triangle_count, collision_mesh->vertex_count,
                              false, err));
    FEM_TRY(fem_check_indices("collision tets", collision_mesh->vertex_tets,
                              collision_mesh->vertex_count, body->element_count, false, err));
    return fem_check_indices("collision gates", collision_mesh->triangle_crack_faces,
                             collision_mesh->triangle_count, crack_face_count, true, err);
}

static fem_status check(const void *view, const fem_body *body, fem_error *err)
{
    return fem_collision_mesh_check(view, body, 0, err);
}

const fem_chunk_type fem_collision_mesh_chunk = {FEM_LAYOUT("HULL", 1, wrapped, FIELDS),
                                                 "collision surface",
                                                 "mesh2tet",
                                                 {"MESH"},
                                                 .check = check};
