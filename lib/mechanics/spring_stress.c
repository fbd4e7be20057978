/* The stress in a shell of springs: in each face, the mean over its thickness of what its springs
 * carry (the virial). */
#include "body/shell.h"
#include "mechanics/spring_network.h"
#include "mechanics/stress.h"

void fem_spring_network_stresses(const fem_body_state *state, fem_stress *stresses)
{
    const fem_mesh *mesh = &state->topology.mesh;
    fem_spring_network network = fem_spring_network_new(&(fem_spring_source){
        mesh, &state->asset.materials, NULL, mesh->face_count, NULL, mesh->node_count});
    fem_vec3 *u = FEM_NEW(fem_vec3, network.node_count);
    float(*inner)[3] = state->extra_kind == FEM_EXTRA_INNER ? state->extras : state->displacements;
    for (size_t n = 0; n < network.node_count; n++)
        u[n] = fem_from_floats(n < mesh->node_count ? state->displacements[n]
                                                    : inner[n - mesh->node_count]);
    double *energies = FEM_NEW(double, mesh->face_count);
    fem_mat3 *virials = FEM_NEW(fem_mat3, mesh->face_count);
    fem_spring_network_energies(energies, &network, u);
    for (size_t s = 0; s < network.springs.count; s++) {
        fem_spring_state spring = fem_spring_at(&network.springs.items[s], network.rest, u);
        fem_mat3 *sum = &virials[network.springs.items[s].element];
        *sum = fem_mat_add_scaled(*sum, spring.tension * spring.length,
                                  fem_mat_outer(spring.axis, spring.axis));
    }
    for (size_t f = 0; f < mesh->face_count; f++) {
        fem_mat3 rotation = state->poses[state->topology.node_pieces[mesh->faces[f][0]]].rotation;
        stresses[f] = (fem_stress){.energy = energies[f]};
        fem_stress_set(&stresses[f], fem_mat_scale(fem_mat_rotate(rotation, virials[f]),
                                                   1 / fem_face_volume(mesh, f)));
    }
    fem_free(virials);
    fem_free(energies);
    fem_free(u);
    fem_spring_network_free(&network);
}
