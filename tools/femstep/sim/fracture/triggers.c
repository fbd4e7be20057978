/* The triggers that open whole cracks at once, by time or by displacement, in solids and shells
 * alike. */

#include "base/rotation.h"
#include "fracture/fracture.h"
#include "fracture/graph.h"
#include "fracture/tear.h"

/* A node of rest arm r that is not displaced is at shift + turn r, in its piece's frame. */
typedef struct {
    fem_mat3 turn;
    fem_vec3 shift;
    bool known;
} reference;

typedef struct {
    size_t count;
    const uint32_t *kinds; /* fem_trigger */
    const double *values;
} crack_triggers;

typedef struct {
    const sim_body *body;
    crack_triggers cracks;
    reference *frames; /* by piece */
    bool *due;         /* by crack; NULL until one is */
} threshold_search;

static crack_triggers triggers_of(const sim_body *body)
{
    const fem_cracks *cracks = &body->asset->cracks;
    const fem_tears *tears = &body->asset->tears;
    if (body->tear_graph)
        return (crack_triggers){tears->crack_count, tears->triggers, tears->trigger_values};
    return (crack_triggers){cracks->crack_count, cracks->triggers, cracks->trigger_values};
}

/* The rigid motion that fits the nodes best, weighted by mass. */
static reference best_fit(const sim_piece *piece)
{
    const sim_flex_model *model = piece->flex->model;
    fem_vec3 shift = {0};
    fem_mat3 fit = {0};
    for (size_t n = 0; n < model->node_count; n++) {
        fem_vec3 rest = fem_from_float4(model->rest[n]),
                 u = fem_from_float4(piece->flex->state.u[n]);
        shift = fem_add_scaled(shift, model->masses[n] / piece->mass, u);
        fit = fem_mat_add_scaled(fit, model->masses[n], fem_mat_outer(fem_add(rest, u), rest));
    }
    return (reference){fem_rotation_nearest(fit), shift, true};
}

/* A fully pinned piece has no rigid motion, so its reference is its placement. */
static reference own_frame(const sim_piece *piece)
{
    if (!piece->fully_pinned)
        return best_fit(piece);
    const fem_placement *at = &piece->body->placement;
    fem_mat3 back = fem_mat_transpose(piece->state.rotation);
    fem_vec3 centre = fem_add(at->translation, fem_mat_apply(at->rotation, piece->rest_centre));
    return (reference){fem_mat_mul(back, at->rotation),
                       fem_mat_apply(back, fem_sub(centre, piece->state.centre)), true};
}

static double displacement(const sim_body *body, reference *frames, uint32_t node)
{
    const sim_piece *piece = body->pieces.items[body->topology.node_pieces[node]];
    if (piece->state.sleep_group || !piece->flex)
        return 0;
    reference *frame = &frames[body->topology.node_pieces[node]];
    if (!frame->known)
        *frame = own_frame(piece);
    uint32_t row = body->node_numbers[node];
    fem_vec3 rest = fem_from_float4(piece->flex->model->rest[row]);
    return fem_distance(fem_add(rest, fem_from_float4(piece->flex->state.u[row])),
                        fem_add(frame->shift, fem_mat_apply(frame->turn, rest)));
}

static void test_node(threshold_search *s, uint32_t crack, uint32_t node)
{
    if (s->cracks.kinds[crack] == FEM_TRIGGER_THRESHOLD && !(s->due && s->due[crack]) &&
        displacement(s->body, s->frames, node) > s->cracks.values[crack]) {
        s->due = s->due ? s->due : FEM_NEW(bool, s->cracks.count);
        s->due[crack] = true;
    }
}

/* These two return, by crack, whether it is due; or NULL if none is. fem_free() it. */
static bool *find_timed(const sim_body *body, double time)
{
    crack_triggers cracks = triggers_of(body);
    bool *due = NULL;
    for (size_t c = 0; c < cracks.count; c++)
        if (cracks.kinds[c] == FEM_TRIGGER_TIME && cracks.values[c] <= time) {
            due = due ? due : FEM_NEW(bool, cracks.count);
            due[c] = true;
        }
    return due;
}

/* The nodes of the closed faces of a crack, or of its closed sides, are tested. */
static bool *find_displaced(const sim_body *body)
{
    threshold_search s = {body, .cracks = triggers_of(body)};
    const fem_cracks *cracks = &body->asset->cracks;
    const fem_mesh *mesh = &body->topology.mesh;
    for (size_t c = 0; c < s.cracks.count && !s.frames; c++)
        if (s.cracks.kinds[c] == FEM_TRIGGER_THRESHOLD)
            s.frames = FEM_NEW(reference, body->pieces.count);
    if (!s.frames)
        return NULL;
    for (size_t f = 0; !body->tear_graph && f < cracks->face_count; f++) {
        uint32_t face = cracks->faces[f][0];
        for (int i = 0; i < 3 && !body->topology.faces_open[f]; i++)
            test_node(&s, cracks->face_cracks[f], mesh->tets[face / 4][FEM_TET_FACES[face % 4][i]]);
    }
    for (uint32_t side = 0; body->tear_graph && side < 4 * mesh->face_count; side++) {
        uint32_t crack = sim_side_crack(body->tear_graph, side);
        if (crack != FEM_NONE && !body->asset->tears.roaming[crack])
            test_node(&s, crack, fem_corner_node(mesh, side));
    }
    fem_free(s.frames);
    return s.due;
}

/* Frees `due`, which may be NULL. */
static void open_cracks(sim_splits *splits, sim_body *body, bool *due)
{
    const fem_cracks *cracks = &body->asset->cracks;
    fem_indices marks = {0};
    for (uint32_t f = 0; due && !body->tear_graph && f < cracks->face_count; f++)
        if (due[cracks->face_cracks[f]] && !body->topology.faces_open[f])
            FEM_PUSH(marks, f);
    sim_split_open_faces(splits, body, marks);
    if (body->tear_graph && due)
        sim_shell_tear(splits, body, NULL, due);
    fem_free(due);
}

static void break_by_time(sim_fracture_query *query, sim_body *body)
{
    open_cracks(query->splits, body, find_timed(body, query->time + query->step / 2));
}

static void break_by_displacement(sim_fracture_query *query, sim_body *body)
{
    bool wanted = !body->tear_graph;
    for (size_t p = 0; p < body->pieces.count && !wanted; p++)
        wanted = sim_piece_deforms(body->pieces.items[p]);
    if (wanted)
        open_cracks(query->splits, body, find_displaced(body));
}

static void visit_bodies(sim_fracture_query *query,
                         void (*trigger)(sim_fracture_query *query, sim_body *body))
{
    for (size_t b = 0; b < query->bodies->count; b++)
        if (sim_fracture_prepare(query->bodies->items[b]))
            trigger(query, query->bodies->items[b]);
}

bool sim_fracture_prepare(sim_body *body)
{
    if (body->tear_graph && body->state.enabled)
        sim_tear_graph_update(body->tear_graph);
    return body->state.enabled && (body->tear_graph || body->model->graph);
}

void sim_fracture_timed(sim_fracture_query *query)
{
    visit_bodies(query, break_by_time);
}

void sim_fracture_by_deformation(sim_fracture_query *query)
{
    visit_bodies(query, break_by_displacement);
}

bool sim_fracture_lacks_strength(const sim_body *body)
{
    const fem_cracks *cracks = &body->asset->cracks;
    const fem_tears *tears = &body->asset->tears;
    for (size_t c = 0; body->tear_graph && c < tears->crack_count; c++)
        if (tears->triggers[c] == FEM_TRIGGER_STRENGTH && isinf(body->tear_graph->min_limit))
            return true;
    for (size_t p = 0; body->model->graph && p < body->model->graph->faces.count; p++) {
        const sim_crack_face *face = &body->model->graph->faces.items[p];
        if (face->mark != FEM_NONE && isinf(face->strength) && isinf(face->tear) &&
            cracks->triggers[cracks->face_cracks[face->mark]] == FEM_TRIGGER_STRENGTH)
            return true;
    }
    return false;
}
