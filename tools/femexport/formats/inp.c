/* A static problem as a CalculiX deck: the unbroken bodies where they are placed, with their
 * materials, supports and loads.
 *
 * CalculiX cannot integrate over part of a tet. So a cut quadratic tet becomes an element on the
 * tetrahedron whose Gauss points are ours, with its nodes tied by equations to the field of the
 * whole tet, and its material scaled to the true volume. That has exactly our stiffness. */
#include "formats/inp.h"

#include "body/coverage.h"
#include "body/quadratic.h"
#include "body/shell.h"
#include "formats/formats.h"
#include "mechanics/static_loads.h"
#include "mechanics/surface_load.h"
#include "mechanics/tie.h"

#include <string.h>

static const fem_vec3 USUAL_GRAVITY = {{0, -9.81, 0}};

/* An edge's node that is held without its ends is a spring of this many times a tie's. */
static const double EDGE_STIFFNESS = 1e3;

/* CalculiX's number for the face opposite each corner. */
static const int FACE_NUMBERS[4] = {3, 4, 2, 1};

/* What a body adds to the step. Its nodes are CalculiX's: on an edge, the middle of the material.
 */
typedef struct {
    const export_mesh *source;
    const fem_body_state *state;
    size_t first_node, first_element;
    fem_static_holds held; /* of our nodes */
    fem_hold *holds;
    fem_vec3 *forces;
} deck_body;

typedef struct {
    sink out;
    fem_text *notes;
    FEM_LIST(deck_body) bodies;
    size_t nodes, elements; /* numbered so far */
    inp_sections sections;
    fem_vec3 gravity;
    bool finite;
    fem_pool pool;
} deck;

static const fem_mesh *mesh_of(const deck_body *body)
{
    return &body->state->topology.mesh;
}

static void write_node(deck *d, const deck_body *body, size_t number, fem_vec3 rest)
{
    const fem_placement *place = &body->state->placement;
    fem_vec3 p = fem_add(fem_sub(place->translation, body->source->origin),
                         fem_mat_apply(place->rotation, rest));
    sink_print(&d->out, "%zu," INP_REAL "," INP_REAL "," INP_REAL "\n", number, p.x, p.y, p.z);
}

/* From the weights of our nodes to those of CalculiX's. */
static void to_lagrange(double weights[FEM_TET_NODES])
{
    for (int e = 0; e < FEM_TET_EDGES; e++) {
        weights[FEM_EDGE_ENDS[e][0]] -= weights[4 + e] / 2;
        weights[FEM_EDGE_ENDS[e][1]] -= weights[4 + e] / 2;
        weights[4 + e] *= 2;
    }
}

/* Adds a node that follows a tet by these weights of CalculiX's nodes, leaving out what `holds`
 * hold, which may be NULL. Returns its number. */
static size_t add_follower(deck *d, const deck_body *body, size_t tet, fem_vec3 rest,
                           const double weights[FEM_TET_NODES], const fem_hold *holds)
{
    const double negligible = 1e-13;
    uint32_t nodes[FEM_TET_NODES];
    fem_element_nodes(nodes, mesh_of(body), tet);
    sink_print(&d->out, "*NODE\n");
    write_node(d, body, ++d->nodes, rest);
    sink_print(&d->out, "*EQUATION\n");
    for (int axis = 1; axis <= 3; axis++) {
        bool used[FEM_TET_NODES];
        int terms = 1;
        for (int n = 0; n < FEM_TET_NODES; n++)
            terms += used[n] =
                fabs(weights[n]) > negligible && !(holds && holds[nodes[n]].axes >> (axis - 1) & 1);
        sink_print(&d->out, "%d\n%zu,%d,-1.", terms, d->nodes, axis);
        for (int n = 0, written = 1; n < FEM_TET_NODES; n++)
            if (used[n])
                sink_print(&d->out, "%s%zu,%d," INP_REAL, written++ % 4 ? "," : "\n",
                           body->first_node + nodes[n], axis, weights[n]);
        sink_print(&d->out, "\n");
    }
    return d->nodes;
}

/* Sets the numbers of the new nodes, and returns the factor on the material. */
static double add_cut_tet(deck *d, const deck_body *body, size_t tet, size_t numbers[FEM_TET_NODES])
{
    fem_tet_point points[FEM_TET_POINTS];
    fem_barycentric mean = {{0}}, corners[4];
    fem_vec3 rest[FEM_TET_NODES];
    fem_tet_quadrature(points, mesh_of(body), tet);
    for (int q = 0; q < FEM_TET_POINTS; q++)
        mean = fem_barycentric_mix(mean, 1.0 / (q + 1), points[q].at);
    for (int n = 0; n < FEM_TET_NODES; n++) {
        fem_barycentric at = n < 4 ? corners[n] = fem_barycentric_mix(mean, sqrt(5), points[n].at)
                                   : fem_barycentric_mix(corners[FEM_EDGE_ENDS[n - 4][0]], 0.5,
                                                         corners[FEM_EDGE_ENDS[n - 4][1]]);
        double weights[FEM_TET_NODES];
        fem_bernstein(weights, at);
        to_lagrange(weights);
        rest[n] = fem_tet_rest_point(mesh_of(body), tet, at);
        numbers[n] = add_follower(d, body, tet, rest[n], weights, NULL);
    }
    return FEM_TET_POINTS * points->volume / fem_tet_volume(rest, (const uint32_t[]){0, 1, 2, 3});
}

static void write_elements(deck *d, deck_body *body)
{
    const fem_mesh *mesh = mesh_of(body);
    body->first_element = d->elements + 1;
    for (size_t e = 0, open = 0; e < fem_mesh_element_count(mesh); e++) {
        uint32_t nodes[FEM_TET_NODES];
        size_t count = (size_t)fem_element_nodes(nodes, mesh, e), numbers[FEM_TET_NODES];
        for (size_t n = 0; n < count; n++)
            numbers[n] = body->first_node + nodes[n];
        double factor = mesh->face_count                ? fem_face_thickness(mesh, e)
                        : mesh->edges && mesh->cut_rows ? 1
                                                        : fem_mesh_fill(mesh, e);
        if (mesh->edges && fem_mesh_cut(mesh, e)) {
            factor = add_cut_tet(d, body, e, numbers);
            open = 0;
        }
        if (open != count)
            sink_print(&d->out, "*ELEMENT,TYPE=%s%zu,ELSET=BODY%zu\n",
                       mesh->face_count ? "S" : "C3D", open = count,
                       (size_t)(body - d->bodies.items) + 1);
        sink_print(&d->out, "%zu", ++d->elements);
        for (size_t n = 0; n < count; n++)
            sink_print(&d->out, ",%zu", numbers[n]);
        sink_print(&d->out, "\n");
        inp_sections_add(&d->sections, body->state, e, factor, d->elements);
    }
}

/* A spring to the ground, whose target is a force on our nodes. In a linear step CalculiX's springs
 * do not feel a prescribed displacement, so those go into the target too. */
static void write_spring(deck *d, deck_body *body, size_t tet, const double weights[FEM_TET_NODES],
                         fem_hold hold, double stiffness)
{
    uint32_t nodes[FEM_TET_NODES];
    fem_vec3 rest = {0};
    double theirs[FEM_TET_NODES];
    int count = fem_element_nodes(nodes, mesh_of(body), tet);
    memcpy(theirs, weights, sizeof theirs);
    to_lagrange(theirs);
    for (int n = 0; n < count; n++)
        for (int axis = 0; axis < 3; axis++)
            if ((hold.axes & body->holds[nodes[n]].axes) >> axis & 1)
                hold.shift.at[axis] -= theirs[n] * body->holds[nodes[n]].shift.at[axis];
    for (int n = 0; n < count; n++) {
        rest = fem_add_scaled(rest, weights[n], mesh_of(body)->nodes[nodes[n]]);
        body->forces[nodes[n]] =
            fem_add_scaled(body->forces[nodes[n]], weights[n] * stiffness, hold.shift);
    }
    size_t node = add_follower(d, body, tet, rest, theirs, body->holds);
    for (int axis = 0; axis < 3; axis++)
        if (hold.axes >> axis & 1) {
            size_t number = ++d->elements;
            sink_print(
                &d->out,
                "*ELEMENT,TYPE=SPRING1,ELSET=TIE%zu\n%zu,%zu\n*SPRING,ELSET=TIE%zu\n%d\n" INP_REAL
                "\n",
                number, number, node, number, axis + 1, stiffness);
        }
}

/* Calls `visit` once for the node of each edge. */
static void for_each_edge(deck *d, deck_body *body,
                          void (*visit)(deck *d, deck_body *body, size_t tet, int edge))
{
    const fem_mesh *mesh = mesh_of(body);
    bool *seen = FEM_NEW(bool, mesh->node_count);
    for (size_t i = 0; mesh->edges && i < FEM_TET_EDGES * mesh->tet_count; i++) {
        bool *own = &seen[mesh->edges[i / FEM_TET_EDGES][i % FEM_TET_EDGES]];
        if (!*own)
            visit(d, body, i / FEM_TET_EDGES, (int)(i % FEM_TET_EDGES));
        *own = true;
    }
    free(seen);
}

static void convert_hold(deck *d, deck_body *body, size_t tet, int edge)
{
    (void)d;
    const fem_mesh *mesh = mesh_of(body);
    fem_hold *own = &body->holds[mesh->edges[tet][edge]];
    fem_hold a = body->held.holds[mesh->tets[tet][FEM_EDGE_ENDS[edge][0]]],
             b = body->held.holds[mesh->tets[tet][FEM_EDGE_ENDS[edge][1]]];
    own->axes &= a.axes & b.axes;
    own->shift = fem_add_scaled(fem_scale(own->shift, 0.5), 0.25, fem_add(a.shift, b.shift));
}

static void write_lone_hold(deck *d, deck_body *body, size_t tet, int edge)
{
    const fem_mesh *mesh = mesh_of(body);
    fem_hold alone = body->held.holds[mesh->edges[tet][edge]];
    alone.axes &= ~body->holds[mesh->edges[tet][edge]].axes & FEM_ALL_AXES;
    for (int axis = 0; axis < 3; axis++)
        alone.shift.at[axis] *= alone.axes >> axis & 1;
    double weights[FEM_TET_NODES] = {0};
    weights[4 + edge] = 1;
    if (alone.axes)
        write_spring(d, body, tet, weights, alone,
                     EDGE_STIFFNESS * fem_tie_stiffness(mesh, &body->state->asset.materials, tet));
}

static void convert_force(deck *d, deck_body *body, size_t tet, int edge)
{
    (void)d;
    const fem_mesh *mesh = mesh_of(body);
    fem_vec3 *own = &body->forces[mesh->edges[tet][edge]];
    for (int end = 0; end < 2; end++) {
        fem_vec3 *corner = &body->forces[mesh->tets[tet][FEM_EDGE_ENDS[edge][end]]];
        *corner = fem_add_scaled(*corner, -0.5, *own);
    }
    *own = fem_scale(*own, 2);
}

static void write_model(deck *d, deck_body *body)
{
    const fem_mesh *mesh = mesh_of(body);
    body->held = fem_static_holds_of(body->state, d->finite, &d->pool);
    body->forces = fem_static_forces(body->state, &d->pool);
    body->holds = memcpy(FEM_TAKE(&d->pool, fem_hold, mesh->node_count), body->held.holds,
                         mesh->node_count * sizeof *body->holds);
    for_each_edge(d, body, convert_hold);
    write_elements(d, body);
    for (size_t i = 0; i < body->held.spring_count; i++) {
        const fem_tie_spring *spring = &body->held.springs[i];
        double weights[FEM_TET_NODES];
        fem_tet_weights(weights, mesh, spring->at);
        write_spring(d, body, spring->tet, weights, spring->hold, spring->stiffness);
    }
    for_each_edge(d, body, write_lone_hold);
}

/* The corner opposite the face that a pressed triangle is all of, or -1. */
static int whole_face(const fem_barycentric corners[3])
{
    int sum = 0;
    for (int c = 0; c < 3; c++) {
        int at = 0;
        while (at < 4 && corners[c].at[at] != 1)
            at++;
        if (at == 4)
            return -1;
        sum += at;
    }
    return sum >= 3 && sum <= 6 ? 6 - sum : -1;
}

/* Pressure on whole faces follows them, as ours does. The rest becomes forces on the nodes. */
static void write_solid_pressure(deck *d, deck_body *body)
{
    const fem_mesh *mesh = mesh_of(body);
    fem_placement rest = body->state->placement;
    const fem_placement *place = &body->state->placement;
    fem_loaded_surface surface =
        fem_loaded_surface_new(place, &body->state->topology, FEM_NONE, NULL, &d->pool);
    fem_loaded_surface_press(&surface, HUGE_VAL, 1);
    double *faces = FEM_TAKE(&d->pool, double, 4 * mesh->tet_count);
    rest.pressed = fem_pool_alloc(&d->pool, rest.pressed_count, sizeof *rest.pressed);
    rest.pressed_corners =
        fem_pool_alloc(&d->pool, rest.pressed_count, sizeof *rest.pressed_corners);
    rest.pressed_count = 0;
    for (size_t i = 0; i < place->pressed_count; i++) {
        int face = fem_mesh_conforms(mesh) ? whole_face(place->pressed_corners[i]) : -1;
        if (face >= 0) {
            faces[4 * place->pressed[i][0] + (uint32_t)face] +=
                surface.states[place->pressed[i][1]].pressure;
            continue;
        }
        memcpy(rest.pressed[rest.pressed_count], place->pressed[i], sizeof *rest.pressed);
        memcpy(rest.pressed_corners[rest.pressed_count++], place->pressed_corners[i],
               sizeof *rest.pressed_corners);
    }
    for (size_t f = 0, written = 0; f < 4 * mesh->tet_count; f++)
        if (faces[f] != 0)
            sink_print(&d->out, "%s%zu,P%d," INP_REAL "\n", written++ ? "" : "*DLOAD\n",
                       body->first_element + f / 4, FACE_NUMBERS[f % 4], faces[f]);
    surface = fem_loaded_surface_new(&rest, &body->state->topology, FEM_NONE, NULL, &d->pool);
    fem_loaded_surface_press(&surface, HUGE_VAL, 1);
    fem_vec3 *local = FEM_TAKE(&d->pool, fem_vec3, mesh->node_count);
    fem_loaded_surface_add_forces(local, &surface);
    for (size_t n = 0; n < mesh->node_count; n++)
        body->forces[n] = fem_add(body->forces[n], fem_mat_apply(place->rotation, local[n]));
    bool has_gas = false;
    for (size_t l = 0; l < place->pressure_load_count; l++)
        has_gas |= place->pressure_loads[l].exponent > 0;
    if (has_gas)
        fem_text_add(d->notes, "a gas is written as its pressure at rest\n");
    if (rest.pressed_count > 0 && d->finite)
        fem_text_add(d->notes, "pressure on parts of tets is written as forces that do not turn\n");
}

static void write_shell_pressure(deck *d, const deck_body *body)
{
    const fem_mesh *mesh = mesh_of(body);
    for (size_t f = 0, written = 0; f < mesh->face_count && body->state->placement.pressures; f++) {
        double mean = 0;
        for (int c = 0, size = fem_face_size(mesh->faces[f]); c < size; c++)
            mean += body->state->placement.pressures[mesh->faces[f][c]] / size;
        if (mean != 0)
            sink_print(&d->out, "%s%zu,P," INP_REAL "\n", written++ ? "" : "*DLOAD\n",
                       body->first_element + f, mean);
    }
}

static void write_loads(deck *d, deck_body *body)
{
    const fem_mesh *mesh = mesh_of(body);
    for (size_t i = 0, written = 0; i < 6 * mesh->node_count; i++) {
        const fem_hold *hold = &body->holds[i / 6];
        if (hold->axes >> FEM_MIN(i % 6, 3) & 1 && (i % 6 < 3 || mesh->face_count > 0))
            sink_print(&d->out, "%s%zu,%zu,%zu," INP_REAL "\n", written++ ? "" : "*BOUNDARY\n",
                       body->first_node + i / 6, i % 6 + 1, i % 6 + 1,
                       (i % 6 < 3 ? hold->shift : hold->turn).at[i % 3]);
    }
    if (mesh->face_count > 0)
        write_shell_pressure(d, body);
    else
        write_solid_pressure(d, body);
    bool off_centre = mesh->mass_shares && !mesh->edges; /* the mass of its tets is */
    for (size_t n = 0; n < mesh->node_count && off_centre; n++)
        body->forces[n] =
            fem_add_scaled(body->forces[n], body->state->topology.node_masses[n], d->gravity);
    fem_vec3 down = fem_unit(d->gravity);
    if (!off_centre && fem_length(d->gravity) > 0)
        sink_print(
            &d->out, "*DLOAD\nBODY%zu,GRAV," INP_REAL "," INP_REAL "," INP_REAL "," INP_REAL "\n",
            (size_t)(body - d->bodies.items) + 1, fem_length(d->gravity), down.x, down.y, down.z);
    for_each_edge(d, body, convert_force);
    for (size_t i = 0, written = 0; i < 3 * mesh->node_count; i++)
        if (body->forces[i / 3].at[i % 3] != 0)
            sink_print(&d->out, "%s%zu,%zu," INP_REAL "\n", written++ ? "" : "*CLOAD\n",
                       body->first_node + i / 3, i % 3 + 1, body->forces[i / 3].at[i % 3]);
}

static void write_deck(deck *d)
{
    sink_print(&d->out, "*HEADING\nA static problem from fempipe, in SI units\n*NODE,NSET=NALL\n");
    for (deck_body *body = d->bodies.items; body < d->bodies.items + d->bodies.count; body++) {
        fem_vec3 *points = fem_mesh_node_values(mesh_of(body), mesh_of(body)->nodes);
        body->first_node = d->nodes + 1;
        for (size_t n = 0; n < mesh_of(body)->node_count; n++)
            write_node(d, body, ++d->nodes, points[n]);
        free(points);
    }
    for (size_t b = 0; b < d->bodies.count; b++)
        write_model(d, &d->bodies.items[b]);
    inp_sections_write(&d->sections, &d->out);
    sink_print(&d->out,
               d->finite ? "*STEP,NLGEOM,INC=1000\n*STATIC\n0.25,1.\n" : "*STEP\n*STATIC\n");
    for (size_t b = 0; b < d->bodies.count; b++)
        write_loads(d, &d->bodies.items[b]);
    sink_print(&d->out, "*NODE PRINT,NSET=NALL,FREQUENCY=1000\nU\n*NODE FILE,FREQUENCY=1000\nU,RF\n"
                        "*EL FILE\nS\n*END STEP\n");
    if (d->sections.approximates)
        fem_text_add(d->notes,
                     "CalculiX lacks this law, so the deck has one that agrees with it at "
                     "small strain\n");
}

static fem_status add_body(deck *d, const export_mesh *source, fem_error *err)
{
    const fem_body_state *state = source->state;
    fem_materials materials;
    if (state->topology.mesh.node_count == 0)
        return FEM_OK;
    FEM_TRY(fem_body_get(state->body, &fem_materials_chunk, &materials, err));
    if (!fem_has_law(&materials))
        return fem_fail(err, FEM_BAD_INPUT, "body '%s' is not of finite elements",
                        state->body->name);
    if (state->topology.split_count > 0)
        return fem_fail(err, FEM_BAD_INPUT, "body '%s' has broken: export frame 0",
                        state->body->name);
    if (fem_placement_has_links(&state->placement))
        fem_text_add(d->notes, "left out glue, joints and animation\n");
    if (materials.pressure_cells)
        fem_text_add(d->notes, "CalculiX's tets do not average their pressure, and may lock\n");
    d->finite |= !fem_has_model(&materials, "linear");
    FEM_PUSH(d->bodies, (deck_body){source, .state = state});
    return FEM_OK;
}

fem_status inp_write(job *j, fem_error *err)
{
    bool done = false;
    FEM_TRY(selection_next(&j->selection, &done, err));
    const fem_scene *scene = &j->selection.scene;
    deck d = {.notes = &j->notes, .gravity = scene->recorded ? scene->run.gravity : USUAL_GRAVITY};
    fem_status status = FEM_OK;
    for (size_t i = 0; i < j->selection.meshes.count && status == FEM_OK; i++)
        status = add_body(&d, &j->selection.meshes.items[i], err);
    if (status == FEM_OK && d.bodies.count == 0)
        status = fem_fail(err, FEM_BAD_INPUT, "no solid or shell in this stream");
    if (status == FEM_OK)
        status = outputs_open(&j->files, NULL, FEM_OUTPUT_TEXT, &d.out, err);
    if (status == FEM_OK) {
        if (j->selection.meshes.count > 1 || scene->run.has_floor)
            fem_text_add(&j->notes, "left out contact, and any rigid bodies\n");
        write_deck(&d);
        status = outputs_finish(&j->files, &d.out, err);
    }
    free(d.bodies.items);
    fem_pool_free(&d.pool);
    return status;
}
