#include "render/gl.h"

#include "base/memory.h"

static GLuint attach_buffer(GLenum place, GLenum format, int width, int height, int samples)
{
    GLuint buffer = 0;
    glGenRenderbuffers(1, &buffer);
    glBindRenderbuffer(GL_RENDERBUFFER, buffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples > 1 ? samples : 0, format, width,
                                     height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, place, GL_RENDERBUFFER, buffer);
    return buffer;
}

fem_status render_target_make(render_target *made, int width, int height, GLenum format,
                              int samples, fem_error *err)
{
    glDeleteFramebuffers(1, &made->framebuffer);
    glDeleteTextures(1, &made->texture);
    glDeleteRenderbuffers(1, &made->colour);
    glDeleteRenderbuffers(1, &made->depth);
    *made = (render_target){0};

    GLint most = 0;
    glGetIntegerv(GL_MAX_SAMPLES, &most);
    samples = FEM_MIN(samples, FEM_MAX(most, 1));
    glGenFramebuffers(1, &made->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, made->framebuffer);
    if (samples > 1) {
        made->colour = attach_buffer(GL_COLOR_ATTACHMENT0, format, width, height, samples);
    } else {
        made->texture = gl_texture_make(GL_TEXTURE_2D);
        glTexImage2D(GL_TEXTURE_2D, 0, (GLint)format, width, height, 0, GL_RGBA, GL_FLOAT, NULL);
        glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, made->texture, 0);
    }
    if (samples > 0)
        made->depth =
            attach_buffer(GL_DEPTH_STENCIL_ATTACHMENT, GL_DEPTH24_STENCIL8, width, height, samples);
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        return fem_fail(err, FEM_SYSTEM,
                        "OpenGL has no room for %d x %d pixels: use a smaller --size", width,
                        height);
    return gl_check(err);
}
