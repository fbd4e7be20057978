/* Binary PLY, with positions in double precision. Each face names its body, piece and material. */
#include "formats/formats.h"

#include "import/image.h"

static void write_header(const job *j, bool with_uvs, bool with_colours, sink *out)
{
    size_t vertices = 0, triangles = 0;
    for (size_t i = 0; i < j->selection.meshes.count; i++) {
        const export_mesh *mesh = job_mesh(j, i);
        vertices += mesh->present ? mesh->surface.vertex_count : 0;
        triangles += mesh->present ? mesh->surface.triangle_count : 0;
    }
    sink_print(out, "ply\nformat binary_little_endian 1.0\ncomment written by femexport\n");
    for (size_t i = 0; i < j->table.images.count && !j->files.is_stream; i++) {
        char *suffix = texture_suffix(&j->table, i);
        sink_print(out, "comment TextureFile %s%s\n", j->files.base_name, suffix);
        free(suffix);
    }
    sink_print(out,
               "element vertex %zu\nproperty double x\nproperty double y\nproperty double z\n"
               "property float nx\nproperty float ny\nproperty float nz\n%s%s"
               "element face %zu\nproperty list uchar int vertex_indices\n"
               "property int body\nproperty int piece\nproperty int material\nend_header\n",
               vertices, with_uvs ? "property float s\nproperty float t\n" : "",
               with_colours ? "property uchar red\nproperty uchar green\nproperty uchar "
                              "blue\nproperty uchar alpha\n"
                            : "",
               triangles);
}

static void write_vertices(const export_mesh *mesh, bool with_uvs, bool with_colours, sink *out)
{
    static const float no_uv[2];
    for (size_t v = 0; v < mesh->surface.vertex_count; v++) {
        sink_write(out, mesh->points[mesh->vertex_points[v]].at, sizeof(double[3]));
        sink_write(out, mesh->normals[v], sizeof(float[3]));
        if (with_uvs)
            sink_write(out, mesh->surface.uvs ? mesh->surface.uvs[v] : no_uv, sizeof no_uv);
        for (int i = 0; i < 4 && with_colours; i++) {
            float value = mesh->surface.colours ? mesh->surface.colours[v][i] : 1;
            sink_write(out, &(uint8_t){fem_byte_of(i < 3 ? fem_srgb_from_linear(value) : value)},
                       1);
        }
    }
}

static void write_faces(const export_mesh *mesh, const uint32_t *materials, size_t first, sink *out)
{
    for (size_t t = 0; t < mesh->surface.triangle_count; t++) {
        const uint32_t *corners = mesh->surface.triangles[t];
        sink_write(out, &(uint8_t){3}, 1);
        for (int c = 0; c < 3; c++)
            sink_u32(out, first + corners[c]);
        sink_u32(out, mesh->number);
        sink_u32(out, mesh->pieces[mesh->vertex_points[corners[0]]]);
        sink_u32(out, materials[mesh->surface.triangle_materials[t]]);
    }
}

static fem_status write_frame(job *j, sink *out, void *context, fem_error *err)
{
    (void)err;
    (void)context;
    size_t count = j->selection.meshes.count;
    bool with_uvs = false, with_colours = false;
    for (size_t i = 0; i < count; i++) {
        with_uvs |= job_mesh(j, i)->surface.uvs != NULL;
        with_colours |= job_mesh(j, i)->surface.colours != NULL;
    }
    write_header(j, with_uvs, with_colours, out);
    for (size_t i = 0; i < count; i++)
        if (job_mesh(j, i)->present)
            write_vertices(job_mesh(j, i), with_uvs, with_colours, out);
    for (size_t i = 0, first = 0; i < count; i++)
        if (job_mesh(j, i)->present) {
            write_faces(job_mesh(j, i), j->table.indices[i], first, out);
            first += job_mesh(j, i)->surface.vertex_count;
        }
    return FEM_OK;
}

fem_status ply_write(job *j, fem_error *err)
{
    for (size_t m = 0; m < j->table.materials.count; m++)
        if (j->table.materials.items[m].pbr.textures[FEM_COLOUR_MAP].bytes)
            table_image(&j->table, &j->table.materials.items[m].pbr.textures[FEM_COLOUR_MAP]);
    if (!j->files.is_stream)
        FEM_TRY(write_textures(&j->table, &j->files, err));
    return job_write_frames(j, "ply", j->selection.single, FEM_OUTPUT_BINARY, write_frame, NULL,
                            err);
}
