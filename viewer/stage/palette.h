/* The colours of bodies, pieces and fields, in linear RGB. */
#ifndef FEMVIEW_STAGE_PALETTE_H
#define FEMVIEW_STAGE_PALETTE_H

#include <stddef.h>

enum { RAMP_STOPS = 7 };

/* Neighbouring numbers get colours that are easy to tell apart. */
void palette_pick(float colour[3], size_t number);

/* Stop 0 is the lowest value. Lightness rises all the way, so it reads in grey too. */
void palette_ramp_stop(float colour[3], int stop);

#endif
