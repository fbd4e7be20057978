/* The surface to draw for one body, posed at the current frame. Everything that draws or exports
 * goes through this.
 *
 * It is the body's skin. Without one it is the body's own surface, bound and cut as skinbind does
 * by default. Vertices and triangles stay the same for the whole recording. */
#ifndef FEM_BODY_DRAWING_H
#define FEM_BODY_DRAWING_H

#include "body/playback.h"
#include "body/surface.h"

typedef struct fem_rig fem_rig;
typedef struct fem_shell_rig fem_shell_rig;

typedef struct {
    /* The same for the whole recording. No triangle spans two cells, and each cell is closed. */
    fem_surface surface;     /* at rest: counts, triangles, UVs, looks and textures */
    size_t cell_count;       /* the smallest pieces there can be; 1 without cracks */
    uint32_t *vertex_cells;  /* all 0 without cracks */
    uint8_t *triangle_inner; /* 1 for a face that only a crack exposes */
    bool walled; /* a shell that is drawn with both sides of its wall, and so is closed */

    /* Set by fem_drawing_pose; they change only when `revision` does. */
    uint64_t revision;
    uint32_t *vertex_tets;    /* the element that each vertex follows, or FEM_NONE */
    uint32_t *vertex_pieces;  /* an index into the actor's poses; the same all over a cell */
    uint8_t *triangle_hidden; /* 1 for an inner face whose crack is shut: it need not be drawn */

    /* Set by fem_drawing_pose. */
    fem_vec3 *positions; /* in the world [m] */
    float (*normals)[3]; /* unit, in world axes */

    fem_rig *rig;             /* NULL if the body has no tets */
    fem_shell_rig *shell_rig; /* NULL if it has no faces */
    fem_pool pool;
} fem_drawing;

/* Starts the drawing and poses it. It points into the actor's body, but not into the actor: it
 * serves any playback of the same scene. Free it even after a failure. */
fem_status fem_drawing_start(fem_drawing *drawing, const fem_actor *actor, fem_error *err);

/* Frames may come in any order. Whether to draw at all is actor->present. */
void fem_drawing_pose(fem_drawing *drawing, const fem_actor *actor);
void fem_drawing_free(fem_drawing *drawing);

#endif
