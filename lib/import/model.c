#include "import/model.h"

#include "import/format.h"
#include "import/materials.h"
#include "import/stream.h"
#include "import/tangents.h"

#include <assimp/cimport.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const struct {
    const char *format;
    fem_model_reader *read;
} READERS[] = {{"obj", fem_read_obj}, {"off", fem_read_off},   {"ply", fem_read_ply},
               {"stl", fem_read_stl}, {"gltf", fem_read_gltf}, {"glb", fem_read_gltf},
               {"vrm", fem_read_gltf}};

static fem_model_reader *reader_for(const char *format)
{
    for (size_t i = 0; i < FEM_COUNT(READERS); i++)
        if (strcasecmp(format, READERS[i].format) == 0)
            return READERS[i].read;
    return fem_read_with_assimp;
}

static bool is_known(const char *extension)
{
    char *dotted = fem_format(".%s", extension);
    bool known = reader_for(extension) != fem_read_with_assimp ||
                 (extension[0] && aiIsExtensionSupported(dotted));
    free(dotted);
    return known;
}

static fem_status import(fem_import *in, const char *bytes, size_t size, fem_error *err)
{
    if (size == 0)
        return fem_fail(err, FEM_BAD_INPUT, "%s is empty: expected a model", in->name);
    in->format = fem_path_extension(in->path);
    if (!is_known(in->format))
        in->format = fem_sniff_format(bytes, size);
    FEM_TRY(reader_for(in->format)(in, bytes, size, err));
    fem_import_animation(in);
    if (in->model->needs_no_faces && in->soup.materials.count == 0)
        return FEM_OK;
    if (in->soup.materials.count == 0)
        return fem_fail(err, FEM_BAD_INPUT, "%s has no faces: export the model as a polygon mesh",
                        in->name);
    fem_soup_to_model(in->model, &in->soup);
    fem_import_parts(in);
    fem_import_materials(in);
    fem_model_make_tangents(in->model);
    return FEM_OK;
}

fem_status fem_model_parse(fem_model *model, const char *bytes, size_t size, const char *path,
                           fem_error *err)
{
    if (path && strcmp(path, "-") == 0)
        path = NULL;
    if (fem_bytes_are_stream(bytes, size))
        return fem_model_from_stream(model, bytes, size, path ? path : "the input", err);
    if (fem_is_volume_file(path, bytes, size))
        return fem_volume_file_surface(model, bytes, size, path, err);
    fem_import in = {.model = model, .path = path, .name = path ? path : "stdin"};
    fem_status status = import(&in, bytes, size, err);
    const char *extension = fem_path_extension(path);
    if (status != FEM_OK && extension[0] && !is_known(extension))
        fem_error_prefix(err, "there is no reader for .%.40s files, and guessing failed",
                         extension);
    fem_import_free(&in);
    return status;
}

fem_status fem_model_load(fem_text *bytes, const char *path, fem_error *err)
{
    if (!path && isatty(STDIN_FILENO))
        return fem_fail(err, FEM_USAGE, "no model: name a file, or pipe one in");
    return fem_read_file(bytes, path, err);
}

fem_status fem_model_read(fem_model *model, const char *path, fem_error *err)
{
    fem_text bytes = {0};
    fem_status status = fem_model_load(&bytes, path, err);
    if (status == FEM_OK)
        status = fem_model_parse(model, bytes.items, bytes.count, path, err);
    free(bytes.items);
    return status;
}

void fem_model_from_triangles(fem_model *model, const fem_triangles *mesh)
{
    fem_soup soup = {0};
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        fem_corner corners[3] = {0};
        for (int c = 0; c < 3; c++)
            corners[c].position = fem_triangle_corner(mesh, t, c);
        fem_soup_add_polygon(&soup, corners, 3, 0);
    }
    fem_soup_to_model(model, &soup);
    fem_soup_free(&soup);
    fem_model_default_material(model);
}

void fem_model_convert(fem_model *model, double scale, bool z_up)
{
    fem_surface *s = &model->surface;
    for (size_t v = 0; v < s->vertex_count; v++) {
        s->positions[v] = fem_convert_point(s->positions[v], scale, z_up);
        fem_to_floats(s->normals[v], fem_convert_point(fem_from_floats(s->normals[v]), 1, z_up));
        if (s->tangents)
            fem_to_floats(s->tangents[v],
                          fem_convert_point(fem_from_floats(s->tangents[v]), 1, z_up));
    }
    for (size_t p = 0; p < model->set_point_count; p++)
        model->set_points[p] = fem_convert_point(model->set_points[p], scale, z_up);
    fem_model_scale_materials(model, scale);
    fem_affine change = {0};
    for (int i = 0; i < 3; i++)
        change.linear.row[i] = fem_convert_point(fem_mat_identity().row[i], scale, z_up);
    change.linear = fem_mat_transpose(change.linear);
    fem_animation *a = &model->animation;
    if (a->node_count > 0)
        a->node_matrices[0] = fem_affine_mul(change, a->node_matrices[0]);
    for (size_t b = 0; b < a->bone_count; b++)
        a->bone_rests[b] = fem_affine_mul(change, a->bone_rests[b]);
}

fem_status fem_model_repair(fem_repaired_surface *solid, fem_model *model, fem_error *err)
{
    const fem_triangles mesh = FEM_TRIANGLES_OF(model->surface);
    FEM_TRY(fem_repair_surface(solid, &mesh, &model->notes, err));
    bool *inward = fem_repaired_find_inward(solid, &mesh);
    fem_model_flip(model, inward);
    free(inward);
    return FEM_OK;
}

void fem_model_free(fem_model *model)
{
    fem_pool_free(&model->pool);
    free(model->notes.items);
    for (size_t i = 0; i < model->history.count; i++)
        fem_chunk_free(&model->history.items[i]);
    free(model->history.items);
    *model = (fem_model){0};
}
