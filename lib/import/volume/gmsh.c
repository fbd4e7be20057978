/* Gmsh's .msh, versions 1, 2, 4.0 and 4.1, as text or binary. */
#include "import/volume/input.h"
#include "import/volume/sets.h"

#include <inttypes.h>
#include <string.h>

enum { INT = 4, MAX_NODES = 56 };

/* By Gmsh's number for the type of an element. */
static const struct {
    fem_shape shape;
    uint8_t nodes;
} TYPES[] = {[15] = {FEM_SHAPE_LINE, 1},       [1] = {FEM_SHAPE_LINE, 2},
             [8] = {FEM_SHAPE_LINE, 3},        [26] = {FEM_SHAPE_LINE, 4},
             [27] = {FEM_SHAPE_LINE, 5},       [28] = {FEM_SHAPE_LINE, 6},
             [2] = {FEM_SHAPE_TRIANGLE, 3},    [9] = {FEM_SHAPE_TRIANGLE, 6},
             [20] = {FEM_SHAPE_TRIANGLE, 9},   [21] = {FEM_SHAPE_TRIANGLE, 10},
             [22] = {FEM_SHAPE_TRIANGLE, 12},  [23] = {FEM_SHAPE_TRIANGLE, 15},
             [24] = {FEM_SHAPE_TRIANGLE, 15},  [25] = {FEM_SHAPE_TRIANGLE, 21},
             [3] = {FEM_SHAPE_QUAD, 4},        [16] = {FEM_SHAPE_QUAD, 8},
             [10] = {FEM_SHAPE_QUAD, 9},       [36] = {FEM_SHAPE_QUAD, 16},
             [4] = {FEM_SHAPE_TET, 4},         [11] = {FEM_SHAPE_TET, 10},
             [29] = {FEM_SHAPE_TET, 20},       [30] = {FEM_SHAPE_TET, 35},
             [31] = {FEM_SHAPE_TET, MAX_NODES}};

typedef struct {
    fem_elements *elements;
    fem_input *in;
    double version;
    bool binary, big_endian;
    size_t size;    /* the bytes of a size_t in a binary file */
    uint64_t count; /* as the section that was read last states it */

    /* Physical groups. Both maps are by dimension and tag. */
    fem_map named;       /* the set of each group that has a name */
    fem_map entities;    /* where an entity's groups start in `tags` */
    fem_indices tags;    /* runs that each end with 0 */
    const uint32_t *run; /* that of the elements that are being read, or NULL */
    uint32_t own[2];     /* before version 4, that of one element */
} gmsh_reader;

static fem_status read_value(gmsh_reader *r, double *value, char kind, size_t size)
{
    if (!r->binary)
        return fem_lines_number(&r->in->lines, value, r->in->err);
    if (!fem_lines_binary(&r->in->lines, value, kind, size, r->big_endian) || !isfinite(*value))
        return fem_input_fail_file(r->in, "the file is cut short or damaged");
    return FEM_OK;
}

static fem_status read_label(gmsh_reader *r, uint64_t *label, size_t size)
{
    double value;
    FEM_TRY(read_value(r, &value, 's', size));
    return fem_input_to_whole(r->in, label, value);
}

static fem_status skip(gmsh_reader *r, uint64_t count, char kind, size_t size)
{
    double value;
    for (uint64_t i = 0; i < count; i++)
        FEM_TRY(read_value(r, &value, kind, size));
    return FEM_OK;
}

static fem_status read_node_label(gmsh_reader *r, size_t size)
{
    uint64_t label;
    FEM_TRY(read_label(r, &label, size));
    FEM_PUSH(r->elements->node_labels, label);
    return FEM_OK;
}

static fem_status read_position(gmsh_reader *r, uint64_t parameter_count)
{
    fem_vec3 position;
    for (int i = 0; i < 3; i++)
        FEM_TRY(read_value(r, &position.at[i], 'f', sizeof(double)));
    FEM_PUSH(r->elements->nodes, position);
    return skip(r, parameter_count, 'f', sizeof(double));
}

static void add_to_groups(gmsh_reader *r, fem_shape shape, const uint64_t *nodes, size_t count)
{
    size_t corners = shape == FEM_SHAPE_LINE ? FEM_MIN(count, 2) : fem_shape_corners(shape);
    uint32_t dimension = shape == FEM_SHAPE_QUAD ? 2 : (uint32_t)corners - 1;
    for (const uint32_t *tag = r->run; tag && *tag; tag++) {
        uint32_t *set = fem_map_at(&r->named, fem_pair_key(dimension, *tag));
        if (*set == FEM_NONE)
            *set = fem_file_set_numbered(&r->elements->sets, dimension, *tag);
        fem_file_set_add(&r->elements->sets, *set, shape, nodes, corners);
    }
}

/* A negative tag only turns its group round. */
static fem_status read_tag(gmsh_reader *r, uint32_t *tag)
{
    double value;
    FEM_TRY(read_value(r, &value, 's', INT));
    *tag = (uint32_t)fem_min(fabs(value), UINT32_MAX);
    return FEM_OK;
}

/* It is text even in a binary file, and a name may hold a #. */
static void read_names(gmsh_reader *r)
{
    fem_lines *lines = &r->in->lines;
    while (fem_lines_next_raw(lines) && lines->line.items[0] != '$') {
        char *end, *open = strchr(lines->line.items, '"'), *close = strrchr(lines->line.items, '"');
        uint32_t dimension = (uint32_t)strtoul(lines->line.items, &end, 10);
        if (!open || close <= open + 1)
            continue;
        *close = '\0';
        *fem_map_at(&r->named, fem_pair_key(dimension, (uint32_t)strtoul(end, NULL, 10))) =
            fem_file_set_named(&r->elements->sets, open + 1);
    }
    fem_input_skip_line(r->in);
}

static fem_status read_element(gmsh_reader *r, uint64_t label, uint64_t type, size_t size)
{
    if (type >= FEM_COUNT(TYPES) || TYPES[type].shape == FEM_SHAPE_OTHER)
        return fem_input_fail_file(
            r->in, "element %" PRIu64 " is of type %" PRIu64 ": " FEM_TETS_ONLY, label, type);
    uint64_t nodes[MAX_NODES] = {0};
    for (size_t i = 0; i < TYPES[type].nodes; i++)
        FEM_TRY(read_label(r, &nodes[i], size));
    fem_elements_add(r->elements, TYPES[type].shape, label, nodes, TYPES[type].nodes);
    add_to_groups(r, TYPES[type].shape, nodes, TYPES[type].nodes);
    return FEM_OK;
}

/* A parametric node goes on with its entity's dimension and tag, and its place on a curve or a
 * surface. */
static fem_status read_node_list(gmsh_reader *r, bool parametric)
{
    FEM_TRY(fem_input_whole(r->in, &r->count));
    for (uint64_t n = 0, dimension; n < r->count; n++) {
        FEM_TRY(read_node_label(r, INT));
        FEM_TRY(read_position(r, 0));
        if (r->version < 2) { /* where the section's name does not tell */
            fem_input_skip_line(r->in);
        } else if (parametric) {
            FEM_TRY(read_label(r, &dimension, INT));
            FEM_TRY(skip(r, 1, 's', INT));
            FEM_TRY(skip(r, dimension < 3 ? dimension : 0, 'f', sizeof(double)));
        }
    }
    return FEM_OK;
}

static fem_status read_element_list(gmsh_reader *r)
{
    /* Version 1 has two regions and the number of nodes in place of tags. */
    uint64_t label, type = 0, tag_count = 3, left_in_block = 0;
    FEM_TRY(fem_input_whole(r->in, &r->count));
    for (uint64_t e = 0; e < r->count; e++, left_in_block--) {
        if (r->binary && left_in_block == 0) {
            FEM_TRY(read_label(r, &type, INT));
            FEM_TRY(read_label(r, &left_in_block, INT));
            FEM_TRY(read_label(r, &tag_count, INT));
        }
        FEM_TRY(read_label(r, &label, INT));
        if (!r->binary)
            FEM_TRY(read_label(r, &type, INT));
        if (!r->binary && r->version >= 2)
            FEM_TRY(read_label(r, &tag_count, INT));
        if (tag_count > 0)
            FEM_TRY(read_tag(r, &r->own[0]));
        r->run = tag_count > 0 ? r->own : NULL;
        FEM_TRY(skip(r, tag_count - (tag_count > 0), 's', INT));
        FEM_TRY(read_element(r, label, type, INT));
    }
    return FEM_OK;
}

static bool is_4_0(const gmsh_reader *r)
{
    return r->version < 4.05;
}

static fem_status read_entity(gmsh_reader *r, uint32_t dimension, bool is_partition)
{
    uint32_t tag;
    uint64_t count;
    FEM_TRY(read_tag(r, &tag));
    *fem_map_at(&r->entities, fem_pair_key(dimension, tag)) = (uint32_t)r->tags.count;
    if (is_partition) { /* its parent, and its partitions */
        FEM_TRY(skip(r, 2, 's', INT));
        FEM_TRY(read_label(r, &count, r->size));
        FEM_TRY(skip(r, count, 's', INT));
    }
    FEM_TRY(skip(r, dimension == 0 && !is_4_0(r) ? 3 : 6, 'f', sizeof(double)));
    FEM_TRY(read_label(r, &count, r->size));
    for (uint64_t i = 0; i < count; i++) {
        FEM_TRY(read_tag(r, &tag));
        FEM_PUSH(r->tags, tag);
    }
    FEM_PUSH(r->tags, 0);
    if (dimension == 0)
        return FEM_OK;
    FEM_TRY(read_label(r, &count, r->size));
    return skip(r, count, 's', INT);
}

static fem_status read_entities(gmsh_reader *r, bool of_partitions)
{
    uint64_t counts[4];
    if (of_partitions) { /* how many there are, and the ghosts */
        FEM_TRY(skip(r, 1, 'u', r->size));
        FEM_TRY(read_label(r, &counts[0], r->size));
        FEM_TRY(skip(r, 2 * counts[0], 's', INT));
    }
    for (int dimension = 0; dimension < 4; dimension++)
        FEM_TRY(read_label(r, &counts[dimension], r->size));
    for (uint32_t dimension = 0; dimension < 4; dimension++)
        for (uint64_t i = 0; i < counts[dimension]; i++)
            FEM_TRY(read_entity(r, dimension, of_partitions));
    return FEM_OK;
}

/* Only the groups depend on them, so a mesh is read without any that cannot be. */
static void try_entities(gmsh_reader *r, bool of_partitions)
{
    size_t next = r->in->lines.next, number = r->in->lines.number;
    if (read_entities(r, of_partitions) == FEM_OK)
        return;
    fem_map_free(&r->entities);
    r->entities = (fem_map){0};
    r->in->lines.next = next;
    r->in->lines.number = number;
    fem_text_add(r->in->notes, "left out the physical groups, whose entities cannot be read\n");
}

static fem_status read_node_block(gmsh_reader *r, uint64_t count, uint64_t parameter_count)
{
    for (uint64_t n = 0; n < count && !is_4_0(r); n++)
        FEM_TRY(read_node_label(r, r->size));
    for (uint64_t n = 0; n < count; n++) {
        if (is_4_0(r))
            FEM_TRY(read_node_label(r, INT));
        FEM_TRY(read_position(r, parameter_count));
    }
    return FEM_OK;
}

static fem_status read_element_block(gmsh_reader *r, uint64_t count, uint64_t type)
{
    size_t size = is_4_0(r) ? INT : r->size;
    for (uint64_t e = 0, label; e < count; e++) {
        FEM_TRY(read_label(r, &label, size));
        FEM_TRY(read_element(r, label, type, size));
    }
    return FEM_OK;
}

static fem_status read_blocks(gmsh_reader *r, bool of_nodes)
{
    uint64_t block_count, entity[2], kind;
    FEM_TRY(read_label(r, &block_count, r->size));
    FEM_TRY(skip(r, is_4_0(r) ? 1 : 3, 'u', r->size));
    for (uint64_t b = 0; b < block_count; b++) {
        FEM_TRY(read_label(r, &entity[0], INT));
        FEM_TRY(read_label(r, &entity[1], INT));
        FEM_TRY(read_label(r, &kind, INT));
        FEM_TRY(read_label(r, &r->count, r->size));
        uint64_t dimension = entity[is_4_0(r)];
        uint32_t start = fem_map_get(
            &r->entities, fem_pair_key((uint32_t)dimension, (uint32_t)entity[!is_4_0(r)]));
        r->run = start == FEM_NONE ? NULL : r->tags.items + start;
        FEM_TRY(of_nodes ? read_node_block(r, r->count, kind ? dimension : 0)
                         : read_element_block(r, r->count, kind));
    }
    return FEM_OK;
}

/* A count and that many numbers, which are text even in a binary file. Keeps the first three. */
static fem_status read_tags(gmsh_reader *r, double tags[3])
{
    uint64_t count;
    double spare;
    FEM_TRY(fem_input_whole(r->in, &count));
    for (uint64_t i = 0; i < count; i++)
        FEM_TRY(fem_lines_number(&r->in->lines, i < 3 ? &tags[i] : &spare, r->in->err));
    return FEM_OK;
}

/* Reads the data named "fill", and no other. */
static fem_status read_element_data(gmsh_reader *r)
{
    uint64_t name_count, count;
    FEM_TRY(fem_input_whole(r->in, &name_count));
    if (name_count == 0 || !fem_lines_next(&r->in->lines) ||
        !fem_word_is(r->in->lines.line.items, "\"fill\""))
        return FEM_OK;
    while (name_count > 1 && fem_lines_next(&r->in->lines))
        name_count--;
    fem_input_skip_line(r->in);
    double times[3], layout[3] = {0}; /* step, components, rows */
    FEM_TRY(read_tags(r, times));
    FEM_TRY(read_tags(r, layout));
    FEM_TRY(fem_input_to_whole(r->in, &count, layout[2]));
    for (uint64_t i = 0; i < count && layout[1] == 1; i++) {
        fem_tet_fill fill;
        FEM_TRY(read_label(r, &fill.label, INT));
        FEM_TRY(read_value(r, &fill.share, 'f', sizeof(double)));
        FEM_PUSH(r->elements->fills, fill);
    }
    return FEM_OK;
}

static fem_status read_format(gmsh_reader *r)
{
    double binary, size = 8, one = 1;
    FEM_TRY(fem_lines_number(&r->in->lines, &r->version, r->in->err));
    FEM_TRY(fem_lines_number(&r->in->lines, &binary, r->in->err));
    r->binary = binary != 0;
    r->big_endian = false;
    if (r->binary) {
        FEM_TRY(fem_lines_number(&r->in->lines, &size, r->in->err));
        FEM_TRY(read_value(r, &one, 's', INT));
    }
    r->big_endian = one == 1 << 24;
    r->size = size == 4 ? 4 : 8;
    if (r->version < 2 || r->version >= 5 || floor(r->version) == 3 || (one != 1 && !r->big_endian))
        return fem_input_fail(r->in, "cannot read this kind of MSH %g: save it as version 2 or 4",
                              r->version);
    return FEM_OK;
}

static fem_status read_section(gmsh_reader *r, const char *name)
{
    if (fem_word_is(name, "$MeshFormat"))
        return read_format(r);
    if (r->version == 0 && fem_word_is(name, "$NOD"))
        r->version = 1;
    if (r->version == 0)
        return FEM_OK;
    if (fem_word_is(name, "$PhysicalNames")) {
        read_names(r);
        return FEM_OK;
    }
    if (r->version >= 4 && (fem_word_is(name, "$Entities") ||
                            (!is_4_0(r) && fem_word_is(name, "$PartitionedEntities")))) {
        try_entities(r, !fem_word_is(name, "$Entities"));
        return FEM_OK;
    }
    if (fem_word_is(name, "$ElementData"))
        return read_element_data(r);
    if (fem_word_is(name, r->version < 2 ? "$NOD" : "$Nodes"))
        FEM_TRY(r->version < 4 ? read_node_list(r, false) : read_blocks(r, true));
    else if (fem_word_is(name, r->version < 2 ? "$ELM" : "$Elements"))
        FEM_TRY(r->version < 4 ? read_element_list(r) : read_blocks(r, false));
    else if (fem_word_is(name, "$ParametricNodes"))
        FEM_TRY(read_node_list(r, true));
    else
        return FEM_OK;
    const char *end = fem_input_word(r->in);
    FEM_TRY(fem_input_check_end(r->in, end, r->count));
    if (end && !fem_word_starts(end, "$End"))
        return fem_input_fail(r->in, "expected the end of the section, found '%.40s'", end);
    return FEM_OK;
}

fem_status fem_read_gmsh(fem_elements *elements, fem_input *in)
{
    gmsh_reader r = {.elements = elements, .in = in};
    fem_status status = FEM_OK;
    while (status == FEM_OK && fem_input_next(in))
        status = read_section(&r, fem_lines_word(&in->lines));
    fem_map_free(&r.named);
    fem_map_free(&r.entities);
    free(r.tags.items);
    FEM_TRY(status);
    if (r.version == 0)
        return fem_input_fail_file(in, "found neither $MeshFormat nor $NOD: expected a Gmsh file");
    return fem_input_resolve(in, elements);
}
