/* Lines and dots that show how a body is built, held and touched. */
#ifndef FEMVIEW_STAGE_OVERLAY_H
#define FEMVIEW_STAGE_OVERLAY_H

#include "stage/figure.h"

#define CAGE_WIDTH 1.0F

/* One that shows against the studio. */
const float *overlay_cage_colour(const scenery *set);

/* The edges on the outside of the tets. */
void overlay_cage(scenery *set, figure *body);

/* Where the marked cracks meet the skin: red while shut, and amber once open. */
void overlay_cracks(scenery *set, figure *body);

/* Pins and glue in blue, grips that still hold in orange, and forces as green arrows. */
void overlay_pins(scenery *set, const figure *body, double time);

/* A dot at each contact, and a line that grows with its force. */
void overlay_contacts(scenery *set, const fem_frame *frame);

/* The line from a held point to where it is being pulled. */
void overlay_grab(scenery *set, fem_vec3 held, fem_vec3 goal);

#endif
