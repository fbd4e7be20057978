#include "body/hull.h"

typedef struct {
    fem_hull hull;
} wrapped;

static const fem_field FIELDS[] = {FEM_HULL_FIELDS(wrapped, hull)};

fem_status fem_hull_check(const fem_hull *hull, const fem_body *body, size_t gate_count,
                          fem_error *err)
{
    if (hull->triangle_count == 0 || (body->kind == FEM_SOLID && !hull->vertex_tets))
        return fem_fail(err, FEM_BAD_INPUT, "the collision surface is empty, or tied to no tets");
    FEM_TRY(fem_check_indices("collision triangles", hull->triangles, 3 * hull->triangle_count,
                              hull->vertex_count, false, err));
    FEM_TRY(fem_check_indices("collision tets", hull->vertex_tets, hull->vertex_count,
                              body->element_count, false, err));
    return fem_check_indices("collision gates", hull->triangle_gates, hull->triangle_count,
                             gate_count, true, err);
}

static fem_status check(const void *view, const fem_body *body, fem_error *err)
{
    return fem_hull_check(view, body, 0, err);
}

const fem_part fem_hull_part = {
    FEM_LAYOUT("HULL", 1, wrapped, FIELDS), "collision surface", "mesh2tet", {"MESH"}, check};
