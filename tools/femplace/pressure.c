#include "pressure.h"

#include "base/sets.h"
#include "body/embed.h"
#include "body/named_sets.h"
#include "body/quadratic.h"
#include "body/surface.h"
#include "geometry/weld.h"
#include "place.h"

#include <string.h>

/* A triangle goes to the tets that hold it when it is sunk this far into the material, as a share
 * of a cell. That is more than a surface may pass the grid by, and it leaves no ties. */
static const double SINKING = 4e-4;

/* A region is on a face if it ends within this share of a tet under it. */
static const double FACE_DEPTH = 0.25;

/* How often a triangle is halved where a region's outline crosses it, and at most in all. */
enum { HALVINGS = 5, MAX_HALVINGS = 24 };

typedef struct {
    uint32_t tet, shell; /* the latter is its connected part of the surface */
    fem_barycentric corners[3];
} facet;

typedef FEM_LIST(facet) facets;

typedef struct {
    const fem_mesh *mesh;
    const fem_region *region;
    double size;
    facets surface, chosen;
    size_t shell_count;
    bool on_face; /* only where the region ends just under the surface */
} presser;

static void corners_of(fem_vec3 points[3], const fem_mesh *mesh, const facet *part)
{
    for (int c = 0; c < 3; c++)
        points[c] = fem_tet_rest_point(mesh, part->tet, part->corners[c]);
}

static facet facet_of_face(uint32_t face)
{
    facet made = {.tet = face / 4};
    for (int c = 0; c < 3; c++)
        made.corners[c].at[FEM_TET_FACES[face % 4][c]] = 1;
    return made;
}

/* The connected part of each triangle; free() it. */
static uint32_t *number_shells(size_t *count, const fem_triangles *surface)
{
    uint32_t *rings = fem_triangles_edge_rings(surface);
    uint32_t *shells = fem_sets_new(surface->triangle_count);
    for (uint32_t e = 0; e < 3 * surface->triangle_count; e++)
        fem_sets_join(shells, e / 3, rings[e] / 3);
    *count = fem_sets_number(shells, surface->triangle_count);
    free(rings);
    return shells;
}

static void list_faces(presser *work)
{
    const fem_mesh *mesh = work->mesh;
    uint32_t *neighbours = fem_mesh_neighbours(mesh);
    fem_indices corners = {0};
    for (uint32_t face = 0; face < 4 * mesh->tet_count; face++) {
        if (neighbours[face] != FEM_NONE)
            continue;
        FEM_PUSH(work->surface, facet_of_face(face));
        for (int c = 0; c < 3; c++)
            FEM_PUSH(corners, mesh->tets[face / 4][FEM_TET_FACES[face % 4][c]]);
    }
    uint32_t *shells = number_shells(
        &work->shell_count,
        &(fem_triangles){mesh->node_count, mesh->nodes, corners.count / 3, (void *)corners.items});
    for (size_t i = 0; i < work->surface.count; i++)
        work->surface.items[i].shell = shells[i];
    free(shells);
    free(corners.items);
    free(neighbours);
}

/* Tets overlap where two limbs pass through one cell. */
static bool has_material(const fem_mesh *mesh, uint32_t tet, const fem_indices *rivals,
                         fem_vec3 point)
{
    for (size_t i = 0; i < rivals->count; i++) {
        uint32_t other = rivals->items[i];
        double w[4];
        fem_tet_coordinates(w, mesh->nodes, mesh->tets[other], point);
        if (other == tet || !(fem_min(fem_min(w[0], w[1]), fem_min(w[2], w[3])) > 1e-9))
            continue;
        double own = fem_tet_remoteness(mesh, tet, point),
               its = fem_tet_remoteness(mesh, other, point);
        if (its < own || (its == own && other < tet))
            return false;
    }
    return true;
}

static void clip_triangle(presser *work, const fem_vec3 sunk[3], fem_vec3 rise,
                          const fem_indices *tets, uint32_t shell)
{
    const fem_mesh *mesh = work->mesh;
    for (size_t i = 0; i < tets->count; i++) {
        uint32_t tet = tets->items[i];
        fem_vec3 gradients[4];
        fem_tet_polygon polygon;
        fem_tet_gradients(gradients, mesh->nodes, mesh->tets[tet]);
        if (!fem_tet_clip_triangle(&polygon, sunk, gradients, mesh->nodes[mesh->tets[tet][0]], 0))
            continue;
        fem_barycentric *at = polygon.corners, centre = fem_tet_polygon_centre(&polygon);
        if (!has_material(mesh, tet, tets, fem_tet_rest_point(mesh, tet, centre)))
            continue;
        for (int k = 0; k < 4 * polygon.count; k++)
            at[k / 4].at[k % 4] += fem_dot(gradients[k % 4], rise);
        for (int c = 2; c < polygon.count; c++)
            FEM_PUSH(work->surface, (facet){tet, shell, {at[0], at[c - 1], at[c]}});
    }
}

static void clip_surface(presser *work, const fem_triangles *surface)
{
    const fem_mesh *mesh = work->mesh;
    double cell = mesh->cell_size > 0 ? mesh->cell_size
                                      : cbrt(5 * fem_tet_volume(mesh->nodes, mesh->tets[0]));
    uint32_t *shells = number_shells(&work->shell_count, surface);
    fem_embedder embedder = fem_embedder_build(mesh);
    fem_indices tets = {0};
    for (size_t t = 0; t < surface->triangle_count; t++) {
        fem_vec3 rise = fem_scale(fem_unit(fem_triangle_area(surface, t)), SINKING * cell), sunk[3];
        for (int c = 0; c < 3; c++)
            sunk[c] = fem_sub(fem_triangle_corner(surface, t, c), rise);
        fem_bvh_overlaps(&embedder.tree, fem_aabb_of(sunk, 3), &tets);
        clip_triangle(work, sunk, rise, &tets, shells[t]);
    }
    free(tets.items);
    fem_embedder_free(&embedder);
    free(shells);
}

/* The model as it is drawn bounds the material exactly, unless it had to be repaired or has been
 * replaced. The collision surface then comes nearer. */
static fem_status list_surface(presser *work, const fem_body *body,
                               const fem_collision_mesh *coarse, fem_error *err)
{
    if (fem_mesh_conforms(work->mesh)) {
        list_faces(work);
        return FEM_OK;
    }
    fem_surface drawn = {0};
    if (fem_body_has(body, &fem_surface_chunk))
        FEM_TRY(fem_body_get(body, &fem_surface_chunk, &drawn, err));
    fem_triangles fine = fem_triangles_weld(&FEM_TRIANGLES_OF(drawn), 1e-7 * work->size);
    double volume = fem_tets_volume(work->mesh);
    bool exact =
        fabs(fem_triangles_volume(&fine) - volume) <=
        fem_max(fabs(fem_triangles_volume(&FEM_TRIANGLES_OF(*coarse)) - volume), 1e-3 * volume);
    clip_surface(work, exact ? &fine : &FEM_TRIANGLES_OF(*coarse));
    fem_triangles_free(&fine);
    return FEM_OK;
}

static bool is_loaded(const presser *work, const facet *part, fem_vec3 point, fem_vec3 normal)
{
    const fem_mesh *mesh = work->mesh;
    double depth = FACE_DEPTH * cbrt(6 * fem_tet_volume(mesh->nodes, mesh->tets[part->tet]));
    return fem_region_contains(work->region, point, work->size) &&
           !(work->on_face &&
             fem_region_contains(work->region, fem_add_scaled(point, -depth, normal), work->size));
}

static void choose_part(presser *work, const facet *part, int done, int left);

// NOLINTNEXTLINE(misc-no-recursion): see MAX_HALVINGS
static void choose_quarters(presser *work, const facet *part, int done, int left)
{
    facet middle = *part;
    for (int c = 0; c < 3; c++)
        middle.corners[c] = fem_barycentric_mix(part->corners[c], 0.5, part->corners[(c + 1) % 3]);
    choose_part(work, &middle, done, left);
    for (int c = 0; c < 3; c++)
        choose_part(work,
                    &(facet){part->tet,
                             part->shell,
                             {part->corners[c], middle.corners[c], middle.corners[(c + 2) % 3]}},
                    done, left);
}

// NOLINTNEXTLINE(misc-no-recursion): likewise
static void choose_part(presser *work, const facet *part, int done, int left)
{
    fem_vec3 p[3];
    corners_of(p, work->mesh, part);
    fem_aabb box = fem_aabb_of(p, 3), reach = work->region->box;
    double slack = FEM_REGION_BORDER * work->size + (work->mesh->bows ? fem_aabb_diagonal(box) : 0);
    if (!fem_aabb_overlap(fem_aabb_padded(box, slack), reach))
        return;
    fem_vec3 normal = fem_unit(fem_cross(fem_sub(p[1], p[0]), fem_sub(p[2], p[0])));
    fem_barycentric centre = fem_barycentric_mix(
        fem_barycentric_mix(part->corners[0], 0.5, part->corners[1]), 1.0 / 3, part->corners[2]);
    bool inside = is_loaded(work, part, fem_tet_rest_point(work->mesh, part->tet, centre), normal);
    bool large =
             done < MAX_HALVINGS &&
             3 * fem_aabb_diagonal(box) > fem_aabb_diagonal(reach) + FEM_REGION_BORDER * work->size,
         crossed = false;
    for (int c = 0; c < 3; c++)
        crossed |= is_loaded(work, part, p[c], normal) != inside;
    if ((crossed && left > 0) || (large && !inside))
        choose_quarters(work, part, done + 1, left - !large);
    else if (inside)
        FEM_PUSH(work->chosen, *part);
}

/* A box cuts a facet exactly. */
static void choose_in_box(presser *work, const facet *part)
{
    fem_aabb box = fem_aabb_padded(work->region->box, 0.9 * FEM_REGION_BORDER * work->size);
    fem_tet_polygon polygon = {{part->corners[0], part->corners[1], part->corners[2]}, 3};
    if (!fem_tet_polygon_clip_to_box(&polygon, work->mesh, part->tet, box))
        return;
    const fem_barycentric *at = polygon.corners;
    for (int c = 2; c < polygon.count; c++)
        choose_part(work, &(facet){part->tet, part->shell, {at[0], at[c - 1], at[c]}}, MAX_HALVINGS,
                    HALVINGS);
}

typedef struct {
    double volume;   /* that it encloses; negative for a cavity */
    double distance; /* from the region's centre */
    bool outside;    /* some of it is not in the region */
} shell_summary;

static shell_summary *summarise(const presser *work)
{
    shell_summary *shells = FEM_NEW(shell_summary, work->shell_count);
    for (size_t s = 0; s < work->shell_count; s++)
        shells[s].distance = HUGE_VAL;
    fem_vec3 origin = work->mesh->nodes[0], centre = work->region->centre;
    for (size_t i = 0; i < work->surface.count; i++) {
        shell_summary *shell = &shells[work->surface.items[i].shell];
        fem_vec3 p[3];
        corners_of(p, work->mesh, &work->surface.items[i]);
        shell->volume +=
            fem_dot(fem_sub(p[0], origin), fem_cross(fem_sub(p[1], p[0]), fem_sub(p[2], p[0]))) / 6;
        shell->distance = fem_min(
            shell->distance, fem_distance(centre, fem_triangle_closest(p[0], p[1], p[2], centre)));
        for (int c = 0; c < 3 && !shell->outside; c++)
            shell->outside = !fem_region_contains(work->region, p[c], work->size);
    }
    return shells;
}

/* Leaves `outside` false for the shells that are loaded whole. */
static void choose_shells(presser *work, shell_summary *shells, const action *act)
{
    size_t nearest = 0;
    for (size_t s = 0; s < work->shell_count; s++) {
        if (shells[s].volume < 0 &&
            (shells[nearest].volume >= 0 || shells[s].distance < shells[nearest].distance))
            nearest = s;
    }
    for (size_t s = 0; s < work->shell_count; s++) {
        if (work->region->kind == FEM_REGION_NEAR)
            shells[s].outside = s != nearest;
        shells[s].outside |= act->in_cavities && shells[s].volume >= 0;
    }
}

static void choose_group(presser *work, shell_summary *shells)
{
    fem_indices faces = fem_group_faces(work->region, work->mesh);
    bool *listed = FEM_NEW(bool, 4 * work->mesh->tet_count);
    for (size_t i = 0; i < faces.count; i++)
        listed[faces.items[i]] = true;
    for (size_t i = 0; i < work->surface.count; i++) {
        const facet *part = &work->surface.items[i];
        uint32_t opposite = 0;
        while (opposite < 3 && part->corners[0].at[opposite] + part->corners[1].at[opposite] +
                                       part->corners[2].at[opposite] >
                                   0)
            opposite++;
        if (listed[4 * part->tet + opposite])
            FEM_PUSH(work->chosen, *part);
        else
            shells[part->shell].outside = true;
    }
    free(listed);
    free(faces.items);
}

static void choose_facets(presser *work, shell_summary *shells, const action *act,
                          const fem_collision_mesh *coarse)
{
    bool is_group = work->region->kind == FEM_REGION_GROUP;
    choose_shells(work, shells, act);
    if (is_group)
        choose_group(work, shells);
    if (is_group && !act->in_cavities)
        return;
    work->chosen.count = 0;
    fem_coverage coverage =
        act->in_cavities ? (fem_coverage){0} : fem_region_cover(work->region, work->mesh, coarse);
    work->on_face = coverage.kind == FEM_COVERS_FACE;
    fem_coverage_free(&coverage);
    for (size_t i = 0; i < work->surface.count; i++) {
        const facet *part = &work->surface.items[i];
        if (!shells[part->shell].outside)
            FEM_PUSH(work->chosen, *part);
        else if (!act->in_cavities && work->region->kind == FEM_REGION_BOX && !work->mesh->bows)
            choose_in_box(work, part);
        else if (!act->in_cavities)
            choose_part(work, part, 0, HALVINGS);
    }
}

/* By load, and then by tet. */
static void store(fem_placement *place, const presser *work, const shell_summary *shells,
                  fem_pressure_load load, fem_pool *pool)
{
    size_t count = work->chosen.count;
    uint64_t *keys = FEM_NEW(uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        const facet *part = &work->chosen.items[i];
        bool is_cavity = !shells[part->shell].outside && shells[part->shell].volume < 0;
        keys[i] = (uint64_t)(is_cavity ? part->shell + 1 : 0) << 32 | part->tet;
    }
    uint32_t *order = fem_order_by_key(keys, count);
    place->pressure_loads = extend_rows(pool, place->pressure_loads, place->pressure_load_count,
                                        work->shell_count + 1, sizeof load);
    place->pressed =
        extend_rows(pool, place->pressed, place->pressed_count, count, sizeof *place->pressed);
    place->pressed_corners = extend_rows(pool, place->pressed_corners, place->pressed_count, count,
                                         sizeof *place->pressed_corners);
    for (size_t i = 0; i < count; i++, place->pressed_count++) {
        const facet *part = &work->chosen.items[order[i]];
        load.is_cavity = keys[order[i]] >> 32 > 0;
        if (i == 0 || keys[order[i]] >> 32 != keys[order[i - 1]] >> 32)
            place->pressure_loads[place->pressure_load_count++] = load;
        place->pressed[place->pressed_count][0] = part->tet;
        place->pressed[place->pressed_count][1] = (uint32_t)place->pressure_load_count - 1;
        memcpy(place->pressed_corners[place->pressed_count], part->corners, sizeof part->corners);
    }
    free(order);
    free(keys);
}

fem_status add_pressure(fem_placement *place, const fem_body *body, const fem_mesh *mesh,
                        const action *act, fem_pool *pool, fem_error *err)
{
    if (act->region.kind == FEM_REGION_NEAR && !act->in_cavities)
        return fem_fail(err, FEM_USAGE, "a point has no area: use --force, or cavity:x,y,z");
    fem_aabb bounds = fem_aabb_of(mesh->nodes, mesh->node_count);
    presser work = {mesh, &act->region, .size = fem_aabb_diagonal(bounds)};
    fem_collision_mesh coarse;
    FEM_TRY(fem_body_get(body, &fem_collision_mesh_chunk, &coarse, err));
    FEM_TRY(list_surface(&work, body, &coarse, err));
    shell_summary *shells = summarise(&work);
    choose_facets(&work, shells, act, &coarse);
    store(place, &work, shells, act->pressure, pool);
    free(shells);
    free(work.surface.items);
    free(work.chosen.items);
    if (work.chosen.count > 0)
        return FEM_OK;
    return fem_fail(err, FEM_BAD_INPUT,
                    "the region holds %s. In its own rest coordinates, the body's bounds are "
                    "box:%.9g,%.9g,%.9g,%.9g,%.9g,%.9g",
                    act->in_cavities ? "no closed cavity" : "none of the surface", bounds.low.x,
                    bounds.low.y, bounds.low.z, bounds.high.x, bounds.high.y, bounds.high.z);
}
