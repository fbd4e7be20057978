/* The voxel method. A cell of the grid is cut into 8 x 8 x 8 grains, and how much of each grain is
 * material is found exactly. Each connected lump of material in a cell then gets a cube of its own,
 * and cubes share nodes only where their material meets (after Teran et al., Creating and
 * Simulating Skeletal Muscle from the Visible Human Data Set, 2005). */
#ifndef MESH2TET_CUBES_H
#define MESH2TET_CUBES_H

#include "body/mesh.h"
#include "import/repair/repair.h"

enum {
    GRAINS = 8,
    LAYER_GRAINS = GRAINS * GRAINS,
    CELL_GRAINS = GRAINS * LAYER_GRAINS,
    CUBE_TETS = 5
};

/* The share of a cell by which a surface may pass a plane of the grid and still count as on it. */
#define OVERHANG 1e-4

typedef struct {
    fem_vec3 origin;
    double cell;
    uint32_t size[3]; /* in cells */
} grid;

/* Grain x, y, z is bit x + 8 y of layer z. */
typedef struct {
    uint64_t layers[GRAINS];
} grain_set;

/* For each corner of each tet, the integral of its barycentric coordinate over the material, in
 * cubic cells. */
typedef struct {
    double at[CUBE_TETS][4];
} tet_weights;

typedef struct {
    uint32_t cell[3], part;
    grain_set grains; /* that hold material, or a piece of a loose sheet */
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

/* The weights of each whole grain, and of a whole cell. */
typedef struct {
    tet_weights grains[2][CELL_GRAINS], whole;
} grain_table;

grain_table *grain_table_new(void); /* free() it */

/* Adds a cube like `place` for each lump in a cell. `shares` is how much of each grain is material;
 * `sheets` are grains to keep even if they have none. */
void add_lumps(cube_list *cubes, const cube *place, const double shares[CELL_GRAINS],
               const grain_set *sheets, const grain_table *table);

/* Whether material runs from one cube to the next one along an axis. */
bool grains_meet(const grain_set *lower, const grain_set *upper, int axis);

/* The cubes of a solid, in no particular order. */
cube_list rasterise(const fem_repaired_surface *solid, const grid *g);

/* Sorts the cubes, joins those that must be one and drops those that hang free with no material.
 * Sets the nodes and tets of the mesh, five for each cube that is left. */
void connect_cubes(fem_mesh *mesh, cube_list *cubes, const grid *g, fem_pool *pool);

/* Sets `fill` and `mass_shares`. `exact` is the solid's centre of mass, or NULL if unknown. */
void weigh_tets(fem_mesh *mesh, const cube_list *cubes, const fem_vec3 *exact, fem_pool *pool);

#endif
