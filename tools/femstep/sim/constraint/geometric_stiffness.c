#include "constraint/geometric_stiffness.h"

/* The inertia is raised to the stiffness times the square of the step. The added part starts with
 * this share of the piece's spin, which damps the zigzag. */
static const double KEPT_SPIN = 0.96;

/* A solve stands if the stiffness has grown by no more than this factor. It falls only over
 * FADE_TIME [s], since an inertia that followed each tremor of the force would feed it. */
static const double MAX_RISE = 1.5, FADE_TIME = 0.5;

/* Of force times arm over a piece's joints [N m]. With one joint it swings as a pendulum, which is
 * slow, so the largest does not count. */
typedef struct {
    double sum, largest;
} pull;

static pull *find_pulls(size_t piece_count, const sim_contact *contacts, size_t count)
{
    pull *pulls = NULL;
    size_t first = count; /* the rows of joints come last */
    while (first > 0 && sim_contact_is_joint(&contacts[first - 1]))
        first--;
    for (size_t end = first; first < count; first = end) {
        double own[2] = {0};
        for (; end < count && sim_same_pair(&contacts[first], &contacts[end]); end++) {
            fem_vec3 force = sim_contact_last_force(&contacts[end]);
            for (int s = 0; s < 2; s++)
                own[s] += (s ? -1 : 1) * fem_dot(force, contacts[end].sides[s].arm);
        }
        for (int s = 0; s < 2; s++) {
            if (!(own[s] > 0) || !sim_side_moves(&contacts[first].sides[s]))
                continue;
            pulls = pulls ? pulls : FEM_NEW(pull, piece_count);
            pull *total = &pulls[contacts[first].sides[s].piece->solver_index];
            total->sum += own[s];
            total->largest = fem_max(total->largest, own[s]);
        }
    }
    return pulls;
}

bool sim_turning_stiffness_update(sim_piece *const *pieces, size_t piece_count,
                                  const sim_contact *contacts, size_t contact_count, double step)
{
    pull *pulls = find_pulls(piece_count, contacts, contact_count);
    bool stable = true;
    for (size_t p = 0; p < piece_count; p++) {
        sim_piece_state *state = &pieces[p]->state;
        double found = pulls && !pieces[p]->flex ? 2 * (pulls[p].sum - pulls[p].largest) : 0;
        fem_mat3 axes;
        stable &= !(found > MAX_RISE * state->turning_stiffness) ||
                  found * step * step < fem_mat_eigen(state->inertia, &axes).y;
        state->turning_stiffness =
            fem_max(found, state->turning_stiffness * (1 - step / FADE_TIME));
    }
    fem_free(pulls);
    return stable;
}

fem_mat3 *sim_inertia_augment(sim_piece *const *pieces, size_t count, double step)
{
    fem_mat3 *inertias = NULL;
    for (size_t p = 0; p < count; p++) {
        sim_piece_state *state = &pieces[p]->state;
        double needed = state->turning_stiffness * step * step;
        if (pieces[p]->flex || needed == 0)
            continue;
        fem_mat3 axes, added = {0};
        fem_vec3 moments = fem_mat_eigen(state->inertia, &axes);
        /* The moment about a link's own length is the least, and no pull resists that turn. */
        if (!(needed > moments.y))
            continue;
        inertias = inertias ? inertias : FEM_NEW(fem_mat3, count);
        for (int i = 0; i < 3; i++)
            added =
                fem_mat_add_scaled(added, fem_max(needed - fem_max(moments.at[i], moments.y), 0),
                                   fem_mat_outer(axes.row[i], axes.row[i]));
        inertias[p] = state->inertia;
        state->inertia = fem_mat_add_scaled(state->inertia, 1, added);
        state->angular_momentum =
            fem_add_scaled(state->angular_momentum, KEPT_SPIN,
                           fem_mat_apply(fem_mat_rotate(state->rotation, added), state->spin));
        state->spin = fem_mat_apply(sim_piece_inverse_inertia(pieces[p]), state->angular_momentum);
    }
    return inertias;
}

void sim_inertia_restore(sim_piece *const *pieces, size_t count, fem_mat3 *inertias)
{
    for (size_t p = 0; p < count && inertias; p++) {
        sim_piece_state *state = &pieces[p]->state;
        if (fem_mat_trace(inertias[p]) == 0)
            continue;
        state->inertia = inertias[p];
        state->angular_momentum =
            fem_mat_apply(fem_mat_rotate(state->rotation, state->inertia), state->spin);
    }
    fem_free(inertias);
}
