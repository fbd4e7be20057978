#include "stock.h"

#include "body/carving.h"

fem_status fem_stock_open(fem_stock *stock, const fem_body *body, fem_error *err)
{
    FEM_TRY(fem_body_get(body, &fem_mesh_part, &stock->mesh, err));
    FEM_TRY(fem_body_get(body, &fem_hull_part, &stock->hull, err));
    stock->name = body->name;
    stock->box = fem_box_of(stock->hull.positions, stock->hull.vertex_count);
    stock->size = fem_length(fem_box_size(stock->box));
    stock->spacing = fem_mesh_spacing(&stock->mesh);
    stock->reach = 1.618 * (stock->size + stock->spacing);
    stock->centres = fem_mesh_centres(&stock->mesh);
    stock->neighbours = fem_mesh_neighbours(&stock->mesh);
    return FEM_OK;
}

void fem_stock_free(fem_stock *stock)
{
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
