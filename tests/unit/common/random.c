#include "common/random.h"

fem_vec3 test_random_vector(fem_random *random, double size)
{
    fem_vec3 v;
    for (int i = 0; i < 3; i++)
        v.at[i] = fem_random_between(random, -size, size);
    return v;
}
