/* A face takes the mean stress of all tets round its three nodes, weighted by their material. That
 * evens out the scatter of single tets, and the spike under a point contact. */
#include "fracture/tension.h"

/* The mean is over no less than this share of the usual volume, so that a face among nearly empty
 * tets, whose stress means little, stays closed until the crack comes to it. */
static const double LEAST_SUPPORT = 0.15;

typedef struct {
    const fem_piece *piece;
    fem_lanes *stresses;
} stressing;

bool fem_tension_matters(const fem_piece *piece)
{
    const fem_elements *elements = &piece->solid->elements;
    double measure = 0;
    for (size_t p = 0; p < elements->patch_count; p++)
        measure += elements->patches[p].strain_measure;
    bool yielded = false;
    for (size_t b = 0; b < elements->plasticity.batch_count && !yielded; b++)
        yielded = elements->plasticity.yielded[b];
    const fem_fabric *fabric = piece->member->fabric;
    return measure > fabric->least_measure || (yielded && fabric->tears);
}

static void patch_task(void *context, size_t patch)
{
    const stressing *work = context;
    FEM_DISPATCH(fem_patch_biot)(work->stresses, work->piece, patch);
}

/* The walls of a pattern of cells stand for cracks in every direction, so a face is tested along
 * its own traction too. That is exactly the greatest tension if the stress is a simple pull. */
static double pull_on(const fem_pane *pane, fem_mat3 stress, fem_vec3 traction)
{
    double across = fem_dot(traction, pane->normal), size = fem_length(traction);
    if (!pane->cellular || across <= FEM_FACING * size)
        return across;
    return fem_max(across, fem_dot(traction, fem_mat_apply(stress, traction)) / (size * size));
}

static fem_tension tension_of(const fem_pane *pane, fem_lanes mean)
{
    fem_mat3 stress =
        fem_mat_rows(fem_vec(mean[0], mean[3], mean[5]), fem_vec(mean[3], mean[1], mean[4]),
                     fem_vec(mean[5], mean[4], mean[2]));
    double strength = pane->strength;
    /* At the tearing strain, a face across a simple pull is just at its strength. */
    if (isfinite(pane->tear) && mean[FEM_STRESS_PLASTIC] > 0)
        strength = fem_min(strength, sqrt(fem_mat_dot(stress, stress)) * pane->tear /
                                         mean[FEM_STRESS_PLASTIC]);
    fem_vec3 traction = fem_mat_apply(stress, pane->normal);
    return (fem_tension){fem_float4_from(traction), (float)pull_on(pane, stress, traction),
                         (float)fem_max(strength, 1e-30)};
}

static double peak_of(const fem_lanes *records, size_t count)
{
    float usual = 0, most = 0;
    for (size_t t = 0; t < count; t++)
        usual += records[t][FEM_STRESS_VOLUME] / (float)count;
    for (size_t t = 0; t < count; t++) {
        fem_lanes stress = records[t] / FEM_MAX(records[t][FEM_STRESS_VOLUME], usual);
        stress *= stress;
        most = FEM_MAX(most,
                       stress[0] + stress[1] + stress[2] + 2 * (stress[3] + stress[4] + stress[5]));
    }
    return sqrtf(most);
}

fem_tension *fem_tension_find(double *peak, const fem_piece *piece, fem_team *team)
{
    const fem_member *member = piece->member;
    const fem_body_state *actor = member->actor;
    const fem_fabric *fabric = member->fabric;
    const fem_elements *elements = &piece->solid->elements;
    fem_pool pool = {0};
    stressing work = {piece, FEM_TAKE(&pool, fem_lanes, elements->tet_count)};
    fem_parallel_for(team, elements->patch_count, patch_task, &work);
    *peak = peak_of(work.stresses, elements->tet_count);
    fem_lanes *sums = FEM_TAKE(&pool, fem_lanes, piece->solid->node_count);
    for (size_t i = 0; i < 4 * elements->tet_count; i++)
        sums[elements->corners[i / 4][i % 4]] += work.stresses[i / 4];

    fem_tension *tensions = FEM_NEW(fem_tension, fabric->panes.count);
    uint32_t number = fem_piece_number(piece);
    float least = (float)(3 * LEAST_SUPPORT * fabric->node_volume);
    for (size_t p = 0; p < fabric->panes.count; p++) {
        const fem_pane *pane = &fabric->panes.items[p];
        const uint32_t *tet = actor->mesh.tets[pane->face / 4];
        if (pane->mark == FEM_NONE || actor->faces_open[pane->mark] ||
            actor->node_pieces[tet[0]] != number)
            continue;
        fem_lanes sum = {0};
        for (int i = 0; i < 3; i++)
            sum += sums[member->node_numbers[tet[FEM_TET_FACES[pane->face % 4][i]]]];
        tensions[p] = tension_of(pane, sum / FEM_MAX(sum[FEM_STRESS_VOLUME], least));
    }
    fem_pool_free(&pool);
    return tensions;
}
