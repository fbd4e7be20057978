/* feminfo: what a stream holds. */
#include "chunks.h"
#include "summary.h"
#include "tool/tool.h"

typedef struct {
    const char *name;
    bool check, json, list, history;
} settings;

static void *allocate(size_t size)
{
    return fem_alloc(size, 1);
}

static fem_status read_scene(fem_tool *tool, fem_scene *scene, const settings *wanted)
{
    FEM_TRY(fem_scene_read(scene, &tool->in, &tool->err));
    for (size_t b = 0; wanted->check && b < scene->bodies.count; b++)
        FEM_TRY(chunks_check(&scene->bodies.items[b], &tool->err));
    return wanted->name ? fem_scene_check_name(scene, wanted->name, &tool->err) : FEM_OK;
}

/* A recording that breaks off is still described, as far as its last whole frame. */
static fem_status describe(fem_tool *tool, fem_playback *playback, const settings *wanted)
{
    fem_status played = FEM_OK;
    for (bool done = false; played == FEM_OK && !done;)
        played = fem_playback_next(playback, &tool->in, &done, &tool->err);

    cJSON *summary = cJSON_CreateObject();
    fem_status status = summary_make(summary, playback, wanted->name, wanted->json, &tool->err);
    void (*print)(const cJSON *, FILE *) = wanted->json      ? print_json
                                           : wanted->list    ? print_bodies
                                           : wanted->history ? print_history
                                                             : print_totals;
    if (status == FEM_OK)
        print(summary, tool->output.file);
    cJSON_Delete(summary);
    return status == FEM_OK ? played : status;
}

int main(int argc, char **argv)
{
    settings wanted = {0};
    const fem_option options[] = {
        {"check", NULL, "also decode and verify every chunk", fem_option_flag,
         .target = &wanted.check},
        {"list", NULL, "a row for each body instead", fem_option_flag, .target = &wanted.list},
        {"history", NULL, "the commands that made the stream instead", fem_option_flag,
         .target = &wanted.history},
        {"json", NULL, "totals, bodies and history as JSON", fem_option_flag,
         .target = &wanted.json},
        {"body", "NAME", "only this body [all of them]", fem_option_text, .target = &wanted.name},
        {0}};
    fem_tool tool = {.name = "feminfo",
                     .synopsis = "[FILE...]",
                     .summary =
                         "Prints what a stream holds, as `key value` lines totalled over its "
                         "bodies.",
                     .example = "meshgen box | mesh2tet | femassemble | feminfo",
                     .options = options,
                     .writes = FEM_WRITES_TEXT,
                     .reads_stream = true};
    fem_scene scene = {0};
    fem_playback playback = {0};
    cJSON_InitHooks(&(cJSON_Hooks){allocate, free});

    fem_status status = fem_tool_start(&tool, argc, argv);
    if (status == FEM_OK && wanted.list && wanted.history)
        status = fem_fail(&tool.err, FEM_USAGE, "give --list or --history; --json has both");
    if (status == FEM_OK)
        status = read_scene(&tool, &scene, &wanted);
    if (status == FEM_OK)
        status = fem_playback_start(&playback, &scene, &tool.err);
    if (status == FEM_OK)
        status = describe(&tool, &playback, &wanted);

    fem_playback_free(&playback);
    fem_scene_free(&scene);
    return fem_tool_finish(&tool, status);
}
