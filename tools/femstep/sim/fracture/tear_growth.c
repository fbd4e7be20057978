/* Roaming cracks. One starts at the most overloaded node, perpendicular to its major strain, and
 * each tip follows the edges nearest to its ideal path. The crack then unloads the wall beside it,
 * so the next keeps its distance and meets it at right angles (after Steinemann, 2004, and Iben and
 * O'Brien, 2009). */
#include "fracture/tear.h"

#include "base/random.h"

/* Amplitudes of noise: relative, in the nodes' strength; and in a tip's heading per edge [rad]. */
static const double SCATTER = 0.08, WANDER = 0.16;

/* The weight of the strain's direction in a tip's new heading, at each edge. */
static const double STEERING = 0.4;

/* The strain counts as isotropic if minor / major exceeds this. */
static const double ISOTROPIC = 0.65;

/* The minimum cosine between a crack's heading and its next edge. */
static const double MIN_FORWARD = 0.2;

/* An edge that reaches a crack or a rim costs less, by this fraction of its length. */
static const double JOIN_BONUS = 0.6;

/* Once an impact has cracked a wall, its strength falls to this fraction. */
static const double WEAKENED = 0.35;

/* A crack unloads at least this many spacings. */
static const double MIN_RELIEF = 2.5;

/* Two tips are parallel if the cosine between their headings is above this. */
static const double PARALLEL = 0.5;

/* A sustained load frees no piece of fewer than min(SLIVER_FACES, all / SLIVER_DIVISOR) faces. */
enum { SLIVER_FACES = 12, SLIVER_DIVISOR = 50 };

/* The flanks of a ductile tear keep their plastic strain but bear no load. Within MIN_RELIEF of
 * one, the limit of a new crack rises by this multiple of its plastic part. */
static const double FLANK_RESERVE = 2;

typedef struct {
    sim_tear *tear;
    const sim_tear_graph *graph;
    const fem_tears *tears;
    const fem_vec3 *rest;
    sim_strain *strains;
    double *overloads;  /* by node: its major strain over its limit, or 0 if no crack may start */
    double *thresholds; /* by piece: the overload that starts a crack */
    size_t splits_left;

    fem_indices path; /* the nodes of the cracks that have yet to unload the wall */
    fem_vec3 *headings;

    /* For a walk outward from those. */
    fem_indices reached;
    uint32_t *sources; /* 1 + the nearest node of the path */
} growth;

typedef struct {
    uint32_t node;
    fem_vec3 heading;
    fem_vec3 point; /* where the crack would be if it were not bound to edges */
} tip;

static double noise(const growth *g, uint32_t node, uint64_t kind)
{
    fem_random random = {fem_mix(g->tears->seed + kind) +
                         g->graph->body->topology.node_origins[node]};
    return fem_random_between(&random, -1, 1);
}

static double limit_at(const growth *g, uint32_t node)
{
    return g->graph->nodes[node].limit * (1 + SCATTER * noise(g, node, 0));
}

static bool is_on_boundary(const growth *g, uint32_t node)
{
    return g->graph->nodes[node].role != SIM_TEAR_NODE_INNER || g->tear->cuts[node] > 0;
}

/* Whether opening a side would leave its face on a piece of fewer than `min` faces. */
static bool frees_sliver(const growth *g, uint32_t side, size_t min)
{
    const uint32_t *rings = g->graph->rings;
    uint32_t faces[SLIVER_FACES] = {side / 4};
    size_t count = 1;
    for (size_t next = 0; next < count; next++)
        for (uint32_t s = 4 * faces[next]; s < 4 * faces[next] + 4; s++) {
            bool known = s == side || g->tear->open[s] || rings[s] == s;
            for (size_t i = 0; i < count; i++)
                known |= faces[i] == rings[s] / 4;
            if (known)
                continue;
            if (count + 1 >= min || rings[s] / 4 == rings[side] / 4)
                return false;
            faces[count++] = rings[s] / 4;
        }
    return true;
}

static bool may_open(const growth *g, uint32_t node, uint32_t side)
{
    size_t min =
        g->strains[node].impact_strain > 0 ? 0 : g->graph->mesh->face_count / SLIVER_DIVISOR;
    min = FEM_MIN(min, (size_t)SLIVER_FACES);
    return isfinite(g->graph->limits[side]) && !g->tear->open[side] &&
           !frees_sliver(g, side, min) && !frees_sliver(g, g->graph->rings[side], min);
}

static fem_vec3 project_on_plane(fem_vec3 vector, fem_vec3 normal)
{
    return fem_unit(fem_add_scaled(vector, -fem_dot(vector, normal), normal));
}

/* The side is FEM_NONE if there is no way on. */
static sim_spoke choose_edge(const growth *g, const tip *t)
{
    sim_spoke best = {FEM_NONE, 0};
    fem_vec3 across = fem_cross(g->graph->nodes[t->node].normal, t->heading);
    double min = HUGE_VAL;
    for (size_t i = 0; i < sim_spoke_count(g->graph, t->node); i++) {
        sim_spoke spoke = sim_spoke_at(g->graph, t->node, i);
        fem_vec3 edge = fem_sub(g->rest[spoke.end], g->rest[t->node]);
        double length = fem_length(edge), forward = fem_dot(edge, t->heading) / length;
        if (forward < MIN_FORWARD || !may_open(g, t->node, spoke.side))
            continue;
        double cost = fabs(fem_dot(across, fem_sub(g->rest[spoke.end], t->point))) +
                      length * ((1 - forward) / 4 - JOIN_BONUS * is_on_boundary(g, spoke.end));
        if (cost < min) {
            min = cost;
            best = spoke;
        }
    }
    return best;
}

/* Steers perpendicular to the major strain or, if nearly isotropic, to whichever is closer. */
static fem_vec3 steer(const growth *g, uint32_t node, fem_vec3 heading)
{
    const sim_strain *e = &g->strains[node];
    fem_vec3 normal = g->graph->nodes[node].normal, goal = fem_cross(normal, e->direction);
    heading = project_on_plane(heading, normal);
    bool isotropic = e->minor > ISOTROPIC * e->major;
    if (fabs(fem_dot(goal, heading)) < (isotropic ? sqrt(0.5) : 0))
        goal = e->direction;
    double gain = e->major > 0 ? STEERING * (fem_dot(goal, heading) < 0 ? -1 : 1) : 0;
    double stray = WANDER * g->graph->nodes[node].brittleness * noise(g, node, 1);
    heading = fem_add_scaled(heading, stray, fem_cross(normal, heading));
    return fem_unit(fem_add_scaled(fem_scale(heading, 1 - STEERING), gain, goal));
}

static void record_tip(growth *g, const tip *t)
{
    FEM_PUSH(g->path, t->node);
    g->headings[t->node] = t->heading;
}

/* Returns whether the tip can go on from the edge's end. */
static bool advance(growth *g, tip *t, sim_spoke edge)
{
    bool ends = is_on_boundary(g, edge.end);
    sim_tear_open(g->tear, edge.side);
    record_tip(g, t);
    fem_vec3 across = fem_cross(g->graph->nodes[edge.end].normal, t->heading);
    double off = fem_dot(across, fem_sub(t->point, g->rest[edge.end]));
    double max = fem_distance(g->rest[edge.end], g->rest[t->node]);
    t->node = edge.end;
    t->point = fem_add_scaled(g->rest[edge.end], fem_clamp(off, -max, max), across);
    if (ends) {
        record_tip(g, t);
        return false;
    }
    g->tear->targets[t->node] = t->point;
    g->tear->has_target[t->node] = true;
    t->heading = steer(g, t->node, t->heading);
    return true;
}

static bool is_driven(const growth *g, const tip *t, size_t count)
{
    const sim_strain *e = &g->strains[t->node];
    double strain = sim_strain_along(e, fem_cross(g->graph->nodes[t->node].normal, t->heading));
    return fem_max(strain, e->impact_strain) * sim_tear_intensity(g->tear, t->node, count) >
           limit_at(g, t->node);
}

static void run_tip(growth *g, tip t, size_t count)
{
    while (g->tears->style == FEM_TEAR_LARGE || is_driven(g, &t, count++)) {
        sim_spoke edge = choose_edge(g, &t);
        if (edge.side == FEM_NONE || !advance(g, &t, edge))
            return;
    }
}

/* To divide a node, a crack needs an edge in each direction; on a boundary, only one. */
static bool start_crack(growth *g, uint32_t node)
{
    fem_vec3 heading = fem_cross(g->graph->nodes[node].normal, g->strains[node].direction);
    tip tips[2] = {{node, heading, g->rest[node]}, {node, fem_scale(heading, -1), g->rest[node]}};
    sim_spoke edges[2] = {choose_edge(g, &tips[0]), choose_edge(g, &tips[1])};
    int directions = (edges[0].side != FEM_NONE) + (edges[1].side != FEM_NONE);
    if (directions < (is_on_boundary(g, node) ? 1 : 2))
        return false;
    bool running[2];
    for (int i = 0; i < 2; i++)
        running[i] = edges[i].side != FEM_NONE && advance(g, &tips[i], edges[i]);
    for (int i = 0; i < 2; i++)
        if (running[i])
            run_tip(g, tips[i], 1);
    return true;
}

/* Finds the nodes within `range` of the path, and which of its nodes each is nearest to. */
static void find_near_path(growth *g, double range)
{
    for (size_t i = 0; i < g->reached.count; i++)
        g->sources[g->reached.items[i]] = 0;
    g->reached.count = 0;
    for (size_t i = 0; i < g->path.count; i++)
        if (!g->sources[g->path.items[i]]) {
            g->sources[g->path.items[i]] = g->path.items[i] + 1;
            FEM_PUSH(g->reached, g->path.items[i]);
        }
    for (size_t next = 0; next < g->reached.count; next++) {
        uint32_t node = g->reached.items[next], source = g->sources[node] - 1;
        for (size_t i = 0; i < sim_spoke_count(g->graph, node); i++) {
            uint32_t end = sim_spoke_at(g->graph, node, i).end, known = g->sources[end];
            double distance = fem_distance(g->rest[end], g->rest[source]);
            if (!(distance < (known ? fem_distance(g->rest[end], g->rest[known - 1]) : range)))
                continue;
            g->sources[end] = source + 1;
            if (!known)
                FEM_PUSH(g->reached, end);
        }
    }
}

static void unload(growth *g, uint32_t node, uint32_t source, double range)
{
    sim_strain *e = &g->strains[node];
    double share = fem_distance(g->rest[node], g->rest[source]) / range;
    fem_vec3 normal = g->graph->nodes[node].normal,
             along = project_on_plane(g->headings[source], normal);
    if (share >= 1 || fem_length(along) == 0)
        return;
    fem_vec3 across = fem_cross(normal, along);
    double shear =
        (e->major - e->minor) * fem_dot(e->direction, along) * fem_dot(e->direction, across);
    /* An impact's strain along the crack remains. A sustained load must first redistribute. */
    double left = e->impact_strain > 0;
    sim_strain_set(e, normal, along, left * sim_strain_along(e, along),
                   left * share * share * sim_strain_along(e, across), left * share * shear);
    if (g->overloads[node] > 0)
        g->overloads[node] = fem_max(e->major / limit_at(g, node), 0);
}

/* Unloads the wall within `range` of the path, applies the style's spacing, and clears the path. */
static void relieve_path(growth *g, double range)
{
    double spacing = g->tears->style == FEM_TEAR_FINE ? 0 : g->tears->spacing;
    find_near_path(g, fem_max(range, spacing));
    for (size_t i = 0; i < g->reached.count; i++) {
        uint32_t node = g->reached.items[i], source = g->sources[node] - 1;
        if (range > 0)
            unload(g, node, source, range);
        if (fem_distance(g->rest[node], g->rest[source]) < spacing)
            g->overloads[node] = 0;
    }
    g->path.count = 0;
}

static double relief_radius_of(const growth *g, uint32_t node)
{
    const sim_strain *strain = &g->strains[node];
    double overload = strain->impact_strain > 0 ? strain->major / g->graph->nodes[node].limit : 1;
    return fem_max(strain->relief_radius / fem_max(overload, WEAKENED),
                   MIN_RELIEF * g->graph->spacing);
}

/* Counts the pieces that there would be, and sets how many more the style allows. */
static void count_splits(growth *g)
{
    const sim_body *body = g->graph->body;
    if (g->tears->style != FEM_TEAR_LARGE)
        return;
    uint32_t *sets = fem_sets_new(body->topology.mesh.face_count);
    for (uint32_t side = 0; side < 4 * body->topology.mesh.face_count; side++)
        if (!g->tear->open[side])
            fem_sets_join(sets, side / 4, g->graph->rings[side] / 4);
    size_t pieces = fem_sets_number(sets, body->topology.mesh.face_count);
    size_t max = g->tear->body->model->piece_count + g->tears->most_splits;
    g->splits_left = max - FEM_MIN(pieces, max);
    fem_free(sets);
}

/* Whether a parallel crack that has just grown beside the tip has relieved its sustained load. */
static bool is_shielded(const growth *g, const tip *t)
{
    for (size_t i = 0; i < g->path.count && !(g->strains[t->node].impact_strain > 0); i++) {
        uint32_t node = g->path.items[i];
        if (fem_distance(g->rest[node], g->rest[t->node]) < relief_radius_of(g, t->node) &&
            fem_dot(g->headings[node], t->heading) > PARALLEL)
            return true;
    }
    return false;
}

/* Existing cracks grow first, and keep new ones away. */
static void run_old_tips(growth *g)
{
    double range = 0;
    size_t count = g->graph->mesh->node_count;
    for (uint32_t n = 0; n < count && g->splits_left > 0; n++) {
        const sim_tear_node *node = &g->graph->nodes[n];
        if (node->role < SIM_TEAR_NODE_NOTCH || g->tear->cuts[n] > 0)
            continue;
        tip t = {n, steer(g, n, steer(g, n, fem_scale(node->behind, -1))), g->rest[n]};
        if (!is_driven(g, &t, 0) || is_shielded(g, &t))
            continue;
        /* However far a sustained load rose in the step, it reached this tip's limit first. */
        double *threshold = &g->thresholds[g->graph->body->topology.node_pieces[n]];
        if (!(g->strains[n].impact_strain > 0))
            *threshold = fem_max(*threshold, g->overloads[n] * sim_tear_intensity(g->tear, n, 0));
        range = fem_max(range, relief_radius_of(g, n));
        run_tip(g, t, 0);
        count_splits(g);
    }
    relieve_path(g, range);
    for (uint32_t n = 0; n < count && g->tears->style != FEM_TEAR_FINE; n++)
        if (g->graph->nodes[n].torn || g->tear->cuts[n] > 0)
            FEM_PUSH(g->path, n);
    relieve_path(g, 0);
}

static void protect_flanks(growth *g)
{
    for (uint32_t n = 0; n < g->graph->mesh->node_count; n++)
        if (g->graph->nodes[n].brittleness < 1 && (g->graph->nodes[n].torn || g->tear->cuts[n] > 0))
            FEM_PUSH(g->path, n);
    find_near_path(g, MIN_RELIEF * g->graph->spacing);
    for (size_t i = 0; i < g->reached.count; i++) {
        uint32_t node = g->reached.items[i];
        g->overloads[node] /= 1 + FLANK_RESERVE * (1 - g->graph->nodes[node].brittleness);
    }
    g->path.count = 0;
}

static void start_cracks(growth *g)
{
    const sim_body *body = g->graph->body;
    while (g->splits_left > 0) {
        uint32_t worst = FEM_NONE;
        for (uint32_t n = 0; n < body->topology.mesh.node_count; n++)
            if (g->overloads[n] > g->thresholds[body->topology.node_pieces[n]] &&
                (worst == FEM_NONE || g->overloads[n] > g->overloads[worst]))
                worst = n;
        if (worst == FEM_NONE)
            break;
        g->overloads[worst] = 0;
        double range = relief_radius_of(g, worst);
        if (!start_crack(g, worst))
            continue;
        relieve_path(g, range);
        size_t left = g->splits_left;
        count_splits(g);
        bool spent = g->splits_left < left; /* the large style has freed a piece */
        if (g->strains[worst].impact_strain > 0)
            g->thresholds[body->topology.node_pieces[worst]] = spent ? 1 : WEAKENED;
    }
}

void sim_tear_grow(sim_tear *tear, sim_strain *strains)
{
    const sim_body *body = tear->graph->body;
    size_t count = body->topology.mesh.node_count;
    growth g = {tear, tear->graph, &body->asset->tears, body->topology.mesh.nodes,
                .strains = strains};
    g.overloads = FEM_NEW(double, count);
    g.thresholds = FEM_NEW(double, body->topology.piece_count);
    g.splits_left = SIZE_MAX;
    g.headings = FEM_NEW(fem_vec3, count);
    g.sources = FEM_NEW(uint32_t, count);
    for (uint32_t n = 0; n < count; n++)
        g.overloads[n] = strains[n].major > 0 ? strains[n].major / limit_at(&g, n) : 0;
    for (size_t p = 0; p < body->topology.piece_count; p++)
        g.thresholds[p] = 1;
    count_splits(&g);
    run_old_tips(&g);
    protect_flanks(&g);
    start_cracks(&g);
    fem_free(g.overloads);
    fem_free(g.thresholds);
    fem_free(g.path.items);
    fem_free(g.headings);
    fem_free(g.reached.items);
    fem_free(g.sources);
}
