#include "constraint/row_batches.h"

enum {
    MAX_DEPTH = 4,
    OPEN_BATCHES = 16, /* of each depth, among which a pair looks for a lane */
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

static void fill_batch(sim_row_batch *batch, const members *own, const sim_island_solver *solver,
                       uint32_t still)
{
    batch->width = own->width;
    batch->depth = own->depth;
    for (size_t lane = 0; lane < FEM_LANES; lane++) {
        batch->rows[lane] = own->rows[lane < own->width ? lane : 0];
        for (int s = 0; s < 2; s++) {
            const sim_response *frame = &solver->constraints->responses[own->bodies[s][lane]];
            batch->bodies[s][lane] = own->bodies[s][lane] ? own->bodies[s][lane] : still;
            for (int i = 0, e = 0; i < 3; i++) {
                batch->inverse_masses[s].at[i][lane] = frame->inverse_mass[i];
                for (int j = 0; j <= i; j++)
                    batch->inverse_inertias[s][e++][lane] = frame->inverse_inertia.column[i][j];
            }
        }
    }
}

static void plan_domain(void *context, size_t domain)
{
    const sim_island_solver *solver = context;
    const sim_contact_solver *constraints = solver->constraints;
    const fem_groups *pairs = &constraints->dissection.pairs;
    planner plan = {.places = FEM_NEW(uint64_t, solver->body_count + 1)};
    sim_row_batches made = {0};
    for (size_t i = pairs->start[domain]; i < pairs->start[domain + 1]; i++) {
        const sim_contact_pair *pair = &constraints->pairs[pairs->members[i]];
        if (pair->first >= constraints->coupled_count)
            break;
        const uint32_t *bodies = constraints->rows[pair->first].bodies;
        bool fits = bodies[0] != bodies[1] && !pair->is_joint;
        made.row_count += fits ? pair->end - pair->first : 0;
        for (uint32_t row = pair->first; row < pair->end; row += fits ? MAX_DEPTH : 1)
            if (fits)
                add_lane(&plan, bodies, row,
                         (uint32_t)FEM_MIN((size_t)(pair->end - row), MAX_DEPTH));
            else
                FEM_PUSH(made.others, row);
    }
    fem_pool_adopt(&made.pool, made.others.items);
    made.count = plan.batches.count;
    for (size_t b = 0; b < made.count; b++)
        made.lane_count += plan.batches.items[b].depth;
    made.items = fem_pool_reserve(&made.pool, made.count, sizeof *made.items);
    sim_row_lanes *lanes = fem_pool_reserve(&made.pool, made.lane_count, sizeof *lanes);
    for (size_t b = 0; b < plan.batches.count; lanes += made.items[b++].depth) {
        fill_batch(&made.items[b], &plan.batches.items[b], solver,
                   (uint32_t)(solver->body_count + 1 + domain));
        made.items[b].lanes = lanes;
    }
    constraints->batches[domain] = made;
    fem_free(plan.batches.items);
    fem_free(plan.places);
}

void sim_row_batches_plan(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    if (solver->body_count < SIM_BATCHED_PIECES)
        return;
    constraints->batches =
        FEM_TAKE(&constraints->pool, sim_row_batches, constraints->dissection.count);
    sim_dissection_run(&constraints->dissection, plan_domain, solver);
    size_t rows = 0, lanes = 0;
    for (size_t d = 0; d < constraints->dissection.count; d++) {
        rows += constraints->batches[d].row_count;
        lanes += constraints->batches[d].lane_count;
    }
    if (!((double)rows > MIN_WIDTH * (double)lanes))
        sim_row_batches_free(constraints);
}

void sim_row_batches_free(sim_contact_solver *constraints)
{
    for (size_t d = 0; d < constraints->dissection.count && constraints->batches; d++)
        fem_pool_free(&constraints->batches[d].pool);
    constraints->batches = NULL;
}

static void place_domain(void *context, size_t domain)
{
    sim_contact_solver *constraints = context;
    FEM_DISPATCH(sim_row_batches_load_geometry)(&constraints->batches[domain], constraints->rows);
}

void sim_row_batches_place(sim_contact_solver *constraints)
{
    sim_dissection_run(&constraints->dissection, place_domain, constraints);
}
