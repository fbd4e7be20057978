/* The material that the user asks for on the faces that cracks expose. */
#ifndef SKINBIND_INNER_H
#define SKINBIND_INNER_H

#include "base/text.h"
#include "skin/binding.h"

typedef struct {
    bool has_colour;
    fem_vec3 colour;        /* sRGB, as a colour picker shows it */
    const char *image_path; /* or NULL */

    fem_pbr_material material;
    fem_text image;
} inner_options;

/* Makes `binding` point at the material and the image. */
fem_status inner_load(inner_options *inner, fem_skin_options *binding, fem_error *err);
void inner_free(inner_options *inner);

#endif
