/* Measuring a draft against the body. */
#ifndef CRACKMARK_SURVEY_H
#define CRACKMARK_SURVEY_H

#include "geometry/triangles.h"
#include "patterns/pattern.h"

typedef struct {
    fem_pattern pattern; /* its walls are the draft's */
    double grain;        /* a width of bumps that suits its walls [m] */
    uint8_t *guards;     /* one row of fem_cracks.guards; free() it */
} fem_survey;

/* False if the walls divide no tets. */
bool fem_survey_draft(fem_survey *survey, const fem_draft *draft, const fem_region *within,
                      const fem_stock *stock);

#endif
