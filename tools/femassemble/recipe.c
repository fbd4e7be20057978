#include "recipe.h"

#include "base/text.h"
#include "body/shell.h"
#include "import/region.h"

#include <string.h>

/* For a material given by numbers alone. */
static const double LIGHT_DAMPING = 0.01;

/* The Poisson's ratio from which a preset counts as nearly incompressible. */
static const double INCOMPRESSIBLE = 0.45;

fem_status recipe_add_preset(recipe *list, const char *text, fem_error *err)
{
    ingredient added = {0};
    size_t length = 0;
    FEM_TRY(fem_region_read_suffix(&added.region, &length, text, err));
    char *name = fem_format("%.*s", (int)length, text);
    fem_status status = preset_find(&added.preset, name, err);
    free(name);
    FEM_PUSH(*list, added);
    return status;
}

fem_status recipe_add_number(recipe *list, size_t offset, const char *text, fem_error *err)
{
    ingredient added = {.offset = offset};
    size_t length = 0;
    FEM_TRY(fem_region_read_suffix(&added.region, &length, text, err));
    bool valid = fem_parse_numbers(&added.number, 1, text, length);
    FEM_PUSH(*list, added);
    if (!valid)
        return fem_fail(err, FEM_USAGE, "expected a number, such as 0.3 or 2e6");
    fem_material trial = SOFT.material;
    memcpy((char *)&trial + offset, &added.number, sizeof added.number);
    return fem_material_check(&trial, err) == FEM_OK ? FEM_OK : FEM_USAGE;
}

void recipe_free(recipe *list)
{
    for (size_t i = 0; i < list->count; i++)
        fem_region_free(&list->items[i].region);
    free(list->items);
}

bool recipe_sets(const recipe *list, size_t offset)
{
    for (size_t i = 0; i < list->count; i++)
        if (!list->items[i].preset && list->items[i].offset == offset && list->items[i].number != 0)
            return true;
    return false;
}

bool recipe_is_incompressible(const recipe *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].preset && list->items[i].preset->material.poisson >= INCOMPRESSIBLE)
            return true;
    return false;
}

bool recipe_has_base(const recipe *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].preset && !list->items[i].region.text)
            return true;
    return false;
}

const fabric *recipe_fabric(const recipe *list)
{
    for (size_t i = list->count; i-- > 0;)
        if (list->items[i].preset && list->items[i].preset->threads)
            return list->items[i].preset->threads;
    return NULL;
}

/* A fabric weighs and stretches the same however thick the mesh says it is. */
static preset fitted(preset named, const fem_mesh *mesh)
{
    double area = 0, volume = 0;
    for (size_t f = 0; f < mesh->face_count && named.threads; f++) {
        area += fem_length(fem_face_area(mesh->nodes, mesh->faces[f]));
        volume += fem_face_volume(mesh, f);
    }
    if (volume > 0) {
        named.material.young *= area / volume;
        named.material.density *= area / volume;
        named.material.strength *= area / volume;
    }
    return named;
}

static preset mixed(preset base, const ingredient *added, const fem_mesh *mesh)
{
    if (added->preset)
        return fitted(*added->preset, mesh);
    memcpy((char *)&base.material + added->offset, &added->number, sizeof added->number);
    if (base.name == SOFT.name)
        base.damping = LIGHT_DAMPING;
    return base;
}

/* The materials so far, some of which may have gone out of use, and each tet's. */
typedef struct {
    FEM_LIST(preset) kinds;
    uint32_t *tet_kinds;
} palette;

static fem_status paint(palette *paints, const ingredient *added, const fem_mesh *mesh,
                        fem_error *err)
{
    fem_indices tets = {0};
    FEM_TRY(fem_region_tets(&tets, &added->region, mesh, err));
    uint32_t *becomes = FEM_NEW(uint32_t, paints->kinds.count); /* 0 until it is needed */
    for (size_t i = 0; i < tets.count; i++) {
        uint32_t *kind = &paints->tet_kinds[tets.items[i]];
        if (becomes[*kind] == 0) {
            preset made = mixed(paints->kinds.items[*kind], added, mesh);
            becomes[*kind] = (uint32_t)paints->kinds.count;
            FEM_PUSH(paints->kinds, made);
        }
        *kind = becomes[*kind];
    }
    free(becomes);
    free(tets.items);
    return FEM_OK;
}

/* Soft parts hold most of the strain energy of a slow vibration, so they weigh most. */
static double mean_damping(const palette *paints, const fem_mesh *mesh)
{
    double first = paints->kinds.items[paints->tet_kinds[0]].damping, sum = 0, total = 0;
    for (size_t t = 0; t < fem_mesh_element_count(mesh); t++) {
        const preset *kind = &paints->kinds.items[paints->tet_kinds[t]];
        double volume = mesh->face_count
                            ? fem_face_volume(mesh, t)
                            : fem_mesh_fill(mesh, t) * fem_tet_volume(mesh->nodes, mesh->tets[t]);
        double weight = volume / kind->material.young;
        sum += weight * (kind->damping - first);
        total += weight;
    }
    return first + sum / total;
}

static bool same_material(const fem_material *a, const fem_material *b)
{
    return a->young == b->young && a->poisson == b->poisson && a->density == b->density &&
           a->yield == b->yield && a->hardening == b->hardening && a->creep == b->creep &&
           a->tear_strain == b->tear_strain && a->strength == b->strength;
}

/* Keeps each material that is in use once. */
static void collect(fem_materials *materials, const palette *paints, size_t tet_count,
                    fem_pool *pool)
{
    materials->table = FEM_TAKE(pool, fem_material, paints->kinds.count);
    materials->count = 0;
    uint32_t *numbers = FEM_NEW(uint32_t, paints->kinds.count); /* from 1; 0 until it is seen */
    for (size_t t = 0; t < tet_count; t++) {
        uint32_t kind = paints->tet_kinds[t];
        if (numbers[kind] == 0) {
            const fem_material *material = &paints->kinds.items[kind].material;
            uint32_t m = 0;
            while (m < materials->count && !same_material(&materials->table[m], material))
                m++;
            if (m == materials->count)
                materials->table[materials->count++] = *material;
            numbers[kind] = m + 1;
        }
        paints->tet_kinds[t] = numbers[kind] - 1;
    }
    free(numbers);
    materials->element_count = materials->count > 1 ? tet_count : 0;
    materials->element_materials = materials->count > 1 ? paints->tet_kinds : NULL;
}

enum { ROUND_COUNT = 4 };

static int round_of(const ingredient *added)
{
    return 2 * (added->region.text != NULL) + (added->preset == NULL);
}

fem_status recipe_apply(fem_materials *materials, double *damping, const recipe *list,
                        const fem_mesh *mesh, fem_pool *pool, fem_error *err)
{
    if (recipe_fabric(list))
        return fem_fail(err, FEM_USAGE,
                        "a fabric is for a body from mesh2shell, with --model springs");
    return recipe_apply_on(materials, damping, list, &SOFT, mesh, pool, err);
}

fem_status recipe_apply_on(fem_materials *materials, double *damping, const recipe *list,
                           const preset *base, const fem_mesh *mesh, fem_pool *pool, fem_error *err)
{
    palette paints = {.tet_kinds = FEM_TAKE(pool, uint32_t, fem_mesh_element_count(mesh))};
    FEM_PUSH(paints.kinds, fitted(*base, mesh));
    fem_status status = FEM_OK;
    for (int round = 0; round < ROUND_COUNT; round++)
        for (size_t i = 0; i < list->count && status == FEM_OK; i++)
            if (round_of(&list->items[i]) == round)
                status = paint(&paints, &list->items[i], mesh, err);
    if (status == FEM_OK) {
        *damping = mean_damping(&paints, mesh);
        collect(materials, &paints, fem_mesh_element_count(mesh), pool);
    }
    free(paints.kinds.items);
    return status;
}
