/* The bunny as a distance field, in centimetres: x runs from tail to nose, and y = 0 is the ground.
 */
#ifndef MESHGEN_ANATOMY_H
#define MESHGEN_ANATOMY_H

#include "base/vec.h"

typedef double
distance_field(fem_vec3 point); /* negative inside; at most about 1.5 times too far */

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
