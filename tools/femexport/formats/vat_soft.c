/* Soft vertex animation textures: a texel holds a vertex's position or normal. */
#include "collapse.h"
#include "formats/vat.h"

#include <string.h>

static const char SHADER[] =
    "#version 330 core\n"
    "// Plays femexport's vertex animation textures. The uniforms are in the .vat file.\n"
    "// Load both images as floats, top row first, without sRGB, compression or mipmaps.\n"
    "uniform sampler2D positions, normals;\n"
    "uniform int frames, rows_per_frame;\n"
    "uniform float fps, time;\n"
    "uniform mat4 model, view_projection;\n"
    "\n"
    "in vec2 texcoord_0; // the model's own UV\n"
    "in vec2 texcoord_1; // the centre of this vertex's texel at frame 0\n"
    "out vec2 uv;\n"
    "out vec3 world_normal;\n"
    "\n"
    "vec3 play(sampler2D image, float frame)\n"
    "{\n"
    "    ivec2 texel = ivec2(texcoord_1 * vec2(textureSize(image, 0)));\n"
    "    int before = int(frame), after = min(before + 1, frames - 1);\n"
    "    return mix(texelFetch(image, texel + ivec2(0, before * rows_per_frame), 0).xyz,\n"
    "               texelFetch(image, texel + ivec2(0, after * rows_per_frame), 0).xyz,\n"
    "               fract(frame));\n"
    "}\n"
    "\n"
    "void main()\n"
    "{\n"
    "    float frame = clamp(time * fps, 0.0, float(frames - 1));\n"
    "    uv = texcoord_0;\n"
    "    world_normal = normalize(mat3(model) * play(normals, frame));\n"
    "    gl_Position = view_projection * model * vec4(play(positions, frame), 1.0);\n"
    "}\n";

static void fill(vat_writer *w, size_t frame, float (*positions)[4], float (*normals)[4])
{
    for (size_t i = 0; i < w->job->cache.track_count; i++) {
        const collapsing_track *body = (collapsing_track *)w->bodies + i;
        const export_mesh *mesh = body->track.mesh;
        cached_frame cached = collapsing_load(body, frame);
        w->bounds = fem_aabb_union(w->bounds, fem_aabb_of(cached.points, mesh->point_count));
        for (size_t v = 0; v < mesh->surface.vertex_count; v++) {
            job_round_point(w->job, *positions++, cached.points[mesh->vertex_points[v]],
                            body->track.rounding);
            memcpy(*normals++, cached.normals[v], sizeof cached.normals[v]);
        }
        cached_frame_free(&cached);
    }
}

static size_t add_body(vat_writer *w, size_t index, size_t first_texel, const char *name)
{
    const cache_track *track = &((collapsing_track *)w->bodies)[index].track;
    cached_frame cached = cache_load(track, 0);
    vat_add_mesh(w, index, track->mesh, &cached, NULL, first_texel, name);
    cached_frame_free(&cached);
    return track->mesh->surface.vertex_count;
}

static const vat_kind SOFT = {"soft", "vertices", "normals", 3, true, SHADER, fill, add_body};

fem_status vat_write_soft(vat_writer w, fem_error *err)
{
    job *j = w.job;
    collapsing_track *bodies = collapsing_tracks_new(&j->cache);
    w.bodies = bodies;
    for (size_t i = 0; i < j->cache.track_count; i++)
        w.texel_count += bodies[i].track.mesh->surface.vertex_count;
    fem_status status = vat_write_files(&w, &SOFT, err);
    collapsing_tracks_free(bodies, j->cache.track_count);
    return status;
}
