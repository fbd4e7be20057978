#include "collision_mesh.h"
#include "import/source.h"
#include "import/volume/volume.h"
#include "method.h"

static const struct {
    const char *name;
    mesh_method *run;
} METHODS[] = {{"voxel", mesh_by_voxels}, {"tetgen", mesh_by_tetgen}};

enum { DEFAULT_TETS = 2000, MAX_RES = 10000 };

typedef struct {
    fem_source source;
    size_t method, res, tets;
    bool meshing_asked; /* one of those three was given */
} request;

/* The model's pool holds the arrays. */
typedef struct {
    const request *asked;
    fem_mesh mesh; /* at first the file's own tets, if it has any */
    bool has_own_tets;
    fem_collision_mesh collision_mesh;
} result;

static fem_status parse_method(const fem_option *option, const char *text, fem_error *err)
{
    return FEM_CHOOSE(option->target, text, METHODS, err);
}

static fem_status from_tets(result *out, fem_model *model, fem_error *err)
{
    const request *r = out->asked;
    fem_mesh *mesh = &out->mesh;
    if (r->meshing_asked)
        fem_text_add(&model->notes,
                     "took the file's own tets: --method, --res and --tets do not apply\n");
    for (size_t e = 0; mesh->bows && e < FEM_TET_EDGES * mesh->tet_count; e++) {
        fem_vec3 *bow = &mesh->bows[e / FEM_TET_EDGES][e % FEM_TET_EDGES];
        *bow = fem_convert_point(*bow, r->source.scale * r->source.unit, r->source.z_up);
    }
    for (size_t n = 0; n < mesh->node_count; n++)
        mesh->nodes[n] =
            fem_convert_point(mesh->nodes[n], r->source.scale * r->source.unit, r->source.z_up);
    return collision_mesh_of_tets(&out->collision_mesh, mesh, &model->pool, err);
}

static fem_status from_surface(result *out, fem_model *model, fem_error *err)
{
    const request *r = out->asked;
    out->mesh = (fem_mesh){0};
    fem_repaired_surface solid;
    mesh_job job = {&solid,      r->res,        r->tets ? r->tets : DEFAULT_TETS,
                    r->tets > 0, &model->notes, &model->pool};
    fem_status status = fem_model_repair(&solid, model, err);
    if (status == FEM_OK)
        status = METHODS[r->method].run(&out->mesh, &out->collision_mesh, &job, err);
    if (status == FEM_OK && r->tets && tets_miss(out->mesh.tet_count, r->tets) > TETS_SLACK)
        fem_text_add(&model->notes, "made %zu tets, the nearest to %zu that this shape allows\n",
                     out->mesh.tet_count, r->tets);
    if (model->sets.count > 0)
        fem_text_add(&model->notes, "left out the named sets: only a file's own tets keep them\n");
    out->mesh.order = r->res || r->tets ? 0 : 2;
    fem_repaired_surface_free(&solid);
    return status;
}

static fem_status read_model(result *out, fem_model *model, request *r, const char *path,
                             fem_error *err)
{
    if (r->res && r->tets)
        return fem_fail(err, FEM_USAGE, "give --res or --tets, not both");
    model->assets = r->source.assets;
    fem_text bytes = {0};
    fem_status status = fem_model_load(&bytes, path, err);
    if (status == FEM_OK)
        status = fem_is_volume_file(path, bytes.items, bytes.count)
                     ? fem_volume_file_read(model, &out->mesh, bytes.items, bytes.count, path, err)
                     : fem_model_parse(model, bytes.items, bytes.count, path, err);
    free(bytes.items);
    FEM_TRY(status);
    out->has_own_tets = out->mesh.tet_count > 0;
    if (out->has_own_tets && (r->source.split || r->source.node))
        return fem_fail(err, FEM_USAGE, "--split and --node are for surfaces, not a file of tets");
    fem_source_note_clips(model, "femplace --follow");
    return fem_source_apply(&r->source, model, err);
}

static fem_status make_body(fem_body *body, fem_model *model, void *context, fem_error *err)
{
    result *made = context;
    FEM_TRY((made->has_own_tets ? from_tets : from_surface)(made, model, err));
    *body = fem_body_make("", FEM_SOLID, made->mesh.node_count, made->mesh.tet_count);
    fem_body_put(body, &fem_surface_chunk, &model->surface);
    fem_body_put(body, &fem_mesh_chunk, &made->mesh);
    fem_body_put(body, &fem_collision_mesh_chunk, &made->collision_mesh);
    if (model->sets.count > 0 && !model->set_points)
        fem_body_put(body, &fem_named_sets_chunk, &model->sets);
    fem_source_put_animation(body, model);
    return FEM_OK;
}

int main(int argc, char **argv)
{
    request r = {.source = FEM_DEFAULT_SOURCE};
    const fem_option options[] = {
        {"method", "NAME", "voxel or tetgen [voxel]", parse_method, .target = &r.method,
         .given = &r.meshing_asked},
        {"res", "N", "cells along the longest side", fem_option_count, .target = &r.res, .low = 1,
         .high = MAX_RES, .given = &r.meshing_asked},
        {"tets", "N", "about this many tetrahedra, in place of --res [by shape]", fem_option_count,
         .target = &r.tets, .low = 1, .high = FEM_MAX_TETS, .given = &r.meshing_asked},
        FEM_SPLIT_OPTION(r.source),
        FEM_SOURCE_OPTIONS(r.source),
        {0}};
    fem_tool tool = {
        .name = "mesh2tet",
        .synopsis = "[FILE]",
        .summary = "Fills a model (OBJ, STL, PLY, glTF, FBX and more) with tetrahedra, or takes\n"
                   "them from a TetGen, Gmsh, VTK, Medit, Vega or Abaqus file.",
        .example = "meshgen bunny | mesh2tet --res 24 | femassemble > bunny.fem",
        .options = options,
        .own_operands = 1};
    result made = {.asked = &r};
    fem_model model = {0};
    fem_status status = fem_tool_start(&tool, argc, argv);
    if (status == FEM_OK)
        status = read_model(&made, &model, &r, fem_tool_operand(&tool, 0), &tool.err);
    if (status == FEM_OK)
        status = fem_source_write_bodies(&tool, &r.source, &model, make_body, &made);
    fem_tool_print_notes(&tool, &model.notes);
    fem_model_free(&model);
    return fem_tool_finish(&tool, status);
}
