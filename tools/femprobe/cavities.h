/* The cavities of a solid that hold a pressure or a gas. */
#ifndef FEMPROBE_CAVITIES_H
#define FEMPROBE_CAVITIES_H

#include "selected_body.h"

/* Adds the volume of each whose wall the region touches, and that times its pressure. The loads are
 * taken at this time and share. */
void cavities_add(double *volume, double *product, const selected_body *selected, double time,
                  double share);

#endif
