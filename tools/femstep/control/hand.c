#include "control/hand.h"

enum { MOST_FINGERS = 24 };

/* The hand can give a body this acceleration [m/s^2], beyond twice its weight. For a light body
 * that is pinned, it can also pull with this stress over its patch [Pa]. */
static const double AGILITY = 150, FIRM_STRESS = 1e6;

/* The patch is large enough to bear this many times the body's weight, within these shares of its
 * radius of gyration. */
static const double WEIGHTS_BORNE = 4, LEAST_PATCH = 0.2, MOST_PATCH = 0.7;

/* The held point closes on the goal in about this time [s]. */
static const double RESPONSE = 1.0 / 40;

static fem_vec3 position_of(const fem_end *end)
{
    return fem_joint_contact(&(fem_joint){.ends = {*end}}, 0, 0).point;
}

/* A point's barycentric coordinates in a tet as it is now. Returns the least of them. */
static double coordinates_now(double weights[4], fem_member *member, uint32_t tet, fem_vec3 point)
{
    const fem_mesh *mesh = &member->actor->mesh;
    fem_vec3 corners[4];
    for (int i = 0; i < 4; i++)
        corners[i] = position_of(&(fem_end){member, tet, mesh->nodes[mesh->tets[tet][i]]});
    fem_tet_coordinates(weights, corners, (const uint32_t[]){0, 1, 2, 3}, point);
    double least = fem_min(fem_min(weights[0], weights[1]), fem_min(weights[2], weights[3]));
    return isfinite(weights[0] + weights[1] + weights[2] + weights[3]) ? least : -HUGE_VAL;
}

/* The material at `point`, or near it, among the tets round the node. */
static fem_end find_in_solid(fem_member *member, uint32_t node, fem_vec3 point)
{
    const fem_mesh *mesh = &member->actor->mesh;
    fem_end end = {member, FEM_NONE, mesh->nodes[node]};
    double deepest = -HUGE_VAL;
    for (uint32_t t = 0; t < mesh->tet_count; t++) {
        const uint32_t *tet = mesh->tets[t];
        if (tet[0] != node && tet[1] != node && tet[2] != node && tet[3] != node)
            continue;
        end.tet = end.tet == FEM_NONE ? t : end.tet;
        double weights[4], depth = coordinates_now(weights, member, t, point), total = 0;
        if (!(depth > deepest))
            continue;
        deepest = depth;
        fem_vec3 sum = {0};
        for (int i = 0; i < 4; i++) {
            total += fem_max(weights[i], 0);
            sum = fem_add_scaled(sum, fem_max(weights[i], 0), mesh->nodes[tet[i]]);
        }
        end = (fem_end){member, t, fem_scale(sum, 1 / total)};
    }
    return end;
}

static fem_end find_in_shell(fem_member *member, uint32_t node)
{
    const fem_mesh *mesh = &member->actor->mesh;
    fem_end end = {member, FEM_NONE, mesh->nodes[node]};
    for (size_t i = 0; i < 4 * mesh->face_count; i++)
        if (mesh->faces[i / 4][i % 4] == node)
            end.tet = (uint32_t)(i / 4);
    return end;
}

static fem_end find_in_rigid(fem_member *member, fem_vec3 point)
{
    const fem_piece *piece = member->pieces.items[0];
    fem_vec3 arm =
        fem_mat_apply_transposed(piece->motion.rotation, fem_sub(point, piece->motion.centre));
    double share = piece->reach / fem_max(fem_length(arm), piece->reach);
    return (fem_end){member, 0, fem_add_scaled(piece->rest_centre, share, arm)};
}

/* Puts fingers on the nodes within `radius` of the first that are joined to it there, and so not
 * on a neighbouring limb. Each is as far as can be from those before it. */
static void spread_fingers(fem_hand *hand, double radius)
{
    const fem_end first = hand->fingers.items[0];
    const fem_mesh *mesh = &first.member->actor->mesh;
    fem_groups corners =
        fem_groups_by_label((const uint32_t *)mesh->tets, 4 * mesh->tet_count, mesh->node_count);
    double *room = FEM_NEW(double, mesh->node_count); /* to the nearest finger; 0 until reached */
    fem_indices patch = {0};                          /* a corner of a tet for each node */
    FEM_PUSH(patch, 4 * first.tet);
    for (size_t i = 0; i < patch.count; i++) {
        uint32_t node = mesh->tets[patch.items[i] / 4][patch.items[i] % 4];
        for (size_t j = 4 * (size_t)corners.start[node]; j < 4 * (size_t)corners.start[node + 1];
             j++) {
            uint32_t tet = corners.members[j / 4] / 4, other = mesh->tets[tet][j % 4];
            double distance = fem_distance(mesh->nodes[other], first.point);
            if (room[other] > 0 || (distance > radius && tet != first.tet))
                continue;
            room[other] = distance + 1e-9 * radius;
            FEM_PUSH(patch, 4 * tet + (uint32_t)(j % 4));
        }
    }
    const uint32_t *nodes = (const uint32_t *)mesh->tets;
    while (hand->fingers.count < MOST_FINGERS) {
        uint32_t best = patch.items[0];
        for (size_t i = 0; i < patch.count; i++) {
            double *own = &room[nodes[patch.items[i]]];
            *own = fem_min(*own, fem_distance(mesh->nodes[nodes[patch.items[i]]],
                                              hand->fingers.items[hand->fingers.count - 1].point));
            best = *own > room[nodes[best]] ? patch.items[i] : best;
        }
        if (room[nodes[best]] < 0.1 * radius)
            break;
        FEM_PUSH(hand->fingers, (fem_end){first.member, best / 4, mesh->nodes[nodes[best]]});
    }
    free(patch.items);
    free(room);
    fem_groups_free(&corners);
}

/* The stress that distorts a material a good deal, but does not crush it [Pa]. */
static double bearable_stress(const fem_material *material)
{
    return material->yield > 0 ? fem_min(material->young, 3 * material->yield) : material->young;
}

void fem_hand_grab(fem_hand *hand, fem_world *world, fem_member *member, uint32_t node,
                   fem_vec3 point)
{
    const fem_body_state *actor = member->actor;
    fem_hand_release(hand, world);
    if (!member->present || member->pieces.count == 0 || actor->rigid.fixed)
        return;
    fem_end end = actor->mesh.tet_count    ? find_in_solid(member, node, point)
                  : actor->mesh.face_count ? find_in_shell(member, node)
                                           : find_in_rigid(member, point);
    if (end.tet == FEM_NONE)
        return;
    FEM_PUSH(hand->fingers, end);
    hand->goal = position_of(&end);
    hand->offset = fem_sub(point, hand->goal);
    const fem_piece *piece = fem_end_piece(&end);
    double weight = piece->mass * fem_length(world->settings.run.gravity);
    hand->strength = AGILITY * piece->mass + 2 * weight;
    if (!fem_piece_shape(piece) || member->kind)
        return;
    double stress = bearable_stress(fem_element_material(&actor->materials, end.tet));
    double needed = WEIGHTS_BORNE * fem_max(weight, 9.81 * piece->mass) / stress;
    double radius =
        fem_clamp(sqrt(needed / FEM_PI), LEAST_PATCH * piece->radius, MOST_PATCH * piece->radius);
    double area = FEM_PI * radius * radius;
    hand->strength = fem_min(fem_max(hand->strength, FIRM_STRESS * area), stress * area);
    spread_fingers(hand, radius);
}

void fem_hand_drag(fem_hand *hand, fem_vec3 goal)
{
    hand->goal = fem_sub(goal, hand->offset);
}

void fem_hand_release(fem_hand *hand, fem_world *world)
{
    if (hand->fingers.count > 0)
        fem_world_wake(world, fem_end_piece(&hand->fingers.items[0]));
    hand->fingers.count = 0;
}

/* No faster than it can stop at the goal, nor than would cross the piece within one frame. */
static fem_vec3 choose_velocity(const fem_hand *hand, const fem_piece *piece, double frame)
{
    fem_vec3 way = fem_sub(hand->goal, position_of(&hand->fingers.items[0]));
    double distance = fem_length(way), braking = 0.25 * hand->strength / piece->mass;
    double speed = fem_min(distance / fem_max(RESPONSE, 1.5 * frame), sqrt(2 * braking * distance));
    return fem_scale(fem_unit(way), fem_min(speed, 2 * piece->reach / fem_min(frame, RESPONSE)));
}

fem_status fem_hand_advance(const fem_hand *hand, fem_world *world, fem_error *err)
{
    if (hand->fingers.count == 0)
        return fem_world_advance(world, err);
    fem_piece *piece = fem_end_piece(&hand->fingers.items[0]);
    /* To the joints, the hand is a driven body whose own coordinates are the world's. */
    fem_body_state actor = {0};
    fem_piece palm = {
        .id = UINT64_MAX,
        .reach = piece->reach,
        .frequency = HUGE_VAL,
        .freedom = FEM_DRIVEN,
        .motion = {.rotation = fem_mat_identity(),
                   .velocity = choose_velocity(hand, piece, 1 / world->settings.run.fps)}};
    fem_piece *pieces[] = {&palm};
    fem_member holder = {.actor = &actor, .pieces = {pieces, 1, 1}, .present = true};
    palm.member = &holder;
    size_t own_count = world->joints.count;
    fem_world_wake(world, piece);
    for (size_t f = 0; f < hand->fingers.count; f++) {
        const fem_end *finger = &hand->fingers.items[f];
        if (fem_end_piece(finger) == piece) /* it has not broken off */
            FEM_PUSH(world->joints,
                     (fem_joint){.ends = {*finger, {&holder, 0, position_of(finger)}}});
    }
    for (size_t j = own_count; j < world->joints.count; j++)
        world->joints.items[j].strength =
            hand->strength / (double)(world->joints.count - own_count);
    fem_status status = fem_world_advance(world, err);
    world->joints.count = own_count;
    return status;
}
