/* Removing the short edges and slivers that cutting leaves. Every label stays closed. */
#ifndef FEM_SKIN_CUT_CLEANUP_H
#define FEM_SKIN_CUT_CLEANUP_H

#include "skin/cut/complex.h"

typedef struct {
    double shortest;    /* shorter edges are collapsed, and facets a third as high are removed */
    double longest;     /* no new edge is longer */
    double tolerance;   /* how far one change may move the surface */
    double weld_length; /* edges up to this long are collapsed whatever the quality */
    size_t fixed_count; /* points below this index are never removed */
} fem_cleanup_limits;

/* Points neither move nor change their numbers; some fall out of use. */
void fem_complex_clean_up(fem_complex *complex, fem_cleanup_limits limits);

#endif
