#include "window/keys.h"

#include "live/session.h"
#include "window/player.h"

#include <ctype.h>
#include <string.h>

static void pause_or_play(player_state *player, key_press press)
{
    (void)press;
    player->playing = !player->playing;
    player->frames_due = 0;
    if (!player->live)
        player->awaited = 0;
    if (player->playing && player->progress.ended &&
        player->frame + 1 == player->progress.frame_count)
        player->frame = 0;
}

static void step(player_state *player, key_press press)
{
    static const double leaps[] = {-1, 1, -10, 10};
    player_go(player, (double)player->frame + leaps[press.which]);
}

static void go_to_end(player_state *player, key_press press)
{
    player_go(player, press.which ? HUGE_VAL : 0);
}

static void change_speed(player_state *player, key_press press)
{
    double *speed = &player->wanted->speed;
    *speed = fem_clamp(press.which ? *speed * 2 : *speed / 2, 1e-6, 1e6);
    player_notify(player, "Speed %gx", *speed);
}

static void toggle(player_state *player, bool *state, const char *name)
{
    *state = !*state;
    player_notify(player, "%s %s", name, *state ? "on" : "off");
}

static void toggle_loop(player_state *player, key_press press)
{
    (void)press;
    toggle(player, &player->looping, "Loop");
}

static void reset(player_state *player, key_press press)
{
    (void)press;
    player_reset(player);
}

static void next_colouring(player_state *player, key_press press)
{
    (void)press;
    view_style *style = &player->wanted->style;
    style->colouring = (style->colouring + 1) % FIELD_COUNT;
    style->ranged = false;
    player_notify(player, "%s", FIELDS[style->colouring].title);
}

/* The keys are in the order of the overlays. */
static void toggle_overlay(player_state *player, key_press press)
{
    static const char *const names[SHOW_COUNT] = {"Cage", "Pins", "Cracks", "Contacts", "Readout"};
    toggle(player, &player->wanted->style.shown[press.which], names[press.which]);
}

/* Across X, Y and Z in turn, each open toward the camera, and then none. */
static void next_section(player_state *player, key_press press)
{
    (void)press;
    view_style *style = &player->wanted->style;
    int axis = 3;
    while (axis > 0 && style->section_normal.at[axis - 1] == 0)
        axis--;
    style->section_normal = fem_vec(0, 0, 0);
    style->section_placed = false;
    style->section_shift = 0;
    if (axis < 3)
        style->section_normal.at[axis] = player->view.back.at[axis] < 0 ? -1 : 1;
    player_notify(player, axis < 3 ? "Section across %c" : "Section off", 'X' + axis);
}

static void move_section(player_state *player, key_press press)
{
    player->wanted->style.section_shift +=
        camera_half_height(&player->view) * (press.which ? 0.03 : -0.03);
}

static void toggle_explode(player_state *player, key_press press)
{
    (void)press;
    bool apart = player->wanted->style.explode > 0;
    toggle(player, &apart, "Pieces apart");
    player->wanted->style.explode = apart ? DEFAULT_EXPLODE : 0;
    player->wanted->explode_given = true;
}

static void toggle_dark(player_state *player, key_press press)
{
    (void)press;
    player->wanted->style.dark = !player->wanted->style.dark;
}

static void turn_camera(player_state *player, key_press press)
{
    static const double angles[][2] = {{0, 0}, {90, 0}, {0, 90}};
    player->wanted->aim.yaw = angles[press.which][0];
    player->wanted->aim.pitch = angles[press.which][1];
}

static void reframe(player_state *player, key_press press)
{
    (void)press;
    player->wanted->aim = player->home;
}

static void toggle_follow(player_state *player, key_press press)
{
    (void)press;
    bool following = player->wanted->fit == FIT_FRAME;
    toggle(player, &following, "Follow");
    player->wanted->fit = following ? FIT_FRAME : player->live ? FIT_AUTO : FIT_ACTION;
}

static void print_view(player_state *player, key_press press)
{
    (void)press;
    const camera *view = &player->view;
    camera_aim aim = player->wanted->aim;
    aim.zoom = 1;
    view_settings rendered = *player->wanted;
    rendered.live = false;
    fem_aabb focus = settings_focus(&rendered, player->frames, player->frame);
    double zoom = camera_frame(&aim, focus, view->width, view->height).distance / view->distance;
    static const char *const fits[] = {
        [FIT_AUTO] = "", [FIT_ACTION] = " --fit action", [FIT_FRAME] = " --fit frame"};
    fem_tool_note(player->tool,
                  "--frame %zu --size %dx%d --camera %g,%g --zoom %g --target %.12g,%.12g,%.12g%s",
                  player->frame, view->width, view->height, aim.yaw, aim.pitch, zoom,
                  view->target.x, view->target.y, view->target.z, fits[player->wanted->fit]);
    player_notify(player, "The options for this view are in the terminal");
}

static void throw_ball(player_state *player, key_press press)
{
    mouse_throw(player, press.x, press.y);
}

/* A failure to save does not end the run, so that the user can try again. */
static void save(player_state *player, key_press press)
{
    (void)press;
    fem_error err;
    char *stem = save_stem(player->tool->output_path);
    fem_status status = save_run(player->live, stem, &err);
    if (status == FEM_OK)
        player_notify(player, "saved %s.fem and %s.txt", stem, stem);
    else
        player_notify(player, "%s", err.message);
    fem_tool_note(player->tool, "%s", player->notice);
    free(stem);
    if (player->progress.status == FEM_OK) {
        player->status = status;
        fem_error_set(&player->failure, "the run was not saved");
    }
}

static void toggle_guide(player_state *player, key_press press)
{
    (void)press;
    player->guide = !player->guide;
}

static void quit(player_state *player, key_press press)
{
    player->quitting = press.which == 0 || !player->guide;
    player->guide = false;
}

const key_row KEY_ROWS[] = {
    {"drag a body", "grab and pull it", "", NULL, true},
    {"T, right click", "throw a ball", "t", throw_ball, true},
    {"S", "save the run", "s", save, true},
    {"drag", "orbit", "", NULL, false},
    {"right drag", "pan", "", NULL, false},
    {"wheel", "zoom", "", NULL, false},
    {"Space", "play or pause", " ", pause_or_play, false},
    {"Left, Right", "one frame", KEY_LEFT KEY_RIGHT KEY_PAGE_UP KEY_PAGE_DOWN, step, false},
    {"PgUp, PgDn", "ten frames", "", NULL, false},
    {"Home, End", "first or last frame", KEY_HOME KEY_END, go_to_end, false},
    {"-  +", "slower or faster", "-+=", change_speed, false},
    {"L", "loop", "l", toggle_loop, false},
    {"R", "start again", "r", reset, false},
    {"C", "colour by stress, piece...", "c", next_colouring, false},
    {"W  P", "cage, pins", "wpkni", toggle_overlay, false},
    {"K  N", "cracks, contacts", "", NULL, false},
    {"I", "readout", "", NULL, false},
    {"X", "section plane", "x", next_section, false},
    {"[  ]", "move the plane", "[]", move_section, false},
    {"E", "pieces apart", "e", toggle_explode, false},
    {"D", "dark background", "d", toggle_dark, false},
    {"1  2  3", "front, side, top", "123", turn_camera, false},
    {"F", "the first view again", "f", reframe, false},
    {"V", "follow the bodies", "v", toggle_follow, false},
    {"O", "print this view's options", "o", print_view, false},
    {"H", "this guide", "h?", toggle_guide, false},
    {"Q, Esc", "quit", "q" KEY_ESCAPE, quit, false},
};
const size_t KEY_ROW_COUNT = FEM_COUNT(KEY_ROWS);

bool keys_has(char key)
{
    for (const key_row *row = KEY_ROWS; key && row < KEY_ROWS + KEY_ROW_COUNT; row++)
        if (strchr(row->keys, tolower((unsigned char)key)))
            return true;
    return false;
}

void keys_press(player_state *player, char key, double x, double y)
{
    player->touched = true;
    for (const key_row *row = KEY_ROWS; key && row < KEY_ROWS + KEY_ROW_COUNT; row++) {
        const char *found = strchr(row->keys, tolower((unsigned char)key));
        if (found && (player->live || !row->live_only) && (player->playback || row->act == quit)) {
            row->act(player, (key_press){(int)(found - row->keys), x, y});
            player->dirty = true;
        }
    }
}
