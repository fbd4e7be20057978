#include "import/maps.h"

#include "import/image.h"

#include <string.h>

static const double DIELECTRIC = 0.04; /* the reflectance of glTF's non-metals, head on */
/* A height map has no unit. From black to white is taken as this share of the image's width. */
static const double BUMP_HEIGHT = 0.01;
/* Bytes that differ by less are the same but for lossy compression. */
enum { NOISE = 8 };

float fem_roughness_of_exponent(float exponent)
{
    return exponent >= 0 ? powf(2 / (exponent + 2), 0.25F) : FEM_DEFAULT_MATERIAL.roughness;
}

fem_uv_transform fem_uv_transform_from_bottom(const float translation[2], float angle,
                                              const float scale[2])
{
    return (fem_uv_transform){
        {translation[0] - sinf(angle) * scale[1], 1 - cosf(angle) * scale[1] - translation[1]},
        angle,
        {scale[0], scale[1]}};
}

typedef struct {
    fem_pbr_material *material;
    fem_import *in;
    const fem_texture *maps;
} converter;

static fem_image decode(const converter *c, const fem_texture *texture, const char *role)
{
    fem_image image = fem_image_decode(texture->bytes, texture->size);
    if (texture->bytes && !image.pixels)
        fem_text_add(&c->in->model->notes,
                     "the %s texture of material '%.64s' is unreadable; going on without it\n",
                     role, c->material->name);
    return image;
}

/* An empty image that is as large as both, for textures that become one. */
static fem_image canvas_for(const fem_image *a, const fem_image *b)
{
    return fem_image_make(FEM_MAX(a->width, b->width), FEM_MAX(a->height, b->height));
}

/* The texture whose mapping serves for both. */
static const fem_texture *shared_mapping(const converter *c, const fem_texture *a,
                                         const fem_texture *b, const char *roles)
{
    if (a->bytes && b->bytes && !fem_same_mapping(a, b))
        fem_text_add(&c->in->model->notes,
                     "the %s textures of material '%.64s' become one, mapped as the first is\n",
                     roles, c->material->name);
    return a->bytes ? a : b;
}

static bool has_alpha(const fem_image *image)
{
    for (size_t i = 0; i < image->width * image->height; i++)
        if (image->pixels[i][3] < 255)
            return true;
    return false;
}

static uint8_t grey_of(const uint8_t pixel[4])
{
    return (uint8_t)((54 * pixel[0] + 183 * pixel[1] + 19 * pixel[2] + 128) / 256);
}

/* The opacity is the map's alpha channel if it uses one, and otherwise its brightness. */
static void merge_opacity(const converter *c)
{
    fem_texture *colour_map = &c->material->textures[FEM_COLOUR_MAP];
    const fem_texture *map = &c->maps[FEM_OPACITY_MAP];
    fem_image opacity = decode(c, map, "opacity");
    bool own_alpha = has_alpha(&opacity), is_colour_map = map->bytes == colour_map->bytes;
    if (!opacity.pixels || (is_colour_map && !own_alpha)) {
        free(opacity.pixels);
        return;
    }
    fem_image colour = decode(c, colour_map, "colour"), both = canvas_for(&colour, &opacity);
    bool binary = true;
    for (size_t i = 0; i < both.width * both.height; i++) {
        const uint8_t *pixel = fem_image_under(&opacity, &both, i);
        memcpy(both.pixels[i], fem_image_under(&colour, &both, i), 3);
        both.pixels[i][3] = own_alpha ? pixel[3] : grey_of(pixel);
        binary &= both.pixels[i][3] < NOISE || both.pixels[i][3] > 255 - NOISE;
    }
    if (!is_colour_map)
        *colour_map = fem_image_encode(
            &both, 4, shared_mapping(c, colour_map, map, "colour and opacity"), &c->in->pool);
    c->material->alpha_mode =
        binary && c->material->base.colour[3] == 1 ? FEM_ALPHA_MASK : FEM_ALPHA_BLEND;
    free(both.pixels);
    free(colour.pixels);
    free(opacity.pixels);
}

static void merge_metal_and_roughness(const converter *c)
{
    bool glossy = !c->maps[FEM_ROUGHNESS_MAP].bytes;
    const fem_texture *rough_map = &c->maps[glossy ? FEM_GLOSS_MAP : FEM_ROUGHNESS_MAP];
    const fem_texture *metal_map = &c->maps[FEM_METALLIC_MAP];
    fem_image rough = decode(c, rough_map, "roughness"), metal = decode(c, metal_map, "metallic");
    if (!rough.pixels && !metal.pixels)
        return;
    fem_image both = canvas_for(&rough, &metal);
    for (size_t i = 0; i < both.width * both.height; i++) {
        /* Green and blue serve for a grey map, and for one that is already packed. */
        uint8_t value = fem_image_under(&rough, &both, i)[1];
        both.pixels[i][1] = glossy && rough.pixels ? (uint8_t)(255 - value) : value;
        both.pixels[i][2] = fem_image_under(&metal, &both, i)[2];
    }
    c->material->textures[FEM_METAL_ROUGH_MAP] = fem_image_encode(
        &both, 3, shared_mapping(c, rough_map, metal_map, "roughness and metallic"), &c->in->pool);
    c->material->base.roughness = rough.pixels ? 1 : c->material->base.roughness;
    c->material->base.metallic = metal.pixels ? 1 : c->material->base.metallic;
    free(both.pixels);
    free(rough.pixels);
    free(metal.pixels);
}

/* Many exporters give a normal map as a bump map. Its mean is blue, where a height map's is not. */
static bool holds_normals(const fem_image *image)
{
    double sums[3] = {0};
    size_t count = image->width * image->height;
    for (size_t i = 0; i < count; i++)
        for (int k = 0; k < 3; k++)
            sums[k] += image->pixels[i][k];
    return sums[2] - fem_max(sums[0], sums[1]) > 2 * NOISE * (double)count;
}

/* By central differences, which wrap around. */
static fem_image normals_of_heights(const fem_image *heights)
{
    size_t width = heights->width, height = heights->height;
    fem_image normals = fem_image_make(width, height);
    double rise = BUMP_HEIGHT * (double)width / (2 * 255);
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++) {
            int right = grey_of(heights->pixels[y * width + (x + 1) % width]) -
                        grey_of(heights->pixels[y * width + (x + width - 1) % width]);
            int up = grey_of(heights->pixels[(y + height - 1) % height * width + x]) -
                     grey_of(heights->pixels[(y + 1) % height * width + x]);
            fem_vec3 normal = fem_unit(fem_vec(-rise * right, -rise * up, 1));
            for (int k = 0; k < 3; k++)
                normals.pixels[y * width + x][k] = fem_byte_of((normal.at[k] + 1) / 2);
        }
    return normals;
}

static void convert_bumps(const converter *c)
{
    fem_texture *normal_map = &c->material->textures[FEM_NORMAL_MAP];
    const fem_texture *map = &c->maps[FEM_BUMP_MAP];
    if (normal_map->bytes) {
        if (map->bytes && map->bytes != normal_map->bytes)
            fem_text_add(&c->in->model->notes,
                         "material '%.64s' has a normal map, so its bump map is left out\n",
                         c->material->name);
        return;
    }
    fem_image bumps = decode(c, map, "bump");
    if (bumps.pixels && holds_normals(&bumps)) {
        *normal_map = *map;
    } else if (bumps.pixels) {
        fem_image normals = normals_of_heights(&bumps);
        *normal_map = fem_image_encode(&normals, 3, map, &c->in->pool);
        free(normals.pixels);
    }
    free(bumps.pixels);
}

static double brightness(const float rgb[3])
{
    return sqrt(0.299 * rgb[0] * rgb[0] + 0.587 * rgb[1] * rgb[1] + 0.114 * rgb[2] * rgb[2]);
}

/* With d the dielectric reflectance, a base colour B and a metallic value m give
 *
 *   diffuse (1 - max specular) = B (1 - d) (1 - m)       specular = d (1 - m) + B m
 *
 * Eliminating B from their brightnesses leaves a quadratic in m. B then comes from the first for a
 * dielectric and from the second for a metal. `colour` goes in as diffuse and comes out as B. */
static float solve_metallic(float colour[3], const float specular[3])
{
    static const double TINY = 1e-6;
    double share = (1 - fmaxf(specular[0], fmaxf(specular[1], specular[2]))) / (1 - DIELECTRIC);
    double s = brightness(specular), b = brightness(colour) * share + s - 2 * DIELECTRIC, m = 0;
    if (s > DIELECTRIC)
        m = fem_clamp((sqrt(b * b + 4 * DIELECTRIC * (s - DIELECTRIC)) - b) / (2 * DIELECTRIC), 0,
                      1);
    for (int k = 0; k < 3; k++) {
        double dielectric = colour[k] * share / fem_max(1 - m, TINY);
        double metal = (specular[k] - DIELECTRIC * (1 - m)) / fem_max(m, TINY);
        colour[k] = (float)fem_clamp((1 - m * m) * dielectric + m * m * metal, 0, 1);
    }
    return (float)m;
}

static void convert_specular_glossiness(const converter *c, const float specular_factor[3])
{
    fem_render_material *base = &c->material->base;
    fem_texture *colour_map = &c->material->textures[FEM_COLOUR_MAP];
    const fem_texture *map = &c->maps[FEM_SPECULAR_GLOSS_MAP];
    fem_image gloss = decode(c, map, "specular");
    if (!gloss.pixels) {
        base->metallic = solve_metallic(base->colour, specular_factor);
        return;
    }
    fem_image diffuse = decode(c, colour_map, "colour");
    fem_image colours = canvas_for(&diffuse, &gloss), finish = canvas_for(&diffuse, &gloss);
    float linear[256];
    for (int i = 0; i < 256; i++)
        linear[i] = fem_linear_from_srgb(i / 255.0);
    for (size_t i = 0; i < colours.width * colours.height; i++) {
        const uint8_t *d = fem_image_under(&diffuse, &colours, i);
        const uint8_t *s = fem_image_under(&gloss, &colours, i);
        float colour[3], specular[3];
        for (int k = 0; k < 3; k++) {
            colour[k] = base->colour[k] * linear[d[k]];
            specular[k] = specular_factor[k] * linear[s[k]];
        }
        finish.pixels[i][1] = fem_byte_of(1 - (1 - base->roughness) * s[3] / 255.0);
        finish.pixels[i][2] = fem_byte_of(solve_metallic(colour, specular));
        for (int k = 0; k < 3; k++)
            colours.pixels[i][k] = fem_byte_of(fem_srgb_from_linear(colour[k]));
        colours.pixels[i][3] = d[3];
    }
    const fem_texture like = *shared_mapping(c, colour_map, map, "diffuse and specular");
    *colour_map = fem_image_encode(&colours, has_alpha(&diffuse) ? 4 : 3, &like, &c->in->pool);
    c->material->textures[FEM_METAL_ROUGH_MAP] = fem_image_encode(&finish, 3, &like, &c->in->pool);
    *base = (fem_render_material){{1, 1, 1, base->colour[3]}, 1, 1};
    free(finish.pixels);
    free(colours.pixels);
    free(diffuse.pixels);
    free(gloss.pixels);
}

/* A specular colour of 0.5 stands for a dielectric's reflectance, as in Blender and in Disney's
 * model. */
static void add_extensions(const converter *c, const fem_import_material *source)
{
    const fem_texture *map = &c->maps[FEM_SPECULAR_MAP];
    double tint[3] = {1, 1, 1};
    for (int k = 0; k < 3 && source->has_specular; k++)
        tint[k] = 2 * fem_limit_float(source->specular[k], 0, 1, 0);
    bool matte = tint[0] + tint[1] + tint[2] == 0;
    fem_text json = {0};
    if (map->bytes) {
        c->material->textures[FEM_EXTENSION_MAPS] = *map;
        fem_text_add(&json,
                     ",\"KHR_materials_specular\":{\"specularColorFactor\":[2,2,2],"
                     "\"specularColorTexture\":{\"index\":%d}}",
                     FEM_EXTENSION_MAPS);
    } else if (tint[0] != 1 || tint[1] != 1 || tint[2] != 1) {
        fem_text_add(&json,
                     ",\"KHR_materials_specular\":{\"specularFactor\":%d,"
                     "\"specularColorFactor\":[%g,%g,%g]}",
                     !matte, tint[0], tint[1], tint[2]);
    }
    if (source->clearcoat > 0)
        fem_text_add(&json,
                     ",\"KHR_materials_clearcoat\":{\"clearcoatFactor\":%g,"
                     "\"clearcoatRoughnessFactor\":%g}",
                     fem_limit_float(source->clearcoat, 0, 1, 0),
                     fem_limit_float(source->clearcoat_roughness, 0, 1, 0));
    if (json.count > 0)
        c->material->extensions = fem_pool_adopt(&c->in->pool, fem_format("{%s}", json.items + 1));
    free(json.items);
}

void fem_convert_maps(fem_pbr_material *material, fem_import *in, const fem_import_material *source,
                      const fem_texture maps[FEM_IMPORT_SLOTS])
{
    const converter c = {material, in, maps};
    merge_opacity(&c);
    merge_metal_and_roughness(&c);
    convert_bumps(&c);
    if (source->model == FEM_SPECULAR_GLOSSINESS)
        convert_specular_glossiness(&c, source->specular);
    else if (source->model == FEM_PHONG)
        add_extensions(&c, source);
}
