/* femplace: puts a body in the scene. */
#include "import/region.h"
#include "import/source.h"
#include "place.h"
#include "tool/tool.h"

#include <string.h>

static fem_status place_bodies(fem_scene *scene, const request *asked, fem_error *err)
{
    if (asked->only)
        FEM_TRY(fem_scene_check_name(scene, asked->only, err));
    for (size_t b = 0; b < scene->bodies.count; b++) {
        fem_body *body = &scene->bodies.items[b];
        if (!asked->only || strcmp(body->name, asked->only) == 0)
            FEM_TRY(place_body(body, asked, err));
    }
    return FEM_OK;
}

int main(int argc, char **argv)
{
    request asked = {.rotation = fem_mat_identity(), .stretch = fem_vec(1, 1, 1), .seed = 1};
    const char *assets = NULL;
    const fem_option options[] = {
        {"translate", "x,y,z", "shift it [m]", option_sum, .target = &asked.translation},
        {"rotate", "ax,ay,az,DEG", "turn it about its origin, before the shift", option_rotate,
         .target = &asked.rotation},
        {"stretch", "sx,sy,sz", "start it deformed; 0 flattens, -1 mirrors", option_stretch,
         .target = &asked.stretch, .high = 100, .given = &asked.has_stretch},
        {"scramble", NULL, "start its nodes at random places", fem_option_flag,
         .target = &asked.scramble},
        {"seed", "N", "of those places [1]", fem_option_count, .target = &asked.seed},
        {"velocity", "x,y,z", "at the start [m/s]", option_sum, .target = &asked.velocity},
        {"spin", "x,y,z", "about its centre of mass [rad/s]", option_sum, .target = &asked.spin},
        {"pin", "[AXES@]REGION", "hold the region, or only some of its xyz", option_pin,
         .target = &asked.actions},
        {"force", "fx,fy,fz[@REGION]", "push the region, in total [N]", option_force,
         .target = &asked.actions},
        {"pressure", "PASCALS[@REGION]", "push a shell's faces outward", option_pressure,
         .target = &asked.actions},
        {"move", "dx,dy,dz,t0,t1[,RELEASE][@REGION]", "grip it and carry it", option_move,
         .target = &asked.actions},
        {"turn", "ax,ay,az,DEG,t0,t1[,RELEASE][@REGION]", "grip it and twist it", option_turn,
         .target = &asked.actions},
        {"glue", "BODY[@REGION]", "stick the region to another body", option_glue,
         .target = &asked.actions},
        {"friction", "MU", "Coulomb coefficient [0.5]", fem_option_real, .target = &asked.friction,
         .high = 1000, .given = &asked.has_friction},
        {"restitution", "E", "how a rigid body bounces, 0 to 1 [0]", fem_option_real,
         .target = &asked.restitution, .high = 1, .given = &asked.has_restitution},
        {"start", "SECONDS", "when it appears [0]", fem_option_real, .target = &asked.start,
         .high = 1e9, .given = &asked.has_start},
        {"name", "NAME", "rename it", option_name, .target = &asked.name},
        {"body", "NAME", "change only this body [all of them]", fem_option_text,
         .target = &asked.only},
        FEM_ASSETS_OPTION(assets),
        {0}};
    fem_tool tool = {.name = "femplace",
                     .synopsis = "[FILE...]",
                     .summary = "Puts bodies in the scene. A REGION, in rest coordinates, is all,\n"
                                "box:x0,y0,z0,x1,y1,z1, sphere:x,y,z,r, near:x,y,z or mesh:FILE.",
                     .example = "femplace --translate 0,1,0 --pin near:0,1,0 body.fem > hung.fem",
                     .options = options,
                     .reads_stream = true};
    fem_scene scene = {0};

    fem_status status = fem_tool_start(&tool, argc, argv);
    for (size_t i = 0; i < asked.actions.count && status == FEM_OK; i++)
        status = fem_region_load(&asked.actions.items[i].region, assets, &tool.err);
    if (status == FEM_OK)
        status = fem_tool_read_asset(&tool, &scene);
    if (status == FEM_OK)
        status = place_bodies(&scene, &asked, &tool.err);
    if (status == FEM_OK)
        status = fem_tool_write_scene(&tool, &scene);

    fem_scene_free(&scene);
    request_free(&asked);
    return fem_tool_finish(&tool, status);
}
