#include "formats/formats.h"

#include "import/format.h"

#include <strings.h>

static const struct {
    const char *extension;
    tet_reader *read;
} FORMATS[] = {{"node", read_node_file},
               {"ele", read_node_file},
               {"msh", read_msh_file},
               {"vtk", read_vtk_file}};

tet_reader *find_tet_reader(const char *path, const fem_text *bytes)
{
    const char *format = fem_path_extension(path);
    if (!format[0])
        format = fem_sniff_format(bytes->items, bytes->count);
    for (size_t i = 0; i < FEM_COUNT(FORMATS); i++)
        if (strcasecmp(format, FORMATS[i].extension) == 0)
            return FORMATS[i].read;
    return NULL;
}

fem_status to_whole(uint64_t *whole, double number, const fem_lines *lines, fem_error *err)
{
    if (!(number >= 0 && number <= 0x1p53) || number != floor(number))
        return fem_lines_fail(lines, err, "expected a whole number from 0 up, found %g", number);
    *whole = (uint64_t)number;
    return FEM_OK;
}

fem_status read_whole(uint64_t *whole, fem_lines *lines, fem_error *err)
{
    double number;
    FEM_TRY(fem_lines_number(lines, &number, err));
    return to_whole(whole, number, lines, err);
}
