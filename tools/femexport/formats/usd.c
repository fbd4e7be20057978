/* Text USD: a mesh for each body, with sampled points or, for a rigid one, a sampled pose. A time
 * code is an exported frame. */
#include "formats/formats.h"
#include "names.h"
#include "palette.h"
#include "reel.h"

#include "base/rotation.h"
#include "base/unicode.h"

#include <string.h>

typedef struct {
    job *job;
    sink out;
    reel reel;
    palette palette;
    name_book material_names, body_names;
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

/* A path that holds '@' goes between three of them, and there only a run of three is escaped. */
static void write_texture_path(usd_writer *w, size_t image)
{
    const char *name = w->job->files.base_name, *fence = strchr(name, '@') ? "@@@" : "@";
    sink_print(&w->out, "%s./", fence);
    for (const char *run; (run = strstr(name, "@@@")); name = run + 3)
        sink_print(&w->out, "%.*s\\@@@", (int)(run - name), name);
    char *suffix = palette_image_suffix(&w->palette, image);
    sink_print(&w->out, "%s%s%s", name, suffix, fence);
    free(suffix);
}

static void write_texture(usd_writer *w, const palette_material *material, const char *name)
{
    const float *colour = material->look.colour;
    sink_print(
        &w->out,
        "    def Shader \"uv\" {\n      uniform token info:id = \"UsdPrimvarReader_float2\"\n"
        "      string inputs:varname = \"st\"\n      float2 outputs:result\n    }\n"
        "    def Shader \"texture\" {\n      uniform token info:id = \"UsdUVTexture\"\n"
        "      asset inputs:file = ");
    write_texture_path(w, material->image);
    sink_print(&w->out,
               "\n      float2 inputs:st.connect = </scene/materials/%s/uv.outputs:result>\n"
               "      float4 inputs:scale = (%g, %g, %g, 1)\n"
               "      token inputs:sourceColorSpace = \"sRGB\"\n"
               "      token inputs:wrapS = \"repeat\"\n      token inputs:wrapT = \"repeat\"\n"
               "      float3 outputs:rgb\n    }\n",
               name, colour[0], colour[1], colour[2]);
}

static void write_material(usd_writer *w, const palette_material *material)
{
    const char *name = name_claim(&w->material_names, material->name);
    const fem_render_material *look = &material->look;
    bool textured = material->image != FEM_NONE && !w->job->files.lone;
    sink_print(&w->out,
               "  def Material \"%s\" {\n"
               "    token outputs:surface.connect = </scene/materials/%s/surface.outputs:surface>\n"
               "    def Shader \"surface\" {\n      uniform token info:id = \"UsdPreviewSurface\"\n"
               "      color3f inputs:diffuseColor = (%g, %g, %g)\n",
               name, name, look->colour[0], look->colour[1], look->colour[2]);
    if (textured)
        sink_print(&w->out,
                   "      color3f inputs:diffuseColor.connect = "
                   "</scene/materials/%s/texture.outputs:rgb>\n",
                   name);
    sink_print(&w->out,
               "      float inputs:opacity = %g\n      float inputs:metallic = %g\n"
               "      float inputs:roughness = %g\n      token outputs:surface\n    }\n",
               look->colour[3], look->metallic, look->roughness);
    if (textured)
        write_texture(w, material, name);
    sink_print(&w->out, "  }\n");
}

typedef enum { CORNER_COUNTS, CORNER_PLACES, CORNER_VERTICES } corner_list;

static void write_corners(usd_writer *w, const subject *s, const char *declaration,
                          corner_list list)
{
    const char *comma = "";
    sink_print(&w->out, "  int[] %s = [", declaration);
    for (size_t at = 0; at < s->surface.triangle_count;) {
        subject_face face = subject_next_face(s, &at, w->job->settings.quads);
        for (size_t c = 0; c < (list == CORNER_COUNTS ? 1 : face.corner_count); c++, comma = ", ")
            sink_print(&w->out, "%s%zu", comma,
                       list == CORNER_COUNTS   ? face.corner_count
                       : list == CORNER_PLACES ? s->vertex_places[face.vertices[c]]
                                               : face.vertices[c]);
    }
    sink_print(&w->out, "]\n");
}

static void write_topology(usd_writer *w, const subject *s)
{
    sink_print(&w->out, "  uniform token subdivisionScheme = \"none\"\n");
    if (s->render_mesh.shell_skinning && !s->render_mesh.walled)
        sink_print(&w->out, "  uniform bool doubleSided = 1\n");
    write_corners(w, s, "faceVertexCounts", CORNER_COUNTS);
    write_corners(w, s, "faceVertexIndices", CORNER_PLACES);
    write_corners(w, s, "primvars:normals:indices", CORNER_VERTICES);
    if (!s->surface.uvs)
        return;
    write_corners(w, s, "primvars:st:indices", CORNER_VERTICES);
    sink_print(&w->out, "  texCoord2f[] primvars:st = [");
    for (size_t v = 0; v < s->surface.vertex_count; v++)
        sink_print(&w->out, "%s(%.7g, %.7g)", v ? ", " : "", s->surface.uvs[v][0],
                   s->surface.uvs[v][1]);
    sink_print(&w->out, "] (interpolation = \"faceVarying\")\n");
}

static void write_bindings(usd_writer *w, const subject *s, const uint32_t *materials)
{
    size_t used = 0;
    for (size_t look = 0; look < s->surface.material_count; look++)
        used += materials[look] != FEM_NONE;
    sink_print(&w->out, "  rel material:binding = </scene/materials/%s>\n",
               name_at(&w->material_names, materials[s->surface.triangle_materials[0]]));
    if (used == 1)
        return;
    sink_print(&w->out, "  uniform token subsetFamily:materialBind:familyType = \"partition\"\n");
    for (size_t look = 0; look < s->surface.material_count; look++) {
        if (materials[look] == FEM_NONE)
            continue;
        sink_print(&w->out,
                   "  def GeomSubset \"faces%zu\" (prepend apiSchemas = [\"MaterialBindingAPI\"]) "
                   "{\n    uniform token elementType = \"face\"\n"
                   "    uniform token familyName = \"materialBind\"\n"
                   "    rel material:binding = </scene/materials/%s>\n    int[] indices = [",
                   look, name_at(&w->material_names, materials[look]));
        for (size_t at = 0, face = 0, listed = 0; at < s->surface.triangle_count; face++)
            if (subject_next_face(s, &at, w->job->settings.quads).look == look)
                sink_print(&w->out, "%s%zu", listed++ ? ", " : "", face);
        sink_print(&w->out, "]\n  }\n");
    }
}

typedef void value_writer(usd_writer *w, const reel_track *track, const snapshot *shot);

static void write_points(usd_writer *w, const reel_track *track, const snapshot *shot)
{
    for (size_t p = 0; p < track->subject->place_count; p++) {
        float point[3];
        job_round_point(w->job, point, shot->points[p], track->rounding);
        sink_print(&w->out, "%s(%.9g, %.9g, %.9g)", p ? ", " : "[", point[0], point[1], point[2]);
    }
    sink_print(&w->out, "]");
}

static void write_normals(usd_writer *w, const reel_track *track, const snapshot *shot)
{
    for (size_t v = 0; v < track->subject->surface.vertex_count; v++)
        sink_print(&w->out, "%s(%.4f, %.4f, %.4f)", v ? ", " : "[", shot->normals[v][0],
                   shot->normals[v][1], shot->normals[v][2]);
    sink_print(&w->out, "]");
}

static void write_extent(usd_writer *w, const reel_track *track, const snapshot *shot)
{
    fem_aabb box = fem_aabb_of(shot->points, track->subject->place_count);
    sink_print(&w->out, "[(%.9g, %.9g, %.9g), (%.9g, %.9g, %.9g)]", (float)box.low.x,
               (float)box.low.y, (float)box.low.z, (float)box.high.x, (float)box.high.y,
               (float)box.high.z);
}

static void write_translation(usd_writer *w, const reel_track *track, const snapshot *shot)
{
    (void)track;
    fem_vec3 t = shot->translation;
    sink_print(&w->out, "(%.17g, %.17g, %.17g)", t.x, t.y, t.z);
}

static void write_orientation(usd_writer *w, const reel_track *track, const snapshot *shot)
{
    (void)track;
    double q[4];
    fem_rotation_to_quaternion(q, shot->rotation);
    sink_print(&w->out, "(%.17g, %.17g, %.17g, %.17g)", q[3], q[0], q[1], q[2]);
}

static void write_visibility(usd_writer *w, const reel_track *track, const snapshot *shot)
{
    (void)track;
    sink_print(&w->out, shot->present ? "\"inherited\"" : "\"invisible\"");
}

/* The default value is `still`, for readers that ask for no time; `samples` is false if that is
 * all there is. */
static void write_attribute(usd_writer *w, const reel_track *track, const char *declaration,
                            value_writer *write, const snapshot *still, bool samples)
{
    sink_print(&w->out, "  %s = ", declaration);
    write(w, track, still);
    sink_print(&w->out, write == write_normals ? " (interpolation = \"faceVarying\")\n" : "\n");
    if (!samples || track->frame_count == 1)
        return;
    snapshot shot = snapshot_new(track);
    sink_print(&w->out, "  %s.timeSamples = {\n", declaration);
    for (size_t f = 0; f < track->frame_count && !w->out.failure; f++) {
        bool pose_only = track->subject->rigid || write == write_visibility;
        (pose_only ? reel_read_pose : reel_read)(track, f, &shot);
        sink_print(&w->out, "    %zu: ", f);
        write(w, track, &shot);
        sink_print(&w->out, ",\n");
    }
    sink_print(&w->out, "  }\n");
    snapshot_free(&shot);
}

static void write_body(usd_writer *w, const reel_track *track, const uint32_t *materials)
{
    const subject *s = track->subject;
    sink_print(&w->out,
               "\ndef Mesh \"%s\" (\n  prepend apiSchemas = [\"MaterialBindingAPI\"]\n"
               "  customData = { string name = ",
               name_claim(&w->body_names, s->state->body->name));
    write_string(&w->out, s->state->body->name);
    sink_print(&w->out, " }\n) {\n");
    write_topology(w, s);

    snapshot first = snapshot_new(track);
    reel_read(track, 0, &first);
    snapshot shape =
        s->rigid ? (snapshot){.points = s->rest, .normals = s->surface.normals} : first;
    write_attribute(w, track, "point3f[] points", write_points, &shape, !s->rigid);
    write_attribute(w, track, "normal3f[] primvars:normals", write_normals, &shape, !s->rigid);
    write_attribute(w, track, "float3[] extent", write_extent, &shape, !s->rigid);
    if (s->rigid) {
        write_attribute(w, track, "double3 xformOp:translate", write_translation, &first, true);
        write_attribute(w, track, "quatd xformOp:orient", write_orientation, &first, true);
        sink_print(
            &w->out,
            "  uniform token[] xformOpOrder = [\"xformOp:translate\", \"xformOp:orient\"]\n");
    }
    if (track->ever_absent)
        write_attribute(w, track, "token visibility", write_visibility, &first, true);
    snapshot_free(&first);
    write_bindings(w, s, materials);
    sink_print(&w->out, "}\n");
}

static fem_status write_stage(usd_writer *w, fem_error *err)
{
    job *j = w->job;
    FEM_TRY(bundle_open(&j->files, NULL, FEM_OUTPUT_TEXT, &w->out, err));
    if (!j->files.lone)
        FEM_TRY(palette_write_images(&w->palette, &j->files, err));
    FEM_TRY(reel_record(&w->reel, &j->take, err));
    sink_print(&w->out,
               "#usda 1.0\n(\n  defaultPrim = \"scene\"\n  metersPerUnit = 1\n  upAxis = \"Y\"\n"
               "  startTimeCode = 0\n  endTimeCode = %zu\n  framesPerSecond = %.12g\n"
               "  timeCodesPerSecond = %.12g\n)\n\ndef Xform \"scene\" {\n\ndef Scope \"%s\" {\n",
               w->reel.frame_count - 1, j->take.fps, j->take.fps,
               name_claim(&w->body_names, "materials"));
    for (size_t m = 0; m < w->palette.materials.count; m++)
        write_material(w, &w->palette.materials.items[m]);
    sink_print(&w->out, "}\n");
    for (size_t i = 0; i < j->take.subjects.count; i++)
        if (w->reel.tracks[i].ever_present)
            write_body(w, &w->reel.tracks[i], w->palette.look_materials[i]);
    sink_print(&w->out, "}\n");
    FEM_TRY(spool_check(&w->reel.spool, err));
    return bundle_finish(&j->files, &w->out, err);
}

fem_status usd_write(job *j, fem_error *err)
{
    usd_writer w = {.job = j,
                    .palette = palette_gather(&j->take),
                    .material_names.style = NAME_IDENTIFIER,
                    .body_names.style = NAME_IDENTIFIER};
    fem_status status = write_stage(&w, err);
    reel_close(&w.reel);
    palette_free(&w.palette);
    name_book_free(&w.material_names);
    name_book_free(&w.body_names);
    return status;
}
