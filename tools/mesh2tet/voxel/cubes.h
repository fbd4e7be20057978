/* The voxel method. Each grid cell is cut into 8 x 8 x 8 subvoxels, whose volume fractions are
 * exact. Each connected component of material in a cell gets a cube of its own, and cubes share
 * nodes only where their material meets (after Teran et al., Creating and Simulating Skeletal
 * Muscle from the Visible Human Data Set, 2005). */
#ifndef MESH2TET_CUBES_H
#define MESH2TET_CUBES_H

#include "body/moments.h"
#include "import/repair/repair.h"

enum {
    SUBDIVISIONS = 8,
    LAYER_SUBVOXELS = SUBDIVISIONS * SUBDIVISIONS,
    CELL_SUBVOXELS = SUBDIVISIONS * LAYER_SUBVOXELS,
    CUBE_TETS = 5
};

/* The share of a cell by which a surface may pass a plane of the grid and still count as on it. */
#define OVERHANG 1e-4

typedef struct {
    fem_vec3 origin;
    double cell;
    uint32_t size[3]; /* in cells */
} grid;

/* Subvoxel x, y, z is bit x + 8 y of layer z. */
typedef struct {
    uint64_t layers[SUBDIVISIONS];
} subvoxel_set;

/* For each corner of each tet, the integral of its barycentric coordinate over the material, in
 * cubic cells. */
typedef struct {
    double at[CUBE_TETS][4];
} tet_weights;

typedef struct {
    uint32_t cell[3], part;
    subvoxel_set subvoxels; /* that hold material, or a piece of a loose sheet */
    tet_weights weights;
} cube;

typedef FEM_LIST(cube) cube_list;

/* Corner c of a cube is at (c & 1, c >> 1 & 1, c >> 2). The first index is cell_parity. */
extern const uint8_t TET_CORNERS[2][CUBE_TETS][4];

static inline unsigned cell_parity(const uint32_t cell[3])
{
    return (cell[0] + cell[1] + cell[2]) & 1;
}

static inline fem_vec3 corner_offset(unsigned corner)
{
    return fem_vec(corner & 1, corner >> 1 & 1, corner >> 2);
}

/* The weights of each whole subvoxel, and of a whole cell. */
typedef struct {
    tet_weights subvoxels[2][CELL_SUBVOXELS], whole;
} subvoxel_table;

subvoxel_table *subvoxel_table_new(void); /* free() it */

/* Adds a copy of `place` for each component in a cell. `shares` are the subvoxels' volume
 * fractions; `sheets` are subvoxels to keep even if they are empty. */
void add_components(cube_list *cubes, const cube *place, const double shares[CELL_SUBVOXELS],
                    const subvoxel_set *sheets, const subvoxel_table *table);

/* The squared distance from a point to the nearest of a cube's subvoxels. Both are in cells. */
double cube_gap(const cube *c, fem_vec3 point);

/* Whether material runs from one cube to the next one along an axis. */
bool subvoxels_meet(const subvoxel_set *lower, const subvoxel_set *upper, int axis);

/* The cubes of a solid, in no particular order. */
cube_list rasterise(const fem_repaired_surface *solid, const grid *g);

/* Sorts the cubes, joins those that must be one and drops those that hang free with no material.
 * Sets the nodes and tets of the mesh, five for each cube that is left. */
void connect_cubes(fem_mesh *mesh, cube_list *cubes, const grid *g, fem_pool *pool);

/* See fem_cut_tet. */
typedef struct {
    fem_measure measure;
    fem_barycentric extremes[4];
} tet_material;

/* For tets that each lie in a cube, and come in the order of those; free() it. */
tet_material *find_materials(const fem_mesh *mesh, const uint32_t *tet_cubes,
                             const cube_list *cubes, const fem_repaired_surface *solid);

/* Sets `cut_rows` and `cuts`. */
void store_materials(fem_mesh *mesh, const tet_material *materials, fem_pool *pool);

/* Sets `fill` and `mass_shares`, from four weights for each tet as in tet_weights. `exact` is the
 * solid's centre of mass, or NULL if unknown. */
void weigh_tets(fem_mesh *mesh, const double *weights, const fem_vec3 *exact, fem_pool *pool);

#endif
