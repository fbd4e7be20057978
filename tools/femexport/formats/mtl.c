/* In an MTL file a map replaces its factor and has one meaning, so glTF's factors are multiplied
 * into the images, and its packed channels are split. */
#include "formats/mtl.h"

#include "import/image.h"

#include <string.h>

static const char SPECULAR[] = "KHR_materials_specular", CLEARCOAT[] = "KHR_materials_clearcoat";

typedef struct {
    job *job;
    sink out;
    const table_material *material;
} mtl_writer;

/* The mesh's UVs are those of the colour texture. If that has no transform, another texture may
 * have an offset and a scale of its own. */
static bool can_map(const mtl_writer *w, const fem_texture *texture)
{
    if (!texture || !texture->bytes)
        return false;
    fem_texture plain = fem_texture_make(NULL, 0);
    bool mapped = follows_colour_uvs(w->material, texture) ||
                  (follows_colour_uvs(w->material, &plain) && texture->sampler.uv_set == 0 &&
                   texture->transform.rotation == 0);
    table_lose(&w->job->table, !mapped, "textures with another UV set or rotation than the colour");
    return mapped;
}

static void write_map(mtl_writer *w, const char *statement, const fem_texture *texture)
{
    material_table *table = &w->job->table;
    if (!texture->bytes)
        return;
    const uint32_t *wrap = texture->sampler.wrap;
    bool clamps = wrap[0] == FEM_WRAP_CLAMP && wrap[1] == FEM_WRAP_CLAMP;
    table_lose(table, !clamps && (wrap[0] != FEM_WRAP_REPEAT || wrap[1] != FEM_WRAP_REPEAT),
               "mirrored or mixed wrapping");
    sink_print(&w->out, "%s%s", statement, clamps ? " -clamp on" : "");
    if (!follows_colour_uvs(w->material, texture)) {
        float matrix[2][3];
        fem_uv_matrix(matrix, &texture->transform);
        sink_print(&w->out, " -o %g %g 0 -s %g %g 1", matrix[0][2], matrix[1][2], matrix[0][0],
                   matrix[1][1]);
    }
    char *suffix = texture_suffix(table, table_image(table, texture));
    const char *name = w->job->files.base_name;
    sink_print(&w->out, " %s%s%s\n", name[0] == '-' ? "./" : "", name, suffix);
    free(suffix);
}

static void write_image(mtl_writer *w, const char *statement, fem_image image, size_t channels,
                        const fem_texture *like)
{
    table_lose(&w->job->table, !image.pixels, "unreadable textures");
    fem_texture made = fem_image_encode(&image, channels, like, &w->job->table.pool);
    write_map(w, statement, &made);
    free(image.pixels);
}

/* A colour map whose alpha is in a map_d loses it, or readers that premultiply darken its edges. */
static void write_colour_map(mtl_writer *w, const char *statement, const fem_texture *texture,
                             const float factor[3])
{
    if (!can_map(w, texture))
        return;
    const fem_pbr_material *pbr = &w->material->pbr;
    bool has_opacity = texture == &pbr->textures[FEM_COLOUR_MAP] && texture_is_png(texture) &&
                       pbr->alpha_mode != FEM_ALPHA_OPAQUE;
    if (factor[0] == 1 && factor[1] == 1 && factor[2] == 1 && !has_opacity) {
        write_map(w, statement, texture);
        return;
    }
    uint8_t tinted[3][256];
    for (int k = 0; k < 3; k++)
        for (int i = 0; i < 256; i++)
            tinted[k][i] =
                fem_byte_of(fem_srgb_from_linear(factor[k] * fem_linear_from_srgb(i / 255.0)));
    fem_image image = fem_image_decode(texture->bytes, texture->size);
    for (size_t i = 0; i < image.width * image.height; i++)
        for (int k = 0; k < 3; k++)
            image.pixels[i][k] = tinted[k][image.pixels[i][k]];
    write_image(w, statement, image, 3, texture);
}

static void write_channel(mtl_writer *w, const char *statement, const fem_texture *texture,
                          int channel, float factor)
{
    if (factor == 0 || !can_map(w, texture))
        return;
    fem_image image = fem_image_decode(texture->bytes, texture->size);
    for (size_t i = 0; i < image.width * image.height; i++)
        image.pixels[i][0] = fem_byte_of(factor * image.pixels[i][channel] / 255.0);
    write_image(w, statement, image, 1, texture);
}

static float coverage(const fem_pbr_material *pbr, float alpha)
{
    alpha *= pbr->base.colour[3];
    return pbr->alpha_mode == FEM_ALPHA_BLEND  ? alpha
           : pbr->alpha_mode == FEM_ALPHA_MASK ? (float)(alpha >= pbr->factors.alpha_cutoff)
                                               : 1;
}

/* Some readers take its grey and others its alpha, so all four channels are the opacity. */
static void write_opacity_map(mtl_writer *w)
{
    const fem_pbr_material *pbr = &w->material->pbr;
    const fem_texture *texture = &pbr->textures[FEM_COLOUR_MAP];
    bool mapped = pbr->alpha_mode != FEM_ALPHA_OPAQUE && texture->bytes, varies = false;
    fem_image image = mapped ? fem_image_decode(texture->bytes, texture->size) : (fem_image){0};
    for (size_t i = 0; i < image.width * image.height; i++) {
        varies |= image.pixels[i][3] < 255;
        memset(image.pixels[i], fem_byte_of(coverage(pbr, (float)image.pixels[i][3] / 255)), 4);
    }
    sink_print(&w->out, "d %g\n", varies ? 1 : coverage(pbr, 1));
    if (varies)
        write_image(w, "map_d", image, 4, texture);
    else
        free(image.pixels);
}

/* 0.5 stands for a dielectric's reflectance. */
static void write_specular(mtl_writer *w)
{
    const cJSON *specular = cJSON_GetObjectItemCaseSensitive(w->material->extensions, SPECULAR);
    const cJSON *tint = cJSON_GetObjectItemCaseSensitive(specular, "specularColorFactor");
    double factor = 0.5 * extension_number(w->material, SPECULAR, "specularFactor", 1);
    float rgb[3];
    for (int k = 0; k < 3; k++) {
        double value = cJSON_GetNumberValue(cJSON_GetArrayItem(tint, k));
        rgb[k] = (float)fem_clamp(factor * (isfinite(value) ? value : 1), 0, 1);
    }
    sink_print(&w->out, "Ks %g %g %g\n", rgb[0], rgb[1], rgb[2]);
    write_colour_map(w, "map_Ks",
                     extension_texture(w->material, cJSON_GetObjectItemCaseSensitive(
                                                        specular, "specularColorTexture")),
                     rgb);
}

static void write_emission(mtl_writer *w)
{
    const fem_pbr_material *pbr = &w->material->pbr;
    float rgb[3];
    for (int k = 0; k < 3; k++)
        rgb[k] = pbr->factors.emissive[k] * pbr->factors.emissive_strength;
    if (rgb[0] + rgb[1] + rgb[2] == 0)
        return;
    sink_print(&w->out, "Ke %g %g %g\n", rgb[0], rgb[1], rgb[2]);
    table_lose(&w->job->table,
               pbr->textures[FEM_EMISSIVE_MAP].bytes && pbr->factors.emissive_strength > 1,
               "the strength of an emission map");
    write_colour_map(w, "map_Ke", &pbr->textures[FEM_EMISSIVE_MAP], rgb);
}

static void write_finish(mtl_writer *w)
{
    const fem_pbr_material *pbr = &w->material->pbr;
    /* Ns is the inverse of how Blender turns it into roughness. */
    double gloss = 1 - (double)pbr->base.roughness;
    sink_print(&w->out, "Ns %g\nPr %g\nPm %g\n", 1000 * gloss * gloss, pbr->base.roughness,
               pbr->base.metallic);
    write_channel(w, "map_Pr", &pbr->textures[FEM_METAL_ROUGH_MAP], 1, pbr->base.roughness);
    write_channel(w, "map_Pm", &pbr->textures[FEM_METAL_ROUGH_MAP], 2, pbr->base.metallic);
    float transmission = pbr->factors.transmission;
    if (transmission > 0)
        sink_print(&w->out, "Tf %g %g %g\nNi %g\n", transmission, transmission, transmission,
                   fem_max(pbr->factors.ior, 1));
    if (extension_number(w->material, CLEARCOAT, "clearcoatFactor", 0) > 0)
        sink_print(&w->out, "Pc %g\nPcr %g\n",
                   extension_number(w->material, CLEARCOAT, "clearcoatFactor", 0),
                   extension_number(w->material, CLEARCOAT, "clearcoatRoughnessFactor", 0));
    if (!can_map(w, &pbr->textures[FEM_NORMAL_MAP]))
        return;
    /* Blender knows only the first, and three.js takes that for heights unless it has the second.
     */
    const char *const keywords[] = {"map_Bump", "norm"};
    for (size_t i = 0; i < FEM_COUNT(keywords); i++) {
        char statement[64];
        snprintf(statement, sizeof statement, "%s -bm %g", keywords[i], pbr->factors.normal_scale);
        write_map(w, statement, &pbr->textures[FEM_NORMAL_MAP]);
    }
}

static void list_losses(material_table *table, const table_material *material)
{
    const fem_pbr_material *pbr = &material->pbr;
    table_lose_extensions(table, material, (const char *[]){SPECULAR, CLEARCOAT, NULL});
    table_lose(table, pbr->textures[FEM_OCCLUSION_MAP].bytes, "occlusion maps");
    table_lose(table, pbr->textures[FEM_TRANSMISSION_MAP].bytes, "transmission maps");
    const cJSON *coat = cJSON_GetObjectItemCaseSensitive(material->extensions, CLEARCOAT);
    const cJSON *specular = cJSON_GetObjectItemCaseSensitive(material->extensions, SPECULAR);
    for (const cJSON *item = cJSON_IsObject(coat) ? coat->child : NULL; item; item = item->next)
        table_lose(table, fem_is_texture_key(item->string), "a clear coat's maps");
    table_lose(table, cJSON_GetObjectItemCaseSensitive(specular, "specularTexture"),
               "maps of specular strength");
}

static void write_material(mtl_writer *w, const char *name)
{
    const fem_pbr_material *pbr = &w->material->pbr;
    const float *colour = pbr->base.colour;
    sink_print(&w->out, "\nnewmtl %s\nKd %g %g %g\n", name, colour[0], colour[1], colour[2]);
    write_colour_map(w, "map_Kd", &pbr->textures[FEM_COLOUR_MAP], colour);
    write_opacity_map(w);
    write_specular(w);
    write_emission(w);
    write_finish(w);
    sink_print(&w->out, "illum %d\n", pbr->flags & FEM_UNLIT ? 0 : 2);
    list_losses(&w->job->table, w->material);
}

fem_status mtl_write(job *j, const name_table *names, fem_error *err)
{
    mtl_writer w = {.job = j};
    FEM_TRY(outputs_open(&j->files, ".mtl", FEM_OUTPUT_TEXT, &w.out, err));
    sink_print(&w.out, "# written by femexport\n");
    for (size_t m = 0; m < j->table.materials.count; m++) {
        w.material = &j->table.materials.items[m];
        write_material(&w, name_at(names, m));
    }
    FEM_TRY(outputs_finish(&j->files, &w.out, err));
    table_note_losses(&j->table, "OBJ", &j->notes);
    return write_textures(&j->table, &j->files, err);
}
