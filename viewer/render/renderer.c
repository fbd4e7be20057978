#include "render/renderer.h"

#include "render/shaders.h"
#include "scene/field.h"

#define NEAR 0.02 /* near plane, over the distance to the target */

static const struct {
    fem_vec3 ground, backdrop;
    double ruling; /* relative brightness of the floor's grid lines */
} THEMES[] = {{{{0.80, 0.785, 0.76}}, {{0.56, 0.585, 0.63}}, -0.24},
              {{{0.085, 0.09, 0.105}}, {{0.012, 0.014, 0.02}}, 0.45}};

/* What one pass is drawn from. */
typedef struct {
    const scene_renderer *renderer;
    const draw_list *list;
    camera view; /* in the draw list's units */
    float to_clip[4][4];
} pass_context;

fem_status renderer_start(scene_renderer *renderer, int picture_height, fem_error *err)
{
    FEM_TRY(gl_program(&renderer->depth, &SHADER_DEPTH, err));
    FEM_TRY(gl_program(&renderer->body, &SHADER_BODY, err));
    FEM_TRY(gl_program(&renderer->backdrop, &SHADER_BACKDROP, err));
    FEM_TRY(gl_program(&renderer->ground, &SHADER_GROUND, err));
    FEM_TRY(gl_program(&renderer->stroke, &SHADER_STROKE, err));
    FEM_TRY(gl_program(&renderer->copy, &SHADER_COPY, err));
    FEM_TRY(gl_program(&renderer->tone_map, &SHADER_TONE_MAP, err));
    glGenVertexArrays(1, &renderer->no_vertices);
    renderer->lines = gl_vertices_make((const int[]){3, 3, 4, 1, 0});
    renderer->marks = gl_vertices_make((const int[]){3, 3, 4, 1, 0});
    renderer->mesh = gl_vertices_make((const int[]){3, 3, 3, 0});
    glGenBuffers(1, &renderer->indices);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, renderer->indices);
    lights_start(&renderer->lighting, picture_height);
    return gl_check(err);
}

void renderer_free(scene_renderer *renderer)
{
    free(renderer->textures.items);
    *renderer = (scene_renderer){0};
}

void renderer_drop_textures(scene_renderer *renderer)
{
    glDeleteTextures((GLsizei)renderer->textures.count, renderer->textures.items);
    renderer->textures.count = 0;
}

void renderer_load(scene_renderer *renderer, const draw_list *list)
{
    while (renderer->textures.count < list->images.count)
        FEM_PUSH(renderer->textures, texture_load(&list->images.items[renderer->textures.count]));
    renderer->casters = fem_aabb_empty();
    for (size_t v = 0; v < list->vertices.count; v++)
        renderer->casters =
            fem_aabb_include(renderer->casters, fem_from_floats(list->vertices.items[v].position));
    gl_vertices_fill(&renderer->lines, list->lines.items, list->lines.count * sizeof(line_segment));
    gl_vertices_fill(&renderer->marks, list->marks.items, list->marks.count * sizeof(line_segment));
    gl_vertices_fill(&renderer->mesh, list->vertices.items,
                     list->vertices.count * sizeof(draw_vertex));
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(list->indices.count * sizeof(uint32_t)),
                 list->indices.items, GL_STREAM_DRAW);
}

/* An infinite perspective projection by rows, with subpixel jitter from Roberts's R2 sequence. */
static void project(pass_context *ctx, int pass)
{
    const camera *view = &ctx->view;
    double x = (2 * fmod(0.5 + 0.754878 * pass, 1) - 1) / view->width;
    double y = (2 * fmod(0.5 + 0.569840 * pass, 1) - 1) / view->height;
    fem_vec3 ahead = fem_scale(view->back, -1);
    fem_vec3 rows[4] = {
        fem_add_scaled(fem_scale(ahead, x), view->height / CAMERA_SLOPE / view->width, view->right),
        fem_add_scaled(fem_scale(ahead, y), 1 / CAMERA_SLOPE, view->up), ahead, ahead};
    for (int i = 0; i < 4; i++) {
        double near = i == 2 ? 2 * NEAR * view->distance : 0;
        fem_to_floats(ctx->to_clip[i], rows[i]);
        ctx->to_clip[i][3] = (float)(-fem_dot(rows[i], camera_eye(view)) - near);
    }
}

static void use(const pass_context *ctx, GLuint program)
{
    glUseProgram(program);
    glUniformMatrix4fv(gl_uniform("to_clip"), 1, GL_TRUE, &ctx->to_clip[0][0]);
    glUniform4fv(gl_uniform("section"), 1, ctx->list->section);
}

static void use_lit(const pass_context *ctx, GLuint program)
{
    use(ctx, program);
    lights_apply(&ctx->renderer->lighting);
    gl_set_float("ground", (ctx->list->ground - ctx->list->origin.y) / ctx->list->unit);
    gl_set_vec3("ground_colour", THEMES[ctx->list->dark].ground);
}

static void use_body(const pass_context *ctx)
{
    float ramp[RAMP_STOPS][3];
    for (int i = 0; i < RAMP_STOPS; i++)
        ramp_stop_colour(ramp[i], i);
    use_lit(ctx, ctx->renderer->body);
    glUniform3fv(gl_uniform("ramp"), RAMP_STOPS, &ramp[0][0]);
    glUniform2f(gl_uniform("range"), ctx->list->low, ctx->list->high);
    glBindVertexArray(ctx->renderer->mesh.array);
}

static void draw_span(index_span span)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes offsets as pointers. */
    const void *offset = (const void *)(span.first * sizeof(uint32_t));
    glDrawElements(GL_TRIANGLES, (GLsizei)span.count, GL_UNSIGNED_INT, offset);
}

static void draw_batch(const pass_context *ctx, const render_batch *batch)
{
    GLuint texture = batch->image == FEM_NONE ? 0 : ctx->renderer->textures.items[batch->image];
    glBindTexture(GL_TEXTURE_2D, texture);
    gl_set_int("textured", texture != 0);
    gl_set_int("paint_kind", (int)batch->paint);
    glUniform4fv(gl_uniform("base"), 1, batch->material.colour);
    glUniform2f(gl_uniform("finish"), batch->material.metallic, batch->material.roughness);
    draw_span(batch->span);
}

static void draw_batches(const pass_context *ctx, bool translucent)
{
    glEnable(GL_CLIP_DISTANCE0);
    for (size_t i = 0; i < ctx->list->batches.count; i++)
        if ((ctx->list->batches.items[i].material.colour[3] < 1) == translucent)
            draw_batch(ctx, &ctx->list->batches.items[i]);
    glDisable(GL_CLIP_DISTANCE0);
}

static void write_colour(GLboolean on)
{
    glColorMask(on, on, on, on);
}

/* A depth pre-pass, so that only the nearest layer is shaded and translucent bodies need no
 * sort. */
static void draw_skins(const pass_context *ctx, bool translucent)
{
    use(ctx, ctx->renderer->depth);
    glBindVertexArray(ctx->renderer->mesh.array);
    write_colour(GL_FALSE);
    draw_batches(ctx, translucent);
    write_colour(GL_TRUE);
    use_body(ctx);
    draw_batches(ctx, translucent);
}

/* Stencil capping: a ray that meets the plane inside a body crosses one more back face than front
 * face of the clipped surface. */
static void draw_cap(const pass_context *ctx, const section_cap_spans *cap)
{
    glClear(GL_STENCIL_BUFFER_BIT);
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_ALWAYS, 0, 0xFF);
    glStencilOpSeparate(GL_FRONT, GL_KEEP, GL_KEEP, GL_DECR_WRAP);
    glStencilOpSeparate(GL_BACK, GL_KEEP, GL_KEEP, GL_INCR_WRAP);
    use(ctx, ctx->renderer->depth);
    write_colour(GL_FALSE);
    glDisable(GL_DEPTH_TEST);
    glEnable(GL_CLIP_DISTANCE0);
    draw_span(cap->skin);
    glDisable(GL_CLIP_DISTANCE0);
    glEnable(GL_DEPTH_TEST);
    write_colour(GL_TRUE);

    glStencilFunc(GL_NOTEQUAL, 0, 0xFF);
    glStencilOp(GL_KEEP, GL_ZERO, GL_ZERO);
    glUseProgram(ctx->renderer->body);
    draw_batch(ctx, &cap->face);
    draw_span(cap->backing);
    glDisable(GL_STENCIL_TEST);
}

static void draw_backdrop(const pass_context *ctx, GLuint program)
{
    const camera *view = &ctx->view;
    const draw_list *list = ctx->list;
    /* Lines are a power of ten apart in the world, and every fifth is stronger. */
    double spacing = pow(10, round(log10(camera_half_height(view) * list->unit / 4)));
    use_lit(ctx, program);
    gl_set_vec3("right", fem_scale(view->right, CAMERA_SLOPE * view->width / view->height));
    gl_set_vec3("up", fem_scale(view->up, CAMERA_SLOPE));
    gl_set_vec3("back", view->back);
    gl_set_vec3("backdrop", THEMES[ctx->list->dark].backdrop);
    glUniform4f(gl_uniform("ruling"), (float)(fmod(list->origin.x, 5 * spacing) / list->unit),
                (float)(fmod(list->origin.z, 5 * spacing) / list->unit),
                (float)(spacing / list->unit),
                list->solid_ground ? (float)THEMES[ctx->list->dark].ruling : 0);
    glBindVertexArray(ctx->renderer->no_vertices);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

/* Shadows are looked up only in the part of the picture where they can fall. */
static void draw_ground(const pass_context *ctx)
{
    const camera *view = &ctx->view;
    double ground = (ctx->list->ground - ctx->list->origin.y) / ctx->list->unit;
    fem_aabb shade = lights_shade(&ctx->renderer->lighting, ctx->renderer->casters, ground);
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
    draw_backdrop(ctx, ctx->renderer->backdrop);
    glEnable(GL_SCISSOR_TEST);
    glScissor((GLint)part.low.x, (GLint)part.low.y, (GLsizei)(part.high.x - part.low.x) + 2,
              (GLsizei)(part.high.y - part.low.y) + 2);
    draw_backdrop(ctx, ctx->renderer->ground);
    glDisable(GL_SCISSOR_TEST);
}

static void draw_strokes(const pass_context *ctx)
{
    use(ctx, ctx->renderer->stroke);
    gl_set_vec3("eye", camera_eye(&ctx->view));
    gl_set_float("near", 1.01 * NEAR * ctx->view.distance);
    gl_set_float("pixel_scale", fem_max(ctx->view.height / 720.0, 0.6));
    glUniform2f(gl_uniform("half_size"), (float)ctx->view.width / 2, (float)ctx->view.height / 2);
    glDepthMask(GL_FALSE);
    glBindVertexArray(ctx->renderer->lines.array);
    glDrawArrays(GL_POINTS, 0, (GLsizei)ctx->list->lines.count);
    glDepthMask(GL_TRUE);
    glDisable(GL_DEPTH_TEST);
    glBindVertexArray(ctx->renderer->marks.array);
    glDrawArrays(GL_POINTS, 0, (GLsizei)ctx->list->marks.count);
}

static void draw_all(const pass_context *ctx)
{
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    draw_skins(ctx, false);
    for (size_t i = 0; i < ctx->list->caps.count; i++)
        draw_cap(ctx, &ctx->list->caps.items[i]);
    draw_ground(ctx);

    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    draw_skins(ctx, true);
    draw_strokes(ctx);
    glDisable(GL_BLEND);
}

static fem_status resize(scene_renderer *renderer, int width, int height, fem_error *err)
{
    if (width == renderer->width && height == renderer->height)
        return FEM_OK;
    renderer->width = width;
    renderer->height = height;
    int samples = renderer->multisampled ? 4 : 1;
    FEM_TRY(render_target_make(&renderer->drawn, width, height, GL_RGBA16F, samples, err));
    if (!renderer->drawn.texture)
        FEM_TRY(render_target_make(&renderer->resolved, width, height, GL_RGBA16F, 0, err));
    return render_target_make(&renderer->mean, width, height, GL_RGBA32F, 0, err);
}

static void draw_fullscreen(const scene_renderer *renderer, GLuint texture, GLuint framebuffer)
{
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glBindTexture(GL_TEXTURE_2D, texture);
    glBindVertexArray(renderer->no_vertices);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

static void add_to_mean(const scene_renderer *renderer, int pass)
{
    GLuint texture = renderer->drawn.texture;
    if (!texture) {
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, renderer->resolved.framebuffer);
        glBlitFramebuffer(0, 0, renderer->width, renderer->height, 0, 0, renderer->width,
                          renderer->height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
        texture = renderer->resolved.texture;
    }
    if (pass > 0)
        glEnable(GL_BLEND);
    glBlendColor(0, 0, 0, 1 / (float)(pass + 1));
    glBlendFunc(GL_CONSTANT_ALPHA, GL_ONE_MINUS_CONSTANT_ALPHA);
    glUseProgram(renderer->copy);
    draw_fullscreen(renderer, texture, renderer->mean.framebuffer);
    glDisable(GL_BLEND);
}

fem_status renderer_pass(scene_renderer *renderer, const draw_list *list, const camera *view,
                         int pass, fem_error *err)
{
    FEM_TRY(resize(renderer, view->width, view->height, err));
    pass_context ctx = {.renderer = renderer, .list = list, .view = *view};
    ctx.view.target = draw_list_local(list, view->target);
    ctx.view.distance /= list->unit;
    project(&ctx, pass);

    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LEQUAL);
    glEnable(GL_CLIP_DISTANCE0);
    use(&ctx, renderer->depth);
    glBindVertexArray(renderer->mesh.array);
    lights_cast(&renderer->lighting, &ctx.view, pass, list->skin_index_count);
    glDisable(GL_CLIP_DISTANCE0);

    glBindFramebuffer(GL_FRAMEBUFFER, renderer->drawn.framebuffer);
    glViewport(0, 0, view->width, view->height);
    draw_all(&ctx);
    add_to_mean(renderer, pass);
    return gl_check(err);
}

void renderer_tone_map(const scene_renderer *renderer, GLuint framebuffer, int width, int height,
                       bool dithered)
{
    glViewport(0, 0, width, height);
    glUseProgram(renderer->tone_map);
    gl_set_float("dither", dithered);
    draw_fullscreen(renderer, renderer->mean.texture, framebuffer);
}
