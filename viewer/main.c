/* femview: plays a stream in a window, renders it to a file, or simulates it live. */
#include "film/film.h"

int main(int argc, char **argv)
{
    fem_tool tool = {.name = "femview",
                     .synopsis = "[FILE...]",
                     .summary = "Plays a scene or a recording in a window (H lists the keys), or "
                                "renders it.",
                     .example = "femview hit.fem --colour stress --frame last --render hit.png",
                     .writes = FEM_WRITES_OWN,
                     .reads_stream = true};
    settings wanted;
    fem_status status = settings_parse(&wanted, &tool, argc, argv);
    if (status == FEM_OK && !wanted.render)
        status = fem_fail(&tool.err, FEM_USAGE, "give --render FILE.png");
    if (status == FEM_OK)
        status = film_write(&wanted, &tool);
    return fem_tool_finish(&tool, status);
}
