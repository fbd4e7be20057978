/* Breadth-first search over tets that share a face. */
#ifndef FEM_SKIN_TET_SEARCH_H
#define FEM_SKIN_TET_SEARCH_H

#include "body/embed.h"

typedef struct {
    uint32_t *neighbours; /* of fem_mesh_neighbours, owned; set a face to FEM_NONE to block it */
    bool *seen;
    fem_indices queue;
} fem_tet_search;

typedef struct {
    uint32_t tet; /* FEM_NONE if there is none in range */
    uint32_t steps;
} fem_tet_search_result;

fem_tet_search fem_tet_search_start(const fem_mesh *mesh);
void fem_tet_search_free(fem_tet_search *search);

/* The first tet that `accept` takes, at most `max_steps` faces away from one of the starts. */
fem_tet_search_result fem_tet_search_find(fem_tet_search *search, const uint32_t *starts,
                                          size_t start_count, uint32_t max_steps,
                                          fem_tet_filter *accept, const void *context);

#endif
