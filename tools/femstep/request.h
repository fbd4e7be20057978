/* femstep's options. */
#ifndef FEMSTEP_REQUEST_H
#define FEMSTEP_REQUEST_H

#include "tool/tool.h"
#include "world/settings.h"

typedef struct {
    fem_settings settings;
    size_t frames; /* to simulate; SIZE_MAX for as many as the commands ask */
    size_t threads;
    bool stats;
    const char *control; /* a path, or NULL */
} fem_request;

/* Starts the tool, and reads the command line. */
fem_status fem_request_parse(fem_request *request, fem_tool *tool, int argc, char **argv);

#endif
