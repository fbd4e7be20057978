/* The stress in a recorded shell. */
#include "mechanics/plate.h"

static fem_plate_node recorded_node(const fem_body_state *state, size_t n, bool objective)
{
    const float *u = state->displacements[n];
    fem_vec3 rotation = state->extras ? fem_from_floats(state->extras[n]) : fem_vec(0, 0, 0);
    double half = fem_length(rotation) / 2;
    if (objective)
        rotation = fem_scale(fem_unit(rotation), sin(half));
    return (fem_plate_node){{u[0], u[1], u[2]}, {rotation.x, rotation.y, rotation.z, cos(half)}};
}

/* Reports the surface with the greater von Mises stress, or with the greater tension if they are
 * close. The result is limited to the current yield stress. */
static fem_stress face_stress(const fem_body_state *state, size_t face,
                              const fem_plate_stress *found, float plastic_strain)
{
    const fem_material *material = fem_element_material(&state->asset.materials, face);
    double scores[2];
    for (int w = 0; w < 2; w++)
        scores[w] = fem_von_mises(found->walls[w]) + 0.01 * fem_mat_trace(found->walls[w]);
    const fem_pose *pose =
        &state->poses[state->topology.node_pieces[state->topology.mesh.faces[face][0]]];
    fem_mat3 cauchy = fem_mat_rotate(pose->rotation, found->walls[scores[1] > scores[0]]);
    double limit = material->yield + material->hardening * plastic_strain;
    if (material->yield > 0 && fem_von_mises(cauchy) > limit)
        cauchy = fem_mat_scale(cauchy, limit / fem_von_mises(cauchy));
    fem_stress stress = {.plastic_strain = plastic_strain, .energy = found->energy};
    fem_stress_set(&stress, cauchy);
    return stress;
}

void fem_shell_stresses(const fem_body_state *state, bool objective, fem_stress *stresses)
{
    const fem_mesh *mesh = &state->topology.mesh;
    fem_pool pool = {0};
    fem_plate_node *nodes = FEM_TAKE(&pool, fem_plate_node, mesh->node_count);
    for (size_t n = 0; n < mesh->node_count; n++)
        nodes[n] = recorded_node(state, n, objective);
    fem_plate_options options = {objective,
                                 .plastics = FEM_TAKE(&pool, fem_plastic, mesh->face_count)};
    for (size_t i = 0; i < state->plastic_count; i++)
        options.plastics[state->plastic_tets[i]] = state->plastics[i];
    uint32_t *faces = fem_pool_adopt(&pool, fem_sets_new(mesh->face_count));
    fem_plate_stress *found = FEM_TAKE(&pool, fem_plate_stress, mesh->face_count);
    fem_plates plates =
        fem_plates_build(mesh, &state->asset.materials, faces, mesh->face_count, NULL, &pool);
    FEM_DISPATCH(fem_plates_measure)(plates, &options, nodes, found);
    for (size_t f = 0; f < mesh->face_count; f++)
        stresses[f] = face_stress(state, f, &found[f], options.plastics[f].strain);
    fem_pool_free(&pool);
}
