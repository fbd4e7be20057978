/* Self-collision of a solid mesh.
 *
 * A shape near its rest shape is not tested. In any other, only opposed faces can collide. Each
 * triangle records which of 32 fixed directions its normal is near, and each BVH node which of them
 * all its triangles share. Two nodes with a common direction are skipped, so a smooth region costs
 * one test however many triangles it has (after Volino and Magnenat-Thalmann, 1994). */
#include "collide/feature_tests.h"

#include <string.h>

/* Two normals within 53 degrees of one direction are at most 106 degrees apart, so a groove that is
 * open by 74 degrees or more is skipped. */
static const float NEAR_COSINE = 0.6F;

static const double FACING_COSINE = -0.28;

/* A shape that is convex at rest cannot fold until some edge has changed by this fraction of
 * itself, which is a turn of 41 degrees against the shape as a whole. Any other is allowed 17
 * degrees, which closes no open groove, and a shift that is less than its clearance. */
static const double CONVEX_TWIST = 0.7, CONCAVE_TWIST = 0.3;

/* The clearance to test for, in mean edge lengths. More would take too long to prove. */
static const double CLEARANCE_SPACINGS = 0.5;

/* The axes through an icosahedron's vertices and faces, by coordinate. */
#define P 0.8506508F
#define Q 0.5257311F
#define R 0.5773503F
#define S 0.9341724F
#define T 0.3568221F
static const sim_floats4 AXES[4][3] = {
    {{0, 0, Q, -Q}, {Q, -Q, P, P}, {P, P, 0, 0}},
    {{P, P, R, R}, {0, 0, R, R}, {Q, -Q, R, -R}},
    {{R, R, 0, 0}, {-R, -R, S, S}, {R, -R, T, -T}},
    {{S, S, T, -T}, {T, -T, 0, 0}, {0, 0, S, S}},
};

/* Points within this many margins of each other at rest may be two sides of one thin part. */
static const double THIN_PART_MARGINS = 10;

bool sim_query_is_thin_part(const sim_mesh_query *query, const sim_witness *own,
                            const sim_witness *other, fem_vec3 across)
{
    const sim_collider *c = query->own;
    if (c->sheet)
        return true; /* with no thickness, an overlap cannot be told from a near miss */
    fem_vec3 apart = fem_sub(sim_blend(c->rest, own->vertices, own->weights),
                             sim_blend(c->rest, other->vertices, other->weights));
    double now = fem_distance(sim_blend(c->points, own->vertices, own->weights),
                              sim_blend(c->points, other->vertices, other->weights));
    /* Points that a fold brought together were about level at rest, so require a clear slant. */
    double distance = fem_length(apart),
           slant = distance < fem_max(c->edge_length, 2 * now) ? 0 : 0.3;
    return distance < THIN_PART_MARGINS * query->pair->margin &&
           fem_dot(apart, fem_unit(across)) < -slant * distance - 0.01 * query->pair->slop;
}

static uint32_t directions_near(fem_vec3 normal)
{
    sim_flags4 along = {0}, against = {0}, lanes = {1, 2, 4, 8};
    for (int group = 0; group < 4; group++, lanes <<= 4) {
        sim_floats4 cosines = AXES[group][0] * (float)normal.x + AXES[group][1] * (float)normal.y +
                              AXES[group][2] * (float)normal.z;
        along |= (cosines > NEAR_COSINE) & lanes;
        against |= (cosines < -NEAR_COSINE) & lanes;
    }
    return (uint32_t)(along[0] | along[1] | along[2] | along[3]) << 16 |
           (uint32_t)(against[0] | against[1] | against[2] | against[3]);
}

typedef struct {
    const sim_collider *collider;
    uint32_t *shared; /* by node and lane: the directions near every normal below */
    uint32_t *facing; /* by triangle: whether it is near one that may face it */
    float margin;
    double depth; /* a triangle no further behind another may be penetrating it [m] */
} self_search;

static void share_directions(self_search *f)
{
    const sim_bvh *tree = &f->collider->tree;
    for (size_t i = 4 * tree->count; i-- > 0;) {
        uint32_t child = tree->items[i / 4].children[i % 4];
        if (child == FEM_NONE) {
            f->shared[i] = UINT32_MAX;
        } else if (child & SIM_BVH_LEAF) {
            f->shared[i] = directions_near(f->collider->facets[child & ~SIM_BVH_LEAF].normal);
        } else {
            const uint32_t *below = &f->shared[4 * (size_t)child];
            f->shared[i] = below[0] & below[1] & below[2] & below[3];
        }
    }
}

/* The lanes of `node`, as bits, that are near the given lane of any node and may face it. */
static unsigned lanes_facing(const self_search *f, uint32_t node, uint32_t lane)
{
    const sim_bvh_node *many = &f->collider->tree.items[node];
    const sim_bvh_node *one = &f->collider->tree.items[lane / 4];
    sim_flags4 shared;
    memcpy(&shared, &f->shared[4 * (size_t)node], sizeof shared);
    sim_flags4 met = (shared & (int32_t)f->shared[lane]) == 0;
    for (int axis = 0; axis < 3; axis++)
        met &= (many->low[axis] <= one->high[axis][lane % 4] + f->margin) &
               (many->high[axis] >= one->low[axis][lane % 4] - f->margin);
    met &= (sim_flags4){1, 2, 4, 8};
    return (unsigned)(met[0] | met[1] | met[2] | met[3]);
}

/* Triangles that stand back to back, as across a thin part or a sharp ridge, do not face. */
static bool is_behind(const sim_collider *c, uint32_t triangle, uint32_t other, double depth)
{
    double highest = -HUGE_VAL, lowest = HUGE_VAL;
    for (int k = 0; k < 3; k++) {
        double height = sim_face_height(c, triangle, c->points[c->triangles[other][k]]);
        highest = fem_max(highest, height);
        lowest = fem_min(lowest, height);
    }
    return highest < 0.01 * depth && lowest < -depth;
}

static void pair_lanes(self_search *f, uint32_t first, uint32_t second)
{
    const sim_collider *c = f->collider;
    uint32_t a = c->tree.items[first / 4].children[first % 4];
    uint32_t b = c->tree.items[second / 4].children[second % 4];
    if (a & b & SIM_BVH_LEAF) {
        a &= ~SIM_BVH_LEAF;
        b &= ~SIM_BVH_LEAF;
        if (!(f->facing[a] && f->facing[b]) &&
            fem_dot(c->facets[a].normal, c->facets[b].normal) < FACING_COSINE &&
            !is_behind(c, a, b, f->depth) && !is_behind(c, b, a, f->depth))
            f->facing[a] = f->facing[b] = 1;
        return;
    }
    if ((a | b) & SIM_BVH_LEAF) {
        uint32_t node = a & SIM_BVH_LEAF ? b : a, lane = a & SIM_BVH_LEAF ? first : second;
        for (unsigned bits = lanes_facing(f, node, lane); bits; bits &= bits - 1)
            pair_lanes(f, lane, 4 * node + (uint32_t)__builtin_ctz(bits));
        return;
    }
    for (unsigned own = lanes_facing(f, a, second); own; own &= own - 1) {
        uint32_t lane = 4 * a + (uint32_t)__builtin_ctz(own);
        for (unsigned bits = lanes_facing(f, b, lane); bits; bits &= bits - 1)
            pair_lanes(f, lane, 4 * b + (uint32_t)__builtin_ctz(bits));
    }
}

/* Lists each vertex and convex edge of the facing triangles once. */
static void list_features(const self_search *f, uint32_t *listed, sim_pair_workspace *work)
{
    const sim_collider *c = f->collider;
    work->vertices[0].count = work->edges[0].count = 0;
    for (uint32_t t = 0; t < c->triangle_count; t++)
        for (uint32_t k = 0; k < 3 && f->facing[t]; k++) {
            uint32_t h = 3 * t + k, twin = c->twins[h];
            if (!listed[c->triangles[t][k]]++)
                FEM_PUSH(work->vertices[0], c->triangles[t][k]);
            if (c->facets[t].dihedrals[k] > SIM_FLAT_EDGE && (h < twin || !f->facing[twin / 3]))
                FEM_PUSH(work->edges[0], FEM_MIN(h, twin));
        }
}

/* `memory` is resized. It ends with a zero for each vertex, after `facing`. */
static self_search find_facing(const sim_collider *c, double margin, double depth,
                               fem_indices *memory)
{
    size_t lane_count = 4 * c->tree.count, mark_count = c->triangle_count + c->vertex_count;
    FEM_RESERVE(*memory, lane_count + mark_count);
    self_search f = {c, memory->items, memory->items + lane_count, (float)margin, depth};
    memset(f.facing, 0, mark_count * sizeof *f.facing);
    share_directions(&f);
    for (uint32_t lane = 0; lane < lane_count; lane++)
        for (unsigned bits = lanes_facing(&f, lane / 4, lane) & ~1U << lane % 4; bits;
             bits &= bits - 1)
            pair_lanes(&f, lane, lane - lane % 4 + (uint32_t)__builtin_ctz(bits));
    return f;
}

void sim_collider_measure_clearance(sim_collider *c)
{
    if (c->moves || c->convex_at_rest)
        return;
    for (uint32_t h = 0; h < 3 * c->triangle_count; h++)
        if (sim_dihedral(c, h) < -SIM_FOLDED_EDGE)
            return;
    fem_indices memory = {0};
    c->clearance = CLEARANCE_SPACINGS * c->edge_length;
    self_search f = find_facing(c, c->clearance, 1e-3 * c->edge_length, &memory);
    for (size_t t = 0; t < c->triangle_count; t++)
        if (f.facing[t])
            c->clearance = 0;
    fem_free(memory.items);
}

bool sim_collider_may_fold(const sim_collider *c, double margin)
{
    double limit = c->convex_at_rest ? CONVEX_TWIST : CONCAVE_TWIST, excess = -1;
    if (!c->convex_at_rest) {
        fem_aabb shifts = fem_aabb_empty();
        for (size_t v = 0; v < c->vertex_count && c->clearance >= 0; v++)
            sim_aabb_include(&shifts, fem_sub(c->points[v], c->rest[v]));
        double shift = fem_length(fem_aabb_size(shifts)) + 2 * c->max_move;
        /* An uncracked shape that has barely deformed has no new self-contact. */
        if (c->clearance >= 0 && shift < SIM_SLOP)
            return false;
        if (!(shift + margin < c->clearance))
            return true;
    }
    /* Two edges at each vertex tell how far the surface has turned and stretched there. */
    for (uint32_t v = 0; v < c->vertex_count; v++) {
        const uint32_t *corners = c->triangles[c->rings.members[c->rings.start[v]] / 3];
        fem_vec3 shift = fem_sub(fem_add(c->points[v], c->moves[v]), c->rest[v]);
        for (int k = 0; k < 2; k++) {
            uint32_t w = corners[k] == v ? corners[2] : corners[k];
            fem_vec3 edge = fem_sub(c->rest[w], c->rest[v]);
            fem_vec3 change =
                fem_sub(fem_sub(fem_add(c->points[w], c->moves[w]), c->rest[w]), shift);
            excess = fem_max(excess, fem_dot(change, change) - limit * limit * fem_dot(edge, edge));
        }
    }
    return excess > 0;
}

void sim_collide_self(sim_pair *pair)
{
    const sim_collider *c = pair->shapes[0]->collider;
    sim_pair_workspace *work = pair->work;
    self_search f = find_facing(c, pair->margin, pair->margin, &work->marks);
    list_features(&f, f.facing + c->triangle_count, work);
    sim_mesh_query query = sim_query_of(pair, 0);
    sim_query_all(&query, &work->vertices[0], sim_query_vertex);
    sim_query_all(&query, &work->edges[0], sim_query_edge);
}
