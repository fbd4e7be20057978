/* The stress across a piece's marked faces, from its finite elements. */
#ifndef FEMSTEP_FRACTURE_TENSION_H
#define FEMSTEP_FRACTURE_TENSION_H

#include "fracture/fabric.h"
#include "world/piece.h"

/* A wall between cells stands for the directions within this cosine of its normal. */
static const float FEM_FACING = 0.7F;

typedef struct {
    fem_float4 traction; /* per rest area, in rest axes, on the wall's first grain [Pa] */
    float pull;          /* the tension that would start a crack there [Pa] */
    float strength;      /* lowered where plastic strain nears tearing; 0 outside the piece [Pa] */
} fem_tension;

/* False if the piece is surely too lightly loaded for any face to open. This costs next to nothing.
 */
bool fem_tension_matters(const fem_piece *piece);

/* One for each pane of the fabric; free() it. `peak` is the size of the highest stress in a tet,
 * counted in proportion for one with less material than usual [Pa]. */
fem_tension *fem_tension_find(double *peak, const fem_piece *piece, fem_team *team);

/* A tet's Biot stress R^T P times its volume of material: xx, yy, zz, xy, yz, zx [J]. Then that
 * volume, and its product with the plastic strain. */
enum { FEM_STRESS_VOLUME = 6, FEM_STRESS_PLASTIC = 7 };
typedef void fem_biot_function(fem_lanes *records, const fem_piece *piece, size_t patch);
FEM_DECLARE_VARIANTS(fem_biot_function, fem_patch_biot);

#endif
