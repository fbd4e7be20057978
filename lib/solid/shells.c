#include "solid/shells.h"

#include "geometry/hierarchy.h"
#include "solid/patches.h"
#include "solid/sides.h"

static const double TOUCH = 2e-6;  /* of the model's size: a narrower gap is rounding */
static const double BURIED = 0.01; /* share of a shell's area that may lie within that shell */
enum { SAMPLES = 600 };

typedef struct {
    fem_hierarchy hierarchy;
    double volume;   /* as it faced when it came */
    uint32_t parent; /* the smallest shell round it, or FEM_NONE */
    bool tangled, cavity;
} shell;

static fem_box box_of(const shell *s, double margin)
{
    fem_box box = s->hierarchy.tree.nodes[0].box;
    fem_vec3 pad = fem_vec(margin, margin, margin);
    return (fem_box){fem_sub(box.low, pad), fem_add(box.high, pad)};
}

static bool edges_reach(const shell *a, const shell *b, double touch)
{
    const fem_triangles *mesh = &a->hierarchy.mesh;
    fem_indices near = {0};
    fem_tree_overlaps(&a->hierarchy.tree, box_of(b, touch), &near);
    bool reached = false;
    for (size_t i = 0; i < 3 * near.count && !reached; i++) {
        uint32_t side = 3 * near.items[i / 3] + (uint32_t)(i % 3);
        if (fem_side_start(mesh, side) > fem_side_end(mesh, side))
            continue;
        fem_vec3 from = mesh->positions[fem_side_start(mesh, side)];
        fem_vec3 edge = fem_sub(mesh->positions[fem_side_end(mesh, side)], from);
        reached = fem_hierarchy_ray(&b->hierarchy, fem_add_scaled(from, -touch, fem_unit(edge)),
                                    fem_unit(edge), fem_length(edge) + 2 * touch)
                      .triangle != FEM_NONE;
    }
    free(near.items);
    return reached;
}

/* The share of a shell's area that is inside another shell, judged `offset` in front of it. */
static double share_within(const shell *a, const shell *b, double offset)
{
    const fem_triangles *mesh = &a->hierarchy.mesh;
    double spacing = fem_triangles_area(mesh) / SAMPLES, passed = 0, within = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        fem_vec3 area = fem_triangle_area(mesh, t);
        double samples = floor((passed + fem_length(area)) / spacing) - floor(passed / spacing);
        passed += fem_length(area);
        if (samples > 0 &&
            fem_hierarchy_crossings(&b->hierarchy, fem_add_scaled(fem_triangle_centre(mesh, t),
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
        nested = fem_hierarchy_crossings(&b->hierarchy, a->hierarchy.mesh.positions[0]);
    if (nested && (a->parent == FEM_NONE || fabs(b->volume) < fabs(shells[a->parent].volume)))
        a->parent = larger;
    a->tangled |= meet;
    return meet;
}

/* Returns the part of each shell; free() it. */
static uint32_t *find_parts(shell *shells, size_t count, double touch, size_t *part_count)
{
    fem_box *boxes = FEM_NEW(fem_box, count);
    for (size_t i = 0; i < count; i++)
        boxes[i] = box_of(&shells[i], touch);
    fem_tree tree = fem_tree_build(boxes, count);
    uint32_t *parts = fem_sets_new(count);
    fem_indices near = {0};
    for (uint32_t a = 0; a < count; a++) {
        fem_tree_overlaps(&tree, boxes[a], &near);
        for (size_t i = 0; i < near.count; i++) {
            uint32_t b = near.items[i];
            double excess = fabs(shells[b].volume) - fabs(shells[a].volume);
            if ((excess > 0 || (excess == 0 && b < a)) && fem_box_overlap(boxes[a], boxes[b]) &&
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
    free(near.items);
    fem_tree_free(&tree);
    free(boxes);
    *part_count = fem_sets_number(parts, count);
    return parts;
}

static void join_shells(fem_solid *solid, fem_shells *meshes, const shell *shells,
                        const uint32_t *parts)
{
    fem_groups by_part = fem_groups_by_label(parts, meshes->count, solid->part_count);
    fem_builder out = {0};
    fem_indices triangle_parts = {0};
    solid->tangled = FEM_NEW(bool, solid->part_count);
    for (size_t i = 0; i < meshes->count; i++) {
        uint32_t s = by_part.members[i];
        fem_triangles *mesh = &meshes->items[s];
        if (fem_triangles_closed(mesh))
            fem_split_pinches(mesh);
        else
            solid->tangled[parts[s]] = true;
        solid->tangled[parts[s]] |= shells[s].tangled;
        bool backwards = (shells[s].volume < 0) != shells[s].cavity;
        solid->was_turned |= backwards;
        for (size_t t = 0; t < mesh->triangle_count; t++) {
            if (backwards)
                fem_triangle_flip(mesh->triangles[t]);
            FEM_PUSH(triangle_parts, parts[s]);
        }
        fem_builder_append(&out, mesh);
    }
    solid->shells = fem_builder_mesh(&out);
    solid->triangle_parts = triangle_parts.items;
    fem_groups_free(&by_part);
}

static void report(fem_text *notes, const fem_solid *solid, const shell *shells, size_t count)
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
    if (fem_solid_is_tangled(solid))
        fem_text_add(notes, "joined surfaces that overlap or touch\n");
    if (solid->part_count > 1)
        fem_text_add(notes, "found %zu separate parts\n", solid->part_count);
}

void fem_shells_arrange(fem_solid *solid, fem_shells *meshes, fem_text *notes)
{
    shell *shells = FEM_NEW(shell, meshes->count);
    fem_box bounds = fem_box_empty();
    for (size_t s = 0; s < meshes->count; s++) {
        shells[s] = (shell){.hierarchy = fem_hierarchy_build(meshes->items[s]),
                            .volume = fem_triangles_volume(&meshes->items[s]),
                            .parent = FEM_NONE};
        bounds = fem_box_join(bounds, box_of(&shells[s], 0));
    }
    double touch = TOUCH * fem_length(fem_box_size(bounds));
    uint32_t *parts = find_parts(shells, meshes->count, touch, &solid->part_count);
    for (size_t s = 0; s < meshes->count; s++) {
        shells[s].tangled |= share_within(&shells[s], &shells[s], touch) > BURIED;
        fem_hierarchy_free(&shells[s].hierarchy);
    }
    join_shells(solid, meshes, shells, parts);
    report(notes, solid, shells, meshes->count);
    free(parts);
    free(shells);
}
