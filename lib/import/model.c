#include "import/model.h"

#include "import/clean.h"
#include "import/format.h"
#include "import/gather.h"
#include "import/looks.h"
#include "import/stream.h"
#include "import/volume/volume.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <limits.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct {
    const char *format;
    fem_cleaner *clean;
} CLEANERS[] = {
    {"obj", fem_clean_obj}, {"off", fem_clean_off}, {"ply", fem_clean_ply}, {"stl", fem_clean_stl}};

static fem_cleaner *cleaner_for(const char *format)
{
    for (size_t i = 0; i < FEM_COUNT(CLEANERS); i++)
        if (strcasecmp(format, CLEANERS[i].format) == 0)
            return CLEANERS[i].clean;
    return NULL;
}

static bool is_known(const char *extension)
{
    char *dotted = fem_format(".%s", extension);
    bool known = cleaner_for(extension) || (extension[0] && aiIsExtensionSupported(dotted));
    free(dotted);
    return known;
}

static bool is_regular_file(const char *path)
{
    struct stat about;
    return path && stat(path, &about) == 0 && S_ISREG(about.st_mode);
}

/* By path if there is one, so that side files are found. */
static const struct aiScene *load(const char *path, const char *bytes, size_t size,
                                  const char *format)
{
    const unsigned steps = aiProcess_ValidateDataStructure | aiProcess_GlobalScale;
    struct aiPropertyStore *properties = aiCreatePropertyStore();
    aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    const struct aiScene *scene = path ? aiImportFileExWithProperties(path, steps, NULL, properties)
                                       : aiImportFileFromMemoryWithProperties(
                                             bytes, (unsigned)size, steps, format, properties);
    aiReleasePropertyStore(properties);
    return scene;
}

static fem_status convert(fem_model *model, const struct aiScene *scene, const fem_cleaned *cleaned,
                          fem_error *err)
{
    fem_gathering g = {.origin = cleaned->origin, .ignore_normals = cleaned->flat_normals};
    fem_status status = fem_gather(&g, scene, err);
    if (status != FEM_OK) {
        fem_error_prefix(err, "%s", cleaned->name);
    } else if (g.face_count == 0) {
        status = fem_fail(err, FEM_BAD_INPUT,
                          "Assimp finds no faces in %s: export it as a polygon mesh in OBJ or glTF",
                          cleaned->name);
    } else if (g.face_count < cleaned->face_count) {
        status =
            fem_fail(err, FEM_BAD_INPUT,
                     "%s: only %zu of its %zu faces could be read: export it in another format",
                     cleaned->name, g.face_count, cleaned->face_count);
    } else {
        fem_soup_to_model(model, &g.soup);
        fem_looks_import(model, scene, cleaned->folder, !cleaned->format || cleaned->has_materials);
    }
    fem_soup_free(&g.soup);
    return status;
}

static fem_status import(fem_model *model, fem_cleaned *cleaned, const char *bytes, size_t size,
                         const char *path, fem_error *err)
{
    if (size == 0)
        return fem_fail(err, FEM_BAD_INPUT, "%s is empty: expected a model", cleaned->name);
    const char *format = fem_path_extension(path);
    if (!is_known(format))
        format = fem_sniff_format(bytes, size);
    if (cleaner_for(format)) {
        FEM_TRY(fem_clean(cleaned, cleaner_for(format), bytes, size, err));
        if (cleaned->face_count == 0)
            return fem_fail(err, FEM_BAD_INPUT,
                            "%s has no faces: export the model as a polygon mesh", cleaned->name);
        bytes = cleaned->bytes.items;
        size = cleaned->bytes.count;
        format = cleaned->format;
        path = NULL;
    }
    if (!is_regular_file(path))
        path = NULL;
    /* Left to guess from memory, Assimp takes one format for another, or hangs. */
    if (!path && !format[0])
        return fem_fail(err, FEM_BAD_INPUT,
                        "%s is not OBJ, STL, PLY, OFF, glTF, FBX or Collada: give a model in "
                        "another format as a file with its extension",
                        cleaned->name);
    if (size > UINT_MAX)
        return fem_fail(err, FEM_BAD_INPUT, "%s is over 4 GB: decimate it first", cleaned->name);
    const struct aiScene *scene = load(path, bytes, size, format);
    if (!scene)
        return fem_fail(err, FEM_BAD_INPUT, "cannot read %s as a model (%.500s): try OBJ or glTF",
                        cleaned->name, aiGetErrorString());
    fem_status status = convert(model, scene, cleaned, err);
    aiReleaseImport(scene);
    return status;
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
    const char *slash = path ? strrchr(path, '/') : NULL;
    char *folder = slash ? fem_format("%.*s", (int)(slash + 1 - path), path) : fem_format("./");
    fem_cleaned cleaned = {.name = path ? path : "stdin", .folder = folder, .notes = &model->notes};
    fem_status status = import(model, &cleaned, bytes, size, path, err);
    const char *extension = fem_path_extension(path);
    if (status != FEM_OK && extension[0] && !is_known(extension))
        fem_error_prefix(err, "there is no reader for .%.40s files, and guessing failed",
                         extension);
    memcpy(model->name, cleaned.object, sizeof model->name);
    free(cleaned.bytes.items);
    free(folder);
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
    fem_looks_plain(model);
}

void fem_model_convert(fem_model *model, double scale, bool z_up)
{
    fem_surface *s = &model->surface;
    for (size_t v = 0; v < s->vertex_count; v++) {
        s->positions[v] = fem_convert_point(s->positions[v], scale, z_up);
        fem_to_floats(s->normals[v], fem_convert_point(fem_from_floats(s->normals[v]), 1, z_up));
    }
}

fem_status fem_model_solid(fem_solid *solid, fem_model *model, fem_error *err)
{
    const fem_triangles mesh = FEM_TRIANGLES_OF(model->surface);
    FEM_TRY(fem_solid_repair(solid, &mesh, &model->notes, err));
    bool *inward = fem_solid_find_inward(solid, &mesh);
    fem_model_turn(model, inward);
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
