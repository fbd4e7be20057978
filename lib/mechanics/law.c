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

fem_status fem_law_of(fem_law *law, const fem_materials *materials, fem_error *err)
{
    const fem_law *row = NULL;
    FEM_TRY(fem_law_find(&row, materials->model, err));
    *law = *row;
    if (materials->law_term_count > 0)
        law->term_count = materials->law_term_count;
    for (size_t i = 0; i < materials->law_term_count; i++) {
        law->shares[i] = (float)materials->law_terms[i][0];
        law->exponents[i] = (float)materials->law_terms[i][1];
    }
    return FEM_OK;
}
