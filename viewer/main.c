/* femview: plays a stream in a window, renders it to a file, or simulates it live. */
#include "output/render_to_file.h"
#include "window/window.h"

int main(int argc, char **argv)
{
    fem_tool tool = {.name = "femview",
                     .synopsis = "[FILE...]",
                     .summary = "Plays a scene or a recording in a window (H lists the keys), or "
                                "renders it.",
                     .example = "femview hit.fem --colour stress --frame last --render hit.png",
                     .writes = FEM_WRITES_OWN,
                     .reads_stream = true};
    view_settings wanted;
    fem_status status = settings_parse(&wanted, &tool, argc, argv);
    if (status == FEM_OK)
        status = wanted.render ? render_to_file(&wanted, &tool) : window_run(&wanted, &tool);
    return fem_tool_finish(&tool, status);
}
