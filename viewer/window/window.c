#include "window/window.h"

#include "base/parallel.h"
#include "window/input.h"
#include "window/progressive.h"

#include <string.h>
#include <time.h>

enum { WIDTH = 1280, HEIGHT = 720 };

#define BUSY_TICK (1 / 240.0) /* polling interval while playing [s] */
#define IDLE_TICK 0.03
#define LIVE_ZOOM 0.75 /* leaves room to pull things into */

typedef struct {
    GLFWwindow *window;
    progressive_renderer progressive;
    input events;
    char title[512];
} screen;

static fem_status no_window(const char *what, fem_error *err)
{
    const char *cause = NULL;
    glfwGetError(&cause);
    return fem_fail(err, FEM_SYSTEM, "%s (%s): --render FILE.png needs no display", what,
                    cause ? cause : "no reason given");
}

static fem_status open_screen(screen *display, player_state *player, fem_error *err)
{
    if (!glfwInit())
        return no_window("cannot open a display", err);
    const view_settings *wanted = player->wanted;
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, wanted->width == 0);
    display->window =
        glfwCreateWindow(wanted->width ? wanted->width : WIDTH,
                         wanted->height ? wanted->height : HEIGHT, "femview", NULL, NULL);
    if (!display->window)
        return no_window("no OpenGL 3.3 on this display", err);
    glfwMakeContextCurrent(display->window);
    glfwSwapInterval(1);
    display->events =
        (input){.player = player, .hud = &display->progressive.hud, .needs_redraw = true};
    input_attach(&display->events, display->window);
    glfwGetFramebufferSize(display->window, &player->width, &player->height);
    return progressive_start(&display->progressive, player->height, err);
}

/* It names what is on the screen, so it is set only once that has been drawn. */
static void describe(char *title, size_t size, const player_state *player)
{
    const fem_reader *in = &player->tool->in;
    const char *name = player->live ? "live" : in->path_count ? in->paths[0] : "input";
    if (!player->playback)
        snprintf(title, size, "%.200s: waiting - femview", name);
    else if (!player->playback->scene->recorded)
        snprintf(title, size, "%.200s: at rest - femview", name);
    else
        snprintf(title, size, "%.200s: frame %zu of %zu, %s%s - femview", name, player->built_frame,
                 player->progress.frame_count - 1, player->playing ? "playing" : "paused",
                 player->grab.holding ? ", holding" : "");
}

/* The scale changes when the window moves to another monitor, or with the desktop's settings. */
static void measure_window(screen *display, player_state *player)
{
    int width = 0, height = 0;
    glfwGetFramebufferSize(display->window, &width, &height);
    if (width > 0 && height > 0) { /* both are 0 while it is minimised */
        player->width = width;
        player->height = height;
    }
    float scale = 1;
    glfwGetWindowContentScale(display->window, &scale, NULL);
    display->events.needs_redraw |= scale != display->progressive.scale;
    display->progressive.scale = scale;
}

static fem_status show_once(screen *display, player_state *player, double seconds, bool *drew,
                            fem_error *err)
{
    measure_window(display, player);
    bool noticed = player->notice_left > 0, ended = player->progress.ended;
    player_advance(player, seconds);
    *drew = display->events.needs_redraw || noticed != (player->notice_left > 0) ||
            ended != player->progress.ended;
    display->events.needs_redraw = false;
    FEM_TRY(progressive_refine(&display->progressive, player, drew, err));

    char title[sizeof display->title];
    describe(title, sizeof title, player);
    bool renamed = strcmp(title, display->title) != 0;
    if (!*drew && !renamed)
        return FEM_OK;
    FEM_TRY(progressive_present(&display->progressive, player, err));
    glfwSwapBuffers(display->window);
    if (renamed)
        glfwSetWindowTitle(display->window, memcpy(display->title, title, sizeof title));
    return FEM_OK;
}

static fem_status show_until_closed(screen *display, player_state *player, fem_error *err)
{
    double before = fem_clock();
    while (!player->quitting && !glfwWindowShouldClose(display->window)) {
        bool drew = false, starting = !player->playback;
        double now = fem_clock();
        FEM_TRY(show_once(display, player, starting ? 0 : now - before, &drew, err));
        /* The first picture is slow to draw, so its time is not counted as playback. */
        before = starting ? fem_clock() : now;
        if (drew)
            glfwPollEvents();
        else
            glfwWaitEventsTimeout(player->playing ? BUSY_TICK : IDLE_TICK);
    }
    if (player->status != FEM_OK)
        *err = player->failure;
    return player->status;
}

/* Waits up to 0.5 s for the first frame, so that bad input fails before a window opens. */
static fem_status wait_for_first_frame(player_state *player, fem_error *err)
{
    index_progress progress = frame_index_poll(player->frames);
    for (int i = 0; i < 100 && !progress.ended && progress.frame_count == 0; i++) {
        nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
        progress = frame_index_poll(player->frames);
    }
    if (!progress.ended || progress.frame_count > 0)
        return FEM_OK;
    return player->live ? session_failure(player->live, err)
                        : frame_index_failure(player->frames, err);
}

fem_status window_run(view_settings *wanted, fem_tool *tool)
{
    wanted->style.shown[SHOW_READOUT] = true;
    wanted->aim.zoom *= wanted->live ? LIVE_ZOOM : 1;
    session live = {0};
    screen display = {0};
    player_state player = {.wanted = wanted,
                           .tool = tool,
                           .live = wanted->live ? &live : NULL,
                           .playing = !wanted->frame_given,
                           .looping = true,
                           .home = wanted->aim};
    fem_status status = player.live ? session_open(&live, wanted, tool)
                                    : frame_index_open(&player.frames, &tool->in, &tool->err);
    if (player.live)
        player.frames = live.frames;
    if (status == FEM_OK)
        status = wait_for_first_frame(&player, &tool->err);
    if (status == FEM_OK)
        status = open_screen(&display, &player, &tool->err);
    if (status == FEM_OK)
        status = show_until_closed(&display, &player, &tool->err);

    progressive_free(&display.progressive);
    glfwTerminate();
    builder_free(&player.builder);
    if (player.live)
        session_close(&live);
    else
        frame_index_close(player.frames);
    return status;
}
