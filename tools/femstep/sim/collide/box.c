/* Box against box: the fifteen separating axes choose a normal, and one face is clipped to the
 * other (Gottschalk, Lin and Manocha, OBBTree, 1996, for the axes). */
#include "collide/narrow_phase.h"

enum { FACE_AXES = 6, AXIS_COUNT = 15, MOST_CORNERS = 8, MOST_ADVANCES = 16 };

/* Edges closer to parallel than this sine give no axis: a face's does as well. */
static const double PARALLEL = 0.02;

/* Box 0 as seen from box 1, which stands upright at the origin. */
typedef struct {
    fem_vec3 axes[3], centre;
    fem_vec3 halves[2];
} view;

typedef struct {
    int index;       /* a face of box 1, a face of box 0, or an edge of each */
    fem_vec3 normal; /* towards box 0 */
    double gap;
} parting;

static view view_of(const sim_pair *pair, const sim_placing *first, const sim_placing *second)
{
    sim_placing within = sim_placing_within(first, second);
    view v = {.centre = within.origin,
              .halves = {pair->shapes[0]->half_size, pair->shapes[1]->half_size}};
    for (int k = 0; k < 3; k++)
        v.axes[k] = fem_mat_column(within.rotation, k);
    return v;
}

static view view_at(const sim_pair *pair, double time)
{
    double seconds = pair->step * (pair->slice + time) / pair->slice_count;
    sim_placing first = sim_shape_placing(pair->shapes[0], seconds);
    sim_placing second = sim_shape_placing(pair->shapes[1], seconds);
    return view_of(pair, &first, &second);
}

static fem_vec3 upright(int axis)
{
    return fem_vec(axis == 0, axis == 1, axis == 2);
}

static inline double gap_along(const view *v, fem_vec3 normal)
{
    double gap = fem_dot(normal, v->centre);
    for (int k = 0; k < 3; k++)
        gap -= fabs(fem_dot(normal, v->axes[k])) * v->halves[0].at[k] +
               fabs(normal.at[k]) * v->halves[1].at[k];
    return gap;
}

static inline parting parting_of(const view *v, int index)
{
    fem_vec3 normal = index < 3 ? upright(index) : v->axes[index % 3];
    if (index >= FACE_AXES) {
        normal = fem_cross(normal, upright(index / 3 - 2));
        double square = fem_dot(normal, normal);
        if (square < PARALLEL * PARALLEL)
            return (parting){index, normal, -HUGE_VAL};
        normal = fem_scale(normal, 1 / sqrt(square));
    }
    normal = fem_scale(normal, copysign(1, fem_dot(normal, v->centre)));
    return (parting){index, normal, gap_along(v, normal)};
}

/* A later axis must do better by this much, so that the choice does not flicker. */
static double handicap(const sim_pair *pair, int index)
{
    return index < 3 ? 0 : index < FACE_AXES ? 0.05 * pair->slop : 0.5 * pair->slop;
}

/* The axis that parts the boxes best now, and in `lasting` the one that does so through the slice.
 * Stops early if that one keeps them out of reach. */
static parting find_parting(const sim_pair *pair, const view *now, const view *end,
                            parting *lasting)
{
    parting best = {.gap = -HUGE_VAL};
    double best_score = -HUGE_VAL, lasting_score = -HUGE_VAL;
    *lasting = best;
    for (int index = 0; index < AXIS_COUNT && lasting->gap <= pair->reach; index++) {
        parting p = parting_of(now, index);
        double score = p.gap - handicap(pair, index);
        if (score > best_score) {
            best = p;
            best_score = score;
        }
        if (score <= lasting_score || p.gap < -pair->slop)
            continue;
        p.gap = fem_min(p.gap, gap_along(end, p.normal));
        if (p.gap - handicap(pair, index) > lasting_score) {
            *lasting = p;
            lasting_score = p.gap - handicap(pair, index);
        }
    }
    return best;
}

typedef struct {
    fem_vec3 point;   /* in the frame of the box whose face is the reference */
    uint32_t name;    /* the two lines that cross here */
    uint32_t leaving; /* the line on to the next corner: 0-3 the face's edges, 4-7 the walls */
} corner;

/* Keeps what has sign * point[axis] <= limit. A corner within `slack` of the wall stays as it is,
 * which keeps the corners of equal, aligned faces from splitting. */
static int clip(corner *out, const corner *in, int count, int axis, double sign, double limit,
                double slack, uint32_t wall)
{
    int kept = 0;
    for (int i = 0; i < count && kept < MOST_CORNERS; i++) {
        const corner *a = &in[i], *b = &in[i + 1 == count ? 0 : i + 1];
        double over_a = sign * a->point.at[axis] - limit, over_b = sign * b->point.at[axis] - limit;
        bool a_in = over_a <= slack, b_in = over_b <= slack;
        if (a_in)
            out[kept++] = *a;
        if (a_in == b_in || kept == MOST_CORNERS)
            continue;
        if (fem_min(over_a, over_b) < -slack) {
            fem_vec3 point =
                fem_add_scaled(a->point, over_a / (over_a - over_b), fem_sub(b->point, a->point));
            out[kept++] = (corner){point, 8 * a->leaving + wall, a_in ? wall : a->leaving};
        } else if (a_in) {
            out[kept - 1].leaving = wall;
        }
    }
    return kept;
}

/* The corners of the face of box 0 that looks most against `normal`. Returns the face's number. */
static uint32_t incident_face(corner corners[4], const view *v, fem_vec3 normal)
{
    int axis = 0;
    for (int k = 1; k < 3; k++)
        if (fabs(fem_dot(v->axes[k], normal)) > fabs(fem_dot(v->axes[axis], normal)))
            axis = k;
    bool low = fem_dot(v->axes[axis], normal) > 0;
    int i = (axis + 1) % 3, j = (axis + 2) % 3;
    fem_vec3 half = v->halves[0];
    fem_vec3 middle =
        fem_add_scaled(v->centre, low ? -half.at[axis] : half.at[axis], v->axes[axis]);
    for (uint32_t k = 0; k < 4; k++) {
        fem_vec3 point = fem_add_scaled(middle, k % 3 ? half.at[i] : -half.at[i], v->axes[i]);
        point = fem_add_scaled(point, k < 2 ? -half.at[j] : half.at[j], v->axes[j]);
        corners[k] = (corner){point, 8 * ((k + 3) % 4) + k, k};
    }
    return (uint32_t)(2 * axis + low);
}

static fem_vec3 into_first(const view *v, fem_vec3 direction)
{
    return fem_mat_apply(fem_mat_rows(v->axes[0], v->axes[1], v->axes[2]), direction);
}

static view reversed(const view *v)
{
    view other = {.centre = into_first(v, fem_scale(v->centre, -1)),
                  .halves = {v->halves[1], v->halves[0]}};
    for (int k = 0; k < 3; k++)
        other.axes[k] = into_first(v, upright(k));
    return other;
}

/* `v` shows the box of `side` from the box whose face is the reference. Corners further off than
 * `reach` are left out. */
static void propose_face(const sim_pair *pair, const view *v, int side, int axis, double time,
                         double reach)
{
    double sign = copysign(1, v->centre.at[axis]);
    fem_vec3 normal = fem_scale(upright(axis), sign), half = v->halves[1];
    corner corners[MOST_CORNERS], between[MOST_CORNERS];
    uint32_t faces =
        incident_face(corners, v, normal) + 6 * (uint32_t)(4 * axis + 2 * side + (sign > 0));
    int count = 4;
    for (int k = 1; k <= 2; k++) {
        int across = (axis + k) % 3;
        uint32_t wall = 2 + 2 * (uint32_t)k;
        count = clip(between, corners, count, across, 1, half.at[across], pair->slop, wall);
        count = clip(corners, between, count, across, -1, half.at[across], pair->slop, wall + 1);
    }
    fem_vec3 world = sim_pair_direction(pair, !side, normal, time);
    for (int i = 0; i < count; i++) {
        fem_vec3 point = corners[i].point;
        if (sign * point.at[axis] - half.at[axis] > reach)
            continue;
        sim_site own = sim_site_at(into_first(v, fem_sub(point, v->centre)));
        point.at[axis] = sign * half.at[axis];
        sim_site other = sim_site_at(point);
        sim_pair_propose(pair, side, &own, &other, world, time,
                         sim_feature(SIM_FEATURE_POINT, faces, corners[i].name));
    }
}

static void propose_edges(const sim_pair *pair, const view *v, const parting *p, double time)
{
    int first = p->index % 3, second = p->index / 3 - 2;
    fem_vec3 along = into_first(v, p->normal), own, other;
    uint32_t signs = 0;
    for (int k = 0; k < 3; k++) {
        own.at[k] = k == first ? 0 : copysign(v->halves[0].at[k], -along.at[k]);
        other.at[k] = k == second ? 0 : copysign(v->halves[1].at[k], p->normal.at[k]);
        signs = 4 * signs + (own.at[k] > 0 ? 2U : 0U) + (other.at[k] > 0 ? 1U : 0U);
    }
    fem_vec3 apart = fem_sub(v->centre, other);
    for (int k = 0; k < 3; k++)
        apart = fem_add_scaled(apart, own.at[k], v->axes[k]);
    double cosine = v->axes[first].at[second];
    double s = (cosine * apart.at[second] - fem_dot(apart, v->axes[first])) / (1 - cosine * cosine);
    double u = apart.at[second] + cosine * s;
    own.at[first] = fem_clamp(s, -v->halves[0].at[first], v->halves[0].at[first]);
    other.at[second] = fem_clamp(u, -v->halves[1].at[second], v->halves[1].at[second]);
    sim_site sites[2] = {sim_site_at(own), sim_site_at(other)};
    sim_pair_propose(pair, 0, &sites[0], &sites[1], sim_pair_direction(pair, 1, p->normal, time),
                     time, sim_feature(SIM_FEATURE_EDGES, (uint32_t)p->index, signs));
}

static void propose_axis_face(const sim_pair *pair, const view *v, int index, double time,
                              double reach)
{
    if (index < 3) {
        propose_face(pair, v, 0, index, time, reach);
    } else {
        view other = reversed(v);
        propose_face(pair, &other, 1, index - 3, time, reach);
    }
}

/* Crossing edges touch at one point, but a small turn lays a face down: the corners of the face
 * most nearly square to the normal come too, as far as they are not behind its plane. */
static void propose(const sim_pair *pair, const view *v, const parting *p, double time,
                    double reach)
{
    if (p->index < FACE_AXES) {
        propose_axis_face(pair, v, p->index, time, reach);
        return;
    }
    propose_edges(pair, v, p, time);
    int face = 0;
    double cosine = 0;
    for (int index = 0; index < FACE_AXES; index++) {
        double c = fabs(index < 3 ? p->normal.at[index] : fem_dot(p->normal, v->axes[index - 3]));
        if (c > cosine) {
            cosine = c;
            face = index;
        }
    }
    sim_candidates *list = &pair->work->candidates;
    size_t kept = list->count;
    double least = fem_max(list->items[kept - 1].touch.gap, -pair->slop) + pair->slop;
    propose_axis_face(pair, v, face, time, reach);
    for (size_t i = kept; i < list->count; i++)
        if (list->items[i].touch.gap > least)
            list->items[kept++] = list->items[i];
    list->count = kept;
}

void sim_collide_boxes(const sim_pair *pair)
{
    view now = view_of(pair, &pair->placings[0][0], &pair->placings[1][0]);
    view end = view_of(pair, &pair->placings[0][1], &pair->placings[1][1]);
    parting lasting, best = find_parting(pair, &now, &end, &lasting);
    if (lasting.gap > pair->reach)
        return;
    fem_vec3 travel = fem_sub(end.centre, now.centre);
    double swing = 0;
    for (int k = 0; k < 3; k++)
        swing += fem_distance(end.axes[k], now.axes[k]) * now.halves[0].at[k];
    double reach = pair->reach + swing + fem_length(travel);

    /* If one plane stays between them, that is the contact's: a box slides on to the next tile. */
    if (lasting.gap >= -pair->slop) {
        size_t count = pair->work->candidates.count;
        propose(pair, &now, &lasting, 0, reach);
        if (pair->work->candidates.count == count && lasting.index < FACE_AXES)
            propose(pair, &end, &lasting, 1, pair->reach);
        return;
    }
    /* Conservative advancement (Mirtich, 1996) to the first touch. */
    double time = 0;
    for (int i = 0; i < MOST_ADVANCES && best.gap > pair->slop && time < 1; i++) {
        double closing = swing - fem_dot(best.normal, travel);
        time = closing > best.gap / (1 - time) ? time + best.gap / closing : 1;
        now = view_at(pair, time);
        best = find_parting(pair, &now, &now, &lasting);
    }
    if (best.gap <= pair->reach)
        propose(pair, &now, &best, time, reach);
}
