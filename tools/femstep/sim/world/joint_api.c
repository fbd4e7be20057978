/* The joints of world/api.h. */
#include "world/world.h"

static void wake_ends(sim_world *world, const sim_joint *joint)
{
    for (size_t i = 0; i < 2 * joint->points.count; i++) {
        sim_piece *piece = sim_anchor_piece(&joint->points.items[i / 2].ends[i % 2]);
        if (piece)
            sim_bodies_wake(&world->bodies, piece);
    }
}

static void mark_joined_nodes(const sim_anchor *end)
{
    sim_body *body = end->body;
    if (!sim_body_is_fabric(body) || !sim_anchor_piece(end)->flex)
        return;
    if (!body->joined_nodes)
        body->joined_nodes = FEM_NEW(bool, body->model->unbroken.mesh.node_count);
    sim_node_weights at;
    sim_anchor_arm(end, &at);
    for (uint32_t i = 0; i < at.count; i++)
        body->joined_nodes[sim_node_origin(sim_anchor_piece(end), at.nodes[i])] |=
            at.weights[i] > 0.1F;
}

static sim_joint_id add_joint(sim_world *world, sim_joint joint)
{
    for (size_t i = 0; i < 2 * joint.points.count && sim_joint_body(&joint, 1); i++)
        mark_joined_nodes(&joint.points.items[i / 2].ends[i % 2]);
    sim_joint_id id = 0;
    while (sim_joint_exists(world, id))
        id++;
    if (id == world->joints.count)
        FEM_PUSH(world->joints, (sim_joint){0});
    world->joints.items[id] = joint;
    wake_ends(world, &joint);
    return id;
}

sim_point sim_body_point_at(sim_world *world, sim_body_id body, fem_vec3 position)
{
    FEM_ENTER(&world->arena);
    sim_anchor anchor =
        sim_anchor_at(body == FEM_NONE ? NULL : world->bodies.items[body], position);
    return (sim_point){body, anchor.element, anchor.point};
}

sim_joint_id sim_joint_create(sim_world *world, const sim_joint_def *def)
{
    FEM_ENTER(&world->arena);
    const sim_anchor ends[2] = {sim_world_anchor(world, def->ends[0]),
                                sim_world_anchor(world, def->ends[1])};
    sim_joint joint =
        sim_joint_make(def->kind, &def->law, ends, def->axis, def->has_bone ? def->bone : FEM_NONE);
    if (def->kind == FEM_BALL_JOINT && def->max_force > 0)
        joint.max_force = def->max_force;
    return add_joint(world, joint);
}

sim_joint_id sim_bodies_glue(sim_world *world, sim_body_id body, uint32_t glue, sim_body_id other,
                             uint32_t bone)
{
    FEM_ENTER(&world->arena);
    return add_joint(
        world, sim_joint_glue(world->bodies.items[body], glue, world->bodies.items[other], bone));
}

void sim_joint_set_target(sim_world *world, sim_joint_id joint, fem_vec3 point, fem_vec3 velocity)
{
    sim_joint *own = &world->joints.items[joint];
    own->points.items->ends[1].point = point;
    own->target_velocity = velocity;
    wake_ends(world, own);
}

void sim_joint_set_law(sim_world *world, sim_joint_id joint, const fem_joint_law *law)
{
    world->joints.items[joint].law = *law;
    wake_ends(world, &world->joints.items[joint]);
}

void sim_joint_destroy(sim_world *world, sim_joint_id joint)
{
    FEM_ENTER(&world->arena);
    wake_ends(world, &world->joints.items[joint]);
    fem_free(world->joints.items[joint].points.items);
    world->joints.items[joint] = (sim_joint){0};
}

sim_joint_view sim_joint_read(const sim_world *world, sim_joint_id joint)
{
    FEM_ENTER(NULL);
    const sim_joint *own = &world->joints.items[joint];
    sim_joint_view view = {own->kind, own->law, .holds = sim_joint_acts(own)};
    sim_joint_locate(own, 0, view.ends);
    return view;
}

size_t sim_world_joint_limit(const sim_world *world)
{
    return world->joints.count;
}

bool sim_joint_exists(const sim_world *world, sim_joint_id joint)
{
    return joint < world->joints.count && world->joints.items[joint].max_force > 0;
}
