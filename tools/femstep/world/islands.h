/* Sorting pieces and contacts into islands, and stepping each with the subdivision that it needs.
 */
#ifndef FEMSTEP_WORLD_ISLANDS_H
#define FEMSTEP_WORLD_ISLANDS_H

#include "contact/survey.h"
#include "world/world.h"

typedef struct {
    fem_piece **pieces;
    size_t piece_count;
    fem_contact *contacts;
    size_t contact_count;
    fem_costs costs;
    bool failed; /* even its shortest step gave no usable answer */
} fem_group;

typedef struct {
    size_t count;
    fem_group *groups;
    fem_pool pool;
} fem_islands;

/* `pieces` are all awake. Contacts of other pieces are left out. The groups may point into
 * `contacts`. */
fem_islands fem_islands_find(const fem_pieces *pieces, const fem_contacts *contacts);

/* What all the steps within one step of the world share. */
typedef struct {
    const fem_world *world;
    fem_pieces driven;
} fem_surroundings;

/* Steps every island from the world's time. Returns a piece of one that failed, or NULL. */
const fem_piece *fem_islands_advance(const fem_surroundings *around, fem_islands *islands,
                                     double step, fem_costs *costs);

#endif
