/* Pieces, nodes, skins and rays. Each is worked out when it is first asked for after a step. */
#include "base/rotation.h"
#include "body/quadratic.h"
#include "geometry/triangle_bvh.h"
#include "library/handle.h"
#include "skin/render_mesh.h"

#include <string.h>

typedef struct fem_body_cache {
    uint32_t serial;
    uint64_t epoch, split_count;     /* of the topology that the render mesh last saw */
    uint64_t posed, skinned, listed; /* the revisions of the state, the skin and the BVH */

    fem_body_state state;
    fem_pool frame_pool; /* its arrays */
    fempipe_body_view view;

    fem_render_mesh mesh;
    float (*positions)[3];
    uint32_t (*triangles)[3];
    size_t triangle_count;
    fem_aabb box;
    fem_triangle_bvh bvh;
} cache;

static cache *cache_of(fempipe_world *world, fempipe_body_id body)
{
    while (world->views.count <= body.index)
        FEM_PUSH(world->views, (cache){0});
    cache *own = &world->views.items[body.index];
    /* After a restore the same count of splits may stand for other cracks. */
    if (own->serial != body.serial || (own->epoch != world->epoch && own->split_count > 0)) {
        fem_pool_free(&own->frame_pool);
        fem_render_mesh_free(&own->mesh);
        fem_triangle_bvh_free(&own->bvh);
        *own = (cache){.serial = body.serial};
    }
    own->epoch = world->epoch;
    return own;
}

/* A rope, or an obstacle that plays a clip, is drawn vertex by vertex. */
static fempipe_status pose_drawn(fem_body_state *state, fem_pool *pool, fempipe_world *world,
                                 sim_body_id body)
{
    fem_mirror *mirror;
    FEM_API_TRY(
        fem_api_status(fem_body_get(state->body, &fem_warp_chunk, &state->warp, fem_api_error())));
    FEM_API_TRY(fem_world_mirror(world, &mirror));
    fem_drawn *drawn = &mirror->recorder.drawn;
    if (mirror->drawn_revision != world->revision) {
        FEM_ENTER_HEAP(&world->mirror_heap);
        FEM_RESERVE(mirror->recorder.row_counts, mirror->scene.bodies.count);
        fem_drawn_update(drawn, &mirror->simulation, mirror->recorder.row_counts.items);
        mirror->drawn_revision = world->revision;
    }
    size_t first = 0, count = drawn->counts.items[body];
    for (sim_body_id b = 0; b < body; b++)
        first += drawn->counts.items[b];
    if (world->contents->bodies.items[body].rope.serial)
        state->present = count > 0 && mirror->recorder.row_counts.items[body].present;
    if (count == 0 || count != state->warp.vertex_count)
        return FEMPIPE_OK;
    state->drawn_points =
        fem_pool_adopt(pool, fem_copy(drawn->points.items + first, count, sizeof(fem_vec3)));
    state->drawn_normals =
        fem_pool_adopt(pool, fem_copy(drawn->normals.items + 3 * first, count, sizeof(float[3])));
    return FEMPIPE_OK;
}

static fempipe_piece describe_piece(sim_piece_view own)
{
    fempipe_piece piece = {.mass = own.mass};
    fem_vec3 arm = fem_sub(own.centre, own.pose.translation);
    fem_api_put(piece.position, own.pose.translation);
    fem_rotation_to_quaternion(piece.rotation, own.pose.rotation);
    fem_api_put(piece.centre, own.centre);
    fem_api_put(piece.velocity, fem_add(own.pose.velocity, fem_cross(own.pose.spin, arm)));
    fem_api_put(piece.spin, own.pose.spin);
    return piece;
}

static void pose_nodes(fem_body_state *state, fem_pool *pool, const sim_world *sim,
                       sim_body_id body)
{
    const fem_topology *topology = &state->topology;
    size_t count = topology->mesh.node_count, extras = state->extra_kind ? count : 0;
    state->displacements = fem_pool_alloc(pool, count, sizeof(float[3]));
    state->velocities = fem_pool_alloc(pool, count, sizeof(float[3]));
    state->extras = extras ? fem_pool_alloc(pool, extras, sizeof(float[3])) : NULL;
    state->extra_rates = extras ? fem_pool_alloc(pool, extras, sizeof(float[3])) : NULL;
    sim_body_read_nodes(sim, body, state->displacements, state->velocities, state->extras,
                        state->extra_rates);
    state->positions = FEM_TAKE(pool, fem_vec3, count);
    for (size_t n = 0; n < count; n++) {
        const fem_pose *pose = &state->poses[topology->node_pieces[n]];
        fem_vec3 local = fem_add(topology->mesh.nodes[n], fem_from_floats(state->displacements[n]));
        state->positions[n] = fem_add(pose->translation, fem_mat_apply(pose->rotation, local));
    }
}

/* Sets the centre and the velocity of a piece's mass from its nodes. */
static void average_nodes(fempipe_piece *piece, const fem_body_state *state, size_t number)
{
    const fem_topology *topology = &state->topology;
    fem_vec3 centre = {0}, velocity = {0};
    for (size_t n = 0; n < topology->mesh.node_count; n++) {
        double share =
            topology->node_pieces[n] == number ? topology->node_masses[n] / piece->mass : 0;
        centre = fem_add_scaled(centre, share, state->positions[n]);
        velocity = fem_add_scaled(velocity, share, fem_node_velocity(state, n));
    }
    fem_api_put(piece->centre, centre);
    fem_api_put(piece->velocity, velocity);
}

static fempipe_status pose_body(cache *own, fempipe_world *world, sim_body_id body)
{
    if (own->posed == world->revision)
        return FEMPIPE_OK;
    const sim_world *sim = world->contents->sim;
    const fem_body_slot *slot = &world->contents->bodies.items[body];
    sim_body_view now = sim_body_read(sim, body);
    fem_pool *pool = &own->frame_pool;
    fem_pool_free(pool);
    fem_pose *poses = FEM_TAKE(pool, fem_pose, FEM_MAX(now.topology->piece_count, 1));
    fempipe_piece *pieces = FEM_TAKE(pool, fempipe_piece, now.piece_count);
    poses[0] = (fem_pose){.rotation = slot->placement.rotation,
                          .translation = slot->placement.translation};
    for (size_t p = 0; p < now.piece_count; p++) {
        sim_piece_view piece = sim_piece_read(sim, body, p);
        poses[p] = piece.pose;
        pieces[p] = describe_piece(piece);
    }
    fem_body_state *state = &own->state;
    *state = (fem_body_state){fem_slot_body(slot),
                              true,
                              *now.asset,
                              slot->placement,
                              .topology = *now.topology,
                              .present = now.enabled,
                              .poses = poses,
                              .extra_kind = now.extra};
    pose_nodes(state, pool, sim, body);
    for (size_t p = 0; p < now.piece_count; p++)
        if (sim_piece_read(sim, body, p).frame_is_fixed)
            average_nodes(&pieces[p], state, p);
    if (fem_body_has(state->body, &fem_warp_chunk))
        FEM_API_TRY(pose_drawn(state, pool, world, body));
    const fem_mesh *mesh = &now.topology->mesh;
    const fem_vec3 *nodes = state->positions;
    if (mesh->edges) /* the nodes of edges are control points, which a host would not expect */
        nodes = fem_pool_adopt(pool, fem_mesh_node_values(mesh, nodes));
    own->view = (fempipe_body_view){state->body->name,
                                    state->present,
                                    now.piece_count,
                                    pieces,
                                    mesh->node_count,
                                    (const double(*)[3])nodes,
                                    .node_pieces = now.topology->node_pieces};
    fem_api_put(own->view.contact_force, now.sensors.contact_force);
    fem_api_put(own->view.pin_force, now.sensors.pin_force);
    own->posed = world->revision;
    return FEMPIPE_OK;
}

static fempipe_status pose_skin(cache *own, fempipe_world *world, sim_body_id body)
{
    if (own->skinned == world->revision)
        return FEMPIPE_OK;
    FEM_API_TRY(pose_body(own, world, body));
    fem_render_mesh *mesh = &own->mesh;
    const fem_surface *surface = &mesh->surface;
    if (own->positions) {
        fem_render_mesh_pose(mesh, &own->state);
    } else {
        FEM_API_TRY(fem_api_status(fem_render_mesh_start(mesh, &own->state, fem_api_error())));
        own->positions = fem_pool_alloc(&mesh->pool, surface->vertex_count, sizeof(float[3]));
        own->triangles = fem_pool_alloc(&mesh->pool, surface->triangle_count, sizeof(uint32_t[3]));
    }
    for (size_t v = 0; v < surface->vertex_count; v++)
        fem_to_floats(own->positions[v], mesh->positions[v]);
    own->triangle_count = 0;
    for (size_t t = 0; t < surface->triangle_count && own->state.present; t++)
        if (!mesh->triangle_hidden[t])
            memcpy(own->triangles[own->triangle_count++], surface->triangles[t],
                   sizeof *own->triangles);
    own->box = fem_aabb_of(mesh->positions, surface->vertex_count);
    own->split_count = own->state.topology.split_count;
    own->skinned = world->revision;
    return FEMPIPE_OK;
}

typedef struct {
    fempipe_world *world;
    fempipe_body_id body;
    fempipe_body_view *view; /* one of these */
    fempipe_skin *skin;
} body_query;

static fempipe_status read_body(void *data)
{
    const body_query *query = data;
    FEM_API_TRY(fem_world_check_body(query->world, query->body));
    cache *own = cache_of(query->world, query->body);
    FEM_API_TRY((query->skin ? pose_skin : pose_body)(own, query->world, query->body.index));
    if (query->view)
        *query->view = own->view;
    if (query->skin)
        *query->skin = (fempipe_skin){own->mesh.surface.vertex_count,
                                      (const float(*)[3])own->positions,
                                      (const float(*)[3])own->mesh.normals,
                                      (const float(*)[2])own->mesh.surface.uvs,
                                      own->mesh.vertex_pieces,
                                      own->triangle_count,
                                      (const uint32_t(*)[3])own->triangles};
    return FEMPIPE_OK;
}

fempipe_status fempipe_body_get_view(fempipe_world *world, fempipe_body_id body,
                                     fempipe_body_view *view)
{
    FEM_API_NEEDS(view);
    *view = (fempipe_body_view){0};
    return fem_world_read(world, read_body, &(body_query){world, body, view, NULL});
}

fempipe_status fempipe_body_get_skin(fempipe_world *world, fempipe_body_id body, fempipe_skin *skin)
{
    FEM_API_NEEDS(skin);
    *skin = (fempipe_skin){0};
    return fem_world_read(world, read_body, &(body_query){world, body, NULL, skin});
}

typedef struct {
    fempipe_world *world;
    fem_vec3 origin, direction;
    double reach;
    fempipe_hit *hit;
} ray;

static bool passes_near(const ray *cast, fem_aabb box)
{
    fem_vec3 way = fem_sub(fem_aabb_centre(box), cast->origin);
    double along = fem_clamp(fem_dot(way, cast->direction), 0, cast->reach);
    return fem_length(fem_add_scaled(way, -along, cast->direction)) <= fem_aabb_diagonal(box) / 2;
}

/* The material under a hit is in the element of the triangle's nearest corner. */
static fempipe_hit describe_hit(const ray *cast, const cache *own, fem_hit found)
{
    const uint32_t *corners = own->triangles[found.triangle];
    const fem_vec3 *now = own->mesh.positions;
    fem_vec3 normal = fem_unit(fem_triangle_area(&own->bvh.mesh, found.triangle)), rest = {0};
    double weights[3], total = 0;
    int nearest = 0;
    for (int i = 0; i < 3; i++) {
        weights[i] = fem_length(fem_cross(fem_sub(now[corners[(i + 1) % 3]], found.point),
                                          fem_sub(now[corners[(i + 2) % 3]], found.point)));
        total += weights[i];
        rest = fem_add_scaled(rest, weights[i], own->mesh.surface.positions[corners[i]]);
        nearest = weights[i] > weights[nearest] ? i : nearest;
    }
    fempipe_hit hit = {.piece = own->mesh.vertex_pieces[corners[nearest]],
                       .distance = found.distance};
    if (own->view.node_count > 0) {
        hit.point.element = own->mesh.vertex_tets[corners[nearest]];
        rest = fem_scale(rest, 1 / total);
    } else {
        const fem_pose *pose = own->state.poses;
        rest = fem_mat_apply_transposed(pose->rotation, fem_sub(found.point, pose->translation));
    }
    fem_api_put(hit.point.rest, rest);
    fem_api_put(hit.position, found.point);
    fem_api_put(hit.normal, fem_scale(normal, fem_dot(normal, cast->direction) > 0 ? -1 : 1));
    return hit;
}

static fempipe_status cast_ray(void *data)
{
    ray *cast = data;
    fempipe_world *world = cast->world;
    for (sim_body_id b = 0; b < world->contents->bodies.count; b++) {
        sim_body_view now = sim_body_read(world->contents->sim, b);
        if (!now.enabled || now.piece_count == 0)
            continue;
        cache *own = cache_of(world, fem_world_body_id(world, b));
        FEM_API_TRY(pose_skin(own, world, b));
        if (own->triangle_count == 0 || !passes_near(cast, own->box))
            continue;
        if (own->listed != world->revision) {
            fem_triangle_bvh_free(&own->bvh);
            own->bvh = fem_triangle_bvh_build((fem_triangles){own->mesh.surface.vertex_count,
                                                              own->mesh.positions,
                                                              own->triangle_count, own->triangles});
            own->listed = world->revision;
        }
        fem_hit found = fem_ray_cast(&own->bvh, cast->origin, cast->direction, cast->reach);
        if (found.triangle == FEM_NONE)
            continue;
        cast->reach = found.distance;
        *cast->hit = describe_hit(cast, own, found);
        cast->hit->point.body = fem_world_body_id(world, b);
    }
    return FEMPIPE_OK;
}

fempipe_status fempipe_world_cast_ray(fempipe_world *world, const double origin[3],
                                      const double direction[3], double reach, fempipe_hit *hit)
{
    ray cast = {world, .reach = reach, .hit = hit};
    FEM_API_NEEDS(hit);
    *hit = (fempipe_hit){0};
    FEM_API_TRY(fem_api_vector(&cast.origin, origin, FEM_FARTHEST, "the origin"));
    FEM_API_TRY(fem_api_vector(&cast.direction, direction, FEM_FARTHEST, "the direction"));
    FEM_API_REQUIRE(fem_length(cast.direction) > 0 && reach >= 0,
                    "a ray needs a direction, and a reach of 0 or more");
    cast.direction = fem_unit(cast.direction);
    return fem_world_read(world, cast_ray, &cast);
}
