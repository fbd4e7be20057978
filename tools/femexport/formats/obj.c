/* Wavefront OBJ, with an MTL and textures. A `v` line is a place, so every shard is closed by its
 * indices alone, and each piece is a group. */
#include "formats/obj.h"

#include "formats/formats.h"
#include "names.h"
#include "palette.h"

#define HEADING "# written by femexport\n"

typedef struct {
    palette palette;
    name_book material_names, body_names; /* in the order of the palette and of the subjects */
    size_t places, vertices, uvs;         /* written so far to this file */
} obj_writer;

static void write_material(job *j, const obj_writer *w, size_t m, sink *out)
{
    const palette_material *material = &w->palette.materials.items[m];
    const fem_render_material *look = &material->look;
    /* Ns is the inverse of how Blender turns it into roughness. */
    double gloss = 1 - (double)look->roughness;
    sink_print(out,
               "\nnewmtl %s\nKd %g %g %g\nKs 0.5 0.5 0.5\nNs %g\nd %g\nPr %g\nPm %g\nillum 2\n",
               name_at(&w->material_names, m), look->colour[0], look->colour[1], look->colour[2],
               1000 * gloss * gloss, look->colour[3], look->roughness, look->metallic);
    if (material->image == FEM_NONE)
        return;
    char *suffix = palette_image_suffix(&w->palette, material->image);
    const char *name = j->files.base_name;
    sink_print(out, "map_Kd %s%s%s\n", name[0] == '-' ? "./" : "", name, suffix);
    free(suffix);
}

static fem_status start(obj_writer *w, job *j, fem_error *err)
{
    *w = (obj_writer){
        palette_gather(&j->take), {.style = NAME_WORD}, .body_names = {.style = NAME_WORD}};
    for (size_t m = 0; m < w->palette.materials.count; m++)
        name_claim(&w->material_names, w->palette.materials.items[m].name);
    for (size_t s = 0; s < j->take.subjects.count; s++)
        name_claim(&w->body_names, j->take.subjects.items[s].state->body->name);
    if (j->files.lone)
        return FEM_OK;
    sink out;
    FEM_TRY(bundle_open(&j->files, ".mtl", FEM_OUTPUT_TEXT, &out, err));
    sink_print(&out, HEADING);
    for (size_t m = 0; m < w->palette.materials.count; m++)
        write_material(j, w, m, &out);
    FEM_TRY(bundle_finish(&j->files, &out, err));
    return palette_write_images(&w->palette, &j->files, err);
}

static void stop(obj_writer *w)
{
    palette_free(&w->palette);
    name_book_free(&w->material_names);
    name_book_free(&w->body_names);
}

static void write_header(const job *j, obj_writer *w, sink *out)
{
    w->places = w->vertices = w->uvs = 0;
    sink_print(out, HEADING);
    if (!j->files.lone)
        sink_print(out, "mtllib %s.mtl\n", j->files.base_name);
}

static void write_vertices(job *j, const subject *s, const fem_vec3 *points, float (*normals)[3],
                           sink *out)
{
    for (size_t p = 0; p < s->place_count; p++) {
        sink_print(out, "v ");
        job_print_point(j, out, points[p]);
        sink_print(out, "\n");
    }
    for (size_t v = 0; s->surface.uvs && v < s->surface.vertex_count; v++)
        sink_print(out, "vt %.7g %.7g\n", s->surface.uvs[v][0], s->surface.uvs[v][1]);
    for (size_t v = 0; v < s->surface.vertex_count; v++)
        sink_print(out, "vn %.5f %.5f %.5f\n", normals[v][0], normals[v][1], normals[v][2]);
}

static void write_faces(const job *j, obj_writer *w, size_t index, bool grouped, sink *out)
{
    const subject *s = &j->take.subjects.items[index];
    uint32_t piece = FEM_NONE, look = FEM_NONE;
    for (size_t at = 0; at < s->surface.triangle_count;) {
        subject_face face = subject_next_face(s, &at, j->settings.quads);
        if (grouped && piece != s->pieces[s->vertex_places[face.vertices[0]]]) {
            piece = s->pieces[s->vertex_places[face.vertices[0]]];
            look = FEM_NONE;
            sink_print(out, "g %s_piece%u\n", name_at(&w->body_names, index), piece);
        }
        if (look != face.look) {
            look = face.look;
            sink_print(out, "usemtl %s\n",
                       name_at(&w->material_names, w->palette.look_materials[index][look]));
        }
        sink_print(out, "f");
        for (size_t c = 0; c < face.corner_count; c++) {
            size_t v = face.vertices[c], place = w->places + s->vertex_places[v] + 1;
            if (s->surface.uvs)
                sink_print(out, " %zu/%zu/%zu", place, w->uvs + v + 1, w->vertices + v + 1);
            else
                sink_print(out, " %zu//%zu", place, w->vertices + v + 1);
        }
        sink_print(out, "\n");
    }
    w->places += s->place_count;
    w->vertices += s->surface.vertex_count;
    w->uvs += s->surface.uvs ? s->surface.vertex_count : 0;
}

static fem_status write_frame(job *j, sink *out, void *context, fem_error *err)
{
    (void)err;
    obj_writer *w = context;
    write_header(j, w, out);
    for (size_t i = 0; i < j->take.subjects.count; i++) {
        const subject *s = &j->take.subjects.items[i];
        if (!s->state->present)
            continue;
        sink_print(out, "o %s\n", name_at(&w->body_names, i));
        write_vertices(j, s, s->points, s->normals, out);
        write_faces(j, w, i, true, out);
    }
    return FEM_OK;
}

fem_status obj_write(job *j, fem_error *err)
{
    obj_writer w;
    fem_status status = start(&w, j, err);
    if (status == FEM_OK)
        status = job_write_frames(j, "obj", j->take.single, FEM_OUTPUT_TEXT, write_frame, &w, err);
    stop(&w);
    return status;
}

static fem_status write_base(job *j, obj_writer *w, const reel *r, fem_error *err)
{
    sink out;
    FEM_TRY(bundle_open(&j->files, ".obj", FEM_OUTPUT_TEXT, &out, err));
    write_header(j, w, &out);
    size_t count = j->take.subjects.count;
    sink_print(&out, "o %s\n", count == 1 ? name_at(&w->body_names, 0) : "scene");
    /* All vertices come before any face, so that no importer has cause to number them anew. */
    for (size_t i = 0; i < count; i++) {
        snapshot shot = snapshot_new(&r->tracks[i]);
        reel_read(&r->tracks[i], 0, &shot);
        write_vertices(j, r->tracks[i].subject, shot.points, shot.normals, &out);
        snapshot_free(&shot);
    }
    for (size_t i = 0; i < count; i++)
        write_faces(j, w, i, false, &out);
    return bundle_finish(&j->files, &out, err);
}

fem_status obj_write_base(job *j, const reel *r, fem_error *err)
{
    obj_writer w;
    fem_status status = start(&w, j, err);
    if (status == FEM_OK)
        status = write_base(j, &w, r, err);
    stop(&w);
    return status;
}
