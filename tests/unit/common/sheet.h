/* Shells whose every number is known. */
#ifndef TESTS_COMMON_SHEET_H
#define TESTS_COMMON_SHEET_H

#include "body/mesh.h"

/* A unit square of n by n quads in the plane y = 0, facing up, with a corner at the origin. The
 * node at whole coordinates i, k is number i + (n + 1) k. */
fem_mesh test_sheet_mesh(uint32_t n, double thickness, fem_pool *pool);

/* A body with this mesh, whose surface is its faces with UVs x, z. */
fem_body test_shell_body(const fem_mesh *mesh);

#endif
