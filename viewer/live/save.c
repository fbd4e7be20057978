#include "live/session.h"

#include <string.h>
#include <unistd.h>

enum { RECORDING, COMMANDS, FILE_COUNT };
static const char *const EXTENSIONS[FILE_COUNT] = {".fem", ".txt"};
static const fem_output_kind KINDS[FILE_COUNT] = {FEM_OUTPUT_STREAM, FEM_OUTPUT_TEXT};
static const char HEADING[] = "# Replay with: femstep";

static bool is_taken(const char *stem)
{
    bool taken = false;
    for (int i = 0; i < FILE_COUNT; i++) {
        char *path = fem_format("%s%s", stem, EXTENSIONS[i]);
        taken |= access(path, F_OK) == 0;
        free(path);
    }
    return taken;
}

char *save_stem(const char *path)
{
    if (path) {
        const char *dot = strrchr(path, '.');
        bool drop = dot && strcmp(dot, EXTENSIONS[RECORDING]) == 0;
        return fem_format("%.*s", (int)(drop ? (size_t)(dot - path) : strlen(path)), path);
    }
    char *stem = fem_format("take");
    for (int number = 2; is_taken(stem); number++) {
        free(stem);
        stem = fem_format("take-%d", number);
    }
    return stem;
}

/* The options are numbers that have been checked, but a number may begin with white space. */
static void write_commands(FILE *file, const session *live, size_t steps)
{
    fputs(HEADING, file);
    for (const char *const *word = live->words + 1; strcmp(*word, "--control") != 0; word++) {
        fputc(' ', file);
        for (const char *c = *word; *c; c++)
            if (*c > ' ')
                fputc(*c, file);
    }
    fputs(" --control THIS_FILE < SCENE\n", file);
    if (steps > 0)
        fwrite(live->script.items, live->step_ends.items[steps - 1], 1, file);
    fputs("quit\n", file);
}

/* The user did not choose the name of the commands file, so it may be an unrelated file. */
static fem_status check_commands_name(const fem_output *output, fem_error *err)
{
    char start[sizeof HEADING] = "";
    FILE *file = output->temporary ? fopen(output->name, "rbe") : NULL;
    if (!file)
        return FEM_OK;
    bool foreign = fread(start, 1, sizeof start - 1, file) > 0 && strcmp(start, HEADING) != 0;
    fclose(file);
    if (foreign)
        return fem_fail(err, FEM_USAGE, "will not replace %s, which femview did not write: move it",
                        output->name);
    return FEM_OK;
}

fem_status save_run(const session *live, const char *stem, fem_error *err)
{
    size_t steps = FEM_MIN(frame_index_poll(live->frames).frame_count - 1, live->step_ends.count);
    fem_output outputs[FILE_COUNT] = {0};
    fem_status status = FEM_OK;
    for (int i = 0; i < FILE_COUNT && status == FEM_OK; i++) {
        char *path = fem_format("%s%s", stem, EXTENSIONS[i]);
        status = fem_output_open(&outputs[i], path, KINDS[i], err);
        free(path);
    }
    if (status == FEM_OK)
        status = check_commands_name(&outputs[COMMANDS], err);
    if (status == FEM_OK) {
        fem_writer writer = {.file = outputs[RECORDING].file, .name = outputs[RECORDING].name};
        write_commands(outputs[COMMANDS].file, live, steps);
        status = frame_index_copy(live->frames, steps, &writer, err);
    }
    for (int i = 0; i < FILE_COUNT && status == FEM_OK; i++)
        status = fem_output_finish(&outputs[i], err);
    for (int i = 0; i < FILE_COUNT; i++)
        status = fem_output_close(&outputs[i], status, err);
    return status;
}
