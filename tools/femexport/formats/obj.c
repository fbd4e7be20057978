/* Wavefront OBJ, with an MTL and textures. A `v` line is a welded point, so every shard is closed
 * by its indices alone. Each piece is a group. */
#include "formats/formats.h"

#include "formats/mtl.h"

#define HEADING "# written by femexport\n"

typedef struct {
    name_table material_names, body_names; /* in table and mesh order */
    size_t points_written, vertices, uvs;  /* written so far to this file */
} obj_writer;

static fem_status start(obj_writer *w, job *j, fem_error *err)
{
    *w = (obj_writer){.material_names.style = NAME_WORD, .body_names.style = NAME_WORD};
    for (size_t m = 0; m < j->table.materials.count; m++)
        name_claim(&w->material_names, j->table.materials.items[m].pbr.name);
    for (size_t s = 0; s < j->selection.meshes.count; s++)
        name_claim(&w->body_names, j->selection.meshes.items[s].state->body->name);
    return j->files.is_stream ? FEM_OK : mtl_write(j, &w->material_names, err);
}

static void stop(obj_writer *w)
{
    name_table_free(&w->material_names);
    name_table_free(&w->body_names);
}

static void write_header(const job *j, obj_writer *w, sink *out)
{
    w->points_written = w->vertices = w->uvs = 0;
    sink_print(out, HEADING);
    if (!j->files.is_stream)
        sink_print(out, "mtllib %s.mtl\n", j->files.base_name);
}

static void write_vertices(job *j, const export_mesh *mesh, const fem_vec3 *points,
                           float (*normals)[3], sink *out)
{
    for (size_t p = 0; p < mesh->point_count; p++) {
        sink_print(out, "v ");
        job_print_point(j, out, points[p]);
        for (int i = 0; i < 3 && mesh->surface.colours; i++)
            sink_print(out, " %.4f",
                       fem_srgb_from_linear(
                           fem_clamp(mesh->surface.colours[mesh->point_vertices[p]][i], 0, 1)));
        sink_print(out, "\n");
    }
    for (size_t v = 0; mesh->surface.uvs && v < mesh->surface.vertex_count; v++)
        sink_print(out, "vt %.7g %.7g\n", mesh->surface.uvs[v][0], mesh->surface.uvs[v][1]);
    for (size_t v = 0; v < mesh->surface.vertex_count; v++)
        sink_print(out, "vn %.5f %.5f %.5f\n", normals[v][0], normals[v][1], normals[v][2]);
}

static void write_faces(const job *j, obj_writer *w, const export_mesh *mesh, size_t index,
                        bool grouped, sink *out)
{
    const fem_surface *surface = &mesh->surface;
    name_table parts = {.style = NAME_WORD};
    for (size_t i = 0;
         surface->triangle_parts && surface->part_count > 1 && i < surface->part_count; i++)
        name_claim(&parts, surface->part_names[i]);
    uint32_t piece = FEM_NONE, part = FEM_NONE, slot = FEM_NONE;
    for (size_t at = 0; at < surface->triangle_count;) {
        uint32_t own =
            parts.taken.count ? surface->triangle_parts[mesh->triangle_order[at]] : FEM_NONE;
        export_face face = next_export_face(mesh, &at, j->settings.quads);
        if (grouped &&
            (piece != mesh->pieces[mesh->vertex_points[face.vertices[0]]] || part != own)) {
            piece = mesh->pieces[mesh->vertex_points[face.vertices[0]]];
            part = own;
            slot = FEM_NONE;
            sink_print(out, "g %s_piece%u%s%s\n", name_at(&w->body_names, index), piece,
                       part == FEM_NONE ? "" : " ", part == FEM_NONE ? "" : name_at(&parts, part));
        }
        if (slot != face.slot) {
            slot = face.slot;
            sink_print(out, "usemtl %s\n",
                       name_at(&w->material_names, j->table.indices[index][slot]));
        }
        sink_print(out, "f");
        for (size_t c = 0; c < face.corner_count; c++) {
            size_t v = face.vertices[c], point = w->points_written + mesh->vertex_points[v] + 1;
            if (mesh->surface.uvs)
                sink_print(out, " %zu/%zu/%zu", point, w->uvs + v + 1, w->vertices + v + 1);
            else
                sink_print(out, " %zu//%zu", point, w->vertices + v + 1);
        }
        sink_print(out, "\n");
    }
    name_table_free(&parts);
    w->points_written += mesh->point_count;
    w->vertices += mesh->surface.vertex_count;
    w->uvs += mesh->surface.uvs ? mesh->surface.vertex_count : 0;
}

static fem_status write_frame(job *j, sink *out, void *context, fem_error *err)
{
    (void)err;
    obj_writer *w = context;
    write_header(j, w, out);
    for (size_t i = 0; i < j->selection.meshes.count; i++) {
        const export_mesh *mesh = job_mesh(j, i);
        if (!mesh->present)
            continue;
        sink_print(out, "o %s\n", name_at(&w->body_names, i));
        write_vertices(j, mesh, mesh->points, mesh->normals, out);
        write_faces(j, w, mesh, i, true, out);
    }
    return FEM_OK;
}

fem_status obj_write(job *j, fem_error *err)
{
    obj_writer w;
    fem_status status = start(&w, j, err);
    if (status == FEM_OK)
        status =
            job_write_frames(j, "obj", j->selection.single, FEM_OUTPUT_TEXT, write_frame, &w, err);
    stop(&w);
    return status;
}

static fem_status write_base(job *j, const collapsing_track *tracks, obj_writer *w, fem_error *err)
{
    sink out;
    FEM_TRY(outputs_open(&j->files, ".obj", FEM_OUTPUT_TEXT, &out, err));
    write_header(j, w, &out);
    size_t count = j->selection.meshes.count;
    sink_print(&out, "o %s\n", count == 1 ? name_at(&w->body_names, 0) : "scene");
    /* All vertices come before any face, so that no importer has cause to number them anew. */
    for (size_t i = 0; i < count; i++) {
        cached_frame cached = cache_load(&tracks[i].track, 0);
        write_vertices(j, tracks[i].track.mesh, cached.points, cached.normals, &out);
        cached_frame_free(&cached);
    }
    for (size_t i = 0; i < count; i++)
        write_faces(j, w, tracks[i].track.mesh, i, false, &out);
    return outputs_finish(&j->files, &out, err);
}

fem_status obj_write_base(job *j, const collapsing_track *tracks, fem_error *err)
{
    obj_writer w;
    fem_status status = start(&w, j, err);
    if (status == FEM_OK)
        status = write_base(j, tracks, &w, err);
    stop(&w);
    return status;
}
