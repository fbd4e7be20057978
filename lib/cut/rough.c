/* The warp is a sum of octaves of noise. Each is linear within the tetrahedra of a lattice, which
 * gives the flat facets and sharp ridges of a break, where smooth noise would look like dough. */
#include "cut/rough.h"

#include "base/random.h"
#include "base/rotation.h"

enum { OCTAVES = 3 };
static const double SHARES[OCTAVES] = {0.58, 0.28, 0.14}; /* of the height; they add up to 1 */
static const double OCTAVE_RATIO = 2.3;                   /* not whole, so lattices never line up */

static fem_vec3 random_vector(fem_random *random)
{
    fem_vec3 vector;
    for (int i = 0; i < 3; i++)
        vector.at[i] = fem_random_between(random, -1, 1);
    return vector;
}

static fem_vec3 lattice_value(uint64_t seed, const int64_t node[3])
{
    for (int i = 0; i < 3; i++)
        seed = fem_mix(seed + (uint64_t)node[i]);
    return random_vector(&(fem_random){seed});
}

/* Walks from a cube's lowest corner to its highest, along the axes in order of falling fraction. */
static fem_vec3 noise(uint64_t seed, fem_vec3 point)
{
    int64_t node[3];
    for (int i = 0; i < 3; i++) {
        node[i] = (int64_t)floor(point.at[i]);
        point.at[i] -= (double)node[i];
    }
    fem_vec3 last = lattice_value(seed, node), sum = last;
    for (int step = 0; step < 3; step++) {
        int axis = point.y > point.x;
        axis = point.z > point.at[axis] ? 2 : axis;
        node[axis]++;
        fem_vec3 next = lattice_value(seed, node);
        sum = fem_add_scaled(sum, point.at[axis], fem_sub(next, last));
        last = next;
        point.at[axis] = -1;
    }
    return sum;
}

typedef struct {
    fem_vec3 origin;
    fem_mat3 to_lattice[OCTAVES];
    uint64_t seeds[OCTAVES];
    double height;
} warp;

static fem_vec3 warped(const warp *field, fem_vec3 point)
{
    fem_vec3 arm = fem_sub(point, field->origin);
    for (int i = 0; i < OCTAVES; i++)
        point = fem_add_scaled(point, field->height * SHARES[i],
                               noise(field->seeds[i], fem_mat_apply(field->to_lattice[i], arm)));
    return point;
}

void fem_pattern_roughen(fem_pattern *pattern, fem_roughness roughness)
{
    if (!(roughness.height > 0 && roughness.grain > 0))
        return;
    fem_random random = {roughness.seed};
    warp field = {.origin = pattern->anchor, .height = roughness.height};
    for (int i = 0; i < OCTAVES; i++) {
        fem_mat3 turn = fem_rotation_from_turn(fem_scale(random_vector(&random), FEM_PI));
        field.to_lattice[i] = fem_mat_scale(turn, pow(OCTAVE_RATIO, i) / roughness.grain);
        field.seeds[i] = fem_random_bits(&random);
    }
    for (size_t p = 0; p < pattern->walls.points.count; p++)
        pattern->walls.points.items[p] = warped(&field, pattern->walls.points.items[p]);
    pattern->anchor = warped(&field, pattern->anchor);
}
