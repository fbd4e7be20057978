/* femprobe: the frames of a recording as a table. */
#include "events.h"
#include "import/region.h"
#include "import/source.h"
#include "table.h"
#include "tool/tool.h"

#define DEFAULT_COLUMNS "time,x,y,z,vx,vy,vz,kinetic,elastic,potential"

static fem_status option_columns(const fem_option *option, const char *text, fem_error *err)
{
    return table_add_columns(option->target, text, err);
}

static fem_status option_region(const fem_option *option, const char *text, fem_error *err)
{
    fem_region_free(option->target);
    return fem_region_read(option->target, text, err);
}

/* Each row is flushed, so that a run can be watched while it lasts. */
static fem_status print_rows(fem_tool *tool, fem_playback *playback, selected_bodies *list,
                             const column_table *table, fem_vec3 about)
{
    table_print_header(table, tool->output.file);
    for (bool warned = false;;) {
        bool done = false;
        FEM_TRY(fem_writer_flush(&tool->out, &tool->err));
        FEM_TRY(fem_playback_next(playback, &tool->in, &done, &tool->err));
        if (done)
            return FEM_OK;
        selected_bodies_update(list);
        measurement values = measure(list, playback, table->groups, about);
        if (values.misses_supports && !warned)
            fem_tool_note(tool,
                          "the region holds no pin, grip or joint, so its pin_ columns are 0: "
                          "give the support's region, or none");
        warned |= values.misses_supports;
        table_print_row(table, &values, tool->output.file);
    }
}

/* With no `table` it lists the events. */
static fem_status probe(fem_tool *tool, const char *name, const fem_region *region,
                        const column_table *table, fem_vec3 about)
{
    fem_scene scene = {0};
    fem_playback playback = {0};
    selected_bodies list = {0};
    fem_status status = fem_scene_read(&scene, &tool->in, &tool->err);
    if (status == FEM_OK && !scene.recorded)
        status = fem_fail(&tool->err, FEM_BAD_INPUT,
                          "no frames in this stream: pipe it through femstep");
    if (status == FEM_OK)
        status = fem_playback_start(&playback, &scene, &tool->err);
    if (status == FEM_OK && !table)
        status = print_events(tool, &playback, name);
    if (status == FEM_OK && table)
        status = selected_bodies_find(&list, &playback, name, region, &tool->err);
    if (status == FEM_OK && table)
        status = print_rows(tool, &playback, &list, table, about);
    selected_bodies_free(&list);
    fem_playback_free(&playback);
    fem_scene_free(&scene);
    return status;
}

int main(int argc, char **argv)
{
    column_table table = {0};
    fem_region region = {0};
    fem_vec3 about = {0};
    bool events = false, has_about = false;
    const char *name = NULL;
    const char *assets = NULL;
    const fem_option options[] = {
        {"columns", "A,B,...", "[" DEFAULT_COLUMNS "]", option_columns, .target = &table},
        {"body", "NAME", "only this body [all that can move]", fem_option_text, .target = &name},
        {"region", "REGION", "only this part, chosen at rest [all]", option_region,
         .target = &region},
        {"about", "x,y,z", "the point of the world for moments [0,0,0]", fem_option_vector,
         .target = &about, .low = -1e15, .high = 1e15, .given = &has_about},
        {"events", NULL, "a row for each break and impact instead", fem_option_flag,
         .target = &events},
        FEM_ASSETS_OPTION(assets),
        {0}};
    fem_tool tool = {
        .name = "femprobe",
        .synopsis = "[FILE]",
        .summary =
            "Prints a row for each frame of a recording, in SI units. The columns are:\n"
            "  time  x y z  vx vy vz  ux uy uz  ymin  speed_max  px py pz  lx ly lz\n"
            "  kinetic elastic potential energy  volume mass pieces\n"
            "  stress_max plastic_max  penetration iterations residual\n"
            "  contact_x floor_x pin_x pin_mx (and for y and z)  load  cavity pressure\n"
            "  sxx syy szz sxy syz sxz s1 s2 s3 s1_max s3_min (and e for strain)  von_mises  all",
        .example = "femprobe --columns time,y,kinetic run.fem",
        .options = options,
        .writes = FEM_WRITES_TEXT,
        .reads_stream = true};

    fem_status status = fem_tool_start(&tool, argc, argv);
    if (status == FEM_OK && events && (table.columns.count > 0 || region.text || has_about))
        status =
            fem_fail(&tool.err, FEM_USAGE,
                     "--events has its own columns, so leave out --columns, --region and --about");
    if (status == FEM_OK)
        status = fem_region_load_any(&region, assets, &tool.err);
    if (status == FEM_OK && table.columns.count == 0)
        status = table_add_columns(&table, DEFAULT_COLUMNS, &tool.err);
    if (status == FEM_OK)
        status = probe(&tool, name, &region, events ? NULL : &table, about);

    fem_region_free(&region);
    free(table.columns.items);
    return fem_tool_finish(&tool, status);
}
