/* What a host needs of world/api.h to keep its own tables and its memory in order. */
#include "world/world.h"

void sim_world_trim(sim_world *world)
{
    fem_arena_trim(&world->arena);
}

bool sim_body_takes_target(const sim_world *world, sim_body_id body)
{
    const sim_body *own = world->bodies.items[body];
    return own->asset->rigid.fixed && own->state.enabled && !own->asset->animation.hull_triangles &&
           own->placement.move_count + own->placement.pin_count == 0 && own->placement.wake == 0;
}

size_t sim_world_joint_limit(const sim_world *world)
{
    return world->joints.count;
}

bool sim_joint_exists(const sim_world *world, sim_joint_id joint)
{
    return joint < world->joints.count && world->joints.items[joint].max_force > 0;
}
