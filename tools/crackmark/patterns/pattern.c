#include "patterns/pattern.h"

#include "base/rotation.h"

#include <string.h>

static const double LOPSIDED = 1.0731; /* so that no post is halved at the body's centre */

static const fem_pattern_kind *const KINDS[] = {
    &fem_plane_kind,    &fem_points_kind, &fem_line_kind,  &fem_voronoi_kind,
    &fem_anywhere_kind, &fem_radial_kind, &fem_cutter_kind};

const fem_pattern_kind *fem_pattern_kind_named(const char *name)
{
    size_t row = 0;
    while (row + 1 < FEM_COUNT(KINDS) && strcmp(KINDS[row]->name, name) != 0)
        row++;
    return KINDS[row];
}

fem_draft *fem_draft_add(fem_drafting *job)
{
    FEM_PUSH(job->drafts, (fem_draft){0});
    return &job->drafts.items[job->drafts.count - 1];
}

fem_status fem_make_direction(fem_vec3 *vector, fem_error *err)
{
    double largest = fem_max(fabs(vector->x), fem_max(fabs(vector->y), fabs(vector->z)));
    if (largest == 0)
        return fem_fail(err, FEM_USAGE, "0,0,0 is no direction: give one such as 1,0,0");
    *vector = fem_unit(fem_vec(vector->x / largest, vector->y / largest, vector->z / largest));
    return FEM_OK;
}

void fem_walls_add_quad(fem_complex *walls, const uint32_t corners[4], uint32_t behind,
                        uint32_t front)
{
    fem_facet wall = {.sides = {behind, front}};
    FEM_PUSH(walls->facets, fem_facet_on(wall, corners[0], corners[1], corners[2]));
    FEM_PUSH(walls->facets, fem_facet_on(wall, corners[0], corners[2], corners[3]));
}

uint32_t fem_walls_add_post(fem_complex *walls, const fem_stock *stock, fem_vec3 point,
                            fem_vec3 axis)
{
    fem_vec3 centre = fem_aabb_centre(stock->box);
    fem_vec3 level = fem_add(centre, fem_across(fem_sub(point, centre), axis));
    uint32_t foot = fem_complex_add_point(walls, fem_add_scaled(level, -stock->reach, axis));
    fem_complex_add_point(walls, fem_add_scaled(level, LOPSIDED * stock->reach, axis));
    return foot;
}

void fem_walls_add_fence(fem_complex *walls, uint32_t from, uint32_t to, uint32_t left,
                         uint32_t right)
{
    fem_walls_add_quad(walls, (uint32_t[]){from, to, to + 1, from + 1}, left, right);
}

fem_vec3 fem_principal_axes(fem_mat3 *axes, fem_vec3 *deviations, const fem_vec3 *points,
                            size_t count)
{
    fem_vec3 mean = fem_vec(0, 0, 0);
    fem_mat3 covariance = fem_mat_diagonal(0);
    for (size_t i = 0; i < count; i++)
        mean = fem_add_scaled(mean, 1 / (double)count, points[i]);
    for (size_t i = 0; i < count; i++) {
        fem_vec3 arm = fem_sub(points[i], mean);
        covariance = fem_mat_add_scaled(covariance, 1 / (double)count, fem_mat_outer(arm, arm));
    }
    *deviations = fem_mat_eigen(covariance, axes);
    for (int i = 0; i < 3; i++)
        deviations->at[i] = sqrt(fem_max(deviations->at[i], 0));
    return mean;
}
