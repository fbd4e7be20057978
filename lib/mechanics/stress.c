#include "mechanics/stress.h"

#include "mechanics/influence.h"
#include "mechanics/law.h"
#include "mechanics/plate.h"
#include "mechanics/pressure.h"
#include "mechanics/springs.h"

/* Cauchy stress grows without bound as an element flattens; it is reported as if the element had
 * kept at least this share of its volume. */
static const double MIN_VOLUME_RATIO = 0.05;

double fem_von_mises(fem_mat3 stress)
{
    fem_mat3 deviator = fem_mat_add_scaled(stress, -fem_mat_trace(stress) / 3, fem_mat_identity());
    return sqrt(1.5 * fem_mat_dot(deviator, deviator));
}

void fem_stress_set(fem_stress *stress, fem_mat3 cauchy)
{
    for (int e = 0; e < 6; e++)
        stress->cauchy[e] = (float)cauchy.row[e % 3].at[(e + e / 3) % 3];
    stress->von_mises = (float)fem_von_mises(cauchy);
}

/* F Fp^-1 - I, to first order in linear elasticity. Also gives the volume of the tet's material at
 * rest. */
static fem_mat3 elastic_gradient(const fem_body_state *state, size_t t, const fem_plastic *plastic,
                                 const fem_law *law, double *volume)
{
    const uint32_t *tet = state->topology.mesh.tets[t];
    fem_vec3 gradients[4], origin = fem_from_floats(state->displacements[tet[0]]);
    *volume = fem_tet_gradients(gradients, state->topology.mesh.nodes, tet) *
              fem_mesh_fill(&state->topology.mesh, t);
    fem_mat3 h = {0};
    for (int i = 1; i < 4; i++)
        h = fem_mat_add_scaled(
            h, 1,
            fem_mat_outer(fem_sub(fem_from_floats(state->displacements[tet[i]]), origin),
                          gradients[i]));
    if (!plastic)
        return h;
    const float *entries = plastic->offset;
    fem_mat3 offset = fem_mat_rows(fem_from_floats(entries), fem_from_floats(entries + 3),
                                   fem_from_floats(entries + 6));
    return fem_mat_add_scaled(fem_mat_add_scaled(h, 1, offset), law->objective,
                              fem_mat_mul(h, offset));
}

static void set_cauchy(fem_stress *out, fem_mat3 piola, fem_mat3 h, const fem_law *law,
                       fem_mat3 rotation)
{
    fem_mat3 cauchy = piola;
    if (law->objective) {
        fem_mat3 f = fem_mat_add_scaled(h, 1, fem_mat_identity());
        cauchy = fem_mat_scale(fem_mat_mul(piola, fem_mat_transpose(f)),
                               1 / fem_max(fem_mat_det(f), MIN_VOLUME_RATIO));
    }
    fem_stress_set(out, fem_mat_rotate(rotation, cauchy));
}

static void stress_batch(const fem_body_state *state, const fem_law *law,
                         const fem_plastic *const *plastics, size_t first, fem_stress *stresses)
{
    size_t count = FEM_MIN(state->topology.mesh.tet_count - first, FEM_LANES);
    fem_lanes_mat3 gradient = {0}, piola;
    fem_moduli moduli = {0};
    fem_lanes energy;
    double volumes[FEM_LANES];
    for (size_t lane = 0; lane < count; lane++) {
        size_t t = first + lane;
        fem_lanes_mat_set(&gradient, lane,
                          elastic_gradient(state, t, plastics[t], law, &volumes[lane]));
        moduli.mu[lane] = (float)fem_material_mu(fem_element_material(&state->asset.materials, t));
        moduli.lambda[lane] = (float)fem_element_lambda(&state->asset.materials, t);
    }
    law->evaluate(&piola, &energy, &gradient, &moduli);
    for (size_t lane = 0; lane < count; lane++) {
        size_t t = first + lane;
        set_cauchy(
            &stresses[t], fem_lanes_mat_get(&piola, lane), fem_lanes_mat_get(&gradient, lane), law,
            state->poses[state->topology.node_pieces[state->topology.mesh.tets[t][0]]].rotation);
        stresses[t].energy = energy[lane] * volumes[lane];
        stresses[t].plastic_strain = plastics[t] ? plastics[t]->strain : 0;
    }
}

/* A pressure changes neither the von Mises stress nor any shear. */
static void add_cell(const fem_body_state *state, const fem_law *law, const uint32_t *tets,
                     size_t count, fem_stress *stresses)
{
    double volumes[FEM_MAX_CELL_TETS], total = 0, change = 0;
    for (size_t i = 0; i < count; i++) {
        fem_mat3 h = elastic_gradient(state, tets[i], NULL, law, &volumes[i]);
        double higher = law->objective ? fem_mat_trace(fem_mat_cofactor(h)) + fem_mat_det(h) : 0;
        change += volumes[i] * (fem_mat_trace(h) + higher);
        total += volumes[i];
    }
    double tension = fem_pressure_modulus(&state->asset.materials, tets[0]) * change / total;
    for (size_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++)
            stresses[tets[i]].cauchy[axis] += (float)tension;
        stresses[tets[i]].energy += volumes[i] * tension * change / total / 2;
    }
}

static void add_pressures(const fem_body_state *state, const fem_law *law, fem_stress *stresses)
{
    size_t count = 0;
    fem_groups cells = fem_pressure_groups(&count, &state->topology.mesh, &state->asset.materials,
                                           NULL, state->topology.mesh.tet_count);
    for (size_t c = 0; c < count; c++)
        add_cell(state, law, cells.members + cells.start[c], cells.start[c + 1] - cells.start[c],
                 stresses);
    fem_groups_free(&cells);
}

static void set_spring_energies(const fem_body_state *state, fem_stress *stresses)
{
    const fem_mesh *mesh = &state->topology.mesh;
    fem_vec3 *moved = FEM_NEW(fem_vec3, mesh->node_count);
    for (size_t n = 0; n < mesh->node_count; n++)
        moved[n] = fem_from_floats(state->displacements[n]);
    for (size_t t = 0; t < mesh->tet_count; t++)
        stresses[t].energy = 0;
    fem_springs springs = fem_springs_of_tets(mesh, &state->asset.materials, NULL, mesh->tet_count);
    for (size_t s = 0; s < springs.count; s++) {
        const fem_spring *spring = &springs.items[s];
        stresses[spring->element].energy += fem_spring_at(spring, mesh->nodes, moved).energy;
    }
    fem_free(springs.items);
    fem_free(moved);
}

static void set_tether_energies(const fem_body_state *state, fem_stress *stresses)
{
    double length = fem_influence_length(&state->topology.mesh);
    for (size_t t = 0; t < state->topology.mesh.tet_count; t++) {
        fem_influence tether =
            fem_influence_of(&state->topology.mesh, &state->asset.materials, t, length);
        fem_vec3 sum = {0};
        double squares = 0;
        for (int corner = 0; corner < 4; corner++) {
            fem_vec3 u =
                fem_from_floats(state->displacements[state->topology.mesh.tets[t][corner]]);
            sum = fem_add(sum, u);
            squares += fem_dot(u, u);
        }
        stresses[t].energy = (tether.diagonal * squares - tether.coupling * fem_dot(sum, sum)) / 2;
    }
}

fem_status fem_body_stresses(const fem_body_state *state, fem_stress *stresses, fem_error *err)
{
    size_t tet_count = state->topology.mesh.tet_count;
    if (!state->asset.materials.table || !state->present) {
        for (size_t t = 0; t < fem_mesh_element_count(&state->topology.mesh); t++)
            stresses[t] = (fem_stress){0};
        return FEM_OK;
    }
    if (state->topology.mesh.face_count && fem_has_model(&state->asset.materials, "springs")) {
        fem_spring_network_stresses(state, stresses);
        return FEM_OK;
    }
    const fem_law *law = NULL;
    if (fem_law_find(&law, state->asset.materials.model, err) != FEM_OK)
        return fem_fail_within(err, FEM_BAD_INPUT, "body '%s'", state->body->name);
    if (state->topology.mesh.face_count > 0) {
        fem_shell_stresses(state, law->objective, stresses);
        return FEM_OK;
    }
    const fem_plastic **plastics = FEM_NEW(const fem_plastic *, tet_count);
    for (size_t i = 0; i < state->plastic_count; i++)
        plastics[state->plastic_tets[i]] = &state->plastics[i];
    for (size_t first = 0; first < tet_count; first += FEM_LANES)
        stress_batch(state, law, plastics, first, stresses);
    fem_free(plastics);
    if (state->asset.materials.pressure_cells)
        add_pressures(state, law, stresses);
    if (fem_has_model(&state->asset.materials, "springs"))
        set_spring_energies(state, stresses);
    if (fem_has_model(&state->asset.materials, "influence"))
        set_tether_energies(state, stresses);
    return FEM_OK;
}
