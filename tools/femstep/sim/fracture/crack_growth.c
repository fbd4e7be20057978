/* Opening a face removes its spring from the RBSM, and applies the force that it carried to the two
 * cells instead. The stress at other faces is the finite elements' plus the RBSM's. */
#include "fracture/crack_growth.h"

/* The stress at a crack tip, as a multiple of the mean around its nodes. */
static const float TIP_CONCENTRATION = 1.3F;

enum {
    STEPS_PER_ROUND = 4, /* explicit steps between openings */
    QUIET_ROUNDS = 24,   /* without an opening, after which the crack has stopped */
    /* A crack grows for the length of the step, within these bounds. */
    MIN_ROUNDS = 16,
    MAX_ROUNDS = 600,
};

typedef struct {
    sim_rbsm rbsm;
    const sim_fracture_graph *graph;
    const sim_traction *tractions;
    bool *cracked; /* for each node of the unbroken mesh: an open face touches it */
    bool *listed;  /* for each face */
    fem_indices tips, opened;
} crack;

/* A face is at a crack tip if two of its nodes are on the crack. */
static bool is_tip(const bool *cracked, const sim_crack_face *face)
{
    return cracked[face->nodes[0]] + cracked[face->nodes[1]] + cracked[face->nodes[2]] >= 2;
}

static void extend_front(crack *state, const sim_crack_face *face)
{
    const fem_groups *around = &state->graph->node_faces;
    for (int i = 0; i < 3; i++) {
        uint32_t node = face->nodes[i];
        if (state->cracked[node])
            continue;
        state->cracked[node] = true;
        for (uint32_t j = around->start[node]; j < around->start[node + 1]; j++) {
            uint32_t p = around->members[j] / 3;
            if (state->tractions[p].strength > 0 && !state->listed[p] &&
                is_tip(state->cracked, &state->graph->faces.items[p])) {
                state->listed[p] = true;
                FEM_PUSH(state->tips, p);
            }
        }
    }
}

static float tip_overload(const sim_crack_face *face, fem_float4 traction, float strength)
{
    fem_float4 normal = fem_float4_from(face->normal);
    float tension = fem_float4_sum(traction * normal);
    if (face->cellular && tension > 0) {
        /* Uniaxial tension s gives a face at cosine c the traction s c. */
        float size = sqrtf(fem_float4_sum(traction * traction));
        return TIP_CONCENTRATION * size / FEM_MAX(tension / size, SIM_FACING) / strength;
    }
    fem_float4 shear = traction - tension * normal;
    float sheared =
        (sqrtf(fem_float4_sum(shear * shear)) + FEM_MIN(tension, 0)) / SIM_SHEAR_STRENGTH;
    return TIP_CONCENTRATION * hypotf(FEM_MAX(tension, 0), FEM_MAX(sheared, 0)) / strength;
}

static fem_float4 arm_to(const crack *state, const sim_crack_face *face, int side)
{
    uint32_t cell = state->graph->interfaces.items[face->interface].cells[side];
    return fem_float4_from(fem_sub(face->centre, state->graph->cells[cell].centre));
}

static sim_bond *bond_of(crack *state, const sim_crack_face *face)
{
    return &state->rbsm.bonds.items[state->rbsm.interface_bonds[face->interface]];
}

static float overload_now(crack *state, uint32_t p)
{
    const sim_crack_face *face = &state->graph->faces.items[p];
    const sim_bond *bond = bond_of(state, face);
    const sim_particle *particles = state->rbsm.particles.items;
    fem_float4 apart = sim_particle_at(&particles[bond->ends[1]], arm_to(state, face, 1)) -
                       sim_particle_at(&particles[bond->ends[0]], arm_to(state, face, 0));
    fem_float4 across = fem_float4_sum(apart * bond->normal) * bond->normal;
    fem_float4 added = bond->modulus * (across + SIM_SHEAR_STIFFNESS * (apart - across));
    return tip_overload(face, state->tractions[p].traction + added, state->tractions[p].strength);
}

static void open_face(crack *state, uint32_t p)
{
    const sim_crack_face *face = &state->graph->faces.items[p];
    sim_bond *bond = bond_of(state, face);
    state->listed[p] = true;
    state->rbsm.open[face->mark] = 1;
    sim_rbsm_update_bond(&state->rbsm, bond);
    for (int side = 0; side < 2; side++) {
        sim_particle *particle = &state->rbsm.particles.items[bond->ends[side]];
        fem_float4 lost = (float)(side ? face->area : -face->area) * state->tractions[p].traction;
        particle->load += lost;
        particle->load_torque += fem_float4_cross(arm_to(state, face, side), lost);
    }
    FEM_PUSH(state->opened, face->mark);
    extend_front(state, face);
}

static bool advance_tips(crack *state)
{
    fem_indices *tips = &state->tips;
    size_t count = 0;
    float *overloads = FEM_NEW(float, tips->count), worst = 0;
    for (size_t i = 0; i < tips->count; i++) {
        uint32_t p = tips->items[i];
        if (!sim_crack_face_closed(&state->graph->faces.items[p], state->rbsm.open))
            continue;
        overloads[count] = overload_now(state, p);
        worst = FEM_MAX(worst, overloads[count]);
        tips->items[count++] = p;
    }
    tips->count = count;
    for (size_t i = 0; i < count; i++)
        if (overloads[i] >= FEM_MAX(1, SIM_OVERLOAD_BAND * worst))
            open_face(state, tips->items[i]);
    fem_free(overloads);
    return worst >= 1;
}

/* The most overloaded face, if any is. Away from a crack, only tension counts. */
static uint32_t find_start(const crack *state)
{
    uint32_t start = FEM_NONE;
    float worst = 1;
    for (uint32_t p = 0; p < state->graph->faces.count; p++) {
        const sim_crack_face *face = &state->graph->faces.items[p];
        const sim_traction *traction = &state->tractions[p];
        if (!(traction->strength > 0))
            continue;
        float overload = traction->tension / traction->strength;
        if (state->listed[p])
            overload = fmaxf(overload, tip_overload(face, traction->traction, traction->strength));
        if (overload > worst) {
            worst = overload;
            start = p;
        }
    }
    return start;
}

/* Finds the tips of the cracks within the piece. A crack between two pieces has none. */
static void find_front(crack *state, const sim_piece *piece)
{
    const sim_body *body = piece->body;
    uint32_t number = sim_piece_number(piece);
    for (size_t p = 0; p < state->graph->faces.count; p++) {
        const sim_crack_face *face = &state->graph->faces.items[p];
        if (sim_crack_face_closed(face, body->topology.faces_open))
            continue;
        const uint32_t *pair = body->asset->cracks.faces[face->mark];
        if (sim_tet_piece(body, pair[0] / 4) == number &&
            sim_tet_piece(body, pair[1] / 4) == number)
            extend_front(state, face);
    }
}

static void run_from(crack *state, uint32_t start, double step)
{
    sim_rbsm *rbsm = &state->rbsm;
    sim_rbsm_set_time_step(rbsm, 0);
    rbsm->damping = SIM_RELAXATION;
    double rounds = fem_clamp(step / (STEPS_PER_ROUND * rbsm->dt), MIN_ROUNDS, MAX_ROUNDS);
    open_face(state, start);
    for (int round = 0, quiet = 0; round < rounds && quiet < QUIET_ROUNDS; round++) {
        for (int i = 0; i < STEPS_PER_ROUND; i++)
            FEM_DISPATCH(sim_rbsm_step)(rbsm);
        quiet = advance_tips(state) ? 0 : quiet + 1;
    }
}

void sim_crack_grow(fem_indices *marks, const sim_piece *piece, const sim_traction *tractions,
                    double step)
{
    const sim_fracture_graph *graph = piece->body->model->graph;
    crack state = {.graph = graph,
                   .tractions = tractions,
                   .cracked = FEM_NEW(bool, piece->body->asset->mesh.node_count),
                   .listed = FEM_NEW(bool, graph->faces.count)};
    find_front(&state, piece);
    uint32_t start = find_start(&state);
    if (start != FEM_NONE) {
        state.rbsm = sim_rbsm_new(piece);
        run_from(&state, start, step);
        if (!sim_crack_cut(marks, &state.rbsm, tractions))
            for (size_t i = 0; i < state.opened.count; i++)
                FEM_PUSH(*marks, state.opened.items[i]);
        sim_rbsm_free(&state.rbsm);
    }
    fem_free(state.cracked);
    fem_free(state.listed);
    fem_free(state.tips.items);
    fem_free(state.opened.items);
}
