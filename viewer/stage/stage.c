#include "stage/stage.h"

#include "stage/overlay.h"
#include "stage/section.h"

static fem_status cast_figures(stage *shown, const fem_playback *playback, fem_error *err)
{
    size_t plain_count = 0;
    for (size_t b = 0; b < shown->figure_count; b++)
        FEM_TRY(
            figure_start(&shown->figures[b], &playback->states[b], &plain_count, &shown->set, err));
    return FEM_OK;
}

static void clear(scenery *set, const stage_style *style, const stage_place *place)
{
    set->vertices.count = set->indices.count = set->batches.count = set->caps.count = 0;
    set->strokes.count = set->marks.count = 0;
    set->origin = place->view.target;
    set->unit = camera_reach(&place->view);
    set->ground = place->ground;
    set->dark = style->dark;

    /* A plane that is asked for often lies on a face of the cage. A hair off it, every slice
     * belongs to one tet. */
    const double hair = 1e-4;
    fem_vec3 normal = style->section_normal;
    fem_vec3 point =
        scenery_local(set, style->section_placed ? style->section_point : place->middle);
    fem_to_floats(set->section, fem_scale(normal, -1));
    set->section[3] = (float)(fem_dot(normal, point) + style->section_shift / set->unit - hair);
    if (fem_length(normal) == 0)
        set->section[3] = 1;
}

static fem_status draw_skins(stage *shown, const fem_playback *playback, const camera *view,
                             const stage_style *style, fem_error *err)
{
    for (size_t b = 0; b < shown->figure_count; b++) {
        figure *body = &shown->figures[b];
        const fem_body_state *state = &playback->states[b];
        body->state = NULL;
        if (!state->present)
            continue;
        figure_pose(body, state, view, style->explode);
        body->first_colour = 5 * b; /* shares no factor with the palette's size */
        if (shown->quantity->unit) {
            body->node_values =
                fem_resize(body->node_values, state->mesh.node_count, sizeof(double));
            FEM_TRY(field_at_nodes(body->node_values, &shown->peak, shown->quantity, state, err));
        }
        figure_draw(body, shown->quantity, &shown->set);
    }
    shown->set.skin_index_count = shown->set.indices.count;
    return FEM_OK;
}

static void draw_details(stage *shown, figure *body, const stage_style *style, double time)
{
    scenery *set = &shown->set;
    if (fem_length(style->section_normal) > 0)
        section_cap(set, body, shown->quantity, style->shown[SHOW_CAGE]);
    if (style->shown[SHOW_CAGE])
        overlay_cage(set, body);
    /* A crack that parts nothing by itself would not show in the exploded view. */
    if (style->shown[SHOW_CRACKS] ||
        (body->apart && body->shard_count < body->render_mesh.cell_count))
        overlay_cracks(set, body);
    if (style->shown[SHOW_PINS])
        overlay_pins(set, body, time);
}

typedef FEM_LIST(float) value_list;

static void gather(value_list *values, bool *seen, const scenery *set, const scenery_batch *batch)
{
    for (size_t i = 0; batch->paint == PAINT_RAMP && i < batch->span.count; i++) {
        uint32_t v = set->indices.items[batch->span.first + i];
        if (!seen[v])
            FEM_PUSH(*values, set->vertices.items[v].paint[0]);
        seen[v] = true;
    }
}

static void choose_range(stage *shown, const stage_style *style)
{
    scenery *set = &shown->set;
    value_list values = {0};
    bool *seen = FEM_NEW(bool, set->vertices.count);
    for (size_t i = 0; i < set->batches.count; i++)
        gather(&values, seen, set, &set->batches.items[i]);
    for (size_t i = 0; i < values.count; i++)
        shown->peak = fem_max(values.items[i], shown->peak);
    for (size_t i = 0; shown->quantity->of_tet && i < set->caps.count; i++)
        gather(&values, seen, set, &set->caps.items[i].face);
    if (!style->ranged && !(shown->range_held && shown->ceiling > 0))
        shown->ceiling = fem_max(shown->ceiling, field_ceiling(values.items, values.count));
    free(seen);
    free(values.items);
    set->low = style->ranged ? (float)style->range[0] : 0;
    set->high = (float)(style->ranged ? style->range[1] : shown->ceiling > 0 ? shown->ceiling : 1);
}

fem_status stage_set(stage *shown, const fem_playback *playback, const stage_style *style,
                     const stage_place *place, fem_error *err)
{
    clear(&shown->set, style, place);
    shown->set.solid_ground = playback->scene->run.has_floor != 0;
    if (!shown->figures) {
        shown->figure_count = playback->body_count;
        shown->figures = FEM_NEW(figure, shown->figure_count);
        FEM_TRY(cast_figures(shown, playback, err));
    }
    if (shown->quantity != &FIELDS[style->colouring])
        shown->ceiling = 0;
    shown->quantity = &FIELDS[style->colouring];
    shown->peak = 0;

    FEM_TRY(draw_skins(shown, playback, &place->view, style, err));
    for (size_t b = 0; b < shown->figure_count; b++)
        if (shown->figures[b].state)
            draw_details(shown, &shown->figures[b], style, playback->frame.time);
    if (style->shown[SHOW_CONTACTS])
        overlay_contacts(&shown->set, &playback->frame);
    if (shown->quantity->unit)
        choose_range(shown, style);
    return FEM_OK;
}

void stage_free(stage *shown)
{
    for (size_t b = 0; b < shown->figure_count; b++)
        figure_free(&shown->figures[b]);
    free(shown->figures);
    scenery *set = &shown->set;
    free(set->vertices.items);
    free(set->indices.items);
    free(set->batches.items);
    free(set->caps.items);
    free(set->strokes.items);
    free(set->marks.items);
    free(set->images.items);
    *shown = (stage){0};
}
