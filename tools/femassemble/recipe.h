/* The material options, and what they make of each tet. */
#ifndef FEMASSEMBLE_RECIPE_H
#define FEMASSEMBLE_RECIPE_H

#include "body/region.h"
#include "presets.h"

/* One option: a whole preset, or one number. */
typedef struct {
    fem_region region; /* its text is NULL when the option had none */
    const preset *preset;
    size_t offset; /* of the number in a fem_material */
    double number;
} ingredient;

typedef FEM_LIST(ingredient) recipe;

/* Each parses VALUE[@REGION]. */
fem_status recipe_add_preset(recipe *list, const char *text, fem_error *err);
fem_status recipe_add_number(recipe *list, size_t offset, const char *text, fem_error *err);
void recipe_free(recipe *list);

/* Whether it gives this number of a material, other than as 0, somewhere. */
bool recipe_sets(const recipe *list, size_t offset);
/* Whether it names a nearly incompressible preset. */
bool recipe_is_incompressible(const recipe *list);
/* Whether it names a preset for the whole body. */
bool recipe_has_base(const recipe *list);
/* The last fabric that it names, or NULL. */
const fabric *recipe_fabric(const recipe *list);

/* Sets the materials of `matter`, in memory from `pool`, and the damping ratio that goes with them.
 * Options without a region come first, then those with one; within each, presets come before
 * numbers, and otherwise the later option wins. */
fem_status recipe_apply(fem_materials *materials, double *damping, const recipe *list,
                        const fem_mesh *mesh, fem_pool *pool, fem_error *err);

/* The same, starting from another preset than SOFT. */
fem_status recipe_apply_on(fem_materials *materials, double *damping, const recipe *list,
                           const preset *base, const fem_mesh *mesh, fem_pool *pool,
                           fem_error *err);

#endif
