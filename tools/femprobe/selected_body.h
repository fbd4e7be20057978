/* The bodies, or regions of them, that are measured. */
#ifndef FEMPROBE_SELECTED_BODY_H
#define FEMPROBE_SELECTED_BODY_H

#include "body/coverage.h"
#include "body/playback.h"

/* The measured region of one body. It is chosen at rest, so it survives fracture. */
typedef struct {
    const fem_body_state *state;
    const fem_region *region; /* borrowed */
    fem_region *group;        /* or NULL: that region, if it is a set of this body */
    double size;              /* the diagonal of the mesh [m] */
    bool *chosen;             /* for each node of the unbroken mesh */
    /* Unless the region means nodes: the material that it covers, the share of each tet that this
     * is, and a bit for each extreme of each tet at which its stress counts. */
    fem_coverage coverage;
    bool everything;
    float *shares;
    uint8_t *extremes;
    /* With those, for each node after this many splits: its share of what is covered, and its mass
     * there [kg]. */
    uint64_t split_count;
    double *weights, *masses;
    bool *held;           /* for each node: whether a pin there is in the region */
    fem_indices vertices; /* of the collision mesh; none for a shell */
    fem_vec3 point;       /* the rest point that is tracked on a rigid body [m] */
} selected_body;

typedef FEM_LIST(selected_body) selected_bodies;

/* Takes the bodies called `name`, or with NULL all that can move, and of those the ones that the
 * region reaches. It is an error if none is left. The playback must be at its start. */
fem_status selected_bodies_find(selected_bodies *list, const fem_playback *playback,
                                const char *name, const fem_region *region, fem_error *err);
/* Call it at each frame, before measuring. */
void selected_bodies_update(selected_bodies *list);
void selected_bodies_free(selected_bodies *list);

static inline bool is_selected(const selected_body *selected, size_t node)
{
    return selected->chosen[selected->state->topology.node_origins[node]];
}

#endif
