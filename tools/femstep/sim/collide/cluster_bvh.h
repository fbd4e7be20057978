/* A BVH over clusters of up to eight triangles, whose features are tested eight at a time. The
 * clusters never change; their bounds are refitted to the motion of each step. */
#ifndef SIM_COLLIDE_CLUSTER_BVH_H
#define SIM_COLLIDE_CLUSTER_BVH_H

#include "base/lanes.h"
#include "collide/collider.h"

/* A cluster has four blocks of features. Each vertex and each edge is in just one cluster. */
enum { SIM_BLOCK_VERTICES, SIM_BLOCK_FACES, SIM_BLOCK_EDGES, SIM_CLUSTER_BLOCKS = 4 };
enum { SIM_CLUSTER_NEIGHBOURS = 16 };

typedef struct {
    /* By block and corner. A feature repeats its last corner; unused lanes repeat a vertex. */
    fem_lane_mask corners[SIM_CLUSTER_BLOCKS][3];
    fem_lane_mask faces[SIM_CLUSTER_BLOCKS];     /* by feature: a bit for each face that has it */
    uint32_t ids[SIM_CLUSTER_BLOCKS][FEM_LANES]; /* a vertex, a triangle or a half-edge */
    uint8_t counts[SIM_CLUSTER_BLOCKS];
    _Alignas(32) uint32_t neighbours[SIM_CLUSTER_NEIGHBOURS]; /* by a vertex; then FEM_NONE */
    fem_float4 sphere; /* bounds it at rest: centre and radius */
} sim_cluster;

/* A vertex at the start and at the end of the step. The fourth number is its radius. */
typedef struct {
    _Alignas(32) fem_float4 at[2];
} sim_path;

/* AABBs that move linearly. Two are disjoint if the same bound separates them at both times. */
typedef struct {
    fem_lanes low[2][3], high[2][3]; /* by time and axis, a lane for each feature */
} sim_block_boxes;

typedef struct {
    sim_path low, high;
} sim_moving_box;

typedef struct {
    sim_moving_box box;
    fem_float4 slab; /* min and max height along the cone's axis, at the start and at the end */
    fem_float4
        cone; /* of the normals at both times: the unit axis, and the longest chord from it */
    fem_lanes normals[2][3]; /* of the faces, by time and axis */
} sim_cluster_bounds;

/* Computed on demand, since few clusters come near another. */
typedef struct {
    sim_block_boxes blocks[SIM_CLUSTER_BLOCKS];
    fem_lanes corners[2][3][3]; /* of the faces, by time, corner and axis */
} sim_cluster_detail;

typedef struct {
    fem_lanes low[3], high[3]; /* four children at the start, then at the end */
    uint32_t max_clusters[4];  /* the highest cluster under each */
} sim_cluster_bvh_node;

struct sim_cluster_bvh {
    size_t cluster_count;
    sim_cluster *clusters;
    sim_bvh tree; /* only its hierarchy is used; a leaf is a cluster */

    /* Refitted in each step, in the collider's frame. */
    sim_path *paths;
    sim_cluster_bounds *bounds;
    sim_cluster_bvh_node *nodes;
    fem_pool pool;
};

/* The collider's cluster BVH. The first call, on any thread, builds and fits it. */
sim_cluster_bvh *sim_cluster_bvh_of(sim_collider *collider);
void sim_cluster_bvh_free(sim_cluster_bvh *bvh);

/* Refits to the collider's points and moves. If `moved` is given, by vertex, only the clusters at
 * those are refitted, and `changed` receives which they were. */
void sim_cluster_bvh_refit(sim_cluster_bvh *bvh, const sim_collider *collider, const bool *moved,
                           bool *changed, const fem_threads *threads);

typedef void sim_cluster_bound_kernel(sim_cluster_bounds *bounds, const sim_cluster *cluster,
                                      const sim_path *paths);
FEM_DECLARE_VARIANTS(sim_cluster_bound_kernel, sim_cluster_bound);

/* The first sets the corners and the block of faces, and the second the other blocks. */
typedef void sim_cluster_detail_kernel(sim_cluster_detail *detail, const sim_cluster *cluster,
                                       const sim_path *paths);
FEM_DECLARE_VARIANTS(sim_cluster_detail_kernel, sim_cluster_detail_faces);
FEM_DECLARE_VARIANTS(sim_cluster_detail_kernel, sim_cluster_detail_others);

/* Fits the nodes to the clusters' bounds. */
typedef void sim_cluster_fit_kernel(sim_cluster_bvh *bvh);
FEM_DECLARE_VARIANTS(sim_cluster_fit_kernel, sim_cluster_bvh_fit);

/* Replaces `found` by the clusters from `first` on that come within `range` of a box. */
typedef void sim_cluster_find_kernel(const sim_cluster_bvh *bvh, const sim_moving_box *box,
                                     float range, uint32_t first, fem_indices *found);
FEM_DECLARE_VARIANTS(sim_cluster_find_kernel, sim_cluster_bvh_find);

/* The minimum and maximum height of each face along an axis, at one time. */
FEM_INLINE void sim_cluster_heights(fem_lanes *low, fem_lanes *high,
                                    const sim_cluster_detail *detail, fem_float4 axis, int time)
{
    FEM_UNROLL
    for (int k = 0; k < 3; k++) {
        const fem_lanes *at = detail->corners[time][k];
        fem_lanes height = fem_mad(at[0], fem_lanes_all(axis[0]),
                                   fem_mad(at[1], fem_lanes_all(axis[1]), at[2] * axis[2]));
        *low = k ? fem_lanes_min(*low, height) : height;
        *high = k ? fem_lanes_max(*high, height) : height;
    }
}

/* x, y, z and the radius of eight paths at one time. */
FEM_INLINE void sim_paths_gather(fem_lanes out[4], const sim_path *const paths[FEM_LANES], int time)
{
    FEM_UNROLL
    for (int i = 0; i < 4; i++)
        out[i] = fem_lanes_join(paths[i]->at[time], paths[i + 4]->at[time]);
    fem_lanes_transpose(out);
}

#endif
