/* The last step of a repair: how closed surfaces nest in and intersect each other. */
#include "geometry/half_edge.h"
#include "geometry/triangle_bvh.h"
#include "import/repair/patches.h"

static const double TOUCH = 2e-6;            /* of the model's size: a narrower gap is rounding */
static const double MAX_SELF_OVERLAP = 0.01; /* share of a surface's area that may lie inside it */
enum { SAMPLES = 600 };

typedef struct {
    fem_triangle_bvh bvh;
    double volume;   /* signed, before any flip */
    uint32_t parent; /* the smallest surface that contains it, or FEM_NONE */
    bool intersects, cavity;
} closed_surface;

static fem_aabb box_of(const closed_surface *s, double margin)
{
    return fem_aabb_padded(s->bvh.tree.nodes[0].box, margin);
}

static bool edges_hit(const closed_surface *a, const closed_surface *b, double touch)
{
    const fem_triangles *mesh = &a->bvh.mesh;
    fem_indices near = {0};
    fem_bvh_overlaps(&a->bvh.tree, box_of(b, touch), &near);
    bool hit = false;
    for (size_t i = 0; i < 3 * near.count && !hit; i++) {
        uint32_t edge = 3 * near.items[i / 3] + (uint32_t)(i % 3);
        if (fem_half_edge_start(mesh, edge) > fem_half_edge_end(mesh, edge))
            continue;
        fem_vec3 from = mesh->positions[fem_half_edge_start(mesh, edge)];
        fem_vec3 span = fem_sub(mesh->positions[fem_half_edge_end(mesh, edge)], from);
        hit = fem_ray_cast(&b->bvh, fem_add_scaled(from, -touch, fem_unit(span)), fem_unit(span),
                           fem_length(span) + 2 * touch)
                  .triangle != FEM_NONE;
    }
    fem_free(near.items);
    return hit;
}

/* The fraction of a's area that is inside b, sampled `offset` [m] in front of a. */
static double fraction_inside(const closed_surface *a, const closed_surface *b, double offset)
{
    const fem_triangles *mesh = &a->bvh.mesh;
    double spacing = fem_triangles_area(mesh) / SAMPLES, passed = 0, within = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        fem_vec3 area = fem_triangle_area(mesh, t);
        double samples = floor((passed + fem_length(area)) / spacing) - floor(passed / spacing);
        passed += fem_length(area);
        if (samples > 0 &&
            fem_winding_number_exact(&b->bvh, fem_add_scaled(fem_triangle_centre(mesh, t),
                                                             copysign(1, a->volume) * offset,
                                                             fem_unit(area))))
            within += samples;
    }
    return within / SAMPLES;
}

/* Records whether the smaller surface is inside the larger, and returns whether they touch. */
static bool classify_pair(closed_surface *surfaces, uint32_t smaller, uint32_t larger, double touch)
{
    closed_surface *a = &surfaces[smaller], *b = &surfaces[larger];
    bool meet = edges_hit(a, b, touch) || edges_hit(b, a, touch), nested;
    if (meet) /* a cavity that touches its parent differs only in orientation */
        nested = a->volume * b->volume < 0 && fraction_inside(a, b, -touch) > 0.9;
    else
        nested = fem_winding_number_exact(&b->bvh, a->bvh.mesh.positions[0]);
    if (nested && (a->parent == FEM_NONE || fabs(b->volume) < fabs(surfaces[a->parent].volume)))
        a->parent = larger;
    a->intersects |= meet;
    return meet;
}

/* Returns the part of each surface; fem_free() it. */
static uint32_t *find_parts(closed_surface *surfaces, size_t count, double touch,
                            size_t *part_count)
{
    fem_aabb *boxes = FEM_NEW(fem_aabb, count);
    for (size_t i = 0; i < count; i++)
        boxes[i] = box_of(&surfaces[i], touch);
    fem_bvh tree = fem_bvh_build(boxes, count);
    uint32_t *parts = fem_sets_new(count);
    fem_indices near = {0};
    for (uint32_t a = 0; a < count; a++) {
        fem_bvh_overlaps(&tree, boxes[a], &near);
        for (size_t i = 0; i < near.count; i++) {
            uint32_t b = near.items[i];
            double excess = fabs(surfaces[b].volume) - fabs(surfaces[a].volume);
            if ((excess > 0 || (excess == 0 && b < a)) && fem_aabb_overlap(boxes[a], boxes[b]) &&
                classify_pair(surfaces, a, b, touch))
                fem_sets_join(parts, a, b);
        }
    }
    for (uint32_t s = 0; s < count; s++) {
        for (uint32_t up = surfaces[s].parent; up != FEM_NONE; up = surfaces[up].parent)
            surfaces[s].cavity = !surfaces[s].cavity;
        if (surfaces[s].cavity)
            fem_sets_join(parts, s, surfaces[s].parent);
    }
    fem_free(near.items);
    fem_bvh_free(&tree);
    fem_free(boxes);
    *part_count = fem_sets_number(parts, count);
    return parts;
}

static void join_surfaces(fem_repaired_surface *repaired, fem_closed_surfaces *meshes,
                          const closed_surface *surfaces, const uint32_t *parts)
{
    fem_groups by_part = fem_groups_by_label(parts, meshes->count, repaired->part_count);
    fem_builder out = {0};
    fem_indices triangle_parts = {0};
    repaired->self_intersecting = FEM_NEW(bool, repaired->part_count);
    for (size_t i = 0; i < meshes->count; i++) {
        uint32_t s = by_part.members[i];
        fem_triangles *mesh = &meshes->items[s];
        if (fem_triangles_closed(mesh))
            fem_split_nonmanifold_vertices(mesh);
        else
            repaired->self_intersecting[parts[s]] = true;
        repaired->self_intersecting[parts[s]] |= surfaces[s].intersects;
        bool backwards = (surfaces[s].volume < 0) != surfaces[s].cavity;
        repaired->was_flipped |= backwards;
        for (size_t t = 0; t < mesh->triangle_count; t++) {
            if (backwards)
                fem_triangle_flip(mesh->triangles[t]);
            FEM_PUSH(triangle_parts, parts[s]);
        }
        fem_builder_append(&out, mesh);
    }
    repaired->surfaces = fem_builder_mesh(&out);
    repaired->triangle_parts = triangle_parts.items;
    fem_groups_free(&by_part);
}

static void report(fem_text *notes, const fem_repaired_surface *repaired,
                   const closed_surface *surfaces, size_t count)
{
    size_t cavities = 0, flipped = 0;
    for (size_t s = 0; s < count; s++) {
        cavities += surfaces[s].cavity;
        flipped += !surfaces[s].cavity && surfaces[s].volume < 0;
    }
    if (flipped > 0)
        fem_text_add(notes, "turned %zu inside-out shell%s\n", flipped, fem_plural(flipped));
    if (cavities > 0)
        fem_text_add(notes, "left %zu %s empty\n", cavities, cavities == 1 ? "cavity" : "cavities");
    if (fem_repaired_self_intersects(repaired))
        fem_text_add(notes, "joined surfaces that overlap or touch\n");
    if (repaired->part_count > 1)
        fem_text_add(notes, "found %zu separate parts\n", repaired->part_count);
}

void fem_nest_surfaces(fem_repaired_surface *repaired, fem_closed_surfaces *meshes, fem_text *notes)
{
    closed_surface *surfaces = FEM_NEW(closed_surface, meshes->count);
    fem_aabb bounds = fem_aabb_empty();
    for (size_t s = 0; s < meshes->count; s++) {
        surfaces[s] = (closed_surface){.bvh = fem_triangle_bvh_build(meshes->items[s]),
                                       .volume = fem_triangles_volume(&meshes->items[s]),
                                       .parent = FEM_NONE};
        bounds = fem_aabb_union(bounds, box_of(&surfaces[s], 0));
    }
    double touch = TOUCH * fem_aabb_diagonal(bounds);
    uint32_t *parts = find_parts(surfaces, meshes->count, touch, &repaired->part_count);
    for (size_t s = 0; s < meshes->count; s++) {
        surfaces[s].intersects |=
            fraction_inside(&surfaces[s], &surfaces[s], touch) > MAX_SELF_OVERLAP;
        fem_triangle_bvh_free(&surfaces[s].bvh);
    }
    join_surfaces(repaired, meshes, surfaces, parts);
    report(notes, repaired, surfaces, meshes->count);
    fem_free(parts);
    fem_free(surfaces);
}
