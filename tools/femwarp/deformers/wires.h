/* Wires (Singh and Fiume, Wires: A Geometric Deformation Technique, 1998). */
#ifndef FEMWARP_DEFORMERS_WIRES_H
#define FEMWARP_DEFORMERS_WIRES_H

#include "deformers/deformer.h"

extern const deformer_kind WIRES;

/* Adds the wires of a file to `d`, which is new or has some already. */
fem_status wires_parse(deformer *d, const char *path, fem_error *err);

#endif
