/* A lattice as a deformer, with the points that are dragged through it. */
#ifndef FEMWARP_DEFORMERS_FREEFORM_H
#define FEMWARP_DEFORMERS_FREEFORM_H

#include "deformers/deformer.h"
#include "lattice/lattice.h"

extern const deformer_kind FREEFORM;

fem_status freeform_parse_lattice(deformer *d, const char *path, fem_error *err);

/* Each adds drags to `d`, which is a lattice or new. A new one gets a lattice that fits. */
fem_status freeform_parse_drag(deformer *d, const char *text, fem_error *err);
fem_status freeform_parse_drags(deformer *d, const char *path, fem_error *err);

const lattice *freeform_lattice(const deformer *d);

#endif
