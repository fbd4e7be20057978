#include "body/drawing.h"

#include "body/binding.h"
#include "body/rig.h"
#include "body/shell_rig.h"

#include <string.h>

static fem_status load_skin(fem_skin *skin, fem_pool *pool, const fem_body *body, fem_error *err)
{
    bool deforms = body->kind == FEM_SOLID || body->kind == FEM_SHELL;
    if (deforms && fem_body_has(body, &fem_skin_part))
        return fem_body_get(body, &fem_skin_part, skin, err);
    FEM_TRY(fem_body_get(body, &fem_surface_part, &skin->surface, err));
    if (!deforms)
        return FEM_OK;
    fem_surface own = skin->surface;
    return fem_skin_bind(skin, pool, body, &own, &(fem_binding){0}, err);
}

static void describe(fem_drawing *drawing, const fem_skin *skin, const fem_cracks *cracks)
{
    fem_pool *pool = &drawing->pool;
    size_t vertex_count = skin->surface.vertex_count, triangle_count = skin->surface.triangle_count;
    drawing->surface = skin->surface;
    drawing->walled = skin->walled;
    drawing->cell_count = FEM_MAX(cracks->cell_count, 1);
    drawing->vertex_cells = FEM_TAKE(pool, uint32_t, vertex_count);
    drawing->triangle_inner = FEM_TAKE(pool, uint8_t, triangle_count);
    drawing->vertex_tets = FEM_TAKE(pool, uint32_t, vertex_count);
    drawing->vertex_pieces = FEM_TAKE(pool, uint32_t, vertex_count);
    drawing->triangle_hidden = FEM_TAKE(pool, uint8_t, triangle_count);
    drawing->positions = FEM_TAKE(pool, fem_vec3, vertex_count);
    drawing->normals = fem_pool_alloc(pool, vertex_count, sizeof *drawing->normals);
    for (size_t v = 0; v < vertex_count; v++) {
        drawing->vertex_tets[v] = FEM_NONE;
        if (skin->vertex_tets && cracks->tet_count > 0)
            drawing->vertex_cells[v] = cracks->tet_cells[skin->vertex_tets[v]];
    }
    for (size_t t = 0; skin->triangle_twins && t < triangle_count; t++)
        drawing->triangle_inner[t] = skin->triangle_twins[t] != FEM_NONE;
}

fem_status fem_drawing_start(fem_drawing *drawing, const fem_actor *actor, fem_error *err)
{
    fem_skin skin = {0};
    *drawing = (fem_drawing){0};
    FEM_TRY(load_skin(&skin, &drawing->pool, actor->body, err));
    describe(drawing, &skin, &actor->cracks);
    if (actor->body->kind == FEM_SOLID)
        FEM_TRY(fem_rig_new(&drawing->rig, &skin, actor, err));
    if (actor->body->kind == FEM_SHELL)
        FEM_TRY(fem_shell_rig_new(&drawing->shell_rig, &skin, actor, err));
    fem_drawing_pose(drawing, actor);
    return FEM_OK;
}

static void follow_body(fem_drawing *drawing, const fem_actor *actor)
{
    if (drawing->rig) {
        fem_rig_pose(drawing->rig, drawing, actor);
        return;
    }
    if (drawing->shell_rig) {
        fem_shell_rig_pose(drawing->shell_rig, drawing, actor);
        return;
    }
    const fem_surface *surface = &drawing->surface;
    for (size_t v = 0; v < surface->vertex_count; v++) {
        fem_vec3 normal = fem_from_floats(surface->normals[v]);
        drawing->positions[v] = fem_actor_point(actor, 0, surface->positions[v]);
        fem_to_floats(drawing->normals[v], fem_mat_apply(actor->poses->rotation, normal));
    }
}

void fem_drawing_pose(fem_drawing *drawing, const fem_actor *actor)
{
    follow_body(drawing, actor);
    size_t count = drawing->surface.vertex_count;
    if (actor->drawn_points && actor->warp.vertex_count == count) {
        memcpy(drawing->positions, actor->drawn_points, count * sizeof *drawing->positions);
        memcpy(drawing->normals, actor->drawn_normals, count * sizeof *drawing->normals);
    }
}

void fem_drawing_free(fem_drawing *drawing)
{
    fem_rig_free(drawing->rig);
    fem_shell_rig_free(drawing->shell_rig);
    fem_pool_free(&drawing->pool);
    *drawing = (fem_drawing){0};
}
