/* The render mesh, collision mesh and mass properties of a rigid body, at a density of 1. */
#ifndef MESH2RIGID_RIGID_H
#define MESH2RIGID_RIGID_H

#include "body/rigid.h"
#include "import/model.h"

/* Largest distance of the collision mesh from the model, over the model's diagonal. */
#define COLLISION_ERROR 0.002

typedef struct {
    fem_model *model;
    fem_triangles collision_mesh;
    fem_rigid rigid; /* `mass` and `inertia` are for a density of 1 */
} rigid_parts;

void rigid_make_sphere(rigid_parts *parts, double radius);
void rigid_make_box(rigid_parts *parts, fem_vec3 size);

/* From the model in `parts`. An obstacle may be an open surface, and then has no mass. */
fem_status rigid_make_mesh(rigid_parts *parts, bool obstacle, fem_error *err);

/* An obstacle that plays a clip. It completes the model's animation. */
fem_status rigid_make_animated(rigid_parts *parts, fem_error *err);

#endif
