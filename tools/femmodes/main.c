/* femmodes: natural frequencies, buckling factors, and their shapes. */
#include "base/thread_pool.h"
#include "buckling.h"
#include "eigen.h"
#include "mechanics/law.h"
#include "recording.h"
#include "tool/path.h"

#include <string.h>
#include <unistd.h>

enum { DEFAULT_COUNT = 6, MAX_COUNT = 200, DEFAULT_FRAMES = 40, MAX_FRAMES = 10000 };

typedef struct {
    size_t count, mass, threads;
    bool buckling, has_gravity;
    fem_vec3 gravity;
    const char *body;
    recording_settings recording;
} request;

static fem_status option_mass(const fem_option *option, const char *text, fem_error *err)
{
    static const char *const kinds[] = {[MASS_AUTO] = "auto",
                                        [MASS_LUMPED] = "lumped",
                                        [MASS_CONSISTENT] = "consistent",
                                        [MASS_REDUCED] = "reduced"};
    return FEM_CHOOSE(option->target, text, kinds, err);
}

static fem_status choose_body(size_t *chosen, const fem_scene *scene, const char *name,
                              fem_error *err)
{
    size_t count = 0;
    if (name)
        FEM_TRY(fem_scene_check_name(scene, name, err));
    for (size_t b = 0; b < scene->bodies.count; b++) {
        const fem_body *body = &scene->bodies.items[b];
        if ((body->kind == FEM_SOLID || body->kind == FEM_SHELL) &&
            (!name || strcmp(body->name, name) == 0)) {
            *chosen = b;
            count++;
        }
    }
    if (count == 0)
        return fem_fail(err, FEM_BAD_INPUT,
                        "there is no solid or shell: a rigid body has no modes");
    if (count > 1)
        return fem_fail(err, FEM_BAD_INPUT,
                        "there are %zu solids and shells%s: choose one with --body", count,
                        name ? " of that name, which femplace --name can change" : "");
    return FEM_OK;
}

static fem_status check_body(const fem_body_state *state, const request *r, fem_error *err)
{
    fem_materials materials;
    const fem_law *law = NULL;
    FEM_TRY(fem_body_get(state->body, &fem_materials_chunk, &materials, err));
    if (fem_law_find(&law, materials.model, err) != FEM_OK)
        return FEM_BAD_INPUT;
    if (fem_has_model(&materials, "springs") && state->body->kind == FEM_SHELL)
        return fem_fail(err, FEM_BAD_INPUT,
                        "it is cloth or springs: for a shell's modes, leave out --model springs");
    if (r->buckling && !fem_has_law(&materials))
        return fem_fail(err, FEM_BAD_INPUT, "--buckling needs finite elements, not the model '%s'",
                        materials.model);
    return FEM_OK;
}

/* The share of the body's mass that takes part in a mode when its supports shake along each axis.
 */
static fem_vec3 effective_mass(structure *s, double *shape, double *momentum)
{
    memset(momentum, 0, s->length * sizeof *momentum);
    FEM_DISPATCH(matrix_apply)(momentum, &s->mass, shape);
    fem_vec3 sum = {0};
    double mass = 0;
    for (size_t n = 0; n < s->state.topology.mesh.node_count; n++) {
        sum = fem_add(sum, vector_at(momentum, s->kind->width * n));
        mass += s->state.topology.node_masses[n];
    }
    double scale = 1 / (mass * vector_dot(shape, momentum, s->length));
    return fem_scale(fem_vec(sum.x * sum.x, sum.y * sum.y, sum.z * sum.z), scale);
}

static void print_table(FILE *file, structure *s, const eigenpairs *modes, bool buckling)
{
    double *scratch = structure_vectors(s, 1).items[0];
    fputs(buckling ? "# mode\tfactor\n" : "# mode\thz\tmass_x\tmass_y\tmass_z\n", file);
    for (size_t m = 0; m < modes->shapes.count; m++) {
        if (buckling) {
            fprintf(file, "%zu\t%.7g\n", m + 1, 1 / modes->values[m]);
            continue;
        }
        double square = fem_max(1 / modes->values[m] - s->shift, 0);
        fem_vec3 shares = effective_mass(s, modes->shapes.items[m], scratch);
        fprintf(file, "%zu\t%.7g\t%.4f\t%.4f\t%.4f\n", m + 1, sqrt(square) / (2 * FEM_PI), shares.x,
                shares.y, shares.z);
    }
}

static fem_status find_modes(eigenpairs *modes, structure *s, const request *r, fem_error *err)
{
    fem_cholesky softening;
    if (r->buckling)
        FEM_TRY(buckling_matrix(&softening, s, r->gravity, err));
    FEM_TRY(eigen_solve(modes, s, r->buckling ? &softening : &s->mass, r->buckling ? 0 : s->shift,
                        r->count, err));
    if (modes->shapes.count == 0)
        return fem_fail(err, FEM_BAD_INPUT,
                        r->buckling ? "no multiple of these loads buckles it: they compress nothing"
                                    : "its pins leave nothing free to vibrate");
    return FEM_OK;
}

static void print_notes(const fem_tool *tool, const structure *s, const eigenpairs *modes,
                        const request *r)
{
    if (s->rigid.count > 0)
        fem_tool_note(tool, "left out %zu rigid motion%s, which nothing holds", s->rigid.count,
                      s->rigid.count == 1 ? "" : "s");
    if (modes->shapes.count < r->count)
        fem_tool_note(tool, "this mesh has only %zu such mode%s", modes->shapes.count,
                      modes->shapes.count == 1 ? "" : "s");
    if (fem_placement_has_links(&s->state.placement))
        fem_tool_note(tool, "only pins and grips hold it here, not its glue, joints or animation");
}

/* The table goes to standard error if the recording has taken standard output. */
static fem_status report(fem_tool *tool, structure *s, const eigenpairs *modes, const request *r)
{
    fem_output table = {0};
    if (tool->output_path && (strcmp(tool->output_path, "-") == 0 ||
                              fem_path_descriptor(tool->output_path) == STDOUT_FILENO)) {
        print_table(stderr, s, modes, r->buckling);
        return FEM_OK;
    }
    fem_status status = fem_output_open(&table, NULL, FEM_OUTPUT_TEXT, &tool->err);
    if (status == FEM_OK)
        print_table(table.file, s, modes, r->buckling);
    return fem_output_close(&table, status, &tool->err);
}

static fem_status analyse(fem_tool *tool, fem_scene *scene, const fem_playback *playback,
                          const request *r)
{
    size_t body = 0;
    FEM_TRY(choose_body(&body, scene, r->body, &tool->err));
    const fem_threads *threads = fem_thread_pool_start(r->threads);
    structure s = {0};
    eigenpairs modes = {0};
    fem_status status = check_body(&playback->states[body], r, &tool->err);
    if (status == FEM_OK)
        status =
            structure_build(&s, &playback->states[body], (mass_kind)r->mass, threads, &tool->err);
    if (status == FEM_OK)
        status = find_modes(&modes, &s, r, &tool->err);
    if (status != FEM_OK)
        fem_error_prefix(&tool->err, "body '%s'", scene->bodies.items[body].name);
    if (status == FEM_OK) {
        print_notes(tool, &s, &modes, r);
        status = report(tool, &s, &modes, r);
    }
    if (status == FEM_OK && tool->output_path)
        status = recording_write(tool, scene, body, &s, modes.shapes, r->recording);
    structure_free(&s);
    fem_thread_pool_stop(threads);
    return status;
}

int main(int argc, char **argv)
{
    request r = {DEFAULT_COUNT, .recording.frames = DEFAULT_FRAMES};
    bool shapes_recording = false;
    const fem_option options[] = {
        {"count", "N", "how many modes, from the lowest [6]", fem_option_count, .target = &r.count,
         .low = 1, .high = MAX_COUNT},
        {"buckling", NULL, "the multiples of the placed loads at which it buckles", fem_option_flag,
         .target = &r.buckling},
        {"gravity", "x,y,z", "with --buckling: its weight is a load too [none]", fem_option_vector,
         .target = &r.gravity, .low = -1e9, .high = 1e9, .given = &r.has_gravity},
        {"mass", "KIND", "lumped, consistent or reduced [auto]", option_mass, .target = &r.mass},
        {"body", "NAME", "this body [the only solid or shell]", fem_option_text, .target = &r.body},
        {"frames", "N", "of each mode's cycle in the recording; 1 is a still [40]",
         fem_option_count, .target = &r.recording.frames, .low = 1, .high = MAX_FRAMES,
         .given = &shapes_recording},
        {"amplitude", "METRES", "of each mode in the recording [6% of the body's size]",
         fem_option_positive, .target = &r.recording.amplitude, .high = 1e9,
         .given = &shapes_recording},
        {"threads", "N", "the result does not depend on it [one per core]", fem_option_count,
         .target = &r.threads, .low = 1, .high = FEM_MAX_THREADS, .unrecorded = true},
        {0}};
    fem_tool tool = {.name = "femmodes",
                     .synopsis = "[FILE...]",
                     .summary =
                         "Prints the natural frequencies of a solid or a shell, free or with\n"
                         "its pins, or its buckling factors. -o also records the shapes.",
                     .example = "femmodes --count 10 part.fem -o modes.fem",
                     .options = options,
                     .writes = FEM_WRITES_OWN,
                     .reads_stream = true};
    fem_scene scene = {0};
    fem_playback playback = {0};

    fem_status status = fem_tool_start(&tool, argc, argv);
    if (tool.output_path)
        tool.writes = FEM_WRITES_RECORDING;
    if (status == FEM_OK && r.has_gravity && !r.buckling)
        status = fem_fail(&tool.err, FEM_USAGE, "--gravity is a load, so it needs --buckling");
    if (status == FEM_OK && r.recording.frames == 2)
        status = fem_fail(&tool.err, FEM_USAGE, "--frames 2 would show only rest: give 1, or more");
    if (status == FEM_OK && shapes_recording && !tool.output_path)
        status = fem_fail(&tool.err, FEM_USAGE, "--frames and --amplitude need -o FILE");
    if (status == FEM_OK)
        status = fem_tool_read_asset(&tool, &scene);
    if (status == FEM_OK)
        status = fem_playback_start(&playback, &scene, &tool.err);
    if (status == FEM_OK)
        status = analyse(&tool, &scene, &playback, &r);

    fem_playback_free(&playback);
    fem_scene_free(&scene);
    return fem_tool_finish(&tool, status);
}
