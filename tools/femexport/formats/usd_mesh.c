#include "formats/usd_mesh.h"

#include "fit/transform.h"
#include "formats/usd_materials.h"
#include "parts.h"

#include <string.h>

enum { NORMAL_DECIMALS = 4 };

double usd_write_number(sink *out, double value, int decimals)
{
    char text[96];
    int size = decimals == USD_FLOAT ? snprintf(text, sizeof text, "%.9g", (float)value)
                                     : snprintf(text, sizeof text, "%.*f", decimals, value);
    size = FEM_MIN(size, (int)sizeof text - 1);
    while (decimals > 0 && text[size - 1] == '0')
        size--;
    size -= text[size - 1] == '.';
    text[size] = '\0';
    const char *number = strcmp(text, "-0") == 0 ? "0" : text;
    sink_write(out, number, strlen(number));
    return decimals == USD_FLOAT ? (float)value : strtod(number, NULL);
}

void usd_write_tuple(sink *out, double *values, size_t count, int decimals)
{
    for (size_t i = 0; i < count; i++) {
        sink_write(out, i ? "," : "(", 1);
        values[i] = usd_write_number(out, values[i], decimals);
    }
    sink_write(out, ")", 1);
}

static void write_rows(sink *out, const export_mesh *mesh, const usd_primvar *primvar)
{
    for (size_t v = 0; v < mesh->surface.vertex_count; v++) {
        double values[3] = {0};
        for (size_t i = 0; i < primvar->width; i++)
            values[i] = primvar->rows[v * primvar->stride + i];
        sink_write(out, v ? "," : "[", 1);
        if (primvar->width == 1)
            usd_write_number(out, values[0], primvar->decimals);
        else
            usd_write_tuple(out, values, primvar->width, primvar->decimals);
    }
    sink_write(out, "]", 1);
}

static usd_primvar normals_primvar(float (*normals)[3])
{
    return (usd_primvar){"normal3f", "normals", *normals, 3, 3, NORMAL_DECIMALS};
}

/* Where each point has one vertex, primvars need no indices. */
static bool vertices_are_points(const export_mesh *mesh)
{
    for (size_t v = 0; v < mesh->surface.vertex_count; v++)
        if (mesh->vertex_points[v] != v)
            return false;
    return true;
}

typedef enum { CORNER_COUNTS, CORNER_POINTS, CORNER_VERTICES } corner_list;

static void write_corners(sink *out, const export_mesh *mesh, bool quads, corner_list list)
{
    const char *comma = "[";
    for (size_t at = 0; at < mesh->surface.triangle_count;) {
        export_face face = next_export_face(mesh, &at, quads);
        for (size_t c = 0; c < (list == CORNER_COUNTS ? 1 : face.corner_count); c++, comma = ",")
            sink_print(out, "%s%zu", comma,
                       list == CORNER_COUNTS   ? face.corner_count
                       : list == CORNER_POINTS ? mesh->vertex_points[face.vertices[c]]
                                               : face.vertices[c]);
    }
    sink_print(out, "]\n");
}

void usd_write_primvar(sink *out, const export_mesh *mesh, bool quads, const usd_primvar *primvar)
{
    bool indexed = !vertices_are_points(mesh);
    sink_print(out, "  %s[] primvars:%s = ", primvar->type, primvar->name);
    write_rows(out, mesh, primvar);
    sink_print(out, " (interpolation = \"%s\")\n", indexed ? "faceVarying" : "vertex");
    if (!indexed)
        return;
    sink_print(out, "  int[] primvars:%s:indices = ", primvar->name);
    write_corners(out, mesh, quads, CORNER_VERTICES);
}

static void write_subset(const usd_mesh_writer *w, const export_mesh *mesh, size_t slot)
{
    sink_print(w->out,
               "  def GeomSubset \"faces%zu\" (prepend apiSchemas = [\"MaterialBindingAPI\"]) "
               "{\n    uniform token elementType = \"face\"\n"
               "    uniform token familyName = \"materialBind\"\n"
               "    rel material:binding = </scene/materials/%s>\n    int[] indices = [",
               slot, name_at(w->material_names, w->materials[slot]));
    for (size_t at = 0, face = 0, listed = 0; at < mesh->surface.triangle_count; face++)
        if (next_export_face(mesh, &at, w->job->settings.quads).slot == slot)
            sink_print(w->out, "%s%zu", listed++ ? "," : "", face);
    sink_print(w->out, "]\n  }\n");
}

static void write_bindings(const usd_mesh_writer *w, const export_mesh *mesh)
{
    const fem_surface *surface = &mesh->surface;
    bool *used = FEM_NEW(bool, surface->material_count), several = false;
    for (size_t t = 0; t < surface->triangle_count; t++) {
        used[surface->triangle_materials[t]] = true;
        several |= surface->triangle_materials[t] != surface->triangle_materials[0];
    }
    sink_print(w->out, "  rel material:binding = </scene/materials/%s>\n",
               name_at(w->material_names, w->materials[surface->triangle_materials[0]]));
    if (several)
        sink_print(w->out,
                   "  uniform token subsetFamily:materialBind:familyType = \"partition\"\n");
    for (size_t slot = 0; several && slot < surface->material_count; slot++)
        if (used[slot])
            write_subset(w, mesh, slot);
    free(used);
}

/* The named nodes of the model, as subsets of the family "part". */
static void write_parts(const usd_mesh_writer *w, const export_mesh *mesh)
{
    size_t count = mesh->surface.triangle_count;
    mesh_parts parts = mesh_parts_of(mesh, (fem_indices){mesh->triangle_order, .count = count});
    if (parts.count == 0)
        return;
    uint32_t *faces = FEM_NEW(uint32_t, count); /* 1 + the face that a triangle starts */
    for (size_t at = 0, face = 0; at < count; next_export_face(mesh, &at, w->job->settings.quads))
        faces[mesh->triangle_order[at]] = (uint32_t)++face;
    name_table names = {.style = NAME_IDENTIFIER};
    for (size_t slot = 0; slot < mesh->surface.material_count; slot++) {
        char taken[32];
        snprintf(taken, sizeof taken, "faces%zu", slot);
        name_claim(&names, taken);
    }
    for (const mesh_part *part = parts.items; part < parts.items + parts.count; part++) {
        sink_print(w->out,
                   "  def GeomSubset \"%s\" {\n    uniform token elementType = \"face\"\n"
                   "    uniform token familyName = \"part\"\n    int[] indices = [",
                   name_claim(&names, part->name));
        for (size_t i = 0, listed = 0; i < part->triangles.count; i++)
            if (faces[part->triangles.items[i]])
                sink_print(w->out, "%s%u", listed++ ? "," : "",
                           faces[part->triangles.items[i]] - 1);
        sink_print(w->out, "]\n  }\n");
    }
    name_table_free(&names);
    free(faces);
    mesh_parts_free(&parts);
}

void usd_write_topology(const usd_mesh_writer *w, const export_mesh *mesh)
{
    sink_print(w->out, "  uniform token subdivisionScheme = \"none\"\n");
    sink_print(w->out, "  int[] faceVertexCounts = ");
    write_corners(w->out, mesh, w->job->settings.quads, CORNER_COUNTS);
    sink_print(w->out, "  int[] faceVertexIndices = ");
    write_corners(w->out, mesh, w->job->settings.quads, CORNER_POINTS);
    usd_write_shading(w->out, mesh, w->job->settings.quads);
    write_bindings(w, mesh);
    write_parts(w, mesh);
}

typedef enum { POINTS, NORMALS, EXTENT } shape_attribute;
static const char *const DECLARATIONS[] = {[POINTS] = "point3f[] points",
                                           [NORMALS] = "normal3f[] primvars:normals",
                                           [EXTENT] = "float3[] extent"};

double usd_write_points(const usd_mesh_writer *w, const fem_vec3 *points, size_t count)
{
    double error = 0;
    for (size_t p = 0; p < count; p++) {
        fem_vec3 written = points[p];
        sink_write(w->out, p ? "," : "[", 1);
        usd_write_tuple(w->out, written.at, 3, w->decimals);
        error = fem_max(error, fem_distance(round_to_floats(written), points[p]));
    }
    sink_write(w->out, "]", 1);
    return error;
}

static double write_value(const usd_mesh_writer *w, const export_mesh *mesh,
                          const cached_frame *shape, shape_attribute attribute)
{
    if (attribute == POINTS)
        return usd_write_points(w, shape->points, mesh->point_count);
    if (attribute == NORMALS) {
        usd_primvar normals = normals_primvar(shape->normals);
        write_rows(w->out, mesh, &normals);
    } else {
        fem_aabb box = fem_aabb_of(shape->points, mesh->point_count);
        usd_write_points(w, (const fem_vec3[]){box.low, box.high}, 2);
    }
    return 0;
}

void usd_write_normals(const usd_mesh_writer *w, const export_mesh *mesh, float (*normals)[3])
{
    usd_primvar primvar = normals_primvar(normals);
    usd_write_primvar(w->out, mesh, w->job->settings.quads, &primvar);
}

/* The default values are those of the first frame, for readers that ask for no time. */
double usd_write_samples(const usd_mesh_writer *w, const cache_track *track, size_t first)
{
    double error = 0;
    cached_frame cached = cache_load(track, first);
    for (shape_attribute a = POINTS; a <= EXTENT; a++) {
        cache_read(track, first, &cached);
        if (a == NORMALS) {
            usd_write_normals(w, track->mesh, cached.normals);
        } else {
            sink_print(w->out, "  %s = ", DECLARATIONS[a]);
            write_value(w, track->mesh, &cached, a);
            sink_print(w->out, "\n");
        }
        sink_print(w->out, "  %s.timeSamples = {\n", DECLARATIONS[a]);
        for (size_t f = first; f < track->frame_count && !w->out->failure; f++) {
            cache_read(track, f, &cached);
            sink_print(w->out, "    %zu: ", f);
            error = fem_max(error, write_value(w, track->mesh, &cached, a));
            sink_print(w->out, ",\n");
        }
        sink_print(w->out, "  }\n");
    }
    cached_frame_free(&cached);
    return error;
}
