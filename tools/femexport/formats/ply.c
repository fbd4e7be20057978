/* Binary PLY, with positions in double precision. Each face names its body, piece and material. */
#include "formats/formats.h"
#include "palette.h"

static void write_header(const job *j, const palette *p, bool with_uvs, sink *out)
{
    size_t vertices = 0, triangles = 0;
    for (size_t i = 0; i < j->take.subjects.count; i++) {
        const subject *s = &j->take.subjects.items[i];
        vertices += s->state->present ? s->surface.vertex_count : 0;
        triangles += s->state->present ? s->surface.triangle_count : 0;
    }
    sink_print(out, "ply\nformat binary_little_endian 1.0\ncomment written by femexport\n");
    for (size_t i = 0; i < p->images.count && !j->files.lone; i++) {
        char *suffix = palette_image_suffix(p, i);
        sink_print(out, "comment TextureFile %s%s\n", j->files.base_name, suffix);
        free(suffix);
    }
    sink_print(out,
               "element vertex %zu\nproperty double x\nproperty double y\nproperty double z\n"
               "property float nx\nproperty float ny\nproperty float nz\n%s"
               "element face %zu\nproperty list uchar int vertex_indices\n"
               "property int body\nproperty int piece\nproperty int material\nend_header\n",
               vertices, with_uvs ? "property float s\nproperty float t\n" : "", triangles);
}

static void write_vertices(const subject *s, bool with_uvs, sink *out)
{
    static const float no_uv[2];
    for (size_t v = 0; v < s->surface.vertex_count; v++) {
        sink_write(out, s->points[s->vertex_places[v]].at, sizeof(double[3]));
        sink_write(out, s->normals[v], sizeof(float[3]));
        if (with_uvs)
            sink_write(out, s->surface.uvs ? s->surface.uvs[v] : no_uv, sizeof no_uv);
    }
}

static void write_faces(const subject *s, const uint32_t *materials, size_t first, sink *out)
{
    for (size_t t = 0; t < s->surface.triangle_count; t++) {
        const uint32_t *corners = s->surface.triangles[t];
        sink_write(out, &(uint8_t){3}, 1);
        for (int c = 0; c < 3; c++)
            sink_u32(out, first + corners[c]);
        sink_u32(out, s->number);
        sink_u32(out, s->pieces[s->vertex_places[corners[0]]]);
        sink_u32(out, materials[s->surface.triangle_materials[t]]);
    }
}

static fem_status write_frame(job *j, sink *out, void *context, fem_error *err)
{
    (void)err;
    const palette *p = context;
    const subject *subjects = j->take.subjects.items;
    size_t count = j->take.subjects.count;
    bool with_uvs = false;
    for (size_t i = 0; i < count; i++)
        with_uvs |= subjects[i].surface.uvs != NULL;
    write_header(j, p, with_uvs, out);
    for (size_t i = 0; i < count; i++)
        if (subjects[i].state->present)
            write_vertices(&subjects[i], with_uvs, out);
    for (size_t i = 0, first = 0; i < count; i++)
        if (subjects[i].state->present) {
            write_faces(&subjects[i], p->look_materials[i], first, out);
            first += subjects[i].surface.vertex_count;
        }
    return FEM_OK;
}

fem_status ply_write(job *j, fem_error *err)
{
    palette p = palette_gather(&j->take);
    fem_status status = j->files.lone ? FEM_OK : palette_write_images(&p, &j->files, err);
    if (status == FEM_OK)
        status =
            job_write_frames(j, "ply", j->take.single, FEM_OUTPUT_BINARY, write_frame, &p, err);
    palette_free(&p);
    return status;
}
