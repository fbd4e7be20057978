#include "patterns/pattern.h"

#include "base/random.h"

#include <string.h>

static const pattern_kind *const KINDS[] = {&PLANE_PATTERN,   &POINTS_PATTERN,   &LINE_PATTERN,
                                            &VORONOI_PATTERN, &ANYWHERE_PATTERN, &RADIAL_PATTERN,
                                            &CUTTER_PATTERN,  &BRICKS_PATTERN,   &PARTS_PATTERN};

const pattern_kind *pattern_kind_named(const char *name)
{
    size_t row = 0;
    while (row + 1 < FEM_COUNT(KINDS) && strcmp(KINDS[row]->name, name) != 0)
        row++;
    return KINDS[row];
}

pattern_job pattern_generate(const pattern_spec *spec, const mark_target *target,
                             const region_list *unbreakable, uint64_t seed, size_t crack)
{
    pattern_job job = {spec, target, unbreakable, fem_mix(fem_mix(seed + 1) + crack), {0}};
    spec->kind->generate(&job);
    return job;
}

void pattern_job_free(pattern_job *job)
{
    for (size_t i = 0; i < job->surfaces.count; i++) {
        free(job->surfaces.items[i].extent);
        fem_complex_free(&job->surfaces.items[i].walls);
    }
    free(job->surfaces.items);
}

crack_surface *add_crack_surface(pattern_job *job)
{
    FEM_PUSH(job->surfaces, (crack_surface){0});
    return &job->surfaces.items[job->surfaces.count - 1];
}

fem_status make_direction(fem_vec3 *vector, fem_error *err)
{
    double largest = fem_max(fabs(vector->x), fem_max(fabs(vector->y), fabs(vector->z)));
    if (largest == 0)
        return fem_fail(err, FEM_USAGE, "0,0,0 is no direction: give one such as 1,0,0");
    *vector = fem_unit(fem_vec(vector->x / largest, vector->y / largest, vector->z / largest));
    return FEM_OK;
}

void add_wall_quad(fem_complex *walls, const uint32_t corners[4], uint32_t behind, uint32_t front)
{
    fem_facet wall = {.sides = {behind, front}};
    FEM_PUSH(walls->facets, fem_facet_on(wall, corners[0], corners[1], corners[2]));
    FEM_PUSH(walls->facets, fem_facet_on(wall, corners[0], corners[2], corners[3]));
}

uint32_t add_wall_edge(fem_complex *walls, const mark_target *target, fem_vec3 point, fem_vec3 axis)
{
    fem_vec3 centre = fem_aabb_centre(target->box);
    fem_vec3 level = fem_add(centre, reject(fem_sub(point, centre), axis));
    uint32_t foot = fem_complex_add_point(walls, fem_add_scaled(level, -target->reach, axis));
    fem_complex_add_point(walls, fem_add_scaled(level, WALL_ASYMMETRY * target->reach, axis));
    return foot;
}

void add_wall_between(fem_complex *walls, uint32_t from, uint32_t to, uint32_t left, uint32_t right)
{
    add_wall_quad(walls, (uint32_t[]){from, to, to + 1, from + 1}, left, right);
}
