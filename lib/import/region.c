#include "import/region.h"

#include <string.h>

static fem_status load(fem_region *region, const char *path, fem_error *err)
{
    (void)region;
    return fem_fail(err, FEM_USAGE, "cannot read %s: use a box or a sphere", path);
}

fem_status fem_region_read(fem_region *region, const char *text, fem_error *err)
{
    return fem_region_parse(region, text, load, err);
}

fem_status fem_region_read_suffix(fem_region *region, size_t *length, const char *text,
                                  fem_error *err)
{
    *region = (fem_region){0};
    *length = strcspn(text, "@");
    return text[*length] ? fem_region_read(region, text + *length + 1, err) : FEM_OK;
}
