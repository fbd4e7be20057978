#include "import/region.h"

#include "geometry/triangle_bvh.h"
#include "import/model.h"

#include <string.h>

typedef struct {
    fem_model model;
    fem_triangle_bvh bvh;
} solid;

static bool encloses(const void *context, fem_vec3 point, double slack)
{
    const fem_triangle_bvh *bvh = &((const solid *)context)->bvh;
    return fem_is_inside(bvh, point) || fem_closest_point(bvh, point, slack).triangle != FEM_NONE;
}

static fem_vec3 nearest(const void *context, fem_vec3 point)
{
    return fem_closest_point(&((const solid *)context)->bvh, point, HUGE_VAL).point;
}

static void release(void *context)
{
    solid *shape = context;
    fem_triangle_bvh_free(&shape->bvh);
    fem_model_free(&shape->model);
    free(shape);
}

fem_status fem_region_load(fem_region *region, const char *assets, fem_error *err)
{
    if (region->kind == FEM_REGION_GROUP)
        return fem_fail(
            err, FEM_USAGE,
            "%.200s: such a region is for femassemble, crackmark, femplace and femprobe",
            region->text);
    return fem_region_load_any(region, assets, err);
}

fem_status fem_region_load_any(fem_region *region, const char *assets, fem_error *err)
{
    if (region->kind != FEM_REGION_MESH || region->solid)
        return FEM_OK;
    const char *path = strchr(region->text, ':') + 1;
    solid *shape = FEM_NEW(solid, 1);
    shape->model.assets = assets;
    fem_status status = fem_model_read(&shape->model, path, err);
    if (status != FEM_OK) {
        release(shape);
        return fem_fail_within(err, status, "the region %.200s", region->text);
    }
    const fem_surface *surface = &shape->model.surface;
    shape->bvh = fem_triangle_bvh_build(FEM_TRIANGLES_OF(*surface));
    region->box = fem_aabb_of(surface->positions, surface->vertex_count);
    region->centre = fem_aabb_centre(region->box);
    region->solid = shape;
    region->triangles = FEM_TRIANGLES_OF(*surface);
    region->encloses = encloses;
    region->nearest = nearest;
    region->release = release;
    return FEM_OK;
}

fem_status fem_region_read(fem_region *region, const char *text, fem_error *err)
{
    FEM_TRY(fem_region_parse(region, text, err));
    if (strcmp(text, "mesh:-") == 0)
        return fem_fail(err, FEM_USAGE, "a region's mesh cannot be standard input: name a file");
    return FEM_OK;
}

fem_status fem_region_read_suffix(fem_region *region, size_t *length, const char *text,
                                  fem_error *err)
{
    *region = (fem_region){0};
    *length = strcspn(text, "@");
    return text[*length] ? fem_region_read(region, text + *length + 1, err) : FEM_OK;
}
