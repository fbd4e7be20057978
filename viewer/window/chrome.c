#include "window/chrome.h"

#include "hud/panels.h"
#include "hud/units.h"
#include "window/keys.h"

#include <string.h>

#define BAR_HEIGHT 36.0
#define BUTTON_WIDTH 40.0
#define LENGTH_WIDTH 84.0 /* for the recording's length, right of the track */

static double bar_top(const canvas *sheet)
{
    return sheet->height - PANEL_MARGIN - BAR_HEIGHT;
}

static double track_left(void)
{
    return PANEL_MARGIN + BUTTON_WIDTH + 8;
}

static double track_width(const canvas *sheet)
{
    return fem_max(sheet->width - PANEL_MARGIN - LENGTH_WIDTH - track_left(), 1);
}

static bool has_timeline(const player *show)
{
    return show->playback && show->playback->scene->recorded;
}

chrome_part chrome_part_at(const canvas *sheet, const player *show, double x, double y)
{
    if (!has_timeline(show) || y / sheet->scale < bar_top(sheet))
        return CHROME_NOTHING;
    return x / sheet->scale < PANEL_MARGIN + BUTTON_WIDTH ? CHROME_BUTTON : CHROME_TRACK;
}

double chrome_frame_at(const canvas *sheet, const player *show, double x)
{
    return round((x / sheet->scale - track_left()) / track_width(sheet) *
                 (double)player_extent(show));
}

static void draw_timeline(canvas *sheet, const player *show)
{
    double middle = bar_top(sheet) + BAR_HEIGHT / 2, button = PANEL_MARGIN + BUTTON_WIDTH / 2 + 2;
    canvas_box(sheet, PANEL_MARGIN, bar_top(sheet), sheet->width - 2 * PANEL_MARGIN, BAR_HEIGHT,
               BAR_HEIGHT / 2, INK_PANEL);
    if (show->playing) {
        canvas_box(sheet, button - 6, middle - 7, 4, 14, 1, INK_TEXT);
        canvas_box(sheet, button + 2, middle - 7, 4, 14, 1, INK_TEXT);
    } else {
        canvas_arrow(sheet, button, middle, 17, INK_TEXT);
    }
    double extent = (double)player_extent(show), fps = show->playback->scene->run.fps;
    double left = track_left(), width = track_width(sheet), per_frame = width / fem_max(extent, 1);
    double arrived = per_frame * (double)(show->progress.frame_count - 1);
    double played = per_frame * (double)show->staged_frame;
    canvas_box(sheet, left, middle - 2, width, 4, 2, (ink){1, 1, 1, 0.14F});
    canvas_box(sheet, left, middle - 2, arrived, 4, 2, (ink){1, 1, 1, 0.3F});
    canvas_box(sheet, left, middle - 2, played, 4, 2, INK_ACCENT);
    canvas_box(sheet, left + played - 7, middle - 7, 14, 14, 7, INK_TEXT);
    bool running = show->live && !show->progress.ended;
    canvas_text(sheet, sheet->width - PANEL_MARGIN - 16, middle, TEXT_SIZE, 1,
                running ? INK_ACCENT : INK_FAINT,
                running ? "live" : label_time(extent / fps, fps).text);
}

static void draw_guide(canvas *sheet, const player *show)
{
    size_t count = 0;
    for (size_t i = 0; i < KEY_ROW_COUNT; i++)
        count += show->live || !KEY_ROWS[i].live_only;
    size_t rows = (count + 1) / 2;
    const double column = 320, line = 21, padding = 20, label_width = 116;
    double width = 2 * column + 2 * padding, height = line * (double)rows + 2 * padding;
    double left = (sheet->width - width) / 2, top = (bar_top(sheet) - height) / 2;
    ink backing = INK_PANEL;
    backing.a = 1;
    canvas_box(sheet, left, top, width, height, 12, backing);
    for (size_t i = 0, place = 0; i < KEY_ROW_COUNT; i++) {
        if (!show->live && KEY_ROWS[i].live_only)
            continue;
        double x = left + padding + label_width + (place < rows ? 0 : column - 30);
        double y = top + padding + line * ((double)(place < rows ? place : place - rows) + 0.5);
        canvas_text(sheet, x - 8, y, TEXT_SIZE, 1, INK_ACCENT, KEY_ROWS[i].label);
        canvas_text(sheet, x + 8, y, TEXT_SIZE, 0, INK_TEXT, KEY_ROWS[i].help);
        place++;
    }
}

/* Centred, and cut short if it does not fit. */
static void draw_pill(canvas *sheet, double y, ink backing, const char *message)
{
    char text[sizeof(fem_error)];
    snprintf(text, sizeof text, "%s", message);
    double room = sheet->width - 2 * PANEL_MARGIN - 28;
    for (size_t end = strlen(text); end > 4 && canvas_text_width(sheet, TEXT_SIZE, text) > room;)
        memcpy(text + --end - 3, "...", 4);
    double width = canvas_text_width(sheet, TEXT_SIZE, text) + 28;
    canvas_box(sheet, (sheet->width - width) / 2, y - 14, width, 28, 14, backing);
    canvas_text(sheet, sheet->width / 2, y, TEXT_SIZE, 0.5, INK_TEXT, text);
}

void chrome_draw(canvas *sheet, const player *show)
{
    if (!show->playback) {
        draw_pill(sheet, sheet->height / 2, INK_PANEL, "Waiting for the first frame");
        return;
    }
    char rate[32] = "paused";
    if (show->playing)
        snprintf(rate, sizeof rate, "%.2gx", show->live ? show->meter.rate : show->wanted->speed);
    if (show->wanted->style.shown[SHOW_READOUT])
        panel_readout(sheet, show->playback, show->staged_frame, has_timeline(show) ? rate : NULL);
    panel_legend(sheet, &show->shown);
    if (has_timeline(show))
        draw_timeline(sheet, show);

    double y = has_timeline(show) ? bar_top(sheet) - 24 : sheet->height - 30;
    if (show->progress.status != FEM_OK) {
        draw_pill(sheet, y, (ink){0.62F, 0.1F, 0.12F, 0.94F}, show->failure.message);
        y -= 34;
    }
    if (show->notice_left > 0)
        draw_pill(sheet, y, INK_PANEL, show->notice);
    else if (!show->touched)
        draw_pill(sheet, y, INK_PANEL,
                  show->live ? "Drag a body to pull it. T throws a ball, and H lists the keys."
                             : "Drag to look around. H lists the keys.");
    if (show->guide)
        draw_guide(sheet, show);
}
