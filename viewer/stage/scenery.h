/* One frame as triangles and strokes: all that the renderer knows of a scene.
 *
 * Positions are (world - origin) / unit. The origin is near what the camera sees and the unit is
 * about its size, so single precision holds at any scale and any distance from the world's zero. */
#ifndef FEMVIEW_STAGE_SCENERY_H
#define FEMVIEW_STAGE_SCENERY_H

#include "base/memory.h"
#include "body/surface.h"

/* What a vertex's `paint` holds. The shaders know these numbers. */
typedef enum {
    PAINT_LOOK = 0,   /* u and v in the batch's image, if it has one */
    PAINT_RAMP = 1,   /* a value, for the colour ramp */
    PAINT_COLOUR = 2, /* linear RGB */
} paint_kind;

typedef struct {
    float position[3], normal[3], paint[3];
} scenery_vertex;

typedef struct {
    size_t first, count; /* of indices */
} scenery_span;

typedef struct {
    scenery_span span;
    paint_kind paint;
    fem_render_material look;
    uint32_t image; /* or FEM_NONE */
} scenery_batch;

/* The face left by the section plane: as much of `face` as lies inside the closed `skin`, and
 * `backing` wherever that leaves a gap. */
typedef struct {
    scenery_span skin, backing;
    scenery_batch face;
} scenery_cap;

/* A line with round ends; a dot if they are the same. */
typedef struct {
    float from[3], to[3];
    float colour[4]; /* linear RGB and opacity */
    float width;     /* [pixels of a picture 720 high] */
} scenery_stroke;
typedef FEM_LIST(scenery_stroke) scenery_strokes;

typedef struct {
    const uint8_t *bytes; /* a PNG or JPEG file */
    size_t size;
} scenery_image;

typedef struct {
    fem_vec3 origin;
    double unit; /* [m] */

    FEM_LIST(scenery_vertex) vertices;
    fem_indices indices;
    size_t skin_index_count; /* the batches come first, and then the caps */
    FEM_LIST(scenery_batch) batches;
    FEM_LIST(scenery_cap) caps;
    scenery_strokes strokes;        /* hidden by what is in front of them */
    scenery_strokes marks;          /* drawn over everything */
    FEM_LIST(scenery_image) images; /* the same for every frame */

    float low, high;   /* the values at the ends of the ramp */
    float section[4];  /* what is kept has section . (x, y, z, 1) >= 0 */
    double ground;     /* height in the world [m] */
    bool solid_ground; /* a floor, not just something to catch the shadow */
    bool dark;         /* the studio */
} scenery;

static inline fem_vec3 scenery_local(const scenery *set, fem_vec3 world)
{
    return fem_scale(fem_sub(world, set->origin), 1 / set->unit);
}

static inline scenery_stroke scenery_line(const scenery *set, fem_vec3 from, fem_vec3 to,
                                          const float colour[4], float width)
{
    scenery_stroke stroke = {.colour = {colour[0], colour[1], colour[2], colour[3]},
                             .width = width};
    fem_to_floats(stroke.from, scenery_local(set, from));
    fem_to_floats(stroke.to, scenery_local(set, to));
    return stroke;
}

#endif
