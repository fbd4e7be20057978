/* Writes a recording: a scene whose warp grows over time, or every input frame warped. */
#ifndef FEMWARP_RECORDING_H
#define FEMWARP_RECORDING_H

#include "request.h"

/* Writes the scene and then the frames. `worst` gets the highest counts of any frame. */
fem_status write_warped_recording(fem_tool *tool, fem_scene *scene, const warp_request *r,
                                  warp_counts *worst);

#endif
