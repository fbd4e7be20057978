/* Where and when a body may break: the CRCK chunk, which is all that femstep knows of it.
 *
 * A pattern cuts space into cells, and each tet belongs to one. A body can separate only at marked
 * faces, which lie between cells. A cell is connected through its faces and is never a lone tet, so
 * it is the smallest piece there can be. */
#ifndef FEM_BODY_CRACKS_H
#define FEM_BODY_CRACKS_H

#include "body/collision_mesh.h"

typedef enum {
    FEM_TRIGGER_STRENGTH = 0,  /* faces open singly past a tension [Pa]; 0 is the material's own */
    FEM_TRIGGER_THRESHOLD = 1, /* all open when one of their nodes is displaced this far [m] */
    FEM_TRIGGER_TIME = 2,      /* all open at this time [s] */
} fem_trigger;

/* The parameters of one crack's walls; see fem_pattern and fem_roughness. */
typedef struct {
    fem_vec3 anchor;
    double height, grain; /* [m] */
} fem_crack_shape;

typedef struct {
    size_t crack_count;
    uint32_t *triggers;
    double *trigger_values;

    size_t face_count;
    uint32_t (*faces)[2];     /* the two faces of the mesh that meet, each 4 * tet + corner */
    uint32_t *face_cracks;    /* the crack that each belongs to */
    float (*face_normals)[3]; /* of the pattern's own surface there, from first tet to second */
    float *face_strengths;    /* or NULL: a factor on each one's strength, above 0 */

    size_t tet_count;
    uint32_t *tet_cells;
    uint32_t cell_count;

    /* Replaces the body's own collision mesh. It is cut along the pattern: each cell has a closed
     * surface with vertices of its own, tied to its own tets. */
    fem_collision_mesh collision_mesh;

    /* The pattern of each crack: smooth cutting surfaces (walls) that reach well past the body.
     * They are for cutting skins and for marking again. Without them (NULL), a skin is left
     * uncut. */
    fem_crack_shape *shapes;
    uint32_t *anchor_sides;
    uint64_t *seeds;
    size_t wall_point_count, wall_count;
    fem_vec3 *wall_points;
    uint32_t (*walls)[3];
    uint32_t (*wall_sides)[2]; /* the regions of its pattern behind and in front of it */
    uint32_t *wall_cracks;

    /* A row of tet_count for all cracks, then one for each. Bit i says that the face opposite
     * corner i must not be marked. */
    size_t guard_count;
    uint8_t *guards;
} fem_cracks;

extern const fem_chunk_type fem_cracks_chunk;

static inline double fem_face_strength(const fem_cracks *cracks, size_t face)
{
    return cracks->face_strengths ? cracks->face_strengths[face] : 1;
}

/* For each crack, whether its pattern has more than two regions; fem_free() it. */
bool *fem_cracks_cellular(const fem_cracks *cracks);

#endif
