/* An obstacle that plays a clip. It has no mass, so its surface is measured. */
#ifndef FEMPROBE_OBSTACLE_H
#define FEMPROBE_OBSTACLE_H

#include "body/rigid_surface.h"
#include "selected_body.h"

typedef struct {
    fem_vec3 centre, velocity, displacement; /* means over the area at rest */
    double speed_max, ymin;
} obstacle_motion;

/* Sets `vertices`: those in the region, or else the one nearest to `point`. */
void obstacle_choose(selected_body *selected);
obstacle_motion obstacle_measure(const selected_body *selected, const fem_playback *playback);

#endif
