#include "rubber.h"

#include "body/coverage.h"
#include "import/region.h"

#include <string.h>

/* Constants are fitted to rubber that keeps its volume. */
static const double RUBBER_POISSON = 0.499;

/* Softwood is some 15 times stiffer along its grain than across it, and 16 times than in shear. An
 * isotropic matrix can meet both to about 50%. */
static const double GRAIN_RATIO = 10;

static bool parse_list(number_list *list, const char *text, size_t length)
{
    list->count = 1;
    for (size_t i = 0; i < length; i++)
        list->count += text[i] == ',';
    return list->count <= FEM_COUNT(list->at) &&
           fem_parse_numbers(list->at, list->count, text, length);
}

fem_status option_constants(const fem_option *option, const char *text, fem_error *err)
{
    number_list *list = option->target;
    if (!parse_list(list, text, strlen(text)) || list->count % 2 ||
        list->count / 2 > FEM_MAX_LAW_TERMS)
        return fem_fail(err, FEM_USAGE, "expected C10,C01, or up to %d pairs of MU,ALPHA",
                        FEM_MAX_LAW_TERMS);
    return FEM_OK;
}

fem_status option_prony(const fem_option *option, const char *text, fem_error *err)
{
    number_list *list = option->target;
    if (!parse_list(list, text, strlen(text)) || list->count % 2)
        return fem_fail(err, FEM_USAGE, "expected up to %d pairs of SHARE,SECONDS",
                        FEM_MAX_PRONY_TERMS);
    fem_materials trial = {.prony_count = list->count / 2, .prony = (double(*)[2])list->at};
    return fem_prony_check(&trial, err) == FEM_OK ? FEM_OK : FEM_USAGE;
}

/* Reads a direction, and from `least` to `most` numbers in all. */
static fem_status read_fibre(number_list *list, const fem_option *option, const char *text,
                             size_t least, size_t most, fem_error *err)
{
    fibre_options *fibres = option->target;
    fibre_option added = {.fibre.stiffening = -1};
    size_t length = 0;
    FEM_TRY(fem_region_read_suffix(&added.region, &length, text, err));
    bool valid = parse_list(list, text, length) && list->count >= least && list->count <= most;
    fem_vec3 direction = fem_unit(fem_vec(list->at[0], list->at[1], list->at[2]));
    fem_to_floats(added.fibre.direction, direction);
    FEM_PUSH(*fibres, added);
    if (!valid || !(fem_length(direction) > 0.5))
        return fem_fail(err, FEM_USAGE, "expected %s, where x,y,z is a direction", option->value);
    return FEM_OK;
}

fem_status option_fibres(const fem_option *option, const char *text, fem_error *err)
{
    number_list list = {0};
    fibre_options *fibres = option->target;
    FEM_TRY(read_fibre(&list, option, text, 4, 5, err));
    if (!(list.at[3] >= 0 && list.at[3] <= 1e15 && list.at[4] >= 0 && list.at[4] <= 1e6))
        return fem_fail(err, FEM_USAGE, "expected a modulus of 0 to 1e15, and a K of 0 to 1e6");
    fibres->items[fibres->count - 1].fibre.modulus = (float)list.at[3];
    fibres->items[fibres->count - 1].fibre.stiffening = list.count == 5 ? (float)list.at[4] : -1;
    return FEM_OK;
}

fem_status option_grain(const fem_option *option, const char *text, fem_error *err)
{
    number_list list = {.at[3] = GRAIN_RATIO};
    fibre_options *fibres = option->target;
    FEM_TRY(read_fibre(&list, option, text, 3, 4, err));
    if (!(list.at[3] >= 1 && list.at[3] <= 1000))
        return fem_fail(err, FEM_USAGE, "expected a ratio from 1 to 1000");
    fibres->items[fibres->count - 1].ratio = list.at[3];
    return FEM_OK;
}

static double shear_modulus(const number_list *constants, bool is_ogden)
{
    double sum = 0;
    for (size_t i = 0; i < constants->count; i++)
        sum += !is_ogden ? 2 * constants->at[i] : i % 2 ? 0 : constants->at[i];
    return sum;
}

static fem_status add_number(material_spec *list, size_t offset, double value, fem_error *err)
{
    char *text = fem_format("%.17g", value);
    fem_status status = spec_add_number(list, offset, text, err);
    free(text);
    return status == FEM_OK ? FEM_OK : fem_fail_within(err, status, "--constants");
}

fem_status rubber_add_moduli(material_spec *list, const rubber_options *given, const char *model,
                             fem_error *err)
{
    if (given->constants.count == 0)
        return FEM_OK;
    bool is_ogden = strcmp(model, "ogden") == 0;
    if (!is_ogden && (strcmp(model, "mooney-rivlin") != 0 || given->constants.count != 2))
        return fem_fail(err, FEM_USAGE,
                        "--constants are C10,C01 for --model mooney-rivlin, or pairs of MU,ALPHA "
                        "for --model ogden");
    double mu = shear_modulus(&given->constants, is_ogden), poisson = RUBBER_POISSON;
    if (!(mu > 0))
        return fem_fail(err, FEM_USAGE, "--constants give a shear modulus of %g, expected above 0",
                        mu);
    for (size_t i = 0; i < list->count; i++) {
        const material_option *option = &list->items[i];
        if (option->preset || option->region.text)
            continue;
        if (option->offset == offsetof(preset, material.young))
            return fem_fail(err, FEM_USAGE, "--constants set the stiffness, so leave --young out");
        if (option->offset == offsetof(preset, material.poisson))
            poisson = option->number;
    }
    FEM_TRY(add_number(list, offsetof(preset, material.poisson), poisson, err));
    return add_number(list, offsetof(preset, material.young), 2 * mu * (1 + poisson), err);
}

static void set_terms(fem_materials *materials, const number_list *constants, fem_pool *pool)
{
    bool is_ogden = fem_has_model(materials, "ogden");
    double mu = shear_modulus(constants, is_ogden);
    materials->law_term_count = is_ogden ? constants->count / 2 : constants->count;
    materials->law_terms = fem_pool_alloc(pool, materials->law_term_count, sizeof(double[2]));
    for (size_t i = 0; i < materials->law_term_count; i++) {
        materials->law_terms[i][0] = (is_ogden ? constants->at[2 * i] : 2 * constants->at[i]) / mu;
        materials->law_terms[i][1] = is_ogden ? constants->at[2 * i + 1] : i ? -2 : 2;
    }
}

/* Gives each tet with a grain a softer matrix, in a table of the materials that are then in use. */
static void soften(fem_materials *materials, const fibre_option **chosen, const fibre_options *all,
                   size_t tet_count, fem_pool *pool)
{
    fem_materials old = *materials;
    size_t room = old.count * (1 + all->count);
    uint32_t *numbers = FEM_NEW(uint32_t, room); /* from 1 */
    materials->table = FEM_TAKE(pool, fem_material, room);
    materials->toughness = FEM_TAKE(pool, double, room);
    materials->element_materials = FEM_TAKE(pool, uint32_t, tet_count);
    materials->count = 0;
    for (size_t t = 0; t < tet_count; t++) {
        const fem_material *material = fem_element_material(&old, t);
        double ratio = chosen[t] ? chosen[t]->ratio : 0;
        size_t variant = ratio > 0 ? 1 + (size_t)(chosen[t] - all->items) : 0;
        uint32_t *number = &numbers[variant * old.count + (size_t)(material - old.table)];
        if (*number == 0) {
            materials->table[materials->count] = *material;
            materials->table[materials->count].young /= fem_max(ratio, 1);
            materials->toughness[materials->count] = fem_element_toughness(&old, t);
            *number = (uint32_t)++materials->count;
        }
        materials->element_materials[t] = *number - 1;
        if (ratio > 0)
            materials->fibres[t].modulus = (float)(material->young * (1 - 1 / ratio));
    }
    materials->element_count = materials->count > 1 ? tet_count : 0;
    if (materials->count == 1)
        materials->element_materials = NULL;
    free(numbers);
}

static fem_status set_fibres(fem_materials *materials, const fibre_options *all,
                             const fem_mesh *mesh, fem_pool *pool, fem_error *err)
{
    const fibre_option **chosen = FEM_TAKE(pool, const fibre_option *, mesh->tet_count);
    materials->fibre_count = mesh->tet_count;
    materials->fibres = FEM_TAKE(pool, fem_fibre, mesh->tet_count);
    for (size_t i = 0; i < all->count; i++) {
        fem_indices tets = {0};
        FEM_TRY(fem_region_material(&tets, &all->items[i].region, mesh, err));
        for (size_t t = 0; t < tets.count; t++) {
            chosen[tets.items[t]] = &all->items[i];
            materials->fibres[tets.items[t]] = all->items[i].fibre;
        }
        free(tets.items);
    }
    soften(materials, chosen, all, mesh->tet_count, pool);
    return FEM_OK;
}

fem_status rubber_apply(fem_materials *materials, const rubber_options *given, const fem_mesh *mesh,
                        fem_pool *pool, fem_error *err)
{
    if (mesh->face_count > 0 && given->constants.count + given->prony.count + given->fibres.count)
        return fem_fail(err, FEM_USAGE,
                        "--constants, --fibres, --grain and --prony are for solids: choose one "
                        "with --body");
    set_terms(materials, &given->constants, pool);
    materials->prony_count = given->prony.count / 2;
    materials->prony = fem_pool_adopt(pool, fem_copy(&given->prony.at, 1, sizeof given->prony.at));
    if (given->fibres.count > 0)
        FEM_TRY(set_fibres(materials, &given->fibres, mesh, pool, err));
    return fem_terms_check(materials, err) == FEM_OK ? FEM_OK : FEM_USAGE;
}

void rubber_options_free(rubber_options *given)
{
    for (size_t i = 0; i < given->fibres.count; i++)
        fem_region_free(&given->fibres.items[i].region);
    free(given->fibres.items);
}
