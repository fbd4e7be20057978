#include "inversion.h"

#include "body/shell.h"

static const double CRUSHED = 0.05, FLAT = 1e-9; /* of the size at rest */

fem_status inversion_check_tets(const fem_mesh *mesh, const fem_vec3 *before, const fem_vec3 *after,
                                fem_error *err)
{
    size_t count = 0, first = 0;
    for (size_t t = mesh->tet_count; t-- > 0;) {
        double rest = fem_tet_volume(mesh->nodes, mesh->tets[t]);
        if (fem_tet_volume(after, mesh->tets[t]) <= FLAT * rest &&
            fem_tet_volume(before, mesh->tets[t]) > CRUSHED * rest) {
            count++;
            first = t;
        }
    }
    if (count == 0)
        return FEM_OK;
    fem_vec3 at = before[mesh->tets[first][0]];
    return fem_fail(
        err, FEM_BAD_INPUT,
        "the warp inverts %zu of %zu tets (the first is number %zu, at %.3g,%.3g,%.3g): "
        "weaken it, use a finer mesh, or warp the model before mesh2tet",
        count, mesh->tet_count, first, at.x, at.y, at.z);
}

/* Positive while the inner wall is behind the face. */
static double depth_of(const fem_mesh *mesh, const uint32_t face[4])
{
    fem_vec3 rise = {0};
    for (int i = 0; mesh->inner && i < fem_face_size(face); i++)
        rise = fem_add(rise, fem_sub(mesh->nodes[face[i]], mesh->inner[face[i]]));
    return fem_dot(rise, fem_face_area(mesh->nodes, face));
}

static bool is_inverted(const fem_mesh *before, const fem_mesh *after, const uint32_t face[4])
{
    fem_vec3 normal = fem_unit(fem_face_area(after->nodes, face));
    int size = fem_face_size(face);
    for (int i = 0; i < size; i++) {
        const uint32_t corner[4] = {face[i], face[(i + 1) % size], face[(i + 2) % size], FEM_NONE};
        if (fem_dot(normal, fem_face_area(after->nodes, corner)) <=
            FLAT * fem_length(fem_face_area(before->nodes, corner)))
            return true;
    }
    return depth_of(before, face) > 0 && depth_of(after, face) <= 0;
}

fem_status inversion_check_faces(const fem_mesh *before, const fem_mesh *after, fem_error *err)
{
    size_t count = 0;
    for (size_t f = 0; f < before->face_count; f++)
        count += is_inverted(before, after, before->faces[f]);
    if (count == 0)
        return FEM_OK;
    return fem_fail(err, FEM_BAD_INPUT,
                    "the warp folds or flattens %zu of %zu faces: weaken it, or warp the model "
                    "before mesh2shell",
                    count, before->face_count);
}
