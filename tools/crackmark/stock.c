#include "stock.h"

#include "body/shell.h"
#include "skin/prefracture.h"

static void measure_faces(fem_stock *stock)
{
    const fem_mesh *mesh = &stock->mesh;
    double area = 0;
    stock->collision_mesh = fem_shell_collision_mesh(mesh);
    stock->centres = FEM_NEW(fem_vec3, mesh->face_count);
    for (size_t f = 0; f < mesh->face_count; f++) {
        area += fem_length(fem_face_area(mesh->nodes, mesh->faces[f]));
        for (int i = 0, size = fem_face_size(mesh->faces[f]); i < size; i++)
            stock->centres[f] =
                fem_add_scaled(stock->centres[f], 1.0 / size, mesh->nodes[mesh->faces[f][i]]);
    }
    stock->spacing = sqrt(2 * area / (double)stock->collision_mesh.triangle_count);
}

static fem_status measure_tets(fem_stock *stock, const fem_body *body, fem_error *err)
{
    stock->spacing = fem_mesh_spacing(&stock->mesh);
    stock->centres = fem_mesh_centres(&stock->mesh);
    stock->neighbours = fem_mesh_neighbours(&stock->mesh);
    return fem_body_get(body, &fem_collision_mesh_chunk, &stock->collision_mesh, err);
}

fem_status fem_stock_open(fem_stock *stock, const fem_body *body, fem_error *err)
{
    FEM_TRY(fem_body_get(body, &fem_mesh_chunk, &stock->mesh, err));
    if (body->kind == FEM_SHELL)
        measure_faces(stock);
    else
        FEM_TRY(measure_tets(stock, body, err));
    stock->count = fem_mesh_element_count(&stock->mesh);
    stock->name = body->name;
    stock->box = fem_aabb_of(stock->collision_mesh.positions, stock->collision_mesh.vertex_count);
    stock->size = fem_length(fem_aabb_size(stock->box));
    stock->reach = 1.618 * (stock->size + stock->spacing);
    return FEM_OK;
}

void fem_stock_free(fem_stock *stock)
{
    if (stock->mesh.face_count > 0)
        fem_shell_collision_mesh_free(&stock->collision_mesh);
    free(stock->centres);
    free(stock->neighbours);
    *stock = (fem_stock){0};
}

fem_vec3 fem_stock_face_point(const fem_stock *stock, size_t face)
{
    fem_vec3 point = fem_scale(
        fem_add(stock->centres[face / 4], stock->centres[stock->neighbours[face] / 4]), 0.5);
    for (int i = 0; i < 3; i++)
        point.at[i] = fem_clamp(point.at[i], stock->box.low.at[i], stock->box.high.at[i]);
    return point;
}

fem_status fem_stock_missed(const fem_stock *stock, fem_error *err)
{
    fem_error cause = *err;
    fem_vec3 low = stock->box.low, high = stock->box.high;
    return fem_fail(err, FEM_BAD_INPUT,
                    "%s: body '%s' spans %g,%g,%g to %g,%g,%g in its own rest coordinates, with "
                    "elements of about %.3g m",
                    cause.message, stock->name, low.x, low.y, low.z, high.x, high.y, high.z,
                    stock->spacing);
}
