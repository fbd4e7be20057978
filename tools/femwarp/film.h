/* Writing a recording: a scene whose warp grows, or a recording with every frame warped. */
#ifndef FEMWARP_FILM_H
#define FEMWARP_FILM_H

#include "request.h"

/* Writes the scene and then the frames. `worst` gets the highest counts of any frame. */
fem_status film_write(fem_tool *tool, fem_scene *scene, const request *r, warp_tally *worst);

#endif
