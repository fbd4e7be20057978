/* A sheet's contacts with itself and with what is fixed move no frame, so each has a closed answer
 * for a given shape. There are thousands, and every iteration needs them: here they are packed
 * eight to a batch, with only what that answer needs. */
#ifndef SIM_CONSTRAINT_DECOUPLED_ROWS_H
#define SIM_CONSTRAINT_DECOUPLED_ROWS_H

#include "constraint/island.h"
#include "constraint/pgs.h"

enum { SIM_DECOUPLED_NODES = 4 };

/* Consecutive rows of one pair. Vectors are in the contacts' axes, and spare lanes are 0. */
typedef struct {
    fem_lanes_mat3 axes;  /* from the solid's */
    fem_lanes unmoved[3]; /* the impulse before its projection, if the solid does not deform */
    fem_lanes spent[3], impulse[3];
    fem_lanes mass, friction;
    fem_float4 weights[FEM_LANES];
    uint32_t nodes[FEM_LANES][SIM_DECOUPLED_NODES];
    sim_solver_body *solver_body;
    uint32_t first, count;
    uint32_t width;           /* the most nodes of a row */
    uint32_t pressing, stuck; /* a bit for each row */
    uint32_t tied[2];         /* those two, as the preconditioners know them */
    bool folds;               /* both sides are the solid */
} sim_decoupled_batch;

typedef struct {
    size_t first; /* the coupling's rows from here on are in the batches */
    size_t count;
    sim_decoupled_batch *batches;
} sim_decoupled_rows;

/* Chooses the rows, once they are shaped. */
void sim_decoupled_start(sim_island_solver *solver);

/* Takes in the stage's rows, and their present anchors. */
void sim_decoupled_pose(sim_island_solver *solver);

/* Gives the rows the impulses that were last found. */
void sim_decoupled_report(sim_island_solver *solver);

/* Finds the impulses for the solids' z, and adds to the solids' pushes. */
typedef void sim_decoupled_function(const sim_decoupled_rows *lone, float per_time);
FEM_DECLARE_VARIANTS(sim_decoupled_function, sim_decoupled_respond);

#endif
