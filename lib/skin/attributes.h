/* Vertex attributes and a render material for the facets of a cut model. */
#ifndef FEM_SKIN_ATTRIBUTES_H
#define FEM_SKIN_ATTRIBUTES_H

#include "body/cracks.h"
#include "body/vertex_attributes.h"
#include "skin/binding.h"
#include "skin/cut/complex.h"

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

/* For a face that the model does not have: white, with this UV in every set, and a tangent along
 * `right`, if the model has such attributes. */
fem_attributes fem_attributes_inner(const fem_surface *model, fem_vec3 normal, fem_vec3 right,
                                    double u, double v);

/* The one that covers the largest area, of the first `outer_count`. */
size_t fem_main_material(const fem_surface *surface, size_t outer_count);

/* The default material for the inner faces of a model whose main material is `outer`. */
fem_render_material fem_inner_material(fem_render_material outer, bool textured);

/* The same in full, from the surface's first `outer_count` materials. Glass is glass inside. */
fem_pbr_material fem_derive_inner_material(const fem_surface *surface, size_t outer_count);

/* Gives `cut` the materials and images of `model`, and after them one for the inner faces. */
void fem_surface_add_inner_material(fem_surface *cut, fem_pool *pool, const fem_surface *model,
                                    const fem_skin_options *options);

#endif
