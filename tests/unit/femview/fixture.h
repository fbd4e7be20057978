/* A bar whose every number is known, to be drawn. */
#ifndef TESTS_FEMVIEW_FIXTURE_H
#define TESTS_FEMVIEW_FIXTURE_H

#include "body/playback.h"

#define BAR_YOUNG 1e6

/* 2 x 1 x 1 m from `corner`, of 4 x 2 x 2 cubes, linear, with a Poisson's ratio of 0. */
fem_body fixture_bar(fem_vec3 corner);

#endif
