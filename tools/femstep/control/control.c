#include "control/control.h"

static fem_status grab(fem_control *control, fem_world *world, const fem_command *command,
                       fem_error *err)
{
    const fem_lines *lines = &control->commands.lines;
    if (command->body >= world->member_count)
        return fem_lines_fail(lines, err, "there is no body %u: they are numbered from 0 to %zu",
                              command->body, world->member_count - 1);
    fem_member *member = &world->members[command->body];
    size_t node_count = member->actor->mesh.node_count;
    if (node_count > 0 && command->node >= node_count)
        return fem_lines_fail(lines, err, "body %u has no node %u: they are numbered from 0 to %zu",
                              command->body, command->node, node_count - 1);
    fem_hand_grab(&control->hand, world, member, command->node, command->point);
    return FEM_OK;
}

fem_status fem_control_await(fem_control *control, fem_world *world, bool *done, fem_error *err)
{
    while (control->frames_due == 0) {
        fem_command command;
        FEM_TRY(fem_commands_next(&control->commands, &command, err));
        switch (command.verb) {
        case FEM_STEP:
            control->frames_due = command.frames;
            break;
        case FEM_GRAB:
            FEM_TRY(grab(control, world, &command, err));
            break;
        case FEM_DRAG:
            fem_hand_drag(&control->hand, command.point);
            break;
        case FEM_RELEASE:
            fem_hand_release(&control->hand, world);
            break;
        case FEM_THROW:
            fem_balls_throw(&control->balls, world, command.point, command.velocity);
            break;
        case FEM_QUIT:
            *done = true;
            return FEM_OK;
        }
    }
    control->frames_due--;
    return FEM_OK;
}

void fem_control_free(fem_control *control)
{
    fem_commands_close(&control->commands);
    free(control->hand.fingers.items);
}
