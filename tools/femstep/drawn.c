#include "drawn.h"

#include "base/context.h"
#include "base/rotation.h"
#include "body/warp.h"

#include <string.h>

/* A rope is a tube of rings. The first and the last are points, which close it. */
enum { SIDES = 8, SEGMENTS = 24, RINGS = SEGMENTS + 3, ROPE_VERTICES = SIDES * RINGS };
static const double ROPE_RADIUS = 0.006; /* over its length */
static const char ROPE_NAME[] = "rope";

/* The middle line of a rope that hangs between its ends as a parabola of its length. */
static void hang(fem_vec3 line[SEGMENTS + 1], const fem_vec3 ends[2], double length,
                 const fem_run *run)
{
    double low = 0, high = length / 2;
    for (int round = 0; round < 20; round++) {
        double sag = round < 19 ? (low + high) / 2 : low, total = 0;
        for (int i = 0; i <= SEGMENTS; i++) {
            double s = (double)i / SEGMENTS;
            line[i] = fem_add_scaled(fem_add_scaled(ends[0], s, fem_sub(ends[1], ends[0])),
                                     4 * s * (1 - s) * sag, fem_unit(run->gravity));
            total += i > 0 ? fem_distance(line[i], line[i - 1]) : 0;
        }
        *(total < (1 - 1e-3) * length ? &low : &high) = sag;
    }
    for (int i = 1; i < SEGMENTS && run->has_floor; i++)
        line[i].y = fem_max(
            line[i].y, fem_min(run->floor + ROPE_RADIUS * length, fem_max(ends[0].y, ends[1].y)));
}

static void draw_rope(fem_vec3 *points, float (*normals)[3], const fem_vec3 ends[2], double length,
                      const fem_run *run)
{
    fem_vec3 line[SEGMENTS + 1], along = fem_vec(0, 1, 0), out = fem_vec(0.6, 0, 0.8);
    hang(line, ends, length, run);
    for (int ring = 0; ring < RINGS; ring++) {
        int i = FEM_MIN(FEM_MAX(ring - 1, 0), SEGMENTS), cap = (ring == RINGS - 1) - (ring == 0);
        fem_vec3 chord = fem_sub(line[FEM_MIN(i + 1, SEGMENTS)], line[FEM_MAX(i - 1, 0)]);
        along = fem_length(chord) > 0 ? fem_unit(chord) : along;
        out = fem_add_scaled(out, -fem_dot(out, along), along);
        out = fem_length(out) > 1e-3 ? fem_unit(out) : fem_perpendicular(along);
        for (int side = 0; side < SIDES; side++) {
            double angle = 2 * FEM_PI * side / SIDES;
            fem_vec3 normal =
                cap ? fem_scale(along, cap)
                    : fem_add_scaled(fem_scale(out, cos(angle)), sin(angle), fem_cross(along, out));
            points[ring * SIDES + side] = fem_add_scaled(line[i], ROPE_RADIUS * length, normal);
            fem_to_floats(normals[ring * SIDES + side], normal);
        }
    }
}

static fem_body make_rope(const fem_placement *place, size_t joint)
{
    fem_vec3 ends[2], points[ROPE_VERTICES];
    float normals[ROPE_VERTICES][3];
    uint32_t triangles[2 * ROPE_VERTICES][3], materials[2 * ROPE_VERTICES] = {0}, image = FEM_NONE;
    for (int e = 0; e < 2; e++)
        ends[e] = fem_add(place->translation,
                          fem_mat_apply(place->rotation, place->joint_shapes[joint].points[e]));
    draw_rope(points, normals, ends, place->joint_laws[joint].length, &(fem_run){.gravity.y = -1});
    size_t count = 0;
    for (uint32_t v = 0; v < ROPE_VERTICES - SIDES; v++) {
        uint32_t next = v - v % SIDES + (v + 1) % SIDES;
        if (v >= SIDES)
            memcpy(triangles[count++], (uint32_t[]){v, next, next + SIDES}, sizeof *triangles);
        if (v < ROPE_VERTICES - 2 * SIDES)
            memcpy(triangles[count++], (uint32_t[]){v, next + SIDES, v + SIDES}, sizeof *triangles);
    }
    char name[FEM_NAME_SIZE] = "rope";
    fem_body body = fem_body_make(ROPE_NAME, FEM_SURFACE, 0, 0);
    fem_body_put(&body, &fem_surface_chunk,
                 &(fem_surface){.vertex_count = ROPE_VERTICES,
                                .positions = points,
                                .normals = normals,
                                .triangle_count = count,
                                .triangles = triangles,
                                .triangle_materials = materials,
                                .material_count = 1,
                                .materials = &(fem_render_material){{0.3F, 0.19F, 0.09F, 1},
                                                                    .roughness = 0.9F},
                                .material_names = &name,
                                .material_images = &image});
    fem_body_put(&body, &fem_warp_chunk, &(fem_warp){ROPE_VERTICES});
    return body;
}

static bool is_rope(const fem_body *body)
{
    return body->kind == FEM_SURFACE && strcmp(body->name, ROPE_NAME) == 0 &&
           fem_body_has(body, &fem_warp_chunk);
}

fem_status fem_drawn_prepare(fem_scene *scene, fem_error *err)
{
    size_t count = scene->bodies.count;
    bool has_ropes = false;
    for (size_t b = 0; b < count; b++)
        has_ropes |= is_rope(&scene->bodies.items[b]);
    for (size_t b = 0; b < count; b++) {
        fem_body *body = &scene->bodies.items[b];
        fem_animation clips = {0};
        fem_placement place;
        if (body->kind == FEM_SURFACE)
            continue;
        if (body->kind == FEM_RIGID)
            FEM_TRY(fem_animation_get(body, &clips, err));
        if (clips.drawn_vertices && !fem_body_has(body, &fem_warp_chunk))
            fem_body_put(body, &fem_warp_chunk, &(fem_warp){clips.drawn_count});
        FEM_TRY(fem_placement_get(body, &place, err));
        for (size_t j = 0; j < place.joint_count && !has_ropes; j++)
            if (place.joint_kinds[j] == FEM_ROPE_JOINT)
                FEM_PUSH(scene->bodies, make_rope(&place, j));
    }
    return FEM_OK;
}

fem_status fem_drawn_start(fem_drawn *drawn, const fem_simulation *simulation, fem_error *err)
{
    for (size_t b = 0, ropes = 0; b < simulation->body_count; b++) {
        const fem_body *body = &simulation->scene->bodies.items[b];
        const fem_animation *clips =
            &sim_body_read(simulation->world, (sim_body_id)b).asset->animation;
        FEM_PUSH(drawn->bodies, (fem_drawn_body){0});
        fem_drawn_body *own = &drawn->bodies.items[b];
        if (is_rope(body) && ropes < simulation->ropes.count)
            own->rope = ++ropes;
        if (!clips->drawn_vertices)
            continue;
        FEM_TRY(fem_body_get(body, &fem_surface_chunk, &own->own, err));
        FEM_TRY(
            fem_check_count("animated vertices", clips->drawn_count, own->own.vertex_count, err));
        fem_rig_start(&own->rig, clips, clips->played);
    }
    return FEM_OK;
}

/* Each vertex's sum of the areas round it; fem_free() them. */
static fem_vec3 *vertex_areas(const fem_triangles *mesh)
{
    fem_vec3 *sums = FEM_NEW(fem_vec3, mesh->vertex_count);
    for (size_t c = 0; c < 3 * mesh->triangle_count; c++) {
        fem_vec3 *sum = &sums[mesh->triangles[c / 3][c % 3]];
        *sum = fem_add(*sum, fem_triangle_area(mesh, c / 3));
    }
    return sums;
}

/* A normal turns with the bones, and then as much again as morph targets have tilted the faces. */
static void draw_obstacle(fem_vec3 *points, float (*normals)[3], const fem_drawn_body *own,
                          fem_pose pose)
{
    const fem_rig *rig = &own->rig;
    fem_triangles mesh = fem_rig_mesh(rig);
    bool morphs = rig->animation.offset_count > 0;
    fem_vec3 *before = morphs ? vertex_areas(&rig->rest) : NULL,
             *after = morphs ? vertex_areas(&mesh) : NULL;
    for (size_t v = 0; v < own->own.vertex_count; v++) {
        uint32_t source = rig->animation.drawn_vertices[v];
        fem_affine change = {.linear = fem_rig_gradient(rig, source)};
        fem_vec3 rest = fem_from_floats(own->own.normals[v]),
                 normal = fem_unit(fem_affine_normal(change, rest));
        if (morphs) {
            fem_vec3 from = fem_unit(fem_affine_normal(change, before[source])),
                     to = fem_unit(after[source]);
            fem_vec3 axis = fem_cross(from, to);
            normal = fem_mat_apply(fem_rotation_from_vector(fem_scale(
                                       fem_unit(axis), atan2(fem_length(axis), fem_dot(from, to)))),
                                   normal);
        }
        points[v] = fem_add(pose.translation, fem_mat_apply(pose.rotation, mesh.positions[source]));
        fem_to_floats(normals[v],
                      fem_mat_apply(pose.rotation, fem_length(normal) > 0.5 ? normal : rest));
    }
    fem_free(before);
    fem_free(after);
    fem_free(mesh.positions);
}

void fem_drawn_update(fem_drawn *drawn, const fem_simulation *simulation, fem_row_counts *rows)
{
    FEM_ENTER(fem_context_arena()); /* so that every host's floating-point mode gives these bytes */
    drawn->counts.count = drawn->points.count = 0;
    for (sim_body_id b = 0; b < simulation->scene->bodies.count; b++) {
        fem_drawn_body *own = b < drawn->bodies.count ? &drawn->bodies.items[b] : NULL;
        size_t first = drawn->points.count, count = !own        ? 0
                                                    : own->rope ? ROPE_VERTICES
                                                                : own->own.vertex_count;
        FEM_PUSH(drawn->counts, (uint32_t)count);
        if (count == 0)
            continue;
        drawn->points.count += count;
        FEM_RESERVE(drawn->points, first + count);
        FEM_RESERVE(drawn->normals, 3 * (first + count));
        float(*normals)[3] = (float(*)[3])drawn->normals.items + first;
        if (own->rope) {
            sim_joint_view rope =
                sim_joint_read(simulation->world, simulation->ropes.items[own->rope - 1]);
            rows[b].present = rope.holds;
            draw_rope(drawn->points.items + first, normals, rope.ends, rope.law.length,
                      &simulation->run);
        } else {
            const fem_placement *place = &simulation->defs[b].placement;
            fem_rig_pose(&own->rig,
                         fem_placement_clock(place, simulation->run.is_static
                                                        ? 0
                                                        : fem_simulation_time(simulation)));
            draw_obstacle(drawn->points.items + first, normals, own,
                          sim_piece_read(simulation->world, b, 0).pose);
        }
    }
}

void fem_drawn_free(fem_drawn *drawn)
{
    for (size_t b = 0; b < drawn->bodies.count; b++)
        fem_rig_free(&drawn->bodies.items[b].rig);
    fem_free(drawn->bodies.items);
    fem_free(drawn->counts.items);
    fem_free(drawn->points.items);
    fem_free(drawn->normals.items);
}
