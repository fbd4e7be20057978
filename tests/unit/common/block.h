/* Bodies whose every number is known. */
#ifndef TESTS_COMMON_BLOCK_H
#define TESTS_COMMON_BLOCK_H

#include "body/mesh.h"

/* A block of cubes of five tets each, with its lowest corner at the origin. The node at whole
 * coordinates i, j, k is number i + (nx + 1) (j + (ny + 1) k). */
fem_mesh test_block_mesh(uint32_t nx, uint32_t ny, uint32_t nz, double cell, fem_pool *pool);

/* A body with this mesh, whose collision mesh is the mesh's own boundary. */
fem_body test_solid_body(const char *name, const fem_mesh *mesh);

/* A rigid ball of uniform density. Its collision mesh is an octahedron. */
fem_body test_ball_body(const char *name, double radius, double mass);

#endif
