/* Rotational CCD. The solver moves each contact point in a straight line, but the points of a
 * spinning shape follow arcs. Where the two differ much, the gap is adjusted to compensate. */
#include "collide/narrow_phase.h"

/* Below this rotation in a step [rad], line and arc agree to a thousandth of the radius. */
static const double STRAIGHT_TURN = 0.045;

/* A later slice repeats a feature's contact if the two normals are within this cosine. */
static const double SAME_NORMAL = 0.9;

enum { SLICE_ID_SHIFT = 27 };

/* How much wider a gap is on the arcs than on the lines, after `share` of the step. */
static double gain_on_arcs(const sim_pair *pair, const sim_contact_point *contact, double share,
                           const sim_pose ends[2])
{
    double gain = 0;
    for (int side = 0; side < 2; side++) {
        const sim_shape *shape = pair->shapes[side];
        if (shape->kind == SIM_SHAPE_FLOOR || shape->kind == SIM_SHAPE_SPHERE)
            continue;
        fem_vec3 arm = fem_sub(contact->sides[side].point, shape->origin);
        fem_vec3 arc =
            fem_mat_apply(ends[side].rotation, fem_mat_apply_transposed(shape->rotation, arm));
        fem_vec3 line = fem_add_scaled(arm, share * pair->step, fem_cross(shape->spin, arm));
        gain += (side == 0 ? 1 : -1) * fem_dot(contact->normal, fem_sub(arc, line));
    }
    return gain;
}

bool sim_pair_keep_new_hits(sim_pair *pair, size_t first)
{
    sim_candidates *list = &pair->work->candidates;
    double share = (double)(pair->slice + 1) / pair->slice_count;
    sim_pose ends[2] = {sim_shape_pose(pair->shapes[0], share * pair->step),
                        sim_shape_pose(pair->shapes[1], share * pair->step)};
    size_t kept = first;
    bool hit = false;
    for (size_t i = first; i < list->count; i++) {
        sim_contact_point *contact = &list->items[i].contact;
        double closing = -fem_dot(contact->normal, sim_pair_travel(pair, contact));
        bool known = false;
        for (size_t j = 0; j < first && !known; j++)
            known = list->items[j].contact.feature == contact->feature &&
                    fem_dot(list->items[j].contact.normal, contact->normal) > SAME_NORMAL;
        if (known || closing <= 0 || contact->gap <= 0)
            continue;
        double after = contact->gap - share * closing + gain_on_arcs(pair, contact, share, ends);
        if (after < -pair->slop) {
            /* The line may miss what the arc hits: make it close the gap at the same time. */
            contact->gap = fem_min(contact->gap, closing * list->items[i].time);
            hit = contact->adjusted = true;
        }
        contact->feature ^= (uint64_t)pair->slice << SLICE_ID_SHIFT;
        list->items[kept++] = list->items[i];
    }
    list->count = kept;
    return hit;
}

/* Without this a rolling wheel's next vertices would hit the ground, and it would hop. At the
 * fraction s of the step the gap is gap - closing s + gain s^2, so the line may close by at most
 * the minimum of gap / s + gain s. */
void sim_pair_correct_for_arcs(sim_pair *pair)
{
    if (pair->turn < STRAIGHT_TURN || pair->self)
        return;
    sim_pose ends[2] = {sim_shape_pose(pair->shapes[0], pair->step),
                        sim_shape_pose(pair->shapes[1], pair->step)};
    for (size_t i = 0; i < pair->work->candidates.count; i++) {
        sim_contact_point *contact = &pair->work->candidates.items[i].contact;
        double gap = contact->gap,
               closing = -fem_dot(contact->normal, sim_pair_travel(pair, contact));
        double gain = gap > 0 && closing > gap ? gain_on_arcs(pair, contact, 1, ends) : 0;
        /* No wider than is needed, since the spin may not last. */
        contact->adjusted |= gain > 0;
        if (gain > 0)
            contact->gap = fem_min(closing, gap < gain ? 2 * sqrt(gap * gain) : gap + gain);
    }
}
