#include "import/image.h"

#include "base/text.h"

#include <limits.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <string.h>

enum { LONGEST_SIDE = 16384 };

fem_image fem_image_make(size_t width, size_t height)
{
    return (fem_image){width, height, fem_alloc(width * height, sizeof(uint8_t[4]))};
}

fem_image fem_image_decode(const void *file, size_t size)
{
    int width = 0, height = 0, channels = 0;
    if (!file || size > INT_MAX ||
        !stbi_info_from_memory(file, (int)size, &width, &height, &channels) || width < 1 ||
        width > LONGEST_SIDE || height == 0 || height > LONGEST_SIDE || height < -LONGEST_SIDE)
        return (fem_image){0};
    void *pixels = stbi_load_from_memory(file, (int)size, &width, &height, &channels, 4);
    return pixels ? (fem_image){(size_t)width, (size_t)height, pixels} : (fem_image){0};
}

static void append(void *context, void *data, int size)
{
    fem_text *bytes = context;
    FEM_RESERVE(*bytes, bytes->count + (size_t)size);
    memcpy(bytes->items + bytes->count, data, (size_t)size);
    bytes->count += (size_t)size;
}

fem_texture fem_image_encode(const fem_image *image, size_t channels, const fem_texture *like,
                             fem_pool *pool)
{
    size_t count = image->width * image->height;
    uint8_t *packed = fem_alloc(count, channels);
    for (size_t i = 0; i < count; i++)
        memcpy(packed + i * channels, image->pixels[i], channels);
    fem_text png = {0};
    if (count > 0)
        stbi_write_png_to_func(append, &png, (int)image->width, (int)image->height, (int)channels,
                               packed, 0);
    free(packed);
    return (fem_texture){fem_pool_adopt(pool, png.items), png.count, like->sampler,
                         like->transform};
}

const uint8_t *fem_image_under(const fem_image *image, const fem_image *over, size_t index)
{
    static const uint8_t white[4] = {255, 255, 255, 255};
    if (!image->pixels)
        return white;
    size_t x = index % over->width * image->width / over->width;
    size_t y = index / over->width * image->height / over->height;
    return image->pixels[y * image->width + x];
}

bool fem_is_png_or_jpeg(const void *file, size_t size)
{
    return size >= 4 && (memcmp(file, "\x89PNG", 4) == 0 || memcmp(file, "\xff\xd8\xff", 3) == 0);
}
