#include "base/thread_pool.h"
#include "deformers/freeform.h"
#include "guide.h"
#include "import/region.h"
#include "input.h"
#include "lattice/lattice.h"
#include "recording.h"
#include "reshape.h"
#include "tool/inputs.h"

enum { DEFAULT_FPS = 60, MAX_FRAMES = 1000000, MAX_FPS = 100000 };

typedef struct {
    fem_tool tool;
    warp_request request;
    size_t threads;
    const char *save_path;
    bool starts_lattice;
    lattice new_lattice;
    fem_region new_lattice_region;
} program;

static fem_status parse_new_lattice(const fem_option *option, const char *text, fem_error *err)
{
    program *p = option->target;
    p->tool.writes = FEM_WRITES_TEXT;
    fem_region_free(&p->new_lattice_region);
    char *plan = NULL;
    fem_status status = chain_split(&plan, &p->new_lattice_region, text, err);
    if (status == FEM_OK)
        status = lattice_parse_shape(&p->new_lattice, plan, err);
    free(plan);
    return status;
}

static const deformer *last_lattice(const chain *c)
{
    for (size_t i = c->deformers.count; i-- > 0;)
        if (c->deformers.items[i].kind == &FREEFORM)
            return &c->deformers.items[i];
    return NULL;
}

static fem_status check_options(const program *p, fem_error *err)
{
    const chain *c = &p->request.chain;
    bool drawable = false;
    for (size_t i = 0; i < c->deformers.count; i++)
        drawable |= c->deformers.items[i].kind->control_net != NULL;
    if (p->request.show && !drawable)
        return fem_fail(err, FEM_USAGE, "--show needs a --lattice, --drag or --wire to show");
    if (p->save_path && (!last_lattice(c) || strcmp(p->save_path, "-") == 0))
        return fem_fail(err, FEM_USAGE, "--save-lattice needs a file, and a --lattice or --drag");
    if (p->starts_lattice && (p->request.show || p->request.frames > 0))
        return fem_fail(err, FEM_USAGE,
                        "--new-lattice only writes text: use that with --lattice in another run");
    return FEM_OK;
}

/* The vertices and nodes of the chosen bodies, as the deformers first see them. */
static fem_status gather(point_list *points, const fem_scene *scene, const warp_request *r,
                         fem_error *err)
{
    points->count = 0;
    for (const fem_body *body = scene->bodies.items;
         body < scene->bodies.items + scene->bodies.count; body++) {
        fem_surface surface = {0};
        fem_mesh mesh = {0};
        fem_placement place;
        if (!request_selects(r, body))
            continue;
        if (body->node_count > 0)
            FEM_TRY(fem_body_get(body, &fem_mesh_chunk, &mesh, err));
        if (body->node_count == 0 || fem_body_has(body, &fem_surface_chunk))
            FEM_TRY(fem_body_get(body, &fem_surface_chunk, &surface, err));
        FEM_TRY(fem_placement_get(body, &place, err));
        FEM_RESERVE(*points, points->count + surface.vertex_count + mesh.node_count);
        for (size_t i = 0; i < surface.vertex_count + mesh.node_count; i++) {
            fem_vec3 at =
                i < mesh.node_count ? mesh.nodes[i] : surface.positions[i - mesh.node_count];
            points->items[points->count++] =
                scene->recorded ? fem_add(place.translation, fem_mat_apply(place.rotation, at))
                                : at;
        }
    }
    return FEM_OK;
}

static fem_status write_new_lattice(program *p, const fem_scene *scene, point_list *points)
{
    warp_counts counts = {0};
    FEM_TRY(gather(points, scene, &p->request, &p->tool.err));
    warp_points(&(warp){&p->request.chain, .amount = 1}, points->items, NULL, points->count,
                &counts);
    FEM_TRY(warp_check(&counts, &p->tool.err));
    if (p->new_lattice_region.kind == FEM_REGION_ALL)
        lattice_fit(&p->new_lattice, points->items, points->count);
    else
        lattice_fit_within(&p->new_lattice, p->new_lattice_region.box);
    lattice_write(&p->new_lattice, p->tool.output.file);
    return FEM_OK;
}

static fem_status write_asset(fem_tool *tool, fem_scene *scene, const warp_request *r,
                              warp_counts *counts, fem_text *notes)
{
    fem_placement place = {0};
    for (size_t b = scene->bodies.count; b-- > 0;) {
        fem_body *body = &scene->bodies.items[b];
        if (!request_selects(r, body))
            continue;
        FEM_TRY(reshape_body(body, &r->chain, counts, notes, &tool->err));
        FEM_TRY(fem_placement_get(body, &place, &tool->err));
    }
    if (r->show) {
        guide g = {0};
        warp w = request_placed(r, &place);
        guide_shape(&g, &w, r->size);
        FEM_PUSH(scene->bodies, guide_body(&g));
        guide_free(&g);
    }
    return fem_tool_write_scene(tool, scene);
}

static fem_status work(program *p, fem_scene *scene, point_list *points, fem_text *notes)
{
    fem_tool *tool = &p->tool;
    warp_request *r = &p->request;
    FEM_TRY(check_options(p, &tool->err));
    FEM_TRY(input_read(tool, scene, &r->source));
    if (r->body_name)
        FEM_TRY(fem_scene_check_name(scene, r->body_name, &tool->err));
    r->chain.team = fem_thread_pool_start(p->threads);
    FEM_TRY(gather(points, scene, r, &tool->err));
    r->size = fem_aabb_diagonal(fem_aabb_of(points->items, points->count));
    FEM_TRY(chain_prepare(&r->chain, points, !scene->recorded, notes, &tool->err));
    if (p->starts_lattice)
        return write_new_lattice(p, scene, points);
    warp_counts counts = {0};
    FEM_TRY(scene->recorded || r->frames > 0 ? write_warped_recording(tool, scene, r, &counts)
                                             : write_asset(tool, scene, r, &counts, notes));
    if (counts.folded > 0)
        fem_text_add(notes, "warning: the warp is flat or inside out at %zu vertices\n",
                     counts.folded);
    if (counts.moved == 0 && r->chain.deformers.count > 0 && !r->show)
        fem_text_add(notes, "the warp moves nothing\n");
    return FEM_OK;
}

/* The lattice may be saved over one that was read, but over no other input. */
static fem_status open_saved_lattice(fem_output *saved, program *p)
{
    fem_error *err = &p->tool.err;
    if (fem_output_touches(p->tool.output_path, p->save_path))
        return fem_fail(err, FEM_USAGE, "--save-lattice needs a file apart from the output");
    struct stat about;
    lattice old = {0};
    if (stat(p->save_path, &about) == 0 && fem_is_input(&about) &&
        lattice_read(&old, p->save_path, err) == FEM_OK)
        fem_input_forget(p->save_path);
    lattice_free(&old);
    return fem_output_open(saved, p->save_path, FEM_OUTPUT_TEXT, err);
}

static fem_status run(program *p)
{
    fem_scene scene = {0};
    point_list points = {0};
    fem_text notes = {0};
    fem_output saved = {0};
    fem_status status = work(p, &scene, &points, &notes);
    if (status == FEM_OK && p->save_path)
        status = open_saved_lattice(&saved, p);
    if (status == FEM_OK && p->save_path)
        lattice_write(freeform_lattice(last_lattice(&p->request.chain)), saved.file);
    status = fem_output_close(&saved, status, &p->tool.err);
    if (status == FEM_OK)
        fem_tool_print_notes(&p->tool, &notes);
    free(notes.items);
    free(points.items);
    fem_scene_free(&scene);
    return status;
}

static fem_status load_regions(program *p)
{
    warp_request *r = &p->request;
    fem_error *err = &p->tool.err;
    for (size_t i = 0; i < r->chain.deformers.count; i++)
        FEM_TRY(fem_region_load(&r->chain.deformers.items[i].region, r->source.assets, err));
    FEM_TRY(fem_region_load(&p->new_lattice_region, r->source.assets, err));
    fem_vec3 size = fem_aabb_size(p->new_lattice_region.box);
    if (p->new_lattice_region.kind != FEM_REGION_ALL && !(size.x > 0 && size.y > 0 && size.z > 0))
        return fem_fail(err, FEM_USAGE, "a lattice needs a region that has some volume");
    return FEM_OK;
}

int main(int argc, char **argv)
{
    program p = {.request = {.source = FEM_DEFAULT_SOURCE, .fps = DEFAULT_FPS}};
    warp_request *r = &p.request;
    bool has_fps = false;
    const fem_option options[] = {
        {"twist", "AXIS,RATE", "degrees a metre about x, y or z; then ,FROM,TO to limit it",
         chain_option, .target = &r->chain},
        {"bend", "AXIS,SIDE,RATE",
         "AXIS curls towards the axis SIDE, by degrees a metre; also ,FROM,TO", chain_option,
         .target = &r->chain},
        {"taper", "AXIS,RATE", "scale sections by 1 + RATE a metre; also ,FROM,TO", chain_option,
         .target = &r->chain},
        {"lattice", "FILE", "free-form deformation", chain_option, .target = &r->chain},
        {"drag", "x,y,z,X,Y,Z", "take a point to a target, by the lattice before or a new one",
         chain_option, .target = &r->chain},
        {"drags", "FILE", "the same for each line of a file", chain_option, .target = &r->chain},
        {"wire", "FILE", "curves that pull what is near them", chain_option, .target = &r->chain},
        {"falloff", "METRES", "outside the region before it [1/5 of the longest side]",
         chain_option_falloff, .target = &r->chain},
        {"new-lattice", "SHAPE", "write one as text: box, cylinder, sphere or free; then ,I,J,K",
         parse_new_lattice, .target = &p, .given = &p.starts_lattice},
        {"save-lattice", "FILE", "write the last lattice, as the drags have left it",
         fem_option_text, .target = &p.save_path, .unrecorded = true},
        {"show", NULL, "add the lattices and wires as a body, for femview", fem_option_flag,
         .target = &r->show},
        {"frames", "N", "animate from nothing to the full effect", fem_option_count,
         .target = &r->frames, .high = MAX_FRAMES},
        {"fps", "N", "frames a second of that [60]", fem_option_real, .target = &r->fps,
         .low = 1.0 / MAX_FPS, .high = MAX_FPS, .given = &has_fps},
        {"body", "NAME", "warp only this body [all]", fem_option_text, .target = &r->body_name},
        {"threads", "N", "the result does not depend on it [one per core]", fem_option_count,
         .target = &p.threads, .low = 1, .high = FEM_MAX_THREADS, .unrecorded = true},
        FEM_SOURCE_OPTIONS(r->source),
        {0}};
    p.tool = (fem_tool){
        .name = "femwarp",
        .synopsis = "[MODEL | FILE.fem...]",
        .summary = "Changes a shape with no physics. Deformers apply in the order given, and each\n"
                   "value may end in @REGION. A recording is warped in every frame.",
        .example = "meshgen bunny | femwarp --twist y,300 --frames 60 > twist.fem",
        .options = options,
        .own_operands = 1,
        .reads_stream = true};
    fem_status status = fem_tool_start(&p.tool, argc, argv);
    if (status == FEM_OK && has_fps && r->frames == 0)
        status = fem_fail(&p.tool.err, FEM_USAGE, "--fps needs --frames");
    if (status == FEM_OK)
        status = load_regions(&p);
    if (status == FEM_OK)
        status = run(&p);
    fem_thread_pool_stop(r->chain.team);
    chain_free(&r->chain);
    lattice_free(&p.new_lattice);
    fem_region_free(&p.new_lattice_region);
    return fem_tool_finish(&p.tool, status);
}
