/* Helpers for OpenGL 3.3. All need a current context. */
#ifndef FEMVIEW_RENDER_GL_H
#define FEMVIEW_RENDER_GL_H

#include "base/status.h"
#include "base/vec.h"

#include <epoxy/gl.h>

/* The fragment shader comes in parts, which are joined; those left over are NULL. */
typedef struct {
    const char *vertex, *geometry, *fragment[5];
} gl_source;

fem_status gl_program(GLuint *program, const gl_source *source, fem_error *err);

/* These set uniforms of the program in use. */
GLint gl_uniform(const char *name);
void gl_set_int(const char *name, int value);
void gl_set_float(const char *name, double value);
void gl_set_vec3(const char *name, fem_vec3 value);

typedef struct {
    GLuint array, buffer;
} gl_vertices;

/* A buffer of rows of floats, left bound. `sizes` are those of the attributes, and end with 0. */
gl_vertices gl_vertices_make(const int *sizes);
void gl_vertices_fill(const gl_vertices *vertices, const void *rows, size_t bytes);

/* A texture with linear filtering that does not repeat, left bound. */
GLuint gl_texture_make(GLenum target);

/* Fails if OpenGL has reported an error since the last call. */
fem_status gl_check(fem_error *err);

/* An offscreen framebuffer. */
typedef struct {
    GLuint framebuffer;
    GLuint texture; /* 0 if it is multisampled */
    GLuint colour, depth;
} render_target;

/* Replaces what `made` held, and leaves it bound. With 0 samples there is no depth or stencil. */
fem_status render_target_make(render_target *made, int width, int height, GLenum format,
                              int samples, fem_error *err);

#endif
