#include "direction.h"

#include "import/region.h"

#include <string.h>

static const double DEGREE = FEM_PI / 180;

static fem_vec3 vector_at(const double *numbers)
{
    return fem_vec(numbers[0], numbers[1], numbers[2]);
}

static fem_status read_joint(joint_request *joint, const fem_option *option, const char *text,
                             size_t length, fem_error *err)
{
    static const size_t counts[] = {
        [FEM_BALL_JOINT] = 3, [FEM_HINGE_JOINT] = 6, [FEM_SLIDER_JOINT] = 3, [FEM_ROPE_JOINT] = 6};
    double numbers[7] = {0};
    bool has_length = joint->kind == FEM_ROPE_JOINT && parse_numbers(numbers, 7, text, length);
    if (!has_length && !parse_numbers(numbers, counts[joint->kind], text, length))
        return wrong_form(option, err);
    fem_joint_shape *shape = &joint->shape;
    shape->points[0] = shape->points[1] = vector_at(numbers);
    if (joint->kind == FEM_ROPE_JOINT) {
        shape->points[1] = vector_at(numbers + 3);
        double distance = fem_distance(shape->points[0], shape->points[1]);
        joint->law.length = has_length ? numbers[6] : distance;
        if (!(joint->law.length > 0 && joint->law.length >= 0.999 * distance))
            return fem_fail(err, FEM_USAGE,
                            "a rope's length must be above 0, and span the %g m between its ends",
                            distance);
    } else if (joint->kind != FEM_BALL_JOINT) {
        shape->axis = fem_unit(vector_at(numbers + counts[joint->kind] - 3));
        if (!(fem_length(shape->axis) > 0.5))
            return fem_fail(err, FEM_USAGE, "the axis has no direction: 0,1,0 is the vertical");
    }
    return FEM_OK;
}

fem_status option_joint(const fem_option *option, const char *text, fem_error *err)
{
    static const char *const kinds[] = {[FEM_BALL_JOINT] = "ball",
                                        [FEM_HINGE_JOINT] = "hinge",
                                        [FEM_SLIDER_JOINT] = "slider",
                                        [FEM_ROPE_JOINT] = "rope"};
    action *act = push_action(option, ACTION_JOINT, text);
    size_t kind = 0, length = strcspn(text, "@");
    FEM_TRY(FEM_CHOOSE(&kind, option->name, kinds, err));
    act->joint.kind = (fem_joint_kind)kind;
    if (text[length]) {
        FEM_TRY(check_name(strlen(text + length + 1), err));
        memcpy(act->other, text + length + 1, strlen(text + length + 1));
    }
    return read_joint(&act->joint, option, text, length, err);
}

/* The last action, if `wanted` says that the option is for such a one. */
static fem_status find_last(action **last, const fem_option *option, bool (*wanted)(const action *),
                            const char *which, fem_error *err)
{
    const actions *list = option->target;
    *last = list->count > 0 ? &list->items[list->count - 1] : NULL;
    return *last && wanted(*last) ? FEM_OK
                                  : fem_fail(err, FEM_USAGE, "put it just after %s", which);
}

static bool joins(const action *act)
{
    return act->kind == ACTION_JOINT || act->kind == ACTION_GLUE;
}

static bool joins_a_body(const action *act)
{
    return joins(act) && act->other[0];
}

static bool travels(const action *act)
{
    return act->kind == ACTION_JOINT &&
           (act->joint.kind == FEM_HINGE_JOINT || act->joint.kind == FEM_SLIDER_JOINT);
}

static bool is_path(const action *act)
{
    return act->path.file != NULL;
}

static bool turns(const action *act)
{
    return is_path(act) || strcmp(act->option, "turn") == 0;
}

static bool follows(const action *act)
{
    return act->kind == ACTION_FOLLOW;
}

fem_status option_breaks_at(const fem_option *option, const char *text, fem_error *err)
{
    action *last;
    FEM_TRY(find_last(&last, option, joins, "a joint or --glue", err));
    return fem_option_positive(&(fem_option){.target = &last->joint.law.break_force}, text, err);
}

fem_status option_bone(const fem_option *option, const char *text, fem_error *err)
{
    action *last;
    FEM_TRY(find_last(&last, option, joins_a_body, "--glue, or a joint to a body", err));
    if (!text[0])
        return fem_fail(err, FEM_USAGE, "expected the name of a bone");
    fem_name_copy(last->joint.bone, text);
    return FEM_OK;
}

/* Two numbers, of which the first is an angle on a hinge. */
static fem_status read_travel(action **last, double numbers[2], const fem_option *option,
                              const char *text, fem_error *err)
{
    FEM_TRY(find_last(last, option, travels, "--hinge or --slider", err));
    if (!parse_numbers(numbers, 2, text, strlen(text)))
        return wrong_form(option, err);
    numbers[0] *= (*last)->joint.kind == FEM_HINGE_JOINT ? DEGREE : 1;
    return FEM_OK;
}

fem_status option_limits(const fem_option *option, const char *text, fem_error *err)
{
    action *last;
    double numbers[2];
    FEM_TRY(read_travel(&last, numbers, option, text, err));
    fem_joint_law *law = &last->joint.law;
    law->low = numbers[0];
    law->high = numbers[1] * (last->joint.kind == FEM_HINGE_JOINT ? DEGREE : 1);
    if (!(law->low < law->high) || !fem_joint_law_is_valid(last->joint.kind, law))
        return fem_fail(err, FEM_USAGE,
                        "a joint starts at 0, so expected LOW <= 0 <= HIGH, apart by more than 0 "
                        "and on a hinge by less than 360 degrees");
    return FEM_OK;
}

fem_status option_motor(const fem_option *option, const char *text, fem_error *err)
{
    action *last;
    double numbers[2];
    FEM_TRY(read_travel(&last, numbers, option, text, err));
    last->joint.law.motor_speed = numbers[0];
    last->joint.law.motor_force = numbers[1];
    return numbers[1] > 0 ? FEM_OK
                          : fem_fail(err, FEM_USAGE, "the most that it gives must be above 0");
}

fem_status option_path(const fem_option *option, const char *text, fem_error *err)
{
    action *act = push_action(option, ACTION_MOVE, text);
    size_t length = 0;
    FEM_TRY(fem_region_read_suffix(&act->region, &length, text, err));
    act->path.file = fem_format("%.*s", (int)length, text);
    if (length == 0 || strcmp(act->path.file, "-") == 0)
        return fem_fail(err, FEM_USAGE, "expected the name of a file");
    return FEM_OK;
}

fem_status option_path_part(const fem_option *option, const char *text, fem_error *err)
{
    action *last;
    FEM_TRY(find_last(&last, option, is_path, "--path", err));
    *(strcmp(option->name, "node") == 0 ? &last->path.node : &last->path.clip) = text;
    return FEM_OK;
}

fem_status option_pivot(const fem_option *option, const char *text, fem_error *err)
{
    action *last;
    FEM_TRY(find_last(&last, option, turns, "--turn or --path", err));
    last->has_pivot = true;
    return parse_numbers(last->pivot.at, 3, text, strlen(text)) ? FEM_OK : wrong_form(option, err);
}

fem_status option_follow(const fem_option *option, const char *text, fem_error *err)
{
    action *act = push_action(option, ACTION_FOLLOW, text);
    size_t length = 0;
    FEM_TRY(fem_region_read_suffix(&act->region, &length, text, err));
    if (length == 0)
        return fem_fail(err, FEM_USAGE, "expected the name of a clip");
    memcpy(act->other, text, FEM_MIN(length, NAME_SIZE - 1));
    act->frequency = FEM_FOLLOW_TIGHTLY;
    return FEM_OK;
}

fem_status option_loose(const fem_option *option, const char *text, fem_error *err)
{
    action *last;
    FEM_TRY(find_last(&last, option, follows, "--follow", err));
    return fem_option_real(
        &(fem_option){.target = &last->frequency, .high = FEM_MAX_FOLLOW_FREQUENCY}, text, err);
}

fem_status read_load(action *act, fem_vec3 *vector, size_t length, const fem_option *option,
                     fem_error *err)
{
    double numbers[5];
    bool timed = parse_numbers(numbers, 5, act->text, length);
    if (!timed && !parse_numbers(numbers, 3, act->text, length))
        return wrong_form(option, err);
    *vector = vector_at(numbers);
    act->load.start = timed ? numbers[3] : 0;
    act->load.end = timed ? numbers[4] : -1;
    if (timed && !(numbers[3] >= 0 && numbers[4] > numbers[3]))
        return fem_fail(err, FEM_USAGE, "expected 0 <= t0 < t1, in seconds");
    return FEM_OK;
}

fem_status option_torque(const fem_option *option, const char *text, fem_error *err)
{
    action *act = push_action(option, ACTION_LOAD, text);
    size_t length = 0;
    FEM_TRY(fem_region_read_suffix(&act->region, &length, text, err));
    return read_load(act, &act->load.torque, length, option, err);
}
