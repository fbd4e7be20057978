/* Applies a request to one body. */
#ifndef FEMPLACE_PLACE_H
#define FEMPLACE_PLACE_H

#include "body/scene.h"
#include "request.h"

/* Composes the request with the placement that a body of the scene has, and renames it. */
fem_status place_body(fem_body *body, const fem_scene *scene, const place_request *request,
                      fem_error *err);

/* Scrambles and then stretches the body's initial shape. The new offsets are in the pool. */
fem_status deform_body(fem_placement *place, const fem_body *body, const place_request *request,
                       fem_pool *pool, fem_error *err);

/* A copy of `count` rows in the pool, with `extra` zeroed ones after them. */
void *extend_rows(fem_pool *pool, const void *rows, size_t count, size_t extra, size_t size);

#endif
