#include "world/tangle.h"

/* A tet with less than this share of its volume is flat. */
static const float FLAT = 0.05F;

static float triple_product(const fem_float4 edges[3])
{
    return fem_float4_sum(edges[0] * fem_float4_cross(edges[1], edges[2]));
}

static bool is_tangled(const fem_solid *solid)
{
    for (size_t t = 0; t < solid->elements.tet_count; t++) {
        const uint32_t *tet = solid->elements.corners[t];
        fem_float4 rest[3], now[3];
        for (int i = 0; i < 3; i++) {
            rest[i] = solid->rest[tet[i + 1]] - solid->rest[tet[0]];
            now[i] = rest[i] + (solid->u[tet[i + 1]] - solid->u[tet[0]]);
        }
        if (triple_product(now) < FLAT * triple_product(rest))
            return true;
    }
    return false;
}

/* Half its slowest vibration, in which it may swing through and fold again [s]. */
static double probation(const fem_piece *piece)
{
    return FEM_PI / piece->member->actor->materials.frequency;
}

void fem_tangle_start(fem_piece *piece)
{
    const fem_vec3 *offsets = piece->member->actor->placement.offsets;
    if (!offsets || !piece->solid)
        return;
    for (size_t n = 0; n < piece->solid->node_count; n++)
        piece->solid->u[n] = fem_float4_from(offsets[piece->solid->nodes[n]]);
    if (is_tangled(piece->solid))
        piece->motion.untangling = probation(piece);
}

fem_vec3 fem_tangle_shift(const fem_body_state *actor)
{
    fem_vec3 sum = {0};
    double mass = 0;
    for (size_t n = 0; n < actor->placement.offset_count; n++) {
        sum = fem_add_scaled(sum, actor->node_masses[n], actor->placement.offsets[n]);
        mass += actor->node_masses[n];
    }
    return fem_scale(sum, mass > 0 ? 1 / mass : 0);
}

void fem_tangle_watch(fem_piece *piece, double step)
{
    double *left = &piece->motion.untangling;
    if (*left == 0 || !piece->solid)
        return;
    *left = is_tangled(piece->solid) ? probation(piece) : fem_max(*left - step, 0);
    piece->solid->elements.loose = *left > 0 && piece->solid->elements.shares;
    const fem_law **law = &piece->solid->elements.law;
    fem_error unused; /* the name is in the table */
    *law = piece->member->law;
    if (*left > 0 && (*law)->objective)
        fem_law_find(law, "stvk", &unused);
}
