#include "constraint/cloth_failsafe.h"

#include "collide/ccd_failsafe.h"
#include "model/nodal.h"

/* The fail-safe applies to a piece with frequency * step below this [rad]. To move single nodes of
 * a stiffer one would do more harm than a crossing. */
static const double MAX_PHASE = 1;

/* It may add this share of the energy that the piece has, or would gain in a fall by its radius. */
static const double ADDED_SHARE = 0.1;

bool sim_cloth_is_guarded(const sim_piece *piece, const sim_settings *settings)
{
    const sim_body *body = piece->body;
    double step = settings->step_length / (double)FEM_MAX(settings->substeps, 1);
    return piece->flex && sim_body_is_shell(body) && !body->topology.mesh.inner &&
           (fem_has_model(&body->asset->materials, "springs") ||
            piece->frequency * step < MAX_PHASE);
}

static bool is_due(const sim_contact_generator *generator, size_t shape)
{
    const sim_piece *piece = generator->pieces[shape];
    return piece && !piece->state.sleep_group && !piece->subdivided &&
           sim_cloth_is_guarded(piece, generator->settings);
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

/* They also gain the velocity that would have done that in `step`. Returns the elastic energy that
 * this has added, over what it may add. */
static double shift_nodes(sim_piece *piece, const fem_vec3 *shifts, double step, double gravity)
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
        return 0;
    double before = piece->state.strain_energy, after = sim_nodal_energy(piece->flex, NULL),
           kinetic = sim_flex_kinetic_energy(piece->flex);
    piece->state.strain_energy = piece->state.exact_energy = after;
    sim_piece_reframe(piece);
    return (after - before) /
           (ADDED_SHARE * (before + kinetic + piece->mass * gravity * piece->bounding_radius));
}

size_t sim_cloth_failsafe(sim_contact_generator *generator, sim_trouble *trouble)
{
    size_t count = generator->shape_count;
    bool any = false;
    for (size_t s = 0; s < count; s++)
        any |= is_due(generator, s);
    if (!any)
        return 0;
    fem_pool pool = {0};
    sim_shape *shapes = fem_pool_adopt(&pool, fem_copy(generator->shapes, count, sizeof *shapes));
    sim_failsafe_nodes *nodes = FEM_TAKE(&pool, sim_failsafe_nodes, count);
    for (size_t s = 0; s < count; s++) {
        set_actual_motion(&shapes[s], generator->pieces[s], generator->step, &pool);
        shapes[s].self_collide = is_due(generator, s);
        if (shapes[s].self_collide)
            nodes[s] = nodes_of(generator->pieces[s], &pool);
    }
    size_t crossings = sim_ccd_failsafe(shapes, nodes, count, generator->threads);
    for (size_t s = 0; s < count; s++) {
        if (nodes[s].shifts && crossings > 0)
            trouble->strained =
                fem_max(trouble->strained,
                        shift_nodes(generator->pieces[s], nodes[s].shifts,
                                    generator->settings->is_static ? HUGE_VAL : generator->step,
                                    fem_length(generator->settings->gravity)));
        if (nodes[s].is_tangled && !trouble->crossed) {
            trouble->crossed = generator->pieces[s]->body;
            trouble->crossing = nodes[s].tangle;
        }
    }

    fem_pool_free(&pool);
    return crossings;
}
