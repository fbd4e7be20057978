/* Nested dissection: an order of a graph's nodes in which its matrix factors with little fill. */
#ifndef FEM_MECHANICS_SPARSE_DISSECT_H
#define FEM_MECHANICS_SPARSE_DISSECT_H

#include "base/memory.h"
#include "base/sets.h"
#include "base/vec.h"

/* A range of the order: the separator of its two children, or a leaf. */
typedef struct {
    uint32_t first, count;
    uint32_t children[2]; /* or FEM_NONE */
} fem_dissection_node;

typedef struct {
    uint32_t *order;
    FEM_LIST(fem_dissection_node) tree; /* children come before their parent, so the root is last */
} fem_dissection;

/* Each node's neighbours, without repeats. `groups` are `size` nodes each, or FEM_NONE for fewer,
 * and the nodes of a group are neighbours. */
fem_groups fem_graph_of_groups(const uint32_t *groups, size_t size, size_t group_count,
                               size_t node_count);

/* `places` only guide the cuts. fem_free() both arrays of the result. */
fem_dissection fem_dissect(const fem_groups *graph, const fem_vec3 *places, size_t node_count);

#endif
