#include "import/repair/repair.h"

#include "geometry/half_edge.h"
#include "geometry/triangle_bvh.h"
#include "import/repair/nesting.h"
#include "import/repair/patches.h"
#include "import/repair/resurface.h"

/* A patch is a shell with holes if its caps are at most this share of its own area: a half sphere
 * has 0.5, and a flat sheet 1. */
static const double LARGEST_CAPS = 0.55;
static const double FLAT = 1e-8;  /* volume over area^1.5, under which a shell encloses nothing */
static const double FLUSH = 1e-3; /* of the model's size: a sheet this near a shell lies on it */
static const double MOST_LOOSE = 0.1;  /* share of the area; with more, the model is a soup */
static const double LEAST_DEPTH = 0.2; /* in steps: volume over area, for a soup to be a solid */
static const double FEWEST_STEPS = 12; /* across a part that is surfaced anew */

typedef struct {
    fem_closed_surfaces closed, capped;
    fem_builder open;   /* the patches with holes, as they were */
    fem_builder sheets; /* those of them that cannot be capped */
    size_t holes;
} sorting;

static void free_shells(fem_closed_surfaces *shells)
{
    for (size_t i = 0; i < shells->count; i++)
        fem_triangles_free(&shells->items[i]);
    fem_free(shells->items);
    *shells = (fem_closed_surfaces){0};
}

static void sort_patch(sorting *s, const fem_triangles *view)
{
    fem_triangles patch = fem_triangles_extract(view), shell = fem_triangles_copy(&patch);
    size_t holes = fem_cap_holes(&shell);
    double area = fem_triangles_area(&patch);
    if (holes > 0)
        fem_builder_append(&s->open, &patch);
    if (fem_triangles_area(&shell) > (1 + LARGEST_CAPS) * area ||
        !(fabs(fem_triangles_volume(&shell)) > FLAT * area * sqrt(area))) {
        fem_builder_append(&s->sheets, &patch);
        fem_triangles_free(&shell);
    } else {
        fem_closed_surfaces *list = holes > 0 ? &s->capped : &s->closed;
        FEM_PUSH(*list, shell);
        s->holes += holes;
    }
    fem_triangles_free(&patch);
}

/* The triangles of the sheets that lie neither in nor on a shell. */
static fem_triangles find_loose(const sorting *s, double flush)
{
    fem_triangles sheets = fem_builder_mesh(&s->sheets);
    if (sheets.triangle_count == 0)
        return (fem_triangles){0};
    fem_builder shells = {0};
    for (size_t i = 0; i < s->closed.count; i++)
        fem_builder_append(&shells, &s->closed.items[i]);
    for (size_t i = 0; i < s->capped.count; i++)
        fem_builder_append(&shells, &s->capped.items[i]);
    fem_triangle_bvh bvh = fem_triangle_bvh_build(fem_builder_mesh(&shells));
    fem_triangles loose = fem_triangles_copy(&sheets);
    loose.triangle_count = 0;
    for (size_t t = 0; t < sheets.triangle_count; t++) {
        fem_vec3 centre = fem_triangle_centre(&sheets, t);
        if (fem_closest_point(&bvh, centre, flush).triangle == FEM_NONE &&
            !fem_winding_number_exact(&bvh, centre))
            memcpy(loose.triangles[loose.triangle_count++], sheets.triangles[t],
                   sizeof *loose.triangles);
    }
    fem_triangles_drop_unused(&loose);
    fem_triangle_bvh_free(&bvh);
    fem_builder_free(&shells);
    return loose;
}

/* Replaces the capped patches by the surface of what all the open ones wind round, if anything. */
static bool wrap_soup(sorting *s)
{
    fem_triangles soup = fem_builder_mesh(&s->open);
    if (soup.triangle_count == 0)
        return false;
    double step = fem_resurface_step(&soup);
    fem_triangles wrapped = fem_resurface_soup(&soup, step);
    bool encloses = fem_triangles_volume(&wrapped) > LEAST_DEPTH * step * fem_triangles_area(&soup);
    if (encloses) {
        fem_sharpen(&wrapped, &soup, step);
        fem_text ignored = {0};
        fem_patches patches = fem_patches_find(&wrapped, &ignored);
        sorting made = {0};
        for (size_t p = 0; p < patches.count; p++) {
            fem_triangles view = fem_patch(&patches, p);
            if (fabs(fem_triangles_volume(&view)) > 8 * step * step * step) /* not a speck */
                sort_patch(&made, &view);
        }
        free_shells(&s->capped);
        s->capped = made.capped;
        for (size_t i = 0; i < made.closed.count; i++)
            FEM_PUSH(s->capped, made.closed.items[i]);
        fem_free(made.closed.items);
        fem_builder_free(&made.open);
        fem_builder_free(&made.sheets);
        fem_patches_free(&patches);
        fem_free(ignored.items);
    }
    fem_triangles_free(&wrapped);
    return encloses;
}

static void close_patches(sorting *s, fem_triangles *loose, const fem_patches *patches,
                          fem_text *notes)
{
    const fem_triangles *mesh = &patches->mesh;
    double flush =
        FLUSH * fem_length(fem_aabb_size(fem_aabb_of(mesh->positions, mesh->vertex_count)));
    for (size_t p = 0; p < patches->count; p++) {
        fem_triangles view = fem_patch(patches, p);
        sort_patch(s, &view);
    }
    *loose = find_loose(s, flush);
    if (fem_triangles_area(loose) > MOST_LOOSE * fem_triangles_area(mesh) && wrap_soup(s)) {
        fem_text_add(notes, "the surface is in loose patches: took the volume that they enclose\n");
        fem_triangles open = fem_builder_mesh(&s->open);
        fem_builder_free(&s->sheets);
        fem_builder_append(&s->sheets, &open);
        fem_triangles_free(loose);
        *loose = find_loose(s, fem_max(flush, fem_resurface_step(&open)));
    } else if (s->holes > 0) {
        fem_text_add(notes, "closed %zu hole%s\n", s->holes, fem_plural(s->holes));
    }
}

fem_status fem_repair_surface(fem_repaired_surface *solid, const fem_triangles *model,
                              fem_text *notes, fem_error *err)
{
    *solid = (fem_repaired_surface){0};
    fem_patches patches = fem_patches_find(model, notes);
    sorting s = {0};
    close_patches(&s, &solid->sheets, &patches, notes);
    solid->has_holes = s.open.corners.count > 0;
    solid->was_flipped = patches.flipped > 0;
    for (size_t i = 0; i < s.capped.count; i++)
        FEM_PUSH(s.closed, s.capped.items[i]);
    if (s.closed.count > 0)
        fem_nest_surfaces(solid, &s.closed, notes);
    fem_free(s.capped.items);
    free_shells(&s.closed);
    fem_builder_free(&s.open);
    fem_builder_free(&s.sheets);
    fem_patches_free(&patches);
    if (solid->part_count == 0)
        return fem_fail(err, FEM_BAD_INPUT,
                        "the surface encloses no volume: make it a shell with mesh2shell, or an "
                        "obstacle with mesh2rigid --fixed");
    if (solid->sheets.triangle_count > 0)
        fem_text_add(notes, "%zu triangle%s in fins or sheets will have no mass and no contact\n",
                     solid->sheets.triangle_count, fem_plural(solid->sheets.triangle_count));
    return FEM_OK;
}

void fem_repaired_surface_free(fem_repaired_surface *solid)
{
    fem_triangles_free(&solid->surfaces);
    fem_triangles_free(&solid->sheets);
    fem_free(solid->triangle_parts);
    fem_free(solid->self_intersecting);
    *solid = (fem_repaired_surface){0};
}

bool fem_repaired_self_intersects(const fem_repaired_surface *solid)
{
    return memchr(solid->self_intersecting, true, solid->part_count) != NULL;
}

double fem_repaired_max_volume(const fem_repaired_surface *solid)
{
    fem_vec3 size =
        fem_aabb_size(fem_aabb_of(solid->surfaces.positions, solid->surfaces.vertex_count));
    return fem_min(fem_triangles_volume(&solid->surfaces), size.x * size.y * size.z);
}

bool *fem_repaired_find_inward(const fem_repaired_surface *solid, const fem_triangles *model)
{
    bool *inward = FEM_NEW(bool, model->triangle_count);
    if (!solid->was_flipped)
        return inward;
    fem_triangle_bvh shells = fem_triangle_bvh_build(solid->surfaces);
    double flush = FLUSH * fem_length(fem_aabb_size(shells.tree.nodes[0].box));
    for (size_t t = 0; t < model->triangle_count; t++) {
        fem_hit hit = fem_closest_point(&shells, fem_triangle_centre(model, t), flush);
        inward[t] = hit.triangle != FEM_NONE &&
                    fem_dot(fem_triangle_area(model, t),
                            fem_triangle_area(&solid->surfaces, hit.triangle)) < 0;
    }
    fem_triangle_bvh_free(&shells);
    return inward;
}

fem_triangles fem_repaired_next_part(const fem_repaired_surface *solid, size_t *first)
{
    fem_triangles view = solid->surfaces;
    size_t start = *first;
    while (*first < view.triangle_count &&
           solid->triangle_parts[*first] == solid->triangle_parts[start])
        ++*first;
    view.triangles += start;
    view.triangle_count = *first - start;
    return view;
}

fem_triangles fem_repaired_boundary(const fem_repaired_surface *solid)
{
    if (!fem_repaired_self_intersects(solid))
        return fem_triangles_copy(&solid->surfaces);
    double step = fem_resurface_step(&solid->surfaces);
    fem_builder out = {0};
    for (size_t p = 0, first = 0; p < solid->part_count; p++) {
        fem_triangles view = fem_repaired_next_part(solid, &first),
                      part = fem_triangles_extract(&view);
        if (solid->self_intersecting[p]) {
            double size = fem_length(fem_aabb_size(fem_aabb_of(part.positions, part.vertex_count)));
            fem_triangles_free(&part);
            part = fem_resurface(&view, fem_min(step, size / FEWEST_STEPS));
            fem_sharpen(&part, &view, fem_min(step, size / FEWEST_STEPS));
        }
        fem_builder_append(&out, &part);
        fem_triangles_free(&part);
    }
    return fem_builder_mesh(&out);
}
