/* One frame as triangles and lines: the renderer's whole input. Positions are (world - origin) /
 * unit. The origin is near what the camera sees and the unit is about its size, so single precision
 * holds at any scale and any distance from the world's zero. */
#ifndef FEMVIEW_SCENE_DRAW_LIST_H
#define FEMVIEW_SCENE_DRAW_LIST_H

#include "scene/draw_material.h"

/* What a vertex's `paint` holds. The shaders know these numbers. */
typedef enum {
    PAINT_MATERIAL = 0, /* nothing: the batch's material gives the colour */
    PAINT_RAMP = 1,     /* a value, for the colour ramp */
    PAINT_COLOUR = 2,   /* linear RGB */
} paint_kind;

typedef struct {
    float position[3], normal[3];
    float paint[3]; /* a colour; or for the ramp a value, and 1 where that is unknown */
} draw_vertex;

/* What textures and vertex colours need besides. The tangent is posed, and zero if there is none.
 */
typedef struct {
    float tangent[4], colour[4], uvs[FEM_UV_SETS][2];
} draw_detail;

typedef struct {
    size_t first, count; /* of indices */
} index_span;

typedef struct {
    index_span span;
    paint_kind paint;
    draw_material material;
    /* Of a transparent batch. */
    fem_vec3 centre;
    float thickness; /* how far light goes through it; 0 for a sheet */
} render_batch;

/* A section cap: the part of `face` inside the closed `skin`, with `backing` in any gaps. */
typedef struct {
    index_span skin, backing;
    render_batch face;
} section_cap_spans;

/* A line with round ends; a dot if they are the same. */
typedef struct {
    float from[3], to[3];
    float colour[4]; /* linear RGB and opacity */
    float width;     /* [pixels of a picture 720 high] */
} line_segment;
typedef FEM_LIST(line_segment) line_list;

typedef struct {
    fem_vec3 origin;
    double unit; /* [m] */

    FEM_LIST(draw_vertex) vertices;
    FEM_LIST(draw_detail) details; /* one for each vertex, or none if no material varies */
    fem_indices indices;
    FEM_LIST(render_batch) batches;
    FEM_LIST(section_cap_spans) caps;
    line_list lines;    /* depth-tested */
    line_list marks;    /* drawn over everything */
    draw_images images; /* the same for every frame */

    float low, high;   /* the values at the ends of the ramp */
    float section[4];  /* what is kept has section . (x, y, z, 1) >= 0 */
    double ground;     /* height in the world [m] */
    bool solid_ground; /* a floor, not just a shadow catcher */
    bool dark;         /* the theme */
} draw_list;

static inline fem_vec3 draw_list_local(const draw_list *list, fem_vec3 world)
{
    return fem_scale(fem_sub(world, list->origin), 1 / list->unit);
}

/* Gives zero details to the vertices that have none. */
static inline void draw_list_pad_details(draw_list *list)
{
    while (list->details.count < list->vertices.count)
        FEM_PUSH(list->details, (draw_detail){0});
}

static inline line_segment draw_list_line(const draw_list *list, fem_vec3 from, fem_vec3 to,
                                          const float colour[4], float width)
{
    line_segment stroke = {.colour = {colour[0], colour[1], colour[2], colour[3]}, .width = width};
    fem_to_floats(stroke.from, draw_list_local(list, from));
    fem_to_floats(stroke.to, draw_list_local(list, to));
    return stroke;
}

#endif
