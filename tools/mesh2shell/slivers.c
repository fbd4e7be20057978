#include "faces.h"

#include "base/map.h"
#include "body/shell.h"

#include <string.h>

static const double OBTUSE = -0.9; /* the cosine of 154 degrees */

/* Largest distance between the two diagonals, over the new one's length. */
static const double MAX_GAP = 0.02;

/* In `sides`, marks a half-edge that several faces have. */
#define SHARED (FEM_NONE - 1)

static double cosine_at(const fem_vec3 *nodes, uint32_t corner, uint32_t a, uint32_t b)
{
    return fem_dot(fem_unit(fem_sub(nodes[a], nodes[corner])),
                   fem_unit(fem_sub(nodes[b], nodes[corner])));
}

/* The cosine of its largest angle. */
static double least_cosine(const fem_vec3 *nodes, const uint32_t face[4])
{
    double least = 1;
    for (int i = 0; i < 3; i++)
        least = fem_min(least, cosine_at(nodes, face[i], face[(i + 1) % 3], face[(i + 2) % 3]));
    return least;
}

/* Records the face of each of its half-edges. */
static void enter(fem_map *sides, const fem_mesh *mesh, uint32_t f)
{
    const uint32_t *face = mesh->faces[f];
    for (int i = 0, size = fem_face_size(face); i < size; i++) {
        uint32_t *owner = fem_map_at(sides, fem_pair_key(face[i], face[(i + 1) % size]));
        *owner = *owner == FEM_NONE ? f : SHARED;
    }
}

static void withdraw(fem_map *sides, const uint32_t face[4])
{
    for (int i = 0; i < 3; i++) {
        uint32_t *owner = fem_map_at(sides, fem_pair_key(face[i], face[(i + 1) % 3]));
        *owner = *owner == SHARED ? SHARED : FEM_NONE;
    }
}

static bool is_better(const fem_vec3 *nodes, const uint32_t *const old[2], uint32_t made[2][4])
{
    fem_vec3 area = fem_add(fem_face_area(nodes, old[0]), fem_face_area(nodes, old[1]));
    fem_vec3 diagonal = fem_sub(nodes[made[0][2]], nodes[made[0][0]]);
    fem_vec3 side = fem_sub(nodes[made[1][1]], nodes[made[0][1]]);
    double gap =
        fem_dot(fem_unit(fem_cross(diagonal, side)), fem_sub(nodes[made[0][1]], nodes[made[0][0]]));
    double worst = fem_min(least_cosine(nodes, old[0]), least_cosine(nodes, old[1]));
    for (int i = 0; i < 2; i++)
        if (!(least_cosine(nodes, made[i]) > worst + 1e-12 &&
              fem_dot(fem_unit(fem_face_area(nodes, made[i])), fem_unit(area)) > 0.5))
            return false;
    return fabs(gap) <= MAX_GAP * fem_length(diagonal);
}

/* Tries the side opposite one corner. */
static bool flip(fem_mesh *mesh, fem_map *sides, uint32_t f, int corner)
{
    uint32_t *face = mesh->faces[f], tip = face[corner];
    uint32_t a = face[(corner + 1) % 3], b = face[(corner + 2) % 3];
    if (cosine_at(mesh->nodes, tip, a, b) > OBTUSE)
        return false;
    uint32_t g = fem_map_get(sides, fem_pair_key(b, a));
    if (g >= SHARED || fem_map_get(sides, fem_pair_key(a, b)) != f ||
        fem_face_size(mesh->faces[g]) == 4)
        return false;
    uint32_t *other = mesh->faces[g], far = other[0] ^ other[1] ^ other[2] ^ a ^ b;
    uint32_t made[2][4] = {{tip, a, far, FEM_NONE}, {far, b, tip, FEM_NONE}};
    if (far == tip || fem_map_get(sides, fem_pair_key(tip, far)) != FEM_NONE ||
        fem_map_get(sides, fem_pair_key(far, tip)) != FEM_NONE ||
        !is_better(mesh->nodes, (const uint32_t *const[]){face, other}, made))
        return false;
    withdraw(sides, face);
    withdraw(sides, other);
    memcpy(face, made[0], sizeof made[0]);
    memcpy(other, made[1], sizeof made[1]);
    enter(sides, mesh, f);
    enter(sides, mesh, g);
    return true;
}

void faces_flip_slivers(fem_mesh *mesh)
{
    fem_indices waiting = {0};
    for (uint32_t f = 0; f < mesh->face_count; f++)
        if (fem_face_size(mesh->faces[f]) == 3 &&
            least_cosine(mesh->nodes, mesh->faces[f]) <= OBTUSE)
            FEM_PUSH(waiting, f);
    fem_map sides = {0};
    for (uint32_t f = 0; f < mesh->face_count && waiting.count > 0; f++)
        enter(&sides, mesh, f);
    /* Each flip lessens the worst of two angles, so this ends. */
    while (waiting.count > 0) {
        uint32_t f = waiting.items[--waiting.count], *face = mesh->faces[f];
        bool flipped = false;
        for (int corner = 0; corner < 3 && !flipped; corner++)
            flipped = flip(mesh, &sides, f, corner);
        if (!flipped)
            continue;
        const uint32_t *pair[2] = {
            face, mesh->faces[fem_map_get(&sides, fem_pair_key(face[0], face[2]))]};
        for (int i = 0; i < 6; i++) {
            const uint32_t *changed = pair[i / 3];
            uint32_t g = fem_map_get(&sides, fem_pair_key(changed[(i + 1) % 3], changed[i % 3]));
            if (g < SHARED && fem_face_size(mesh->faces[g]) == 3)
                FEM_PUSH(waiting, g);
        }
    }
    free(waiting.items);
    fem_map_free(&sides);
}
