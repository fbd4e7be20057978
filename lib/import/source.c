#include "import/source.h"

#include "import/format.h"
#include "import/nodes.h"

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

fem_status fem_source_apply(fem_source *source, fem_model *model, fem_error *err)
{
    if (source->size > 0 && (source->scale != 1 || source->unit != 1))
        return fem_fail(err, FEM_USAGE, "--size sets the size, so leave out --scale and --units");
    /* By the whole model, so that parts which are taken one at a time still fit together. */
    double longest =
        fem_aabb_longest_side(fem_aabb_of(model->surface.positions, model->surface.vertex_count));
    if (source->size > 0 && longest > 0)
        source->scale = source->size / longest;
    if (source->node)
        FEM_TRY(fem_model_keep_nodes(model, source->node, err));
    fem_source_convert(source, model);
    fem_aabb bounds = fem_aabb_of(model->surface.positions, model->surface.vertex_count);
    return fem_source_check_size(source, bounds, &model->notes, err);
}

static fem_status add_body(fem_scene *scene, fem_tool *tool, fem_model *model, const char *name,
                           fem_body_maker *make, void *context)
{
    fem_body body = {0};
    fem_status status = make(&body, model, context, &tool->err);
    if (status == FEM_OK)
        fem_body_rename(&body, name);
    FEM_PUSH(scene->bodies, body);
    return status;
}

static fem_status add_parts(fem_scene *scene, fem_tool *tool, const fem_source *source,
                            const fem_model *model, fem_body_maker *make, void *context)
{
    fem_models parts = fem_model_split(model);
    fem_status status = FEM_OK;
    for (fem_model *part = parts.items; part < parts.items + parts.count; part++) {
        const char *name = source->name ? source->name : part->name;
        if (status == FEM_OK &&
            (status = add_body(scene, tool, part, name, make, context)) != FEM_OK)
            fem_error_prefix(&tool->err, "node '%s'", part->name);
        for (size_t at = 0, length; at < part->notes.count; at += length + 1) {
            length = strcspn(part->notes.items + at, "\n");
            fem_tool_note(tool, "%s: %.*s", part->name, (int)length, part->notes.items + at);
        }
        fem_model_free(part);
    }
    free(parts.items);
    return status;
}

fem_status fem_source_write_bodies(fem_tool *tool, const fem_source *source, fem_model *model,
                                   fem_body_maker *make, void *context)
{
    fem_scene scene = {.global_chunks = fem_model_history(model)};
    char *name = source->node && !source->name && !strpbrk(source->node, ",*?[")
                     ? fem_format("%.*s", LONGEST_NAME, source->node)
                     : fem_source_name(source, fem_tool_operand(tool, 0),
                                       model->name[0] ? model->name : "body");
    fem_tool_print_notes(tool, &model->notes);
    fem_status status = source->split ? add_parts(&scene, tool, source, model, make, context)
                                      : add_body(&scene, tool, model, name, make, context);
    fem_tool_print_notes(tool, &model->notes);
    if (status == FEM_OK)
        status = fem_tool_write_scene(tool, &scene);
    free(name);
    fem_scene_free(&scene);
    return status;
}

void fem_source_put_animation(fem_body *body, const fem_model *model)
{
    if (model->animation.clip_count > 0)
        fem_body_put(body, &fem_animation_chunk, &model->animation);
}

void fem_source_note_clips(fem_model *model, const char *player)
{
    if (model->animation.clip_count == 0)
        return;
    fem_text_add(&model->notes,
                 "the model stands still unless %s plays one of its clips: ", player);
    fem_names_list(&model->notes, model->animation.clip_names, model->animation.clip_count);
    fem_text_add(&model->notes, "\n");
}
