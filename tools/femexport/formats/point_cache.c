/* The point caches PC2 and MDD, which differ only in their header and byte order. */
#include "formats/formats.h"

#include <string.h>

typedef void header_writer(sink *out, size_t point_count, size_t frame_count,
                           const frame_selection *selection);

static void put_word(sink *out, const void *word, bool big_endian)
{
    uint32_t bits;
    memcpy(&bits, word, sizeof bits);
    sink_u32(out, big_endian ? __builtin_bswap32(bits) : bits);
}

static void write_pc2_header(sink *out, size_t point_count, size_t frame_count,
                             const frame_selection *selection)
{
    const float start = 0, frames_per_sample = (float)selection->request.every;
    sink_write(out, "POINTCACHE2", sizeof "POINTCACHE2");
    sink_u32(out, 1);
    sink_u32(out, point_count);
    put_word(out, &start, false);
    put_word(out, &frames_per_sample, false);
    sink_u32(out, frame_count);
}

static void write_mdd_header(sink *out, size_t point_count, size_t frame_count,
                             const frame_selection *selection)
{
    put_word(out, &(uint32_t){(uint32_t)frame_count}, true);
    put_word(out, &(uint32_t){(uint32_t)point_count}, true);
    for (size_t f = 0; f < frame_count; f++)
        put_word(out, &(float){(float)((double)f / selection->fps)}, true);
}

static void write_points(job *j, const collapsing_track *source, size_t frame, bool big_endian,
                         sink *out)
{
    const cache_track *track = &source->track;
    cached_frame cached = collapsing_load(source, frame);
    for (size_t p = 0; p < track->mesh->point_count; p++) {
        float point[3];
        job_round_point(j, point, cached.points[p], track->rounding);
        for (int i = 0; i < 3; i++)
            put_word(out, &point[i], big_endian);
    }
    cached_frame_free(&cached);
}

static fem_status write_cache(job *j, header_writer *write_header, bool big_endian, fem_error *err)
{
    sink out;
    FEM_TRY(outputs_open(&j->files, NULL, FEM_OUTPUT_BINARY, &out, err));
    FEM_TRY(cache_record(&j->cache, &j->selection, err));
    collapsing_track *tracks = collapsing_tracks_new(&j->cache);
    size_t count = j->cache.track_count, point_count = 0;
    fem_status status = FEM_OK;
    if (j->files.is_stream)
        fem_text_add(&j->notes, "a cache needs its matching OBJ, which only -o FILE writes\n");
    else
        status = obj_write_base(j, tracks, err);
    for (size_t i = 0; i < count; i++)
        point_count += tracks[i].track.mesh->point_count;
    write_header(&out, point_count, j->cache.frame_count, &j->selection);
    for (size_t f = 0; f < j->cache.frame_count && status == FEM_OK && !out.failure; f++)
        for (size_t i = 0; i < count; i++)
            write_points(j, &tracks[i], f, big_endian, &out);
    collapsing_tracks_free(tracks, count);
    FEM_TRY(status);
    FEM_TRY(spool_check(&j->cache.spool, err));
    return outputs_finish(&j->files, &out, err);
}

fem_status pc2_write(job *j, fem_error *err)
{
    return write_cache(j, write_pc2_header, false, err);
}

fem_status mdd_write(job *j, fem_error *err)
{
    return write_cache(j, write_mdd_header, true, err);
}
