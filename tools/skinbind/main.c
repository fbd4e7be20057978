#include "body/materials.h"
#include "body/warp.h"
#include "buffer.h"
#include "fit.h"
#include "import/source.h"
#include "inner.h"
#include "skin/binding.h"
#include "tool/tool.h"

#include <string.h>

typedef struct {
    fem_skin_options binding;
    inner_options inner;
    const char *body_name;
    fem_source source;
    bool has_method;
} settings;

static fem_status parse_method(const fem_option *option, const char *text, fem_error *err)
{
    static const char *const names[] = {[FEM_SKIN_BARYCENTRIC] = "barycentric",
                                        [FEM_SKIN_TRILINEAR] = "trilinear",
                                        [FEM_SKIN_NEAREST] = "nearest"};
    size_t row = 0;
    FEM_TRY(FEM_CHOOSE(&row, text, names, err));
    *(fem_skin_method *)option->target = (fem_skin_method)row;
    return FEM_OK;
}

static fem_status parse_wall(const fem_option *option, const char *text, fem_error *err)
{
    static const char *const walls[] = {
        [FEM_WALL_AUTO] = "auto", [FEM_WALL_DRAWN] = "on", [FEM_WALL_NONE] = "off"};
    size_t row = 0;
    FEM_TRY(FEM_CHOOSE(&row, text, walls, err));
    *(fem_wall_mode *)option->target = (fem_wall_mode)row;
    return FEM_OK;
}

static fem_status parse_refine(const fem_option *option, const char *text, fem_error *err)
{
    bool off = strcmp(text, "off") == 0;
    *(double *)option->target = off ? HUGE_VAL : 0;
    if (off || strcmp(text, "auto") == 0 || fem_option_positive(option, text, err) == FEM_OK)
        return FEM_OK;
    return fem_fail(err, FEM_USAGE, "expected auto, off, or a length in metres above 0");
}

/* A skin need not enclose anything, so a model that is no solid stays as it is. */
static void orient_outward(fem_model *model)
{
    fem_repaired_surface solid = {0};
    fem_error ignored;
    fem_model_repair(&solid, model, &ignored);
    fem_repaired_surface_free(&solid);
}

/* Leaves the model empty if none is named. */
static fem_status read_model(fem_tool *tool, fem_model *model, const settings *wanted)
{
    const char *path = fem_tool_operand(tool, 0);
    if (!path && (wanted->source.sized || wanted->source.z_up))
        return fem_fail(&tool->err, FEM_USAGE,
                        "--scale, --units and --up are for a model: name one, or leave them out");
    if (!path)
        return FEM_OK;
    model->assets = wanted->source.assets;
    FEM_TRY(fem_model_read(model, path, &tool->err));
    fem_source_convert(&wanted->source, model);
    fem_tool_print_notes(tool, &model->notes);
    orient_outward(model);
    return FEM_OK;
}

static bool is_voxel_spring_body(const fem_body *body)
{
    fem_mesh mesh;
    fem_materials materials;
    fem_error ignored;
    return fem_body_get(body, &fem_materials_chunk, &materials, &ignored) == FEM_OK &&
           fem_has_model(&materials, "springs") &&
           fem_body_get(body, &fem_mesh_chunk, &mesh, &ignored) == FEM_OK && mesh.cell_size > 0;
}

static fem_status bind_body(fem_tool *tool, fem_body *body, const fem_model *model,
                            const settings *wanted)
{
    fem_skin_options binding = wanted->binding;
    if (!wanted->has_method && is_voxel_spring_body(body))
        binding.method = FEM_SKIN_TRILINEAR;
    fem_surface surface = model->surface;
    if (surface.triangle_count == 0)
        FEM_TRY(fem_body_get(body, &fem_surface_chunk, &surface, &tool->err));
    else
        FEM_TRY(check_fit(tool, body, &surface));
    fem_pbr_material inner;
    FEM_TRY(inner_choose(&inner, &binding, &wanted->inner, &surface, &tool->err));
    fem_skin skin;
    fem_pool pool = {0};
    fem_status status = fem_skin_bind(&skin, &pool, body, &surface, &binding, &tool->err);
    if (status == FEM_OK) {
        fem_body_put(body, &fem_skin_chunk, &skin);
        fem_body_drop(body, &fem_warp_chunk); /* the new skin follows the warped nodes */
    }
    fem_pool_free(&pool);
    return status;
}

static fem_status bind_scene(fem_tool *tool, fem_scene *scene, const fem_model *model,
                             const settings *wanted, const recording_buffer *buffer)
{
    size_t bound = 0;
    for (size_t b = 0; b < scene->bodies.count; b++) {
        fem_body *body = &scene->bodies.items[b];
        if ((body->kind != FEM_SOLID && body->kind != FEM_SHELL) ||
            (wanted->body_name && strcmp(body->name, wanted->body_name) != 0))
            continue;
        settings own = *wanted;
        own.binding.foreign = model->surface.triangle_count > 0;
        own.binding.torn = buffer->file ? &buffer->playback.states[b].topology.mesh : NULL;
        FEM_TRY(bind_body(tool, body, model, &own));
        bound++;
    }
    if (bound == 0 && wanted->body_name)
        return fem_fail(&tool->err, FEM_BAD_INPUT,
                        "no solid or shell is named '%s': feminfo lists the bodies",
                        wanted->body_name);
    if (bound == 0 && model->surface.triangle_count > 0)
        return fem_fail(
            &tool->err, FEM_BAD_INPUT,
            "no solid body or shell to bind the model to: make one with mesh2tet or mesh2shell");
    return FEM_OK;
}

int main(int argc, char **argv)
{
    settings wanted = {.source = FEM_DEFAULT_SOURCE};
    const fem_option options[] = {
        {"method", "NAME", "barycentric, trilinear or nearest [barycentric]", parse_method,
         .target = &wanted.binding.method, .given = &wanted.has_method},
        {"refine", "METRES", "split longer edges; auto or off [auto]", parse_refine,
         .target = &wanted.binding.longest_edge},
        {"wall", "WHEN", "draw both sides of a shell's wall: auto, on or off [auto]", parse_wall,
         .target = &wanted.binding.wall},
        {"body", "NAME", "bind only this body [every solid and shell]", fem_option_text,
         .target = &wanted.body_name},
        {"scale", "S", "multiply MODEL's size, as for mesh2tet [1]", fem_option_positive,
         .target = &wanted.source.scale, .given = &wanted.source.sized},
        {"units", "UNIT", "of MODEL: m, cm, mm, um, km, in or ft [m]", fem_option_unit,
         .target = &wanted.source.unit, .given = &wanted.source.sized},
        {"up", "AXIS", "MODEL's up axis: y or z [y]", fem_option_up, .target = &wanted.source.z_up},
        FEM_ASSETS_OPTION(wanted.source.assets),
        {"inner-material", "NAME", "of the faces that cracks expose: a preset, material or model",
         fem_option_text, .target = &wanted.inner.name},
        {"inner-colour", "R,G,B", "of those faces, 0 to 1 [from the model]", fem_option_vector,
         .target = &wanted.inner.colour, .high = 1, .given = &wanted.inner.has_colour},
        {"inner-texture", "FILE", "a PNG or JPEG image for those faces", fem_option_text,
         .target = &wanted.inner.image_path},
        {"inner-tile", "METRES", "how often it repeats [the body's length]", fem_option_positive,
         .target = &wanted.binding.inner_tile},
        {0}};
    fem_tool tool = {.name = "skinbind",
                     .synopsis = "[MODEL] [FILE.fem...]",
                     .summary = "Tie a render mesh to each solid and shell, cut along its cracks.\n"
                                "Without MODEL it is the surface that the body was made from.",
                     .example =
                         "meshgen bunny | mesh2tet | crackmark --voronoi 12 | skinbind > bunny.fem",
                     .options = options,
                     .own_operands = 1,
                     .reads_stream = true};
    fem_model model = {0};
    fem_scene scene = {0};
    recording_buffer buffer = {0};

    fem_status status = fem_tool_start(&tool, argc, argv);
    if (status == FEM_OK)
        status = inner_load(&wanted.inner, wanted.source.assets, &tool.err);
    fem_tool_print_notes(&tool, &wanted.inner.model.notes);
    if (status == FEM_OK)
        status = read_model(&tool, &model, &wanted);
    if (status == FEM_OK)
        status = fem_scene_read(&scene, &tool.in, &tool.err);
    if (status == FEM_OK)
        status = buffer_fill(&buffer, &scene, &tool.in, &tool.err);
    if (status == FEM_OK)
        status = bind_scene(&tool, &scene, &model, &wanted, &buffer);
    if (status == FEM_OK)
        status = fem_tool_write_scene(&tool, &scene);
    if (status == FEM_OK && scene.recorded)
        status = buffer_forward(&buffer, &tool.in, &tool.out, &tool.err);

    buffer_free(&buffer);
    fem_scene_free(&scene);
    fem_model_free(&model);
    inner_free(&wanted.inner);
    return fem_tool_finish(&tool, status);
}
