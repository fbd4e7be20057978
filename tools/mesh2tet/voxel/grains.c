#include "voxel/cubes.h"

/* The middle tet first. It has the nodes whose coordinates add up to an even number, so that the
 * diagonals of neighbouring cubes match. */
const uint8_t TET_CORNERS[2][CUBE_TETS][4] = {
    {{0, 3, 6, 5}, {1, 0, 5, 3}, {2, 0, 3, 6}, {4, 0, 6, 5}, {7, 3, 5, 6}},
    {{1, 2, 4, 7}, {0, 1, 2, 4}, {3, 1, 7, 2}, {5, 1, 4, 7}, {6, 2, 7, 4}}};

static const double TRACE = 1e-7; /* of a grain: less than this is rounding, and not material */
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

/* A grain, cut into five tets like a cell, has each of them within one tet of its cell. */
grain_table *grain_table_new(void)
{
    grain_table *table = FEM_NEW(grain_table, 1);
    for (uint32_t g = 0; g < CELL_GRAINS; g++) {
        const uint32_t at[3] = {g % GRAINS, g / GRAINS % GRAINS, g / LAYER_GRAINS};
        for (unsigned parity = 0; parity < 2; parity++)
            for (int t = 0; t < CUBE_TETS; t++) {
                fem_vec3 centre = fem_vec(at[0], at[1], at[2]);
                for (int c = 0; c < 4; c++)
                    centre = fem_add_scaled(centre, 0.25,
                                            corner_offset(TET_CORNERS[cell_parity(at)][t][c]));
                deposit(&table->grains[parity][g], parity, fem_scale(centre, 1.0 / GRAINS),
                        (t == 0 ? 2 : 1) / (6.0 * CELL_GRAINS));
            }
    }
    for (int i = 0; i < 4 * CUBE_TETS; i++)
        table->whole.at[i / 4][i % 4] = (i < 4 ? 2 : 1) / 24.0;
    return table;
}

/* Grows `lump` through the faces of grains, as far as `within` goes. */
static void flood(grain_set *lump, const grain_set *within)
{
    for (bool grew = true; grew;) {
        grew = false;
        for (int z = 0; z < GRAINS; z++) {
            uint64_t was = lump->layers[z];
            uint64_t now = was | was << GRAINS | was >> GRAINS | (was & ~LAST_COLUMN) << 1 |
                           (was & ~FIRST_COLUMN) >> 1;
            now |= (z > 0 ? lump->layers[z - 1] : 0) | (z + 1 < GRAINS ? lump->layers[z + 1] : 0);
            lump->layers[z] = now & within->layers[z];
            grew |= lump->layers[z] != was;
        }
    }
}

static void weigh_lump(cube *c, const double shares[CELL_GRAINS], const grain_table *table)
{
    const tet_weights *grains = table->grains[cell_parity(c->cell)];
    for (int g = 0; g < CELL_GRAINS; g++)
        if (c->grains.layers[g / LAYER_GRAINS] >> g % LAYER_GRAINS & 1 && shares[g] > TRACE)
            for (int i = 0; i < 4 * CUBE_TETS; i++)
                c->weights.at[i / 4][i % 4] += shares[g] * grains[g].at[i / 4][i % 4];
}

void add_lumps(cube_list *cubes, const cube *place, const double shares[CELL_GRAINS],
               const grain_set *sheets, const grain_table *table)
{
    grain_set left = *sheets;
    for (int g = 0; g < CELL_GRAINS; g++)
        left.layers[g / LAYER_GRAINS] |= (uint64_t)(shares[g] > TRACE) << g % LAYER_GRAINS;
    for (int z = 0; z < GRAINS; z++)
        while (left.layers[z]) {
            cube lump = *place;
            lump.grains.layers[z] = left.layers[z] & -left.layers[z];
            flood(&lump.grains, &left);
            weigh_lump(&lump, shares, table);
            for (int i = 0; i < GRAINS; i++)
                left.layers[i] &= ~lump.grains.layers[i];
            FEM_PUSH(*cubes, lump);
        }
}

bool grains_meet(const grain_set *lower, const grain_set *upper, int axis)
{
    if (axis == 2)
        return lower->layers[GRAINS - 1] & upper->layers[0];
    uint64_t met = 0;
    for (int z = 0; z < GRAINS; z++)
        met |= upper->layers[z] & (axis == 0 ? (lower->layers[z] & LAST_COLUMN) >> (GRAINS - 1)
                                             : lower->layers[z] >> (LAYER_GRAINS - GRAINS));
    return met;
}
