#include "fracture/triggers.h"

#include "base/rotation.h"

/* A node of rest arm r that is not displaced is at shift + turn r, in its piece's frame. */
typedef struct {
    fem_mat3 turn;
    fem_vec3 shift;
    bool known;
} reference;

static void add_faces(fem_indices *marks, const sim_body *body, const bool *due)
{
    for (uint32_t f = 0; f < body->asset->cracks.face_count; f++)
        if (due[body->asset->cracks.face_cracks[f]] && !body->topology.faces_open[f])
            FEM_PUSH(*marks, f);
}

void sim_triggers_timed(fem_indices *marks, const sim_body *body, double time)
{
    const fem_cracks *cracks = &body->asset->cracks;
    bool *due = FEM_NEW(bool, cracks->crack_count), any = false;
    for (size_t c = 0; c < cracks->crack_count; c++) {
        due[c] = cracks->triggers[c] == FEM_TRIGGER_TIME && cracks->trigger_values[c] <= time;
        any |= due[c];
    }
    if (any)
        add_faces(marks, body, due);
    fem_free(due);
}

/* The rigid motion that fits the nodes best, weighted by mass. */
static reference best_fit(const sim_piece *piece)
{
    const sim_flex *flex = piece->flex;
    fem_vec3 shift = {0};
    fem_mat3 fit = {0};
    for (size_t n = 0; n < flex->model->node_count; n++) {
        fem_vec3 rest = fem_from_float4(flex->model->rest[n]),
                 u = fem_from_float4(flex->state.u[n]);
        shift = fem_add_scaled(shift, flex->model->masses[n] / piece->mass, u);
        fit =
            fem_mat_add_scaled(fit, flex->model->masses[n], fem_mat_outer(fem_add(rest, u), rest));
    }
    return (reference){fem_rotation_nearest(fit), shift, true};
}

/* A fully pinned piece has no rigid motion, so its reference is its placement. */
static reference own_frame(const sim_piece *piece)
{
    if (!piece->fully_pinned)
        return best_fit(piece);
    const fem_placement *placement = &piece->body->placement;
    fem_mat3 back = fem_mat_transpose(piece->state.rotation);
    fem_vec3 centre =
        fem_add(placement->translation, fem_mat_apply(placement->rotation, piece->rest_centre));
    return (reference){fem_mat_mul(back, placement->rotation),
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
    fem_vec3 rest = fem_from_float4(piece->flex->model->rest[body->node_numbers[node]]);
    return fem_distance(
        fem_add(rest, fem_from_float4(piece->flex->state.u[body->node_numbers[node]])),
        fem_add(frame->shift, fem_mat_apply(frame->turn, rest)));
}

void sim_triggers_displaced(fem_indices *marks, const sim_body *body)
{
    const fem_cracks *cracks = &body->asset->cracks;
    bool wanted = false, any = false;
    for (size_t c = 0; c < cracks->crack_count; c++)
        wanted |= cracks->triggers[c] == FEM_TRIGGER_THRESHOLD;
    if (!wanted)
        return;
    bool *due = FEM_NEW(bool, cracks->crack_count);
    reference *frames = FEM_NEW(reference, body->pieces.count);
    for (size_t f = 0; f < cracks->face_count; f++) {
        uint32_t crack = cracks->face_cracks[f], face = cracks->faces[f][0];
        if (cracks->triggers[crack] != FEM_TRIGGER_THRESHOLD || body->topology.faces_open[f])
            continue;
        for (int i = 0; i < 3 && !due[crack]; i++) {
            uint32_t node = body->topology.mesh.tets[face / 4][FEM_TET_FACES[face % 4][i]];
            due[crack] = displacement(body, frames, node) > cracks->trigger_values[crack];
        }
        any |= due[crack];
    }
    if (any)
        add_faces(marks, body, due);
    fem_free(frames);
    fem_free(due);
}

double *sim_triggers_displacements(const sim_body *body)
{
    double *values = FEM_NEW(double, body->topology.mesh.node_count);
    reference *frames = FEM_NEW(reference, body->pieces.count);
    for (uint32_t n = 0; n < body->topology.mesh.node_count; n++)
        values[n] = displacement(body, frames, n);
    fem_free(frames);
    return values;
}
