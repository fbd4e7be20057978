#include "base/random.h"
#include "patterns/pattern.h"

#include <string.h>

static fem_status parse(pattern_spec *spec, fem_error *err)
{
    double numbers[6];
    if (!fem_parse_numbers(numbers, 6, spec->text, strlen(spec->text)))
        return fem_fail(err, FEM_USAGE, "expected a point and a normal: px,py,pz,nx,ny,nz");
    spec->point = fem_vec(numbers[0], numbers[1], numbers[2]);
    spec->normal = fem_vec(numbers[3], numbers[4], numbers[5]);
    return make_direction(&spec->normal, err);
}

static void generate(pattern_job *job)
{
    const mark_target *target = job->target;
    fem_vec3 normal = job->spec->normal, centre = fem_aabb_centre(target->box);
    double height = fem_dot(fem_sub(job->spec->point, centre), normal);
    if (!(fabs(height) < target->size))
        return;
    fem_vec3 axis = fem_perpendicular(normal), along = fem_cross(axis, normal);
    fem_vec3 middle = fem_add_scaled(centre, height, normal);
    /* Off centre, so that the refined vertices of crossing planes do not coincide. */
    middle = fem_add_scaled(
        middle, target->size * fem_random_between(&(fem_random){job->seed}, 0, 0.1), along);
    fem_complex *walls = &add_crack_surface(job)->walls;
    uint32_t from =
        add_wall_edge(walls, target, fem_add_scaled(middle, -target->reach, along), axis);
    uint32_t to = add_wall_edge(walls, target, fem_add_scaled(middle, target->reach, along), axis);
    add_wall_between(walls, from, to, 0, 1);
}

const pattern_kind PLANE_PATTERN = {"plane", 0, 0, parse, .generate = generate};
