/* Reads a stream with libfem, and prints the lowest point of each body in each frame.
 *
 *   cc example.c $(pkg-config --cflags --libs fempipe) -o lowest
 *   ./lowest take.fem */
#include <fempipe.h>
#include <math.h>

static double lowest(const fempipe_surface *surface)
{
    double y = INFINITY;
    for (size_t v = 0; v < surface->vertex_count; v++)
        y = fmin(y, surface->positions[v][1]);
    return y;
}

int main(int argc, char **argv)
{
    fempipe_stream *stream = fempipe_open(argc > 1 ? argv[1] : NULL);
    printf("# time\tbody\tpieces\tymin\n");
    while (fempipe_next(stream))
        for (size_t b = 0; b < fempipe_body_count(stream); b++) {
            fempipe_body body;
            fempipe_surface surface;
            if (fempipe_get_body(stream, b, &body) && body.present &&
                fempipe_get_surface(stream, b, &surface))
                printf("%.9g\t%s\t%zu\t%.9g\n", fempipe_time(stream), body.name, body.piece_count,
                       lowest(&surface));
        }
    bool failed = fempipe_error(stream) != NULL;
    if (failed)
        fprintf(stderr, "%s\n", fempipe_error(stream));
    fempipe_close(stream);
    return failed;
}
