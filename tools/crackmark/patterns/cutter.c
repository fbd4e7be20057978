/* A pattern from a model's surface. Each connected part is a separate crack, so parts may cross. */
#include "base/sets.h"
#include "import/model.h"
#include "patterns/pattern.h"
#include "skin/cut/holes.h"

/* An open part counts as a sheet, not a solid with holes, if |sum of area vectors| / area is
 * more. */
static const double SHEET_SHARE = 0.4;
/* Limit on a cutter's size, over the body's diagonal. Cuts are exact to 2^-39 of the extent. */
static const double LARGEST_CUTTER = 1e4;

fem_status cutter_load(pattern_spec *spec, const char *assets, fem_error *err)
{
    fem_model model = {.assets = assets};
    fem_status status = fem_model_read(&model, spec->text, err);
    if (status == FEM_OK) {
        fem_repaired_surface solid = {0};
        fem_model_repair(&solid, &model, err); /* orients the faces; a sheet fails unchanged */
        fem_repaired_surface_free(&solid);
        spec->cutter = fem_complex_of_surface(&FEM_TRIANGLES_OF(model.surface));
    }
    fem_model_free(&model);
    return status;
}

/* Extends a boundary loop outward past the body, and closes it with a distant cone. */
static void add_skirt(fem_complex *walls, const uint32_t *rim, size_t size, fem_vec3 normal,
                      double reach)
{
    const fem_facet skirt = {.source = FEM_NONE};
    fem_vec3 centre = fem_vec(0, 0, 0);
    for (size_t i = 0; i < size; i++)
        centre = fem_add_scaled(centre, 1 / (double)size, walls->points.items[rim[i]]);
    uint32_t apex = fem_complex_add_point(walls, fem_add_scaled(centre, -4 * reach, normal));
    for (size_t i = 0; i < size; i++) {
        fem_vec3 point = walls->points.items[rim[i]];
        fem_vec3 out = fem_unit(reject(fem_sub(point, centre), normal));
        fem_complex_add_point(walls, fem_add_scaled(point, 2 * reach, out));
    }
    for (uint32_t i = 0; i < size; i++) {
        uint32_t next = (uint32_t)((i + 1) % size), far = apex + 1 + i, far_next = apex + 1 + next;
        FEM_PUSH(walls->facets, fem_facet_on(skirt, rim[i], rim[next], far_next));
        FEM_PUSH(walls->facets, fem_facet_on(skirt, rim[i], far_next, far));
        FEM_PUSH(walls->facets, fem_facet_on(skirt, far, far_next, apex));
    }
}

static double rim_length(const fem_complex *walls, const fem_loops *rims, size_t r)
{
    const uint32_t *rim = rims->points.items + rims->starts.items[r];
    size_t size = rims->starts.items[r + 1] - rims->starts.items[r];
    double length = 0;
    for (size_t i = 0; i < size; i++)
        length +=
            fem_distance(walls->points.items[rim[i]], walls->points.items[rim[(i + 1) % size]]);
    return length;
}

static void close_part(fem_complex *walls, double reach)
{
    fem_loops rims = {0};
    fem_vec3 facing = fem_vec(0, 0, 0);
    double area = 0;
    size_t longest = 0;
    for (size_t f = 0; f < walls->facets.count; f++) {
        facing = fem_add(facing, fem_facet_area(walls, &walls->facets.items[f]));
        area += fem_length(fem_facet_area(walls, &walls->facets.items[f]));
    }
    fem_complex_boundary_loops(&rims, walls);
    for (size_t r = 1; r < rims.count; r++)
        longest = rim_length(walls, &rims, r) > rim_length(walls, &rims, longest) ? r : longest;
    if (rims.count > 0 && fem_length(facing) > SHEET_SHARE * area)
        add_skirt(walls, rims.points.items + rims.starts.items[longest],
                  rims.starts.items[longest + 1] - rims.starts.items[longest], fem_unit(facing),
                  reach);
    fem_complex_cap_holes(walls);
    for (size_t f = 0; f < walls->facets.count; f++)
        walls->facets.items[f].sides[1] = 1;
    fem_loops_free(&rims);
}

static void generate_part(pattern_job *job, const uint32_t *facets, size_t count)
{
    const fem_complex *cutter = &job->spec->cutter;
    fem_aabb box = fem_aabb_empty();
    for (size_t i = 0; i < count; i++)
        box = fem_aabb_union(box, fem_facet_box(cutter, &cutter->facets.items[facets[i]]));
    double size = fem_aabb_diagonal(box);
    if (!fem_aabb_overlap(box, job->target->box) || !(size < LARGEST_CUTTER * job->target->size))
        return;
    fem_complex *walls = &add_crack_surface(job)->walls;
    for (size_t p = 0; p < cutter->points.count; p++)
        fem_complex_add_point(walls, cutter->points.items[p]);
    for (size_t i = 0; i < count; i++)
        FEM_PUSH(walls->facets, cutter->facets.items[facets[i]]);
    fem_complex_drop_unused(walls);
    close_part(walls, job->target->reach + size);
}

static void generate(pattern_job *job)
{
    const fem_complex *cutter = &job->spec->cutter;
    size_t part_count = 0;
    uint32_t *parts = fem_complex_parts(cutter, &part_count);
    uint32_t *facet_parts = FEM_NEW(uint32_t, cutter->facets.count);
    for (size_t f = 0; f < cutter->facets.count; f++)
        facet_parts[f] = parts[cutter->facets.items[f].corners[0]];
    fem_groups groups = fem_groups_by_label(facet_parts, cutter->facets.count, part_count);
    for (size_t p = 0; p < part_count; p++)
        generate_part(job, groups.members + groups.start[p], groups.start[p + 1] - groups.start[p]);
    fem_groups_free(&groups);
    free(facet_parts);
    free(parts);
}

const pattern_kind CUTTER_PATTERN = {"cutter", 0, 0, NULL, .generate = generate};
