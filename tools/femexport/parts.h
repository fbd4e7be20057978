/* The named nodes or objects that a body's model had. */
#ifndef FEMEXPORT_PARTS_H
#define FEMEXPORT_PARTS_H

#include "export_mesh.h"

typedef struct {
    const char *name;
    fem_indices triangles;
} mesh_part;

typedef struct {
    mesh_part *items;
    size_t count;
    uint32_t *triangles; /* of all the parts */
} mesh_parts;

/* Splits some of a mesh's triangles by part, keeping their order. There are no parts if their names
 * would add nothing to the body's. A part that has no name takes the body's. */
mesh_parts mesh_parts_of(const export_mesh *mesh, fem_indices triangles);
void mesh_parts_free(mesh_parts *parts);

#endif
