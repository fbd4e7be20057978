/* femplace: puts a body in the scene. */
#include "arrange.h"
#include "direction.h"
#include "import/region.h"
#include "import/source.h"
#include "tool/tool.h"

static fem_status load_files(action *act, const char *assets, fem_text *notes, fem_error *err)
{
    FEM_TRY(fem_region_load_any(&act->region, assets, err));
    fem_status status = act->path.file ? path_load(&act->path, assets, notes, err) : FEM_OK;
    return status == FEM_OK ? status : fem_fail_within(err, status, "--path");
}

static fem_status place_bodies(fem_scene *scene, const place_request *request, fem_error *err)
{
    if (request->only)
        FEM_TRY(fem_scene_check_name(scene, request->only, err));
    bool *chosen = FEM_NEW(bool, scene->bodies.count);
    for (size_t b = 0; b < scene->bodies.count; b++)
        chosen[b] = is_chosen(&scene->bodies.items[b], request);
    fem_status status = place_group(scene, request, err);
    if (status == FEM_OK && request->instances)
        status = place_instances(scene, chosen, request, err);
    free(chosen);
    return status;
}

/* free() the table. */
static fem_option *make_options(place_request *request, const char **assets)
{
    const fem_option options[] = {
        {"translate", "x,y,z", NULL, option_sum, .target = &request->translation},
        {"rotate", "ax,ay,az,DEG", "turn it about its origin, then shift it", option_rotate,
         .target = &request->rotation},
        {"on-floor", NULL, NULL, fem_option_flag, .target = &request->on_floor},
        {"instances", "FILE", "stand it on y = 0; copy it for each row x y z ...", fem_option_text,
         .target = &request->instances},
        {"stretch", "sx,sy,sz", "start it deformed; 0 flattens, -1 mirrors", option_stretch,
         .target = &request->stretch, .high = 100, .given = &request->has_stretch},
        {"scramble", NULL, NULL, fem_option_flag, .target = &request->scramble},
        {"seed", "N", "start its nodes at random places", fem_option_count,
         .target = &request->seed},
        {"velocity", "x,y,z", NULL, option_sum, .target = &request->velocity},
        {"spin", "x,y,z", "at the start [m/s], [rad/s]", option_sum, .target = &request->spin},
        {"pin", "[AXES@]REGION", "hold the region, or only some of its xyz", option_pin,
         .target = &request->actions},
        {"force", "fx,fy,fz[,t0,t1][@REGION]", NULL, option_force, .target = &request->actions},
        {"torque", "tx,ty,tz[,t0,t1][@REGION]", "in total [N], [N m]", option_torque,
         .target = &request->actions},
        {"pressure", "PASCALS[,t0,t1[,RELEASE]][@REGION]", "press on its surface, or @cavity",
         option_pressure, .target = &request->actions},
        {"gas", "PASCALS[,EXPONENT][@REGION]", "seal a gas in its cavities", option_gas,
         .target = &request->actions},
        {"move", "dx,dy,dz,t0,t1[,RELEASE][@REGION]", "grip it and carry it", option_move,
         .target = &request->actions},
        {"turn", "ax,ay,az,DEG,t0,t1[,RELEASE][@REGION]", NULL, option_turn,
         .target = &request->actions},
        {"pivot", "x,y,z", "grip it and twist it", option_pivot, .target = &request->actions},
        {"path", "FILE[@REGION]", NULL, option_path, .target = &request->actions},
        {"node", "NAME", NULL, option_path_part, .target = &request->actions},
        {"clip", "NAME", "follow a table of keys, or a model's node", option_path_part,
         .target = &request->actions},
        {"follow", "CLIP[@REGION]", NULL, option_follow, .target = &request->actions},
        {"loose", "HZ", "play a clip: tightly, or on springs; 0 frees it", option_loose,
         .target = &request->actions},
        {"glue", "BODY[@REGION]", "stick the region to another body", option_glue,
         .target = &request->actions},
        {"ball", "x,y,z[@BODY]", NULL, option_joint, .target = &request->actions},
        {"hinge", "x,y,z,ax,ay,az[@BODY]", "a joint to the world, or a body", option_joint,
         .target = &request->actions},
        {"slider", "ax,ay,az[@BODY]", NULL, option_joint, .target = &request->actions},
        {"rope", "x,y,z,X,Y,Z[,LENGTH][@BODY]", "likewise", option_joint,
         .target = &request->actions},
        {"limits", "LOW,HIGH", NULL, option_limits, .target = &request->actions},
        {"motor", "SPEED,MOST", "of that hinge [degrees] or slider [m]", option_motor,
         .target = &request->actions},
        {"breaks-at", "NEWTONS", NULL, option_breaks_at, .target = &request->actions},
        {"bone", "NAME", "of that joint or glue; a bone of BODY to ride on", option_bone,
         .target = &request->actions},
        {"friction", "MU", NULL, fem_option_real, .target = &request->friction, .high = 1000,
         .given = &request->has_friction},
        {"restitution", "E", "[0.5]; how it bounces, 0 to 1 [by its material]", fem_option_real,
         .target = &request->restitution, .high = 1, .given = &request->has_restitution},
        {"start", "SECONDS", NULL, fem_option_real, .target = &request->start, .high = 1e9,
         .given = &request->has_start},
        {"wake", "SECONDS", "it is absent, or frozen, until then [0]", fem_option_real,
         .target = &request->wake, .high = 1e9, .given = &request->has_wake},
        {"colour", "R,G,B[,A]", "paint it, in sRGB from 0 to 1, or as RRGGBB", option_colour,
         .target = &request->colour},
        {"name", "NAME", NULL, option_name, .target = &request->name},
        {"body", "NAME", "rename it; change only this body [all of them]", fem_option_text,
         .target = &request->only},
        FEM_ASSETS_OPTION(*assets),
        {0}};
    return fem_copy(options, FEM_COUNT(options), sizeof *options);
}

int main(int argc, char **argv)
{
    fem_text notes = {0};
    place_request request = {
        .rotation = fem_mat_identity(), .stretch = fem_vec(1, 1, 1), .seed = 1, .notes = &notes};
    const char *assets = NULL;
    fem_option *options = make_options(&request, &assets);
    fem_tool tool = {.name = "femplace",
                     .synopsis = "[FILE...]",
                     .summary = "Puts bodies in the scene. A REGION, in rest coordinates, is all, "
                                "top, bottom, rim, near:x,y,z,\n"
                                "box:x0,y0,z0,x1,y1,z1, sphere:x,y,z,r, mesh:FILE, material:NAME, "
                                "node:NAME or group:NAME.",
                     .example = "femplace --translate 0,1,0 --pin near:0,1,0 body.fem > hung.fem",
                     .options = options,
                     .reads_stream = true};
    fem_scene scene = {0};

    fem_status status = fem_tool_start(&tool, argc, argv);
    for (size_t i = 0; i < request.actions.count && status == FEM_OK; i++)
        status = load_files(&request.actions.items[i], assets, &notes, &tool.err);
    if (status == FEM_OK)
        status = fem_tool_read_asset(&tool, &scene);
    if (status == FEM_OK)
        status = place_bodies(&scene, &request, &tool.err);
    if (status == FEM_OK)
        status = fem_tool_write_scene(&tool, &scene);

    fem_tool_print_notes(&tool, &notes);
    free(notes.items);
    fem_scene_free(&scene);
    place_request_free(&request);
    free(options);
    return fem_tool_finish(&tool, status);
}
