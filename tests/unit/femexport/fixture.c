#include "fixture.h"

#include "base/lines.h"
#include "base/random.h"
#include "base/rotation.h"
#include "common/block.h"
#include "common/recording.h"
#include "common/testing.h"

#include <glob.h>
#include <unistd.h>

static const double FPS = TEST_FPS, CUT = 0.6;

/* The body's collision mesh without the vertices that no triangle has. */
static fem_collision_mesh compact_surface(const fem_body *body, fem_pool *pool)
{
    fem_error err;
    fem_collision_mesh all;
    EXPECT_OK(fem_body_get(body, &fem_collision_mesh_chunk, &all, &err));
    fem_collision_mesh collision_mesh = {
        .positions = FEM_TAKE(pool, fem_vec3, all.vertex_count),
        .triangle_count = all.triangle_count,
        .triangles = fem_pool_alloc(pool, all.triangle_count, sizeof *all.triangles)};
    uint32_t *numbers = FEM_TAKE(pool, uint32_t, all.vertex_count); /* from 1 */
    for (size_t i = 0; i < 3 * all.triangle_count; i++) {
        uint32_t v = all.triangles[i / 3][i % 3];
        if (!numbers[v]) {
            collision_mesh.positions[collision_mesh.vertex_count] = all.positions[v];
            numbers[v] = (uint32_t)++collision_mesh.vertex_count;
        }
        collision_mesh.triangles[i / 3][i % 3] = numbers[v] - 1;
    }
    return collision_mesh;
}

/* The surface is `copies` of a mesh, side by side. Each is shrunk a little, so that
 * it lies in tets of its own. */
static void give_surface(fem_body *body, const fem_body *shape, uint32_t copies, fem_pool *pool)
{
    fem_collision_mesh collision_mesh = compact_surface(shape, pool);
    fem_render_material look = {{1, 0.5F, 0, 1}, 0, 1};
    char name[1][FEM_NAME_SIZE] = {"plain"};
    fem_surface s = {.vertex_count = copies * collision_mesh.vertex_count,
                     .triangle_count = copies * collision_mesh.triangle_count,
                     .material_count = 1,
                     .materials = &look,
                     .material_names = name,
                     .material_images = &(uint32_t){FEM_NONE}};
    s.positions = FEM_TAKE(pool, fem_vec3, s.vertex_count);
    s.normals = fem_pool_alloc(pool, s.vertex_count, sizeof *s.normals);
    s.triangles = fem_pool_alloc(pool, s.triangle_count, sizeof *s.triangles);
    s.triangle_materials = FEM_TAKE(pool, uint32_t, s.triangle_count);
    fem_vec3 middle =
        fem_aabb_centre(fem_aabb_of(collision_mesh.positions, collision_mesh.vertex_count));
    for (uint32_t copy = 0; copy < copies; copy++) {
        uint32_t first = copy * (uint32_t)collision_mesh.vertex_count;
        for (size_t v = 0; v < collision_mesh.vertex_count; v++) {
            fem_vec3 arm = fem_sub(collision_mesh.positions[v], middle);
            s.positions[first + v] =
                fem_add(fem_add_scaled(middle, 0.99, arm), fem_vec(copy * CUT, 0, 0));
            fem_to_floats(s.normals[first + v], fem_unit(arm));
        }
        for (size_t i = 0; i < 3 * collision_mesh.triangle_count; i++)
            s.triangles[copy * collision_mesh.triangle_count + i / 3][i % 3] =
                first + collision_mesh.triangles[i / 3][i % 3];
    }
    fem_body_put(body, &fem_surface_chunk, &s);
}

static fem_scene make_scene(fem_pool *pool)
{
    fem_mesh whole = test_block_mesh(24, 6, 6, 0.05, pool);
    fem_mesh half = test_block_mesh(12, 6, 6, 0.05, pool);
    fem_body bar = test_solid_body("bar", &whole), shape = test_solid_body("half", &half);
    fem_body ball = test_ball_body("ball", 0.1, 1);
    give_surface(&bar, &shape, 2, pool);
    give_surface(&ball, &ball, 1, pool);
    fem_body_free(&shape);
    fem_scene scene = {0};
    FEM_PUSH(scene.bodies, bar);
    FEM_PUSH(scene.bodies, ball);
    fem_scene_set_run(&scene, &(fem_run){.fps = FPS});
    return scene;
}

/* The displacement that rolls the x axis into an arc. */
static fem_vec3 bent(fem_vec3 p, double curvature)
{
    if (fabs(curvature) < 1e-9)
        return fem_vec(0, 0, 0);
    double radius = 1 / curvature - p.y, angle = curvature * p.x;
    return fem_sub(fem_vec(radius * sin(angle), 1 / curvature - radius * cos(angle), p.z), p);
}

static void move(fem_frame *frame, const fem_mesh *mesh, const test_script *script, size_t number)
{
    double t = frame->time = (double)number / FPS;
    fem_random random = {number};
    for (size_t n = 0; n < mesh->node_count; n++) {
        fem_vec3 u = bent(mesh->nodes[n], script->bend * sin(5 * t));
        for (int i = 0; i < 3; i++)
            u.at[i] += fem_random_between(&random, -script->shiver, script->shiver);
        fem_to_floats(frame->displacements[n], u);
    }
    for (size_t p = 0; p < frame->piece_count; p++) {
        bool ball = p + 1 == frame->piece_count;
        double apart = p == 1 && !ball ? t - (double)script->split_frame / FPS : 0;
        frame->poses[p].rotation =
            fem_rotation_from_vector(fem_vec(4 * t + 9 * apart, ball ? 7 * t : t, -3 * apart));
        frame->poses[p].translation = fem_vec(script->distance + 2 * apart, t, ball ? 1 - t : 0);
    }
    frame->row_counts[1].present = number >= script->ball_frame;
}

FILE *test_record(const test_script *script)
{
    fem_error err;
    fem_pool pool = {0};
    fem_scene scene = make_scene(&pool);
    fem_playback playback;
    fem_writer writer = {.file = tmpfile(), .name = "the recording"};
    EXPECT(writer.file);
    EXPECT_OK(fem_scene_write(&scene, &writer, &err));
    EXPECT_OK(fem_playback_start(&playback, &scene, &err));
    for (size_t f = 0; f < script->frames; f++) {
        if (f > 0 && f == script->split_frame) {
            fem_split split = test_split_at(&playback, CUT, &pool);
            EXPECT_OK(test_apply(&playback, &fem_split_layout, &split, &err));
            EXPECT_OK(fem_record_write(&writer, &fem_split_layout, &split, &err));
        }
        fem_frame frame = test_still_frame(&playback, &pool);
        move(&frame, &playback.states[0].topology.mesh, script, f);
        EXPECT_OK(fem_record_write(&writer, &fem_frame_layout, &frame, &err));
    }
    EXPECT_OK(fem_writer_end(&writer, &err));
    fem_playback_free(&playback);
    fem_scene_free(&scene);
    fem_pool_free(&pool);
    return writer.file;
}

FILE *test_record_command(const char *command)
{
    FILE *file = tmpfile(), *source = popen(command, "r"); /* NOLINT(cert-env33-c) */
    EXPECT(file && source);
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, source)) > 0;)
        EXPECT(fwrite(block, 1, size, file) == size);
    EXPECT(pclose(source) == 0);
    return file;
}

static void remove_folder(const char *folder)
{
    glob_t found;
    char *pattern = fem_format("%s/{*,.out.*}", folder);
    EXPECT(glob(pattern, GLOB_BRACE, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        unlink(found.gl_pathv[i]);
    globfree(&found);
    free(pattern);
    EXPECT(rmdir(folder) == 0);
}

test_export test_run_export(FILE *recording, const char *format_name, job_settings settings)
{
    return test_run_request(recording, format_name, settings, (selection_request){0});
}

test_export test_run_request(FILE *recording, const char *format_name, job_settings settings,
                             selection_request request)
{
    request.last = FINAL_FRAME;
    request.every = 1;
    fem_error err;
    char folder[] = "/tmp/femexport-test.XXXXXX";
    EXPECT(mkdtemp(folder));
    char *path = fem_format("%s/out.%s", folder, format_name);
    const export_format *format = NULL;
    job j = {.settings = settings};
    EXPECT(fseek(recording, 0, SEEK_SET) == 0);
    fem_reader reader = {.file = recording, .name = "the recording"};
    outputs_start(&j.files, path);
    EXPECT_OK(format_choose(&format, NULL, &j.files, &err));
    EXPECT_OK(job_open(&j, &reader, &request, true, &err));
    EXPECT_OK(outputs_close(&j.files, format->write(&j, &err), &err));
    test_export result = {.error = j.error};
    EXPECT_OK(fem_read_file(&result.bytes, path, &err));
    job_close(&j);
    remove_folder(folder);
    free(path);
    return result;
}

void test_replay(FILE *recording, test_visitor *visit, void *context)
{
    fem_error err;
    fem_scene scene = {0};
    fem_playback playback;
    fem_render_mesh render_meshes[2];
    EXPECT(fseek(recording, 0, SEEK_SET) == 0);
    fem_reader reader = {.file = recording, .name = "the recording"};
    EXPECT_OK(fem_scene_read(&scene, &reader, &err));
    EXPECT_OK(fem_playback_start(&playback, &scene, &err));
    EXPECT(playback.body_count <= FEM_COUNT(render_meshes));
    for (size_t b = 0; b < playback.body_count; b++)
        EXPECT_OK(fem_render_mesh_start(&render_meshes[b], &playback.states[b], &err));
    for (bool done = false; !done;) {
        EXPECT_OK(fem_playback_next(&playback, &reader, &done, &err));
        for (size_t b = 0; b < playback.body_count && !done; b++) {
            fem_render_mesh_pose(&render_meshes[b], &playback.states[b]);
            visit(context, playback.frame_count - 1, b, &playback.states[b], &render_meshes[b]);
        }
    }
    for (size_t b = 0; b < playback.body_count; b++)
        fem_render_mesh_free(&render_meshes[b]);
    fem_playback_free(&playback);
    fem_scene_free(&scene);
}
