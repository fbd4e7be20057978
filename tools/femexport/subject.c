#include "subject.h"

#include "base/sets.h"
#include "geometry/weld.h"

#include <float.h>
#include <string.h>

/* Renumbers the labels so that two are equal only where their `details` are equal too. */
static void refine(uint32_t *labels, const uint32_t *details, size_t count)
{
    uint64_t *keys = FEM_NEW(uint64_t, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = (uint64_t)labels[i] << 32 | details[i];
    uint32_t *order = fem_order_by_key(keys, count);
    for (size_t i = 0; i < count; i++)
        labels[order[i]] =
            i > 0 && keys[order[i]] == keys[order[i - 1]] ? labels[order[i - 1]] : order[i];
    free(order);
    free(keys);
}

/* Vertices that rest at one point, in one cell and one tet, move alike. One that no triangle has
 * gets no place of its own, since importers drop such points and so shift a cache's numbering. */
static void find_places(subject *s)
{
    const fem_surface *surface = &s->surface;
    size_t count = surface->vertex_count, point_count = 0;
    uint32_t *labels = fem_weld(surface->positions, count, 0, &point_count);
    refine(labels, s->render_mesh.vertex_cells, count);
    refine(labels, s->render_mesh.vertex_tets, count);
    bool *used = FEM_NEW(bool, count);
    for (size_t t = 0; t < surface->triangle_count; t++)
        for (int c = 0; c < 3; c++)
            used[labels[surface->triangles[t][c]]] = true;
    s->vertex_places = FEM_TAKE(&s->pool, uint32_t, count);
    s->place_vertices = FEM_TAKE(&s->pool, uint32_t, count);
    for (uint32_t v = 0; v < count; v++) {
        if (labels[v] != v || !used[v]) {
            s->vertex_places[v] = s->vertex_places[labels[v]];
            continue;
        }
        s->place_vertices[s->place_count] = v;
        s->vertex_places[v] = (uint32_t)s->place_count++;
    }
    free(used);
    free(labels);
}

static void order_triangles(subject *s)
{
    const fem_surface *surface = &s->surface;
    uint64_t *keys = FEM_NEW(uint64_t, surface->triangle_count);
    for (size_t t = 0; t < surface->triangle_count; t++)
        keys[t] = (uint64_t)s->render_mesh.vertex_cells[surface->triangles[t][0]] << 32 |
                  surface->triangle_materials[t];
    s->triangle_order = fem_pool_adopt(&s->pool, fem_order_by_key(keys, surface->triangle_count));
    free(keys);
}

fem_status subject_start(subject *s, fem_error *err)
{
    FEM_TRY(fem_render_mesh_start(&s->render_mesh, s->state, err));
    s->surface = s->render_mesh.surface;
    s->normals = s->render_mesh.normals;
    s->rigid = s->state->mesh.node_count == 0 && s->state->warp.vertex_count == 0;
    find_places(s);
    order_triangles(s);
    s->rest = FEM_TAKE(&s->pool, fem_vec3, s->place_count);
    s->points = FEM_TAKE(&s->pool, fem_vec3, s->place_count);
    s->pieces = FEM_TAKE(&s->pool, uint32_t, s->place_count);
    for (size_t p = 0; p < s->place_count; p++)
        s->rest[p] = s->surface.positions[s->place_vertices[p]];
    return FEM_OK;
}

fem_status subject_update(subject *s, fem_error *err)
{
    const fem_render_mesh *render_mesh = &s->render_mesh;
    fem_render_mesh_pose(&s->render_mesh, s->state);
    for (size_t p = 0; p < s->place_count; p++) {
        s->points[p] = fem_sub(render_mesh->positions[s->place_vertices[p]], s->origin);
        s->pieces[p] = render_mesh->vertex_pieces[s->place_vertices[p]];
        /* Squares must fit a float too. Negated, so that NaN fails. */
        if (!(fem_dot(s->points[p], s->points[p]) < FLT_MAX / 16))
            return fem_fail(err, FEM_BAD_INPUT,
                            "body '%s' is %g m from the origin, which no format can hold",
                            s->state->body->name, fem_length(s->points[p]));
    }
    for (size_t t = 0; t < s->surface.triangle_count; t++)
        for (int c = 0; c < 3; c++) {
            uint32_t v = s->surface.triangles[t][c], kept = s->place_vertices[s->vertex_places[v]];
            if (v != kept)
                s->seam_gap = fem_max(s->seam_gap, fem_distance(render_mesh->positions[v],
                                                                render_mesh->positions[kept]));
        }
    return FEM_OK;
}

void subject_free(subject *s)
{
    fem_render_mesh_free(&s->render_mesh);
    fem_pool_free(&s->pool);
}

subject_face subject_next_face(const subject *s, size_t *at, bool quads)
{
    const fem_surface *surface = &s->surface;
    uint32_t t = s->triangle_order[(*at)++];
    subject_face face = {.corner_count = 3, .look = surface->triangle_materials[t]};
    memcpy(face.vertices, surface->triangles[t], sizeof surface->triangles[t]);
    if (quads && surface->starts_quad && surface->starts_quad[t] && *at < surface->triangle_count &&
        s->triangle_order[*at] == t + 1) {
        face.vertices[face.corner_count++] = surface->triangles[t + 1][2];
        ++*at;
    }
    return face;
}
