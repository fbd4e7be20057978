/* The stress across a piece's marked faces, from its finite elements. */
#ifndef SIM_FRACTURE_TRACTION_H
#define SIM_FRACTURE_TRACTION_H

#include "fracture/graph.h"
#include "model/piece.h"

/* A wall between cells stands for the directions within this cosine of its normal. */
static const float SIM_FACING = 0.7F;

typedef struct {
    fem_float4 traction; /* per rest area, in rest axes, on the wall's first grain [Pa] */
    float pull;          /* the tension that would start a crack there [Pa] */
    float strength;      /* lowered where plastic strain nears tearing; 0 outside the piece [Pa] */
} sim_traction;

/* False if the piece is surely too lightly loaded for any face to open. This costs next to nothing.
 */
bool sim_traction_matters(const sim_piece *piece);

/* One for each pane of the fabric; fem_free() it. `peak` is the size of the highest stress in a
 * tet, counted in proportion for one with less material than usual [Pa]. */
sim_traction *sim_traction_find(double *peak, const sim_piece *piece, const fem_threads *threads);

/* A tet's Biot stress R^T P times its volume of material: xx, yy, zz, xy, yz, zx [J]. Then that
 * volume, and its product with the plastic strain. */
enum { SIM_STRESS_VOLUME = 6, SIM_STRESS_PLASTIC = 7 };
typedef void sim_biot_function(fem_lanes *records, const sim_piece *piece, size_t patch);
FEM_DECLARE_VARIANTS(sim_biot_function, sim_patch_biot);

#endif
