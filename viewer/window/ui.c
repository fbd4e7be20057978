#include "window/ui.h"

#include "hud/panels.h"
#include "window/keys.h"

#include <string.h>

#define BAR_HEIGHT 36.0
#define BUTTON_WIDTH 40.0
#define LENGTH_WIDTH 84.0 /* for the recording's length, right of the track */

static double bar_top(const canvas *hud)
{
    return hud->height - PANEL_MARGIN - BAR_HEIGHT;
}

static double track_left(void)
{
    return PANEL_MARGIN + BUTTON_WIDTH + 8;
}

static double track_width(const canvas *hud)
{
    return fem_max(hud->width - PANEL_MARGIN - LENGTH_WIDTH - track_left(), 1);
}

static bool has_timeline(const player_state *player)
{
    return player->playback && player->playback->scene->recorded;
}

ui_part ui_part_at(const canvas *hud, const player_state *player, double x, double y)
{
    if (!has_timeline(player) || y / hud->scale < bar_top(hud))
        return UI_NOTHING;
    return x / hud->scale < PANEL_MARGIN + BUTTON_WIDTH ? UI_BUTTON : UI_TRACK;
}

double ui_frame_at(const canvas *hud, const player_state *player, double x)
{
    return round((x / hud->scale - track_left()) / track_width(hud) *
                 (double)player_extent(player));
}

static void draw_timeline(canvas *hud, const player_state *player)
{
    double middle = bar_top(hud) + BAR_HEIGHT / 2, button = PANEL_MARGIN + BUTTON_WIDTH / 2 + 2;
    canvas_box(hud, PANEL_MARGIN, bar_top(hud), hud->width - 2 * PANEL_MARGIN, BAR_HEIGHT,
               BAR_HEIGHT / 2, COLOUR_PANEL);
    if (player->playing) {
        canvas_box(hud, button - 6, middle - 7, 4, 14, 1, COLOUR_TEXT);
        canvas_box(hud, button + 2, middle - 7, 4, 14, 1, COLOUR_TEXT);
    } else {
        canvas_arrow(hud, button, middle, 17, COLOUR_TEXT);
    }
    double extent = (double)player_extent(player), fps = player->playback->scene->run.fps;
    double left = track_left(), width = track_width(hud), per_frame = width / fem_max(extent, 1);
    double arrived = per_frame * (double)(player->progress.frame_count - 1);
    double played = per_frame * (double)player->built_frame;
    canvas_box(hud, left, middle - 2, width, 4, 2, (rgba){1, 1, 1, 0.14F});
    canvas_box(hud, left, middle - 2, arrived, 4, 2, (rgba){1, 1, 1, 0.3F});
    canvas_box(hud, left, middle - 2, played, 4, 2, COLOUR_ACCENT);
    canvas_box(hud, left + played - 7, middle - 7, 14, 14, 7, COLOUR_TEXT);
    bool running = player->live && !player->progress.ended;
    canvas_text(hud, hud->width - PANEL_MARGIN - 16, middle, TEXT_SIZE, 1,
                running ? COLOUR_ACCENT : COLOUR_FAINT,
                running ? "live" : label_time(extent / fps, fps).text);
}

static void draw_guide(canvas *hud, const player_state *player)
{
    size_t count = 0;
    for (size_t i = 0; i < KEY_ROW_COUNT; i++)
        count += player->live || !KEY_ROWS[i].live_only;
    size_t rows = (count + 1) / 2;
    const double column = 320, line = 21, padding = 20, label_width = 116;
    double width = 2 * column + 2 * padding, height = line * (double)rows + 2 * padding;
    double left = (hud->width - width) / 2, top = (bar_top(hud) - height) / 2;
    rgba backing = COLOUR_PANEL;
    backing.a = 1;
    canvas_box(hud, left, top, width, height, 12, backing);
    for (size_t i = 0, place = 0; i < KEY_ROW_COUNT; i++) {
        if (!player->live && KEY_ROWS[i].live_only)
            continue;
        double x = left + padding + label_width + (place < rows ? 0 : column - 30);
        double y = top + padding + line * ((double)(place < rows ? place : place - rows) + 0.5);
        canvas_text(hud, x - 8, y, TEXT_SIZE, 1, COLOUR_ACCENT, KEY_ROWS[i].label);
        canvas_text(hud, x + 8, y, TEXT_SIZE, 0, COLOUR_TEXT, KEY_ROWS[i].help);
        place++;
    }
}

/* Centred, and cut short if it does not fit. */
static void draw_pill(canvas *hud, double y, rgba backing, const char *message)
{
    char text[sizeof(fem_error)];
    snprintf(text, sizeof text, "%s", message);
    double room = hud->width - 2 * PANEL_MARGIN - 28;
    for (size_t end = strlen(text); end > 4 && canvas_text_width(hud, TEXT_SIZE, text) > room;)
        memcpy(text + --end - 3, "...", 4);
    double width = canvas_text_width(hud, TEXT_SIZE, text) + 28;
    canvas_box(hud, (hud->width - width) / 2, y - 14, width, 28, 14, backing);
    canvas_text(hud, hud->width / 2, y, TEXT_SIZE, 0.5, COLOUR_TEXT, text);
}

void ui_draw(canvas *hud, const player_state *player)
{
    if (!player->playback) {
        draw_pill(hud, hud->height / 2, COLOUR_PANEL, "Waiting for the first frame");
        return;
    }
    char rate[32] = "paused";
    if (player->playing)
        snprintf(rate, sizeof rate, "%.2gx",
                 player->live ? player->meter.rate : player->wanted->speed);
    if (player->wanted->style.shown[SHOW_READOUT])
        panel_readout(hud, player->playback, player->built_frame,
                      has_timeline(player) ? rate : NULL);
    panel_legend(hud, &player->builder);
    if (has_timeline(player))
        draw_timeline(hud, player);

    double y = has_timeline(player) ? bar_top(hud) - 24 : hud->height - 30;
    if (player->progress.status != FEM_OK) {
        draw_pill(hud, y, (rgba){0.62F, 0.1F, 0.12F, 0.94F}, player->failure.message);
        y -= 34;
    }
    if (player->notice_left > 0)
        draw_pill(hud, y, COLOUR_PANEL, player->notice);
    else if (!player->touched)
        draw_pill(hud, y, COLOUR_PANEL,
                  player->live ? "Drag a body to pull it. T throws a ball, and H lists the keys."
                               : "Drag to look around. H lists the keys.");
    if (player->guide)
        draw_guide(hud, player);
}
