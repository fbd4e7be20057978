/* The surface and the region's boundary are clipped to each tet. Within a tet the material is taken
 * as its equivalent simplex: the tetrahedron with the same centre and covariance. */
#include "body/coverage.h"

#include "base/sets.h"
#include "body/embed.h"
#include "body/named_sets.h"
#include "body/quadratic.h"
#include "geometry/half_edge.h"
#include "geometry/primitives.h"
#include "geometry/triangle_bvh.h"

/* A surface may pass a tet by this share of it, as it may the voxel grid. */
static const double CLIP_SLACK = 2e-4;

/* A region is on a face if it ends within this share of a tet, and of the body's thickness. */
static const double DEPTH_OF_TET = 0.2, DEPTH_OF_THICKNESS = 0.5;

/* A slice has at least this many times the area that it covers of the surface. */
static const double SLICE_AREA = 8;

enum { HALVINGS = 4, MAX_HALVINGS = 24, VOLUME_SAMPLES = 400, SPHERE_STEPS = 12 };

typedef struct {
    const fem_region *region;
    const fem_mesh *mesh;
    double size, thickness;
    fem_aabb reach; /* the region's bounds, with its slack */
    fem_triangles surface, boundary;
    fem_bvh surface_tree, boundary_tree;
    fem_embedder embedder;
    uint32_t *neighbours; /* only if the mesh conforms */
    fem_indices found, rivals;
    fem_aabb covered; /* of the surface in the region */

    /* Of the present tet. */
    uint32_t tet;
    fem_vec3 gradients[4];
    double depth;
    fem_measure sum;
} coverer;

typedef struct {
    fem_barycentric corners[4];
    fem_vec3 points[4];
} simplex;

static const uint32_t IN_ORDER[4] = {0, 1, 2, 3};

static simplex equivalent_simplex(const fem_mesh *mesh, uint32_t tet)
{
    simplex made;
    fem_tet_equivalent_simplex(made.corners, mesh, tet);
    for (int c = 0; c < 4; c++)
        made.points[c] = fem_tet_rest_point(mesh, tet, made.corners[c]);
    return made;
}

double fem_tet_remoteness(const fem_mesh *mesh, uint32_t tet, fem_vec3 point)
{
    if (fem_tet_is_empty(mesh, tet))
        return HUGE_VAL;
    double w[4];
    simplex own = equivalent_simplex(mesh, tet);
    fem_tet_coordinates(w, own.points, IN_ORDER, point);
    return w[0] * w[0] + w[1] * w[1] + w[2] * w[2] + w[3] * w[3];
}

/* Tets overlap where two limbs pass through one cell. Of `tet` and those that hold the point, this
 * is the one with material there. */
static uint32_t owner_of(coverer *work, uint32_t tet, fem_vec3 point)
{
    const fem_mesh *mesh = work->mesh;
    fem_bvh_overlaps(&work->embedder.tree, fem_aabb_padded((fem_aabb){point, point}, work->depth),
                     &work->rivals);
    for (size_t i = 0; i < work->rivals.count; i++) {
        uint32_t other = work->rivals.items[i];
        double w[4];
        fem_tet_coordinates(w, mesh->nodes, mesh->tets[other], point);
        if (other != tet && fem_min(fem_min(w[0], w[1]), fem_min(w[2], w[3])) > -CLIP_SLACK &&
            fem_tet_remoteness(mesh, other, point) < fem_tet_remoteness(mesh, tet, point))
            tet = other;
    }
    return tet;
}

static fem_vec3 rest_point(const coverer *work, fem_barycentric at)
{
    return fem_tet_rest_point(work->mesh, work->tet, at);
}

static bool is_on_face(const coverer *work, fem_vec3 point, fem_vec3 normal)
{
    return fem_region_contains(work->region, point, work->size) &&
           !fem_region_contains(work->region, fem_add_scaled(point, -work->depth, normal),
                                work->size);
}

/* Halves a triangle until it is no larger than a small region, and then `left` more times where the
 * region's outline crosses it. */
// NOLINTNEXTLINE(misc-no-recursion): see MAX_HALVINGS
static void add_face_piece(coverer *work, const fem_barycentric corners[3], fem_vec3 normal,
                           int done, int left)
{
    fem_vec3 p[3] = {rest_point(work, corners[0]), rest_point(work, corners[1]),
                     rest_point(work, corners[2])};
    fem_aabb box = fem_aabb_of(p, 3);
    if (!fem_aabb_overlap(box, work->reach))
        return;
    bool large = work->region->kind != FEM_REGION_BOX && done < MAX_HALVINGS &&
                 3 * fem_aabb_diagonal(box) > fem_aabb_diagonal(work->reach);
    bool inside = is_on_face(work, fem_scale(fem_add(p[0], fem_add(p[1], p[2])), 1.0 / 3), normal);
    bool divides = large || (work->mesh->bows && done < 2);
    for (int c = 0; c < 3 && left > 0 && !divides; c++)
        divides = is_on_face(work, p[c], normal) != inside;
    if (!divides) {
        if (inside)
            fem_measure_add(&work->sum,
                            fem_length(fem_cross(fem_sub(p[1], p[0]), fem_sub(p[2], p[0]))) / 2,
                            corners, 3);
        return;
    }
    fem_barycentric middles[3];
    for (int c = 0; c < 3; c++)
        middles[c] = fem_barycentric_mix(corners[c], 0.5, corners[(c + 1) % 3]);
    add_face_piece(work, middles, normal, done + 1, left - !large);
    for (int c = 0; c < 3; c++)
        add_face_piece(work, (fem_barycentric[]){corners[c], middles[c], middles[(c + 2) % 3]},
                       normal, done + 1, left - !large);
}

static void add_face(coverer *work, fem_tet_polygon *polygon, fem_vec3 normal)
{
    if (!fem_tet_polygon_clip_to_box(polygon, work->mesh, work->tet, work->reach))
        return;
    const fem_barycentric *at = polygon->corners;
    fem_barycentric centre = fem_tet_polygon_centre(polygon);
    if (!work->neighbours && owner_of(work, work->tet, rest_point(work, centre)) != work->tet)
        return;
    for (int c = 0; c < polygon->count; c++)
        if (fem_region_contains(work->region, rest_point(work, at[c]), work->size))
            work->covered = fem_aabb_include(work->covered, rest_point(work, at[c]));
    for (int c = 2; c < polygon->count; c++)
        add_face_piece(work, (fem_barycentric[]){at[0], at[c - 1], at[c]}, normal, 0, HALVINGS);
}

static bool clip_to_tet(const coverer *work, fem_tet_polygon *polygon, const fem_triangles *from,
                        uint32_t triangle, double slack)
{
    const fem_vec3 corners[3] = {fem_triangle_corner(from, triangle, 0),
                                 fem_triangle_corner(from, triangle, 1),
                                 fem_triangle_corner(from, triangle, 2)};
    return fem_tet_clip_triangle(polygon, corners, work->gradients,
                                 work->mesh->nodes[work->mesh->tets[work->tet][0]], slack);
}

static void add_faces(coverer *work, fem_aabb box)
{
    fem_tet_polygon polygon;
    for (int f = 0; f < 4 && work->neighbours; f++) {
        if (work->neighbours[4 * work->tet + (uint32_t)f] != FEM_NONE)
            continue;
        polygon = (fem_tet_polygon){.count = 3};
        for (int c = 0; c < 3; c++)
            polygon.corners[c].at[FEM_TET_FACES[f][c]] = 1;
        add_face(work, &polygon, fem_scale(fem_unit(work->gradients[f]), -1));
    }
    fem_bvh_overlaps(&work->surface_tree, fem_aabb_padded(box, work->depth), &work->found);
    for (size_t i = 0; i < work->found.count; i++)
        if (clip_to_tet(work, &polygon, &work->surface, work->found.items[i], CLIP_SLACK))
            add_face(work, &polygon,
                     fem_unit(fem_triangle_area(&work->surface, work->found.items[i])));
}

static bool clip_to_material(const coverer *work, fem_tet_polygon *polygon, const simplex *own)
{
    double weights[4][4];
    for (int c = 0; c < 4; c++)
        fem_tet_coordinates(weights[c], own->points, IN_ORDER,
                            work->mesh->nodes[work->mesh->tets[work->tet][c]]);
    for (int k = 0; k < 4; k++)
        if (!fem_tet_polygon_clip(polygon, (fem_barycentric){{weights[0][k], weights[1][k],
                                                              weights[2][k], weights[3][k]}}))
            return false;
    return true;
}

/* Returns whether the region's boundary passes through the tet. */
static bool add_section(coverer *work, fem_aabb box)
{
    bool crosses = false;
    simplex own;
    fem_bvh_overlaps(&work->boundary_tree, box, &work->found);
    for (size_t i = 0; i < work->found.count; i++) {
        fem_tet_polygon polygon;
        if (!clip_to_tet(work, &polygon, &work->boundary, work->found.items[i], 0))
            continue;
        if (!crosses)
            own = equivalent_simplex(work->mesh, work->tet);
        crosses = true;
        if (fem_mesh_cut(work->mesh, work->tet) && !clip_to_material(work, &polygon, &own))
            continue;
        const fem_barycentric *at = polygon.corners;
        fem_vec3 first = rest_point(work, at[0]);
        for (int c = 2; c < polygon.count; c++) {
            fem_vec3 area = fem_cross(fem_sub(rest_point(work, at[c - 1]), first),
                                      fem_sub(rest_point(work, at[c]), first));
            fem_measure_add(&work->sum, fem_length(area) / 2,
                            (fem_barycentric[]){at[0], at[c - 1], at[c]}, 3);
        }
    }
    return crosses;
}

/* The gaps between three sorted numbers of a Kronecker sequence are even over a simplex. */
static fem_barycentric sample_of(const simplex *own, int index)
{
    static const double steps[3] = {0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
    double a = fmod(0.5 + index * steps[0], 1), b = fmod(0.5 + index * steps[1], 1),
           c = fmod(0.5 + index * steps[2], 1);
    double low = fem_min(a, fem_min(b, c)), high = fem_max(a, fem_max(b, c));
    double middle = a + b + c - low - high,
           weights[4] = {low, middle - low, high - middle, 1 - high};
    fem_barycentric at = {{0}};
    for (int i = 0; i < 16; i++)
        at.at[i % 4] += weights[i / 4] * own->corners[i / 4].at[i % 4];
    return at;
}

/* Returns whether all its material is in the region. */
static bool add_volume(coverer *work, bool crosses)
{
    const fem_mesh *mesh = work->mesh;
    fem_measure whole = fem_tet_node_volumes(mesh, work->tet);
    int inside = 0, count = crosses ? VOLUME_SAMPLES : 1;
    double share = fem_measure_total(&whole) / count;
    simplex own = crosses ? equivalent_simplex(mesh, work->tet) : (simplex){0};
    for (int i = 0; i < count; i++) {
        fem_barycentric at = crosses ? sample_of(&own, i) : fem_measure_mean(&whole);
        if (fem_region_contains(work->region, rest_point(work, at), work->size)) {
            fem_measure_add(&work->sum, share, &at, 1);
            inside++;
        }
    }
    if (inside == count)
        work->sum = whole;
    return inside == count;
}

/* Lists the sum unless it is nothing, and clears it. Returns its total. */
static double flush(coverer *work, fem_tet_parts *parts, bool whole)
{
    double total = fem_measure_total(&work->sum);
    if (total > 0)
        FEM_PUSH(*parts, (fem_tet_part){work->tet, whole, work->sum});
    work->sum = (fem_measure){{0}};
    return total;
}

static fem_coverage cover_tets(coverer *work)
{
    const fem_mesh *mesh = work->mesh;
    fem_coverage found = {0};
    double face = 0, section = 0, volume = 0, under_face = 0, under_section = 0;
    for (work->tet = 0; work->tet < mesh->tet_count; work->tet++) {
        fem_aabb box = fem_mesh_element_aabb(mesh, work->tet);
        if (!fem_aabb_overlap(fem_aabb_padded(box, CLIP_SLACK * fem_aabb_diagonal(box)),
                              work->reach) ||
            fem_tet_is_empty(mesh, work->tet))
            continue;
        double width =
            cbrt(6 * fem_tet_gradients(work->gradients, mesh->nodes, mesh->tets[work->tet]));
        work->depth = fem_min(DEPTH_OF_TET * width, DEPTH_OF_THICKNESS * work->thickness);
        if (work->region->kind != FEM_REGION_ALL && isfinite(work->thickness))
            add_faces(work, box);
        double area = flush(work, &found.face, false);
        face += area;
        under_face += area * work->depth;
        bool crosses = add_section(work, box);
        area = flush(work, &found.section, false);
        section += area;
        under_section += area * work->depth;
        bool whole = add_volume(work, crosses);
        volume += flush(work, &found.volume, whole);
    }
    found.bounds = work->covered.low.x <= work->covered.high.x ? work->covered : work->reach;
    if (volume < 1.5 * under_face && section < SLICE_AREA * face)
        found.kind = FEM_COVERS_FACE;
    else if (volume < under_section / 4)
        found.kind = FEM_COVERS_SECTION;
    else if (volume > 0)
        found.kind = FEM_COVERS_VOLUME;
    return found;
}

static fem_coverage cover_point(coverer *work, const fem_collision_mesh *surface)
{
    fem_triangle_bvh tree = fem_triangle_bvh_build(FEM_TRIANGLES_OF(*surface));
    fem_vec3 point = work->region->centre;
    if (!fem_is_inside(&tree, point))
        point = fem_closest_point(&tree, point, HUGE_VAL).point;
    fem_triangle_bvh_free(&tree);
    work->tet = owner_of(work, fem_embed(&work->embedder, point, NULL, NULL), point);
    fem_barycentric at = fem_tet_locate(work->mesh, work->tet, point);
    fem_coverage found = {.kind = FEM_COVERS_FACE, .bounds = {point, point}};
    fem_measure_add(&work->sum, 1, &at, 1);
    flush(work, &found.face, false);
    return found;
}

static fem_triangles boundary_of(const fem_region *region, fem_aabb reach)
{
    if (region->kind == FEM_REGION_ALL)
        return (fem_triangles){0};
    if (region->kind == FEM_REGION_MESH)
        return fem_triangles_copy(&region->triangles);
    bool round = region->kind == FEM_REGION_SPHERE;
    fem_triangles made =
        round ? fem_sphere_mesh(region->radius, SPHERE_STEPS) : fem_box_mesh(fem_aabb_size(reach));
    for (size_t v = 0; v < made.vertex_count; v++)
        made.positions[v] =
            fem_add(made.positions[v], round ? region->centre : fem_aabb_centre(reach));
    return made;
}

fem_coverage fem_region_cover(const fem_region *region, const fem_mesh *mesh,
                              const fem_collision_mesh *surface)
{
    if (region->kind == FEM_REGION_GROUP)
        return region->solid ? fem_group_cover(region, mesh) : (fem_coverage){0};
    fem_aabb bounds = fem_aabb_of(mesh->nodes, mesh->node_count);
    coverer work = {region, mesh, fem_aabb_diagonal(bounds),
                    .thickness = 2 * fem_tets_volume(mesh) /
                                 fem_triangles_area(&FEM_TRIANGLES_OF(*surface))};
    work.reach = fem_aabb_padded(bounds, work.size);
    work.covered = region->kind == FEM_REGION_ALL
                       ? fem_aabb_of(surface->positions, surface->vertex_count)
                       : fem_aabb_empty();
    if (region->kind == FEM_REGION_NEAR ||
        (region->kind != FEM_REGION_ALL && !fem_mesh_conforms(mesh)))
        work.embedder = fem_embedder_build(mesh);
    if (region->kind != FEM_REGION_ALL) {
        fem_aabb own = fem_aabb_padded(region->box, 0.9 * FEM_REGION_BORDER * work.size);
        for (int i = 0; i < 3; i++) {
            work.reach.low.at[i] = fem_max(work.reach.low.at[i], own.low.at[i]);
            work.reach.high.at[i] = fem_min(work.reach.high.at[i], own.high.at[i]);
        }
    }
    fem_coverage found;
    if (region->kind == FEM_REGION_NEAR) {
        found = cover_point(&work, surface);
    } else {
        work.boundary = boundary_of(region, work.reach);
        work.boundary_tree = fem_triangles_tree(&work.boundary);
        if (fem_mesh_conforms(mesh))
            work.neighbours = fem_mesh_neighbours(mesh);
        else
            work.surface = FEM_TRIANGLES_OF(*surface);
        work.surface_tree = fem_triangles_tree(&work.surface);
        found = cover_tets(&work);
    }
    fem_triangles_free(&work.boundary);
    fem_bvh_free(&work.boundary_tree);
    fem_bvh_free(&work.surface_tree);
    fem_embedder_free(&work.embedder);
    fem_free(work.neighbours);
    fem_free(work.found.items);
    fem_free(work.rivals.items);
    return found;
}

void fem_coverage_free(fem_coverage *coverage)
{
    fem_free(coverage->face.items);
    fem_free(coverage->section.items);
    fem_free(coverage->volume.items);
    *coverage = (fem_coverage){0};
}

fem_measure fem_part_weights(const fem_tet_part *part, const fem_mesh *mesh)
{
    if (mesh->edges)
        return part->measure;
    fem_measure weights = {{0}};
    fem_barycentric mean = fem_measure_mean(&part->measure);
    for (int i = 0; i < 4; i++)
        weights.at[i] = fem_measure_total(&part->measure) * mean.at[i];
    return weights;
}

fem_status fem_region_material(fem_indices *chosen, const fem_region *region, const fem_mesh *mesh,
                               fem_error *err)
{
    if (region->kind == FEM_REGION_ALL || region->kind == FEM_REGION_NEAR ||
        region->kind == FEM_REGION_GROUP || (fem_mesh_conforms(mesh) && mesh->order != 2))
        return fem_region_tets(chosen, region, mesh, err);
    fem_coverage coverage = fem_region_cover(region, mesh, &(fem_collision_mesh){0});
    const fem_tet_parts *parts = &coverage.volume;
    uint64_t *keys = FEM_NEW(uint64_t, parts->count);
    double *volumes = FEM_NEW(double, parts->count), left = 0;
    for (size_t i = 0; i < parts->count; i++) {
        fem_measure whole = fem_tet_node_volumes(mesh, parts->items[i].tet);
        double covered = fem_measure_total(&parts->items[i].measure);
        keys[i] = fem_float_key(fem_measure_total(&whole) / covered);
        volumes[i] = fem_mesh_element_volume(mesh, parts->items[i].tet);
        left += volumes[i] * covered / fem_measure_total(&whole);
    }
    uint32_t *order = fem_order_by_key(keys, parts->count);
    bool *taken = FEM_NEW(bool, mesh->tet_count);
    for (size_t i = 0; i < parts->count; i++)
        if (i == 0 || volumes[order[i]] < 2 * left) {
            taken[parts->items[order[i]].tet] = true;
            left -= volumes[order[i]];
        }
    double size = fem_aabb_diagonal(fem_aabb_of(mesh->nodes, mesh->node_count));
    size_t before = chosen->count;
    for (uint32_t t = 0; t < mesh->tet_count && parts->count > 0; t++)
        if (taken[t] ||
            (fem_tet_is_empty(mesh, t) &&
             fem_region_contains(region, fem_aabb_centre(fem_mesh_element_aabb(mesh, t)), size)))
            FEM_PUSH(*chosen, t);
    fem_free(taken);
    fem_free(order);
    fem_free(volumes);
    fem_free(keys);
    fem_coverage_free(&coverage);
    return chosen->count > before ? FEM_OK : fem_region_tets(chosen, region, mesh, err);
}
