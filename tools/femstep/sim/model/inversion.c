#include "model/inversion.h"

/* A tet with less than this share of its volume is flat. */
static const float FLAT = 0.05F;

static float triple_product(const fem_float4 edges[3])
{
    return fem_float4_sum(edges[0] * fem_float4_cross(edges[1], edges[2]));
}

static bool is_inverted(const sim_flex *flex)
{
    for (size_t t = 0; t < flex->model->tet_count; t++) {
        const uint32_t *tet = flex->model->corners[t];
        fem_float4 rest[3], now[3];
        for (int i = 0; i < 3; i++) {
            rest[i] = flex->model->rest[tet[i + 1]] - flex->model->rest[tet[0]];
            now[i] = rest[i] + (flex->state.u[tet[i + 1]] - flex->state.u[tet[0]]);
        }
        if (triple_product(now) < FLAT * triple_product(rest))
            return true;
    }
    return false;
}

/* Half the period of its lowest mode, within which it may invert again [s]. */
static double recovery_period(const sim_piece *piece)
{
    return FEM_PI / piece->body->asset->materials.frequency;
}

void sim_inversion_start(sim_piece *piece)
{
    const fem_vec3 *offsets = piece->body->placement.offsets;
    if (!offsets || !piece->flex)
        return;
    for (size_t n = 0; n < piece->flex->model->node_count; n++)
        piece->flex->state.u[n] = fem_float4_from(offsets[piece->flex->model->nodes[n]]);
    if (is_inverted(piece->flex))
        piece->state.recovery_time = recovery_period(piece);
}

fem_vec3 sim_inversion_centre_shift(const sim_body *body)
{
    fem_vec3 sum = {0};
    double mass = 0;
    for (size_t n = 0; n < body->placement.offset_count; n++) {
        sum = fem_add_scaled(sum, body->topology.node_masses[n], body->placement.offsets[n]);
        mass += body->topology.node_masses[n];
    }
    return fem_scale(sum, mass > 0 ? 1 / mass : 0);
}

bool sim_inversion_update(sim_piece *piece, double step)
{
    double *left = &piece->state.recovery_time;
    if (!piece->flex)
        return false;
    sim_flex_work *work = &piece->flex->work;
    if (*left > 0) {
        *left = is_inverted(piece->flex) ? recovery_period(piece) : fem_max(*left - step, 0);
        piece->state.strain_energy = piece->state.exact_energy = 0; /* the law may change */
    }
    work->ignores_cells = *left > 0 && piece->body->asset->materials.pressure_cells;
    work->law = piece->flex->model->law;
    fem_error unused; /* the name is in the table */
    if (*left > 0 && work->law->objective)
        fem_law_find(&work->law, "stvk", &unused);
    return *left > 0;
}
