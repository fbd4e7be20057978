/* *NSET, *ELSET and *SURFACE. Their labels are those of a part, of an instance or of neither, and
 * may come before what they name, so they are looked up once the whole file has been read. */
#ifndef FEM_IMPORT_VOLUME_ABAQUS_SETS_H
#define FEM_IMPORT_VOLUME_ABAQUS_SETS_H

#include "import/volume/input.h"

typedef enum { FEM_NODE_SET, FEM_ELEMENT_SET, FEM_SURFACE_SET } fem_abaqus_set_kind;

typedef struct {
    uint64_t label;
    uint32_t owner; /* a number in `owners` */
    uint32_t face;  /* of a tet, from 1; or 0 for the whole element */
    bool is_node;
} fem_abaqus_item;

typedef FEM_LIST(fem_abaqus_item) fem_abaqus_items;

/* Where one copy of a part's mesh is in the whole. */
typedef struct {
    uint32_t part, instance; /* numbers in `owners` */
    size_t nodes[2], tets[2], faces[2];
} fem_abaqus_copy;

/* Starts as {0}. */
typedef struct {
    fem_file_sets owners, keys;       /* only their names */
    FEM_LIST(fem_abaqus_items) lists; /* by key */
    FEM_LIST(fem_abaqus_copy) copies;
    size_t item_count;

    /* The set that is being read. */
    uint32_t key, owner, scope;
    fem_abaqus_set_kind kind;
    bool generates, of_nodes;
} fem_abaqus_sets;

/* The number of a part or an instance; with a NULL name, of what is outside both. */
uint32_t fem_abaqus_owner(fem_abaqus_sets *sets, bool is_part, const char *name);

/* `scope` owns the name, and `owner` the labels. Set `generates` and `of_nodes` afterwards. */
void fem_abaqus_set_open(fem_abaqus_sets *sets, fem_abaqus_set_kind kind, const char *name,
                         uint32_t scope, uint32_t owner);
void fem_abaqus_set_add(fem_abaqus_sets *sets, uint64_t label);

/* Reads the current line as its data. */
fem_status fem_abaqus_set_read(fem_abaqus_sets *sets, fem_input *in);

/* Call it just before `part` is appended to `all`. */
void fem_abaqus_note_copy(fem_abaqus_sets *sets, uint32_t part_owner, uint32_t instance_owner,
                          const fem_elements *all, const fem_elements *part);

/* Fills the sets of the resolved elements. */
void fem_abaqus_sets_finish(fem_abaqus_sets *sets, fem_elements *all);
void fem_abaqus_sets_free(fem_abaqus_sets *sets);

#endif
