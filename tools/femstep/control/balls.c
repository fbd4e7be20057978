#include "control/balls.h"

#include "body/playback.h"
#include "body/surface.h"
#include "geometry/primitives.h"

enum { BALL_COUNT = 8, SURFACE_STEPS = 6, COLLISION_STEPS = 3 };

/* Shares of the largest body's diagonal and of its mass: enough to move it, and to leave it in
 * view. */
static const double RADIUS_SHARE = 0.07, MASS_SHARE = 0.15;
static const double MIN_DENSITY = 50, MAX_DENSITY = 20000; /* [kg/m^3] */

typedef struct {
    double diagonal, mass;
    fem_vec3 centre;
} target;

static target measure(const fem_body_state *state)
{
    fem_aabb box = fem_aabb_of(state->topology.collision_mesh.positions,
                               state->topology.collision_mesh.vertex_count);
    if (state->topology.collision_mesh.vertex_count == 0)
        return (target){0};
    target found = {fem_length(fem_aabb_size(box)),
                    state->asset.rigid.fixed ? 0 : state->asset.rigid.mass,
                    fem_add(state->placement.translation,
                            fem_mat_apply(state->placement.rotation, fem_aabb_centre(box)))};
    for (size_t n = 0; state->topology.node_masses && n < state->topology.mesh.node_count; n++)
        found.mass += state->topology.node_masses[n];
    return found;
}

/* The largest body that can move, or else the largest. */
static fem_status find_target(target *best, const fem_scene *scene, fem_error *err)
{
    fem_playback playback = {0};
    fem_status status = fem_playback_start(&playback, scene, err);
    for (size_t b = 0; status == FEM_OK && b < playback.body_count; b++) {
        target other = measure(&playback.states[b]);
        if ((other.mass > 0) == (best->mass > 0) ? other.diagonal > best->diagonal : other.mass > 0)
            *best = other;
    }
    fem_playback_free(&playback);
    if (best->diagonal == 0)
        best->diagonal = 1;
    return status;
}

static void put_surface(fem_body *body, double radius)
{
    fem_triangles mesh = fem_sphere_mesh(radius, SURFACE_STEPS);
    fem_render_material material = {{0.75F, 0.16F, 0.06F, 1}, .roughness = 0.4F};
    char name[FEM_NAME_SIZE] = "ball";
    uint32_t image = FEM_NONE;
    fem_surface surface = {.vertex_count = mesh.vertex_count,
                           .positions = mesh.positions,
                           .normals = fem_alloc(mesh.vertex_count, sizeof *surface.normals),
                           .triangle_count = mesh.triangle_count,
                           .triangles = mesh.triangles,
                           .triangle_materials = FEM_NEW(uint32_t, mesh.triangle_count),
                           .material_count = 1,
                           .materials = &material,
                           .material_names = &name,
                           .material_images = &image};
    for (size_t v = 0; v < mesh.vertex_count; v++)
        fem_to_floats(surface.normals[v], fem_unit(mesh.positions[v]));
    fem_body_put(body, &fem_surface_chunk, &surface);
    free(surface.normals);
    free(surface.triangle_materials);
    fem_triangles_free(&mesh);
}

static fem_body make_ball(unsigned number, const target *subject)
{
    double radius = RADIUS_SHARE * subject->diagonal, volume = 4 * FEM_PI / 3 * pow(radius, 3);
    double mass = fem_clamp(MASS_SHARE * subject->mass, MIN_DENSITY * volume, MAX_DENSITY * volume);
    char *name = fem_format("thrown-%u", number);
    fem_body body = fem_body_make(name, FEM_RIGID, 0, 0);
    free(name);
    put_surface(&body, radius);
    fem_body_put(&body, &fem_rigid_chunk,
                 &(fem_rigid){.shape = FEM_RIGID_SPHERE,
                              .half_size = fem_vec(radius, radius, radius),
                              .volume = volume,
                              .mass = mass,
                              .inertia = fem_mat_diagonal(0.4 * mass * radius * radius)});
    fem_triangles collision_mesh = fem_sphere_mesh(radius, COLLISION_STEPS);
    fem_body_put(&body, &fem_collision_mesh_chunk,
                 &(fem_collision_mesh){collision_mesh.vertex_count, collision_mesh.positions, NULL,
                                       collision_mesh.triangle_count, collision_mesh.triangles,
                                       NULL});
    fem_triangles_free(&collision_mesh);
    fem_body_put(&body, &fem_placement_chunk,
                 &(fem_placement){.rotation = fem_mat_identity(),
                                  .translation = subject->centre,
                                  .friction = FEM_DEFAULT_FRICTION,
                                  .restitution = 0.3});
    return body;
}

fem_status fem_balls_add(fem_balls *balls, fem_scene *scene, fem_error *err)
{
    target subject = {0};
    FEM_TRY(find_target(&subject, scene, err));
    *balls = (fem_balls){.first = (uint32_t)scene->bodies.count, .count = BALL_COUNT};
    for (unsigned i = 0; i < BALL_COUNT; i++)
        FEM_PUSH(scene->bodies, make_ball(i + 1, &subject));
    return FEM_OK;
}

void fem_balls_throw(fem_balls *balls, fem_simulation *simulation, fem_vec3 from, fem_vec3 velocity)
{
    sim_body_id ball = balls->first + balls->next;
    balls->next = (balls->next + 1) % balls->count;
    if (ball < simulation->body_count)
        sim_body_destroy(simulation->world, ball);
    else
        simulation->body_count++;
    sim_body_def def = simulation->defs[ball];
    def.placement.translation = from;
    def.placement.velocity = velocity;
    sim_bodies_create(simulation->world, &def, 1, NULL);
}
