#include "collision_mesh.h"

#include "base/sets.h"
#include "body/embed.h"
#include "import/repair/patches.h"
#include "import/repair/resurface.h"
#include "import/volume/tets.h"

/* Edge lengths, in cells. Elements cannot follow finer detail, and each triangle slows contact. */
static const double DEFAULT_EDGE = 1.8, LONGEST_EDGE = 2.5, FINEST_EDGE = 1.5;
/* Even a coarse body gets enough triangles to keep its outline, if it needs them. */
static const double SMALLEST_BUDGET = 800, LARGEST_BUDGET = 6000;
/* Simplification errors, over the diagonal and over the mean thickness 2 V / A. */
static const double ERROR_OF_SIZE = 0.002, ERROR_OF_THICKNESS = 0.04, MAX_OF_THICKNESS = 0.12;
static const double EQUILATERAL_AREA = 0.433; /* of side 1 */

fem_simplify_options surface_detail(const fem_triangles *closed, double longest_edge, double budget)
{
    double size = fem_aabb_diagonal(fem_aabb_of(closed->positions, closed->vertex_count));
    double thickness = 2 * fem_triangles_volume(closed) / fem_triangles_area(closed);
    return (fem_simplify_options){.tolerance =
                                      fem_min(ERROR_OF_SIZE * size, ERROR_OF_THICKNESS * thickness),
                                  .max_tolerance = MAX_OF_THICKNESS * thickness,
                                  .longest = longest_edge,
                                  .shortest = longest_edge / 2,
                                  .budget = (size_t)budget,
                                  .avoid_slivers = true};
}

/* Simplifies a closed surface in place. Returns the longest edge that it aimed at. */
static double coarsen(fem_triangles *surface, double cell)
{
    double room = fem_triangles_area(surface) / (EQUILATERAL_AREA * DEFAULT_EDGE * DEFAULT_EDGE);
    cell = fem_max(cell, sqrt(room / LARGEST_BUDGET));
    /* A vertex dents the elements round it, so a small body has about one for each node. */
    double longest = fem_clamp(sqrt(6 * fem_triangles_area(surface) / SMALLEST_BUDGET),
                               FINEST_EDGE * cell, LONGEST_EDGE * cell);
    fem_simplify_options detail =
        surface_detail(surface, longest, fem_max(room / (cell * cell), SMALLEST_BUDGET));
    fem_split_edges(surface, detail.longest);
    fem_simplify(surface, detail);
    detail.budget = (size_t)LARGEST_BUDGET;
    detail.max_tolerance = HUGE_VAL;
    if (surface->triangle_count > detail.budget)
        fem_simplify(surface, detail);
    /* Edge collapse keeps topology, so many parts or handles need remeshing on a coarser grid. */
    double step = cell / 3;
    while ((double)surface->triangle_count > 1.2 * LARGEST_BUDGET) {
        step *= 1.5;
        fem_triangles remeshed = fem_resurface(surface, fem_max(step, fem_resurface_step(surface)));
        if (remeshed.triangle_count == 0) {
            fem_triangles_free(&remeshed);
            break;
        }
        fem_triangles_free(surface);
        *surface = remeshed;
        fem_simplify(surface, detail);
    }
    return detail.longest;
}

/* Takes over `surface`. Returns the triangle of `visible` that each vertex lies on; free() it. */
static uint32_t *simplify_and_project(fem_collision_mesh *collision_mesh, fem_triangles surface,
                                      const fem_triangles *visible, double cell, fem_pool *pool)
{
    double longest = coarsen(&surface, cell);
    fem_triangle_bvh target = fem_triangle_bvh_build(*visible);
    uint32_t *hits = fem_project(&surface, &target, longest);
    for (size_t v = 0; v < surface.vertex_count; v++)
        if (hits[v] == FEM_NONE)
            hits[v] = fem_closest_point(&target, surface.positions[v], HUGE_VAL).triangle;
    fem_triangle_bvh_free(&target);
    *collision_mesh = (fem_collision_mesh){.vertex_count = surface.vertex_count,
                                           .positions = fem_pool_adopt(pool, surface.positions),
                                           .triangle_count = surface.triangle_count,
                                           .triangles = fem_pool_adopt(pool, surface.triangles)};
    return hits;
}

/* Gives each shell the part that most of its vertices lie on, by majority vote (Boyer and Moore,
 * 1991). Where parts are close, a few vertices are nearer to another. */
static void vote_on_parts(uint32_t *parts, const fem_collision_mesh *collision_mesh)
{
    uint32_t *shells = fem_sets_new(collision_mesh->vertex_count);
    for (size_t t = 0; t < collision_mesh->triangle_count; t++)
        for (int c = 1; c < 3; c++)
            fem_sets_join(shells, collision_mesh->triangles[t][0], collision_mesh->triangles[t][c]);
    uint32_t count = fem_sets_number(shells, collision_mesh->vertex_count);
    uint32_t *leaders = FEM_NEW(uint32_t, count);
    long *leads = FEM_NEW(long, count);
    for (size_t v = 0; v < collision_mesh->vertex_count; v++) {
        if (leads[shells[v]] == 0)
            leaders[shells[v]] = parts[v];
        leads[shells[v]] += leaders[shells[v]] == parts[v] ? 1 : -1;
    }
    for (size_t v = 0; v < collision_mesh->vertex_count; v++)
        parts[v] = leaders[shells[v]];
    free(leads);
    free(leaders);
    free(shells);
}

uint32_t *collision_mesh_of_solid(fem_collision_mesh *collision_mesh,
                                  const fem_repaired_surface *solid, double cell, fem_pool *pool)
{
    uint32_t *parts = simplify_and_project(collision_mesh, fem_repaired_boundary(solid),
                                           &solid->surfaces, cell, pool);
    for (size_t v = 0; v < collision_mesh->vertex_count; v++)
        parts[v] = solid->triangle_parts[parts[v]];
    vote_on_parts(parts, collision_mesh);
    return parts;
}

typedef struct {
    const fem_mesh *mesh;
    const uint32_t *node_pieces;
    uint32_t piece;
} piece_filter;

static bool is_in_piece(const void *context, uint32_t tet)
{
    const piece_filter *f = context;
    return f->node_pieces[f->mesh->tets[tet][0]] == f->piece;
}

void collision_mesh_embed(fem_collision_mesh *collision_mesh, const fem_mesh *mesh, fem_pool *pool)
{
    fem_embedder embedder = fem_embedder_build(mesh);
    collision_mesh->vertex_tets = FEM_TAKE(pool, uint32_t, collision_mesh->vertex_count);
    size_t piece_count;
    uint32_t *node_pieces = fem_mesh_pieces(mesh, &piece_count),
             *pieces = FEM_NEW(uint32_t, collision_mesh->vertex_count);
    for (size_t v = 0; v < collision_mesh->vertex_count; v++)
        pieces[v] = node_pieces[mesh->tets[fem_embed(&embedder, collision_mesh->positions[v], NULL,
                                                     NULL)][0]];
    vote_on_parts(pieces, collision_mesh);
    for (size_t v = 0; v < collision_mesh->vertex_count; v++)
        collision_mesh->vertex_tets[v] =
            fem_embed(&embedder, collision_mesh->positions[v], is_in_piece,
                      &(piece_filter){mesh, node_pieces, pieces[v]});
    free(pieces);
    free(node_pieces);
    fem_embedder_free(&embedder);
}

double mean_cell(const fem_mesh *mesh)
{
    return cbrt(5 * fem_tets_volume(mesh) / (double)mesh->tet_count);
}

fem_status collision_mesh_of_tets(fem_collision_mesh *collision_mesh, const fem_mesh *mesh,
                                  fem_pool *pool, fem_error *err)
{
    uint32_t *face_tets;
    fem_triangles outer = fem_tets_boundary(mesh, &face_tets), closed = {0};
    fem_status status = FEM_OK;
    if (outer.triangle_count > 0 && fem_triangles_closed(&outer) &&
        fem_triangles_volume(&outer) > 0) {
        closed = fem_triangles_copy(&outer);
        fem_split_nonmanifold_vertices(&closed);
    } else { /* tets that meet at an edge, or overlap */
        fem_repaired_surface solid;
        fem_text ignored = {0};
        status = fem_repair_surface(&solid, &outer, &ignored, err);
        if (status == FEM_OK)
            closed = fem_repaired_boundary(&solid);
        else
            fem_error_set(err, FEM_NO_OUTSIDE);
        fem_repaired_surface_free(&solid);
        free(ignored.items);
    }
    if (status == FEM_OK) {
        uint32_t *hits = simplify_and_project(collision_mesh, closed, &outer,
                                              mean_cell(mesh) / mesh->order, pool);
        for (size_t v = 0; v < collision_mesh->vertex_count; v++)
            hits[v] = face_tets[hits[v]];
        collision_mesh->vertex_tets = fem_pool_adopt(pool, hits);
    }
    fem_triangles_free(&outer);
    free(face_tets);
    return status;
}
