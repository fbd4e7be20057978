#include "window/input.h"

#include "window/keys.h"
#include "window/player.h"

#include <ctype.h>

#define DEGREES_PER_HEIGHT 200.0 /* of orbit, for a drag as long as the window is high */
#define ZOOM_PER_NOTCH 1.15
#define CLICK_TRAVEL 4.0 /* a drag shorter than this is a click [pixels] */

static void press(input *state, char key)
{
    keys_press(state->player, key, state->x, state->y);
    state->needs_redraw = true;
}

/* What the key types with no modifier, if that is ASCII; else 0. */
static char plain_character(int key)
{
    const char *name = glfwGetKeyName(key, 0);
    return (char)(name && name[0] && !name[1] ? tolower((unsigned char)name[0]) : 0);
}

/* GLFW numbers a key by the character at its place on a US keyboard. The key stands in for that
 * character if it has no action of its own, and the layout has the character on no plain key: so it
 * is with Cyrillic letters, and with the digits of a French keyboard. Else this returns 0. */
static char stand_in(int key)
{
    if (key <= GLFW_KEY_SPACE || key > GLFW_KEY_GRAVE_ACCENT)
        return 0;
    char character = (char)tolower(key);
    if (!keys_has(character) || keys_has(plain_character(key)))
        return 0;
    for (int other = GLFW_KEY_APOSTROPHE; other <= GLFW_KEY_WORLD_2; other++)
        if (plain_character(other) == character)
            return 0;
    return character;
}

/* Letters come as text, so that they are where the keyboard's labels say. */
static void on_character(GLFWwindow *window, unsigned code)
{
    input *state = glfwGetWindowUserPointer(window);
    if (code <= '~' && !state->stood_in)
        press(state, (char)code);
}

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers)
{
    static const struct {
        int key;
        const char *name;
    } keys[] = {{GLFW_KEY_LEFT, KEY_LEFT},       {GLFW_KEY_RIGHT, KEY_RIGHT},
                {GLFW_KEY_HOME, KEY_HOME},       {GLFW_KEY_END, KEY_END},
                {GLFW_KEY_PAGE_UP, KEY_PAGE_UP}, {GLFW_KEY_PAGE_DOWN, KEY_PAGE_DOWN},
                {GLFW_KEY_ESCAPE, KEY_ESCAPE}};
    (void)scancode;
    input *state = glfwGetWindowUserPointer(window);
    state->stood_in = false;
    if (action == GLFW_RELEASE)
        return;
    for (size_t i = 0; i < FEM_COUNT(keys); i++)
        if (keys[i].key == key)
            press(state, keys[i].name[0]);
    char character = stand_in(key);
    state->stood_in =
        character && !(modifiers & (GLFW_MOD_CONTROL | GLFW_MOD_ALT | GLFW_MOD_SUPER));
    if (state->stood_in)
        press(state, character);
}

static void scrub(input *state)
{
    player_state *player = state->player;
    double frame = ui_frame_at(state->hud, player, state->x);
    player_go(player, fem_min(frame, (double)player->progress.frame_count - 1));
}

static void on_move(GLFWwindow *window, double x, double y)
{
    input *state = glfwGetWindowUserPointer(window);
    player_state *player = state->player;
    int width = 0, height = 0;
    glfwGetWindowSize(window, &width, &height);
    double density = (double)player->height / FEM_MAX(height, 1);
    double right = x * density - state->x, down = y * density - state->y;
    state->x = x * density;
    state->y = y * density;
    state->travel += hypot(right, down);
    if (state->drag == DRAG_NONE || !player->playback)
        return;
    state->needs_redraw = true;

    camera_aim *aim = &player->wanted->aim;
    if (state->drag == DRAG_ORBIT) {
        aim->yaw = remainder(aim->yaw - DEGREES_PER_HEIGHT * right / player->height, 360);
        aim->pitch = fem_clamp(aim->pitch + DEGREES_PER_HEIGHT * down / player->height, -90, 90);
    } else if (state->drag == DRAG_PAN) {
        double per_pixel = 2 * camera_half_height(&player->view) / player->height;
        aim->pan = fem_add_scaled(aim->pan, -right * per_pixel, player->view.right);
        aim->pan = fem_add_scaled(aim->pan, down * per_pixel, player->view.up);
    } else if (state->drag == DRAG_SCRUB) {
        scrub(state);
    } else if (player->grab.holding) {
        mouse_drag(player, state->x, state->y);
    }
}

static drag_kind begin_drag(input *state, int button, int modifiers)
{
    if (button != GLFW_MOUSE_BUTTON_LEFT || (modifiers & GLFW_MOD_SHIFT))
        return DRAG_PAN;
    ui_part part = ui_part_at(state->hud, state->player, state->x, state->y);
    if (part == UI_BUTTON) {
        press(state, ' ');
        return DRAG_NONE;
    }
    if (part == UI_TRACK) {
        scrub(state);
        return DRAG_SCRUB;
    }
    return mouse_grab(state->player, state->x, state->y) ? DRAG_HOLD : DRAG_ORBIT;
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers)
{
    input *state = glfwGetWindowUserPointer(window);
    state->player->touched = state->needs_redraw = true;
    if (action == GLFW_PRESS && state->drag == DRAG_NONE && state->player->playback) {
        state->button = button;
        state->travel = 0;
        state->drag = begin_drag(state, button, modifiers);
    } else if (action == GLFW_RELEASE && state->drag != DRAG_NONE && button == state->button) {
        if (button == GLFW_MOUSE_BUTTON_RIGHT && state->travel < CLICK_TRAVEL)
            press(state, 't');
        mouse_release(state->player);
        state->drag = DRAG_NONE;
    }
}

static void on_wheel(GLFWwindow *window, double sideways, double notches)
{
    (void)sideways;
    input *state = glfwGetWindowUserPointer(window);
    double *zoom = &state->player->wanted->aim.zoom;
    *zoom = fem_clamp(*zoom * pow(ZOOM_PER_NOTCH, notches), 1e-3, 1e4);
    state->player->touched = state->needs_redraw = true;
}

static void on_damage(GLFWwindow *window)
{
    input *state = glfwGetWindowUserPointer(window);
    state->needs_redraw = true;
}

void input_attach(input *state, GLFWwindow *window)
{
    glfwSetWindowUserPointer(window, state);
    glfwSetCharCallback(window, on_character);
    glfwSetKeyCallback(window, on_key);
    glfwSetCursorPosCallback(window, on_move);
    glfwSetMouseButtonCallback(window, on_button);
    glfwSetScrollCallback(window, on_wheel);
    glfwSetWindowRefreshCallback(window, on_damage);
    glfwGetCursorPos(window, &state->x, &state->y);
}
