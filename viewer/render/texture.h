/* The textures of materials. */
#ifndef FEMVIEW_RENDER_TEXTURE_H
#define FEMVIEW_RENDER_TEXTURE_H

#include "render/gl.h"
#include "scene/draw_material.h"

/* Returns 0 if the image cannot be decoded. One too large for the driver is scaled down. */
GLuint texture_load(const draw_image *image);

/* Gives an OpenGL sampler these settings. */
void texture_set_sampler(GLuint sampler, const fem_sampler *settings);

#endif
