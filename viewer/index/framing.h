/* The box that the camera frames at each frame, made from the focus boxes of the recording. */
#ifndef FEMVIEW_INDEX_FRAMING_H
#define FEMVIEW_INDEX_FRAMING_H

#include "index/frame_index.h"

/* Each is empty if there is nothing to see at that frame. */

/* The bodies alone, smoothed over time. */
fem_aabb framing_tight(frame_index *frames, size_t frame);

/* The bodies, and the part of their path that is near them. It is the same at every frame if the
 * whole path is near, and else slides along the path. */
fem_aabb framing_tracked(frame_index *frames, size_t frame);

/* For a run with no known future. From the first thrown ball on, the box keeps its size: a throw
 * is in proportion to the view, so a view that grew would make each throw harder than the last. */
fem_aabb framing_live(frame_index *frames, size_t frame);

#endif
