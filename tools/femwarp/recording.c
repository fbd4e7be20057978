#include "recording.h"

#include "frame.h"

typedef struct {
    fem_tool *tool;
    const warp_request *request;
    bool simulated; /* the frames are read, and the deformers are in world space */
    double fps;
    fem_playback playback;
    fem_render_mesh *render_meshes;
    const fem_body_state *first_warped; /* the first warped body, whose frame the guide uses */
    guide guide;
    frame_rows rows;
    warp_counts worst;
} recorder;

static warp warp_of(const recorder *f, const fem_body_state *state, size_t index)
{
    warp w = request_placed(f->request, &state->placement);
    w.placed = !f->simulated;
    if (index < f->request->frames)
        w.amount = (double)index / (double)f->request->frames;
    return w;
}

static fem_status add_bodies(recorder *f, size_t index)
{
    const warp_request *r = f->request;
    warp_counts counts = {0};
    for (size_t b = 0; b < f->playback.body_count; b++) {
        const fem_body_state *state = &f->playback.states[b];
        if (!request_selects(r, state->body)) {
            frame_add(&f->rows, state);
            continue;
        }
        if (f->simulated)
            fem_render_mesh_pose(&f->render_meshes[b], state);
        warp w = warp_of(f, state, index);
        double growth = index < r->frames ? f->fps / (double)r->frames : 0;
        fem_status status = frame_add_warped(&f->rows, state, &f->render_meshes[b], &w, growth,
                                             &counts, &f->tool->err);
        if (status != FEM_OK)
            return fem_fail_within(&f->tool->err, status, "body '%s', frame %zu", state->body->name,
                                   index);
    }
    f->worst.moved = FEM_MAX(f->worst.moved, counts.moved);
    f->worst.folded = FEM_MAX(f->worst.folded, counts.folded);
    return FEM_OK;
}

static fem_status write_frame(recorder *f, size_t index)
{
    FEM_TRY(add_bodies(f, index));
    warp w = warp_of(f, f->first_warped, index);
    if (f->request->show) {
        guide_shape(&f->guide, &w, f->request->size);
        frame_add_guide(&f->rows, &f->guide);
    }
    fem_frame frame = f->playback.frame;
    if (!f->simulated)
        frame.time = (double)index / f->fps;
    fem_vec3 *contacts = fem_copy(frame.contact_points, frame.contact_count, sizeof *contacts);
    warp_counts counts = {0};
    warp_points(&w, contacts, NULL, f->request->body_name ? 0 : frame.contact_count, &counts);
    frame.contact_points = contacts;
    fem_status status = warp_check(&counts, &f->tool->err);
    if (status == FEM_OK)
        status = frame_write(&f->rows, frame, &f->tool->out, &f->tool->err);
    free(contacts);
    return status;
}

/* Splits, and chunks that it does not know, pass as they are. */
static fem_status follow_input(recorder *f)
{
    fem_tool *tool = f->tool;
    fem_chunk *chunk = &f->playback.incoming;
    for (;;) {
        bool done = false;
        FEM_TRY(fem_reader_next(&tool->in, chunk, &done, &tool->err));
        if (done)
            return FEM_OK;
        bool is_frame = fem_chunk_is(chunk, fem_frame_layout.tag);
        FEM_TRY(fem_playback_apply(&f->playback, chunk, &tool->err));
        FEM_TRY(is_frame ? write_frame(f, f->playback.frame_count - 1)
                         : fem_writer_put(&tool->out, chunk, &tool->err));
    }
}

static fem_status start_render_meshes(recorder *f, fem_scene *scene)
{
    f->first_warped = f->playback.states;
    for (size_t b = f->playback.body_count; b-- > 0;) {
        if (!request_selects(f->request, &scene->bodies.items[b]))
            continue;
        f->first_warped = &f->playback.states[b];
        FEM_TRY(fem_render_mesh_start(&f->render_meshes[b], f->first_warped, &f->tool->err));
        fem_body_put(&scene->bodies.items[b], &fem_warp_chunk,
                     &(fem_warp){f->render_meshes[b].surface.vertex_count});
    }
    return FEM_OK;
}

static fem_status write_recording(recorder *f, fem_scene *scene)
{
    const warp_request *r = f->request;
    FEM_RESERVE(scene->bodies, scene->bodies.count + 1); /* states point to their bodies */
    FEM_TRY(fem_playback_start(&f->playback, scene, &f->tool->err));
    FEM_TRY(start_render_meshes(f, scene));
    if (r->show) {
        warp w = warp_of(f, f->first_warped, 0);
        guide_shape(&f->guide, &w, r->size);
        fem_body body = guide_body(&f->guide);
        fem_body_put(&body, &fem_warp_chunk, &(fem_warp){f->guide.positions.count});
        FEM_PUSH(scene->bodies, body);
    }
    if (!f->simulated)
        fem_scene_set_run(scene, &(fem_run){.fps = f->fps, .planned_frames = r->frames});
    FEM_TRY(fem_tool_write_scene(f->tool, scene));
    if (f->simulated)
        return follow_input(f);
    for (size_t index = 0; index <= r->frames; index++)
        FEM_TRY(write_frame(f, index));
    return FEM_OK;
}

fem_status write_warped_recording(fem_tool *tool, fem_scene *scene, const warp_request *r,
                                  warp_counts *worst)
{
    size_t body_count = scene->bodies.count;
    recorder f = {tool, r, scene->recorded, scene->recorded ? scene->run.fps : r->fps,
                  .render_meshes = FEM_NEW(fem_render_mesh, body_count)};
    fem_status status = write_recording(&f, scene);
    *worst = f.worst;
    for (size_t b = 0; b < body_count; b++)
        fem_render_mesh_free(&f.render_meshes[b]);
    free(f.render_meshes);
    guide_free(&f.guide);
    frame_rows_free(&f.rows);
    fem_playback_free(&f.playback);
    return status;
}
