/* Looking at a world. */
#include "elements/node_rotation.h"
#include "elements/viscoelasticity.h"
#include "fracture/fracture.h"
#include "mechanics/spring_network.h"
#include "model/supports.h"
#include "solve/study/critical_step.h"
#include "world/world.h"

#include <string.h>

sim_events sim_world_events(const sim_world *world)
{
    return (sim_events){world->splits.list.count, world->splits.list.items, world->warnings,
                        world->events.count, world->events.items};
}

const sim_stats *sim_world_stats(const sim_world *world)
{
    return &world->stats;
}

sim_body_view sim_body_read(const sim_world *world, sim_body_id body)
{
    const sim_body *own = world->bodies.items[body];
    const sim_element_type *type = own->model->element_type;
    sim_body_view view = {own->state.enabled,
                          own->asset,
                          &own->topology,
                          own->pieces.count,
                          .sensors = own->state.sensors,
                          .support_count = sim_body_support_count(own),
                          .was_struck = own->state.hardest_blow > 0,
                          .peak_overload =
                              fem_max(own->state.peak_overload, sim_body_is_broken(own))};
    if (type && type->has_rotations)
        view.extra = FEM_EXTRA_ROTATIONS;
    else if (fem_has_two_layers(&own->topology.mesh, &own->asset->materials))
        view.extra = FEM_EXTRA_INNER;
    for (size_t p = 0; type && p < own->model->piece_count; p++)
        view.can_yield |= own->model->flexes[p]->plastic;
    return view;
}

sim_piece_view sim_piece_read(const sim_world *world, sim_body_id body, size_t piece)
{
    FEM_ENTER(NULL);
    const sim_piece *own = world->bodies.items[body]->pieces.items[piece];
    return (sim_piece_view){sim_piece_pose(own),
                            own->state.centre,
                            own->rest_centre,
                            own->mass,
                            own->gyration_radius,
                            own->bounding_radius,
                            sim_piece_flex(own) != NULL,
                            own->contact_cache.count,
                            own->flex && own->motion_type != SIM_DYNAMIC};
}

void sim_piece_read_contacts(const sim_world *world, sim_body_id body, size_t piece,
                             fem_vec3 *points, float (*forces)[3])
{
    FEM_ENTER(NULL);
    const sim_piece *own = world->bodies.items[body]->pieces.items[piece];
    for (size_t i = 0; i < own->contact_cache.count; i++) {
        points[i] = own->contact_cache.items[i].point;
        fem_to_floats(forces[i], own->contact_cache.items[i].mean_force);
    }
}

static void scatter(float (*into)[3], const uint32_t *nodes, const fem_float4 *rows, size_t count)
{
    for (size_t n = 0; n < count; n++)
        memcpy(into[nodes[n]], &rows[n], sizeof *into);
}

void sim_body_read_nodes(const sim_world *world, sim_body_id body, float (*displacements)[3],
                         float (*velocities)[3], float (*extras)[3], float (*extra_rates)[3])
{
    FEM_ENTER(NULL);
    const sim_body *own = world->bodies.items[body];
    float(*arrays[])[3] = {displacements, velocities, extras, extra_rates};
    /* As the nodes of a fragment that was born rigid stay. */
    for (size_t i = 0; i < (sim_body_read(world, body).extra ? 4 : 2) && sim_body_is_broken(own);
         i++)
        memset(arrays[i], 0, own->topology.mesh.node_count * sizeof *arrays[i]);
    for (size_t p = 0; p < own->pieces.count; p++) {
        const sim_flex *flex = sim_piece_flex(own->pieces.items[p]);
        if (!flex)
            continue;
        const uint32_t *nodes = flex->model->nodes;
        size_t count = sim_flex_outer_count(flex);
        scatter(displacements, nodes, flex->state.u, count);
        scatter(velocities, nodes, flex->state.d, count);
        if (sim_flex_is_plate(flex)) {
            for (size_t n = 0; n < count; n++)
                sim_rotation_record(extras[nodes[n]], extra_rates[nodes[n]], flex, n);
        } else if (flex->model->inner_count > 0) {
            scatter(extras, nodes, flex->state.u + count, count);
            scatter(extra_rates, nodes, flex->state.d + count, count);
        }
    }
}

size_t sim_body_read_plastic(const sim_world *world, sim_body_id body, uint32_t *elements,
                             fem_plastic *states)
{
    FEM_ENTER(NULL);
    const sim_pieces *pieces = &world->bodies.items[body]->pieces;
    size_t count = 0;
    for (size_t p = 0; p < pieces->count; p++)
        if (sim_piece_flex(pieces->items[p]))
            count += sim_flex_list_yielded(sim_piece_flex(pieces->items[p]), elements + count,
                                           states + count);
    return count;
}

void sim_body_read_relaxed(const sim_world *world, sim_body_id body, float (*relaxed)[6])
{
    FEM_ENTER(NULL);
    const sim_body *own = world->bodies.items[body];
    const fem_mesh *mesh = &own->topology.mesh;
    memset(relaxed, 0, (mesh->edges ? FEM_TET_POINTS : 1) * mesh->tet_count * sizeof *relaxed);
    for (size_t p = 0; p < own->pieces.count; p++)
        if (sim_piece_flex(own->pieces.items[p]))
            sim_history_read_relaxed(sim_piece_flex(own->pieces.items[p]), &own->asset->materials,
                                     relaxed);
}

void sim_body_read_supports(const sim_world *world, sim_body_id body, uint32_t *nodes,
                            fem_support_force *forces)
{
    FEM_ENTER(NULL);
    sim_body_list_supports(world->bodies.items[body], world->sensor_length, nodes, forces);
}

double sim_body_critical_step(sim_world *world, sim_body_id body)
{
    FEM_ENTER(&world->arena);
    const sim_body *own = world->bodies.items[body];
    double frequency = 0;
    for (size_t p = 0; p < own->pieces.count; p++) {
        fem_pool pool = {0};
        sim_flex *flex = own->pieces.items[p]->flex;
        if (flex)
            frequency = fem_max(frequency, sim_highest_mode_start(flex, &pool).at_rest);
        fem_pool_free(&pool);
    }
    const sim_explicit_method *method = world->settings.integrator->explicit_method;
    return frequency > 0 ? sim_critical_step(method, &own->asset->materials, frequency) : HUGE_VAL;
}

bool sim_body_lacks_strength(const sim_world *world, sim_body_id body)
{
    return sim_fracture_lacks_strength(world->bodies.items[body]);
}
