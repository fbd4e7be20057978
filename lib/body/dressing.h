/* Normals, UVs and a material for the facets of a cut model. */
#ifndef FEM_BODY_DRESSING_H
#define FEM_BODY_DRESSING_H

#include "body/binding.h"
#include "body/cracks.h"

typedef struct {
    float normal[3], uv[2];
} fem_dress;

typedef struct fem_dresser fem_dresser;

/* A wall or a lid: no part of the model. */
static inline bool fem_facet_is_inner(const fem_facet *facet)
{
    return facet->crack != FEM_NONE || facet->source == FEM_NONE;
}

/* Inner UVs repeat every `tile` metres. All three arguments must outlive the dresser. */
fem_dresser *fem_dresser_new(const fem_complex *cut, const fem_surface *model,
                             const fem_cracks *cracks, double tile);
void fem_dresser_free(fem_dresser *dresser);

/* For the front of the facet with this index. */
fem_dress fem_dresser_corner(const fem_dresser *dresser, size_t index, int corner);

/* Of a point in one of the model's own triangles. */
fem_dress fem_dress_outer(const fem_surface *model, uint32_t triangle, fem_vec3 point);

/* A dress for the back, with the texture not mirrored. */
fem_dress fem_dress_turned(fem_dress dress);

/* The default look of the inner faces of a model that mostly looks like `outer`. */
fem_look fem_look_inside(fem_look outer, bool textured);

/* Gives `cut` the looks and images of `model`, and after them one for the inner faces. */
void fem_surface_add_inner_look(fem_surface *cut, fem_pool *pool, const fem_surface *model,
                                const fem_binding *binding);

#endif
