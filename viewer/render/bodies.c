#include "render/bodies.h"

#include "render/texture.h"
#include "scene/field.h"

/* Texture units. The lights have those before. */
enum { FIRST_MAP_UNIT = 4, BEHIND_UNIT = FIRST_MAP_UNIT + DRAW_MAPS, DEPTHS_UNIT };

/* Which fragments are kept. The shaders know these numbers. */
typedef enum { STAGE_OPAQUE, STAGE_NEAREST, STAGE_DEEPER, STAGE_SHADOW } draw_stage;

enum { FIRST_DETAIL = 3, DETAIL_COUNT = sizeof(draw_detail) / sizeof(float[4]) };

void bodies_start(body_renderer *bodies)
{
    bodies->mesh = gl_vertices_make((const int[]){3, 3, 3, 0});
    glGenBuffers(1, &bodies->indices);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, bodies->indices);
    glGenBuffers(1, &bodies->details);
    glBindBuffer(GL_ARRAY_BUFFER, bodies->details);
    for (GLuint i = 0; i < DETAIL_COUNT; i++) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes offsets as pointers. */
        const void *offset = (const void *)(i * sizeof(float[4]));
        glVertexAttribPointer(FIRST_DETAIL + i, 4, GL_FLOAT, GL_FALSE, sizeof(draw_detail), offset);
    }
    glGenSamplers(DRAW_MAPS, bodies->samplers);
}

void bodies_free(body_renderer *bodies)
{
    free(bodies->textures.items);
}

void bodies_drop_textures(body_renderer *bodies)
{
    glDeleteTextures((GLsizei)bodies->textures.count, bodies->textures.items);
    bodies->textures.count = 0;
}

void bodies_load(body_renderer *bodies, const draw_list *list)
{
    while (bodies->textures.count < list->images.count)
        FEM_PUSH(bodies->textures, texture_load(&list->images.items[bodies->textures.count]));
    gl_vertices_fill(&bodies->mesh, list->vertices.items,
                     list->vertices.count * sizeof(draw_vertex));
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(list->indices.count * sizeof(uint32_t)),
                 list->indices.items, GL_STREAM_DRAW);
    gl_vertices_fill(&(gl_vertices){bodies->mesh.array, bodies->details}, list->details.items,
                     list->details.count * sizeof(draw_detail));
    for (GLuint i = FIRST_DETAIL; i < FIRST_DETAIL + DETAIL_COUNT; i++)
        (list->details.count > 0 ? glEnableVertexAttribArray : glDisableVertexAttribArray)(i);
}

static bool is_in_stage(const render_batch *batch, draw_stage stage)
{
    return stage == STAGE_OPAQUE ? draw_material_has_opaque(&batch->material)
                                 : draw_material_has_transparent(&batch->material);
}

static size_t variant_of(const render_batch *batch, draw_stage stage)
{
    return (draw_material_varies(&batch->material) ? SHADING_MAPPED : 0U) |
           (stage == STAGE_OPAQUE ? 0U : SHADING_TRANSPARENT);
}

static fem_status need(GLuint *program, const gl_source *source, fem_error *err)
{
    return *program ? FEM_OK : gl_program(program, source, err);
}

static fem_status size_behind(body_renderer *bodies, int width, int height, fem_error *err)
{
    if (width == bodies->width && height == bodies->height)
        return FEM_OK;
    bodies->width = width;
    bodies->height = height;
    FEM_TRY(render_target_make(&bodies->behind, width, height, GL_RGBA16F, 0, err));
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glGenerateMipmap(GL_TEXTURE_2D);
    glDeleteTextures(1, &bodies->opaque_depths);
    bodies->opaque_depths = gl_texture_make(GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH24_STENCIL8, width, height, 0, GL_DEPTH_STENCIL,
                 GL_UNSIGNED_INT_24_8, NULL);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, bodies->opaque_depths, 0);
    return gl_check(err);
}

fem_status bodies_prepare(body_renderer *bodies, const render_pass *pass, fem_error *err)
{
    FEM_TRY(need(&bodies->depth, &SHADER_DEPTH, err));
    if (pass->list->caps.count > 0)
        FEM_TRY(need(&bodies->shading[0], &SHADER_BODY[0], err));
    for (size_t i = 0; i < pass->list->batches.count; i++) {
        const render_batch *batch = &pass->list->batches.items[i];
        if (!draw_material_is_solid(&batch->material))
            FEM_TRY(need(&bodies->cutout, &SHADER_CUTOUT, err));
        for (draw_stage stage = STAGE_OPAQUE; stage <= STAGE_NEAREST; stage++) {
            size_t variant = variant_of(batch, stage);
            if (is_in_stage(batch, stage))
                FEM_TRY(need(&bodies->shading[variant], &SHADER_BODY[variant], err));
        }
        if (is_in_stage(batch, STAGE_NEAREST))
            FEM_TRY(size_behind(bodies, pass->view.width, pass->view.height, err));
    }
    return FEM_OK;
}

static void draw_span(index_span span)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes offsets as pointers. */
    const void *offset = (const void *)(span.first * sizeof(uint32_t));
    glDrawElements(GL_TRIANGLES, (GLsizei)span.count, GL_UNSIGNED_INT, offset);
}

static void bind_texture(GLuint unit, GLuint texture)
{
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_2D, texture);
    glActiveTexture(GL_TEXTURE0);
}

static void set_maps(const body_renderer *bodies, const draw_material *material)
{
    GLint units[DRAW_MAPS], uv_sets[DRAW_MAPS];
    float matrices[DRAW_MAPS][2][3];
    for (GLuint slot = 0; slot < DRAW_MAPS; slot++) {
        const draw_map *map = &material->maps[slot];
        GLuint texture = map->image == FEM_NONE ? 0 : bodies->textures.items[map->image];
        bind_texture(FIRST_MAP_UNIT + slot, texture);
        texture_set_sampler(bodies->samplers[slot], &map->sampler);
        glBindSampler(FIRST_MAP_UNIT + slot, bodies->samplers[slot]);
        units[slot] = (GLint)(FIRST_MAP_UNIT + slot);
        uv_sets[slot] = texture ? (GLint)map->sampler.uv_set : -1;
        for (int i = 0; i < 6; i++)
            matrices[slot][i / 3][i % 3] = map->matrix[i / 3][i % 3];
    }
    glUniform1iv(gl_uniform("maps"), DRAW_MAPS, units);
    glUniform1iv(gl_uniform("uv_sets"), DRAW_MAPS, uv_sets);
    glUniformMatrix3x2fv(gl_uniform("uv_matrices"), DRAW_MAPS, GL_TRUE, &matrices[0][0][0]);
    gl_set_int("coloured", material->coloured);
}

/* What decides how opaque a fragment is. */
static void set_opacity(const draw_material *material, draw_stage stage)
{
    glUniform4fv(gl_uniform("base"), 1, material->base.colour);
    glUniform3f(gl_uniform("finish"), material->base.metallic, material->base.roughness,
                material->factors.transmission);
    gl_set_int("alpha_mode", (int)material->alpha_mode);
    gl_set_float("alpha_cutoff", material->factors.alpha_cutoff);
    gl_set_int("stage", (int)stage);
}

/* A section shows the inside of what it cuts, and light meets the far side of glass too. */
static void set_culling(const render_pass *pass, const draw_material *material)
{
    const float *section = pass->list->section;
    bool cut = section[0] != 0 || section[1] != 0 || section[2] != 0;
    bool both = material->double_sided || material->factors.transmission > 0 || cut;
    (both ? glDisable : glEnable)(GL_CULL_FACE);
}

/* Sets the uniforms that all batches share, unless the program is `*in_use` already. */
static void use_shading(const body_renderer *bodies, const render_pass *pass, size_t variant,
                        GLuint *in_use)
{
    if (*in_use == bodies->shading[variant])
        return;
    *in_use = bodies->shading[variant];
    float ramp[RAMP_STOPS][3];
    for (int i = 0; i < RAMP_STOPS; i++)
        ramp_stop_colour(ramp[i], i);
    pass_use_lit(pass, *in_use);
    glUniform3fv(gl_uniform("ramp"), RAMP_STOPS, &ramp[0][0]);
    glUniform2f(gl_uniform("range"), pass->list->low, pass->list->high);
    gl_set_int("behind", BEHIND_UNIT);
    gl_set_int("opaque_depths", DEPTHS_UNIT);
}

static void set_shading(const body_renderer *bodies, const render_pass *pass,
                        const render_batch *batch, draw_stage stage, GLuint *in_use)
{
    const draw_material *material = &batch->material;
    const fem_pbr_factors *factors = &material->factors;
    use_shading(bodies, pass, variant_of(batch, stage), in_use);
    set_opacity(material, stage);
    if (draw_material_varies(material))
        set_maps(bodies, material);
    gl_set_int("paint_kind", (int)batch->paint);
    gl_set_int("unlit", material->unlit);
    gl_set_vec3("emissive",
                fem_scale(fem_from_floats(factors->emissive), factors->emissive_strength));
    glUniform2f(gl_uniform("map_strengths"), factors->normal_scale, factors->occlusion_strength);
    glUniform2f(gl_uniform("optics"), fmaxf(factors->ior, 1), batch->thickness);
    set_culling(pass, material);
}

static void draw_depths(const body_renderer *bodies, const render_pass *pass, draw_stage stage)
{
    glBindVertexArray(bodies->mesh.array);
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    glEnable(GL_CLIP_DISTANCE0);
    GLuint in_use = 0;
    for (size_t i = 0; i < pass->list->batches.count; i++) {
        const render_batch *batch = &pass->list->batches.items[i];
        if (stage != STAGE_SHADOW && !is_in_stage(batch, stage))
            continue;
        GLuint program = draw_material_is_solid(&batch->material) ? bodies->depth : bodies->cutout;
        if (program != in_use)
            pass_use(pass, program);
        in_use = program;
        if (program == bodies->cutout) {
            set_opacity(&batch->material, stage);
            set_maps(bodies, &batch->material);
        }
        if (stage != STAGE_SHADOW)
            set_culling(pass, &batch->material);
        draw_span(batch->span);
    }
    glDisable(GL_CULL_FACE);
    glDisable(GL_CLIP_DISTANCE0);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
}

void bodies_draw_shadows(const body_renderer *bodies, const render_pass *pass)
{
    draw_depths(bodies, pass, STAGE_SHADOW);
}

/* Shades what draw_depths has left nearest, and nothing else. */
static void shade_nearest(const body_renderer *bodies, const render_pass *pass, draw_stage stage)
{
    glDepthFunc(GL_EQUAL);
    glDepthMask(GL_FALSE);
    glEnable(GL_CLIP_DISTANCE0);
    GLuint in_use = 0;
    for (size_t i = 0; i < pass->list->batches.count; i++) {
        const render_batch *batch = &pass->list->batches.items[i];
        if (!is_in_stage(batch, stage))
            continue;
        set_shading(bodies, pass, batch, stage, &in_use);
        draw_span(batch->span);
    }
    glDisable(GL_CULL_FACE);
    glDisable(GL_CLIP_DISTANCE0);
    glDepthMask(GL_TRUE);
    glDepthFunc(GL_LEQUAL);
}

/* Stencil capping: a ray that meets the plane inside a body crosses one more back face than front
 * face of the clipped surface. */
static void draw_cap(const body_renderer *bodies, const render_pass *pass,
                     const section_cap_spans *cap)
{
    glClear(GL_STENCIL_BUFFER_BIT);
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_ALWAYS, 0, 0xFF);
    glStencilOpSeparate(GL_FRONT, GL_KEEP, GL_KEEP, GL_DECR_WRAP);
    glStencilOpSeparate(GL_BACK, GL_KEEP, GL_KEEP, GL_INCR_WRAP);
    pass_use(pass, bodies->depth);
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    glDisable(GL_DEPTH_TEST);
    glEnable(GL_CLIP_DISTANCE0);
    draw_span(cap->skin);
    glDisable(GL_CLIP_DISTANCE0);
    glEnable(GL_DEPTH_TEST);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);

    glStencilFunc(GL_NOTEQUAL, 0, 0xFF);
    glStencilOp(GL_KEEP, GL_ZERO, GL_ZERO);
    set_shading(bodies, pass, &cap->face, STAGE_OPAQUE, &(GLuint){0});
    draw_span(cap->face.span);
    draw_span(cap->backing);
    glDisable(GL_STENCIL_TEST);
}

void bodies_draw_opaque(const body_renderer *bodies, const render_pass *pass)
{
    draw_depths(bodies, pass, STAGE_OPAQUE);
    shade_nearest(bodies, pass, STAGE_OPAQUE);
    for (size_t i = 0; i < pass->list->caps.count; i++)
        draw_cap(bodies, pass, &pass->list->caps.items[i]);
}

typedef struct {
    double nearness;
    const render_batch *batch;
} ranked_batch;

static int far_first(const void *first, const void *second)
{
    const ranked_batch *a = first, *b = second;
    if (a->nearness != b->nearness)
        return a->nearness < b->nearness ? -1 : 1;
    return (a->batch > b->batch) - (a->batch < b->batch);
}

/* The transparent surfaces between the nearest one and what is opaque. They are ordered only by
 * batch and by the way they face. */
static void shade_deeper(const body_renderer *bodies, const render_pass *pass, ranked_batch *ranked,
                         size_t count)
{
    qsort(ranked, count, sizeof *ranked, far_first);
    glDepthFunc(GL_GREATER);
    glDepthMask(GL_FALSE);
    glEnable(GL_CLIP_DISTANCE0);
    GLuint in_use = 0;
    for (size_t i = 0; i < count; i++) {
        set_shading(bodies, pass, ranked[i].batch, STAGE_DEEPER, &in_use);
        if (!glIsEnabled(GL_CULL_FACE)) {
            glEnable(GL_CULL_FACE);
            glCullFace(GL_FRONT);
            draw_span(ranked[i].batch->span);
            glCullFace(GL_BACK);
        }
        draw_span(ranked[i].batch->span);
    }
}

static void copy_behind(const body_renderer *bodies, GLuint framebuffer, GLbitfield buffer)
{
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, bodies->behind.framebuffer);
    glBlitFramebuffer(0, 0, bodies->width, bodies->height, 0, 0, bodies->width, bodies->height,
                      buffer, GL_NEAREST);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
}

/* One step of depth peeling: the nearest layer is exact, and refracts a copy of all behind it. A
 * fragment gives the light that it adds, and a colour that multiplies what is there. */
void bodies_draw_transparent(const body_renderer *bodies, const render_pass *pass,
                             GLuint framebuffer)
{
    FEM_LIST(ranked_batch) ranked = {0};
    for (size_t i = 0; i < pass->list->batches.count; i++) {
        const render_batch *batch = &pass->list->batches.items[i];
        if (is_in_stage(batch, STAGE_NEAREST))
            FEM_PUSH(ranked, (ranked_batch){fem_dot(batch->centre, pass->view.back), batch});
    }
    if (ranked.count == 0)
        return;
    copy_behind(bodies, framebuffer, GL_DEPTH_BUFFER_BIT);
    bind_texture(DEPTHS_UNIT, bodies->opaque_depths);
    bind_texture(BEHIND_UNIT, bodies->behind.texture);

    glClear(GL_STENCIL_BUFFER_BIT);
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_ALWAYS, 1, 0xFF);
    glStencilOp(GL_KEEP, GL_KEEP, GL_REPLACE);
    draw_depths(bodies, pass, STAGE_NEAREST);
    glStencilFunc(GL_EQUAL, 1, 0xFF);
    glStencilOp(GL_KEEP, GL_KEEP, GL_KEEP);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_SRC1_COLOR);
    shade_deeper(bodies, pass, ranked.items, ranked.count);

    copy_behind(bodies, framebuffer, GL_COLOR_BUFFER_BIT);
    glBindTexture(GL_TEXTURE_2D, bodies->behind.texture);
    glGenerateMipmap(GL_TEXTURE_2D);
    shade_nearest(bodies, pass, STAGE_NEAREST);
    glBlendFunc(GL_ONE, GL_ZERO);
    glDisable(GL_BLEND);
    glDisable(GL_STENCIL_TEST);
    free(ranked.items);
}
