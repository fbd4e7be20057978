#include "request.h"

#include "base/rotation.h"
#include "direction.h"
#include "import/region.h"

#include <string.h>

/* Largest magnitude of a number, so that sums and squares stay finite. */
static const double LARGEST = 1e15;

bool parse_numbers(double *numbers, size_t count, const char *text, size_t length)
{
    bool valid = fem_parse_numbers(numbers, count, text, length);
    for (size_t i = 0; valid && i < count; i++)
        valid = fabs(numbers[i]) <= LARGEST;
    return valid;
}

fem_status wrong_form(const fem_option *option, fem_error *err)
{
    return fem_fail(err, FEM_USAGE, "expected %s, with numbers up to %g", option->value, LARGEST);
}

fem_status option_sum(const fem_option *option, const char *text, fem_error *err)
{
    fem_vec3 added, *sum = option->target;
    if (!parse_numbers(added.at, 3, text, strlen(text)))
        return wrong_form(option, err);
    *sum = fem_add(*sum, added);
    return FEM_OK;
}

fem_status option_stretch(const fem_option *option, const char *text, fem_error *err)
{
    fem_vec3 factors, *product = option->target;
    bool valid = parse_numbers(factors.at, 3, text, strlen(text));
    for (int i = 0; i < 3 && valid; i++) {
        product->at[i] *= factors.at[i];
        valid = fabs(product->at[i]) <= option->high;
    }
    return valid ? FEM_OK
                 : fem_fail(err, FEM_USAGE, "expected three factors from -%g to %g, as in 1,0.5,1",
                            option->high, option->high);
}

/* Converts ax, ay, az, degrees to a rotation vector [rad]. */
static fem_status read_rotation(fem_vec3 *turn, const double numbers[4], fem_error *err)
{
    fem_vec3 axis = fem_vec(numbers[0], numbers[1], numbers[2]);
    if (!(fem_length(axis) > 0))
        return fem_fail(err, FEM_USAGE, "the axis has no direction: 0,1,0 is the vertical");
    *turn = fem_scale(fem_unit(axis), numbers[3] * FEM_PI / 180);
    return FEM_OK;
}

fem_status option_rotate(const fem_option *option, const char *text, fem_error *err)
{
    double numbers[4];
    fem_vec3 turn;
    fem_mat3 *rotation = option->target;
    if (!parse_numbers(numbers, 4, text, strlen(text)))
        return wrong_form(option, err);
    FEM_TRY(read_rotation(&turn, numbers, err));
    *rotation = fem_mat_mul(fem_rotation_from_vector(turn), *rotation);
    return FEM_OK;
}

fem_status check_name(size_t length, fem_error *err)
{
    if (length == 0 || length >= NAME_SIZE)
        return fem_fail(err, FEM_USAGE, "a body's name has 1 to %d bytes", NAME_SIZE - 1);
    return FEM_OK;
}

fem_status option_name(const fem_option *option, const char *text, fem_error *err)
{
    *(const char **)option->target = text;
    return check_name(strlen(text), err);
}

action *push_action(const fem_option *option, action_kind kind, const char *text)
{
    actions *list = option->target;
    FEM_PUSH(*list, (action){.kind = kind, .option = option->name, .text = text});
    return &list->items[list->count - 1];
}

fem_status option_pin(const fem_option *option, const char *text, fem_error *err)
{
    action *pin = push_action(option, ACTION_PIN, text);
    pin->fixed_axes = FEM_ALL_AXES | FEM_FIXED_ROTATION;
    size_t length = strcspn(text, "@:");
    bool has_axes = text[length] == '@' || (length > 0 && text[strspn(text, "xyz")] == '\0');
    if (!has_axes)
        return fem_region_read(&pin->region, text, err);
    if (length == 0 || strspn(text, "xyz") != length)
        return fem_fail(err, FEM_USAGE, "expected some of xyz before the @");
    pin->fixed_axes = 0;
    for (size_t i = 0; i < length; i++)
        pin->fixed_axes |= 1U << (text[i] - 'x');
    return fem_region_read_suffix(&pin->region, &length, text, err);
}

fem_status option_force(const fem_option *option, const char *text, fem_error *err)
{
    action *force = push_action(option, ACTION_FORCE, text);
    size_t length = 0;
    FEM_TRY(fem_region_read_suffix(&force->region, &length, text, err));
    if (parse_numbers(force->force.at, 3, text, length))
        return FEM_OK;
    force->kind = ACTION_LOAD;
    return read_load(force, &force->load.force, length, option, err);
}

/* As fem_region_read_suffix, and it also takes cavity and cavity:x,y,z. */
static fem_status read_pressed_region(action *press, size_t *length, const fem_option *option,
                                      fem_error *err)
{
    static const char cavity[] = "@cavity";
    *length = strcspn(press->text, "@");
    if (strncmp(press->text + *length, cavity, strlen(cavity)) != 0)
        return fem_region_read_suffix(&press->region, length, press->text, err);
    const char *point = press->text + *length + strlen(cavity);
    press->in_cavities = true;
    press->region.kind = *point ? FEM_REGION_NEAR : FEM_REGION_ALL;
    if (*point &&
        (*point != ':' || !parse_numbers(press->region.centre.at, 3, point + 1, strlen(point + 1))))
        return fem_fail(err, FEM_USAGE, "expected --%s ...@cavity or @cavity:x,y,z", option->name);
    return FEM_OK;
}

fem_status option_pressure(const fem_option *option, const char *text, fem_error *err)
{
    action *press = push_action(option, ACTION_PRESSURE, text);
    size_t length = 0;
    double n[4] = {0};
    FEM_TRY(read_pressed_region(press, &length, option, err));
    bool releases = parse_numbers(n, 4, text, length),
         rises = releases || parse_numbers(n, 3, text, length);
    if (!rises && !parse_numbers(n, 1, text, length))
        return wrong_form(option, err);
    if (rises && !(n[1] >= 0 && n[2] > n[1] && (!releases || n[3] >= n[1])))
        return fem_fail(err, FEM_USAGE, "expected 0 <= t0 < t1 and t0 <= RELEASE, in seconds");
    press->pressure = (fem_pressure_load){n[0], rises ? n[1] : 0, rises ? n[2] : 0,
                                          .release = releases ? n[3] : -1};
    return FEM_OK;
}

fem_status option_gas(const fem_option *option, const char *text, fem_error *err)
{
    action *press = push_action(option, ACTION_PRESSURE, text);
    size_t length = 0;
    double n[2] = {0};
    FEM_TRY(read_pressed_region(press, &length, option, err));
    bool has_exponent = parse_numbers(n, 2, text, length);
    if (!has_exponent && !parse_numbers(n, 1, text, length))
        return wrong_form(option, err);
    if (!(n[0] >= -FEM_ATMOSPHERE) || (has_exponent && !(n[1] >= 1 && n[1] <= 10)))
        return fem_fail(err, FEM_USAGE,
                        "expected a pressure of at least -%g, which is a vacuum, and an exponent "
                        "from 1 to 10",
                        FEM_ATMOSPHERE);
    press->in_cavities = true;
    press->pressure = (fem_pressure_load){n[0], .release = -1, .exponent = has_exponent ? n[1] : 1};
    return FEM_OK;
}

/* Reads `count` numbers, then t0, t1 and perhaps a release time, which go to the move. */
static fem_status read_move(action *move, double *numbers, size_t count, const fem_option *option,
                            fem_error *err)
{
    size_t length = 0;
    FEM_TRY(fem_region_read_suffix(&move->region, &length, move->text, err));
    bool releases = parse_numbers(numbers, count + 3, move->text, length);
    if (!releases && !parse_numbers(numbers, count + 2, move->text, length))
        return wrong_form(option, err);
    const double *times = numbers + count;
    move->move = (fem_prescribed_motion){.start = times[0], .end = times[1], .release = -1};
    if (!(times[0] >= 0 && times[1] > times[0]))
        return fem_fail(err, FEM_USAGE, "expected 0 <= t0 < t1, in seconds");
    if (releases && times[2] < times[0])
        return fem_fail(err, FEM_USAGE, "it would let go at %g s, before it starts at %g s",
                        times[2], times[0]);
    if (releases)
        move->move.release = times[2];
    return FEM_OK;
}

fem_status option_move(const fem_option *option, const char *text, fem_error *err)
{
    action *move = push_action(option, ACTION_MOVE, text);
    double numbers[6];
    FEM_TRY(read_move(move, numbers, 3, option, err));
    move->move.translation = fem_vec(numbers[0], numbers[1], numbers[2]);
    return FEM_OK;
}

fem_status option_turn(const fem_option *option, const char *text, fem_error *err)
{
    action *move = push_action(option, ACTION_MOVE, text);
    double numbers[7];
    FEM_TRY(read_move(move, numbers, 4, option, err));
    return read_rotation(&move->move.rotation, numbers, err);
}

fem_status option_glue(const fem_option *option, const char *text, fem_error *err)
{
    action *glue = push_action(option, ACTION_GLUE, text);
    size_t length = 0;
    FEM_TRY(fem_region_read_suffix(&glue->region, &length, text, err));
    FEM_TRY(check_name(length, err));
    memset(glue->other, 0, sizeof glue->other);
    memcpy(glue->other, text, length);
    return FEM_OK;
}

void place_request_free(place_request *request)
{
    for (size_t i = 0; i < request->actions.count; i++) {
        fem_region_free(&request->actions.items[i].region);
        path_free(&request->actions.items[i].path);
    }
    free(request->actions.items);
}
