#include "model/animation.h"

#include "body/embed.h"
#include "body/quadratic.h"

#include <string.h>

/* The span over which the first velocities are measured [s]. */
static const double FIRST_STEP = 1.0 / 120;

/* A clip's time is rounded to this, so that one substep starts with the pose in which the last
 * ended [s]. */
static const double TICK = 1e-10;

/* The fit takes this many rounds of Landweber's iteration with this momentum. Being linear, it does
 * not jitter, and being short, it leaves alone the nodes that the surface hardly feels. */
enum { FIT_ROUNDS = 10, SAMPLES_PER_NODE = 2 };
static const float FIT_MOMENTUM = 0.7F, LEAST_WEIGHT = 0.05F;

static void bind_collider(sim_animation *animation, const sim_body *body)
{
    for (size_t v = 0; v < animation->count; v++)
        animation->bindings[v] =
            fem_rig_bind(animation->rigs, body->asset->animation.hull_triangles[v],
                         body->asset->collision_mesh.positions[v]);
}

/* An edge's node is bound by the middle of its edge. */
static void bind_nodes(sim_animation *animation, const fem_mesh *mesh)
{
    fem_vec3 *points = fem_copy(mesh->nodes, mesh->node_count, sizeof *points);
    for (size_t i = 0; mesh->edges && i < FEM_TET_EDGES * mesh->tet_count; i++) {
        const uint32_t *tet = mesh->tets[i / FEM_TET_EDGES];
        uint32_t node = mesh->edges[i / FEM_TET_EDGES][i % FEM_TET_EDGES];
        fem_vec3 ends = fem_add(mesh->nodes[tet[FEM_EDGE_ENDS[i % FEM_TET_EDGES][0]]],
                                mesh->nodes[tet[FEM_EDGE_ENDS[i % FEM_TET_EDGES][1]]]);
        points[node] = fem_add_scaled(fem_scale(mesh->nodes[node], 0.5), 0.25, ends);
    }
    fem_triangle_bvh bvh = fem_triangle_bvh_build(animation->rigs->rest);
    for (size_t n = 0; n < mesh->node_count; n++)
        animation->bindings[n] = fem_rig_bind_nearest(animation->rigs, &bvh, points[n]);
    fem_triangle_bvh_free(&bvh);
    fem_free(points);
}

static bool is_apart(const void *context, uint32_t tet)
{
    const uint32_t *const *lists = context, *own = lists[0], *other = lists[1] + 4 * (size_t)tet;
    for (int i = 0; i < 16; i++)
        if (own[i / 4] == other[i % 4])
            return false;
    return true;
}

/* FEM_NONE where the tets of two limbs overlap, and either might be meant. */
static uint32_t only_tet(const fem_embedder *embedder, fem_vec3 point)
{
    const fem_mesh *mesh = &embedder->mesh;
    uint32_t tet = fem_embed(embedder, point, NULL, NULL);
    uint32_t other =
        fem_embed(embedder, point, is_apart, (const uint32_t *[]){mesh->tets[tet], mesh->tets[0]});
    return other != FEM_NONE && fem_tet_distance(mesh->nodes, mesh->tets[other], point) == 0
               ? FEM_NONE
               : tet;
}

static void choose_samples(sim_animation *animation, const fem_mesh *mesh)
{
    const fem_triangles *rest = &animation->rigs->rest;
    fem_embedder embedder = fem_embedder_build(mesh);
    size_t stride = 1 + rest->vertex_count / (SAMPLES_PER_NODE * mesh->node_count);
    animation->gains = FEM_TAKE(&animation->pool, float, mesh->node_count);
    for (uint32_t v = 0; v < rest->vertex_count; v += (uint32_t)stride) {
        sim_fit_point sample = {.vertex = v};
        uint32_t tet = only_tet(&embedder, rest->positions[v]);
        if (tet == FEM_NONE)
            continue;
        double weights[FEM_TET_NODES], size = 0;
        sample.at.count =
            (uint32_t)fem_element_weights(sample.at.nodes, weights, mesh, tet, rest->positions[v]);
        for (uint32_t i = 0; i < sample.at.count; i++)
            size += fabs(weights[i]);
        for (uint32_t i = 0; i < sample.at.count && size < 1.5; i++) {
            sample.at.weights[i] = (float)weights[i];
            animation->gains[sample.at.nodes[i]] += (float)(size * fabs(weights[i]));
        }
        if (size < 1.5) /* else it lies well outside the tets */
            FEM_PUSH(animation->samples, sample);
    }
    for (size_t n = 0; n < mesh->node_count; n++)
        animation->gains[n] = 1 / (animation->gains[n] + LEAST_WEIGHT);
    fem_embedder_free(&embedder);
}

/* Nodes that each lie on the clip leave the surface between them off it. So they are moved towards
 * the least-squares fit to its vertices. */
static void fit_surface(fem_vec3 *nodes, const sim_animation *animation, const fem_rig *rig)
{
    size_t count = animation->samples.count;
    fem_float4 *errors = FEM_NEW(fem_float4, count + 2 * animation->count),
               *shifts = errors + count, *steps = shifts + animation->count;
    for (size_t s = 0; s < count; s++) {
        const sim_fit_point *sample = &animation->samples.items[s];
        fem_vec3 error = fem_rig_vertex(rig, sample->vertex), origin = nodes[sample->at.nodes[0]];
        for (uint32_t i = 1; i < sample->at.count; i++)
            error = fem_add_scaled(error, -sample->at.weights[i],
                                   fem_sub(nodes[sample->at.nodes[i]], origin));
        errors[s] = fem_float4_from(fem_sub(error, origin));
    }
    for (int round = 0; round < FIT_ROUNDS; round++) {
        for (size_t s = 0; s < count; s++) {
            const sim_node_weights *at = &animation->samples.items[s].at;
            fem_float4 error = errors[s] - sim_weighted(at, shifts);
            for (uint32_t i = 0; i < at->count; i++)
                steps[at->nodes[i]] += at->weights[i] * animation->gains[at->nodes[i]] * error;
        }
        for (size_t n = 0; n < animation->count; n++) {
            shifts[n] += steps[n];
            steps[n] *= round + 2 < FIT_ROUNDS ? FIT_MOMENTUM : 0;
        }
    }
    for (size_t n = 0; n < animation->count; n++)
        nodes[n] = fem_add(nodes[n], fem_from_float4(shifts[n]));
    fem_free(errors);
}

static void locate_points(fem_vec3 *points, const sim_body *body, const fem_rig *rig)
{
    const sim_animation *animation = body->animation;
    const fem_mesh *mesh = &body->model->unbroken.mesh;
    for (size_t p = 0; p < animation->count; p++)
        points[p] = fem_rig_locate(rig, &animation->bindings[p]);
    bool *done = mesh->edges ? FEM_NEW(bool, mesh->node_count) : NULL;
    for (size_t i = 0; done && i < FEM_TET_EDGES * mesh->tet_count; i++) {
        const uint32_t *tet = mesh->tets[i / FEM_TET_EDGES];
        uint32_t node = mesh->edges[i / FEM_TET_EDGES][i % FEM_TET_EDGES];
        if (done[node])
            continue;
        done[node] = true;
        fem_vec3 ends = fem_add(points[tet[FEM_EDGE_ENDS[i % FEM_TET_EDGES][0]]],
                                points[tet[FEM_EDGE_ENDS[i % FEM_TET_EDGES][1]]]);
        points[node] = fem_add_scaled(fem_scale(points[node], 2), -0.5, ends);
    }
    fem_free(done);
    if (animation->samples.count > 0)
        fit_surface(points, animation, rig);
}

void sim_animation_advance(sim_body *body, double time, double step)
{
    sim_animation *animation = body->animation;
    for (int end = 0; end < 2; end++) {
        double at =
            step > 0 ? TICK * round(fem_placement_clock(&body->placement, time + end * step) / TICK)
                     : 0;
        if (at != animation->rigs[1].time) {
            fem_rig_pose(&animation->rigs[1], at);
            locate_points(animation->ends, body, &animation->rigs[1]);
        }
        if (end == 0) {
            fem_rig_pose(&animation->rigs[0], at);
            memcpy(animation->positions, animation->ends, animation->count * sizeof(fem_vec3));
        }
    }
    animation->time = time;
    animation->step = step;
    animation->speed = 0;
    for (size_t p = 0; p < animation->count; p++) {
        fem_vec3 *velocity = &animation->velocities[p];
        *velocity = fem_scale(fem_sub(animation->ends[p], animation->positions[p]),
                              step > 0 ? 1 / step : 0);
        animation->speed = fem_max(animation->speed, fem_length(*velocity));
    }
}

static void list_follows(sim_animation *animation, const fem_placement *place)
{
    animation->frequencies = FEM_TAKE(&animation->pool, double, animation->count);
    for (size_t n = 0; n < animation->count; n++)
        animation->frequencies[n] = NAN;
    for (size_t i = 0; i < place->followed_count; i++)
        animation->frequencies[place->followed[i][0]] = place->follows[place->followed[i][1]];
    animation->all_tight = true;
    for (size_t n = 0; n < animation->count; n++)
        animation->all_tight &= animation->frequencies[n] < 0;
}

static void start_posed(sim_body *body)
{
    const fem_mesh *mesh = &body->topology.mesh;
    fem_free(body->offsets);
    body->placement.offsets = body->offsets = FEM_NEW(fem_vec3, mesh->node_count);
    body->placement.offset_count = mesh->node_count;
    for (size_t n = 0; n < mesh->node_count; n++)
        body->offsets[n] = fem_sub(body->animation->positions[n], mesh->nodes[n]);
}

sim_animation *sim_animation_new(sim_body *body)
{
    const fem_animation *clips = &body->asset->animation;
    const fem_mesh *mesh = &body->topology.mesh;
    const fem_placement *place = &body->placement;
    bool follows =
        mesh->node_count > 0 && place->follow_count > 0 && place->clip < clips->clip_count;
    if (!follows && !clips->hull_triangles)
        return NULL;
    sim_animation *animation = body->animation = FEM_NEW(sim_animation, 1);
    for (int end = 0; end < 2; end++)
        fem_rig_start(&animation->rigs[end], clips, follows ? place->clip : clips->played);
    animation->count = follows ? mesh->node_count : clips->hull_count;
    animation->bindings = FEM_TAKE(&animation->pool, fem_rig_point, animation->count);
    animation->positions = FEM_TAKE(&animation->pool, fem_vec3, animation->count);
    animation->velocities = FEM_TAKE(&animation->pool, fem_vec3, animation->count);
    animation->ends = FEM_TAKE(&animation->pool, fem_vec3, animation->count);
    if (follows) {
        bind_nodes(animation, mesh);
        list_follows(animation, place);
        if (mesh->tet_count > 0)
            choose_samples(animation, mesh);
    } else {
        bind_collider(animation, body);
    }
    locate_points(animation->ends, body, &animation->rigs[1]);
    sim_animation_advance(body, 0, 0);
    if (follows)
        start_posed(body);
    return animation;
}

void sim_animation_free(sim_animation *animation)
{
    if (!animation)
        return;
    for (int end = 0; end < 2; end++)
        fem_rig_free(&animation->rigs[end]);
    fem_free(animation->samples.items);
    fem_pool_free(&animation->pool);
    fem_free(animation);
}

void sim_animation_launch(sim_piece *piece)
{
    sim_body *body = piece->body;
    if (!body->animation || !piece->flex)
        return;
    sim_animation_advance(body, fem_max(body->placement.start, body->placement.wake), FIRST_STEP);
    for (size_t n = 0; n < piece->flex->model->node_count; n++) {
        fem_vec3 velocity = body->animation->velocities[sim_node_origin(piece, n)];
        piece->flex->state.d[n] += fem_float4_from(
            sim_piece_to_local(piece, fem_mat_apply(body->placement.rotation, velocity)));
    }
    sim_piece_reframe(piece);
}

bool sim_animation_pending(const sim_body *body, double time)
{
    const fem_rig *rig = body->animation ? body->animation->rigs : NULL;
    return rig && (rig->repeats || fem_placement_clock(&body->placement, time) < rig->duration);
}
