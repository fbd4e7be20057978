#include "body/rig.h"

#include <string.h>

/* A clip repeats if no vertex ends farther from its start than this share of the mesh's size. */
static const double LOOP_GAP = 2e-3;

/* Weights that take the short way round, at a steady rate. */
static void slerp_weights(double weights[2], const float a[4], const float b[4], double share)
{
    double dot = 0, squares[2] = {0};
    for (int i = 0; i < 4; i++) {
        dot += (double)a[i] * b[i];
        squares[0] += (double)a[i] * a[i];
        squares[1] += (double)b[i] * b[i];
    }
    double cosine = fabs(dot) / sqrt(squares[0] * squares[1]);
    double angle = cosine < 1 ? acos(cosine) : 0;
    weights[0] = angle > 1e-6 ? sin((1 - share) * angle) / sin(angle) : 1 - share;
    weights[1] = (dot < 0 ? -1 : 1) * (angle > 1e-6 ? sin(share * angle) / sin(angle) : share);
}

static void sample(double value[4], const fem_rig *rig, const fem_channel *channel, double time)
{
    const fem_keyframe *keys = rig->animation.keys + channel->first_key;
    size_t low = 0;
    for (size_t high = channel->key_count; high - low > 1;)
        *(keys[(low + high) / 2].time <= time ? &low : &high) = (low + high) / 2;
    const fem_keyframe *a = &keys[low], *b = &keys[FEM_MIN(low + 1, channel->key_count - 1)];
    double from = a->time, span = b->time - from;
    if (time > rig->duration && rig->repeats) {
        b = keys;
        from = rig->duration;
        span = rig->period - from;
    }
    bool moves = span > 0 && channel->interpolation != FEM_STEP_KEYS;
    double s = moves ? fem_clamp((time - from) / span, 0, 1) : 0;
    double weights[4] = {1 - s, s};
    if (channel->interpolation == FEM_CUBIC_KEYS) {
        weights[1] = s * s * (3 - 2 * s);
        weights[0] = 1 - weights[1];
        weights[2] = span * s * (1 - s) * (1 - s);
        weights[3] = span * s * s * (s - 1);
    } else if (channel->property == FEM_ROTATION) {
        slerp_weights(weights, a->value, b->value, s);
    }
    for (int i = 0; i < 4; i++)
        value[i] = weights[0] * a->value[i] + weights[1] * b->value[i] +
                   weights[2] * a->slopes[1][i] + weights[3] * b->slopes[0][i];
}

static void apply_channel(fem_rig *rig, const fem_channel *channel, double time)
{
    double value[4];
    sample(value, rig, channel, time);
    if (channel->property == FEM_MORPH_WEIGHT) {
        rig->morph_weights[channel->target] = value[0];
        return;
    }
    fem_trs *parts = &rig->parts[channel->target];
    rig->driven[channel->target] = true;
    if (channel->property == FEM_ROTATION)
        memcpy(parts->rotation, value, sizeof value);
    else
        *(channel->property == FEM_SCALE ? &parts->scale : &parts->translation) =
            fem_vec(value[0], value[1], value[2]);
}

static void pose(fem_rig *rig, double time)
{
    const fem_animation *a = &rig->animation;
    for (size_t c = 0; c < a->channel_count; c++)
        if (a->channels[c].clip == rig->clip)
            apply_channel(rig, &a->channels[c], time);
    for (size_t n = 0; n < a->node_count; n++) {
        fem_affine own = rig->driven[n] ? fem_trs_matrix(&rig->parts[n]) : a->node_matrices[n];
        uint32_t parent = a->node_parents[n];
        rig->nodes[n] = parent == FEM_NONE ? own : fem_affine_mul(rig->nodes[parent], own);
    }
    for (size_t b = 0; b < a->bone_count; b++)
        rig->bones[b] = fem_affine_mul(rig->nodes[a->bone_nodes[b]], a->bone_binds[b]);
}

void fem_rig_pose(fem_rig *rig, double time)
{
    if (time != rig->time)
        pose(rig, rig->repeats && time > 0 ? fmod(time, rig->period) : time);
    rig->time = time;
}

static fem_affine blend(const fem_animation *a, const fem_affine *bones, size_t vertex)
{
    fem_affine sum = {0};
    for (size_t i = fem_vertex_starts(a, vertex).influence; i < a->vertex_ends[vertex].influence;
         i++)
        sum = fem_affine_add_scaled(sum, a->influence_weights[i], bones[a->influence_bones[i]]);
    return sum;
}

static fem_vec3 morph(const fem_animation *a, const double *weights, size_t vertex, fem_vec3 point)
{
    for (size_t i = fem_vertex_starts(a, vertex).offset; i < a->vertex_ends[vertex].offset; i++)
        point = fem_add_scaled(point, weights[a->offset_morphs[i]], fem_from_floats(a->offsets[i]));
    return point;
}

/* A point in the mesh's coordinates, moved as a vertex is. */
static fem_vec3 carry(const fem_rig *rig, size_t vertex, fem_vec3 point)
{
    const fem_animation *a = &rig->animation;
    fem_vec3 morphed = morph(a, rig->morph_weights, vertex, point), sum = {0};
    for (size_t i = fem_vertex_starts(a, vertex).influence; i < a->vertex_ends[vertex].influence;
         i++)
        sum = fem_add_scaled(sum, a->influence_weights[i],
                             fem_affine_point(rig->bones[a->influence_bones[i]], morphed));
    return sum;
}

fem_vec3 fem_rig_vertex(const fem_rig *rig, size_t vertex)
{
    return carry(rig, vertex, rig->animation.points[vertex]);
}

fem_mat3 fem_rig_gradient(const fem_rig *rig, size_t vertex)
{
    const fem_animation *a = &rig->animation;
    return fem_mat_mul(blend(a, rig->bones, vertex).linear,
                       fem_mat_inverse(blend(a, a->bone_rests, vertex).linear));
}

fem_triangles fem_rig_mesh(const fem_rig *rig)
{
    fem_triangles mesh = rig->rest;
    mesh.positions = FEM_NEW(fem_vec3, mesh.vertex_count);
    for (size_t v = 0; v < mesh.vertex_count; v++)
        mesh.positions[v] = fem_rig_vertex(rig, v);
    return mesh;
}

/* Many a cycle leaves out the key that would close it, and `spacing` is that of its last two. The
 * rig is left at time 0. */
static void find_period(fem_rig *rig, double spacing)
{
    pose(rig, rig->duration - spacing);
    fem_triangles before = fem_rig_mesh(rig);
    pose(rig, rig->duration);
    fem_triangles end = fem_rig_mesh(rig);
    pose(rig, 0);
    double gap = 0, squares = 0, next_squares = 0;
    for (size_t v = 0; v < end.vertex_count; v++) {
        fem_vec3 left = fem_sub(fem_rig_vertex(rig, v), end.positions[v]);
        fem_vec3 next = fem_sub(left, fem_sub(end.positions[v], before.positions[v]));
        gap = fem_max(gap, fem_length(left));
        squares += fem_dot(left, left);
        next_squares += fem_dot(next, next);
    }
    bool closed = gap <= LOOP_GAP * fem_aabb_diagonal(fem_aabb_of(end.positions, end.vertex_count));
    rig->repeats =
        rig->duration > 0 && end.vertex_count > 0 && (closed || next_squares < squares / 2);
    rig->period = rig->duration + (closed ? 0 : spacing);
    fem_free(before.positions);
    fem_free(end.positions);
}

void fem_rig_start(fem_rig *rig, const fem_animation *animation, uint32_t clip)
{
    const fem_animation *a = animation;
    *rig = (fem_rig){*a, clip, .rest = {a->vertex_count, NULL, a->triangle_count, a->triangles}};
    fem_pool *pool = &rig->pool;
    rig->nodes = FEM_TAKE(pool, fem_affine, a->node_count);
    rig->bones = FEM_TAKE(pool, fem_affine, a->bone_count);
    rig->driven = FEM_TAKE(pool, bool, a->node_count);
    rig->parts = fem_pool_adopt(pool, fem_copy(a->node_parts, a->node_count, sizeof(fem_trs)));
    rig->morph_weights =
        fem_pool_adopt(pool, fem_copy(a->morph_weights, a->morph_count, sizeof(double)));
    rig->rest.positions = FEM_TAKE(pool, fem_vec3, a->vertex_count);
    for (size_t v = 0; v < a->vertex_count; v++)
        rig->rest.positions[v] = fem_affine_point(blend(a, a->bone_rests, v),
                                                  morph(a, a->morph_weights, v, a->points[v]));
    double spacing = 0;
    for (const fem_channel *c = a->channels; c < a->channels + a->channel_count; c++) {
        const fem_keyframe *last = &a->keys[c->first_key + c->key_count - 1];
        double own = c->key_count > 1 ? last->time - last[-1].time : 0;
        if (c->clip != clip || last->time < rig->duration)
            continue;
        if (last->time > rig->duration || spacing == 0 || (own > 0 && own < spacing))
            spacing = own;
        rig->duration = last->time;
    }
    find_period(rig, spacing);
}

void fem_rig_free(fem_rig *rig)
{
    fem_pool_free(&rig->pool);
}

/* `mesh` is in the pose that `bones` give. */
static fem_rig_point bind(const fem_rig *rig, const fem_triangles *mesh, const fem_affine *bones,
                          size_t triangle, fem_vec3 point)
{
    fem_rig_point bound = {.node = FEM_NONE};
    fem_vec3 foot = fem_triangles_closest(mesh, triangle, point), corners[3], at = {0};
    double areas[3], total = 0;
    for (int c = 0; c < 3; c++)
        corners[c] = fem_sub(fem_triangle_corner(mesh, triangle, c), foot);
    for (int c = 0; c < 3; c++)
        total += areas[c] = fem_length(fem_cross(corners[(c + 1) % 3], corners[(c + 2) % 3]));
    for (int c = 0; c < 3; c++) {
        bound.weights[c] = total > 0 ? (float)(areas[c] / total) : (float)(c == 0);
        at = fem_add_scaled(at, bound.weights[c], fem_triangle_corner(mesh, triangle, c));
    }
    for (int c = 0; c < 3; c++) {
        uint32_t v = bound.vertices[c] = mesh->triangles[triangle][c];
        fem_mat3 back = fem_mat_inverse(blend(&rig->animation, bones, v).linear);
        bound.points[c] =
            fem_add(rig->animation.points[v], fem_mat_apply(back, fem_sub(point, at)));
    }
    return bound;
}

static size_t nearest_triangle(const fem_triangle_bvh *bvh, fem_vec3 point)
{
    uint32_t triangle = fem_closest_point(bvh, point, HUGE_VAL).triangle;
    return triangle == FEM_NONE ? 0 : triangle;
}

fem_rig_point fem_rig_bind(const fem_rig *rig, size_t triangle, fem_vec3 rest)
{
    return bind(rig, &rig->rest, rig->animation.bone_rests, triangle, rest);
}

fem_rig_point fem_rig_bind_nearest(const fem_rig *rig, const fem_triangle_bvh *bvh, fem_vec3 rest)
{
    return fem_rig_bind(rig, nearest_triangle(bvh, rest), rest);
}

fem_rig_point fem_rig_bind_posed(const fem_rig *rig, const fem_triangle_bvh *bvh, fem_vec3 point)
{
    return bind(rig, &bvh->mesh, rig->bones, nearest_triangle(bvh, point), point);
}

fem_rig_point fem_rig_bind_node(const fem_rig *rig, uint32_t node, fem_vec3 point)
{
    return (fem_rig_point){
        node, .points = {fem_affine_point(fem_affine_inverse(rig->nodes[node]), point)}};
}

fem_vec3 fem_rig_locate(const fem_rig *rig, const fem_rig_point *point)
{
    if (point->node != FEM_NONE)
        return fem_affine_point(rig->nodes[point->node], point->points[0]);
    fem_vec3 sum = {0};
    for (int c = 0; c < 3; c++)
        if (point->weights[c] != 0)
            sum = fem_add_scaled(sum, point->weights[c],
                                 carry(rig, point->vertices[c], point->points[c]));
    return sum;
}
