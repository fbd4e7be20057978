/* The solver moves each point of a contact in a straight line, but a spinning shape's points run
 * on arcs. Where the two differ much, the gaps are set so that the line tells the truth. */
#include "collide/narrow_phase.h"

/* Below this turn in a step [rad], line and arc agree to a thousandth of the radius. */
static const double STRAIGHT_TURN = 0.045;

/* The cosine within which a later slice's normal says nothing new about a feature. */
static const double SAME_NORMAL = 0.9;

enum { SLICE_NAME_SHIFT = 27 };

static double closing_on_lines(const sim_pair *pair, const sim_contact_point *touch)
{
    return fem_dot(touch->normal,
                   fem_sub(sim_pair_travel(pair, touch, 1), sim_pair_travel(pair, touch, 0)));
}

static void place_ends(const sim_pair *pair, double share, sim_placing ends[2])
{
    for (int side = 0; side < 2; side++)
        ends[side] = sim_shape_placing(pair->shapes[side], share * pair->step);
}

/* How much wider a gap is on the arcs than on the lines, after `share` of the step. */
static double gain_on_arcs(const sim_pair *pair, const sim_contact_point *touch, double share,
                           const sim_placing ends[2])
{
    double gain = 0;
    for (int side = 0; side < 2; side++) {
        const sim_shape *shape = pair->shapes[side];
        if (shape->kind == SIM_SHAPE_FLOOR || shape->kind == SIM_SHAPE_SPHERE)
            continue;
        fem_vec3 arm = fem_sub(touch->sides[side].point, shape->origin);
        fem_vec3 arc =
            fem_mat_apply(ends[side].rotation, fem_mat_apply_transposed(shape->rotation, arm));
        fem_vec3 line = fem_add_scaled(arm, share * pair->step, fem_cross(shape->spin, arm));
        gain += (side == 0 ? 1 : -1) * fem_dot(touch->normal, fem_sub(arc, line));
    }
    return gain;
}

bool sim_pair_keep_arrivals(const sim_pair *pair, size_t first)
{
    sim_candidates *list = &pair->work->candidates;
    double share = (double)(pair->slice + 1) / pair->slice_count;
    sim_placing ends[2];
    place_ends(pair, share, ends);
    size_t kept = first;
    bool hit = false;
    for (size_t i = first; i < list->count; i++) {
        sim_contact_point *touch = &list->items[i].touch;
        double closing = closing_on_lines(pair, touch);
        bool known = false;
        for (size_t j = 0; j < first && !known; j++)
            known = list->items[j].touch.feature == touch->feature &&
                    fem_dot(list->items[j].touch.normal, touch->normal) > SAME_NORMAL;
        if (known || closing <= 0 || touch->gap <= 0)
            continue;
        double after = touch->gap - share * closing + gain_on_arcs(pair, touch, share, ends);
        if (after < -pair->slop) {
            /* The line may fall short of what the arc hits: it must get there at the same time. */
            touch->gap = fem_min(touch->gap, closing * list->items[i].time);
            hit = touch->adjusted = true;
        }
        touch->feature ^= (uint64_t)pair->slice << SLICE_NAME_SHIFT;
        list->items[kept++] = list->items[i];
    }
    list->count = kept;
    return hit;
}

/* Without this a rolling wheel's next vertices would dig in, and it would hop. At the share s of
 * the step the gap is gap - closing s + gain s^2, so the most that the line may close is the least
 * of gap / s + gain s. */
void sim_pair_allow_for_arcs(const sim_pair *pair)
{
    if (pair->turn < STRAIGHT_TURN || pair->indices[0] == pair->indices[1])
        return;
    sim_placing ends[2];
    place_ends(pair, 1, ends);
    for (size_t i = 0; i < pair->work->candidates.count; i++) {
        sim_contact_point *touch = &pair->work->candidates.items[i].touch;
        double gap = touch->gap, closing = closing_on_lines(pair, touch);
        double gain = gap > 0 && closing > gap ? gain_on_arcs(pair, touch, 1, ends) : 0;
        /* No wider than is needed, since the spin may not last. */
        touch->adjusted |= gain > 0;
        if (gain > 0)
            touch->gap = fem_min(closing, gap < gain ? 2 * sqrt(gap * gain) : gap + gain);
    }
}
