/* The look that the user asks for on the faces that cracks expose. */
#ifndef SKINBIND_INNER_H
#define SKINBIND_INNER_H

#include "base/text.h"
#include "skin/binding.h"

typedef struct {
    bool has_colour;
    fem_vec3 colour;        /* sRGB, as a colour picker shows it */
    const char *image_path; /* or NULL */

    fem_render_material look;
    fem_text image;
} fem_inner;

/* Makes `binding` point at the look and the image. */
fem_status fem_inner_load(fem_inner *inner, fem_skin_options *binding, fem_error *err);
void fem_inner_free(fem_inner *inner);

#endif
