/* For formats whose faces are the same at every frame: what should not show yet is drawn together
 * into a point, where it has no area. */
#ifndef FEMEXPORT_COLLAPSE_H
#define FEMEXPORT_COLLAPSE_H

#include "frame_cache.h"

typedef struct {
    cache_track track;
    uint32_t *point_openings;
    uint32_t *point_patches; /* connected faces that appear together are a patch */
    size_t patch_count;
} collapsing_track;

/* One for each track of the cache. */
collapsing_track *collapsing_tracks_new(const frame_cache *cache);
void collapsing_tracks_free(collapsing_track *tracks, size_t count);

/* As cache_load, with an absent body at one point, and each unexposed patch at its centre. */
cached_frame collapsing_load(const collapsing_track *track, size_t frame);

#endif
