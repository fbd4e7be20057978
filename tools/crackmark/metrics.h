/* Measures a crack surface against the body. */
#ifndef CRACKMARK_METRICS_H
#define CRACKMARK_METRICS_H

#include "geometry/triangles.h"
#include "patterns/pattern.h"

typedef struct {
    fem_pattern pattern; /* borrows the surface's walls */
    double wavelength;   /* of the roughness [m] */
    uint8_t *guards;     /* one row of fem_cracks.guards; free() it */
} crack_metrics;

/* False if the walls separate no tets. */
bool crack_measure(crack_metrics *metrics, const crack_surface *surface, const fem_region *within,
                   const mark_target *target);

#endif
