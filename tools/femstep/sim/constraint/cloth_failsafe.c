#include "constraint/cloth_failsafe.h"

#include "collide/ccd_failsafe.h"

/* A piece is limp if its slowest vibration turns through less than this in a step [rad]. To move
 * single nodes of a stiffer one would do more harm than a crossing. */
static const double LIMP = 1;

static bool is_limp(const sim_piece *piece, double step)
{
    if (!piece || !piece->flex || !sim_body_is_shell(piece->body) || piece->state.sleep_group)
        return false;
    const sim_body *body = piece->body;
    return !body->topology.mesh.inner &&
           (fem_has_model(&body->asset->materials, "springs") || piece->frequency * step < LIMP);
}

/* Makes a shape of the survey say where its piece really went, in a step of 1. */
static void retrace(sim_shape *shape, const sim_piece *piece, double step, fem_pool *pool)
{
    shape->margin = 0;
    shape->velocity = fem_scale(shape->velocity, step);
    shape->spin = fem_scale(shape->spin, step);
    if (!piece || piece->motion_type == SIM_KINEMATIC)
        return;
    const sim_piece_state *state = &piece->state;
    shape->velocity = fem_sub(state->centre, shape->origin);
    if (!shape->vertices) {
        shape->velocity =
            fem_add(shape->velocity, fem_mat_apply(state->rotation, piece->obb.centre));
        shape->spin = fem_scale(state->spin, step);
        return;
    }
    fem_vec3 *starts = FEM_TAKE(pool, fem_vec3, piece->binding_count);
    fem_vec3 *ways = FEM_TAKE(pool, fem_vec3, piece->binding_count);
    sim_piece_vertices(piece, ways);
    for (size_t v = 0; v < piece->binding_count; v++) {
        fem_vec3 arm = fem_mat_apply(state->rotation, ways[v]);
        starts[v] = fem_mat_apply(shape->rotation, shape->vertices[v]);
        ways[v] = fem_add(shape->velocity, fem_sub(arm, starts[v]));
    }
    shape->vertices = starts;
    shape->vertex_velocities = ways;
    shape->rotation = fem_mat_identity();
    shape->velocity = shape->spin = fem_vec(0, 0, 0);
}

static sim_failsafe_nodes ward_of(const sim_piece *piece, fem_pool *pool)
{
    const sim_flex *flex = piece->flex;
    bool *held = FEM_TAKE(pool, bool, flex->model->node_count);
    for (size_t p = 0; p < flex->pin_count; p++)
        held[flex->pins[p].node] = true;
    double *mobilities = FEM_TAKE(pool, double, piece->binding_count);
    for (size_t v = 0; v < piece->binding_count; v++) {
        uint32_t node = piece->bindings[v].nodes[0];
        mobilities[v] = held[node] ? 0 : 1 / (double)flex->model->masses[node];
    }
    return (sim_failsafe_nodes){mobilities, FEM_TAKE(pool, fem_vec3, piece->binding_count)};
}

static void shift_nodes(sim_piece *piece, const fem_vec3 *shifts, double step)
{
    bool any = false;
    for (size_t v = 0; v < piece->binding_count; v++) {
        if (fem_dot(shifts[v], shifts[v]) == 0)
            continue;
        fem_float4 shift =
            fem_float4_from(fem_mat_apply_transposed(piece->state.rotation, shifts[v]));
        piece->flex->state.u[piece->bindings[v].nodes[0]] += shift;
        piece->flex->state.d[piece->bindings[v].nodes[0]] += shift / (float)step;
        any = true;
    }
    if (any)
        sim_piece_reframe(piece);
}

size_t sim_cloth_failsafe(const sim_contact_generator *generator)
{
    size_t count = generator->shape_count;
    bool any = false;
    for (size_t s = 0; s < count; s++)
        any |= is_limp(generator->pieces[s], generator->step);
    if (!any)
        return 0;
    fem_pool pool = {0};
    sim_shape *shapes = fem_pool_adopt(&pool, fem_copy(generator->shapes, count, sizeof *shapes));
    sim_failsafe_nodes *wards = FEM_TAKE(&pool, sim_failsafe_nodes, count);
    for (size_t s = 0; s < count; s++) {
        retrace(&shapes[s], generator->pieces[s], generator->step, &pool);
        shapes[s].self_collide = is_limp(generator->pieces[s], generator->step);
        if (shapes[s].self_collide)
            wards[s] = ward_of(generator->pieces[s], &pool);
    }
    size_t crossings = sim_ccd_failsafe(shapes, wards, count, generator->threads);
    for (size_t s = 0; s < count && crossings > 0; s++)
        if (wards[s].shifts)
            shift_nodes(generator->pieces[s], wards[s].shifts, generator->step);
    fem_pool_free(&pool);
    return crossings;
}
