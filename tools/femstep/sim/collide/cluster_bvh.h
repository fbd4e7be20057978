/* A surface cut into swatches of up to eight triangles, so that eight features are tested at once.
 * A quilt is the cut, which never changes. A drape is a quilt on its way through a step. */
#ifndef SIM_COLLIDE_CLUSTER_BVH_H
#define SIM_COLLIDE_CLUSTER_BVH_H

#include "base/lanes.h"
#include "collide/collider.h"

/* A swatch has four blocks of features. Each vertex and each edge is in just one swatch. */
enum { SIM_BLOCK_VERTICES, SIM_BLOCK_FACES, SIM_BLOCK_EDGES, SIM_CLUSTER_BLOCKS = 4 };
enum { SIM_CLUSTER_NEIGHBOURS = 16 };

typedef struct {
    /* By block and corner. A feature's last corner is repeated; so is a vertex in a spare lane. */
    fem_lane_mask corners[SIM_CLUSTER_BLOCKS][3];
    fem_lane_mask
        faces[SIM_CLUSTER_BLOCKS]; /* a bit for each of its faces that a feature is part of */
    uint32_t names[SIM_CLUSTER_BLOCKS][FEM_LANES]; /* a vertex, a triangle or a half-edge */
    uint8_t counts[SIM_CLUSTER_BLOCKS];
    _Alignas(32) uint32_t
        neighbours[SIM_CLUSTER_NEIGHBOURS]; /* that share a vertex; then FEM_NONE */
    fem_float4 ball;                        /* round it at rest: centre and radius */
} sim_triangle_cluster;

/* A vertex at the start and at the end of the step. The fourth number is its radius. */
typedef struct {
    _Alignas(32) fem_float4 at[2];
} sim_path;

/* Boxes whose walls move steadily. Two are apart if one wall parts them at both times, so only
 * their relative motion counts. */
typedef struct {
    fem_lanes low[2][3], high[2][3]; /* by time and axis, a lane for each feature */
} sim_block_boxes;

typedef struct {
    sim_path low, high;
} sim_moving_box;

typedef struct {
    sim_moving_box box;
    fem_float4
        slab; /* its least and greatest height along the cone's axis, at the start and the end */
    fem_float4 cone; /* the mean unit normal, and how far any normal is from it at either time */
    fem_lanes normals[2][3]; /* of the faces, by time and axis */
} sim_triangle_cluster_pose;

/* Few swatches come near another, so this much is worked out only when one does. */
typedef struct {
    sim_block_boxes blocks[SIM_CLUSTER_BLOCKS];
    fem_lanes corners[2][3][3]; /* of the faces, by time, corner and axis */
} sim_triangle_cluster_detail;

typedef struct {
    fem_lanes low[3], high[3]; /* four children at the start, then at the end */
    uint32_t lasts[4];         /* the highest swatch under each */
} sim_cluster_bvh_node;

struct sim_cluster_bvh {
    size_t swatch_count;
    sim_triangle_cluster *swatches;
    sim_bvh tree; /* only its shape is used; a leaf is a swatch */

    /* The drape, in the collider's own frame. */
    sim_path *paths;
    sim_triangle_cluster_pose *poses;
    sim_cluster_bvh_node *nodes;
    fem_pool pool;
};

/* The collider's quilt. The first call makes it, and drapes it; any thread may be the first. */
sim_cluster_bvh *sim_cluster_bvh_of(sim_collider *collider);
void sim_cluster_bvh_free(sim_cluster_bvh *quilt);

/* Drapes it over the collider's points and moves. With `moved`, by vertex, only the swatches round
 * those are posed again, and `changed` says by swatch which they were. */
void sim_cluster_bvh_drape(sim_cluster_bvh *quilt, const sim_collider *collider, const bool *moved,
                           bool *changed, const fem_threads *threads);

typedef void sim_triangle_cluster_poser(sim_triangle_cluster_pose *pose,
                                        const sim_triangle_cluster *swatch, const sim_path *paths);
FEM_DECLARE_VARIANTS(sim_triangle_cluster_poser, sim_triangle_cluster_take_pose);

/* The first sets the corners and the block of faces, and the second the other blocks. */
typedef void sim_triangle_cluster_detailer(sim_triangle_cluster_detail *detail,
                                           const sim_triangle_cluster *swatch,
                                           const sim_path *paths);
FEM_DECLARE_VARIANTS(sim_triangle_cluster_detailer, sim_triangle_cluster_detail_faces);
FEM_DECLARE_VARIANTS(sim_triangle_cluster_detailer, sim_triangle_cluster_detail_rest);

/* Fits the nodes round the poses. */
typedef void sim_cluster_bvh_fitter(sim_cluster_bvh *quilt);
FEM_DECLARE_VARIANTS(sim_cluster_bvh_fitter, sim_cluster_bvh_fit);

/* Replaces `found` by the swatches from `first` on that come within `range` of a box. */
typedef void sim_cluster_bvh_finder(const sim_cluster_bvh *quilt, const sim_moving_box *box,
                                    float range, uint32_t first, fem_indices *found);
FEM_DECLARE_VARIANTS(sim_cluster_bvh_finder, sim_cluster_bvh_find);

/* The least and the greatest height of each face along an axis, at one time. */
FEM_INLINE void sim_triangle_cluster_heights(fem_lanes *low, fem_lanes *high,
                                             const sim_triangle_cluster_detail *detail,
                                             fem_float4 axis, int time)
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
