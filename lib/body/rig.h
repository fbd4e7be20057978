/* Playing a clip: linear blend skinning and morph targets, for the mesh and for any point near it.
 * Everything is in the body's rest coordinates. */
#ifndef FEM_BODY_RIG_H
#define FEM_BODY_RIG_H

#include "body/animation.h"
#include "geometry/triangle_bvh.h"

/* One clip, at one time. */
typedef struct {
    fem_animation animation; /* a view */
    uint32_t clip;
    double duration;    /* to its last key [s] */
    bool repeats;       /* it leads back to its start; any other clip holds its last pose */
    double period;      /* if it repeats [s] */
    fem_triangles rest; /* the mesh, with its own positions */

    double time;
    fem_affine *nodes, *bones;
    double *morph_weights;
    fem_trs *parts;
    bool *driven; /* by node */
    fem_pool pool;
} fem_rig;

/* Starts at time 0. */
void fem_rig_start(fem_rig *rig, const fem_animation *animation, uint32_t clip);
void fem_rig_pose(fem_rig *rig, double time);
void fem_rig_free(fem_rig *rig);

fem_vec3 fem_rig_vertex(const fem_rig *rig, size_t vertex);

/* What skinning has done to directions at a vertex, since rest. */
fem_mat3 fem_rig_gradient(const fem_rig *rig, size_t vertex);

/* A point that rides on a triangle, at a distance that turns with the bones there, or on a node. */
typedef struct {
    uint32_t node; /* or FEM_NONE */
    uint32_t vertices[3];
    float weights[3];
    fem_vec3 points[3]; /* in each vertex's mesh coordinates; or the first in the node's */
} fem_rig_point;

fem_rig_point fem_rig_bind(const fem_rig *rig, size_t triangle, fem_vec3 rest);
/* To the nearest triangle, by a BVH of `rig->rest`. */
fem_rig_point fem_rig_bind_nearest(const fem_rig *rig, const fem_triangle_bvh *bvh, fem_vec3 rest);

/* These two take a point as it is in the present pose. The BVH is of the posed mesh. */
fem_rig_point fem_rig_bind_posed(const fem_rig *rig, const fem_triangle_bvh *bvh, fem_vec3 point);
fem_rig_point fem_rig_bind_node(const fem_rig *rig, uint32_t node, fem_vec3 point);

fem_vec3 fem_rig_locate(const fem_rig *rig, const fem_rig_point *point);

/* The mesh in its present pose; fem_free() its positions. */
fem_triangles fem_rig_mesh(const fem_rig *rig);

#endif
