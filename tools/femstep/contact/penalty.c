#include "contact/penalty.h"

#include "solvers/nodal.h"

static const double FORCE_SHARE = 0.1;

/* The same vertex's feature has this bit clear. */
static const uint64_t STOP_FEATURE = 1;

static double largest_force(const fem_piece *piece, fem_vec3 gravity, fem_team *team,
                            fem_costs *costs)
{
    const fem_solid *solid = piece->solid;
    const fem_mat3 rotation = piece->motion.rotation;
    if (!solid)
        return fem_length(
            fem_add_scaled(fem_holds_load(piece, rotation).linear, piece->mass, gravity));
    fem_nodal_evaluate(solid, solid->u, team, costs);
    fem_nodal_gather(solid, solid->gradient);
    for (size_t i = 0; i < solid->loads.count; i++)
        solid->gradient[solid->loads.items[i].node] -=
            fem_float4_from(fem_mat_apply_transposed(rotation, solid->loads.items[i].force));
    gravity = fem_mat_apply_transposed(rotation, gravity);
    double largest = 0;
    for (size_t n = 0; n < solid->node_count; n++)
        largest = fem_max(largest, fem_distance(fem_scale(gravity, solid->masses[n]),
                                                fem_from_float4(solid->gradient[n])));
    return largest;
}

void fem_penalty_watch(const fem_pieces *pieces, const fem_settings *settings, fem_team *team,
                       fem_costs *costs)
{
    if (!settings->penalty.on || settings->penalty.spring > 0)
        return;
    for (size_t p = 0; p < pieces->count; p++) {
        const fem_piece *piece = pieces->items[p];
        double *peak = &piece->member->peak_force;
        if (piece->freedom != FEM_DRIVEN && !piece->motion.sleep_group)
            *peak = fem_max(*peak, largest_force(piece, settings->run.gravity, team, costs));
    }
}

void fem_penalty_replace(fem_contacts *contacts, const fem_settings *settings)
{
    const fem_penalty *penalty = &settings->penalty;
    fem_contact spring = contacts->items[--contacts->count];
    spring.friction = settings->floor_friction;
    spring.restitution = 0;
    fem_contact stop = spring;
    double peak = spring.sides[fem_contact_keeper(&spring)].piece->member->peak_force;
    spring.stiffness = penalty->spring > 0 ? penalty->spring : FORCE_SHARE * peak / penalty->length;
    if (spring.stiffness > 0)
        FEM_PUSH(*contacts, spring);
    stop.gap.x += penalty->length / FORCE_SHARE;
    stop.feature |= STOP_FEATURE;
    if (penalty->spring == 0)
        FEM_PUSH(*contacts, stop);
}

void fem_penalty_pose(const fem_island *island, size_t c)
{
    fem_link *link = &island->coupling->links[c];
    fem_row *row = &island->coupling->rows[c];
    double length = island->stage.length;
    link->own_yield =
        (float)fem_min(1 / (island->coupling->contacts[c].stiffness * length * length), 1e18);
    link->bias = (fem_float4){(float)(link->gap.x / length), 0, 0, 0};
    link->visible = HUGE_VALF;
    row->anchor[0] = link->spent[0];
}
