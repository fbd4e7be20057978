/* Builds the draw list of a frame. Nothing in this folder calls OpenGL. */
#ifndef FEMVIEW_SCENE_BUILDER_H
#define FEMVIEW_SCENE_BUILDER_H

#include "scene/body_view.h"
#include "scene/camera.h"

#define DEFAULT_EXPLODE 0.4

enum { SHOW_CAGE, SHOW_PINS, SHOW_CRACKS, SHOW_CONTACTS, SHOW_READOUT, SHOW_COUNT };

typedef struct {
    size_t colouring; /* a row of FIELDS */
    bool ranged;      /* `range` is the user's */
    double range[2];
    bool shown[SHOW_COUNT];
    double explode;
    bool dark; /* the theme */

    fem_vec3 section_normal; /* unit, toward what is cut away; zero for no section */
    bool section_placed;     /* through `section_point`, not the centre of the focus box */
    fem_vec3 section_point;
    double section_shift; /* along the normal [m] */
} view_style;

typedef struct {
    camera view;
    fem_vec3 middle; /* of the focus box */
    double ground;   /* height [m] */
} view_setup;

/* Starts as {0}, and serves one scene. */
typedef struct {
    draw_list list;
    size_t body_count;
    body_view *bodies;

    const field *quantity;
    double peak;     /* its highest value in this frame */
    double ceiling;  /* the top of the ramp: it only rises, so that colours do not flicker */
    bool range_held; /* set by the caller: it does not even rise */
} scene_builder;

fem_status builder_build(scene_builder *builder, const fem_playback *playback,
                         const view_style *style, const view_setup *place, fem_error *err);
void builder_free(scene_builder *builder);

/* A point on a body. */
typedef struct {
    size_t body;
    uint32_t tet, node; /* 0 if it has none */
    fem_vec3 rest;
} pick_hit;

/* The first point of a skin on a ray in the world. */
bool builder_pick(const scene_builder *builder, fem_vec3 from, fem_vec3 direction,
                  pick_hit *picked);

#endif
