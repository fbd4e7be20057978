#include "formats/formats.h"

#include "tool/tool.h"

#include <string.h>

enum { DEFAULT_BONES = 256, MAX_BONES = 4096 };

static fem_status parse_frame_number(size_t *frame, const char *text, size_t length, fem_error *err)
{
    double number = 0;
    if (length == strlen("last") && strncmp(text, "last", length) == 0)
        *frame = FINAL_FRAME;
    else if (fem_parse_numbers(&number, 1, text, length) && number >= 0 && number <= UINT32_MAX &&
             number == floor(number))
        *frame = (size_t)number;
    else
        return fem_fail(err, FEM_USAGE, "a frame is a whole number from 0, or 'last'");
    return FEM_OK;
}

static fem_status parse_frame(const fem_option *option, const char *text, fem_error *err)
{
    selection_request *request = option->target;
    FEM_TRY(parse_frame_number(&request->first, text, strlen(text), err));
    request->last = request->first;
    return FEM_OK;
}

static fem_status parse_frames(const fem_option *option, const char *text, fem_error *err)
{
    selection_request *request = option->target;
    const char *comma = strchr(text, ',');
    if (!comma)
        return fem_fail(err, FEM_USAGE,
                        "expected the first and the last, such as 0,120 or 30,last");
    FEM_TRY(parse_frame_number(&request->first, text, (size_t)(comma - text), err));
    FEM_TRY(parse_frame_number(&request->last, comma + 1, strlen(comma + 1), err));
    if (request->first > request->last)
        return fem_fail(err, FEM_USAGE, "the first frame comes after the last");
    return FEM_OK;
}

static fem_status parse_body(const fem_option *option, const char *text, fem_error *err)
{
    (void)err;
    selection_request *request = option->target;
    FEM_PUSH(request->bodies, text);
    return FEM_OK;
}

static fem_status parse_mode(const fem_option *option, const char *text, fem_error *err)
{
    static const char *const names[] = {[MODE_AUTO] = "auto",
                                        [MODE_PIECES] = "pieces",
                                        [MODE_BONES] = "bones",
                                        [MODE_MORPH] = "morph"};
    size_t row = 0;
    FEM_TRY(FEM_CHOOSE(&row, text, names, err));
    *(animation_mode *)option->target = (animation_mode)row;
    return FEM_OK;
}

/* To three digits, so that the printed bound still holds. */
static double round_up(double value)
{
    double unit = value > 0 ? pow(10, floor(log10(value)) - 2) : 1;
    return ceil(value / unit) * unit;
}

static void add_summary(job *j)
{
    double gap = 0;
    for (size_t i = 0; i < j->selection.meshes.count; i++)
        gap = fem_max(gap, j->selection.meshes.items[i].seam_gap);
    size_t files = j->files.outputs.count, frames = j->selection.count;
    if (j->selection.truncation.message[0])
        fem_text_add(&j->notes, "salvaged what came before this: %s\n",
                     j->selection.truncation.message);
    fem_text_add(&j->notes,
                 "wrote %zu frame%s in %zu file%s, %llu bytes; largest position error %.3g m",
                 frames, frames == 1 ? "" : "s", files, files == 1 ? "" : "s",
                 (unsigned long long)j->files.size, round_up(j->error + gap));
}

static fem_status run(job *j, const selection_request *request, const char *format_name,
                      fem_tool *tool)
{
    const export_format *format = NULL;
    FEM_TRY(format_choose(&format, format_name, &j->files, &tool->err));
    if (request->fps > 0 && request->every > 1)
        return fem_fail(&tool->err, FEM_USAGE,
                        "--fps and --every both set the frame rate: give one");
    if ((request->fps > 0 || request->speed > 0) && !format->drawn)
        return fem_fail(&tool->err, FEM_USAGE,
                        "--fps and --speed are for surfaces: %s holds only recorded frames, which "
                        "--every can thin out",
                        format->name);
    FEM_TRY(job_open(j, &tool->in, request, format->drawn, &tool->err));
    FEM_TRY(format->write(j, &tool->err));
    FEM_TRY(selection_drain(&j->selection, &tool->err));
    add_summary(j);
    return FEM_OK;
}

int main(int argc, char **argv)
{
    job j = {.settings.max_bones = DEFAULT_BONES};
    selection_request request = {.last = FINAL_FRAME, .every = 1};
    const char *format = NULL;
    bool all_faces = false, trim = false;
    const fem_option options[] = {
        {"format", "NAME", "one of the extensions above [that of -o, else glb]", fem_option_text,
         .target = &format},
        {"frame", "N|last", "only this frame, as a single mesh", parse_frame, .target = &request},
        {"frames", "FIRST,LAST", "only these frames [0,last]", parse_frames, .target = &request},
        {"every", "N", "only every Nth of them [1]", fem_option_count, &request.every, 1,
         .high = UINT32_MAX},
        {"fps", "RATE", "frames a second, interpolated [the recording's]", fem_option_real,
         &request.fps, 1e-3, .high = 1e6},
        {"speed", "FACTOR", "plays this many times as fast; 0.1 is slow motion [1]",
         fem_option_positive, &request.speed, .high = 1e6},
        {"body", "NAME", "only this body; may be repeated [all]", parse_body, .target = &request},
        {"origin", "X,Y,Z", "the point that becomes 0,0,0", fem_option_vector,
         .target = &request.origin},
        {"mode", "NAME", "pieces, bones, morph, or auto for the first that fits [auto]", parse_mode,
         .target = &j.settings.mode},
        {"tolerance", "METRES", "largest position error [0.1% of each body's size]",
         fem_option_positive, &j.settings.tolerance, .high = 1e9},
        {"bones", "N", "GLB: most bones in a body, though a piece needs one [256]",
         fem_option_count, &j.settings.max_bones, 1, .high = MAX_BONES},
        {"all-faces", NULL, "keep inner faces before their crack opens: every cell is closed",
         fem_option_flag, .target = &all_faces},
        {"trim", NULL, "with --all-faces: but not those of cracks that never open", fem_option_flag,
         .target = &trim},
        {"quads", NULL, "OBJ, USD: keep the model's quads", fem_option_flag,
         .target = &j.settings.quads},
        {"salvage", NULL, "accept a recording that breaks off", fem_option_flag,
         .target = &request.salvage},
        {0}};
    fem_tool tool = {.name = "femexport",
                     .synopsis = "[FILE...]",
                     .summary = "Writes a recording, or bodies at rest, for other software.\n"
                                "Surfaces: glb pc2 mdd obj ply usda vat. Elements: pvd vtu node "
                                "msh mtx inp.",
                     .example = "femexport hit.fem -o hit.glb",
                     .options = options,
                     .writes = FEM_WRITES_OWN,
                     .reads_stream = true};

    fem_status status = fem_tool_start(&tool, argc, argv);
    if (status == FEM_OK && trim && !all_faces)
        status = fem_fail(&tool.err, FEM_USAGE, "--trim needs --all-faces");
    request.faces = !all_faces ? FACES_EXPOSED : trim ? FACES_TRIMMED : FACES_ALL;
    outputs_start(&j.files, tool.output_path);
    if (status == FEM_OK)
        status = run(&j, &request, format, &tool);
    status = outputs_close(&j.files, status, &tool.err);
    if (status == FEM_OK)
        fem_tool_print_notes(&tool, &j.notes);

    job_close(&j);
    free(request.bodies.items);
    return fem_tool_finish(&tool, status);
}
