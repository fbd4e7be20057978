/* The stress in a shell of springs: in each face, the mean over its thickness of what its springs
 * carry (the virial). */
#include "body/shell.h"
#include "material/stress.h"
#include "material/web.h"

static void set_stress(fem_stress *stress, fem_mat3 cauchy)
{
    fem_mat3 deviator = fem_mat_add_scaled(cauchy, -fem_mat_trace(cauchy) / 3, fem_mat_identity());
    for (int e = 0; e < 6; e++)
        stress->cauchy[e] = (float)cauchy.row[e % 3].at[(e + e / 3) % 3];
    stress->von_mises = (float)sqrt(1.5 * fem_mat_dot(deviator, deviator));
}

void fem_web_stresses(const fem_actor *actor, fem_stress *stresses)
{
    const fem_mesh *mesh = &actor->mesh;
    fem_web web = fem_web_new(
        &(fem_web_source){mesh, &actor->matter, NULL, mesh->face_count, NULL, mesh->node_count});
    fem_vec3 *moves = FEM_NEW(fem_vec3, web.node_count);
    float(*inner)[3] = actor->extra_kind == FEM_EXTRA_INNER ? actor->extras : actor->displacements;
    for (size_t n = 0; n < web.node_count; n++)
        moves[n] = fem_from_floats(n < mesh->node_count ? actor->displacements[n]
                                                        : inner[n - mesh->node_count]);
    double *energies = FEM_NEW(double, mesh->face_count);
    fem_mat3 *virials = FEM_NEW(fem_mat3, mesh->face_count);
    fem_web_energies(energies, &web, moves);
    for (size_t s = 0; s < web.springs.count; s++) {
        fem_spring_state state = fem_spring_at(&web.springs.items[s], web.rest, moves);
        fem_mat3 *sum = &virials[web.springs.items[s].element];
        *sum = fem_mat_add_scaled(*sum, state.tension * state.length,
                                  fem_mat_outer(state.axis, state.axis));
    }
    for (size_t f = 0; f < mesh->face_count; f++) {
        fem_mat3 rotation = actor->poses[actor->node_pieces[mesh->faces[f][0]]].rotation;
        stresses[f] = (fem_stress){.energy = energies[f]};
        set_stress(&stresses[f], fem_mat_scale(fem_mat_rotate(rotation, virials[f]),
                                               1 / fem_face_volume(mesh, f)));
    }
    free(virials);
    free(energies);
    free(moves);
    fem_web_free(&web);
}
