#include "import/repair/nesting.h"

#include "geometry/half_edge.h"
#include "geometry/triangle_bvh.h"
#include "import/repair/patches.h"

static const double TOUCH = 2e-6;  /* of the model's size: a narrower gap is rounding */
static const double BURIED = 0.01; /* share of a shell's area that may lie within that shell */
enum { SAMPLES = 600 };

typedef struct {
    fem_triangle_bvh bvh;
    double volume;   /* as it faced when it came */
    uint32_t parent; /* the smallest shell round it, or FEM_NONE */
    bool tangled, cavity;
} shell;

static fem_aabb box_of(const shell *s, double margin)
{
    fem_aabb box = s->bvh.tree.nodes[0].box;
    fem_vec3 pad = fem_vec(margin, margin, margin);
    return (fem_aabb){fem_sub(box.low, pad), fem_add(box.high, pad)};
}

static bool edges_reach(const shell *a, const shell *b, double touch)
{
    const fem_triangles *mesh = &a->bvh.mesh;
    fem_indices near = {0};
    fem_bvh_overlaps(&a->bvh.tree, box_of(b, touch), &near);
    bool reached = false;
    for (size_t i = 0; i < 3 * near.count && !reached; i++) {
        uint32_t side = 3 * near.items[i / 3] + (uint32_t)(i % 3);
        if (fem_half_edge_start(mesh, side) > fem_half_edge_end(mesh, side))
            continue;
        fem_vec3 from = mesh->positions[fem_half_edge_start(mesh, side)];
        fem_vec3 edge = fem_sub(mesh->positions[fem_half_edge_end(mesh, side)], from);
        reached = fem_ray_cast(&b->bvh, fem_add_scaled(from, -touch, fem_unit(edge)),
                               fem_unit(edge), fem_length(edge) + 2 * touch)
                      .triangle != FEM_NONE;
    }
    fem_free(near.items);
    return reached;
}

/* The share of a shell's area that is inside another shell, judged `offset` in front of it. */
static double share_within(const shell *a, const shell *b, double offset)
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

/* Notes whether the smaller shell lies within the larger, and returns whether they meet. */
static bool relate(shell *shells, uint32_t smaller, uint32_t larger, double touch)
{
    shell *a = &shells[smaller], *b = &shells[larger];
    bool meet = edges_reach(a, b, touch) || edges_reach(b, a, touch), nested;
    if (meet) /* a cavity that grazes the outside is known only by facing the other way */
        nested = a->volume * b->volume < 0 && share_within(a, b, -touch) > 0.9;
    else
        nested = fem_winding_number_exact(&b->bvh, a->bvh.mesh.positions[0]);
    if (nested && (a->parent == FEM_NONE || fabs(b->volume) < fabs(shells[a->parent].volume)))
        a->parent = larger;
    a->tangled |= meet;
    return meet;
}

/* Returns the part of each shell; fem_free() it. */
static uint32_t *find_parts(shell *shells, size_t count, double touch, size_t *part_count)
{
    fem_aabb *boxes = FEM_NEW(fem_aabb, count);
    for (size_t i = 0; i < count; i++)
        boxes[i] = box_of(&shells[i], touch);
    fem_bvh tree = fem_bvh_build(boxes, count);
    uint32_t *parts = fem_sets_new(count);
    fem_indices near = {0};
    for (uint32_t a = 0; a < count; a++) {
        fem_bvh_overlaps(&tree, boxes[a], &near);
        for (size_t i = 0; i < near.count; i++) {
            uint32_t b = near.items[i];
            double excess = fabs(shells[b].volume) - fabs(shells[a].volume);
            if ((excess > 0 || (excess == 0 && b < a)) && fem_aabb_overlap(boxes[a], boxes[b]) &&
                relate(shells, a, b, touch))
                fem_sets_join(parts, a, b);
        }
    }
    for (uint32_t s = 0; s < count; s++) {
        for (uint32_t up = shells[s].parent; up != FEM_NONE; up = shells[up].parent)
            shells[s].cavity = !shells[s].cavity;
        if (shells[s].cavity)
            fem_sets_join(parts, s, shells[s].parent);
    }
    fem_free(near.items);
    fem_bvh_free(&tree);
    fem_free(boxes);
    *part_count = fem_sets_number(parts, count);
    return parts;
}

static void join_shells(fem_repaired_surface *solid, fem_closed_surfaces *meshes,
                        const shell *shells, const uint32_t *parts)
{
    fem_groups by_part = fem_groups_by_label(parts, meshes->count, solid->part_count);
    fem_builder out = {0};
    fem_indices triangle_parts = {0};
    solid->self_intersecting = FEM_NEW(bool, solid->part_count);
    for (size_t i = 0; i < meshes->count; i++) {
        uint32_t s = by_part.members[i];
        fem_triangles *mesh = &meshes->items[s];
        if (fem_triangles_closed(mesh))
            fem_split_nonmanifold_vertices(mesh);
        else
            solid->self_intersecting[parts[s]] = true;
        solid->self_intersecting[parts[s]] |= shells[s].tangled;
        bool backwards = (shells[s].volume < 0) != shells[s].cavity;
        solid->was_flipped |= backwards;
        for (size_t t = 0; t < mesh->triangle_count; t++) {
            if (backwards)
                fem_triangle_flip(mesh->triangles[t]);
            FEM_PUSH(triangle_parts, parts[s]);
        }
        fem_builder_append(&out, mesh);
    }
    solid->surfaces = fem_builder_mesh(&out);
    solid->triangle_parts = triangle_parts.items;
    fem_groups_free(&by_part);
}

static void report(fem_text *notes, const fem_repaired_surface *solid, const shell *shells,
                   size_t count)
{
    size_t cavities = 0, turned = 0;
    for (size_t s = 0; s < count; s++) {
        cavities += shells[s].cavity;
        turned += !shells[s].cavity && shells[s].volume < 0;
    }
    if (turned > 0)
        fem_text_add(notes, "turned %zu inside-out shell%s\n", turned, fem_plural(turned));
    if (cavities > 0)
        fem_text_add(notes, "left %zu %s empty\n", cavities, cavities == 1 ? "cavity" : "cavities");
    if (fem_repaired_self_intersects(solid))
        fem_text_add(notes, "joined surfaces that overlap or touch\n");
    if (solid->part_count > 1)
        fem_text_add(notes, "found %zu separate parts\n", solid->part_count);
}

void fem_nest_surfaces(fem_repaired_surface *solid, fem_closed_surfaces *meshes, fem_text *notes)
{
    shell *shells = FEM_NEW(shell, meshes->count);
    fem_aabb bounds = fem_aabb_empty();
    for (size_t s = 0; s < meshes->count; s++) {
        shells[s] = (shell){.bvh = fem_triangle_bvh_build(meshes->items[s]),
                            .volume = fem_triangles_volume(&meshes->items[s]),
                            .parent = FEM_NONE};
        bounds = fem_aabb_union(bounds, box_of(&shells[s], 0));
    }
    double touch = TOUCH * fem_length(fem_aabb_size(bounds));
    uint32_t *parts = find_parts(shells, meshes->count, touch, &solid->part_count);
    for (size_t s = 0; s < meshes->count; s++) {
        shells[s].tangled |= share_within(&shells[s], &shells[s], touch) > BURIED;
        fem_triangle_bvh_free(&shells[s].bvh);
    }
    join_shells(solid, meshes, shells, parts);
    report(notes, solid, shells, meshes->count);
    fem_free(parts);
    fem_free(shells);
}
