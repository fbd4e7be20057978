#include "constraint/rows.h"

/* The penalty stiffness of a contact on a flex, over that of the nodes under it. More would need
 * fewer multiplier updates, and slow L-BFGS down. */
static const double PENALTY_FACTOR = 2;

/* Regularisation: the active contacts of a pair have, all together, a compliance of this share of
 * the heavier piece's inverse mass. Redundant contacts on a stiff face then have a unique solution,
 * with the load spread evenly, which a few sweeps can find. */
static const float REGULARISATION = 1.0F / 48;

/* Gauss-Seidel alone converges only up to a modest mass ratio. */
static const double MAX_MASS_RATIO = 4, MAX_DIRECT_MASS_RATIO = 1e4;

/* A plate's stiffness under a point load, over the geometric mean of its node's stiffness and
 * inertia terms. */
static const double PLATE_SHARE = 0.7;

enum { ROWS_PER_TASK = 128 };

typedef struct {
    sim_island_solver *solver;
    size_t first, end;
    sim_row_function *work;
} row_loop;

static void row_task(void *context, size_t task)
{
    const row_loop *loop = context;
    size_t first = loop->first + task * ROWS_PER_TASK;
    for (size_t c = first; c < FEM_MIN(first + ROWS_PER_TASK, loop->end); c++)
        loop->work(loop->solver, c);
}

void sim_rows_for_range(sim_island_solver *solver, size_t first, size_t end, sim_row_function *work)
{
    size_t tasks = sim_ceil_div(end - first, ROWS_PER_TASK);
    fem_parallel_for(solver->threads, tasks, row_task, &(row_loop){solver, first, end, work});
}

void sim_rows_for_each(sim_island_solver *solver, sim_row_function *work)
{
    sim_rows_for_range(solver, 0, solver->constraints->count, work);
}

/* Whether the contact rotates with two glued dynamic pieces. Their contacts must be treated as
 * their joints are, or the two would conflict; but not those of fragments that roll on each
 * other. */
static bool corotates(const sim_contact *contact)
{
    const sim_piece *a = contact->sides[0].piece, *b = contact->sides[1].piece;
    if (!contact->glued || !a || !b || a->motion_type != SIM_DYNAMIC ||
        b->motion_type != SIM_DYNAMIC)
        return false;
    return contact->max_force > 0 ||
           fem_distance(a->state.spin, b->state.spin) < fem_length(a->state.spin) / 2;
}

static fem_vec3 arm_at(const sim_contact *contact, int s, double time)
{
    const sim_side *side = &contact->sides[s];
    if (!corotates(contact))
        return side->arm;
    fem_vec3 turn = fem_scale(side->piece->state.spin, time);
    return fem_mat_apply(fem_rotation_from_vector(turn), side->arm);
}

fem_vec3 sim_row_arm(const sim_island_solver *solver, const sim_contact *contact, int s)
{
    return arm_at(contact, s, solver->step / 2);
}

static void set_side_jacobian(const sim_island_solver *solver, const sim_contact *contact, int s,
                              sim_row *row)
{
    const sim_side *side = &contact->sides[s];
    const sim_solver_body *solver_body = &solver->bodies[side->piece->solver_index];
    row->bodies[s] = side->piece->solver_index + 1;
    fem_vec3 arm = sim_row_arm(solver, contact, s);
    for (int a = 0; a < 3; a++) {
        fem_vec3 axis = fem_scale(contact->axes.row[a], s ? -1 : 1), lever = fem_cross(arm, axis);
        fem_vec3 linear = sim_piece_velocity_change(side->piece, axis),
                 angular = fem_mat_apply(solver_body->inverse_inertia, lever);
        for (int i = 0; i < 3; i++) {
            row->jacobian[s][i][a] = (float)axis.at[i];
            row->jacobian[s][3 + i][a] = (float)lever.at[i];
            row->velocity_change[s][a][i] = (float)linear.at[i];
            row->velocity_change[s][a][3 + i] = (float)angular.at[i];
        }
    }
}

/* The velocity at the contact, from a unit impulse along one axis on side `by`, through side `of`.
 */
static fem_float4 delassus_column(const sim_row *row, int of, int by, int axis)
{
    fem_float4 velocity = {0};
    for (int i = 0; i < 6; i++)
        velocity += row->jacobian[of][i] * row->velocity_change[by][axis][i];
    return velocity;
}

void sim_row_set_jacobian(sim_island_solver *solver, size_t c)
{
    const sim_contact *contact = &solver->constraints->contacts[c];
    sim_row_cache *cache = &solver->constraints->caches[c];
    sim_row *row = &solver->constraints->rows[c];
    /* A shell's self-contact puts no net force on its frame. */
    bool is_self = contact->sides[0].piece == contact->sides[1].piece &&
                   sim_body_is_shell(contact->sides[0].piece->body);
    for (int s = 0; s < 2 && !is_self; s++)
        if (sim_side_moves(&contact->sides[s]) &&
            contact->sides[s].piece->motion_type == SIM_DYNAMIC)
            set_side_jacobian(solver, contact, s, row);
    for (int a = 0; a < 3 && sim_row_is_coupled(row); a++)
        for (int s = 0; s < 2; s++) {
            fem_float4 own = delassus_column(row, s, s, a);
            cache->inverse_mass[s] = FEM_MAX(cache->inverse_mass[s], own[a]);
            cache->delassus.column[a] += own;
            if (row->bodies[0] == row->bodies[1])
                cache->delassus.column[a] += delassus_column(row, 1 - s, s, a);
        }
    row->friction = (float)contact->friction;
    cache->gap = contact->gap;
    cache->approach = (float)sim_contact_velocity(contact).x;
}

/* A point of a plate moves a region whose size balances bending against inertia, as on an elastic
 * foundation. On a fine mesh that is far softer than the node's diagonal block. */
static double node_stiffness(const sim_piece *piece, uint32_t node)
{
    const sim_flex *flex = piece->flex;
    if (!sim_flex_is_plate(flex))
        return flex->model->contact_stiffness ? flex->model->contact_stiffness[node]
                                              : sim_stiffness_trace(flex->model, node) / 3;
    double foundation =
        (flex->work.inertia + piece->frequency * piece->frequency) * flex->model->masses[node];
    return fem_min(flex->model->contact_stiffness[node],
                   PLATE_SHARE * sqrt(flex->model->contact_stiffness[node] * foundation));
}

/* The velocity of a side's nodes under a unit impulse, with their neighbours fixed [1/kg]. */
static double node_compliance(const sim_island_solver *solver, const sim_side *side)
{
    const sim_flex *flex = side->piece->flex;
    double sum = 0;
    for (size_t i = 0; i < side->node_count; i++) {
        double stiffness =
            node_stiffness(side->piece, side->nodes[i]) + sim_inertia_term(flex, side->nodes[i]);
        sum += side->weights[i] * side->weights[i] / stiffness;
    }
    return sum * flex->work.rate / solver->stage.length;
}

static void set_masses(sim_row *row, const sim_row_cache *cache, bool joint)
{
    const fem_float4 *w = cache->delassus.column;
    float along = w[0][0] + row->compliance;
    float across =
        (w[1][1] + w[2][2]) / 2 + hypotf((w[1][1] - w[2][2]) / 2, w[1][2]) + row->compliance;
    if (joint)
        along = across = w[0][0] + w[1][1] + w[2][2] + row->compliance;
    /* A pin may hold a rigid body along the normal; nothing can then be done for this contact. */
    float minimum = 1e-6F * (along + across);
    row->normal_column = w[0];
    row->normal_column[0] = along;
    row->normal_mass = along > minimum ? 1 / along : 0;
    row->tangent_mass = across > minimum ? 1 / across : 0;
}

void sim_row_set_compliance(sim_island_solver *solver, size_t c)
{
    const sim_contact *contact = &solver->constraints->contacts[c];
    sim_row_cache *cache = &solver->constraints->caches[c];
    sim_row *row = &solver->constraints->rows[c];
    fem_vec3 velocity = {0};
    double own = 0, frequency = HUGE_VAL;
    for (int s = 0; s < 2; s++) {
        const sim_side *side = &contact->sides[s];
        if (row->bodies[s]) {
            const sim_solver_body *solver_body = &solver->bodies[side->piece->solver_index];
            sim_spatial now = sim_solver_body_velocity(solver_body);
            fem_vec3 spin = fem_mat_apply(solver_body->inverse_inertia, now.angular);
            fem_vec3 swing = fem_cross(spin, arm_at(contact, s, solver->stage.at));
            velocity = fem_add_scaled(velocity, s ? -1 : 1, fem_add(now.linear, swing));
        }
        if (side->node_count == 0)
            continue;
        fem_mat3 turn =
            fem_mat_scale(fem_mat_mul(contact->axes, side->piece->state.rotation), s ? -1 : 1);
        cache->to_contact[s] = fem_float4_mat_from(turn);
        cache->to_piece[s] = fem_float4_mat_from(fem_mat_transpose(turn));
        own += node_compliance(solver, side) / PENALTY_FACTOR;
        frequency = fem_min(frequency, side->piece->frequency);
    }
    double phase = frequency * solver->stage.length;
    cache->rigid = fem_float4_from(
        fem_add(contact->kinematic_velocity, fem_mat_apply(contact->axes, velocity)));
    cache->resolved = (float)(1 / (1 + phase * phase));
    cache->flex_compliance = (float)own;
}

/* A light piece under a heavy one, or in a press, needs less compliance than its own mass gives.
 * This is the ratio of the mass that it carries to its own. */
static float mass_ratio_of(const sim_contact_solver *constraints, const sim_contact *contact,
                           double load)
{
    double mass = 0;
    for (int s = 0; s < 2; s++)
        if (sim_side_moves(&contact->sides[s]))
            mass = fem_max(mass, contact->sides[s].piece->mass);
    double mass_ratio = fem_max(constraints->heaviest, load / SIM_USUAL_ACCELERATION) / mass;
    return (float)fem_clamp(mass_ratio, 1,
                            constraints->direct ? MAX_DIRECT_MASS_RATIO : MAX_MASS_RATIO);
}

static void regularise_row(sim_contact_solver *constraints, size_t c, size_t active)
{
    sim_row_cache *cache = &constraints->caches[c];
    sim_row *row = &constraints->rows[c];
    float inverse_mass = row->bodies[0] && row->bodies[1]
                             ? FEM_MIN(cache->inverse_mass[0], cache->inverse_mass[1])
                             : cache->inverse_mass[0] + cache->inverse_mass[1];
    bool regularised = cache->flex_compliance > 0 && row->bodies[0] != row->bodies[1] &&
                       constraints->contacts[c].stiffness == 0;
    cache->active_count = (uint32_t)active;
    row->compliance =
        cache->flex_compliance +
        (regularised ? REGULARISATION * (float)active * inverse_mass / cache->mass_ratio : 0);
    set_masses(row, cache, constraints->contacts[c].max_force > 0);
}

bool sim_rows_regularise(sim_contact_solver *constraints, bool all)
{
    bool changed = false;
    for (size_t first = 0, end = 0; first < constraints->count; first = end) {
        double load = 0;
        size_t active = 0, known = constraints->caches[first].active_count;
        for (; end < constraints->count &&
               sim_same_pair(&constraints->contacts[first], &constraints->contacts[end]);
             end++) {
            active += sim_row_is_active(&constraints->rows[end]);
            load += fem_length(constraints->warm_forces[end]);
        }
        active = FEM_MAX(active, 1);
        if (!all && (constraints->caches[first].flex_compliance == 0 ||
                     (active <= 2 * known && known <= 2 * active)))
            continue;
        float mass_ratio = mass_ratio_of(constraints, &constraints->contacts[first], load);
        for (size_t c = first; c < end; c++) {
            constraints->caches[c].mass_ratio = mass_ratio;
            regularise_row(constraints, c, active);
        }
        changed = true;
    }
    return changed;
}
