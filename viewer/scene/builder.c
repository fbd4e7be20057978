#include "scene/builder.h"

#include "scene/overlay.h"
#include "scene/section.h"

static fem_status start_bodies(scene_builder *builder, const fem_playback *playback, fem_error *err)
{
    size_t plain_count = 0;
    for (size_t b = 0; b < builder->body_count; b++)
        FEM_TRY(body_view_start(&builder->bodies[b], &builder->bodies[playback->states[b].original],
                                &playback->states[b], &plain_count, &builder->list, err));
    return FEM_OK;
}

static void clear(draw_list *list, const view_style *style, const view_setup *place)
{
    list->vertices.count = list->indices.count = list->batches.count = list->caps.count = 0;
    list->details.count = list->lines.count = list->marks.count = 0;
    list->origin = place->view.target;
    list->unit = camera_half_height(&place->view);
    list->ground = place->ground;
    list->dark = style->dark;

    /* The plane often lies on tet faces. With this offset, every slice belongs to one tet. */
    const double offset = 1e-4;
    fem_vec3 normal = style->section_normal;
    fem_vec3 point =
        draw_list_local(list, style->section_placed ? style->section_point : place->middle);
    fem_to_floats(list->section, fem_scale(normal, -1));
    list->section[3] = (float)(fem_dot(normal, point) + style->section_shift / list->unit - offset);
    if (fem_length(normal) == 0)
        list->section[3] = 1;
}

static fem_status draw_skins(scene_builder *builder, const fem_playback *playback,
                             const camera *view, const view_style *style, fem_error *err)
{
    for (size_t b = 0; b < builder->body_count; b++) {
        body_view *body = &builder->bodies[b];
        const fem_body_state *state = &playback->states[b];
        body->state = NULL;
        if (!state->present)
            continue;
        body_view_pose(body, state, view, style->explode);
        body->first_colour = 5 * b; /* coprime to the number of colours */
        free(body->measured);
        body->measured =
            builder->quantity == &FIELDS[FIELD_STRESS] ? fem_pieces_with_stress(state) : NULL;
        if (builder->quantity->unit) {
            body->node_values =
                fem_resize(body->node_values, state->topology.mesh.node_count, sizeof(double));
            FEM_TRY(field_at_nodes(body->node_values, &body->stress, &builder->peak,
                                   builder->quantity, state, err));
        }
        body_view_draw(body, builder->quantity, &builder->list);
    }
    return FEM_OK;
}

static void draw_details(scene_builder *builder, body_view *body, const view_style *style,
                         double time)
{
    draw_list *list = &builder->list;
    if (fem_length(style->section_normal) > 0)
        section_cap(list, body, builder->quantity, style->shown[SHOW_CAGE]);
    if (style->shown[SHOW_CAGE])
        overlay_cage(list, body);
    /* A crack that parts nothing by itself would not show in the exploded view. */
    if (style->shown[SHOW_CRACKS] ||
        (body->apart && body->shard_count < body->render_mesh.cell_count))
        overlay_cracks(list, body);
    if (style->shown[SHOW_PINS])
        overlay_pins(list, body, time);
}

typedef FEM_LIST(float) value_list;

static void gather(value_list *values, bool *seen, const draw_list *list, const render_batch *batch)
{
    for (size_t i = 0; batch->paint == PAINT_RAMP && i < batch->span.count; i++) {
        uint32_t v = list->indices.items[batch->span.first + i];
        if (!seen[v])
            FEM_PUSH(*values, list->vertices.items[v].paint[0]);
        seen[v] = true;
    }
}

static void choose_range(scene_builder *builder, const view_style *style)
{
    draw_list *list = &builder->list;
    value_list values = {0};
    bool *seen = FEM_NEW(bool, list->vertices.count);
    for (size_t i = 0; i < list->batches.count; i++)
        gather(&values, seen, list, &list->batches.items[i]);
    for (size_t i = 0; i < values.count; i++)
        builder->peak = fem_max(values.items[i], builder->peak);
    for (size_t i = 0; builder->quantity->of_tet && i < list->caps.count; i++)
        gather(&values, seen, list, &list->caps.items[i].face);
    if (!style->ranged && !(builder->range_held && builder->ceiling > 0))
        builder->ceiling = fem_max(builder->ceiling, field_ceiling(values.items, values.count));
    free(seen);
    free(values.items);
    list->low = style->ranged ? (float)style->range[0] : 0;
    list->high = (float)(style->ranged          ? style->range[1]
                         : builder->ceiling > 0 ? builder->ceiling
                                                : 1);
}

fem_status builder_build(scene_builder *builder, const fem_playback *playback,
                         const view_style *style, const view_setup *place, fem_error *err)
{
    clear(&builder->list, style, place);
    builder->list.solid_ground = playback->scene->run.has_floor != 0;
    if (!builder->bodies) {
        builder->body_count = playback->body_count;
        builder->bodies = FEM_NEW(body_view, builder->body_count);
        FEM_TRY(start_bodies(builder, playback, err));
    }
    if (builder->quantity != &FIELDS[style->colouring])
        builder->ceiling = 0;
    builder->quantity = &FIELDS[style->colouring];
    builder->peak = 0;

    FEM_TRY(draw_skins(builder, playback, &place->view, style, err));
    for (size_t b = 0; b < builder->body_count; b++)
        if (builder->bodies[b].state)
            draw_details(builder, &builder->bodies[b], style, playback->frame.time);
    if (builder->list.details.count > 0)
        draw_list_pad_details(&builder->list);
    if (style->shown[SHOW_CONTACTS])
        overlay_contacts(&builder->list, &playback->frame);
    if (builder->quantity->unit)
        choose_range(builder, style);
    return FEM_OK;
}

void builder_free(scene_builder *builder)
{
    for (size_t b = 0; b < builder->body_count; b++)
        body_view_free(&builder->bodies[b]);
    free(builder->bodies);
    draw_list *list = &builder->list;
    free(list->vertices.items);
    free(list->details.items);
    free(list->indices.items);
    free(list->batches.items);
    free(list->caps.items);
    free(list->lines.items);
    free(list->marks.items);
    free(list->images.items);
    *builder = (scene_builder){0};
}
