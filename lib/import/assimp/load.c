/* Runs Assimp. It opens files only through us, so that a model reads no more than it may. */
#include "import/assimp/assimp.h"
#include "import/side_file.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    const fem_import *in;
    const char *path; /* by which Assimp knows the model */
    const char *bytes;
    size_t size;
    bool refused;
    fem_error refusal;
} file_system;

typedef struct {
    struct aiFile calls; /* first, so that a pointer to it is one to the whole */
    const char *bytes;
    size_t size, at;
    char *owned;
} open_file;

static size_t read_items(struct aiFile *file, char *out, size_t size, size_t count)
{
    open_file *f = (open_file *)file;
    count = size ? FEM_MIN(count, (f->size - f->at) / size) : 0;
    if (count > 0)
        memcpy(out, f->bytes + f->at, size * count);
    f->at += size * count;
    return count;
}

static size_t tell(struct aiFile *file)
{
    return ((open_file *)file)->at;
}

static size_t size_of(struct aiFile *file)
{
    return ((open_file *)file)->size;
}

/* An offset backwards comes as its unsigned complement. */
static enum aiReturn seek(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
    open_file *f = (open_file *)file;
    size_t at = offset + (origin == aiOrigin_SET ? 0 : origin == aiOrigin_CUR ? f->at : f->size);
    if (at > f->size)
        return aiReturn_FAILURE;
    f->at = at;
    return aiReturn_SUCCESS;
}

static bool read_side_file(fem_text *bytes, file_system *fs, const char *path)
{
    const char *slash = strrchr(fs->path, '/');
    size_t folder = slash ? (size_t)(slash + 1 - fs->path) : 0;
    const char *name = strncmp(path, fs->path, folder) == 0 ? path + folder : path;
    char *found;
    fem_error err;
    if (fem_side_file_find(&found, name, fs->in->path, fs->in->model->assets, &err) != FEM_OK) {
        fs->refused = true;
        fs->refusal = err;
    }
    bool done = found && fem_read_file(bytes, found, &err) == FEM_OK;
    free(found);
    return done;
}

static struct aiFile *open_path(struct aiFileIO *io, const char *path, const char *mode)
{
    file_system *fs = (file_system *)(void *)io->UserData;
    bool is_model = strcmp(path, fs->path) == 0;
    fem_text side = {0};
    if (mode[0] != 'r' || (!is_model && !read_side_file(&side, fs, path))) {
        free(side.items);
        return NULL;
    }
    open_file *file = FEM_NEW(open_file, 1);
    *file = (open_file){
        {.ReadProc = read_items, .TellProc = tell, .FileSizeProc = size_of, .SeekProc = seek},
        .bytes = is_model ? fs->bytes : side.items,
        .size = is_model ? fs->size : side.count,
        .owned = side.items};
    return &file->calls;
}

static void close_file(struct aiFileIO *io, struct aiFile *file)
{
    (void)io;
    if (file)
        free(((open_file *)file)->owned);
    free(file);
}

static const struct aiScene *load(file_system *fs)
{
    struct aiFileIO io = {open_path, close_file, (aiUserData)fs};
    struct aiPropertyStore *properties = aiCreatePropertyStore();
    aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    const struct aiScene *scene =
        aiImportFileExWithProperties(fs->path, aiProcess_ValidateDataStructure, &io, properties);
    aiReleasePropertyStore(properties);
    return scene;
}

static fem_status convert(fem_import *in, const struct aiScene *scene, const file_system *fs,
                          fem_error *err)
{
    if (scene && scene->mRootNode) {
        fem_affine root;
        FEM_TRY(fem_assimp_root(&root, in, scene, fs->bytes, fs->size, err));
        FEM_TRY(fem_assimp_meshes(in, scene, root, err));
        if (!in->materials_are_numbered)
            fem_assimp_materials(in, scene);
    }
    if (in->soup.materials.count > 0 || (scene && in->model->needs_no_faces)) {
        if (fs->refused)
            fem_text_add(&in->model->notes, "%s; going on without it\n", fs->refusal.message);
        return FEM_OK;
    }
    if (fs->refused)
        return fem_fail(err, FEM_BAD_INPUT, "%s: %.500s", in->name, fs->refusal.message);
    if (!scene)
        return fem_fail(err, FEM_BAD_INPUT, "cannot read %s as a model (%.500s): try OBJ or glTF",
                        in->name, aiGetErrorString());
    return fem_fail(err, FEM_BAD_INPUT,
                    "Assimp finds no faces in %s: export it as a polygon mesh in OBJ or glTF",
                    in->name);
}

fem_status fem_read_with_assimp(fem_import *in, const char *bytes, size_t size, fem_error *err)
{
    struct stat about;
    bool is_file = in->path && stat(in->path, &about) == 0 && S_ISREG(about.st_mode);
    /* Left to guess with no name, Assimp takes one format for another, or hangs. */
    if (!is_file && !in->format[0])
        return fem_fail(err, FEM_BAD_INPUT,
                        "%s is not OBJ, STL, PLY, OFF, glTF, FBX, Collada, 3MF or a file of tets: "
                        "give a model in another format as a file with its extension",
                        in->name);
    char *path = is_file ? fem_format("%s", in->path) : fem_format("stdin.%s", in->format);
    file_system fs = {.in = in, .path = path, .bytes = bytes, .size = size};
    const struct aiScene *scene = load(&fs);
    fem_status status = convert(in, scene, &fs, err);
    aiReleaseImport(scene);
    free(path);
    return status;
}
