/* The material that the user asks for on the faces that cracks expose. */
#ifndef SKINBIND_INNER_H
#define SKINBIND_INNER_H

#include "import/model.h"
#include "skin/binding.h"

typedef struct {
    const char *name; /* of one of the surface's materials, a preset or a model file; or NULL */
    bool has_colour;
    fem_vec3 colour;        /* sRGB, as a colour picker shows it */
    const char *image_path; /* or NULL */

    fem_text image;
    fem_model model; /* the file that `name` names, if there is one */
} inner_options;

/* Reads the files that the options name. `assets` may be NULL. */
fem_status inner_load(inner_options *inner, const char *assets, fem_error *err);

/* Sets `material` and makes `binding` point at it, unless no option asks for anything. */
fem_status inner_choose(fem_pbr_material *material, fem_skin_options *binding,
                        const inner_options *inner, const fem_surface *surface, fem_error *err);
void inner_free(inner_options *inner);

#endif
