/* Video files: YUV4MPEG directly, and other formats through ffmpeg. */
#ifndef FEMVIEW_FILM_MOVIE_H
#define FEMVIEW_FILM_MOVIE_H

#include "tool/output.h"

#include <stdint.h>
#include <sys/types.h>

typedef struct {
    const char *extension;
    const char *const *encoding; /* ffmpeg's options; NULL if it is not needed */
    double most_fps;             /* that players show properly */
    int width, height;           /* the default [pixels] */
} movie_format;

/* By the file's extension; "-", /dev/stdout and the like are YUV4MPEG. NULL if it is no video. */
const movie_format *movie_format_of(const char *path);

typedef struct {
    const movie_format *format;
    int width, height;
    fem_output output;
    FILE *pictures; /* the output's file, or the pipe to ffmpeg */
    pid_t encoder;
    FILE *complaints; /* ffmpeg's stderr */
    FILE *encoded;    /* what it writes, if the output is not a file */
    uint8_t *planes;
} movie;

/* Call movie_close after a failure too. */
fem_status movie_open(movie *clip, const char *path, int width, int height, double fps,
                      fem_error *err);

/* `pixels` is sRGB, three bytes each, from the top row down. */
fem_status movie_add(movie *clip, const uint8_t *pixels, fem_error *err);

/* Publishes the file if `status` is FEM_OK and all has gone well; returns the outcome. */
fem_status movie_close(movie *clip, fem_status status, fem_error *err);

#endif
