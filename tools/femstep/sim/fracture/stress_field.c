#include "fracture/stress_field.h"

/* A node's mean is over at least this fraction of the usual volume, since the stress of nearly
 * empty tets is unreliable. */
static const float MIN_SUPPORT = 0.1F;

/* Linear tets are extrapolated by at most this many times the step from the second ring of tets
 * round a node to the first. A step below this share of the spacing shows no surface. */
static const float MAX_EXTRAPOLATION = 2, MIN_STEP = 0.08F;

typedef struct {
    sim_stress_field *field;
    const sim_flex *flex;
    const sim_fracture_graph *graph;
    float scale;
} stress_job;

static void patch_task(void *context, size_t patch)
{
    stress_job *job = context;
    FEM_DISPATCH(sim_patch_biot)(job->field->points, job->flex, job->graph, job->scale, patch);
}

/* From sums to means. Returns the weight. */
static float normalise(fem_lanes *stress, fem_float4 *place, const sim_fracture_graph *graph)
{
    float weight = (*stress)[SIM_STRESS_WEIGHT];
    *stress /= FEM_MAX(weight, MIN_SUPPORT * (float)graph->node_volume);
    *place /= weight > 0 ? weight : 1;
    return weight;
}

/* Each tet's linear field is taken to the extremes of its material. */
static void recover_quadratic(sim_stress_field *field, const sim_fracture_graph *graph)
{
    const sim_flex_model *model = field->model;
    for (size_t i = 0; i < 4 * model->tet_count; i++) {
        const sim_extrapolation *to = &graph->extrapolations[4 * model->elements[i / 4] + i % 4];
        uint32_t node = model->corners[i / 4][i % 4];
        for (size_t q = 0; q < FEM_TET_POINTS; q++)
            field->stresses[node] += to->weight * to->shares[q] * field->points[i - i % 4 + q];
        field->places[node] += to->weight * to->place;
    }
    for (size_t n = 0; n < model->node_count; n++)
        normalise(&field->stresses[n], &field->places[n], graph);
}

/* The mean round a node is the stress at the centre of its tets, which lies under the surface, and
 * the mean of those means lies deeper still. The two give the slope towards the node, which is
 * followed as far as the tets are filled. */
static void recover_linear(sim_stress_field *field, const sim_fracture_graph *graph)
{
    const sim_flex_model *model = field->model;
    fem_lanes *wide = FEM_TAKE(&field->pool, fem_lanes, model->node_count);
    fem_float4 *wide_places = FEM_TAKE(&field->pool, fem_float4, model->node_count);
    fem_float4 *ends = FEM_TAKE(&field->pool, fem_float4, model->node_count);
    for (size_t t = 0; t < model->tet_count; t++) {
        const uint32_t *nodes = model->corners[t];
        fem_float4 centre = graph->tet_centres[model->elements[t]], middle = {0};
        float volume = graph->tet_volumes[model->elements[t]];
        const fem_float4 *rest = model->rest, first = rest[nodes[0]];
        float whole =
            fabsf(fem_float4_sum((rest[nodes[1]] - first) *
                                 fem_float4_cross(rest[nodes[2]] - first, rest[nodes[3]] - first)));
        for (int i = 0; i < 4; i++)
            middle += 0.25F * rest[nodes[i]];
        for (int i = 0; i < 4; i++) {
            field->stresses[nodes[i]] += volume * field->points[t];
            field->places[nodes[i]] += volume * centre;
            ends[nodes[i]] += volume * (6 * volume / whole) * (rest[nodes[i]] - middle);
        }
    }
    for (size_t n = 0; n < model->node_count; n++)
        ends[n] /= normalise(&field->stresses[n], &field->places[n], graph);
    for (size_t t = 0; t < model->tet_count; t++) {
        const uint32_t *nodes = model->corners[t];
        fem_lanes stress = {0};
        fem_float4 place = {0};
        float share = graph->tet_volumes[model->elements[t]] / 4;
        for (int i = 0; i < 4; i++) {
            stress += share * field->stresses[nodes[i]];
            place += share * field->places[nodes[i]];
        }
        stress[SIM_STRESS_WEIGHT] = 4 * share;
        for (int i = 0; i < 4; i++) {
            wide[nodes[i]] += stress;
            wide_places[nodes[i]] += place;
        }
    }
    float least = MIN_STEP * (float)graph->spacing;
    for (size_t n = 0; n < model->node_count; n++) {
        normalise(&wide[n], &wide_places[n], graph);
        fem_float4 step = field->places[n] - wide_places[n];
        float far = fem_float4_sum(ends[n] * step) / (fem_float4_sum(step * step) + least * least);
        fem_lanes change =
            FEM_MIN(FEM_MAX(far, 0), MAX_EXTRAPOLATION) * (field->stresses[n] - wide[n]);
        change[SIM_STRESS_PLASTIC] = 0;
        field->stresses[n] += change;
        field->places[n] += ends[n];
    }
}

sim_stress_field sim_stress_field_new(const sim_flex *flex, const sim_fracture_graph *graph,
                                      double scale, const fem_threads *threads)
{
    const sim_flex_model *model = flex->model;
    sim_stress_field field = {model, flex->state.z, .scale = scale};
    field.points = FEM_TAKE(&field.pool, fem_lanes, sim_flex_point_count(flex));
    field.stresses = FEM_TAKE(&field.pool, fem_lanes, model->node_count);
    field.places = FEM_TAKE(&field.pool, fem_float4, model->node_count);
    fem_parallel_for(threads, model->patch_count, patch_task,
                     &(stress_job){&field, flex, graph, (float)scale});
    (model->edges ? recover_quadratic : recover_linear)(&field, graph);
    return field;
}
