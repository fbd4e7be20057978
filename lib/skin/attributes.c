#include "skin/attributes.h"

#include "base/random.h"
#include "base/sets.h"
#include "geometry/triangles.h"

#include <stdio.h>
#include <string.h>

/* Walls that meet at less than about 25 degrees are shaded as one surface. */
static const double SMOOTH_COSINE = 0.9;
static const double WEIGHT_EXPONENT = 8;
/* A fresh break is paler and greyer than the outside, and a textured model gets plain plaster. */
static const float PLASTER[3] = {0.62F, 0.58F, 0.52F};
static const float PLASTER_SHARE = 0.35F;
static const float INNER_ROUGHNESS = 0.9F;

struct fem_attribute_mapper {
    const fem_complex *cut;
    const fem_surface *model;
    const fem_cracks *cracks;
    double tile;
    fem_vec3 *normals; /* of each inner facet, as it was before roughening */
    fem_groups around; /* each point's corners of inner facets, as 3 * facet + corner */
};

static fem_vec3 smooth_normal(const fem_attribute_mapper *mapper, const fem_facet *facet)
{
    const fem_cracks *cracks = mapper->cracks;
    fem_triangles walls = {cracks->wall_point_count, cracks->wall_points, cracks->wall_count,
                           cracks->walls};
    return fem_unit(facet->crack == FEM_NONE ? fem_facet_area(mapper->cut, facet)
                                             : fem_triangle_area(&walls, facet->source));
}

fem_attribute_mapper *fem_attribute_mapper_new(const fem_complex *cut, const fem_surface *model,
                                               const fem_cracks *cracks, double tile)
{
    size_t count = cut->facets.count;
    uint32_t *points = FEM_NEW(uint32_t, 3 * count);
    fem_attribute_mapper *mapper = FEM_NEW(fem_attribute_mapper, 1);
    *mapper = (fem_attribute_mapper){cut, model, cracks, tile, FEM_NEW(fem_vec3, count), {0}};
    for (size_t f = 0; f < count; f++) {
        const fem_facet *facet = &cut->facets.items[f];
        mapper->normals[f] = smooth_normal(mapper, facet);
        for (size_t i = 0; i < 3; i++)
            points[3 * f + i] = fem_facet_is_inner(facet) ? facet->corners[i] : FEM_NONE;
    }
    mapper->around = fem_groups_by_label(points, 3 * count, cut->points.count);
    fem_free(points);
    return mapper;
}

void fem_attribute_mapper_free(fem_attribute_mapper *mapper)
{
    fem_groups_free(&mapper->around);
    fem_free(mapper->normals);
    fem_free(mapper);
}

/* Barycentric coordinates. In a degenerate triangle the nearest corner has weight 1. */
static void barycentric(double weights[3], const fem_vec3 at[3], fem_vec3 point)
{
    fem_vec3 normal = fem_cross(fem_sub(at[1], at[0]), fem_sub(at[2], at[0]));
    double sum = 0;
    int nearest = 0;
    for (int i = 0; i < 3; i++) {
        fem_vec3 part = fem_cross(fem_sub(at[(i + 1) % 3], point), fem_sub(at[(i + 2) % 3], point));
        sum += weights[i] = fem_max(fem_dot(part, normal), 0);
        nearest = fem_distance(at[i], point) < fem_distance(at[nearest], point) ? i : nearest;
    }
    for (int i = 0; i < 3; i++)
        weights[i] = sum > 0 ? weights[i] / sum : i == nearest;
}

fem_attributes fem_attributes_outer(const fem_surface *model, uint32_t triangle, fem_vec3 point)
{
    const uint32_t *corners = model->triangles[triangle];
    fem_vec3 at[3], normal = fem_vec(0, 0, 0);
    double weights[3], uv[2] = {0, 0};
    for (int i = 0; i < 3; i++)
        at[i] = model->positions[corners[i]];
    barycentric(weights, at, point);
    for (int i = 0; i < 3; i++) {
        normal = fem_add_scaled(normal, weights[i], fem_from_floats(model->normals[corners[i]]));
        for (int k = 0; k < 2 && model->uvs; k++)
            uv[k] += weights[i] * model->uvs[corners[i]][k];
    }
    fem_attributes attributes = {.uv = {(float)uv[0], (float)uv[1]}};
    fem_to_floats(attributes.normal, fem_unit(normal));
    return attributes;
}

/* An area-weighted vertex normal. On a rough wall the weights are also random, so that a few facets
 * dominate. That looks almost like flat shading, with a sixth of the vertices. */
static fem_vec3 inner_normal(const fem_attribute_mapper *mapper, size_t own, uint32_t point)
{
    const fem_facet *facets = mapper->cut->facets.items;
    uint32_t crack = facets[own].crack;
    bool rough = crack != FEM_NONE && mapper->cracks->shapes[crack].height > 0;
    fem_vec3 sum = fem_vec(0, 0, 0);
    for (uint32_t i = mapper->around.start[point]; i < mapper->around.start[point + 1]; i++) {
        uint32_t corner = mapper->around.members[i], other = corner / 3;
        if (facets[other].sides[0] != facets[own].sides[0] ||
            facets[other].sides[1] != facets[own].sides[1] ||
            fem_dot(mapper->normals[other], mapper->normals[own]) < SMOOTH_COSINE)
            continue;
        double weight =
            rough ? pow(fem_random_between(&(fem_random){corner}, 0.1, 1), WEIGHT_EXPONENT) : 1;
        sum = fem_add_scaled(sum, weight, fem_facet_area(mapper->cut, &facets[other]));
    }
    return fem_length(sum) > 0 ? fem_unit(sum) : fem_vec(0, 1, 0);
}

/* The texture is projected along the nearest of 26 directions to the smooth wall's normal, so it
 * runs on across a wall and is stretched by at most a sixth. */
static fem_vec3 projection(fem_vec3 normal)
{
    double tilt = sin(FEM_PI / 8);
    for (int i = 0; i < 3; i++)
        normal.at[i] = (normal.at[i] > tilt) - (normal.at[i] < -tilt);
    return fem_unit(normal);
}

fem_attributes fem_attributes_at_corner(const fem_attribute_mapper *mapper, size_t index,
                                        int corner)
{
    const fem_facet *facet = &mapper->cut->facets.items[index];
    fem_vec3 point = fem_facet_corner(mapper->cut, facet, corner);
    if (!fem_facet_is_inner(facet))
        return fem_attributes_outer(mapper->model, facet->source, point);
    fem_vec3 along = projection(mapper->normals[index]), right = fem_perpendicular(along);
    fem_vec3 arm = fem_scale(fem_sub(point, mapper->model->positions[0]), 1 / mapper->tile);
    fem_attributes attributes = {
        .uv = {(float)fem_dot(arm, right), (float)fem_dot(arm, fem_cross(along, right))}};
    fem_to_floats(attributes.normal, inner_normal(mapper, index, facet->corners[corner]));
    return attributes;
}

fem_attributes fem_attributes_flipped(fem_attributes attributes)
{
    return (fem_attributes){{-attributes.normal[0], -attributes.normal[1], -attributes.normal[2]},
                            {-attributes.uv[0], attributes.uv[1]}};
}

void fem_surface_reserve(fem_surface *surface, fem_pool *pool, size_t vertices, size_t triangles,
                         bool has_uvs)
{
    surface->vertex_count = surface->triangle_count = 0;
    surface->positions = FEM_TAKE(pool, fem_vec3, vertices);
    surface->normals = fem_pool_alloc(pool, vertices, sizeof *surface->normals);
    surface->uvs = has_uvs ? fem_pool_alloc(pool, vertices, sizeof *surface->uvs) : NULL;
    surface->triangles = fem_pool_alloc(pool, triangles, sizeof *surface->triangles);
    surface->triangle_materials = FEM_TAKE(pool, uint32_t, triangles);
    surface->starts_quad = NULL;
}

fem_render_material fem_inner_material(fem_render_material outer, bool textured)
{
    float share = textured ? 1 : PLASTER_SHARE;
    for (int i = 0; i < 3; i++)
        outer.colour[i] += share * (PLASTER[i] - outer.colour[i]);
    outer.metallic *= 1 - share;
    outer.roughness = INNER_ROUGHNESS;
    return outer;
}

/* Derived from the material that covers the largest area of the model. */
static fem_render_material default_inner_material(const fem_surface *model)
{
    double *areas = FEM_NEW(double, model->material_count);
    size_t most = 0;
    for (size_t t = 0; t < model->triangle_count; t++)
        areas[model->triangle_materials[t]] +=
            fem_length(fem_triangle_area(&FEM_TRIANGLES_OF(*model), t));
    for (size_t i = 1; i < model->material_count; i++)
        most = areas[i] > areas[most] ? i : most;
    fem_free(areas);
    return fem_inner_material(model->materials[most], model->material_images[most] != FEM_NONE);
}

static void *copy_extended(fem_pool *pool, const void *items, size_t count, size_t more,
                           size_t size)
{
    void *copy = fem_pool_alloc(pool, count + more, size);
    return count > 0 ? memcpy(copy, items, count * size) : copy;
}

static void name_inner_material(fem_surface *cut)
{
    char *name = cut->material_names[cut->material_count - 1];
    size_t tries = 1;
    snprintf(name, FEM_NAME_SIZE, "inner");
    for (size_t i = 0; i + 1 < cut->material_count;)
        if (strcmp(cut->material_names[i++], name) == 0) {
            snprintf(name, FEM_NAME_SIZE, "inner%zu", ++tries);
            i = 0;
        }
}

void fem_surface_add_inner_material(fem_surface *cut, fem_pool *pool, const fem_surface *model,
                                    const fem_skin_options *options)
{
    size_t count = model->material_count, images = model->image_count,
           bytes = model->image_byte_count;
    cut->material_count = count + 1;
    cut->materials = copy_extended(pool, model->materials, count, 1, sizeof *cut->materials);
    cut->material_names =
        copy_extended(pool, model->material_names, count, 1, sizeof *cut->material_names);
    cut->material_images =
        copy_extended(pool, model->material_images, count, 1, sizeof *cut->material_images);
    cut->materials[count] =
        options->inner_material ? *options->inner_material : default_inner_material(model);
    cut->material_images[count] = options->inner_image ? (uint32_t)images : FEM_NONE;
    name_inner_material(cut);
    if (!options->inner_image)
        return;
    cut->image_count = images + 1;
    cut->images = copy_extended(pool, model->images, images, 1, sizeof *cut->images);
    cut->images[images][0] = (uint32_t)bytes;
    cut->images[images][1] = (uint32_t)options->inner_image_size;
    cut->image_byte_count = bytes + options->inner_image_size;
    cut->image_bytes = copy_extended(pool, model->image_bytes, bytes, options->inner_image_size, 1);
    memcpy(cut->image_bytes + bytes, options->inner_image, options->inner_image_size);
}
