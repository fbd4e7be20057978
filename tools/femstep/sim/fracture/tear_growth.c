/* Roaming cracks. One starts at the node that is most overloaded, square to its major strain, and
 * each of its tips runs along the edges that keep nearest to its true line. It then unloads the
 * wall beside it, so the next keeps its distance and meets it at right angles (after Steinemann,
 * 2004, and Iben and O'Brien, 2009). */
#include "fracture/tear.h"

#include "base/random.h"

/* Nodes differ in strength by this share either way, and a tip strays by this much an edge [rad].
 */
static const double SCATTER = 0.08, WANDER = 0.16;

/* How much of the way a tip turns towards the strain's own direction, at each edge. */
static const double STEERING = 0.4;

/* Two principal strains are about as large above this ratio. */
static const double EVEN = 0.65;

/* An edge leads on if its cosine with the crack's heading is above this. */
static const double ONWARD = 0.2;

/* An edge that reaches a crack or a rim is preferred, by this share of the spacing. */
static const double JOINING = 0.6;

/* Once a blow has cracked a wall, the rest of it bears only this share. */
static const double WEAKENED = 0.35;

/* A crack unloads at least this many spacings. */
static const double LEAST_RELIEF = 2.5;

/* Two tips run side by side if the cosine between their headings is above this. */
static const double ABREAST = 0.5;

/* A lasting load frees no piece of fewer faces than this, or than this share of them all. */
enum { CRUMB_FACES = 12, CRUMB_SHARE = 50 };

/* The lips of a ductile tear stay stretched though they bear nothing. Within LEAST_RELIEF of one, a
 * new crack needs this many times the plastic part of the strain again. */
static const double LIP_RESERVE = 2;

typedef struct {
    sim_tear *rent;
    const sim_tear_graph *weave;
    const fem_tears *tears;
    const fem_vec3 *rest;
    sim_principal_strain *pulls;
    double *overloads; /* by node: its major strain over its limit, or 0 if no crack may start */
    double *bars;      /* by piece: the overload that starts a crack */
    size_t splits_left;

    fem_indices path; /* the nodes of the cracks that have yet to unload the wall */
    fem_vec3 *headings;

    /* For a walk outward from those. */
    fem_indices reached;
    uint32_t *sources; /* 1 + the nearest node of the path */
} runner;

typedef struct {
    uint32_t node;
    fem_vec3 heading;
    fem_vec3 point; /* where the crack would be if it were not bound to edges */
} tip;

static double noise(const runner *r, uint32_t node, uint64_t kind)
{
    fem_random random = {fem_mix(r->tears->seed + kind) +
                         r->weave->body->topology.node_origins[node]};
    return fem_random_between(&random, -1, 1);
}

static double limit_at(const runner *r, uint32_t node)
{
    return r->weave->nodes[node].limit * (1 + SCATTER * noise(r, node, 0));
}

static bool is_free(const runner *r, uint32_t node)
{
    return r->weave->nodes[node].role != SIM_TEAR_NODE_INNER || r->rent->cuts[node] > 0;
}

/* Whether opening a side would leave its face on a piece of fewer than `least` faces. */
static bool frees_crumb(const runner *r, uint32_t side, size_t least)
{
    const uint32_t *rings = r->weave->rings;
    uint32_t faces[CRUMB_FACES] = {side / 4};
    size_t count = 1;
    for (size_t next = 0; next < count; next++)
        for (uint32_t s = 4 * faces[next]; s < 4 * faces[next] + 4; s++) {
            bool known = s == side || r->rent->open[s] || rings[s] == s;
            for (size_t i = 0; i < count; i++)
                known |= faces[i] == rings[s] / 4;
            if (known)
                continue;
            if (count + 1 >= least || rings[s] / 4 == rings[side] / 4)
                return false;
            faces[count++] = rings[s] / 4;
        }
    return true;
}

static bool may_open(const runner *r, uint32_t node, uint32_t side)
{
    size_t least =
        r->pulls[node].sudden > 0 ? 0 : r->weave->body->topology.mesh.face_count / CRUMB_SHARE;
    least = FEM_MIN(least, (size_t)CRUMB_FACES);
    return isfinite(r->weave->limits[side]) && !r->rent->open[side] &&
           !frees_crumb(r, side, least) && !frees_crumb(r, r->weave->rings[side], least);
}

static fem_vec3 flatten(fem_vec3 vector, fem_vec3 normal)
{
    return fem_unit(fem_add_scaled(vector, -fem_dot(vector, normal), normal));
}

/* The side is FEM_NONE if there is no way on. */
static sim_spoke choose_edge(const runner *r, const tip *t)
{
    sim_spoke best = {FEM_NONE, 0};
    fem_vec3 across = fem_cross(r->weave->nodes[t->node].normal, t->heading);
    double least = HUGE_VAL;
    for (size_t i = 0; i < sim_spoke_count(r->weave, t->node); i++) {
        sim_spoke spoke = sim_spoke_at(r->weave, t->node, i);
        fem_vec3 edge = fem_sub(r->rest[spoke.end], r->rest[t->node]);
        double length = fem_length(edge), onward = fem_dot(edge, t->heading) / length;
        if (onward < ONWARD || !may_open(r, t->node, spoke.side))
            continue;
        double cost = fabs(fem_dot(across, fem_sub(r->rest[spoke.end], t->point))) +
                      length * ((1 - onward) / 4 - JOINING * is_free(r, spoke.end));
        if (cost < least) {
            least = cost;
            best = spoke;
        }
    }
    return best;
}

/* Square to the major strain, or to the minor one if that is nearer and about as large. */
static fem_vec3 steer(const runner *r, uint32_t node, fem_vec3 heading)
{
    const sim_principal_strain *pull = &r->pulls[node];
    fem_vec3 normal = r->weave->nodes[node].normal, goal = fem_cross(normal, pull->way);
    heading = flatten(heading, normal);
    bool even = pull->minor > EVEN * pull->major;
    if (fabs(fem_dot(goal, heading)) < (even ? sqrt(0.5) : 0))
        goal = pull->way;
    double pulled = pull->major > 0 ? STEERING * (fem_dot(goal, heading) < 0 ? -1 : 1) : 0;
    double stray = WANDER * r->weave->nodes[node].snap * noise(r, node, 1);
    heading = fem_add_scaled(heading, stray, fem_cross(normal, heading));
    return fem_unit(fem_add_scaled(fem_scale(heading, 1 - STEERING), pulled, goal));
}

static void pass(runner *r, const tip *t)
{
    FEM_PUSH(r->path, t->node);
    r->headings[t->node] = t->heading;
}

/* Returns whether the tip can go on from the edge's end. */
static bool advance(runner *r, tip *t, sim_spoke edge)
{
    bool ends = is_free(r, edge.end);
    sim_tear_set(r->rent, edge.side, true);
    pass(r, t);
    fem_vec3 across = fem_cross(r->weave->nodes[edge.end].normal, t->heading);
    double off = fem_dot(across, fem_sub(t->point, r->rest[edge.end]));
    double most = fem_distance(r->rest[edge.end], r->rest[t->node]);
    t->node = edge.end;
    t->point = fem_add_scaled(r->rest[edge.end], fem_clamp(off, -most, most), across);
    if (ends) {
        pass(r, t);
        return false;
    }
    r->rent->aims[t->node] = t->point;
    r->rent->aimed[t->node] = true;
    t->heading = steer(r, t->node, t->heading);
    return true;
}

static bool is_driven(const runner *r, const tip *t, size_t count)
{
    const sim_principal_strain *pull = &r->pulls[t->node];
    double strain = sim_strain_along(pull, fem_cross(r->weave->nodes[t->node].normal, t->heading));
    return fem_max(strain, pull->sudden) * sim_tear_drive(r->rent, t->node, count) >
           limit_at(r, t->node);
}

static void run_tip(runner *r, tip t, size_t count)
{
    while (r->tears->style == FEM_TEAR_LARGE || is_driven(r, &t, count++)) {
        sim_spoke edge = choose_edge(r, &t);
        if (edge.side == FEM_NONE || !advance(r, &t, edge))
            return;
    }
}

/* Within the wall a crack needs an edge each way to part a node; from a rim, one. */
static bool start_crack(runner *r, uint32_t node)
{
    fem_vec3 heading = fem_cross(r->weave->nodes[node].normal, r->pulls[node].way);
    tip tips[2] = {{node, heading, r->rest[node]}, {node, fem_scale(heading, -1), r->rest[node]}};
    sim_spoke edges[2] = {choose_edge(r, &tips[0]), choose_edge(r, &tips[1])};
    int ways = (edges[0].side != FEM_NONE) + (edges[1].side != FEM_NONE);
    if (ways < (is_free(r, node) ? 1 : 2))
        return false;
    bool running[2];
    for (int i = 0; i < 2; i++)
        running[i] = edges[i].side != FEM_NONE && advance(r, &tips[i], edges[i]);
    for (int i = 0; i < 2; i++)
        if (running[i])
            run_tip(r, tips[i], 1);
    return true;
}

/* Finds the nodes within `range` of the path, and which of its nodes each is nearest to. */
static void walk_out(runner *r, double range)
{
    for (size_t i = 0; i < r->reached.count; i++)
        r->sources[r->reached.items[i]] = 0;
    r->reached.count = 0;
    for (size_t i = 0; i < r->path.count; i++)
        if (!r->sources[r->path.items[i]]) {
            r->sources[r->path.items[i]] = r->path.items[i] + 1;
            FEM_PUSH(r->reached, r->path.items[i]);
        }
    for (size_t next = 0; next < r->reached.count; next++) {
        uint32_t node = r->reached.items[next], source = r->sources[node] - 1;
        for (size_t i = 0; i < sim_spoke_count(r->weave, node); i++) {
            uint32_t end = sim_spoke_at(r->weave, node, i).end, known = r->sources[end];
            double distance = fem_distance(r->rest[end], r->rest[source]);
            if (!(distance < (known ? fem_distance(r->rest[end], r->rest[known - 1]) : range)))
                continue;
            r->sources[end] = source + 1;
            if (!known)
                FEM_PUSH(r->reached, end);
        }
    }
}

static void unload(runner *r, uint32_t node, uint32_t source, double range)
{
    sim_principal_strain *pull = &r->pulls[node];
    double share = fem_distance(r->rest[node], r->rest[source]) / range;
    fem_vec3 normal = r->weave->nodes[node].normal, along = flatten(r->headings[source], normal);
    if (share >= 1 || fem_length(along) == 0)
        return;
    fem_vec3 across = fem_cross(normal, along);
    double shear =
        (pull->major - pull->minor) * fem_dot(pull->way, along) * fem_dot(pull->way, across);
    /* What a blow pulls along the crack is left. A lasting load has to find a new path first. */
    double left = pull->sudden > 0;
    sim_principal_strain_set(pull, normal, along, left * sim_strain_along(pull, along),
                             left * share * share * sim_strain_along(pull, across),
                             left * share * shear);
    if (r->overloads[node] > 0)
        r->overloads[node] = fem_max(pull->major / limit_at(r, node), 0);
}

/* Unloads the wall within `range` of the path, keeps new cracks away by the style, and ends it. */
static void settle(runner *r, double range)
{
    double spacing = r->tears->style == FEM_TEAR_FINE ? 0 : r->tears->spacing;
    walk_out(r, fem_max(range, spacing));
    for (size_t i = 0; i < r->reached.count; i++) {
        uint32_t node = r->reached.items[i], source = r->sources[node] - 1;
        if (range > 0)
            unload(r, node, source, range);
        if (fem_distance(r->rest[node], r->rest[source]) < spacing)
            r->overloads[node] = 0;
    }
    r->path.count = 0;
}

static double relief_of(const runner *r, uint32_t node)
{
    double overload =
        r->pulls[node].sudden > 0 ? r->pulls[node].major / r->weave->nodes[node].limit : 1;
    return fem_max(r->pulls[node].relief / fem_max(overload, WEAKENED),
                   LEAST_RELIEF * r->weave->spacing);
}

/* Counts the pieces that there would be, and sets how many more the style allows. */
static void count_splits(runner *r)
{
    const sim_body *body = r->weave->body;
    if (r->tears->style != FEM_TEAR_LARGE)
        return;
    uint32_t *sets = fem_sets_new(body->topology.mesh.face_count);
    for (uint32_t side = 0; side < 4 * body->topology.mesh.face_count; side++)
        if (!r->rent->open[side])
            fem_sets_join(sets, side / 4, r->weave->rings[side] / 4);
    size_t pieces = fem_sets_number(sets, body->topology.mesh.face_count);
    size_t most = r->rent->body->model->piece_count + r->tears->most_splits;
    r->splits_left = most - FEM_MIN(pieces, most);
    fem_free(sets);
}

/* Whether a crack that has just run, the same way and beside the tip, has taken its lasting load.
 */
static bool is_shielded(const runner *r, const tip *t)
{
    for (size_t i = 0; i < r->path.count && !(r->pulls[t->node].sudden > 0); i++) {
        uint32_t node = r->path.items[i];
        if (fem_distance(r->rest[node], r->rest[t->node]) < relief_of(r, t->node) &&
            fem_dot(r->headings[node], t->heading) > ABREAST)
            return true;
    }
    return false;
}

/* Cracks that are there already go first, and keep new ones away. */
static void run_old_tips(runner *r)
{
    double range = 0;
    size_t count = r->weave->body->topology.mesh.node_count;
    for (uint32_t n = 0; n < count && r->splits_left > 0; n++) {
        const sim_tear_node *node = &r->weave->nodes[n];
        if (node->role < SIM_TEAR_NODE_NOTCH || r->rent->cuts[n] > 0)
            continue;
        tip t = {n, steer(r, n, steer(r, n, fem_scale(node->behind, -1))), r->rest[n]};
        if (!is_driven(r, &t, 0) || is_shielded(r, &t))
            continue;
        /* However far a lasting load rose in the step, it reached this tip's limit first. */
        double *bar = &r->bars[r->weave->body->topology.node_pieces[n]];
        if (!(r->pulls[n].sudden > 0))
            *bar = fem_max(*bar, r->overloads[n] * sim_tear_drive(r->rent, n, 0));
        range = fem_max(range, relief_of(r, n));
        run_tip(r, t, 0);
        count_splits(r);
    }
    settle(r, range);
    for (uint32_t n = 0; n < count && r->tears->style != FEM_TEAR_FINE; n++)
        if (r->weave->nodes[n].torn || r->rent->cuts[n] > 0)
            FEM_PUSH(r->path, n);
    settle(r, 0);
}

static void spare_lips(runner *r)
{
    for (uint32_t n = 0; n < r->weave->body->topology.mesh.node_count; n++)
        if (r->weave->nodes[n].snap < 1 && (r->weave->nodes[n].torn || r->rent->cuts[n] > 0))
            FEM_PUSH(r->path, n);
    walk_out(r, LEAST_RELIEF * r->weave->spacing);
    for (size_t i = 0; i < r->reached.count; i++) {
        uint32_t node = r->reached.items[i];
        r->overloads[node] /= 1 + LIP_RESERVE * (1 - r->weave->nodes[node].snap);
    }
    r->path.count = 0;
}

static void start_cracks(runner *r)
{
    const sim_body *body = r->weave->body;
    while (r->splits_left > 0) {
        uint32_t worst = FEM_NONE;
        for (uint32_t n = 0; n < body->topology.mesh.node_count; n++)
            if (r->overloads[n] > r->bars[body->topology.node_pieces[n]] &&
                (worst == FEM_NONE || r->overloads[n] > r->overloads[worst]))
                worst = n;
        if (worst == FEM_NONE)
            break;
        r->overloads[worst] = 0;
        double range = relief_of(r, worst);
        if (!start_crack(r, worst))
            continue;
        settle(r, range);
        size_t left = r->splits_left;
        count_splits(r);
        bool spent = r->splits_left < left; /* the large style has freed a piece */
        if (r->pulls[worst].sudden > 0)
            r->bars[body->topology.node_pieces[worst]] = spent ? 1 : WEAKENED;
    }
}

void sim_tear_grow(sim_tear *rent, sim_principal_strain *pulls)
{
    const sim_body *body = rent->weave->body;
    size_t count = body->topology.mesh.node_count;
    runner r = {rent,
                rent->weave,
                &body->asset->tears,
                body->topology.mesh.nodes,
                pulls,
                FEM_NEW(double, count),
                FEM_NEW(double, body->topology.piece_count),
                SIZE_MAX,
                .headings = FEM_NEW(fem_vec3, count),
                .sources = FEM_NEW(uint32_t, count)};
    for (uint32_t n = 0; n < count; n++)
        r.overloads[n] = pulls[n].major > 0 ? pulls[n].major / limit_at(&r, n) : 0;
    for (size_t p = 0; p < body->topology.piece_count; p++)
        r.bars[p] = 1;
    count_splits(&r);
    run_old_tips(&r);
    spare_lips(&r);
    start_cracks(&r);
    fem_free(r.overloads);
    fem_free(r.bars);
    fem_free(r.path.items);
    fem_free(r.headings);
    fem_free(r.reached.items);
    fem_free(r.sources);
}
