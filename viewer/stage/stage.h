/* From a frame of a recording to scenery. Nothing in this folder touches OpenGL. */
#ifndef FEMVIEW_STAGE_STAGE_H
#define FEMVIEW_STAGE_STAGE_H

#include "stage/camera.h"
#include "stage/figure.h"

#define USUAL_EXPLODE 0.4

enum { SHOW_CAGE, SHOW_PINS, SHOW_CRACKS, SHOW_CONTACTS, SHOW_READOUT, SHOW_COUNT };

typedef struct {
    size_t colouring; /* a row of FIELDS */
    bool ranged;      /* `range` is the user's */
    double range[2];
    bool shown[SHOW_COUNT];
    double explode;
    bool dark; /* the studio */

    fem_vec3 section_normal; /* unit, toward what is cut away; zero for no section */
    bool section_placed;     /* through `section_point`, not the middle of the subject */
    fem_vec3 section_point;
    double section_shift; /* along the normal [m] */
} stage_style;

typedef struct {
    camera view;
    fem_vec3 middle; /* of the subject */
    double ground;   /* height [m] */
} stage_place;

/* Starts as {0}, and serves one scene. */
typedef struct {
    scenery set;
    size_t figure_count;
    figure *figures;

    const field *quantity;
    double peak;     /* its highest value in this frame */
    double ceiling;  /* the top of the ramp: it only rises, so that colours do not flicker */
    bool range_held; /* set by the caller: it does not even rise */
} stage;

fem_status stage_set(stage *shown, const fem_playback *playback, const stage_style *style,
                     const stage_place *place, fem_error *err);
void stage_free(stage *shown);

/* A point on a body. */
typedef struct {
    size_t body;
    uint32_t tet, node; /* 0 if it has none */
    fem_vec3 rest;
} stage_spot;

/* The first point of a skin on a ray in the world. */
bool stage_pick(const stage *shown, fem_vec3 from, fem_vec3 direction, stage_spot *spot);

#endif
