/* Video files: YUV4MPEG directly, and other formats through ffmpeg. */
#ifndef FEMVIEW_OUTPUT_VIDEO_H
#define FEMVIEW_OUTPUT_VIDEO_H

#include "tool/output.h"

#include <stdint.h>
#include <sys/types.h>

typedef struct {
    const char *extension;
    const char *const *encoding; /* ffmpeg's options; NULL if it is not needed */
    double usual_fps;            /* the most by default */
    double max_fps;              /* that players show at the true speed */
    int width, height;           /* the default [pixels] */
} video_format;

/* By the file's extension; "-", /dev/stdout and the like are YUV4MPEG. NULL if it is no video. */
const video_format *video_format_of(const char *path);

typedef struct {
    const video_format *format;
    int width, height;
    fem_output output;
    FILE *pictures; /* the output's file, or the pipe to ffmpeg */
    pid_t encoder;
    FILE *messages; /* ffmpeg's stderr */
    FILE *encoded;  /* what it writes, if the output is not a file */
    uint8_t *planes;
} video_writer;

/* Call video_close after a failure too. */
fem_status video_open(video_writer *video, const char *path, int width, int height, double fps,
                      fem_error *err);

/* `pixels` is sRGB, three bytes each, from the top row down. */
fem_status video_add(video_writer *video, const uint8_t *pixels, fem_error *err);

/* Publishes the file if `status` is FEM_OK and all has gone well; returns the outcome. */
fem_status video_close(video_writer *video, fem_status status, fem_error *err);

#endif
