/* Text USD: a mesh for each body, with sampled points or, for a rigid one, a sampled pose. A time
 * code is an exported frame. */
#include "formats/formats.h"
#include "formats/usd_materials.h"

#include "base/rotation.h"
#include "base/unicode.h"

#include <string.h>

typedef struct {
    job *job;
    sink out;
    name_table material_names, body_names;
} usd_writer;

static void write_string(sink *out, const char *text)
{
    char *printable = fem_printable(text);
    sink_print(out, "\"");
    for (const char *c = printable; *c; c++)
        sink_print(out, "%s%c", strchr("\"\\", *c) ? "\\" : "", *c);
    sink_print(out, "\"");
    free(printable);
}

typedef enum { CORNER_COUNTS, CORNER_POINTS, CORNER_VERTICES } corner_list;

static void write_corners(usd_writer *w, const export_mesh *mesh, const char *declaration,
                          corner_list list)
{
    const char *comma = "";
    sink_print(&w->out, "  int[] %s = [", declaration);
    for (size_t at = 0; at < mesh->surface.triangle_count;) {
        export_face face = next_export_face(mesh, &at, w->job->settings.quads);
        for (size_t c = 0; c < (list == CORNER_COUNTS ? 1 : face.corner_count); c++, comma = ", ")
            sink_print(&w->out, "%s%zu", comma,
                       list == CORNER_COUNTS   ? face.corner_count
                       : list == CORNER_POINTS ? mesh->vertex_points[face.vertices[c]]
                                               : face.vertices[c]);
    }
    sink_print(&w->out, "]\n");
}

static void write_topology(usd_writer *w, const export_mesh *mesh)
{
    sink_print(&w->out, "  uniform token subdivisionScheme = \"none\"\n");
    if (mesh->render_mesh.shell_skinning && !mesh->render_mesh.walled)
        sink_print(&w->out, "  uniform bool doubleSided = 1\n");
    write_corners(w, mesh, "faceVertexCounts", CORNER_COUNTS);
    write_corners(w, mesh, "faceVertexIndices", CORNER_POINTS);
    write_corners(w, mesh, "primvars:normals:indices", CORNER_VERTICES);
    if (!mesh->surface.uvs)
        return;
    write_corners(w, mesh, "primvars:st:indices", CORNER_VERTICES);
    sink_print(&w->out, "  texCoord2f[] primvars:st = [");
    for (size_t v = 0; v < mesh->surface.vertex_count; v++)
        sink_print(&w->out, "%s(%.7g, %.7g)", v ? ", " : "", mesh->surface.uvs[v][0],
                   mesh->surface.uvs[v][1]);
    sink_print(&w->out, "] (interpolation = \"faceVarying\")\n");
}

static void write_bindings(usd_writer *w, const export_mesh *mesh, const uint32_t *materials)
{
    size_t used = 0;
    for (size_t slot = 0; slot < mesh->surface.material_count; slot++)
        used += materials[slot] != FEM_NONE;
    sink_print(&w->out, "  rel material:binding = </scene/materials/%s>\n",
               name_at(&w->material_names, materials[mesh->surface.triangle_materials[0]]));
    if (used == 1)
        return;
    sink_print(&w->out, "  uniform token subsetFamily:materialBind:familyType = \"partition\"\n");
    for (size_t slot = 0; slot < mesh->surface.material_count; slot++) {
        if (materials[slot] == FEM_NONE)
            continue;
        sink_print(&w->out,
                   "  def GeomSubset \"faces%zu\" (prepend apiSchemas = [\"MaterialBindingAPI\"]) "
                   "{\n    uniform token elementType = \"face\"\n"
                   "    uniform token familyName = \"materialBind\"\n"
                   "    rel material:binding = </scene/materials/%s>\n    int[] indices = [",
                   slot, name_at(&w->material_names, materials[slot]));
        for (size_t at = 0, face = 0, listed = 0; at < mesh->surface.triangle_count; face++)
            if (next_export_face(mesh, &at, w->job->settings.quads).slot == slot)
                sink_print(&w->out, "%s%zu", listed++ ? ", " : "", face);
        sink_print(&w->out, "]\n  }\n");
    }
}

typedef void value_writer(usd_writer *w, const cache_track *track, const cached_frame *cached);

static void write_points(usd_writer *w, const cache_track *track, const cached_frame *cached)
{
    for (size_t p = 0; p < track->mesh->point_count; p++) {
        float point[3];
        job_round_point(w->job, point, cached->points[p], track->rounding);
        sink_print(&w->out, "%s(%.9g, %.9g, %.9g)", p ? ", " : "[", point[0], point[1], point[2]);
    }
    sink_print(&w->out, "]");
}

static void write_normals(usd_writer *w, const cache_track *track, const cached_frame *cached)
{
    for (size_t v = 0; v < track->mesh->surface.vertex_count; v++)
        sink_print(&w->out, "%s(%.4f, %.4f, %.4f)", v ? ", " : "[", cached->normals[v][0],
                   cached->normals[v][1], cached->normals[v][2]);
    sink_print(&w->out, "]");
}

static void write_extent(usd_writer *w, const cache_track *track, const cached_frame *cached)
{
    fem_aabb box = fem_aabb_of(cached->points, track->mesh->point_count);
    sink_print(&w->out, "[(%.9g, %.9g, %.9g), (%.9g, %.9g, %.9g)]", (float)box.low.x,
               (float)box.low.y, (float)box.low.z, (float)box.high.x, (float)box.high.y,
               (float)box.high.z);
}

static void write_translation(usd_writer *w, const cache_track *track, const cached_frame *cached)
{
    (void)track;
    fem_vec3 t = cached->translation;
    sink_print(&w->out, "(%.17g, %.17g, %.17g)", t.x, t.y, t.z);
}

static void write_orientation(usd_writer *w, const cache_track *track, const cached_frame *cached)
{
    (void)track;
    double q[4];
    fem_rotation_to_quaternion(q, cached->rotation);
    sink_print(&w->out, "(%.17g, %.17g, %.17g, %.17g)", q[3], q[0], q[1], q[2]);
}

static void write_visibility(usd_writer *w, const cache_track *track, const cached_frame *cached)
{
    (void)track;
    sink_print(&w->out, cached->present ? "\"inherited\"" : "\"invisible\"");
}

/* The default value is `still`, for readers that ask for no time; `samples` is false if that is
 * all there is. */
static void write_attribute(usd_writer *w, const cache_track *track, const char *declaration,
                            value_writer *write, const cached_frame *still, bool samples)
{
    sink_print(&w->out, "  %s = ", declaration);
    write(w, track, still);
    sink_print(&w->out, write == write_normals ? " (interpolation = \"faceVarying\")\n" : "\n");
    if (!samples || track->frame_count == 1)
        return;
    cached_frame cached = cache_load(track, 0);
    sink_print(&w->out, "  %s.timeSamples = {\n", declaration);
    for (size_t f = 0; f < track->frame_count && !w->out.failure; f++) {
        bool pose_only = track->mesh->rigid || write == write_visibility;
        (pose_only ? cache_read_pose : cache_read)(track, f, &cached);
        sink_print(&w->out, "    %zu: ", f);
        write(w, track, &cached);
        sink_print(&w->out, ",\n");
    }
    sink_print(&w->out, "  }\n");
    cached_frame_free(&cached);
}

static void write_body(usd_writer *w, const cache_track *track, const uint32_t *materials)
{
    const export_mesh *mesh = track->mesh;
    sink_print(&w->out,
               "\ndef Mesh \"%s\" (\n  prepend apiSchemas = [\"MaterialBindingAPI\"]\n"
               "  customData = { string name = ",
               name_claim(&w->body_names, mesh->state->body->name));
    write_string(&w->out, mesh->state->body->name);
    sink_print(&w->out, " }\n) {\n");
    write_topology(w, mesh);

    cached_frame first = cache_load(track, 0);
    cached_frame shape =
        mesh->rigid ? (cached_frame){.points = mesh->rest, .normals = mesh->surface.normals}
                    : first;
    write_attribute(w, track, "point3f[] points", write_points, &shape, !mesh->rigid);
    write_attribute(w, track, "normal3f[] primvars:normals", write_normals, &shape, !mesh->rigid);
    write_attribute(w, track, "float3[] extent", write_extent, &shape, !mesh->rigid);
    if (mesh->rigid) {
        write_attribute(w, track, "double3 xformOp:translate", write_translation, &first, true);
        write_attribute(w, track, "quatd xformOp:orient", write_orientation, &first, true);
        sink_print(
            &w->out,
            "  uniform token[] xformOpOrder = [\"xformOp:translate\", \"xformOp:orient\"]\n");
    }
    if (track->ever_absent)
        write_attribute(w, track, "token visibility", write_visibility, &first, true);
    cached_frame_free(&first);
    write_bindings(w, mesh, materials);
    sink_print(&w->out, "}\n");
}

static fem_status write_stage(usd_writer *w, fem_error *err)
{
    job *j = w->job;
    FEM_TRY(outputs_open(&j->files, NULL, FEM_OUTPUT_TEXT, &w->out, err));
    FEM_TRY(usd_write_textures(j, err));
    FEM_TRY(cache_record(&j->cache, &j->selection, err));
    sink_print(&w->out,
               "#usda 1.0\n(\n  defaultPrim = \"scene\"\n  metersPerUnit = 1\n  upAxis = \"Y\"\n"
               "  startTimeCode = 0\n  endTimeCode = %zu\n  framesPerSecond = %.12g\n"
               "  timeCodesPerSecond = %.12g\n)\n\ndef Xform \"scene\" {\n\ndef Scope \"%s\" {\n",
               j->cache.frame_count - 1, j->selection.fps, j->selection.fps,
               name_claim(&w->body_names, "materials"));
    usd_write_materials(j, &w->out, &w->material_names);
    sink_print(&w->out, "}\n");
    for (size_t i = 0; i < j->selection.meshes.count; i++)
        if (j->cache.tracks[i].ever_present)
            write_body(w, &j->cache.tracks[i], j->table.indices[i]);
    sink_print(&w->out, "}\n");
    FEM_TRY(spool_check(&j->cache.spool, err));
    return outputs_finish(&j->files, &w->out, err);
}

fem_status usd_write(job *j, fem_error *err)
{
    usd_writer w = {
        .job = j, .material_names.style = NAME_IDENTIFIER, .body_names.style = NAME_IDENTIFIER};
    fem_status status = write_stage(&w, err);
    name_table_free(&w.material_names);
    name_table_free(&w.body_names);
    return status;
}
