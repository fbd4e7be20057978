#include "base/random.h"
#include "patterns/pattern.h"

#include <string.h>

static fem_status parse(fem_wish *wish, fem_error *err)
{
    double numbers[6];
    if (!fem_parse_numbers(numbers, 6, wish->text, strlen(wish->text)))
        return fem_fail(err, FEM_USAGE, "expected a point and a normal: px,py,pz,nx,ny,nz");
    wish->point = fem_vec(numbers[0], numbers[1], numbers[2]);
    wish->normal = fem_vec(numbers[3], numbers[4], numbers[5]);
    return fem_make_direction(&wish->normal, err);
}

static void draw(fem_drafting *job)
{
    const fem_stock *stock = job->stock;
    fem_vec3 normal = job->wish->normal, centre = fem_aabb_centre(stock->box);
    double height = fem_dot(fem_sub(job->wish->point, centre), normal);
    if (!(fabs(height) < stock->size))
        return;
    fem_vec3 axis = fem_perpendicular(normal), along = fem_cross(axis, normal);
    fem_vec3 middle = fem_add_scaled(centre, height, normal);
    /* Off centre, or the corners that refinement makes would coincide on planes that cross. */
    middle = fem_add_scaled(
        middle, stock->size * fem_random_between(&(fem_random){job->seed}, 0, 0.1), along);
    fem_complex *walls = &fem_draft_add(job)->walls;
    uint32_t from =
        fem_walls_add_post(walls, stock, fem_add_scaled(middle, -stock->reach, along), axis);
    uint32_t to =
        fem_walls_add_post(walls, stock, fem_add_scaled(middle, stock->reach, along), axis);
    fem_walls_add_fence(walls, from, to, 0, 1);
}

const fem_pattern_kind fem_plane_kind = {"plane", 0, 0, parse, draw};
