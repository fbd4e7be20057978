/* The named sets of a mesh file, from its own labels to the body's nodes. */
#ifndef FEM_IMPORT_VOLUME_SETS_H
#define FEM_IMPORT_VOLUME_SETS_H

#include "base/map.h"
#include "body/named_sets.h"
#include "import/volume/elements.h"

/* The number of the set of that name, in either case, which is made if it is new. */
uint32_t fem_file_set_named(fem_file_sets *sets, const char *name);

/* The same for a set that has only a number: surface3, say. */
uint32_t fem_file_set_numbered(fem_file_sets *sets, size_t dimension, int64_t number);

/* Adds an element by its first `count` corners. A quad becomes two triangles. */
void fem_file_set_add(fem_file_sets *sets, uint32_t set, fem_shape shape, const uint64_t *corners,
                      size_t count);

/* Adds a node of a list that also stands for the edges and the outer faces between its nodes. */
void fem_file_set_add_node(fem_file_sets *sets, uint32_t set, uint64_t node);

/* Turns the members' labels into indices. One with a node that is not in the file is left out. */
void fem_file_sets_resolve(fem_file_sets *sets, const fem_map *indices);
void fem_file_sets_free(fem_file_sets *sets);

/* `numbers` has the mesh's number for each node of the resolved elements, or FEM_NONE. A set with
 * nothing on the mesh gets a line in `notes`. The arrays come from the pool. */
fem_named_sets fem_file_sets_finish(const fem_elements *elements, const fem_mesh *mesh,
                                    const uint32_t *numbers, fem_text *notes, fem_pool *pool);

#endif
