/* A camera that orbits a point with Y up, in world coordinates and double precision. */
#ifndef FEMVIEW_SCENE_CAMERA_H
#define FEMVIEW_SCENE_CAMERA_H

#include "base/vec.h"

#define CAMERA_SLOPE 0.25 /* tan(vertical field of view / 2) */

/* The user's view settings, relative to the focus box. */
typedef struct {
    double yaw, pitch; /* [degrees]; at 0,0 the camera is on +Z, and at 90,0 on +X */
    double zoom;
    fem_vec3 pan; /* [m] */
    bool aimed;   /* look at `target`, not at the centre of the focus box */
    fem_vec3 target;
} camera_aim;

typedef struct {
    fem_vec3 target;
    fem_vec3 right, up, back; /* unit axes; it looks along -back */
    double distance;          /* from the target [m] */
    int width, height;        /* [pixels] */
} camera;

/* At zoom 1 the whole of `focus` is in view. */
camera camera_frame(const camera_aim *aim, fem_aabb focus, int width, int height);

fem_vec3 camera_eye(const camera *view);

/* Half the height of the view at the target [m]. */
double camera_half_height(const camera *view);

/* The direction through a pixel (y runs down), scaled to advance by 1 along the line of sight. */
fem_vec3 camera_ray(const camera *view, double x, double y);

/* The pixel that a point falls on, and as z its depth [m], which is negative behind the camera. */
fem_vec3 camera_project(const camera *view, fem_vec3 point);

#endif
