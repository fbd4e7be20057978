#include "collide/ccd.h"

/* A meeting that is this much further apart than was asked for will do. */
static const double NEAR_ENOUGH = 1.02;

/* A couple that is still on its way after so many advances is taken to meet there. */
enum { MOST_ADVANCES = 48 };

/* Two directions are parallel below this square of the sine. */
static const double PARALLEL = 1e-12;

sim_corners sim_corners_of(const sim_feature_pair *couple, const sim_path *const paths[2])
{
    sim_corners corners;
    FEM_UNROLL
    for (int i = 0; i < 6; i++) {
        int side = i / 3, k = i % 3;
        const fem_float4 *at = paths[side][couple->corners[side][k]].at;
        corners.starts[side][k] = fem_from_float4(at[0]);
        corners.moves[side][k] = fem_sub(fem_from_float4(at[1]), fem_from_float4(at[0]));
        corners.radii[side].at[k] = at[0][3];
    }
    return corners;
}

FEM_INLINE double share_of(double part, double whole)
{
    return whole > 0 ? fem_clamp(part / whole, 0, 1) : 0;
}

/* |o + s u + t v|^2 = |o|^2 + a s^2 + 2 b s t + c t^2 + 2 d s + 2 e t */
typedef struct {
    double a, b, c, d, e;
} quadric;

FEM_INLINE quadric quadric_of(fem_vec3 o, fem_vec3 u, fem_vec3 v)
{
    return (quadric){fem_dot(u, u), fem_dot(u, v), fem_dot(v, v), fem_dot(o, u), fem_dot(o, v)};
}

/* The weights 1 - s - t, s and t at the least value over the triangle. */
FEM_INLINE fem_vec3 least_on_triangle(quadric q)
{
    double det = q.a * q.c - q.b * q.b, s = q.b * q.e - q.c * q.d, t = q.b * q.d - q.a * q.e;
    if (det > PARALLEL * q.a * q.c && s > 0 && t > 0 && s + t < det)
        return fem_vec((det - s - t) / det, s / det, t / det);
    s = share_of(-q.d, q.a);
    t = share_of(-q.e, q.c);
    double r = share_of(q.a - q.b + q.d - q.e, q.a - 2 * q.b + q.c), least = HUGE_VAL;
    const double along[3][2] = {{s, 0}, {0, t}, {1 - r, r}};
    int best = 0;
    FEM_UNROLL
    for (int k = 0; k < 3; k++) {
        double u = along[k][0], v = along[k][1];
        double value = u * (q.a * u + 2 * (q.b * v + q.d)) + v * (q.c * v + 2 * q.e);
        best = value < least ? k : best;
        least = fem_min(value, least);
    }
    const double firsts[3] = {1 - s, 1 - t, 0};
    return fem_vec(firsts[best], along[best][0], along[best][1]);
}

FEM_INLINE fem_vec3 blend(const fem_vec3 values[3], fem_vec3 weights)
{
    return sim_blend(values, (const uint32_t[]){0, 1, 2}, weights);
}

FEM_INLINE fem_vec3 corner_at(const sim_corners *corners, int side, int k, double time)
{
    return fem_add_scaled(corners->starts[side][k], time, corners->moves[side][k]);
}

void sim_ccd_at(sim_impact_point *meeting, const sim_corners *corners, double time)
{
    fem_vec3 apart;
    if (meeting->couple.kind == SIM_EDGE_EDGE) {
        fem_vec3 a = corner_at(corners, 0, 0, time), b = corner_at(corners, 1, 0, time);
        fem_vec3 u = fem_sub(corner_at(corners, 0, 1, time), a);
        fem_vec3 v = fem_sub(b, corner_at(corners, 1, 1, time));
        quadric q = quadric_of(fem_sub(a, b), u, v);
        double det = q.a * q.c - q.b * q.b;
        double s = det > PARALLEL * q.a * q.c ? share_of(q.b * q.e - q.c * q.d, det) : 0;
        double t = share_of(-q.e - q.b * s, q.c);
        meeting->inner = s > 0 && s < 1 && t > 0 && t < 1;
        s = share_of(-q.d - q.b * t, q.a);
        meeting->weights[0] = fem_vec(1 - s, s, 0);
        meeting->weights[1] = fem_vec(1 - t, t, 0);
        apart = fem_add_scaled(fem_add_scaled(fem_sub(a, b), s, u), t, v);
    } else {
        int face = meeting->couple.kind == SIM_VERTEX_FACE;
        fem_vec3 a = corner_at(corners, face, 0, time);
        fem_vec3 o = fem_sub(a, corner_at(corners, !face, 0, time));
        fem_vec3 u = fem_sub(corner_at(corners, face, 1, time), a);
        fem_vec3 v = fem_sub(corner_at(corners, face, 2, time), a);
        fem_vec3 w = least_on_triangle(quadric_of(o, u, v));
        meeting->inner = fem_min(w.x, fem_min(w.y, w.z)) > 0;
        meeting->weights[face] = w;
        meeting->weights[!face] = fem_vec(1, 0, 0);
        apart = fem_scale(fem_add_scaled(fem_add_scaled(o, w.y, u), w.z, v), 1 - 2 * face);
    }
    double distance = fem_length(apart);
    meeting->time = time;
    meeting->distance = distance;
    meeting->normal = fem_scale(apart, distance > 0 ? 1 / distance : 0);
}

/* The plane square to the normal parts the two features, and goes on doing so until some corner of
 * one comes too near some corner of the other along it. Sliding thus costs no advances. */
bool sim_ccd_advance(sim_impact_point *meeting, const sim_corners *corners, double distance)
{
    static const int PAIRS[][4][2] = {{{0, 0}, {0, 1}, {0, 2}, {0, 2}},
                                      {{0, 0}, {1, 0}, {2, 0}, {2, 0}},
                                      {{0, 0}, {0, 1}, {1, 0}, {1, 1}}};
    for (int i = 0; i < MOST_ADVANCES && meeting->distance > NEAR_ENOUGH * distance; i++) {
        double next = HUGE_VAL;
        FEM_UNROLL
        for (int k = 0; k < 4; k++) {
            const int *pair = PAIRS[meeting->couple.kind][k];
            fem_vec3 start = fem_sub(corners->starts[0][pair[0]], corners->starts[1][pair[1]]);
            fem_vec3 move = fem_sub(corners->moves[0][pair[0]], corners->moves[1][pair[1]]);
            double closing = -fem_dot(meeting->normal, move);
            double room = fem_dot(meeting->normal, start) - distance;
            if (closing > fem_max(room, 0))
                next = fem_min(next, room / closing);
        }
        if (next >= 1)
            return false;
        sim_ccd_at(meeting, corners, fem_max(next, meeting->time));
    }
    return true;
}

double sim_ccd_along(const sim_impact_point *meeting, const fem_vec3 values[2][3])
{
    return fem_dot(meeting->normal, fem_sub(blend(values[0], meeting->weights[0]),
                                            blend(values[1], meeting->weights[1])));
}

double sim_ccd_rest_distance(const sim_impact_point *meeting,
                             const sim_collider *const colliders[2])
{
    if (colliders[0] != colliders[1] &&
        (colliders[0]->family == 0 || colliders[0]->family != colliders[1]->family))
        return HUGE_VAL;
    fem_vec3 places[2];
    FEM_UNROLL
    for (int side = 0; side < 2; side++)
        places[side] = fem_add(colliders[side]->home,
                               sim_blend(colliders[side]->rest, meeting->couple.corners[side],
                                         meeting->weights[side]));
    return fem_distance(places[0], places[1]);
}

typedef struct {
    fem_vec3 corners[3], normal;
    const uint32_t *vertices;
    bool own; /* the edges that are tried belong to the same surface */
} target;

FEM_INLINE target target_of(const sim_collider *const colliders[2], const sim_path *const paths[2],
                            int side, uint32_t triangle)
{
    target t;
    t.vertices = colliders[side]->triangles[triangle];
    t.own = colliders[0] == colliders[1];
    FEM_UNROLL
    for (int k = 0; k < 3; k++)
        t.corners[k] = fem_from_float4(paths[side][t.vertices[k]].at[0]);
    t.normal = fem_cross(fem_sub(t.corners[1], t.corners[0]), fem_sub(t.corners[2], t.corners[0]));
    return t;
}

FEM_INLINE bool straddles(const target *t, const sim_path *paths, uint32_t from, uint32_t to)
{
    return fem_dot(t->normal, fem_sub(fem_from_float4(paths[from].at[0]), t->corners[0])) *
               fem_dot(t->normal, fem_sub(fem_from_float4(paths[to].at[0]), t->corners[0])) <
           0;
}

static bool pierces(const target *t, const sim_path *paths, uint32_t from, uint32_t to)
{
    if (!straddles(t, paths, from, to))
        return false;
    fem_vec3 start = fem_from_float4(paths[from].at[0]);
    fem_vec3 along = fem_sub(fem_from_float4(paths[to].at[0]), start);
    int left = 0;
    for (int k = 0; k < 3; k++) {
        if (t->own && (t->vertices[k] == from || t->vertices[k] == to))
            return false;
        left += fem_dot(along, fem_cross(fem_sub(t->corners[k], start),
                                         fem_sub(t->corners[(k + 1) % 3], start))) > 0;
    }
    return left % 3 == 0;
}

/* A vertex has poked through if most of its neighbours are on the other side. */
static sim_tangle vertex_tangle(const target *face, const sim_collider *c, const sim_path *paths,
                                uint32_t vertex)
{
    int majority = 0;
    bool crossed = false;
    for (uint32_t i = c->rings.start[vertex]; i < c->rings.start[vertex + 1]; i++) {
        uint32_t neighbour = sim_collider_end(c, c->rings.members[i]);
        bool beyond = straddles(face, paths, vertex, neighbour);
        majority += beyond ? 1 : -1;
        crossed |= beyond && pierces(face, paths, vertex, neighbour);
    }
    return !crossed ? SIM_CLEAR : majority > 0 ? SIM_POKED : SIM_TANGLED;
}

sim_tangle sim_feature_pair_tangle(const sim_feature_pair *couple,
                                   const sim_collider *const colliders[2],
                                   const sim_path *const paths[2])
{
    if (couple->kind != SIM_EDGE_EDGE) {
        int side = couple->kind == SIM_VERTEX_FACE;
        target face = target_of(colliders, paths, side, couple->names[side]);
        return vertex_tangle(&face, colliders[!side], paths[!side], couple->names[!side]);
    }
    /* Changing sides undoes each piercing of a face beside the other edge, and makes the rest. */
    int faces = 0, pierced = 0;
    for (int i = 0; i < 4; i++) {
        int side = i / 2;
        uint32_t h = i % 2 ? colliders[side]->twins[couple->names[side]] : couple->names[side];
        if (h == FEM_NONE)
            continue;
        target face = target_of(colliders, paths, side, h / 3);
        faces++;
        pierced +=
            pierces(&face, paths[!side], couple->corners[!side][0], couple->corners[!side][1]);
    }
    return pierced == 0 ? SIM_CLEAR : 2 * pierced > faces ? SIM_POKED : SIM_TANGLED;
}
