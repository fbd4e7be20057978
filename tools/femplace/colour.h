/* The option --colour. */
#ifndef FEMPLACE_COLOUR_H
#define FEMPLACE_COLOUR_H

#include "body/body.h"
#include "tool/options.h"

typedef struct {
    float rgba[4]; /* linear */
    bool given, has_opacity;
} body_colour;

fem_option_parser option_colour; /* sets a body_colour */

/* Makes it the colour factor of each outer material. */
fem_status colour_body(fem_body *body, const body_colour *colour, fem_error *err);

#endif
