#include "skin/prefracture.h"

#include "base/sets.h"
#include "skin/cut/cleanup.h"
#include "skin/cut/holes.h"
#include "skin/cut/predicates.h"
#include "skin/cut/roughness.h"

/* Rough walls get EDGES_PER_GRAIN edges across a bump, unless there would then be over WALL_BUDGET
 * wall triangles in the body. Walls are meshed throughout its AABB, so the estimate takes the body
 * to fill at least MIN_SHARE_OF_BOX of that. */
static const double EDGES_PER_GRAIN = 6;
static const double WALL_BUDGET = 20000;
static const double MIN_SHARE_OF_BOX = 0.15;
static const double FINEST = 0.008; /* of the body's diagonal: finer detail would go unseen */
enum { CLEANED_LEVELS = 3 };
static const double FLAT = 1e-7;                 /* of an edge: rounding */
static const double AREA_PER_SQUARE_EDGE = 0.17; /* the mean that halving long edges leaves */

/* An estimate, from the parts of the walls whose centres are in the box. */
static double area_within(const fem_complex *walls, fem_aabb box)
{
    fem_complex parts = {0};
    double area = 0;
    for (size_t p = 0; p < walls->points.count; p++)
        fem_complex_add_point(&parts, walls->points.items[p]);
    for (size_t f = 0; f < walls->facets.count; f++)
        FEM_PUSH(parts.facets, walls->facets.items[f]);
    fem_complex_refine(&parts, fem_aabb_diagonal(box) / 20, box);
    for (size_t f = 0; f < parts.facets.count; f++) {
        fem_vec3 centre = fem_facet_centre(&parts, &parts.facets.items[f]);
        if (fem_aabb_overlap(box, (fem_aabb){centre, centre}))
            area += fem_length(fem_facet_area(&parts, &parts.facets.items[f]));
    }
    fem_complex_free(&parts);
    return area;
}

/* Bisecting a sliver gives many slivers, so the coarse levels are cleaned up first. They need a
 * margin, as boundary vertices cannot be removed. */
static void refine_evenly(fem_complex *walls, double edge, fem_aabb box)
{
    for (int halvings = CLEANED_LEVELS; halvings > 0; halvings--) {
        double coarse = ldexp(edge, halvings);
        fem_complex_refine(walls, coarse, fem_aabb_padded(box, coarse / 2));
        fem_complex_clean_up(walls, (fem_cleanup_limits){0.6 * coarse, coarse, FLAT * edge, 0, 0});
    }
    fem_complex_refine(walls, edge, box);
    fem_complex_clean_up(walls, (fem_cleanup_limits){0.2 * edge, edge, FLAT * edge, 0, 0});
}

static void shape_walls(fem_pattern *pattern, const fem_cracks *cracks, uint32_t crack,
                        fem_aabb box, double volume, fem_cut_detail detail)
{
    const fem_crack_shape *shape = &cracks->shapes[crack];
    double height = detail.rough ? fem_max(shape->height, 0) : 0;
    /* Walls that are left out must stay clear of the body and the anchor, which both may move. */
    box = fem_aabb_padded(fem_aabb_include(box, pattern->anchor),
                          2 * height + 1e-3 * detail.wall_edge);
    double edge = detail.wall_edge;
    if (height > 0) {
        fem_vec3 size = fem_aabb_size(box);
        double share = fem_clamp(volume / (size.x * size.y * size.z), MIN_SHARE_OF_BOX, 1);
        double area = share * area_within(&pattern->walls, box) * (double)cracks->crack_count;
        double affordable = sqrt(area / (WALL_BUDGET * AREA_PER_SQUARE_EDGE));
        double finest = fem_max(FINEST * fem_length(size), affordable);
        edge = fem_min(edge, fem_max(shape->grain / EDGES_PER_GRAIN, finest));
    }
    refine_evenly(&pattern->walls, edge, box);
    if (detail.wall_tolerance > 0)
        fem_complex_clean_up(&pattern->walls,
                             (fem_cleanup_limits){edge / 2, edge, detail.wall_tolerance, 0, 0});
    fem_complex_drop_unused(&pattern->walls);
    fem_pattern_roughen(pattern, (fem_roughness){height, shape->grain, cracks->seeds[crack]});
}

/* A copy of one crack's pattern; free its walls. Each wall's source is its index in `walls`. */
static fem_pattern copy_pattern(const fem_cracks *cracks, uint32_t crack)
{
    fem_pattern pattern = {.anchor = cracks->shapes[crack].anchor,
                           .anchor_label = cracks->anchor_sides[crack]};
    for (size_t p = 0; p < cracks->wall_point_count; p++)
        fem_complex_add_point(&pattern.walls, cracks->wall_points[p]);
    for (uint32_t w = 0; w < cracks->wall_count; w++) {
        const uint32_t *at = cracks->walls[w], *sides = cracks->wall_sides[w];
        if (cracks->wall_cracks[w] == crack)
            FEM_PUSH(pattern.walls.facets,
                     (fem_facet){{at[0], at[1], at[2]}, {sides[0], sides[1]}, crack, w, false});
    }
    fem_complex_drop_unused(&pattern.walls);
    return pattern;
}

static void cut_along_patterns(fem_prefracture *cut, const fem_cracks *cracks, const fem_mesh *mesh,
                               fem_cut_detail detail)
{
    fem_aabb box = fem_aabb_of(cut->complex.points.items, cut->complex.points.count);
    fem_vec3 *centres = fem_mesh_centres(mesh);
    uint32_t *sides = FEM_NEW(uint32_t, mesh->tet_count);
    double volume = fem_tets_volume(mesh);
    for (uint32_t crack = 0; crack < cracks->crack_count; crack++) {
        fem_pattern pattern = copy_pattern(cracks, crack);
        fem_pattern_locate(&pattern, centres, mesh->tet_count, sides);
        for (size_t t = 0; t < mesh->tet_count; t++)
            cut->tet_labels[t] = fem_labels_part(&cut->labels, cut->tet_labels[t], sides[t]);
        shape_walls(&pattern, cracks, crack, box, volume, detail);
        fem_overlay(&cut->complex, &pattern, &cut->labels);
        fem_complex_free(&pattern.walls);
    }
    fem_free(sides);
    fem_free(centres);
}

static void find_hosts(fem_prefracture *cut, fem_point_locator *locator)
{
    const fem_complex *complex = &cut->complex;
    fem_vec3 *normals = FEM_NEW(fem_vec3, complex->points.count);
    for (size_t f = 0; f < complex->facets.count; f++) {
        const fem_facet *facet = &complex->facets.items[f];
        for (int i = 0; i < 3 && facet->crack == FEM_NONE; i++)
            normals[facet->corners[i]] =
                fem_add(normals[facet->corners[i]], fem_facet_area(complex, facet));
    }
    cut->point_hosts = FEM_NEW(uint32_t, complex->points.count);
    for (size_t p = 0; p < complex->points.count; p++)
        cut->point_hosts[p] = fem_host_tet(locator, complex->points.items[p], normals[p]);
    fem_free(normals);
}

/* The members of the sets are the sides of facets, 2 * facet + side. */
static void find_shards(fem_prefracture *cut)
{
    const fem_complex *complex = &cut->complex;
    size_t count = 2 * complex->facets.count;
    uint32_t *sets = fem_sets_new(count), outside = FEM_NONE;
    fem_map firsts = {0};
    for (uint32_t side = 0; side < count; side++) {
        const fem_facet *facet = &complex->facets.items[side / 2];
        uint32_t label = facet->sides[side % 2];
        for (int i = 0; i < 3; i++) {
            uint32_t *first = label == FEM_NONE
                                  ? &outside
                                  : fem_map_at(&firsts, fem_pair_key(facet->corners[i], label));
            *first = FEM_MIN(*first, side);
            fem_sets_join(sets, *first, side);
        }
    }
    cut->shard_count = fem_sets_number(sets, count);
    for (size_t side = 0; side < count; side++)
        if (complex->facets.items[side / 2].sides[side % 2] == FEM_NONE)
            sets[side] = FEM_NONE;
    cut->facet_shards = (uint32_t(*)[2])sets;
    fem_map_free(&firsts);
}

fem_prefracture fem_prefracture_build(const fem_triangles *surface, const fem_cracks *cracks,
                                      fem_point_locator *locator, fem_cut_detail detail)
{
    const fem_mesh *mesh = &locator->embedder.mesh;
    fem_prefracture cut = {.complex = fem_complex_of_surface(surface),
                           .tet_labels = FEM_NEW(uint32_t, mesh->tet_count)};
    fem_complex *complex = &cut.complex;
    fem_complex_cap_holes(complex);
    fem_complex_mark_sheets(complex);
    fem_complex_refine(complex, detail.outer_edge,
                       fem_aabb_of(complex->points.items, complex->points.count));
    fem_complex_drop_unused(complex);
    cut.outer_point_count = complex->points.count;
    cut_along_patterns(&cut, cracks, mesh, detail);
    fem_complex_drop_unused(complex);
    find_hosts(&cut, locator);
    find_shards(&cut);
    return cut;
}

void fem_prefracture_free(fem_prefracture *cut)
{
    fem_complex_free(&cut->complex);
    fem_labels_free(&cut->labels);
    fem_free(cut->tet_labels);
    fem_free(cut->point_hosts);
    fem_free(cut->facet_shards);
    *cut = (fem_prefracture){0};
}
