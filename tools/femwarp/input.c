#include "input.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { STREAM_FIRST_BYTE = 0x89, READ_SIZE = 1 << 16 };

static fem_status read_rest(fem_text *bytes, FILE *file, const char *name, fem_error *err)
{
    for (size_t got = 1; got > 0; bytes->count += got) {
        FEM_RESERVE(*bytes, bytes->count + READ_SIZE + 1);
        got = fread(bytes->items + bytes->count, 1, READ_SIZE, file);
    }
    bytes->items[bytes->count] = '\0';
    if (ferror(file))
        return fem_fail(err, FEM_SYSTEM, "cannot read %s: %s", name, strerror(errno));
    return FEM_OK;
}

static fem_status read_model(fem_tool *tool, fem_scene *scene, fem_source *source, FILE *file,
                             const char *path)
{
    if (tool->operands.count > 1)
        return fem_fail(&tool->err, FEM_USAGE, "unexpected argument '%s': a model comes alone",
                        tool->operands.items[1]);
    fem_text bytes = {0};
    fem_model model = {.assets = source->assets};
    fem_status status = read_rest(&bytes, file, path ? path : "the input", &tool->err);
    if (status == FEM_OK)
        status = fem_model_parse(&model, bytes.items, bytes.count, path, &tool->err);
    free(bytes.items);
    if (status == FEM_OK)
        status = fem_source_apply(source, &model, &tool->err);
    fem_tool_print_notes(tool, &model.notes);
    if (status == FEM_OK) {
        char *name = fem_source_name(source, path, model.name[0] ? model.name : "body");
        FEM_PUSH(scene->bodies, fem_body_make(name, FEM_SURFACE, 0, 0));
        fem_body_put(scene->bodies.items, &fem_surface_chunk, &model.surface);
        free(name);
    }
    fem_model_free(&model);
    return status;
}

/* A pipe can be read only once, so the first byte decides. */
static bool holds_model(FILE *file)
{
    int first = getc(file);
    ungetc(first, file);
    return first != EOF && first != STREAM_FIRST_BYTE;
}

fem_status input_read(fem_tool *tool, fem_scene *scene, fem_source *source)
{
    const char *path = fem_tool_operand(tool, 0);
    if (path) {
        FILE *file = fopen(path, "rb");
        if (!file)
            return fem_fail(&tool->err, FEM_BAD_INPUT, "cannot open %s: %s", path, strerror(errno));
        tool->in.file = file;
        tool->in.name = path;
        tool->in.owns_file = true;
        if (holds_model(file))
            return read_model(tool, scene, source, file, path);
        if (ferror(file))
            return fem_fail(&tool->err, FEM_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    } else if ((tool->operands.count == 0 || strcmp(tool->operands.items[0], "-") == 0) &&
               !isatty(STDIN_FILENO) && holds_model(stdin)) {
        return read_model(tool, scene, source, stdin, NULL);
    }
    FEM_TRY(fem_scene_read(scene, &tool->in, &tool->err));
    if (source->sized || source->z_up || source->name)
        return fem_fail(&tool->err, FEM_USAGE,
                        "--name, --scale, --units and --up are for a model, and this is a stream");
    return FEM_OK;
}
