/* The key and sky lights, which turn with the camera, and their shadow maps. */
#ifndef FEMVIEW_RENDER_LIGHTS_H
#define FEMVIEW_RENDER_LIGHTS_H

#include "render/gl.h"
#include "scene/camera.h"

enum { SKY_LIGHTS = 4 }; /* in each pass */

typedef struct {
    GLuint framebuffer, key_map, sky_maps, comparing;
    int key_size;
    camera view;
    double extent; /* half the width of a map */
    fem_vec3 key, sky[SKY_LIGHTS];
    int pass;
} light_set;

/* `picture_height` [pixels] sets how fine the shadows are. */
void lights_start(light_set *lighting, int picture_height);

/* Sets the lights of one pass. `view` is in the draw list's units. */
void lights_place(light_set *lighting, const camera *view, int pass);

/* Binds and clears the shadow map of a sky light, or for SKY_LIGHTS that of the key, and gives its
 * projection. */
void lights_begin_map(const light_set *lighting, int light, float to_clip[4][4]);

/* Bounds of the shadows that `casters` throw on the ground at that height. */
fem_aabb lights_shade(const light_set *lighting, fem_aabb casters, double ground);

/* Passes the lights and maps to the program in use, on texture units 1 to 3. */
void lights_apply(const light_set *lighting);

#endif
