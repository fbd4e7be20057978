#include "render/lights.h"

enum { SKY_SIZE = 384 };
#define DEPTH 4.0 /* half the depth of a map, in extents; nearer casters are clamped to it */

void lights_start(light_set *lighting, int picture_height)
{
    lighting->key_size = picture_height > 900 ? 4096 : picture_height > 300 ? 2048 : 1024;
    lighting->key_map = gl_texture_make(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT32F, lighting->key_size, lighting->key_size, 0,
                 GL_DEPTH_COMPONENT, GL_FLOAT, NULL);
    lighting->sky_maps = gl_texture_make(GL_TEXTURE_2D_ARRAY);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_DEPTH_COMPONENT32F, SKY_SIZE, SKY_SIZE, SKY_LIGHTS, 0,
                 GL_DEPTH_COMPONENT, GL_FLOAT, NULL);
    glGenSamplers(1, &lighting->comparing);
    glSamplerParameteri(lighting->comparing, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glSamplerParameteri(lighting->comparing, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glSamplerParameteri(lighting->comparing, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glSamplerParameteri(lighting->comparing, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glGenFramebuffers(1, &lighting->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, lighting->framebuffer);
    glDrawBuffer(GL_NONE);
    glReadBuffer(GL_NONE);
}

/* The direction to a light, `turn` to the camera's right and `rise` above the horizon [degrees]. */
static fem_vec3 toward(const camera *view, double turn, double rise)
{
    turn *= FEM_PI / 180;
    rise *= FEM_PI / 180;
    fem_vec3 front = fem_vec(-view->right.z, 0, view->right.x);
    fem_vec3 level = fem_add_scaled(fem_scale(front, cos(turn)), sin(turn), view->right);
    return fem_add_scaled(fem_vec(0, sin(rise), 0), cos(rise), level);
}

/* The light's orthographic projection by rows, onto low..1 on each axis. */
static void project(float matrix[4][4], const light_set *lighting, fem_vec3 light, double low)
{
    fem_vec3 across = fem_unit(fem_cross(fem_vec(0, 1, 0), light));
    fem_vec3 axes[3] = {across, fem_cross(light, across), fem_scale(light, -1 / DEPTH)};
    for (int i = 0; i < 3; i++) {
        fem_vec3 row = fem_scale(axes[i], (1 - low) / 2 / lighting->extent);
        fem_to_floats(matrix[i], row);
        matrix[i][3] = (float)((1 + low) / 2 - fem_dot(row, lighting->view.target));
        matrix[3][i] = 0;
    }
    matrix[3][3] = 1;
}

void lights_place(light_set *lighting, const camera *view, int pass)
{
    lighting->view = *view;
    lighting->pass = pass;
    lighting->extent =
        2 * camera_half_height(view) * fem_clamp((double)view->width / view->height, 1.2, 4);
    lighting->key = toward(view, -62, 48);
    /* Each pass is a ring of lights. Elevation and azimuth follow low-discrepancy sequences, so any
     * number of passes covers the sky evenly. The first ring is high, which looks best alone. */
    double rise = asin(sqrt(0.15 + 0.84 * fmod(0.78 + 0.618034 * pass, 1))) * 180 / FEM_PI;
    for (int i = 0; i < SKY_LIGHTS; i++)
        lighting->sky[i] = toward(view, 360.0 / SKY_LIGHTS * (i + 0.754878 * pass), rise);
}

void lights_begin_map(const light_set *lighting, int light, float to_clip[4][4])
{
    bool key = light == SKY_LIGHTS;
    int size = key ? lighting->key_size : SKY_SIZE;
    glBindFramebuffer(GL_FRAMEBUFFER, lighting->framebuffer);
    if (key)
        glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, lighting->key_map, 0);
    else
        glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, lighting->sky_maps, 0,
                                  light);
    project(to_clip, lighting, key ? lighting->key : lighting->sky[light], -1);
    glViewport(0, 0, size, size);
    glClear(GL_DEPTH_BUFFER_BIT);
}

fem_aabb lights_shade(const light_set *lighting, fem_aabb casters, double ground)
{
    fem_aabb shade = casters;
    double height = fem_max(casters.high.y - ground, 0),
           blur = 0.2 * camera_half_height(&lighting->view);
    for (int i = 0; i <= SKY_LIGHTS; i++) {
        fem_vec3 light = i < SKY_LIGHTS ? lighting->sky[i] : lighting->key;
        fem_vec3 shift = fem_scale(light, -height / light.y);
        shade = fem_aabb_union(
            shade, (fem_aabb){fem_add(casters.low, shift), fem_add(casters.high, shift)});
    }
    return (fem_aabb){fem_sub(shade.low, fem_vec(blur, 0, blur)),
                      fem_add(shade.high, fem_vec(blur, 0, blur))};
}

static void bind_map(const char *name, GLuint unit, GLenum target, GLuint map, GLuint sampler)
{
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(target, map);
    glBindSampler(unit, sampler);
    gl_set_int(name, (int)unit);
    glActiveTexture(GL_TEXTURE0);
}

void lights_apply(const light_set *lighting)
{
    float to_key[4][4], to_sky[SKY_LIGHTS][4][4], sky[SKY_LIGHTS][3];
    project(to_key, lighting, lighting->key, 0);
    for (int i = 0; i < SKY_LIGHTS; i++) {
        project(to_sky[i], lighting, lighting->sky[i], 0);
        fem_to_floats(sky[i], lighting->sky[i]);
    }
    glUniformMatrix4fv(gl_uniform("to_key"), 1, GL_TRUE, &to_key[0][0]);
    glUniformMatrix4fv(gl_uniform("to_sky"), SKY_LIGHTS, GL_TRUE, &to_sky[0][0][0]);
    glUniform3fv(gl_uniform("sky"), SKY_LIGHTS, &sky[0][0]);
    gl_set_vec3("key", lighting->key);
    gl_set_vec3("fill", toward(&lighting->view, 55, 10));
    gl_set_vec3("rim", toward(&lighting->view, 140, 28));
    gl_set_vec3("eye", camera_eye(&lighting->view));
    gl_set_vec3("target", lighting->view.target);
    gl_set_float("reach", camera_half_height(&lighting->view));
    gl_set_float("key_texel", 2 * lighting->extent / lighting->key_size);
    gl_set_float("sky_texel", 2 * lighting->extent / SKY_SIZE);
    gl_set_float("depth_range", 2 * DEPTH * lighting->extent);
    gl_set_float("pass", lighting->pass);
    bind_map("key_depths", 1, GL_TEXTURE_2D, lighting->key_map, 0);
    bind_map("key_map", 2, GL_TEXTURE_2D, lighting->key_map, lighting->comparing);
    bind_map("sky_maps", 3, GL_TEXTURE_2D_ARRAY, lighting->sky_maps, lighting->comparing);
}
