#include "request.h"

#include "import/region.h"
#include "import/source.h"
#include "patterns/pattern.h"

#include <string.h>

static const char DEFAULT_CELLS[] = "12";

static fem_status add_wish(fem_request *request, const char *name, const char *text, fem_error *err)
{
    const fem_pattern_kind *kind = fem_pattern_kind_named(name);
    fem_wish wish = request->early;
    request->early = (fem_wish){0};
    wish.kind = kind;
    wish.text = text ? text : "";
    wish.cue = request->leading;
    request->leading_unused = false;
    FEM_PUSH(request->wishes, wish);
    fem_wish *added = &request->wishes.items[request->wishes.count - 1];
    return kind->parse ? kind->parse(added, err) : FEM_OK;
}

static fem_status parse_pattern(const fem_option *option, const char *text, fem_error *err)
{
    return add_wish(option->target, option->name, text, err);
}

static fem_status set_cue(fem_request *request, fem_cue cue, fem_error *err)
{
    bool leads = request->wishes.count == 0 || request->leading.given;
    if (leads ? request->leading_unused
              : request->wishes.items[request->wishes.count - 1].cue.given)
        return fem_fail(err, FEM_USAGE,
                        "a crack has one trigger: give --strength, --threshold or --at, not two");
    if (leads) {
        request->leading = cue;
        request->leading_unused = true;
    }
    for (size_t i = 0; i < request->wishes.count && !leads; i++)
        if (!request->wishes.items[i].cue.given)
            request->wishes.items[i].cue = cue;
    return FEM_OK;
}

static fem_status parse_trigger(const fem_option *option, const char *text, fem_error *err)
{
    fem_cue cue = {.given = true, .kind = FEM_TRIGGER_STRENGTH};
    if (strcmp(option->name, "threshold") == 0)
        cue.kind = FEM_TRIGGER_THRESHOLD;
    if (strcmp(option->name, "at") == 0)
        cue.kind = FEM_TRIGGER_TIME;
    if (cue.kind != FEM_TRIGGER_STRENGTH || strcmp(text, "material") != 0) {
        fem_option number = {.target = &cue.value};
        FEM_TRY((cue.kind == FEM_TRIGGER_TIME ? fem_option_real : fem_option_positive)(&number,
                                                                                       text, err));
    }
    if (cue.value < 0)
        return fem_fail(err, FEM_USAGE, "expected a time of 0 or more");
    return set_cue(option->target, cue, err);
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
    fem_request *request = option->target;
    FEM_PUSH(request->unbreakable, (fem_region){0});
    fem_region *region = &request->unbreakable.items[request->unbreakable.count - 1];
    return parse_region(&(fem_option){.target = region}, text, err);
}

static fem_status parse_direction(const fem_option *option, const char *text, fem_error *err)
{
    FEM_TRY(fem_option_vector(option, text, err));
    return fem_make_direction(option->target, err);
}

static const struct {
    const char *name;
    fem_modifier bit;
    fem_option_parser *parse;
    size_t offset;
} MODIFIERS[] = {
    {"within", FEM_WITHIN, parse_region, offsetof(fem_wish, within)},
    {"impact", FEM_IMPACT, fem_option_vector, offsetof(fem_wish, impact)},
    {"spread", FEM_SPREAD, fem_option_positive, offsetof(fem_wish, spread)},
    {"toward", FEM_TOWARD, parse_direction, offsetof(fem_wish, toward)},
    {"depth", FEM_DEPTH, fem_option_positive, offsetof(fem_wish, depth)},
    {"max-cells", FEM_MOST_CELLS, fem_option_count, offsetof(fem_wish, most_cells)},
    {"spokes", FEM_SPOKES, fem_option_count, offsetof(fem_wish, spokes)},
    {"rings", FEM_RINGS, fem_option_count, offsetof(fem_wish, rings)},
};

static fem_status parse_modifier(const fem_option *option, const char *text, fem_error *err)
{
    fem_request *request = option->target;
    size_t row = 0, count = request->wishes.count;
    fem_wish *wish = count > 0 ? &request->wishes.items[count - 1] : &request->early;
    FEM_TRY(FEM_CHOOSE(&row, option->name, MODIFIERS, err));
    if (wish->modified & MODIFIERS[row].bit)
        return fem_fail(err, FEM_USAGE, "given twice for one pattern: put each after its own");
    wish->modified |= MODIFIERS[row].bit;
    fem_option member = *option;
    member.target = (char *)wish + MODIFIERS[row].offset;
    return MODIFIERS[row].parse(&member, text, err);
}

static fem_status parse_style(const fem_option *option, const char *text, fem_error *err)
{
    static const struct {
        const char *name;
    } styles[] = {
        [FEM_TEAR_FINE] = {"fine"}, [FEM_TEAR_COARSE] = {"coarse"}, [FEM_TEAR_LARGE] = {"large"}};
    size_t row = 0;
    FEM_TRY(FEM_CHOOSE(&row, text, styles, err));
    *(fem_tear_style *)option->target = (fem_tear_style)row;
    return FEM_OK;
}

fem_option *fem_request_options(fem_request *request)
{
    fem_manner *manner = &request->manner;
    const fem_option options[] = {
        {"plane", "P,N", "a plane through px,py,pz with normal nx,ny,nz", parse_pattern,
         .target = request},
        {"points", "FILE", "a crack through the points listed, x y z a line", parse_pattern,
         .target = request},
        {"line", "P,P,...", "a crack that runs inward from a line through points", parse_pattern,
         .target = request},
        {"voronoi", "N", "N cells [12, without a pattern]", parse_pattern, .target = request},
        {"anywhere", NULL, "fine cells, so that stress picks the path", parse_pattern,
         .target = request},
        {"radial", "X,Y,Z", "spokes and rings round a point, as in glass", parse_pattern,
         .target = request},
        {"cutter", "FILE", "the surface of a model", parse_pattern, .target = request},
        {"within", "REGION", "mark the last pattern only here: a notch", parse_modifier,
         .target = request},
        {"impact", "X,Y,Z", NULL, parse_modifier, .target = request},
        {"spread", "METRES", "crowd cells there; twice as wide that far [body / 10]",
         parse_modifier, .target = request},
        {"depth", "METRES", NULL, parse_modifier, .target = request},
        {"toward", "X,Y,Z", "of a line's cut [half way, inward]; --radial's axis", parse_modifier,
         .target = request},
        {"max-cells", "N", "of --anywhere [400]", parse_modifier, request, 2,
         .high = FEM_MOST_SITES},
        {"spokes", "N", NULL, parse_modifier, request, 3, .high = 128},
        {"rings", "N", "of --radial [12, 4]", parse_modifier, request, 1, .high = 32},
        {"strength", "PASCALS", "faces open singly past this tension [material]", parse_trigger,
         .target = request},
        {"threshold", "METRES", "all open once one point is displaced this far", parse_trigger,
         .target = request},
        {"at", "SECONDS", "all open at this time", parse_trigger, .target = request},
        {"unbreakable", "REGION", "mark nothing here", parse_unbreakable, .target = request},
        {"roughness", "R", "of the broken faces, 0 to 1 [by pattern]", fem_option_real,
         &request->roughness, .high = 1, .given = &request->has_roughness},
        {"style", "NAME", "of a shell's pieces: fine, coarse or large [fine]", parse_style,
         &manner->style, .given = &manner->has_style},
        {"spacing", "METRES", NULL, fem_option_positive, .target = &manner->spacing},
        {"splits", "N", "between its cracks, and the most that large makes [5]", fem_option_count,
         &manner->splits, 1, .high = FEM_MOST_SITES, .given = &manner->has_splits},
        {"ductility", "STRAIN", "a shell stretches this much more first; 0 is brittle",
         fem_option_real, &manner->ductility, .high = 1e3, .given = &manner->has_ductility},
        {"no-remesh", NULL, "leave a shell's cracks jagged, along its edges", fem_option_flag,
         .target = &manner->jagged},
        {"seed", "N", "another pattern and roughness [0]", fem_option_count,
         .target = &request->seed},
        {"body", "NAME", "mark only this body [every solid and shell]", fem_option_text,
         .target = &request->body_name},
        FEM_ASSETS_OPTION(request->assets),
        {0}};
    return fem_copy(options, FEM_COUNT(options), sizeof options[0]);
}

static fem_status check_modifiers(const fem_wish *wish, fem_error *err)
{
    unsigned stray = wish->modified & ~(wish->kind->modifiers | FEM_WITHIN);
    for (size_t row = 0; row < FEM_COUNT(MODIFIERS); row++)
        if (stray & MODIFIERS[row].bit)
            return fem_fail(err, FEM_USAGE,
                            "--%s does not apply to --%s: put it after the pattern that it is for",
                            MODIFIERS[row].name, wish->kind->name);
    if ((wish->modified & FEM_SPREAD) && !(wish->modified & FEM_IMPACT))
        return fem_fail(err, FEM_USAGE, "--spread is measured from --impact: give that too");
    return FEM_OK;
}

fem_status fem_request_load(fem_request *request, fem_error *err)
{
    for (size_t i = 0; i < request->wishes.count; i++) {
        fem_wish *wish = &request->wishes.items[i];
        FEM_TRY(fem_region_load(&wish->within, request->assets, err));
        fem_status status =
            wish->kind == &fem_cutter_kind ? fem_cutter_load(wish, request->assets, err) : FEM_OK;
        if (status != FEM_OK)
            return fem_fail_within(err, status, "--%s %.200s", wish->kind->name, wish->text);
    }
    for (size_t i = 0; i < request->unbreakable.count; i++)
        FEM_TRY(fem_region_load(&request->unbreakable.items[i], request->assets, err));
    return FEM_OK;
}

fem_status fem_request_finish(fem_request *request, bool need_pattern, fem_error *err)
{
    bool has_settings = request->early.modified || request->leading.given;
    if (request->wishes.count == 0 && (need_pattern || has_settings)) {
        FEM_TRY(add_wish(request, "voronoi", DEFAULT_CELLS, err));
        request->wishes.items->unasked = !(request->wishes.items->modified & ~(unsigned)FEM_WITHIN);
    }
    const fem_manner *manner = &request->manner;
    if (manner->has_style && ((manner->has_splits && manner->style != FEM_TEAR_LARGE) ||
                              (manner->spacing > 0 && manner->style == FEM_TEAR_FINE)))
        return fem_fail(err, FEM_USAGE,
                        "--splits is for --style large, and --spacing for coarse and large");
    if (request->leading_unused)
        return fem_fail(err, FEM_USAGE,
                        "the last trigger has no pattern: put every trigger before its patterns, "
                        "or every one after");
    for (size_t i = 0; i < request->wishes.count; i++)
        FEM_TRY(check_modifiers(&request->wishes.items[i], err));
    return FEM_OK;
}

void fem_request_free(fem_request *request)
{
    for (size_t i = 0; i < request->wishes.count; i++) {
        free(request->wishes.items[i].points.items);
        fem_complex_free(&request->wishes.items[i].cutter);
        fem_region_free(&request->wishes.items[i].within);
    }
    for (size_t i = 0; i < request->unbreakable.count; i++)
        fem_region_free(&request->unbreakable.items[i]);
    fem_region_free(&request->early.within);
    free(request->wishes.items);
    free(request->unbreakable.items);
    *request = (fem_request){0};
}
