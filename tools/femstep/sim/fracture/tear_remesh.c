/* A crack that is bound to edges zigzags. Before its nodes are split, each slides within its own
 * faces towards the crack's true line, so the mesh follows the crack and keeps its faces and their
 * numbers. */
#include "fracture/tear.h"

#include "model/boundary.h"

/* No corner of a face shrinks below this share of the area that it spanned in the unbroken mesh. */
static const double LEAST_CORNER = 0.15;

/* A node stays on a crease, where its faces' normals are further from their mean than this cosine.
 */
static const double SMOOTH = 0.93;

enum { PASSES = 4, HALVINGS = 4, VOLUME_STEPS = 4 };

typedef struct {
    const sim_tear *rent;
    const sim_tear_graph *weave;
    fem_mesh *mesh;
} slider;

static uint32_t face_at(const sim_tear_graph *weave, uint32_t node, size_t index)
{
    return sim_spoke_at(weave, node, 2 * index).side / 4;
}

static bool may_slide(const slider *s, uint32_t n)
{
    const sim_tear_node *node = &s->weave->nodes[n];
    if ((node->role != SIM_TEAR_NODE_INNER && node->role != SIM_TEAR_NODE_TIP) ||
        sim_boundary_has_node(s->rent->body, n))
        return false;
    for (size_t i = 0; i < sim_spoke_count(s->weave, n) / 2; i++) {
        fem_vec3 area = fem_face_area(s->mesh->nodes, s->mesh->faces[face_at(s->weave, n, i)]);
        if (fem_dot(fem_unit(area), node->normal) < SMOOTH)
            return false;
    }
    return true;
}

static double corner_area(const fem_mesh *mesh, uint32_t corner, fem_vec3 normal)
{
    const uint32_t nodes[4] = {fem_corner_node(mesh, fem_shell_half_edge_previous(mesh, corner)),
                               fem_corner_node(mesh, corner),
                               fem_corner_node(mesh, fem_shell_half_edge_next(mesh, corner)),
                               FEM_NONE};
    return fem_dot(fem_face_area(mesh->nodes, nodes), normal);
}

static bool is_sound(const slider *s, uint32_t n)
{
    const fem_mesh *whole = &s->weave->body->asset->mesh;
    for (size_t i = 0; i < sim_spoke_count(s->weave, n) / 2; i++) {
        uint32_t f = face_at(s->weave, n, i);
        fem_vec3 normal = fem_face_area(whole->nodes, whole->faces[f]);
        for (uint32_t corner = 4 * f; corner < 4 * f + (uint32_t)fem_face_size(whole->faces[f]);
             corner++)
            if (!(corner_area(s->mesh, corner, normal) >
                  LEAST_CORNER * corner_area(whole, corner, normal)))
                return false;
    }
    return true;
}

static double volume_round(const slider *s, uint32_t n)
{
    double volume = 0;
    for (size_t i = 0; i < sim_spoke_count(s->weave, n) / 2; i++) {
        uint32_t f = face_at(s->weave, n, i);
        volume += fem_face_volume(s->mesh, f);
    }
    return volume;
}

static void thicken(fem_mesh *mesh, uint32_t n, double factor)
{
    mesh->thickness[n] *= factor;
    if (mesh->inner)
        mesh->inner[n] =
            fem_add_scaled(mesh->nodes[n], factor, fem_sub(mesh->inner[n], mesh->nodes[n]));
}

/* On a curved wall the faces change their area a little, which the node's thickness makes up for.
 */
static void keep_volume(const slider *s, uint32_t n, double wanted)
{
    const double nudge = 1e-4, most = 0.2;
    for (int i = 0; i < VOLUME_STEPS; i++) {
        double volume = volume_round(s, n);
        thicken(s->mesh, n, 1 + nudge);
        double slope = (volume_round(s, n) - volume) / nudge;
        double change = slope > 0 ? fem_clamp((wanted - volume) / slope, -most, most) : 0;
        thicken(s->mesh, n, (1 + change) / (1 + nudge));
    }
}

static void carry_motion(const slider *s, uint32_t n, const fem_face_point *to)
{
    const sim_body *body = s->rent->body;
    const sim_flex *flex = sim_piece_flex(body->pieces.items[body->topology.node_pieces[n]]);
    const uint32_t *face = s->mesh->faces[to->face], *numbers = body->node_numbers;
    for (size_t first = 0; flex && first < flex->model->row_count;
         first += sim_flex_outer_count(flex)) {
        fem_float4 u = {0}, d = {0};
        for (int i = 0; i < fem_face_size(face); i++) {
            u += to->weights[i] * flex->state.u[first + numbers[face[i]]];
            d += to->weights[i] * flex->state.d[first + numbers[face[i]]];
        }
        flex->state.u[first + numbers[n]] = u;
        flex->state.d[first + numbers[n]] = d;
    }
}

static fem_face_point footing_round(const slider *s, uint32_t n, fem_vec3 point)
{
    fem_face_point best = {.distance = HUGE_VAL};
    for (size_t i = 0; i < sim_spoke_count(s->weave, n) / 2; i++) {
        fem_face_point footing = fem_face_project(s->mesh, face_at(s->weave, n, i), point);
        best = footing.distance < best.distance ? footing : best;
    }
    return best;
}

/* As far towards the goal as its faces allow. */
static void slide(const slider *s, uint32_t n, fem_vec3 goal)
{
    fem_mesh *mesh = s->mesh;
    fem_vec3 start = mesh->nodes[n], way = fem_sub(goal, start);
    double volume = volume_round(s, n);
    for (int i = 0; i < HALVINGS; i++, way = fem_scale(way, 0.5)) {
        fem_face_point to = footing_round(s, n, fem_add(start, way));
        const uint32_t *face = mesh->faces[to.face];
        mesh->nodes[n] = fem_face_interpolate(mesh->nodes, face, to.weights);
        if (!is_sound(s, n)) {
            mesh->nodes[n] = start;
            continue;
        }
        double thickness = 0;
        for (int k = 0; k < fem_face_size(face); k++)
            thickness += to.weights[k] * mesh->thickness[face[k]];
        mesh->thickness[n] = thickness;
        if (mesh->inner)
            mesh->inner[n] = fem_face_interpolate(mesh->inner, face, to.weights);
        keep_volume(s, n, volume);
        carry_motion(s, n, &to);
        return;
    }
}

/* Half way to the line between its two neighbours on the crack; false if it has more, or fewer. */
static bool find_middle(const slider *s, uint32_t n, fem_vec3 *goal)
{
    const uint32_t *origins = s->weave->body->topology.node_origins;
    uint32_t ends[2], count = 0;
    for (size_t i = 0; i < sim_spoke_count(s->weave, n); i++) {
        sim_spoke spoke = sim_spoke_at(s->weave, n, i);
        bool known = !s->rent->open[spoke.side] && !sim_tear_topology_is_torn(s->weave, spoke.side);
        for (uint32_t k = 0; k < count; k++)
            known |= origins[ends[k]] == origins[spoke.end];
        if (!known && count == 2)
            return false;
        if (!known)
            ends[count++] = spoke.end;
    }
    if (count < 2)
        return false;
    const fem_vec3 *at = s->mesh->nodes;
    fem_vec3 along = fem_unit(fem_sub(at[ends[1]], at[ends[0]])), off = fem_sub(at[ends[0]], at[n]);
    *goal = fem_add_scaled(at[n], 0.5, fem_add_scaled(off, -fem_dot(off, along), along));
    return true;
}

void sim_tear_remesh(const sim_tear *rent, fem_mesh *mesh, fem_indices *slid)
{
    slider s = {rent, rent->weave, mesh};
    for (uint32_t n = 0; n < mesh->node_count; n++)
        if (rent->cuts[n] > 0 && may_slide(&s, n))
            FEM_PUSH(*slid, n);
    for (int pass = 0; pass <= PASSES; pass++)
        for (size_t i = 0; i < slid->count; i++) {
            uint32_t n = slid->items[i];
            fem_vec3 goal = rent->aims[n];
            if (pass == 0 ? rent->aimed[n] && rent->cuts[n] <= 2 : find_middle(&s, n, &goal))
                slide(&s, n, goal);
        }
}
