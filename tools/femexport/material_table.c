#include "material_table.h"

#include <string.h>

static bool same_image(const fem_texture *a, const fem_texture *b)
{
    return a->size == b->size && (a->bytes == b->bytes || memcmp(a->bytes, b->bytes, a->size) == 0);
}

uint32_t table_image(material_table *table, const fem_texture *texture)
{
    for (uint32_t i = 0; i < table->images.count; i++)
        if (same_image(&table->images.items[i], texture))
            return i;
    FEM_PUSH(table->images, *texture);
    return (uint32_t)table->images.count - 1;
}

static bool same_bytes(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size) == 0;
}

static bool same_material(const fem_pbr_material *a, const fem_pbr_material *b)
{
    const uint32_t visible = FEM_DOUBLE_SIDED | FEM_UNLIT;
    bool same = strcmp(a->name, b->name) == 0 && same_bytes(&a->base, &b->base, sizeof a->base) &&
                same_bytes(&a->factors, &b->factors, sizeof a->factors) &&
                a->alpha_mode == b->alpha_mode && ((a->flags ^ b->flags) & visible) == 0 &&
                strcmp(a->extensions ? a->extensions : "", b->extensions ? b->extensions : "") == 0;
    for (int slot = 0; slot < FEM_TEXTURE_SLOTS && same; slot++)
        same =
            same_image(&a->textures[slot], &b->textures[slot]) &&
            (!a->textures[slot].bytes || fem_same_mapping(&a->textures[slot], &b->textures[slot]));
    return same;
}

static uint32_t add_material(material_table *table, const export_mesh *mesh, uint32_t slot,
                             bool coloured)
{
    table_material wanted = {fem_surface_material(&mesh->surface, slot), .coloured = coloured,
                             .uvs_are_set0 = !mesh->surface.uv_sets[0]};
    fem_pbr_material_limit(&wanted.pbr);
    if (mesh->render_mesh.shell_skinning && !mesh->render_mesh.walled)
        wanted.pbr.flags |= FEM_DOUBLE_SIDED;
    for (uint32_t m = 0; m < table->materials.count; m++) {
        const table_material *known = &table->materials.items[m];
        if (known->coloured == coloured && known->uvs_are_set0 == wanted.uvs_are_set0 &&
            same_material(&known->pbr, &wanted.pbr))
            return m;
    }
    wanted.extensions = cJSON_Parse(wanted.pbr.extensions);
    if (!cJSON_IsObject(wanted.extensions)) {
        cJSON_Delete(wanted.extensions);
        wanted.extensions = NULL;
    }
    FEM_PUSH(table->materials, wanted);
    return (uint32_t)table->materials.count - 1;
}

static bool *find_coloured(const fem_surface *surface)
{
    bool *coloured = FEM_NEW(bool, surface->material_count);
    for (size_t corner = 0; surface->colours && corner < 3 * surface->triangle_count; corner++)
        for (int i = 0; i < 4; i++)
            coloured[surface->triangle_materials[corner / 3]] |=
                surface->colours[surface->triangles[corner / 3][corner % 3]][i] != 1;
    return coloured;
}

material_table material_table_gather(const frame_selection *selection)
{
    material_table table = {0};
    table.indices = FEM_TAKE(&table.pool, uint32_t *, selection->meshes.count);
    for (size_t s = 0; s < selection->meshes.count; s++) {
        const fem_surface *surface = &selection->meshes.items[s].surface;
        uint32_t *materials = FEM_TAKE(&table.pool, uint32_t, surface->material_count);
        memset(materials, 0xff, surface->material_count * sizeof *materials);
        bool *coloured = find_coloured(surface);
        for (size_t i = 0; i < surface->triangle_count; i++) {
            uint32_t slot = surface->triangle_materials[i];
            if (materials[slot] == FEM_NONE)
                materials[slot] =
                    add_material(&table, &selection->meshes.items[s], slot, coloured[slot]);
        }
        free(coloured);
        table.indices[s] = materials;
    }
    return table;
}

void material_table_free(material_table *table)
{
    for (size_t m = 0; m < table->materials.count; m++)
        cJSON_Delete(table->materials.items[m].extensions);
    free(table->materials.items);
    free(table->images.items);
    free(table->losses.items);
    fem_pool_free(&table->pool);
}

char *texture_suffix(const material_table *table, size_t image)
{
    return fem_format("_texture%zu.%s", image,
                      texture_is_png(&table->images.items[image]) ? "png" : "jpg");
}

fem_status write_textures(const material_table *table, output_set *files, fem_error *err)
{
    for (size_t i = 0; i < table->images.count; i++) {
        sink out;
        char *suffix = texture_suffix(table, i);
        fem_status status = outputs_open(files, suffix, FEM_OUTPUT_BINARY, &out, err);
        free(suffix);
        FEM_TRY(status);
        sink_write(&out, table->images.items[i].bytes, table->images.items[i].size);
        FEM_TRY(outputs_finish(files, &out, err));
    }
    return FEM_OK;
}

double extension_number(const table_material *material, const char *extension, const char *key,
                        double otherwise)
{
    double number = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(
        cJSON_GetObjectItemCaseSensitive(material->extensions, extension), key));
    return isfinite(number) ? number : otherwise;
}

const fem_texture *extension_texture(const table_material *material, const cJSON *member)
{
    double slot = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(member, "index"));
    if (!(slot >= 0 && slot < FEM_TEXTURE_SLOTS) || !material->pbr.textures[(int)slot].bytes)
        return NULL;
    return &material->pbr.textures[(int)slot];
}

void table_lose(material_table *table, bool lost, const char *what)
{
    for (size_t i = 0; i < table->losses.count && lost; i++)
        lost = strcmp(table->losses.items[i], what) != 0;
    if (lost)
        FEM_PUSH(table->losses, what);
}

void table_lose_extensions(material_table *table, const table_material *material,
                           const char *const *kept)
{
    enum { NEAREST = 9728 };
    for (int slot = 0; slot < FEM_TEXTURE_SLOTS; slot++)
        table_lose(table, material->pbr.textures[slot].sampler.mag_filter == NEAREST,
                   "nearest-texel filters");
    for (const cJSON *item = material->extensions ? material->extensions->child : NULL; item;
         item = item->next) {
        /* The core material stands in for the first, and the second only sets a thickness. */
        bool lost = strcmp(item->string, "KHR_materials_pbrSpecularGlossiness") != 0 &&
                    (strcmp(item->string, "KHR_materials_volume") != 0 ||
                     cJSON_GetObjectItemCaseSensitive(item, "attenuationDistance"));
        for (const char *const *name = kept; *name; name++)
            lost &= strcmp(item->string, *name) != 0;
        table_lose(table, lost, item->string);
    }
}

void table_note_losses(const material_table *table, const char *format, fem_text *notes)
{
    if (table->losses.count == 0)
        return;
    fem_text_add(notes, "left out, since %s cannot hold them as a GLB does:", format);
    for (size_t i = 0; i < table->losses.count; i++)
        fem_text_add(notes, "%s %.64s", i ? "," : "", table->losses.items[i]);
    fem_text_add(notes, "\n");
}

linear_rgba *shaded_vertex_colours(const fem_surface *surface)
{
    linear_rgba *colours = FEM_NEW(linear_rgba, surface->vertex_count);
    for (size_t corner = 0; corner < 3 * surface->triangle_count; corner++) {
        uint32_t v = surface->triangles[corner / 3][corner % 3];
        const float *factor = surface->materials[surface->triangle_materials[corner / 3]].colour;
        for (int i = 0; i < 4; i++)
            colours[v][i] =
                (float)fem_clamp(factor[i] * (surface->colours ? surface->colours[v][i] : 1), 0, 1);
    }
    return colours;
}

bool follows_colour_uvs(const table_material *material, const fem_texture *texture)
{
    fem_texture colour = material->pbr.textures[FEM_COLOUR_MAP];
    if (!colour.bytes)
        colour = fem_texture_make(NULL, 0);
    uint32_t set = colour.sampler.uv_set;
    colour.sampler = texture->sampler;
    return set == texture->sampler.uv_set && fem_same_mapping(&colour, texture);
}
