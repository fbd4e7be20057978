/* The kinds of element, by the model that femassemble gave a shell. */
#include "cloth/cloth.h"
#include "shell/shell.h"

#include <string.h>

static const struct {
    const char *model;
    const fem_element_kind *kind;
} KINDS[] = {
    {"corotated", &fem_shell_kind},
    {"linear", &fem_shell_kind},
    {"springs", &fem_wall_kind},
    {0},
};

fem_status fem_element_kind_find(const fem_element_kind **kind, const fem_materials *materials,
                                 fem_error *err)
{
    const char *model = materials->model;
    for (size_t row = 0; KINDS[row].model; row++)
        if (strcmp(KINDS[row].model, model) == 0) {
            *kind = fem_is_woven(materials) ? &fem_fabric_kind : KINDS[row].kind;
            return FEM_OK;
        }
    return fem_fail(err, FEM_BAD_INPUT,
                    "a shell cannot have the model '%s': pipe it through femassemble again", model);
}
