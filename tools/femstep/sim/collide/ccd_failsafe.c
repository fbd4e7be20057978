/* Feature pairs that come too near during the step are pushed apart at its end, and the new paths
 * are searched again. If that does not converge, their vertices are merged into impact zones that
 * each translate as one. That terminates, since nothing crosses within a zone. */
#include "collide/ccd_failsafe.h"

#include "collide/broad_phase.h"
#include "collide/thin.h"

#include <string.h>

/* As fractions of the thickness: the gap that is a collision, and the gap to restore. */
static const float MIN_GAP = 0.1F, TARGET_GAP = 0.4F;

/* A pair that starts nearer than that may lose this fraction of its gap. */
static const double ALLOWED_LOSS = 0.2;

/* Below this fraction of the coordinates, rounding makes the sign of a gap unreliable. */
static const double ROUNDING = 2e-7;

enum { IMPULSE_ROUNDS = 16, SWEEPS = 8 };

/* sum over the vertices of weight * normal . shift >= target. */
typedef struct {
    uint32_t count, vertices[4];
    double weights[4], inverse_mass, target;
    fem_vec3 normal;
} constraint;

typedef struct {
    sim_shape *shapes;
    sim_failsafe_nodes *nodes;
    size_t shape_count;
    const fem_threads *threads;
    sim_broad_phase broad;

    /* The movable vertices of all shapes, concatenated. */
    size_t vertex_count;
    uint32_t *firsts; /* by shape: its first vertex */
    double *inverse_masses;
    double *heights;          /* above the floor at the end of the step, at least 0 [m] */
    fem_vec3 *moves, *shifts; /* the solver's displacements, and their corrections [m] */
    bool *moved;
    bool **changed;
    uint32_t *zones;

    FEM_LIST(constraint) constraints;
    fem_pool pool;
} failsafe;

static bool leaves_solid(const sim_ccd_search *search, const sim_proximity *p, int side)
{
    fem_vec3 outward =
        fem_mat_apply(search->shapes[side]->rotation,
                      sim_feature_pair_outward(&p->features, side, search->colliders[side]));
    fem_vec3 normal = fem_mat_apply(search->shapes[1]->rotation, p->normal);
    return fem_dot(normal, outward) * (side ? 1 : -1) <= 0;
}

/* Sets `gap` to the separation that must be added at the end of the step. */
static void test(const sim_ccd_search *search, const sim_feature_pair *features,
                 sim_proximities *found)
{
    sim_proximity p = {.features = *features};
    sim_corners corners = sim_ccd_start(&p, search->paths);
    const sim_collider *reference = search->colliders[1];
    double thickness = sim_ccd_thickness(&p, &corners);
    double rest = sim_ccd_rest_distance(&p, search->colliders);
    double min = ROUNDING * fem_length(corners.starts[0][0]);
    double min_gap = fem_min(MIN_GAP * fem_min(thickness, rest), (1 - ALLOWED_LOSS) * p.distance);
    if (p.distance <= min || rest < SIM_SAME_POINT * reference->edge_length ||
        !sim_ccd_advance(&p, &corners, min_gap))
        return;
    for (int side = 0; side < 2; side++)
        if (!search->colliders[side]->radii && leaves_solid(search, &p, side))
            return;
    bool tangled = sim_feature_pair_tangle(features, search->colliders, search->paths) != SIM_CLEAR;
    p.gap = tangled ? NAN
                    : TARGET_GAP * fem_min(thickness, rest) - sim_ccd_along(&p, corners.starts) -
                          sim_ccd_along(&p, corners.moves);
    FEM_PUSH(*found, p);
}

static double separation(const failsafe *f, const constraint *c)
{
    double sum = 0;
    for (uint32_t i = 0; i < c->count; i++)
        sum += c->weights[i] * fem_dot(c->normal, f->shifts[c->vertices[i]]);
    return sum;
}

static void add_constraint(failsafe *f, const sim_ccd_search *search, const sim_proximity *p)
{
    constraint c = {.normal = fem_mat_apply(search->shapes[1]->rotation, p->normal)};
    for (int side = 0; side < 2; side++) {
        size_t shape = (size_t)(search->shapes[side] - f->shapes);
        const uint32_t *corners = p->features.corners[side];
        for (int k = 0; k < 3 && f->nodes[shape].shifts; k++) {
            if (k > 0 && corners[k] == corners[k - 1])
                break;
            uint32_t vertex = c.vertices[c.count] = f->firsts[shape] + corners[k];
            double weight = c.weights[c.count++] = p->weights[side].at[k] * (side ? -1 : 1);
            c.inverse_mass += weight * weight * f->inverse_masses[vertex];
        }
    }
    c.target = p->gap + separation(f, &c);
    FEM_PUSH(f->constraints, c);
}

static void search_pair(failsafe *f, uint32_t first, uint32_t second, bool again)
{
    bool swap = sim_ccd_is_reference(&f->shapes[first], &f->shapes[second]);
    uint32_t sides[2] = {swap ? second : first, swap ? first : second};
    sim_ccd_search search = sim_ccd_search_start(&f->shapes[sides[0]], &f->shapes[sides[1]], 1);
    search.share = MIN_GAP;
    search.conservative = true;
    search.test = test;
    for (int side = 0; side < 2 && again; side++)
        search.changed[side] = f->changed[sides[side]];
    sim_proximities found = {0};
    sim_ccd_search_run(&search, &found, f->threads);
    bool clear = true;
    for (size_t i = 0; i < found.count && clear; i++) {
        clear = !isnan(found.items[i].gap);
        if (!clear && !again && f->nodes[sides[0]].shifts && f->nodes[sides[1]].shifts) {
            const sim_shape *shape = search.shapes[0];
            f->nodes[sides[0]].is_tangled = true;
            f->nodes[sides[0]].tangle =
                fem_add(shape->origin, shape->vertices[found.items[i].features.corners[0][0]]);
        }
    }
    for (size_t i = 0; i < found.count && clear; i++)
        add_constraint(f, &search, &found.items[i]);
    fem_free(found.items);
    fem_pool_free(&search.pool);
}

static void prepare(failsafe *f, uint32_t shape)
{
    if (f->changed[shape])
        return;
    sim_collider *collider = f->shapes[shape].collider;
    sim_collider_fit(collider, f->threads);
    f->changed[shape] = FEM_TAKE(&f->pool, bool, sim_cluster_bvh_of(collider)->cluster_count + 1);
}

static void search_all(failsafe *f, int round)
{
    sim_broad_phase_find(&f->broad, f->shapes, f->shape_count, 1, NULL);
    for (size_t i = 0; i < f->broad.pairs.count; i++) {
        uint64_t key = f->broad.pairs.items[i];
        uint32_t a = (uint32_t)(key >> 32), b = (uint32_t)key;
        int movable = !!f->nodes[a].shifts + !!f->nodes[b].shifts;
        if (movable < (round < IMPULSE_ROUNDS ? 1 : 2) || !f->shapes[a].collider ||
            !f->shapes[b].collider)
            continue;
        prepare(f, a);
        prepare(f, b);
        search_pair(f, a, b, round > 0);
    }
}

static void push_apart(failsafe *f)
{
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (size_t i = 0; i < f->constraints.count; i++) {
            constraint *c = &f->constraints.items[i];
            /* Without a lower bound, a free vertex of small weight would move far. */
            double max = 0;
            for (uint32_t k = 0; k < c->count; k++)
                max = fem_max(max, f->inverse_masses[c->vertices[k]]);
            double violation = c->target - separation(f, c);
            if (max == 0 || violation <= 1e-3 * fabs(c->target))
                continue;
            double impulse = violation / fem_max(c->inverse_mass, max / 8);
            for (uint32_t k = 0; k < c->count; k++) {
                uint32_t v = c->vertices[k];
                f->shifts[v] = fem_add_scaled(
                    f->shifts[v], impulse * c->weights[k] * f->inverse_masses[v], c->normal);
                f->moved[v] = true;
                f->shifts[v].y = fem_max(f->shifts[v].y, -f->heights[v]);
            }
        }
}

/* Each impact zone takes its mass-weighted mean displacement, but stays above the floor. False if
 * no zone has grown. */
static bool join_zones(failsafe *f, size_t first_constraint)
{
    bool grown = false;
    for (size_t i = first_constraint; i < f->constraints.count; i++)
        for (uint32_t k = 1; k < f->constraints.items[i].count; k++) {
            const uint32_t *vertices = f->constraints.items[i].vertices;
            grown |= fem_sets_find(f->zones, vertices[0]) != fem_sets_find(f->zones, vertices[k]);
            fem_sets_join(f->zones, vertices[0], vertices[k]);
        }
    const double fixed_mass = 1e30;
    fem_vec3 *sums = FEM_NEW(fem_vec3, f->vertex_count);
    double *masses = FEM_NEW(double, f->vertex_count);
    bool *hit = FEM_NEW(bool, f->vertex_count);
    for (size_t i = first_constraint; i < f->constraints.count; i++)
        hit[fem_sets_find(f->zones, f->constraints.items[i].vertices[0])] = true;
    for (uint32_t v = 0; v < f->vertex_count; v++) {
        uint32_t zone = fem_sets_find(f->zones, v);
        double mass = f->inverse_masses[v] > 0 ? 1 / f->inverse_masses[v] : fixed_mass;
        sums[zone] = fem_add_scaled(sums[zone], mass, fem_add(f->moves[v], f->shifts[v]));
        masses[zone] += mass;
    }
    for (uint32_t v = 0; v < f->vertex_count; v++) {
        uint32_t zone = fem_sets_find(f->zones, v);
        if (masses[zone] < fixed_mass)
            sums[zone].y = fem_max(sums[zone].y, masses[zone] * (f->moves[v].y - f->heights[v]));
    }
    for (uint32_t v = 0; v < f->vertex_count; v++) {
        uint32_t zone = fem_sets_find(f->zones, v);
        f->moved[v] = hit[zone] && f->inverse_masses[v] > 0;
        if (f->moved[v])
            f->shifts[v] = fem_sub(fem_scale(sums[zone], 1 / masses[zone]), f->moves[v]);
    }
    fem_free(hit);
    fem_free(masses);
    fem_free(sums);
    return grown;
}

static void apply_shifts(failsafe *f)
{
    for (uint32_t s = 0; s < f->shape_count; s++) {
        sim_collider *c = f->shapes[s].collider;
        if (!f->nodes[s].shifts)
            continue;
        prepare(f, s);
        for (uint32_t v = 0, at = f->firsts[s]; v < c->vertex_count; v++, at++)
            if (f->moved[at]) {
                f->nodes[s].shifts[v] = f->shifts[at];
                c->moves[v] = fem_add(f->moves[at], f->shifts[at]);
                sim_aabb_include(&c->box, sim_collider_point(c, v, 1));
                c->radius = fem_max(c->radius, fem_length(sim_collider_point(c, v, 1)));
                c->may_fold = true;
            }
        sim_cluster_bvh_refit(sim_cluster_bvh_of(c), c, f->moved + f->firsts[s], f->changed[s],
                              f->threads);
    }
    memset(f->moved, 0, f->vertex_count * sizeof *f->moved);
}

static void gather_vertices(failsafe *f)
{
    f->firsts = FEM_TAKE(&f->pool, uint32_t, f->shape_count);
    f->changed = FEM_TAKE(&f->pool, bool *, f->shape_count);
    for (size_t s = 0; s < f->shape_count; s++) {
        if (f->shapes[s].vertices)
            sim_collider_load(f->shapes[s].collider, &f->shapes[s], 1);
        f->firsts[s] = (uint32_t)f->vertex_count;
        f->vertex_count += f->nodes[s].shifts ? f->shapes[s].collider->vertex_count : 0;
    }
    f->inverse_masses = FEM_TAKE(&f->pool, double, f->vertex_count);
    f->heights = FEM_TAKE(&f->pool, double, f->vertex_count);
    bool has_floor = f->shapes[0].kind == SIM_SHAPE_FLOOR;
    f->moves = FEM_TAKE(&f->pool, fem_vec3, f->vertex_count);
    f->shifts = FEM_TAKE(&f->pool, fem_vec3, f->vertex_count);
    f->moved = FEM_TAKE(&f->pool, bool, f->vertex_count);
    f->zones = fem_pool_adopt(&f->pool, fem_sets_new(f->vertex_count));
    for (size_t s = 0; s < f->shape_count; s++)
        for (size_t v = 0; f->nodes[s].shifts && v < f->shapes[s].collider->vertex_count; v++) {
            f->inverse_masses[f->firsts[s] + v] = f->nodes[s].inverse_masses[v];
            const sim_collider *collider = f->shapes[s].collider;
            f->moves[f->firsts[s] + v] = collider->moves[v];
            double height = f->shapes[s].origin.y + sim_collider_point(collider, (uint32_t)v, 1).y -
                            f->shapes[0].origin.y;
            f->heights[f->firsts[s] + v] = has_floor ? fem_max(height, 0) : HUGE_VAL;
        }
}

size_t sim_ccd_failsafe(sim_shape *shapes, sim_failsafe_nodes *nodes, size_t shape_count,
                        const fem_threads *threads)
{
    failsafe f = {.shapes = shapes, .nodes = nodes, .shape_count = shape_count, .threads = threads};
    gather_vertices(&f);
    for (int round = 0;; round++) {
        size_t known = f.constraints.count;
        search_all(&f, round);
        if (f.constraints.count == known)
            break;
        if (round < IMPULSE_ROUNDS - 1)
            push_apart(&f);
        else if (!join_zones(&f, known) && round >= IMPULSE_ROUNDS)
            break; /* only fixed vertices still cross */
        apply_shifts(&f);
    }
    size_t count = f.constraints.count;
    fem_free(f.constraints.items);
    sim_broad_phase_free(&f.broad);
    fem_pool_free(&f.pool);
    return count;
}
