#include "elements/pressure_load.h"

void sim_pressure_load_add(sim_flex *flex, const fem_placement *place, const fem_topology *topology,
                           uint32_t piece, const uint32_t *numbers)
{
    if (flex->pressure || place->pressed_count == 0)
        return;
    fem_pool *pool = &flex->pool;
    size_t count = flex->model->node_count;
    fem_loaded_surface surface = fem_loaded_surface_new(place, topology, piece, numbers, pool);
    if (surface.patch_count == 0)
        return;
    sim_pressure_load *made = flex->pressure = FEM_TAKE(pool, sim_pressure_load, 1);
    *made = (sim_pressure_load){surface, .rest = FEM_TAKE(pool, fem_vec3, count),
                                .scratch = FEM_TAKE(pool, fem_vec3, count),
                                .forces = FEM_TAKE(pool, fem_vec3, count)};
    for (size_t n = 0; n < count; n++)
        made->rest[n] = topology->mesh.nodes[flex->model->nodes[n]];
}

void sim_pressure_load_evaluate(sim_flex *flex, double ahead)
{
    sim_pressure_load *load = flex->pressure;
    bool follows = flex->model->law->objective;
    for (size_t n = 0; n < flex->model->node_count; n++) {
        fem_vec3 moved = fem_from_float4(
            fem_float4_add_scaled(flex->state.z[n], (float)ahead, flex->state.trend[n]));
        load->scratch[n] = follows ? fem_add(load->rest[n], moved) : moved;
        load->forces[n] = fem_vec(0, 0, 0);
    }
    (follows ? fem_loaded_surface_measure : fem_loaded_surface_linearise)(&load->surface,
                                                                          load->scratch);
    fem_loaded_surface_press(&load->surface, load->time, load->share);
    fem_loaded_surface_add_forces(load->forces, &load->surface);
}
