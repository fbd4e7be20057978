/* The pixels of an image file, for textures that must be converted. */
#ifndef FEM_IMPORT_IMAGE_H
#define FEM_IMPORT_IMAGE_H

#include "body/pbr_material.h"

typedef struct {
    size_t width, height;
    uint8_t (*pixels)[4]; /* RGBA, from the top left; free() it. NULL for no image */
} fem_image;

/* Transparent black. */
fem_image fem_image_make(size_t width, size_t height);

/* It has no pixels if the file is NULL, unreadable, or over 16384 pixels a side. */
fem_image fem_image_decode(const void *file, size_t size);

/* A PNG file in the pool, of the first 1, 3 or 4 channels. It is mapped as `like` is. */
fem_texture fem_image_encode(const fem_image *image, size_t channels, const fem_texture *like,
                             fem_pool *pool);

/* The pixel of `image` that lies under pixel number `index` of `over`; white if there is none. */
const uint8_t *fem_image_under(const fem_image *image, const fem_image *over, size_t index);

bool fem_is_png_or_jpeg(const void *file, size_t size);

/* From the range 0 to 1. */
static inline uint8_t fem_byte_of(double value)
{
    return (uint8_t)(value > 0 ? FEM_MIN(value, 1) * 255 + 0.5 : 0);
}

#endif
