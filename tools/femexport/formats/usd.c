/* Text USD. A time code is an exported frame. A body is rigid pieces with sampled transforms, or a
 * mesh with sampled points. The faces that each later frame exposes are a mesh that is invisible
 * until then. */
#include "fit/key_reader.h"
#include "formats/formats.h"
#include "formats/usd_materials.h"
#include "formats/usd_mesh.h"

#include "base/map.h"
#include "base/unicode.h"

#include <errno.h>
#include <string.h>
#include <xxhash.h>

/* The digits of a rigid piece resolve this share of the tolerance, and of its body's size. */
static const double RESOLUTION = 1e-2, RESOLUTION_OF_SIZE = 1e-5;
enum { MAX_DECIMALS = 17 };

#define NEVER SIZE_MAX /* as the frame at which a prim ceases to show */

/* A written transform moves a point by under this many units of a position's last decimal: one for
 * its translation, and four for its quaternion. */
static const double ROUNDING_UNITS = 5;

typedef struct {
    job *job;
    sink out;
    name_table material_names, names;
    fem_map rigid_meshes; /* from a hash of their text to an index into `mesh_paths` */
    fem_pool mesh_paths;
} usd_writer;

/* The body that is being written. */
typedef struct {
    const cache_track *track;
    usd_mesh_writer mesh;
    animation fit;
    int turn_decimals; /* of the quaternions that are being written */
    double rounding;   /* the largest error of its text [m] */
} usd_body;

/* `name` is the body's own, for a prim that stands for one; `original` the path of a copy's source.
 */
static void open_prim(sink *out, bool is_mesh, const char *prim, const char *name,
                      const char *original)
{
    sink_print(out, "\ndef %s \"%s\" (\n", is_mesh ? "Mesh" : "Xform", prim);
    if (is_mesh)
        sink_print(out, "  prepend apiSchemas = [\"MaterialBindingAPI\"]\n");
    if (original)
        sink_print(out, "  prepend references = <%s>\n", original);
    if (name) {
        char *printable = fem_printable(name);
        sink_print(out, "  customData = { string name = \"");
        for (const char *c = printable; *c; c++)
            sink_print(out, "%s%c", strchr("\"\\", *c) ? "\\" : "", *c);
        sink_print(out, "\" }\n");
        free(printable);
    }
    sink_print(out, ") {\n");
}

/* Visible while the body is present, from the cracks of frame `first` to those of frame `end`. */
static void write_visibility(sink *out, const cache_track *track, size_t first, size_t end)
{
    static const char *const tokens[] = {"\"invisible\"", "\"inherited\""};
    if (first == 0 && end == NEVER && !track->ever_absent)
        return;
    bool shown = false;
    for (size_t f = 0; f < track->frame_count; f++) {
        cached_frame cached;
        cache_read_pose(track, f, &cached);
        bool now = cached.present && f >= first && f < end;
        bool cracks = f > 0 && (f == first || f == end);
        if (f == 0)
            sink_print(out, "  token visibility = %s\n  token visibility.timeSamples = {\n",
                       tokens[now]);
        if (f == 0 || now != shown)
            sink_print(out, "    %.12g: %s,\n", cracks ? (double)f - 1 + OPENING_SHARE : (double)f,
                       tokens[now]);
        shown = now;
    }
    sink_print(out, "  }\n");
}

static int decimals_for(double resolution)
{
    return (int)fem_clamp(ceil(-log10(resolution)), 0, MAX_DECIMALS);
}

/* USD takes the angle from the real part, which near 1 needs more digits for the same accuracy. */
static void write_orientation(sink *out, const double q[4], int decimals)
{
    double sine = fem_length(fem_vec(q[0], q[1], q[2]));
    int more = FEM_MIN(decimals_for(sine), decimals);
    for (int i = 0; i < 4; i++) {
        sink_write(out, i ? "," : "(", 1);
        usd_write_number(out, q[(i + 3) % 4], i ? decimals : decimals + more);
    }
    sink_write(out, ")", 1);
}

static void write_key(const usd_body *b, transform_key key, bool rotation)
{
    if (rotation)
        write_orientation(b->mesh.out, key.rotation, b->turn_decimals);
    else
        usd_write_tuple(b->mesh.out, key.translation.at, 3, b->mesh.decimals);
}

/* Whether they are the same to far more digits than are written. */
static bool same_key(const usd_body *b, const transform_key *x, const transform_key *y,
                     bool rotation)
{
    double difference = rotation ? 0 : fem_distance(x->translation, y->translation);
    for (int i = 0; rotation && i < 4; i++)
        difference += fabs(x->rotation[i] - y->rotation[i]);
    return difference <= pow(10, -1 - (rotation ? b->turn_decimals : b->mesh.decimals));
}

/* Of a run of equal keys it writes only the first and the last. */
static void write_operation(const usd_body *b, const transform_key *keys, bool rotation)
{
    sink *out = b->mesh.out;
    const char *declaration = rotation ? "quatd xformOp:orient" : "double3 xformOp:translate";
    size_t count = b->track->frame_count;
    sink_print(out, "  %s = ", declaration);
    write_key(b, keys[0], rotation);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && same_key(b, &keys[first], &keys[end], rotation))
            end++;
        if (first == 0 && end == count)
            break;
        if (first == 0)
            sink_print(out, "\n  %s.timeSamples = {", declaration);
        for (size_t f = first; f < end; f = FEM_MAX(f + 1, end - 1)) {
            sink_print(out, "\n%zu:", f);
            write_key(b, keys[first], rotation);
            sink_print(out, ",");
        }
        if (end == count)
            sink_print(out, "\n  }");
    }
    sink_print(out, "\n");
}

/* `reach` is the greatest distance of a point from the prim's origin [m]. */
static void write_transform(usd_body *b, const transform_key *keys, double reach)
{
    b->turn_decimals = decimals_for(pow(10, -b->mesh.decimals) / fem_max(reach, 1e-30));
    write_operation(b, keys, false);
    write_operation(b, keys, true);
    sink_print(b->mesh.out,
               "  uniform token[] xformOpOrder = [\"xformOp:translate\", \"xformOp:orient\"]\n");
}

/* The next frame at which remeshing moves one of its points, or FEM_NONE. */
static uint32_t next_move(const cache_track *track, const submesh *part, size_t frame)
{
    uint32_t next = FEM_NONE;
    for (size_t p = 0; p < part->mesh.point_count; p++) {
        uint32_t own = track_next_move(track, part->source_points[p], frame);
        next = FEM_MIN(next, own);
    }
    return next;
}

/* Samples the points on both sides of each move from `move` on. Returns their extent. */
static fem_aabb write_moves(usd_body *b, const usd_mesh_writer *writer, submesh *part,
                            uint32_t move)
{
    const export_mesh *mesh = &part->mesh;
    fem_aabb extent = fem_aabb_empty();
    sink_print(writer->out, "  point3f[] points.timeSamples = {\n");
    for (uint32_t last = FEM_NONE; move != FEM_NONE;
         last = move, move = next_move(b->track, part, move))
        for (size_t f = last == move - 1 ? move : move - 1; f <= move; f++) {
            pieces_shape(part, &b->fit, b->track, f);
            extent = fem_aabb_union(extent, fem_aabb_of(mesh->points, mesh->point_count));
            sink_print(writer->out, "%zu:", f);
            b->rounding =
                fem_max(b->rounding, usd_write_points(writer, mesh->points, mesh->point_count));
            sink_print(writer->out, ",\n");
        }
    sink_print(writer->out, "  }");
    return extent;
}

static void write_rigid_mesh(usd_body *b, sink *out, submesh *part, uint32_t move)
{
    usd_mesh_writer writer = b->mesh;
    writer.out = out;
    const export_mesh *mesh = &part->mesh;
    fem_aabb extent = fem_aabb_of(mesh->points, mesh->point_count);
    if (move == FEM_NONE) {
        sink_print(out, "  point3f[] points = ");
        b->rounding =
            fem_max(b->rounding, usd_write_points(&writer, mesh->points, mesh->point_count));
    } else {
        extent = write_moves(b, &writer, part, move);
    }
    sink_print(out, "\n  float3[] extent = ");
    usd_write_points(&writer, (const fem_vec3[]){extent.low, extent.high}, 2);
    sink_print(out, "\n");
    usd_write_normals(&writer, mesh, mesh->normals);
    usd_write_topology(&writer, mesh);
}

/* A prim of a rigid body. */
typedef struct {
    const char *path;
    const char *body_name; /* if it stands for the whole body */
    bool moves;            /* it has a transform */
    size_t first, end;     /* the frames at which it shows */
} rigid_prim;

static bool is_switched(const usd_body *b, const rigid_prim *prim)
{
    return prim->first > 0 || prim->end != NEVER || (prim->body_name && b->track->ever_absent);
}

static void open_rigid_prim(usd_writer *w, const usd_body *b, const rigid_prim *prim, bool is_mesh,
                            const char *original)
{
    open_prim(&w->out, is_mesh, strrchr(prim->path, '/') + 1, prim->body_name, original);
    if (is_switched(b, prim))
        write_visibility(&w->out, b->track, prim->first, prim->end);
    else if (original)
        sink_print(&w->out, "  token visibility = \"inherited\"\n");
}

/* A copy of an earlier mesh refers to that one, and overrides its transform and visibility. `move`
 * is the first frame that remeshes it. */
static void open_rigid_mesh(usd_writer *w, usd_body *b, const rigid_prim *prim, submesh *part,
                            uint32_t move)
{
    char *text = NULL;
    size_t size = 0;
    sink memory = {.file = open_memstream(&text, &size)};
    if (memory.file)
        write_rigid_mesh(b, &memory, part, move);
    if (!memory.file || fclose(memory.file) != 0 || memory.failure) {
        w->out.failure = ENOMEM;
        size = 0;
    }
    uint32_t *first = fem_map_at(&w->rigid_meshes, XXH3_64bits_withSeed(text, size, prim->moves));
    open_rigid_prim(w, b, prim, true, *first == FEM_NONE ? NULL : w->mesh_paths.items[*first]);
    if (*first == FEM_NONE) {
        *first = (uint32_t)w->mesh_paths.count;
        fem_pool_adopt(&w->mesh_paths, fem_format("%s", prim->path));
        sink_write(&w->out, text, size);
    }
    free(text);
}

/* Of triangles that appear together. Debris repeats its points at seams, as a GLB does, which saves
 * a list of indices for each primvar. */
static void open_faces(usd_writer *w, usd_body *b, const rigid_prim *prim, fem_indices triangles)
{
    bool debris = b->fit.piece_count > 1 && w->job->selection.request.faces == FACES_EXPOSED;
    submesh part = pieces_extract(&b->fit, b->track,
                                  &(submesh_request){triangles, .point_per_vertex = debris});
    uint32_t opening = pieces_opening(&b->fit, b->track, triangles.items[0]);
    open_rigid_mesh(w, b, prim, &part, next_move(b->track, &part, opening));
    submesh_free(&part);
}

static fem_groups group_by_opening(const usd_body *b, fem_indices triangles)
{
    uint32_t *labels = FEM_NEW(uint32_t, triangles.count);
    for (size_t i = 0; i < triangles.count; i++)
        labels[i] = pieces_opening(&b->fit, b->track, triangles.items[i]);
    fem_groups groups = fem_groups_by_label(labels, triangles.count, b->track->frame_count);
    for (size_t i = 0; i < triangles.count; i++)
        groups.members[i] = triangles.items[groups.members[i]];
    free(labels);
    return groups;
}

/* A piece is a mesh if its faces all show at once, and else a group of meshes. */
static void open_piece(usd_writer *w, usd_body *b, const rigid_prim *prim, fem_indices triangles)
{
    fem_groups openings = group_by_opening(b, triangles);
    bool at_once = group_members(&openings, prim->first).count == triangles.count;
    if (at_once)
        open_faces(w, b, prim, triangles);
    else
        open_rigid_prim(w, b, prim, false, NULL);
    for (size_t f = 0; f < b->track->frame_count && !at_once; f++) {
        if (group_members(&openings, f).count == 0)
            continue;
        bool later = f > prim->first;
        char *path = later ? fem_format("%s/cracks%zu", prim->path, f)
                           : fem_format("%s/surface", prim->path);
        open_faces(w, b, &(rigid_prim){path, .first = later ? f : 0, NEVER},
                   group_members(&openings, f));
        sink_print(&w->out, "}\n");
        free(path);
    }
    fem_groups_free(&openings);
}

static void write_stand_in(usd_writer *w, usd_body *b, const char *name)
{
    cache_track unbroken = pieces_stand_in(&b->fit, b->track);
    char *path = fem_format("/scene/%s/%s_unbroken", name, name);
    open_rigid_mesh(w, b, &(rigid_prim){path, .end = b->fit.pieces_start}, unbroken.part, FEM_NONE);
    sink_print(&w->out, "}\n");
    free(path);
    track_free(&unbroken);
}

/* The greatest distance of any point from the body's prim. */
static double find_reach(const usd_body *b, key_reader *keys, const double *radii)
{
    double reach = 0;
    for (size_t i = 0; i < b->fit.piece_count; i++) {
        const transform_key *path = key_reader_get(keys, 1 + i);
        for (size_t f = 0; f < b->track->frame_count; f++)
            reach = fem_max(reach, radii[i] + fem_length(path[f].translation));
    }
    return reach;
}

static void write_pieces(usd_writer *w, usd_body *b, const char *name)
{
    animation *a = &b->fit;
    fem_groups pieces = pieces_triangles(a, b->track->mesh);
    key_reader keys = key_reader_start(a, b->track->frame_count);
    double *radii = pieces_radii(a, b->track), reach = find_reach(b, &keys, radii);
    char *path = fem_format("/scene/%s", name);
    rigid_prim body = {path, b->track->mesh->state->body->name, .moves = true, .end = NEVER};
    if (a->piece_count == 1)
        open_piece(w, b, &body, group_members(&pieces, 0));
    else
        open_rigid_prim(w, b, &body, false, NULL);
    write_transform(b, key_reader_get(&keys, 0), reach);
    if (a->pieces_start > 0)
        write_stand_in(w, b, name);
    for (size_t i = 0; a->piece_count > 1 && i < a->piece_count; i++) {
        char *own = fem_format("%s/%s_piece%u", path, name, a->piece_numbers[i]);
        open_piece(w, b, &(rigid_prim){own, .moves = true, a->pieces_start, NEVER},
                   group_members(&pieces, i));
        write_transform(b, key_reader_get(&keys, 1 + i), radii[i]);
        sink_print(&w->out, "}\n");
        free(own);
    }
    sink_print(&w->out, "}\n");
    free(path);
    free(radii);
    key_reader_free(&keys);
    fem_groups_free(&pieces);
}

static fem_status write_rigid_body(usd_writer *w, usd_body *b, const char *prim, fem_error *err)
{
    double size = fem_aabb_diagonal(fem_aabb_of(b->fit.points, b->track->mesh->point_count));
    b->mesh.decimals =
        decimals_for(fem_min(RESOLUTION * b->fit.tolerance, RESOLUTION_OF_SIZE * size));
    write_pieces(w, b, prim);
    double transforms = b->fit.piece_count > 1 ? 2 : 1;
    b->rounding += b->fit.error + transforms * ROUNDING_UNITS * pow(10, -b->mesh.decimals);
    animation_note(&b->fit, prim, &w->job->notes);
    return spool_check(&b->fit.keys, err);
}

static void write_deforming_body(usd_writer *w, usd_body *b, const char *prim)
{
    fem_groups openings = track_triangles_by_opening(b->track, 0);
    for (size_t f = 0; f < b->track->frame_count; f++) {
        submesh_request request = {.triangles = group_members(&openings, f)};
        if (request.triangles.count == 0)
            continue;
        char *name = fem_format("%s_cracks%zu", prim, f);
        open_prim(&w->out, true, f ? name_claim(&w->names, name) : prim,
                  f ? NULL : b->track->mesh->state->body->name, NULL);
        free(name);
        cache_track part = track_extract(b->track, &request);
        write_visibility(&w->out, &part, f, NEVER);
        b->rounding = fem_max(b->rounding, usd_write_samples(&b->mesh, &part, f ? f - 1 : 0));
        usd_write_topology(&b->mesh, part.mesh);
        sink_print(&w->out, "}\n");
        track_free(&part);
    }
    fem_groups_free(&openings);
}

static fem_status write_body(usd_writer *w, size_t index, fem_error *err)
{
    job *j = w->job;
    usd_body b = {&j->cache.tracks[index],
                  .mesh = {j, &w->out, &w->material_names, j->table.indices[index], USD_FLOAT}};
    const char *prim = name_claim(&w->names, b.track->mesh->state->body->name);
    fem_status status = animation_fit_pieces(&b.fit, b.track, &j->settings, false, err);
    if (status == FEM_OK && b.fit.piece_count > 0)
        status = write_rigid_body(w, &b, prim, err);
    else if (status == FEM_OK)
        write_deforming_body(w, &b, prim);
    j->error = fem_max(j->error, b.track->rounding + b.rounding);
    animation_free(&b.fit);
    return status;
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
               name_claim(&w->names, "materials"));
    usd_write_materials(j, &w->out, &w->material_names);
    sink_print(&w->out, "}\n");
    for (size_t i = 0; i < j->selection.meshes.count; i++)
        if (j->cache.tracks[i].ever_present)
            FEM_TRY(write_body(w, i, err));
    sink_print(&w->out, "}\n");
    FEM_TRY(spool_check(&j->cache.spool, err));
    return outputs_finish(&j->files, &w->out, err);
}

fem_status usd_write(job *j, fem_error *err)
{
    usd_writer w = {
        .job = j, .material_names.style = NAME_IDENTIFIER, .names.style = NAME_IDENTIFIER};
    fem_status status = write_stage(&w, err);
    name_table_free(&w.material_names);
    name_table_free(&w.names);
    fem_map_free(&w.rigid_meshes);
    fem_pool_free(&w.mesh_paths);
    return status;
}
