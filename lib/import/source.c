#include "import/source.h"

#include "import/format.h"

#include <string.h>

/* Longest sides [m]. Beyond the first pair volumes and moments leave single precision. */
static const double MIN_SIZE = 1e-7, MAX_SIZE = 1e7, SUSPECT_SMALL = 1e-3, SUSPECT_LARGE = 20;
enum { LONGEST_NAME = 255 };

fem_status fem_option_body_name(const fem_option *option, const char *text, fem_error *err)
{
    if (!text[0] || strlen(text) > LONGEST_NAME)
        return fem_fail(err, FEM_USAGE, "a name has 1 to %d bytes", LONGEST_NAME);
    return fem_option_text(option, text, err);
}

fem_status fem_option_unit(const fem_option *option, const char *text, fem_error *err)
{
    static const struct {
        const char *name;
        double metres;
    } units[] = {{"m", 1},    {"cm", 1e-2},   {"mm", 1e-3},  {"um", 1e-6},
                 {"km", 1e3}, {"in", 0.0254}, {"ft", 0.3048}};
    size_t row;
    FEM_TRY(FEM_CHOOSE(&row, text, units, err));
    *(double *)option->target = units[row].metres;
    return FEM_OK;
}

fem_status fem_option_up(const fem_option *option, const char *text, fem_error *err)
{
    static const char *const axes[] = {"y", "z"};
    size_t row;
    FEM_TRY(FEM_CHOOSE(&row, text, axes, err));
    *(bool *)option->target = row == 1;
    return FEM_OK;
}

char *fem_source_name(const fem_source *source, const char *path, const char *otherwise)
{
    if (source->name)
        return fem_format("%s", source->name);
    const char *extension = fem_path_extension(path);
    if (!extension[0])
        return fem_format("%s", otherwise);
    const char *slash = strrchr(path, '/'), *stem = slash ? slash + 1 : path;
    int length = (int)(extension - 1 - stem);
    return length > 0 ? fem_format("%.*s", length, stem) : fem_format("%s", otherwise);
}

fem_status fem_source_check_size(const fem_source *source, fem_aabb bounds, fem_text *notes,
                                 fem_error *err)
{
    double longest = fem_aabb_longest_side(bounds);
    if (!(longest >= MIN_SIZE && longest <= MAX_SIZE))
        return fem_fail(err, FEM_BAD_INPUT,
                        "the model is %g m long, expected %g to %g: set --scale or --units",
                        longest, MIN_SIZE, MAX_SIZE);
    if (!source->sized && (longest > SUSPECT_LARGE || longest < SUSPECT_SMALL))
        fem_text_add(notes, "the model is %g m long: if its unit is not the metre, give %s\n",
                     longest, longest > 1 ? "--units mm, cm or in" : "--scale or --units");
    return FEM_OK;
}

void fem_source_convert(const fem_source *source, fem_model *model)
{
    if (model->unit_applied && source->unit != 1)
        fem_text_add(&model->notes, "the file states its own unit, so --units does not apply: "
                                    "--scale changes its size\n");
    if (model->up_applied && source->z_up)
        fem_text_add(&model->notes, "the file states its own up axis, so --up does not apply\n");
    fem_model_convert(model, source->scale * (model->unit_applied ? 1 : source->unit),
                      source->z_up && !model->up_applied);
}

fem_status fem_source_apply(const fem_source *source, fem_model *model, fem_error *err)
{
    fem_source_convert(source, model);
    fem_aabb bounds = fem_aabb_of(model->surface.positions, model->surface.vertex_count);
    return fem_source_check_size(source, bounds, &model->notes, err);
}

void fem_source_print_notes(const fem_tool *tool, fem_text *notes)
{
    for (size_t at = 0, length; at < notes->count; at += length + 1) {
        length = strcspn(notes->items + at, "\n");
        fem_tool_note(tool, "%.*s", (int)length, notes->items + at);
    }
    notes->count = 0;
}
