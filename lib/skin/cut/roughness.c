/* The warp is a sum of octaves of value noise. Each is linear within the tetrahedra of a grid,
 * which gives the flat facets and sharp ridges of a fracture surface. */
#include "skin/cut/roughness.h"

#include "base/map.h"
#include "base/random.h"
#include "base/rotation.h"

enum { OCTAVES = 3 };
static const double SHARES[OCTAVES] = {0.58, 0.28, 0.14}; /* of the height; they add up to 1 */
static const double OCTAVE_RATIO = 2.3;                   /* not whole, so grids never line up */

/* The slope of the finest noise, over that of the largest bumps. */
static const double FINE_SLOPE = 1.6;

static fem_vec3 random_vector(fem_random *random)
{
    fem_vec3 vector;
    for (int i = 0; i < 3; i++)
        vector.at[i] = fem_random_between(random, -1, 1);
    return vector;
}

static fem_vec3 grid_value(uint64_t seed, const int64_t node[3])
{
    for (int i = 0; i < 3; i++)
        seed = fem_mix(seed + (uint64_t)node[i]);
    return random_vector(&(fem_random){seed});
}

/* Linear interpolation in the Kuhn triangulation of a cube: axes in order of falling fraction. */
static fem_vec3 noise(uint64_t seed, fem_vec3 point)
{
    int64_t node[3];
    for (int i = 0; i < 3; i++) {
        node[i] = (int64_t)floor(point.at[i]);
        point.at[i] -= (double)node[i];
    }
    fem_vec3 last = grid_value(seed, node), sum = last;
    for (int step = 0; step < 3; step++) {
        int axis = point.y > point.x;
        axis = point.z > point.at[axis] ? 2 : axis;
        node[axis]++;
        fem_vec3 next = grid_value(seed, node);
        sum = fem_add_scaled(sum, point.at[axis], fem_sub(next, last));
        last = next;
        point.at[axis] = -1;
    }
    return sum;
}

typedef struct {
    fem_vec3 origin;
    fem_mat3 to_grid[OCTAVES];
    uint64_t seeds[OCTAVES];
    double height;
} warp;

static fem_vec3 warped(const warp *field, fem_vec3 point)
{
    fem_vec3 arm = fem_sub(point, field->origin);
    for (int i = 0; i < OCTAVES; i++)
        point = fem_add_scaled(point, field->height * SHARES[i],
                               noise(field->seeds[i], fem_mat_apply(field->to_grid[i], arm)));
    return point;
}

typedef struct {
    fem_vec3 normal;
    double altitude; /* the least height of a facet over this corner; 0 where walls meet */
    uint64_t wall;
    bool seen;
} wall_point;

/* Moves each point along its normal by up to `slope` times its altitude. Points where walls meet
 * stay, and slopes are bounded, so walls do not intersect. */
static void add_fine_noise(fem_complex *walls, double slope, fem_random *random)
{
    wall_point *points = FEM_NEW(wall_point, walls->points.count);
    for (size_t f = 0; f < walls->facets.count; f++) {
        const fem_facet *facet = &walls->facets.items[f];
        fem_vec3 area = fem_facet_area(walls, facet);
        uint64_t wall = fem_pair_key(facet->sides[0], facet->sides[1]);
        for (int i = 0; i < 3; i++) {
            wall_point *at = &points[facet->corners[i]];
            double base = fem_distance(fem_facet_corner(walls, facet, (i + 1) % 3),
                                       fem_facet_corner(walls, facet, (i + 2) % 3));
            double altitude = base > 0 ? 2 * fem_length(area) / base : 0;
            if (at->seen)
                altitude = at->wall == wall ? fem_min(at->altitude, altitude) : 0;
            *at = (wall_point){fem_add(at->normal, area), altitude, wall, true};
        }
    }
    for (size_t p = 0; p < walls->points.count; p++) {
        double lift = slope * points[p].altitude * fem_random_between(random, -1, 1);
        walls->points.items[p] =
            fem_add_scaled(walls->points.items[p], lift, fem_unit(points[p].normal));
    }
    fem_free(points);
}

void fem_pattern_roughen(fem_pattern *pattern, fem_roughness roughness)
{
    if (!(roughness.height > 0 && roughness.grain > 0))
        return;
    fem_random random = {roughness.seed};
    warp field = {.origin = pattern->anchor, .height = roughness.height};
    for (int i = 0; i < OCTAVES; i++) {
        fem_mat3 rotation = fem_rotation_from_vector(fem_scale(random_vector(&random), FEM_PI));
        field.to_grid[i] = fem_mat_scale(rotation, pow(OCTAVE_RATIO, i) / roughness.grain);
        field.seeds[i] = fem_random_bits(&random);
    }
    for (size_t p = 0; p < pattern->walls.points.count; p++)
        pattern->walls.points.items[p] = warped(&field, pattern->walls.points.items[p]);
    pattern->anchor = warped(&field, pattern->anchor);
    add_fine_noise(&pattern->walls, FINE_SLOPE * roughness.height / roughness.grain, &random);
}
