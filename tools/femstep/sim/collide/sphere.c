/* A sphere against a sphere, a box or a mesh.
 *
 * The centre moves linearly in the other shape's frame. The contact with each convex part is taken
 * at the time of impact or, if there is none, at the closest approach. There the normal is
 * perpendicular to the motion, so a near miss is not deflected. */
#include "collide/narrow_phase.h"

enum { MAX_ADVANCES = 12 };

/* A feature is locally closest if no neighbour slopes towards the centre by more than this sine. */
static const double MAX_SLOPE = 1e-4;
static const double FACE_NORMAL_COSINE =
    0.999999; /* the cosine at which a direction is a face's normal */

/* A deforming surface gets extra contacts only within 64 degrees of its normal. */
static const double SOFT_CONTACT_COSINE = 0.44;

typedef struct {
    fem_vec3 start, travel; /* of the centre */
    double radius;
} sweep;

/* The point of a convex part that is nearest to `point`. */
typedef fem_vec3 nearest_point(const void *part, fem_vec3 point);

static sweep sweep_of(const sim_pair *pair)
{
    const sim_pose *own = pair->poses[0], *frame = pair->poses[1];
    fem_vec3 ends[2];
    for (int k = 0; k < 2; k++)
        ends[k] =
            fem_mat_apply_transposed(frame[k].rotation, fem_sub(own[k].origin, frame[k].origin));
    return (sweep){ends[0], fem_sub(ends[1], ends[0]), pair->shapes[0]->half_size.x};
}

/* The time of impact or of closest approach; negative if that is beyond the margin. The distance is
 * convex in time, so Newton's method never overshoots an impact. An impact is an overlap of one
 * slop, so that rolling from one tile to the next is none. */
static inline double find_time(const sim_pair *pair, const sweep *s, nearest_point *nearest,
                               const void *part)
{
    double time = 0, early = 0, late = -1; /* it approaches at `early` and recedes at `late` */
    double gap = 0;
    for (int i = 0;; i++) {
        fem_vec3 centre = fem_add_scaled(s->start, time, s->travel);
        fem_vec3 apart = fem_sub(centre, nearest(part, centre));
        double distance = fem_length(apart);
        gap = distance - s->radius;
        if (gap <= -0.95 * pair->slop || i == MAX_ADVANCES)
            break;
        double closing = -fem_dot(apart, s->travel) / distance;
        if (gap -
                fem_max(closing * (1 - time), -closing * (late < 0 && i == 0 ? 0 : time - early)) >
            pair->margin)
            return -1;
        if (closing > 0)
            early = time;
        else
            late = time;
        if (early == 1 || late == 0 || fabs(closing) < 0.05 * pair->slop)
            break;
        if (late < 0) {
            time = fem_min(time + (gap + pair->slop) / closing, 1);
            continue;
        }
        /* The time of closest approach, with bisection if that leaves the bracket. */
        time += closing * distance / fem_dot(s->travel, s->travel);
        if (!(time > early && time < late))
            time = (early + late) / 2;
    }
    return gap <= pair->margin ? time : -1;
}

static sim_candidate *add_contact(sim_pair *pair, const sim_witness *witness, fem_vec3 normal,
                                  double time, uint64_t feature)
{
    sim_witness centre = sim_witness_at(fem_vec(0, 0, 0));
    return sim_pair_add(pair, 0, &centre, witness, sim_pair_direction(pair, 1, normal, time), time,
                        feature);
}

void sim_collide_spheres(sim_pair *pair)
{
    const sim_shape *a = pair->shapes[0], *b = pair->shapes[1];
    fem_vec3 apart = fem_sub(a->origin, b->origin);
    fem_vec3 travel = fem_scale(fem_sub(a->velocity, b->velocity), pair->step);
    double radius = a->half_size.x + b->half_size.x, time = 0;
    double closing = -fem_dot(apart, travel), square = fem_dot(travel, travel);
    double excess = fem_dot(apart, apart) - radius * radius;
    if (excess > 0 && closing > 0) {
        double root = closing * closing - square * excess;
        time = fem_min(root > 0 ? excess / (closing + sqrt(root)) : closing / square, 1);
    }
    apart = fem_add_scaled(apart, time, travel);
    double distance = fem_length(apart);
    if (distance - radius > pair->margin)
        return;
    sim_witness centre = sim_witness_at(fem_vec(0, 0, 0));
    fem_vec3 normal = distance > 0 ? fem_scale(apart, 1 / distance) : fem_vec(0, -1, 0);
    sim_pair_add(pair, 0, &centre, &centre, normal, time, 0);
}

static fem_vec3 nearest_in_box(const void *part, fem_vec3 point)
{
    const fem_vec3 *half = part;
    for (int k = 0; k < 3; k++)
        point.at[k] = fem_clamp(point.at[k], -half->at[k], half->at[k]);
    return point;
}

void sim_collide_sphere_box(sim_pair *pair)
{
    sweep s = sweep_of(pair);
    fem_vec3 half = pair->shapes[1]->half_size;
    double time = find_time(pair, &s, nearest_in_box, &half);
    if (time < 0)
        return;
    fem_vec3 centre = fem_add_scaled(s.start, time, s.travel);
    fem_vec3 point = nearest_in_box(&half, centre), normal = fem_unit(fem_sub(centre, point));
    if (fem_dot(normal, normal) == 0) { /* the centre is inside: out through the nearest face */
        int axis = 1;
        for (int k = 0; k < 3; k++)
            if (half.at[k] - fabs(centre.at[k]) < half.at[axis] - fabs(centre.at[axis]))
                axis = k;
        normal.at[axis] = centre.at[axis] < 0 ? -1 : 1;
        point.at[axis] = normal.at[axis] * half.at[axis];
    }
    sim_witness witness = sim_witness_at(point);
    add_contact(pair, &witness, normal, time, 0);
}

typedef struct {
    const sim_collider *collider;
    uint32_t triangle;
} mesh_part;

static fem_vec3 nearest_in_triangle(const void *part, fem_vec3 point)
{
    const mesh_part *p = part;
    return sim_face_point(p->collider, p->triangle,
                          sim_collider_nearest(p->collider, p->triangle, point));
}

static bool vertex_is_nearest(const sim_collider *c, uint32_t vertex, fem_vec3 direction)
{
    for (uint32_t i = c->rings.start[vertex]; i < c->rings.start[vertex + 1]; i++) {
        uint32_t h = c->rings.members[i];
        fem_vec3 edge = fem_sub(c->points[sim_collider_end(c, h)], c->points[vertex]);
        if (fem_dot(edge, direction) > MAX_SLOPE * c->facets[h / 3].lengths[h % 3])
            return false;
    }
    return true;
}

/* Identifies the vertex, edge or face on which the weights lie, and returns whether it is locally
 * closest along `direction`. Inner edges of a flat surface never are. */
static bool is_nearest(const mesh_part *part, fem_vec3 weights, fem_vec3 direction,
                       uint64_t *feature)
{
    const sim_collider *c = part->collider;
    *feature = sim_feature(SIM_FEATURE_POINT, part->triangle, 0);
    for (int k = 0; k < 3; k++)
        if (weights.at[k] == 1) {
            uint32_t vertex = c->triangles[part->triangle][k];
            *feature = sim_feature(SIM_FEATURE_VERTEX + 1, vertex, 0);
            return vertex_is_nearest(c, vertex, direction);
        }
    for (uint32_t k = 0; k < 3; k++)
        if (weights.at[(k + 2) % 3] == 0) {
            uint32_t h = 3 * part->triangle + k, twin = c->twins[h];
            *feature = sim_feature(SIM_FEATURE_EDGES, FEM_MIN(h, twin), 0);
            return twin == FEM_NONE ||
                   fem_dot(c->facets[twin / 3].edge_normals[twin % 3], direction) <= MAX_SLOPE;
        }
    return true;
}

typedef struct {
    double time;
    sim_witness witness;
    fem_vec3 direction; /* to the centre */
    uint64_t feature;
    bool nearest;
} sphere_hit;

static sphere_hit hit_at(const sweep *s, const mesh_part *part, double time)
{
    fem_vec3 centre = fem_add_scaled(s->start, time, s->travel);
    fem_vec3 weights = sim_collider_nearest(part->collider, part->triangle, centre);
    sphere_hit h = {.time = time,
                    .witness = sim_witness_on_face(part->collider, part->triangle, weights)};
    h.direction = fem_unit(fem_sub(centre, h.witness.point));
    if (fem_dot(h.direction, h.direction) == 0)
        h.direction = part->collider->facets[part->triangle].normal;
    h.nearest =
        fem_dot(h.direction, h.direction) > 0 && is_nearest(part, weights, h.direction, &h.feature);
    return h;
}

/* A contact at a point of a deforming surface that the sphere reaches only once the closest point
 * has moved away. If the sphere approaches it sideways the face's normal is used, or else a stiff
 * surface would act as if it had bumps. */
static void add_soft_contact(sim_pair *pair, const sweep *s, const sphere_hit *h, fem_vec3 normal)
{
    if (fem_dot(h->direction, normal) < SOFT_CONTACT_COSINE)
        return;
    fem_vec3 apart = fem_sub(s->start, h->witness.point);
    double miss = fem_length(fem_add_scaled(apart, h->time, s->travel)) - s->radius;
    double closing = -fem_dot(s->travel, normal);
    fem_vec3 slide = fem_add_scaled(s->travel, closing, normal);
    if (miss > -pair->slop / 2 || h->time * fem_length(slide) <= pair->slop) {
        /* A point near the sphere's pole is touched only through penetration, and would be a bump.
         * But a sphere that spans several faces rests on such points. */
        if (s->radius * (1 - fem_dot(h->direction, normal)) > pair->slop)
            add_contact(pair, &h->witness, h->direction, h->time, h->feature | 1);
        else if (s->radius > pair->shapes[1]->collider->edge_length)
            add_contact(pair, &h->witness, normal, h->time, h->feature | 1);

        return;
    }
    /* The gap is the normal travel to the impact, less that impact's overlap. */
    double gap = fem_max(closing, 0) * h->time + miss / fem_dot(h->direction, normal);
    add_contact(pair, &h->witness, normal, h->time, h->feature | 1)->contact.gap +=
        gap - (fem_dot(apart, normal) - s->radius);
}

/* An edge or a vertex is met through each of its triangles. */
static bool is_new(const sim_pair *pair, size_t first, uint64_t feature)
{
    for (size_t i = first; i < pair->work->candidates.count; i++)
        if (pair->work->candidates.items[i].contact.feature == feature)
            return false;
    return true;
}

/* A cheap bound from the triangle's plane and the planes through its edges. */
static bool is_beyond_margin(const sim_pair *pair, const sweep *s, const mesh_part *part,
                             double height)
{
    const sim_facet *facet = &part->collider->facets[part->triangle];
    fem_vec3 inside = sim_edge_distances(part->collider, part->triangle, s->start);
    double aside = 0, limit = s->radius + pair->margin;
    for (int k = 0; k < 3; k++)
        aside =
            fem_max(aside, -inside.at[k] - fem_max(fem_dot(facet->edge_normals[k], s->travel), 0));
    height = fem_max(height + fem_min(fem_dot(facet->normal, s->travel), 0), 0);
    return height * height + aside * aside > limit * limit;
}

/* This slice's candidates start at `first`. */
static void collide_triangle(sim_pair *pair, sweep s, const mesh_part *part, size_t first)
{
    const sim_collider *c = part->collider;
    fem_vec3 normal = c->facets[part->triangle].normal;
    if (c->moves) {
        fem_vec3 weights = sim_collider_nearest(c, part->triangle, s.start);
        s.travel = fem_sub(s.travel, sim_blend(c->moves, c->triangles[part->triangle], weights));
    }
    double height = sim_face_height(c, part->triangle, s.start);
    double rise = fem_dot(normal, s.travel), gap = height - s.radius;
    if (height + fem_max(rise, 0) < 0 || gap + fem_min(rise, 0) > pair->margin ||
        is_beyond_margin(pair, &s, part, height))
        return;
    double time = find_time(pair, &s, nearest_in_triangle, part);
    if (time < 0)
        return;
    sphere_hit h = hit_at(&s, part, time);
    double facing = fem_dot(h.direction, normal);
    if (facing < 0 || (height < 0 && facing > FACE_NORMAL_COSINE))
        return;
    /* A sphere that sinks slowly as it crosses a flat edge is closest to each face while over the
     * other. So the face is also tested at time 0, and when its plane is reached. */
    double others[2] = {0, gap > 0 && rise < 0 ? fem_min(-gap / rise, 1) : 0};
    for (int k = gap > pair->margin; k < 2 && !h.nearest; k++) {
        fem_vec3 inside =
            sim_edge_distances(c, part->triangle, fem_add_scaled(s.start, others[k], s.travel));
        if (!(fem_min(inside.x, fem_min(inside.y, inside.z)) >= -pair->slop))
            continue;
        sphere_hit other = hit_at(&s, part, others[k]);
        if (other.nearest && fem_dot(other.direction, normal) > FACE_NORMAL_COSINE)
            h = other;
    }
    if (h.nearest && is_new(pair, first, h.feature))
        add_contact(pair, &h.witness, h.direction, h.time, h.feature);
    else if (!h.nearest && c->moves && height > 0 && is_new(pair, first, h.feature | 1))
        add_soft_contact(pair, &s, &h, normal);
}

/* A sphere whose centre is inside the solid gets one contact, at the closest point. */
static void push_out(sim_pair *pair, const sweep *s)
{
    const sim_collider *c = pair->shapes[1]->collider;
    double depth = 0;
    uint32_t triangle = sim_collider_closest(c, s->start, s->radius, &depth, &pair->work->found);
    sim_witness witness =
        sim_witness_on_face(c, triangle, sim_collider_nearest(c, triangle, s->start));
    fem_vec3 normal = depth > pair->slop ? fem_unit(fem_sub(witness.point, s->start))
                                         : c->facets[triangle].normal;
    if (fem_dot(normal, normal) > 0)
        add_contact(pair, &witness, normal, 0, sim_feature(SIM_FEATURE_POINT, triangle, 0));
}

void sim_collide_sphere_mesh(sim_pair *pair)
{
    sweep s = sweep_of(pair);
    const sim_collider *c = pair->shapes[1]->collider;
    fem_indices *found = &pair->work->found;
    if (sim_collider_contains(c, s.start, found)) {
        if (pair->slice == 0)
            push_out(pair, &s);
        return;
    }
    double half = s.radius + pair->margin;
    sim_bvh_find(&c->tree, &(sim_sweep){s.start, sim_vec_all(half), s.travel}, found);
    size_t first = pair->work->candidates.count;
    for (size_t i = 0; i < found->count; i++)
        collide_triangle(pair, s, &(mesh_part){c, found->items[i]}, first);
}
