/* A sphere against a sphere, a box or a mesh.
 *
 * The centre runs along a line in the other shape's frame. The contact with each convex part is
 * taken where the sphere first touches it or, if it never does, where it comes nearest. There the
 * normal is square to the way, so a near miss is not deflected. */
#include "collide/narrow_phase.h"

enum { MOST_ADVANCES = 12 };

/* A feature is the nearest of its neighbourhood if none beside it leans towards the centre by more
 * than this sine. */
static const double LEAN = 1e-4;
static const double SQUARE_ON = 0.999999; /* the cosine at which a direction is a face's normal */

/* A soft surface is pressed only where the sphere meets it within 64 degrees of its normal. */
static const double PRESSING_COSINE = 0.44;

typedef struct {
    fem_vec3 start, travel; /* of the centre */
    double radius;
} way;

/* The point of a convex part that is nearest to `point`. */
typedef fem_vec3 nearest_point(const void *part, fem_vec3 point);

static way way_of(const sim_pair *pair)
{
    fem_vec3 ends[2];
    for (int k = 0; k < 2; k++) {
        const sim_placing *frame = &pair->placings[1][k];
        ends[k] = fem_mat_apply_transposed(frame->rotation,
                                           fem_sub(pair->placings[0][k].origin, frame->origin));
    }
    return (way){ends[0], fem_sub(ends[1], ends[0]), pair->shapes[0]->half_size.x};
}

/* The time of the first touch or the nearest approach; negative if that is beyond reach. The
 * distance is convex in time, so Newton's steps never pass a touch. A touch is an overlap of one
 * slop: less is a graze, as on the way from one tile to the next. */
static inline double find_time(const sim_pair *pair, const way *w, nearest_point *nearest,
                               const void *part)
{
    double time = 0, early = 0, late = -1; /* it approaches at `early` and recedes at `late` */
    double gap = 0;
    for (int i = 0;; i++) {
        fem_vec3 centre = fem_add_scaled(w->start, time, w->travel);
        fem_vec3 apart = fem_sub(centre, nearest(part, centre));
        double distance = fem_length(apart);
        gap = distance - w->radius;
        if (gap <= -0.95 * pair->slop || i == MOST_ADVANCES)
            break;
        double closing = -fem_dot(apart, w->travel) / distance;
        if (gap -
                fem_max(closing * (1 - time), -closing * (late < 0 && i == 0 ? 0 : time - early)) >
            pair->reach)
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
        /* The moment of passing the nearest point, unless that leaves the bracket. */
        time += closing * distance / fem_dot(w->travel, w->travel);
        if (!(time > early && time < late))
            time = (early + late) / 2;
    }
    return gap <= pair->reach ? time : -1;
}

static sim_candidate *propose(const sim_pair *pair, const sim_site *site, fem_vec3 normal,
                              double time, uint64_t feature)
{
    sim_site centre = sim_site_at(fem_vec(0, 0, 0));
    return sim_pair_propose(pair, 0, &centre, site, sim_pair_direction(pair, 1, normal, time), time,
                            feature);
}

void sim_collide_spheres(const sim_pair *pair)
{
    const sim_shape *a = pair->shapes[0], *b = pair->shapes[1];
    fem_vec3 apart = fem_sub(a->origin, b->origin);
    fem_vec3 travel = fem_scale(fem_sub(a->velocity, b->velocity), pair->step);
    double radius = a->half_size.x + b->half_size.x, time = 0;
    double approach = -fem_dot(apart, travel), square = fem_dot(travel, travel);
    double excess = fem_dot(apart, apart) - radius * radius;
    if (excess > 0 && approach > 0) {
        double root = approach * approach - square * excess;
        time = fem_min(root > 0 ? excess / (approach + sqrt(root)) : approach / square, 1);
    }
    apart = fem_add_scaled(apart, time, travel);
    double distance = fem_length(apart);
    if (distance - radius > pair->reach)
        return;
    sim_site centre = sim_site_at(fem_vec(0, 0, 0));
    fem_vec3 normal = distance > 0 ? fem_scale(apart, 1 / distance) : fem_vec(0, -1, 0);
    sim_pair_propose(pair, 0, &centre, &centre, normal, time, 0);
}

static fem_vec3 nearest_in_box(const void *part, fem_vec3 point)
{
    const fem_vec3 *half = part;
    for (int k = 0; k < 3; k++)
        point.at[k] = fem_clamp(point.at[k], -half->at[k], half->at[k]);
    return point;
}

void sim_collide_sphere_box(const sim_pair *pair)
{
    way w = way_of(pair);
    fem_vec3 half = pair->shapes[1]->half_size;
    double time = find_time(pair, &w, nearest_in_box, &half);
    if (time < 0)
        return;
    fem_vec3 centre = fem_add_scaled(w.start, time, w.travel);
    fem_vec3 point = nearest_in_box(&half, centre), normal = fem_unit(fem_sub(centre, point));
    if (fem_dot(normal, normal) == 0) { /* the centre is inside: out through the nearest face */
        int axis = 1;
        for (int k = 0; k < 3; k++)
            if (half.at[k] - fabs(centre.at[k]) < half.at[axis] - fabs(centre.at[axis]))
                axis = k;
        normal.at[axis] = centre.at[axis] < 0 ? -1 : 1;
        point.at[axis] = normal.at[axis] * half.at[axis];
    }
    sim_site site = sim_site_at(point);
    propose(pair, &site, normal, time, 0);
}

typedef struct {
    const sim_collider *collider;
    uint32_t triangle;
} mesh_part;

static fem_vec3 nearest_in_triangle(const void *part, fem_vec3 point)
{
    const mesh_part *p = part;
    return sim_blend(p->collider->points, p->collider->triangles[p->triangle],
                     sim_collider_nearest(p->collider, p->triangle, point));
}

static bool vertex_is_nearest(const sim_collider *c, uint32_t vertex, fem_vec3 direction)
{
    for (uint32_t i = c->rings.start[vertex]; i < c->rings.start[vertex + 1]; i++) {
        uint32_t h = c->rings.members[i];
        fem_vec3 edge = fem_sub(c->points[sim_collider_end(c, h)], c->points[vertex]);
        if (fem_dot(edge, direction) > LEAN * c->facets[h / 3].lengths[h % 3])
            return false;
    }
    return true;
}

/* Names the vertex, edge or face on which the weights lie, and tells whether it is nearer along
 * `direction` than all that is round it. Inner edges of a flat surface never are. */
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
                   fem_dot(c->facets[twin / 3].wings[twin % 3], direction) <= LEAN;
        }
    return true;
}

typedef struct {
    double time;
    sim_site site;
    fem_vec3 direction; /* to the centre */
    uint64_t feature;
    bool nearest;
} meeting;

static meeting meeting_at(const way *w, const mesh_part *part, double time)
{
    fem_vec3 centre = fem_add_scaled(w->start, time, w->travel);
    fem_vec3 weights = sim_collider_nearest(part->collider, part->triangle, centre);
    meeting m = {.time = time, .site = sim_site_on_face(part->collider, part->triangle, weights)};
    m.direction = fem_unit(fem_sub(centre, m.site.point));
    if (fem_dot(m.direction, m.direction) == 0)
        m.direction = part->collider->facets[part->triangle].normal;
    m.nearest =
        fem_dot(m.direction, m.direction) > 0 && is_nearest(part, weights, m.direction, &m.feature);
    return m;
}

/* A point of a soft surface that the sphere will reach once the nearest has given way. If the
 * sphere comes at it sideways it is pressed along its face's normal, or else a stiff surface, which
 * will not give way, would seem to have bumps. */
static void press(const sim_pair *pair, const way *w, const meeting *m, fem_vec3 normal)
{
    if (fem_dot(m->direction, normal) < PRESSING_COSINE)
        return;
    fem_vec3 apart = fem_sub(w->start, m->site.point);
    double miss = fem_length(fem_add_scaled(apart, m->time, w->travel)) - w->radius;
    double closing = -fem_dot(w->travel, normal);
    fem_vec3 slide = fem_add_scaled(w->travel, closing, normal);
    if (miss > -pair->slop / 2 || m->time * fem_length(slide) <= pair->slop) {
        /* So is a point under the pole, which is touched only because the sphere has sunk a little.
         */
        bool polar = w->radius * (1 - fem_dot(m->direction, normal)) <= pair->slop;
        propose(pair, &m->site, polar ? normal : m->direction, m->time, m->feature | 1);
        return;
    }
    /* The gap is the way to the touch, less the slop by which that is an overlap. */
    double gap = fem_max(closing, 0) * m->time + miss / fem_dot(m->direction, normal);
    propose(pair, &m->site, normal, m->time, m->feature | 1)->touch.gap +=
        gap - (fem_dot(apart, normal) - w->radius);
}

/* An edge or a vertex is met through each of its triangles. */
static bool is_new(const sim_pair *pair, size_t first, uint64_t feature)
{
    for (size_t i = first; i < pair->work->candidates.count; i++)
        if (pair->work->candidates.items[i].touch.feature == feature)
            return false;
    return true;
}

static bool is_over(const sim_pair *pair, const mesh_part *part, fem_vec3 point)
{
    fem_vec3 insides = sim_collider_insides(part->collider, part->triangle, point);
    return fem_min(insides.x, fem_min(insides.y, insides.z)) >= -pair->slop;
}

/* A cheap bound from the triangle's plane and the planes through its edges. */
static bool is_out_of_reach(const sim_pair *pair, const way *w, const mesh_part *part,
                            double height)
{
    const sim_collider *c = part->collider;
    const sim_triangle_frame *facet = &c->facets[part->triangle];
    double aside = 0, limit = w->radius + pair->reach;
    for (int k = 0; k < 3; k++) {
        double inside =
            fem_dot(facet->wings[k], fem_sub(w->start, c->points[c->triangles[part->triangle][k]]));
        aside = fem_max(aside, -inside - fem_max(fem_dot(facet->wings[k], w->travel), 0));
    }
    height = fem_max(height + fem_min(fem_dot(facet->normal, w->travel), 0), 0);
    return height * height + aside * aside > limit * limit;
}

/* This slice's candidates start at `first`. */
static void collide_triangle(const sim_pair *pair, way w, const mesh_part *part, size_t first)
{
    const sim_collider *c = part->collider;
    const uint32_t *corners = c->triangles[part->triangle];
    fem_vec3 normal = c->facets[part->triangle].normal;
    if (c->moves) {
        fem_vec3 weights = sim_collider_nearest(c, part->triangle, w.start);
        w.travel = fem_sub(w.travel, sim_blend(c->moves, corners, weights));
    }
    double height = fem_dot(normal, fem_sub(w.start, c->points[corners[0]]));
    double rise = fem_dot(normal, w.travel), gap = height - w.radius;
    if (height + fem_max(rise, 0) < 0 || gap + fem_min(rise, 0) > pair->reach)
        return;
    if (is_out_of_reach(pair, &w, part, height))
        return;
    double time = find_time(pair, &w, nearest_in_triangle, part);
    if (time < 0)
        return;
    meeting m = meeting_at(&w, part, time);
    double facing = fem_dot(m.direction, normal);
    if (facing < 0 || (height < 0 && facing > SQUARE_ON))
        return;
    /* Sinking slowly as it crosses a flat edge, the sphere is nearest to each of the two faces
     * while it is over the other. So the face is also tried now, and where its plane is met. */
    double others[2] = {0, gap > 0 && rise < 0 ? fem_min(-gap / rise, 1) : 0};
    for (int k = gap > pair->reach; k < 2 && !m.nearest; k++) {
        if (!is_over(pair, part, fem_add_scaled(w.start, others[k], w.travel)))
            continue;
        meeting other = meeting_at(&w, part, others[k]);
        if (other.nearest && fem_dot(other.direction, normal) > SQUARE_ON)
            m = other;
    }
    if (m.nearest && is_new(pair, first, m.feature))
        propose(pair, &m.site, m.direction, m.time, m.feature);
    else if (!m.nearest && c->moves && height > 0 && is_new(pair, first, m.feature | 1))
        press(pair, &w, &m, normal);
}

/* With its centre in the solid, a sphere leaves by the nearest way alone. */
static void push_out(const sim_pair *pair, const way *w)
{
    const sim_collider *c = pair->shapes[1]->collider;
    double depth = 0;
    uint32_t triangle = sim_collider_closest(c, w->start, w->radius, &depth, &pair->work->found);
    sim_site site = sim_site_on_face(c, triangle, sim_collider_nearest(c, triangle, w->start));
    fem_vec3 normal =
        depth > pair->slop ? fem_unit(fem_sub(site.point, w->start)) : c->facets[triangle].normal;
    if (fem_dot(normal, normal) > 0)
        propose(pair, &site, normal, 0, sim_feature(SIM_FEATURE_POINT, triangle, 0));
}

void sim_collide_sphere_mesh(const sim_pair *pair)
{
    way w = way_of(pair);
    const sim_collider *c = pair->shapes[1]->collider;
    fem_indices *found = &pair->work->found;
    if (sim_collider_holds(c, w.start, found)) {
        if (pair->slice == 0)
            push_out(pair, &w);
        return;
    }
    double half = w.radius + pair->reach;
    sim_bvh_find(&c->tree, &(sim_sweep){w.start, fem_vec(half, half, half), w.travel}, found);
    size_t first = pair->work->candidates.count;
    for (size_t i = 0; i < found->count; i++)
        collide_triangle(pair, w, &(mesh_part){c, found->items[i]}, first);
}
