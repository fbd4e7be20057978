/* Click to shoot at a wall. R rebuilds it, and Escape quits.
 *
 *   ./assets.sh && cc wall.c $(pkg-config --cflags --libs fempipe-sim glfw3 gl) && ./a.out */
#include <GLFW/glfw3.h>
#include <fempipe_sim.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 960, HEIGHT = 600, BALLS = 12 };
static const double EYE[3] = {0, 0.9, 3.5}, SPREAD = 0.35, SPEED = 25;

static void check(fempipe_status status)
{
    if (status != FEMPIPE_OK)
        fprintf(stderr, "%s\n", fempipe_last_error()), exit(1);
}

static void draw(fempipe_world *world, fempipe_body_id body, float red, float green, float blue)
{
    fempipe_skin skin;
    if (fempipe_body_get_skin(world, body, &skin) != FEMPIPE_OK)
        return; /* a ball that is not in the world */
    glColor3f(red, green, blue);
    glVertexPointer(3, GL_FLOAT, 0, skin.positions);
    glNormalPointer(GL_FLOAT, 0, skin.normals);
    glDrawElements(GL_TRIANGLES, 3 * (int)skin.triangle_count, GL_UNSIGNED_INT, skin.triangles);
}

int main(void)
{
    fempipe_asset *wall_asset, *ball_asset;
    fempipe_world *world;
    fempipe_state *start;
    fempipe_body_id wall, balls[BALLS] = {{0, 0}};
    fempipe_world_def def = fempipe_default_world_def();
    def.has_floor = true;
    def.budget = 8;
    check(fempipe_asset_load("wall.fem", NULL, &wall_asset));
    check(fempipe_asset_load("ball.fem", NULL, &ball_asset));
    check(fempipe_world_create(&def, &world));
    check(fempipe_world_add(world, wall_asset, NULL, &wall));
    check(fempipe_world_save(world, &start));

    GLFWwindow *window = glfwInit() ? glfwCreateWindow(WIDTH, HEIGHT, "wall", NULL, NULL) : NULL;
    if (!window)
        return fputs("cannot open a window\n", stderr), 1;
    glfwMakeContextCurrent(window);
    glfwSetInputMode(window, GLFW_STICKY_MOUSE_BUTTONS, GLFW_TRUE);
    glfwSetInputMode(window, GLFW_STICKY_KEYS, GLFW_TRUE);
    const GLenum features[] = {GL_DEPTH_TEST, GL_LIGHTING, GL_LIGHT0, GL_COLOR_MATERIAL};
    for (int i = 0; i < 4; i++)
        glEnable(features[i]);
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_NORMAL_ARRAY);
    glLightfv(GL_LIGHT0, GL_POSITION, (const float[]){0.4F, 0.7F, 0.6F, 0});
    glClearColor(0.6F, 0.72F, 0.85F, 1);
    glMatrixMode(GL_PROJECTION);
    glFrustum(-SPREAD * WIDTH / HEIGHT, SPREAD * WIDTH / HEIGHT, -SPREAD, SPREAD, 1, 100);
    glTranslated(-EYE[0], -EYE[1], -EYE[2]);

    for (int shots = 0, held = 0;
         !glfwWindowShouldClose(window) && !glfwGetKey(window, GLFW_KEY_ESCAPE);) {
        double x, y, due = glfwGetTime() + 1 / def.fps;
        int pressed = glfwGetMouseButton(window, GLFW_MOUSE_BUTTON_LEFT);
        if (pressed && !held) {
            glfwGetCursorPos(window, &x, &y);
            double aim[3] = {SPREAD * (2 * x - WIDTH) / HEIGHT, SPREAD * (1 - 2 * y / HEIGHT), -1};
            fempipe_placement_def shot = fempipe_default_placement_def();
            for (int i = 0; i < 3; i++)
                shot.position[i] = EYE[i] + aim[i], shot.velocity[i] = SPEED * aim[i];
            fempipe_body_id *ball = &balls[shots++ % BALLS];
            fempipe_body_remove(world, *ball); /* the oldest; a stale id does no harm */
            check(fempipe_world_add(world, ball_asset, &shot, ball));
        }
        held = pressed;
        check(glfwGetKey(window, GLFW_KEY_R) ? fempipe_world_restore(world, start)
                                             : fempipe_world_step(world));
        fempipe_report report;
        check(fempipe_world_get_report(world, &report));
        for (size_t i = 0; i < report.event_count; i++)
            if (report.events[i].kind == FEMPIPE_FRACTURE)
                fprintf(stderr, "a crack: %g pieces\n", report.events[i].size);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        glColor3f(0.4F, 0.45F, 0.35F);
        glVertexPointer(3, GL_FLOAT, 0, (const float[]){-99, 0, 9, 99, 0, 9, 0, 0, -90});
        glNormalPointer(GL_FLOAT, 0, (const float[]){0, 1, 0, 0, 1, 0, 0, 1, 0});
        glDrawArrays(GL_TRIANGLES, 0, 3);
        draw(world, wall, 0.85F, 0.8F, 0.72F);
        for (int i = 0; i < BALLS; i++)
            draw(world, balls[i], 0.7F, 0.15F, 0.1F);
        glfwSwapBuffers(window);
        glfwPollEvents();
        for (double left; (left = due - glfwGetTime()) > 0;)
            glfwWaitEventsTimeout(left);
    }
    fempipe_world_destroy(world);
}
