#include "body/region.h"

#include "base/text.h"
#include "body/shell.h"

#include <float.h>
#include <string.h>

static const struct {
    const char *prefix, *form;
    fem_region_kind kind;
    size_t number_count;
} SHAPES[] = {
    {"box:", "x0,y0,z0,x1,y1,z1", FEM_REGION_BOX, 6},
    {"sphere:", "x,y,z,r", FEM_REGION_SPHERE, 4},
    {"near:", "x,y,z", FEM_REGION_NEAR, 3},
};

static const char *const OF_MODEL[] = {"material:", "node:", "top", "bottom", "rim"};

static fem_status set_shape(fem_region *region, const double numbers[6], fem_error *err)
{
    fem_vec3 first = fem_vec(numbers[0], numbers[1], numbers[2]);
    if (region->kind == FEM_REGION_BOX) {
        fem_vec3 corners[] = {first, fem_vec(numbers[3], numbers[4], numbers[5])};
        region->box = fem_aabb_of(corners, 2);
        region->centre = fem_aabb_centre(region->box);
        return FEM_OK;
    }
    if (numbers[3] < 0)
        return fem_fail(err, FEM_USAGE, "a sphere's radius cannot be negative");
    region->box = fem_aabb_padded((fem_aabb){first, first}, numbers[3]);
    region->centre = first;
    region->radius = numbers[3];
    return FEM_OK;
}

fem_status fem_region_parse(fem_region *region, const char *text, fem_error *err)
{
    static const char mesh[] = "mesh:", group[] = "group:";
    *region = (fem_region){.text = text};
    if (strcmp(text, "all") == 0)
        return FEM_OK;
    if (strncmp(text, mesh, strlen(mesh)) == 0 && text[strlen(mesh)] != '\0') {
        region->kind = FEM_REGION_MESH;
        return FEM_OK;
    }
    if (strncmp(text, group, strlen(group)) == 0 && text[strlen(group)] != '\0') {
        region->kind = FEM_REGION_GROUP;
        return FEM_OK;
    }
    for (size_t i = 0; i < FEM_COUNT(OF_MODEL); i++) {
        size_t length = strlen(OF_MODEL[i]);
        if (strncmp(text, OF_MODEL[i], length) == 0 &&
            (text[length - 1] == ':') == (text[length] != '\0')) {
            *region = (fem_region){FEM_REGION_GROUP, text, .of_model = true};
            return FEM_OK;
        }
    }
    for (size_t i = 0; i < FEM_COUNT(SHAPES); i++) {
        size_t length = strlen(SHAPES[i].prefix);
        if (strncmp(text, SHAPES[i].prefix, length) != 0)
            continue;
        double numbers[6] = {0};
        if (!fem_parse_numbers(numbers, SHAPES[i].number_count, text + length,
                               strlen(text + length)))
            return fem_fail(err, FEM_USAGE, "expected the region %s%s", SHAPES[i].prefix,
                            SHAPES[i].form);
        region->kind = SHAPES[i].kind;
        return set_shape(region, numbers, err);
    }
    return fem_fail(
        err, FEM_USAGE,
        "'%.200s' is not a region: expected all, top, bottom, rim, box:x0,y0,z0,x1,y1,z1, "
        "sphere:x,y,z,r, near:x,y,z, mesh:FILE, material:NAME, node:NAME or group:NAME",
        text);
}

void fem_region_free(fem_region *region)
{
    if (region->solid)
        region->release(region->solid);
    *region = (fem_region){0};
}

static fem_vec3 clamp_to(fem_aabb box, fem_vec3 point)
{
    for (int i = 0; i < 3; i++)
        point.at[i] = fem_clamp(point.at[i], box.low.at[i], box.high.at[i]);
    return point;
}

bool fem_region_contains(const fem_region *region, fem_vec3 point, double size)
{
    if (region->kind == FEM_REGION_ALL || region->kind == FEM_REGION_NEAR)
        return region->kind == FEM_REGION_ALL;
    double slack = FEM_REGION_BORDER * size + 4 * DBL_EPSILON * fem_length(point);
    if (region->kind == FEM_REGION_SPHERE)
        return fem_distance(point, region->centre) <= region->radius + slack;
    return fem_distance(point, clamp_to(region->box, point)) <= slack &&
           (region->kind == FEM_REGION_BOX ||
            (region->solid && region->encloses(region->solid, point, slack)));
}

fem_vec3 fem_region_nearest(const fem_region *region, fem_vec3 point)
{
    if (fem_region_contains(region, point, 0))
        return point;
    if (region->kind == FEM_REGION_BOX)
        return clamp_to(region->box, point);
    if (region->solid)
        return region->nearest(region->solid, point);
    return fem_add_scaled(region->centre, region->radius, fem_unit(fem_sub(point, region->centre)));
}

static fem_status empty(const fem_region *region, const char *item, fem_aabb bounds, fem_error *err)
{
    return fem_fail(err, FEM_BAD_INPUT,
                    "the region %.300s is empty: it holds no %s. In its own rest coordinates, the "
                    "body's bounds are box:%.9g,%.9g,%.9g,%.9g,%.9g,%.9g",
                    region->text ? region->text : "all", item, bounds.low.x, bounds.low.y,
                    bounds.low.z, bounds.high.x, bounds.high.y, bounds.high.z);
}

static uint32_t nearest_node(fem_vec3 point, const fem_vec3 *nodes, size_t node_count)
{
    uint32_t nearest = 0;
    for (uint32_t n = 1; n < node_count; n++)
        if (fem_distance(nodes[n], point) < fem_distance(nodes[nearest], point))
            nearest = n;
    return nearest;
}

fem_status fem_region_nodes(fem_indices *chosen, const fem_region *region, const fem_vec3 *nodes,
                            size_t node_count, fem_error *err)
{
    fem_aabb bounds = fem_aabb_of(nodes, node_count);
    double size = fem_aabb_diagonal(bounds);
    size_t before = chosen->count;
    if (region->kind == FEM_REGION_NEAR && node_count > 0)
        FEM_PUSH(*chosen, nearest_node(region->centre, nodes, node_count));
    for (uint32_t n = 0; n < node_count; n++)
        if (fem_region_contains(region, nodes[n], size))
            FEM_PUSH(*chosen, n);
    return chosen->count > before ? FEM_OK : empty(region, "node", bounds, err);
}

fem_status fem_region_tets(fem_indices *chosen, const fem_region *region, const fem_mesh *mesh,
                           fem_error *err)
{
    fem_aabb bounds = fem_aabb_of(mesh->nodes, mesh->node_count);
    double size = fem_aabb_diagonal(bounds);
    size_t before = chosen->count;
    uint32_t near = region->kind == FEM_REGION_NEAR
                        ? nearest_node(region->centre, mesh->nodes, mesh->node_count)
                        : FEM_NONE;
    for (uint32_t t = 0; t < fem_mesh_element_count(mesh); t++) {
        const uint32_t *corners = fem_mesh_element(mesh, t);
        fem_vec3 centre = {0};
        bool touches = false;
        for (int corner = 0; corner < fem_face_size(corners); corner++) {
            centre =
                fem_add_scaled(centre, 1.0 / fem_face_size(corners), mesh->nodes[corners[corner]]);
            touches = touches || corners[corner] == near;
        }
        if (touches || fem_region_contains(region, centre, size))
            FEM_PUSH(*chosen, t);
    }
    return chosen->count > before ? FEM_OK : empty(region, "tetrahedron's centre", bounds, err);
}

fem_status fem_region_point(fem_vec3 *point, const fem_region *region, fem_aabb bounds,
                            fem_error *err)
{
    *point = region->kind == FEM_REGION_ALL ? fem_aabb_centre(bounds) : region->centre;
    if (region->kind == FEM_REGION_ALL || region->kind == FEM_REGION_NEAR)
        return FEM_OK;
    if (region->kind == FEM_REGION_GROUP)
        return empty(region, "node", bounds, err);
    fem_aabb shared = {clamp_to(bounds, region->box.low), clamp_to(bounds, region->box.high)};
    if (region->kind == FEM_REGION_BOX)
        *point = fem_aabb_centre(shared);

    /* A mesh is judged by its box, since its centre need not be inside it. */
    fem_region outline = *region;
    outline.kind = region->kind == FEM_REGION_SPHERE ? FEM_REGION_SPHERE : FEM_REGION_BOX;
    if (!fem_region_contains(&outline, clamp_to(bounds, *point), fem_aabb_diagonal(bounds)))
        return empty(region, "part of the body", bounds, err);
    return FEM_OK;
}
