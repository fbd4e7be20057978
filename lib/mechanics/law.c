#include "mechanics/law.h"

#include "base/text.h"

#include <string.h>

fem_status fem_law_find(const fem_law **law, const char *name, fem_error *err)
{
    fem_text names = {0};
    for (*law = FEM_DISPATCH(fem_laws)(); (*law)->name && strcmp((*law)->name, name) != 0; ++*law)
        fem_text_add(&names, "%s%s", names.count ? ", " : "", (*law)->name);
    fem_status status = FEM_OK;
    if (!(*law)->name)
        status = fem_fail(err, FEM_USAGE, "the model '%s' is not one of %s", name, names.items);
    fem_free(names.items);
    return status;
}
