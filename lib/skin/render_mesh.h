/* The surface to draw for one body, posed at the current frame. Everything that draws or exports
 * goes through this.
 *
 * It is the body's skin. Without one it is the body's own surface, bound and cut as skinbind does
 * by default. Vertices and triangles stay the same for the whole recording. */
#ifndef FEM_SKIN_RENDER_MESH_H
#define FEM_SKIN_RENDER_MESH_H

#include "body/playback.h"
#include "skin/skin.h"

typedef struct fem_skinning fem_skinning;
typedef struct fem_shell_skinning fem_shell_skinning;

typedef struct {
    /* The same for the whole recording. No triangle spans two cells, and each cell is closed. */
    fem_surface surface;     /* at rest: counts, triangles, UVs, materials and textures */
    size_t cell_count;       /* the smallest pieces there can be; 1 without cracks */
    uint32_t *vertex_cells;  /* all 0 without cracks */
    uint8_t *triangle_inner; /* 1 for a face that only a crack exposes */
    bool walled; /* a shell that is drawn with both sides of its wall, and so is closed */

    /* Set by fem_render_mesh_pose; they change only when `revision` does. */
    uint64_t revision;
    uint32_t *vertex_tets;    /* the element that each vertex follows, or FEM_NONE */
    uint32_t *vertex_pieces;  /* an index into the state's poses; constant over a cell */
    uint8_t *triangle_hidden; /* 1 for an inner face whose crack is closed: it need not be drawn */

    /* Set by fem_render_mesh_pose. */
    fem_vec3 *positions; /* in the world [m] */
    float (*normals)[3]; /* unit, in world axes */

    const fem_skin *skin;
    fem_skinning *skinning;             /* NULL if the body has no tets */
    fem_shell_skinning *shell_skinning; /* NULL if it has no faces */
    fem_pool pool;
} fem_render_mesh;

/* Builds the render mesh and poses it. It points into state->body, but not into the state, so it
 * serves any playback of the same scene. Free it even after a failure. */
fem_status fem_render_mesh_start(fem_render_mesh *render_mesh, const fem_body_state *state,
                                 fem_error *err);

/* The same for a copy of an asset, which borrows the skin of `original`: the started render mesh of
 * the body state->original. */
fem_status fem_render_mesh_start_copy(fem_render_mesh *render_mesh, const fem_render_mesh *original,
                                      const fem_body_state *state, fem_error *err);

/* Frames may come in any order. Whether to draw at all is state->present. */
void fem_render_mesh_pose(fem_render_mesh *render_mesh, const fem_body_state *state);
void fem_render_mesh_free(fem_render_mesh *render_mesh);

#endif
