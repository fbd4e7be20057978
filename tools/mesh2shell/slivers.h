/* Getting rid of nearly flat triangles, such as polygons are often cut into. */
#ifndef MESH2SHELL_SLIVERS_H
#define MESH2SHELL_SLIVERS_H

#include "body/mesh.h"

/* Where a triangle has a very blunt corner, gives it and its neighbour their other diagonal, if
 * that is better and hardly changes the surface. No node moves. */
void slivers_flip(fem_mesh *mesh);

#endif
