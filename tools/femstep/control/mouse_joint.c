#include "control/mouse_joint.h"

#include "body/quadratic.h"

/* The joint can give a body this acceleration [m/s^2], beyond twice its weight. For a light body
 * that is pinned, it can also pull with this stress over its region [Pa]. */
static const double MAX_ACCELERATION = 150, MIN_STRESS = 1e6;

/* The region is large enough to bear this many times the body's weight, within these shares of its
 * radius of gyration. */
static const double WEIGHTS_BORNE = 4, MIN_RADIUS = 0.2, MAX_RADIUS = 0.7;

/* The held point closes on the goal in about this time [s]. */
static const double RESPONSE = 1.0 / 40;

static const fem_mesh *mesh_of(const sim_world *world, sim_body_id body)
{
    return &sim_body_read(world, body).topology->mesh;
}

static size_t piece_at(const sim_world *world, sim_point at)
{
    const fem_topology *topology = sim_body_read(world, at.body).topology;
    const fem_mesh *mesh = &topology->mesh;
    return mesh->node_count ? topology->node_pieces[fem_mesh_element(mesh, at.element)[0]] : 0;
}

/* A point's barycentric coordinates in a tet as it is now. Returns the least of them. */
static double coordinates_now(double weights[4], const sim_world *world, sim_body_id body,
                              uint32_t tet, fem_vec3 point)
{
    const fem_mesh *mesh = mesh_of(world, body);
    fem_vec3 corners[4];
    for (int i = 0; i < 4; i++)
        corners[i] =
            sim_point_position(world, (sim_point){body, tet, mesh->nodes[mesh->tets[tet][i]]});
    fem_tet_coordinates(weights, corners, (const uint32_t[]){0, 1, 2, 3}, point);
    double minimum = fem_min(fem_min(weights[0], weights[1]), fem_min(weights[2], weights[3]));
    return isfinite(weights[0] + weights[1] + weights[2] + weights[3]) ? minimum : -HUGE_VAL;
}

/* The material at `point`, or near it, among the tets round the node. */
static sim_point find_in_solid(const sim_world *world, sim_body_id body, uint32_t node,
                               fem_vec3 point)
{
    const fem_mesh *mesh = mesh_of(world, body);
    sim_point end = {body, FEM_NONE, mesh->nodes[node]};
    double deepest = -HUGE_VAL;
    for (uint32_t t = 0; t < mesh->tet_count; t++) {
        const uint32_t *tet = mesh->tets[t];
        uint32_t nodes[FEM_TET_NODES];
        bool has_node = false;
        for (int n = 0, count = fem_element_nodes(nodes, mesh, t); n < count; n++)
            has_node |= nodes[n] == node;
        if (!has_node || (mesh->edges && fem_tet_is_empty(mesh, t)))
            continue;
        end.element = end.element == FEM_NONE ? t : end.element;
        double weights[4], depth = coordinates_now(weights, world, body, t, point), total = 0;
        if (!(depth > deepest))
            continue;
        deepest = depth;
        fem_vec3 sum = {0};
        for (int i = 0; i < 4; i++) {
            total += fem_max(weights[i], 0);
            sum = fem_add_scaled(sum, fem_max(weights[i], 0), mesh->nodes[tet[i]]);
        }
        end = (sim_point){body, t, fem_scale(sum, 1 / total)};
    }
    return end;
}

static sim_point find_in_shell(const sim_world *world, sim_body_id body, uint32_t node)
{
    const fem_mesh *mesh = mesh_of(world, body);
    sim_point end = {body, FEM_NONE, mesh->nodes[node]};
    for (size_t i = 0; i < 4 * mesh->face_count; i++)
        if (mesh->faces[i / 4][i % 4] == node)
            end.element = (uint32_t)(i / 4);
    return end;
}

static sim_point find_in_rigid(const sim_world *world, sim_body_id body, fem_vec3 point)
{
    sim_piece_view piece = sim_piece_read(world, body, 0);
    fem_vec3 arm = fem_mat_apply_transposed(piece.pose.rotation, fem_sub(point, piece.centre));
    double share = piece.bounding_radius / fem_max(fem_length(arm), piece.bounding_radius);
    return (sim_point){body, 0, fem_add_scaled(piece.rest_centre, share, arm)};
}

/* Adds anchors by farthest-point sampling of the nodes within `radius` of the first. Only nodes
 * that are connected to it within that radius count, so none is on a neighbouring limb. */
static void add_anchors(fem_mouse_joint *mouse, const fem_mesh *mesh, double radius)
{
    const sim_point first = mouse->anchors.items[0];

    fem_groups corners =
        fem_groups_by_label((const uint32_t *)mesh->tets, 4 * mesh->tet_count, mesh->node_count);
    double *distances =
        FEM_NEW(double, mesh->node_count); /* to the nearest anchor; 0 until reached */
    fem_indices region = {0};              /* a corner of a tet for each node */
    FEM_PUSH(region, 4 * first.element);
    for (size_t i = 0; i < region.count; i++) {
        uint32_t node = mesh->tets[region.items[i] / 4][region.items[i] % 4];
        for (size_t j = 4 * (size_t)corners.start[node]; j < 4 * (size_t)corners.start[node + 1];
             j++) {
            uint32_t tet = corners.members[j / 4] / 4, other = mesh->tets[tet][j % 4];
            double distance = fem_distance(mesh->nodes[other], first.point);
            if (distances[other] > 0 || (distance > radius && tet != first.element))
                continue;
            distances[other] = distance + 1e-9 * radius;
            FEM_PUSH(region, 4 * tet + (uint32_t)(j % 4));
        }
    }
    const uint32_t *nodes = (const uint32_t *)mesh->tets;
    while (mouse->anchors.count < FEM_MAX_ANCHORS) {
        uint32_t best = region.items[0];
        for (size_t i = 0; i < region.count; i++) {
            double *own = &distances[nodes[region.items[i]]];
            *own =
                fem_min(*own, fem_distance(mesh->nodes[nodes[region.items[i]]],
                                           mouse->anchors.items[mouse->anchors.count - 1].point));
            best = *own > distances[nodes[best]] ? region.items[i] : best;
        }
        if (distances[nodes[best]] < 0.1 * radius)
            break;
        distances[nodes[best]] = 0;
        /* The corner of a quadratic tet may have hardly any material to pull on. */
        fem_measure material = fem_tet_material(mesh, best / 4);
        fem_vec3 point = mesh->edges
                             ? fem_tet_rest_point(mesh, best / 4, fem_measure_mean(&material))
                             : mesh->nodes[nodes[best]];
        FEM_PUSH(mouse->anchors, (sim_point){first.body, best / 4, point});
    }
    free(region.items);
    free(distances);
    fem_groups_free(&corners);
}

/* The stress that distorts a material a good deal, but does not crush it [Pa]. */
static double bearable_stress(const fem_material *material)
{
    return material->yield > 0 ? fem_min(material->young, 3 * material->yield) : material->young;
}

void fem_mouse_joint_grab(fem_mouse_joint *mouse, fem_simulation *simulation, sim_body_id body,
                          uint32_t node, fem_vec3 point)
{
    sim_world *world = simulation->world;
    sim_body_view view = sim_body_read(world, body);
    const fem_mesh *mesh = &view.topology->mesh;
    fem_mouse_joint_release(mouse, world);
    if (!view.enabled || view.piece_count == 0 || view.asset->rigid.fixed)
        return;
    sim_point end = mesh->tet_count    ? find_in_solid(world, body, node, point)
                    : mesh->face_count ? find_in_shell(world, body, node)
                                       : find_in_rigid(world, body, point);
    if (end.element == FEM_NONE)
        return;
    FEM_PUSH(mouse->anchors, end);
    mouse->goal = sim_point_position(world, end);
    mouse->offset = fem_sub(point, mouse->goal);
    sim_piece_view piece = sim_piece_read(world, body, piece_at(world, end));
    double weight = piece.mass * fem_length(simulation->settings.gravity);
    mouse->max_force = MAX_ACCELERATION * piece.mass + 2 * weight;
    if (!piece.has_nodes || mesh->face_count > 0)
        return;
    double stress = bearable_stress(fem_element_material(&view.asset->materials, end.element));
    double needed = WEIGHTS_BORNE * fem_max(weight, 9.81 * piece.mass) / stress;
    double radius = fem_clamp(sqrt(needed / FEM_PI), MIN_RADIUS * piece.gyration_radius,
                              MAX_RADIUS * piece.gyration_radius);
    double area = FEM_PI * radius * radius;
    mouse->max_force = fem_min(fem_max(mouse->max_force, MIN_STRESS * area), stress * area);
    add_anchors(mouse, mesh, radius);
}

void fem_mouse_joint_drag(fem_mouse_joint *mouse, fem_vec3 goal)
{
    mouse->goal = fem_sub(goal, mouse->offset);
}

void fem_mouse_joint_release(fem_mouse_joint *mouse, sim_world *world)
{
    if (mouse->anchors.count > 0)
        sim_point_wake(world, mouse->anchors.items[0]);
    mouse->anchors.count = 0;
}

/* No faster than it can stop at the goal, nor than would cross the piece within one frame. */
static fem_vec3 choose_velocity(const fem_mouse_joint *mouse, const sim_world *world,
                                sim_piece_view piece, double frame)
{
    fem_vec3 way = fem_sub(mouse->goal, sim_point_position(world, mouse->anchors.items[0]));
    double distance = fem_length(way), braking = 0.25 * mouse->max_force / piece.mass;
    double speed = fem_min(distance / fem_max(RESPONSE, 1.5 * frame), sqrt(2 * braking * distance));
    return fem_scale(fem_unit(way),
                     fem_min(speed, 2 * piece.bounding_radius / fem_min(frame, RESPONSE)));
}

void fem_mouse_joint_attach(fem_mouse_joint *mouse, fem_simulation *simulation)
{
    if (mouse->anchors.count == 0)
        return;
    sim_world *world = simulation->world;
    const sim_point *anchors = mouse->anchors.items;
    size_t piece = piece_at(world, anchors[0]), count = 0;
    fem_vec3 velocity = choose_velocity(mouse, world, sim_piece_read(world, anchors->body, piece),
                                        1 / simulation->run.fps);
    for (size_t f = 0; f < mouse->anchors.count; f++)
        count += piece_at(world, anchors[f]) == piece; /* the others have broken off */
    for (size_t f = 0; f < mouse->anchors.count; f++) {
        if (piece_at(world, anchors[f]) != piece)
            continue;
        sim_point target = {FEM_NONE, .point = sim_point_position(world, anchors[f])};
        sim_joint_id joint = sim_joint_create(
            world, &(sim_joint_def){.ends = {anchors[f], target},
                                    .max_force = mouse->max_force / (double)count});
        sim_joint_set_target(world, joint, target.point, velocity);
        mouse->joints[mouse->joint_count++] = joint;
    }
}

void fem_mouse_joint_detach(fem_mouse_joint *mouse, sim_world *world)
{
    while (mouse->joint_count > 0)
        sim_joint_destroy(world, mouse->joints[--mouse->joint_count]);
}
