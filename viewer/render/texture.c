#include "render/texture.h"

#include <limits.h>
#include <stb/stb_image.h>

/* Keeps every other pixel, in place. */
static void halve(uint8_t *pixels, int *width, int *height)
{
    size_t old_width = (size_t)*width;
    *width = (*width + 1) / 2;
    *height = (*height + 1) / 2;
    uint8_t *next = pixels;
    for (size_t y = 0; y < (size_t)*height; y++)
        for (size_t x = 0; x < (size_t)*width; x++)
            for (size_t i = 0; i < 4; i++)
                *next++ = pixels[8 * (y * old_width + x) + i];
}

GLuint texture_load(const draw_image *image)
{
    int width = 0, height = 0, channels = 0;
    if (image->size > INT_MAX)
        return 0;
    uint8_t *pixels =
        stbi_load_from_memory(image->bytes, (int)image->size, &width, &height, &channels, 4);
    if (!pixels)
        return 0;
    GLint largest = 0;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &largest);
    while (FEM_MAX(width, height) > largest)
        halve(pixels, &width, &height);

    GLuint texture = gl_texture_make(GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, image->srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8, width, height, 0,
                 GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    stbi_image_free(pixels);
    glGenerateMipmap(GL_TEXTURE_2D);
    return texture;
}

void texture_set_sampler(GLuint sampler, const fem_sampler *settings)
{
    static const GLint wraps[] = {[FEM_WRAP_REPEAT] = GL_REPEAT,
                                  [FEM_WRAP_CLAMP] = GL_CLAMP_TO_EDGE,
                                  [FEM_WRAP_MIRROR] = GL_MIRRORED_REPEAT};
    glSamplerParameteri(sampler, GL_TEXTURE_WRAP_S, wraps[settings->wrap[0]]);
    glSamplerParameteri(sampler, GL_TEXTURE_WRAP_T, wraps[settings->wrap[1]]);
    glSamplerParameteri(sampler, GL_TEXTURE_MAG_FILTER,
                        settings->mag_filter ? (GLint)settings->mag_filter : GL_LINEAR);
    glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER,
                        settings->min_filter ? (GLint)settings->min_filter
                                             : GL_LINEAR_MIPMAP_LINEAR);
}
