#include "contact/joints.h"

#include "base/rotation.h"
#include "body/embed.h"
#include "body/shell.h"

#include <string.h>

fem_piece *fem_end_piece(const fem_end *end)
{
    if (!end->member)
        return NULL;
    const fem_body_state *actor = end->member->actor;
    const fem_mesh *mesh = &actor->mesh;
    return end->member->pieces
        .items[mesh->node_count ? actor->node_pieces[fem_mesh_element(mesh, end->tet)[0]] : 0];
}

bool fem_joints_hold(const fem_joints *joints, const fem_member *member)
{
    for (size_t j = 0; j < joints->count; j++)
        if (joints->items[j].ends[0].member == member || joints->items[j].ends[1].member == member)
            return true;
    return false;
}

double fem_joints_target_speed(const fem_joints *joints)
{
    double speed = 0;
    for (size_t j = 0; j < joints->count; j++) {
        const fem_piece *piece = fem_end_piece(&joints->items[j].ends[1]);
        if (piece && piece->freedom == FEM_DRIVEN)
            speed = fem_max(speed, fem_piece_top_speed(piece));
    }
    return speed;
}

/* Returns where the end is, and adds its velocity to `drift` if that is prescribed. */
static fem_vec3 locate_end(fem_side *side, const fem_end *end, double elapsed, fem_vec3 *drift)
{
    const fem_piece *piece = side->piece = fem_end_piece(end);
    if (!piece)
        return end->point;
    const fem_motion *motion = &piece->motion;
    fem_vec3 local = fem_sub(end->point, piece->rest_centre);
    const fem_solid *solid = fem_piece_shape(piece);
    if (solid) {
        const fem_mesh *mesh = &end->member->actor->mesh;
        double exact[4];
        float weights[4] = {0};
        uint32_t nodes[4] = {0};
        const uint32_t *element = fem_mesh_element(mesh, end->tet);
        (mesh->face_count ? fem_face_coordinates : fem_tet_coordinates)(exact, mesh->nodes, element,
                                                                        end->point);
        for (int i = 0; i < fem_face_size(element); i++) {
            nodes[i] = end->member->node_numbers[element[i]];
            weights[i] = (float)exact[i];
            local = fem_add_scaled(local, exact[i], fem_from_float4(solid->u[nodes[i]]));
        }
        if (piece->solid)
            fem_side_add(side, nodes, weights, 1);
    }
    side->arm = fem_mat_apply(motion->rotation, local);
    if (piece->freedom != FEM_DRIVEN)
        return fem_add(motion->centre, side->arm);
    side->arm =
        fem_mat_apply(fem_rotation_from_vector(fem_scale(motion->spin, elapsed)), side->arm);
    *drift = fem_add(motion->velocity, fem_cross(motion->spin, side->arm));
    return fem_add(fem_add_scaled(motion->centre, elapsed, motion->velocity), side->arm);
}

fem_contact fem_joint_contact(const fem_joint *joint, size_t number, double elapsed)
{
    /* Counted down from the top, away from the features of touches. */
    fem_contact contact = {.axes = fem_mat_identity(),
                           .strength = joint->strength,
                           .glued = true,
                           .feature = UINT64_MAX - number};
    fem_vec3 drifts[2] = {0};
    contact.point = locate_end(&contact.sides[0], &joint->ends[0], elapsed, &drifts[0]);
    contact.gap =
        fem_sub(contact.point, locate_end(&contact.sides[1], &joint->ends[1], elapsed, &drifts[1]));
    contact.drift = fem_sub(drifts[0], drifts[1]);
    return contact;
}

/* A point of one body's rest shape in the other's, with both as they were placed. */
static fem_vec3 carry_over(const fem_member *from, const fem_member *to, fem_vec3 point)
{
    const fem_placement *a = &from->actor->placement, *b = &to->actor->placement;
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
    double least = HUGE_VAL, weights[4];
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        fem_vec3 foot = {0};
        fem_face_coordinates(weights, mesh->nodes, mesh->faces[f], point);
        for (int i = 0; i < fem_face_size(mesh->faces[f]); i++)
            foot = fem_add_scaled(foot, weights[i], mesh->nodes[mesh->faces[f][i]]);
        if (fem_distance(foot, point) < least) {
            least = fem_distance(foot, point);
            nearest = f;
        }
    }
    return nearest;
}

static void glue_point(fem_joints *joints, fem_end own, fem_member *other,
                       const fem_embedder *embedder)
{
    fem_end end = {other, 0, carry_over(own.member, other, own.point)};
    end.tet = element_at(&other->actor->mesh, embedder, end.point);
    FEM_PUSH(*joints, (fem_joint){{own, end}, HUGE_VAL});
}

/* A rigid body is welded by the corners of a tetrahedron. It lies where the two bodies are nearest,
 * and is about as large as the smaller of them allows. */
static void glue_rigid(fem_joints *joints, fem_member *member, fem_member *other,
                       const fem_embedder *embedder)
{
    static const double corners[4][3] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
    const fem_piece *piece = member->pieces.items[0];
    const fem_mesh *mesh = &other->actor->mesh;
    fem_vec3 centre = piece->rest_centre;
    double size = piece->radius / 2;
    if (mesh->node_count > 0) {
        const uint32_t *element =
            fem_mesh_element(mesh, element_at(mesh, embedder, carry_over(member, other, centre)));
        fem_vec3 sum = {0};
        for (int i = 0; i < fem_face_size(element); i++)
            sum = fem_add(sum, mesh->nodes[element[i]]);
        centre = carry_over(other, member, fem_scale(sum, 1.0 / fem_face_size(element)));
        size = fem_min(size, other->radius / 2);
    }
    for (int i = 0; i < 4; i++)
        glue_point(joints,
                   (fem_end){member, 0,
                             fem_add_scaled(centre, size,
                                            fem_vec(corners[i][0], corners[i][1], corners[i][2]))},
                   other, embedder);
}

static void glue_solid(fem_joints *joints, fem_member *member, uint32_t glue, fem_member *other,
                       const fem_embedder *embedder)
{
    const fem_mesh *mesh = &member->actor->mesh;
    const fem_placement *place = &member->actor->placement;
    uint32_t *node_tets = FEM_NEW(uint32_t, mesh->node_count);
    for (uint32_t e = 0; e < fem_mesh_element_count(mesh); e++)
        for (int i = 0; i < fem_face_size(fem_mesh_element(mesh, e)); i++)
            node_tets[fem_mesh_element(mesh, e)[i]] = e;
    for (size_t i = 0; i < place->glued_count; i++) {
        uint32_t node = place->glued[i][0];
        if (place->glued[i][1] == glue)
            glue_point(joints, (fem_end){member, node_tets[node], mesh->nodes[node]}, other,
                       embedder);
    }
    free(node_tets);
}

static fem_status find_partner(fem_member **other, const fem_member *member, const char *name,
                               fem_member *members, size_t member_count, fem_error *err)
{
    size_t count = 0;
    for (size_t m = 0; m < member_count; m++)
        if (&members[m] != member && members[m].pieces.count > 0 &&
            strcmp(members[m].actor->body->name, name) == 0) {
            *other = &members[m];
            count++;
        }
    if (count != 1)
        return fem_fail(err, FEM_BAD_INPUT,
                        "body '%s' is glued to '%s', and %zu other bodies have that name: give it "
                        "to exactly one, with --name",
                        member->actor->body->name, name, count);
    return FEM_OK;
}

fem_status fem_joints_glue(fem_joints *joints, fem_member *members, size_t member_count,
                           fem_error *err)
{
    for (size_t m = 0; m < member_count; m++) {
        fem_member *member = &members[m], *other = NULL;
        const fem_placement *place = &member->actor->placement;
        for (uint32_t g = 0; g < place->glue_count && member->pieces.count > 0; g++) {
            FEM_TRY(
                find_partner(&other, member, place->glue_bodies[g], members, member_count, err));
            fem_embedder embedder = {0};
            if (other->actor->mesh.tet_count > 0)
                embedder = fem_embedder_build(&other->actor->mesh);
            if (member->actor->mesh.node_count > 0)
                glue_solid(joints, member, g, other, &embedder);
            else
                glue_rigid(joints, member, other, &embedder);
            fem_embedder_free(&embedder);
        }
    }
    return FEM_OK;
}
