/* A crack along mesh edges zigzags. Before its nodes are split, each is relocated within its own
 * faces towards the crack's ideal path, which leaves the faces and their numbers unchanged. */
#include "fracture/tear.h"

#include "model/boundary.h"

/* No corner of a face shrinks below this fraction of its area in the unbroken mesh. */
static const double MIN_CORNER = 0.15;

/* A node on a crease is not moved: its faces' normals are beyond this cosine from their mean. */
static const double SMOOTH = 0.93;

enum { PASSES = 4, HALVINGS = 4, VOLUME_STEPS = 4 };

typedef struct {
    sim_tear *tear;
    const sim_tear_graph *graph;
    fem_mesh *mesh;
} remesher;

static bool may_slide(const remesher *r, uint32_t n)
{
    const sim_tear_node *node = &r->graph->nodes[n];
    if ((node->role != SIM_TEAR_NODE_INNER && node->role != SIM_TEAR_NODE_TIP) ||
        sim_boundary_has_node(r->tear->body, n))
        return false;
    fem_indices corners = sim_group(&r->graph->corners, n);
    for (size_t i = 0; i < corners.count; i++) {
        fem_vec3 area = fem_face_area(r->mesh->nodes, r->mesh->faces[corners.items[i] / 4]);
        if (fem_dot(fem_unit(area), node->normal) < SMOOTH)
            return false;
    }
    return true;
}

static double corner_area(const fem_mesh *mesh, uint32_t corner, fem_vec3 normal)
{
    uint32_t previous = fem_corner_node(mesh, fem_shell_half_edge_previous(mesh, corner));
    uint32_t nodes[4] = {previous, fem_corner_node(mesh, corner), sim_side_end(mesh, corner),
                         FEM_NONE};
    return fem_dot(fem_face_area(mesh->nodes, nodes), normal);
}

static bool is_valid(const remesher *r, uint32_t n)
{
    const fem_mesh *unbroken = &r->graph->body->asset->mesh;
    fem_indices corners = sim_group(&r->graph->corners, n);
    for (size_t i = 0; i < corners.count; i++) {
        uint32_t f = corners.items[i] / 4;
        fem_vec3 normal = fem_face_area(unbroken->nodes, unbroken->faces[f]);
        for (uint32_t c = 4 * f; c < 4 * f + (uint32_t)fem_face_size(unbroken->faces[f]); c++)
            if (!(corner_area(r->mesh, c, normal) > MIN_CORNER * corner_area(unbroken, c, normal)))
                return false;
    }
    return true;
}

static double volume_around(const remesher *r, uint32_t n)
{
    double volume = 0;
    fem_indices corners = sim_group(&r->graph->corners, n);
    for (size_t i = 0; i < corners.count; i++)
        volume += fem_face_volume(r->mesh, corners.items[i] / 4);
    return volume;
}

static void thicken(fem_mesh *mesh, uint32_t n, double factor)
{
    mesh->thickness[n] *= factor;
    if (mesh->inner)
        mesh->inner[n] =
            fem_add_scaled(mesh->nodes[n], factor, fem_sub(mesh->inner[n], mesh->nodes[n]));
}

/* On a curved wall the faces' area changes a little; the node's thickness compensates. */
static void keep_volume(remesher *r, uint32_t n, double wanted)
{
    const double nudge = 1e-4, max = 0.2;
    for (int i = 0; i < VOLUME_STEPS; i++) {
        double volume = volume_around(r, n);
        thicken(r->mesh, n, 1 + nudge);
        double slope = (volume_around(r, n) - volume) / nudge;
        double change = slope > 0 ? fem_clamp((wanted - volume) / slope, -max, max) : 0;
        thicken(r->mesh, n, (1 + change) / (1 + nudge));
    }
}

/* Gives the node the displacement and velocity that the wall has at its new position. */
static void interpolate_motion(remesher *r, uint32_t n, const fem_face_point *to)
{
    sim_body *body = r->tear->body;
    sim_flex *flex = sim_piece_flex(body->pieces.items[body->topology.node_pieces[n]]);
    const uint32_t *face = r->mesh->faces[to->face], *numbers = body->node_numbers;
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

static fem_face_point project_around(const remesher *r, uint32_t n, fem_vec3 point)
{
    fem_face_point best = {.distance = HUGE_VAL};
    fem_indices corners = sim_group(&r->graph->corners, n);
    for (size_t i = 0; i < corners.count; i++) {
        fem_face_point projection = fem_face_project(r->mesh, corners.items[i] / 4, point);
        best = projection.distance < best.distance ? projection : best;
    }
    return best;
}

/* As far towards the goal as its faces allow. */
static void slide(remesher *r, uint32_t n, fem_vec3 goal)
{
    fem_mesh *mesh = r->mesh;
    fem_vec3 start = mesh->nodes[n], direction = fem_sub(goal, start);
    double volume = volume_around(r, n);
    for (int i = 0; i < HALVINGS; i++, direction = fem_scale(direction, 0.5)) {
        fem_face_point to = project_around(r, n, fem_add(start, direction));
        const uint32_t *face = mesh->faces[to.face];
        mesh->nodes[n] = fem_face_interpolate(mesh->nodes, face, to.weights);
        if (!is_valid(r, n)) {
            mesh->nodes[n] = start;
            continue;
        }
        double thickness = 0;
        for (int k = 0; k < fem_face_size(face); k++)
            thickness += to.weights[k] * mesh->thickness[face[k]];
        mesh->thickness[n] = thickness;
        if (mesh->inner)
            mesh->inner[n] = fem_face_interpolate(mesh->inner, face, to.weights);
        keep_volume(r, n, volume);
        interpolate_motion(r, n, &to);
        return;
    }
}

/* Half way to the line between its two neighbours on the crack; false if it has more, or fewer. */
static bool find_middle(const remesher *r, uint32_t n, fem_vec3 *goal)
{
    const uint32_t *origins = r->graph->body->topology.node_origins;
    uint32_t ends[2], count = 0;
    for (size_t i = 0; i < sim_spoke_count(r->graph, n); i++) {
        sim_spoke spoke = sim_spoke_at(r->graph, n, i);
        bool known = !r->tear->open[spoke.side] && !sim_side_is_torn(r->graph, spoke.side);
        for (uint32_t k = 0; k < count; k++)
            known |= origins[ends[k]] == origins[spoke.end];
        if (!known && count == 2)
            return false;
        if (!known)
            ends[count++] = spoke.end;
    }
    if (count < 2)
        return false;
    const fem_vec3 *at = r->mesh->nodes;
    fem_vec3 along = fem_unit(fem_sub(at[ends[1]], at[ends[0]])), off = fem_sub(at[ends[0]], at[n]);
    *goal = fem_add_scaled(at[n], 0.5, fem_add_scaled(off, -fem_dot(off, along), along));
    return true;
}

void sim_tear_remesh(sim_tear *tear, fem_mesh *mesh, fem_indices *slid)
{
    remesher r = {tear, tear->graph, mesh};
    for (uint32_t n = 0; n < mesh->node_count; n++)
        if (tear->cuts[n] > 0 && may_slide(&r, n))
            FEM_PUSH(*slid, n);
    for (int pass = 0; pass <= PASSES; pass++)
        for (size_t i = 0; i < slid->count; i++) {
            uint32_t n = slid->items[i];
            fem_vec3 goal = tear->targets[n];
            if (pass == 0 ? tear->has_target[n] && tear->cuts[n] <= 2 : find_middle(&r, n, &goal))
                slide(&r, n, goal);
        }
}
