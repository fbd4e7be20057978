/* The material options, and the material that they give each element. */
#ifndef FEMASSEMBLE_MATERIAL_SPEC_H
#define FEMASSEMBLE_MATERIAL_SPEC_H

#include "body/region.h"
#include "presets.h"

/* One option: a whole preset, or one number. */
typedef struct {
    fem_region region; /* its text is NULL when the option had none */
    const preset *preset;
    size_t offset; /* of the number in a preset */
    double number;
} material_option;

typedef FEM_LIST(material_option) material_spec;

/* Each parses VALUE[@REGION]. */
fem_status spec_add_preset(material_spec *list, const char *text, fem_error *err);
fem_status spec_add_number(material_spec *list, size_t offset, const char *text, fem_error *err);
void spec_free(material_spec *list);

/* Whether any option sets this property to something other than 0. */
bool spec_sets(const material_spec *list, size_t offset);
/* Whether it names a preset for the whole body. */
bool spec_has_base(const material_spec *list);
/* The last fabric that it names, or NULL. */
const fabric_terms *spec_fabric(const material_spec *list);

/* Sets the materials, in memory from `pool`, and their damping ratio. Options without a region come
 * first, then those with one; within each, presets come before numbers, and otherwise the later
 * option wins. */
fem_status spec_apply(fem_materials *materials, double *damping, const material_spec *list,
                      const fem_mesh *mesh, fem_pool *pool, fem_error *err);

/* The same, starting from another preset than SOFT. */
fem_status spec_apply_on(fem_materials *materials, double *damping, const material_spec *list,
                         const preset *base, const fem_mesh *mesh, fem_pool *pool, fem_error *err);

#endif
