/* Turns a model into the faces of a shell. */
#ifndef MESH2SHELL_FACES_H
#define MESH2SHELL_FACES_H

#include "body/mesh.h"
#include "import/model.h"

/* Welds the model, drops repeated and flat triangles, and winds the rest alike, outward where they
 * are closed. Sets the nodes and faces of `mesh`, which the model's pool owns. */
fem_status faces_of_model(fem_mesh *mesh, fem_model *model, bool keep_quads, fem_error *err);

/* Cuts every face into four, and keeps the shape. */
void faces_refine(fem_mesh *mesh, fem_pool *pool);

/* Flips the edge opposite a very obtuse corner, if that lowers the largest angle and hardly changes
 * the surface. No node moves. */
void faces_flip_slivers(fem_mesh *mesh);

#endif
