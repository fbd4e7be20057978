#include "material_table.h"

#include "base/text.h"

#include <string.h>

static uint32_t add_image(material_table *table, const fem_surface *surface, uint32_t image)
{
    /* With no UVs there is nowhere to put a texture. */
    if (image == FEM_NONE || !surface->uvs || surface->images[image][1] == 0)
        return FEM_NONE;
    table_image wanted = {.bytes = surface->image_bytes + surface->images[image][0],
                          .size = surface->images[image][1]};
    wanted.is_png = wanted.bytes[0] == 0x89;
    for (uint32_t i = 0; i < table->images.count; i++)
        if (table->images.items[i].size == wanted.size &&
            memcmp(table->images.items[i].bytes, wanted.bytes, wanted.size) == 0)
            return i;
    FEM_PUSH(table->images, wanted);
    return (uint32_t)table->images.count - 1;
}

static bool same_material(const table_material *a, const table_material *b)
{
    for (int i = 0; i < 4; i++)
        if (a->pbr.colour[i] != b->pbr.colour[i])
            return false;
    return a->pbr.metallic == b->pbr.metallic && a->pbr.roughness == b->pbr.roughness &&
           a->image == b->image && a->two_sided == b->two_sided && strcmp(a->name, b->name) == 0;
}

static uint32_t add_material(material_table *table, const export_mesh *mesh, uint32_t slot)
{
    const fem_surface *surface = &mesh->surface;
    table_material wanted = {
        .name = fem_pool_adopt(&table->pool,
                               fem_format("%.*s", FEM_NAME_SIZE, surface->material_names[slot])),
        .pbr = surface->materials[slot],
        .image = add_image(table, surface, surface->material_images[slot]),
        .two_sided = mesh->render_mesh.shell_skinning && !mesh->render_mesh.walled};
    for (int i = 0; i < 4; i++)
        wanted.pbr.colour[i] = (float)fem_clamp(wanted.pbr.colour[i], 0, 1);
    wanted.pbr.metallic = (float)fem_clamp(wanted.pbr.metallic, 0, 1);
    wanted.pbr.roughness = (float)fem_clamp(wanted.pbr.roughness, 0, 1);
    for (uint32_t m = 0; m < table->materials.count; m++)
        if (same_material(&table->materials.items[m], &wanted))
            return m;
    FEM_PUSH(table->materials, wanted);
    return (uint32_t)table->materials.count - 1;
}

material_table material_table_gather(const frame_selection *selection)
{
    material_table table = {0};
    table.indices = FEM_TAKE(&table.pool, uint32_t *, selection->meshes.count);
    for (size_t s = 0; s < selection->meshes.count; s++) {
        const fem_surface *surface = &selection->meshes.items[s].surface;
        uint32_t *materials = FEM_TAKE(&table.pool, uint32_t, surface->material_count);
        memset(materials, 0xff, surface->material_count * sizeof *materials);
        for (size_t i = 0; i < surface->triangle_count; i++)
            if (materials[surface->triangle_materials[i]] == FEM_NONE)
                materials[surface->triangle_materials[i]] = add_material(
                    &table, &selection->meshes.items[s], surface->triangle_materials[i]);
        table.indices[s] = materials;
    }
    return table;
}

void material_table_free(material_table *table)
{
    free(table->materials.items);
    free(table->images.items);
    fem_pool_free(&table->pool);
}

char *texture_suffix(const material_table *table, size_t image)
{
    return fem_format("_texture%zu.%s", image, table->images.items[image].is_png ? "png" : "jpg");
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
