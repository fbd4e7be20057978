#include "hud/panels.h"

#include "scene/field.h"

const rgba COLOUR_PANEL = {0.09F, 0.10F, 0.13F, 0.84F};
const rgba COLOUR_TEXT = {0.97F, 0.97F, 0.98F, 1};
const rgba COLOUR_FAINT = {0.72F, 0.75F, 0.80F, 1};
const rgba COLOUR_ACCENT = {1, 0.62F, 0.40F, 1};

#define PADDING 12.0
#define LINE 19.0

double panels_scale(int width, int height)
{
    /* Text stays readable for as long as the panels leave most of the picture free. */
    double readable = fem_min(0.8, fem_min(width / 400.0, height / 240.0));
    return fem_max(fem_min(width / 1100.0, height / 680.0), readable);
}

static size_t count_pieces(const fem_playback *playback)
{
    size_t count = 0;
    for (size_t b = 0; b < playback->body_count; b++) {
        const fem_body_state *state = &playback->states[b];
        count += state->present && !state->asset.rigid.fixed ? state->topology.piece_count : 0;
    }
    return count;
}

static double top_speed(const fem_playback *playback)
{
    double speed = 0;
    for (size_t b = 0; b < playback->body_count; b++) {
        const fem_body_state *state = &playback->states[b];
        if (!state->present)
            continue;
        if (state->topology.mesh.node_count == 0)
            speed = fem_max(speed,
                            fem_length(field_velocity(
                                state, fem_material_point(state, 0, state->asset.rigid.centre))));
        for (size_t n = 0; n < state->topology.mesh.node_count; n++)
            speed = fem_max(speed, fem_length(fem_node_velocity(state, n)));
    }
    return speed;
}

static void readout_row(canvas *hud, double width, int row, const char *name, const char *value)
{
    double y = PANEL_MARGIN + PADDING + 31 + LINE * row;
    canvas_text(hud, PANEL_MARGIN + PADDING, y, TEXT_SIZE, 0, COLOUR_FAINT, name);
    canvas_text(hud, PANEL_MARGIN + width - PADDING, y, TEXT_SIZE, 1, COLOUR_TEXT, value);
}

void panel_readout(canvas *hud, const fem_playback *playback, size_t frame, const char *rate)
{
    const double width = 176;
    const fem_run *run = &playback->scene->run;
    label heading = label_time(playback->frame.time, run->fps), number;
    if (!playback->scene->recorded || run->is_static)
        heading = frame == 0 ? (label){"At rest"} : (label){"Equilibrium"};
    canvas_box(hud, PANEL_MARGIN, PANEL_MARGIN, width, 2 * PADDING + 17 + LINE * (rate ? 4 : 3),
               PANEL_RADIUS, COLOUR_PANEL);
    canvas_text(hud, PANEL_MARGIN + PADDING, PANEL_MARGIN + PADDING + 7, 14, 0, COLOUR_TEXT,
                heading.text);
    snprintf(number.text, sizeof number.text, "%zu", frame);
    readout_row(hud, width, 0, "frame", number.text);
    snprintf(number.text, sizeof number.text, "%zu", count_pieces(playback));
    readout_row(hud, width, 1, "pieces", number.text);
    double speed = top_speed(playback);
    speed = speed < 1e-6 ? 0 : speed; /* below that it is the solver's rounding */
    readout_row(hud, width, 2, "top speed", label_quantity(speed, speed, "m/s").text);
    if (rate)
        readout_row(hud, width, 3, "playback", rate);
}

void panel_caption(canvas *hud, const fem_playback *playback, size_t frame)
{
    char text[96];
    snprintf(text, sizeof text, "%s   frame %zu",
             label_time(playback->frame.time, playback->scene->run.fps).text, frame);
    canvas_box(hud, 8, 8, canvas_text_width(hud, TEXT_SIZE, text) + 18, 24, 12, COLOUR_PANEL);
    canvas_text(hud, 17, 20, TEXT_SIZE, 0, COLOUR_TEXT, text);
}

/* `along` runs from 0 to 1. The shader blends its stops in linear light, and so does this. */
static rgba ramp_colour(double along)
{
    float low[3], high[3], coded[3];
    int stop = FEM_MIN((int)(along * (RAMP_STOPS - 1)), RAMP_STOPS - 2);
    double share = along * (RAMP_STOPS - 1) - stop;
    ramp_stop_colour(low, stop);
    ramp_stop_colour(high, stop + 1);
    for (int i = 0; i < 3; i++)
        coded[i] = fem_srgb_from_linear(low[i] + share * (high[i] - low[i]));
    return (rgba){coded[0], coded[1], coded[2], 1};
}

void panel_legend(canvas *hud, const scene_builder *builder)
{
    enum { BANDS = 4 * (RAMP_STOPS - 1), TICKS = 4 };
    const field *quantity = builder->quantity;
    if (!quantity->unit)
        return;
    char peak[64];
    snprintf(peak, sizeof peak, "max %s",
             label_quantity(builder->peak, builder->peak, quantity->unit).text);
    double width = 2 * PADDING + fem_max(canvas_text_width(hud, TEXT_SIZE, quantity->title), 104);
    double left = hud->width - PANEL_MARGIN - width, x = left + PADDING;
    double top = PANEL_MARGIN + PADDING + 27, height = fem_clamp(hud->height - 190, 64, 160);
    canvas_box(hud, left, PANEL_MARGIN, width, height + 2 * PADDING + 55, PANEL_RADIUS,
               COLOUR_PANEL);
    canvas_text(hud, x, top - 22, TEXT_SIZE, 0, COLOUR_TEXT, quantity->title);
    for (int i = 0; i < BANDS; i++)
        canvas_gradient(hud, x + 1, top + height * i / BANDS, 14, height / BANDS,
                        ramp_colour(1 - (double)i / BANDS), ramp_colour(1 - (i + 1.0) / BANDS));
    double low = builder->list.low, high = builder->list.high,
           scale = fem_max(fabs(low), fabs(high));
    for (int i = 0; i <= TICKS; i++)
        canvas_text(hud, x + 23, top + height * i / TICKS, TEXT_SIZE, 0, COLOUR_TEXT,
                    label_quantity(high + (low - high) * i / TICKS, scale, quantity->unit).text);
    canvas_text(hud, x, top + height + 22, TEXT_SIZE, 0, COLOUR_FAINT, peak);
}
