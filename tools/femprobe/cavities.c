#include "cavities.h"

#include "mechanics/surface_load.h"

static void measure_surface(fem_loaded_surface *surface, const fem_body_state *state,
                            fem_pool *pool)
{
    if (!fem_has_model(&state->asset.materials, "linear")) {
        fem_loaded_surface_measure(surface, state->positions);
        return;
    }
    fem_vec3 *moved = FEM_TAKE(pool, fem_vec3, state->topology.mesh.node_count);
    for (size_t n = 0; n < state->topology.mesh.node_count; n++)
        moved[n] = fem_from_floats(state->displacements[n]);
    fem_loaded_surface_linearise(surface, moved);
}

void cavities_add(double *volume, double *product, const selected_body *selected, double time,
                  double share)
{
    const fem_body_state *state = selected->state;
    fem_pool pool = {0};
    fem_loaded_surface surface =
        fem_loaded_surface_new(&state->placement, &state->topology, FEM_NONE, NULL, &pool);
    measure_surface(&surface, state, &pool);
    fem_loaded_surface_press(&surface, time, share);
    bool *touched = FEM_TAKE(&pool, bool, surface.load_count);
    for (size_t i = 0; i < 4 * surface.patch_count; i++)
        touched[surface.patches[i / 4].load] |=
            is_selected(selected, surface.patches[i / 4].nodes[i % 4]);
    /* Loads on one cavity have the same triangles, and so the same first tet and volume. */
    uint32_t *first_tets = FEM_TAKE(&pool, uint32_t, surface.load_count);
    for (size_t p = surface.patch_count; p-- > 0;)
        first_tets[surface.patches[p].load] = surface.patches[p].tet;
    for (size_t l = 0; l < surface.load_count; l++) {
        const fem_load_state *own = &surface.states[l];
        if (!touched[l] || surface.loads[l].is_cavity == 0 || own->vented)
            continue;
        bool repeats = false;
        for (size_t k = 0; k < l; k++)
            repeats |=
                first_tets[k] == first_tets[l] && surface.states[k].rest_volume == own->rest_volume;
        *volume += repeats ? 0 : own->volume;
        *product += own->volume * own->pressure;
    }
    fem_pool_free(&pool);
}
