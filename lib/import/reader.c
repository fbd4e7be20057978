#include "import/reader.h"

#include <float.h>

fem_status fem_import_check_room(const fem_import *in, size_t triangles, fem_error *err)
{
    if (triangles > FEM_MAX_TRIANGLES - in->soup.materials.count)
        return fem_fail(err, FEM_BAD_INPUT, "%s has over %d triangles: decimate it first", in->name,
                        FEM_MAX_TRIANGLES);
    return FEM_OK;
}

fem_status fem_import_end_polygon(fem_import *in, uint32_t material, fem_error *err)
{
    size_t count = in->polygon.count;
    in->polygon.count = 0;
    if (count < 3)
        return FEM_OK;
    FEM_TRY(fem_import_check_room(in, count - 2, err));
    for (size_t i = 0; i < count; i++)
        if (!(fem_length(in->polygon.items[i].position) <= FLT_MAX))
            return fem_fail(err, FEM_BAD_INPUT,
                            "%s: a vertex is not at a finite place: export it again", in->name);
    fem_soup_add_polygon(&in->soup, in->polygon.items, count, material);
    return FEM_OK;
}

fem_corner fem_corner_make(fem_vec3 position, fem_vec3 normal, fem_vec3 uv)
{
    fem_corner corner = {.position = position};
    if (isfinite(fem_length(normal)))
        fem_to_floats(corner.normal, fem_unit(normal));
    for (int i = 0; i < 2; i++)
        corner.uv[i] = fabs(uv.at[i]) <= FLT_MAX ? (float)uv.at[i] : 0;
    return corner;
}

fem_status fem_read_position(fem_vec3 *position, fem_lines *lines, fem_error *err)
{
    for (int i = 0; i < 3; i++) {
        const char *word = fem_lines_word(lines);
        if (!word)
            return fem_lines_fail(lines, err, "expected 3 coordinates, found %d", i);
        if (!fem_word_number(word, &position->at[i]))
            return fem_lines_fail(lines, err, "expected a finite number, found '%.40s'", word);
    }
    return FEM_OK;
}

double fem_float_to_decimal(float value)
{
    static const double scales[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
    size_t digits = 0;
    while (digits + 1 < FEM_COUNT(scales) && fabsf(value) * scales[digits] < 1e5)
        digits++;
    double decimal = rint(value * scales[digits]) / scales[digits];
    return fabs(decimal - value) <= 1.5 * FLT_EPSILON * fabsf(value) ? decimal : value;
}

void fem_import_free(fem_import *in)
{
    fem_soup_free(&in->soup);
    free(in->materials.items);
    fem_map_free(&in->materials_by_name);
    free(in->polygon.items);
    fem_pool_free(&in->pool);
}
