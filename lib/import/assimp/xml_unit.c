/* 3MF and AMF state their unit as an attribute of the root element. A 3MF file is a ZIP archive,
 * with that element in a part named *.model. Parts are found by their local headers, which are the
 * same with and without ZIP64. */
#include "import/assimp/assimp.h"

#define ZLIB_CONST
#include <expat.h>
#include <string.h>
#include <strings.h>
#include <zlib.h>

enum { METHOD_AT = 8, NAME_LENGTH_AT = 26, EXTRA_LENGTH_AT = 28, HEADER_SIZE = 30 };
enum { START_SIZE = 1 << 16 }; /* of a part: room for the start tag of its root */

static const struct {
    const char *name;
    double metres;
} UNITS[] = {{"micron", 1e-6}, {"millimeter", 1e-3}, {"centimeter", 1e-2}, {"inch", 0.0254},
             {"foot", 0.3048}, {"feet", 0.3048},     {"meter", 1}};

static size_t short_at(const unsigned char *bytes)
{
    return bytes[0] | (size_t)bytes[1] << 8;
}

/* Copies the start of the first part whose name has that ending. Returns its size, or 0. */
static size_t read_start(unsigned char *out, const unsigned char *zip, size_t size,
                         const char *ending)
{
    size_t length = strlen(ending);
    for (size_t at = 0; at + HEADER_SIZE <= size; at++) {
        if (memcmp(zip + at, "PK\3\4", 4) != 0)
            continue;
        size_t name_end = at + HEADER_SIZE + short_at(zip + at + NAME_LENGTH_AT);
        size_t data = name_end + short_at(zip + at + EXTRA_LENGTH_AT);
        if (data > size || name_end < at + HEADER_SIZE + length ||
            strncasecmp((const char *)zip + name_end - length, ending, length) != 0)
            continue;
        size_t count = FEM_MIN(size - data, (size_t)START_SIZE);
        if (short_at(zip + at + METHOD_AT) != Z_DEFLATED) {
            memcpy(out, zip + data, count);
            return count;
        }
        z_stream z = {.next_in = zip + data,
                      .avail_in = (uInt)count,
                      .next_out = out,
                      .avail_out = START_SIZE};
        if (inflateInit2(&z, -MAX_WBITS) == Z_OK) {
            inflate(&z, Z_SYNC_FLUSH);
            inflateEnd(&z);
        }
        return z.total_out;
    }
    return 0;
}

static void on_element(void *context, const XML_Char *name, const XML_Char **attributes)
{
    (void)name;
    char **unit = context;
    if (*unit)
        return;
    while (attributes[0] && strcmp(attributes[0], "unit") != 0)
        attributes += 2;
    *unit = fem_format("%s", attributes[0] ? attributes[1] : "millimeter");
}

fem_status fem_xml_unit(double *metres, const char *bytes, size_t size, fem_error *err)
{
    char *unit = NULL;
    XML_Parser parser = XML_ParserCreate(NULL);
    if (parser) {
        XML_SetUserData(parser, (void *)&unit);
        XML_SetStartElementHandler(parser, on_element);
        XML_Parse(parser, bytes, (int)FEM_MIN(size, (size_t)START_SIZE), XML_FALSE);
        XML_ParserFree(parser);
    }
    *metres = unit ? 0 : 1e-3;
    for (size_t i = 0; unit && i < FEM_COUNT(UNITS); i++)
        if (strcasecmp(unit, UNITS[i].name) == 0)
            *metres = UNITS[i].metres;
    fem_status status =
        *metres > 0
            ? FEM_OK
            : fem_fail(err, FEM_BAD_INPUT, "'%.40s' is not a known unit: export it again", unit);
    free(unit);
    return status;
}

fem_status fem_3mf_unit(double *metres, const char *bytes, size_t size, fem_error *err)
{
    unsigned char *start = FEM_NEW(unsigned char, START_SIZE);
    size_t count = read_start(start, (const unsigned char *)bytes, size, "/3dmodel.model");
    if (count == 0)
        count = read_start(start, (const unsigned char *)bytes, size, ".model");
    fem_status status = fem_xml_unit(metres, (const char *)start, count, err);
    free(start);
    return status;
}
