/* Twist, bend and taper (Barr, Global and Local Deformations of Solid Primitives, 1984). */
#ifndef FEMWARP_DEFORMERS_BARR_H
#define FEMWARP_DEFORMERS_BARR_H

#include "deformers/deformer.h"

/* Each reads AXIS,RATE[,FROM,TO]; a bend may have a second axis after the first. */
fem_status twist_parse(deformer *d, const char *text, fem_error *err);
fem_status bend_parse(deformer *d, const char *text, fem_error *err);
fem_status taper_parse(deformer *d, const char *text, fem_error *err);

#endif
