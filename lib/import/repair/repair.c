#include "import/repair/repair.h"

#include "geometry/half_edge.h"
#include "geometry/triangle_bvh.h"
#include "import/repair/patches.h"
#include "import/repair/resurface.h"

/* A patch is a closed surface with holes if its caps are at most this share of its own area: a half
 * sphere has 0.5, and a flat sheet 1. */
static const double MAX_CAP_AREA = 0.55;
static const double FLAT = 1e-8;  /* volume over area^1.5, under which a surface encloses nothing */
static const double FLUSH = 1e-3; /* of the model's size: a sheet this near a surface lies on it */
static const double MAX_SHEET_AREA = 0.1; /* share of the area; with more, the model is a soup */
static const double MIN_DEPTH = 0.2;      /* in steps: volume over area, for a soup to be a solid */
static const double MIN_STEPS = 12;       /* across a part that is resurfaced */

typedef struct {
    fem_closed_surfaces closed, capped;
    fem_builder open;   /* the patches with holes, as they were */
    fem_builder sheets; /* those of them that cannot be capped */
    size_t holes;
} patch_classes;

static void free_surfaces(fem_closed_surfaces *surfaces)
{
    for (size_t i = 0; i < surfaces->count; i++)
        fem_triangles_free(&surfaces->items[i]);
    fem_free(surfaces->items);
    *surfaces = (fem_closed_surfaces){0};
}

static void classify_patch(patch_classes *s, const fem_triangles *view)
{
    fem_triangles patch = fem_triangles_extract(view), closed = fem_triangles_copy(&patch);
    size_t holes = fem_cap_holes(&closed);
    double area = fem_triangles_area(&patch);
    if (holes > 0)
        fem_builder_append(&s->open, &patch);
    if (fem_triangles_area(&closed) > (1 + MAX_CAP_AREA) * area ||
        !(fabs(fem_triangles_volume(&closed)) > FLAT * area * sqrt(area))) {
        fem_builder_append(&s->sheets, &patch);
        fem_triangles_free(&closed);
    } else {
        fem_closed_surfaces *list = holes > 0 ? &s->capped : &s->closed;
        FEM_PUSH(*list, closed);
        s->holes += holes;
    }
    fem_triangles_free(&patch);
}

/* The triangles of the sheets that lie neither in nor on a closed surface. */
static fem_triangles find_sheets(const patch_classes *s, double flush)
{
    fem_triangles sheets = fem_builder_mesh(&s->sheets);
    if (sheets.triangle_count == 0)
        return (fem_triangles){0};
    fem_builder surfaces = {0};
    for (size_t i = 0; i < s->closed.count; i++)
        fem_builder_append(&surfaces, &s->closed.items[i]);
    for (size_t i = 0; i < s->capped.count; i++)
        fem_builder_append(&surfaces, &s->capped.items[i]);
    fem_triangle_bvh bvh = fem_triangle_bvh_build(fem_builder_mesh(&surfaces));
    fem_triangles outside = fem_triangles_copy(&sheets);
    outside.triangle_count = 0;
    for (size_t t = 0; t < sheets.triangle_count; t++) {
        fem_vec3 centre = fem_triangle_centre(&sheets, t);
        if (fem_closest_point(&bvh, centre, flush).triangle == FEM_NONE &&
            !fem_winding_number_exact(&bvh, centre))
            memcpy(outside.triangles[outside.triangle_count++], sheets.triangles[t],
                   sizeof *outside.triangles);
    }
    fem_triangles_drop_unused(&outside);
    fem_triangle_bvh_free(&bvh);
    fem_builder_free(&surfaces);
    return outside;
}

/* Replaces the capped patches by the winding-number isosurface of all open ones, if it has
 * volume. */
static bool resurface_open(patch_classes *s)
{
    fem_triangles soup = fem_builder_mesh(&s->open);
    if (soup.triangle_count == 0)
        return false;
    double step = fem_resurface_step(&soup);
    fem_triangles isosurface = fem_resurface_soup(&soup, step);
    bool encloses =
        fem_triangles_volume(&isosurface) > MIN_DEPTH * step * fem_triangles_area(&soup);
    if (encloses) {
        fem_sharpen(&isosurface, &soup, step);
        fem_text ignored = {0};
        fem_patches patches = fem_patches_find(&isosurface, &ignored);
        patch_classes made = {0};
        for (size_t p = 0; p < patches.count; p++) {
            fem_triangles view = fem_patch(&patches, p);
            if (fabs(fem_triangles_volume(&view)) > 8 * step * step * step) /* not a speck */
                classify_patch(&made, &view);
        }
        free_surfaces(&s->capped);
        s->capped = made.capped;
        for (size_t i = 0; i < made.closed.count; i++)
            FEM_PUSH(s->capped, made.closed.items[i]);
        fem_free(made.closed.items);
        fem_builder_free(&made.open);
        fem_builder_free(&made.sheets);
        fem_patches_free(&patches);
        fem_free(ignored.items);
    }
    fem_triangles_free(&isosurface);
    return encloses;
}

static void close_patches(patch_classes *s, fem_triangles *outside, const fem_patches *patches,
                          fem_text *notes)
{
    const fem_triangles *mesh = &patches->mesh;
    double flush = FLUSH * fem_aabb_diagonal(fem_aabb_of(mesh->positions, mesh->vertex_count));
    for (size_t p = 0; p < patches->count; p++) {
        fem_triangles view = fem_patch(patches, p);
        classify_patch(s, &view);
    }
    *outside = find_sheets(s, flush);
    if (fem_triangles_area(outside) > MAX_SHEET_AREA * fem_triangles_area(mesh) &&
        resurface_open(s)) {
        fem_text_add(notes, "the surface is in loose patches: took the volume that they enclose\n");
        fem_triangles open = fem_builder_mesh(&s->open);
        fem_builder_free(&s->sheets);
        fem_builder_append(&s->sheets, &open);
        fem_triangles_free(outside);
        *outside = find_sheets(s, fem_max(flush, fem_resurface_step(&open)));
    } else if (s->holes > 0) {
        fem_text_add(notes, "closed %zu hole%s\n", s->holes, fem_plural(s->holes));
    }
}

fem_status fem_repair_surface(fem_repaired_surface *repaired, const fem_triangles *model,
                              fem_text *notes, fem_error *err)
{
    *repaired = (fem_repaired_surface){0};
    fem_patches patches = fem_patches_find(model, notes);
    patch_classes s = {0};
    close_patches(&s, &repaired->sheets, &patches, notes);
    repaired->has_holes = s.open.corners.count > 0;
    repaired->was_flipped = patches.flipped > 0;
    for (size_t i = 0; i < s.capped.count; i++)
        FEM_PUSH(s.closed, s.capped.items[i]);
    if (s.closed.count > 0)
        fem_nest_surfaces(repaired, &s.closed, notes);
    fem_free(s.capped.items);
    free_surfaces(&s.closed);
    fem_builder_free(&s.open);
    fem_builder_free(&s.sheets);
    fem_patches_free(&patches);
    if (repaired->part_count == 0)
        return fem_fail(err, FEM_BAD_INPUT,
                        "the surface encloses no volume: make it a shell with mesh2shell, or an "
                        "obstacle with mesh2rigid --fixed");
    if (repaired->sheets.triangle_count > 0)
        fem_text_add(notes, "%zu triangle%s in fins or sheets will have no mass and no contact\n",
                     repaired->sheets.triangle_count, fem_plural(repaired->sheets.triangle_count));
    return FEM_OK;
}

void fem_repaired_surface_free(fem_repaired_surface *repaired)
{
    fem_triangles_free(&repaired->surfaces);
    fem_triangles_free(&repaired->sheets);
    fem_free(repaired->triangle_parts);
    fem_free(repaired->self_intersecting);
    *repaired = (fem_repaired_surface){0};
}

bool fem_repaired_self_intersects(const fem_repaired_surface *repaired)
{
    return memchr(repaired->self_intersecting, true, repaired->part_count) != NULL;
}

double fem_repaired_max_volume(const fem_repaired_surface *repaired)
{
    fem_vec3 size =
        fem_aabb_size(fem_aabb_of(repaired->surfaces.positions, repaired->surfaces.vertex_count));
    return fem_min(fem_triangles_volume(&repaired->surfaces), size.x * size.y * size.z);
}

bool *fem_repaired_find_inward(const fem_repaired_surface *repaired, const fem_triangles *model)
{
    bool *inward = FEM_NEW(bool, model->triangle_count);
    if (!repaired->was_flipped)
        return inward;
    fem_triangle_bvh surfaces = fem_triangle_bvh_build(repaired->surfaces);
    double flush = FLUSH * fem_aabb_diagonal(surfaces.tree.nodes[0].box);
    for (size_t t = 0; t < model->triangle_count; t++) {
        fem_hit hit = fem_closest_point(&surfaces, fem_triangle_centre(model, t), flush);
        inward[t] = hit.triangle != FEM_NONE &&
                    fem_dot(fem_triangle_area(model, t),
                            fem_triangle_area(&repaired->surfaces, hit.triangle)) < 0;
    }
    fem_triangle_bvh_free(&surfaces);
    return inward;
}

fem_triangles fem_repaired_next_part(const fem_repaired_surface *repaired, size_t *first)
{
    fem_triangles view = repaired->surfaces;
    size_t start = *first;
    while (*first < view.triangle_count &&
           repaired->triangle_parts[*first] == repaired->triangle_parts[start])
        ++*first;
    view.triangles += start;
    view.triangle_count = *first - start;
    return view;
}

fem_triangles fem_repaired_boundary(const fem_repaired_surface *repaired)
{
    if (!fem_repaired_self_intersects(repaired))
        return fem_triangles_copy(&repaired->surfaces);
    double step = fem_resurface_step(&repaired->surfaces);
    fem_builder out = {0};
    for (size_t p = 0, first = 0; p < repaired->part_count; p++) {
        fem_triangles view = fem_repaired_next_part(repaired, &first),
                      part = fem_triangles_extract(&view);
        if (repaired->self_intersecting[p]) {
            double size = fem_aabb_diagonal(fem_aabb_of(part.positions, part.vertex_count));
            fem_triangles_free(&part);
            part = fem_resurface(&view, fem_min(step, size / MIN_STEPS));
            fem_sharpen(&part, &view, fem_min(step, size / MIN_STEPS));
        }
        fem_builder_append(&out, &part);
        fem_triangles_free(&part);
    }
    return fem_builder_mesh(&out);
}
