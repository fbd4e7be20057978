/* Changing the render materials of a body, in its model and in its skin alike. */
#ifndef FEM_SKIN_MATERIAL_EDIT_H
#define FEM_SKIN_MATERIAL_EDIT_H

#include "body/region.h"
#include "body/surface.h"

/* Returns whether it changed the material. Any new memory comes from the pool. */
typedef bool fem_material_editor(fem_pbr_material *material, const fem_surface *surface,
                                 fem_pool *pool, const void *context);

/* Edits each outer material, and derives that of the inner faces again unless it was chosen. A
 * stale skin stays as it is. With a region, the triangles whose centres are in it get edited copies
 * of their materials. */
fem_status fem_body_edit_materials(fem_body *body, const fem_region *region,
                                   fem_material_editor *edit, const void *context, fem_error *err);

#endif
