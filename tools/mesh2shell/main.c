#include "extrude.h"
#include "faces.h"
#include "import/source.h"

static const double DEFAULT_THICKNESS = 0.005; /* of the longest side */
static const double MIN_THICKNESS = 1e-9;      /* [m] */
enum { MAX_FACES = 4000000, MAX_REFINEMENTS = 10, DEFAULT_STEPS = 5, MAX_STEPS = 100 };

typedef struct {
    fem_source source;
    double thickness; /* 0 when not given */
    size_t refinements;
    bool triangles;
    extrusion extrusion;
} request;

static fem_status set_thickness(fem_mesh *mesh, const request *r, fem_model *model, fem_error *err)
{
    double longest = fem_aabb_longest_side(fem_aabb_of(mesh->nodes, mesh->node_count));
    double thickness = r->thickness > 0 ? r->thickness : DEFAULT_THICKNESS * longest;
    if (thickness > longest)
        return fem_fail(err, FEM_BAD_INPUT,
                        "the model is %g m long, so it cannot be %g m thick: --thickness is in "
                        "metres, after any --scale and --units",
                        longest, thickness);
    if (r->extrusion.method)
        return extrude(mesh, &r->extrusion, thickness, &model->pool, &model->notes, err);
    mesh->thickness = FEM_TAKE(&model->pool, double, mesh->node_count);
    for (size_t n = 0; n < mesh->node_count; n++)
        mesh->thickness[n] = thickness;
    return FEM_OK;
}

static fem_status build(fem_mesh *mesh, fem_model *model, const request *r, fem_error *err)
{
    FEM_TRY(faces_of_model(mesh, model, !r->triangles, err));
    faces_flip_slivers(mesh);
    size_t planned = mesh->face_count << 2 * r->refinements;
    if (planned > MAX_FACES)
        return fem_fail(err, FEM_BAD_INPUT, "that makes %zu faces, expected at most %d", planned,
                        MAX_FACES);
    for (size_t i = 0; i < r->refinements; i++)
        faces_refine(mesh, &model->pool);
    if (model->sets.count > 0 && !model->set_points)
        fem_text_add(&model->notes, "left out the named sets, which are of the file's tets\n");
    model->sets = model->set_points
                      ? fem_named_sets_on_shell(&model->sets, model->set_points, mesh, &model->pool)
                      : (fem_named_sets){0};
    return set_thickness(mesh, r, model, err);
}

static fem_status make_body(fem_body *body, fem_model *model, void *context, fem_error *err)
{
    fem_mesh mesh = {0};
    FEM_TRY(build(&mesh, model, context, err));
    *body = fem_body_make("", FEM_SHELL, mesh.node_count, mesh.face_count);
    fem_body_put(body, &fem_surface_chunk, &model->surface);
    fem_body_put(body, &fem_mesh_chunk, &mesh);
    if (model->sets.count > 0)
        fem_body_put(body, &fem_named_sets_chunk, &model->sets);
    fem_source_put_animation(body, model);
    return FEM_OK;
}

int main(int argc, char **argv)
{
    request r = {.source = FEM_DEFAULT_SOURCE, .extrusion.step_count = DEFAULT_STEPS};
    bool has_steps = false;
    const fem_option options[] = {
        {"thickness", "T", "of the wall, in metres [1/200 of the longest side]", fem_option_real,
         .target = &r.thickness, .low = MIN_THICKNESS, .high = 1 / MIN_THICKNESS},
        {"extrude", "METHOD", "a thick shell, built inward: by vertex or front", extrusion_option,
         .target = &r.extrusion.method},
        {"steps", "K", "in which --extrude moves the inner wall [5]", fem_option_count,
         .target = &r.extrusion.step_count, .low = 1, .high = MAX_STEPS, .given = &has_steps},
        {"refine", "N", "cut every face into four, N times over [0]", fem_option_count,
         .target = &r.refinements, .high = MAX_REFINEMENTS},
        {"triangles", NULL, "cut every quad into two triangles", fem_option_flag,
         .target = &r.triangles},
        FEM_SPLIT_OPTION(r.source),
        FEM_SOURCE_OPTIONS(r.source),
        {0}};
    fem_tool tool = {
        .name = "mesh2shell",
        .synopsis = "[FILE]",
        .summary = "Makes a shell or a cloth of a model's triangles and quads, open or closed.",
        .example = "meshgen sheet | mesh2shell --thickness 0.002 > sheet.fem",
        .options = options,
        .own_operands = 1};
    fem_model model = {0};
    fem_status status = fem_tool_start(&tool, argc, argv);
    if (status == FEM_OK && has_steps && !r.extrusion.method)
        status = fem_fail(&tool.err, FEM_USAGE, "--steps needs --extrude");
    model.assets = r.source.assets;
    if (status == FEM_OK)
        status = fem_model_read(&model, fem_tool_operand(&tool, 0), &tool.err);
    if (status == FEM_OK)
        status = fem_source_apply(&r.source, &model, &tool.err);
    fem_source_note_clips(&model, "femplace --follow");
    if (status == FEM_OK)
        status = fem_source_write_bodies(&tool, &r.source, &model, make_body, &r);
    fem_tool_print_notes(&tool, &model.notes);
    fem_model_free(&model);
    return fem_tool_finish(&tool, status);
}
