#include "voxel/cubes.h"

/* The middle tet first. It has the nodes whose coordinates add up to an even number, so that the
 * diagonals of neighbouring cubes match. */
const uint8_t TET_CORNERS[2][CUBE_TETS][4] = {
    {{0, 3, 6, 5}, {1, 0, 5, 3}, {2, 0, 3, 6}, {4, 0, 6, 5}, {7, 3, 5, 6}},
    {{1, 2, 4, 7}, {0, 1, 2, 4}, {3, 1, 7, 2}, {5, 1, 4, 7}, {6, 2, 7, 4}}};

static const double TRACE = 1e-7; /* a smaller volume fraction is rounding */
static const uint64_t FIRST_COLUMN = 0x0101010101010101U, LAST_COLUMN = 0x8080808080808080U;

static void unit_tet(uint32_t tet[4], fem_vec3 corners[8], unsigned parity, int t)
{
    for (unsigned c = 0; c < 8; c++)
        corners[c] = corner_offset(c);
    for (int c = 0; c < 4; c++)
        tet[c] = TET_CORNERS[parity][t][c];
}

/* Adds a small piece of material to the tet that holds its centre. */
static void deposit(tet_weights *weights, unsigned parity, fem_vec3 centre, double volume)
{
    for (int t = 0; t < CUBE_TETS; t++) {
        fem_vec3 corners[8];
        uint32_t tet[4];
        double w[4];
        unit_tet(tet, corners, parity, t);
        fem_tet_coordinates(w, corners, tet, centre);
        for (int c = 0; c < 4 && w[0] > 0 && w[1] > 0 && w[2] > 0 && w[3] > 0; c++)
            weights->at[t][c] += volume * w[c];
    }
}

/* A subvoxel, cut into five tets like a cell, has each of them within one tet of its cell. */
subvoxel_table *subvoxel_table_new(void)
{
    subvoxel_table *table = FEM_NEW(subvoxel_table, 1);
    for (uint32_t g = 0; g < CELL_SUBVOXELS; g++) {
        const uint32_t at[3] = {g % SUBDIVISIONS, g / SUBDIVISIONS % SUBDIVISIONS,
                                g / LAYER_SUBVOXELS};
        for (unsigned parity = 0; parity < 2; parity++)
            for (int t = 0; t < CUBE_TETS; t++) {
                fem_vec3 centre = fem_vec(at[0], at[1], at[2]);
                for (int c = 0; c < 4; c++)
                    centre = fem_add_scaled(centre, 0.25,
                                            corner_offset(TET_CORNERS[cell_parity(at)][t][c]));
                deposit(&table->subvoxels[parity][g], parity, fem_scale(centre, 1.0 / SUBDIVISIONS),
                        (t == 0 ? 2 : 1) / (6.0 * CELL_SUBVOXELS));
            }
    }
    for (int i = 0; i < 4 * CUBE_TETS; i++)
        table->whole.at[i / 4][i % 4] = (i < 4 ? 2 : 1) / 24.0;
    return table;
}

/* Flood-fills `component` through the faces of subvoxels that are in `within`. */
static void flood(subvoxel_set *component, const subvoxel_set *within)
{
    for (bool grew = true; grew;) {
        grew = false;
        for (int z = 0; z < SUBDIVISIONS; z++) {
            uint64_t was = component->layers[z];
            uint64_t now = was | was << SUBDIVISIONS | was >> SUBDIVISIONS |
                           (was & ~LAST_COLUMN) << 1 | (was & ~FIRST_COLUMN) >> 1;
            now |= (z > 0 ? component->layers[z - 1] : 0) |
                   (z + 1 < SUBDIVISIONS ? component->layers[z + 1] : 0);
            component->layers[z] = now & within->layers[z];
            grew |= component->layers[z] != was;
        }
    }
}

static void weigh_component(cube *c, const double shares[CELL_SUBVOXELS],
                            const subvoxel_table *table)
{
    const tet_weights *subvoxels = table->subvoxels[cell_parity(c->cell)];
    for (int g = 0; g < CELL_SUBVOXELS; g++)
        if (c->subvoxels.layers[g / LAYER_SUBVOXELS] >> g % LAYER_SUBVOXELS & 1 &&
            shares[g] > TRACE)
            for (int i = 0; i < 4 * CUBE_TETS; i++)
                c->weights.at[i / 4][i % 4] += shares[g] * subvoxels[g].at[i / 4][i % 4];
}

void add_components(cube_list *cubes, const cube *place, const double shares[CELL_SUBVOXELS],
                    const subvoxel_set *sheets, const subvoxel_table *table)
{
    subvoxel_set left = *sheets;
    for (int g = 0; g < CELL_SUBVOXELS; g++)
        left.layers[g / LAYER_SUBVOXELS] |= (uint64_t)(shares[g] > TRACE) << g % LAYER_SUBVOXELS;
    for (int z = 0; z < SUBDIVISIONS; z++)
        while (left.layers[z]) {
            cube component = *place;
            component.subvoxels.layers[z] = left.layers[z] & -left.layers[z];
            flood(&component.subvoxels, &left);
            weigh_component(&component, shares, table);
            for (int i = 0; i < SUBDIVISIONS; i++)
                left.layers[i] &= ~component.subvoxels.layers[i];
            FEM_PUSH(*cubes, component);
        }
}

bool subvoxels_meet(const subvoxel_set *lower, const subvoxel_set *upper, int axis)
{
    if (axis == 2)
        return lower->layers[SUBDIVISIONS - 1] & upper->layers[0];
    uint64_t met = 0;
    for (int z = 0; z < SUBDIVISIONS; z++)
        met |=
            upper->layers[z] & (axis == 0 ? (lower->layers[z] & LAST_COLUMN) >> (SUBDIVISIONS - 1)
                                          : lower->layers[z] >> (LAYER_SUBVOXELS - SUBDIVISIONS));
    return met;
}

double cube_gap(const cube *c, fem_vec3 point)
{
    double gaps[3][SUBDIVISIONS], least = HUGE_VAL;
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < SUBDIVISIONS; i++) {
            double from = point.at[axis] - c->cell[axis] - (double)i / SUBDIVISIONS;
            double gap = from - fem_clamp(from, 0, 1.0 / SUBDIVISIONS);
            gaps[axis][i] = gap * gap;
        }
    for (int g = 0; g < CELL_SUBVOXELS; g++)
        if (c->subvoxels.layers[g / LAYER_SUBVOXELS] >> g % LAYER_SUBVOXELS & 1)
            least = fem_min(least, gaps[0][g % SUBDIVISIONS] +
                                       gaps[1][g / SUBDIVISIONS % SUBDIVISIONS] +
                                       gaps[2][g / LAYER_SUBVOXELS]);
    return least;
}
