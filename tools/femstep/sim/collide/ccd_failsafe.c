/* Couples that come too near on their way are pushed apart at its end, and the new ways are
 * searched again. Should that not settle, the vertices involved are joined into zones that each
 * move as one, which must end: nothing crosses within a zone. */
#include "collide/ccd_failsafe.h"

#include "collide/broad_phase.h"
#include "collide/thin.h"

#include <string.h>

/* As shares of the thickness: a couple must not come this near, and is put back this far apart. */
static const float CORE = 0.1F, CLEARANCE = 0.4F;

/* One that starts nearer than that may lose this share of what it has. */
static const double LOSS = 0.2;

/* Nearer than this share of the shape's size, rounding hides which side is which. */
static const double ROUNDING = 2e-7;

/* Points nearer than this share of the spacing at rest are the two lips of a crack. */
static const double SAME_POINT = 0.05;

enum { PUSHING_ROUNDS = 16, SWEEPS = 8 };

/* Keeps the sum of weight * normal . shift over its vertices from falling below `need`. */
typedef struct {
    uint32_t count, vertices[4];
    double weights[4], mobility, need;
    fem_vec3 normal;
} stop;

typedef struct {
    const sim_shape *shapes;
    const sim_failsafe_nodes *wards;
    size_t shape_count;
    const fem_threads *threads;
    sim_broad_phase broad;

    /* The vertices of all wards in one row, and the swatches of every shape that is searched. */
    size_t vertex_count;
    uint32_t *firsts; /* by shape */
    double *mobilities;
    fem_vec3 *ways, *shifts; /* as the solver left them, and what is added to that */
    bool *moved;
    bool **changed;
    uint32_t *zones;

    FEM_LIST(stop) stops;
    fem_pool pool;
} guard;

static bool leaves_solid(const sim_ccd_search *search, const sim_impact_point *m, int side)
{
    fem_vec3 outward =
        fem_mat_apply(search->shapes[side]->rotation,
                      sim_feature_pair_outward(&m->couple, side, search->colliders[side]));
    fem_vec3 normal = fem_mat_apply(search->shapes[1]->rotation, m->normal);
    return fem_dot(normal, outward) * (side ? 1 : -1) <= 0;
}

/* Leaves in `gap` how far the couple must part at the end. */
static void examine(const sim_ccd_search *search, const sim_feature_pair *couple,
                    sim_impact_points *found)
{
    sim_corners corners = sim_corners_of(couple, search->paths);
    sim_impact_point m = {.couple = *couple};
    sim_ccd_at(&m, &corners, 0);
    const sim_collider *host = search->colliders[1];
    double thickness = sim_ccd_thickness(&m, &corners);
    double rest = sim_ccd_rest_distance(&m, search->colliders);
    double least = ROUNDING * fem_length(corners.starts[0][0]);
    double core = fem_min(CORE * fem_min(thickness, rest), (1 - LOSS) * m.distance);
    if (m.distance <= least || rest < SAME_POINT * host->spacing ||
        !sim_ccd_advance(&m, &corners, core))
        return;
    for (int side = 0; side < 2; side++)
        if (!search->colliders[side]->radii && leaves_solid(search, &m, side))
            return;
    if (sim_feature_pair_tangle(couple, search->colliders, search->paths) != SIM_CLEAR)
        return;
    m.gap = CLEARANCE * fem_min(thickness, rest) - sim_ccd_along(&m, corners.starts) -
            sim_ccd_along(&m, corners.moves);
    FEM_PUSH(*found, m);
}

static double progress(const guard *g, const stop *s)
{
    double sum = 0;
    for (uint32_t i = 0; i < s->count; i++)
        sum += s->weights[i] * fem_dot(s->normal, g->shifts[s->vertices[i]]);
    return sum;
}

static void add_stop(guard *g, const sim_ccd_search *search, const sim_impact_point *m)
{
    stop s = {.normal = fem_mat_apply(search->shapes[1]->rotation, m->normal)};
    for (int side = 0; side < 2; side++) {
        size_t shape = (size_t)(search->shapes[side] - g->shapes);
        const uint32_t *corners = m->couple.corners[side];
        for (int k = 0; k < 3 && g->wards[shape].shifts; k++) {
            if (k > 0 && corners[k] == corners[k - 1])
                break;
            uint32_t vertex = s.vertices[s.count] = g->firsts[shape] + corners[k];
            double weight = s.weights[s.count++] = m->weights[side].at[k] * (side ? -1 : 1);
            s.mobility += weight * weight * g->mobilities[vertex];
        }
    }
    s.need = m->gap + progress(g, &s);
    FEM_PUSH(g->stops, s);
}

static void search_pair(guard *g, uint32_t first, uint32_t second, bool again)
{
    bool swap = sim_ccd_search_prefers(&g->shapes[first], &g->shapes[second]);
    uint32_t sides[2] = {swap ? second : first, swap ? first : second};
    sim_ccd_search search = sim_ccd_search_start(&g->shapes[sides[0]], &g->shapes[sides[1]], 1);
    search.share = CORE;
    search.wary = true;
    search.examine = examine;
    for (int side = 0; side < 2 && again; side++)
        search.changed[side] = g->changed[sides[side]];
    sim_impact_points found = {0};
    sim_ccd_search_run(&search, &found, g->threads);
    for (size_t i = 0; i < found.count; i++)
        add_stop(g, &search, &found.items[i]);
    fem_free(found.items);
    sim_ccd_search_free(&search);
}

static void prepare(guard *g, uint32_t shape)
{
    if (g->changed[shape])
        return;
    sim_collider *collider = g->shapes[shape].collider;
    sim_collider_fit(collider, g->threads);
    g->changed[shape] = FEM_TAKE(&g->pool, bool, sim_cluster_bvh_of(collider)->swatch_count + 1);
}

static void search_all(guard *g, int round)
{
    sim_broad_phase_find(&g->broad, g->shapes, g->shape_count, 1);
    for (size_t i = 0; i < g->broad.pairs.count; i++) {
        uint32_t a = (uint32_t)(g->broad.pairs.items[i] >> 32),
                 b = (uint32_t)g->broad.pairs.items[i];
        int warded = !!g->wards[a].shifts + !!g->wards[b].shifts;
        if (warded < (round < PUSHING_ROUNDS ? 1 : 2) || !g->shapes[a].collider ||
            !g->shapes[b].collider)
            continue;
        prepare(g, a);
        prepare(g, b);
        search_pair(g, a, b, round > 0);
    }
}

static void push_apart(guard *g)
{
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (size_t i = 0; i < g->stops.count; i++) {
            stop *s = &g->stops.items[i];
            /* Where nearly all of it is held, the rest would have to fly. */
            double most = 0;
            for (uint32_t k = 0; k < s->count; k++)
                most = fem_max(most, g->mobilities[s->vertices[k]]);
            double lack = s->need - progress(g, s);
            if (most == 0 || lack <= 1e-3 * fabs(s->need))
                continue;
            double impulse = lack / fem_max(s->mobility, most / 8);
            for (uint32_t k = 0; k < s->count; k++) {
                uint32_t v = s->vertices[k];
                g->shifts[v] = fem_add_scaled(
                    g->shifts[v], impulse * s->weights[k] * g->mobilities[v], s->normal);
                g->moved[v] = true;
            }
        }
}

/* A zone takes the mean way of its vertices, or of those that are held. False if none has grown. */
static bool join_zones(guard *g, size_t first_stop)
{
    bool grown = false;
    for (size_t i = first_stop; i < g->stops.count; i++)
        for (uint32_t k = 1; k < g->stops.items[i].count; k++) {
            const uint32_t *vertices = g->stops.items[i].vertices;
            grown |= fem_sets_find(g->zones, vertices[0]) != fem_sets_find(g->zones, vertices[k]);
            fem_sets_join(g->zones, vertices[0], vertices[k]);
        }
    const double held_mass = 1e30;
    fem_vec3 *sums = FEM_NEW(fem_vec3, g->vertex_count);
    double *masses = FEM_NEW(double, g->vertex_count);
    bool *struck = FEM_NEW(bool, g->vertex_count);
    for (size_t i = first_stop; i < g->stops.count; i++)
        struck[fem_sets_find(g->zones, g->stops.items[i].vertices[0])] = true;
    for (uint32_t v = 0; v < g->vertex_count; v++) {
        uint32_t zone = fem_sets_find(g->zones, v);
        double mass = g->mobilities[v] > 0 ? 1 / g->mobilities[v] : held_mass;
        sums[zone] = fem_add_scaled(sums[zone], mass, fem_add(g->ways[v], g->shifts[v]));
        masses[zone] += mass;
    }
    for (uint32_t v = 0; v < g->vertex_count; v++) {
        uint32_t zone = fem_sets_find(g->zones, v);
        g->moved[v] = struck[zone] && g->mobilities[v] > 0;
        if (g->moved[v])
            g->shifts[v] = fem_sub(fem_scale(sums[zone], 1 / masses[zone]), g->ways[v]);
    }
    fem_free(struck);
    fem_free(masses);
    fem_free(sums);
    return grown;
}

static void apply_shifts(guard *g)
{
    for (uint32_t s = 0; s < g->shape_count; s++) {
        sim_collider *c = g->shapes[s].collider;
        if (!g->wards[s].shifts)
            continue;
        prepare(g, s);
        for (uint32_t v = 0, at = g->firsts[s]; v < c->vertex_count; v++, at++)
            if (g->moved[at]) {
                g->wards[s].shifts[v] = g->shifts[at];
                c->moves[v] = fem_add(g->ways[at], g->shifts[at]);
                sim_box_widen(&c->box, sim_collider_point(c, v, 1));
                c->radius = fem_max(c->radius, fem_length(sim_collider_point(c, v, 1)));
                c->may_fold = true;
            }
        sim_cluster_bvh_drape(sim_cluster_bvh_of(c), c, g->moved + g->firsts[s], g->changed[s],
                              g->threads);
    }
    memset(g->moved, 0, g->vertex_count * sizeof *g->moved);
}

static void enrol(guard *g)
{
    g->firsts = FEM_TAKE(&g->pool, uint32_t, g->shape_count);
    g->changed = FEM_TAKE(&g->pool, bool *, g->shape_count);
    for (size_t s = 0; s < g->shape_count; s++) {
        if (g->shapes[s].vertices)
            sim_collider_load(g->shapes[s].collider, &g->shapes[s], 1);
        g->firsts[s] = (uint32_t)g->vertex_count;
        g->vertex_count += g->wards[s].shifts ? g->shapes[s].collider->vertex_count : 0;
    }
    g->mobilities = FEM_TAKE(&g->pool, double, g->vertex_count);
    g->ways = FEM_TAKE(&g->pool, fem_vec3, g->vertex_count);
    g->shifts = FEM_TAKE(&g->pool, fem_vec3, g->vertex_count);
    g->moved = FEM_TAKE(&g->pool, bool, g->vertex_count);
    g->zones = fem_pool_adopt(&g->pool, fem_sets_new(g->vertex_count));
    for (size_t s = 0; s < g->shape_count; s++)
        for (size_t v = 0; g->wards[s].shifts && v < g->shapes[s].collider->vertex_count; v++) {
            g->mobilities[g->firsts[s] + v] = g->wards[s].mobilities[v];
            g->ways[g->firsts[s] + v] = g->shapes[s].collider->moves[v];
        }
}

size_t sim_ccd_failsafe(const sim_shape *shapes, const sim_failsafe_nodes *wards,
                        size_t shape_count, const fem_threads *threads)
{
    guard g = {.shapes = shapes, .wards = wards, .shape_count = shape_count, .threads = threads};
    enrol(&g);
    for (int round = 0;; round++) {
        size_t known = g.stops.count;
        search_all(&g, round);
        if (g.stops.count == known)
            break;
        if (round < PUSHING_ROUNDS - 1)
            push_apart(&g);
        else if (!join_zones(&g, known) && round >= PUSHING_ROUNDS)
            break; /* only held vertices are left to cross */
        apply_shifts(&g);
    }
    size_t count = g.stops.count;
    fem_free(g.stops.items);
    sim_broad_phase_free(&g.broad);
    fem_pool_free(&g.pool);
    return count;
}
