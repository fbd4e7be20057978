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
/* Glass breaks to a slight haze, so that its cracks catch the light. */
static const float GLASS_ROUGHNESS = 0.15F;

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
    fem_vec3 at[3];
    double weights[3];
    for (int i = 0; i < 3; i++)
        at[i] = model->positions[corners[i]];
    barycentric(weights, at, point);
    return fem_attributes_blend(model, corners, weights, 3);
}

fem_attributes fem_attributes_inner(const fem_surface *model, fem_vec3 normal, fem_vec3 right,
                                    double u, double v)
{
    fem_attributes attributes = {.uv = {(float)u, (float)v}};
    fem_to_floats(attributes.normal, normal);
    if (model->tangents) {
        fem_to_floats(attributes.tangent, fem_tangent_along(right, normal));
        attributes.tangent[3] = 1;
    }
    for (int i = 0; i < 4 && model->colours; i++)
        attributes.colour[i] = 1;
    for (int set = 0; set < FEM_UV_SETS; set++)
        if (model->uv_sets[set])
            memcpy(attributes.uv_sets[set], attributes.uv, sizeof attributes.uv);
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
    return fem_attributes_inner(mapper->model, inner_normal(mapper, index, facet->corners[corner]),
                                right, fem_dot(arm, right), fem_dot(arm, fem_cross(along, right)));
}

fem_attributes fem_attributes_flipped(fem_attributes attributes)
{
    for (int i = 0; i < 3; i++) {
        attributes.normal[i] = -attributes.normal[i];
        attributes.tangent[i] = -attributes.tangent[i];
    }
    attributes.uv[0] = -attributes.uv[0];
    for (int set = 0; set < FEM_UV_SETS; set++)
        attributes.uv_sets[set][0] = -attributes.uv_sets[set][0];
    return attributes;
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

size_t fem_main_material(const fem_surface *surface, size_t outer_count)
{
    double *areas = FEM_NEW(double, surface->material_count);
    size_t most = 0;
    for (size_t t = 0; t < surface->triangle_count; t++)
        areas[surface->triangle_materials[t]] +=
            fem_length(fem_triangle_area(&FEM_TRIANGLES_OF(*surface), t));
    for (size_t i = 1; i < outer_count; i++)
        most = areas[i] > areas[most] ? i : most;
    fem_free(areas);
    return most;
}

fem_pbr_material fem_derive_inner_material(const fem_surface *surface, size_t outer_count)
{
    fem_pbr_material outer = fem_surface_material(surface, fem_main_material(surface, outer_count));
    bool painted = outer.textures[FEM_COLOUR_MAP].bytes || surface->colours;
    fem_pbr_material inner =
        fem_pbr_material_make("inner", fem_inner_material(outer.base, painted));
    if (outer.textures[FEM_METAL_ROUGH_MAP].bytes)
        inner.base.metallic = 0;
    if (outer.alpha_mode != FEM_ALPHA_BLEND)
        inner.base.colour[3] = 1;
    if (outer.factors.transmission > 0 && !outer.textures[FEM_TRANSMISSION_MAP].bytes) {
        inner = outer;
        memset(inner.textures, 0, sizeof inner.textures);
        inner.name = "inner";
        inner.base.metallic = 0;
        inner.base.roughness = fmaxf(
            outer.textures[FEM_METAL_ROUGH_MAP].bytes ? 0 : outer.base.roughness, GLASS_ROUGHNESS);
        memset(inner.factors.emissive, 0, sizeof inner.factors.emissive);
    }
    inner.alpha_mode = inner.base.colour[3] < 1 && outer.alpha_mode == FEM_ALPHA_BLEND
                           ? FEM_ALPHA_BLEND
                           : FEM_ALPHA_OPAQUE;
    inner.flags = FEM_DERIVED_INNER;
    return inner;
}

static void name_inner_material(char name[FEM_NAME_SIZE], const fem_surface *model)
{
    size_t tries = 1;
    snprintf(name, FEM_NAME_SIZE, "inner");
    for (size_t i = 0; i < model->material_count;)
        if (strcmp(model->material_names[i++], name) == 0) {
            snprintf(name, FEM_NAME_SIZE, "inner%zu", ++tries);
            i = 0;
        }
}

void fem_surface_add_inner_material(fem_surface *cut, fem_pool *pool, const fem_surface *model,
                                    const fem_skin_options *options)
{
    size_t count = model->material_count;
    char name[FEM_NAME_SIZE];
    name_inner_material(name, model);
    fem_pbr_material *materials = fem_surface_materials(model, pool, 1);
    materials[count] = options->inner_material ? *options->inner_material
                                               : fem_derive_inner_material(model, count);
    materials[count].name = name;
    fem_surface_set_materials(cut, pool, materials, count + 1);
}
