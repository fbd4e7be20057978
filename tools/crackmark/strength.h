/* Strength that varies with direction and place: the grain, and a painted map. The body keeps both
 * in its STRN chunk, so that they hold for the faces that a later crackmark marks. */
#ifndef CRACKMARK_STRENGTH_H
#define CRACKMARK_STRENGTH_H

#include "body/tears.h"
#include "import/image.h"
#include "patterns/target.h"

typedef struct {
    wood_grain grain; /* its ratio is 0 unless it was given */
    const char *map;  /* "colours", an image file, or NULL */
    double weakest;   /* where the map is black; 0 for the default */
    fem_image image;
} strength_options;

typedef struct {
    wood_grain grain;
    size_t element_count;
    float *factors; /* by element, or NULL */
} strength_field;

fem_status strength_load(strength_options *options, fem_error *err);

/* What the body had, changed by the options. It stores that in the body, and gives the target its
 * grain. */
fem_status strength_update(strength_field *field, fem_body *body, mark_target *target,
                           const strength_options *options, fem_error *err);

/* These leave the factors NULL if all are 1. */
void strength_of_faces(fem_cracks *cracks, fem_pool *pool, const strength_field *field);
void strength_of_sides(fem_tears *tears, fem_pool *pool, const strength_field *field,
                       const mark_target *target, const uint32_t *rings);

#endif
