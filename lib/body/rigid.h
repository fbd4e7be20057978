/* The RIGD chunk: the mass and shape of a rigid body, which also has a SURF and a HULL. */
#ifndef FEM_BODY_RIGID_H
#define FEM_BODY_RIGID_H

#include "body/collision_mesh.h"

typedef enum {
    FEM_RIGID_MESH = 0,   /* collides by its collision mesh */
    FEM_RIGID_SPHERE = 1, /* centred on the origin, of radius half_size.x */
    FEM_RIGID_BOX = 2,    /* centred on the origin */
} fem_rigid_shape;

typedef struct {
    uint32_t shape;
    uint32_t fixed;     /* an obstacle: nothing pushes it, though it follows its moves */
    fem_vec3 half_size; /* [m] */
    double volume;      /* [m^3]; this and the rest may be 0 for a fixed open surface */
    double mass;        /* [kg] */
    fem_vec3 centre;    /* of mass, in rest coordinates [m] */
    fem_mat3 inertia;   /* about the centre, in rest axes [kg m^2] */
} fem_rigid;

extern const fem_chunk_type fem_rigid_chunk;

/* In rest coordinates; exact for a sphere, whose collision mesh is not. */
fem_aabb fem_rigid_bounds(const fem_rigid *rigid, const fem_collision_mesh *surface);

#endif
