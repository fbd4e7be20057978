/* The rotation of a body on which no torque acts. */
#ifndef SIM_MODEL_FREE_ROTATION_H
#define SIM_MODEL_FREE_ROTATION_H

#include "base/vec.h"

/* The rotation after `time`, with this angular momentum in world axes and this inverse inertia
 * tensor in the body's own. Both that momentum and the kinetic energy are kept, so a body spun
 * about its middle axis flips over for ever. */
fem_mat3 sim_free_rotation(fem_mat3 rotation, fem_vec3 momentum, fem_mat3 inverse_inertia,
                           double time);

#endif
