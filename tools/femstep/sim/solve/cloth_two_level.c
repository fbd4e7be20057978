#include "solve/cloth_two_level.h"

enum { FRESH_SOLVES = 15 }; /* after which fabric has turned too far for the smoother */
enum { PART_NODES = 2 * SIM_BLOCK_NODES };

static void add_bending(void *context, uint32_t row, uint32_t column, fem_mat3 block)
{
    if (row == column)
        ((float *)context)[row] += (float)(fem_mat_trace(block) / 3);
}

/* `ends` groups the springs' ends, numbered 2 s and 2 s + 1, by node. */
static void lay_spokes(sim_cloth_two_level *limp, const fem_spring_network *web,
                       const fem_groups *ends, fem_pool *pool)
{
    size_t count = (web->node_count + FEM_LANES - 1) / FEM_LANES;
    uint32_t *starts = limp->spoke_starts = FEM_TAKE(pool, uint32_t, count + 1);
    for (size_t n = 0; n < web->node_count; n++)
        starts[n / FEM_LANES + 1] = FEM_MAX(
            starts[n / FEM_LANES + 1], starts[n / FEM_LANES] + ends->start[n + 1] - ends->start[n]);
    limp->spokes = FEM_TAKE(pool, sim_cloth_two_level_spokes, starts[count]);
    for (size_t n = 0; n < web->node_count; n++) {
        sim_cloth_two_level_spokes *spokes = &limp->spokes[starts[n / FEM_LANES]];
        size_t lane = n % FEM_LANES;
        for (size_t i = ends->start[n]; i < ends->start[n + 1]; i++, spokes++) {
            const fem_spring *spring = &web->springs.items[ends->members[i] / 2];
            uint32_t other = spokes->others[lane] = spring->nodes[1 - ends->members[i] % 2];
            spokes->stiffness[lane] = spring->stiffness;
            spokes->natural[lane] = (float)fem_distance(web->rest[n], web->rest[other]);
            spokes->slack[lane] = spring->slack;
            spokes->limit[lane] = spring->limit;
        }
    }
}

static void list_shares(sim_cloth_two_level_part *part, const sim_aggregates *patchwork,
                        fem_pool *pool)
{
    const sim_aggregate_weights *nodes = patchwork->nodes + part->first;
    size_t count = 4 * (part->end - part->first);
    uint32_t *labels = FEM_NEW(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        labels[i] = nodes[i / 4].weights[i % 4] > 0 ? nodes[i / 4].patches[i % 4] : FEM_NONE;
    fem_groups groups = fem_groups_by_label(labels, count, patchwork->size);
    size_t most = 0;
    for (size_t p = 0; p < patchwork->size; p++)
        most += groups.start[p + 1] > groups.start[p];
    part->patches = FEM_TAKE(pool, uint32_t, most);
    part->starts = FEM_TAKE(pool, uint32_t, most + 1);
    part->sums = FEM_TAKE(pool, fem_float4, most);
    part->shares =
        FEM_TAKE(pool, sim_cloth_two_level_share, groups.start[patchwork->size] + 3 * most);
    for (uint32_t p = 0, at = 0; p < patchwork->size; p++) {
        if (groups.start[p + 1] == groups.start[p])
            continue;
        for (size_t k = groups.start[p]; k < groups.start[p + 1]; k++) {
            uint32_t i = groups.members[k];
            part->shares[at++] = (sim_cloth_two_level_share){(uint32_t)part->first + i / 4,
                                                             nodes[i / 4].weights[i % 4]};
        }
        while (at % 4 != 0)
            part->shares[at++].node = (uint32_t)part->first;
        part->patches[part->patch_count++] = p;
        part->starts[part->patch_count] = at;
    }
    fem_groups_free(&groups);
    fem_free(labels);
}

static void cut_parts(sim_cloth_two_level *limp, const fem_spring_network *web, fem_pool *pool)
{
    uint32_t *labels = FEM_NEW(uint32_t, 2 * web->springs.count);
    for (size_t i = 0; i < 2 * web->springs.count; i++)
        labels[i] = web->springs.items[i / 2].nodes[i % 2];
    fem_groups ends = fem_groups_by_label(labels, 2 * web->springs.count, web->node_count);
    lay_spokes(limp, web, &ends, pool);
    limp->part_count = (web->node_count + PART_NODES - 1) / PART_NODES;
    limp->parts = FEM_TAKE(pool, sim_cloth_two_level_part, limp->part_count);
    for (size_t p = 0; p < limp->part_count; p++) {
        sim_cloth_two_level_part *part = &limp->parts[p];
        part->first = p * PART_NODES;
        part->end = FEM_MIN(part->first + PART_NODES, web->node_count);
        part->struts = FEM_TAKE(pool, sim_cloth_two_level_strut,
                                ends.start[part->end] - ends.start[part->first]);
        list_shares(part, &limp->patchwork, pool);
    }
    fem_groups_free(&ends);
    fem_free(labels);
}

static bool overdue(const sim_flex *flex)
{
    return ((const sim_cloth_two_level *)flex->work.preconditioner->data)->solves > FRESH_SOLVES;
}

sim_preconditioner *sim_cloth_two_level_new(sim_flex *flex)
{
    const fem_spring_network *web = flex->model->data;
    fem_pool *pool = &flex->pool;
    sim_cloth_two_level *limp = FEM_TAKE(pool, sim_cloth_two_level, 1);
    sim_aggregates *patchwork = &limp->patchwork;
    sim_aggregates_init(patchwork, web, pool);
    limp->springs = FEM_TAKE(pool, double, patchwork->value_count);
    limp->masses = FEM_TAKE(pool, double, patchwork->value_count);
    limp->bending = FEM_TAKE(pool, float, web->node_count);
    limp->values = FEM_TAKE(pool, double, patchwork->value_count);
    limp->places = FEM_TAKE(pool, fem_float4, web->node_count);
    limp->smoother = FEM_TAKE(pool, fem_float4_mat3, web->node_count);
    for (size_t s = 0; s < web->springs.count; s++) {
        const fem_spring *spring = &web->springs.items[s];
        sim_aggregates_add(patchwork, limp->springs, spring->nodes[0], spring->nodes[1],
                           spring->stiffness);
    }
    for (uint32_t n = 0; n < web->node_count; n++) {
        limp->places[n] = fem_float4_from(fem_sub(web->rest[n], web->rest[0]));
        sim_aggregates_ground(patchwork, limp->masses, n, flex->model->masses[n]);
    }
    cut_parts(limp, web, pool);
    fem_spring_network_stiffness(&(fem_spring_network){.rest = web->rest, .hinges = web->hinges},
                                 NULL, add_bending, limp->bending);
    return sim_preconditioner_keep(
        flex, (sim_preconditioner){NULL, FEM_DISPATCH(sim_cloth_two_level_update), overdue,
                                   FEM_DISPATCH(sim_cloth_two_level_apply),
                                   .least_inertia_share = SIM_LEAST_INERTIA_SHARE, .data = limp});
}
