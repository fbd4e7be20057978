#include "window/keys.h"

#include "live/take.h"
#include "window/hand.h"

#include <ctype.h>
#include <string.h>

static void pause_or_play(player *show, key_press press)
{
    (void)press;
    show->playing = !show->playing;
    show->owed = 0;
    if (!show->live)
        show->awaited = 0;
    if (show->playing && show->progress.ended && show->frame + 1 == show->progress.frame_count)
        show->frame = 0;
}

static void step(player *show, key_press press)
{
    static const double leaps[] = {-1, 1, -10, 10};
    player_go(show, (double)show->frame + leaps[press.which]);
}

static void go_to_end(player *show, key_press press)
{
    player_go(show, press.which ? HUGE_VAL : 0);
}

static void change_speed(player *show, key_press press)
{
    double *speed = &show->wanted->speed;
    *speed = fem_clamp(press.which ? *speed * 2 : *speed / 2, 1e-6, 1e6);
    player_notify(show, "Speed %gx", *speed);
}

static void toggle(player *show, bool *state, const char *name)
{
    *state = !*state;
    player_notify(show, "%s %s", name, *state ? "on" : "off");
}

static void toggle_loop(player *show, key_press press)
{
    (void)press;
    toggle(show, &show->looping, "Loop");
}

static void reset(player *show, key_press press)
{
    (void)press;
    player_reset(show);
}

static void next_colouring(player *show, key_press press)
{
    (void)press;
    stage_style *style = &show->wanted->style;
    style->colouring = (style->colouring + 1) % FIELD_COUNT;
    style->ranged = false;
    player_notify(show, "%s", FIELDS[style->colouring].title);
}

/* The keys are in the order of the overlays. */
static void toggle_overlay(player *show, key_press press)
{
    static const char *const names[SHOW_COUNT] = {"Cage", "Pins", "Cracks", "Contacts", "Readout"};
    toggle(show, &show->wanted->style.shown[press.which], names[press.which]);
}

/* Across X, Y and Z in turn, each open toward the camera, and then none. */
static void next_section(player *show, key_press press)
{
    (void)press;
    stage_style *style = &show->wanted->style;
    int axis = 3;
    while (axis > 0 && style->section_normal.at[axis - 1] == 0)
        axis--;
    style->section_normal = fem_vec(0, 0, 0);
    style->section_placed = false;
    style->section_shift = 0;
    if (axis < 3)
        style->section_normal.at[axis] = show->view.back.at[axis] < 0 ? -1 : 1;
    player_notify(show, axis < 3 ? "Section across %c" : "Section off", 'X' + axis);
}

static void move_section(player *show, key_press press)
{
    show->wanted->style.section_shift += camera_reach(&show->view) * (press.which ? 0.03 : -0.03);
}

static void toggle_explode(player *show, key_press press)
{
    (void)press;
    bool apart = show->wanted->style.explode > 0;
    toggle(show, &apart, "Pieces apart");
    show->wanted->style.explode = apart ? USUAL_EXPLODE : 0;
    show->wanted->explode_given = true;
}

static void toggle_dark(player *show, key_press press)
{
    (void)press;
    show->wanted->style.dark = !show->wanted->style.dark;
}

static void turn_camera(player *show, key_press press)
{
    static const double angles[][2] = {{0, 0}, {90, 0}, {0, 90}};
    show->wanted->aim.yaw = angles[press.which][0];
    show->wanted->aim.pitch = angles[press.which][1];
}

static void reframe(player *show, key_press press)
{
    (void)press;
    show->wanted->aim = show->home;
}

static void toggle_follow(player *show, key_press press)
{
    (void)press;
    bool following = show->wanted->fit == FIT_FRAME;
    toggle(show, &following, "Follow");
    show->wanted->fit = following ? FIT_FRAME : FIT_ACTION;
}

static void print_view(player *show, key_press press)
{
    (void)press;
    const camera *view = &show->view;
    camera_aim aim = show->wanted->aim;
    aim.zoom = 1;
    fem_aabb subject = settings_subject(show->wanted, show->film, show->frame);
    double zoom = camera_frame(&aim, subject, view->width, view->height).distance / view->distance;
    static const char *const fits[] = {
        [FIT_AUTO] = "", [FIT_ACTION] = " --fit action", [FIT_FRAME] = " --fit frame"};
    fem_tool_note(show->tool,
                  "--frame %zu --size %dx%d --camera %g,%g --zoom %g --target %.12g,%.12g,%.12g%s",
                  show->frame, view->width, view->height, aim.yaw, aim.pitch, zoom, view->target.x,
                  view->target.y, view->target.z, fits[show->wanted->fit]);
    player_notify(show, "The options for this view are in the terminal");
}

static void throw_ball(player *show, key_press press)
{
    hand_throw(show, press.x, press.y);
}

/* A take that cannot be saved does not end the run: it may be saved once there is room. */
static void save_take(player *show, key_press press)
{
    (void)press;
    fem_error err;
    char *stem = take_stem(show->tool->output_path);
    fem_status status = take_save(show->live, stem, &err);
    if (status == FEM_OK)
        player_notify(show, "saved %s.fem and %s.txt", stem, stem);
    else
        player_notify(show, "%s", err.message);
    fem_tool_note(show->tool, "%s", show->notice);
    free(stem);
    if (show->progress.status == FEM_OK) {
        show->status = status;
        fem_error_set(&show->failure, "the last take was not saved");
    }
}

static void toggle_guide(player *show, key_press press)
{
    (void)press;
    show->guide = !show->guide;
}

static void quit(player *show, key_press press)
{
    show->quitting = press.which == 0 || !show->guide;
    show->guide = false;
}

const key_row KEY_ROWS[] = {
    {"drag a body", "grab and pull it", "", NULL, true},
    {"T, right click", "throw a ball", "t", throw_ball, true},
    {"S", "save the take", "s", save_take, true},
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
    {"D", "dark studio", "d", toggle_dark, false},
    {"1  2  3", "front, side, top", "123", turn_camera, false},
    {"F", "the first view again", "f", reframe, false},
    {"V", "follow the bodies", "v", toggle_follow, false},
    {"O", "print this view's options", "o", print_view, false},
    {"H", "this guide", "h?", toggle_guide, false},
    {"Q, Esc", "quit", "q" KEY_ESCAPE, quit, false},
};
const size_t KEY_ROW_COUNT = FEM_COUNT(KEY_ROWS);

void keys_press(player *show, char key, double x, double y)
{
    show->touched = true;
    for (const key_row *row = KEY_ROWS; key && row < KEY_ROWS + KEY_ROW_COUNT; row++) {
        const char *found = strchr(row->keys, tolower((unsigned char)key));
        if (found && (show->live || !row->live_only) && (show->playback || row->act == quit)) {
            row->act(show, (key_press){(int)(found - row->keys), x, y});
            show->restyled = true;
        }
    }
}
