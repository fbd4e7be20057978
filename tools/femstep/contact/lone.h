/* A sheet's contacts with itself and with what is fixed move no frame, so each has a closed answer
 * for a given shape. There are thousands, and every iteration needs them: here they are packed
 * eight to a batch, with only what that answer needs. */
#ifndef FEMSTEP_CONTACT_LONE_H
#define FEMSTEP_CONTACT_LONE_H

#include "contact/impulses.h"
#include "solvers/island.h"

enum { FEM_LONE_NODES = 4 };

/* Consecutive rows of one pair. Vectors are in the contacts' axes, and spare lanes are 0. */
typedef struct {
    fem_lanes_mat3 axes;  /* from the solid's */
    fem_lanes unmoved[3]; /* the impulse before its projection, if the solid does not deform */
    fem_lanes spent[3], impulse[3];
    fem_lanes mass, friction;
    fem_float4 weights[FEM_LANES];
    uint32_t nodes[FEM_LANES][FEM_LONE_NODES];
    fem_mover *mover;
    uint32_t first, count;
    uint32_t width;           /* the most nodes of a row */
    uint32_t pressing, stuck; /* a bit for each row */
    uint32_t tied[2];         /* those two, as the preconditioners know them */
    bool folds;               /* both sides are the solid */
} fem_lone_batch;

typedef struct {
    size_t first; /* the coupling's rows from here on are in the batches */
    size_t count;
    fem_lone_batch *batches;
} fem_lone_rows;

/* Chooses the rows, once they are shaped. */
void fem_lone_start(fem_island *island);

/* Takes in the stage's rows, and their present anchors. */
void fem_lone_pose(fem_island *island);

/* Gives the rows the impulses that were last found. */
void fem_lone_report(fem_island *island);

/* Finds the impulses for the solids' z, and adds to the solids' pushes. */
typedef void fem_lone_function(const fem_lone_rows *lone, float per_time);
FEM_DECLARE_VARIANTS(fem_lone_function, fem_lone_respond);

#endif
