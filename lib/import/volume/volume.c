#include "import/volume/volume.h"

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

bool fem_is_volume_file(const char *path, const char *bytes, size_t size)
{
    return find_tet_reader(path, &(fem_text){.items = (char *)bytes, .count = size}) != NULL;
}

fem_status fem_volume_file_surface(fem_model *model, const char *bytes, size_t size,
                                   const char *path, fem_error *err)
{
    tet_reader *read = find_tet_reader(path, &(fem_text){.items = (char *)bytes, .count = size});
    fem_lines lines;
    fem_lines_from(&lines, bytes, size, path ? path : "stdin");
    raw_tets raw = {0};
    fem_mesh mesh = {0};
    fem_status status = read(&raw, &lines, err);
    if (status == FEM_OK)
        status = tets_tidy(&mesh, &model->pool, &raw, &model->notes, err);
    if (status == FEM_OK) {
        uint32_t *face_tets;
        fem_triangles outer = tets_boundary(&mesh, &face_tets);
        fem_model_from_triangles(model, &outer);
        fem_triangles_free(&outer);
        free(face_tets);
    }
    raw_tets_free(&raw);
    fem_lines_close(&lines);
    return status;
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
