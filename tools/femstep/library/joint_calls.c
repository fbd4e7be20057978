/* The joints of fempipe_sim.h. */
#include "library/handle.h"

bool fem_world_has_joint(const fempipe_world *world, fempipe_joint_id joint)
{
    return joint.serial != 0 && joint.index < world->contents->joints.count &&
           world->contents->joints.items[joint.index].serial == joint.serial;
}

static fempipe_status check_joint(const fempipe_world *world, fempipe_joint_id joint)
{
    return fem_world_has_joint(world, joint)
               ? FEMPIPE_OK
               : fem_api_fail(FEMPIPE_STALE_ID, "the joint is not in this world, or no longer");
}

void fem_world_list_joints(fempipe_world *world, uint32_t serial)
{
    fem_contents *contents = world->contents;
    for (sim_joint_id j = 0; j < sim_world_joint_limit(contents->sim); j++) {
        if (j == contents->joints.count)
            FEM_PUSH(contents->joints, (fem_joint_slot){0});
        fem_joint_slot *slot = &contents->joints.items[j];
        if (!sim_joint_exists(contents->sim, j))
            *slot = (fem_joint_slot){0};
        else if (slot->serial == 0)
            slot->serial = serial;
    }
    fem_world_drop_mirror(world);
}

fempipe_joint_def fempipe_default_joint_def(void)
{
    return (fempipe_joint_def){FEMPIPE_BALL_JOINT, .axis = {0, 1, 0}};
}

static fempipe_status check_law(fem_joint_kind kind, const fem_joint_law *law)
{
    double sum = fabs(law->length) + fabs(law->low) + fabs(law->high) + fabs(law->motor_force) +
                 fabs(law->break_force);
    FEM_API_REQUIRE(kind != FEM_ROPE_JOINT || law->length > 0, "a rope needs a length above 0");
    FEM_API_REQUIRE(sum <= FEM_STRONGEST && fabs(law->motor_speed) <= FEM_FASTEST &&
                        fem_joint_law_is_valid(kind, law),
                    "a joint needs low <= 0 <= high, less than a turn between a hinge's limits, "
                    "forces from 0, and a speed up to %g",
                    FEM_FASTEST);
    return FEMPIPE_OK;
}

static bool has_axis(fem_joint_kind kind)
{
    return kind == FEM_HINGE_JOINT || kind == FEM_SLIDER_JOINT;
}

static fempipe_status check_def(sim_joint_def *def, const fempipe_world *world,
                                const fempipe_joint_def *given)
{
    FEM_API_REQUIRE(given->kind <= FEMPIPE_ROPE_JOINT, "there is no joint of kind %u", given->kind);
    *def = (sim_joint_def){(fem_joint_kind)given->kind, .ends[1].body = FEM_NONE,
                           .law = {given->length, given->low, given->high, given->motor_speed,
                                   given->motor_force, given->break_force},
                           .max_force = given->max_force};
    FEM_API_TRY(check_law(def->kind, &def->law));
    FEM_API_REQUIRE(given->max_force >= 0, "max_force is %g, expected 0 or more", given->max_force);
    FEM_API_TRY(fem_api_vector(&def->axis, given->axis, FEM_FARTHEST, "the axis"));
    FEM_API_REQUIRE(!has_axis(def->kind) || fem_length(def->axis) > 1e-9, "the axis has no length");
    FEM_API_TRY(fem_world_check_point(world, &given->ends[0], &def->ends[0]));
    if (given->ends[1].body.serial == 0)
        return fem_api_vector(&def->ends[1].point, given->ends[1].rest, FEM_FARTHEST, "the point");
    FEM_API_TRY(fem_world_check_point(world, &given->ends[1], &def->ends[1]));
    FEM_API_REQUIRE(def->ends[0].body != def->ends[1].body, "both ends are on the same body");
    return FEMPIPE_OK;
}

static fempipe_status create(fempipe_world *world, const fem_change *change)
{
    sim_joint_def def;
    FEM_API_TRY(check_def(&def, world, &change->joint_def));
    sim_joint_id id = sim_joint_create(world->contents->sim, &def);
    fem_world_list_joints(world, change->serial);
    fem_joint_slot *slot = &world->contents->joints.items[id];
    slot->has_target = def.ends[1].body == FEM_NONE && !has_axis(def.kind);
    slot->position = def.ends[1].point;
    if (change->result)
        *(fempipe_joint_id *)change->result = (fempipe_joint_id){id, change->serial};
    return FEMPIPE_OK;
}

fempipe_status fempipe_joint_create(fempipe_world *world, const fempipe_joint_def *def,
                                    fempipe_joint_id *joint)
{
    FEM_API_NEEDS(def);
    return fem_world_change(world, (fem_change){create, joint, .joint_def = *def});
}

static fempipe_status destroy(fempipe_world *world, const fem_change *change)
{
    FEM_API_TRY(check_joint(world, change->joint));
    sim_joint_destroy(world->contents->sim, change->joint.index);
    fem_world_list_joints(world, change->serial);
    return FEMPIPE_OK;
}

fempipe_status fempipe_joint_destroy(fempipe_world *world, fempipe_joint_id joint)
{
    return fem_world_change(world, (fem_change){destroy, .joint = joint});
}

static fempipe_status set_target(fempipe_world *world, const fem_change *change)
{
    FEM_API_TRY(check_joint(world, change->joint));
    fem_joint_slot *slot = &world->contents->joints.items[change->joint.index];
    FEM_API_REQUIRE(slot->has_target, "only a ball joint or a rope to the world has a target");
    slot->stage = FEM_TARGET_SET;
    slot->target = change->vector;
    return FEMPIPE_OK;
}

fempipe_status fempipe_joint_set_target(fempipe_world *world, fempipe_joint_id joint,
                                        const double position[3])
{
    fem_change change = {set_target, .joint = joint};
    FEM_API_TRY(fem_api_vector(&change.vector, position, FEM_FARTHEST, "the position"));
    return fem_world_change(world, change);
}

static fempipe_status set_motor(fempipe_world *world, const fem_change *change)
{
    FEM_API_TRY(check_joint(world, change->joint));
    sim_joint_view joint = sim_joint_read(world->contents->sim, change->joint.index);
    FEM_API_REQUIRE(has_axis(joint.kind), "only a hinge or a slider has a motor");
    joint.law.motor_speed = change->vector.x;
    joint.law.motor_force = change->vector.y;
    FEM_API_TRY(check_law(joint.kind, &joint.law));
    sim_joint_set_law(world->contents->sim, change->joint.index, &joint.law);
    return FEMPIPE_OK;
}

fempipe_status fempipe_joint_set_motor(fempipe_world *world, fempipe_joint_id joint, double speed,
                                       double force)
{
    return fem_world_change(
        world, (fem_change){set_motor, .joint = joint, .vector = fem_vec(speed, force, 0)});
}
