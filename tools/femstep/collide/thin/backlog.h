/* Couples whose boxes meet, waiting for the last sieve. */
#ifndef FEMSTEP_COLLIDE_THIN_BACKLOG_H
#define FEMSTEP_COLLIDE_THIN_BACKLOG_H

#include "collide/thin/search.h"

/* Allows for the rounding of coordinates, as a share of the features' size. */
#define FEM_SIEVE_ROUNDING 1e-5F

enum { FEM_BACKLOG_SIZE = 512, FEM_SWATCH_FEATURES = FEM_SWATCH_BLOCKS * FEM_LANES };

/* A feature of each side, numbered by swatch, block and lane. */
typedef struct {
    uint32_t features[2];
} fem_suspect;

typedef struct {
    size_t count;
    fem_suspect items[FEM_BACKLOG_SIZE];
} fem_backlog;

/* Empties it, and examines the couples that may meet. They are all of one kind. */
typedef void fem_backlog_clearer(fem_backlog *backlog, fem_couple_kind kind,
                                 const fem_search *search, fem_meetings *found);
FEM_DECLARE_VARIANTS(fem_backlog_clearer, fem_backlog_clear);

#endif
