#include "constraint/row_batches.h"

enum {
    MAX_DEPTH = 4,
    OPEN_BATCHES = 16, /* of each depth, among which a pair looks for a lane */
    MIN_PIECES = 12,
};

/* Below this mean number of lanes in use, single rows are faster. */
static const double MIN_WIDTH = 2.5;

typedef struct {
    uint32_t bodies[2][FEM_LANES], rows[FEM_LANES], width, depth;
} members;

typedef struct {
    FEM_LIST(members) batches;
    uint32_t open[MAX_DEPTH * OPEN_BATCHES]; /* 1 + the batch in each place, or 0 */
    uint64_t *places;                        /* by body: those in which it is */
} planner;

static void close_batch(planner *plan, size_t place)
{
    const members *batch = &plan->batches.items[plan->open[place] - 1];
    for (size_t i = 0; i < 2 * (size_t)batch->width; i++)
        plan->places[batch->bodies[i % 2][i / 2]] &= ~(UINT64_C(1) << place);
    plan->open[place] = 0;
}

/* The oldest batch that has neither body; or else a new one, if need be in place of the oldest. */
static size_t find_place(planner *plan, const uint32_t bodies[2], uint32_t depth)
{
    uint64_t taken = plan->places[bodies[0]] | plan->places[bodies[1]];
    size_t first = (depth - 1) * (size_t)OPEN_BATCHES, fitting = SIZE_MAX, oldest = first;
    for (size_t place = first; place < first + OPEN_BATCHES; place++) {
        uint32_t batch = plan->open[place];
        oldest = batch < plan->open[oldest] ? place : oldest;
        if (batch && !(taken >> place & 1) && (fitting == SIZE_MAX || batch < plan->open[fitting]))
            fitting = place;
    }
    if (fitting != SIZE_MAX)
        return fitting;
    if (plan->open[oldest])
        close_batch(plan, oldest);
    FEM_PUSH(plan->batches, (members){.depth = depth});
    plan->open[oldest] = (uint32_t)plan->batches.count;
    return oldest;
}

static void add_lane(planner *plan, const uint32_t bodies[2], uint32_t row, uint32_t depth)
{
    size_t place = find_place(plan, bodies, depth);
    members *batch = &plan->batches.items[plan->open[place] - 1];
    for (int s = 0; s < 2; s++) {
        batch->bodies[s][batch->width] = bodies[s];
        plan->places[bodies[s]] |= (uint64_t)(bodies[s] != 0) << place;
    }
    batch->rows[batch->width++] = row;
    if (batch->width == FEM_LANES)
        close_batch(plan, place);
}

static void fill_batch(sim_row_batch *batch, const members *own, const sim_island_solver *solver)
{
    batch->width = own->width;
    batch->depth = own->depth;
    for (size_t lane = 0; lane < FEM_LANES; lane++) {
        batch->rows[lane] = own->rows[lane < own->width ? lane : 0];
        for (int s = 0; s < 2; s++) {
            const sim_response *frame = &solver->constraints->responses[own->bodies[s][lane]];
            batch->bodies[s][lane] = own->bodies[s][lane];
            for (int i = 0, e = 0; i < 3; i++) {
                batch->inverse_masses[s].at[i][lane] = frame->inverse_mass[i];
                for (int j = 0; j <= i; j++)
                    batch->inverse_inertias[s][e++][lane] = frame->inverse_inertia.column[i][j];
            }
        }
    }
}

sim_row_batches *sim_row_batches_plan(const sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    if (solver->body_count < MIN_PIECES)
        return NULL;
    planner plan = {.places = FEM_NEW(uint64_t, solver->body_count + 1)};
    fem_indices others = {0};
    for (const sim_contact_pair *pair = constraints->pairs;
         pair < constraints->pairs + constraints->pair_count &&
         pair->first < constraints->coupled_count;
         pair++) {
        const uint32_t *bodies = constraints->rows[pair->first].bodies;
        bool fits = bodies[0] != bodies[1] && !pair->is_joint;
        for (uint32_t row = pair->first; row < pair->end; row += fits ? MAX_DEPTH : 1)
            if (fits)
                add_lane(&plan, bodies, row,
                         (uint32_t)FEM_MIN((size_t)(pair->end - row), MAX_DEPTH));
            else
                FEM_PUSH(others, row);
    }
    fem_pool *pool = &constraints->pool;
    fem_pool_adopt(pool, others.items);
    size_t total = 0;
    for (size_t b = 0; b < plan.batches.count; b++)
        total += plan.batches.items[b].depth;
    sim_row_batches *made = NULL;
    if ((double)(constraints->coupled_count - others.count) > MIN_WIDTH * (double)total) {
        made = FEM_TAKE(pool, sim_row_batches, 1);
        *made = (sim_row_batches){plan.batches.count,
                                  fem_pool_reserve(pool, plan.batches.count, sizeof *made->items),
                                  others};
        sim_row_lanes *lanes = fem_pool_reserve(pool, total, sizeof *lanes);
        for (size_t b = 0; b < made->count; lanes += made->items[b++].depth) {
            fill_batch(&made->items[b], &plan.batches.items[b], solver);
            made->items[b].lanes = lanes;
        }
    }
    fem_free(plan.batches.items);
    fem_free(plan.places);
    return made;
}
