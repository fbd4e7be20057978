#include "render/renderer.h"

#include "render/shaders.h"

#define NEAR 0.02 /* near plane, over the distance to the target */

static const struct {
    fem_vec3 ground, backdrop;
    double ruling; /* relative brightness of the floor's grid lines */
} THEMES[] = {{{{0.80, 0.785, 0.76}}, {{0.56, 0.585, 0.63}}, -0.24},
              {{{0.085, 0.09, 0.105}}, {{0.012, 0.014, 0.02}}, 0.45}};

fem_status renderer_start(scene_renderer *renderer, int picture_height, fem_error *err)
{
    FEM_TRY(gl_program(&renderer->backdrop, &SHADER_BACKDROP, err));
    FEM_TRY(gl_program(&renderer->ground, &SHADER_GROUND, err));
    FEM_TRY(gl_program(&renderer->stroke, &SHADER_STROKE, err));
    FEM_TRY(gl_program(&renderer->copy, &SHADER_COPY, err));
    FEM_TRY(gl_program(&renderer->tone_map, &SHADER_TONE_MAP, err));
    glGenVertexArrays(1, &renderer->no_vertices);
    renderer->lines = gl_vertices_make((const int[]){3, 3, 4, 1, 0});
    renderer->marks = gl_vertices_make((const int[]){3, 3, 4, 1, 0});
    bodies_start(&renderer->bodies);
    lights_start(&renderer->lighting, picture_height);
    return gl_check(err);
}

void renderer_free(scene_renderer *renderer)
{
    bodies_free(&renderer->bodies);
    *renderer = (scene_renderer){0};
}

void renderer_drop_textures(scene_renderer *renderer)
{
    bodies_drop_textures(&renderer->bodies);
}

void renderer_load(scene_renderer *renderer, const draw_list *list)
{
    bodies_load(&renderer->bodies, list);
    renderer->casters = fem_aabb_empty();
    for (size_t v = 0; v < list->vertices.count; v++)
        renderer->casters =
            fem_aabb_include(renderer->casters, fem_from_floats(list->vertices.items[v].position));
    gl_vertices_fill(&renderer->lines, list->lines.items, list->lines.count * sizeof(line_segment));
    gl_vertices_fill(&renderer->marks, list->marks.items, list->marks.count * sizeof(line_segment));
}

/* An infinite perspective projection by rows, with subpixel jitter from Roberts's R2 sequence. */
static void project(render_pass *ctx, int pass)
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

static void draw_backdrop(const scene_renderer *renderer, const render_pass *ctx, GLuint program)
{
    const camera *view = &ctx->view;
    const draw_list *list = ctx->list;
    /* Lines are a power of ten apart in the world, and every fifth is stronger. */
    double spacing = pow(10, round(log10(camera_half_height(view) * list->unit / 4)));
    pass_use_lit(ctx, program);
    gl_set_vec3("right", fem_scale(view->right, CAMERA_SLOPE * view->width / view->height));
    gl_set_vec3("up", fem_scale(view->up, CAMERA_SLOPE));
    gl_set_vec3("back", view->back);
    gl_set_vec3("backdrop", THEMES[ctx->list->dark].backdrop);
    glUniform4f(gl_uniform("ruling"), (float)(fmod(list->origin.x, 5 * spacing) / list->unit),
                (float)(fmod(list->origin.z, 5 * spacing) / list->unit),
                (float)(spacing / list->unit),
                list->solid_ground ? (float)THEMES[ctx->list->dark].ruling : 0);
    glBindVertexArray(renderer->no_vertices);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

/* Shadows are looked up only in the part of the picture where they can fall. */
static void draw_ground(const scene_renderer *renderer, const render_pass *ctx)
{
    const camera *view = &ctx->view;
    double ground = (ctx->list->ground - ctx->list->origin.y) / ctx->list->unit;
    fem_aabb shade = lights_shade(&renderer->lighting, renderer->casters, ground);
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
    draw_backdrop(renderer, ctx, renderer->backdrop);
    glEnable(GL_SCISSOR_TEST);
    glScissor((GLint)part.low.x, (GLint)part.low.y, (GLsizei)(part.high.x - part.low.x) + 2,
              (GLsizei)(part.high.y - part.low.y) + 2);
    draw_backdrop(renderer, ctx, renderer->ground);
    glDisable(GL_SCISSOR_TEST);
}

static void draw_strokes(const scene_renderer *renderer, const render_pass *ctx)
{
    pass_use(ctx, renderer->stroke);
    gl_set_vec3("eye", camera_eye(&ctx->view));
    gl_set_float("near", 1.01 * NEAR * ctx->view.distance);
    gl_set_float("pixel_scale", fem_max(ctx->view.height / 720.0, 0.6));
    glUniform2f(gl_uniform("half_size"), (float)ctx->view.width / 2, (float)ctx->view.height / 2);
    glDepthMask(GL_FALSE);
    glBindVertexArray(renderer->lines.array);
    glDrawArrays(GL_POINTS, 0, (GLsizei)ctx->list->lines.count);
    glDepthMask(GL_TRUE);
    glDisable(GL_DEPTH_TEST);
    glBindVertexArray(renderer->marks.array);
    glDrawArrays(GL_POINTS, 0, (GLsizei)ctx->list->marks.count);
}

static void draw_all(const scene_renderer *renderer, const render_pass *ctx)
{
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    bodies_draw_opaque(&renderer->bodies, ctx);
    draw_ground(renderer, ctx);
    bodies_draw_transparent(&renderer->bodies, ctx, renderer->drawn.framebuffer);

    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    draw_strokes(renderer, ctx);
    glDisable(GL_BLEND);
}

/* The key light does not move, so its map lasts from the first pass. */
static void draw_shadows(scene_renderer *renderer, render_pass ctx, int pass)
{
    lights_place(&renderer->lighting, &ctx.view, pass);
    glEnable(GL_DEPTH_CLAMP);
    glEnable(GL_POLYGON_OFFSET_FILL);
    glPolygonOffset(1, 4);
    for (int light = 0; light < SKY_LIGHTS + (pass == 0); light++) {
        lights_begin_map(&renderer->lighting, light, ctx.to_clip);
        bodies_draw_shadows(&renderer->bodies, &ctx);
    }
    glDisable(GL_POLYGON_OFFSET_FILL);
    glDisable(GL_DEPTH_CLAMP);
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
    render_pass ctx = {.list = list,
                       .lighting = &renderer->lighting,
                       .ground_colour = THEMES[list->dark].ground,
                       .view = *view};
    ctx.view.target = draw_list_local(list, view->target);
    ctx.view.distance /= list->unit;
    project(&ctx, pass);
    FEM_TRY(bodies_prepare(&renderer->bodies, &ctx, err));

    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LEQUAL);
    draw_shadows(renderer, ctx, pass);

    glBindFramebuffer(GL_FRAMEBUFFER, renderer->drawn.framebuffer);
    glViewport(0, 0, view->width, view->height);
    draw_all(renderer, &ctx);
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
