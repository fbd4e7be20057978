/* Making the skin of a shell: the work behind skin/binding.h. */
#ifndef FEM_SKIN_SHELL_SKIN_H
#define FEM_SKIN_SHELL_SKIN_H

#include "body/shell.h"
#include "geometry/bvh.h"
#include "skin/binding.h"

fem_status fem_shell_skin_bind(fem_skin *skin, fem_pool *pool, const fem_body *body,
                               const fem_surface *surface, const fem_skin_options *options,
                               fem_error *err);

/* A shell's faces, for finding the nearest. */
typedef struct {
    const fem_mesh *mesh;
    fem_bvh tree;
} fem_face_finder;

fem_face_point fem_face_finder_nearest(const fem_face_finder *finder, fem_vec3 point);

/* Replaces the skin's surface by one that is cut wherever the faces of `torn` have parted, and
 * binds that. A walled one gets a second side, and rims. */
void fem_shell_skin_cut(fem_skin *skin, fem_pool *pool, const fem_face_finder *finder,
                        const fem_mesh *torn, const fem_skin_options *options);

#endif
