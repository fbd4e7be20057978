#include "formats/exr.h"

#include <math.h>
#include <string.h>

enum { EXR_MAGIC = 20000630, EXR_VERSION = 2, EXR_HALF = 1, EXR_FLOAT = 2 };

static void write_attribute(sink *out, const char *name, const char *type, const void *value,
                            size_t size)
{
    sink_write(out, name, strlen(name) + 1);
    sink_write(out, type, strlen(type) + 1);
    sink_u32(out, size);
    sink_write(out, value, size);
}

static size_t row_size(const exr_image *image)
{
    return image->channels * image->width * (image->half ? 2 : 4);
}

void exr_write_header(exr_image *image)
{
    /* A channel is its name, its type, four unused bytes and its sampling in x and y. They are
     * listed, and stored, in the order of the alphabet. */
    enum { CHANNEL_SIZE = 18 };
    uint8_t channels[4 * CHANNEL_SIZE + 1] = {0};
    for (size_t c = 0; c < image->channels; c++) {
        uint8_t *channel = channels + c * CHANNEL_SIZE;
        channel[0] = (uint8_t) "RGBA"[image->channels - 1 - c];
        channel[2] = image->half ? EXR_HALF : EXR_FLOAT;
        channel[10] = channel[14] = 1;
    }
    const int32_t window[4] = {0, 0, (int32_t)image->width - 1, (int32_t)image->height - 1};
    const float one = 1, centre[2] = {0, 0};
    sink *out = &image->out;
    sink_u32(out, EXR_MAGIC);
    sink_u32(out, EXR_VERSION);
    write_attribute(out, "channels", "chlist", channels, image->channels * CHANNEL_SIZE + 1);
    write_attribute(out, "compression", "compression", "", 1);
    write_attribute(out, "dataWindow", "box2i", window, sizeof window);
    write_attribute(out, "displayWindow", "box2i", window, sizeof window);
    write_attribute(out, "lineOrder", "lineOrder", "", 1);
    write_attribute(out, "pixelAspectRatio", "float", &one, sizeof one);
    write_attribute(out, "screenWindowCenter", "v2f", centre, sizeof centre);
    write_attribute(out, "screenWindowWidth", "float", &one, sizeof one);
    sink_write(out, "", 1);
    uint64_t offset = out->size + sizeof offset * image->height;
    for (size_t y = 0; y < image->height; y++, offset += 8 + row_size(image))
        sink_write(out, &offset, sizeof offset);
}

/* A mantissa that rounds up carries into the exponent, as it should. */
static uint16_t to_half(float value)
{
    int exponent = fabsf(value) < 0x1p-14F ? -14 : ilogbf(value);
    long bits = (exponent + 14) * 1024L + lrintf(ldexpf(fabsf(value), 10 - exponent));
    return (uint16_t)(bits | (value < 0 ? 0x8000 : 0));
}

void exr_write_row(exr_image *image, float (*pixels)[4])
{
    sink_u32(&image->out, image->row++);
    sink_u32(&image->out, row_size(image));
    for (size_t c = image->channels; c-- > 0;)
        for (size_t x = 0; x < image->width; x++)
            if (image->half)
                sink_write(&image->out, &(uint16_t){to_half(pixels[x][c])}, sizeof(uint16_t));
            else
                sink_write(&image->out, &pixels[x][c], sizeof(float));
}
