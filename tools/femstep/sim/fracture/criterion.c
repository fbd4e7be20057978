/* Away from cracks the criterion is Griffith's (1924): the largest principal stress, until the
 * compression across it is three times as great; plain compression fails at eight strengths.
 *
 * At the front of a crack in a tough material it is the stress intensity K, by displacement
 * correlation: at the distance r behind the front, the sides have parted by 8 K sqrt(r / 2 pi) /
 * E'. Its energy release rate is K^2 / E'. */
#include "fracture/criterion.h"

#include "base/rotation.h"

/* The share of that opening which linear and quadratic tets give, one tet behind the front. */
static const double OPENING[2] = {0.7, 0.9};

typedef struct {
    double tension; /* equivalent [Pa] */
    fem_vec3 direction;
    bool crushed;
} principal;

/* Sums over the open faces that have an edge of a front at a node. */
typedef struct {
    bool is_front;
    double count, intensity;
    fem_vec3 opening;
} front;

typedef struct {
    sim_overload *out;
    const sim_stress_field *field;
    const sim_fracture_graph *graph;
    const uint8_t *open;
    double least;
    uint32_t *rows;        /* by tet of the body: 1 + its number in the field */
    principal *principals; /* by node; with no direction until it is needed */
    front *fronts;         /* by node */
    fem_indices front_nodes;
} search;

static principal principal_of(fem_lanes stress)
{
    fem_mat3 axes;
    fem_vec3 s = fem_mat_eigen(sim_stress_matrix(stress), &axes);
    bool crushed = 3 * s.x + s.z < 0;
    return (principal){crushed ? -(s.x - s.z) * (s.x - s.z) / (SIM_CRUSHING_RATIO * (s.x + s.z))
                               : s.x,
                       axes.row[0], crushed};
}

static uint32_t node_of(const search *s, uint32_t tet_face, int i)
{
    return s->field->model->corners[s->rows[tet_face / 4] - 1][FEM_TET_FACES[tet_face % 4][i]];
}

/* Of a face that still has the edge of two `shared` nodes, and whose third has become two. */
static void add_opening(search *s, const sim_crack_face *face, const uint32_t shared[2])
{
    const sim_stress_field *field = s->field;
    uint32_t ends[2] = {0};
    for (int i = 0; i < 6; i++) {
        uint32_t node =
            node_of(s, i < 3 ? face->tet_face : s->graph->neighbours[face->tet_face], i % 3);
        ends[i / 3] = node == shared[0] || node == shared[1] ? ends[i / 3] : node;
    }
    const fem_float4 *rest = field->model->rest;
    fem_vec3 edge = fem_unit(fem_from_float4(rest[shared[1]] - rest[shared[0]]));
    double behind = fem_length(fem_cross(edge, fem_from_float4(rest[ends[0]] - rest[shared[0]])));
    fem_vec3 opening =
        fem_scale(fem_from_float4(field->z[ends[1]] - field->z[ends[0]]), field->scale);
    const fem_material *m =
        fem_element_material(&s->out->piece->body->asset->materials, face->tet_face / 4);
    /* The opening turns with the material, and that of sides which overlap counts as none. */
    fem_vec3 now[3];
    for (int i = 0; i < 3; i++) {
        uint32_t node = node_of(s, face->tet_face, i);
        now[i] = fem_from_float4(rest[node] + field->z[node]);
    }
    fem_vec3 normal = fem_unit(fem_cross(fem_sub(now[1], now[0]), fem_sub(now[2], now[0])));
    double across = fem_dot(opening, normal) > 0 ? fem_length(opening) : 0;
    double intensity = across * m->young / (1 - m->poisson * m->poisson) *
                       sqrt(2 * FEM_PI / behind) / (8 * OPENING[field->model->edges != NULL]);
    for (int i = 0; i < 2; i++) {
        front *at = &s->fronts[shared[i]];
        at->count++;
        at->intensity += intensity;
        at->opening =
            fem_add_scaled(at->opening, fem_dot(at->opening, opening) < 0 ? -1 : 1, opening);
    }
}

/* A front is the nodes that the two sides of an open face still share, if they have parted. */
static void find_fronts(search *s)
{
    for (size_t p = 0; p < s->graph->faces.count; p++) {
        const sim_crack_face *face = &s->graph->faces.items[p];
        uint32_t beyond = s->graph->neighbours[face->tet_face], shared[9], count = 0;
        if (sim_crack_face_closed(face, s->open) || !s->rows[face->tet_face / 4] ||
            !s->rows[beyond / 4])
            continue;
        for (int i = 0; i < 9; i++)
            if (node_of(s, face->tet_face, i / 3) == node_of(s, beyond, i % 3))
                shared[count++] = node_of(s, beyond, i % 3);
        if (count == 2)
            add_opening(s, face, shared);
        for (uint32_t i = 0; i < count && count < 3; i++) {
            if (!s->fronts[shared[i]].is_front)
                FEM_PUSH(s->front_nodes, shared[i]);
            s->fronts[shared[i]].is_front = true;
        }
    }
}

static bool is_under_contact(const search *s, uint32_t node)
{
    const sim_overload *o = s->out;
    fem_vec3 place = fem_sub(fem_from_float4(s->field->places[node]), o->piece->rest_centre);
    for (const sim_point_load *at = o->contacts.items; at < o->contacts.items + o->contacts.count;
         at++) {
        fem_vec3 arm = fem_sub(fem_add(place, fem_from_float4(s->field->z[node])), at->arm);
        if (fem_dot(arm, arm) < o->radius * o->radius &&
            fem_dot(arm, at->force) < o->depth * fem_length(at->force))
            return true;
    }
    return false;
}

/* Within (K / strength)^2 / 2 pi of a front, the stress passes the strength before the crack runs.
 */
static bool is_in_process_zone(const search *s, const sim_crack_face *face, uint32_t node)
{
    double radius = pow(face->toughness / face->strength, 2) / (2 * FEM_PI);
    for (size_t i = 0; i < s->front_nodes.count && face->toughness > 0; i++) {
        fem_float4 arm = s->field->places[s->front_nodes.items[i]] - s->field->places[node];
        if (fem_float4_sum(arm * arm) <= radius * radius)
            return true;
    }
    return false;
}

/* Whether a node's stress is singular, and so depends on the mesh. Among many cells, that includes
 * the edge of a clamp. */
static bool is_singular(const search *s, const sim_crack_face *face, uint32_t node)
{
    return (isfinite(face->bulk_strength) && s->out->held[s->field->model->nodes[node]]) ||
           is_in_process_zone(s, face, node) || is_under_contact(s, node);
}

static void offer(search *s, uint32_t p, uint32_t node, double overload, principal along)
{
    sim_crack_site *site = &s->out->sites[s->graph->faces.items[p].interface];
    if (overload > site->overload)
        *site = (sim_crack_site){overload, fem_from_float4(s->field->places[node]), along.direction,
                                 p, along.crushed};
    s->out->peak = fem_max(s->out->peak, overload);
}

static bool counts(const search *s, const sim_crack_face *face)
{
    return sim_crack_face_closed(face, s->open) && sim_overload_may_open(s->out, face);
}

/* A node of any tet for which the face stands. Returns its overload. */
static double test_bulk(search *s, uint32_t p, uint32_t node)
{
    const sim_crack_face *face = &s->graph->faces.items[p];
    fem_lanes stress = s->field->stresses[node];
    double torn = stress[SIM_STRESS_PLASTIC] / face->tear;
    if (torn < s->least && sqrtf(sim_stress_square(stress)) < s->least * face->bulk_strength)
        return 0;
    principal *own = &s->principals[node];
    if (fem_length(own->direction) == 0)
        *own = principal_of(stress);
    double overload = own->crushed && !face->brittle ? 0 : own->tension / face->bulk_strength;
    if (overload > s->least && is_singular(s, face, node))
        overload = 0;
    overload = fem_max(overload, stress[0] + stress[1] + stress[2] > 0 ? torn : 0);
    offer(s, p, node, overload, *own);
    return overload;
}

/* One of the face's own nodes. Returns its overload. */
static double test_face(search *s, uint32_t p, uint32_t node)
{
    const sim_crack_face *face = &s->graph->faces.items[p];
    fem_lanes stress = s->field->stresses[node];
    double across = fem_dot(face->normal, fem_mat_apply(sim_stress_matrix(stress), face->normal));
    double overload = across / face->strength;
    if (overload > s->least && is_singular(s, face, node))
        overload = 0;
    overload = fem_max(overload, across > 0 ? stress[SIM_STRESS_PLASTIC] / face->tear : 0);
    offer(s, p, node, overload, (principal){.direction = face->normal});
    const front *at = &s->fronts[node];
    if (at->intensity > 0 && face->toughness > 0) {
        double driven = at->intensity / at->count / face->toughness;
        offer(s, p, node, driven, (principal){.direction = fem_unit(at->opening)});
        overload = fem_max(overload, driven);
    }
    return isfinite(face->bulk_strength) ? fem_max(overload, test_bulk(s, p, node)) : overload;
}

/* A tie of one node is a soft spring. */
static bool *find_held(const sim_piece *piece)
{
    const sim_flex *flex = sim_piece_flex(piece);
    bool *held = FEM_NEW(bool, piece->body->topology.mesh.node_count);
    for (size_t p = 0; flex && p < flex->pin_count; p++)
        held[flex->model->nodes[flex->pins[p].node]] = true;
    for (size_t t = 0; flex && t < flex->tie_count; t++)
        for (size_t i = 0; i < 4 && flex->ties[t].at.count > 1; i++)
            held[flex->model->nodes[flex->ties[t].at.nodes[i]]] |=
                flex->ties[t].at.weights[i] > 1e-3F;
    return held;
}

static double strain_energy(const search *s)
{
    const sim_flex_model *model = s->field->model;
    size_t per_tet = sim_points_per_tet(model);
    double energy = 0;
    for (size_t i = 0; i < per_tet * model->tet_count; i++) {
        uint32_t tet = model->elements[i / per_tet];
        const fem_material *m = fem_element_material(&s->out->piece->body->asset->materials, tet);
        fem_lanes stress = s->field->points[i];
        double trace = stress[0] + stress[1] + stress[2];
        energy += s->graph->tet_volumes[tet] / (2 * m->young) *
                  ((1 + m->poisson) * sim_stress_square(stress) - m->poisson * trace * trace);
    }
    return energy / (double)per_tet;
}

void sim_overload_find(sim_overload *overload, const sim_stress_field *field, double least)
{
    const sim_body *body = overload->piece->body;
    const sim_fracture_graph *graph = body->model->graph;
    const sim_flex_model *model = field->model;
    fem_pool pool = {0};
    search s = {overload, field, graph, body->topology.faces_open, .least = least};
    s.rows = FEM_TAKE(&pool, uint32_t, body->topology.mesh.tet_count);
    s.principals = FEM_TAKE(&pool, principal, model->node_count);
    s.fronts = FEM_TAKE(&pool, front, model->node_count);
    overload->sites = FEM_NEW(sim_crack_site, graph->interfaces.count);
    overload->overloaded = FEM_NEW(bool, graph->faces.count);
    overload->held = find_held(overload->piece);
    for (uint32_t t = 0; t < model->tet_count; t++)
        s.rows[model->elements[t]] = t + 1;
    find_fronts(&s);
    for (uint32_t p = 0; p < graph->faces.count; p++) {
        const sim_crack_face *face = &graph->faces.items[p];
        for (int i = 0; i < 3 && s.rows[face->tet_face / 4] && counts(&s, face); i++)
            overload->overloaded[p] |= test_face(&s, p, node_of(&s, face->tet_face, i)) > 1;
    }
    for (size_t t = 0; t < model->tet_count; t++) {
        uint32_t p = graph->nearest_faces[model->elements[t]];
        for (int i = 0; i < 4 && p != FEM_NONE && counts(&s, &graph->faces.items[p]); i++)
            test_bulk(&s, p, model->corners[t][i]);
    }
    if (!overload->is_impact && overload->peak > 1)
        overload->energy = strain_energy(&s);
    fem_free(s.front_nodes.items);
    fem_pool_free(&pool);
}

void sim_overload_free(sim_overload *overload)
{
    fem_free(overload->sites);
    fem_free(overload->held);
    fem_free(overload->overloaded);
}
