/* Scattering the sites of a Voronoi pattern. */
#ifndef CRACKMARK_PATTERNS_SITES_H
#define CRACKMARK_PATTERNS_SITES_H

#include "patterns/pattern.h"

typedef FEM_LIST(fem_vec3) fem_sites;

/* At most `wanted` well-spaced sites in the material that may break, and no more than one for every
 * `least_tets` of its tets, though two are always tried. They are in general position. */
fem_sites fem_sites_scatter(const fem_drafting *job, size_t wanted, double least_tets);

#endif
