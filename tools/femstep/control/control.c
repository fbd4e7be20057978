#include "control/control.h"

#include "base/rotation.h"

static fem_status grab(fem_control *control, fem_simulation *simulation, const fem_command *command,
                       fem_error *err)
{
    size_t count = simulation->scene->bodies.count;
    const fem_lines *lines = &control->commands.lines;
    if (command->body >= count)
        return fem_lines_fail(lines, err, "there is no body %u: they are numbered from 0 to %zu",
                              command->body, count - 1);
    if (command->body >= simulation->body_count) { /* a ball that has not been thrown */
        fem_mouse_joint_release(&control->mouse_joint, simulation->world);
        return FEM_OK;
    }
    size_t node_count = sim_body_read(simulation->world, command->body).topology->mesh.node_count;
    if (node_count > 0 && command->node >= node_count)
        return fem_lines_fail(lines, err, "body %u has no node %u: they are numbered from 0 to %zu",
                              command->body, command->node, node_count - 1);
    fem_mouse_joint_grab(&control->mouse_joint, simulation, command->body, command->node,
                         command->point);
    return FEM_OK;
}

static fem_status stage(fem_control *control, fem_simulation *simulation,
                        const fem_command *command, fem_error *err)
{
    fem_error cause;
    fem_status status;
    if (command->verb == FEM_MOVE) {
        fem_mat3 rotation = fem_rotation_from_vector(fem_scale(command->rotation, FEM_PI / 180));
        status =
            fem_staging_move(&control->staging, simulation,
                             (fem_obstacle){command->body, true, rotation, command->point}, &cause);
    } else if (command->verb == FEM_ADD) {
        fem_entrance entrance = {command->point, command->velocity,
                                 fem_simulation_time(simulation)};
        status = fem_staging_add(&control->staging, simulation, command->body, entrance, &cause);
    } else {
        status =
            fem_staging_strike(simulation, command->body, command->point, command->impulse, &cause);
    }
    return status == FEM_OK ? FEM_OK
                            : fem_lines_fail(&control->commands.lines, err, "%s", cause.message);
}

fem_status fem_control_await(fem_control *control, fem_simulation *simulation, bool *done,
                             fem_error *err)
{
    while (control->frames_due == 0) {
        fem_command command;
        FEM_TRY(fem_commands_next(&control->commands, &command, err));
        switch (command.verb) {
        case FEM_STEP:
            control->frames_due = command.frames;
            break;
        case FEM_GRAB:
            FEM_TRY(grab(control, simulation, &command, err));
            break;
        case FEM_DRAG:
            fem_mouse_joint_drag(&control->mouse_joint, command.point);
            break;
        case FEM_RELEASE:
            fem_mouse_joint_release(&control->mouse_joint, simulation->world);
            break;
        case FEM_THROW:
            fem_balls_throw(&control->balls, simulation, command.point, command.velocity);
            break;
        case FEM_MOVE:
        case FEM_ADD:
        case FEM_IMPULSE:
            FEM_TRY(stage(control, simulation, &command, err));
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
    fem_staging_free(&control->staging);
    free(control->mouse_joint.anchors.items);
}
