/* Stress and strain over a region or at a point, in world axes. */
#ifndef FEMPROBE_TENSORS_H
#define FEMPROBE_TENSORS_H

#include "mechanics/stress.h"
#include "selected_body.h"

/* Starts as {0}. */
typedef struct {
    fem_mat3 sum;       /* times the weight */
    double weight;      /* a volume, an area or a count */
    double least, most; /* of the principal values anywhere */
    bool finds_extremes;
} tensor_sum;

typedef struct {
    fem_tensor mean;
    fem_vec3 principal; /* of that, the largest first */
    double von_mises;   /* likewise */
    double least, most;
} tensor_summary;

void tensors_add_stress(tensor_sum *total, const selected_body *selected);

/* Logarithmic, or in linear elasticity infinitesimal. */
void tensors_add_strain(tensor_sum *total, const selected_body *selected);

tensor_summary tensors_summarise(const tensor_sum *total);

#endif
