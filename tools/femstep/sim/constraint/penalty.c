#include "constraint/penalty.h"

#include "model/nodal.h"

static const double FORCE_SHARE = 0.1;

/* The same vertex's feature has this bit clear. */
static const uint64_t STOP_FEATURE = 1;

static double largest_force(sim_piece *piece, fem_vec3 gravity, const fem_threads *threads,
                            sim_stats *stats)
{
    sim_flex *flex = piece->flex;
    const fem_mat3 rotation = piece->state.rotation;
    if (!flex)
        return fem_length(
            fem_add_scaled(sim_piece_load(piece, rotation).linear, piece->mass, gravity));
    sim_nodal_evaluate(flex, flex->state.u, threads, stats);
    sim_nodal_gather(flex, flex->work.gradient);
    for (size_t i = 0; i < piece->loads.count; i++)
        flex->work.gradient[piece->loads.items[i].node] -=
            fem_float4_from(fem_mat_apply_transposed(rotation, piece->loads.items[i].force));
    gravity = fem_mat_apply_transposed(rotation, gravity);
    double largest = 0;
    for (size_t n = 0; n < flex->model->node_count; n++)
        largest = fem_max(largest, fem_distance(fem_scale(gravity, flex->model->masses[n]),
                                                fem_from_float4(flex->work.gradient[n])));
    return largest;
}

void sim_penalty_track_peak(sim_pieces *pieces, const sim_settings *settings,
                            const fem_threads *threads, sim_stats *stats)
{
    if (!settings->penalty.on || settings->penalty.spring > 0)
        return;
    for (size_t p = 0; p < pieces->count; p++) {
        sim_piece *piece = pieces->items[p];
        double *peak = &piece->body->state.peak_force;
        if (sim_piece_is_awake(piece))
            *peak = fem_max(*peak, largest_force(piece, settings->gravity, threads, stats));
    }
}

void sim_penalty_replace(sim_contacts *contacts, const sim_settings *settings)
{
    const sim_penalty *penalty = &settings->penalty;
    sim_contact spring = contacts->items[--contacts->count];
    spring.friction = settings->floor_friction;
    spring.restitution = 0;
    spring.has_restitution = true;
    sim_contact stop = spring;
    double peak = spring.sides[sim_contact_owner(&spring)].piece->body->state.peak_force;
    spring.stiffness = penalty->spring > 0 ? penalty->spring : FORCE_SHARE * peak / penalty->length;
    if (spring.stiffness > 0)
        FEM_PUSH(*contacts, spring);
    stop.gap.x += penalty->length / FORCE_SHARE;
    stop.feature |= STOP_FEATURE;
    if (penalty->spring == 0)
        FEM_PUSH(*contacts, stop);
}

void sim_penalty_prepare(sim_island_solver *solver, size_t c)
{
    sim_row_cache *cache = &solver->constraints->caches[c];
    sim_row *row = &solver->constraints->rows[c];
    double length = solver->stage.length;
    cache->flex_compliance =
        (float)fem_min(1 / (solver->constraints->contacts[c].stiffness * length * length), 1e18);
    cache->bias = (fem_float4){(float)(cache->gap.x / length), 0, 0, 0};
    cache->allowed_speed = row->max_normal = HUGE_VALF;
    row->multiplier[0] = cache->spent[0];
}
