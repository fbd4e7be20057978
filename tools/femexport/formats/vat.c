/* Vertex animation textures: a still mesh, and images that hold each vertex's position and normal
 * at each frame. The vertices of a frame fill some whole rows, and frames follow from the top. */
#include "formats/exr.h"
#include "formats/formats.h"
#include "formats/gltf.h"
#include "names.h"

#include <string.h>

enum { DEFAULT_WIDTH = 1024, LARGEST_SIDE = 16384 }; /* what every desktop GPU takes */

static const char SHADER[] =
    "#version 330 core\n"
    "// Plays femexport's vertex animation textures. The uniforms are in the .vat file.\n"
    "// Load both images as floats, top row first, without sRGB, compression or mipmaps.\n"
    "uniform sampler2D positions, normals;\n"
    "uniform int frames, rows_per_frame;\n"
    "uniform float fps, time;\n"
    "uniform mat4 model, view_projection;\n"
    "\n"
    "in vec2 texcoord_0; // the model's own UV\n"
    "in vec2 texcoord_1; // the centre of this vertex's texel at frame 0\n"
    "out vec2 uv;\n"
    "out vec3 world_normal;\n"
    "\n"
    "vec3 play(sampler2D image, float frame)\n"
    "{\n"
    "    ivec2 texel = ivec2(texcoord_1 * vec2(textureSize(image, 0)));\n"
    "    int before = int(frame), after = min(before + 1, frames - 1);\n"
    "    return mix(texelFetch(image, texel + ivec2(0, before * rows_per_frame), 0).xyz,\n"
    "               texelFetch(image, texel + ivec2(0, after * rows_per_frame), 0).xyz,\n"
    "               fract(frame));\n"
    "}\n"
    "\n"
    "void main()\n"
    "{\n"
    "    float frame = clamp(time * fps, 0.0, float(frames - 1));\n"
    "    uv = texcoord_0;\n"
    "    world_normal = normalize(mat3(model) * play(normals, frame));\n"
    "    gl_Position = view_projection * model * vec4(play(positions, frame), 1.0);\n"
    "}\n";

enum { MESH, POSITIONS, NORMALS, SAMPLE };
static const struct {
    const char *key, *suffix;
} PARTS[] = {[MESH] = {"mesh", "_mesh.glb"},
             [POSITIONS] = {"positions", "_positions.exr"},
             [NORMALS] = {"normals", "_normals.exr"},
             [SAMPLE] = {"shader", "_shader.vert"}};

typedef struct {
    job *job;
    gltf g;
    size_t vertex_count, width, rows, height; /* `rows` of one frame */
    fem_aabb bounds;
} vat_writer;

static fem_status lay_out(vat_writer *w, fem_error *err)
{
    for (size_t i = 0; i < w->job->selection.meshes.count; i++)
        w->vertex_count += w->job->selection.meshes.items[i].surface.vertex_count;
    for (size_t widest = DEFAULT_WIDTH; widest <= LARGEST_SIDE; widest *= 2) {
        w->rows = (w->vertex_count + widest - 1) / widest;
        w->width = FEM_MIN(widest, w->vertex_count);
        w->height = w->rows * w->job->cache.frame_count;
        if (w->height <= FEM_MIN(2 * widest, (size_t)LARGEST_SIDE))
            return FEM_OK;
    }
    return fem_fail(err, FEM_BAD_INPUT,
                    "%zu vertices at %zu frames do not fit a texture of %d by %d: choose at most "
                    "%zu frames, with --frames or --every",
                    w->vertex_count, w->job->cache.frame_count, LARGEST_SIDE, LARGEST_SIDE,
                    LARGEST_SIDE / w->rows);
}

static void fill_frame(vat_writer *w, size_t frame, float (*positions)[3], float (*normals)[3])
{
    for (size_t i = 0; i < w->job->selection.meshes.count; i++) {
        const cache_track *track = &w->job->cache.tracks[i];
        const export_mesh *mesh = track->mesh;
        cached_frame cached = cache_load(track, frame);
        collapse_if_absent(&cached, mesh);
        w->bounds = fem_aabb_union(w->bounds, fem_aabb_of(cached.points, mesh->point_count));
        for (size_t v = 0; v < mesh->surface.vertex_count; v++)
            job_round_point(w->job, *positions++, cached.points[mesh->vertex_points[v]],
                            track->rounding);
        memcpy(normals, cached.normals, mesh->surface.vertex_count * sizeof *normals);
        normals += mesh->surface.vertex_count;
        cached_frame_free(&cached);
    }
}

static fem_status write_images(vat_writer *w, fem_error *err)
{
    output_set *files = &w->job->files;
    exr_image images[2] = {{.width = w->width, .height = w->height},
                           {.width = w->width, .height = w->height, .half = true}};
    for (size_t i = 0; i < 2; i++) {
        FEM_TRY(outputs_open(files, PARTS[POSITIONS + i].suffix, FEM_OUTPUT_BINARY, &images[i].out,
                             err));
        exr_write_header(&images[i]);
    }
    size_t texels = w->rows * w->width;
    float(*pixels)[3] = fem_alloc(2 * texels, sizeof *pixels);
    for (size_t f = 0; f < w->job->cache.frame_count; f++) {
        fill_frame(w, f, pixels, pixels + texels);
        for (size_t row = 0; row < 2 * w->rows; row++)
            exr_write_row(&images[row / w->rows], pixels + row * w->width);
    }
    free(pixels);
    FEM_TRY(outputs_finish(files, &images[0].out, err));
    return outputs_finish(files, &images[1].out, err);
}

static void add_body(vat_writer *w, size_t index, size_t first_texel, const char *name)
{
    const cache_track *track = &w->job->cache.tracks[index];
    size_t count = track->mesh->surface.vertex_count, mesh, node;
    cached_frame cached = cache_load(track, 0);
    animation still = {.points = cached.points, .normals = cached.normals};
    gltf_mesh source = {track->mesh, &still, w->job->table.indices[index],
                        fem_alloc(count, sizeof(float[2])), .trim = w->job->settings.trim};
    for (size_t v = 0; v < count; v++) {
        size_t column = (first_texel + v) % w->width, row = (first_texel + v) / w->width;
        source.second_uvs[v][0] = ((float)column + 0.5F) / (float)w->width;
        source.second_uvs[v][1] = ((float)row + 0.5F) / (float)w->height;
    }
    gltf_add_mesh(&w->g, &source, name, &mesh);
    gltf_set(gltf_add(&w->g, "nodes", name, &node), "mesh", mesh);
    gltf_push(w->g.scene_nodes, node);
    free(source.second_uvs);
    cached_frame_free(&cached);
}

static fem_status write_mesh(vat_writer *w, fem_error *err)
{
    sink out;
    FEM_TRY(outputs_open(&w->job->files, PARTS[MESH].suffix, FEM_OUTPUT_BINARY, &out, err));
    w->job->table.reserves_set1 = true;
    FEM_TRY(gltf_start(&w->g, &w->job->table, err));
    name_table names = {.style = NAME_TEXT};
    for (size_t i = 0, first = 0; i < w->job->selection.meshes.count; i++) {
        const export_mesh *mesh = &w->job->selection.meshes.items[i];
        add_body(w, i, first, name_claim(&names, mesh->state->body->name));
        first += mesh->surface.vertex_count;
    }
    name_table_free(&names);
    FEM_TRY(gltf_write(&w->g, &out, err));
    return outputs_finish(&w->job->files, &out, err);
}

static void describe(const vat_writer *w, sink *out)
{
    cJSON *root = cJSON_CreateObject();
    for (size_t i = 0; i < FEM_COUNT(PARTS); i++) {
        char *name = fem_format("%s%s", w->job->files.base_name, PARTS[i].suffix);
        cJSON_AddStringToObject(root, PARTS[i].key, name);
        free(name);
    }
    gltf_set(root, "vertices", w->vertex_count);
    gltf_set(root, "frames", w->job->cache.frame_count);
    cJSON_AddNumberToObject(root, "fps", w->job->selection.fps);
    gltf_set(root, "width", w->width);
    gltf_set(root, "height", w->height);
    gltf_set(root, "rows_per_frame", w->rows);
    cJSON_AddItemToObject(root, "bounds_min", cJSON_CreateDoubleArray(w->bounds.low.at, 3));
    cJSON_AddItemToObject(root, "bounds_max", cJSON_CreateDoubleArray(w->bounds.high.at, 3));
    char *json = cJSON_Print(root);
    sink_print(out, "%s\n", json);
    free(json);
    cJSON_Delete(root);
}

static fem_status write_files(vat_writer *w, fem_error *err)
{
    output_set *files = &w->job->files;
    sink description, shader;
    FEM_TRY(outputs_need_folder(files, err));
    FEM_TRY(outputs_open(files, NULL, FEM_OUTPUT_TEXT, &description, err));
    FEM_TRY(cache_record(&w->job->cache, &w->job->selection, err));
    FEM_TRY(lay_out(w, err));
    FEM_TRY(write_images(w, err));
    FEM_TRY(write_mesh(w, err));
    FEM_TRY(spool_check(&w->job->cache.spool, err));
    FEM_TRY(outputs_open(files, PARTS[SAMPLE].suffix, FEM_OUTPUT_TEXT, &shader, err));
    sink_write(&shader, SHADER, strlen(SHADER));
    FEM_TRY(outputs_finish(files, &shader, err));
    describe(w, &description);
    return outputs_finish(files, &description, err);
}

fem_status vat_write(job *j, fem_error *err)
{
    vat_writer w = {.job = j, .bounds = fem_aabb_empty()};
    fem_status status = write_files(&w, err);
    gltf_free(&w.g);
    return status;
}
