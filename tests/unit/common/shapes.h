/* Closed triangle meshes for tests. Each call adds one more to a builder. */
#ifndef TESTS_COMMON_SHAPES_H
#define TESTS_COMMON_SHAPES_H

#include "geometry/half_edge.h"

void test_add_box(fem_builder *out, fem_vec3 low, fem_vec3 high);

/* A ring about the y axis, of `steps` by `steps` / 2 quads. */
void test_add_torus(fem_builder *out, double ring_radius, double tube_radius, uint32_t steps);

void test_move(fem_builder *shape, fem_vec3 turn, fem_vec3 shift);

#endif
