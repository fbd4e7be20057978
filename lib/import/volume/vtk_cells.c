#include "import/volume/vtk_cells.h"

#include <inttypes.h>
#include <string.h>

enum { VERTEX = 1, PIXEL = 8, QUADRATIC_POLYGON = 36 };

/* By VTK's number for the type of a cell: linear, quadratic, Lagrange and Bezier. */
static const fem_shape SHAPES[] = {
    [0] = FEM_SHAPE_LINE,      [1] = FEM_SHAPE_LINE,      [2] = FEM_SHAPE_LINE,
    [3] = FEM_SHAPE_LINE,      [4] = FEM_SHAPE_LINE,      [5] = FEM_SHAPE_TRIANGLE,
    [6] = FEM_SHAPE_POLYGON,   [7] = FEM_SHAPE_POLYGON,   [8] = FEM_SHAPE_QUAD,
    [9] = FEM_SHAPE_QUAD,      [10] = FEM_SHAPE_TET,      [21] = FEM_SHAPE_LINE,
    [22] = FEM_SHAPE_TRIANGLE, [23] = FEM_SHAPE_QUAD,     [24] = FEM_SHAPE_TET,
    [28] = FEM_SHAPE_QUAD,     [30] = FEM_SHAPE_QUAD,     [34] = FEM_SHAPE_TRIANGLE,
    [35] = FEM_SHAPE_LINE,     [36] = FEM_SHAPE_POLYGON,  [68] = FEM_SHAPE_LINE,
    [69] = FEM_SHAPE_TRIANGLE, [70] = FEM_SHAPE_QUAD,     [71] = FEM_SHAPE_TET,
    [75] = FEM_SHAPE_LINE,     [76] = FEM_SHAPE_TRIANGLE, [77] = FEM_SHAPE_QUAD,
    [78] = FEM_SHAPE_TET};

fem_vtk_number fem_vtk_number_type(const char *name)
{
    static const struct {
        const char *xml, *legacy;
        fem_vtk_number number;
    } types[] = {{"Int8", "char", {'s', 1}},      {"UInt8", "unsigned_char", {'u', 1}},
                 {"Int16", "short", {'s', 2}},    {"UInt16", "unsigned_short", {'u', 2}},
                 {"Int32", "int", {'s', 4}},      {"UInt32", "unsigned_int", {'u', 4}},
                 {"Int64", "long", {'s', 8}},     {"UInt64", "unsigned_long", {'u', 8}},
                 {"Float32", "float", {'f', 4}},  {"Float64", "double", {'f', 8}},
                 {"Int32", "vtkIdType", {'s', 4}}};
    if (fem_word_starts(name, "vtktype"))
        name += strlen("vtktype");
    for (size_t i = 0; i < FEM_COUNT(types); i++)
        if (fem_word_is(name, types[i].xml) || fem_word_is(name, types[i].legacy))
            return types[i].number;
    return (fem_vtk_number){0};
}

void fem_vtk_add_points(fem_elements *elements, const fem_vtk_array *coordinates)
{
    for (size_t n = 0; n < coordinates->count / 3; n++) {
        const double *p = coordinates->items + 3 * n;
        fem_elements_add_node(elements, n, fem_vec(p[0], p[1], p[2]));
    }
}

static fem_status add_cell(fem_elements *elements, double type, uint64_t label,
                           const fem_file_labels *nodes, fem_input *in)
{
    bool listed = type >= 0 && type < (double)(size_t)FEM_COUNT(SHAPES);
    fem_shape shape = listed ? SHAPES[(size_t)type] : FEM_SHAPE_OTHER;
    const uint64_t *n = nodes->items;
    if (shape == FEM_SHAPE_OTHER || nodes->count < fem_shape_corners(shape) ||
        (type == VERTEX && nodes->count > 1))
        return fem_input_fail_file(in,
                                   "cell %" PRIu64 " is of type %g with %zu nodes: " FEM_TETS_ONLY,
                                   label, type, nodes->count);
    if (type == FEM_VTK_STRIP) {
        for (size_t i = 0; i + 2 < nodes->count; i++)
            fem_elements_add(elements, FEM_SHAPE_TRIANGLE, label,
                             (uint64_t[]){n[i + i % 2], n[i + 1 - i % 2], n[i + 2]}, 3);
    } else if (type == PIXEL && nodes->count >= 4) {
        fem_elements_add(elements, shape, label, (uint64_t[]){n[0], n[1], n[3], n[2]}, 4);
    } else {
        fem_elements_add(elements, shape, label, n,
                         type == QUADRATIC_POLYGON ? nodes->count / 2 : nodes->count);
    }
    return FEM_OK;
}

static fem_status gather_nodes(fem_file_labels *nodes, const fem_vtk_cells *cells, size_t cell,
                               uint64_t label, fem_input *in)
{
    double first = cell > 0 ? cells->ends.items[cell - 1] : 0, end = cells->ends.items[cell];
    if (end < first || end > (double)cells->connectivity.count)
        return fem_input_fail_file(in, "cell %" PRIu64 " runs past the end of the list", label);
    nodes->count = 0;
    for (size_t i = (size_t)first; i < (size_t)end; i++) {
        uint64_t node;
        if (fem_input_to_whole(in, &node, cells->connectivity.items[i]) != FEM_OK)
            return fem_input_fail_file(in, "cell %" PRIu64 " uses node %g, which is no index",
                                       label, cells->connectivity.items[i]);
        FEM_PUSH(*nodes, node);
    }
    return FEM_OK;
}

fem_status fem_vtk_add_cells(fem_elements *elements, const fem_vtk_cells *cells,
                             uint64_t first_label, fem_input *in)
{
    size_t count = cells->ends.count;
    if (!cells->type && cells->types.count != count)
        return fem_input_fail_file(in, "there are %zu cells but %zu cell types", count,
                                   cells->types.count);
    fem_file_labels nodes = {0};
    fem_status status = FEM_OK;
    for (size_t c = 0; c < count && status == FEM_OK; c++) {
        status = gather_nodes(&nodes, cells, c, first_label + c, in);
        if (status == FEM_OK)
            status = add_cell(elements, cells->type ? cells->type : cells->types.items[c],
                              first_label + c, &nodes, in);
        if (cells->fill.count == count)
            FEM_PUSH(elements->fills, (fem_tet_fill){first_label + c, cells->fill.items[c]});
    }
    free(nodes.items);
    return status;
}

void fem_vtk_cells_free(fem_vtk_cells *cells)
{
    free(cells->connectivity.items);
    free(cells->ends.items);
    free(cells->types.items);
    free(cells->fill.items);
    *cells = (fem_vtk_cells){0};
}
