#include "strength.h"

#include "base/lines.h"
#include "body/shell_adjacency.h"
#include "geometry/triangle_bvh.h"

#include <string.h>

static const char COLOURS[] = "colours";
static const double USUAL_WEAKEST = 0.1;

static fem_status check(const void *view, const fem_body *body, fem_error *err)
{
    const strength_field *field = view;
    if (!(field->grain.ratio >= 1 && field->grain.ratio <= MAX_GRAIN_RATIO &&
          fem_length(field->grain.direction) < 1 + 1e-9))
        return fem_fail(err, FEM_BAD_INPUT, "the grain is out of range");
    for (size_t e = 0; e < field->element_count; e++)
        if (!(field->factors[e] > 1e-9))
            return fem_fail(err, FEM_BAD_INPUT, "element %zu has no strength", e);
    return field->factors
               ? fem_check_count("painted elements", field->element_count, body->element_count, err)
               : FEM_OK;
}

static const fem_field FIELDS[] = {
    FEM_VALUE(strength_field, "grain", grain, FEM_F64),
    FEM_OPTIONAL(strength_field, "factors", factors, FEM_F32, element_count),
};

static const fem_chunk_type CHUNK = {FEM_LAYOUT("STRN", 1, strength_field, FIELDS),
                                     "strengths",
                                     "crackmark",
                                     {"MESH"},
                                     .check = check};

fem_status strength_load(strength_options *options, fem_error *err)
{
    if (options->weakest > 0 && !options->map)
        return fem_fail(err, FEM_USAGE, "--weakest is for --strength-map: give that too");
    if (!options->map || strcmp(options->map, COLOURS) == 0)
        return FEM_OK;
    if (strcmp(options->map, "-") == 0)
        return fem_fail(err, FEM_USAGE, "--strength-map cannot be standard input: name a file");
    fem_text bytes = {0};
    fem_status status = fem_read_file(&bytes, options->map, err);
    if (status == FEM_OK)
        options->image = fem_image_decode(bytes.items, bytes.count);
    free(bytes.items);
    if (status == FEM_OK && !options->image.pixels)
        return fem_fail(err, FEM_BAD_INPUT,
                        "--strength-map: %s is not an image, such as a PNG file", options->map);
    return status;
}

/* The image repeats. */
static fem_vec3 pixel_at(const fem_image *image, fem_vec3 uv)
{
    size_t x = (size_t)((uv.x - floor(uv.x)) * (double)image->width);
    size_t y = (size_t)((ceil(uv.y) - uv.y) * (double)image->height);
    const uint8_t *pixel =
        image->pixels[FEM_MIN(y, image->height - 1) * image->width + FEM_MIN(x, image->width - 1)];
    return fem_scale(fem_vec(pixel[0], pixel[1], pixel[2]), 1.0 / UINT8_MAX);
}

/* Of the surface where it is nearest, from 0 to 1 as a paint program shows it. */
static double brightness_near(const fem_surface *surface, const fem_triangle_bvh *bvh,
                              const fem_image *image, fem_vec3 point)
{
    fem_hit hit = fem_closest_point(bvh, point, HUGE_VAL);
    const uint32_t *corners = surface->triangles[hit.triangle];
    fem_vec3 sum = {0};
    double total = 0;
    for (int c = 0; c < 3; c++) {
        double weight =
            1e-300 +
            fem_length(fem_cross(fem_sub(surface->positions[corners[(c + 1) % 3]], hit.point),
                                 fem_sub(surface->positions[corners[(c + 2) % 3]], hit.point)));
        const float *uv = image->pixels ? fem_surface_uv_set(surface, 0)[corners[c]] : NULL;
        sum = fem_add_scaled(sum, weight,
                             uv ? fem_vec(uv[0], uv[1], 0)
                                : fem_from_floats(surface->colours[corners[c]]));
        total += weight;
    }
    fem_vec3 colour = fem_scale(sum, 1 / total);
    if (image->pixels)
        colour = pixel_at(image, colour);
    for (int i = 0; i < 3 && !image->pixels; i++)
        colour.at[i] = fem_srgb_from_linear(colour.at[i]);
    return fem_clamp(fem_dot(colour, fem_vec(0.299, 0.587, 0.114)), 0, 1);
}

static fem_status paint(float *factors, const mark_target *target, const strength_options *options,
                        fem_error *err)
{
    const fem_surface *surface = &target->surface;
    if (options->image.pixels ? !surface->uvs : !surface->colours)
        return fem_fail(err, FEM_BAD_INPUT,
                        "--strength-map: the model of body '%s' has no %s: export it with them",
                        target->name, options->image.pixels ? "UVs" : "vertex colours");
    double weakest = options->weakest > 0 ? options->weakest : USUAL_WEAKEST;
    fem_triangle_bvh bvh = fem_triangle_bvh_build(FEM_TRIANGLES_OF(*surface));
    for (size_t e = 0; e < target->count; e++)
        factors[e] =
            (float)(weakest + (1 - weakest) * brightness_near(surface, &bvh, &options->image,
                                                              target->centres[e]));
    fem_triangle_bvh_free(&bvh);
    return FEM_OK;
}

fem_status strength_update(strength_field *field, fem_body *body, mark_target *target,
                           const strength_options *options, fem_error *err)
{
    *field = (strength_field){.grain.ratio = 1};
    if (fem_body_has(body, &CHUNK))
        FEM_TRY(fem_body_get(body, &CHUNK, field, err));
    if (options->grain.ratio > 0)
        field->grain = options->grain;
    target->grain = field->grain;
    if (options->grain.ratio == 0 && !options->map)
        return FEM_OK;
    float *painted = options->map ? FEM_NEW(float, target->count) : NULL;
    fem_status status = painted ? paint(painted, target, options, err) : FEM_OK;
    if (painted)
        *field = (strength_field){field->grain, target->count, painted};
    if (status == FEM_OK)
        fem_body_put(body, &CHUNK, field);
    free(painted);
    return status == FEM_OK ? fem_body_get(body, &CHUNK, field, err) : status;
}

/* Of a crack with this unit normal between two elements. Hankinson's (1921) formula gives the whole
 * strength along the grain, and 1 / ratio of it across. */
static float factor_of(const strength_field *field, fem_vec3 normal, size_t a, size_t b)
{
    double along = pow(fem_dot(normal, field->grain.direction), 2);
    double painted = field->factors ? FEM_MIN(field->factors[a], field->factors[b]) : 1;
    return (float)(painted / (along + field->grain.ratio * fem_max(1 - along, 0)));
}

static bool is_even(const strength_field *field)
{
    return field->grain.ratio == 1 && !field->factors;
}

void strength_of_faces(fem_cracks *cracks, fem_pool *pool, const strength_field *field)
{
    cracks->face_strengths = is_even(field) ? NULL : FEM_TAKE(pool, float, cracks->face_count);
    for (size_t f = 0; cracks->face_strengths && f < cracks->face_count; f++)
        cracks->face_strengths[f] = factor_of(field, fem_from_floats(cracks->face_normals[f]),
                                              cracks->faces[f][0] / 4, cracks->faces[f][1] / 4);
}

void strength_of_sides(fem_tears *tears, fem_pool *pool, const strength_field *field,
                       const mark_target *target, const uint32_t *rings)
{
    const fem_mesh *mesh = &target->mesh;
    tears->side_strengths =
        is_even(field) ? NULL
                       : fem_pool_alloc(pool, mesh->face_count, sizeof *tears->side_strengths);
    for (uint32_t side = 0; tears->side_strengths && side < 4 * mesh->face_count; side++) {
        float *factor = &tears->side_strengths[side / 4][side % 4];
        *factor = 1;
        if (rings[side] == side)
            continue;
        fem_vec3 edge = fem_unit(
            fem_sub(mesh->nodes[fem_corner_node(mesh, fem_shell_half_edge_next(mesh, side))],
                    mesh->nodes[fem_corner_node(mesh, side)]));
        fem_vec3 across = fem_sub(target->centres[rings[side] / 4], target->centres[side / 4]);
        across = fem_unit(fem_add_scaled(across, -fem_dot(across, edge), edge));
        *factor = factor_of(field, across, side / 4, rings[side] / 4);
    }
}
