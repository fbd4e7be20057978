/* Vertex attributes (normals and UVs) and a render material for the facets of a cut model. */
#ifndef FEM_SKIN_ATTRIBUTES_H
#define FEM_SKIN_ATTRIBUTES_H

#include "body/cracks.h"
#include "skin/binding.h"
#include "skin/cut/complex.h"

typedef struct {
    float normal[3], uv[2];
} fem_attributes;

typedef struct fem_attribute_mapper fem_attribute_mapper;

/* Whether it is a crack wall or a cap, and so no part of the model. */
static inline bool fem_facet_is_inner(const fem_facet *facet)
{
    return facet->crack != FEM_NONE || facet->source == FEM_NONE;
}

/* Inner UVs repeat every `tile` metres. All three arguments must outlive the mapper. */
fem_attribute_mapper *fem_attribute_mapper_new(const fem_complex *cut, const fem_surface *model,
                                               const fem_cracks *cracks, double tile);
void fem_attribute_mapper_free(fem_attribute_mapper *mapper);

/* For the front of the facet with this index. */
fem_attributes fem_attributes_at_corner(const fem_attribute_mapper *mapper, size_t index,
                                        int corner);

/* Interpolated at a point in one of the model's own triangles. */
fem_attributes fem_attributes_outer(const fem_surface *model, uint32_t triangle, fem_vec3 point);

/* The attributes for the back of a facet, with the texture not mirrored. */
fem_attributes fem_attributes_flipped(fem_attributes attributes);

/* Empties the surface's geometry, and gives it new arrays with this much room. */
void fem_surface_reserve(fem_surface *surface, fem_pool *pool, size_t vertices, size_t triangles,
                         bool has_uvs);

/* The default material for the inner faces of a model whose main material is `outer`. */
fem_render_material fem_inner_material(fem_render_material outer, bool textured);

/* Gives `cut` the materials and images of `model`, and after them one for the inner faces. */
void fem_surface_add_inner_material(fem_surface *cut, fem_pool *pool, const fem_surface *model,
                                    const fem_skin_options *options);

#endif
