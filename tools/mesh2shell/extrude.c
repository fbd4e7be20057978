#include "extrude.h"

#include "body/shell.h"
#include "import/repair/patches.h"
#include "walls.h"

static const double TINY_STEP = 0.05;     /* least step, over the node's depth */
static const double MIN_THICKNESS = 0.01; /* over the requested thickness */
static const double NEARLY = 0.9;         /* of the thickness, for the report */

typedef struct {
    walls walls;
    double *depths;
    double *steps; /* 0 once a node has stopped */
} extruder;

struct extrusion_method {
    const char *name;
    void (*step)(extruder *a);
};

static void halve_step(extruder *a, size_t node)
{
    a->steps[node] /= 2;
    if (a->steps[node] < TINY_STEP * a->depths[node])
        a->steps[node] = 0;
}

static bool node_is_clear(const walls *w, size_t node)
{
    const uint32_t *start = w->corners.start + w->node_count + node;
    for (uint32_t c = start[0]; c < start[1]; c++)
        if (walls_collapsed(w, w->corners.members[c] / 3))
            return false;
    for (uint32_t c = start[0]; c < start[1]; c++) {
        uint32_t t = w->corners.members[c] / 3;
        for (uint32_t i = w->near.start[t]; i < w->near.start[t + 1]; i++) {
            const uint32_t *pair = w->pairs.items + (w->near.members[i] & ~1U);
            if (walls_collide(w, pair[0], pair[1]))
                return false;
        }
    }
    return true;
}

static void step_each_vertex(extruder *a)
{
    for (size_t n = 0; n < a->walls.node_count; n++)
        while (a->steps[n] > 0) {
            walls_place(&a->walls, n, a->depths[n] + a->steps[n]);
            if (node_is_clear(&a->walls, n)) {
                a->depths[n] += a->steps[n];
                break;
            }
            walls_place(&a->walls, n, a->depths[n]);
            halve_step(a, n);
        }
}

/* Clears `ahead` for the triangle's inner corners that have it, and adds them to `blocked`. */
static void block(fem_indices *blocked, bool *ahead, const walls *w, uint32_t triangle)
{
    for (int i = 0; i < 3; i++) {
        size_t v = w->mesh.triangles[triangle][i];
        if (v >= w->node_count && ahead[v - w->node_count]) {
            ahead[v - w->node_count] = false;
            FEM_PUSH(*blocked, (uint32_t)(v - w->node_count));
        }
    }
}

static void find_blocked(fem_indices *blocked, bool *ahead, const walls *w, const bool *changed)
{
    blocked->count = 0;
    for (uint32_t t = 0; t < w->mesh.triangle_count; t++)
        if (changed[t] && walls_collapsed(w, t))
            block(blocked, ahead, w, t);
    for (size_t i = 0; i < w->pairs.count; i += 2) {
        const uint32_t *pair = w->pairs.items + i;
        if ((changed[pair[0]] || changed[pair[1]]) && walls_collide(w, pair[0], pair[1])) {
            block(blocked, ahead, w, pair[0]);
            block(blocked, ahead, w, pair[1]);
        }
    }
}

/* Steps all vertices, then retracts those that collide, until a retraction causes no more. */
static void step_whole_front(extruder *a)
{
    walls *w = &a->walls;
    bool *ahead = FEM_NEW(bool, w->node_count);
    fem_indices moved = {0};
    for (uint32_t n = 0; n < w->node_count; n++)
        if (a->steps[n] > 0) {
            ahead[n] = true;
            FEM_PUSH(moved, n);
        }
    while (moved.count > 0) {
        bool *changed = FEM_NEW(bool, w->mesh.triangle_count);
        for (size_t i = 0; i < moved.count; i++) {
            uint32_t n = moved.items[i];
            walls_place(w, n, a->depths[n] + (ahead[n] ? a->steps[n] : 0));
            if (!ahead[n])
                halve_step(a, n);
            const uint32_t *start = w->corners.start + w->node_count + n;
            for (uint32_t c = start[0]; c < start[1]; c++)
                changed[w->corners.members[c] / 3] = true;
        }
        find_blocked(&moved, ahead, w, changed);
        free(changed);
    }
    for (size_t n = 0; n < w->node_count; n++)
        a->depths[n] += ahead[n] ? a->steps[n] : 0;
    free(moved.items);
    free(ahead);
}

static const extrusion_method METHODS[] = {{"vertex", step_each_vertex},
                                           {"front", step_whole_front}};

fem_status extrusion_option(const fem_option *option, const char *text, fem_error *err)
{
    size_t row = 0;
    FEM_TRY(FEM_CHOOSE(&row, text, METHODS, err));
    *(const extrusion_method **)option->target = &METHODS[row];
    return FEM_OK;
}

/* Keeps each step within the node's path, and returns whether any is left. */
static bool trim_steps(extruder *a)
{
    bool any = false;
    for (size_t n = 0; n < a->walls.node_count; n++) {
        double goal = a->walls.paths[n].goal, left = goal - a->depths[n];
        a->steps[n] = left > 1e-9 * goal ? fem_min(a->steps[n], left) : 0;
        any |= a->steps[n] > 0;
    }
    return any;
}

static void store(fem_mesh *mesh, const extruder *a, double asked, fem_pool *pool, fem_text *notes)
{
    size_t count = mesh->node_count, reached = 0;
    mesh->inner = FEM_TAKE(pool, fem_vec3, count);
    mesh->thickness = FEM_TAKE(pool, double, count);
    double least = HUGE_VAL, sum = 0;
    for (size_t n = 0; n < count; n++) {
        double thickness = a->depths[n] * a->walls.paths[n].slant;
        mesh->inner[n] = a->walls.mesh.positions[count + n];
        mesh->thickness[n] = fem_max(thickness, MIN_THICKNESS * asked);
        least = fem_min(least, thickness);
        sum += thickness;
        reached += thickness >= NEARLY * asked;
    }
    size_t ignored = a->walls.ignored.count;
    if (ignored > 0)
        fem_text_add(notes,
                     "warning: the surface crosses, touches or branches at %zu pair%s of "
                     "triangles: their walls overlap, and may be thin nearby\n",
                     ignored, fem_plural(ignored));
    fem_text_add(
        notes,
        "the wall is %.3g m thick on average and %.3g m at least; %.0f%% of the nodes come "
        "within a tenth of %g m\n",
        sum / (double)count, least, floor(100 * (double)reached / (double)count), asked);
}

fem_status extrude(fem_mesh *mesh, const extrusion *how, double thickness, fem_pool *pool,
                   fem_text *notes, fem_error *err)
{
    fem_collision_mesh outer = fem_shell_collision_mesh(mesh);
    path *paths = paths_plan(&FEM_TRIANGLES_OF(outer), thickness);
    extruder a = {walls_start(&FEM_TRIANGLES_OF(outer), paths), FEM_NEW(double, mesh->node_count),
                  FEM_NEW(double, mesh->node_count)};
    for (size_t n = 0; n < mesh->node_count; n++) {
        a.depths[n] = paths[n].start;
        a.steps[n] = paths[n].goal / (double)how->step_count;
    }
    /* A node that has had to halve its step gets as many again to catch up. */
    for (size_t step = 0; step < 2 * how->step_count && trim_steps(&a); step++) {
        walls_prepare(&a.walls, a.steps);
        how->method->step(&a);
    }
    size_t collisions = walls_count_collisions(&a.walls);
    if (collisions == 0)
        store(mesh, &a, thickness, pool, notes);
    walls_free(&a.walls);
    free(a.depths);
    free(a.steps);
    free(paths);
    fem_shell_collision_mesh_free(&outer);
    if (collisions > 0)
        return fem_fail(err, FEM_NUMERICAL,
                        "%zu pairs of triangles cross in the finished wall: try more --steps, or "
                        "a model that lies nearer to the origin",
                        collisions);
    return FEM_OK;
}
