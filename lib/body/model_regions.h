/* The regions that a body's own model gives: material:NAME, node:NAME, top, bottom and rim.
 * fem_region_bind in body/named_sets.h uses these. */
#ifndef FEM_BODY_MODEL_REGIONS_H
#define FEM_BODY_MODEL_REGIONS_H

#include "body/region.h"
#include "body/scene.h"

typedef struct {
    uint32_t nodes[4]; /* padded with FEM_NONE */
} fem_simplex;

typedef FEM_LIST(fem_simplex) fem_simplices;

/* Makes the region a box or a point, or else a group, whose members it then lists. */
fem_status fem_model_region_find(fem_simplices *members, fem_region *region, const fem_body *body,
                                 bool wants_volume, fem_error *err);

/* Whether the region is a material or a node that this body lacks, while another of the scene has
 * it. An option with such a region passes over the body. */
bool fem_model_region_is_elsewhere(const fem_region *region, const fem_body *body,
                                   const fem_scene *scene);

#endif
