/* Making the skin of a shell: the implementation of skin/binding.h. */
#ifndef FEM_SKIN_SHELL_SKIN_H
#define FEM_SKIN_SHELL_SKIN_H

#include "body/embed.h"
#include "body/shell.h"
#include "skin/binding.h"

fem_status fem_shell_skin_bind(fem_skin *skin, fem_pool *pool, const fem_body *body,
                               const fem_surface *surface, const fem_skin_options *options,
                               fem_error *err);

/* The nearest point on a shell's faces. */
fem_face_point fem_embed_on_face(const fem_embedder *embedder, fem_vec3 point);

/* Replaces the skin's surface by one that is cut wherever the faces of `torn` have separated, and
 * binds that. A walled one gets a second side, and rims. */
void fem_shell_skin_cut(fem_skin *skin, fem_pool *pool, const fem_embedder *embedder,
                        const fem_mesh *torn, const fem_skin_options *options);

#endif
