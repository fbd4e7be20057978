#include "library/asset.h"

#include "drawn.h"

#include <errno.h>
#include <string.h>

typedef struct {
    fempipe_asset *asset;
    fem_reader reader;
} loading;

static fem_status build(fempipe_asset *asset, fem_reader *reader, fem_error *err)
{
    FEM_TRY(fem_scene_read(&asset->scene, reader, err));
    if (asset->scene.recorded)
        return fem_fail(err, FEM_BAD_INPUT, "%s is a recording: load the scene that femstep read",
                        reader->name);
    asset->first_rope = asset->scene.bodies.count;
    FEM_TRY(fem_drawn_prepare(&asset->scene, err));
    fem_simulation models = {&asset->scene, .settings = sim_default_settings(),
                             .host.allocator = fem_tracked_allocator(&asset->heap)};
    FEM_TRY(fem_simulation_define(&models, err));
    asset->defs = models.defs;
    return FEM_OK;
}

static fempipe_status read_asset(void *data)
{
    loading *job = data;
    return fem_api_status(build(job->asset, &job->reader, fem_api_error()));
}

/* Closes the file. */
static fempipe_status load(FILE *file, const char *name, fem_allocator host, fempipe_asset **result)
{
    if (!file)
        return fem_api_fail(errno == ENOMEM ? FEMPIPE_OUT_OF_MEMORY : FEMPIPE_IO_ERROR,
                            "cannot open %s: %s", name, strerror(errno));
    loading job = {fem_asset_hold(fem_api_handle_new(&host, sizeof(fempipe_asset))),
                   {.file = file, .name = name}};
    if (job.asset)
        job.asset->heap.host = host;
    fempipe_status status =
        job.asset ? fem_api_guard(&job.asset->heap, read_asset, &job) : FEM_API_NO_MEMORY;
    fclose(file);
    if (status == FEMPIPE_OK)
        *result = job.asset;
    else
        fempipe_asset_release(job.asset);
    return status;
}

fempipe_status fempipe_asset_load(const char *path, const fempipe_host *host, fempipe_asset **asset)
{
    fem_allocator allocator;
    FEM_API_NEEDS(asset);
    *asset = NULL;
    FEM_API_NEEDS(path);
    FEM_API_TRY(fem_api_allocator(&allocator, host));
    return load(fopen(path, "rbe"), path, allocator, asset);
}

fempipe_status fempipe_asset_load_memory(const void *bytes, size_t size, const fempipe_host *host,
                                         fempipe_asset **asset)
{
    fem_allocator allocator;
    FEM_API_NEEDS(asset);
    *asset = NULL;
    if (size == 0)
        return fem_api_fail(FEMPIPE_BAD_ASSET, "the asset is empty, expected a .fem stream");
    FEM_API_NEEDS(bytes);
    FEM_API_TRY(fem_api_allocator(&allocator, host));
    return load(fmemopen((void *)bytes, size, "rb"), "the asset", allocator, asset);
}

void fempipe_asset_release(fempipe_asset *asset)
{
    if (!asset || atomic_fetch_sub(&asset->holders, 1) > 1)
        return;
    fem_tracked_clear(&asset->heap);
    fem_api_handle_free(asset->heap.host, asset);
}

size_t fempipe_asset_body_count(const fempipe_asset *asset)
{
    return asset ? asset->scene.bodies.count : 0;
}
