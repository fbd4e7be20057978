#include "formats/formats.h"

#include "tool/options.h"

#include <ctype.h>
#include <string.h>

static const export_format FORMATS[] = {
    {"glb", glb_write, true},    {"pc2", pc2_write, true},  {"mdd", mdd_write, true},
    {"obj", obj_write, true},    {"ply", ply_write, true},  {"usda", usd_write, true},
    {"vat", vat_write, true},    {"pvd", pvd_write, false}, {"vtu", vtu_write, false},
    {"node", node_write, false}, {"msh", msh_write, false}, {"mtx", matrix_write, false},
    {"inp", inp_write, false},
};

fem_status format_choose(const export_format **format, const char *name, const output_set *files,
                         fem_error *err)
{
    const char *path = files->path;
    *format = &FORMATS[0];
    if (!name && !path)
        return FEM_OK;
    const char *dot = name ? NULL : strrchr(path, '.');
    char *wanted = fem_format("%s", name ? name : dot ? dot + 1 : "");
    for (char *c = wanted; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    size_t row = 0;
    fem_status status = FEM_CHOOSE(&row, wanted, FORMATS, err);
    free(wanted);
    if (status != FEM_OK && name)
        return fem_fail_within(err, status, "--format %s", name);
    if (status != FEM_OK && files->is_stream)
        return FEM_OK;
    if (status != FEM_OK)
        return fem_fail_within(err, status, "the extension of '%s' names no format", path);
    *format = &FORMATS[row];
    return FEM_OK;
}
