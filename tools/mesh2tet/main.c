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

/* The model's pool holds the arrays of all three. */
typedef struct {
    fem_model model;
    fem_mesh mesh;
    fem_collision_mesh collision_mesh;
} result;

static fem_status parse_method(const fem_option *option, const char *text, fem_error *err)
{
    return FEM_CHOOSE(option->target, text, METHODS, err);
}

static fem_status from_tets(result *out, const request *r, fem_error *err)
{
    fem_mesh *mesh = &out->mesh;
    if (r->meshing_asked)
        fem_text_add(&out->model.notes,
                     "took the file's own tets: --method, --res and --tets do not apply\n");
    for (size_t e = 0; mesh->bows && e < FEM_TET_EDGES * mesh->tet_count; e++) {
        fem_vec3 *bow = &mesh->bows[e / FEM_TET_EDGES][e % FEM_TET_EDGES];
        *bow = fem_convert_point(*bow, r->source.scale * r->source.unit, r->source.z_up);
    }
    for (size_t n = 0; n < mesh->node_count; n++)
        mesh->nodes[n] =
            fem_convert_point(mesh->nodes[n], r->source.scale * r->source.unit, r->source.z_up);
    return collision_mesh_of_tets(&out->collision_mesh, mesh, &out->model.pool, err);
}

static fem_status from_surface(result *out, const request *r, fem_error *err)
{
    fem_model *model = &out->model;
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

static fem_status build(result *out, const request *r, const char *path, fem_error *err)
{
    if (r->res && r->tets)
        return fem_fail(err, FEM_USAGE, "give --res or --tets, not both");
    out->model.assets = r->source.assets;
    fem_text bytes = {0};
    fem_status status = fem_model_load(&bytes, path, err);
    if (status == FEM_OK)
        status =
            fem_is_volume_file(path, bytes.items, bytes.count)
                ? fem_volume_file_read(&out->model, &out->mesh, bytes.items, bytes.count, path, err)
                : fem_model_parse(&out->model, bytes.items, bytes.count, path, err);
    free(bytes.items);
    FEM_TRY(status);
    FEM_TRY(fem_source_apply(&r->source, &out->model, err));
    return out->mesh.tet_count > 0 ? from_tets(out, r, err) : from_surface(out, r, err);
}

static fem_status write_body(fem_tool *tool, const result *made, const request *r)
{
    char *name = fem_source_name(&r->source, fem_tool_operand(tool, 0),
                                 made->model.name[0] ? made->model.name : "body");
    fem_body body = fem_body_make(name, FEM_SOLID, made->mesh.node_count, made->mesh.tet_count);
    free(name);
    fem_body_put(&body, &fem_surface_chunk, &made->model.surface);
    fem_body_put(&body, &fem_mesh_chunk, &made->mesh);
    fem_body_put(&body, &fem_collision_mesh_chunk, &made->collision_mesh);
    if (made->model.sets.count > 0 && !made->model.set_points)
        fem_body_put(&body, &fem_named_sets_chunk, &made->model.sets);
    fem_scene scene = {.global_chunks = fem_model_history(&made->model)};
    FEM_PUSH(scene.bodies, body);
    fem_status status = fem_tool_write_scene(tool, &scene);
    fem_scene_free(&scene);
    return status;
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
    result made = {0};
    fem_status status = fem_tool_start(&tool, argc, argv);
    if (status == FEM_OK)
        status = build(&made, &r, fem_tool_operand(&tool, 0), &tool.err);
    fem_source_print_notes(&tool, &made.model.notes);
    if (status == FEM_OK)
        status = write_body(&tool, &made, &r);
    fem_model_free(&made.model);
    return fem_tool_finish(&tool, status);
}
