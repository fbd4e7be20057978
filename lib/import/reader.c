#include "import/reader.h"

#include <float.h>
#include <string.h>
#include <xxhash.h>

fem_status fem_import_check_room(const fem_import *in, size_t triangles, fem_error *err)
{
    if (triangles > FEM_MAX_TRIANGLES - in->soup.materials.count)
        return fem_fail(err, FEM_BAD_INPUT, "%s has over %d triangles: decimate it first", in->name,
                        FEM_MAX_TRIANGLES);
    return FEM_OK;
}

void fem_import_start_part(fem_import *in, const char *name)
{
    if (in->parts.count == 0)
        FEM_PUSH(in->parts, "");
    in->soup.part = 0;
    if (!name || !name[0])
        return;
    uint64_t key = XXH64(name, strlen(name), 0) / 2; /* with room to step past collisions */
    uint32_t *index = fem_map_at(&in->parts_by_name, key);
    while (*index != FEM_NONE && strcmp(in->parts.items[*index], name) != 0)
        index = fem_map_at(&in->parts_by_name, ++key);
    if (*index == FEM_NONE) {
        *index = (uint32_t)in->parts.count;
        FEM_PUSH(in->parts, fem_pool_adopt(&in->pool, fem_format("%s", name)));
    }
    in->soup.part = *index;
    in->soup.has_parts = true;
}

void fem_import_parts(const fem_import *in)
{
    fem_surface *s = &in->model->surface;
    if (!s->triangle_parts)
        return;
    s->part_names = fem_pool_alloc(&in->model->pool, in->parts.count, sizeof *s->part_names);
    uint32_t *numbers = FEM_NEW(uint32_t, in->parts.count); /* the new index plus 1 */
    for (size_t t = 0; t < s->triangle_count; t++) {
        uint32_t part = s->triangle_parts[t];
        if (!numbers[part]) {
            fem_name_copy(s->part_names[s->part_count], in->parts.items[part]);
            numbers[part] = (uint32_t)++s->part_count;
        }
        s->triangle_parts[t] = numbers[part] - 1;
    }
    free(numbers);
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

uint32_t fem_read_vertex_colour(fem_soup *soup, fem_lines *lines)
{
    fem_vec3 rgb;
    for (int i = 0; i < 3; i++) {
        const char *word = fem_lines_word(lines);
        if (!word || !fem_word_number(word, &rgb.at[i]))
            return 0;
    }
    bool bytes = fem_max(rgb.x, fem_max(rgb.y, rgb.z)) > 1;
    return fem_soup_colour(soup, fem_scale(rgb, bytes ? 1.0 / UINT8_MAX : 1), 1);
}

float fem_narrow(double number)
{
    return fem_limit_float(number, -FLT_MAX, FLT_MAX, 0);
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

void fem_import_drop_clips(fem_import *in, const fem_error *cause)
{
    fem_text_add(&in->model->notes, "the animation is left out: %s\n", cause->message);
    in->rig.clip_names.count = 0;
}

void fem_import_animation(fem_import *in)
{
    fem_model *model = in->model;
    size_t count = in->soup.materials.count;
    fem_animation *a = &model->animation;
    *a = fem_rig_finish(&in->rig, &model->pool);
    if (a->node_count > 0)
        model->triangle_nodes =
            fem_pool_adopt(&model->pool, fem_copy(in->soup.nodes.items, count, sizeof(uint32_t)));
    if (a->clip_count == 0)
        return;
    a->triangle_count = count;
    a->triangles = fem_pool_alloc(&model->pool, count, sizeof *a->triangles);
    for (size_t c = 0; c < 3 * count; c++)
        a->triangles[c / 3][c % 3] = in->soup.corners.items[c].rig_vertex;
    /* Decoding it refuses any number that is not finite. */
    fem_chunk chunk = {0};
    fem_animation view;
    fem_error err;
    fem_record_encode(&chunk, &fem_animation_chunk.layout, a);
    if (fem_record_decode(&view, &fem_animation_chunk.layout, &chunk, &err) != FEM_OK ||
        fem_animation_check(a, &err) != FEM_OK) {
        fem_import_drop_clips(in, &err);
        a->clip_count = 0;
    }
    fem_chunk_free(&chunk);
}

void fem_import_free(fem_import *in)
{
    fem_rig_finish(&in->rig, &in->pool);
    fem_soup_free(&in->soup);
    for (size_t i = 0; i < in->materials.count; i++)
        free(in->materials.items[i].textures.items);
    free(in->materials.items);
    free(in->parts.items);
    fem_map_free(&in->parts_by_name);
    fem_map_free(&in->materials_by_name);
    free(in->polygon.items);
    fem_pool_free(&in->pool);
}
