/* The shader programs. Lengths are in the draw list's units, and light is linear. */
#ifndef FEMVIEW_RENDER_SHADERS_H
#define FEMVIEW_RENDER_SHADERS_H

#include "render/gl.h"

/* The source of a shader, written as code and not as a string. */
#define GLSL(...) #__VA_ARGS__

/* A variant of SHADER_BODY is a sum of these. A software driver pays for a branch that is not
 * taken, so plain materials have programs without them. */
enum { SHADING_MAPPED = 1, SHADING_TRANSPARENT = 2, SHADING_VARIANTS = 4 };

extern const gl_source SHADER_BODY[SHADING_VARIANTS]; /* lit triangles */

extern const gl_source SHADER_DEPTH;    /* triangles with no colour, for shadows and stencils */
extern const gl_source SHADER_CUTOUT;   /* the same for a material that is not opaque all over */
extern const gl_source SHADER_BACKDROP; /* the ground and the backdrop, behind everything */
extern const gl_source SHADER_GROUND;   /* the same with shadows, which cost most of a picture */
extern const gl_source SHADER_STROKE;   /* lines and dots, from one point each */
extern const gl_source SHADER_COPY;     /* one pass, to be blended into the mean */
extern const gl_source SHADER_TONE_MAP; /* the mean, tone mapped to sRGB */

#endif
