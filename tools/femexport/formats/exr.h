/* Uncompressed OpenEXR images of RGB or RGBA, written a row at a time from the top. */
#ifndef FEMEXPORT_EXR_H
#define FEMEXPORT_EXR_H

#include "sink.h"

#include <stdbool.h>

typedef struct {
    sink out;
    size_t width, height;
    size_t channels; /* 3 or 4 */
    bool half;       /* 16 bits a number, for values between -1 and 1; or else 32 */
    size_t row;
} exr_image;

void exr_write_header(exr_image *image);
void exr_write_row(exr_image *image, float (*pixels)[4]);

#endif
