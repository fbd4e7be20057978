#include "fempipe.h"

#include "base/text.h"
#include "body/drawing.h"

struct fempipe_stream {
    char *name;
    fem_reader reader;
    fem_scene scene;
    fem_playback playback;
    fem_drawing *drawings; /* of each body; started when it is first asked for */
    bool ended;
    fem_status status;
    fem_error err;
};

static fempipe_stream *begin(fempipe_stream *stream)
{
    stream->status = fem_scene_read(&stream->scene, &stream->reader, &stream->err);
    if (stream->status == FEM_OK)
        stream->status = fem_playback_start(&stream->playback, &stream->scene, &stream->err);
    if (stream->status == FEM_OK)
        stream->drawings = FEM_NEW(fem_drawing, stream->playback.actor_count);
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
    for (size_t b = 0; b < fempipe_body_count(stream); b++)
        fem_drawing_free(&stream->drawings[b]);
    free(stream->drawings);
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
    return stream->drawings ? stream->playback.actor_count : 0;
}

static const fem_actor *actor_at(const fempipe_stream *stream, size_t index)
{
    bool sound = stream->status == FEM_OK && index < fempipe_body_count(stream);
    return sound ? &stream->playback.actors[index] : NULL;
}

bool fempipe_get_body(const fempipe_stream *stream, size_t index, fempipe_body *body)
{
    const fem_actor *actor = actor_at(stream, index);
    *body = (fempipe_body){0};
    if (!actor)
        return false;
    *body = (fempipe_body){.name = actor->body->name,
                           .present = actor->present,
                           .piece_count = actor->piece_count,
                           .node_count = actor->mesh.node_count,
                           .positions = (const double(*)[3])actor->positions,
                           .rest_positions = (const double(*)[3])actor->mesh.nodes,
                           .node_pieces = actor->node_pieces,
                           .tet_count = actor->mesh.tet_count,
                           .tets = (const uint32_t(*)[4])actor->mesh.tets,
                           .face_count = actor->mesh.face_count,
                           .faces = (const uint32_t(*)[4])actor->mesh.faces};
    return true;
}

bool fempipe_get_surface(fempipe_stream *stream, size_t index, fempipe_surface *surface)
{
    const fem_actor *actor = actor_at(stream, index);
    *surface = (fempipe_surface){0};
    if (!actor)
        return false;
    fem_drawing *drawing = &stream->drawings[index];
    if (drawing->positions)
        fem_drawing_pose(drawing, actor);
    else
        stream->status = fem_drawing_start(drawing, actor, &stream->err);
    if (stream->status != FEM_OK)
        return false;
    *surface = (fempipe_surface){.vertex_count = drawing->surface.vertex_count,
                                 .positions = (const double(*)[3])drawing->positions,
                                 .normals = (const float(*)[3])drawing->normals,
                                 .uvs = (const float(*)[2])drawing->surface.uvs,
                                 .vertex_pieces = drawing->vertex_pieces,
                                 .triangle_count = drawing->surface.triangle_count,
                                 .triangles = (const uint32_t(*)[3])drawing->surface.triangles,
                                 .triangle_hidden = drawing->triangle_hidden};
    return true;
}
