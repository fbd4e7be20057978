/* Keeping a cut skin watertight for as long as the tets under it are joined.
 *
 * A site is a point of the cut, with a vertex in each cell that meets there. While the mesh round
 * the site is unbroken they all follow its host tet, so they move as the uncut skin would. Once a
 * crack runs between them, each side follows a tet of its own. */
#ifndef FEM_SKIN_SEAMS_H
#define FEM_SKIN_SEAMS_H

#include "body/playback.h"
#include "skin/skin.h"

typedef struct fem_seams fem_seams;

/* The skin must be a cut one, and its arrays and those of the unbroken mesh must outlast this. */
fem_seams *fem_seams_new(const fem_skin *skin, const fem_mesh *unbroken);
void fem_seams_free(fem_seams *seams);

/* For the state's open faces: the tet that each vertex follows, and which triangles lie inside a
 * closed seam. Without those triangles, each piece is still closed. */
void fem_seams_resolve(fem_seams *seams, const fem_body_state *state, uint32_t *vertex_tets,
                       uint8_t *triangle_hidden);

#endif
