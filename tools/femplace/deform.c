#include "place.h"

#include "base/random.h"

/* Least magnitude of the two larger factors: a line or a point has a singular inertia tensor. */
static const double THINNEST = 0.01;

static fem_vec3 clamp_factors(fem_vec3 factors)
{
    int flattest = 0;
    for (int i = 1; i < 3; i++)
        if (fabs(factors.at[i]) < fabs(factors.at[flattest]))
            flattest = i;
    for (int i = 0; i < 3; i++)
        if (i != flattest && fabs(factors.at[i]) < THINNEST)
            factors.at[i] = factors.at[i] < 0 ? -THINNEST : THINNEST;
    return factors;
}

fem_status deform_body(fem_placement *place, const fem_body *body, const place_request *request,
                       fem_pool *pool, fem_error *err)
{
    const fem_vec3 stretch = request->stretch;
    if (body->kind == FEM_SHELL &&
        (request->scramble || fem_min(stretch.x, fem_min(stretch.y, stretch.z)) <= 0))
        return fem_fail(err, FEM_BAD_INPUT,
                        "body '%s' is a shell, which cannot be scrambled, flattened or mirrored: "
                        "stretch it by factors above 0",
                        body->name);
    if (body->kind != FEM_SOLID && body->kind != FEM_SHELL)
        return fem_fail(err, FEM_BAD_INPUT,
                        "body '%s' cannot deform: make it with mesh2tet, or choose another with "
                        "--body",
                        body->name);
    fem_mesh mesh;
    FEM_TRY(fem_body_get(body, &fem_mesh_chunk, &mesh, err));
    fem_aabb box = fem_aabb_of(mesh.nodes, mesh.node_count);
    fem_vec3 factors = clamp_factors(request->stretch);
    fem_vec3 *offsets = FEM_TAKE(pool, fem_vec3, mesh.node_count);
    fem_random random = {request->seed};
    for (size_t n = 0; n < mesh.node_count; n++) {
        fem_vec3 start = fem_initial_position(place, n, mesh.nodes[n]);
        for (int i = 0; i < 3; i++) {
            if (request->scramble)
                start.at[i] = fem_random_between(&random, box.low.at[i], box.high.at[i]);
            offsets[n].at[i] = factors.at[i] * start.at[i] - mesh.nodes[n].at[i];
        }
    }
    place->offsets = offsets;
    place->offset_count = mesh.node_count;
    return FEM_OK;
}
