/* A face takes the volume-weighted mean stress of all tets around its three nodes. That smooths the
 * noise of single tets, and the singularity under a point contact. */
#include "fracture/traction.h"

/* The mean is over at least this fraction of the usual volume, so that a face among nearly empty
 * tets, whose stress is unreliable, stays closed until a crack reaches it. */
static const double MIN_SUPPORT = 0.15;

typedef struct {
    const sim_piece *piece;
    fem_lanes *stresses;
} stress_job;

bool sim_traction_may_break(const sim_piece *piece)
{
    const sim_flex_model *model = piece->flex->model;
    bool yielded = false;
    const uint8_t *batches = piece->flex->state.yielded;
    for (size_t b = 0; batches && b < sim_point_batches(model) && !yielded; b++)
        yielded = batches[b];
    const sim_fracture_graph *graph = piece->body->model->graph;
    return sim_flex_strain(piece->flex) > graph->min_strain_measure || (yielded && graph->tears);
}

static void patch_task(void *context, size_t patch)
{
    stress_job *work = context;
    FEM_DISPATCH(sim_patch_biot)(work->stresses, work->piece, patch);
}

/* The interfaces of a cellular pattern represent cracks in every direction, so a face is also
 * tested along its own traction. That gives the major principal stress if the stress is
 * uniaxial. */
static double tension_on(const sim_crack_face *face, fem_mat3 stress, fem_vec3 traction)
{
    double across = fem_dot(traction, face->normal), size = fem_length(traction);
    if (!face->cellular || across <= SIM_FACING * size)
        return across;
    return fem_max(across, fem_dot(traction, fem_mat_apply(stress, traction)) / (size * size));
}

static sim_traction traction_of(const sim_crack_face *face, fem_lanes mean)
{
    fem_mat3 stress =
        fem_mat_rows(fem_vec(mean[0], mean[3], mean[5]), fem_vec(mean[3], mean[1], mean[4]),
                     fem_vec(mean[5], mean[4], mean[2]));
    double strength = face->strength;
    /* At the tearing strain, a face normal to a uniaxial tension is just at its strength. */
    if (isfinite(face->tear) && mean[SIM_STRESS_PLASTIC] > 0)
        strength = fem_min(strength, sqrt(fem_mat_dot(stress, stress)) * face->tear /
                                         mean[SIM_STRESS_PLASTIC]);
    fem_vec3 traction = fem_mat_apply(stress, face->normal);
    return (sim_traction){fem_float4_from(traction), (float)tension_on(face, stress, traction),
                          (float)fem_max(strength, 1e-30)};
}

static double peak_of(const fem_lanes *records, size_t count)
{
    float usual = 0, max = 0;
    for (size_t t = 0; t < count; t++)
        usual += records[t][SIM_STRESS_VOLUME] / (float)count;
    for (size_t t = 0; t < count; t++) {
        fem_lanes stress = records[t] / FEM_MAX(records[t][SIM_STRESS_VOLUME], usual);
        stress *= stress;
        max = FEM_MAX(max,
                      stress[0] + stress[1] + stress[2] + 2 * (stress[3] + stress[4] + stress[5]));
    }
    return sqrtf(max);
}

sim_traction *sim_traction_find(double *peak, const sim_piece *piece, const fem_threads *threads)
{
    const sim_body *body = piece->body;
    const sim_fracture_graph *graph = body->model->graph;
    const sim_flex_model *model = piece->flex->model;
    fem_pool pool = {0};
    stress_job work = {piece, FEM_TAKE(&pool, fem_lanes, model->tet_count)};
    fem_parallel_for(threads, model->patch_count, patch_task, &work);
    *peak = peak_of(work.stresses, model->tet_count);
    fem_lanes *sums = FEM_TAKE(&pool, fem_lanes, piece->flex->model->node_count);
    for (size_t i = 0; i < 4 * model->tet_count; i++)
        sums[model->corners[i / 4][i % 4]] += work.stresses[i / 4];

    sim_traction *tractions = FEM_NEW(sim_traction, graph->faces.count);
    uint32_t number = sim_piece_number(piece);
    float min = (float)(3 * MIN_SUPPORT * graph->node_volume);
    for (size_t p = 0; p < graph->faces.count; p++) {
        const sim_crack_face *face = &graph->faces.items[p];
        const uint32_t *tet = body->topology.mesh.tets[face->tet_face / 4];
        if (face->mark == FEM_NONE || body->topology.faces_open[face->mark] ||
            body->topology.node_pieces[tet[0]] != number)
            continue;
        fem_lanes sum = {0};
        for (int i = 0; i < 3; i++)
            sum += sums[body->node_numbers[tet[FEM_TET_FACES[face->tet_face % 4][i]]]];
        tractions[p] = traction_of(face, sum / FEM_MAX(sum[SIM_STRESS_VOLUME], min));
    }
    fem_pool_free(&pool);
    return tractions;
}
