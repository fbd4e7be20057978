/* The bunny as a signed distance field [cm]. x runs from tail to nose; the ground is y = 0. */
#ifndef MESHGEN_BUNNY_SDF_H
#define MESHGEN_BUNNY_SDF_H

#include "base/vec.h"

typedef double distance_field(fem_vec3 point); /* negative inside; overestimates up to 1.5 times */

distance_field bunny_distance;
extern const fem_aabb BUNNY_BOUNDS;

/* A patch of colour on the skin. Later ones cover earlier ones, and the first is everywhere. */
typedef struct {
    const char *material;
    distance_field *region;
} marking;

enum { MARKING_COUNT = 6 };
extern const marking BUNNY_MARKINGS[MARKING_COUNT];

#endif
