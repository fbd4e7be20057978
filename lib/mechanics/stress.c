#include "mechanics/stress.h"

#include "mechanics/ductile_energy.h"
#include "mechanics/fibre.h"
#include "mechanics/influence.h"
#include "mechanics/plate.h"
#include "mechanics/pressure.h"
#include "mechanics/prony.h"
#include "mechanics/springs.h"

#include <string.h>

/* Cauchy stress grows without bound as an element flattens; it is reported as if the element had
 * kept at least this share of its volume. */
static const double MIN_VOLUME_RATIO = 0.05;

/* A cut tet with less than this share of the fill of a neighbour is nearly empty. */
static const double NEARLY_EMPTY = 0.3;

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
    for (int i = 0; i < 4; i++)
        stress->peaks[i] = stress->von_mises;
}

/* Of each quadrature point. */
typedef struct {
    const fem_body_state *state;
    const fem_law *law;
    size_t per_tet, count;
    fem_mat3 *gradients; /* of the displacement */
    double *volumes;
    const fem_plastic **plastics;
    fem_tensor *cauchy;
    fem_stress *tets;
} point_stresses;

static void find_gradients(point_stresses *work)
{
    const fem_mesh *mesh = &work->state->topology.mesh;
    for (size_t t = 0, at = 0; t < mesh->tet_count; t++) {
        fem_tet_point points[FEM_TET_POINTS];
        uint32_t nodes[FEM_TET_NODES];
        int count = fem_element_nodes(nodes, mesh, t);
        fem_vec3 origin = fem_from_floats(work->state->displacements[nodes[0]]);
        for (int q = 0, end = fem_tet_quadrature(points, mesh, t); q < end; q++, at++) {
            work->volumes[at] = points[q].volume;
            for (int n = 1; n < count; n++) {
                fem_vec3 u = fem_sub(fem_from_floats(work->state->displacements[nodes[n]]), origin);
                work->gradients[at] = fem_mat_add_scaled(work->gradients[at], 1,
                                                         fem_mat_outer(u, points[q].gradients[n]));
            }
        }
    }
}

/* F Fp^-1 - I, to first order in linear elasticity. */
static fem_mat3 elastic_gradient(const point_stresses *work, size_t point)
{
    fem_mat3 h = work->gradients[point];
    if (!work->plastics[point])
        return h;
    const float *entries = work->plastics[point]->offset;
    fem_mat3 offset = fem_mat_rows(fem_from_floats(entries), fem_from_floats(entries + 3),
                                   fem_from_floats(entries + 6));
    return fem_mat_add_scaled(fem_mat_add_scaled(h, 1, offset), work->law->objective,
                              fem_mat_mul(h, offset));
}

static fem_mat3 cauchy_of(fem_mat3 piola, fem_mat3 h, const fem_law *law)
{
    if (!law->objective)
        return piola;
    fem_mat3 f = fem_mat_add_scaled(h, 1, fem_mat_identity());
    return fem_mat_scale(fem_mat_mul(piola, fem_mat_transpose(f)),
                         1 / fem_max(fem_mat_det(f), MIN_VOLUME_RATIO));
}

/* The energy is taken to fall as the work of the stress does, which is exact for a linear solid
 * before and after it relaxes. */
static void relax(fem_lanes_mat3 *piola, fem_lanes *energy, const fem_lanes_mat3 *gradient,
                  const point_stresses *work, size_t first)
{
    fem_lanes_tensor relaxed = {0};
    for (size_t i = 0; i < 6 * FEM_MIN(work->count - first, FEM_LANES); i++)
        relaxed.at[i % 6][i / 6] = work->state->relaxed[first + i / 6][i % 6];
    fem_prony_strain strain = fem_prony_strain_of(gradient, work->law->objective);
    fem_lanes_mat3 c = work->law->objective ? fem_finite_strain_of(gradient).c : *gradient;
    fem_lanes_mat3 before = fem_lanes_mat_mul(&strain.inverse, true, piola, false);
    fem_prony_relax(piola, &relaxed, &strain);
    fem_lanes_mat3 after = fem_lanes_mat_mul(&strain.inverse, true, piola, false);
    fem_lanes whole = fem_lanes_mat_dot(&before, &c), left = fem_lanes_mat_dot(&after, &c);
    for (int lane = 0; lane < FEM_LANES; lane++)
        (*energy)[lane] *= whole[lane] > 0 ? (float)fem_clamp(left[lane] / whole[lane], 0, 1) : 1;
}

static void stress_batch(point_stresses *work, size_t first)
{
    const fem_body_state *state = work->state;
    size_t count = FEM_MIN(work->count - first, FEM_LANES);
    fem_lanes_mat3 gradient = {0}, piola;
    fem_moduli moduli = {0};
    fem_lanes_fibre fibres = {0};
    fem_lanes energy;
    for (size_t lane = 0; lane < count; lane++) {
        size_t t = (first + lane) / work->per_tet;
        fem_lanes_mat_set(&gradient, lane, elastic_gradient(work, first + lane));
        moduli.mu[lane] = (float)fem_material_mu(fem_element_material(&state->asset.materials, t));
        moduli.lambda[lane] = (float)fem_element_lambda(&state->asset.materials, t);
        if (state->asset.materials.fibres)
            fem_lanes_fibre_set(&fibres, lane, &state->asset.materials.fibres[t], 1);
    }
    fem_law_evaluate(work->law, &piola, &energy, &gradient, &moduli);
    if (state->relaxed)
        relax(&piola, &energy, &gradient, work, first);
    if (state->asset.materials.fibres)
        energy += fem_fibre_add(&piola, &gradient, &fibres, work->law->objective);
    for (size_t lane = 0; lane < count; lane++) {
        size_t point = first + lane, t = point / work->per_tet;
        const fem_pose *pose =
            &state->poses[state->topology.node_pieces[state->topology.mesh.tets[t][0]]];
        work->cauchy[point] = fem_tensor_from(fem_mat_rotate(
            pose->rotation, cauchy_of(fem_lanes_mat_get(&piola, lane),
                                      fem_lanes_mat_get(&gradient, lane), work->law)));
        const fem_material *material = fem_element_material(&state->asset.materials, t);
        if (work->law->objective && work->plastics[point] && material->yield > 0 &&
            !state->asset.materials.fibres)
            energy[lane] = fem_ductile_energy(energy[lane], fem_lanes_mat_get(&gradient, lane),
                                              moduli.mu[lane], moduli.lambda[lane],
                                              material->yield + material->hardening *
                                                                    work->plastics[point]->strain);
        work->tets[t].energy += energy[lane] * work->volumes[point];
        if (work->plastics[point])
            work->tets[t].plastic_strain =
                FEM_MAX(work->tets[t].plastic_strain, work->plastics[point]->strain);
    }
}

/* The points of a cell share a pressure, which changes neither the von Mises stress nor any shear.
 */
static void add_cell(point_stresses *work, const uint32_t *points, size_t count)
{
    double total = 0, change = 0;
    for (size_t i = 0; i < count; i++) {
        fem_mat3 h = work->gradients[points[i]];
        double higher =
            work->law->objective ? fem_mat_trace(fem_mat_cofactor(h)) + fem_mat_det(h) : 0;
        change += work->volumes[points[i]] * (fem_mat_trace(h) + higher);
        total += work->volumes[points[i]];
    }
    double tension =
        fem_pressure_modulus(&work->state->asset.materials, points[0] / work->per_tet) * change /
        total;
    for (size_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++)
            work->cauchy[points[i]].at[axis] += tension;
        work->tets[points[i] / work->per_tet].energy +=
            work->volumes[points[i]] * tension * change / total / 2;
    }
}

static void add_pressures(point_stresses *work)
{
    const fem_mesh *mesh = &work->state->topology.mesh;
    size_t count = 0;
    fem_groups cells =
        fem_pressure_groups(&count, mesh, &work->state->asset.materials, NULL, mesh->tet_count);
    for (size_t c = 0; c < count; c++)
        add_cell(work, cells.members + cells.start[c], cells.start[c + 1] - cells.start[c]);
    fem_groups_free(&cells);
    for (uint32_t first = 0; first < work->count && mesh->edges; first += FEM_TET_POINTS)
        add_cell(work, (const uint32_t[]){first, first + 1, first + 2, first + 3}, FEM_TET_POINTS);
}

static fem_mat3 mean_of(const fem_tensor *tensors, size_t count)
{
    fem_mat3 mean = {0};
    for (size_t i = 0; i < count; i++)
        mean = fem_mat_add_scaled(mean, 1 / (double)count, fem_tensor_matrix(tensors[i]));
    return mean;
}

/* Extrapolation must not carry the stress past where the material flows. */
static double stress_limit(const point_stresses *work, size_t tet)
{
    const fem_material *material = fem_element_material(&work->state->asset.materials, tet);
    if (material->yield == 0)
        return HUGE_VAL;
    double limit = material->yield + material->hardening * work->tets[tet].plastic_strain;
    for (size_t q = work->per_tet * tet; q < work->per_tet * (tet + 1); q++)
        limit = fem_max(limit, fem_von_mises(fem_tensor_matrix(work->cauchy[q])));
    return limit;
}

static void recover(point_stresses *work, const fem_recovery *field, fem_pool *pool)
{
    const fem_mesh *mesh = &work->state->topology.mesh;
    fem_tensor *smooth = FEM_TAKE(pool, fem_tensor, 4 * mesh->tet_count);
    fem_recover_extremes(FEM_TAKE(pool, fem_tensor, 4 * mesh->tet_count), smooth, field);
    double *fullest = FEM_TAKE(pool, double, mesh->node_count);
    for (size_t i = 0; i < 4 * mesh->tet_count; i++) {
        double *most = &fullest[mesh->tets[i / 4][i % 4]];
        *most = fem_max(*most, fem_mesh_fill(mesh, i / 4));
    }
    for (size_t t = 0; t < mesh->tet_count; t++) {
        bool weak = fem_tet_is_empty(mesh, t);
        for (int c = 0; c < 4; c++)
            weak |= fem_mesh_fill(mesh, t) < NEARLY_EMPTY * fullest[mesh->tets[t][c]];
        if (weak)
            fem_stress_set(&work->tets[t], mean_of(smooth + 4 * t, 4));
        for (size_t c = 0; c < 4 && mesh->edges; c++)
            work->tets[t].peaks[c] = (float)fem_min(
                fem_von_mises(fem_tensor_matrix(smooth[4 * t + c])), stress_limit(work, t));
        if (fem_tet_is_empty(mesh, t))
            memset(work->tets[t].peaks, 0, sizeof work->tets[t].peaks);
    }
}

static void find_tet_stresses(const fem_body_state *state, const fem_law *law, fem_stress *stresses,
                              fem_recovery *field)
{
    const fem_mesh *mesh = &state->topology.mesh;
    fem_pool pool = {0};
    size_t per_tet = fem_points_per_element(mesh), count = per_tet * mesh->tet_count;
    point_stresses work = {state,
                           law,
                           per_tet,
                           count,
                           FEM_TAKE(&pool, fem_mat3, count),
                           FEM_TAKE(&pool, double, count),
                           FEM_TAKE(&pool, const fem_plastic *, count),
                           FEM_NEW(fem_tensor, count),
                           stresses};
    for (size_t i = 0; i < state->plastic_count; i++)
        work.plastics[state->plastic_tets[i]] = &state->plastics[i];
    for (size_t t = 0; t < mesh->tet_count; t++)
        stresses[t] = (fem_stress){0};
    find_gradients(&work);
    for (size_t first = 0; first < count; first += FEM_LANES)
        stress_batch(&work, first);
    if (state->asset.materials.pressure_cells)
        add_pressures(&work);
    for (size_t t = 0; t < mesh->tet_count; t++)
        fem_stress_set(&stresses[t], mean_of(work.cauchy + per_tet * t, per_tet));
    *field = (fem_recovery){.values = work.cauchy};
    if (mesh->edges || mesh->mass_shares) {
        *field = fem_recovery_new(work.cauchy, mesh, &state->asset.materials);
        recover(&work, field, &pool);
    }
    if (!mesh->edges)
        fem_recovery_free(field);
    fem_pool_free(&pool);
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

fem_status fem_body_stress_field(const fem_body_state *state, fem_stress *stresses,
                                 fem_recovery *field, fem_error *err)
{
    *field = (fem_recovery){0};
    if (!state->asset.materials.table || !state->present) {
        for (size_t t = 0; t < fem_mesh_element_count(&state->topology.mesh); t++)
            stresses[t] = (fem_stress){0};
        return FEM_OK;
    }
    if (state->topology.mesh.face_count && fem_has_model(&state->asset.materials, "springs")) {
        fem_spring_network_stresses(state, stresses);
        return FEM_OK;
    }
    fem_law law;
    if (fem_law_of(&law, &state->asset.materials, err) != FEM_OK)
        return fem_fail_within(err, FEM_BAD_INPUT, "body '%s'", state->body->name);
    if (state->topology.mesh.face_count > 0) {
        fem_shell_stresses(state, law.objective, stresses);
        return FEM_OK;
    }
    find_tet_stresses(state, &law, stresses, field);
    if (fem_has_model(&state->asset.materials, "springs"))
        set_spring_energies(state, stresses);
    if (fem_has_model(&state->asset.materials, "influence"))
        set_tether_energies(state, stresses);
    return FEM_OK;
}

fem_status fem_body_stresses(const fem_body_state *state, fem_stress *stresses, fem_error *err)
{
    fem_recovery field;
    fem_status status = fem_body_stress_field(state, stresses, &field, err);
    fem_recovery_free(&field);
    return status;
}
