#include "constraint/joints.h"

#include "body/embed.h"
#include "body/shell.h"

bool sim_joints_hold(const sim_joints *joints, const sim_body *body)
{
    for (size_t j = 0; j < joints->count; j++)
        if (joints->items[j].ends[0].body == body || joints->items[j].ends[1].body == body)
            return true;
    return false;
}

double sim_joints_target_speed(const sim_joints *joints)
{
    double speed = 0;
    for (size_t j = 0; j < joints->count; j++)
        speed = fem_max(speed, fem_length(joints->items[j].target_velocity));
    return speed;
}

/* Returns where the end is, and sets `velocity` to its velocity if that is a kinematic piece's. */
static fem_vec3 locate_end(sim_side *side, const sim_anchor *end, double elapsed,
                           fem_vec3 *velocity)
{
    const sim_piece *piece = side->piece = sim_anchor_piece(end);
    if (!piece)
        return fem_add_scaled(end->point, elapsed, *velocity);
    const sim_piece_state *state = &piece->state;
    sim_node_weights follows;
    side->arm = fem_mat_apply(state->rotation, sim_anchor_arm(end, &follows));
    if (piece->flex)
        sim_side_add(side, &follows, 1);
    if (piece->motion_type != SIM_KINEMATIC)
        return fem_add(state->centre, side->arm);
    side->arm = fem_mat_apply(fem_rotation_from_vector(fem_scale(state->spin, elapsed)), side->arm);
    *velocity = sim_frame_velocity(state, side->arm);
    return fem_add(fem_add_scaled(state->centre, elapsed, state->velocity), side->arm);
}

sim_contact sim_joint_contact(const sim_joint *joint, size_t number, double elapsed)
{
    /* Features count down from the top, apart from those of contact points. */
    sim_contact contact = {.axes = fem_mat_identity(),
                           .max_force = joint->max_force,

                           .feature = UINT64_MAX - number};
    fem_vec3 velocities[2] = {[1] = joint->target_velocity};
    contact.point = locate_end(&contact.sides[0], &joint->ends[0], elapsed, &velocities[0]);
    contact.gap = fem_sub(contact.point,
                          locate_end(&contact.sides[1], &joint->ends[1], elapsed, &velocities[1]));
    /* Two free pieces act on each other at one point, or their impulses would be a couple. */
    const sim_piece *a = contact.sides[0].piece, *b = contact.sides[1].piece;
    for (int s = 0;
         s < 2 && a && b && a->motion_type == SIM_DYNAMIC && b->motion_type == SIM_DYNAMIC; s++)
        contact.sides[s].arm = fem_add_scaled(contact.sides[s].arm, s ? 0.5 : -0.5, contact.gap);
    if (a && fem_mat_dot(joint->axes, joint->axes) > 0)
        contact.axes = fem_mat_mul(joint->axes, fem_mat_transpose(a->state.rotation));
    contact.gap = fem_mat_apply(contact.axes, contact.gap);
    contact.kinematic_velocity = fem_mat_apply(contact.axes, fem_sub(velocities[0], velocities[1]));
    return contact;
}

/* A point of one body's rest shape in the other's, with both as they were placed. */
static fem_vec3 carry_over(const sim_body *from, const sim_body *to, fem_vec3 point)
{
    const fem_placement *a = &from->placement, *b = &to->placement;
    fem_vec3 placed =
        fem_add(fem_sub(a->translation, b->translation), fem_mat_apply(a->rotation, point));
    return fem_mat_apply_transposed(b->rotation, placed);
}

/* The element of a solid or a shell that holds a point of its rest shape, or is nearest. */
static uint32_t element_at(const fem_mesh *mesh, const fem_embedder *embedder, fem_vec3 point)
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

static void glue_point(sim_joints *joints, sim_anchor own, sim_body *other,
                       const fem_embedder *embedder)
{
    sim_anchor end = {other, 0, carry_over(own.body, other, own.point)};
    end.element = element_at(&other->topology.mesh, embedder, end.point);
    FEM_PUSH(*joints, (sim_joint){{own, end}, .max_force = HUGE_VAL});
}

/* Two rigid bodies are welded by exactly six constraints: three at a point, two at a second and one
 * at a third. More would be redundant, and their forces could grow against each other. */
static void weld(sim_joints *joints, sim_body *body, sim_body *other)
{
    const sim_piece *piece = body->pieces.items[0];
    for (int i = 0; i < 3; i++) {
        sim_anchor own = {body, 0, piece->rest_centre};
        sim_joint joint = {.max_force = HUGE_VAL};
        if (i > 0)
            own.point.at[i - 1] += piece->gyration_radius;
        for (int axis = i; axis < 3; axis++)
            joint.axes.row[axis].at[axis] = 1;
        joint.ends[0] = own;
        joint.ends[1] = (sim_anchor){other, 0, carry_over(body, other, own.point)};
        FEM_PUSH(*joints, joint);
    }
}

/* A rigid body is glued to a deformable one by the corners of a tetrahedron. It lies where the two
 * bodies are nearest, and is about as large as the smaller of them allows. */
static void glue_rigid(sim_joints *joints, sim_body *body, sim_body *other,
                       const fem_embedder *embedder)
{
    static const double corners[4][3] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
    const sim_piece *piece = body->pieces.items[0];
    const fem_mesh *mesh = &other->topology.mesh;
    fem_vec3 centre = piece->rest_centre;
    double size = piece->gyration_radius / 2;
    const uint32_t *element =
        fem_mesh_element(mesh, element_at(mesh, embedder, carry_over(body, other, centre)));
    fem_vec3 sum = {0};
    for (int i = 0; i < fem_face_size(element); i++)
        sum = fem_add(sum, mesh->nodes[element[i]]);
    centre = carry_over(other, body, fem_scale(sum, 1.0 / fem_face_size(element)));
    size = fem_min(size, other->model->gyration_radius / 2);
    for (int i = 0; i < 4; i++)
        glue_point(
            joints,
            (sim_anchor){
                body, 0,
                fem_add_scaled(centre, size, fem_vec(corners[i][0], corners[i][1], corners[i][2]))},
            other, embedder);
}

static void glue_nodes(sim_joints *joints, sim_body *body, uint32_t glue, sim_body *other,
                       const fem_embedder *embedder)
{
    const fem_mesh *mesh = &body->topology.mesh;
    const fem_placement *place = &body->placement;
    uint32_t *node_tets = FEM_NEW(uint32_t, mesh->node_count);
    for (uint32_t e = 0; e < fem_mesh_element_count(mesh); e++)
        for (int i = 0; i < fem_face_size(fem_mesh_element(mesh, e)); i++)
            node_tets[fem_mesh_element(mesh, e)[i]] = e;
    for (size_t i = 0; i < place->glued_count; i++) {
        uint32_t node = place->glued[i][0];
        size_t tie = node - (size_t)place->quadratic_nodes;
        sim_anchor own =
            mesh->edges && node >= place->quadratic_nodes
                ? (sim_anchor){body, place->tie_tets[tie], fem_tie_centre(place, mesh, tie)}
                : (sim_anchor){body, node_tets[node], mesh->nodes[node]};
        if (place->glued[i][1] == glue)
            glue_point(joints, own, other, embedder);
    }
    fem_free(node_tets);
}

void sim_joints_glue(sim_joints *joints, sim_body *body, uint32_t glue, sim_body *other)
{
    fem_embedder embedder = {0};
    if (other->topology.mesh.tet_count > 0)
        embedder = fem_embedder_build(&other->topology.mesh);
    if (body->topology.mesh.node_count > 0)
        glue_nodes(joints, body, glue, other, &embedder);
    else if (other->topology.mesh.node_count > 0)
        glue_rigid(joints, body, other, &embedder);
    else
        weld(joints, body, other);
    fem_embedder_free(&embedder);
}
