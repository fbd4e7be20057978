#include "palette.h"

#include "base/text.h"

#include <string.h>

static uint32_t add_image(palette *p, const fem_surface *surface, uint32_t image)
{
    /* With no UVs there is nowhere to put a texture. */
    if (image == FEM_NONE || !surface->uvs || surface->images[image][1] == 0)
        return FEM_NONE;
    palette_image wanted = {.bytes = surface->image_bytes + surface->images[image][0],
                            .size = surface->images[image][1]};
    wanted.is_png = wanted.bytes[0] == 0x89;
    for (uint32_t i = 0; i < p->images.count; i++)
        if (p->images.items[i].size == wanted.size &&
            memcmp(p->images.items[i].bytes, wanted.bytes, wanted.size) == 0)
            return i;
    FEM_PUSH(p->images, wanted);
    return (uint32_t)p->images.count - 1;
}

static bool same_material(const palette_material *a, const palette_material *b)
{
    for (int i = 0; i < 4; i++)
        if (a->look.colour[i] != b->look.colour[i])
            return false;
    return a->look.metallic == b->look.metallic && a->look.roughness == b->look.roughness &&
           a->image == b->image && a->two_sided == b->two_sided && strcmp(a->name, b->name) == 0;
}

static uint32_t add_material(palette *p, const subject *s, uint32_t look)
{
    const fem_surface *surface = &s->surface;
    palette_material wanted = {
        .name = fem_pool_adopt(&p->pool,
                               fem_format("%.*s", FEM_NAME_SIZE, surface->material_names[look])),
        .look = surface->materials[look],
        .image = add_image(p, surface, surface->material_images[look]),
        .two_sided = s->render_mesh.shell_skinning && !s->render_mesh.walled};
    for (int i = 0; i < 4; i++)
        wanted.look.colour[i] = (float)fem_clamp(wanted.look.colour[i], 0, 1);
    wanted.look.metallic = (float)fem_clamp(wanted.look.metallic, 0, 1);
    wanted.look.roughness = (float)fem_clamp(wanted.look.roughness, 0, 1);
    for (uint32_t m = 0; m < p->materials.count; m++)
        if (same_material(&p->materials.items[m], &wanted))
            return m;
    FEM_PUSH(p->materials, wanted);
    return (uint32_t)p->materials.count - 1;
}

palette palette_gather(const take *t)
{
    palette p = {0};
    p.look_materials = FEM_TAKE(&p.pool, uint32_t *, t->subjects.count);
    for (size_t s = 0; s < t->subjects.count; s++) {
        const fem_surface *surface = &t->subjects.items[s].surface;
        uint32_t *materials = FEM_TAKE(&p.pool, uint32_t, surface->material_count);
        memset(materials, 0xff, surface->material_count * sizeof *materials);
        for (size_t i = 0; i < surface->triangle_count; i++)
            if (materials[surface->triangle_materials[i]] == FEM_NONE)
                materials[surface->triangle_materials[i]] =
                    add_material(&p, &t->subjects.items[s], surface->triangle_materials[i]);
        p.look_materials[s] = materials;
    }
    return p;
}

void palette_free(palette *p)
{
    free(p->materials.items);
    free(p->images.items);
    fem_pool_free(&p->pool);
}

char *palette_image_suffix(const palette *p, size_t image)
{
    return fem_format("_texture%zu.%s", image, p->images.items[image].is_png ? "png" : "jpg");
}

fem_status palette_write_images(const palette *p, bundle *files, fem_error *err)
{
    for (size_t i = 0; i < p->images.count; i++) {
        sink out;
        char *suffix = palette_image_suffix(p, i);
        fem_status status = bundle_open(files, suffix, FEM_OUTPUT_BINARY, &out, err);
        free(suffix);
        FEM_TRY(status);
        sink_write(&out, p->images.items[i].bytes, p->images.items[i].size);
        FEM_TRY(bundle_finish(files, &out, err));
    }
    return FEM_OK;
}
