#include "recorder.h"

#include "elasticity/kind.h"
#include "elasticity/turns.h"
#include "mechanics/spring_network.h"

#include <string.h>

static void add_nodes(fem_recorder *recorder, const fem_member *member)
{
    size_t first = recorder->displacements.count, end = first + 3 * member->actor->mesh.node_count;
    FEM_RESERVE(recorder->displacements, end);
    FEM_RESERVE(recorder->velocities, end);
    recorder->displacements.count = recorder->velocities.count = end;
    /* As the nodes of a fragment that was born rigid stay. */
    memset(recorder->displacements.items + first, 0, (end - first) * sizeof(float));
    memset(recorder->velocities.items + first, 0, (end - first) * sizeof(float));
    for (size_t p = 0; p < member->pieces.count; p++) {
        const fem_solid *solid = fem_piece_shape(member->pieces.items[p]);
        for (size_t n = 0; solid && n < fem_solid_outer_count(solid); n++) {
            size_t at = first + 3 * (size_t)solid->nodes[n];
            memcpy(recorder->displacements.items + at, &solid->u[n], 3 * sizeof(float));
            memcpy(recorder->velocities.items + at, &solid->d[n], 3 * sizeof(float));
        }
    }
}

static void add_extras(fem_recorder *recorder, const fem_member *member)
{
    bool turns = member->kind && member->kind->turns;
    bool walled = fem_has_two_layers(&member->actor->mesh, &member->actor->materials);
    FEM_PUSH(recorder->extra_kinds, turns    ? FEM_EXTRA_ROTATIONS
                                    : walled ? FEM_EXTRA_INNER
                                             : FEM_EXTRA_NONE);
    if (!turns && !walled)
        return;
    size_t first = recorder->extras.count, end = first + 3 * member->actor->mesh.node_count;
    FEM_RESERVE(recorder->extras, end);
    FEM_RESERVE(recorder->extra_rates, end);
    recorder->extras.count = recorder->extra_rates.count = end;
    memset(recorder->extras.items + first, 0, (end - first) * sizeof(float));
    memset(recorder->extra_rates.items + first, 0, (end - first) * sizeof(float));
    for (size_t p = 0; p < member->pieces.count; p++) {
        const fem_solid *solid = fem_piece_shape(member->pieces.items[p]);
        for (size_t n = 0; solid && n < fem_solid_outer_count(solid); n++) {
            size_t at = first + 3 * (size_t)solid->nodes[n];
            float *extra = recorder->extras.items + at, *rate = recorder->extra_rates.items + at;
            if (turns) {
                fem_turn_record(extra, rate, solid, n);
            } else {
                memcpy(extra, &solid->u[solid->inner_count + n], 3 * sizeof(float));
                memcpy(rate, &solid->d[solid->inner_count + n], 3 * sizeof(float));
            }
        }
    }
}

static void add_contacts(fem_recorder *recorder, const fem_piece *piece)
{
    for (size_t i = 0; i < piece->memories.count; i++) {
        FEM_PUSH(recorder->contact_points, piece->memories.items[i].point);
        for (int axis = 0; axis < 3; axis++)
            FEM_PUSH(recorder->contact_forces, (float)piece->memories.items[i].mean_force.at[axis]);
    }
}

/* Returns how many of the member's tets have yielded. */
static uint32_t add_plastics(fem_recorder *recorder, const fem_member *member)
{
    size_t before = recorder->plastics.count;
    for (size_t p = 0; p < member->pieces.count; p++) {
        const fem_solid *solid = fem_piece_shape(member->pieces.items[p]);
        if (!solid || !fem_solid_can_yield(solid))
            continue;
        size_t count = recorder->plastics.count;
        FEM_RESERVE(recorder->plastic_tets, count + fem_solid_element_count(solid));
        FEM_RESERVE(recorder->plastics, count + fem_solid_element_count(solid));
        count += fem_solid_list_yielded(solid, recorder->plastic_tets.items + count,
                                        recorder->plastics.items + count);
        recorder->plastic_tets.count = recorder->plastics.count = count;
    }
    return (uint32_t)(recorder->plastics.count - before);
}

static void add_member(fem_recorder *recorder, const fem_member *member)
{
    const fem_body_state *actor = member->actor;
    FEM_PUSH(recorder->tallies,
             (fem_row_counts){member->present, (uint32_t)actor->piece_count,
                              (uint32_t)actor->mesh.node_count, add_plastics(recorder, member)});
    FEM_PUSH(recorder->reports, member->report);
    if (member->pieces.count == 0) /* a bare surface stays where it was placed */
        FEM_PUSH(recorder->poses, (fem_pose){.rotation = actor->placement.rotation,
                                             .translation = actor->placement.translation});
    for (size_t p = 0; p < member->pieces.count; p++) {
        FEM_PUSH(recorder->poses, fem_piece_pose(member->pieces.items[p]));
        add_contacts(recorder, member->pieces.items[p]);
    }
    add_nodes(recorder, member);
    add_extras(recorder, member);
}

fem_status fem_recorder_write(fem_recorder *recorder, fem_world *world, fem_writer *writer,
                              fem_error *err)
{
    double clock = fem_clock();
    recorder->tallies.count = recorder->reports.count = recorder->poses.count = 0;
    recorder->displacements.count = recorder->contact_points.count =
        recorder->contact_forces.count = 0;
    recorder->plastic_tets.count = recorder->plastics.count = 0;
    recorder->extra_kinds.count = recorder->extras.count = 0;
    for (size_t m = 0; m < world->member_count; m++)
        add_member(recorder, &world->members[m]);
    fem_frame frame = {
        .time = world->time,
        .body_count = world->member_count,
        .row_counts = recorder->tallies.items,
        .reports = recorder->reports.items,
        .piece_count = recorder->poses.count,
        .poses = recorder->poses.items,
        .node_count = recorder->displacements.count / 3,
        .displacements = (float(*)[3])recorder->displacements.items,
        .velocities = (float(*)[3])recorder->velocities.items,
        .extra_kinds = recorder->extras.count ? recorder->extra_kinds.items : NULL,
        .extra_count = recorder->extras.count / 3,
        .extras = (float(*)[3])recorder->extras.items,
        .extra_rates = (float(*)[3])recorder->extra_rates.items,
        .plastic_count = recorder->plastics.count,
        .plastic_tets = recorder->plastic_tets.items,
        .plastics = recorder->plastics.items,
        .contact_count = recorder->contact_points.count,
        .contact_points = recorder->contact_points.items,
        .contact_forces = (float(*)[3])recorder->contact_forces.items,
    };
    fem_record_encode(&recorder->chunk, &fem_frame_layout, &frame);
    /* Readers refuse a number that is not finite, so none may be written. */
    if (fem_record_decode(&frame, &fem_frame_layout, &recorder->chunk, err) != FEM_OK)
        return fem_fail(
            err, FEM_NUMERICAL,
            "the motion overflowed at %g s: check the sizes of the loads and velocities",
            world->time);
    for (size_t i = 0; i < world->splits.count; i++)
        FEM_TRY(fem_writer_put(writer, &world->splits.items[i], err));
    for (size_t i = 0; i < world->splits.count; i++)
        if (recorder->keeps_splits)
            FEM_PUSH(recorder->splits, world->splits.items[i]);
        else
            fem_chunk_free(&world->splits.items[i]);
    world->splits.count = 0;
    FEM_TRY(fem_writer_put(writer, &recorder->chunk, err));
    fem_status status = fem_writer_flush(writer, err);
    fem_costs_charge(&world->costs, FEM_TIME_OUTPUT, &clock);
    return status;
}

void fem_recorder_free(fem_recorder *recorder)
{
    free(recorder->tallies.items);
    free(recorder->reports.items);
    free(recorder->poses.items);
    free(recorder->displacements.items);
    free(recorder->velocities.items);
    free(recorder->extra_kinds.items);
    free(recorder->extras.items);
    free(recorder->extra_rates.items);
    free(recorder->contact_points.items);
    free(recorder->contact_forces.items);
    free(recorder->plastic_tets.items);
    free(recorder->plastics.items);
    fem_chunk_free(&recorder->chunk);
    for (size_t i = 0; i < recorder->splits.count; i++)
        fem_chunk_free(&recorder->splits.items[i]);
    free(recorder->splits.items);
}
