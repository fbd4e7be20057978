#include "window/input.h"

#include "window/hand.h"
#include "window/keys.h"

#define DEGREES_PER_HEIGHT 200.0 /* of orbit, for a drag as long as the window is high */
#define ZOOM_PER_NOTCH 1.15
#define CLICK_TRAVEL 4.0 /* a drag shorter than this is a click [pixels] */

static void press(input *state, char key)
{
    keys_press(state->show, key, state->x, state->y);
    state->stirred = true;
}

/* Letters come as text, so that they are the same on any keyboard layout. */
static void on_character(GLFWwindow *window, unsigned code)
{
    if (code <= '~')
        press(glfwGetWindowUserPointer(window), (char)code);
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
    (void)modifiers;
    for (size_t i = 0; i < FEM_COUNT(keys); i++)
        if (keys[i].key == key && action != GLFW_RELEASE)
            press(glfwGetWindowUserPointer(window), keys[i].name[0]);
}

static void scrub(input *state)
{
    player *show = state->show;
    double frame = chrome_frame_at(state->sheet, show, state->x);
    player_go(show, fem_min(frame, (double)show->progress.frame_count - 1));
}

static void on_move(GLFWwindow *window, double x, double y)
{
    input *state = glfwGetWindowUserPointer(window);
    player *show = state->show;
    int width = 0, height = 0;
    glfwGetWindowSize(window, &width, &height);
    double density = (double)show->height / FEM_MAX(height, 1);
    double right = x * density - state->x, down = y * density - state->y;
    state->x = x * density;
    state->y = y * density;
    state->travel += hypot(right, down);
    if (state->drag == DRAG_NONE || !show->playback)
        return;
    state->stirred = true;

    camera_aim *aim = &show->wanted->aim;
    if (state->drag == DRAG_ORBIT) {
        aim->yaw = remainder(aim->yaw - DEGREES_PER_HEIGHT * right / show->height, 360);
        aim->pitch = fem_clamp(aim->pitch + DEGREES_PER_HEIGHT * down / show->height, -90, 90);
    } else if (state->drag == DRAG_PAN) {
        double per_pixel = 2 * camera_reach(&show->view) / show->height;
        aim->pan = fem_add_scaled(aim->pan, -right * per_pixel, show->view.right);
        aim->pan = fem_add_scaled(aim->pan, down * per_pixel, show->view.up);
    } else if (state->drag == DRAG_SCRUB) {
        scrub(state);
    } else if (show->hand.holding) {
        hand_drag(show, state->x, state->y);
    }
}

static drag_kind begin_drag(input *state, int button, int modifiers)
{
    if (button != GLFW_MOUSE_BUTTON_LEFT || (modifiers & GLFW_MOD_SHIFT))
        return DRAG_PAN;
    chrome_part part = chrome_part_at(state->sheet, state->show, state->x, state->y);
    if (part == CHROME_BUTTON) {
        press(state, ' ');
        return DRAG_NONE;
    }
    if (part == CHROME_TRACK) {
        scrub(state);
        return DRAG_SCRUB;
    }
    return hand_grab(state->show, state->x, state->y) ? DRAG_HOLD : DRAG_ORBIT;
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers)
{
    input *state = glfwGetWindowUserPointer(window);
    state->show->touched = state->stirred = true;
    if (action == GLFW_PRESS && state->drag == DRAG_NONE && state->show->playback) {
        state->button = button;
        state->travel = 0;
        state->drag = begin_drag(state, button, modifiers);
    } else if (action == GLFW_RELEASE && state->drag != DRAG_NONE && button == state->button) {
        if (button == GLFW_MOUSE_BUTTON_RIGHT && state->travel < CLICK_TRAVEL)
            press(state, 't');
        hand_release(state->show);
        state->drag = DRAG_NONE;
    }
}

static void on_wheel(GLFWwindow *window, double sideways, double notches)
{
    (void)sideways;
    input *state = glfwGetWindowUserPointer(window);
    double *zoom = &state->show->wanted->aim.zoom;
    *zoom = fem_clamp(*zoom * pow(ZOOM_PER_NOTCH, notches), 1e-3, 1e4);
    state->show->touched = state->stirred = true;
}

static void on_damage(GLFWwindow *window)
{
    input *state = glfwGetWindowUserPointer(window);
    state->stirred = true;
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
