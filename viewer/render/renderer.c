#include "render/renderer.h"

#include "render/shaders.h"
#include "render/texture.h"
#include "stage/palette.h"

#define NEAR 0.02 /* the nearest thing drawn, as a share of the distance to the target */

static const struct {
    fem_vec3 ground, backdrop;
    double ruling; /* how much brighter the floor's lines are */
} THEMES[] = {{{{0.80, 0.785, 0.76}}, {{0.56, 0.585, 0.63}}, -0.24},
              {{{0.085, 0.09, 0.105}}, {{0.012, 0.014, 0.02}}, 0.45}};

/* What one pass is drawn from. */
typedef struct {
    const renderer *studio;
    const scenery *set;
    camera view; /* in the scenery's units */
    float to_clip[4][4];
} shot;

fem_status renderer_start(renderer *studio, int picture_height, fem_error *err)
{
    FEM_TRY(gl_program(&studio->depth, &SHADER_DEPTH, err));
    FEM_TRY(gl_program(&studio->body, &SHADER_BODY, err));
    FEM_TRY(gl_program(&studio->sweep, &SHADER_SWEEP, err));
    FEM_TRY(gl_program(&studio->ground, &SHADER_GROUND, err));
    FEM_TRY(gl_program(&studio->stroke, &SHADER_STROKE, err));
    FEM_TRY(gl_program(&studio->copy, &SHADER_COPY, err));
    FEM_TRY(gl_program(&studio->develop, &SHADER_DEVELOP, err));
    glGenVertexArrays(1, &studio->no_vertices);
    studio->strokes = gl_vertices_make((const int[]){3, 3, 4, 1, 0});
    studio->marks = gl_vertices_make((const int[]){3, 3, 4, 1, 0});
    studio->mesh = gl_vertices_make((const int[]){3, 3, 3, 0});
    glGenBuffers(1, &studio->indices);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, studio->indices);
    lights_start(&studio->rig, picture_height);
    return gl_check(err);
}

void renderer_free(renderer *studio)
{
    free(studio->textures.items);
    *studio = (renderer){0};
}

void renderer_forget(renderer *studio)
{
    glDeleteTextures((GLsizei)studio->textures.count, studio->textures.items);
    studio->textures.count = 0;
}

void renderer_load(renderer *studio, const scenery *set)
{
    while (studio->textures.count < set->images.count)
        FEM_PUSH(studio->textures, texture_load(&set->images.items[studio->textures.count]));
    studio->casters = fem_aabb_empty();
    for (size_t v = 0; v < set->vertices.count; v++)
        studio->casters =
            fem_aabb_include(studio->casters, fem_from_floats(set->vertices.items[v].position));
    gl_vertices_fill(&studio->strokes, set->strokes.items,
                     set->strokes.count * sizeof(scenery_stroke));
    gl_vertices_fill(&studio->marks, set->marks.items, set->marks.count * sizeof(scenery_stroke));
    gl_vertices_fill(&studio->mesh, set->vertices.items,
                     set->vertices.count * sizeof(scenery_vertex));
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(set->indices.count * sizeof(uint32_t)),
                 set->indices.items, GL_STREAM_DRAW);
}

/* A perspective with no far plane, by rows, moved by a fraction of a pixel that depends on the
 * pass (Roberts's R2 sequence). */
static void project(shot *take, int pass)
{
    const camera *view = &take->view;
    double x = (2 * fmod(0.5 + 0.754878 * pass, 1) - 1) / view->width;
    double y = (2 * fmod(0.5 + 0.569840 * pass, 1) - 1) / view->height;
    fem_vec3 ahead = fem_scale(view->back, -1);
    fem_vec3 rows[4] = {
        fem_add_scaled(fem_scale(ahead, x), view->height / CAMERA_SLOPE / view->width, view->right),
        fem_add_scaled(fem_scale(ahead, y), 1 / CAMERA_SLOPE, view->up), ahead, ahead};
    for (int i = 0; i < 4; i++) {
        double near = i == 2 ? 2 * NEAR * view->distance : 0;
        fem_to_floats(take->to_clip[i], rows[i]);
        take->to_clip[i][3] = (float)(-fem_dot(rows[i], camera_eye(view)) - near);
    }
}

static void use(const shot *take, GLuint program)
{
    glUseProgram(program);
    glUniformMatrix4fv(gl_uniform("to_clip"), 1, GL_TRUE, &take->to_clip[0][0]);
    glUniform4fv(gl_uniform("section"), 1, take->set->section);
}

static void use_lit(const shot *take, GLuint program)
{
    use(take, program);
    lights_apply(&take->studio->rig);
    gl_set_float("ground", (take->set->ground - take->set->origin.y) / take->set->unit);
    gl_set_vec3("ground_colour", THEMES[take->set->dark].ground);
}

static void use_body(const shot *take)
{
    float ramp[RAMP_STOPS][3];
    for (int i = 0; i < RAMP_STOPS; i++)
        palette_ramp_stop(ramp[i], i);
    use_lit(take, take->studio->body);
    glUniform3fv(gl_uniform("ramp"), RAMP_STOPS, &ramp[0][0]);
    glUniform2f(gl_uniform("range"), take->set->low, take->set->high);
    glBindVertexArray(take->studio->mesh.array);
}

static void draw_span(scenery_span span)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes offsets as pointers. */
    const void *offset = (const void *)(span.first * sizeof(uint32_t));
    glDrawElements(GL_TRIANGLES, (GLsizei)span.count, GL_UNSIGNED_INT, offset);
}

static void draw_batch(const shot *take, const scenery_batch *batch)
{
    GLuint texture = batch->image == FEM_NONE ? 0 : take->studio->textures.items[batch->image];
    glBindTexture(GL_TEXTURE_2D, texture);
    gl_set_int("textured", texture != 0);
    gl_set_int("paint_kind", (int)batch->paint);
    glUniform4fv(gl_uniform("base"), 1, batch->look.colour);
    glUniform2f(gl_uniform("finish"), batch->look.metallic, batch->look.roughness);
    draw_span(batch->span);
}

static void draw_batches(const shot *take, bool translucent)
{
    glEnable(GL_CLIP_DISTANCE0);
    for (size_t i = 0; i < take->set->batches.count; i++)
        if ((take->set->batches.items[i].look.colour[3] < 1) == translucent)
            draw_batch(take, &take->set->batches.items[i]);
    glDisable(GL_CLIP_DISTANCE0);
}

static void write_colour(GLboolean on)
{
    glColorMask(on, on, on, on);
}

/* Depth comes first, so that only the nearest layer is shaded. That saves time, and for translucent
 * bodies it saves sorting. */
static void draw_skins(const shot *take, bool translucent)
{
    use(take, take->studio->depth);
    glBindVertexArray(take->studio->mesh.array);
    write_colour(GL_FALSE);
    draw_batches(take, translucent);
    write_colour(GL_TRUE);
    use_body(take);
    draw_batches(take, translucent);
}

/* A ray that meets the plane inside a body crosses what is left of its skin once more outward
 * than inward. The stencil keeps that count. */
static void draw_cap(const shot *take, const scenery_cap *cap)
{
    glClear(GL_STENCIL_BUFFER_BIT);
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_ALWAYS, 0, 0xFF);
    glStencilOpSeparate(GL_FRONT, GL_KEEP, GL_KEEP, GL_DECR_WRAP);
    glStencilOpSeparate(GL_BACK, GL_KEEP, GL_KEEP, GL_INCR_WRAP);
    use(take, take->studio->depth);
    write_colour(GL_FALSE);
    glDisable(GL_DEPTH_TEST);
    glEnable(GL_CLIP_DISTANCE0);
    draw_span(cap->skin);
    glDisable(GL_CLIP_DISTANCE0);
    glEnable(GL_DEPTH_TEST);
    write_colour(GL_TRUE);

    glStencilFunc(GL_NOTEQUAL, 0, 0xFF);
    glStencilOp(GL_KEEP, GL_ZERO, GL_ZERO);
    glUseProgram(take->studio->body);
    draw_batch(take, &cap->face);
    draw_span(cap->backing);
    glDisable(GL_STENCIL_TEST);
}

static void draw_sweep(const shot *take, GLuint program)
{
    const camera *view = &take->view;
    const scenery *set = take->set;
    /* Lines are a power of ten apart in the world, and every fifth is stronger. */
    double spacing = pow(10, round(log10(camera_reach(view) * set->unit / 4)));
    use_lit(take, program);
    gl_set_vec3("right", fem_scale(view->right, CAMERA_SLOPE * view->width / view->height));
    gl_set_vec3("up", fem_scale(view->up, CAMERA_SLOPE));
    gl_set_vec3("back", view->back);
    gl_set_vec3("backdrop", THEMES[take->set->dark].backdrop);
    glUniform4f(gl_uniform("ruling"), (float)(fmod(set->origin.x, 5 * spacing) / set->unit),
                (float)(fmod(set->origin.z, 5 * spacing) / set->unit), (float)(spacing / set->unit),
                set->solid_ground ? (float)THEMES[take->set->dark].ruling : 0);
    glBindVertexArray(take->studio->no_vertices);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

/* Shadows are looked up only in the part of the picture where they can fall. */
static void draw_ground(const shot *take)
{
    const camera *view = &take->view;
    double ground = (take->set->ground - take->set->origin.y) / take->set->unit;
    fem_aabb shade = lights_shade(&take->studio->rig, take->studio->casters, ground);
    fem_aabb part = fem_aabb_empty(), whole = {.high = fem_vec(view->width, view->height, 0)};
    for (int i = 0; i < 4; i++) {
        fem_vec3 corner =
            fem_vec((i & 1 ? shade.high : shade.low).x, ground, (i & 2 ? shade.high : shade.low).z);
        fem_vec3 pixel = camera_project(view, corner);
        bool ahead = pixel.z > 0;
        pixel = fem_vec(fem_clamp(pixel.x, 0, view->width),
                        fem_clamp(view->height - pixel.y, 0, view->height), 0);
        part = ahead ? fem_aabb_include(part, pixel) : whole;
    }
    draw_sweep(take, take->studio->sweep);
    glEnable(GL_SCISSOR_TEST);
    glScissor((GLint)part.low.x, (GLint)part.low.y, (GLsizei)(part.high.x - part.low.x) + 2,
              (GLsizei)(part.high.y - part.low.y) + 2);
    draw_sweep(take, take->studio->ground);
    glDisable(GL_SCISSOR_TEST);
}

static void draw_strokes(const shot *take)
{
    use(take, take->studio->stroke);
    gl_set_vec3("eye", camera_eye(&take->view));
    gl_set_float("near", 1.01 * NEAR * take->view.distance);
    gl_set_float("pixel_scale", fem_max(take->view.height / 720.0, 0.6));
    glUniform2f(gl_uniform("half_size"), (float)take->view.width / 2, (float)take->view.height / 2);
    glDepthMask(GL_FALSE);
    glBindVertexArray(take->studio->strokes.array);
    glDrawArrays(GL_POINTS, 0, (GLsizei)take->set->strokes.count);
    glDepthMask(GL_TRUE);
    glDisable(GL_DEPTH_TEST);
    glBindVertexArray(take->studio->marks.array);
    glDrawArrays(GL_POINTS, 0, (GLsizei)take->set->marks.count);
}

static void draw_scenery(const shot *take)
{
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    draw_skins(take, false);
    for (size_t i = 0; i < take->set->caps.count; i++)
        draw_cap(take, &take->set->caps.items[i]);
    draw_ground(take);

    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    draw_skins(take, true);
    draw_strokes(take);
    glDisable(GL_BLEND);
}

static fem_status resize(renderer *studio, int width, int height, fem_error *err)
{
    if (width == studio->width && height == studio->height)
        return FEM_OK;
    studio->width = width;
    studio->height = height;
    int samples = studio->multisampled ? 4 : 1;
    FEM_TRY(target_make(&studio->drawn, width, height, GL_RGBA16F, samples, err));
    if (!studio->drawn.texture)
        FEM_TRY(target_make(&studio->resolved, width, height, GL_RGBA16F, 0, err));
    return target_make(&studio->mean, width, height, GL_RGBA32F, 0, err);
}

static void cover(const renderer *studio, GLuint texture, GLuint framebuffer)
{
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glBindTexture(GL_TEXTURE_2D, texture);
    glBindVertexArray(studio->no_vertices);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

static void add_to_mean(const renderer *studio, int pass)
{
    GLuint texture = studio->drawn.texture;
    if (!texture) {
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, studio->resolved.framebuffer);
        glBlitFramebuffer(0, 0, studio->width, studio->height, 0, 0, studio->width, studio->height,
                          GL_COLOR_BUFFER_BIT, GL_NEAREST);
        texture = studio->resolved.texture;
    }
    if (pass > 0)
        glEnable(GL_BLEND);
    glBlendColor(0, 0, 0, 1 / (float)(pass + 1));
    glBlendFunc(GL_CONSTANT_ALPHA, GL_ONE_MINUS_CONSTANT_ALPHA);
    glUseProgram(studio->copy);
    cover(studio, texture, studio->mean.framebuffer);
    glDisable(GL_BLEND);
}

fem_status renderer_pass(renderer *studio, const scenery *set, const camera *view, int pass,
                         fem_error *err)
{
    FEM_TRY(resize(studio, view->width, view->height, err));
    shot take = {.studio = studio, .set = set, .view = *view};
    take.view.target = scenery_local(set, view->target);
    take.view.distance /= set->unit;
    project(&take, pass);

    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LEQUAL);
    glEnable(GL_CLIP_DISTANCE0);
    use(&take, studio->depth);
    glBindVertexArray(studio->mesh.array);
    lights_cast(&studio->rig, &take.view, pass, set->skin_index_count);
    glDisable(GL_CLIP_DISTANCE0);

    glBindFramebuffer(GL_FRAMEBUFFER, studio->drawn.framebuffer);
    glViewport(0, 0, view->width, view->height);
    draw_scenery(&take);
    add_to_mean(studio, pass);
    return gl_check(err);
}

void renderer_develop(const renderer *studio, GLuint framebuffer, int width, int height,
                      bool dithered)
{
    glViewport(0, 0, width, height);
    glUseProgram(studio->develop);
    gl_set_float("dither", dithered);
    cover(studio, studio->mean.texture, framebuffer);
}
