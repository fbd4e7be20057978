#include "world/piece.h"

#include "base/rotation.h"
#include "elasticity/kind.h"
#include "elasticity/turns.h"
#include "mechanics/spring_network.h"
#include "world/cutouts.h"
#include "world/sheets.h"

/* Entry i of the nodes, followed by their copies if there are two layers. Returns its mass. */
static double mass_point(fem_vec3 *point, const fem_body_state *actor, const fem_indices *nodes,
                         size_t i, size_t layers)
{
    uint32_t node = nodes->items[i < nodes->count ? i : i - nodes->count];
    *point =
        i < nodes->count ? actor->mesh.nodes[node] : fem_inner_layer_position(&actor->mesh, node);
    return actor->node_masses[node] / (double)layers;
}

static void weigh(fem_piece *piece, const fem_indices *nodes)
{
    const fem_body_state *actor = piece->member->actor;
    size_t layers = fem_has_two_layers(&actor->mesh, &actor->materials) ? 2 : 1;
    fem_vec3 origin = actor->mesh.nodes[nodes->items[0]], sum = {0}, point;
    for (size_t i = 0; i < layers * nodes->count; i++) {
        double mass = mass_point(&point, actor, nodes, i, layers);
        piece->mass += mass;
        sum = fem_add_scaled(sum, mass, fem_sub(point, origin));
    }
    piece->rest_centre = fem_add_scaled(origin, 1 / piece->mass, sum);
    fem_mat3 spread = {0};
    for (size_t i = 0; i < layers * nodes->count; i++) {
        double mass = mass_point(&point, actor, nodes, i, layers);
        fem_vec3 arm = fem_sub(point, piece->rest_centre);
        spread = fem_mat_add_scaled(spread, mass, fem_mat_outer(arm, arm));
        piece->reach = fem_max(piece->reach, fem_length(arm));
    }
    piece->motion.moment = fem_moment_of(spread);
    piece->radius = sqrt(fem_mat_trace(spread) / piece->mass);
}

static fem_indices nodes_of(const fem_sorting *sorting, uint32_t number)
{
    const uint32_t *starts = sorting->nodes.start + number;
    return (fem_indices){sorting->nodes.members + starts[0], starts[1] - starts[0], 0};
}

void fem_piece_fill(fem_piece *piece, const fem_sorting *sorting, uint32_t number)
{
    fem_member *member = piece->member;
    const uint32_t *starts = sorting->tets.start + number;
    fem_indices nodes = nodes_of(sorting, number);
    if (member->kind) {
        fem_indices faces = {sorting->tets.members + starts[0], starts[1] - starts[0], 0};
        piece->solid = fem_solid_of_kind(member->actor, member->kind, member->law, nodes, faces,
                                         piece->rest_centre, member->node_numbers, &piece->pool);
        return;
    }
    piece->solid =
        fem_solid_new(member->actor, &member->lattice, member->law, nodes.items, nodes.count,
                      sorting->tets.members + starts[0], starts[1] - starts[0], piece->rest_centre,
                      member->node_numbers, member->team, &piece->pool);
}

static void make_rigid(fem_piece *piece)
{
    const fem_body_state *actor = piece->member->actor;
    piece->mass = actor->rigid.mass;
    piece->motion.moment = actor->rigid.inertia;
    piece->rest_centre =
        actor->rigid.shape == FEM_RIGID_MESH ? actor->rigid.centre : fem_vec(0, 0, 0);
    for (size_t v = 0; v < actor->collision_mesh.vertex_count; v++)
        piece->reach = fem_max(
            piece->reach, fem_distance(actor->collision_mesh.positions[v], piece->rest_centre));
    piece->radius = piece->mass > 0 ? sqrt(fem_mat_trace(actor->rigid.inertia) / (2 * piece->mass))
                                    : piece->reach;
    piece->frequency = HUGE_VAL;
}

fem_piece *fem_piece_outline(fem_member *member, const fem_sorting *sorting, uint32_t number)
{
    fem_piece *piece = FEM_NEW(fem_piece, 1);
    piece->member = member;
    piece->id = (uint64_t)(member->index + 1) << 32;
    if (member->actor->body->kind == FEM_RIGID) {
        make_rigid(piece);
    } else {
        fem_indices nodes = nodes_of(sorting, number);
        weigh(piece, &nodes);
        piece->id += nodes.items[0];
        double smaller = member->radius / piece->radius; /* a shell's slowest vibration bends it */
        piece->frequency =
            member->actor->materials.frequency * smaller * (member->kind ? smaller : 1);
    }
    piece->motion.rotation = fem_mat_identity();
    piece->motion.centre = piece->rest_centre;
    return piece;
}

fem_piece *fem_piece_new(fem_member *member, const fem_sorting *sorting, uint32_t number)
{
    fem_piece *piece = fem_piece_outline(member, sorting, number);
    if (member->actor->body->kind != FEM_RIGID)
        fem_piece_fill(piece, sorting, number);
    fem_piece_expose(piece, sorting, number);
    return piece;
}

void fem_piece_free(fem_piece *piece)
{
    if (!piece)
        return;
    fem_solid_free(fem_piece_shape(piece));
    if (piece->collider)
        fem_collider_free(piece->collider);
    free(piece->bindings);
    free(piece->memories.items);
    free(piece->reactions.items);
    for (int kind = 0; kind < FEM_SNAPSHOT_KINDS; kind++)
        free(piece->snapshots[kind].items);
    fem_pool_free(&piece->pool);
    free(piece);
}

static fem_binding bind_vertex(const fem_piece *piece, uint32_t vertex)
{
    const fem_body_state *actor = piece->member->actor;
    if (piece->member->kind)
        return fem_sheet_binding(piece, vertex);
    fem_binding binding = {
        .rest = fem_sub(actor->collision_mesh.positions[vertex], piece->rest_centre)};
    if (!fem_piece_shape(piece))
        return binding;
    const uint32_t *tet = actor->mesh.tets[actor->collision_mesh.vertex_tets[vertex]];
    double weights[4];
    fem_tet_coordinates(weights, actor->mesh.nodes, tet, actor->collision_mesh.positions[vertex]);
    for (int i = 0; i < 4; i++) {
        binding.nodes[i] = piece->member->node_numbers[tet[i]];
        binding.weights[i] = (float)weights[i];
    }
    return binding;
}

void fem_piece_vertices(const fem_piece *piece, fem_vec3 *vertices)
{
    const fem_solid *shape = fem_piece_shape(piece);
    for (size_t v = 0; v < piece->binding_count; v++) {
        const fem_binding *binding = &piece->bindings[v];
        fem_float4 u = {0};
        for (int i = 0; i < 4 && shape; i++)
            u += binding->weights[i] * shape->u[binding->nodes[i]];
        vertices[v] = fem_add(binding->rest, fem_from_float4(u));
    }
    if (shape && piece->member->actor->mesh.inner && shape->inner_count == 0)
        fem_collider_follow_wall(piece->collider, vertices);
}

/* Gives a rigid fragment's collider the shape that it was frozen in, or that of a box round it. */
static void harden_surface(fem_piece *piece)
{
    fem_vec3 *points = FEM_NEW(fem_vec3, piece->binding_count);
    fem_piece_vertices(piece, points);
    if (piece->member->fragments == FEM_FRAGMENTS_BOX) {
        piece->casing = fem_casing_fit(points, piece->binding_count, piece->motion.moment);
        double pad = piece->bindings->radius;
        piece->casing.half_size = fem_add(piece->casing.half_size, fem_vec(pad, pad, pad));
        fem_collider_free(piece->collider);
        piece->collider = fem_casing_collider(&piece->casing);
    } else if (piece->member->kind && fem_sheet_is_stout(piece)) {
        fem_collider *closed = fem_sheet_close(piece, points);
        fem_collider_free(piece->collider);
        piece->collider = closed;
    } else if (piece->dormant) {
        fem_collider_reshape(piece->collider, points);
    }
    free(points);
}

void fem_piece_expose(fem_piece *piece, const fem_sorting *sorting, uint32_t number)
{
    const fem_body_state *actor = piece->member->actor;
    if (!piece->solid && actor->rigid.shape == FEM_RIGID_SPHERE)
        return;
    const uint32_t *range = sorting->triangles.start + number;
    fem_cutout cutout =
        fem_cutout_take(piece->member, sorting->triangles.members + range[0], range[1] - range[0]);
    fem_collider_free(piece->collider);
    free(piece->bindings);
    piece->binding_count = cutout.vertices.count;
    piece->bindings = FEM_NEW(fem_binding, piece->binding_count);
    fem_vec3 *rest = FEM_NEW(fem_vec3, piece->binding_count);
    for (size_t v = 0; v < piece->binding_count; v++) {
        piece->bindings[v] = bind_vertex(piece, cutout.vertices.items[v]);
        rest[v] = piece->bindings[v].rest;
    }
    piece->exposed_at = actor->split_count;
    piece->collider = cutout.draft;
    if (cutout.draft)
        fem_collider_place(cutout.draft, rest);
    else if (cutout.corners.count > 0)
        piece->collider = fem_sheet_collider(piece, rest, &cutout.corners);
    piece->casing = (fem_casing){0};
    if (!piece->solid && piece->collider && actor->body->kind != FEM_RIGID)
        harden_surface(piece);
    free(rest);
    free(cutout.vertices.items);
    free(cutout.corners.items);
}

static fem_vec3 node_arm(const fem_solid *solid, size_t n)
{
    return fem_add(fem_from_float4(solid->rest[n]), fem_from_float4(solid->u[n]));
}

/* Moves the frame to the centre of mass, and turns it to fit the rest shape best. */
static void fit_frame(fem_piece *piece)
{
    fem_solid *solid = piece->solid;
    fem_motion *motion = &piece->motion;
    fem_vec3 shift = {0};
    fem_mat3 fit = {0};
    for (size_t n = 0; n < solid->node_count; n++) {
        shift = fem_add_scaled(shift, solid->masses[n] / piece->mass, fem_from_float4(solid->u[n]));
        fit =
            fem_mat_add_scaled(fit, solid->masses[n],
                               fem_mat_outer(node_arm(solid, n), fem_from_float4(solid->rest[n])));
    }
    fem_mat3 turn = piece->member->law->objective ? fem_rotation_nearest(fit) : fem_mat_identity();
    for (size_t n = 0; n < solid->node_count; n++) {
        fem_vec3 arm = fem_mat_apply_transposed(turn, fem_sub(node_arm(solid, n), shift));
        solid->u[n] = fem_float4_from(fem_sub(arm, fem_from_float4(solid->rest[n])));
        solid->d[n] = fem_float4_from(fem_mat_apply_transposed(turn, fem_from_float4(solid->d[n])));
    }
    fem_turns_reframe(solid, turn);
    shift = fem_mat_apply(motion->rotation, shift);
    motion->centre = fem_add(motion->centre, shift);
    motion->velocity = fem_add(motion->velocity, fem_cross(motion->spin, shift));
    motion->rotation = fem_mat_mul(motion->rotation, turn);
}

/* Moves a rigid velocity, in the piece's axes, from the nodes to the frame. */
static void hand_over(fem_piece *piece, fem_screw velocity)
{
    fem_solid *solid = piece->solid;
    fem_motion *motion = &piece->motion;
    for (size_t n = 0; n < solid->node_count; n++) {
        fem_vec3 rigid = fem_add(velocity.linear, fem_cross(velocity.angular, node_arm(solid, n)));
        solid->d[n] = fem_float4_from(fem_sub(fem_from_float4(solid->d[n]), rigid));
    }
    fem_turns_hand_over(solid, velocity.angular);
    motion->velocity = fem_add(motion->velocity, fem_mat_apply(motion->rotation, velocity.linear));
    motion->spin = fem_add(motion->spin, fem_mat_apply(motion->rotation, velocity.angular));
}

static void reframe_solid(fem_piece *piece)
{
    fem_solid *solid = piece->solid;
    fem_motion *motion = &piece->motion;
    if (piece->freedom == FEM_FLOATING) {
        fit_frame(piece);
        fem_mat3 spread = {0};
        fem_screw momentum = {0};
        for (size_t n = 0; n < solid->node_count; n++) {
            fem_vec3 arm = node_arm(solid, n),
                     push = fem_scale(fem_from_float4(solid->d[n]), solid->masses[n]);
            spread = fem_mat_add_scaled(spread, solid->masses[n], fem_mat_outer(arm, arm));
            momentum.linear = fem_add(momentum.linear, push);
            momentum.angular = fem_add(momentum.angular, fem_cross(arm, push));
        }
        motion->moment = fem_moment_of(spread);
        hand_over(piece,
                  (fem_screw){fem_scale(momentum.linear, 1 / piece->mass),
                              fem_mat_apply(fem_mat_inverse(motion->moment), momentum.angular)});
    } else {
        fem_mat3 back = fem_mat_scale(fem_mat_transpose(motion->rotation), -1);
        hand_over(piece, (fem_screw){fem_mat_apply(back, motion->velocity),
                                     fem_mat_apply(back, motion->spin)});
        motion->velocity = motion->spin = fem_vec(0, 0, 0);
    }
    for (size_t n = 0; n < solid->row_count; n++) {
        solid->z[n] = solid->u[n];
        solid->trend[n] = piece->freedom == FEM_HELD ? fem_float4_all(0) : solid->d[n];
    }
}

void fem_piece_reframe(fem_piece *piece)
{
    fem_motion *motion = &piece->motion;
    if (piece->solid)
        reframe_solid(piece);
    motion->momentum =
        fem_mat_apply(fem_mat_rotate(motion->rotation, motion->moment), motion->spin);
}

fem_pose fem_piece_pose(const fem_piece *piece)
{
    const fem_motion *motion = &piece->motion;
    fem_vec3 arm = fem_mat_apply(motion->rotation, fem_scale(piece->rest_centre, -1));
    return (fem_pose){motion->rotation, fem_add(motion->centre, arm),
                      fem_add(motion->velocity, fem_cross(motion->spin, arm)), motion->spin};
}

fem_vec3 fem_piece_momentum(const fem_piece *piece)
{
    const fem_solid *solid = piece->solid;
    if (!solid || piece->freedom == FEM_FLOATING)
        return fem_scale(piece->motion.velocity, piece->mass);
    fem_vec3 sum = {0};
    for (size_t b = 0; b < solid->block_count; b++) {
        fem_float4 part = {0};
        for (size_t n = solid->blocks[b].first; n < solid->blocks[b].end; n++)
            part += solid->masses[n] * solid->d[n];
        sum = fem_add(sum, fem_from_float4(part));
    }
    return fem_mat_apply(piece->motion.rotation, sum);
}

double fem_piece_own_speed(const fem_piece *piece)
{
    float square = 0;
    for (size_t n = 0; piece->solid && n < piece->solid->node_count; n++) {
        float own = fem_float4_sum(piece->solid->d[n] * piece->solid->d[n]);
        square = FEM_MAX(square, own);
    }
    return sqrtf(square);
}

double fem_piece_top_speed(const fem_piece *piece)
{
    return fem_piece_own_speed(piece) + fem_length(piece->motion.velocity) +
           piece->reach * fem_length(piece->motion.spin);
}

double fem_piece_sound(const fem_piece *piece)
{
    const fem_materials *materials = &piece->member->actor->materials;
    double least = HUGE_VAL;
    for (size_t i = 0; i < materials->count; i++)
        least = fem_min(least, materials->table[i].young / materials->table[i].density);
    return sqrt(least);
}
