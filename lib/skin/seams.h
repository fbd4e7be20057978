/* Keeping a cut skin shut for as long as the tets under it are joined.
 *
 * The vertices at one site of the cut lie in different cells. While the mesh round the site is
 * whole they all follow the tet that holds it, so they move as the uncut skin would. Once a crack
 * runs between them, each side follows a tet of its own. */
#ifndef FEM_SKIN_SEAMS_H
#define FEM_SKIN_SEAMS_H

#include "body/playback.h"
#include "skin/skin.h"

typedef struct fem_seams fem_seams;

/* The skin must be a cut one, and its arrays and those of the unbroken mesh must outlast this. */
fem_seams *fem_seams_new(const fem_skin *skin, const fem_mesh *unbroken);
void fem_seams_free(fem_seams *seams);

/* For the actor's open faces: the tet that each vertex follows, and which triangles lie inside a
 * shut seam. Without those triangles, each piece is still closed. */
void fem_seams_resolve(fem_seams *seams, const fem_body_state *state, uint32_t *vertex_tets,
                       uint8_t *triangle_hidden);

#endif
