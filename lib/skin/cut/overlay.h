/* The overlay (mesh arrangement) of a solid and the walls of a pattern. */
#ifndef FEM_SKIN_CUT_OVERLAY_H
#define FEM_SKIN_CUT_OVERLAY_H

#include "base/map.h"
#include "skin/cut/complex.h"

/* The regions that successive patterns make of a solid. Label 0 is the whole solid; any other is
 * the intersection of an earlier label with one of the next pattern. Starts as {0}. */
typedef struct {
    fem_map by_pair;
    fem_indices parents, sides; /* of label i + 1 */
} fem_labels;

uint32_t fem_labels_part(fem_labels *labels, uint32_t parent, uint32_t side);
void fem_labels_free(fem_labels *labels);

/* Splits the solid's facets where walls cross them, and adds the walls that lie inside it. The
 * solid's points keep their numbers. The walls must have no border in the box round the solid and
 * the anchor.
 *
 * Edge-facet intersections are exact, and the rest follows from winding numbers. So a closed label
 * yields closed labels, even if the solid intersects itself. */
void fem_overlay(fem_complex *solid, const fem_pattern *pattern, fem_labels *labels);

#endif
