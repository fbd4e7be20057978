/* What is measured: some of the bodies, or a region of them. */
#ifndef FEMPROBE_SUBJECT_H
#define FEMPROBE_SUBJECT_H

#include "body/playback.h"
#include "body/region.h"

/* The part of one body that is measured. It is chosen at rest, so it survives fracture. */
typedef struct {
    const fem_body_state *state;
    bool *chosen;         /* for each node of the unbroken mesh */
    fem_indices vertices; /* of the hull; none of a shell, or if the region misses it */
    fem_vec3 point;       /* on a rigid body, the rest point that stands in for its nodes [m] */
} subject;

typedef FEM_LIST(subject) subjects;

/* Takes the bodies called `name`, or with NULL all that can move, and of those the ones that the
 * region reaches. It is an error if none is left. The playback must be at its start. */
fem_status subjects_choose(subjects *list, const fem_playback *playback, const char *name,
                           const fem_region *region, fem_error *err);
void subjects_free(subjects *list);

static inline bool subject_has(const subject *part, size_t node)
{
    return part->chosen[part->state->node_origins[node]];
}

#endif
