/* Rigid vertex animation textures. The mesh stands as at the first frame, and a texel holds a
 * piece's position and its rotation since then. Faces that show for only some frames have a texel
 * of their own, whose alpha says when. A face that remeshing moves is there once for each of its
 * shapes. */
#include "formats/vat.h"

#include "base/map.h"

#include <float.h>
#include <xxhash.h>

static const char SHADER[] =
    "#version 330 core\n"
    "// Plays femexport's rigid vertex animation textures. The uniforms are in the .vat file.\n"
    "// Load both images as RGBA floats, top row first, without sRGB, compression or mipmaps.\n"
    "uniform sampler2D positions, rotations;\n"
    "uniform int frames, rows_per_frame;\n"
    "uniform float fps, time;\n"
    "uniform mat4 model, view_projection;\n"
    "\n"
    "in vec3 position, normal;\n"
    "in vec2 texcoord_0; // the model's own UV\n"
    "in vec2 texcoord_1; // the centre of this piece's texel at frame 0\n"
    "out vec2 uv;\n"
    "out vec3 world_normal;\n"
    "\n"
    "vec4 play(sampler2D image, float frame)\n"
    "{\n"
    "    ivec2 texel = ivec2(texcoord_1 * vec2(textureSize(image, 0)));\n"
    "    int before = int(frame), after = min(before + 1, frames - 1);\n"
    "    return mix(texelFetch(image, texel + ivec2(0, before * rows_per_frame), 0),\n"
    "               texelFetch(image, texel + ivec2(0, after * rows_per_frame), 0),\n"
    "               fract(frame));\n"
    "}\n"
    "\n"
    "vec3 rotate(vec4 q, vec3 v)\n"
    "{\n"
    "    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);\n"
    "}\n"
    "\n"
    "void main()\n"
    "{\n"
    "    float frame = clamp(time * fps, 0.0, float(frames - 1));\n"
    "    vec4 pivot = play(positions, frame), q = normalize(play(rotations, frame));\n"
    "    float shown = play(positions, ceil(frame - 0.0625)).a; // as soon as the pieces part\n"
    "    vec3 arm = (position - play(positions, 0.0).xyz) * shown;\n"
    "    uv = texcoord_0;\n"
    "    world_normal = normalize(mat3(model) * rotate(q, normal));\n"
    "    gl_Position = view_projection * model * vec4(pivot.xyz + rotate(q, arm), 1.0);\n"
    "}\n";

/* A bound on the shader's error, relative to the distance from the origin and the body's size. */
static const double ROUNDING = 8 * FLT_EPSILON;

typedef struct {
    uint32_t piece;
    uint32_t first, end; /* the frames at which it shows; `end` may be FEM_NONE */
} texel_owner;

typedef struct {
    animation fit;
    sink *spool; /* holds the fit's keys, from `offset` on */
    uint64_t offset;
    submesh part; /* as at the first frame */
    uint32_t *vertex_texels;
    FEM_LIST(texel_owner) texels;
    transform *starts;   /* [piece] at the first frame */
    transform_key *keys; /* [piece] at the last frame that was filled */
    double *radii;       /* [piece] about its pivot */
} rigid_body;

/* From the fit's mesh to the world, for each piece; free() it. */
static transform *read_transforms(const rigid_body *b, size_t frame)
{
    const animation *a = &b->fit;
    size_t count = 1 + a->piece_count;
    transform_key *keys = FEM_NEW(transform_key, count);
    transform *transforms = FEM_NEW(transform, a->piece_count);
    spool_read(b->spool, keys, count * sizeof *keys, b->offset + frame * count * sizeof *keys);
    transform body = transform_from_key(keys, fem_vec(0, 0, 0));
    for (size_t i = 0; i < a->piece_count; i++) {
        transform local = transform_from_key(&keys[1 + i], a->pivots[i]);
        transforms[i] = transform_compose(&body, &local);
    }
    free(keys);
    return transforms;
}

static uint32_t find_texel(rigid_body *b, fem_map *numbers, texel_owner owner)
{
    uint32_t *number = fem_map_at(numbers, XXH3_64bits(&owner, sizeof owner));
    if (*number == FEM_NONE) {
        *number = (uint32_t)b->texels.count;
        FEM_PUSH(b->texels, owner);
    }
    return *number;
}

/* Lists each triangle once for each of its shapes, with its texel. */
static void assign_texels(rigid_body *b, const cache_track *track, fem_indices *triangles,
                          fem_indices *texels)
{
    const export_mesh *mesh = track->mesh;
    fem_map numbers = {0};
    for (uint32_t t = 0; t < mesh->surface.triangle_count; t++) {
        const uint32_t *corners = mesh->surface.triangles[t];
        texel_owner owner = {b->fit.point_pieces[mesh->vertex_points[*corners]],
                             .first = track->openings[t]};
        for (; owner.first != FEM_NONE; owner.first = owner.end) {
            owner.end = FEM_NONE;
            for (int c = 0; c < 3; c++) {
                uint32_t move =
                    track_next_move(track, mesh->vertex_points[corners[c]], owner.first);
                owner.end = FEM_MIN(owner.end, move);
            }
            uint32_t texel = find_texel(b, &numbers, owner);
            FEM_PUSH(*triangles, t);
            FEM_PUSH(*texels, texel);
        }
    }
    fem_map_free(&numbers);
}

static void start_body(rigid_body *b, const cache_track *track)
{
    const animation *a = &b->fit;
    fem_indices triangles = {0}, texels = {0};
    assign_texels(b, track, &triangles, &texels);
    b->part = submesh_extract(track->mesh, &(submesh_request){triangles, .groups = texels.items});
    b->starts = read_transforms(b, 0);
    b->keys = FEM_NEW(transform_key, a->piece_count);
    b->radii = pieces_radii(a, track);
    export_mesh *mesh = &b->part.mesh;
    b->vertex_texels = FEM_NEW(uint32_t, mesh->surface.vertex_count);
    for (size_t i = 0; i < 3 * texels.count; i++)
        b->vertex_texels[mesh->surface.triangles[i / 3][i % 3]] = texels.items[i / 3];
    for (size_t v = 0; v < mesh->surface.vertex_count; v++) {
        const texel_owner *owner = &b->texels.items[b->vertex_texels[v]];
        const transform *start = &b->starts[owner->piece];
        uint32_t point = mesh->vertex_points[v];
        fem_vec3 normal = fem_from_floats(a->normals[b->part.source_vertices[v]]);
        fem_to_floats(mesh->normals[v], fem_mat_apply(start->rotation, normal));
        mesh->points[point] = transform_apply(
            start, pieces_point_at(a, track, b->part.source_points[point], owner->first));
    }
    free(triangles.items);
    free(texels.items);
}

static void free_body(rigid_body *b)
{
    animation_free(&b->fit);
    submesh_free(&b->part);
    free(b->vertex_texels);
    free(b->texels.items);
    free(b->starts);
    free(b->keys);
    free(b->radii);
}

static void move_pieces(vat_writer *w, rigid_body *b, size_t frame)
{
    transform *transforms = read_transforms(b, frame);
    for (size_t i = 0; i < b->fit.piece_count; i++) {
        transform since = {
            fem_mat_mul(transforms[i].rotation, fem_mat_transpose(b->starts[i].rotation)),
            transform_apply(&transforms[i], b->fit.pivots[i])};
        b->keys[i] = transform_to_key(&since, fem_vec(0, 0, 0), &b->keys[i]);
        w->bounds = fem_aabb_union(
            w->bounds, fem_aabb_padded(fem_aabb_of(&since.translation, 1), b->radii[i]));
    }
    free(transforms);
}

static void fill(vat_writer *w, size_t frame, float (*positions)[4], float (*rotations)[4])
{
    for (size_t i = 0; i < w->job->cache.track_count; i++) {
        rigid_body *b = (rigid_body *)w->bodies + i;
        cached_frame cached;
        cache_read_pose(&w->job->cache.tracks[i], frame, &cached);
        move_pieces(w, b, frame);
        for (size_t t = 0; t < b->texels.count; t++, positions++, rotations++) {
            const transform_key *key = &b->keys[b->texels.items[t].piece];
            fem_to_floats(*positions, key->translation);
            (*positions)[3] = cached.present && frame >= b->texels.items[t].first &&
                                      frame < b->texels.items[t].end
                                  ? 1
                                  : 0;
            for (int k = 0; k < 4; k++)
                (*rotations)[k] = (float)key->rotation[k];
        }
    }
}

static size_t add_body(vat_writer *w, size_t index, size_t first_texel, const char *name)
{
    const rigid_body *b = (rigid_body *)w->bodies + index;
    const cache_track *track = &w->job->cache.tracks[index];
    const export_mesh *mesh = &b->part.mesh;
    cached_frame shape = {.points = mesh->points, .normals = mesh->normals};
    vat_add_mesh(w, index, mesh, &shape, b->vertex_texels, first_texel, name);
    double size = fem_aabb_diagonal(fem_aabb_of(mesh->rest, mesh->point_count));
    w->job->error = fem_max(w->job->error, b->fit.error + track->rounding +
                                               ROUNDING * (size + track->max_distance));
    animation_note(&b->fit, name, &w->job->notes);
    return b->texels.count;
}

static const vat_kind RIGID = {"rigid", "pieces", "rotations", 4, false, SHADER, fill, add_body};

/* The keys of all bodies go into one scratch file, since a process may open only so many. */
static fem_status fit_bodies(job *j, rigid_body *bodies, sink *spool, bool *fits, fem_error *err)
{
    bool broken = false;
    *fits = true;
    FEM_TRY(spool_open(spool, err));
    for (size_t i = 0; i < j->cache.track_count && *fits; i++) {
        FEM_TRY(
            animation_fit_pieces(&bodies[i].fit, &j->cache.tracks[i], &j->settings, false, err));
        *fits = bodies[i].fit.piece_count > 0;
        broken |= bodies[i].fit.piece_count > 1;
        bodies[i].spool = spool;
        bodies[i].offset = spool->size;
        spool_copy(&bodies[i].fit.keys, spool);
        FEM_TRY(spool_check(&bodies[i].fit.keys, err));
        spool_close(&bodies[i].fit.keys);
    }
    *fits &= broken || j->settings.mode == MODE_PIECES;
    return FEM_OK;
}

fem_status vat_write_rigid(vat_writer w, bool *fits, fem_error *err)
{
    job *j = w.job;
    size_t count = j->cache.track_count;
    rigid_body *bodies = FEM_NEW(rigid_body, count);
    w.bodies = bodies;
    sink spool = {0};
    fem_status status = fit_bodies(j, bodies, &spool, fits, err);
    if (status == FEM_OK && *fits) {
        for (size_t i = 0; i < count; i++) {
            start_body(&bodies[i], &j->cache.tracks[i]);
            w.texel_count += bodies[i].texels.count;
        }
        status = vat_write_files(&w, &RIGID, err);
    }
    if (status == FEM_OK)
        status = spool_check(&spool, err);
    spool_close(&spool);
    for (size_t i = 0; i < count; i++)
        free_body(&bodies[i]);
    free(bodies);
    return status;
}
