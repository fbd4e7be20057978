#include "fit.h"

#include "body/mesh.h"

/* Units of length differ by a factor of 10 or more; a render mesh and its cage by far less. */
static const double MAX_SIZE_RATIO = 8;
static const double FAR_OUT = 0.2; /* of the body's diagonal */

static double overhang(fem_aabb model, fem_aabb body)
{
    double most = 0;
    for (int i = 0; i < 3; i++)
        most = fem_max(
            most, fem_max(body.low.at[i] - model.low.at[i], model.high.at[i] - body.high.at[i]));
    return most;
}

fem_status check_fit(fem_tool *tool, const fem_body *body, const fem_surface *model)
{
    fem_mesh mesh;
    FEM_TRY(fem_body_get(body, &fem_mesh_chunk, &mesh, &tool->err));
    fem_aabb cage = fem_aabb_of(mesh.nodes, mesh.node_count);
    fem_aabb skin = fem_aabb_of(model->positions, model->vertex_count);
    double cage_size = fem_aabb_diagonal(cage), skin_size = fem_aabb_diagonal(skin);
    if (!(skin_size < MAX_SIZE_RATIO * cage_size) || !fem_aabb_overlap(cage, skin))
        return fem_fail(&tool->err, FEM_BAD_INPUT,
                        "the model spans %g,%g,%g to %g,%g,%g, but body '%s' spans %g,%g,%g to "
                        "%g,%g,%g: give skinbind the --scale, --units and --up that mesh2tet had",
                        skin.low.x, skin.low.y, skin.low.z, skin.high.x, skin.high.y, skin.high.z,
                        body->name, cage.low.x, cage.low.y, cage.low.z, cage.high.x, cage.high.y,
                        cage.high.z);
    if (overhang(skin, cage) > FAR_OUT * cage_size || MAX_SIZE_RATIO * skin_size < cage_size)
        fem_tool_note(
            tool,
            "the model (%g m across) fits body '%s' (%g m) badly: check --scale, --units and --up",
            skin_size, body->name, cage_size);
    return FEM_OK;
}
