/* Finding the point of a body under the mouse. */
#include "body/shell.h"
#include "scene/builder.h"
#include "scene/section.h"

/* Solves from + t direction = a + u (b - a) + v (c - a), and returns t, u, v. */
static fem_vec3 meet(fem_vec3 from, fem_vec3 direction, fem_vec3 a, fem_vec3 b, fem_vec3 c)
{
    fem_mat3 columns = fem_mat_rows(fem_scale(direction, -1), fem_sub(b, a), fem_sub(c, a));
    return fem_mat_apply_transposed(fem_mat_inverse(columns), fem_sub(from, a));
}

static pick_hit hit_on(const body_view *body, const uint32_t vertices[3], const double shares[3])
{
    pick_hit picked = {0};
    int nearest = 0;
    for (int i = 0; i < 3; i++) {
        picked.rest = fem_add_scaled(picked.rest, shares[i],
                                     body->render_mesh.surface.positions[vertices[i]]);
        nearest = shares[i] > shares[nearest] ? i : nearest;
    }
    const fem_mesh *mesh = &body->state->topology.mesh;
    if (mesh->node_count == 0)
        return picked;

    /* A triangle can span many elements. Of those in its piece, the point is deepest in one tet,
     * or nearest to one face. */
    const uint32_t *pieces = body->state->topology.node_pieces;
    uint32_t piece = body->render_mesh.vertex_pieces[vertices[nearest]];
    double deepest = -HUGE_VAL;
    for (uint32_t t = 0; t < fem_mesh_element_count(mesh); t++) {
        const uint32_t *nodes = fem_mesh_element(mesh, t);
        double weights[4];
        int least = 0, most = 0;
        fem_mesh_coordinates(weights, mesh, t, picked.rest);
        for (int i = 1; i < 4; i++) {
            least = weights[i] < weights[least] ? i : least;
            most = weights[i] > weights[most] ? i : most;
        }
        double depth =
            mesh->face_count ? -fem_face_project(mesh, t, picked.rest).distance : weights[least];
        if (pieces[nodes[0]] == piece && depth > deepest) {
            deepest = depth;
            picked.tet = t;
            picked.node = nodes[most];
        }
    }
    return picked;
}

bool builder_pick(const scene_builder *builder, fem_vec3 from, fem_vec3 direction, pick_hit *picked)
{
    const double edge = 1e-9; /* so that no ray slips between two triangles */
    const draw_list *list = &builder->list;
    fem_vec3 best = fem_vec(HUGE_VAL, 0, 0);
    const body_view *best_body = NULL;
    uint32_t best_vertices[3] = {0};
    for (size_t b = 0; b < builder->body_count; b++) {
        const body_view *body = &builder->bodies[b];
        for (size_t i = 0; body->state && i < body->span.count; i += 3) {
            uint32_t v[3];
            for (size_t c = 0; c < 3; c++)
                v[c] = list->indices.items[body->span.first + i + c] - (uint32_t)body->first_vertex;
            fem_vec3 hit = meet(from, direction, body_view_vertex(body, v[0]),
                                body_view_vertex(body, v[1]), body_view_vertex(body, v[2]));
            if (hit.x > 0 && hit.x < best.x && hit.y >= -edge && hit.z >= -edge &&
                hit.y + hit.z <= 1 + edge &&
                section_side(list, fem_add_scaled(from, hit.x, direction)) >= 0) {
                best = hit;
                best_body = body;
                for (size_t c = 0; c < 3; c++)
                    best_vertices[c] = v[c];
            }
        }
    }
    if (!best_body)
        return false;
    *picked = hit_on(best_body, best_vertices, (double[]){1 - best.y - best.z, best.y, best.z});
    picked->body = (size_t)(best_body - builder->bodies);
    return true;
}
