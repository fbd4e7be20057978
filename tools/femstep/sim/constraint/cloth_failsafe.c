#include "constraint/cloth_failsafe.h"

#include "collide/ccd_failsafe.h"

/* The fail-safe applies to a piece with frequency * step below this [rad]. To move single nodes of
 * a stiffer one would do more harm than a crossing. */
static const double MAX_PHASE = 1;

static bool is_guarded(const sim_piece *piece, double step)
{
    if (!piece || !piece->flex || !sim_body_is_shell(piece->body) || piece->state.sleep_group ||
        piece->subdivided)
        return false;
    const sim_body *body = piece->body;
    return !body->topology.mesh.inner && (fem_has_model(&body->asset->materials, "springs") ||
                                          piece->frequency * step < MAX_PHASE);
}

/* Gives a shape the motion that its piece really had, scaled to a step of length 1. */
static void set_actual_motion(sim_shape *shape, const sim_piece *piece, double step, fem_pool *pool)
{
    shape->margin = 0;
    shape->velocity = fem_scale(shape->velocity, step);
    shape->spin = fem_scale(shape->spin, step);
    if (piece && piece->motion_type == SIM_KINEMATIC && shape->vertices) {
        fem_vec3 *moves = FEM_TAKE(pool, fem_vec3, piece->binding_count);
        for (size_t v = 0; v < piece->binding_count; v++)
            moves[v] = fem_scale(shape->vertex_velocities[v], step);
        shape->vertex_velocities = moves;
    }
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
    fem_vec3 *paths = FEM_TAKE(pool, fem_vec3, piece->binding_count);
    sim_piece_vertices(piece, paths);
    for (size_t v = 0; v < piece->binding_count; v++) {
        fem_vec3 arm = fem_mat_apply(state->rotation, paths[v]);
        starts[v] = fem_mat_apply(shape->rotation, shape->vertices[v]);
        paths[v] = fem_add(shape->velocity, fem_sub(arm, starts[v]));
    }
    shape->vertices = starts;
    shape->vertex_velocities = paths;
    shape->rotation = fem_mat_identity();
    shape->velocity = shape->spin = fem_vec(0, 0, 0);
}

static sim_failsafe_nodes nodes_of(const sim_piece *piece, fem_pool *pool)
{
    const sim_flex *flex = piece->flex;
    bool *held = FEM_TAKE(pool, bool, flex->model->node_count);
    for (size_t p = 0; p < flex->pin_count; p++)
        held[flex->pins[p].node] = true;
    double *inverse_masses = FEM_TAKE(pool, double, piece->binding_count);
    for (size_t v = 0; v < piece->binding_count; v++) {
        uint32_t node = piece->bindings[v].at.nodes[0];
        inverse_masses[v] = held[node] ? 0 : 1 / (double)flex->model->masses[node];
    }
    return (sim_failsafe_nodes){inverse_masses,
                                .shifts = FEM_TAKE(pool, fem_vec3, piece->binding_count)};
}

/* They also gain the velocity that would have done that in `step`. */
static void shift_nodes(sim_piece *piece, const fem_vec3 *shifts, double step)
{
    bool any = false;
    for (size_t v = 0; v < piece->binding_count; v++) {
        if (fem_dot(shifts[v], shifts[v]) == 0)
            continue;
        fem_float4 shift = fem_float4_from(sim_piece_to_local(piece, shifts[v]));
        piece->flex->state.u[piece->bindings[v].at.nodes[0]] += shift;
        piece->flex->state.d[piece->bindings[v].at.nodes[0]] += shift / (float)step;
        any = true;
    }
    if (!any)
        return;
    piece->state.strain_energy = 0; /* it is known no longer */
    sim_piece_reframe(piece);
}

size_t sim_cloth_failsafe(sim_contact_generator *generator, sim_trouble *trouble)
{
    size_t count = generator->shape_count;
    double longest =
        generator->settings->step_length / (double)FEM_MAX(generator->settings->substeps, 1);

    bool any = false;
    for (size_t s = 0; s < count; s++)
        any |= is_guarded(generator->pieces[s], longest);
    if (!any)
        return 0;
    fem_pool pool = {0};
    sim_shape *shapes = fem_pool_adopt(&pool, fem_copy(generator->shapes, count, sizeof *shapes));
    sim_failsafe_nodes *nodes = FEM_TAKE(&pool, sim_failsafe_nodes, count);
    for (size_t s = 0; s < count; s++) {
        set_actual_motion(&shapes[s], generator->pieces[s], generator->step, &pool);
        shapes[s].self_collide = is_guarded(generator->pieces[s], longest);
        if (shapes[s].self_collide)
            nodes[s] = nodes_of(generator->pieces[s], &pool);
    }
    size_t crossings = sim_ccd_failsafe(shapes, nodes, count, generator->threads);
    for (size_t s = 0; s < count; s++) {
        if (nodes[s].shifts && crossings > 0)
            shift_nodes(generator->pieces[s], nodes[s].shifts,
                        generator->settings->is_static ? HUGE_VAL : generator->step);
        if (nodes[s].is_tangled && !trouble->crossed) {
            trouble->crossed = generator->pieces[s]->body;
            trouble->crossing = nodes[s].tangle;
        }
    }

    fem_pool_free(&pool);
    return crossings;
}
