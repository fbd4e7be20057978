/* Gmsh's .msh, versions 2, 4.0 and 4.1, as text or binary. */
#include "import/volume/volume.h"

#include <inttypes.h>
#include <strings.h>

/* By Gmsh's number for the type of an element. */
static const struct {
    uint8_t nodes;
    char kind; /* a tet, another solid, or of lower dimension */
} TYPES[] = {{0, 0},    {2, 'l'},  {3, 'l'},  {4, 'l'},  {4, 't'},  {8, 's'},  {6, 's'},
             {5, 's'},  {3, 'l'},  {6, 'l'},  {9, 'l'},  {10, 't'}, {27, 's'}, {18, 's'},
             {14, 's'}, {1, 'l'},  {8, 'l'},  {20, 's'}, {15, 's'}, {13, 's'}, {9, 'l'},
             {10, 'l'}, {12, 'l'}, {15, 'l'}, {15, 'l'}, {21, 'l'}, {4, 'l'},  {5, 'l'},
             {6, 'l'},  {20, 't'}, {35, 't'}, {56, 't'}};

enum { INT = 4, SIZE = 8 }; /* bytes in a binary file */

typedef struct {
    raw_tets *raw;
    fem_lines *lines;
    double version;
    bool binary;
    fem_error *err;
} msh_reader;

static fem_status read_value(msh_reader *r, double *value, char kind, size_t size)
{
    if (!r->binary)
        return fem_lines_number(r->lines, value, r->err);
    if (!fem_lines_binary(r->lines, value, kind, size, false) || !isfinite(*value))
        return fem_fail(r->err, FEM_BAD_INPUT, "%s is cut short or damaged", r->lines->name);
    return FEM_OK;
}

static fem_status read_label(msh_reader *r, uint64_t *label, size_t size)
{
    double value;
    FEM_TRY(read_value(r, &value, 's', size));
    return to_whole(label, value, r->lines, r->err);
}

static fem_status skip(msh_reader *r, uint64_t count, char kind, size_t size)
{
    double value;
    for (uint64_t i = 0; i < count; i++)
        FEM_TRY(read_value(r, &value, kind, size));
    return FEM_OK;
}

static fem_status read_node_label(msh_reader *r, size_t size)
{
    uint64_t label;
    FEM_TRY(read_label(r, &label, size));
    FEM_PUSH(r->raw->node_labels, label);
    return FEM_OK;
}

static fem_status read_position(msh_reader *r, uint64_t parameter_count)
{
    fem_vec3 position;
    for (int i = 0; i < 3; i++)
        FEM_TRY(read_value(r, &position.at[i], 'f', sizeof(double)));
    FEM_PUSH(r->raw->nodes, position);
    return skip(r, parameter_count, 'f', sizeof(double));
}

static fem_status read_element(msh_reader *r, uint64_t label, uint64_t type, size_t size)
{
    if (type >= FEM_COUNT(TYPES) || !TYPES[type].kind || TYPES[type].kind == 's')
        return fem_fail(r->err, FEM_BAD_INPUT,
                        "%s: element %" PRIu64 " is of type %" PRIu64 ": mesh with tetrahedra only",
                        r->lines->name, label, type);
    bool is_tet = TYPES[type].kind == 't';
    for (unsigned i = 0; i < TYPES[type].nodes; i++) {
        uint64_t node;
        FEM_TRY(read_label(r, &node, size));
        if (is_tet && i < 4)
            FEM_PUSH(r->raw->corners, node);
    }
    if (is_tet)
        FEM_PUSH(r->raw->tet_labels, label);
    r->raw->curved |= is_tet && TYPES[type].nodes > 4;
    return FEM_OK;
}

static fem_status read_nodes_2(msh_reader *r)
{
    uint64_t count;
    FEM_TRY(read_whole(&count, r->lines, r->err));
    for (uint64_t n = 0; n < count; n++) {
        FEM_TRY(read_node_label(r, INT));
        FEM_TRY(read_position(r, 0));
    }
    return FEM_OK;
}

static fem_status read_elements_2(msh_reader *r)
{
    uint64_t count, label, type = 0, tag_count = 0, left_in_block = 0;
    FEM_TRY(read_whole(&count, r->lines, r->err));
    for (uint64_t e = 0; e < count; e++, left_in_block--) {
        if (r->binary && left_in_block == 0) {
            FEM_TRY(read_label(r, &type, INT));
            FEM_TRY(read_label(r, &left_in_block, INT));
            FEM_TRY(read_label(r, &tag_count, INT));
        }
        FEM_TRY(read_label(r, &label, INT));
        if (!r->binary) {
            FEM_TRY(read_label(r, &type, INT));
            FEM_TRY(read_label(r, &tag_count, INT));
        }
        FEM_TRY(skip(r, tag_count, 's', INT));
        FEM_TRY(read_element(r, label, type, INT));
    }
    return FEM_OK;
}

static bool is_4_0(const msh_reader *r)
{
    return r->version < 4.05;
}

static fem_status read_node_block(msh_reader *r, uint64_t count, uint64_t parameter_count)
{
    for (uint64_t n = 0; n < count && !is_4_0(r); n++)
        FEM_TRY(read_node_label(r, SIZE));
    for (uint64_t n = 0; n < count; n++) {
        if (is_4_0(r))
            FEM_TRY(read_node_label(r, INT));
        FEM_TRY(read_position(r, parameter_count));
    }
    return FEM_OK;
}

static fem_status read_element_block(msh_reader *r, uint64_t count, uint64_t type)
{
    size_t size = is_4_0(r) ? INT : SIZE;
    for (uint64_t e = 0, label; e < count; e++) {
        FEM_TRY(read_label(r, &label, size));
        FEM_TRY(read_element(r, label, type, size));
    }
    return FEM_OK;
}

static fem_status read_blocks(msh_reader *r, bool of_nodes)
{
    uint64_t block_count, entity[2], kind, count;
    FEM_TRY(read_label(r, &block_count, SIZE));
    FEM_TRY(skip(r, is_4_0(r) ? 1 : 3, 'u', SIZE));
    for (uint64_t b = 0; b < block_count; b++) {
        FEM_TRY(read_label(r, &entity[0], INT));
        FEM_TRY(read_label(r, &entity[1], INT));
        FEM_TRY(read_label(r, &kind, INT));
        FEM_TRY(read_label(r, &count, SIZE));
        uint64_t dimension = entity[is_4_0(r)];
        FEM_TRY(of_nodes ? read_node_block(r, count, kind ? dimension : 0)
                         : read_element_block(r, count, kind));
    }
    return FEM_OK;
}

static fem_status read_format(msh_reader *r)
{
    double binary, one = 1;
    FEM_TRY(fem_lines_number(r->lines, &r->version, r->err));
    FEM_TRY(fem_lines_number(r->lines, &binary, r->err));
    r->binary = binary != 0;
    if (r->binary)
        FEM_TRY(read_value(r, &one, 's', INT));
    if (r->version < 2 || r->version >= 5 || floor(r->version) == 3 || one != 1)
        return fem_lines_fail(r->lines, r->err,
                              "cannot read this kind of MSH %g: save it as version 2 or 4 text",
                              r->version);
    return FEM_OK;
}

fem_status read_msh_file(raw_tets *raw, fem_lines *lines, fem_error *err)
{
    msh_reader r = {.raw = raw, .lines = lines, .err = err};
    while (fem_lines_next(lines)) {
        const char *word = fem_lines_word(lines);
        if (word && strcasecmp(word, "$MeshFormat") == 0)
            FEM_TRY(read_format(&r));
        else if (word && r.version > 0 && strcasecmp(word, "$Nodes") == 0)
            FEM_TRY(r.version < 4 ? read_nodes_2(&r) : read_blocks(&r, true));
        else if (word && r.version > 0 && strcasecmp(word, "$Elements") == 0)
            FEM_TRY(r.version < 4 ? read_elements_2(&r) : read_blocks(&r, false));
    }
    if (r.version == 0)
        return fem_fail(err, FEM_BAD_INPUT, "%s has no $MeshFormat: save it as MSH version 2 or 4",
                        lines->name);
    return FEM_OK;
}
