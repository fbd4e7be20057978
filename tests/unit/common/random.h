/* Seeded random input. */
#ifndef TESTS_COMMON_RANDOM_H
#define TESTS_COMMON_RANDOM_H

#include "base/random.h"
#include "base/vec.h"

/* Each component is uniform between -size and size. */
fem_vec3 test_random_vector(fem_random *random, double size);

#endif
