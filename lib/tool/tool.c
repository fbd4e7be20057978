#include "tool/tool.h"

#include "base/heap.h"
#include "base/lines.h"
#include "tool/inputs.h"
#include "tool/path.h"
#include "tool/temporary.h"

#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

/* Global, because running out of memory can happen anywhere. */
static fem_tool *running;

static bool writes_stream(const fem_tool *tool)
{
    return tool->writes == FEM_WRITES_STREAM || tool->writes == FEM_WRITES_RECORDING;
}

void fem_tool_note(const fem_tool *tool, const char *format, ...)
{
    char line[2 * sizeof(fem_error)];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    /* Names from files reach messages, and must not carry escape sequences to a terminal. */
    for (char *c = line; *c; c++)
        if (((unsigned char)*c < ' ' && *c != '\n' && *c != '\t') || *c == '\x7f')
            *c = '?';
    fprintf(stderr, "%s: %s\n", tool->name, line);
}

void fem_tool_print_notes(const fem_tool *tool, fem_text *notes)
{
    for (size_t at = 0, length; at < notes->count; at += length + 1) {
        length = strcspn(notes->items + at, "\n");
        fem_tool_note(tool, "%.*s", (int)length, notes->items + at);
    }
    notes->count = 0;
}

static void tell_downstream(fem_tool *tool)
{
    if (!writes_stream(tool))
        return;
    if (!tool->out.file && !tool->output_path && !isatty(STDOUT_FILENO))
        tool->out = (fem_writer){.file = stdout, .name = "the output"};
    if (!tool->out.file)
        return;
    fem_error named = tool->err;
    fem_error_prefix(&named, "%s", tool->name);
    signal(SIGPIPE, SIG_IGN); /* the exit status should tell of the first failure */
    fem_writer_abort(&tool->out, named.message);
}

static void on_exhaustion(size_t bytes)
{
    fem_error_set(&running->err, "out of memory (asked for %zu more bytes): try a smaller input",
                  bytes);
    fem_tool_note(running, "%s", running->err.message);
    tell_downstream(running);
    fem_temporary_remove_all();
    _exit(FEM_SYSTEM);
}

static void on_signal(int number)
{
    /* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): it only calls unlink */
    fem_temporary_remove_all();
    signal(number, SIG_DFL);
    raise(number);
}

static void install_handlers(fem_tool *tool)
{
    running = tool;
    fem_heap_tune();
    fem_on_exhaustion(on_exhaustion);
    fem_on_read(fem_input_note);
    signal(SIGXFSZ, SIG_IGN); /* a file size limit is then an ordinary write error */
    signal(SIGPIPE, on_signal);
    const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < FEM_COUNT(endings); i++)
        if (signal(endings[i], on_signal) == SIG_IGN)
            signal(endings[i], SIG_IGN);
}

static fem_status parse(fem_tool *tool, int argc, char **argv)
{
    bool help = false, version = false;
    const fem_option common[] = {
        {"output", "FILE", "write FILE, not standard output", fem_option_text,
         .target = &tool->output_path, .unrecorded = true, .letter = 'o'},
        {"help", NULL, "show this; the man page has more", fem_option_flag, .target = &help,
         .letter = 'h'},
        {"version", NULL, "show the version", fem_option_flag, .target = &version},
        {0}};
    const fem_option *const all[] = {tool->options, common, NULL};
    const fem_option *const *tables = tool->options ? all : all + 1;
    fem_text_add(&tool->history, "%s", tool->name);
    FEM_TRY(fem_options_parse(tables, argc, argv, &tool->operands, &tool->history, &tool->err));
    if (help) {
        printf("usage: %s [OPTION...] %s\n%s\n\n", tool->name, tool->synopsis, tool->summary);
        fem_options_print(tables, stdout);
        printf("\nexample: %s\n", tool->example);
    } else if (version) {
        printf("%s (fempipe) %s\n", tool->name, FEM_VERSION);
    }
    if (help || version)
        exit(fflush(stdout) == 0 ? FEM_OK : FEM_SYSTEM);
    return FEM_OK;
}

static fem_status open_output(fem_tool *tool, fem_error *err)
{
    static const fem_output_kind kinds[] = {[FEM_WRITES_STREAM] = FEM_OUTPUT_STREAM,
                                            [FEM_WRITES_RECORDING] = FEM_OUTPUT_RECORDING,
                                            [FEM_WRITES_TEXT] = FEM_OUTPUT_TEXT};
    FEM_TRY(fem_output_open(&tool->output, tool->output_path, kinds[tool->writes], err));
    static char buffer[1 << 16]; /* a small frame then takes one system call, not three */
    if (writes_stream(tool))
        setvbuf(tool->output.file, buffer, _IOFBF, sizeof buffer);
    tool->out = (fem_writer){.file = tool->output.file, .name = tool->output.name};
    return FEM_OK;
}

static bool names_stream(const char *path)
{
    const char *dot = strrchr(path, '.');
    return strcmp(path, "-") == 0 || (dot && strcmp(dot, ".fem") == 0);
}

static size_t own_operand_count(const fem_tool *tool)
{
    size_t count = 0;
    while (count < FEM_MIN(tool->operands.count, tool->own_operands) &&
           !(tool->reads_stream && names_stream(tool->operands.items[count])))
        count++;
    return count;
}

static void note_inputs(const fem_tool *tool)
{
    if (tool->reads_nothing)
        return;
    fem_input_note(NULL);
    for (size_t i = 0; i < tool->operands.count; i++)
        fem_input_note(tool->operands.items[i]);
}

fem_status fem_tool_start(fem_tool *tool, int argc, char **argv)
{
    install_handlers(tool);
    FEM_TRY(parse(tool, argc, argv));

    /* Where a file lies leaves the result unchanged, so the history has only its name. */
    size_t own = own_operand_count(tool);
    for (size_t i = 0; i < own; i++) {
        const char *slash = strrchr(tool->operands.items[i], '/');
        fem_history_add(&tool->history, slash ? slash + 1 : tool->operands.items[i]);
    }
    if (tool->operands.count > own) {
        if (!tool->reads_stream)
            return fem_fail(&tool->err, FEM_USAGE, "unexpected argument '%s': the usage is %s %s",
                            tool->operands.items[own], tool->name, tool->synopsis);
        tool->in.paths = tool->operands.items + own;
        tool->in.path_count = tool->operands.count - own;
    }

    note_inputs(tool);

    /* A recording is opened late, so that a run that cannot start spares an earlier FILE.part. */
    if (tool->writes == FEM_WRITES_OWN ||
        (tool->writes == FEM_WRITES_RECORDING && tool->output_path))
        return FEM_OK;
    return open_output(tool, &tool->err);
}

const char *fem_tool_operand(const fem_tool *tool, size_t index)
{
    return index < own_operand_count(tool) ? tool->operands.items[index] : NULL;
}

fem_status fem_tool_read_asset(fem_tool *tool, fem_scene *scene)
{
    FEM_TRY(fem_scene_read(scene, &tool->in, &tool->err));
    if (scene->recorded)
        return fem_fail(&tool->err, FEM_BAD_INPUT,
                        "this stream is a recording: give %s the scene from before femstep",
                        tool->name);
    return FEM_OK;
}

fem_status fem_tool_write_scene(fem_tool *tool, fem_scene *scene)
{
    if (!tool->out.file)
        FEM_TRY(open_output(tool, &tool->err));
    fem_scene_add_history(scene, tool->history.items);
    return fem_scene_write(scene, &tool->out, &tool->err);
}

int fem_tool_finish(fem_tool *tool, fem_status status)
{
    if (status == FEM_OK && writes_stream(tool))
        status = fem_writer_end(&tool->out, &tool->err);
    /* Whoever reads from a descriptor must hear of a failure, however early. */
    if (status != FEM_OK && writes_stream(tool) && !tool->out.file && tool->output_path &&
        fem_path_descriptor(tool->output_path) >= 0)
        (void)open_output(tool, &(fem_error){0});
    if (status != FEM_OK)
        tell_downstream(tool);
    status = fem_output_close(&tool->output, status, &tool->err);
    if (status != FEM_OK)
        fem_tool_note(tool, "%s", tool->err.message);
    fem_reader_close(&tool->in);
    fem_on_read(NULL);
    fem_input_forget_all();
    free(tool->operands.items);
    free(tool->history.items);
    return (int)status;
}
