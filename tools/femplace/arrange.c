#include "arrange.h"

#include "base/rotation.h"
#include "body/topology.h"
#include "columns.h"
#include "place.h"

#include <stdio.h>
#include <string.h>

static const double MAX_BYTES = 8e9; /* of all the copies */

bool is_chosen(const fem_body *body, const place_request *request)
{
    return !request->only || strcmp(body->name, request->only) == 0;
}

/* The height of its lowest point once the request has turned it. A shell's wall counts. */
static fem_status find_lowest(double *lowest, const fem_body *body, const place_request *request,
                              fem_error *err)
{
    fem_asset asset;
    fem_placement place;
    fem_surface surface = {0};
    FEM_TRY(fem_asset_get(&asset, body, err));
    FEM_TRY(fem_placement_get(body, &place, err));
    if (body->kind == FEM_SURFACE)
        FEM_TRY(fem_body_get(body, &fem_surface_chunk, &surface, err));
    fem_vec3 up = fem_mat_mul(request->rotation, place.rotation).row[1];
    double base = fem_dot(request->rotation.row[1], place.translation);
    if (body->kind == FEM_RIGID && asset.rigid.shape == FEM_RIGID_SPHERE) {
        *lowest = fem_min(*lowest, base - asset.rigid.half_size.x);
        return FEM_OK;
    }
    for (int i = 0; i < 3; i++)
        up.at[i] *= request->stretch.at[i];
    const fem_mesh *mesh = &asset.mesh;
    for (size_t v = 0; v < surface.vertex_count; v++)
        *lowest = fem_min(*lowest, base + fem_dot(up, surface.positions[v]));
    for (size_t v = 0; v < asset.collision_mesh.vertex_count; v++)
        *lowest = fem_min(*lowest, base + fem_dot(up, asset.collision_mesh.positions[v]));
    for (size_t n = 0; n < mesh->node_count && body->kind == FEM_SHELL; n++) {
        fem_vec3 inner = mesh->inner ? mesh->inner[n] : mesh->nodes[n];
        double radius =
            (mesh->inner ? fem_distance(inner, mesh->nodes[n]) : mesh->thickness[n]) / 2;
        *lowest = fem_min(*lowest, base + fem_dot(up, fem_add(inner, mesh->nodes[n])) / 2 - radius);
    }
    return FEM_OK;
}

fem_status place_group(fem_scene *scene, const place_request *request, fem_error *err)
{
    place_request own = *request;
    double lowest = HUGE_VAL;
    for (size_t b = 0; b < scene->bodies.count && own.on_floor; b++)
        if (is_chosen(&scene->bodies.items[b], &own))
            FEM_TRY(find_lowest(&lowest, &scene->bodies.items[b], &own, err));
    own.translation.y -= lowest < HUGE_VAL ? lowest : 0;
    for (size_t b = 0; b < scene->bodies.count; b++)
        if (is_chosen(&scene->bodies.items[b], &own))
            FEM_TRY(place_body(&scene->bodies.items[b], scene, &own, err));
    return FEM_OK;
}

/* Gives the number to those of the names that are in the group. Returns whether any was. */
static bool number_names(char (**names)[NAME_SIZE], size_t count, const fem_scene *group,
                         size_t number, fem_pool *pool)
{
    bool any = false;
    *names = fem_pool_adopt(pool, fem_copy(*names, count, NAME_SIZE));
    for (size_t i = 0; i < count; i++)
        for (size_t b = 0; b < group->bodies.count; b++)
            if (strcmp((*names)[i], group->bodies.items[b].name) == 0) {
                snprintf((*names)[i], NAME_SIZE, "%.230s.%zu", group->bodies.items[b].name, number);
                any = true;
                break;
            }
    return any;
}

/* Bodies that are joined within the group are joined within each copy, so that needs its own
 * names. */
static fem_status keep_joints_within(fem_scene *group, size_t number, fem_error *err)
{
    bool any = false;
    for (size_t b = 0; b < group->bodies.count; b++) {
        fem_placement place;
        fem_pool pool = {0};
        FEM_TRY(fem_placement_get(&group->bodies.items[b], &place, err));
        any |= number_names(&place.glue_bodies, place.glue_count, group, number, &pool);
        any |= number_names(&place.joint_bodies, place.joint_count, group, number, &pool);
        fem_body_put(&group->bodies.items[b], &fem_placement_chunk, &place);
        fem_pool_free(&pool);
    }
    for (size_t b = 0; b < group->bodies.count && any; b++) {
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "%.230s.%zu", group->bodies.items[b].name, number);
        fem_body_rename(&group->bodies.items[b], name);
    }
    return FEM_OK;
}

enum {
    X,
    AX = X + 3,
    QX = AX + 4,
    VX = QX + 4,
    WX = VX + 3,
    START = WX + 3,
    WAKE,
    NAME,
    COLUMN_COUNT
};

static fem_status request_of_row(place_request *own, const number_table *table, size_t r,
                                 const place_request *request, fem_error *err)
{
    const double *row = table->numbers + r * COLUMN_COUNT;
    const fem_table *cells = table->set.tables.items;
    uint32_t names = number_table_column(table, "name");
    fem_vec3 rotation;
    FEM_TRY(number_table_rotation(&rotation, table, r, AX, QX, err));
    *own = (place_request){.rotation = fem_rotation_from_vector(rotation),
                           .translation = fem_vec(row[X], row[X + 1], row[X + 2]),
                           .velocity = fem_vec(row[VX], row[VX + 1], row[VX + 2]),
                           .spin = fem_vec(row[WX], row[WX + 1], row[WX + 2]),
                           .stretch = fem_vec(1, 1, 1),
                           .start = row[START],
                           .has_start = table->given[START],
                           .wake = row[WAKE],
                           .has_wake = table->given[WAKE],
                           .on_floor = request->on_floor,
                           .name = names == FEM_NONE ? NULL : fem_table_at(cells, r, names)->text};
    own->translation.y += request->on_floor ? request->translation.y : 0;
    if (own->start < 0 || own->wake < 0 ||
        (own->name && (!own->name[0] || strlen(own->name) >= NAME_SIZE)))
        return fem_fail(err, FEM_BAD_INPUT,
                        "%s: row %zu has a time below 0, or a name not of 1 to %d bytes",
                        cells->source, r + 1, NAME_SIZE - 1);
    return FEM_OK;
}

static fem_status add_copy(fem_scene *made, const fem_scene *scene, const bool *chosen,
                           const place_request *own, size_t number, fem_error *err)
{
    fem_scene group = {0};
    for (size_t b = 0; b < scene->bodies.count; b++)
        if (chosen[b])
            FEM_PUSH(group.bodies, fem_body_copy(&scene->bodies.items[b]));
    fem_status status =
        own->name && group.bodies.count > 1
            ? fem_fail(err, FEM_BAD_INPUT, "a column of names is for copies of one body")
            : place_group(&group, own, err);
    if (status == FEM_OK && group.bodies.count > 1)
        status = keep_joints_within(&group, number, err);
    for (size_t b = 0; b < group.bodies.count; b++)
        FEM_PUSH(made->bodies, group.bodies.items[b]);
    free(group.bodies.items);
    return status;
}

/* `made` has the first copy. The parts that it shares with the original cost nothing. */
static fem_status check_size(const fem_scene *made, size_t copy_count, fem_error *err)
{
    double bytes = 0;
    for (size_t b = 0; b < made->bodies.count; b++) {
        const fem_chunks *parts = &made->bodies.items[b].chunks;
        for (size_t i = 0; i < parts->count; i++)
            bytes +=
                parts->items[i].sharers ? 0 : (double)parts->items[i].size * (double)copy_count;
    }
    if (bytes > MAX_BYTES)
        return fem_fail(err, FEM_BAD_INPUT,
                        "%zu copies would take %.3g GB: use fewer, or a lighter model", copy_count,
                        bytes / 1e9);
    return FEM_OK;
}

fem_status place_instances(fem_scene *scene, const bool *chosen, const place_request *request,
                           fem_error *err)
{
    static const column_kind kinds[COLUMN_COUNT] = {{"x", "m"},
                                                    {"y", "m"},
                                                    {"z", "m"},
                                                    {"ax", ""},
                                                    {"ay", ""},
                                                    {"az", ""},
                                                    {"degrees", "degrees"},
                                                    {"qx", ""},
                                                    {"qy", ""},
                                                    {"qz", ""},
                                                    {"qw", ""},
                                                    {"vx", "m/s"},
                                                    {"vy", "m/s"},
                                                    {"vz", "m/s"},
                                                    {"wx", "rad/s"},
                                                    {"wy", "rad/s"},
                                                    {"wz", "rad/s"},
                                                    {"start", "s"},
                                                    {"wake", "s"},
                                                    {"name", NULL}};
    number_table table = {0};
    fem_scene made = {0};
    fem_status status =
        number_table_read(&table, request->instances, kinds, COLUMN_COUNT, QX, request->notes, err);
    for (size_t b = 0; b < scene->bodies.count; b++)
        if (!chosen[b])
            FEM_PUSH(made.bodies, fem_body_copy(&scene->bodies.items[b]));
    for (size_t r = 0; r < table.row_count && status == FEM_OK; r++) {
        place_request own;
        status = request_of_row(&own, &table, r, request, err);
        if (status == FEM_OK)
            status = add_copy(&made, scene, chosen, &own, r + 1, err);
        if (status == FEM_OK && r == 0)
            status = check_size(&made, table.row_count, err);
    }
    fem_scene old = {.bodies = scene->bodies};
    scene->bodies = made.bodies;
    fem_scene_free(&old);
    number_table_free(&table);
    return status;
}
