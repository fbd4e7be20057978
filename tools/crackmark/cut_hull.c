#include "cut_hull.h"

#include "skin/cut/cleanup.h"

/* In spacings of the mesh. Walls are flat until they bend, so they can be coarse. */
static const double WALL_EDGE = 4;
static const double WALL_TOLERANCE = 0.15; /* for curved ones, whose two sides move alike */
static const double TOLERANCE = 0.03;      /* how far removing one vertex may move the hull */
static const double MINUTE = 1e-3;         /* a length or a change that no contact would notice */
static const double SLIVER = 0.35;         /* of the hull's own mean edge */

/* A face of the mesh between two cells. */
typedef struct {
    fem_vec3 point;
    uint32_t cells[2];
    uint32_t marked; /* its index among the marked faces, or FEM_NONE */
} border;

typedef struct {
    FEM_LIST(border) borders;
    fem_bvh tree;
    fem_map pairs;      /* of cells that share a face */
    uint32_t wanted[2]; /* the cells of the wall being gated */
    bool exact;         /* whether both must match */
} gating;

fem_prefracture fem_hull_carve(const fem_stock *stock, const fem_cracks *cracks,
                               fem_point_locator *locator)
{
    fem_cut_detail detail = {HUGE_VAL, WALL_EDGE * stock->spacing, WALL_TOLERANCE * stock->spacing,
                             false};
    return fem_prefracture_build(&FEM_TRIANGLES_OF(stock->collision_mesh), cracks, locator, detail);
}

/* Changes that cost nothing go first, so that the edges of a box survive. */
static void simplify(fem_prefracture *prefracture, const fem_stock *stock)
{
    fem_triangles own = FEM_TRIANGLES_OF(stock->collision_mesh);
    double edge = sqrt(2 * fem_triangles_area(&own) / (double)own.triangle_count);
    double longest = fem_max(1.5 * WALL_EDGE * stock->spacing, 2 * edge);
    double size =
        fem_min(stock->spacing, 3 * fabs(fem_triangles_volume(&own)) / fem_triangles_area(&own));
    double minute = MINUTE * size;
    fem_complex_clean_up(&prefracture->complex,
                         (fem_cleanup_limits){minute, longest, minute, minute, 0});
    for (int pass = 0; pass < 2; pass++) {
        double tolerance = pass == 0 ? minute : TOLERANCE * size;
        fem_complex_clean_up(
            &prefracture->complex,
            (fem_cleanup_limits){longest, longest, tolerance, 0, prefracture->outer_point_count});
        fem_complex_clean_up(&prefracture->complex,
                             (fem_cleanup_limits){SLIVER * edge, longest, tolerance, 0, 0});
    }
}

static gating list_borders(const fem_cracks *cracks, const fem_stock *stock)
{
    gating gates = {0};
    FEM_LIST(fem_aabb) boxes = {0};
    uint32_t next = 0;
    for (size_t face = 0; face < 4 * cracks->tet_count; face++) {
        if (!fem_stock_face_leads(stock, face))
            continue;
        border found = {
            fem_stock_face_point(stock, face),
            {cracks->tet_cells[face / 4], cracks->tet_cells[stock->neighbours[face] / 4]},
            next < cracks->face_count && cracks->faces[next][0] == face ? next++ : FEM_NONE};
        if (found.cells[0] == found.cells[1])
            continue;
        FEM_PUSH(gates.borders, found);
        FEM_PUSH(boxes, (fem_aabb){found.point, found.point});
        *fem_map_at(&gates.pairs, fem_edge_key(found.cells[0], found.cells[1])) = 1;
    }
    gates.tree = fem_bvh_build(boxes.items, boxes.count);
    free(boxes.items);
    return gates;
}

static double to_border(const void *context, uint32_t item, fem_vec3 point)
{
    const gating *gates = context;
    const border *face = &gates->borders.items[item];
    int matches = 0;
    for (int i = 0; i < 4; i++)
        matches += face->cells[i / 2] == gates->wanted[i % 2];
    fem_vec3 gap = fem_sub(face->point, point);
    return matches > gates->exact ? fem_dot(gap, gap) : HUGE_VAL;
}

/* FEM_NONE for a wall that can never open: at its centre and corners, the nearest faces between its
 * cells are all unmarked. Cells whose tets do not touch go by any face of either. */
static uint32_t gate_of(gating *gates, const fem_complex *complex, const fem_facet *wall)
{
    gates->wanted[0] = wall->sides[0];
    gates->wanted[1] = wall->sides[1];
    gates->exact = fem_map_get(&gates->pairs, fem_edge_key(wall->sides[0], wall->sides[1])) == 1;
    for (int i = -1; i < 3 && gates->borders.count > 0; i++) {
        fem_vec3 point =
            i < 0 ? fem_facet_centre(complex, wall) : fem_facet_corner(complex, wall, i);
        uint32_t nearest = fem_bvh_nearest(&gates->tree, point, HUGE_VAL, to_border, gates);
        if (nearest != FEM_NONE && gates->borders.items[nearest].marked != FEM_NONE)
            return gates->borders.items[nearest].marked;
    }
    return FEM_NONE;
}

typedef struct {
    fem_cracks *cracks;
    const fem_prefracture *prefracture;
    const fem_point_locator *hosts;
    fem_map vertices; /* by point and cell */
} assembly;

static void add_triangle(assembly *work, const fem_facet *facet, int side, uint32_t gate)
{
    fem_collision_mesh *collision_mesh = &work->cracks->collision_mesh;
    for (int i = 0; i < 3; i++) {
        uint32_t point = facet->corners[i], cell = facet->sides[side];
        uint32_t *vertex = fem_map_at(&work->vertices, fem_pair_key(point, cell));
        if (*vertex == FEM_NONE) {
            *vertex = (uint32_t)collision_mesh->vertex_count++;
            collision_mesh->positions[*vertex] = work->prefracture->complex.points.items[point];
            collision_mesh->vertex_tets[*vertex] = fem_host_tet_in_cell(
                work->hosts, collision_mesh->positions[*vertex],
                work->prefracture->point_hosts[point], work->cracks->tet_cells, cell);
        }
        collision_mesh->triangles[collision_mesh->triangle_count][side ? (3 - i) % 3 : i] = *vertex;
    }
    collision_mesh->triangle_crack_faces[collision_mesh->triangle_count++] = gate;
}

void fem_hull_finish(fem_cracks *cracks, fem_pool *pool, fem_prefracture *prefracture,
                     const fem_stock *stock, const fem_point_locator *locator)
{
    const fem_complex *complex = &prefracture->complex;
    fem_prefracture_assign(prefracture, &stock->mesh, cracks->tet_cells);
    simplify(prefracture, stock);
    size_t most = 2 * complex->facets.count;
    cracks->collision_mesh =
        (fem_collision_mesh){.positions = FEM_TAKE(pool, fem_vec3, 3 * most),
                             .vertex_tets = FEM_TAKE(pool, uint32_t, 3 * most),
                             .triangles = fem_pool_alloc(pool, most, sizeof(uint32_t[3])),
                             .triangle_crack_faces = FEM_TAKE(pool, uint32_t, most)};
    gating gates = list_borders(cracks, stock);
    assembly work = {cracks, prefracture, locator, {0}};
    for (size_t f = 0; f < complex->facets.count; f++) {
        const fem_facet *facet = &complex->facets.items[f];
        bool wall = facet->sides[1] != FEM_NONE;
        uint32_t gate = wall ? gate_of(&gates, complex, facet) : FEM_NONE;
        if (!wall || gate != FEM_NONE)
            add_triangle(&work, facet, 0, gate);
        if (gate != FEM_NONE)
            add_triangle(&work, facet, 1, gate);
    }
    fem_map_free(&work.vertices);
    fem_map_free(&gates.pairs);
    fem_bvh_free(&gates.tree);
    free(gates.borders.items);
}
