/* What tearing knows of a shell as it is connected now. It is made anew after each split.
 *
 * Everything is in the body's rest coordinates, and strength is a strain: so the same rules serve
 * finite elements and springs. */
#ifndef FEMSTEP_TEARING_WEAVE_H
#define FEMSTEP_TEARING_WEAVE_H

#include "base/sets.h"
#include "body/playback.h"
#include "body/shell_adjacency.h"

typedef enum {
    FEM_STITCH_INNER,
    FEM_STITCH_RIM,
    FEM_STITCH_NOTCH, /* on the model's own rim, where that turns sharply inward */
    FEM_STITCH_TIP,   /* the end of a crack */
} fem_stitch_role;

typedef struct {
    fem_vec3 normal;
    fem_vec3 behind; /* for a tip or a notch: the unit direction that it came from */
    double area;     /* of its faces [m^2] */
    double limit;    /* the least strain at which a roaming crack passes here, or infinite */
    double snap;     /* the share of that which is elastic: 1 if brittle */
    fem_stitch_role role;
    bool torn; /* a side at it has parted */
} fem_stitch_node;

typedef struct fem_weave {
    const fem_body_state *actor;
    fem_mesh whole; /* unbroken */
    uint32_t *whole_rings;
    double spacing; /* the mean length of a side [m] */
    bool bends;     /* bending strains its wall: it is no cloth */

    uint64_t split_count;
    uint32_t *rings;
    fem_groups corners; /* by node */
    fem_stitch_node *nodes;
    double *limits;     /* by side: the strain across it that opens it, or infinite */
    double least_limit; /* of those */
    double *folds;      /* by side: the angle between its two faces at rest [rad] */
} fem_weave;

fem_weave *fem_weave_new(const fem_body_state *actor);
void fem_weave_free(fem_weave *weave);

/* Brings it up to date with the actor's connectivity. */
void fem_weave_follow(fem_weave *weave);

static inline uint32_t fem_weave_crack(const fem_weave *weave, uint32_t side)
{
    return weave->rings[side] == side ? FEM_NONE
                                      : weave->actor->tears.side_cracks[side / 4][side % 4];
}

/* Whether it had a neighbour, and has none now. */
static inline bool fem_weave_is_torn(const fem_weave *weave, uint32_t side)
{
    return weave->rings[side] == side && weave->whole_rings[side] != side;
}

/* A side as seen from one of its nodes. */
typedef struct {
    uint32_t side, end;
} fem_spoke;

/* Two for each face at the node, so an edge between two faces comes twice. */
static inline size_t fem_spoke_count(const fem_weave *weave, uint32_t node)
{
    return 2 * (size_t)(weave->corners.start[node + 1] - weave->corners.start[node]);
}

static inline fem_spoke fem_spoke_at(const fem_weave *weave, uint32_t node, size_t index)
{
    const fem_mesh *mesh = &weave->actor->mesh;
    uint32_t corner = weave->corners.members[weave->corners.start[node] + index / 2];
    uint32_t other =
        (index % 2 ? fem_shell_half_edge_previous : fem_shell_half_edge_next)(mesh, corner);
    return (fem_spoke){index % 2 ? other : corner, fem_corner_node(mesh, other)};
}

/* The strain that a plain spring would need for the tension that the wall has at `strain`: more, in
 * a fabric that is near its limit of stretch. */
double fem_weave_effort(const fem_weave *weave, double strain);

/* The signed angle from the normal of a side's face to that of the next in its ring, if the nodes
 * are at `positions` and the faces have the unit `normals`. */
double fem_weave_fold(const fem_weave *weave, uint32_t side, const fem_vec3 *positions,
                      const fem_vec3 *normals);

#endif
