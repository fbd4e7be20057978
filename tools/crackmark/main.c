#include "import/source.h"
#include "mark.h"
#include "tool/tool.h"

#include <string.h>

static bool is_chosen(const fem_body *body, const mark_request *request)
{
    return (body->kind == FEM_SOLID || body->kind == FEM_SHELL) &&
           (!request->body_name || strcmp(body->name, request->body_name) == 0);
}

/* --unbreakable, --strength-map and the tear options alone amend existing cracks, and need no
 * default pattern. */
static fem_status complete_request(mark_request *request, const fem_scene *scene, fem_error *err)
{
    bool any = false, any_shell = false, has_tearing = has_tear_options(&request->tearing);
    bool need_pattern = request->unbreakable.count == 0 && !has_tearing && !request->strength.map;
    for (size_t b = 0; b < scene->bodies.count; b++) {
        const fem_body *body = &scene->bodies.items[b];
        if (!is_chosen(body, request))
            continue;
        any = true;
        any_shell |= body->kind == FEM_SHELL;
        need_pattern |=
            !fem_body_has(body, &fem_cracks_chunk) && !fem_body_has(body, &fem_tears_chunk);
    }
    if (!any && request->body_name)
        return fem_fail(err, FEM_BAD_INPUT,
                        "no solid or shell is named '%s': feminfo lists the bodies",
                        request->body_name);
    if (!any)
        return fem_fail(
            err, FEM_BAD_INPUT,
            "only solid bodies and shells can break: make one with mesh2tet or mesh2shell");
    if (has_tearing && !any_shell)
        return fem_fail(err, FEM_USAGE,
                        "--style, --spacing, --splits, --ductility and --no-remesh are for shells");
    return mark_request_finish(request, need_pattern, err);
}

static fem_status mark_scene(fem_tool *tool, fem_scene *scene, const mark_request *request)
{
    fem_text report = {0};
    fem_status status = FEM_OK;
    for (size_t b = 0; b < scene->bodies.count && status == FEM_OK; b++)
        if (is_chosen(&scene->bodies.items[b], request))
            status = (scene->bodies.items[b].kind == FEM_SHELL ? mark_shell : mark_solid)(
                &scene->bodies.items[b], request, &report, &tool->err);
    if (status == FEM_OK)
        fem_tool_print_notes(tool, &report);
    free(report.items);
    return status;
}

int main(int argc, char **argv)
{
    mark_request request = {0};
    fem_option *options = mark_request_options(&request);
    fem_tool tool = {.name = "crackmark",
                     .synopsis = "[FILE...]",
                     .summary =
                         "Mark where and when solids and shells break. Patterns can be combined.",
                     .example = "meshgen bunny | mesh2tet | crackmark --voronoi 12 > bunny.fem",
                     .options = options,
                     .reads_stream = true};
    fem_scene scene = {0};

    fem_status status = fem_tool_start(&tool, argc, argv);
    if (status == FEM_OK)
        status = mark_request_finish(&request, false, &tool.err);
    if (status == FEM_OK)
        status = mark_request_load(&request, &tool.err);
    if (status == FEM_OK)
        status = fem_tool_read_asset(&tool, &scene);
    if (status == FEM_OK)
        status = complete_request(&request, &scene, &tool.err);
    if (status == FEM_OK)
        status = mark_scene(&tool, &scene, &request);
    if (status == FEM_OK)
        status = fem_tool_write_scene(&tool, &scene);

    fem_scene_free(&scene);
    mark_request_free(&request);
    free(options);
    return fem_tool_finish(&tool, status);
}
