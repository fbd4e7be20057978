#include "window/window.h"

#include "base/parallel.h"
#include "window/input.h"
#include "window/painter.h"

#include <string.h>
#include <time.h>

enum { WIDTH = 1280, HEIGHT = 720 };

#define BUSY_TICK (1 / 240.0) /* between looks at the clock and the reel, while playing [s] */
#define IDLE_TICK 0.03
#define LIVE_ZOOM 0.75 /* leaves room to pull things into */

typedef struct {
    GLFWwindow *window;
    painter brush;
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

static fem_status open_screen(screen *front, player *show, fem_error *err)
{
    if (!glfwInit())
        return no_window("cannot open a display", err);
    const settings *wanted = show->wanted;
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, wanted->width == 0);
    front->window =
        glfwCreateWindow(wanted->width ? wanted->width : WIDTH,
                         wanted->height ? wanted->height : HEIGHT, "femview", NULL, NULL);
    if (!front->window)
        return no_window("no OpenGL 3.3 on this display", err);
    glfwMakeContextCurrent(front->window);
    glfwSwapInterval(1);
    front->events = (input){.show = show, .sheet = &front->brush.sheet, .stirred = true};
    input_attach(&front->events, front->window);
    float scale = 1;
    glfwGetWindowContentScale(front->window, &scale, NULL);
    glfwGetFramebufferSize(front->window, &show->width, &show->height);
    return painter_start(&front->brush, show->height, scale, err);
}

/* It names what is on the screen, so it is set only once that has been drawn. */
static void describe(char *title, size_t size, const player *show)
{
    const fem_reader *in = &show->tool->in;
    const char *name = show->live ? "live" : in->path_count ? in->paths[0] : "input";
    if (!show->playback)
        snprintf(title, size, "%.200s: waiting - femview", name);
    else if (!show->playback->scene->recorded)
        snprintf(title, size, "%.200s: at rest - femview", name);
    else
        snprintf(title, size, "%.200s: frame %zu of %zu, %s%s - femview", name, show->staged_frame,
                 show->progress.frame_count - 1, show->playing ? "playing" : "paused",
                 show->hand.holding ? ", holding" : "");
}

static fem_status show_once(screen *front, player *show, double seconds, bool *drew, fem_error *err)
{
    int width = 0, height = 0;
    glfwGetFramebufferSize(front->window, &width, &height);
    if (width > 0 && height > 0) { /* both are 0 while it is minimised */
        show->width = width;
        show->height = height;
    }
    bool noticed = show->notice_left > 0, ended = show->progress.ended;
    player_advance(show, seconds);
    *drew = front->events.stirred || noticed != (show->notice_left > 0) ||
            ended != show->progress.ended;
    front->events.stirred = false;
    FEM_TRY(painter_refine(&front->brush, show, drew, err));

    char title[sizeof front->title];
    describe(title, sizeof title, show);
    bool renamed = strcmp(title, front->title) != 0;
    if (!*drew && !renamed)
        return FEM_OK;
    FEM_TRY(painter_present(&front->brush, show, err));
    glfwSwapBuffers(front->window);
    if (renamed)
        glfwSetWindowTitle(front->window, memcpy(front->title, title, sizeof title));
    return FEM_OK;
}

static fem_status show_until_closed(screen *front, player *show, fem_error *err)
{
    double before = fem_clock();
    while (!show->quitting && !glfwWindowShouldClose(front->window)) {
        bool drew = false, starting = !show->playback;
        double now = fem_clock();
        FEM_TRY(show_once(front, show, starting ? 0 : now - before, &drew, err));
        /* The first picture takes long, and must not cost the recording its opening. */
        before = starting ? fem_clock() : now;
        if (drew)
            glfwPollEvents();
        else
            glfwWaitEventsTimeout(show->playing ? BUSY_TICK : IDLE_TICK);
    }
    if (show->status != FEM_OK)
        *err = show->failure;
    return show->status;
}

/* Input that is plainly bad is reported as such, and without a window flashing by. */
static fem_status glance(player *show, fem_error *err)
{
    reel_progress progress = reel_poll(show->film);
    for (int i = 0; i < 100 && !progress.ended && progress.frame_count == 0; i++) {
        nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
        progress = reel_poll(show->film);
    }
    if (!progress.ended || progress.frame_count > 0)
        return FEM_OK;
    return show->live ? session_failure(show->live, err) : reel_failure(show->film, err);
}

fem_status window_run(settings *wanted, fem_tool *tool)
{
    wanted->style.shown[SHOW_READOUT] = true;
    wanted->aim.zoom *= wanted->live ? LIVE_ZOOM : 1;
    session live = {0};
    screen front = {0};
    player show = {.wanted = wanted,
                   .tool = tool,
                   .live = wanted->live ? &live : NULL,
                   .playing = !wanted->frame_given,
                   .looping = true,
                   .home = wanted->aim};
    fem_status status = show.live ? session_open(&live, wanted, tool)
                                  : reel_open(&show.film, &tool->in, &tool->err);
    if (show.live)
        show.film = live.film;
    if (status == FEM_OK)
        status = glance(&show, &tool->err);
    if (status == FEM_OK)
        status = open_screen(&front, &show, &tool->err);
    if (status == FEM_OK)
        status = show_until_closed(&front, &show, &tool->err);

    painter_free(&front.brush);
    glfwTerminate();
    stage_free(&show.shown);
    if (show.live)
        session_close(&live);
    else
        reel_close(show.film);
    return status;
}
