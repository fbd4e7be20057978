#include "material/stress.h"

#include "material/influence.h"
#include "material/law.h"
#include "material/plate.h"
#include "material/pressure.h"
#include "material/springs.h"

/* Cauchy stress grows without bound as an element flattens; it is reported as if the element had
 * kept at least this share of its volume. */
static const double LEAST_VOLUME_RATIO = 0.05;

/* F Fp^-1 - I, to first order in linear elasticity. Also gives the volume of the tet's material at
 * rest. */
static fem_mat3 elastic_gradient(const fem_actor *actor, size_t t, const fem_plastic *plastic,
                                 const fem_law *law, double *volume)
{
    const uint32_t *tet = actor->mesh.tets[t];
    fem_vec3 gradients[4], origin = fem_from_floats(actor->displacements[tet[0]]);
    *volume = fem_tet_gradients(gradients, actor->mesh.nodes, tet) * fem_mesh_fill(&actor->mesh, t);
    fem_mat3 h = {0};
    for (int i = 1; i < 4; i++)
        h = fem_mat_add_scaled(
            h, 1,
            fem_mat_outer(fem_sub(fem_from_floats(actor->displacements[tet[i]]), origin),
                          gradients[i]));
    if (!plastic)
        return h;
    const float *entries = plastic->offset;
    fem_mat3 offset = fem_mat_rows(fem_from_floats(entries), fem_from_floats(entries + 3),
                                   fem_from_floats(entries + 6));
    return fem_mat_add_scaled(fem_mat_add_scaled(h, 1, offset), law->rotates,
                              fem_mat_mul(h, offset));
}

static void describe(fem_stress *out, fem_mat3 piola, fem_mat3 h, const fem_law *law,
                     fem_mat3 rotation)
{
    fem_mat3 cauchy = piola;
    if (law->rotates) {
        fem_mat3 f = fem_mat_add_scaled(h, 1, fem_mat_identity());
        cauchy = fem_mat_scale(fem_mat_mul(piola, fem_mat_transpose(f)),
                               1 / fem_max(fem_mat_det(f), LEAST_VOLUME_RATIO));
    }
    cauchy = fem_mat_rotate(rotation, cauchy);
    for (int i = 0; i < 3; i++) {
        out->cauchy[i] = (float)cauchy.row[i].at[i];
        out->cauchy[3 + i] = (float)cauchy.row[i].at[(i + 1) % 3];
    }
    fem_mat3 deviator = fem_mat_add_scaled(cauchy, -fem_mat_trace(cauchy) / 3, fem_mat_identity());
    out->von_mises = (float)sqrt(1.5 * fem_mat_dot(deviator, deviator));
}

static void stress_batch(const fem_actor *actor, const fem_law *law,
                         const fem_plastic *const *plastics, size_t first, fem_stress *stresses)
{
    size_t count = FEM_MIN(actor->mesh.tet_count - first, FEM_LANES);
    fem_lanes_mat3 gradient = {0}, piola;
    fem_moduli moduli = {0};
    fem_lanes energy;
    double volumes[FEM_LANES];
    for (size_t lane = 0; lane < count; lane++) {
        size_t t = first + lane;
        fem_lanes_mat_set(&gradient, lane,
                          elastic_gradient(actor, t, plastics[t], law, &volumes[lane]));
        moduli.mu[lane] = (float)fem_material_mu(fem_matter_of(&actor->matter, t));
        moduli.lambda[lane] = (float)fem_own_lambda(&actor->matter, t);
    }
    law->respond(&piola, &energy, &gradient, &moduli);
    for (size_t lane = 0; lane < count; lane++) {
        size_t t = first + lane;
        describe(&stresses[t], fem_lanes_mat_get(&piola, lane), fem_lanes_mat_get(&gradient, lane),
                 law, actor->poses[actor->node_pieces[actor->mesh.tets[t][0]]].rotation);
        stresses[t].energy = energy[lane] * volumes[lane];
        stresses[t].plastic_strain = plastics[t] ? plastics[t]->strain : 0;
    }
}

/* A pressure changes neither the von Mises stress nor any shear. */
static void add_cell(const fem_actor *actor, const fem_law *law, const uint32_t *tets, size_t count,
                     fem_stress *stresses)
{
    double volumes[FEM_MOST_CELL_TETS], total = 0, change = 0;
    for (size_t i = 0; i < count; i++) {
        fem_mat3 h = elastic_gradient(actor, tets[i], NULL, law, &volumes[i]);
        double higher = law->rotates ? fem_mat_trace(fem_mat_cofactor(h)) + fem_mat_det(h) : 0;
        change += volumes[i] * (fem_mat_trace(h) + higher);
        total += volumes[i];
    }
    double tension = fem_pressure_modulus(&actor->matter, tets[0]) * change / total;
    for (size_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++)
            stresses[tets[i]].cauchy[axis] += (float)tension;
        stresses[tets[i]].energy += volumes[i] * tension * change / total / 2;
    }
}

static void add_pressures(const fem_actor *actor, const fem_law *law, fem_stress *stresses)
{
    size_t count = 0;
    fem_groups cells =
        fem_pressure_groups(&count, &actor->mesh, &actor->matter, NULL, actor->mesh.tet_count);
    for (size_t c = 0; c < count; c++)
        add_cell(actor, law, cells.members + cells.start[c], cells.start[c + 1] - cells.start[c],
                 stresses);
    fem_groups_free(&cells);
}

static void set_spring_energies(const fem_actor *actor, fem_stress *stresses)
{
    const fem_mesh *mesh = &actor->mesh;
    fem_vec3 *moved = FEM_NEW(fem_vec3, mesh->node_count);
    for (size_t n = 0; n < mesh->node_count; n++)
        moved[n] = fem_from_floats(actor->displacements[n]);
    for (size_t t = 0; t < mesh->tet_count; t++)
        stresses[t].energy = 0;
    fem_springs springs = fem_springs_of_tets(mesh, &actor->matter, NULL, mesh->tet_count);
    for (size_t s = 0; s < springs.count; s++) {
        const fem_spring *spring = &springs.items[s];
        stresses[spring->element].energy += fem_spring_at(spring, mesh->nodes, moved).energy;
    }
    free(springs.items);
    free(moved);
}

static void set_tether_energies(const fem_actor *actor, fem_stress *stresses)
{
    double reach = fem_influence_reach(&actor->mesh);
    for (size_t t = 0; t < actor->mesh.tet_count; t++) {
        fem_influence tether = fem_influence_of(&actor->mesh, &actor->matter, t, reach);
        fem_vec3 sum = {0};
        double squares = 0;
        for (int corner = 0; corner < 4; corner++) {
            fem_vec3 u = fem_from_floats(actor->displacements[actor->mesh.tets[t][corner]]);
            sum = fem_add(sum, u);
            squares += fem_dot(u, u);
        }
        stresses[t].energy = (tether.own * squares - tether.shared * fem_dot(sum, sum)) / 2;
    }
}

fem_status fem_actor_stresses(const fem_actor *actor, fem_stress *stresses, fem_error *err)
{
    size_t tet_count = actor->mesh.tet_count;
    if (!actor->matter.materials || !actor->present) {
        for (size_t t = 0; t < fem_mesh_element_count(&actor->mesh); t++)
            stresses[t] = (fem_stress){0};
        return FEM_OK;
    }
    if (actor->mesh.face_count && fem_matter_is(&actor->matter, "springs")) {
        fem_web_stresses(actor, stresses);
        return FEM_OK;
    }
    const fem_law *law = NULL;
    if (fem_law_find(&law, actor->matter.model, err) != FEM_OK)
        return fem_fail_within(err, FEM_BAD_INPUT, "body '%s'", actor->body->name);
    if (actor->mesh.face_count > 0) {
        fem_shell_stresses(actor, law->rotates, stresses);
        return FEM_OK;
    }
    const fem_plastic **plastics = FEM_NEW(const fem_plastic *, tet_count);
    for (size_t i = 0; i < actor->plastic_count; i++)
        plastics[actor->plastic_tets[i]] = &actor->plastics[i];
    for (size_t first = 0; first < tet_count; first += FEM_LANES)
        stress_batch(actor, law, plastics, first, stresses);
    free(plastics);
    if (actor->matter.pressure_cells)
        add_pressures(actor, law, stresses);
    if (fem_matter_is(&actor->matter, "springs"))
        set_spring_energies(actor, stresses);
    if (fem_matter_is(&actor->matter, "influence"))
        set_tether_energies(actor, stresses);
    return FEM_OK;
}
