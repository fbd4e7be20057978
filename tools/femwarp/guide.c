#include "guide.h"

#include "geometry/primitives.h"

static const double ROD = 0.0022, KNOB = 0.0085; /* radii, as shares of the size */
/* Extra length of a rod, over its radius. An exporter would weld rods that met exactly. */
static const double OVERHANG = 0.3;
enum { ROD_SIDES = 6, KNOB_STEPS = 2, ROD_MATERIAL = 0, KNOB_MATERIAL = 1 };

static void add_vertex(guide *g, fem_vec3 centre, double radius, fem_vec3 normal)
{
    FEM_PUSH(g->positions, fem_add_scaled(centre, radius, normal));
    for (int i = 0; i < 3; i++)
        FEM_PUSH(g->normals, (float)normal.at[i]);
}

static void add_triangle(guide *g, uint32_t first, const uint32_t corners[3], uint32_t material)
{
    for (int i = 0; i < 3; i++)
        FEM_PUSH(g->corners, first + corners[i]);
    FEM_PUSH(g->materials, material);
}

static void add_rod(guide *g, fem_vec3 from, fem_vec3 to, double radius)
{
    uint32_t first = (uint32_t)g->positions.count;
    fem_vec3 along = fem_distance(from, to) > 0 ? fem_unit(fem_sub(to, from)) : fem_vec(1, 0, 0);
    fem_vec3 u = fem_perpendicular(along), v = fem_cross(along, u);
    for (uint32_t side = 0; side < ROD_SIDES; side++) {
        double angle = 2 * FEM_PI * side / ROD_SIDES;
        fem_vec3 normal = fem_add_scaled(fem_scale(u, cos(angle)), sin(angle), v);
        add_vertex(g, fem_add_scaled(from, -OVERHANG * radius, along), radius, normal);
        add_vertex(g, fem_add_scaled(to, OVERHANG * radius, along), radius, normal);
        uint32_t own = 2 * side, next = 2 * ((side + 1) % ROD_SIDES);
        add_triangle(g, first, (uint32_t[3]){own, next, next + 1}, ROD_MATERIAL);
        add_triangle(g, first, (uint32_t[3]){own, next + 1, own + 1}, ROD_MATERIAL);
    }
}

static void add_control_net(guide *g, const control_net *s, double size)
{
    for (size_t i = 0; i < s->links.count; i += 2)
        add_rod(g, s->points.items[s->links.items[i]], s->points.items[s->links.items[i + 1]],
                ROD * size);
    fem_triangles ball = fem_sphere_mesh(1, KNOB_STEPS);
    for (size_t i = 0; i < s->handles.count; i++) {
        uint32_t first = (uint32_t)g->positions.count;
        for (size_t v = 0; v < ball.vertex_count; v++)
            add_vertex(g, s->points.items[s->handles.items[i]], KNOB * size, ball.positions[v]);
        for (size_t t = 0; t < ball.triangle_count; t++)
            add_triangle(g, first, ball.triangles[t], KNOB_MATERIAL);
    }
    fem_triangles_free(&ball);
}

void guide_shape(guide *g, const warp *w, double size)
{
    g->positions.count = g->normals.count = g->corners.count = g->materials.count = 0;
    for (size_t i = 0; i < w->chain->deformers.count; i++) {
        const deformer *d = &w->chain->deformers.items[i];
        if (!d->kind->control_net)
            continue;
        control_net s = {0};
        d->kind->control_net(d->self, w->amount, &s);
        for (size_t p = 0; w->placed && p < s.points.count; p++)
            s.points.items[p] = fem_add(w->origin, fem_mat_apply(w->axes, s.points.items[p]));
        add_control_net(g, &s, size);
        free(s.points.items);
        free(s.links.items);
        free(s.handles.items);
    }
}

fem_body guide_body(const guide *g)
{
    fem_render_material materials[] = {[ROD_MATERIAL] = {{0.03F, 0.05F, 0.09F, 1}, 0, 0.6F},
                                       [KNOB_MATERIAL] = {{0.9F, 0.2F, 0.02F, 1}, 0, 0.4F}};
    char names[][FEM_NAME_SIZE] = {[ROD_MATERIAL] = "rod", [KNOB_MATERIAL] = "knob"};
    fem_surface surface = {.vertex_count = g->positions.count,
                           .positions = g->positions.items,
                           .normals = (float(*)[3])g->normals.items,
                           .triangle_count = g->materials.count,
                           .triangles = (uint32_t(*)[3])g->corners.items,
                           .triangle_materials = g->materials.items,
                           .material_count = FEM_COUNT(materials),
                           .materials = materials,
                           .material_names = names,
                           .material_images = (uint32_t[]){FEM_NONE, FEM_NONE}};
    fem_body body = fem_body_make("guide", FEM_SURFACE, 0, 0);
    fem_body_put(&body, &fem_surface_chunk, &surface);
    return body;
}

void guide_free(guide *g)
{
    free(g->positions.items);
    free(g->normals.items);
    free(g->corners.items);
    free(g->materials.items);
    *g = (guide){0};
}
