/* A surface cut into swatches of up to eight triangles, so that eight features are tested at once.
 * A quilt is the cut, which never changes. A drape is a quilt on its way through a step. */
#ifndef FEMSTEP_COLLIDE_THIN_QUILT_H
#define FEMSTEP_COLLIDE_THIN_QUILT_H

#include "base/lanes.h"
#include "collide/collider.h"

/* A swatch has four blocks of features. Each vertex and each edge is in just one swatch. */
enum { FEM_BLOCK_VERTICES, FEM_BLOCK_FACES, FEM_BLOCK_EDGES, FEM_SWATCH_BLOCKS = 4 };
enum { FEM_SWATCH_NEIGHBOURS = 16 };

typedef struct {
    /* By block and corner. A feature's last corner is repeated; so is a vertex in a spare lane. */
    fem_lane_mask corners[FEM_SWATCH_BLOCKS][3];
    fem_lane_mask
        faces[FEM_SWATCH_BLOCKS]; /* a bit for each of its faces that a feature is part of */
    uint32_t names[FEM_SWATCH_BLOCKS][FEM_LANES]; /* a vertex, a triangle or a half-edge */
    uint8_t counts[FEM_SWATCH_BLOCKS];
    _Alignas(32) uint32_t
        neighbours[FEM_SWATCH_NEIGHBOURS]; /* that share a vertex; then FEM_NONE */
    fem_float4 ball;                       /* round it at rest: centre and radius */
} fem_swatch;

/* A vertex at the start and at the end of the step. The fourth number is its radius. */
typedef struct {
    _Alignas(32) fem_float4 at[2];
} fem_path;

/* Boxes whose walls move steadily. Two are apart if one wall parts them at both times, so only
 * their relative motion counts. */
typedef struct {
    fem_lanes low[2][3], high[2][3]; /* by time and axis, a lane for each feature */
} fem_block_boxes;

typedef struct {
    fem_path low, high;
} fem_moving_box;

typedef struct {
    fem_moving_box box;
    fem_float4
        slab; /* its least and greatest height along the cone's axis, at the start and the end */
    fem_float4 cone; /* the mean unit normal, and how far any normal is from it at either time */
    fem_lanes normals[2][3]; /* of the faces, by time and axis */
} fem_swatch_pose;

/* Few swatches come near another, so this much is worked out only when one does. */
typedef struct {
    fem_block_boxes blocks[FEM_SWATCH_BLOCKS];
    fem_lanes corners[2][3][3]; /* of the faces, by time, corner and axis */
} fem_swatch_detail;

typedef struct {
    fem_lanes low[3], high[3]; /* four children at the start, then at the end */
    uint32_t lasts[4];         /* the highest swatch under each */
} fem_quilt_node;

struct fem_quilt {
    size_t swatch_count;
    fem_swatch *swatches;
    fem_boxtree tree; /* only its shape is used; a leaf is a swatch */

    /* The drape, in the collider's own frame. */
    fem_path *paths;
    fem_swatch_pose *poses;
    fem_quilt_node *nodes;
    fem_pool pool;
};

/* The collider's quilt. The first call makes it, and drapes it; any thread may be the first. */
fem_quilt *fem_quilt_of(fem_collider *collider);
void fem_quilt_free(fem_quilt *quilt);

/* Drapes it over the collider's points and moves. With `moved`, by vertex, only the swatches round
 * those are posed again, and `changed` says by swatch which they were. */
void fem_quilt_drape(fem_quilt *quilt, const fem_collider *collider, const bool *moved,
                     bool *changed, fem_team *team);

typedef void fem_swatch_poser(fem_swatch_pose *pose, const fem_swatch *swatch,
                              const fem_path *paths);
FEM_DECLARE_VARIANTS(fem_swatch_poser, fem_swatch_take_pose);

/* The first sets the corners and the block of faces, and the second the other blocks. */
typedef void fem_swatch_detailer(fem_swatch_detail *detail, const fem_swatch *swatch,
                                 const fem_path *paths);
FEM_DECLARE_VARIANTS(fem_swatch_detailer, fem_swatch_detail_faces);
FEM_DECLARE_VARIANTS(fem_swatch_detailer, fem_swatch_detail_rest);

/* Fits the nodes round the poses. */
typedef void fem_quilt_fitter(fem_quilt *quilt);
FEM_DECLARE_VARIANTS(fem_quilt_fitter, fem_quilt_fit);

/* Replaces `found` by the swatches from `first` on that come within `range` of a box. */
typedef void fem_quilt_finder(const fem_quilt *quilt, const fem_moving_box *box, float range,
                              uint32_t first, fem_indices *found);
FEM_DECLARE_VARIANTS(fem_quilt_finder, fem_quilt_find);

/* The least and the greatest height of each face along an axis, at one time. */
FEM_INLINE void fem_swatch_heights(fem_lanes *low, fem_lanes *high, const fem_swatch_detail *detail,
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
FEM_INLINE void fem_paths_gather(fem_lanes out[4], const fem_path *const paths[FEM_LANES], int time)
{
    FEM_UNROLL
    for (int i = 0; i < 4; i++)
        out[i] = fem_lanes_join(paths[i]->at[time], paths[i + 4]->at[time]);
    fem_lanes_transpose(out);
}

#endif
