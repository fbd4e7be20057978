/* Opening a pane takes its spring out of the network, and puts the force that it carried on the two
 * grains instead. The stress at the other panes is the finite elements' plus the network's. */
#include "fracture/crack_growth.h"

/* The stress at a tip is this many times what the mean round its nodes shows. */
static const float TIP = 1.3F;

/* In each round, tips open if they are within this share of the most overloaded. */
static const float ABREAST = 0.85F;

enum {
    ROUND_TICKS = 4,   /* in which the network answers each round */
    QUIET_ROUNDS = 24, /* without an opening, after which the crack has stopped */
    /* A crack runs no longer than the step lasts, within these bounds. */
    FEWEST_ROUNDS = 16,
    MOST_ROUNDS = 600,
};

static const float CALMING = 0.5F;

typedef struct {
    sim_rbsm network;
    const sim_fracture_graph *fabric;
    const sim_traction *tensions;
    bool *cracked; /* for each node of the unbroken mesh: an open pane touches it */
    bool *listed;  /* for each pane */
    fem_indices tips, opened;
} crack;

static bool is_tip(const crack *state, const sim_crack_face *pane)
{
    return state->cracked[pane->nodes[0]] + state->cracked[pane->nodes[1]] +
               state->cracked[pane->nodes[2]] >=
           2;
}

static void extend_front(crack *state, const sim_crack_face *pane)
{
    const fem_groups *around = &state->fabric->node_panes;
    for (int i = 0; i < 3; i++) {
        uint32_t node = pane->nodes[i];
        if (state->cracked[node])
            continue;
        state->cracked[node] = true;
        for (uint32_t j = around->start[node]; j < around->start[node + 1]; j++) {
            uint32_t p = around->members[j] / 3;
            if (state->tensions[p].strength > 0 && !state->listed[p] &&
                is_tip(state, &state->fabric->panes.items[p])) {
                state->listed[p] = true;
                FEM_PUSH(state->tips, p);
            }
        }
    }
}

static float tip_overload(const sim_crack_face *pane, fem_float4 traction, float strength)
{
    fem_float4 normal = fem_float4_from(pane->normal);
    float pull = fem_float4_sum(traction * normal);
    if (pane->cellular && pull > 0) {
        /* A simple pull s gives a face at cosine c the traction s c. */
        float size = sqrtf(fem_float4_sum(traction * traction));
        return TIP * size / FEM_MAX(pull / size, SIM_FACING) / strength;
    }
    fem_float4 shear = traction - pull * normal;
    float sheared = (sqrtf(fem_float4_sum(shear * shear)) + FEM_MIN(pull, 0)) / SIM_SHEAR_STRENGTH;
    return TIP * hypotf(FEM_MAX(pull, 0), FEM_MAX(sheared, 0)) / strength;
}

static fem_float4 arm_to(const crack *state, const sim_crack_face *pane, int side)
{
    uint32_t grain = state->fabric->walls.items[pane->wall].grains[side];
    return fem_float4_from(fem_sub(pane->centre, state->fabric->grains[grain].centre));
}

static sim_bond *bond_of(const crack *state, const sim_crack_face *pane)
{
    return &state->network.bonds.items[state->network.wall_bonds[pane->wall]];
}

static float overload_now(const crack *state, uint32_t p)
{
    const sim_crack_face *pane = &state->fabric->panes.items[p];
    const sim_bond *bond = bond_of(state, pane);
    const sim_particle *particles = state->network.particles.items;
    fem_float4 apart = sim_particle_at(&particles[bond->ends[1]], arm_to(state, pane, 1)) -
                       sim_particle_at(&particles[bond->ends[0]], arm_to(state, pane, 0));
    fem_float4 across = fem_float4_sum(apart * bond->normal) * bond->normal;
    fem_float4 added = bond->modulus * (across + SIM_SHEAR_STIFFNESS * (apart - across));
    return tip_overload(pane, state->tensions[p].traction + added, state->tensions[p].strength);
}

static void open_pane(crack *state, uint32_t p)
{
    const sim_crack_face *pane = &state->fabric->panes.items[p];
    sim_bond *bond = bond_of(state, pane);
    state->listed[p] = true;
    state->network.open[pane->mark] = 1;
    sim_rbsm_shape(&state->network, bond);
    for (int side = 0; side < 2; side++) {
        sim_particle *particle = &state->network.particles.items[bond->ends[side]];
        fem_float4 lost = (float)(side ? pane->area : -pane->area) * state->tensions[p].traction;
        particle->load += lost;
        particle->twist += fem_float4_cross(arm_to(state, pane, side), lost);
    }
    FEM_PUSH(state->opened, pane->mark);
    extend_front(state, pane);
}

static bool advance_tips(crack *state)
{
    fem_indices *tips = &state->tips;
    size_t count = 0;
    float *overloads = FEM_NEW(float, tips->count), worst = 0;
    for (size_t i = 0; i < tips->count; i++) {
        uint32_t p = tips->items[i];
        if (!sim_crack_face_closed(&state->fabric->panes.items[p], state->network.open))
            continue;
        overloads[count] = overload_now(state, p);
        worst = FEM_MAX(worst, overloads[count]);
        tips->items[count++] = p;
    }
    tips->count = count;
    for (size_t i = 0; i < count; i++)
        if (overloads[i] >= FEM_MAX(1, ABREAST * worst))
            open_pane(state, tips->items[i]);
    fem_free(overloads);
    return worst >= 1;
}

/* The most overloaded pane, if any is. Away from a crack, only tension counts. */
static uint32_t find_start(const crack *state)
{
    uint32_t start = FEM_NONE;
    float worst = 1;
    for (uint32_t p = 0; p < state->fabric->panes.count; p++) {
        const sim_crack_face *pane = &state->fabric->panes.items[p];
        const sim_traction *tension = &state->tensions[p];
        if (!(tension->strength > 0))
            continue;
        float overload = tension->pull / tension->strength;
        if (state->listed[p])
            overload = fmaxf(overload, tip_overload(pane, tension->traction, tension->strength));
        if (overload > worst) {
            worst = overload;
            start = p;
        }
    }
    return start;
}

/* The cracks that are open within the piece. One that has parted it from another has no tips. */
static void find_front(crack *state, const sim_piece *piece)
{
    const sim_body *body = piece->body;
    uint32_t number = sim_piece_number(piece);
    for (size_t p = 0; p < state->fabric->panes.count; p++) {
        const sim_crack_face *pane = &state->fabric->panes.items[p];
        if (sim_crack_face_closed(pane, body->topology.faces_open))
            continue;
        const uint32_t *faces = body->asset->cracks.faces[pane->mark];
        if (body->topology.node_pieces[body->topology.mesh.tets[faces[0] / 4][0]] == number &&
            body->topology.node_pieces[body->topology.mesh.tets[faces[1] / 4][0]] == number)
            extend_front(state, pane);
    }
}

static void run_from(crack *state, uint32_t start, double step)
{
    sim_rbsm *network = &state->network;
    sim_rbsm_tune(network, 0);
    network->calming = CALMING;
    double rounds = fem_clamp(step / (ROUND_TICKS * network->tick), FEWEST_ROUNDS, MOST_ROUNDS);
    open_pane(state, start);
    for (int round = 0, quiet = 0; round < rounds && quiet < QUIET_ROUNDS; round++) {
        for (int tick = 0; tick < ROUND_TICKS; tick++)
            FEM_DISPATCH(sim_rbsm_step)(network);
        quiet = advance_tips(state) ? 0 : quiet + 1;
    }
}

void sim_crack_grow(fem_indices *faces, const sim_piece *piece, const sim_traction *tensions,
                    double step)
{
    const sim_fracture_graph *graph = piece->body->model->graph;
    crack state = {.fabric = graph,
                   .tensions = tensions,
                   .cracked = FEM_NEW(bool, piece->body->asset->mesh.node_count),
                   .listed = FEM_NEW(bool, graph->panes.count)};
    find_front(&state, piece);
    uint32_t start = find_start(&state);
    if (start != FEM_NONE) {
        state.network = sim_rbsm_new(piece);
        run_from(&state, start, step);
        if (!sim_crack_cut(faces, &state.network, tensions))
            for (size_t i = 0; i < state.opened.count; i++)
                FEM_PUSH(*faces, state.opened.items[i]);
        sim_rbsm_free(&state.network);
    }
    fem_free(state.cracked);
    fem_free(state.listed);
    fem_free(state.tips.items);
    fem_free(state.opened.items);
}
