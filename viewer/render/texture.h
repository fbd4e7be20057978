/* A body's colour texture. */
#ifndef FEMVIEW_RENDER_TEXTURE_H
#define FEMVIEW_RENDER_TEXTURE_H

#include "render/gl.h"
#include "stage/scenery.h"

/* Returns 0 if the image cannot be decoded. One too large for the driver is scaled down. */
GLuint texture_load(const scenery_image *image);

#endif
