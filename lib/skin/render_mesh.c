#include "skin/render_mesh.h"

#include "skin/binding.h"
#include "skin/shell_skinning.h"
#include "skin/skinning.h"

#include <string.h>

/* Nothing deforms without a recording, and a warped body has stored the vertices that it has. */
static bool keeps_own_vertices(const fem_body_state *state, const fem_surface *surface)
{
    return !state->recorded || state->warp.vertex_count == surface->vertex_count;
}

static fem_status load_skin(fem_skin *skin, fem_pool *pool, const fem_body_state *state,
                            fem_error *err)
{
    const fem_body *body = state->body;
    bool deforms = body->kind == FEM_SOLID || body->kind == FEM_SHELL;
    if (deforms && fem_body_has(body, &fem_skin_chunk))
        return fem_body_get(body, &fem_skin_chunk, skin, err);
    FEM_TRY(fem_body_get(body, &fem_surface_chunk, &skin->surface, err));
    if (!deforms)
        return FEM_OK;
    fem_surface own = skin->surface;
    fem_skin_options options = {.longest_edge = keeps_own_vertices(state, &own) ? HUGE_VAL : 0};
    return fem_skin_bind(skin, pool, body, &own, &options, err);
}

static void allocate(fem_render_mesh *render_mesh, const fem_skin *skin, const fem_cracks *cracks)
{
    fem_pool *pool = &render_mesh->pool;
    size_t vertex_count = skin->surface.vertex_count, triangle_count = skin->surface.triangle_count;
    render_mesh->surface = skin->surface;
    render_mesh->walled = skin->walled;
    render_mesh->cell_count = FEM_MAX(cracks->cell_count, 1);
    render_mesh->vertex_cells = FEM_TAKE(pool, uint32_t, vertex_count);
    render_mesh->triangle_inner = FEM_TAKE(pool, uint8_t, triangle_count);
    render_mesh->vertex_tets = FEM_TAKE(pool, uint32_t, vertex_count);
    render_mesh->vertex_pieces = FEM_TAKE(pool, uint32_t, vertex_count);
    render_mesh->triangle_hidden = FEM_TAKE(pool, uint8_t, triangle_count);
    render_mesh->positions = FEM_TAKE(pool, fem_vec3, vertex_count);
    render_mesh->normals = fem_pool_alloc(pool, vertex_count, sizeof *render_mesh->normals);
    for (size_t v = 0; v < vertex_count; v++) {
        render_mesh->vertex_tets[v] = FEM_NONE;
        if (skin->vertex_tets && cracks->tet_count > 0)
            render_mesh->vertex_cells[v] = cracks->tet_cells[skin->vertex_tets[v]];
    }
    for (size_t t = 0; skin->triangle_twins && t < triangle_count; t++)
        render_mesh->triangle_inner[t] = skin->triangle_twins[t] != FEM_NONE;
}

static fem_status start_skinning(fem_render_mesh *render_mesh, const fem_skin *skin,
                                 const fem_body_state *state, fem_error *err)
{
    fem_mesh mesh;
    FEM_TRY(fem_body_get(state->body, &fem_mesh_chunk, &mesh, err));
    bool shell = state->body->kind == FEM_SHELL;
    if (shell ? !skin->vertex_weights || (skin->vertex_depths && !mesh.inner)
              : (skin->vertex_sites && state->asset.cracks.tet_count == 0) ||
                    (skin->method == FEM_SKIN_TRILINEAR && mesh.cell_size == 0))
        return fem_fail(err, FEM_BAD_INPUT,
                        "the skin does not fit body '%s': pipe it through skinbind again",
                        state->body->name);
    render_mesh->skinning = shell ? NULL : fem_skinning_new(skin, &mesh, &state->topology.mesh);
    render_mesh->shell_skinning = shell ? fem_shell_skinning_new(skin, &mesh) : NULL;
    return FEM_OK;
}

static fem_status start(fem_render_mesh *render_mesh, const fem_skin *skin,
                        const fem_body_state *state, fem_error *err)
{
    render_mesh->skin = skin;
    allocate(render_mesh, skin, &state->asset.cracks);
    if (state->body->kind == FEM_SOLID || state->body->kind == FEM_SHELL)
        FEM_TRY(start_skinning(render_mesh, skin, state, err));
    fem_render_mesh_pose(render_mesh, state);
    return FEM_OK;
}

fem_status fem_render_mesh_start(fem_render_mesh *render_mesh, const fem_body_state *state,
                                 fem_error *err)
{
    *render_mesh = (fem_render_mesh){0};
    fem_skin *skin = FEM_TAKE(&render_mesh->pool, fem_skin, 1);
    FEM_TRY(load_skin(skin, &render_mesh->pool, state, err));
    return start(render_mesh, skin, state, err);
}

fem_status fem_render_mesh_start_copy(fem_render_mesh *render_mesh, const fem_render_mesh *original,
                                      const fem_body_state *state, fem_error *err)
{
    *render_mesh = (fem_render_mesh){0};
    return start(render_mesh, original->skin, state, err);
}

void fem_render_mesh_pose(fem_render_mesh *render_mesh, const fem_body_state *state)
{
    const fem_surface *surface = &render_mesh->surface;
    size_t count = surface->vertex_count;
    if (render_mesh->skinning)
        fem_skinning_pose(render_mesh->skinning, render_mesh, state);
    else if (render_mesh->shell_skinning)
        fem_shell_skinning_pose(render_mesh->shell_skinning, render_mesh, state);
    else
        for (size_t v = 0; v < count; v++) {
            fem_vec3 normal = fem_from_floats(surface->normals[v]);
            render_mesh->positions[v] = fem_material_point(state, 0, surface->positions[v]);
            fem_to_floats(render_mesh->normals[v], fem_mat_apply(state->poses->rotation, normal));
        }
    if (state->drawn_points && state->warp.vertex_count == count) {
        memcpy(render_mesh->positions, state->drawn_points, count * sizeof *render_mesh->positions);
        memcpy(render_mesh->normals, state->drawn_normals, count * sizeof *render_mesh->normals);
    }
}

void fem_render_mesh_free(fem_render_mesh *render_mesh)
{
    fem_skinning_free(render_mesh->skinning);
    fem_shell_skinning_free(render_mesh->shell_skinning);
    fem_pool_free(&render_mesh->pool);
    *render_mesh = (fem_render_mesh){0};
}
