/* Manifold reduction: of a pair's candidates, those that contradict a shallower contact are
 * dropped, and then those that are redundant. */
#include "collide/narrow_phase.h"

/* Cosines between normals: of one manifold; of one direction of separation; of opposite sides. */
static const double SAME_MANIFOLD = 0.97, SAME_DIRECTION = 0.7, OPPOSITE = -0.5;

/* A shallower contact overrules one that is within this many times its depth. */
static const double OVERRULED_DEPTHS = 3;

/* A depth within the margin is not measured again, nor on a deforming shape one within this share
 * of the smaller shape's size. */
static const double CERTAIN_SHARE = 0.005;

/* At one vertex of a deforming surface: the most contacts kept, and the spacing of those that are
 * not the vertex's own, as a fraction of the edge length or of the smaller shape's size. A shape
 * much smaller than the edge length has all its contacts at one vertex. */
enum { MAX_PER_VERTEX = 4, MAX_PER_COARSE_VERTEX = 12 };
static const double APART_SPACING = 0.35, APART_SIZE = 0.1;

static int compare_keys(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

void sim_sort_keys(uint64_t *keys, size_t count)
{
    if (count > 64) {
        fem_sort(keys, count, sizeof *keys, compare_keys);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        uint64_t key = keys[i];
        size_t at = i;
        for (; at > 0 && keys[at - 1] > key; at--)
            keys[at] = keys[at - 1];
        keys[at] = key;
    }
}

/* Whether the two lie in a concavity of either shape, where both are needed. */
static bool share_concavity(const sim_candidate *a, const sim_candidate *b, double slop)
{
    for (int side = 0; side < 2; side++) {
        fem_vec3 apart = fem_scale(fem_sub(b->centroids[side], a->centroids[side]), side ? 1 : -1);
        if (fem_dot(a->contact.normal, apart) > slop && fem_dot(b->contact.normal, apart) < -slop)
            return true;
    }
    return false;
}

static bool overrules(const sim_pair *pair, const sim_candidate *shallow, const sim_candidate *deep)
{
    double cosine = fem_dot(shallow->contact.normal, deep->contact.normal);
    if (cosine > SAME_DIRECTION || (cosine > OPPOSITE && shallow->contact.gap > pair->slop))
        return false;
    double range = pair->slop - OVERRULED_DEPTHS * deep->contact.gap;
    /* In self-collision the sides have no order, so distant opposed normals do not conflict. */
    bool anywhere = cosine <= OPPOSITE && !pair->self;
    return (anywhere ||
            fem_distance(shallow->contact.sides[0].point, deep->contact.sides[0].point) < range) &&
           (deep->doubtful || !share_concavity(shallow, deep, pair->slop));
}

/* Whether nothing penetrates, or all the normals agree. */
static bool is_consistent(const sim_pair *pair)
{
    const sim_candidates *list = &pair->work->candidates;
    bool overlaps = false, differ = false;
    for (size_t i = 0; i < list->count; i++) {
        overlaps |= list->items[i].contact.gap < -pair->slop;
        differ |= fem_dot(list->items[i].contact.normal, list->items[0].contact.normal) < 0.93;
    }
    return !overlaps || !differ;
}

static void drop_contradictions(sim_pair *pair)
{
    sim_pair_workspace *work = pair->work;
    sim_candidate *items = work->candidates.items;
    work->keys.count = work->order.count = 0;
    for (uint32_t i = 0; i < work->candidates.count; i++)
        if (items[i].contact.gap <= pair->margin) {
            double steps = fem_min((pair->margin - items[i].contact.gap) / (0.1 * pair->slop), 4e9);
            FEM_PUSH(work->keys, (uint64_t)steps << 32 | i);
        }
    sim_sort_keys(work->keys.items, work->keys.count);
    for (size_t i = 0; i < work->keys.count; i++) {
        sim_candidate *c = &items[(uint32_t)work->keys.items[i]];
        for (size_t j = 0; j < work->order.count && c->contact.gap < -pair->slop && !c->dropped;
             j++)
            c->dropped = overrules(pair, &items[work->order.items[j]], c);
        if (!c->dropped && c->exact)
            FEM_PUSH(work->order, (uint32_t)work->keys.items[i]);
    }
}

/* The candidates with about one normal, by index. */
typedef struct {
    sim_candidate *items;
    const uint32_t *indices;
    size_t count;
    double slop;
} manifold;

/* The candidate with at most `gap` that is furthest along `direction` from `from`, or just furthest
 * from it if the direction is zero. Near ties go to the earlier, so noise changes nothing. */
static sim_candidate *outermost(manifold *p, double gap, fem_vec3 from, fem_vec3 direction,
                                double min)
{
    sim_candidate *best = NULL;
    bool any = fem_dot(direction, direction) == 0;
    for (size_t i = 0; i < p->count; i++) {
        sim_candidate *c = &p->items[p->indices[i]];
        if (c->distance > gap)
            continue;
        fem_vec3 apart = fem_sub(c->contact.sides[0].point, from);
        double score = any ? fem_length(apart) : fem_dot(apart, direction);
        if (score > min + 2 * p->slop) {
            min = score;
            best = c;
        }
    }
    return best;
}

/* Keeps up to four candidates with at most `gap` that span about the largest area. */
static void keep_corners(manifold *p, double gap)
{
    const sim_contact_point *start = &p->items[p->indices[0]].contact;
    fem_vec3 none = fem_vec(0, 0, 0);
    sim_candidate *first = outermost(p, gap, start->sides[0].point, none, -HUGE_VAL);
    if (!first)
        return;
    first->dropped = false;
    fem_vec3 from = first->contact.sides[0].point;
    sim_candidate *second = outermost(p, gap, from, none, 0);
    if (!second)
        return;
    second->dropped = false;
    fem_vec3 across =
        fem_unit(fem_cross(start->normal, fem_sub(second->contact.sides[0].point, from)));
    for (int sign = -1; sign <= 1 && fem_dot(across, across) > 0; sign += 2) {
        sim_candidate *third = outermost(p, gap, from, fem_scale(across, sign), 0);
        if (third)
            third->dropped = false;
    }
}

/* Keeps the candidate with the smallest gap at `time`, unless a kept one has about as little. */
static void keep_lowest(const sim_pair *pair, manifold *p, double time)
{
    sim_candidate *lowest = NULL;
    double min = HUGE_VAL, min_kept = HUGE_VAL;
    for (size_t i = 0; i < p->count; i++) {
        sim_candidate *c = &p->items[p->indices[i]];
        double gap = c->distance;
        if (time > 0)
            gap = c->contact.gap + fem_dot(c->contact.normal, sim_pair_travel(pair, &c->contact));
        if (gap < min) {
            min = gap;
            lowest = c;
        }
        if (!c->dropped)
            min_kept = fem_min(min_kept, gap);
    }
    if (lowest && min < min_kept - pair->slop / 4)
        lowest->dropped = false;
}

/* The touching region's corners carry the load; the whole manifold's prevent tilting. */
static void reduce_manifold(const sim_pair *pair, manifold *p)
{
    double min = HUGE_VAL, max = -HUGE_VAL;
    for (size_t i = 0; i < p->count; i++) {
        min = fem_min(min, p->items[p->indices[i]].distance);
        max = fem_max(max, p->items[p->indices[i]].distance);
    }
    double touching = fem_max(min, 0) + p->slop;
    keep_corners(p, touching);
    if (max > touching)
        keep_corners(p, HUGE_VAL);
    keep_lowest(pair, p, 0);
    keep_lowest(pair, p, 1);
}

static void reduce_rigid(sim_pair *pair)
{
    sim_pair_workspace *work = pair->work;
    sim_candidate *items = work->candidates.items;
    fem_indices *left = &work->marks;
    left->count = 0;
    for (uint32_t i = 0; i < work->candidates.count; i++)
        if (!items[i].dropped)
            FEM_PUSH(*left, i);
    while (left->count > 1) {
        fem_vec3 normal = items[left->items[0]].contact.normal;
        size_t pending = work->order.count = 0;
        for (size_t i = 0; i < left->count; i++) {
            uint32_t index = left->items[i];
            if (i == 0 || fem_dot(items[index].contact.normal, normal) > SAME_MANIFOLD) {
                items[index].dropped = true;
                FEM_PUSH(work->order, index);
            } else {
                left->items[pending++] = index;
            }
        }
        left->count = pending;
        reduce_manifold(pair, &(manifold){items, work->order.items, work->order.count, pair->slop});
    }
}

static uint32_t nearest_vertex(const sim_point_side *side)
{
    int k = side->weights[1] > side->weights[0];
    return side->vertices[side->weights[2] > side->weights[k] ? 2 : k];
}

static bool repeats(const sim_pair *pair, const sim_candidate *kept, const sim_candidate *c,
                    int lead, double apart)
{
    return fabs(fem_dot(kept->contact.normal, c->contact.normal)) > SAME_MANIFOLD &&
           c->distance > kept->distance - pair->slop &&
           fem_distance(kept->contact.sides[lead].point, c->contact.sides[lead].point) < apart;
}

/* Groups the candidates by the nearest vertex of the finer deforming side. In self-collision, the
 * lower of two facing vertices takes the contacts of both. */
static void sort_by_vertex(sim_pair *pair, int lead)
{
    sim_pair_workspace *work = pair->work;
    work->keys.count = 0;
    for (uint32_t i = 0; i < work->candidates.count; i++) {
        const sim_contact_point *contact = &work->candidates.items[i].contact;
        uint32_t vertex = nearest_vertex(&contact->sides[lead]);
        if (pair->self)
            vertex = FEM_MIN(vertex, nearest_vertex(&contact->sides[!lead]));
        if (!work->candidates.items[i].dropped)
            FEM_PUSH(work->keys, (uint64_t)vertex << 32 | i);
    }
    sim_sort_keys(work->keys.items, work->keys.count);
}

static double priority(const sim_pair *pair, const sim_candidate *c, int lead)
{
    const sim_contact_point *contact = &c->contact;
    bool own = contact->sides[lead].weights[0] == 1 && contact->feature >> 62 != SIM_FEATURE_EDGES;
    /* The vertex's own contacts come first, then the others by gap, rounded to two slops. */
    return own ? HUGE_VAL : -round(c->distance / (2 * pair->slop));
}

static void reduce_round_vertex(sim_pair *pair, const uint64_t *keys, size_t count, int lead,
                                double apart)
{
    sim_candidate *items = pair->work->candidates.items;
    const sim_candidate *kept[MAX_PER_COARSE_VERTEX];
    int limit = apart < APART_SIZE * pair->size ? MAX_PER_VERTEX : MAX_PER_COARSE_VERTEX;
    for (size_t i = 0; i < count; i++)
        items[(uint32_t)keys[i]].dropped = true;
    for (int kept_count = 0; kept_count < limit; kept_count++) {
        sim_candidate *best = NULL;
        double max = -HUGE_VAL;
        for (size_t i = 0; i < count; i++) {
            sim_candidate *c = &items[(uint32_t)keys[i]];
            bool needed = c->dropped;
            for (int k = 0; k < kept_count && needed; k++)
                needed = !repeats(pair, kept[k], c, lead, apart);
            if (needed && priority(pair, c, lead) > max) {
                max = priority(pair, c, lead);
                best = c;
            }
        }
        if (!best)
            return;
        best->dropped = false;
        kept[kept_count] = best;
    }
}

static void reduce_soft(sim_pair *pair)
{
    const sim_shape *a = pair->shapes[0], *b = pair->shapes[1];
    int lead = !a->vertices || (b->vertices && b->collider->edge_length < a->collider->edge_length);
    double apart =
        fem_min(APART_SPACING * pair->shapes[lead]->collider->edge_length, APART_SIZE * pair->size);
    sort_by_vertex(pair, lead);
    const uint64_t *keys = pair->work->keys.items;
    for (size_t first = 0, end = 0; first < pair->work->keys.count; first = end) {
        while (end < pair->work->keys.count && keys[end] >> 32 == keys[first] >> 32)
            end++;
        if (end - first > 1)
            reduce_round_vertex(pair, keys + first, end - first, lead, apart);
    }
}

/* For speculative contacts, gaps along different normals do not tell which closes first. */
static void measure_distances(sim_pair *pair)
{
    for (size_t i = 0; i < pair->work->candidates.count; i++) {
        sim_candidate *c = &pair->work->candidates.items[i];
        /* Features that meet only later do not overlap now, wherever their plane then lies. */
        if (c->time > 0 && c->contact.gap < -pair->slop)
            c->contact.gap =
                c->time *
                fem_max(-fem_dot(sim_pair_travel(pair, &c->contact), c->contact.normal), 0);
        c->distance = c->contact.gap;
        if (c->contact.gap <= pair->margin || c->time == 0)
            continue;
        fem_vec3 travel = sim_pair_travel(pair, &c->contact);
        c->distance += c->time * (fem_length(travel) + fem_dot(travel, c->contact.normal));
    }
}

double sim_pair_certain_depth(const sim_pair *pair)
{
    return pair->shapes[0]->vertices || pair->shapes[1]->vertices
               ? fem_min(pair->margin, CERTAIN_SHARE * pair->size + 2 * pair->slop)
               : pair->margin;
}

static bool is_in_both(const sim_pair *pair, fem_vec3 point)
{
    const sim_shape *shape = pair->shapes[0];
    fem_indices *scratch = &pair->work->found;
    if (!pair->self)
        return sim_shape_covers(shape, point, sim_pair_certain_depth(pair), scratch) &&
               sim_shape_covers(pair->shapes[1], point, sim_pair_certain_depth(pair), scratch);
    point = fem_mat_apply_transposed(shape->rotation, fem_sub(point, shape->origin));
    return sim_collider_winding(shape->collider, point, scratch) > 1;
}

/* Between shapes that are not convex, the line between the two points of a deep contact may run
 * mostly through air, or through one shape alone. Its depth is only the part that lies in both. */
static double true_depth(const sim_pair *pair, const sim_contact_point *contact)
{
    enum { SAMPLES = 8 };
    fem_vec3 from = contact->sides[0].point, span = fem_sub(contact->sides[1].point, from);
    int inside = 0;
    for (int i = 0; i < SAMPLES; i++)
        inside += is_in_both(pair, fem_add_scaled(from, (i + 0.5) / SAMPLES, span));
    return -contact->gap * inside / SAMPLES;
}

void sim_manifold_reduce(sim_pair *pair, sim_contact_points *contacts)
{
    const sim_shape *a = pair->shapes[0], *b = pair->shapes[1];
    const sim_candidates *list = &pair->work->candidates;
    bool meshes = a->kind != SIM_SHAPE_SPHERE && b->kind == SIM_SHAPE_MESH;
    if (meshes && !pair->thin && !is_consistent(pair))
        drop_contradictions(pair);
    measure_distances(pair);
    if (a->vertices || b->vertices) {
        if (b->kind != SIM_SHAPE_FLOOR && !pair->thin)
            reduce_soft(pair);
    } else if (list->count > (b->kind == SIM_SHAPE_MESH ? 1U : 4U)) {
        reduce_rigid(pair);
    }

    double certain = sim_pair_certain_depth(pair);
    FEM_RESERVE(*contacts, contacts->count + list->count);
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].dropped)
            continue;
        sim_contact_point *contact = &contacts->items[contacts->count++];
        *contact = list->items[i].contact;
        if (meshes && !pair->thin && contact->gap < -certain && !list->items[i].measured &&
            !a->collider->sheet && !b->collider->sheet &&
            !(a->collider->convex && b->collider->convex))
            contact->gap = -fem_max(true_depth(pair, contact), certain);
        for (int side = 0; side < 2; side++) {
            uint32_t *vertices = contact->sides[side].vertices;
            for (int k = 0; k < 3 && pair->shapes[side]->vertices; k++)
                vertices[k] = pair->shapes[side]->collider->sources[vertices[k]];
        }
    }
}
