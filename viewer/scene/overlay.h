/* Lines and dots that show a body's mesh, boundary conditions and contacts. */
#ifndef FEMVIEW_SCENE_OVERLAY_H
#define FEMVIEW_SCENE_OVERLAY_H

#include "scene/body_view.h"

#define CAGE_WIDTH 1.0F

/* A colour that shows against the background. */
const float *overlay_cage_colour(const draw_list *list);

/* The edges on the outside of the tets. */
void overlay_cage(draw_list *list, body_view *body);

/* Where the marked cracks meet the skin: red while shut, and amber once open. */
void overlay_cracks(draw_list *list, body_view *body);

/* Pins and glue in blue, active prescribed motions in orange, and forces as green arrows. */
void overlay_pins(draw_list *list, const body_view *body, double time);

/* A dot at each contact, and a line that grows with its force. */
void overlay_contacts(draw_list *list, const fem_frame *frame);

/* The line from a held point to where it is being pulled. */
void overlay_grab(draw_list *list, fem_vec3 held, fem_vec3 goal);

#endif
