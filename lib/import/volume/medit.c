/* Medit's .mesh, as text: keywords, each with a count and that many rows. Nodes count from 1. */
#include "import/volume/input.h"
#include "import/volume/sets.h"

enum { MAX_NODES = 35 };

typedef struct {
    const char *keyword;
    fem_shape shape;
    size_t nodes;
} element_type;

static const element_type TYPES[] = {
    {"Triangles", FEM_SHAPE_TRIANGLE, 3},  {"TrianglesP2", FEM_SHAPE_TRIANGLE, 6},
    {"Quadrilaterals", FEM_SHAPE_QUAD, 4}, {"QuadrilateralsQ2", FEM_SHAPE_QUAD, 9},
    {"Tetrahedra", FEM_SHAPE_TET, 4},      {"TetrahedraP2", FEM_SHAPE_TET, 10},
    {"TetrahedraP3", FEM_SHAPE_TET, 20},   {"TetrahedraP4", FEM_SHAPE_TET, MAX_NODES},
    {"Hexahedra", FEM_SHAPE_OTHER, 0},     {"HexahedraQ2", FEM_SHAPE_OTHER, 0},
    {"Hexaedra", FEM_SHAPE_OTHER, 0},      {"Pentahedra", FEM_SHAPE_OTHER, 0},
    {"Prisms", FEM_SHAPE_OTHER, 0},        {"PrismsP2", FEM_SHAPE_OTHER, 0},
    {"Pyramids", FEM_SHAPE_OTHER, 0},      {"PyramidsP2", FEM_SHAPE_OTHER, 0},
    {"Polyhedra", FEM_SHAPE_OTHER, 0},     {"Edges", FEM_SHAPE_LINE, 2},
    {"EdgesP2", FEM_SHAPE_LINE, 3}};

static const element_type *find_type(const char *keyword)
{
    for (size_t i = 0; i < FEM_COUNT(TYPES); i++)
        if (fem_word_is(keyword, TYPES[i].keyword))
            return &TYPES[i];
    return NULL;
}

/* Every row ends with the number of its set, or 0 for none, which becomes FEM_NONE. */
static fem_status read_reference(uint32_t *set, fem_elements *elements, fem_input *in,
                                 size_t dimension)
{
    double reference;
    FEM_TRY(fem_lines_number(&in->lines, &reference, in->err));
    *set = fabs(reference) >= 1 && fabs(reference) < 1e15
               ? fem_file_set_numbered(&elements->sets, dimension, (int64_t)reference)
               : FEM_NONE;
    return FEM_OK;
}

static fem_status read_vertices(fem_elements *elements, fem_input *in, uint64_t count,
                                uint64_t dimension)
{
    if (dimension != 2 && dimension != 3)
        return fem_input_fail(in, "expected a Dimension of 2 or 3 before the vertices");
    for (uint64_t n = 0; n < count; n++) {
        fem_vec3 position = {0};
        for (uint64_t i = 0; i < dimension; i++)
            FEM_TRY(fem_lines_number(&in->lines, &position.at[i], in->err));
        uint32_t set;
        FEM_TRY(read_reference(&set, elements, in, 0));
        fem_elements_add_node(elements, n + 1, position);
        if (set != FEM_NONE)
            fem_file_set_add_node(&elements->sets, set, n + 1);
    }
    return FEM_OK;
}

/* Gmsh lists elements of a higher order under the keyword of the first, so the length of a row's
 * line tells how many nodes it has. The first of them has been read. */
static size_t nodes_in_row(const fem_lines *lines, const element_type *type)
{
    size_t count = 0; /* one node fewer, and the reference */
    for (size_t at = lines->column; at < lines->line.count; at++)
        count += lines->line.items[at] != ' ' &&
                 (at == lines->column || lines->line.items[at - 1] == ' ');
    if (type->shape == FEM_SHAPE_LINE)
        return count > 2 && count <= 6 ? count : type->nodes;
    bool higher = type->shape == FEM_SHAPE_TET    ? count == 10 || count == 20 || count == MAX_NODES
                  : type->shape == FEM_SHAPE_QUAD ? count == 8 || count == 9 || count == 16
                                                  : count == 6 || count == 10 || count == 15;
    return higher && type->nodes == fem_shape_corners(type->shape) ? count : type->nodes;
}

static fem_status read_elements(fem_elements *elements, fem_input *in, uint64_t count,
                                const element_type *type)
{
    if (count > 0 && type->shape == FEM_SHAPE_OTHER)
        return fem_input_fail(in, "there are %s: " FEM_TETS_ONLY, type->keyword);
    size_t width = 0;
    for (uint64_t e = 0; e < count; e++) {
        uint64_t nodes[MAX_NODES] = {0};
        FEM_TRY(fem_input_whole(in, &nodes[0]));
        width = e == 0 ? nodes_in_row(&in->lines, type) : width;
        for (size_t i = 1; i < width; i++)
            FEM_TRY(fem_input_whole(in, &nodes[i]));
        uint32_t set;
        size_t corners = FEM_MAX(fem_shape_corners(type->shape), 2);
        FEM_TRY(
            read_reference(&set, elements, in, type->shape == FEM_SHAPE_QUAD ? 2 : corners - 1));
        fem_elements_add(elements, type->shape, e + 1, nodes, width);
        if (set != FEM_NONE)
            fem_file_set_add(&elements->sets, set, type->shape, nodes, corners);
    }
    return FEM_OK;
}

fem_status fem_read_medit(fem_elements *elements, fem_input *in)
{
    uint64_t dimension = 3, count;
    const char *word = fem_input_word(in);
    while (word && !fem_word_is(word, "End")) {
        const element_type *type = find_type(word);
        if (type || fem_word_is(word, "Vertices")) {
            FEM_TRY(fem_input_whole(in, &count));
            FEM_TRY(type ? read_elements(elements, in, count, type)
                         : read_vertices(elements, in, count, dimension));
            word = fem_input_word(in);
            FEM_TRY(fem_input_check_end(in, word, count));
        } else {
            if (fem_word_is(word, "Dimension"))
                FEM_TRY(fem_input_whole(in, &dimension));
            word = fem_input_word(in);
        }
    }
    return fem_input_resolve(in, elements);
}
