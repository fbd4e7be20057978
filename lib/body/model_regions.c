#include "body/model_regions.h"

#include "base/rotation.h"
#include "body/animation.h"
#include "body/shell.h"
#include "body/shell_adjacency.h"
#include "geometry/triangle_bvh.h"
#include "geometry/weld.h"

#include <fnmatch.h>
#include <string.h>

static const double END_SHARE = 0.01; /* of the height: that of `top` and `bottom` */
static const double LAYER = 0.55;     /* the depth of the tets under a surface, in their spacing */
static const double RIM_COSINE = 0.5; /* between a solid's rim and its thinnest direction */

static void find_end(fem_region *region, fem_aabb bounds)
{
    double depth = END_SHARE * fem_aabb_size(bounds).y;
    region->kind = FEM_REGION_BOX;
    region->box = fem_aabb_padded(bounds, fem_aabb_diagonal(bounds));
    if (strcmp(region->text, "top") == 0)
        region->box.low.y = bounds.high.y - depth;
    else
        region->box.high.y = bounds.low.y + depth;
    region->centre = fem_aabb_centre(region->box);
}

static fem_status choose_named(bool *chosen, const fem_surface *surface, const char *text,
                               fem_error *err)
{
    bool by_node = strncmp(text, "node:", strlen("node:")) == 0, any = false;
    const char *name = strchr(text, ':') + 1;
    char(*names)[FEM_NAME_SIZE] = by_node ? surface->part_names : surface->material_names;
    const uint32_t *owners = by_node ? surface->triangle_parts : surface->triangle_materials;
    size_t count = by_node ? surface->part_count : surface->material_count;
    bool *matches = FEM_NEW(bool, count);
    for (size_t i = 0; i < count; i++)
        matches[i] = strcmp(name, names[i]) == 0 || fnmatch(name, names[i], 0) == 0;
    for (size_t t = 0; owners && t < surface->triangle_count; t++)
        any |= chosen[t] = matches[owners[t]];
    fem_free(matches);
    return any ? FEM_OK : fem_name_missing(by_node ? "node" : "material", name, names, count, err);
}

/* A plate faces mostly one way, and its rim is what does not. */
static void choose_rim(bool *chosen, const fem_triangles *mesh)
{
    fem_mat3 facing = {0}, axes;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        fem_vec3 area = fem_triangle_area(mesh, t);
        facing = fem_mat_add_scaled(facing, 1, fem_mat_outer(area, fem_unit(area)));
    }
    fem_mat_eigen(facing, &axes);
    for (size_t t = 0; t < mesh->triangle_count; t++)
        chosen[t] = fabs(fem_dot(fem_unit(fem_triangle_area(mesh, t)), axes.row[0])) < RIM_COSINE;
}

static void list_border(fem_simplices *members, const fem_mesh *mesh)
{
    uint32_t *rings = fem_shell_edge_rings(mesh);
    for (uint32_t side = 0; side < 4 * mesh->face_count; side++)
        if (rings[side] == side && fem_corner_node(mesh, side) != FEM_NONE)
            FEM_PUSH(*members,
                     (fem_simplex){{fem_corner_node(mesh, side),
                                    fem_corner_node(mesh, fem_shell_half_edge_next(mesh, side)),
                                    FEM_NONE, FEM_NONE}});
    fem_free(rings);
}

static void add_element(fem_simplices *members, const fem_mesh *mesh, size_t element)
{
    const uint32_t *c = fem_mesh_element(mesh, element);
    FEM_PUSH(*members, (fem_simplex){{c[0], c[1], c[2], mesh->tet_count ? c[3] : FEM_NONE}});
    if (mesh->face_count && c[3] != FEM_NONE)
        FEM_PUSH(*members, (fem_simplex){{c[0], c[2], c[3], FEM_NONE}});
}

/* A closed part holds the tets inside it. Any other holds the elements that are nearest to it, or
 * unless `deep` only the first layer of those. */
static void list_elements(fem_simplices *members, const fem_mesh *mesh, const fem_triangles *all,
                          const fem_triangles *own, const bool *chosen, bool deep)
{
    bool closed = mesh->tet_count > 0 && !fem_triangles_have_border(own),
         shallow = mesh->tet_count > 0 && !deep;
    fem_triangle_bvh bvh = fem_triangle_bvh_build(closed || shallow ? *own : *all);
    fem_vec3 *centres = mesh->tet_count > 0 ? fem_mesh_centres(mesh) : NULL;
    double reach = shallow ? LAYER * fem_mesh_spacing(mesh) : HUGE_VAL, least = HUGE_VAL;
    size_t nearest = 0;
    for (size_t e = 0; e < fem_mesh_element_count(mesh); e++) {
        fem_vec3 centre = centres ? centres[e] : fem_vec(0, 0, 0);
        for (int c = 0, size = centres ? 0 : fem_face_size(mesh->faces[e]); c < size; c++)
            centre = fem_add_scaled(centre, 1.0 / size, mesh->nodes[mesh->faces[e][c]]);
        uint32_t hit = closed ? FEM_NONE : fem_closest_point(&bvh, centre, reach).triangle;
        if (closed ? fem_is_inside(&bvh, centre) : hit != FEM_NONE && (shallow || chosen[hit]))
            add_element(members, mesh, e);
        double distance = fem_distance(centre, fem_triangle_corner(own, 0, 0));
        nearest = distance < least ? e : nearest;
        least = fem_min(least, distance);
    }
    if (members->count == 0) /* it is smaller than an element */
        add_element(members, mesh, nearest);
    fem_free(centres);
    fem_triangle_bvh_free(&bvh);
}

static fem_status find_chosen(fem_simplices *members, fem_region *region, const fem_mesh *mesh,
                              const fem_triangles *all, const bool *chosen, bool deep,
                              fem_error *err)
{
    fem_triangles own = {all->vertex_count, all->positions, 0,
                         fem_alloc(all->triangle_count, sizeof *own.triangles)};
    region->box = fem_aabb_empty();
    for (size_t t = 0; t < all->triangle_count; t++)
        if (chosen[t]) {
            memcpy(own.triangles[own.triangle_count++], all->triangles[t], sizeof *own.triangles);
            region->box = fem_aabb_union(region->box, fem_triangle_aabb(all, t));
        }
    region->centre = fem_aabb_centre(region->box);
    region->kind = mesh->node_count > 0 ? FEM_REGION_GROUP : FEM_REGION_NEAR;
    if (own.triangle_count > 0 && mesh->node_count > 0)
        list_elements(members, mesh, all, &own, chosen, deep);
    fem_free(own.triangles);
    return own.triangle_count > 0 ? FEM_OK : fem_fail(err, FEM_BAD_INPUT, "the body has no rim");
}

fem_status fem_model_region_find(fem_simplices *members, fem_region *region, const fem_body *body,
                                 bool wants_volume, fem_error *err)
{
    fem_surface surface;
    fem_mesh mesh = {0};
    FEM_TRY(fem_body_get(body, &fem_surface_chunk, &surface, err));
    if (body->kind == FEM_SOLID || body->kind == FEM_SHELL)
        FEM_TRY(fem_body_get(body, &fem_mesh_chunk, &mesh, err));
    bool is_rim = strcmp(region->text, "rim") == 0;
    if (!is_rim && !strchr(region->text, ':')) {
        find_end(region, mesh.face_count > 0
                             ? fem_aabb_of(mesh.nodes, mesh.node_count)
                             : fem_aabb_of(surface.positions, surface.vertex_count));
        return FEM_OK;
    }
    region->kind = FEM_REGION_GROUP;
    if (is_rim && mesh.face_count > 0) {
        list_border(members, &mesh);
        return members->count > 0 ? FEM_OK
                                  : fem_fail(err, FEM_BAD_INPUT, "a closed shell has no rim");
    }
    const fem_triangles all = FEM_TRIANGLES_OF(surface);
    bool *chosen = FEM_NEW(bool, all.triangle_count);
    if (is_rim)
        choose_rim(chosen, &all);
    fem_status status = is_rim ? FEM_OK : choose_named(chosen, &surface, region->text, err);
    if (status == FEM_OK)
        status = find_chosen(members, region, &mesh, &all, chosen, wants_volume && !is_rim, err);
    fem_free(chosen);
    return status;
}

static bool has_name(const fem_body *body, const char *text)
{
    fem_surface surface;
    fem_error unused;
    if (fem_body_get(body, &fem_surface_chunk, &surface, &unused) != FEM_OK)
        return false;
    bool *chosen = FEM_NEW(bool, surface.triangle_count);
    bool found = choose_named(chosen, &surface, text, &unused) == FEM_OK;
    fem_free(chosen);
    return found;
}

bool fem_model_region_is_elsewhere(const fem_region *region, const fem_body *body,
                                   const fem_scene *scene)
{
    if (!region->of_model || !strchr(region->text, ':') || has_name(body, region->text))
        return false;
    for (size_t b = 0; b < scene->bodies.count; b++)
        if (has_name(&scene->bodies.items[b], region->text))
            return true;
    return false;
}
