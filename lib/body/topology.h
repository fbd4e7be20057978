/* The connectivity of a body as it breaks, for the simulator and for those who play its splits. */
#ifndef FEM_BODY_TOPOLOGY_H
#define FEM_BODY_TOPOLOGY_H

#include "body/animation.h"
#include "body/collision_mesh.h"
#include "body/cracks.h"
#include "body/frame.h"
#include "body/hull_seams.h"
#include "body/materials.h"
#include "body/rigid.h"
#include "body/tears.h"

/* The parts of a body that say what it is, as views into it; one that it lacks is zero. */
typedef struct {
    fem_body_kind kind;
    fem_mesh mesh;
    fem_collision_mesh collision_mesh; /* the cut one, if there are cracks; none for a shell */
    fem_materials materials;
    fem_rigid rigid;
    fem_cracks cracks;
    fem_tears tears;
    fem_animation animation;
} fem_asset;

fem_status fem_asset_get(fem_asset *asset, const fem_body *body, fem_error *err);

/* A value: a split makes a new one. */
typedef struct {
    fem_mesh mesh; /* elevated, if the materials' order is 2 */
    fem_collision_mesh
        collision_mesh;     /* the asset's, with its seams resolved; of a shell, its faces */
    uint32_t *node_origins; /* the node of the unbroken mesh that each is a copy of */
    uint32_t *node_pieces;
    size_t piece_count;       /* at least 1 */
    double *node_masses;      /* [kg]; NULL before femassemble */
    const double *tet_masses; /* see fem_tet_masses; NULL unless it is assembled and can crack */
    uint8_t *faces_open;      /* for each marked face */
    fem_hull_seams seams;
    uint64_t split_count; /* so far, for those who cache by connectivity */
    fem_pool pool;        /* of one that a split has made; fem_pool_free() it */
} fem_topology;

/* Of the unbroken body. It borrows from the asset and from `pool`, as all its successors do. */
fem_topology fem_topology_new(const fem_asset *asset, fem_pool *pool);

/* For a split from a file: whether it can be applied. */
fem_status fem_split_check(const fem_split *split, const fem_topology *topology,
                           const fem_asset *asset, fem_error *err);
fem_topology fem_topology_split(const fem_topology *before, const fem_asset *asset,
                                const fem_split *split);

#endif
