/* Walking from tet to tet through faces, nearest first. */
#ifndef FEM_BODY_WALK_H
#define FEM_BODY_WALK_H

#include "body/embed.h"

typedef struct {
    uint32_t *neighbours; /* of fem_mesh_neighbours, owned; set a face to FEM_NONE to bar it */
    bool *seen;
    fem_indices queue;
} fem_walk;

typedef struct {
    uint32_t tet; /* FEM_NONE if there is none in reach */
    uint32_t steps;
} fem_arrival;

fem_walk fem_walk_start(const fem_mesh *mesh);
void fem_walk_free(fem_walk *walk);

/* The first tet that `accept` takes, at most `most_steps` faces away from one of the starts. */
fem_arrival fem_walk_to(fem_walk *walk, const uint32_t *starts, size_t start_count,
                        uint32_t most_steps, fem_tet_filter *accept, const void *context);

#endif
