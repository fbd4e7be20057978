/* A face takes the mean stress of all tets round its three nodes, weighted by their material. That
 * evens out the scatter of single tets, and the spike under a point contact. */
#include "fracture/traction.h"

/* The mean is over no less than this share of the usual volume, so that a face among nearly empty
 * tets, whose stress means little, stays closed until the crack comes to it. */
static const double LEAST_SUPPORT = 0.15;

typedef struct {
    const sim_piece *piece;
    fem_lanes *stresses;
} stressing;

bool sim_traction_matters(const sim_piece *piece)
{
    const sim_flex_model *model = piece->flex->model;
    bool yielded = false;
    for (size_t b = 0; piece->flex->state.yielded && b * FEM_LANES < model->tet_count && !yielded;
         b++)
        yielded = piece->flex->state.yielded[b];
    const sim_fracture_graph *graph = piece->body->model->graph;
    return sim_flex_strain(piece->flex) > graph->least_measure || (yielded && graph->tears);
}

static void patch_task(void *context, size_t patch)
{
    const stressing *work = context;
    FEM_DISPATCH(sim_patch_biot)(work->stresses, work->piece, patch);
}

/* The walls of a pattern of cells stand for cracks in every direction, so a face is tested along
 * its own traction too. That is exactly the greatest tension if the stress is a simple pull. */
static double pull_on(const sim_crack_face *pane, fem_mat3 stress, fem_vec3 traction)
{
    double across = fem_dot(traction, pane->normal), size = fem_length(traction);
    if (!pane->cellular || across <= SIM_FACING * size)
        return across;
    return fem_max(across, fem_dot(traction, fem_mat_apply(stress, traction)) / (size * size));
}

static sim_traction tension_of(const sim_crack_face *pane, fem_lanes mean)
{
    fem_mat3 stress =
        fem_mat_rows(fem_vec(mean[0], mean[3], mean[5]), fem_vec(mean[3], mean[1], mean[4]),
                     fem_vec(mean[5], mean[4], mean[2]));
    double strength = pane->strength;
    /* At the tearing strain, a face across a simple pull is just at its strength. */
    if (isfinite(pane->tear) && mean[SIM_STRESS_PLASTIC] > 0)
        strength = fem_min(strength, sqrt(fem_mat_dot(stress, stress)) * pane->tear /
                                         mean[SIM_STRESS_PLASTIC]);
    fem_vec3 traction = fem_mat_apply(stress, pane->normal);
    return (sim_traction){fem_float4_from(traction), (float)pull_on(pane, stress, traction),
                          (float)fem_max(strength, 1e-30)};
}

static double peak_of(const fem_lanes *records, size_t count)
{
    float usual = 0, most = 0;
    for (size_t t = 0; t < count; t++)
        usual += records[t][SIM_STRESS_VOLUME] / (float)count;
    for (size_t t = 0; t < count; t++) {
        fem_lanes stress = records[t] / FEM_MAX(records[t][SIM_STRESS_VOLUME], usual);
        stress *= stress;
        most = FEM_MAX(most,
                       stress[0] + stress[1] + stress[2] + 2 * (stress[3] + stress[4] + stress[5]));
    }
    return sqrtf(most);
}

sim_traction *sim_traction_find(double *peak, const sim_piece *piece, const fem_threads *threads)
{
    const sim_body *body = piece->body;
    const sim_fracture_graph *graph = body->model->graph;
    const sim_flex_model *model = piece->flex->model;
    fem_pool pool = {0};
    stressing work = {piece, FEM_TAKE(&pool, fem_lanes, model->tet_count)};
    fem_parallel_for(threads, model->patch_count, patch_task, &work);
    *peak = peak_of(work.stresses, model->tet_count);
    fem_lanes *sums = FEM_TAKE(&pool, fem_lanes, piece->flex->model->node_count);
    for (size_t i = 0; i < 4 * model->tet_count; i++)
        sums[model->corners[i / 4][i % 4]] += work.stresses[i / 4];

    sim_traction *tensions = FEM_NEW(sim_traction, graph->panes.count);
    uint32_t number = sim_piece_number(piece);
    float least = (float)(3 * LEAST_SUPPORT * graph->node_volume);
    for (size_t p = 0; p < graph->panes.count; p++) {
        const sim_crack_face *pane = &graph->panes.items[p];
        const uint32_t *tet = body->topology.mesh.tets[pane->face / 4];
        if (pane->mark == FEM_NONE || body->topology.faces_open[pane->mark] ||
            body->topology.node_pieces[tet[0]] != number)
            continue;
        fem_lanes sum = {0};
        for (int i = 0; i < 3; i++)
            sum += sums[body->node_numbers[tet[FEM_TET_FACES[pane->face % 4][i]]]];
        tensions[p] = tension_of(pane, sum / FEM_MAX(sum[SIM_STRESS_VOLUME], least));
    }
    fem_pool_free(&pool);
    return tensions;
}
