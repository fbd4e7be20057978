#include "elements/cubes.h"

/* A node may be off its corner by this share of the side, which changes a strain no more than the
 * kernel's rounding does. */
static const double TOLERANCE = 1e-6;

/* The corners of each tet, as bits. */
static const unsigned SHAPES[SIM_CUBE_TETS] = {0x17, 0x8e, 0xb2, 0xd4, 0x96};

/* The corner of the box at which a point lies, or 8. */
static unsigned corner_at(fem_vec3 point, fem_vec3 low, double side)
{
    unsigned corner = 0;
    for (int i = 0; i < 3; i++) {
        double along = point.at[i] - low.at[i];
        bool far = along > side / 2;
        if (fabs(along - far * side) > TOLERANCE * side)
            return 8;
        corner |= (unsigned)far << i;
    }
    return corner;
}

/* Each tet's corners as bits, and the node at each corner. */
static bool find_corners(unsigned shapes[SIM_CUBE_TETS], sim_cube *cube, const uint32_t *tets,
                         uint32_t (*corners)[4], const fem_mesh *mesh)
{
    /* Any tet of a cube spans the whole of it. */
    fem_aabb box = fem_aabb_empty();
    for (int i = 0; i < 4; i++)
        box = fem_aabb_include(box, mesh->nodes[mesh->tets[tets[0]][i]]);
    cube->side = box.high.x - box.low.x;
    unsigned seen = 0;
    for (int t = 0; t < SIM_CUBE_TETS; t++)
        for (int i = 0; i < 4; i++) {
            unsigned corner = corner_at(mesh->nodes[mesh->tets[tets[t]][i]], box.low, cube->side);
            if (corner == 8 || (seen >> corner & 1 && cube->nodes[corner] != corners[t][i]))
                return false;
            cube->nodes[corner] = corners[t][i];
            seen |= 1U << corner;
            shapes[t] |= 1U << corner;
        }
    return true;
}

static bool match_shapes(sim_cube *cube, const unsigned shapes[SIM_CUBE_TETS], size_t first)
{
    for (int role = 0; role < SIM_CUBE_TETS; role++) {
        size_t t = 0;
        while (t < SIM_CUBE_TETS && shapes[t] != SHAPES[role])
            t++;
        if (t == SIM_CUBE_TETS)
            return false;
        cube->tets[role] = (uint32_t)(first + t);
    }
    return true;
}

/* Swaps each corner with the opposite one. */
static void invert(sim_cube *cube, unsigned shapes[SIM_CUBE_TETS])
{
    cube->side = -cube->side;
    for (int c = 0; c < 4; c++) {
        uint32_t node = cube->nodes[c];
        cube->nodes[c] = cube->nodes[7 - c];
        cube->nodes[7 - c] = node;
    }
    for (int t = 0; t < SIM_CUBE_TETS; t++) {
        unsigned bits = shapes[t] >> 4 | (shapes[t] & 0x0f) << 4;
        bits = (bits & 0xcc) >> 2 | (bits & 0x33) << 2;
        shapes[t] = (bits & 0xaa) >> 1 | (bits & 0x55) << 1;
    }
}

bool sim_cube_find(sim_cube *cube, size_t first, const uint32_t *tets, uint32_t (*corners)[4],
                   const fem_mesh *mesh)
{
    unsigned shapes[SIM_CUBE_TETS] = {0};
    if (!find_corners(shapes, cube, tets + first, corners + first, mesh))
        return false;
    if (match_shapes(cube, shapes, first))
        return true;
    invert(cube, shapes);
    return match_shapes(cube, shapes, first);
}
