/* Finds the cubes of five tets in a mesh, whether it came from voxels or from a file.
 *
 * The force kernel reads and writes such a cube's eight corners once for all five, and takes their
 * strains from plain differences. */
#ifndef SIM_ELEMENTS_CUBES_H
#define SIM_ELEMENTS_CUBES_H

#include "body/mesh.h"

/* Corner x + 2 y + 4 z lies at corner 0 + side * (x, y, z). The first four tets each hold one of
 * the corners 0, 3, 5 and 6 with its three neighbours, and the fifth holds 1, 2, 4 and 7. A cube
 * that is cut the other way is the same one with a negative side. */
enum { SIM_CUBE_TETS = 5 };

typedef struct {
    double side;                  /* [m] */
    uint32_t tets[SIM_CUBE_TETS]; /* indices in the list that was searched */
    uint32_t nodes[8];            /* as `corners` numbers them */
} sim_cube;

/* Whether the five tets from index `first` on make a cube. `tets` has the mesh's number for each
 * index, and `corners` its nodes in any numbering. */
bool sim_cube_find(sim_cube *cube, size_t first, const uint32_t *tets, uint32_t (*corners)[4],
                   const fem_mesh *mesh);

#endif
