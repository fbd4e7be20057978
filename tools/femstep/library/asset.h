/* A scene and its models, which any number of worlds may place. It never changes once loaded. */
#ifndef FEMSTEP_LIBRARY_ASSET_H
#define FEMSTEP_LIBRARY_ASSET_H

#include "library/call.h"
#include "simulation.h"

struct fempipe_asset {
    atomic_size_t holders;
    fem_tracked_heap heap;
    fem_scene scene;
    size_t first_rope;  /* the bodies from here on only draw the ropes of those before */
    sim_body_def *defs; /* by body */
};

/* Until a matching fempipe_asset_release. */
static inline fempipe_asset *fem_asset_hold(fempipe_asset *asset)
{
    if (asset)
        atomic_fetch_add(&asset->holders, 1);
    return asset;
}

#endif
