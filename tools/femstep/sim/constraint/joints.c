#include "constraint/joints.h"

#include "body/shell.h"

enum { ANCHOR_ROUNDS = 8 };

bool sim_joints_hold(const sim_joints *joints, const sim_body *body)
{
    for (const sim_joint *joint = joints->items; joint < joints->items + joints->count; joint++)
        if (sim_joint_holds(joint) &&
            (sim_joint_body(joint, 0) == body || sim_joint_body(joint, 1) == body))
            return true;
    return false;
}

double sim_joints_target_speed(const sim_joints *joints)
{
    double speed = 0;
    for (const sim_joint *joint = joints->items; joint < joints->items + joints->count; joint++) {
        double reach = joint->kind == FEM_HINGE_JOINT ? 2 * joint->lever : 1;
        for (int e = 0; e < 2 && joint->kind == FEM_HINGE_JOINT && sim_joint_body(joint, e); e++)
            reach += sim_joint_body(joint, e)->model->gyration_radius;
        speed = fem_max(speed,
                        fem_length(joint->target_velocity) + reach * fabs(joint->law.motor_speed));
    }
    return speed;
}

uint32_t sim_element_at(const fem_mesh *mesh, const fem_embedder *embedder, fem_vec3 point)
{
    if (mesh->tet_count > 0)
        return fem_embed(embedder, point, NULL, NULL);
    uint32_t nearest = 0;
    double minimum = HUGE_VAL, weights[4];
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        fem_vec3 foot = {0};
        fem_face_coordinates(weights, mesh->nodes, mesh->faces[f], point);
        for (int i = 0; i < fem_face_size(mesh->faces[f]); i++)
            foot = fem_add_scaled(foot, weights[i], mesh->nodes[mesh->faces[f][i]]);
        if (fem_distance(foot, point) < minimum) {
            minimum = fem_distance(foot, point);
            nearest = f;
        }
    }
    return nearest;
}

fem_vec3 sim_anchor_position(const sim_anchor *anchor)
{
    const sim_piece *piece = sim_anchor_piece(anchor);
    sim_node_weights follows;
    return piece ? fem_add(piece->state.centre,
                           fem_mat_apply(piece->state.rotation, sim_anchor_arm(anchor, &follows)))
                 : anchor->point;
}

static sim_anchor nearest_corner(sim_body *body, fem_vec3 position)
{
    const fem_mesh *mesh = &body->topology.mesh;
    sim_anchor nearest = {body, 0, body->pieces.items[0]->rest_centre};
    double least = HUGE_VAL;
    for (uint32_t e = 0; e < fem_mesh_element_count(mesh); e++) {
        sim_anchor corner = {body, e, mesh->nodes[fem_mesh_element(mesh, e)[e % 3]]};
        double distance = fem_distance(sim_anchor_position(&corner), position);
        if (distance < least) {
            least = distance;
            nearest = corner;
        }
    }
    return nearest;
}

/* Newton's method on the anchor's own element. A shell takes no part of the way out of its plane
 * from its nodes, which leaves that in its frame. */
static fem_vec3 rest_step(sim_anchor anchor, fem_vec3 error)
{
    double size = sim_anchor_piece(&anchor)->tolerance;
    fem_vec3 here = sim_anchor_position(&anchor);
    fem_mat3 slopes;
    for (int i = 0; i < 3; i++) {
        sim_anchor beside = anchor;
        beside.point.at[i] += size;
        slopes.row[i] = fem_scale(fem_sub(sim_anchor_position(&beside), here), 1 / size);
    }
    return fem_mat_apply_transposed(fem_mat_inverse(slopes), error);
}

sim_anchor sim_anchor_at(sim_body *body, fem_vec3 position)
{
    if (!body)
        return (sim_anchor){.point = position};
    const fem_mesh *mesh = &body->topology.mesh;
    sim_anchor anchor = nearest_corner(body, position);
    const sim_piece *piece = sim_anchor_piece(&anchor);
    anchor.point = fem_add(
        anchor.point, sim_piece_to_local(piece, fem_sub(position, sim_anchor_position(&anchor))));
    fem_embedder embedder = mesh->tet_count > 0 ? fem_embedder_build(mesh) : (fem_embedder){0};
    sim_anchor best = anchor;
    double least = HUGE_VAL;
    for (int round = 0; round < ANCHOR_ROUNDS && mesh->node_count > 0; round++) {
        anchor.element = sim_element_at(mesh, &embedder, anchor.point);
        fem_vec3 error = fem_sub(position, sim_anchor_position(&anchor));
        if (fem_length(error) < least) {
            least = fem_length(error);
            best = anchor;
        }
        if (!(fem_length(error) > 1e-3 * piece->tolerance))
            break;
        anchor.point = fem_add(anchor.point, rest_step(anchor, error));
    }
    fem_embedder_free(&embedder);
    return best;
}

void sim_joint_mount(sim_joint *joint, uint32_t bone)
{
    const sim_body *body = sim_joint_body(joint, 1);
    if (!sim_body_is_animated_obstacle(body))
        return;
    const fem_rig *rig = &body->animation->rigs[1];
    fem_triangles posed = fem_rig_mesh(rig);
    fem_triangle_bvh bvh = fem_triangle_bvh_build(posed);
    for (size_t p = 0; p < joint->points.count; p++) {
        fem_vec3 point = joint->points.items[p].ends[1].point;
        joint->points.items[p].ride = bone == FEM_NONE ? fem_rig_bind_posed(rig, &bvh, point)
                                                       : fem_rig_bind_node(rig, bone, point);
    }
    fem_triangle_bvh_free(&bvh);
    fem_free(posed.positions);
}

/* The points are spread over the first body that has nodes, so that they lie in its material, or
 * else over the first one. */
static void add_frame(sim_joint *joint, const sim_anchor ends[2], fem_vec3 axis)
{
    const sim_piece *pieces[2] = {sim_anchor_piece(&ends[0]), sim_anchor_piece(&ends[1])};
    const sim_piece *piece =
        pieces[!pieces[0]->flex && pieces[1] && (pieces[1]->flex || !(pieces[0]->mass > 0))];
    fem_vec3 pivot = sim_anchor_position(&ends[0]), out = fem_sub(piece->state.centre, pivot);
    double size = piece->mass > 0 ? piece->gyration_radius : 1;
    double half = piece->flex ? fem_max(sim_piece_spread(piece, axis), size / 10)
                              : fem_max(size, fem_length(out));
    out = fem_add_scaled(out, -fem_dot(out, axis), axis);
    joint->lever = fem_max(fem_length(out), size / 2);
    out = fem_length(out) > 1e-6 * size ? fem_unit(out) : fem_perpendicular(axis);
    fem_vec3 start = fem_add_scaled(pivot, -half, axis);
    const fem_vec3 points[SIM_FRAME_POINTS] = {
        start, fem_add_scaled(pivot, half, axis), fem_add_scaled(start, joint->lever, out),
        fem_add_scaled(start, joint->lever, fem_cross(axis, out))};
    for (int i = 0; i < SIM_FRAME_POINTS; i++)
        FEM_PUSH(joint->points,
                 (sim_joint_point){.ends = {sim_anchor_at(ends[0].body, points[i]),
                                            sim_anchor_at(ends[1].body, points[i])}});
}

sim_joint sim_joint_make(fem_joint_kind kind, const fem_joint_law *law, const sim_anchor ends[2],
                         fem_vec3 axis, uint32_t bone)
{
    sim_joint joint = {kind, *law, .max_force = HUGE_VAL};
    /* Only the second end can be the world, or ride on a clip. */
    int swap = !ends[0].body || (sim_body_is_animated_obstacle(ends[0].body) && ends[1].body);
    const sim_anchor ordered[2] = {ends[swap], ends[!swap]};
    if (kind == FEM_HINGE_JOINT || kind == FEM_SLIDER_JOINT)
        add_frame(&joint, ordered, fem_scale(fem_unit(axis), swap ? -1 : 1));
    else
        FEM_PUSH(joint.points, (sim_joint_point){.ends = {ordered[0], ordered[1]}});
    sim_joint_mount(&joint, bone);
    return joint;
}
