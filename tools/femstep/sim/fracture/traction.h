/* The stress across a piece's marked faces, from its finite elements. */
#ifndef SIM_FRACTURE_TRACTION_H
#define SIM_FRACTURE_TRACTION_H

#include "fracture/graph.h"
#include "model/piece.h"

/* An interface between cells stands for the directions within this cosine of its normal. */
static const float SIM_FACING = 0.7F;

typedef struct {
    fem_float4 traction; /* per rest area, in rest axes, on the interface's first cell [Pa] */
    float tension;       /* the tension that would start a crack there [Pa] */
    float strength;      /* lowered where plastic strain nears tearing; 0 outside the piece [Pa] */
} sim_traction;

/* A cheap test: false if the piece is too lightly loaded for any face to open. */
bool sim_traction_may_break(const sim_piece *piece);

/* One for each crack face of the graph; fem_free() it. `peak` is the greatest Frobenius norm of a
 * tet's stress, scaled down for a tet with less material than the mean [Pa]. */
sim_traction *sim_traction_find(double *peak, const sim_piece *piece, const fem_threads *threads);

/* A tet's Biot stress R^T P times its volume of material: xx, yy, zz, xy, yz, zx [J]. Then that
 * volume, and its product with the plastic strain. */
enum { SIM_STRESS_VOLUME = 6, SIM_STRESS_PLASTIC = 7 };
typedef void sim_biot_kernel(fem_lanes *records, const sim_piece *piece, size_t patch);
FEM_DECLARE_VARIANTS(sim_biot_kernel, sim_patch_biot);

#endif
