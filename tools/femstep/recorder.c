#include "recorder.h"

#include "body/quadratic.h"

/* Makes room for `added` more items, and gives the first of them. */
#define APPEND(list, added)                                                                        \
    (FEM_RESERVE(list, (list).count + (added)), (list).count += (added),                           \
     (list).items + (list).count - (added))

static void add_body(fem_recorder *recorder, const sim_world *world, sim_body_id body,
                     const sim_body_view *view)
{
    const fem_mesh *mesh = &view->topology->mesh;
    size_t plastic_count = 0, floats = 3 * mesh->node_count,
           extra_floats = view->extra ? floats : 0;
    if (view->can_yield) {
        size_t first = recorder->plastics.count,
               room = fem_points_per_element(mesh) * fem_mesh_element_count(mesh);
        plastic_count = sim_body_read_plastic(world, body, APPEND(recorder->plastic_tets, room),
                                              APPEND(recorder->plastics, room));
        recorder->plastic_tets.count = recorder->plastics.count = first + plastic_count;
    }
    FEM_PUSH(recorder->row_counts,
             (fem_row_counts){view->enabled, (uint32_t)view->topology->piece_count,
                              (uint32_t)mesh->node_count, (uint32_t)plastic_count});
    for (size_t p = 0; p < view->piece_count; p++) {
        sim_piece_view piece = sim_piece_read(world, body, p);
        FEM_PUSH(recorder->poses, piece.pose);
        sim_piece_read_contacts(
            world, body, p, APPEND(recorder->contact_points, piece.contact_count),
            (float(*)[3])APPEND(recorder->contact_forces, 3 * piece.contact_count));
    }
    size_t relaxed_floats = 6 * fem_points_per_element(mesh) * mesh->tet_count;
    if (view->asset->materials.prony_count > 0)
        sim_body_read_relaxed(world, body, (float(*)[6])APPEND(recorder->relaxed, relaxed_floats));
    sim_body_read_supports(world, body, APPEND(recorder->support_nodes, view->support_count),
                           APPEND(recorder->supports, view->support_count));
    sim_body_read_nodes(world, body, (float(*)[3])APPEND(recorder->displacements, floats),
                        (float(*)[3])APPEND(recorder->velocities, floats),
                        (float(*)[3])APPEND(recorder->extras, extra_floats),
                        (float(*)[3])APPEND(recorder->extra_rates, extra_floats));
}

static void add_bodies(fem_recorder *recorder, const fem_simulation *simulation)
{
    recorder->row_counts.count = recorder->reports.count = recorder->poses.count = 0;
    recorder->displacements.count = recorder->velocities.count = 0;
    recorder->contact_points.count = recorder->contact_forces.count = 0;
    recorder->plastic_tets.count = recorder->plastics.count = recorder->relaxed.count = 0;
    recorder->extra_kinds.count = recorder->extras.count = recorder->extra_rates.count = 0;
    recorder->support_counts.count = recorder->support_nodes.count = recorder->supports.count = 0;
    for (sim_body_id b = 0; b < simulation->scene->bodies.count; b++) {
        sim_body_view view = {0};
        if (b < simulation->body_count) {
            view = sim_body_read(simulation->world, b);
            add_body(recorder, simulation->world, b, &view);
        } else {
            FEM_PUSH(recorder->row_counts, (fem_row_counts){.piece_count = 1});
        }
        FEM_PUSH(recorder->reports, view.sensors);
        FEM_PUSH(recorder->extra_kinds, view.extra);
        FEM_PUSH(recorder->support_counts, (uint32_t)view.support_count);
        const fem_placement *place = &simulation->defs[b].placement;
        if (view.piece_count == 0) /* a surface or an unthrown ball stays as placed */
            FEM_PUSH(recorder->poses,
                     (fem_pose){.rotation = place->rotation, .translation = place->translation});
    }
}

static void add_events(fem_recorder *recorder, sim_events events)
{
    recorder->event_parties.count = recorder->event_measures.count = 0;
    for (size_t i = 0; i < events.event_count; i++) {
        FEM_PUSH(recorder->event_parties, events.events[i].who);
        FEM_PUSH(recorder->event_measures, events.events[i].what);
    }
}

static void add_splits(fem_chunks *splits, sim_events events)
{
    for (size_t i = 0; i < events.split_count; i++) {
        FEM_PUSH(*splits, (fem_chunk){0});
        fem_record_encode(&splits->items[splits->count - 1], &fem_split_layout, &events.splits[i]);
    }
}

fem_status fem_recorder_capture(fem_recorder *recorder, const fem_simulation *simulation,
                                fem_error *err)
{
    add_bodies(recorder, simulation);
    add_events(recorder, sim_world_events(simulation->world));
    fem_drawn *drawn = &recorder->drawn;
    fem_drawn_update(drawn, simulation, recorder->row_counts.items);
    recorder->number = simulation->frame;
    recorder->frame = (fem_frame){
        .time = fem_simulation_time(simulation),
        .body_count = recorder->row_counts.count,
        .row_counts = recorder->row_counts.items,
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
        .relaxed_count = recorder->relaxed.count / 6,
        .relaxed = (float(*)[6])recorder->relaxed.items,
        .contact_count = recorder->contact_points.count,
        .contact_points = recorder->contact_points.items,
        .contact_forces = (float(*)[3])recorder->contact_forces.items,
        .supported_bodies = recorder->supports.count ? recorder->support_counts.count : 0,
        .support_counts = recorder->support_counts.items,
        .support_count = recorder->supports.count,
        .support_nodes = recorder->support_nodes.items,
        .supports = recorder->supports.items,
        .event_count = recorder->event_parties.count,
        .event_parties = recorder->event_parties.items,
        .event_measures = recorder->event_measures.items,
        .counted_bodies = drawn->points.count ? drawn->counts.count : 0,
        .drawn_counts = drawn->counts.items,
        .drawn_count = drawn->points.count,
        .drawn_points = drawn->points.items,
        .drawn_normals = (float(*)[3])drawn->normals.items,
    };
    if (!fem_record_is_finite(&fem_frame_layout, &recorder->frame))
        return fem_fail(
            err, FEM_NUMERICAL,
            "the motion overflowed at %g s: check the sizes of the loads and velocities",
            fem_simulation_time(simulation));
    add_splits(&recorder->splits, sim_world_events(simulation->world));
    return FEM_OK;
}

fem_status fem_recorder_write(fem_recorder *recorder, fem_writer *writer, fem_error *err)
{
    fem_chunks *splits = &recorder->splits;
    while (recorder->written_count < splits->count)
        FEM_TRY(fem_writer_put(writer, &splits->items[recorder->written_count++], err));
    while (!recorder->keeps_splits && splits->count > 0)
        fem_chunk_free(&splits->items[recorder->written_count = --splits->count]);
    fem_frame_encode(&recorder->frames, &recorder->frame);
    FEM_TRY(recorder->writes_whole
                ? fem_writer_put(writer, &recorder->frames.whole, err)
                : fem_frame_put(&recorder->frames, recorder->number, writer, err));
    return fem_writer_flush(writer, err);
}

void fem_recorder_free(fem_recorder *recorder)
{
    fem_free(recorder->row_counts.items);
    fem_free(recorder->reports.items);
    fem_free(recorder->poses.items);
    fem_free(recorder->displacements.items);
    fem_free(recorder->velocities.items);
    fem_free(recorder->extra_kinds.items);
    fem_free(recorder->extras.items);
    fem_free(recorder->extra_rates.items);
    fem_free(recorder->contact_points.items);
    fem_free(recorder->contact_forces.items);
    fem_free(recorder->plastic_tets.items);
    fem_free(recorder->plastics.items);
    fem_free(recorder->relaxed.items);
    fem_free(recorder->support_counts.items);
    fem_free(recorder->support_nodes.items);
    fem_free(recorder->supports.items);
    fem_free(recorder->event_parties.items);
    fem_free(recorder->event_measures.items);
    fem_drawn_free(&recorder->drawn);
    fem_frame_writer_free(&recorder->frames);
    for (size_t i = 0; i < recorder->splits.count; i++)
        fem_chunk_free(&recorder->splits.items[i]);
    fem_free(recorder->splits.items);
}
