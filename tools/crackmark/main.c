#include "import/source.h"
#include "mark.h"
#include "tool/tool.h"

#include <string.h>

static bool is_chosen(const fem_body *body, const fem_request *request)
{
    return body->kind == FEM_SOLID &&
           (!request->body_name || strcmp(body->name, request->body_name) == 0);
}

/* --unbreakable alone amends cracks that are there already. */
static fem_status settle_request(fem_request *request, const fem_scene *scene, fem_error *err)
{
    bool any = false, need_pattern = request->unbreakable.count == 0;
    for (size_t b = 0; b < scene->bodies.count; b++)
        if (is_chosen(&scene->bodies.items[b], request)) {
            any = true;
            need_pattern |= !fem_body_has(&scene->bodies.items[b], &fem_cracks_part);
        }
    if (!any && request->body_name)
        return fem_fail(err, FEM_BAD_INPUT, "no solid body is named '%s': feminfo lists the bodies",
                        request->body_name);
    if (!any)
        return fem_fail(err, FEM_BAD_INPUT, "only solid bodies can break: make one with mesh2tet");
    return fem_request_finish(request, need_pattern, err);
}

static fem_status mark_scene(fem_tool *tool, fem_scene *scene, const fem_request *request)
{
    fem_text report = {0};
    fem_status status = FEM_OK;
    for (size_t b = 0; b < scene->bodies.count && status == FEM_OK; b++)
        if (is_chosen(&scene->bodies.items[b], request))
            status = fem_mark_body(&scene->bodies.items[b], request, &report, &tool->err);
    if (status == FEM_OK)
        fem_source_tell(tool, &report);
    free(report.items);
    return status;
}

int main(int argc, char **argv)
{
    fem_request request = {0};
    fem_option *options = fem_request_options(&request);
    fem_tool tool = {.name = "crackmark",
                     .synopsis = "[FILE...]",
                     .summary = "Mark where and when solid bodies break. Patterns can be combined.",
                     .example = "meshgen bunny | mesh2tet | crackmark --voronoi 12 > bunny.fem",
                     .options = options,
                     .reads_stream = true};
    fem_scene scene = {0};

    fem_status status = fem_tool_start(&tool, argc, argv);
    if (status == FEM_OK)
        status = fem_request_finish(&request, false, &tool.err);
    if (status == FEM_OK)
        status = fem_tool_read_asset(&tool, &scene);
    if (status == FEM_OK)
        status = settle_request(&request, &scene, &tool.err);
    if (status == FEM_OK)
        status = mark_scene(&tool, &scene, &request);
    if (status == FEM_OK)
        status = fem_tool_write_scene(&tool, &scene);

    fem_scene_free(&scene);
    fem_request_free(&request);
    free(options);
    return fem_tool_finish(&tool, status);
}
