#include "formats/vat.h"

#include "formats/formats.h"
#include "names.h"

#include <string.h>

enum { DEFAULT_WIDTH = 1024, LARGEST_SIDE = 16384 }; /* what every desktop GPU takes */

static fem_status lay_out(vat_writer *w, const vat_kind *kind, fem_error *err)
{
    for (size_t widest = DEFAULT_WIDTH; widest <= LARGEST_SIDE; widest *= 2) {
        w->rows = (w->texel_count + widest - 1) / widest;
        w->width = FEM_MIN(widest, w->texel_count);
        w->height = w->rows * w->job->cache.frame_count;
        if (w->height <= FEM_MIN(2 * widest, (size_t)LARGEST_SIDE))
            return FEM_OK;
    }
    return fem_fail(err, FEM_BAD_INPUT,
                    "%zu %s at %zu frames do not fit a texture of %d by %d: choose at most "
                    "%zu frames, with --frames or --every",
                    w->texel_count, kind->count_key, w->job->cache.frame_count, LARGEST_SIDE,
                    LARGEST_SIDE, LARGEST_SIDE / w->rows);
}

/* Opens STEM_KEY.EXTENSION, and names it in the description. */
static fem_status open_part(vat_writer *w, cJSON *description, const char *key,
                            const char *extension, fem_output_kind kind, sink *out, fem_error *err)
{
    char *suffix = fem_format("_%s.%s", key, extension);
    char *name = fem_format("%s%s", w->job->files.base_name, suffix);
    cJSON_AddStringToObject(description, key, name);
    fem_status status = outputs_open(&w->job->files, suffix, kind, out, err);
    free(name);
    free(suffix);
    return status;
}

static fem_status write_images(vat_writer *w, const vat_kind *kind, cJSON *description,
                               fem_error *err)
{
    exr_image images[2];
    for (size_t i = 0; i < 2; i++) {
        images[i] = (exr_image){.width = w->width,
                                .height = w->height,
                                .channels = kind->channels,
                                .half = i == 1 && kind->half};
        FEM_TRY(open_part(w, description, i ? kind->second_image : "positions", "exr",
                          FEM_OUTPUT_BINARY, &images[i].out, err));
        exr_write_header(&images[i]);
    }
    size_t texels = w->rows * w->width;
    float(*pixels)[4] = fem_alloc(2 * texels, sizeof *pixels);
    w->bounds = fem_aabb_empty();
    for (size_t f = 0; f < w->job->cache.frame_count; f++) {
        kind->fill(w, f, pixels, pixels + texels);
        for (size_t row = 0; row < 2 * w->rows; row++)
            exr_write_row(&images[row / w->rows], pixels + row * w->width);
    }
    free(pixels);
    FEM_TRY(outputs_finish(&w->job->files, &images[0].out, err));
    return outputs_finish(&w->job->files, &images[1].out, err);
}

void vat_add_mesh(vat_writer *w, size_t index, const export_mesh *mesh, const cached_frame *shape,
                  const uint32_t *texels, size_t first_texel, const char *name)
{
    size_t count = mesh->surface.vertex_count, number, node;
    animation still = {.points = shape->points, .normals = shape->normals};
    gltf_mesh source = {mesh, &still, w->job->table.indices[index],
                        .second_uvs = fem_alloc(count, sizeof(float[2]))};
    for (size_t v = 0; v < count; v++) {
        size_t texel = first_texel + (texels ? texels[v] : v);
        size_t column = texel % w->width, row = texel / w->width;
        source.second_uvs[v][0] = ((float)column + 0.5F) / (float)w->width;
        source.second_uvs[v][1] = ((float)row + 0.5F) / (float)w->height;
    }
    gltf_add_mesh(&w->g, &source, name, &number);
    gltf_set(gltf_add(&w->g, "nodes", name, &node), "mesh", number);
    gltf_push(w->g.scene_nodes, node);
    free(source.second_uvs);
}

static fem_status write_mesh(vat_writer *w, const vat_kind *kind, cJSON *description,
                             fem_error *err)
{
    sink out;
    FEM_TRY(open_part(w, description, "mesh", "glb", FEM_OUTPUT_BINARY, &out, err));
    name_table names = {.style = NAME_TEXT};
    for (size_t i = 0, first = 0; i < w->job->cache.track_count; i++) {
        const char *name = name_claim(&names, w->job->cache.tracks[i].mesh->state->body->name);
        first += kind->add_body(w, i, first, name);
    }
    name_table_free(&names);
    FEM_TRY(gltf_write(&w->g, &out, err));
    return outputs_finish(&w->job->files, &out, err);
}

static void describe(const vat_writer *w, const vat_kind *kind, cJSON *root, sink *out)
{
    cJSON_AddStringToObject(root, "mode", kind->mode);
    gltf_set(root, kind->count_key, w->texel_count);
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
}

static fem_status write_parts(vat_writer *w, const vat_kind *kind, cJSON *description,
                              fem_error *err)
{
    sink shader;
    FEM_TRY(lay_out(w, kind, err));
    FEM_TRY(write_mesh(w, kind, description, err));
    FEM_TRY(write_images(w, kind, description, err));
    FEM_TRY(spool_check(&w->job->cache.spool, err));
    FEM_TRY(open_part(w, description, "shader", "vert", FEM_OUTPUT_TEXT, &shader, err));
    sink_write(&shader, kind->shader, strlen(kind->shader));
    FEM_TRY(outputs_finish(&w->job->files, &shader, err));
    describe(w, kind, description, w->out);
    return outputs_finish(&w->job->files, w->out, err);
}

fem_status vat_write_files(vat_writer *w, const vat_kind *kind, fem_error *err)
{
    w->job->table.reserves_set1 = true;
    fem_status status = gltf_start(&w->g, &w->job->table, err);
    cJSON *description = cJSON_CreateObject();
    if (status == FEM_OK)
        status = write_parts(w, kind, description, err);
    cJSON_Delete(description);
    gltf_free(&w->g);
    return status;
}

fem_status vat_write(job *j, fem_error *err)
{
    sink out;
    vat_writer w = {.job = j, .out = &out};
    bool rigid = false;
    FEM_TRY(outputs_need_folder(&j->files, err));
    FEM_TRY(outputs_open(&j->files, NULL, FEM_OUTPUT_TEXT, &out, err));
    FEM_TRY(cache_record(&j->cache, &j->selection, err));
    if (j->settings.mode == MODE_AUTO || j->settings.mode == MODE_PIECES)
        FEM_TRY(vat_write_rigid(w, &rigid, err));
    return rigid ? FEM_OK : vat_write_soft(w, err);
}
