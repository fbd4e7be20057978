/* The options that direct a body: joints, paths, clips and timed loads. Each adds to an `actions`,
 * or changes the last action in it. */
#ifndef FEMPLACE_DIRECTION_H
#define FEMPLACE_DIRECTION_H

#include "request.h"

fem_option_parser option_joint, option_path, option_follow, option_torque;
fem_option_parser option_breaks_at, option_limits, option_motor, option_bone, option_pivot,
    option_path_part, option_loose;

/* Reads a force or a torque, and perhaps the times between which it acts. */
fem_status read_load(action *act, fem_vec3 *vector, size_t length, const fem_option *option,
                     fem_error *err);

#endif
