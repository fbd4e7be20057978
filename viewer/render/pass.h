/* What one pass is drawn from, and the uniforms that follow from it. */
#ifndef FEMVIEW_RENDER_PASS_H
#define FEMVIEW_RENDER_PASS_H

#include "render/lights.h"
#include "scene/draw_list.h"

typedef struct {
    const draw_list *list;
    const light_set *lighting;
    fem_vec3 ground_colour;
    camera view; /* in the draw list's units */
    float to_clip[4][4];
} render_pass;

void pass_use(const render_pass *pass, GLuint program);

/* The same, with the lights and the ground. */
void pass_use_lit(const render_pass *pass, GLuint program);

#endif
