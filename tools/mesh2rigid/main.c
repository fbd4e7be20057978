#include "body/collision_mesh.h"
#include "import/source.h"
#include "rigid.h"

static const double DEFAULT_DENSITY = 1000;     /* [kg/m^3] */
static const double LEAST = 1e-12, MOST = 1e15; /* of a length, a density or a mass */

typedef struct {
    fem_source source;
    double radius, density, mass; /* 0 when not given */
    fem_vec3 box;
    bool fixed;
    const char *clip;
    rigid_parts parts; /* of a sphere or a box, until its body is made */
} request;

static fem_status check_request(const request *r, const char *path, fem_error *err)
{
    if ((r->radius > 0) + (r->box.x > 0) + (path != NULL) > 1)
        return fem_fail(err, FEM_USAGE, "give only one of --sphere, --box and a file");
    if (r->density > 0 && r->mass > 0)
        return fem_fail(err, FEM_USAGE, "give --density or --mass, not both");
    if ((r->radius > 0 || r->box.x > 0) &&
        (r->clip || r->source.split || r->source.node || r->source.size > 0))
        return fem_fail(err, FEM_USAGE, "--animation, --split, --node and --size are for a model");
    return FEM_OK;
}

static fem_status read_shape(fem_model *model, request *r, const char *path, fem_error *err)
{
    double scale = r->source.scale * r->source.unit;
    rigid_parts *parts = &r->parts;
    parts->model = model;
    if (r->radius > 0) {
        rigid_make_sphere(parts, scale * r->radius);
    } else if (r->box.x > 0) {
        rigid_make_box(
            parts,
            fem_scale(r->source.z_up ? fem_vec(r->box.x, r->box.z, r->box.y) : r->box, scale));
    } else {
        model->assets = r->source.assets;
        FEM_TRY(fem_model_read(model, path, err));
        FEM_TRY(fem_source_apply(&r->source, model, err));
        if (r->clip)
            return fem_animation_find_clip(&model->animation.played, &model->animation, r->clip,
                                           err);
        fem_source_note_clips(model, "--animation");
        return FEM_OK;
    }
    fem_name_copy(model->name, r->radius > 0 ? "sphere" : "box");
    return fem_source_check_size(
        &(fem_source){.sized = true},
        fem_aabb_of(parts->collision_mesh.positions, parts->collision_mesh.vertex_count),
        &model->notes, err);
}

static void set_mass(fem_rigid *rigid, const request *r)
{
    double density = r->density > 0 ? r->density : DEFAULT_DENSITY;
    if (r->mass > 0 && rigid->volume > 0)
        density = r->mass / rigid->volume;
    rigid->mass = r->mass > 0 && rigid->volume > 0 ? r->mass : density * rigid->volume;
    rigid->inertia = fem_mat_scale(rigid->inertia, density);
    rigid->fixed = r->fixed || r->clip;
}

static fem_status make_body(fem_body *body, fem_model *model, void *context, fem_error *err)
{
    request *r = context;
    rigid_parts *parts = &r->parts;
    if (parts->rigid.shape == FEM_RIGID_MESH) {
        fem_triangles_free(&parts->collision_mesh);
        *parts = (rigid_parts){.model = model};
        FEM_TRY(r->clip ? rigid_make_animated(parts, err) : rigid_make_mesh(parts, r->fixed, err));
    }
    set_mass(&parts->rigid, r);
    const fem_triangles *collision_mesh = &parts->collision_mesh;
    *body = fem_body_make("", FEM_RIGID, 0, 0);
    fem_body_put(body, &fem_surface_chunk, &model->surface);
    fem_body_put(body, &fem_rigid_chunk, &parts->rigid);
    fem_body_put(body, &fem_collision_mesh_chunk,
                 &(fem_collision_mesh){collision_mesh->vertex_count, collision_mesh->positions,
                                       NULL, collision_mesh->triangle_count,
                                       collision_mesh->triangles, NULL});
    if (r->clip)
        fem_source_put_animation(body, model);
    return FEM_OK;
}

int main(int argc, char **argv)
{
    request r = {.source = FEM_DEFAULT_SOURCE};
    const fem_option options[] = {
        {"sphere", "R", "a ball of this radius, centred on the origin", fem_option_real,
         .target = &r.radius, .low = LEAST, .high = MOST},
        {"box", "X,Y,Z", "a box with these sides, centred on the origin", fem_option_vector,
         .target = &r.box, .low = LEAST, .high = MOST},
        {"density", "RHO", "in kg/m^3 [1000]", fem_option_real, .target = &r.density, .low = LEAST,
         .high = MOST},
        {"mass", "KG", "in place of --density", fem_option_real, .target = &r.mass, .low = LEAST,
         .high = MOST},
        {"fixed", NULL, "an obstacle that nothing pushes; it may be an open surface",
         fem_option_flag, .target = &r.fixed},
        {"animation", "CLIP", "an obstacle that plays this clip of the model", fem_option_text,
         .target = &r.clip},
        FEM_SPLIT_OPTION(r.source),
        FEM_SOURCE_OPTIONS(r.source),
        {0}};
    fem_tool tool = {.name = "mesh2rigid",
                     .synopsis = "[FILE]",
                     .summary =
                         "Makes a rigid body or an obstacle from a model, a sphere or a box.",
                     .example = "mesh2rigid --sphere 0.05 | femplace --velocity 9,0,0 > ball.fem",
                     .options = options,
                     .own_operands = 1};
    fem_model model = {0};
    fem_status status = fem_tool_start(&tool, argc, argv);
    if (status == FEM_OK)
        status = check_request(&r, fem_tool_operand(&tool, 0), &tool.err);
    if (status == FEM_OK)
        status = read_shape(&model, &r, fem_tool_operand(&tool, 0), &tool.err);
    if (status == FEM_OK)
        status = fem_source_write_bodies(&tool, &r.source, &model, make_body, &r);
    fem_tool_print_notes(&tool, &model.notes);
    fem_triangles_free(&r.parts.collision_mesh);
    fem_model_free(&model);
    return fem_tool_finish(&tool, status);
}
