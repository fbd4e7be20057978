#include "material_spec.h"

#include "base/text.h"
#include "body/coverage.h"
#include "body/shell.h"
#include "import/region.h"

#include <string.h>

/* The damping ratio of a material given by numbers alone. */
static const double LIGHT_DAMPING = 0.01;

fem_status spec_add_preset(material_spec *list, const char *text, fem_error *err)
{
    material_option added = {0};
    size_t length = 0;
    FEM_TRY(fem_region_read_suffix(&added.region, &length, text, err));
    char *name = fem_format("%.*s", (int)length, text);
    fem_status status = preset_find(&added.preset, name, err);
    free(name);
    FEM_PUSH(*list, added);
    return status;
}

fem_status spec_add_number(material_spec *list, size_t offset, const char *text, fem_error *err)
{
    material_option added = {.offset = offset};
    size_t length = 0;
    FEM_TRY(fem_region_read_suffix(&added.region, &length, text, err));
    bool valid = fem_parse_numbers(&added.number, 1, text, length);
    FEM_PUSH(*list, added);
    if (!valid)
        return fem_fail(err, FEM_USAGE, "expected a number, such as 0.3 or 2e6");
    preset trial = SOFT;
    memcpy((char *)&trial + offset, &added.number, sizeof added.number);
    bool possible = fem_material_check(&trial.material, err) == FEM_OK &&
                    fem_toughness_check(trial.toughness, err) == FEM_OK;
    return possible ? FEM_OK : FEM_USAGE;
}

void spec_free(material_spec *list)
{
    for (size_t i = 0; i < list->count; i++)
        fem_region_free(&list->items[i].region);
    free(list->items);
}

bool spec_sets(const material_spec *list, size_t offset)
{
    for (size_t i = 0; i < list->count; i++)
        if (!list->items[i].preset && list->items[i].offset == offset && list->items[i].number != 0)
            return true;
    return false;
}

bool spec_has_base(const material_spec *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].preset && !list->items[i].region.text)
            return true;
    return false;
}

const fabric_terms *spec_fabric(const material_spec *list)
{
    for (size_t i = list->count; i-- > 0;)
        if (list->items[i].preset && list->items[i].preset->fabric)
            return list->items[i].preset->fabric;
    return NULL;
}

/* Divides a fabric's per-area values by the mean thickness, so that they do not depend on it. */
static preset per_volume(preset named, const fem_mesh *mesh)
{
    double area = 0, volume = 0;
    for (size_t f = 0; f < mesh->face_count && named.fabric; f++) {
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

static preset with_option(preset base, const material_option *added, const fem_mesh *mesh)
{
    if (added->preset)
        return per_volume(*added->preset, mesh);
    memcpy((char *)&base + added->offset, &added->number, sizeof added->number);
    if (base.name == SOFT.name)
        base.damping = LIGHT_DAMPING;
    return base;
}

/* The materials so far, used or not, and each element's index into them. */
typedef struct {
    FEM_LIST(preset) kinds;
    uint32_t *tet_kinds;
} material_map;

static fem_status apply_option(material_map *map, const material_option *added,
                               const fem_mesh *mesh, fem_error *err)
{
    fem_indices tets = {0};
    FEM_TRY(fem_region_material(&tets, &added->region, mesh, err));
    uint32_t *becomes = FEM_NEW(uint32_t, map->kinds.count); /* 0 until it is needed */
    for (size_t i = 0; i < tets.count; i++) {
        uint32_t *kind = &map->tet_kinds[tets.items[i]];
        if (becomes[*kind] == 0) {
            preset made = with_option(map->kinds.items[*kind], added, mesh);
            becomes[*kind] = (uint32_t)map->kinds.count;
            FEM_PUSH(map->kinds, made);
        }
        *kind = becomes[*kind];
    }
    free(becomes);
    free(tets.items);
    return FEM_OK;
}

/* Means weighted by V / E, since soft parts hold most of a low mode's strain energy. */
static void set_losses(double *damping, double *impact_loss, const material_map *map,
                       const fem_mesh *mesh)
{
    const preset *first = &map->kinds.items[map->tet_kinds[0]];
    double sum = 0, loss = 0, total = 0;
    for (size_t t = 0; t < fem_mesh_element_count(mesh); t++) {
        const preset *kind = &map->kinds.items[map->tet_kinds[t]];
        double volume = mesh->face_count
                            ? fem_face_volume(mesh, t)
                            : fem_mesh_fill(mesh, t) * fem_tet_volume(mesh->nodes, mesh->tets[t]);
        double weight = volume / kind->material.young;
        sum += weight * (kind->damping - first->damping);
        loss += weight * kind->impact_loss;
        total += weight;
    }
    *damping = first->damping + sum / total;
    *impact_loss = loss / total;
}

static bool same_material(const fem_material *a, const fem_material *b)
{
    return a->young == b->young && a->poisson == b->poisson && a->density == b->density &&
           a->yield == b->yield && a->hardening == b->hardening && a->creep == b->creep &&
           a->tear_strain == b->tear_strain && a->strength == b->strength;
}

/* Keeps each material that is in use once. */
static void collect(fem_materials *materials, const material_map *map, size_t tet_count,
                    fem_pool *pool)
{
    materials->table = FEM_TAKE(pool, fem_material, map->kinds.count);
    materials->toughness = FEM_TAKE(pool, double, map->kinds.count);
    materials->count = 0;
    uint32_t *numbers = FEM_NEW(uint32_t, map->kinds.count); /* from 1; 0 until it is seen */
    for (size_t t = 0; t < tet_count; t++) {
        uint32_t kind = map->tet_kinds[t];
        if (numbers[kind] == 0) {
            const fem_material *material = &map->kinds.items[kind].material;
            double toughness = map->kinds.items[kind].toughness;
            uint32_t m = 0;
            while (m < materials->count && !(same_material(&materials->table[m], material) &&
                                             materials->toughness[m] == toughness))
                m++;
            materials->table[m] = *material;
            materials->toughness[m] = toughness;
            materials->count += m == materials->count;
            numbers[kind] = m + 1;
        }
        map->tet_kinds[t] = numbers[kind] - 1;
    }
    free(numbers);
    materials->element_count = materials->count > 1 ? tet_count : 0;
    materials->element_materials = materials->count > 1 ? map->tet_kinds : NULL;
}

enum { ROUND_COUNT = 4 };

static int round_of(const material_option *added)
{
    return 2 * (added->region.text != NULL) + (added->preset == NULL);
}

fem_status spec_apply(fem_materials *materials, double *damping, const material_spec *list,
                      const fem_mesh *mesh, fem_pool *pool, fem_error *err)
{
    if (spec_fabric(list))
        return fem_fail(err, FEM_USAGE,
                        "a fabric is for a body from mesh2shell, with --model springs");
    return spec_apply_on(materials, damping, list, &SOFT, mesh, pool, err);
}

fem_status spec_apply_on(fem_materials *materials, double *damping, const material_spec *list,
                         const preset *base, const fem_mesh *mesh, fem_pool *pool, fem_error *err)
{
    material_map map = {.tet_kinds = FEM_TAKE(pool, uint32_t, fem_mesh_element_count(mesh))};
    FEM_PUSH(map.kinds, per_volume(*base, mesh));
    fem_status status = FEM_OK;
    for (int round = 0; round < ROUND_COUNT; round++)
        for (size_t i = 0; i < list->count && status == FEM_OK; i++)
            if (round_of(&list->items[i]) == round)
                status = apply_option(&map, &list->items[i], mesh, err);
    if (status == FEM_OK) {
        set_losses(damping, &materials->impact_loss, &map, mesh);
        collect(materials, &map, fem_mesh_element_count(mesh), pool);
    }
    free(map.kinds.items);
    return status;
}
