#include "control/commands.h"

#include "interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_LINE = 1 << 16, MAX_NUMBERS = 8 };

/* Of a coordinate [m] or a velocity [m/s], and of a count. */
static const double FARTHEST = 1e9, FASTEST = 1e4, MAX_COUNTED = 1e9;

static const struct {
    const char *name, *usage;
    size_t minimum, maximum,
        whole; /* how many numbers follow; the first `whole` of them are counts */
} VERBS[] = {
    [FEM_STEP] = {"step", "step [N]", 0, 1, 1},
    [FEM_GRAB] = {"grab", "grab BODY NODE x y z", 5, 5, 2},
    [FEM_DRAG] = {"drag", "drag x y z", 3, 3, 0},
    [FEM_RELEASE] = {"release", "release", 0, 0, 0},
    [FEM_THROW] = {"throw", "throw x y z vx vy vz", 6, 6, 0},
    [FEM_MOVE] = {"move", "move BODY x y z [rx ry rz]", 4, 7, 1},
    [FEM_ADD] = {"add", "add BODY x y z [vx vy vz]", 4, 7, 1},
    [FEM_IMPULSE] = {"impulse", "impulse BODY x y z jx jy jz", 7, 7, 1},
    [FEM_QUIT] = {"quit", "quit", 0, 0, 0},
};

static fem_status check_numbers(const double *numbers, size_t count, size_t verb,
                                const fem_lines *lines, fem_error *err)
{
    size_t whole = VERBS[verb].whole;
    if (count > VERBS[verb].minimum && count < VERBS[verb].maximum)
        return fem_lines_fail(lines, err, "expected %zu or %zu numbers, found %zu",
                              VERBS[verb].minimum, VERBS[verb].maximum, count);
    for (size_t i = 0; i < count; i++) {
        double value = numbers[i],
               limit = i < whole + 3 || verb == FEM_IMPULSE ? FARTHEST : FASTEST;
        if (i < whole && (value < 0 || value > MAX_COUNTED || value != floor(value)))
            return fem_lines_fail(lines, err, "expected a whole number from 0 to %.0f, found %g",
                                  MAX_COUNTED, value);
        if (i >= whole && fabs(value) > limit)
            return fem_lines_fail(lines, err, "expected a number from %g to %g, found %g", -limit,
                                  limit, value);
    }
    return FEM_OK;
}

fem_status fem_command_parse(fem_command *command, fem_lines *lines, fem_error *err)
{
    const char *word = fem_lines_word(lines);
    size_t verb = 0, count = 0;
    while (word && verb < FEM_COUNT(VERBS) && strcmp(word, VERBS[verb].name) != 0)
        verb++;
    if (!word || verb == FEM_COUNT(VERBS))
        return fem_lines_fail(
            lines, err,
            "'%.40s' is not step, grab, drag, release, throw, move, add, impulse or quit",
            word ? word : "");
    double numbers[MAX_NUMBERS] = {0};
    size_t whole = VERBS[verb].whole;
    if (fem_lines_numbers(lines, numbers, VERBS[verb].minimum, VERBS[verb].maximum, &count, err) !=
            FEM_OK ||
        check_numbers(numbers, count, verb, lines, err) != FEM_OK) {
        fem_error cause = *err;
        return fem_fail(err, FEM_BAD_INPUT, "%s: write '%s'", cause.message, VERBS[verb].usage);
    }
    *command = (fem_command){
        .verb = (fem_verb)verb,
        .point = fem_vec(numbers[whole], numbers[whole + 1], numbers[whole + 2]),
        .velocity = fem_vec(numbers[whole + 3], numbers[whole + 4], numbers[whole + 5])};
    if (verb == FEM_STEP)
        command->frames = count ? (size_t)numbers[0] : 1;
    else if (whole > 0)
        command->body = (uint32_t)numbers[0];
    if (verb == FEM_GRAB)
        command->node = (uint32_t)numbers[1];
    return FEM_OK;
}

fem_status fem_commands_open(fem_commands *source, const char *path, fem_error *err)
{
    bool is_stdin = strcmp(path, "-") == 0;
    struct stat about;
    if (!is_stdin && stat(path, &about) == 0 && (S_ISREG(about.st_mode) || S_ISDIR(about.st_mode)))
        return fem_lines_open(&source->lines, path, err);
    fem_lines_from(&source->lines, NULL, 0, is_stdin ? "stdin" : path);
    source->descriptor = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (source->descriptor < 0)
        return fem_fail(err, FEM_BAD_INPUT, "cannot open %s: %s", path, strerror(errno));
    source->open = true;
    source->owned = !is_stdin;
    return FEM_OK;
}

/* Makes the first `size` bytes that have arrived the current lines. */
static void take_lines(fem_commands *source, size_t size)
{
    fem_lines before = source->lines;
    fem_lines_from(&source->lines, source->rest.items, size, before.name);
    source->lines.number = before.number;
    fem_lines_close(&before);
    source->rest.count -= size;
    memmove(source->rest.items, source->rest.items + size, source->rest.count);
}

/* Waits a moment for more text. Any thread may be the one that a signal wakes, so the wait cannot
 * rely on being cut short by it. */
static fem_status receive(fem_commands *source, fem_error *err)
{
    enum { PATIENCE_MS = 100, BLOCK = 4096 };
    fem_text *rest = &source->rest;
    if (poll(&(struct pollfd){.fd = source->descriptor, .events = POLLIN}, 1, PATIENCE_MS) <= 0)
        return FEM_OK;
    FEM_RESERVE(*rest, rest->count + BLOCK);
    ssize_t got = read(source->descriptor, rest->items + rest->count, BLOCK);
    if (got < 0 && errno != EINTR && errno != EAGAIN)
        return fem_fail(err, FEM_SYSTEM, "cannot read %s: %s", source->lines.name, strerror(errno));
    source->open = got != 0;
    rest->count += got > 0 ? (size_t)got : 0;
    size_t whole = rest->count;
    while (source->open && whole > 0 && rest->items[whole - 1] != '\n')
        whole--;
    take_lines(source, whole);
    if (rest->count > LONGEST_LINE)
        return fem_fail(err, FEM_BAD_INPUT, "%s, line %zu: longer than %d bytes",
                        source->lines.name, source->lines.number + 1, LONGEST_LINE);
    return FEM_OK;
}

fem_status fem_commands_next(fem_commands *source, fem_command *command, fem_error *err)
{
    *command = (fem_command){.verb = FEM_QUIT};
    while (!fem_interrupted()) {
        if (fem_lines_next(&source->lines))
            return fem_command_parse(command, &source->lines, err);
        if (!source->open)
            break;
        FEM_TRY(receive(source, err));
    }
    return FEM_OK;
}

void fem_commands_close(fem_commands *source)
{
    if (source->owned)
        close(source->descriptor);
    fem_lines_close(&source->lines);
    free(source->rest.items);
}
