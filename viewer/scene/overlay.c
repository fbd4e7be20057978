#include "scene/overlay.h"

#include "base/random.h"
#include "base/sets.h"
#include "body/shell_adjacency.h"
#include "scene/section.h"

#include <string.h>

static const float HALO[4] = {1, 1, 1, 0.9F};
static const float PIN[4] = {0.02F, 0.16F, 0.8F, 1}, GRIP[4] = {0.9F, 0.28F, 0.01F, 1};
static const float FORCE[4] = {0.02F, 0.45F, 0.1F, 1}, CONTACT[4] = {0.8F, 0.02F, 0.3F, 1};
static const float SHUT[4] = {0.55F, 0.005F, 0.02F, 1}, OPEN[4] = {1, 0.62F, 0.03F, 1};

#define ARROW_LENGTH 0.3 /* in the draw list's units */

enum { CURVE_STEPS = 4 }; /* lines for the edge of a quadratic tet */

/* Leaves out what the section plane has cut away. */
static void add_line(line_list *lines, const draw_list *list, fem_vec3 from, fem_vec3 to,
                     const float colour[4], float width)
{
    double a = section_side(list, from), b = section_side(list, to);
    if (a < 0 && b < 0)
        return;
    if (a < 0 || b < 0)
        *(a < 0 ? &from : &to) = fem_add_scaled(from, a / (a - b), fem_sub(to, from));
    FEM_PUSH(*lines, draw_list_line(list, from, to, colour, width));
}

static void add_dot(draw_list *list, fem_vec3 at, const float colour[4], float width)
{
    add_line(&list->marks, list, at, at, HALO, width + 2.5F);
    add_line(&list->marks, list, at, at, colour, width);
}

static void add_arrow(draw_list *list, fem_vec3 from, fem_vec3 along, const float colour[4])
{
    fem_vec3 tip = fem_add(from, along), neck = fem_add_scaled(from, 0.82, along);
    fem_vec3 u = fem_scale(fem_perpendicular(fem_unit(along)), 0.07 * fem_length(along));
    fem_vec3 barbs[2] = {u, fem_cross(fem_unit(along), u)};
    add_line(&list->marks, list, from, tip, colour, 3);
    for (int i = 0; i < 4; i++)
        add_line(&list->marks, list, tip, fem_add_scaled(neck, i < 2 ? 1 : -1, barbs[i % 2]),
                 colour, 3);
}

const float *overlay_cage_colour(const draw_list *list)
{
    static const float colours[2][4] = {{0.02F, 0.04F, 0.09F, 0.7F}, {0.7F, 0.8F, 0.95F, 0.4F}};
    return colours[list->dark];
}

static view_edge edge_of_side(const fem_mesh *mesh, uint32_t side)
{
    return (view_edge){fem_corner_node(mesh, side),
                       fem_corner_node(mesh, fem_shell_half_edge_next(mesh, side)), side / 4};
}

static void find_shell_cage(body_view *body)
{
    const fem_mesh *mesh = &body->state->topology.mesh;
    uint32_t *rings = fem_shell_edge_rings(mesh);
    for (uint32_t side = 0; side < 4 * mesh->face_count; side++)
        if (fem_corner_node(mesh, side) != FEM_NONE && rings[side] >= side)
            FEM_PUSH(body->cage, edge_of_side(mesh, side));
    free(rings);
}

static void find_cage(body_view *body)
{
    const fem_mesh *mesh = &body->state->topology.mesh;
    uint32_t *neighbours = fem_mesh_neighbours(mesh);
    body->cage.count = 0;
    find_shell_cage(body);
    for (uint32_t f = 0; f < 4 * mesh->tet_count; f++)
        for (int i = 0; i < 3 && neighbours[f] == FEM_NONE; i++) {
            const uint8_t *face = FEM_TET_FACES[f % 4];
            view_edge edge = {mesh->tets[f / 4][face[i]], mesh->tets[f / 4][face[(i + 1) % 3]],
                              f / 4};
            if (edge.from < edge.to) /* the face beside it has the same edge the other way */
                FEM_PUSH(body->cage, edge);
        }
    free(neighbours);
    body->cage_revision = body->state->topology.split_count + 1;
}

void overlay_cage(draw_list *list, body_view *body)
{
    const fem_body_state *state = body->state;
    if (body->cage_revision != state->topology.split_count + 1)
        find_cage(body);
    for (size_t i = 0; i < body->cage.count; i++) {
        view_edge edge = body->cage.items[i];
        fem_vec3 offset = body_view_tet_offset(body, edge.owner);
        fem_vec3 from = state->positions[edge.from];
        const fem_vec3 *rest = state->topology.mesh.nodes;
        for (int step = 1, steps = state->topology.mesh.edges ? CURVE_STEPS : 1; step <= steps;
             step++) {
            fem_vec3 along = fem_add_scaled(rest[edge.from], (double)step / steps,
                                            fem_sub(rest[edge.to], rest[edge.from]));
            fem_vec3 to = step < steps ? fem_material_point(state, edge.owner, along)
                                       : state->positions[edge.to];
            add_line(&list->lines, list, fem_add(from, offset), fem_add(to, offset),
                     overlay_cage_colour(list), CAGE_WIDTH);
            from = to;
        }
    }
}

/* The same for all vertices of one cell that lie at one point. */
static uint64_t site_key(const fem_render_mesh *render_mesh, uint32_t vertex)
{
    uint64_t bits[3];
    memcpy(bits, render_mesh->surface.positions[vertex].at, sizeof bits);
    return fem_mix(bits[0] +
                   fem_mix(bits[1] + fem_mix(bits[2] + render_mesh->vertex_cells[vertex])));
}

/* For each node of the unbroken mesh, whether it is a corner of a marked face; free() it. */
static bool *marked_nodes(const fem_body_state *state)
{
    bool *marked = FEM_NEW(bool, state->topology.mesh.node_count);
    for (size_t i = 0; i < state->asset.cracks.face_count; i++) {
        uint32_t face = state->asset.cracks.faces[i][0];
        for (int c = 0; c < 3; c++)
            marked[state->topology.node_origins[state->topology.mesh
                                                    .tets[face / 4][FEM_TET_FACES[face % 4][c]]]] =
                true;
    }
    return marked;
}

/* An edge that an inner face shares with an outer one. Cells also meet where nothing is marked, as
 * beyond the tip of a notch. */
static void find_cracks(body_view *body)
{
    const fem_render_mesh *render_mesh = &body->render_mesh;
    const fem_body_state *state = body->state;
    size_t count = 3 * render_mesh->surface.triangle_count;
    uint64_t *keys = FEM_NEW(uint64_t, count);
    for (size_t s = 0; s < count; s++)
        keys[s] = site_key(render_mesh, render_mesh->surface.triangles[s / 3][s % 3]) +
                  site_key(render_mesh, render_mesh->surface.triangles[s / 3][(s + 1) % 3]);
    uint32_t *order = fem_order_by_key(keys, count);
    bool *marked = marked_nodes(state);
    for (size_t i = 1; i < count; i++) {
        uint32_t a = order[i - 1], b = order[i];
        if (keys[a] != keys[b] ||
            render_mesh->triangle_inner[a / 3] == render_mesh->triangle_inner[b / 3])
            continue;
        uint32_t side = render_mesh->triangle_inner[a / 3] ? a : b;
        const uint32_t *triangle = render_mesh->surface.triangles[side / 3];
        view_edge edge = {triangle[side % 3], triangle[(side + 1) % 3], side / 3};
        bool near = false;
        for (int c = 0; c < 4; c++)
            near |= marked[state->topology.node_origins
                               [state->topology.mesh.tets[render_mesh->vertex_tets[edge.from]][c]]];
        if (near)
            FEM_PUSH(body->cracks, edge);
    }
    free(marked);
    free(order);
    free(keys);
    body->cracks_found = true;
}

/* Draws the torn edges, and the untorn edges of a pattern. */
static void show_tears(draw_list *list, const fem_body_state *state)
{
    fem_mesh whole;
    fem_error ignored; /* playback has already decoded it */
    if (fem_body_get(state->body, &fem_mesh_chunk, &whole, &ignored) != FEM_OK)
        return;
    uint32_t *rings = fem_shell_edge_rings(&whole);
    for (uint32_t side = 0; side < 4 * whole.face_count; side++) {
        uint32_t crack = state->asset.tears.side_cracks[side / 4][side % 4];
        if (crack == FEM_NONE || rings[side] == side)
            continue;
        bool shut =
            fem_faces_still_joined(&whole, &state->topology.mesh, side / 4, rings[side] / 4);
        view_edge edge = edge_of_side(&state->topology.mesh, side);
        if (!shut || !state->asset.tears.roaming[crack])
            add_line(&list->lines, list, state->positions[edge.from], state->positions[edge.to],
                     shut ? SHUT : OPEN, 2.4F);
    }
    free(rings);
}

void overlay_cracks(draw_list *list, body_view *body)
{
    if (body->state->asset.tears.face_count > 0)
        show_tears(list, body->state);
    if (!body->cracks_found && body->state->asset.cracks.face_count > 0)
        find_cracks(body);
    for (size_t i = 0; i < body->cracks.count; i++) {
        view_edge edge = body->cracks.items[i];
        add_line(&list->lines, list, body_view_vertex(body, edge.from),
                 body_view_vertex(body, edge.to),
                 body->render_mesh.triangle_hidden[edge.owner] ? SHUT : OPEN, 2.4F);
    }
}

/* Of a node or a tie. On a rigid body node 0 stands for all of it. */
static fem_vec3 node_point(const fem_body_state *state, uint32_t node)
{
    const fem_placement *place = &state->placement;
    if (place->tie_count > 0 && node >= place->quadratic_nodes) {
        size_t tie = node - place->quadratic_nodes;
        return fem_material_point(state, place->tie_tets[tie],
                                  fem_tie_centre(place, &state->topology.mesh, tie));
    }
    return state->topology.mesh.node_count
               ? state->positions[node]
               : fem_material_point(state, 0, state->asset.rigid.centre);
}

static void show_forces(draw_list *list, const fem_body_state *state)
{
    const fem_placement *place = &state->placement;
    for (uint32_t f = 0; f < place->force_count; f++) {
        fem_vec3 middle = {0};
        double count = 0;
        for (size_t i = 0; i < place->forced_count; i++)
            if (place->forced[i][1] == f && state->topology.mesh.node_count) {
                fem_vec3 at = node_point(state, place->forced[i][0]);
                double share = place->forced_shares && place->forced_shares[i] != 0
                                   ? place->forced_shares[i]
                                   : 1;
                middle = fem_add_scaled(middle, share, at);
                count += share;
                add_dot(list, at, FORCE, 4.5F);
            }
        middle = fem_scale(middle, count > 0 ? 1 / count : 0);
        if (state->topology.mesh.node_count == 0)
            middle = fem_material_point(state, 0, place->force_points[f]);
        if (fem_length(place->forces[f]) > 0)
            add_arrow(list, middle,
                      fem_scale(fem_unit(place->forces[f]), ARROW_LENGTH * list->unit), FORCE);
    }
}

void overlay_pins(draw_list *list, const body_view *body, double time)
{
    const fem_body_state *state = body->state;
    const fem_placement *place = &state->placement;
    for (size_t i = 0; i < place->pin_count; i++)
        add_dot(list, node_point(state, place->pins[i][0]), PIN, 6);
    for (size_t i = 0; i < place->glued_count; i++)
        add_dot(list, node_point(state, place->glued[i][0]), PIN, 4);
    for (size_t i = 0; i < place->prescribed_count; i++) {
        double release = place->moves[place->prescribed[i][1]].release;
        if (release < 0 || time < release)
            add_dot(list, node_point(state, place->prescribed[i][0]), GRIP, 6);
    }
    show_forces(list, state);
}

void overlay_contacts(draw_list *list, const fem_frame *frame)
{
    double strongest = 0;
    for (size_t i = 0; i < frame->contact_count; i++)
        strongest = fem_max(strongest, fem_length(fem_from_floats(frame->contact_forces[i])));
    for (size_t i = 0; i < frame->contact_count; i++) {
        fem_vec3 at = frame->contact_points[i], force = fem_from_floats(frame->contact_forces[i]);
        if (strongest > 0)
            add_line(&list->marks, list, at,
                     fem_add_scaled(at, ARROW_LENGTH * list->unit / strongest, force), CONTACT,
                     1.8F);
        add_dot(list, at, CONTACT, 4.5F);
    }
}

void overlay_grab(draw_list *list, fem_vec3 held, fem_vec3 goal)
{
    FEM_PUSH(list->marks, draw_list_line(list, held, goal, HALO, 5.5F));
    FEM_PUSH(list->marks, draw_list_line(list, held, goal, PIN, 3));
    add_dot(list, held, PIN, 8);
    add_dot(list, goal, PIN, 12);
}
