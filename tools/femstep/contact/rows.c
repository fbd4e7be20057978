#include "contact/rows.h"

#include "base/rotation.h"

/* A contact on a solid is this many times as stiff as the nodes under it. More would sink less
 * before its anchor moves, and slow the search down. */
static const double FIRMNESS = 2;

/* The contacts that push between two pieces also yield, all together, by this share of the heavier
 * one's rigid mobility. That gives many contacts on one stiff face a single answer, with the load
 * spread among them, which a few sweeps can find. */
static const float SPREADING = 1.0F / 48;

/* Sweeps alone converge only up to a modest burden. */
static const double MOST_BURDEN = 4, MOST_DIRECT_BURDEN = 1e4;

/* The stiffness of the patch under a point of a plate, over the geometric mean of its node's
 * stiffness and inertia. */
static const double PATCH_SHARE = 0.7;

enum { ROWS_PER_TASK = 128 };

typedef struct {
    fem_island *island;
    size_t first, end;
    fem_row_function *work;
} row_loop;

static void row_task(void *context, size_t task)
{
    const row_loop *loop = context;
    size_t first = loop->first + task * ROWS_PER_TASK;
    for (size_t c = first; c < FEM_MIN(first + ROWS_PER_TASK, loop->end); c++)
        loop->work(loop->island, c);
}

void fem_rows_for_range(fem_island *island, size_t first, size_t end, fem_row_function *work)
{
    size_t tasks = (end - first + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
    fem_parallel_for(island->team, tasks, row_task, &(row_loop){island, first, end, work});
}

void fem_rows_for_each(fem_island *island, fem_row_function *work)
{
    fem_rows_for_range(island, 0, island->coupling->count, work);
}

/* Whether the contact goes round with two free pieces that are glued. Their touches must do as
 * their joints do, or the two would fight; but not those of fragments that roll on each other. */
static bool tumbles(const fem_contact *contact)
{
    const fem_piece *a = contact->sides[0].piece, *b = contact->sides[1].piece;
    if (!contact->glued || !a || !b || a->freedom != FEM_FLOATING || b->freedom != FEM_FLOATING)
        return false;
    return contact->strength > 0 ||
           fem_distance(a->motion.spin, b->motion.spin) < fem_length(a->motion.spin) / 2;
}

static fem_vec3 arm_at(const fem_contact *contact, int s, double time)
{
    const fem_side *side = &contact->sides[s];
    if (!tumbles(contact))
        return side->arm;
    fem_vec3 turn = fem_scale(side->piece->motion.spin, time);
    return fem_mat_apply(fem_rotation_from_vector(turn), side->arm);
}

fem_vec3 fem_row_arm(const fem_island *island, const fem_contact *contact, int s)
{
    return arm_at(contact, s, island->step / 2);
}

static void shape_side(const fem_island *island, const fem_contact *contact, int s, fem_row *row)
{
    const fem_side *side = &contact->sides[s];
    const fem_mover *mover = &island->movers[side->piece->slot];
    row->slots[s] = side->piece->slot + 1;
    fem_vec3 arm = fem_row_arm(island, contact, s);
    for (int a = 0; a < 3; a++) {
        fem_vec3 axis = fem_scale(contact->axes.row[a], s ? -1 : 1), lever = fem_cross(arm, axis);
        fem_vec3 linear = fem_piece_yield(side->piece, axis),
                 angular = fem_mat_apply(mover->inverse_moment, lever);
        for (int i = 0; i < 3; i++) {
            row->reads[s][i][a] = (float)axis.at[i];
            row->reads[s][3 + i][a] = (float)lever.at[i];
            row->writes[s][a][i] = (float)linear.at[i];
            row->writes[s][a][3 + i] = (float)angular.at[i];
        }
    }
}

/* The velocity at the contact, from a unit impulse along one axis on side `by`, through side `of`.
 */
static fem_float4 mobility(const fem_row *row, int of, int by, int axis)
{
    fem_float4 velocity = {0};
    for (int i = 0; i < 6; i++)
        velocity += row->reads[of][i] * row->writes[by][axis][i];
    return velocity;
}

void fem_row_shape(fem_island *island, size_t c)
{
    const fem_contact *contact = &island->coupling->contacts[c];
    fem_link *link = &island->coupling->links[c];
    fem_row *row = &island->coupling->rows[c];
    /* A sheet that touches itself does not push its own frame. */
    bool folds =
        contact->sides[0].piece == contact->sides[1].piece && contact->sides[0].piece->member->kind;
    for (int s = 0; s < 2 && !folds; s++)
        if (fem_side_moves(&contact->sides[s]) && contact->sides[s].piece->freedom == FEM_FLOATING)
            shape_side(island, contact, s, row);
    for (int a = 0; a < 3 && fem_row_is_linked(row); a++)
        for (int s = 0; s < 2; s++) {
            fem_float4 own = mobility(row, s, s, a);
            link->mobility[s] = FEM_MAX(link->mobility[s], own[a]);
            link->rigid_mobility.column[a] += own;
            if (row->slots[0] == row->slots[1])
                link->rigid_mobility.column[a] += mobility(row, 1 - s, s, a);
        }
    row->friction = (float)contact->friction;
    link->gap = contact->gap;
    link->approach = (float)fem_contact_velocity(contact).x;
}

/* On a plate the neighbours do not stay: a point takes along a patch whose bending and inertia are
 * in balance, and that is far softer on a fine mesh. */
static double node_stiffness(const fem_piece *piece, uint32_t node)
{
    const fem_solid *solid = piece->solid;
    const fem_float4 *diagonal = solid->elements.diagonal[node].column;
    if (!fem_solid_is_plate(solid))
        return solid->indents ? solid->indents[node]
                              : (diagonal[0][0] + diagonal[1][1] + diagonal[2][2]) / 3;
    double bed = (solid->inertia + piece->frequency * piece->frequency) * solid->masses[node];
    return fem_min(solid->indents[node], PATCH_SHARE * sqrt(solid->indents[node] * bed));
}

/* The velocity by which a side's nodes give way under a unit impulse, if their neighbours stay. */
static double node_mobility(const fem_island *island, const fem_side *side)
{
    const fem_solid *solid = side->piece->solid;
    double sum = 0;
    for (size_t i = 0; i < side->node_count; i++) {
        double stiffness = node_stiffness(side->piece, side->nodes[i]) +
                           solid->inertia * solid->masses[side->nodes[i]];
        sum += side->weights[i] * side->weights[i] / stiffness;
    }
    return sum * solid->rate / island->stage.length;
}

static void set_masses(fem_row *row, const fem_link *link, bool joint)
{
    const fem_float4 *w = link->rigid_mobility.column;
    float along = w[0][0] + row->compliance;
    float across =
        (w[1][1] + w[2][2]) / 2 + hypotf((w[1][1] - w[2][2]) / 2, w[1][2]) + row->compliance;
    if (joint)
        along = across = w[0][0] + w[1][1] + w[2][2] + row->compliance;
    /* A pin may hold a rigid body along the normal; nothing can then be done for this contact. */
    float least = 1e-6F * (along + across);
    row->coupling = w[0];
    row->coupling[0] = along;
    row->normal_mass = along > least ? 1 / along : 0;
    row->tangent_mass = across > least ? 1 / across : 0;
}

void fem_row_soften(fem_island *island, size_t c)
{
    const fem_contact *contact = &island->coupling->contacts[c];
    fem_link *link = &island->coupling->links[c];
    fem_row *row = &island->coupling->rows[c];
    fem_vec3 velocity = {0};
    double own = 0, frequency = HUGE_VAL;
    for (int s = 0; s < 2; s++) {
        const fem_side *side = &contact->sides[s];
        if (row->slots[s]) {
            const fem_mover *mover = &island->movers[side->piece->slot];
            fem_screw now = fem_mover_now(mover);
            fem_vec3 spin = fem_mat_apply(mover->inverse_moment, now.angular);
            fem_vec3 swing = fem_cross(spin, arm_at(contact, s, island->stage.at));
            velocity = fem_add_scaled(velocity, s ? -1 : 1, fem_add(now.linear, swing));
        }
        if (side->node_count == 0)
            continue;
        fem_mat3 turn =
            fem_mat_scale(fem_mat_mul(contact->axes, side->piece->motion.rotation), s ? -1 : 1);
        link->to_contact[s] = fem_float4_mat_from(turn);
        link->to_piece[s] = fem_float4_mat_from(fem_mat_transpose(turn));
        own += node_mobility(island, side) / FIRMNESS;
        frequency = fem_min(frequency, side->piece->frequency);
    }
    double turns = frequency * island->stage.length;
    link->rigid = fem_float4_from(fem_add(contact->drift, fem_mat_apply(contact->axes, velocity)));
    link->resolved = (float)(1 / (1 + turns * turns));
    link->own_yield = (float)own;
}

/* A light piece under a heavy one, or in a press, must not yield as its own mass would allow. */
static float burden_of(const fem_coupling *coupling, const fem_contact *contact, double load)
{
    double mass = 0;
    for (int s = 0; s < 2; s++)
        if (fem_side_moves(&contact->sides[s]))
            mass = fem_max(mass, contact->sides[s].piece->mass);
    double burden = fem_max(coupling->heaviest, load / FEM_USUAL_ACCELERATION) / mass;
    return (float)fem_clamp(burden, 1, coupling->direct ? MOST_DIRECT_BURDEN : MOST_BURDEN);
}

static void spread_row(fem_coupling *coupling, size_t c, size_t crowd)
{
    fem_link *link = &coupling->links[c];
    fem_row *row = &coupling->rows[c];
    float mobility = row->slots[0] && row->slots[1] ? FEM_MIN(link->mobility[0], link->mobility[1])
                                                    : link->mobility[0] + link->mobility[1];
    bool spreads = link->own_yield > 0 && row->slots[0] != row->slots[1] &&
                   coupling->contacts[c].stiffness == 0;
    link->crowd = (uint32_t)crowd;
    row->compliance =
        link->own_yield + (spreads ? SPREADING * (float)crowd * mobility / link->burden : 0);
    set_masses(row, link, coupling->contacts[c].strength > 0);
}

bool fem_rows_spread(fem_coupling *coupling, bool all)
{
    bool changed = false;
    for (size_t first = 0, end = 0; first < coupling->count; first = end) {
        double load = 0;
        size_t crowd = 0, known = coupling->links[first].crowd;
        for (; end < coupling->count &&
               fem_same_pair(&coupling->contacts[first], &coupling->contacts[end]);
             end++) {
            crowd += coupling->rows[end].limit > 0 || coupling->rows[end].impulse[0] > 0;
            load += fem_length(coupling->recalled[end]);
        }
        crowd = FEM_MAX(crowd, 1);
        if (!all &&
            (coupling->links[first].own_yield == 0 || (crowd <= 2 * known && known <= 2 * crowd)))
            continue;
        float burden = burden_of(coupling, &coupling->contacts[first], load);
        for (size_t c = first; c < end; c++) {
            coupling->links[c].burden = burden;
            spread_row(coupling, c, crowd);
        }
        changed = true;
    }
    return changed;
}
