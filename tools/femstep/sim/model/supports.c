#include "model/supports.h"

#include "elements/node_rotation.h"
#include "elements/pressure_load.h"
#include "model/boundary.h"

void sim_support_add(sim_piece *piece, const sim_support *support, fem_vec3 couple)
{
    size_t at = piece->support_cursor, count = piece->supports.count;
    if (at >= count || piece->supports.items[at].key != support->key)
        at = count > 0 && piece->supports.items[0].key == support->key ? 0 : count;
    if (at == count)
        FEM_PUSH(piece->supports,
                 (sim_support){support->key, support->node, .rest = support->rest});
    sim_support *sum = &piece->supports.items[at];
    fem_vec3 arm = fem_sub(support->point, piece->body->placement.translation);
    sum->point = support->point;
    sum->impulse = fem_add(sum->impulse, support->impulse);
    sum->moment = fem_add(sum->moment, fem_add(couple, fem_cross(arm, support->impulse)));
    piece->support_cursor = at + 1;
}

/* The gradient of the stage at the pinned rows of a block, before the pins project it. */
static void find_pin_forces(fem_float4 forces[SIM_BLOCK_NODES], const sim_flex *flex, size_t index)
{
    const sim_flex_model *model = flex->model;
    const sim_flex_work *work = &flex->work;
    const sim_block *block = &work->blocks[index];
    for (size_t n = block->first; n < block->row_end; n++) {
        fem_float4 *force = &forces[n - block->first];
        *force = (float)sim_inertia_term(flex, n) * (flex->state.z[n] - work->target[n]) -
                 work->contact_forces[n];
        if (flex->tie_count > 0)
            *force += work->tie_gradients[n];
        if (sim_pressure_is_implicit(flex))
            *force -= fem_float4_from(flex->pressure->forces[n]);
    }
    for (size_t i = model->block_slots.start[index]; i < model->block_slots.start[index + 1]; i++) {
        uint32_t slot = model->block_slots.members[i];
        forces[model->slot_nodes[slot] - block->first] += work->slot_gradients[slot];
    }
}

/* Linear elasticity is in balance in the rest shape. */
static fem_vec3 world_point(const sim_piece *piece, fem_vec3 rest, fem_float4 moved)
{
    fem_vec3 arm = fem_add_scaled(fem_sub(rest, piece->rest_centre),
                                  piece->flex->model->law->objective, fem_from_float4(moved));
    return fem_add(piece->state.centre, fem_mat_apply(piece->state.rotation, arm));
}

static fem_vec3 world_impulse(const sim_piece *piece, fem_float4 force, uint32_t axes, double time)
{
    fem_vec3 impulse = fem_mat_apply(piece->state.rotation, fem_from_float4(force));
    for (int i = 0; i < 3; i++)
        impulse.at[i] *= axes >> i & 1 ? time : 0;
    return impulse;
}

/* The size of the work of an impulse in the world, at a point that has moved by `moved` in z. */
static double work_of(const sim_piece *piece, fem_vec3 impulse, fem_float4 moved)
{
    return piece->flex->work.rate *
           fabs(fem_dot(sim_piece_to_local(piece, impulse), fem_from_float4(moved)));
}

static double add_pin(sim_piece *piece, const sim_pin *pin, fem_float4 force, double time)
{
    const sim_flex *flex = piece->flex;
    bool is_clamp = pin->node >= flex->model->node_count;
    size_t node = is_clamp ? pin->node - flex->model->node_count : pin->node;
    if (is_clamp && flex->model->law->objective)
        force = sim_rotation_torque(flex->state.z[pin->node], force);
    fem_vec3 rest = sim_flex_rest_point(flex->model, &piece->body->topology.mesh, node),
             impulse = world_impulse(piece, force, pin->axes, time), none = {0};
    sim_support_add(piece,
                    &(sim_support){pin->node, sim_node_origin(piece, node), rest,
                                   world_point(piece, rest, flex->state.z[node]),
                                   .impulse = is_clamp ? none : impulse},
                    is_clamp ? impulse : none);
    return work_of(piece, impulse, flex->state.z[pin->node] - flex->work.base[pin->node]);
}

double sim_supports_add_stage(sim_piece *piece, double time)
{
    const sim_flex *flex = piece->flex;
    double work = 0;
    fem_float4 forces[SIM_BLOCK_NODES];
    for (size_t b = 0; b < flex->model->block_count && flex->pin_count > 0; b++) {
        const sim_block *block = &flex->work.blocks[b];
        if (block->first_pin < block->end_pin)
            find_pin_forces(forces, flex, b);
        for (size_t p = block->first_pin; p < block->end_pin; p++)
            work += add_pin(piece, &flex->pins[p], forces[flex->pins[p].node - block->first], time);
    }
    for (size_t t = 0; t < flex->tie_count; t++) {
        const sim_tie *tie = &flex->ties[t];
        fem_float4 z = sim_weighted(&tie->at, flex->state.z);
        fem_vec3 impulse = world_impulse(piece, -tie->gradient, tie->axes, time);
        sim_support_add(piece,
                        &(sim_support){(uint64_t)tie->origin << 32 | t, FEM_NONE, tie->rest,
                                       world_point(piece, tie->rest, z), .impulse = impulse},
                        fem_vec(0, 0, 0));
        work += work_of(piece, impulse, z - sim_weighted(&tie->at, flex->work.base));
    }
    return work;
}

size_t sim_body_support_count(const sim_body *body)
{
    size_t count = 0;
    for (size_t p = 0; p < body->pieces.count; p++)
        count += body->pieces.items[p]->supports.count;
    return count;
}

void sim_body_list_supports(const sim_body *body, double length, uint32_t *nodes,
                            fem_support_force *forces)
{
    fem_vec3 lack = fem_scale(body->state.sensors.pin_force, length), sizes = {0};
    for (size_t p = 0; p < body->pieces.count; p++)
        for (size_t s = 0; s < body->pieces.items[p]->supports.count; s++) {
            fem_vec3 impulse = body->pieces.items[p]->supports.items[s].impulse;
            lack = fem_sub(lack, impulse);
            sizes = fem_add(sizes, fem_vec(fabs(impulse.x), fabs(impulse.y), fabs(impulse.z)));
        }
    for (size_t p = 0; p < body->pieces.count; p++)
        for (size_t s = 0; s < body->pieces.items[p]->supports.count; s++, forces++) {
            const sim_support *own = &body->pieces.items[p]->supports.items[s];
            fem_vec3 added = {0}, arm = fem_sub(own->point, body->placement.translation);
            for (int i = 0; i < 3; i++)
                if (sizes.at[i] > 0)
                    added.at[i] = lack.at[i] * fabs(own->impulse.at[i]) / sizes.at[i];
            *nodes++ = own->node;
            fem_to_floats(forces->rest, own->rest);
            fem_to_floats(forces->force, fem_scale(fem_add(own->impulse, added), 1 / length));
            fem_to_floats(forces->moment,
                          fem_scale(fem_add(own->moment, fem_cross(arm, added)), 1 / length));
        }
}
