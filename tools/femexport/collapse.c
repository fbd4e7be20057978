#include "collapse.h"

static collapsing_track find_patches(const cache_track *source)
{
    collapsing_track c = {.track = track_apart_by_opening(source)};
    const export_mesh *mesh = c.track.mesh;
    c.point_openings = FEM_NEW(uint32_t, mesh->point_count);
    c.point_patches = fem_sets_new(mesh->point_count);
    for (size_t t = 0; t < mesh->surface.triangle_count; t++) {
        const uint32_t *corners = mesh->surface.triangles[t];
        for (int i = 0; i < 3; i++) {
            uint32_t point = mesh->vertex_points[corners[i]];
            c.point_openings[point] = c.track.openings[t];
            fem_sets_join(c.point_patches, point, mesh->vertex_points[corners[0]]);
        }
    }
    c.patch_count = fem_sets_number(c.point_patches, mesh->point_count);
    return c;
}

collapsing_track *collapsing_tracks_new(const frame_cache *cache)
{
    collapsing_track *tracks = FEM_NEW(collapsing_track, cache->track_count);
    for (size_t i = 0; i < cache->track_count; i++)
        tracks[i] = find_patches(&cache->tracks[i]);
    return tracks;
}

void collapsing_tracks_free(collapsing_track *tracks, size_t count)
{
    for (size_t i = 0; tracks && i < count; i++) {
        track_free(&tracks[i].track);
        free(tracks[i].point_openings);
        free(tracks[i].point_patches);
    }
    free(tracks);
}

cached_frame collapsing_load(const collapsing_track *track, size_t frame)
{
    cached_frame cached = cache_load(&track->track, frame);
    size_t count = track->track.mesh->point_count;
    fem_aabb *boxes = FEM_NEW(fem_aabb, track->patch_count);
    for (size_t i = 0; i < track->patch_count; i++)
        boxes[i] = fem_aabb_empty();
    for (int pass = 0; pass < 2; pass++)
        for (size_t p = 0; p < count; p++) {
            if (cached.present && track->point_openings[p] <= frame)
                continue;
            fem_aabb *box = &boxes[cached.present ? track->point_patches[p] : 0];
            if (pass == 0)
                *box = fem_aabb_include(*box, cached.points[p]);
            else
                cached.points[p] = fem_aabb_centre(*box);
        }
    free(boxes);
    return cached;
}
