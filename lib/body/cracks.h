/* Where and when a body may break: the CRCK part, which is all that femstep knows of it.
 *
 * A pattern cuts space into cells, and each tet belongs to one. A body can part only at marked
 * faces, which lie between cells. A cell is connected through its faces and is never a lone tet,
 * so it is the smallest piece there can be. */
#ifndef FEM_BODY_CRACKS_H
#define FEM_BODY_CRACKS_H

#include "body/hull.h"

typedef enum {
    FEM_TRIGGER_STRENGTH = 0,  /* faces open singly past a tension [Pa]; 0 is the material's own */
    FEM_TRIGGER_THRESHOLD = 1, /* all open when one of their nodes is displaced this far [m] */
    FEM_TRIGGER_TIME = 2,      /* all open at this time [s] */
} fem_trigger;

typedef struct {
    size_t crack_count;
    uint32_t *triggers;
    double *trigger_values;

    size_t face_count;
    uint32_t (*faces)[2];     /* the two faces of the mesh that meet, each 4 * tet + corner */
    uint32_t *face_cracks;    /* the crack that each belongs to */
    float (*face_normals)[3]; /* of the pattern's own surface there, from first tet to second */

    size_t tet_count;
    uint32_t *tet_cells;
    uint32_t cell_count;

    /* Replaces the body's own hull. It is cut along the pattern: each cell has a closed surface
     * with vertices of its own, tied to its own tets. */
    fem_hull hull;
} fem_cracks;

extern const fem_part fem_cracks_part;

#endif
