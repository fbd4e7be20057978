/* Pictures that are drawn off the screen. */
#ifndef FEMVIEW_RENDER_TARGET_H
#define FEMVIEW_RENDER_TARGET_H

#include "render/gl.h"

typedef struct {
    GLuint framebuffer;
    GLuint texture; /* 0 if it is multisampled */
    GLuint colour, depth;
} target;

/* Replaces what `made` held, and leaves it bound. With 0 samples there is no depth or stencil. */
fem_status target_make(target *made, int width, int height, GLenum format, int samples,
                       fem_error *err);

#endif
