#include "scene/camera.h"

#define MARGIN 1.08 /* margin round the focus box, as a factor */

camera camera_frame(const camera_aim *aim, fem_aabb focus, int width, int height)
{
    double yaw = aim->yaw * FEM_PI / 180, pitch = aim->pitch * FEM_PI / 180;
    camera view = {.width = width, .height = height};
    view.back = fem_vec(sin(yaw) * cos(pitch), sin(pitch), cos(yaw) * cos(pitch));
    view.right = fem_vec(cos(yaw), 0, -sin(yaw));
    view.up = fem_cross(view.back, view.right);

    fem_vec3 half = fem_scale(fem_aabb_size(focus), 0.5);
    double slope = CAMERA_SLOPE / MARGIN, aspect = (double)width / height;
    for (int i = 0; i < 8; i++) {
        fem_vec3 corner =
            fem_vec(i & 1 ? half.x : -half.x, i & 2 ? half.y : -half.y, i & 4 ? half.z : -half.z);
        double off_axis =
            fem_max(fabs(fem_dot(corner, view.right)) / aspect, fabs(fem_dot(corner, view.up)));
        view.distance = fem_max(view.distance, fem_dot(corner, view.back) + off_axis / slope);
    }
    /* Keeps the eye outside a rod seen end on. A single point gets a distance of 1 m. */
    view.distance = fem_max(view.distance, 2 * fem_length(half));
    view.distance = (view.distance > 0 ? view.distance : 1) / aim->zoom;
    view.target = fem_add(aim->aimed ? aim->target : fem_aabb_centre(focus), aim->pan);
    return view;
}

fem_vec3 camera_eye(const camera *view)
{
    return fem_add_scaled(view->target, view->distance, view->back);
}

double camera_half_height(const camera *view)
{
    return view->distance * CAMERA_SLOPE;
}

fem_vec3 camera_ray(const camera *view, double x, double y)
{
    double per_pixel = 2 * CAMERA_SLOPE / view->height;
    fem_vec3 across = fem_scale(view->right, (x - view->width / 2.0) * per_pixel);
    return fem_sub(fem_add_scaled(across, (view->height / 2.0 - y) * per_pixel, view->up),
                   view->back);
}

fem_vec3 camera_project(const camera *view, fem_vec3 point)
{
    fem_vec3 arm = fem_sub(point, camera_eye(view));
    double depth = -fem_dot(arm, view->back), pixels = view->height / (2 * CAMERA_SLOPE * depth);
    return fem_vec(view->width / 2.0 + pixels * fem_dot(arm, view->right),
                   view->height / 2.0 - pixels * fem_dot(arm, view->up), depth);
}
