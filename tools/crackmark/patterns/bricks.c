/* Masonry in a running bond, laid from the lowest corner of the body's bounds. */
#include "patterns/label_grid.h"

#include <string.h>

/* A last strip under this share of a box joins the one before. */
static const double LEAST_STRIP = 0.3;

static fem_status parse(pattern_spec *spec, fem_error *err)
{
    fem_vec3 *size = &spec->point;
    if (!fem_parse_numbers(size->at, 3, spec->text, strlen(spec->text)) ||
        !(size->x > 0 && size->y > 0 && size->z > 0))
        return fem_fail(err, FEM_USAGE, "expected a brick's sides along x, y and z, above 0");
    return FEM_OK;
}

/* The grid's boxes are half bricks. Returns the axis along which those pair up. */
static int half_bricks(fem_vec3 *sides, fem_vec3 *counts, const pattern_spec *spec,
                       const mark_target *target)
{
    int along = spec->point.z > spec->point.x ? 2 : 0;
    *sides = spec->point;
    sides->at[along] /= 2;
    for (int i = 0; i < 3; i++)
        counts->at[i] =
            fem_max(ceil(fem_aabb_size(target->box).at[i] / sides->at[i] - LEAST_STRIP), 1);
    return along;
}

static fem_status check(const pattern_spec *spec, const mark_target *target, fem_error *err)
{
    fem_vec3 sides, counts;
    half_bricks(&sides, &counts, spec, target);
    double count = counts.x * counts.y * counts.z / 2;
    for (int i = 0; i < 3; i++)
        if (count > MAX_SITES || (counts.at[i] > 1 && spec->point.at[i] < 0.9 * target->spacing)) {
            fem_error_set(err,
                          "--bricks %.200s: expected at most %d bricks, each at least an element "
                          "wide. Use larger bricks or a finer mesh",
                          spec->text, MAX_SITES);
            return target_fail_missed(target, err);
        }
    return FEM_OK;
}

static void generate(pattern_job *job)
{
    fem_vec3 sides, counts;
    int along = half_bricks(&sides, &counts, job->spec, job->target);
    label_grid grid =
        label_grid_new(job->target, job->target->box.low, sides,
                       (size_t[]){(size_t)counts.x, (size_t)counts.y, (size_t)counts.z});
    uint32_t brick_count = 0;
    for (size_t i = 0; i < label_grid_size(&grid); i++) {
        size_t at[3];
        label_grid_locate(at, &grid, i);
        bool second = at[along] > 0 && (at[along] + at[1] + at[2 - along]) % 2 == 1;
        at[along] -= second;
        grid.labels[i] = second ? grid.labels[label_grid_index(&grid, at)] : brick_count++;
    }
    label_grid_add_walls(&add_crack_surface(job)->walls, &grid);
    label_grid_free(&grid);
}

const pattern_kind BRICKS_PATTERN = {"bricks", 0, 0.1, parse, generate, check};
