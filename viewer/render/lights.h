/* The studio's lamps, which turn with the camera, and their shadow maps. */
#ifndef FEMVIEW_RENDER_LIGHTS_H
#define FEMVIEW_RENDER_LIGHTS_H

#include "render/gl.h"
#include "stage/camera.h"

enum { SKY_LIGHTS = 4 }; /* in each pass */

typedef struct {
    GLuint framebuffer, key_map, sky_maps, comparing;
    int key_size;
    camera view;
    double extent; /* half the width of a map */
    fem_vec3 key, sky[SKY_LIGHTS];
    int pass;
} lights;

/* `picture_height` [pixels] sets how fine the shadows are. */
void lights_start(lights *rig, int picture_height);

/* Draws the maps for one pass with the depth program, which is in use, from the first
 * `index_count` indices of the bound vertices. `view` is in the scenery's units. */
void lights_cast(lights *rig, const camera *view, int pass, size_t index_count);

/* A box around all the shadows that things in `casters` throw on the ground at that height. */
fem_aabb lights_shade(const lights *rig, fem_aabb casters, double ground);

/* Hands the lamps and maps to the program in use, on texture units 1 to 3. */
void lights_apply(const lights *rig);

#endif
