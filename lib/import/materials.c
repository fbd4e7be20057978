#include "import/materials.h"

#include "import/image.h"
#include "import/maps.h"
#include "import/side_file.h"

#include <cjson/cJSON.h>
#include <float.h>
#include <limits.h>
#include <string.h>

static const char VOLUME[] = "KHR_materials_volume";

/* An image as a PNG or JPEG file; it has no bytes if it could not be read. */
typedef struct {
    const char *name;
    fem_texture texture;
} named_image;

typedef struct {
    fem_import *in;
    FEM_LIST(named_image) images;
    size_t byte_count;
    bool lacks_uvs; /* some texture was left out for that */
} importer;

static fem_pbr_material default_material(const char *name)
{
    fem_pbr_material material = fem_pbr_material_make(name, FEM_DEFAULT_MATERIAL);
    material.flags = FEM_DOUBLE_SIDED | FEM_DEFAULT_COLOUR | FEM_DEFAULT_FINISH;
    return material;
}

void fem_model_default_material(fem_model *model)
{
    fem_pbr_material material = default_material("default");
    fem_surface_set_materials(&model->surface, &model->pool, &material, 1);
}

fem_import_material fem_import_material_make(fem_import *in, const char *name)
{
    return (fem_import_material){
        .pbr = default_material(fem_pool_adopt(&in->pool, fem_format("%s", name))),
        .node_scale = 1};
}

void fem_import_set_texture(fem_import_material *material, uint32_t slot, const char *name,
                            fem_texture texture)
{
    size_t i = 0;
    while (i < material->textures.count && material->textures.items[i].slot != slot)
        i++;
    if (i == material->textures.count)
        FEM_PUSH(material->textures, (fem_import_texture){0});
    material->textures.items[i] = (fem_import_texture){slot, name, texture};
}

/* Takes a PNG or JPEG file as it is, and any other picture as a PNG. */
static fem_status read_image(fem_texture *texture, importer *work, const char *name, fem_error *err)
{
    fem_import *in = work->in;
    if (!texture->bytes) {
        fem_text file = {0};
        fem_status status = fem_side_file_read(&file, name, in->path, in->model->assets, err);
        *texture = fem_texture_make(fem_pool_adopt(&in->pool, file.items), file.count);
        FEM_TRY(status);
    }
    if (!fem_is_png_or_jpeg(texture->bytes, texture->size)) {
        fem_image image = fem_image_decode(texture->bytes, texture->size);
        *texture = fem_image_encode(&image, 4, texture, &in->pool);
        free(image.pixels);
    }
    if (!texture->bytes)
        return fem_fail(err, FEM_BAD_INPUT, "%.300s is unreadable", name);
    return FEM_OK;
}

static fem_texture load_image(importer *work, const fem_import_texture *wanted)
{
    for (size_t i = 0; i < work->images.count; i++)
        if (strcmp(work->images.items[i].name, wanted->name) == 0)
            return work->images.items[i].texture;
    fem_texture texture = wanted->texture;
    fem_error err;
    if (read_image(&texture, work, wanted->name, &err) != FEM_OK) {
        fem_text_add(&work->in->model->notes, "the texture %s; going on without it\n", err.message);
        texture = (fem_texture){0};
    }
    FEM_PUSH(work->images, (named_image){wanted->name, texture});
    return texture;
}

static fem_texture load_texture(importer *work, const fem_import_texture *wanted)
{
    static const float LARGEST = 1e9F; /* keeps transformed UVs finite */
    fem_texture image = load_image(work, wanted), texture = wanted->texture;
    texture.bytes = image.bytes;
    texture.size = image.size;
    if (texture.sampler.uv_set >= FEM_UV_SETS ||
        !work->in->model->surface.uv_sets[texture.sampler.uv_set])
        texture.sampler.uv_set = 0;
    fem_uv_transform *transform = &texture.transform;
    transform->rotation = fem_limit_float(transform->rotation, -LARGEST, LARGEST, 0);
    for (int i = 0; i < 2; i++) {
        transform->offset[i] = fem_limit_float(transform->offset[i], -LARGEST, LARGEST, 0);
        transform->scale[i] = fem_limit_float(transform->scale[i], -LARGEST, LARGEST, 1);
    }
    return texture;
}

/* In the older formats a texture replaces its colour, where in glTF it is multiplied by it. */
static void let_textures_replace(fem_pbr_material *material)
{
    for (int i = 0; i < 3; i++) {
        if (material->textures[FEM_COLOUR_MAP].bytes)
            material->base.colour[i] = 1;
        if (material->textures[FEM_EMISSIVE_MAP].bytes)
            material->factors.emissive[i] = 1;
    }
}

/* Converted textures add to the files that were read, so the sum is taken afterwards. */
static void limit_size(importer *work, fem_pbr_material *material, const fem_pbr_material *earlier,
                       size_t earlier_count)
{
    for (int slot = 0; slot < FEM_TEXTURE_SLOTS; slot++) {
        fem_texture *texture = &material->textures[slot];
        bool counted = !texture->bytes;
        for (size_t m = earlier_count; m-- > 0 && !counted;)
            counted = earlier[m].textures[slot].bytes == texture->bytes;
        if (!counted && work->byte_count + texture->size > INT_MAX) {
            fem_text_add(&work->in->model->notes,
                         "the textures pass 2 GiB, so one of material '%.64s' is left out\n",
                         material->name);
            *texture = (fem_texture){0};
        }
        work->byte_count += counted ? 0 : texture->size;
    }
}

static void scale_member(cJSON *object, const char *key, double scale)
{
    cJSON *number = cJSON_GetObjectItemCaseSensitive(object, key);
    if (cJSON_IsNumber(number) && isfinite(number->valuedouble * scale))
        cJSON_SetNumberValue(number, number->valuedouble * scale);
}

static bool has_volume(const fem_pbr_material *material)
{
    return material->extensions && strstr(material->extensions, VOLUME);
}

/* A volume's thickness is in its mesh's units, and its attenuation distance in the scene's. */
static void scale_volume(fem_pbr_material *material, fem_pool *pool, double mesh_scale,
                         double scene_scale)
{
    if (!has_volume(material))
        return;
    cJSON *json = cJSON_Parse(material->extensions);
    cJSON *volume = cJSON_GetObjectItemCaseSensitive(json, VOLUME);
    scale_member(volume, "thicknessFactor", mesh_scale * scene_scale);
    scale_member(volume, "attenuationDistance", scene_scale);
    material->extensions = fem_pool_adopt(pool, cJSON_PrintUnformatted(json));
    cJSON_Delete(json);
}

void fem_model_scale_materials(fem_model *model, double scale)
{
    bool scaled = false;
    fem_pool scratch = {0};
    fem_pbr_material *materials = fem_surface_materials(&model->surface, &scratch, 0);
    for (size_t m = 0; m < model->surface.material_count && scale != 1; m++) {
        scaled |= has_volume(&materials[m]);
        scale_volume(&materials[m], &scratch, 1, scale);
    }
    if (scaled)
        fem_surface_set_materials(&model->surface, &model->pool, materials,
                                  model->surface.material_count);
    fem_pool_free(&scratch);
}

static fem_pbr_material import_material(importer *work, const fem_import_material *source)
{
    fem_pbr_material material = source->pbr;
    fem_texture maps[FEM_IMPORT_SLOTS] = {0};
    bool has_uvs = work->in->model->surface.uvs;
    work->lacks_uvs |= !has_uvs && source->textures.count > 0;
    for (size_t i = 0; has_uvs && i < source->textures.count; i++)
        maps[source->textures.items[i].slot] = load_texture(work, &source->textures.items[i]);
    memcpy(material.textures, maps, sizeof material.textures);
    if (!material.name[0])
        material.name = "default";
    if (source->model == FEM_PHONG) {
        let_textures_replace(&material);
        material.alpha_mode = material.base.colour[3] < 1 ? FEM_ALPHA_BLEND : FEM_ALPHA_OPAQUE;
    }
    fem_pbr_material_limit(&material);
    fem_convert_maps(&material, work->in, source, maps);
    scale_volume(&material, &work->in->pool, source->node_scale, 1);
    if (fem_is_textured(&material))
        material.flags &= ~(uint32_t)(FEM_DEFAULT_COLOUR | FEM_DEFAULT_FINISH);
    return material;
}

/* Vertex colours that are all white change nothing. Others take the place of a default colour. */
static void apply_vertex_colours(fem_surface *s, fem_pbr_material *materials)
{
    bool painted = false;
    for (size_t corner = 0; s->colours && corner < 3 * s->triangle_count; corner++) {
        const float *colour = s->colours[s->triangles[corner / 3][corner % 3]];
        fem_pbr_material *material = &materials[s->triangle_materials[corner / 3]];
        if (colour[0] == 1 && colour[1] == 1 && colour[2] == 1 && colour[3] == 1)
            continue;
        painted = true;
        for (int i = 0; i < 3 && material->flags & FEM_DEFAULT_COLOUR; i++)
            material->base.colour[i] = 1;
        material->flags &= ~(uint32_t)FEM_DEFAULT_COLOUR;
    }
    s->colours = painted ? s->colours : NULL;
}

/* Moves the first UV set aside, if `uvs` must differ from it to say where the colour is. */
static void map_colour_uvs(fem_model *model, const fem_pbr_material *materials)
{
    fem_surface *s = &model->surface;
    for (size_t t = 0; s->uvs && t < s->triangle_count; t++) {
        const fem_texture *map = &materials[s->triangle_materials[t]].textures[FEM_COLOUR_MAP];
        if (!map->bytes ||
            (map->sampler.uv_set == 0 && fem_uv_transform_is_identity(&map->transform)))
            continue;
        if (!s->uv_sets[0])
            s->uv_sets[0] =
                fem_pool_adopt(&model->pool, fem_copy(s->uvs, s->vertex_count, sizeof *s->uvs));
        float matrix[2][3];
        fem_uv_matrix(matrix, &map->transform);
        for (int c = 0; c < 3; c++) {
            const float *uv = s->uv_sets[map->sampler.uv_set][s->triangles[t][c]];
            for (int i = 0; i < 2; i++)
                s->uvs[s->triangles[t][c]][i] =
                    fem_limit_float(matrix[i][0] * uv[0] + matrix[i][1] * uv[1] + matrix[i][2],
                                    -FLT_MAX, FLT_MAX, 0);
        }
    }
}

void fem_import_materials(fem_import *in)
{
    fem_surface *s = &in->model->surface;
    const fem_import_material plain = fem_import_material_make(in, "");
    size_t count = in->materials.count;
    importer work = {.in = in};
    FEM_LIST(fem_pbr_material) used = {0};
    FEM_RESERVE(used, 1);
    uint32_t *numbers = FEM_NEW(uint32_t, count + 1); /* the new index plus 1 */
    for (size_t t = 0; t < s->triangle_count; t++) {
        size_t source = FEM_MIN(s->triangle_materials[t], count);
        if (!numbers[source]) {
            fem_pbr_material material =
                import_material(&work, source < count ? &in->materials.items[source] : &plain);
            limit_size(&work, &material, used.items, used.count);
            FEM_PUSH(used, material);
            numbers[source] = (uint32_t)used.count;
        }
        s->triangle_materials[t] = numbers[source] - 1;
    }
    if (work.lacks_uvs)
        fem_text_add(&in->model->notes, "the model has no UVs, so its textures are left out\n");
    apply_vertex_colours(s, used.items);
    map_colour_uvs(in->model, used.items);
    fem_surface_set_materials(s, &in->model->pool, used.items, used.count);
    free(work.images.items);
    free(used.items);
    free(numbers);
}
