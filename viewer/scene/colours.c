#include "scene/field.h"

#include "base/memory.h"
#include "body/pbr_material.h"

#include <math.h>

static const uint32_t DISTINCT[] = {0xEE7B52, 0x2F9FB0, 0xF2BC45, 0x6C7FD8, 0x7DB65B, 0xD9608C,
                                    0x58B8E8, 0xC98B4E, 0x9A6BC4, 0x45B894, 0xD84F4A, 0x8FA3B8};
static const uint32_t RAMP[RAMP_STOPS] = {0x27348B, 0x2468B4, 0x1E9AB5, 0x3FBD8E,
                                          0x9BD35A, 0xE9DC4B, 0xFFF3B0};

static void from_srgb(float colour[3], uint32_t code)
{
    for (int i = 0; i < 3; i++)
        colour[i] = fem_linear_from_srgb((code >> (16 - 8 * i) & 0xFF) / 255.0);
}

void distinct_colour(float colour[3], size_t number)
{
    static const float shades[] = {1, 0.6F, 0.8F};
    from_srgb(colour, DISTINCT[number % FEM_COUNT(DISTINCT)]);
    for (int i = 0; i < 3; i++)
        colour[i] *= shades[number / FEM_COUNT(DISTINCT) % FEM_COUNT(shades)];
}

void ramp_stop_colour(float colour[3], int stop)
{
    from_srgb(colour, RAMP[stop]);
}
