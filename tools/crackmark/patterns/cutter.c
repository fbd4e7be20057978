/* A model as a knife. Each connected part is a crack of its own, so parts may cross each other. */
#include "base/sets.h"
#include "import/model.h"
#include "patterns/pattern.h"
#include "skin/cut/holes.h"

/* An open part is a sheet, not a solid with holes, if this much of its area faces one way. */
static const double SHEET_SHARE = 0.4;
/* Of the body's diagonal. Cutting is exact to 2^-39 of the largest extent in play. */
static const double LARGEST_CUTTER = 1e4;

fem_status fem_cutter_load(fem_wish *wish, const char *assets, fem_error *err)
{
    fem_model model = {.assets = assets};
    fem_status status = fem_model_read(&model, wish->text, err);
    if (status == FEM_OK) {
        fem_repaired_surface solid = {0};
        fem_model_repair(&solid, &model, err); /* turns flipped faces; a sheet fails, and stays */
        fem_repaired_surface_free(&solid);
        wish->cutter = fem_complex_of_surface(&FEM_TRIANGLES_OF(model.surface));
    }
    fem_model_free(&model);
    return status;
}

/* Carries a rim outward past the body, and leaves the new rim for a lid that is far from it. */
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
        fem_vec3 out = fem_unit(fem_across(fem_sub(point, centre), normal));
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

static void draw_part(fem_drafting *job, const uint32_t *facets, size_t count)
{
    const fem_complex *cutter = &job->wish->cutter;
    fem_aabb box = fem_aabb_empty();
    for (size_t i = 0; i < count; i++)
        box = fem_aabb_union(box, fem_facet_box(cutter, &cutter->facets.items[facets[i]]));
    double size = fem_length(fem_aabb_size(box));
    if (!fem_aabb_overlap(box, job->stock->box) || !(size < LARGEST_CUTTER * job->stock->size))
        return;
    fem_complex *walls = &fem_draft_add(job)->walls;
    for (size_t p = 0; p < cutter->points.count; p++)
        fem_complex_add_point(walls, cutter->points.items[p]);
    for (size_t i = 0; i < count; i++)
        FEM_PUSH(walls->facets, cutter->facets.items[facets[i]]);
    fem_complex_drop_unused(walls);
    close_part(walls, job->stock->reach + size);
}

static void draw(fem_drafting *job)
{
    const fem_complex *cutter = &job->wish->cutter;
    size_t part_count = 0;
    uint32_t *parts = fem_complex_parts(cutter, &part_count);
    uint32_t *facet_parts = FEM_NEW(uint32_t, cutter->facets.count);
    for (size_t f = 0; f < cutter->facets.count; f++)
        facet_parts[f] = parts[cutter->facets.items[f].corners[0]];
    fem_groups groups = fem_groups_by_label(facet_parts, cutter->facets.count, part_count);
    for (size_t p = 0; p < part_count; p++)
        draw_part(job, groups.members + groups.start[p], groups.start[p + 1] - groups.start[p]);
    fem_groups_free(&groups);
    free(facet_parts);
    free(parts);
}

const fem_pattern_kind fem_cutter_kind = {"cutter", 0, 0, NULL, draw};
