#include "fracture/cues.h"

#include "base/rotation.h"

/* A node of rest arm r that is not displaced is at shift + turn r, in its piece's frame. */
typedef struct {
    fem_mat3 turn;
    fem_vec3 shift;
    bool known;
} reference;

static void add_faces(fem_indices *faces, const fem_body_state *actor, const bool *due)
{
    for (uint32_t f = 0; f < actor->cracks.face_count; f++)
        if (due[actor->cracks.face_cracks[f]] && !actor->faces_open[f])
            FEM_PUSH(*faces, f);
}

void fem_cues_timed(fem_indices *faces, const fem_member *member, double time)
{
    const fem_cracks *cracks = &member->actor->cracks;
    bool *due = FEM_NEW(bool, cracks->crack_count), any = false;
    for (size_t c = 0; c < cracks->crack_count; c++) {
        due[c] = cracks->triggers[c] == FEM_TRIGGER_TIME && cracks->trigger_values[c] <= time;
        any |= due[c];
    }
    if (any)
        add_faces(faces, member->actor, due);
    free(due);
}

/* The rigid motion that fits the nodes best, weighted by mass. */
static reference best_fit(const fem_piece *piece)
{
    const fem_solid *solid = piece->solid;
    fem_vec3 shift = {0};
    fem_mat3 fit = {0};
    for (size_t n = 0; n < solid->node_count; n++) {
        fem_vec3 rest = fem_from_float4(solid->rest[n]), u = fem_from_float4(solid->u[n]);
        shift = fem_add_scaled(shift, solid->masses[n] / piece->mass, u);
        fit = fem_mat_add_scaled(fit, solid->masses[n], fem_mat_outer(fem_add(rest, u), rest));
    }
    return (reference){fem_rotation_nearest(fit), shift, true};
}

/* A piece that stands on its pins has no motion of its own: its frame is where it was placed. */
static reference own_frame(const fem_piece *piece)
{
    if (!piece->footed)
        return best_fit(piece);
    const fem_placement *place = &piece->member->actor->placement;
    fem_mat3 back = fem_mat_transpose(piece->motion.rotation);
    fem_vec3 centre =
        fem_add(place->translation, fem_mat_apply(place->rotation, piece->rest_centre));
    return (reference){fem_mat_mul(back, place->rotation),
                       fem_mat_apply(back, fem_sub(centre, piece->motion.centre)), true};
}

static double displacement(const fem_member *member, reference *frames, uint32_t node)
{
    const fem_piece *piece = member->pieces.items[member->actor->node_pieces[node]];
    if (piece->motion.sleep_group || !piece->solid)
        return 0;
    reference *frame = &frames[member->actor->node_pieces[node]];
    if (!frame->known)
        *frame = own_frame(piece);
    fem_vec3 rest = fem_from_float4(piece->solid->rest[member->node_numbers[node]]);
    return fem_distance(fem_add(rest, fem_from_float4(piece->solid->u[member->node_numbers[node]])),
                        fem_add(frame->shift, fem_mat_apply(frame->turn, rest)));
}

void fem_cues_displaced(fem_indices *faces, const fem_member *member)
{
    const fem_body_state *actor = member->actor;
    const fem_cracks *cracks = &actor->cracks;
    bool wanted = false, any = false;
    for (size_t c = 0; c < cracks->crack_count; c++)
        wanted |= cracks->triggers[c] == FEM_TRIGGER_THRESHOLD;
    if (!wanted)
        return;
    bool *due = FEM_NEW(bool, cracks->crack_count);
    reference *frames = FEM_NEW(reference, member->pieces.count);
    for (size_t f = 0; f < cracks->face_count; f++) {
        uint32_t crack = cracks->face_cracks[f], face = cracks->faces[f][0];
        if (cracks->triggers[crack] != FEM_TRIGGER_THRESHOLD || actor->faces_open[f])
            continue;
        for (int i = 0; i < 3 && !due[crack]; i++) {
            uint32_t node = actor->mesh.tets[face / 4][FEM_TET_FACES[face % 4][i]];
            due[crack] = displacement(member, frames, node) > cracks->trigger_values[crack];
        }
        any |= due[crack];
    }
    if (any)
        add_faces(faces, actor, due);
    free(frames);
    free(due);
}

double *fem_cues_displacements(const fem_member *member)
{
    double *values = FEM_NEW(double, member->actor->mesh.node_count);
    reference *frames = FEM_NEW(reference, member->pieces.count);
    for (uint32_t n = 0; n < member->actor->mesh.node_count; n++)
        values[n] = displacement(member, frames, n);
    free(frames);
    return values;
}
