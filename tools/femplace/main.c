/* femplace: puts a body in the scene. */
#include "body/named_sets.h"
#include "import/region.h"
#include "import/source.h"
#include "place.h"
#include "tool/tool.h"

#include <string.h>

static fem_status bind_regions(const actions *list, const fem_body *body, fem_error *err)
{
    for (size_t i = 0; i < list->count; i++) {
        fem_status status = fem_region_bind(&list->items[i].region, body, false, err);
        if (status != FEM_OK)
            return fem_fail_within(err, status, "--%s on body '%s'", list->items[i].option,
                                   body->name);
    }
    return FEM_OK;
}

static fem_status place_bodies(fem_scene *scene, const place_request *request, fem_error *err)
{
    if (request->only)
        FEM_TRY(fem_scene_check_name(scene, request->only, err));
    for (size_t b = 0; b < scene->bodies.count; b++) {
        fem_body *body = &scene->bodies.items[b];
        if (request->only && strcmp(body->name, request->only) != 0)
            continue;
        FEM_TRY(bind_regions(&request->actions, body, err));
        FEM_TRY(place_body(body, request, err));
    }
    return FEM_OK;
}

int main(int argc, char **argv)
{
    place_request request = {
        .rotation = fem_mat_identity(), .stretch = fem_vec(1, 1, 1), .seed = 1};
    const char *assets = NULL;
    const fem_option options[] = {
        {"translate", "x,y,z", "shift it [m]", option_sum, .target = &request.translation},
        {"rotate", "ax,ay,az,DEG", "turn it about its origin, before the shift", option_rotate,
         .target = &request.rotation},
        {"stretch", "sx,sy,sz", "start it deformed; 0 flattens, -1 mirrors", option_stretch,
         .target = &request.stretch, .high = 100, .given = &request.has_stretch},
        {"scramble", NULL, "start its nodes at random places", fem_option_flag,
         .target = &request.scramble},
        {"seed", "N", "of those places [1]", fem_option_count, .target = &request.seed},
        {"velocity", "x,y,z", "at the start [m/s]", option_sum, .target = &request.velocity},
        {"spin", "x,y,z", "about its centre of mass [rad/s]", option_sum, .target = &request.spin},
        {"pin", "[AXES@]REGION", "hold the region, or only some of its xyz", option_pin,
         .target = &request.actions},
        {"force", "fx,fy,fz[@REGION]", "push the region, in total [N]", option_force,
         .target = &request.actions},
        {"pressure", "PASCALS[,t0,t1[,RELEASE]][@REGION]", "press on its surface, or @cavity",
         option_pressure, .target = &request.actions},
        {"gas", "PASCALS[,EXPONENT][@REGION]", "seal a gas in its cavities", option_gas,
         .target = &request.actions},
        {"move", "dx,dy,dz,t0,t1[,RELEASE][@REGION]", "grip it and carry it", option_move,
         .target = &request.actions},
        {"turn", "ax,ay,az,DEG,t0,t1[,RELEASE][@REGION]", "grip it and twist it", option_turn,
         .target = &request.actions},
        {"glue", "BODY[@REGION]", "stick the region to another body", option_glue,
         .target = &request.actions},
        {"friction", "MU", "Coulomb coefficient [0.5]", fem_option_real,
         .target = &request.friction, .high = 1000, .given = &request.has_friction},
        {"restitution", "E", "how it bounces, 0 to 1 [by its material]", fem_option_real,
         .target = &request.restitution, .high = 1, .given = &request.has_restitution},
        {"start", "SECONDS", "when it appears [0]", fem_option_real, .target = &request.start,
         .high = 1e9, .given = &request.has_start},
        {"colour", "R,G,B[,A]", "paint it, in sRGB from 0 to 1, or as RRGGBB", option_colour,
         .target = &request.colour},
        {"name", "NAME", "rename it", option_name, .target = &request.name},
        {"body", "NAME", "change only this body [all of them]", fem_option_text,
         .target = &request.only},
        FEM_ASSETS_OPTION(assets),
        {0}};
    fem_tool tool = {
        .name = "femplace",
        .synopsis = "[FILE...]",
        .summary = "Puts bodies in the scene. A REGION, in rest coordinates, is all,\n"
                   "box:x0,y0,z0,x1,y1,z1, sphere:x,y,z,r, near:x,y,z, mesh:FILE or group:NAME.",
        .example = "femplace --translate 0,1,0 --pin near:0,1,0 body.fem > hung.fem",
        .options = options,
        .reads_stream = true};
    fem_scene scene = {0};

    fem_status status = fem_tool_start(&tool, argc, argv);
    for (size_t i = 0; i < request.actions.count && status == FEM_OK; i++)
        status = fem_region_load_any(&request.actions.items[i].region, assets, &tool.err);
    if (status == FEM_OK)
        status = fem_tool_read_asset(&tool, &scene);
    if (status == FEM_OK)
        status = place_bodies(&scene, &request, &tool.err);
    if (status == FEM_OK)
        status = fem_tool_write_scene(&tool, &scene);

    fem_scene_free(&scene);
    place_request_free(&request);
    return fem_tool_finish(&tool, status);
}
