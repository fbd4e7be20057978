#include "collide/ccd.h"

/* Conservative advancement stops within this multiple of the target distance. */
static const double DISTANCE_TOLERANCE = 1.02;

/* A pair that has not converged after this many advances is taken to collide there. */
enum { MAX_ADVANCES = 48 };

/* Two directions are parallel below this square of the sine. */
static const double PARALLEL = 1e-12;

sim_corners sim_ccd_start(sim_proximity *p, const sim_path *const paths[2])
{
    sim_corners corners;
    FEM_UNROLL
    for (int i = 0; i < 6; i++) {
        int side = i / 3, k = i % 3;
        const fem_float4 *at = paths[side][p->features.corners[side][k]].at;
        corners.starts[side][k] = fem_from_float4(at[0]);
        corners.moves[side][k] = fem_sub(fem_from_float4(at[1]), fem_from_float4(at[0]));
        corners.radii[side].at[k] = at[0][3];
    }
    sim_ccd_at(p, &corners, 0);
    return corners;
}

FEM_INLINE double clamped_ratio(double part, double whole)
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

/* The barycentric weights (1 - s - t, s, t) of the minimum over the triangle. */
FEM_INLINE fem_vec3 min_on_triangle(quadric q)
{
    double det = q.a * q.c - q.b * q.b, s = q.b * q.e - q.c * q.d, t = q.b * q.d - q.a * q.e;
    if (det > PARALLEL * q.a * q.c && s > 0 && t > 0 && s + t < det)
        return fem_vec((det - s - t) / det, s / det, t / det);
    s = clamped_ratio(-q.d, q.a);
    t = clamped_ratio(-q.e, q.c);
    double r = clamped_ratio(q.a - q.b + q.d - q.e, q.a - 2 * q.b + q.c), min = HUGE_VAL;
    const double along[3][2] = {{s, 0}, {0, t}, {1 - r, r}};
    int best = 0;
    FEM_UNROLL
    for (int k = 0; k < 3; k++) {
        double u = along[k][0], v = along[k][1];
        double value = u * (q.a * u + 2 * (q.b * v + q.d)) + v * (q.c * v + 2 * q.e);
        best = value < min ? k : best;
        min = fem_min(value, min);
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

void sim_ccd_at(sim_proximity *p, const sim_corners *corners, double time)
{
    fem_vec3 apart;
    if (p->features.kind == SIM_EDGE_EDGE) {
        fem_vec3 a = corner_at(corners, 0, 0, time), b = corner_at(corners, 1, 0, time);
        fem_vec3 u = fem_sub(corner_at(corners, 0, 1, time), a);
        fem_vec3 v = fem_sub(b, corner_at(corners, 1, 1, time));
        quadric q = quadric_of(fem_sub(a, b), u, v);
        double det = q.a * q.c - q.b * q.b;
        double s = det > PARALLEL * q.a * q.c ? clamped_ratio(q.b * q.e - q.c * q.d, det) : 0;
        double t = clamped_ratio(-q.e - q.b * s, q.c);
        p->inner = s > 0 && s < 1 && t > 0 && t < 1;
        s = clamped_ratio(-q.d - q.b * t, q.a);
        p->weights[0] = fem_vec(1 - s, s, 0);
        p->weights[1] = fem_vec(1 - t, t, 0);
        apart = fem_add_scaled(fem_add_scaled(fem_sub(a, b), s, u), t, v);
    } else {
        int face = p->features.kind == SIM_VERTEX_FACE;
        fem_vec3 a = corner_at(corners, face, 0, time);
        fem_vec3 o = fem_sub(a, corner_at(corners, !face, 0, time));
        fem_vec3 u = fem_sub(corner_at(corners, face, 1, time), a);
        fem_vec3 v = fem_sub(corner_at(corners, face, 2, time), a);
        fem_vec3 w = min_on_triangle(quadric_of(o, u, v));
        p->inner = fem_min(w.x, fem_min(w.y, w.z)) > 0;
        p->weights[face] = w;
        p->weights[!face] = fem_vec(1, 0, 0);
        apart = fem_scale(fem_add_scaled(fem_add_scaled(o, w.y, u), w.z, v), 1 - 2 * face);
    }
    double distance = fem_length(apart);
    p->time = time;
    p->distance = distance;
    p->normal = fem_scale(apart, distance > 0 ? 1 / distance : 0);
}

/* Conservative advancement. The plane normal to the closest points separates the features until two
 * of their corners come within `distance` along that normal, so sliding costs no advances. */
bool sim_ccd_advance(sim_proximity *p, const sim_corners *corners, double distance)
{
    static const int PAIRS[][4][2] = {{{0, 0}, {0, 1}, {0, 2}, {0, 2}},
                                      {{0, 0}, {1, 0}, {2, 0}, {2, 0}},
                                      {{0, 0}, {0, 1}, {1, 0}, {1, 1}}};
    for (int i = 0; i < MAX_ADVANCES && p->distance > DISTANCE_TOLERANCE * distance; i++) {
        double next = HUGE_VAL;
        FEM_UNROLL
        for (int k = 0; k < 4; k++) {
            const int *pair = PAIRS[p->features.kind][k];
            fem_vec3 start = fem_sub(corners->starts[0][pair[0]], corners->starts[1][pair[1]]);
            fem_vec3 move = fem_sub(corners->moves[0][pair[0]], corners->moves[1][pair[1]]);
            double closing = -fem_dot(p->normal, move);
            double room = fem_dot(p->normal, start) - distance;
            if (closing > fem_max(room, 0))
                next = fem_min(next, room / closing);
        }
        if (next >= 1)
            return false;
        sim_ccd_at(p, corners, fem_max(next, p->time));
    }
    return true;
}

double sim_ccd_along(const sim_proximity *p, const fem_vec3 values[2][3])
{
    return fem_dot(p->normal,
                   fem_sub(blend(values[0], p->weights[0]), blend(values[1], p->weights[1])));
}

double sim_ccd_rest_distance(const sim_proximity *p, const sim_collider *const colliders[2])
{
    const sim_collider *a = colliders[0], *b = colliders[1];
    if (a != b && (a->body_id == 0 || a->body_id != b->body_id))
        return HUGE_VAL;
    return fem_distance(
        fem_add(a->rest_origin, sim_blend(a->rest, p->features.corners[0], p->weights[0])),
        fem_add(b->rest_origin, sim_blend(b->rest, p->features.corners[1], p->weights[1])));
}

typedef struct {
    fem_vec3 corners[3], normal;
    const uint32_t *vertices;
    bool own; /* the edges to be tested belong to the same surface */
} face_plane;

FEM_INLINE face_plane face_plane_of(const sim_collider *const colliders[2],
                                    const sim_path *const paths[2], int side, uint32_t triangle)
{
    face_plane t;
    t.vertices = colliders[side]->triangles[triangle];
    t.own = colliders[0] == colliders[1];
    FEM_UNROLL
    for (int k = 0; k < 3; k++)
        t.corners[k] = fem_from_float4(paths[side][t.vertices[k]].at[0]);
    t.normal = fem_cross(fem_sub(t.corners[1], t.corners[0]), fem_sub(t.corners[2], t.corners[0]));
    return t;
}

FEM_INLINE bool straddles(const face_plane *t, const sim_path *paths, uint32_t from, uint32_t to)
{
    fem_vec3 a = fem_sub(fem_from_float4(paths[from].at[0]), t->corners[0]);
    fem_vec3 b = fem_sub(fem_from_float4(paths[to].at[0]), t->corners[0]);
    return fem_dot(t->normal, a) * fem_dot(t->normal, b) < 0;
}

static bool pierces(const face_plane *t, const sim_path *paths, uint32_t from, uint32_t to)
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

/* A vertex has passed through if most of its neighbours are on the other side. */
static sim_tangle vertex_tangle(const face_plane *face, const sim_collider *c,
                                const sim_path *paths, uint32_t vertex)
{
    int majority = 0;
    bool crossed = false;
    for (uint32_t i = c->rings.start[vertex]; i < c->rings.start[vertex + 1]; i++) {
        uint32_t neighbour = sim_collider_end(c, c->rings.members[i]);
        bool beyond = straddles(face, paths, vertex, neighbour);
        majority += beyond ? 1 : -1;
        crossed |= beyond && pierces(face, paths, vertex, neighbour);
    }
    return !crossed ? SIM_CLEAR : majority > 0 ? SIM_PASSED_THROUGH : SIM_TANGLED;
}

sim_tangle sim_feature_pair_tangle(const sim_feature_pair *features,
                                   const sim_collider *const colliders[2],
                                   const sim_path *const paths[2])
{
    if (features->kind != SIM_EDGE_EDGE) {
        int side = features->kind == SIM_VERTEX_FACE;
        face_plane face = face_plane_of(colliders, paths, side, features->ids[side]);
        return vertex_tangle(&face, colliders[!side], paths[!side], features->ids[!side]);
    }
    /* Swapping the edges' sides would toggle whether each pierces the faces beside the other. */
    int faces = 0, pierced = 0;
    for (int i = 0; i < 4; i++) {
        int side = i / 2;
        uint32_t h = i % 2 ? colliders[side]->twins[features->ids[side]] : features->ids[side];
        if (h == FEM_NONE)
            continue;
        face_plane face = face_plane_of(colliders, paths, side, h / 3);
        faces++;
        pierced +=
            pierces(&face, paths[!side], features->corners[!side][0], features->corners[!side][1]);
    }
    return pierced == 0 ? SIM_CLEAR : 2 * pierced > faces ? SIM_PASSED_THROUGH : SIM_TANGLED;
}
