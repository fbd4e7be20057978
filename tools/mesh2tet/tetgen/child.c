#include "tetgen/child.h"

#include "import/volume/input.h"
#include "tool/child.h"
#include "tool/temporary.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static fem_status write_surface(const char *path, const fem_triangles *surface, fem_vec3 origin,
                                fem_error *err)
{
    FILE *file = fopen(path, "w");
    if (!file)
        return fem_fail(err, FEM_SYSTEM, "cannot write %s: %s", path, strerror(errno));
    fprintf(file, "OFF\n%zu %zu 0\n", surface->vertex_count, surface->triangle_count);
    for (size_t v = 0; v < surface->vertex_count; v++) {
        fem_vec3 p = fem_sub(surface->positions[v], origin);
        fprintf(file, "%.17g %.17g %.17g\n", p.x, p.y, p.z);
    }
    for (size_t t = 0; t < surface->triangle_count; t++)
        fprintf(file, "3 %u %u %u\n", surface->triangles[t][0], surface->triangles[t][1],
                surface->triangles[t][2]);
    bool failed = ferror(file);
    if (fclose(file) != 0 || failed)
        return fem_fail(err, FEM_SYSTEM, "cannot write %s: %s", path, strerror(errno));
    return FEM_OK;
}

/* TetGen reports errors by aborting, and what it prints is then lost, so none of it is kept. */
static fem_status run_child(const char *path, tetgen_limits limits, fem_error *err)
{
    char switches[128];
    snprintf(switches, sizeof switches, "-pq1.6/14YQFO4a%.6eS%zu", limits.largest_volume,
             limits.max_points);
    const char *const words[] = {"tetgen", switches, path, NULL};
    pid_t child = 0;
    int cause = fem_child_start(&child, words, (int[]){-1, -1, -1, -1}, limits.seconds);
    if (cause == ENOENT)
        return fem_fail(err, FEM_SYSTEM, "the program tetgen is missing: install it");
    if (cause != 0)
        return fem_fail(err, FEM_SYSTEM, "cannot run TetGen: %s", strerror(cause));
    int ending = fem_child_wait(child);
    if (ending == FEM_CHILD_SIGNALLED + SIGALRM)
        return fem_fail(err, FEM_SYSTEM, "TetGen ran away, and was stopped after %u s",
                        limits.seconds);
    if (ending > FEM_CHILD_SIGNALLED && ending < FEM_CHILD_SIGNALLED + SIGRTMIN)
        return fem_fail(err, FEM_BAD_INPUT,
                        "TetGen aborted (%s), as it does where a surface touches or crosses itself",
                        strsignal(ending - FEM_CHILD_SIGNALLED));
    if (ending != 0)
        return fem_fail(err, FEM_BAD_INPUT, "TetGen failed with status %d", ending);
    return FEM_OK;
}

static fem_status read_result(fem_elements *raw, const char *folder, fem_error *err)
{
    char *path = fem_format("%s/solid.1.node", folder);
    fem_input in = {.path = path, .err = err};
    fem_status status = fem_lines_open(&in.lines, path, err);
    if (status == FEM_OK)
        status = fem_read_tetgen(raw, &in);
    fem_input_close(&in);
    free(path);
    if (status != FEM_OK)
        return fem_fail(err, FEM_BAD_INPUT, "TetGen ended without writing its tetrahedra");
    return FEM_OK;
}

fem_status run_tetgen(fem_elements *raw, const fem_triangles *surface, tetgen_limits limits,
                      fem_error *err)
{
    fem_scratch_folder folder = {0};
    FEM_TRY(fem_scratch_folder_open(&folder, err));
    /* A model far away is brought near, where the points that TetGen adds have all their digits. */
    fem_aabb bounds = fem_aabb_of(surface->positions, surface->vertex_count);
    fem_vec3 origin =
        fem_length(bounds.low) > 16 * fem_aabb_diagonal(bounds) ? bounds.low : fem_vec(0, 0, 0);
    char *path = fem_format("%s/solid.off", folder.path);
    fem_status status = write_surface(path, surface, origin, err);
    if (status == FEM_OK)
        status = run_child(path, limits, err);
    if (status == FEM_OK)
        status = read_result(raw, folder.path, err);
    for (size_t n = 0; n < raw->nodes.count; n++)
        raw->nodes.items[n] = fem_add(raw->nodes.items[n], origin);
    fem_scratch_folder_close(&folder);
    free(path);
    return status;
}
