/* VTK's XML files: an unstructured grid (.vtu) or polygons (.vtp), in one piece or several. */
#include "import/volume/vtk_binary.h"

#include "geometry/weld.h"

#include <expat.h>
#include <stdio.h>
#include <string.h>

enum { CHUNK = 1 << 20, MAX_CORNERS = 10 * FEM_MAX_TETS };

/* No two points or cells of a mesh are equal, so each takes a byte or more however it is
 * compressed. This bounds the memory that a small file can claim. */
enum { MAX_NUMBERS_PER_BYTE = 32 };

/* The arrays that are read. The offsets of a list of cells follow its connectivity. */
enum { POINTS, CELLS, CELL_ENDS, POLYS, POLY_ENDS, STRIPS, STRIP_ENDS, TYPES, FILL, ARRAY_COUNT };

static const struct {
    const char *parent, *name;
    const char *counted_by; /* an attribute of the piece */
} ARRAYS[ARRAY_COUNT] = {
    {"Points", NULL, "NumberOfPoints"},      {"Cells", "connectivity", NULL},
    {"Cells", "offsets", "NumberOfCells"},   {"Polys", "connectivity", NULL},
    {"Polys", "offsets", "NumberOfPolys"},   {"Strips", "connectivity", NULL},
    {"Strips", "offsets", "NumberOfStrips"}, {"Cells", "types", "NumberOfCells"},
    {"CellData", "fill", "NumberOfCells"}};

typedef struct {
    enum { ABSENT, ASCII, INLINE, APPENDED } format;
    fem_vtk_number type;
    size_t count, offset, line;
    fem_text text;
} data_array;

typedef struct {
    data_array arrays[ARRAY_COUNT];
} piece;

typedef struct {
    fem_input *in;
    XML_Parser parser;
    fem_status status;
    const char *start, *end, *appended; /* of the text; `appended` follows <AppendedData> */
    fem_vtk_encoding encoding;
    bool appended_raw, packed_otherwise;
    FEM_LIST(piece) pieces;
    size_t depth, item_count, number_count;
    char parent[16];  /* the element in a piece that is open */
    data_array *open; /* takes the text */
} xml_reader;

enum { FILE_DEPTH = 1, PIECE_DEPTH = 3, PARENT_DEPTH, ARRAY_DEPTH };

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    return NULL;
}

/* 0 if it is absent. */
static fem_status whole_attribute(xml_reader *r, size_t *whole, const char **attributes,
                                  const char *name)
{
    const char *text = name ? attribute(attributes, name) : NULL;
    char *end = NULL;
    uint64_t value;
    double number = text ? strtod(text, &end) : 0;
    if (end && (end == text || end[strspn(end, " ")]))
        return fem_input_fail(r->in, "%s is '%.40s', expected a whole number", name, text);
    FEM_TRY(fem_input_to_whole(r->in, &value, number));
    *whole = (size_t)value;
    return FEM_OK;
}

static fem_status start_file(xml_reader *r, const char *name, const char **attributes)
{
    const char *type = attribute(attributes, "type"),
               *compressor = attribute(attributes, "compressor");
    if (!fem_word_is(name, "VTKFile") ||
        !(fem_word_is(type, "UnstructuredGrid") || fem_word_is(type, "PolyData")))
        return fem_input_fail(r->in, "this is %.40s, expected a VTK UnstructuredGrid or PolyData",
                              type ? type : name);
    r->encoding = (fem_vtk_encoding){
        .header_size = fem_word_is(attribute(attributes, "header_type"), "UInt64") ? 8 : 4,
        .big_endian = fem_word_is(attribute(attributes, "byte_order"), "BigEndian"),
        .compressed = compressor && compressor[0]};
    r->packed_otherwise =
        r->encoding.compressed && !fem_word_is(compressor, "vtkZLibDataCompressor");
    return FEM_OK;
}

static fem_status start_piece(xml_reader *r, const char **attributes)
{
    piece p = {0};
    for (size_t a = 0; a < ARRAY_COUNT; a++)
        FEM_TRY(whole_attribute(r, &p.arrays[a].count, attributes, ARRAYS[a].counted_by));
    r->item_count +=
        FEM_MAX(p.arrays[POINTS].count,
                p.arrays[CELL_ENDS].count + p.arrays[POLY_ENDS].count + p.arrays[STRIP_ENDS].count);
    if (r->item_count > FEM_MAX_ITEMS)
        return fem_input_fail(r->in, "there are over %d points or cells", FEM_MAX_ITEMS);
    p.arrays[POINTS].count *= 3;
    FEM_PUSH(r->pieces, p);
    return FEM_OK;
}

static fem_status start_array(xml_reader *r, const char **attributes)
{
    size_t a = 0, components;
    while (a < ARRAY_COUNT &&
           !(fem_word_is(r->parent, ARRAYS[a].parent) &&
             (!ARRAYS[a].name || fem_word_is(attribute(attributes, "Name"), ARRAYS[a].name))))
        a++;
    if (a == ARRAY_COUNT)
        return FEM_OK;
    data_array *array = &r->pieces.items[r->pieces.count - 1].arrays[a];
    FEM_TRY(whole_attribute(r, &components, attributes, "NumberOfComponents"));
    if (array->format != ABSENT || (a == FILL && components > 1))
        return FEM_OK;
    const char *format = attribute(attributes, "format");
    array->format = fem_word_is(format, "appended") ? APPENDED
                    : fem_word_is(format, "binary") ? INLINE
                                                    : ASCII;
    array->type = fem_vtk_number_type(attribute(attributes, "type"));
    array->line = r->in->lines.number;
    r->open = array;
    return whole_attribute(r, &array->offset, attributes, "offset");
}

static void XMLCALL on_start(void *context, const char *name, const char **attributes)
{
    xml_reader *r = context;
    r->in->lines.number = XML_GetCurrentLineNumber(r->parser);
    r->depth++;
    if (r->depth == FILE_DEPTH) {
        r->status = start_file(r, name, attributes);
    } else if (fem_word_is(name, "AppendedData")) { /* what follows need not be XML */
        r->appended =
            r->start + XML_GetCurrentByteIndex(r->parser) + XML_GetCurrentByteCount(r->parser);
        r->appended_raw = fem_word_is(attribute(attributes, "encoding"), "raw");
    } else if (r->depth == PIECE_DEPTH && fem_word_is(name, "Piece")) {
        r->status = start_piece(r, attributes);
    } else if (r->depth == PARENT_DEPTH && r->pieces.count > 0) {
        snprintf(r->parent, sizeof r->parent, "%s", name);
    } else if (r->depth == ARRAY_DEPTH && fem_word_is(name, "DataArray")) {
        r->status = start_array(r, attributes);
    }
    if (r->status != FEM_OK || r->appended)
        XML_StopParser(r->parser, XML_FALSE);
}

static void XMLCALL on_end(void *context, const char *name)
{
    xml_reader *r = context;
    (void)name;
    if (r->depth-- == ARRAY_DEPTH)
        r->open = NULL;
}

static void XMLCALL on_text(void *context, const char *text, int length)
{
    xml_reader *r = context;
    if (r->open && r->depth == ARRAY_DEPTH)
        for (int i = 0; i < length; i++)
            FEM_PUSH(r->open->text, text[i]);
}

static fem_status parse(xml_reader *r)
{
    XML_SetUserData(r->parser, r);
    XML_SetElementHandler(r->parser, on_start, on_end);
    XML_SetCharacterDataHandler(r->parser, on_text);
    enum XML_Status result = XML_STATUS_OK;
    for (const char *at = r->start; result == XML_STATUS_OK && at < r->end;) {
        int size = (int)FEM_MIN(r->end - at, CHUNK);
        result = XML_Parse(r->parser, at, size, at + size == r->end);
        at += size;
    }
    if (r->status != FEM_OK || result == XML_STATUS_OK || r->appended)
        return r->status;
    r->in->lines.number = XML_GetCurrentLineNumber(r->parser);
    return fem_input_fail(r->in, "the XML is damaged: %s",
                          XML_ErrorString(XML_GetErrorCode(r->parser)));
}

static fem_status read_ascii(xml_reader *r, fem_vtk_array *values, const data_array *array)
{
    fem_input text = {.err = r->in->err};
    fem_lines_from(&text.lines, array->text.items, array->text.count, r->in->lines.name);
    text.lines.number = array->line - 1;
    fem_status status = FEM_OK;
    while (status == FEM_OK && values->count < array->count) {
        double value = 0;
        status = fem_lines_number(&text.lines, &value, text.err);
        FEM_PUSH(*values, value);
    }
    if (status == FEM_OK)
        status = fem_input_check_end(&text, fem_input_word(&text), array->count);
    fem_input_close(&text);
    return status;
}

static fem_status read_array(xml_reader *r, fem_vtk_array *values, const piece *p, size_t a)
{
    const data_array *array = &p->arrays[a];
    const char *name = ARRAYS[a].name ? ARRAYS[a].name : "points";
    if (array->count == 0 || (array->format == ABSENT && a == FILL))
        return FEM_OK;
    if (array->format == ABSENT)
        return fem_input_fail_file(r->in, "a piece has no array of %s", name);
    if (array->format == ASCII)
        return read_ascii(r, values, array);
    r->in->lines.number = array->line;
    if (r->packed_otherwise)
        return fem_input_fail(r->in, "cannot undo this compression: save it with ZLib or none");
    if (array->type.size == 0)
        return fem_input_fail(r->in, "the array of %s has no known type of number", name);
    size_t file_size = (size_t)(r->end - r->start);
    r->number_count += array->count;
    if (r->number_count / MAX_NUMBERS_PER_BYTE > file_size)
        return fem_input_fail(r->in,
                              "the array of %s claims %zu numbers, too many for a file of %zu "
                              "bytes: save it again, with no compression",
                              name, array->count, file_size);
    const char *bytes = array->text.items ? array->text.items : "";
    size_t size = array->text.count;
    if (array->format == APPENDED) { /* offsets count from after an underscore */
        bytes = r->appended ? memchr(r->appended, '_', (size_t)(r->end - r->appended)) : NULL;
        if (!bytes || array->offset >= (size_t)(r->end - bytes))
            return fem_input_fail(r->in, "the file ends before the data of %s", name);
        bytes += 1 + array->offset;
        size = (size_t)(r->end - bytes);
    }
    r->encoding.base64 = array->format == INLINE || !r->appended_raw;
    fem_error *err = r->in->err;
    if (fem_vtk_decode(values, array->count, array->type, bytes, size, r->encoding, err) != FEM_OK)
        return fem_fail_within(err, FEM_BAD_INPUT, "%s, array of %s", r->in->lines.name, name);
    return FEM_OK;
}

/* `list` is CELLS, POLYS or STRIPS. */
static fem_status read_cells(xml_reader *r, fem_vtk_cells *cells, piece *p, size_t list)
{
    FEM_TRY(read_array(r, &cells->ends, p, list + 1));
    double size = cells->ends.count > 0 ? cells->ends.items[cells->ends.count - 1] : 0;
    if (size < 0 || size > MAX_CORNERS)
        return fem_input_fail_file(r->in, "the offsets end at %g, expected 0 to %d", size,
                                   MAX_CORNERS);
    p->arrays[list].count = (size_t)size;
    FEM_TRY(read_array(r, &cells->connectivity, p, list));
    if (list != CELLS) {
        cells->type = list == POLYS ? FEM_VTK_POLYGON : FEM_VTK_STRIP;
        return FEM_OK;
    }
    FEM_TRY(read_array(r, &cells->types, p, TYPES));
    return read_array(r, &cells->fill, p, FILL);
}

static fem_status read_piece(xml_reader *r, fem_elements *elements, piece *p, uint64_t *cell_count)
{
    fem_elements own = {0};
    fem_vtk_array points = {0};
    fem_status status = read_array(r, &points, p, POINTS);
    fem_vtk_add_points(&own, &points);
    free(points.items);
    for (size_t list = CELLS; list <= STRIPS && status == FEM_OK; list += 2) {
        fem_vtk_cells cells = {0};
        status = read_cells(r, &cells, p, list);
        if (status == FEM_OK)
            status = fem_vtk_add_cells(&own, &cells, *cell_count, r->in);
        *cell_count += cells.ends.count;
        fem_vtk_cells_free(&cells);
    }
    if (status == FEM_OK)
        status = fem_input_resolve(r->in, &own);
    if (status == FEM_OK)
        status = fem_elements_append(elements, &own, fem_mat_identity(), (fem_vec3){0}, r->in->err);
    fem_elements_free(&own);
    return status;
}

/* Pieces are partitions of one grid, and each repeats the points that it shares with another.
 * Equal points within a piece stay apart. */
static void join_pieces(const xml_reader *r, fem_elements *e)
{
    size_t place_count, kept = 0;
    uint32_t *places = fem_weld(e->nodes.items, e->nodes.count, 0, &place_count),
             *owners = FEM_NEW(uint32_t, place_count), /* the first node there, from 1 */
                 *numbers = FEM_NEW(uint32_t, e->nodes.count);
    for (size_t p = 0, n = 0; p < r->pieces.count; p++)
        for (size_t earlier = kept, end = n + r->pieces.items[p].arrays[POINTS].count / 3; n < end;
             n++) {
            uint32_t *owner = &owners[places[n]];
            if (*owner > 0 && *owner <= earlier) {
                numbers[n] = *owner - 1;
                continue;
            }
            e->nodes.items[kept] = e->nodes.items[n];
            e->node_labels.items[kept] = n;
            numbers[n] = (uint32_t)kept++;
            *owner = *owner > 0 ? *owner : (uint32_t)kept;
        }
    e->nodes.count = e->node_labels.count = kept;
    for (size_t i = 0; i < e->corners.count; i++)
        e->corners.items[i] = numbers[e->corners.items[i]];
    for (size_t i = 0; i < e->middles.count; i++)
        e->middles.items[i] = numbers[e->middles.items[i]];
    for (size_t i = 0; i < e->face_corners.count; i++)
        e->face_corners.items[i] = numbers[e->face_corners.items[i]];
    free(numbers);
    free(owners);
    free(places);
}

fem_status fem_read_vtk_xml(fem_elements *elements, fem_input *in)
{
    const fem_text *text = &in->lines.text;
    xml_reader r = {
        .in = in, .start = memchr(text->items, '<', text->count), .end = text->items + text->count};
    if (!r.start)
        return fem_input_fail_file(in, "found no XML: expected a VTK file");
    /* The bytes are text already, whatever the file declares, and all that matters is ASCII. */
    r.parser = XML_ParserCreate("ISO-8859-1");
    if (!r.parser)
        return fem_fail(in->err, FEM_SYSTEM, "out of memory");
    fem_status status = parse(&r);
    XML_ParserFree(r.parser);
    uint64_t cell_count = 0;
    for (size_t p = 0; p < r.pieces.count; p++) {
        if (status == FEM_OK)
            status = read_piece(&r, elements, &r.pieces.items[p], &cell_count);
        for (size_t a = 0; a < ARRAY_COUNT; a++)
            free(r.pieces.items[p].arrays[a].text.items);
    }
    if (status == FEM_OK && r.pieces.count > 1 && elements->nodes.count > 0)
        join_pieces(&r, elements);
    free(r.pieces.items);
    return status;
}
