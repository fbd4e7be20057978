/* Box against box: the separating axis test chooses a normal among 15 axes (Gottschalk, Lin and
 * Manocha, OBBTree, 1996), and the incident face is clipped to the reference face. */
#include "collide/narrow_phase.h"

enum { FACE_AXES = 6, AXIS_COUNT = 15, MAX_CORNERS = 8, MAX_ADVANCES = 16 };

/* Edges closer to parallel than this sine give no axis; a face normal serves instead. */
static const double PARALLEL = 0.02;

/* Box 0 in the frame of box 1. */
typedef struct {
    fem_vec3 axes[3], centre;
    fem_vec3 halves[2];
} box_pair;

typedef struct {
    int index;       /* a face of box 1, a face of box 0, or an edge of each */
    fem_vec3 normal; /* towards box 0 */
    double gap;
} sat_axis;

static box_pair box_pair_of(const sim_pair *pair, const sim_pose *first, const sim_pose *second)
{
    sim_pose within = sim_pose_relative(first, second);
    box_pair b = {.centre = within.origin,
                  .halves = {pair->shapes[0]->half_size, pair->shapes[1]->half_size}};
    for (int k = 0; k < 3; k++)
        b.axes[k] = fem_mat_column(within.rotation, k);
    return b;
}

static fem_vec3 unit_axis(int axis)
{
    return fem_vec(axis == 0, axis == 1, axis == 2);
}

static inline double gap_along(const box_pair *b, fem_vec3 normal)
{
    double gap = fem_dot(normal, b->centre);
    for (int k = 0; k < 3; k++)
        gap -= fabs(fem_dot(normal, b->axes[k])) * b->halves[0].at[k] +
               fabs(normal.at[k]) * b->halves[1].at[k];
    return gap;
}

static inline sat_axis axis_of(const box_pair *b, int index)
{
    fem_vec3 normal = index < 3 ? unit_axis(index) : b->axes[index % 3];
    if (index >= FACE_AXES) {
        normal = fem_cross(normal, unit_axis(index / 3 - 2));
        double square = fem_dot(normal, normal);
        if (square < PARALLEL * PARALLEL)
            return (sat_axis){index, normal, -HUGE_VAL};
        normal = fem_scale(normal, 1 / sqrt(square));
    }
    normal = fem_scale(normal, copysign(1, fem_dot(normal, b->centre)));
    return (sat_axis){index, normal, gap_along(b, normal)};
}

/* A later axis must do better by this much, so that the choice does not flicker. */
static double axis_bias(const sim_pair *pair, int index)
{
    return index < 3 ? 0 : index < FACE_AXES ? 0.05 * pair->slop : 0.5 * pair->slop;
}

/* Returns the axis of greatest separation now, and sets `swept` to that over the whole slice. Stops
 * early if the swept separation exceeds the margin. */
static sat_axis find_axis(const sim_pair *pair, const box_pair *now, const box_pair *end,
                          sat_axis *swept)
{
    sat_axis best = {.gap = -HUGE_VAL};
    double best_score = -HUGE_VAL, swept_score = -HUGE_VAL;
    *swept = best;
    for (int index = 0; index < AXIS_COUNT && swept->gap <= pair->margin; index++) {
        sat_axis p = axis_of(now, index);
        double score = p.gap - axis_bias(pair, index);
        if (score > best_score) {
            best = p;
            best_score = score;
        }
        if (score <= swept_score || p.gap < -pair->slop)
            continue;
        p.gap = fem_min(p.gap, gap_along(end, p.normal));
        if (p.gap - axis_bias(pair, index) > swept_score) {
            *swept = p;
            swept_score = p.gap - axis_bias(pair, index);
        }
    }
    return best;
}

typedef struct {
    fem_vec3 point;   /* in the frame of the box whose face is the reference */
    uint32_t id;      /* the two lines that cross here */
    uint32_t leaving; /* the line to the next vertex: 0-3 incident edges, 4-7 clip planes */
} clip_vertex;

/* Sutherland-Hodgman clipping to sign * point[axis] <= limit. A vertex within `slack` of the plane
 * is kept as it is, so that the corners of equal, aligned faces do not split. */
static int clip(clip_vertex *out, const clip_vertex *in, int count, int axis, double sign,
                double limit, double slack, uint32_t plane)
{
    int kept = 0;
    for (int i = 0; i < count && kept < MAX_CORNERS; i++) {
        const clip_vertex *a = &in[i], *b = &in[i + 1 == count ? 0 : i + 1];
        double over_a = sign * a->point.at[axis] - limit, over_b = sign * b->point.at[axis] - limit;
        bool a_in = over_a <= slack, b_in = over_b <= slack;
        if (a_in)
            out[kept++] = *a;
        if (a_in == b_in || kept == MAX_CORNERS)
            continue;
        if (fem_min(over_a, over_b) < -slack) {
            fem_vec3 point =
                fem_add_scaled(a->point, over_a / (over_a - over_b), fem_sub(b->point, a->point));
            out[kept++] = (clip_vertex){point, 8 * a->leaving + plane, a_in ? plane : a->leaving};
        } else if (a_in) {
            out[kept - 1].leaving = plane;
        }
    }
    return kept;
}

/* The corners of the face of box 0 that is most opposed to `normal`. Returns the face's number. */
static uint32_t incident_face(clip_vertex corners[4], const box_pair *b, fem_vec3 normal)
{
    int axis = 0;
    for (int k = 1; k < 3; k++)
        if (fabs(fem_dot(b->axes[k], normal)) > fabs(fem_dot(b->axes[axis], normal)))
            axis = k;
    bool low = fem_dot(b->axes[axis], normal) > 0;
    int i = (axis + 1) % 3, j = (axis + 2) % 3;
    fem_vec3 half = b->halves[0];
    fem_vec3 middle =
        fem_add_scaled(b->centre, low ? -half.at[axis] : half.at[axis], b->axes[axis]);
    for (uint32_t k = 0; k < 4; k++) {
        fem_vec3 point = fem_add_scaled(middle, k % 3 ? half.at[i] : -half.at[i], b->axes[i]);
        point = fem_add_scaled(point, k < 2 ? -half.at[j] : half.at[j], b->axes[j]);
        corners[k] = (clip_vertex){point, 8 * ((k + 3) % 4) + k, k};
    }
    return (uint32_t)(2 * axis + low);
}

static fem_vec3 to_first_frame(const box_pair *b, fem_vec3 direction)
{
    return fem_mat_apply(fem_mat_rows(b->axes[0], b->axes[1], b->axes[2]), direction);
}

static box_pair reversed(const box_pair *b)
{
    box_pair other = {.centre = to_first_frame(b, fem_scale(b->centre, -1)),
                      .halves = {b->halves[1], b->halves[0]}};
    for (int k = 0; k < 3; k++)
        other.axes[k] = to_first_frame(b, unit_axis(k));
    return other;
}

/* `b` has the box of `side` in the reference box's frame. Omits points beyond `margin`. */
static void add_face_contacts(sim_pair *pair, const box_pair *b, int side, int axis, double time,
                              double margin)
{
    double sign = copysign(1, b->centre.at[axis]);
    fem_vec3 normal = fem_scale(unit_axis(axis), sign), half = b->halves[1];
    clip_vertex corners[MAX_CORNERS], between[MAX_CORNERS];
    uint32_t faces =
        incident_face(corners, b, normal) + 6 * (uint32_t)(4 * axis + 2 * side + (sign > 0));
    int count = 4;
    for (int k = 1; k <= 2; k++) {
        int across = (axis + k) % 3;
        uint32_t plane = 2 + 2 * (uint32_t)k;
        count = clip(between, corners, count, across, 1, half.at[across], pair->slop, plane);
        count = clip(corners, between, count, across, -1, half.at[across], pair->slop, plane + 1);
    }
    fem_vec3 world = sim_pair_direction(pair, !side, normal, time);
    for (int i = 0; i < count; i++) {
        fem_vec3 point = corners[i].point;
        if (sign * point.at[axis] - half.at[axis] > margin)
            continue;
        sim_witness own = sim_witness_at(to_first_frame(b, fem_sub(point, b->centre)));
        point.at[axis] = sign * half.at[axis];
        sim_witness other = sim_witness_at(point);
        sim_pair_add(pair, side, &own, &other, world, time,
                     sim_feature(SIM_FEATURE_POINT, faces, corners[i].id));
    }
}

static void add_edge_contact(sim_pair *pair, const box_pair *b, const sat_axis *p, double time)
{
    int first = p->index % 3, second = p->index / 3 - 2;
    fem_vec3 along = to_first_frame(b, p->normal), own, other;
    uint32_t signs = 0;
    for (int k = 0; k < 3; k++) {
        own.at[k] = k == first ? 0 : copysign(b->halves[0].at[k], -along.at[k]);
        other.at[k] = k == second ? 0 : copysign(b->halves[1].at[k], p->normal.at[k]);
        signs = 4 * signs + (own.at[k] > 0 ? 2U : 0U) + (other.at[k] > 0 ? 1U : 0U);
    }
    fem_vec3 apart = fem_sub(b->centre, other);
    for (int k = 0; k < 3; k++)
        apart = fem_add_scaled(apart, own.at[k], b->axes[k]);
    double cosine = b->axes[first].at[second];
    double s = (cosine * apart.at[second] - fem_dot(apart, b->axes[first])) / (1 - cosine * cosine);
    double u = apart.at[second] + cosine * s;
    own.at[first] = fem_clamp(s, -b->halves[0].at[first], b->halves[0].at[first]);
    other.at[second] = fem_clamp(u, -b->halves[1].at[second], b->halves[1].at[second]);
    sim_witness witnesses[2] = {sim_witness_at(own), sim_witness_at(other)};
    sim_pair_add(pair, 0, &witnesses[0], &witnesses[1],
                 sim_pair_direction(pair, 1, p->normal, time), time,
                 sim_feature(SIM_FEATURE_EDGES, (uint32_t)p->index, signs));
}

static void add_axis_contacts(sim_pair *pair, const box_pair *b, int index, double time,
                              double margin)
{
    if (index < 3) {
        add_face_contacts(pair, b, 0, index, time, margin);
    } else {
        box_pair other = reversed(b);
        add_face_contacts(pair, &other, 1, index - 3, time, margin);
    }
}

/* Crossing edges touch at one point, but a small rotation makes that a face contact. So the face
 * most nearly perpendicular to the normal adds its corners too, unless they are deeper. */
static void add_contact(sim_pair *pair, const box_pair *b, const sat_axis *p, double time,
                        double margin)
{
    if (p->index < FACE_AXES) {
        add_axis_contacts(pair, b, p->index, time, margin);
        return;
    }
    add_edge_contact(pair, b, p, time);
    int face = 0;
    double cosine = 0;
    for (int index = 0; index < FACE_AXES; index++) {
        double c = fabs(index < 3 ? p->normal.at[index] : fem_dot(p->normal, b->axes[index - 3]));
        if (c > cosine) {
            cosine = c;
            face = index;
        }
    }
    sim_candidates *list = &pair->work->candidates;
    size_t kept = list->count;
    double min = fem_max(list->items[kept - 1].contact.gap, -pair->slop) + pair->slop;
    add_axis_contacts(pair, b, face, time, margin);
    for (size_t i = kept; i < list->count; i++)
        if (list->items[i].contact.gap > min)
            list->items[kept++] = list->items[i];
    list->count = kept;
}

void sim_collide_boxes(sim_pair *pair)
{
    box_pair now = box_pair_of(pair, &pair->poses[0][0], &pair->poses[1][0]);
    box_pair end = box_pair_of(pair, &pair->poses[0][1], &pair->poses[1][1]);
    sat_axis swept, best = find_axis(pair, &now, &end, &swept);
    if (swept.gap > pair->margin)
        return;
    fem_vec3 travel = fem_sub(end.centre, now.centre);
    double rotation_bound = 0;
    for (int k = 0; k < 3; k++)
        rotation_bound += fem_distance(end.axes[k], now.axes[k]) * now.halves[0].at[k];
    double margin = pair->margin + rotation_bound + fem_length(travel);

    /* An axis that separates throughout is the normal, so that a box slides on to the next tile. */
    if (swept.gap >= -pair->slop) {
        size_t count = pair->work->candidates.count;
        add_contact(pair, &now, &swept, 0, margin);
        if (pair->work->candidates.count == count && swept.index < FACE_AXES)
            add_contact(pair, &end, &swept, 1, pair->margin);
        return;
    }
    /* Conservative advancement (Mirtich, 1996) to the time of impact. */
    double time = 0;
    for (int i = 0; i < MAX_ADVANCES && best.gap > pair->slop && time < 1; i++) {
        double closing = rotation_bound - fem_dot(best.normal, travel);
        time = closing > best.gap / (1 - time) ? time + best.gap / closing : 1;
        double seconds = pair->step * (pair->slice + time) / pair->slice_count;
        sim_pose first = sim_shape_pose(pair->shapes[0], seconds);
        sim_pose second = sim_shape_pose(pair->shapes[1], seconds);
        now = box_pair_of(pair, &first, &second);
        best = find_axis(pair, &now, &now, &swept);
    }
    if (best.gap <= pair->margin)
        add_contact(pair, &now, &best, time, margin);
}
