#include "cells.h"

#include "skin/cut/cleanup.h"

/* Lengths in mesh spacings. Walls are flat at rest, so their triangles can be large. */
static const double WALL_EDGE = 4;
static const double WALL_TOLERANCE = 0.15; /* chord error of curved walls */
static const double TOLERANCE = 0.03;      /* largest error of one edge collapse */
static const double NEGLIGIBLE = 1e-3;     /* an error too small to affect contact */
static const double SLIVER = 0.35;         /* shortest edge, over the uncut mean edge */

/* A face of the mesh between two cells. */
typedef struct {
    fem_vec3 point;
    uint32_t cells[2];
    uint32_t marked; /* its index among the marked faces, or FEM_NONE */
} border;

typedef struct {
    FEM_LIST(border) borders;
    fem_bvh bvh;
    fem_map pairs;      /* of cells that share a face */
    uint32_t wanted[2]; /* the cells beside the wall in question */
    bool exact;         /* whether both must match */
} border_search;

fem_prefracture collision_mesh_cut(const mark_target *target, const fem_cracks *cracks,
                                   fem_point_locator *locator)
{
    fem_cut_detail detail = {HUGE_VAL, WALL_EDGE * target->spacing,
                             WALL_TOLERANCE * target->spacing, false};
    return fem_prefracture_build(&FEM_TRIANGLES_OF(target->collision_mesh), cracks, locator,
                                 detail);
}

/* Error-free collapses go first, so that sharp edges survive. */
static void simplify(fem_prefracture *prefracture, const mark_target *target)
{
    fem_triangles own = FEM_TRIANGLES_OF(target->collision_mesh);
    double edge = sqrt(2 * fem_triangles_area(&own) / (double)own.triangle_count);
    double longest = fem_max(1.5 * WALL_EDGE * target->spacing, 2 * edge);
    double size =
        fem_min(target->spacing, 3 * fabs(fem_triangles_volume(&own)) / fem_triangles_area(&own));
    double negligible = NEGLIGIBLE * size;
    fem_complex_clean_up(&prefracture->complex,
                         (fem_cleanup_limits){negligible, longest, negligible, negligible, 0});
    for (int pass = 0; pass < 2; pass++) {
        double tolerance = pass == 0 ? negligible : TOLERANCE * size;
        fem_complex_clean_up(
            &prefracture->complex,
            (fem_cleanup_limits){longest, longest, tolerance, 0, prefracture->outer_point_count});
        fem_complex_clean_up(&prefracture->complex,
                             (fem_cleanup_limits){SLIVER * edge, longest, tolerance, 0, 0});
    }
}

static border_search list_borders(const fem_cracks *cracks, const mark_target *target)
{
    border_search search = {0};
    FEM_LIST(fem_aabb) boxes = {0};
    uint32_t next = 0;
    for (size_t face = 0; face < 4 * cracks->tet_count; face++) {
        if (!target_face_is_first(target, face))
            continue;
        border found = {
            target_face_point(target, face),
            {cracks->tet_cells[face / 4], cracks->tet_cells[target->neighbours[face] / 4]},
            next < cracks->face_count && cracks->faces[next][0] == face ? next++ : FEM_NONE};
        if (found.cells[0] == found.cells[1])
            continue;
        FEM_PUSH(search.borders, found);
        FEM_PUSH(boxes, (fem_aabb){found.point, found.point});
        *fem_map_at(&search.pairs, fem_edge_key(found.cells[0], found.cells[1])) = 1;
    }
    search.bvh = fem_bvh_build(boxes.items, boxes.count);
    free(boxes.items);
    return search;
}

static double to_border(const void *context, uint32_t item, fem_vec3 point)
{
    const border_search *search = context;
    const border *face = &search->borders.items[item];
    int matches = 0;
    for (int i = 0; i < 4; i++)
        matches += face->cells[i / 2] == search->wanted[i % 2];
    fem_vec3 gap = fem_sub(face->point, point);
    return matches > search->exact ? fem_dot(gap, gap) : HUGE_VAL;
}

/* The marked face whose opening exposes this wall: the nearest face between its two cells, seen
 * from its centre or a corner. FEM_NONE if those are all unmarked. If the cells share no face, any
 * face of either counts. */
static uint32_t crack_face_of(border_search *search, const fem_complex *complex,
                              const fem_facet *wall)
{
    search->wanted[0] = wall->sides[0];
    search->wanted[1] = wall->sides[1];
    search->exact = fem_map_get(&search->pairs, fem_edge_key(wall->sides[0], wall->sides[1])) == 1;
    for (int i = -1; i < 3 && search->borders.count > 0; i++) {
        fem_vec3 point =
            i < 0 ? fem_facet_centre(complex, wall) : fem_facet_corner(complex, wall, i);
        uint32_t nearest = fem_bvh_nearest(&search->bvh, point, HUGE_VAL, to_border, search);
        if (nearest != FEM_NONE && search->borders.items[nearest].marked != FEM_NONE)
            return search->borders.items[nearest].marked;
    }
    return FEM_NONE;
}

typedef struct {
    fem_cracks *cracks;
    const fem_prefracture *prefracture;
    const fem_point_locator *locator;
    fem_map vertices; /* by point and cell */
} assembly;

static void add_triangle(assembly *work, const fem_facet *facet, int side, uint32_t crack_face)
{
    fem_collision_mesh *collision_mesh = &work->cracks->collision_mesh;
    for (int i = 0; i < 3; i++) {
        uint32_t point = facet->corners[i], cell = facet->sides[side];
        uint32_t *vertex = fem_map_at(&work->vertices, fem_pair_key(point, cell));
        if (*vertex == FEM_NONE) {
            *vertex = (uint32_t)collision_mesh->vertex_count++;
            collision_mesh->positions[*vertex] = work->prefracture->complex.points.items[point];
            collision_mesh->vertex_tets[*vertex] = fem_host_tet_in_cell(
                work->locator, collision_mesh->positions[*vertex],
                work->prefracture->point_hosts[point], work->cracks->tet_cells, cell);
        }
        collision_mesh->triangles[collision_mesh->triangle_count][side ? (3 - i) % 3 : i] = *vertex;
    }
    collision_mesh->triangle_crack_faces[collision_mesh->triangle_count++] = crack_face;
}

void collision_mesh_finish(fem_cracks *cracks, fem_pool *pool, fem_prefracture *prefracture,
                           const mark_target *target, const fem_point_locator *locator)
{
    const fem_complex *complex = &prefracture->complex;
    fem_prefracture_assign(prefracture, &target->mesh, cracks->tet_cells);
    simplify(prefracture, target);
    size_t most = 2 * complex->facets.count;
    cracks->collision_mesh =
        (fem_collision_mesh){.positions = FEM_TAKE(pool, fem_vec3, 3 * most),
                             .vertex_tets = FEM_TAKE(pool, uint32_t, 3 * most),
                             .triangles = fem_pool_alloc(pool, most, sizeof(uint32_t[3])),
                             .triangle_crack_faces = FEM_TAKE(pool, uint32_t, most)};
    border_search search = list_borders(cracks, target);
    assembly work = {cracks, prefracture, locator, {0}};
    for (size_t f = 0; f < complex->facets.count; f++) {
        const fem_facet *facet = &complex->facets.items[f];
        bool wall = facet->sides[1] != FEM_NONE;
        uint32_t crack_face = wall ? crack_face_of(&search, complex, facet) : FEM_NONE;
        if (!wall || crack_face != FEM_NONE)
            add_triangle(&work, facet, 0, crack_face);
        if (crack_face != FEM_NONE)
            add_triangle(&work, facet, 1, crack_face);
    }
    fem_map_free(&work.vertices);
    fem_map_free(&search.pairs);
    fem_bvh_free(&search.bvh);
    free(search.borders.items);
}
