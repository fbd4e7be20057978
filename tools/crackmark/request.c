#include "request.h"

#include "body/named_sets.h"
#include "import/region.h"
#include "import/source.h"

#include <string.h>

static const char DEFAULT_CELLS[] = "12", DEFAULT_SPLINTERS[] = "48";

static fem_status add_spec(mark_request *request, const char *name, const char *text,
                           fem_error *err)
{
    const pattern_kind *kind = pattern_kind_named(name);
    pattern_spec spec = request->early;
    request->early = (pattern_spec){0};
    spec.kind = kind;
    spec.text = text ? text : "";
    spec.trigger = request->leading;
    request->leading_unused = false;
    FEM_PUSH(request->specs, spec);
    pattern_spec *added = &request->specs.items[request->specs.count - 1];
    return kind->parse ? kind->parse(added, err) : FEM_OK;
}

static fem_status parse_pattern(const fem_option *option, const char *text, fem_error *err)
{
    return add_spec(option->target, option->name, text, err);
}

static fem_status set_trigger(mark_request *request, trigger_spec trigger, fem_error *err)
{
    bool leads = request->specs.count == 0 || request->leading.given;
    if (leads ? request->leading_unused
              : request->specs.items[request->specs.count - 1].trigger.given)
        return fem_fail(err, FEM_USAGE,
                        "a crack has one trigger: give --strength, --threshold or --at, not two");
    if (leads) {
        request->leading = trigger;
        request->leading_unused = true;
    }
    for (size_t i = 0; i < request->specs.count && !leads; i++)
        if (!request->specs.items[i].trigger.given)
            request->specs.items[i].trigger = trigger;
    return FEM_OK;
}

static fem_status parse_trigger(const fem_option *option, const char *text, fem_error *err)
{
    trigger_spec trigger = {.given = true, .kind = FEM_TRIGGER_STRENGTH};
    if (strcmp(option->name, "threshold") == 0)
        trigger.kind = FEM_TRIGGER_THRESHOLD;
    if (strcmp(option->name, "at") == 0)
        trigger.kind = FEM_TRIGGER_TIME;
    if (trigger.kind != FEM_TRIGGER_STRENGTH || strcmp(text, "material") != 0) {
        fem_option number = {.target = &trigger.value};
        FEM_TRY((trigger.kind == FEM_TRIGGER_TIME ? fem_option_real
                                                  : fem_option_positive)(&number, text, err));
    }
    if (trigger.value < 0)
        return fem_fail(err, FEM_USAGE, "expected a time of 0 or more");
    return set_trigger(option->target, trigger, err);
}

static fem_status parse_region(const fem_option *option, const char *text, fem_error *err)
{
    FEM_TRY(fem_region_read(option->target, text, err));
    if (((fem_region *)option->target)->kind == FEM_REGION_NEAR)
        return fem_fail(err, FEM_USAGE, "near: is one node and has no inside: use sphere:x,y,z,r");
    return FEM_OK;
}

static fem_status parse_unbreakable(const fem_option *option, const char *text, fem_error *err)
{
    mark_request *request = option->target;
    FEM_PUSH(request->unbreakable, (fem_region){0});
    fem_region *region = &request->unbreakable.items[request->unbreakable.count - 1];
    return parse_region(&(fem_option){.target = region}, text, err);
}

static fem_status parse_direction(const fem_option *option, const char *text, fem_error *err)
{
    FEM_TRY(fem_option_vector(option, text, err));
    return make_direction(option->target, err);
}

static const struct {
    const char *name;
    modifier_bit bit;
    fem_option_parser *parse;
    size_t offset;
} MODIFIERS[] = {
    {"within", HAS_WITHIN, parse_region, offsetof(pattern_spec, within)},
    {"impact", HAS_IMPACT, fem_option_vector, offsetof(pattern_spec, impact)},
    {"spread", HAS_SPREAD, fem_option_positive, offsetof(pattern_spec, spread)},
    {"toward", HAS_TOWARD, parse_direction, offsetof(pattern_spec, toward)},
    {"depth", HAS_DEPTH, fem_option_positive, offsetof(pattern_spec, depth)},
    {"max-cells", HAS_MAX_CELLS, fem_option_count, offsetof(pattern_spec, max_cells)},
    {"spokes", HAS_SPOKES, fem_option_count, offsetof(pattern_spec, spokes)},
    {"rings", HAS_RINGS, fem_option_count, offsetof(pattern_spec, rings)},
};

static fem_status parse_modifier(const fem_option *option, const char *text, fem_error *err)
{
    mark_request *request = option->target;
    size_t row = 0, count = request->specs.count;
    pattern_spec *spec = count > 0 ? &request->specs.items[count - 1] : &request->early;
    FEM_TRY(FEM_CHOOSE(&row, option->name, MODIFIERS, err));
    if (spec->modified & MODIFIERS[row].bit)
        return fem_fail(err, FEM_USAGE, "given twice for one pattern: put each after its own");
    spec->modified |= MODIFIERS[row].bit;
    fem_option member = *option;
    member.target = (char *)spec + MODIFIERS[row].offset;
    return MODIFIERS[row].parse(&member, text, err);
}

static fem_status parse_grain(const fem_option *option, const char *text, fem_error *err)
{
    double numbers[4];
    wood_grain *grain = option->target;
    if (!fem_parse_numbers(numbers, 4, text, strlen(text)) || numbers[3] < 1 ||
        numbers[3] > MAX_GRAIN_RATIO)
        return fem_fail(err, FEM_USAGE,
                        "expected a direction and a ratio from 1 to %g, as in 1,0,0,6",
                        MAX_GRAIN_RATIO);
    *grain = (wood_grain){fem_vec(numbers[0], numbers[1], numbers[2]), numbers[3]};
    return make_direction(&grain->direction, err);
}

static fem_status parse_style(const fem_option *option, const char *text, fem_error *err)
{
    static const char *const styles[] = {
        [FEM_TEAR_FINE] = "fine", [FEM_TEAR_COARSE] = "coarse", [FEM_TEAR_LARGE] = "large"};
    size_t row = 0;
    FEM_TRY(FEM_CHOOSE(&row, text, styles, err));
    *(fem_tear_style *)option->target = (fem_tear_style)row;
    return FEM_OK;
}

fem_option *mark_request_options(mark_request *request)
{
    tear_options *tearing = &request->tearing;
    const fem_option options[] = {
        {"plane", "P,N", "a plane through px,py,pz with normal nx,ny,nz", parse_pattern,
         .target = request},
        {"points", "FILE", "a crack through the points listed, x y z a line", parse_pattern,
         .target = request},
        {"line", "P,P,...", "a crack that runs inward from a line through points", parse_pattern,
         .target = request},
        {"voronoi", "N", NULL, parse_pattern, .target = request},
        {"anywhere", NULL, "N cells [12]; or fine ones, so that stress picks the path",
         parse_pattern, .target = request},
        {"radial", "X,Y,Z", "spokes and rings round a point, as in glass", parse_pattern,
         .target = request},
        {"cutter", "FILE", "the surface of a model", parse_pattern, .target = request},
        {"bricks", "W,H,D", NULL, parse_pattern, .target = request},
        {"parts", NULL, "masonry; or between the model's nodes and loose parts", parse_pattern,
         .target = request},
        {"within", "REGION", "mark the last pattern only here: a notch", parse_modifier,
         .target = request},
        {"impact", "X,Y,Z", NULL, parse_modifier, .target = request},
        {"spread", "METRES", "crowd cells there; twice as wide that far [body / 10]",
         parse_modifier, .target = request},
        {"depth", "METRES", NULL, parse_modifier, .target = request},
        {"toward", "X,Y,Z", "of a line's cut [half way, inward]; --radial's axis", parse_modifier,
         .target = request},
        {"max-cells", "N", "of --anywhere [400]", parse_modifier, request, 2, .high = MAX_SITES},
        {"spokes", "N", NULL, parse_modifier, request, 3, .high = 128},
        {"rings", "N", "of --radial [12, 4]", parse_modifier, request, 1, .high = 32},
        {"strength", "PASCALS", "faces open singly past this tension [material]", parse_trigger,
         .target = request},
        {"threshold", "METRES", NULL, parse_trigger, .target = request},
        {"at", "SECONDS", "all open once a point is displaced so far, or then", parse_trigger,
         .target = request},
        {"grain", "X,Y,Z,RATIO", "long cells that part easily along it, as in wood", parse_grain,
         .target = &request->strength.grain},
        {"strength-map", "colours|IMAGE", NULL, fem_option_text, .target = &request->strength.map},
        {"weakest", "SHARE", "painted: black has this share [0.1]", fem_option_real,
         &request->strength.weakest, 1e-6, .high = 1},
        {"unbreakable", "REGION", "mark nothing here", parse_unbreakable, .target = request},
        {"roughness", "R", NULL, fem_option_real, &request->roughness, .high = 1,
         .given = &request->has_roughness},
        {"seed", "N", "of the broken faces, 0 to 1 [by pattern]; another pattern [0]",
         fem_option_count, .target = &request->seed},
        {"style", "NAME", "of a shell's pieces: fine, coarse or large [fine]", parse_style,
         &tearing->style, .given = &tearing->has_style},
        {"spacing", "METRES", NULL, fem_option_positive, .target = &tearing->spacing},
        {"splits", "N", "between its cracks, and the most that large makes [5]", fem_option_count,
         &tearing->splits, 1, .high = MAX_SITES, .given = &tearing->has_splits},
        {"ductility", "STRAIN", "a shell stretches this much more first; 0 is brittle",
         fem_option_real, &tearing->ductility, .high = 1e3, .given = &tearing->has_ductility},
        {"no-remesh", NULL, "leave a shell's cracks jagged, along its edges", fem_option_flag,
         .target = &tearing->jagged},
        {"body", "NAME", "mark only this body [every solid and shell]", fem_option_text,
         .target = &request->body_name},
        FEM_ASSETS_OPTION(request->assets),
        {0}};
    return fem_copy(options, FEM_COUNT(options), sizeof options[0]);
}

static fem_status check_modifiers(const pattern_spec *spec, fem_error *err)
{
    unsigned stray = spec->modified & ~(spec->kind->modifiers | HAS_WITHIN);
    for (size_t row = 0; row < FEM_COUNT(MODIFIERS); row++)
        if (stray & MODIFIERS[row].bit)
            return fem_fail(err, FEM_USAGE,
                            "--%s does not apply to --%s: put it after the pattern that it is for",
                            MODIFIERS[row].name, spec->kind->name);
    if ((spec->modified & HAS_SPREAD) && !(spec->modified & HAS_IMPACT))
        return fem_fail(err, FEM_USAGE, "--spread is measured from --impact: give that too");
    return FEM_OK;
}

fem_status mark_request_load(mark_request *request, fem_error *err)
{
    for (size_t i = 0; i < request->specs.count; i++) {
        pattern_spec *spec = &request->specs.items[i];
        FEM_TRY(fem_region_load_any(&spec->within, request->assets, err));
        fem_status status =
            spec->kind == &CUTTER_PATTERN ? cutter_load(spec, request->assets, err) : FEM_OK;
        if (status != FEM_OK)
            return fem_fail_within(err, status, "--%s %.200s", spec->kind->name, spec->text);
    }
    for (size_t i = 0; i < request->unbreakable.count; i++)
        FEM_TRY(fem_region_load_any(&request->unbreakable.items[i], request->assets, err));
    return strength_load(&request->strength, err);
}

fem_status mark_request_check(const mark_request *request, const fem_body *body,
                              const mark_target *target, fem_error *err)
{
    for (size_t i = 0; i < request->specs.count; i++)
        FEM_TRY(fem_region_bind(&request->specs.items[i].within, body, true, err));
    for (size_t i = 0; i < request->unbreakable.count; i++)
        FEM_TRY(fem_region_bind(&request->unbreakable.items[i], body, true, err));
    for (size_t i = 0; i < request->specs.count; i++)
        if (request->specs.items[i].kind->check)
            FEM_TRY(request->specs.items[i].kind->check(&request->specs.items[i], target, err));
    return FEM_OK;
}

fem_status mark_request_finish(mark_request *request, bool need_pattern, fem_error *err)
{
    bool has_settings = request->early.modified || request->leading.given;
    if (request->specs.count == 0 && (need_pattern || has_settings)) {
        FEM_TRY(add_spec(request, "voronoi",
                         request->strength.grain.ratio > 1 ? DEFAULT_SPLINTERS : DEFAULT_CELLS,
                         err));
        request->specs.items->is_default =
            !(request->specs.items->modified & ~(unsigned)HAS_WITHIN);
    }
    const tear_options *tearing = &request->tearing;
    if (tearing->has_style && ((tearing->has_splits && tearing->style != FEM_TEAR_LARGE) ||
                               (tearing->spacing > 0 && tearing->style == FEM_TEAR_FINE)))
        return fem_fail(err, FEM_USAGE,
                        "--splits is for --style large, and --spacing for coarse and large");
    if (request->leading_unused)
        return fem_fail(err, FEM_USAGE,
                        "the last trigger has no pattern: put every trigger before its patterns, "
                        "or every one after");
    for (size_t i = 0; i < request->specs.count; i++)
        FEM_TRY(check_modifiers(&request->specs.items[i], err));
    return FEM_OK;
}

void mark_request_free(mark_request *request)
{
    for (size_t i = 0; i < request->specs.count; i++) {
        free(request->specs.items[i].points.items);
        fem_complex_free(&request->specs.items[i].cutter);
        fem_region_free(&request->specs.items[i].within);
    }
    for (size_t i = 0; i < request->unbreakable.count; i++)
        fem_region_free(&request->unbreakable.items[i]);
    fem_region_free(&request->early.within);
    free(request->strength.image.pixels);
    free(request->specs.items);
    free(request->unbreakable.items);
    *request = (mark_request){0};
}
