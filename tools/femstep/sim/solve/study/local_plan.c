/* Lays the colours of a piece out for the update kernel. */
#include "model/flops.h"
#include "solve/study/local.h"

typedef struct {
    const sim_flex_model *model;
    fem_groups touching; /* by node: 4 times a tet, plus its corner there */
    FEM_LIST(sim_update_batch) batches;
    FEM_LIST(sim_selection) selections;
    fem_indices found[SIM_SUBSETS][FEM_LANES]; /* tets, each followed by its order */
    double operations;
} planner;

static uint32_t valence(const planner *work, uint32_t node)
{
    return work->touching.start[node + 1] - work->touching.start[node];
}

/* Sorts by valence, so that the lanes of a batch have about as many tets in each subset. */
static void rank_nodes(const planner *work, uint32_t tet, uint32_t nodes[4])
{
    for (int c = 0; c < 4; c++) {
        uint32_t node = work->model->corners[tet][c];
        int at = c;
        for (; at > 0 && valence(work, nodes[at - 1]) < valence(work, node); at--)
            nodes[at] = nodes[at - 1];
        nodes[at] = node;
    }
}

/* Returns which of the nodes a tet holds, and the order that puts them first. */
static uint32_t subset_of(const uint32_t corners[4], const uint32_t nodes[4], uint32_t *order)
{
    uint32_t subset = 0, used = 0, placed = 0;
    *order = 0;
    for (uint32_t role = 0; role < 4; role++)
        for (uint32_t c = 0; c < 4; c++)
            if (corners[c] == nodes[role]) {
                subset |= 1U << role;
                used |= 1U << c;
                *order |= c << 2 * placed++;
            }
    for (uint32_t c = 0; c < 4; c++)
        if (!(used >> c & 1))
            *order |= c << 2 * placed++;
    return subset;
}

static void find_neighbours(planner *work, const uint32_t nodes[4], size_t lane)
{
    work->operations += SIM_COST_LOCAL_SOLVE;
    for (uint32_t role = 0; role < 4; role++)
        for (size_t i = 0; i < valence(work, nodes[role]); i++) {
            uint32_t tet = work->touching.members[work->touching.start[nodes[role]] + i] / 4;
            uint32_t order = 0, subset = subset_of(work->model->corners[tet], nodes, &order);
            if (subset & ((1U << role) - 1))
                continue;
            FEM_PUSH(work->found[subset][lane], tet);
            FEM_PUSH(work->found[subset][lane], order);
            work->operations += sim_cost_of_neighbour(__builtin_popcount(subset));
        }
}

static void add_selections(planner *work, fem_indices found[FEM_LANES])
{
    size_t maximum = 0;
    for (size_t lane = 0; lane < FEM_LANES; lane++)
        maximum = FEM_MAX(maximum, found[lane].count);
    for (size_t i = 0; i < maximum; i += 2) {
        sim_selection selection = sim_select_run(NULL, 0, 0, work->model->tet_count);
        for (size_t lane = 0; lane < FEM_LANES; lane++)
            if (i < found[lane].count) {
                selection.tets[lane] = found[lane].items[i];
                selection.orders[lane] = (uint8_t)found[lane].items[i + 1];
            }
        FEM_PUSH(work->selections, selection);
    }
    for (size_t lane = 0; lane < FEM_LANES; lane++)
        found[lane].count = 0;
}

static void add_colour(planner *work, const uint32_t *tets, size_t count)
{
    uint64_t *keys = FEM_NEW(uint64_t, count);
    uint32_t nodes[4];
    for (size_t i = 0; i < count; i++) {
        rank_nodes(work, tets[i], nodes);
        for (int c = 0; c < 4; c++)
            keys[i] += valence(work, nodes[c]);
    }
    uint32_t *order = fem_order_by_key(keys, count);
    for (size_t first = 0; first < count; first += FEM_LANES) {
        sim_update_batch batch = {.count = FEM_MIN(count - first, FEM_LANES)};
        for (size_t lane = 0; lane < FEM_LANES; lane++) {
            rank_nodes(work, tets[order[first + (lane < batch.count ? lane : 0)]], nodes);
            for (int c = 0; c < 4; c++)
                batch.nodes[c][lane] = nodes[c];
            if (lane < batch.count)
                find_neighbours(work, nodes, lane);
        }
        for (size_t subset = 0; subset < SIM_SUBSETS; subset++) {
            batch.starts[subset] = (uint32_t)work->selections.count;
            add_selections(work, work->found[subset]);
        }
        batch.starts[SIM_SUBSETS] = (uint32_t)work->selections.count;
        FEM_PUSH(work->batches, batch);
    }
    fem_free(order);
    fem_free(keys);
}

const sim_local_plan *sim_local_plan_new(sim_piece *piece)
{
    const sim_flex_model *model = piece->flex->model;
    const uint32_t *corners = (const uint32_t *)model->corners;
    size_t count = model->tet_count, node_count = piece->flex->model->node_count;
    sim_local_plan *plan = FEM_TAKE(&piece->flex->pool, sim_local_plan, 1);
    fem_colouring colouring = {count, FEM_NEW(uint32_t, count)};
    for (size_t t = 0; t < count; t++)
        colouring.colours[t] = piece->body->model->colouring.colours[model->elements[t]];
    plan->colour_count = fem_colouring_complete(&colouring, corners, node_count);
    fem_groups groups = fem_groups_by_label(colouring.colours, count, plan->colour_count);

    planner work = {model, .touching = fem_groups_by_label(corners, 4 * count, node_count)};
    plan->colour_starts = FEM_TAKE(&piece->flex->pool, uint32_t, plan->colour_count + 1);
    for (size_t g = 0; g < plan->colour_count; g++) {
        add_colour(&work, groups.members + groups.start[g], groups.start[g + 1] - groups.start[g]);
        plan->colour_starts[g + 1] = (uint32_t)work.batches.count;
    }
    plan->batches = fem_pool_adopt(&piece->flex->pool, work.batches.items);
    plan->selections = fem_pool_adopt(&piece->flex->pool, work.selections.items);
    plan->operations = work.operations;
    for (size_t i = 0; i < (size_t)SIM_SUBSETS * FEM_LANES; i++)
        fem_free(work.found[i / FEM_LANES][i % FEM_LANES].items);
    fem_groups_free(&work.touching);
    fem_groups_free(&groups);
    fem_free(colouring.colours);
    return plan;
}
