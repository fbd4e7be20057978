/* femassemble: materials, mass, stiffness, and the solver's precomputed data. */
#include "body/model_regions.h"
#include "body/named_sets.h"
#include "import/region.h"
#include "import/source.h"
#include "mechanics/law.h"
#include "prepare.h"
#include "tool/tool.h"

#include <string.h>

/* The target of an option that sets one material property. */
typedef struct {
    material_spec *list;
    size_t offset;
} property;
#define PROPERTY(member) (&(property){&wanted.materials, offsetof(preset, member)})

static fem_status option_property(const fem_option *option, const char *text, fem_error *err)
{
    const property *target = option->target;
    return spec_add_number(target->list, target->offset, text, err);
}

static fem_status option_material(const fem_option *option, const char *text, fem_error *err)
{
    return spec_add_preset(option->target, text, err);
}

static fem_status option_model(const fem_option *option, const char *text, fem_error *err)
{
    const fem_law *law = NULL;
    *(const char **)option->target = text;
    return fem_law_find(&law, text, err);
}

static fem_status option_pressure(const fem_option *option, const char *text, fem_error *err)
{
    static const char *const kinds[] = {"averaged", "plain"};
    size_t row = 0;
    FEM_TRY(FEM_CHOOSE(&row, text, kinds, err));
    *(pressure_choice *)option->target = row == 0 ? PRESSURE_AVERAGED : PRESSURE_PLAIN;
    return FEM_OK;
}

static fem_status option_order(const fem_option *option, const char *text, fem_error *err)
{
    static const char *const orders[] = {"auto", "1", "2"};
    return FEM_CHOOSE(option->target, text, orders, err);
}

static fem_status option_ratio(const fem_option *option, const char *text, fem_error *err)
{
    double *ratio = option->target;
    if (!fem_parse_numbers(ratio, 1, text, strlen(text)) || *ratio < 0 || *ratio >= 1)
        return fem_fail(err, FEM_USAGE, "expected a number of at least 0 and below 1");
    return FEM_OK;
}

static fem_status option_rayleigh(const fem_option *option, const char *text, fem_error *err)
{
    double *factors = option->target;
    if (!fem_parse_numbers(factors, 2, text, strlen(text)) || fem_min(factors[0], factors[1]) < 0 ||
        fem_max(factors[0], factors[1]) > option->high)
        return fem_fail(err, FEM_USAGE, "expected two numbers from 0 to %g, as in 0.5,0.001",
                        option->high);
    return FEM_OK;
}

/* NULL after the last. */
static fem_region *region_at(const assemble_settings *wanted, size_t index)
{
    if (index < wanted->materials.count)
        return &wanted->materials.items[index].region;
    index -= wanted->materials.count;
    return index < wanted->rubber.fibres.count ? &wanted->rubber.fibres.items[index].region : NULL;
}

/* Gives `own` new lists of the options that concern a body. Their regions stay `wanted`'s. */
static fem_status bind_options(assemble_settings *own, const assemble_settings *wanted,
                               const fem_body *body, const fem_scene *scene, fem_error *err)
{
    size_t first_fibre = wanted->materials.count;
    own->materials = (material_spec){0};
    own->rubber.fibres = (fibre_options){0};
    for (size_t i = 0; region_at(wanted, i); i++) {
        if (fem_model_region_is_elsewhere(region_at(wanted, i), body, scene))
            continue;
        if (fem_region_bind(region_at(wanted, i), body, true, err) != FEM_OK)
            return fem_fail_within(err, FEM_BAD_INPUT, "body '%s'", body->name);
        if (i < first_fibre)
            FEM_PUSH(own->materials, wanted->materials.items[i]);
        else
            FEM_PUSH(own->rubber.fibres, wanted->rubber.fibres.items[i - first_fibre]);
    }
    return FEM_OK;
}

static fem_status prepare_bodies(fem_scene *scene, const assemble_settings *wanted,
                                 const char *only, fem_text *notes, fem_error *err)
{
    if (only)
        FEM_TRY(fem_scene_check_name(scene, only, err));
    for (size_t b = 0; b < scene->bodies.count; b++) {
        fem_body *body = &scene->bodies.items[b];
        if (body->kind == FEM_RIGID || (only && strcmp(body->name, only) != 0))
            continue;
        assemble_settings own = *wanted;
        fem_status status = bind_options(&own, wanted, body, scene, err);
        if (status == FEM_OK)
            status = prepare_body(body, &own, notes, err);
        free(own.materials.items);
        free(own.rubber.fibres.items);
        FEM_TRY(status);
    }
    return FEM_OK;
}

static fem_status run(fem_tool *tool, assemble_settings *wanted, const char *only,
                      const char *assets)
{
    fem_scene scene = {0};
    fem_text notes = {0};

    fem_status status =
        rubber_add_moduli(&wanted->materials, &wanted->rubber, wanted->model, &tool->err);
    for (size_t i = 0; region_at(wanted, i) && status == FEM_OK; i++)
        status = fem_region_load_any(region_at(wanted, i), assets, &tool->err);
    if (status == FEM_OK && wanted->has_damping && wanted->has_rayleigh)
        status = fem_fail(&tool->err, FEM_USAGE, "give --damping or --rayleigh, not both");
    if (status == FEM_OK)
        status = fem_tool_read_asset(tool, &scene);
    if (status == FEM_OK)
        status = prepare_bodies(&scene, wanted, only, &notes, &tool->err);
    fem_tool_print_notes(tool, &notes);
    if (status == FEM_OK)
        status = fem_tool_write_scene(tool, &scene);

    free(notes.items);
    fem_scene_free(&scene);
    return status;
}

int main(int argc, char **argv)
{
    assemble_settings wanted = {.model = FEM_DEFAULT_LAW};
    const char *only = NULL;
    const char *assets = NULL;
    const fem_option options[] = {
        {"material", "NAME", "a preset [a soft, squashy solid]", option_material,
         .target = &wanted.materials},
        {"model", "NAME",
         "linear corotated stvk [neohookean] mooney-rivlin ogden springs influence", option_model,
         .target = &wanted.model, .given = &wanted.has_model},
        {"constants", "A,B,...", NULL, option_constants, .target = &wanted.rubber.constants},
        {"prony", "G,TAU,...", "C10,C01 or MU,ALPHA,... of rubber; how it relaxes", option_prony,
         .target = &wanted.rubber.prony},
        {"fibres", "x,y,z,PASCALS[,K]", NULL, option_fibres, .target = &wanted.rubber.fibres},
        {"grain", "x,y,z[,RATIO]", "stiffer along a direction", option_grain,
         .target = &wanted.rubber.fibres},
        {"order", "N", "of tets: 1 (linear), 2 (quadratic) or [auto]", option_order,
         .target = &wanted.order},
        {"young", "PASCALS", NULL, option_property, .target = PROPERTY(material.young)},
        {"poisson", "RATIO", "Young's modulus [3e5]; Poisson's ratio, below 0.5 [0.3]",
         option_property, .target = PROPERTY(material.poisson)},
        {"density", "KG/M3", "[1000]", option_property, .target = PROPERTY(material.density)},
        {"yield", "PASCALS", NULL, option_property, .target = PROPERTY(material.yield)},
        {"hardening", "PASCALS", "stress that dents it [0: never]; its rise with strain",
         option_property, .target = PROPERTY(material.hardening)},
        {"creep", "RATE", "at which shear stress relaxes, per second [0]", option_property,
         .target = PROPERTY(material.creep)},
        {"tear-strain", "STRAIN", "plastic strain at which it tears [0: never]", option_property,
         .target = PROPERTY(material.tear_strain)},
        {"strength", "PASCALS", NULL, option_property, .target = PROPERTY(material.strength)},
        {"toughness", "PA_SQRT_M", "at which marked cracks open [never], and run on [0]",
         option_property, .target = PROPERTY(toughness)},
        {"damping", "RATIO", NULL, fem_option_real, .target = &wanted.damping, .high = 100,
         .given = &wanted.has_damping},
        {"rayleigh", "A,B", "of critical at the slowest vibration, or as A M + B K",
         option_rayleigh, .target = wanted.rayleigh, .high = 1e9, .given = &wanted.has_rayleigh},
        {"drag", "RATE", "at which all motion dies away, per second [0]", fem_option_real,
         .target = &wanted.options.drag, .high = FEM_MAX_DRAG, .given = &wanted.options.has_drag},
        {"pressure", "KIND", "averaged (the cure for locking) or plain [by Poisson's ratio]",
         option_pressure, .target = &wanted.options.pressure},
        {"neighbours", "N", NULL, fem_option_count, .target = &wanted.options.neighbours, .low = 1,
         .high = 2},
        {"layers", "N", "springs reach [1] or 2 edges; a thick shell has [1] or 2 layers",
         fem_option_count, .target = &wanted.options.layers, .low = 1, .high = 2},
        {"shear", "RATIO", "of cloth: shear modulus over Young's [by preset]", fem_option_real,
         .target = &wanted.options.shear, .high = 0.5, .given = &wanted.options.has_shear},
        {"bending", "N*M", "of cloth: flexural rigidity [by preset]", fem_option_positive,
         .target = &wanted.options.bending},
        {"stretch-limit", "STRAIN", "of cloth's threads; 0 is none [by preset]", fem_option_real,
         .target = &wanted.options.stretch_limit, .high = 10, .given = &wanted.options.has_limit},
        {"ratio", "R", "of the influence model, from 0 to below 1 [0.5]", option_ratio,
         .target = &wanted.options.ratio, .given = &wanted.options.has_ratio},
        {"body", "NAME", "change only this body [all that deform]", fem_option_text,
         .target = &only},
        FEM_ASSETS_OPTION(assets),
        {0}};
    fem_tool tool = {
        .name = "femassemble",
        .synopsis = "[FILE...]",
        .summary =
            "Gives solids and shells their material, mass and stiffness. Numbers override a\n"
            "preset, and both take @REGION. Presets: jelly foam flesh rubber clay plastic\n"
            "wood concrete glass aluminium steel; for cloth, silk cotton wool jersey denim\n"
            "leather.",
        .example = "femassemble --material jelly --young 1e5 tets.fem > body.fem",
        .options = options,
        .reads_stream = true};

    fem_status status = fem_tool_start(&tool, argc, argv);
    if (status == FEM_OK)
        status = run(&tool, &wanted, only, assets);
    rubber_options_free(&wanted.rubber);
    spec_free(&wanted.materials);
    return fem_tool_finish(&tool, status);
}
