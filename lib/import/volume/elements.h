/* Nodes, tets and faces as a file or TetGen lists them, before their geometry is checked. */
#ifndef FEM_IMPORT_VOLUME_ELEMENTS_H
#define FEM_IMPORT_VOLUME_ELEMENTS_H

#include "base/map.h"
#include "base/text.h"
#include "base/vec.h"

/* The second limit is for nodes and for elements of any shape. */
enum { FEM_MAX_TETS = 20000000, FEM_MAX_ITEMS = 2 * FEM_MAX_TETS };

typedef enum {
    FEM_SHAPE_OTHER, /* a hexahedron, wedge or pyramid, or unknown */
    FEM_SHAPE_LINE,  /* or a point */
    FEM_SHAPE_TRIANGLE,
    FEM_SHAPE_QUAD,
    FEM_SHAPE_POLYGON,
    FEM_SHAPE_TET
} fem_shape;

typedef struct {
    uint64_t label; /* of a tet */
    double share;
} fem_tet_fill;

typedef FEM_LIST(uint64_t) fem_file_labels;

/* A point, an edge, a triangle or a tet of a named set. See import/volume/sets.h. */
typedef struct {
    uint32_t set;
    uint8_t size;
    bool from_list; /* a node of a list, which also stands for what lies between its nodes */
    uint64_t nodes[4];
} fem_set_member;

typedef struct {
    FEM_LIST(char *) names;
    fem_map numbers; /* by a hash of the name */
    FEM_LIST(fem_set_member) members;
} fem_file_sets;

/* A label is the number that the file gives an item. Corners are labels of nodes until
 * fem_elements_resolve makes them indices. Starts as {0}. */
typedef struct {
    FEM_LIST(fem_vec3) nodes;
    fem_file_labels node_labels;
    fem_file_labels corners, tet_labels; /* four corners to a tet */
    fem_file_labels middles; /* the six further nodes of each tet that has ten, in any order */
    fem_file_labels face_corners, face_labels;
    fem_indices face_sizes;
    FEM_LIST(fem_tet_fill) fills; /* tets that are not listed are full */
    fem_file_sets sets;
    bool curved; /* nodes other than corners were left out */
} fem_elements;

void fem_elements_add_node(fem_elements *elements, uint64_t label, fem_vec3 position);

/* `nodes` has the corners first, and at least those. Lines are left out. */
void fem_elements_add(fem_elements *elements, fem_shape shape, uint64_t label,
                      const uint64_t *nodes, size_t count);

/* 0 for the shapes that have no fixed number. */
size_t fem_shape_corners(fem_shape shape);

fem_status fem_elements_resolve(fem_elements *elements, fem_error *err);

/* Adds a copy of `part`, turned and then shifted. Both are resolved. */
fem_status fem_elements_append(fem_elements *elements, const fem_elements *part, fem_mat3 rotation,
                               fem_vec3 shift, fem_error *err);

void fem_elements_free(fem_elements *elements);

#endif
