/* Draws the triangles of a draw list: into shadow maps, and with their materials. */
#ifndef FEMVIEW_RENDER_BODIES_H
#define FEMVIEW_RENDER_BODIES_H

#include "render/pass.h"
#include "render/shaders.h"

/* Its OpenGL objects are freed with the context. */
typedef struct {
    GLuint depth, cutout, shading[SHADING_VARIANTS]; /* programs; 0 until they are needed */
    gl_vertices mesh;
    GLuint details, indices; /* buffers */
    FEM_LIST(GLuint) textures;
    GLuint samplers[DRAW_MAPS];

    /* What lies behind the nearest transparent surface. */
    render_target behind;
    GLuint opaque_depths;
    int width, height;
} body_renderer;

void bodies_start(body_renderer *bodies);
void bodies_free(body_renderer *bodies);
void bodies_drop_textures(body_renderer *bodies);
void bodies_load(body_renderer *bodies, const draw_list *list);

/* Makes the programs and targets that this pass needs. Call it before the rest. */
fem_status bodies_prepare(body_renderer *bodies, const render_pass *pass, fem_error *err);

/* A transparent surface fills the same share of the texels as it stops of the light. */
void bodies_draw_shadows(const body_renderer *bodies, const render_pass *pass);

/* With the caps of sections. */
void bodies_draw_opaque(const body_renderer *bodies, const render_pass *pass);

/* Over all that is in `framebuffer`, which is bound. */
void bodies_draw_transparent(const body_renderer *bodies, const render_pass *pass,
                             GLuint framebuffer);

#endif
