#include "fempipe.h"

#include "base/text.h"
#include "body/quadratic.h"
#include "skin/render_mesh.h"

struct fempipe_stream {
    char *name;
    fem_reader reader;
    fem_scene scene;
    fem_playback playback;
    fem_render_mesh *render_meshes; /* of each body; started when it is first asked for */
    fem_vec3 *(*nodes)[2];          /* of each body with quadratic tets: now, and at rest */
    bool ended;
    fem_status status;
    fem_error err;
};

/* The nodes of edges are control points, which a reader would not expect. */
static void find_nodes(fempipe_stream *stream)
{
    for (size_t b = 0; b < stream->playback.body_count; b++) {
        const fem_body_state *state = &stream->playback.states[b];
        const fem_mesh *mesh = &state->topology.mesh;
        for (int i = 0; i < 2 && mesh->edges; i++) {
            free(stream->nodes[b][i]);
            stream->nodes[b][i] = fem_mesh_node_values(mesh, i ? mesh->nodes : state->positions);
        }
    }
}

static fempipe_stream *begin(fempipe_stream *stream)
{
    stream->status = fem_scene_read(&stream->scene, &stream->reader, &stream->err);
    if (stream->status == FEM_OK)
        stream->status = fem_playback_start(&stream->playback, &stream->scene, &stream->err);
    if (stream->status != FEM_OK)
        return stream;
    stream->render_meshes = FEM_NEW(fem_render_mesh, stream->playback.body_count);
    stream->nodes = fem_alloc(stream->playback.body_count, sizeof *stream->nodes);
    find_nodes(stream);
    return stream;
}

fempipe_stream *fempipe_open(const char *path)
{
    fempipe_stream *stream = FEM_NEW(fempipe_stream, 1);
    stream->name = fem_format("%s", path ? path : "-");
    stream->reader = (fem_reader){.paths = &stream->name, .path_count = 1};
    return begin(stream);
}

fempipe_stream *fempipe_open_file(FILE *file, const char *name)
{
    fempipe_stream *stream = FEM_NEW(fempipe_stream, 1);
    stream->name = fem_format("%s", name ? name : "the input");
    stream->reader = (fem_reader){.file = file, .name = stream->name};
    return begin(stream);
}

void fempipe_close(fempipe_stream *stream)
{
    if (!stream)
        return;
    for (size_t b = 0; b < fempipe_body_count(stream); b++) {
        fem_render_mesh_free(&stream->render_meshes[b]);
        free(stream->nodes[b][0]);
        free(stream->nodes[b][1]);
    }
    free(stream->nodes);
    free(stream->render_meshes);
    fem_playback_free(&stream->playback);
    fem_scene_free(&stream->scene);
    fem_reader_close(&stream->reader);
    free(stream->name);
    free(stream);
}

const char *fempipe_error(const fempipe_stream *stream)
{
    return stream->status == FEM_OK ? NULL : stream->err.message;
}

bool fempipe_next(fempipe_stream *stream)
{
    if (stream->status != FEM_OK || stream->ended)
        return false;
    stream->status =
        fem_playback_next(&stream->playback, &stream->reader, &stream->ended, &stream->err);
    if (stream->status == FEM_OK && !stream->ended)
        find_nodes(stream);
    return stream->status == FEM_OK && !(stream->ended && stream->scene.recorded);
}

double fempipe_time(const fempipe_stream *stream)
{
    return stream->playback.frame.time;
}

double fempipe_fps(const fempipe_stream *stream)
{
    return stream->scene.recorded ? stream->scene.run.fps : 0;
}

size_t fempipe_body_count(const fempipe_stream *stream)
{
    return stream->render_meshes ? stream->playback.body_count : 0;
}

static const fem_body_state *state_at(const fempipe_stream *stream, size_t index)
{
    bool valid = stream->status == FEM_OK && index < fempipe_body_count(stream);
    return valid ? &stream->playback.states[index] : NULL;
}

bool fempipe_get_body(const fempipe_stream *stream, size_t index, fempipe_body *body)
{
    const fem_body_state *state = state_at(stream, index);
    *body = (fempipe_body){0};
    if (!state)
        return false;
    fem_vec3 *const *own = stream->nodes[index];
    *body = (fempipe_body){.name = state->body->name,
                           .present = state->present,
                           .piece_count = state->topology.piece_count,
                           .node_count = state->topology.mesh.node_count,
                           .positions = (const double(*)[3])(own[0] ? own[0] : state->positions),
                           .rest_positions =
                               (const double(*)[3])(own[1] ? own[1] : state->topology.mesh.nodes),
                           .node_pieces = state->topology.node_pieces,
                           .tet_count = state->topology.mesh.tet_count,
                           .tets = (const uint32_t(*)[4])state->topology.mesh.tets,
                           .face_count = state->topology.mesh.face_count,
                           .faces = (const uint32_t(*)[4])state->topology.mesh.faces};
    return true;
}

bool fempipe_get_surface(fempipe_stream *stream, size_t index, fempipe_surface *surface)
{
    const fem_body_state *state = state_at(stream, index);
    *surface = (fempipe_surface){0};
    if (!state)
        return false;
    fem_render_mesh *render_mesh = &stream->render_meshes[index];
    const fem_render_mesh *original = &stream->render_meshes[state->original];
    if (render_mesh->positions)
        fem_render_mesh_pose(render_mesh, state);
    else if (original->positions)
        stream->status = fem_render_mesh_start_copy(render_mesh, original, state, &stream->err);
    else
        stream->status = fem_render_mesh_start(render_mesh, state, &stream->err);
    if (stream->status != FEM_OK)
        return false;
    *surface = (fempipe_surface){.vertex_count = render_mesh->surface.vertex_count,
                                 .positions = (const double(*)[3])render_mesh->positions,
                                 .normals = (const float(*)[3])render_mesh->normals,
                                 .uvs = (const float(*)[2])render_mesh->surface.uvs,
                                 .vertex_pieces = render_mesh->vertex_pieces,
                                 .triangle_count = render_mesh->surface.triangle_count,
                                 .triangles = (const uint32_t(*)[3])render_mesh->surface.triangles,
                                 .triangle_hidden = render_mesh->triangle_hidden};
    return true;
}
