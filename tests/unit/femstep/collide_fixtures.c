#include "collide_fixtures.h"

#include "base/rotation.h"
#include "common/testing.h"

static sim_shape *add_shape(test_scene *scene, sim_shape_kind kind, fem_vec3 origin)
{
    if (!scene->shapes) {
        scene->shapes = FEM_NEW(sim_shape, SCENE_MAX_SHAPES);
        scene->surfaces = FEM_NEW(test_surface, SCENE_MAX_SHAPES);
        scene->collision = sim_collision_new();
    }
    sim_shape *shape = &scene->shapes[scene->count++];
    *shape = (sim_shape){
        .kind = kind, .rotation = fem_mat_identity(), .origin = origin, .margin = 0.002};
    return shape;
}

sim_shape *scene_floor(test_scene *scene)
{
    sim_shape *shape = add_shape(scene, SIM_SHAPE_FLOOR, fem_vec(0, 0, 0));
    shape->passive = true;
    return shape;
}

sim_shape *scene_sphere(test_scene *scene, double radius, fem_vec3 origin)
{
    sim_shape *shape = add_shape(scene, SIM_SHAPE_SPHERE, origin);
    shape->half_size = fem_vec(radius, radius, radius);
    return shape;
}

sim_shape *scene_mesh(test_scene *scene, test_soup soup, fem_vec3 origin, bool deforming)
{
    sim_shape *shape = add_shape(scene, SIM_SHAPE_MESH, origin);
    uint32_t *corners = FEM_NEW(uint32_t, soup.count);
    for (uint32_t i = 0; i < soup.count; i++)
        corners[i] = i;
    shape->collider =
        sim_collider_new(soup.items, soup.count, (const uint32_t(*)[3])corners, soup.count / 3);
    fem_free(corners);
    test_surface *surface = &scene->surfaces[scene->count - 1];
    *surface = (test_surface){soup.items, FEM_NEW(fem_vec3, soup.count), soup.count};
    shape->vertices = deforming ? surface->vertices : NULL;
    shape->vertex_velocities = deforming ? surface->velocities : NULL;
    shape->half_size = fem_scale(fem_aabb_size(fem_aabb_of(soup.items, soup.count)), 0.5);
    return shape;
}

static sim_shape *scene_box(test_scene *scene, fem_vec3 half_size, fem_vec3 origin)
{
    sim_shape *shape = scene_mesh(scene, soup_block(half_size, 1), origin, false);
    shape->kind = SIM_SHAPE_BOX;
    return shape;
}

sim_shape *scene_block(test_scene *scene, int form, fem_vec3 half_size, fem_vec3 origin)
{
    if (form == AS_BOX)
        return scene_box(scene, half_size, origin);
    return scene_mesh(scene, soup_block(half_size, form == AS_PLAIN_MESH ? 1 : 4), origin,
                      form == AS_SOFT_MESH);
}

static void check_side(const test_scene *scene, const sim_point_side *side)
{
    EXPECT(side->shape < scene->count && isfinite(fem_length(side->point)));
    const sim_shape *shape = &scene->shapes[side->shape];
    if (!shape->vertices)
        return;
    fem_vec3 sum = fem_vec(0, 0, 0);
    for (int k = 0; k < 3; k++) {
        EXPECT(side->vertices[k] < scene->surfaces[side->shape].vertex_count);
        EXPECT(side->weights[k] >= 0);
        sum = fem_add_scaled(sum, side->weights[k], shape->vertices[side->vertices[k]]);
    }
    EXPECT_NEAR_VEC(fem_add(shape->origin, fem_mat_apply(shape->rotation, sum)), side->point, 1e-6);
}

size_t scene_find(test_scene *scene)
{
    sim_collision_find(scene->collision, &scene->contacts, scene->shapes, scene->count, SCENE_STEP,
                       NULL);
    for (size_t i = 0; i < scene->contacts.count; i++) {
        const sim_contact_point *contact = &scene->contacts.items[i];
        EXPECT_NEAR(fem_length(contact->normal), 1, 1e-6);
        EXPECT(isfinite(contact->gap));
        check_side(scene, &contact->sides[0]);
        check_side(scene, &contact->sides[1]);
        for (const sim_contact_point *earlier = contact; earlier-- > scene->contacts.items;) {
            if (earlier->sides[0].shape != contact->sides[0].shape ||
                earlier->sides[1].shape != contact->sides[1].shape)
                break;
            EXPECT(earlier->feature != contact->feature);
        }
    }
    return scene->contacts.count;
}

void scene_free(test_scene *scene)
{
    for (size_t i = 0; i < scene->count; i++) {
        sim_collider_free(scene->shapes[i].collider);
        fem_free(scene->surfaces[i].vertices);
        fem_free(scene->surfaces[i].velocities);
    }
    fem_free(scene->shapes);
    fem_free(scene->surfaces);
    fem_free(scene->contacts.items);
    sim_collision_free(scene->collision);
    *scene = (test_scene){0};
}

void scene_transform(test_scene *scene, fem_mat3 rotation, fem_vec3 offset)
{
    for (size_t i = 0; i < scene->count; i++) {
        sim_shape *shape = &scene->shapes[i];
        if (shape->kind == SIM_SHAPE_FLOOR)
            continue;
        shape->rotation = fem_mat_mul(rotation, shape->rotation);
        shape->origin = fem_add(offset, fem_mat_apply(rotation, shape->origin));
        shape->velocity = fem_mat_apply(rotation, shape->velocity);
        shape->spin = fem_mat_apply(rotation, shape->spin);
    }
}

static double separation_speed(const test_scene *scene, const sim_contact_point *contact)
{
    double speed = 0;
    for (int i = 0; i < 2; i++) {
        const sim_point_side *side = &contact->sides[i];
        const sim_shape *shape = &scene->shapes[side->shape];
        fem_vec3 velocity =
            fem_add(shape->velocity, fem_cross(shape->spin, fem_sub(side->point, shape->origin)));
        for (int k = 0; k < 3 && shape->vertices; k++)
            velocity = fem_add_scaled(
                velocity, side->weights[k],
                fem_mat_apply(shape->rotation, shape->vertex_velocities[side->vertices[k]]));
        speed += (i == 0 ? 1 : -1) * fem_dot(velocity, contact->normal);
    }
    return speed;
}

double scene_min_gap(const test_scene *scene, double step)
{
    double min = HUGE_VAL;
    for (size_t i = 0; i < scene->contacts.count; i++) {
        const sim_contact_point *contact = &scene->contacts.items[i];
        min = fem_min(min, contact->gap + step * separation_speed(scene, contact));
    }
    return min;
}

fem_vec3 contact_push(const sim_contact_point *contact, uint32_t shape)
{
    return fem_scale(contact->normal, contact->sides[0].shape == shape ? 1 : -1);
}

/* Applies an impulse along a contact's normal, and returns the speed that a unit one makes. */
static double push(test_scene *scene, const sim_contact_point *contact, double impulse)
{
    double inverse_mass = 0;
    for (int i = 0; i < 2; i++) {
        sim_shape *shape = &scene->shapes[contact->sides[i].shape];
        if (shape->passive)
            continue;
        double inertia = 2 * fem_dot(shape->half_size, shape->half_size) / 9;
        fem_vec3 arm = fem_cross(fem_sub(contact->sides[i].point, shape->origin), contact->normal);
        double own = i == 0 ? impulse : -impulse;
        shape->velocity = fem_add_scaled(shape->velocity, own, contact->normal);
        shape->spin = fem_add_scaled(shape->spin, own / inertia, arm);
        inverse_mass += 1 + fem_dot(arm, arm) / inertia;
    }
    return inverse_mass;
}

static void solve(test_scene *scene)
{
    double *impulses = FEM_NEW(double, scene->contacts.count);
    for (int sweep = 0; sweep < 60; sweep++)
        for (size_t i = 0; i < scene->contacts.count; i++) {
            const sim_contact_point *contact = &scene->contacts.items[i];
            double wanted = contact->gap > 0 ? -contact->gap / SCENE_STEP
                                             : fem_min(-0.3 * contact->gap / SCENE_STEP, 0.3);
            double change = (wanted - separation_speed(scene, contact)) / push(scene, contact, 0);
            change = fem_max(change, -impulses[i]);
            impulses[i] += change;
            push(scene, contact, change);
        }
    fem_free(impulses);
}

void scene_simulate(test_scene *scene, int steps, double gravity)
{
    for (int step = 0; step < steps; step++) {
        scene_find(scene);
        for (size_t i = 0; i < scene->count; i++)
            scene->shapes[i].velocity.y -= scene->shapes[i].passive ? 0 : gravity * SCENE_STEP;
        solve(scene);
        for (size_t i = 0; i < scene->count; i++) {
            sim_shape *shape = &scene->shapes[i];
            shape->origin = fem_add_scaled(shape->origin, SCENE_STEP, shape->velocity);
            shape->rotation = fem_mat_mul(
                fem_rotation_from_vector(fem_scale(shape->spin, SCENE_STEP)), shape->rotation);
        }
    }
}

static double distance_to_triangle(const fem_vec3 corners[3], fem_vec3 point)
{
    fem_vec3 normal =
        fem_unit(fem_cross(fem_sub(corners[1], corners[0]), fem_sub(corners[2], corners[0])));
    double min = HUGE_VAL;
    bool over = true;
    for (int k = 0; k < 3; k++) {
        fem_vec3 edge = fem_sub(corners[(k + 1) % 3], corners[k]);
        fem_vec3 offset = fem_sub(point, corners[k]);
        double share = fem_clamp(fem_dot(offset, edge) / fem_dot(edge, edge), 0, 1);
        min = fem_min(min, fem_distance(offset, fem_scale(edge, share)));
        over &= fem_dot(fem_cross(edge, offset), normal) > 0;
    }
    return over ? fabs(fem_dot(fem_sub(point, corners[0]), normal)) : min;
}

double scene_distance(const test_scene *scene, size_t index, fem_vec3 point)
{
    const sim_shape *shape = &scene->shapes[index];
    point = fem_mat_apply_transposed(shape->rotation, fem_sub(point, shape->origin));
    if (shape->kind == SIM_SHAPE_FLOOR)
        return point.y;
    if (shape->kind == SIM_SHAPE_SPHERE)
        return fem_length(point) - shape->half_size.x;
    double min = HUGE_VAL, angle = 0;
    for (size_t i = 0; i < scene->surfaces[index].vertex_count; i += 3) {
        const fem_vec3 *corners = &scene->surfaces[index].vertices[i];
        min = fem_min(min, distance_to_triangle(corners, point));
        fem_vec3 a = fem_unit(fem_sub(corners[0], point)), b = fem_unit(fem_sub(corners[1], point));
        fem_vec3 c = fem_unit(fem_sub(corners[2], point));
        angle += 2 * atan2(fem_dot(a, fem_cross(b, c)),
                           1 + fem_dot(a, b) + fem_dot(b, c) + fem_dot(c, a));
    }
    return angle > 3.9 * FEM_PI ? -min : min;
}

static double depth_in(const test_scene *scene, size_t own, size_t other)
{
    const sim_shape *shape = &scene->shapes[own], *container = &scene->shapes[other];
    if (shape->kind == SIM_SHAPE_SPHERE)
        return shape->half_size.x - scene_distance(scene, other, shape->origin);
    fem_aabb box =
        fem_aabb_of(scene->surfaces[other].vertices, scene->surfaces[other].vertex_count);
    const test_surface *surface = &scene->surfaces[own];
    int samples = surface->vertex_count < 100 ? 16 : 2; /* along each edge */
    double deepest = 0;
    for (size_t i = 0; i < surface->vertex_count; i++)
        for (int k = 0; k < samples; k++) {
            fem_vec3 from = surface->vertices[i], to = surface->vertices[i - i % 3 + (i + 1) % 3];
            fem_vec3 point = fem_add_scaled(from, (double)k / samples, fem_sub(to, from));
            point = fem_add(shape->origin, fem_mat_apply(shape->rotation, point));
            fem_vec3 p =
                fem_mat_apply_transposed(container->rotation, fem_sub(point, container->origin));
            if (!container->collider || fem_aabb_overlap(box, (fem_aabb){p, p}))
                deepest = fem_max(deepest, -scene_distance(scene, other, point));
        }
    return deepest;
}

double scene_overlap(const test_scene *scene)
{
    double deepest = 0;
    for (size_t i = 0; i < scene->count; i++)
        for (size_t j = 0; j < scene->count; j++)
            if (i != j)
                deepest = fem_max(deepest, depth_in(scene, i, j));
    return deepest;
}

fem_mat3 random_rotation(fem_random *random)
{
    return fem_rotation_from_vector(test_random_vector(random, FEM_PI));
}
