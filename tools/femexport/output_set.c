#include "output_set.h"

#include "base/text.h"
#include "base/unicode.h"

#include <string.h>

void outputs_start(output_set *files, const char *path)
{
    *files = (output_set){.path = path && strcmp(path, "-") != 0 ? path : NULL};
    files->is_stream = !fem_output_is_file(path);
    files->stem = fem_format("%s", files->path ? files->path : "");
    char *slash = strrchr(files->stem, '/'), *name = slash ? slash + 1 : files->stem;
    char *dot = strrchr(name, '.');
    if (dot && dot != name)
        *dot = '\0';
    files->base_name = name;
}

fem_status outputs_need_folder(const output_set *files, fem_error *err)
{
    if (files->is_stream)
        return fem_fail(err, FEM_USAGE,
                        "this export is several files, which a pipe cannot take: give -o FILE, or "
                        "for a single mesh --frame N");
    char *clean = fem_printable(files->base_name);
    bool printable = strcmp(clean, files->base_name) == 0;
    free(clean);
    if (!printable)
        return fem_fail(err, FEM_USAGE,
                        "the files of this export name one another, so -o must be printable UTF-8");
    return FEM_OK;
}

static fem_status check_beside(const output_set *files, const char *path, fem_error *err)
{
    FEM_TRY(outputs_need_folder(files, err));
    if (strcmp(path, files->path) == 0)
        return fem_fail(err, FEM_USAGE,
                        "%s is needed for another file of this export: give -o the format's own "
                        "extension",
                        path);
    return fem_output_is_file(path) ? FEM_OK : publish_refuse(path, err);
}

fem_status outputs_open(output_set *files, const char *suffix, fem_output_kind kind, sink *out,
                        fem_error *err)
{
    char *beside = suffix ? fem_format("%s%s", files->stem, suffix) : NULL;
    fem_output output = {0};
    fem_status status = beside ? check_beside(files, beside, err) : FEM_OK;
    if (status == FEM_OK)
        status = fem_output_open(&output, beside ? beside : files->path, kind, err);
    if (status == FEM_OK)
        FEM_PUSH(files->outputs, output);
    files->has_side_files |= suffix != NULL;
    *out = (sink){.file = output.file};
    free(beside);
    return status;
}

fem_status outputs_finish(output_set *files, sink *out, fem_error *err)
{
    fem_output *output = &files->outputs.items[files->outputs.count - 1];
    while (output->file != out->file)
        output--;
    files->size += out->size;
    if (out->failure)
        return fem_fail(err, FEM_SYSTEM, "cannot write %s: %s", output->name,
                        strerror(out->failure));
    return fem_output_finish(output, err);
}

fem_status outputs_close(output_set *files, fem_status status, fem_error *err)
{
    if (status == FEM_OK && files->has_side_files)
        status = publish_files(files, err);
    for (size_t i = files->outputs.count; i-- > 0;)
        status = fem_output_close(&files->outputs.items[i], status, err);
    free(files->outputs.items);
    free(files->stem);
    *files = (output_set){0};
    return status;
}
